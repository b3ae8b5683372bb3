"""What our learners and models have in common."""

import inspect
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import DiscreteVariable, Domain, Table
from Orange.util import dummy_callback

from ...core.data.system import DecisionSystem, dense
from ...core.runtime.progress import Progress, part
from ...preparation.made.sources import with_made
from ...preparation.recode import Recode
from ...preparation.roles import roles_aside
from ...preparation.tables import incompatibility, require_table, select, set_aside, warn
from ...results.leaks import leak_question
from ..counts import one_row_a_case
from ..door.door import Door, door_of, guarded, inputs_in
from ..door.profile import TrainingProfile
from ..evaluation.flattery import refuse_flattering_test
from ..leaks import leaks_in
from ..level import with_level
from ..reducers.base import Reducer, find_quietly
from ..training_record import TrainingRecord
from ..words import Reads, with_words


class RoughLearner(Learner):
    """A learner that takes categorical columns, missing cells and row weights as they are.

    It never learns from a Group, a Time or a Protected column, and refuses a test that flatters.
    It does not claim `supports_weights`, by which AdaBoost knows the learners of scikit-learn.
    """

    #: Attributes that it never sees, since the user has called them leaks.
    set_aside: tuple[str, ...] = ()
    #: Whether it follows a level that drifts with the Time.
    follows_level = True
    reducer: Any = None  #: the `Reducer` that chooses its columns, if it has one

    @property
    def reads_text(self) -> Reads:
        return Reads.SUM

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return incompatibility(domain)

    @property
    def params(self) -> dict[str, Any]:
        """The arguments that make this learner again, which Orange's Parameter Fitter varies."""
        arguments = inspect.signature(type(self)).parameters.values()
        return {a.name: getattr(self, a.name) for a in arguments if a.kind is not a.VAR_KEYWORD}

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> Model:
        # Learner.__call__ keeps its callback from preprocessors and the fit, which then could not
        # be cancelled.
        require_table(data)
        refuse_flattering_test(self.reducer)
        model = self.bare_model(data, progress_callback)
        return equipped(model, data, self, part(progress_callback, 1, 1))

    def bare_model(self, data: Table, progress: Progress | None = None) -> Model:
        """Return a model for a fold or for another model's use, which is not `equipped`."""
        share = 0.5 if any(map(_is_search, self.active_preprocessors)) else 0
        table = self.training_table(data, part(progress, 0, share))
        progress = part(progress, share, 1)
        model = self._learn(table, progress)
        model.name = self.name
        model.original_domain = data.domain
        model.original_data = data
        return model

    def training_table(self, data: Table, progress: Progress | None = None) -> Table:
        """Return the table that it learns from: a row for each case, preprocessed."""
        table = set_aside(roles_aside(one_row_a_case(data)), self.set_aside)
        barred = with_made(table.domain, self.reducer.never if self.reducer else ())
        table = with_words(table, self.reads_text, barred, part(progress, 0, 0))
        for step in self.active_preprocessors:
            is_search = _is_search(step)
            table = (
                select(table, _quietly_found(step, table, progress)) if is_search else step(table)
            )
        return with_level(table) if self.follows_level else table

    @abstractmethod
    def _learn(self, data: Table, progress: Progress | None) -> Model: ...


def _is_search(step: Any) -> bool:
    return type(step).__call__ is Reducer.__call__


def _quietly_found(
    reducer: Reducer[Any], data: Table, progress: Progress | None
) -> tuple[str, ...]:
    """The model asks the leak question, so its reducer does not."""
    reduct = find_quietly(reducer, data, progress)
    warn(reduct.warnings)
    return tuple(reduct.names)


def equipped(
    model: Model,
    data: Table,
    learner: RoughLearner | None = None,
    progress: Progress | None = None,
    suspects: tuple[str, ...] | None = None,
) -> Model:
    """Return a model for a user's new rows. It has a profile of the columns, and knows of leaks.

    suspects: the leaks among the model's columns, if they are known already.
    """
    if suspects is None:
        suspects = _leaking_columns(model, data, learner, progress)
    model = guarded(model, one_row_a_case(data), suspects)
    model.original_data = data
    model.training_record = TrainingRecord(data, model, learner)
    return model


def _leaking_columns(
    model: Model, data: Table, learner: RoughLearner | None, progress: Progress | None
) -> tuple[str, ...]:
    used = [variable.name for variable in inputs_in(model, data.domain)]
    table = set_aside(data, learner.set_aside if learner else ())
    reducer = learner.reducer if learner else None
    leaks = (reducer.leaks if reducer else leaks_in)(table, used, progress)
    if leaks:
        warn([leak_question(leaks)])
    return tuple(leak.column for leak in leaks)


class RoughModel(Model):
    """A model that finds its columns in any table by their names."""

    profile: TrainingProfile | None = None

    def __init__(self, domain: Domain, system: DecisionSystem) -> None:
        Model.__init__(self, domain)
        self._class_ids = system.class_ids
        self._class_weights = system.class_weights

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for '{self.domain.class_var.name}'>"

    def predict(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        labels, shares = self._classify(dense(X))
        probabilities = np.zeros((len(labels), len(self.domain.class_var.values)))
        probabilities[:, self._class_ids] = shares
        return self._class_ids[labels].astype(float), probabilities

    def predict_proba(self, data: Any) -> np.ndarray:
        """Return the probabilities of the classes, under the name that scikit-learn asks by."""
        return np.asarray(self(data, Model.Probs))

    def used_columns(self) -> tuple[str, ...]:
        """Return the attributes that the model reads."""
        return tuple(variable.name for variable in self.domain.attributes)

    def required_columns(self) -> tuple[str, ...]:
        """Return the attributes that a new table must have, and must have filled in."""
        return self.used_columns()

    @abstractmethod
    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return classes and probabilities, among the classes that had training rows."""

    def data_to_model_domain(
        self, data: Table, progress_callback: Callable[..., Any] = dummy_callback
    ) -> Table:
        return self._converted(door_of(self).matched(data))

    def _converted(self, data: Table) -> Table:
        """Orange turns an unseen category into a missing cell. Give it a number of its own."""
        converted = data.transform(self.domain)
        values = None
        for column, variable in enumerate(self.domain.attributes):
            unseen = variable.is_discrete and _unseen_rows(variable, data)
            if np.any(unseen):
                values = dense(converted.X).copy() if values is None else values
                values[unseen, column] = len(variable.values)
        if values is not None:
            with converted.unlocked_reference():
                converted.X = values
        return converted

    def get_backmappers(self, data: Table) -> tuple[Any, list[int]]:
        return Door(self.domain, self.original_domain).backmappers(data)


class ClassOrNumberModel(RoughModel):
    """A model that predicts the likeliest class or, for a numeric decision, a number."""

    @abstractmethod
    def _outputs(self, values: np.ndarray) -> np.ndarray:
        """Return rows x the shares of the classes that had training rows, or x one number."""

    def predict(self, X: Any) -> Any:
        if self.domain.has_discrete_class:
            return super().predict(X)
        return self._outputs(dense(X))[:, 0]

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = self._outputs(values)
        return shares.argmax(axis=1), shares


def _unseen_rows(variable: DiscreteVariable, data: Table) -> np.ndarray | bool:
    if variable in data.domain:
        source = data.domain[variable]
        known = set(variable.values)
        unseen = [i for i, value in enumerate(source.values) if value not in known]
        return bool(unseen) and np.isin(data.get_column(source), unseen)
    return isinstance(variable.compute_value, Recode) and variable.compute_value(data, -1) < 0
