"""A model with its two thresholds, which can be saved and applied to later rows."""

from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from Orange.base import Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.util import dummy_callback

from ...core.exact.measures.losses import DEFER, REJECT, Losses
from ...core.inference.shifts import shifted_columns
from ...core.options import checks
from ...core.runtime.progress import Progress, part
from ...core.threeway.policy import Policy, policy_by_costs, policy_by_promise
from ...core.threeway.promise import Promise
from ...core.threeway.sample import CalibrationSample
from ...core.threeway.unusual import donor_rows, hangs_on_unusual, unusual_cells
from ...preparation.tables import levels_of, quiet, special_codes_in, warn, with_metas
from ...results import promises
from ...results.promises import Question
from ...stored import stored
from ..door.door import admit, guarded, inputs_in, mismatches, profile_of, unguarded
from ..door.profile import TrainingProfile
from ..drift import follows_calendar
from ..explanation.cases import ExplainedRows, NoReferenceError, used_attributes
from ..explanation.reasons import reason_metas
from ..training_record import cells_in, record_of
from .calibration_rows import CalibrationRows
from .probabilities import predict, probabilities_of
from .unseen import group_numbers

#: A policy keeps the used columns of this many labelled rows, to notice drift.
REFERENCE_ROWS = 2_000
#: The number of reasons that a row gets.
REASONS = 3
#: Among this many rows, even a rare class is likely to occur.
_MANY_ROWS = 100
NO_ROWS = (
    "A promise needs labelled rows that the model has not seen. Give such rows as calibration "
    "data, or give its learner in place of the model."
)

Columns = list[tuple[Any, np.ndarray]]


class Answers(NamedTuple):
    """For each row of a table."""

    probabilities: np.ndarray  #: the classifier's, of all its classes
    actions: np.ndarray
    #: The column whose missing or unknown cell has deferred the row; empty for all other rows.
    unusual: np.ndarray


@stored("three-way model", version=2)
class ThreeWayModel(Model):
    """Answers "is X", "is not X" or "defer", X being the `target` class.

    model: the classifier whose probabilities it cuts.
    promise: the bounds that were proven, or None if it goes by costs.
    summary: what it does with cases like the calibration rows, in one sentence.
    warnings: what could not be promised, and what could make the promise fail.
    """

    def __init__(
        self, model: Model, target: str, policy: Policy, held_out: CalibrationRows | None = None
    ) -> None:
        self.model = model = _remembering(model)
        self.target = target
        self.policy = policy
        decision = DiscreteVariable("Decision", self.question.labels)
        taken = {variable.name for variable in model.original_domain.attributes}
        if decision.name in taken:
            decision = decision.copy(name="Three-way decision")
        super().__init__(Domain(model.original_domain.attributes, decision), model.original_domain)
        self.name = f"{getattr(model, 'name', 'model')}, three-way"
        self.warnings = tuple(promises.shortfalls(self.question, policy))
        self.summary = ""
        self.groups: str | None = None
        #: How many independent cases the reference rows are; 0 if they are no calibration rows.
        self.reference_cases = 0
        self.reference: Table | None = None
        #: Of the rows that a promise rests on, with some of their cells.
        self.labelled_profile: TrainingProfile | None = None
        self.donors: np.ndarray | None = None
        #: The held-out scores and classes, which only a policy of top cases keeps.
        self.sample: CalibrationSample | None = None
        if held_out is not None:
            self._rest_on(held_out)

    def _rest_on(self, held_out: CalibrationRows) -> None:
        self.groups = held_out.roles.groups
        self.warnings += held_out.notes
        scores = self.scores(held_out.probabilities)
        self.summary = self.headline(self.policy.thresholds.actions(scores))
        if not used_attributes(self.model):
            return
        with quiet():
            cases = ExplainedRows(held_out.rows, self.model)
        labelled = Table.from_numpy(cases.domain, cases.values)
        taken = np.sort(np.random.default_rng(0).permutation(len(labelled))[:REFERENCE_ROWS])
        self.reference = Table.from_numpy(cases.domain, cases.values[taken])
        self.reference_cases = min(_count_cases(held_out.rows, self.groups), REFERENCE_ROWS)
        if self.promise is not None:
            self.labelled_profile = TrainingProfile.of(labelled, cases.domain.attributes)
            self.donors = cases.values[donor_rows(scores)]

    def __repr__(self) -> str:
        return f"<ThreeWayModel for '{self.target}'>"

    @property
    def promise(self) -> Promise | None:
        return self.policy.promise

    @property
    def question(self) -> Question:
        return Question(self.target, tuple(self.model.domain.class_var.values))

    def decide(
        self, rows: Table, *, reasons: int = REASONS, progress_callback: Progress | None = None
    ) -> Table:
        """Return the rows with the metas "Decision", "P(X)", "Reason 1" and so on."""
        reasons = checks.whole("reasons", reasons, 0)
        probabilities = predict(rows, self.model, part(progress_callback, 0, 0.5))
        return self.decided(rows, probabilities, reasons, part(progress_callback, 0.5, 1))

    # The steps of `decide`, for those who keep the slow ones. `probabilities` are the classifier's.

    def decided(
        self, rows: Table, probabilities: np.ndarray, n_reasons: int, progress: Progress | None
    ) -> Table:
        answers = self.answers(rows, probabilities)
        warn(self.doubts(rows, answers))
        reasons = self.reasons(rows, self.explained_classes(answers), n_reasons, progress)
        return self.annotated(rows, answers, reasons)

    def scores(self, probabilities: np.ndarray) -> np.ndarray:
        return probabilities[:, self.question.classes.index(self.target)]

    def answers(self, rows: Table, probabilities: np.ndarray) -> Answers:
        actions = self.policy.thresholds.actions(self.scores(probabilities))
        unusual = np.full(len(rows), "", object)
        profile = self.labelled_profile
        if profile is not None and self.donors is not None:
            values = profile.cells_in(admit(self.model, rows).table)
            is_unusual = unusual_cells(values, profile.profiles)
            is_held = hangs_on_unusual(values, is_unusual, actions, self.donors, self._actions_of)
            actions[is_held] = DEFER
            names = np.array([variable.name for variable in profile.variables], object)
            for row in np.flatnonzero(is_held):
                unusual[row] = ", ".join(names[is_unusual[row]])
        return Answers(probabilities, actions, unusual)

    def _actions_of(self, values: np.ndarray) -> np.ndarray:
        assert self.labelled_profile is not None
        variables = self.labelled_profile.variables
        levels = np.array(levels_of(variables))
        values = np.where((levels > 0) & (values >= levels), np.nan, values)
        rows = Table.from_numpy(Domain(variables), values)
        scores = self.scores(probabilities_of(rows, unguarded(self.model)))
        return self.policy.thresholds.actions(scores)

    def headline(self, actions: np.ndarray) -> str:
        shares = np.bincount(actions, minlength=3) / len(actions)
        return promises.headline(self.question, self.policy, shares)

    def chances(self, probabilities: np.ndarray) -> tuple[ContinuousVariable, np.ndarray]:
        """Return the column of the target's probabilities, as the labelled rows bear them out."""
        variable = ContinuousVariable(f"P({self.target})", 3)
        return variable, self.policy.calibration(self.scores(probabilities))

    def annotated(self, rows: Table, answers: Answers, reasons: Columns) -> Table:
        decision = DiscreteVariable("Decision", self.question.labels), answers.actions.astype(float)
        if reasons:  # a cell that has deferred its row is the first reason
            (first, texts), *others = reasons
            is_held = answers.unusual != ""
            texts = np.where(is_held, answers.unusual + promises.IS_UNUSUAL, texts)
            reasons = [(first, texts), *others]
        return with_metas(rows, [decision, self.chances(answers.probabilities), *reasons])

    def explained_classes(self, answers: Answers) -> np.ndarray:
        """A passed row is explained by what speaks for another class, and any other by what speaks
        for the target, since that is why it did not pass."""
        target = self.question.classes.index(self.target)
        of_others = answers.probabilities.copy()
        of_others[:, target] = -1
        return np.where(answers.actions == REJECT, of_others.argmax(axis=1), target)

    def reasons(
        self,
        rows: Table,
        classes: np.ndarray,
        top: int,
        progress: Progress | None,
        only: np.ndarray | None = None,
    ) -> Columns:
        """Explain each row, or `only` some, toward its class.

        There are no reasons if neither the classifier nor labelled rows say what is usual.
        """
        only = np.arange(len(rows)) if only is None else only
        if top == 0 or not len(only) or not used_attributes(self.model):
            return []
        reference = None if profile_of(self.model) else self.reference
        with quiet():
            cases = ExplainedRows(rows, self.model, reference).only(only)
        try:
            return reason_metas(cases, classes[only], top=top, progress=progress)
        except NoReferenceError:
            return []

    def doubts(self, rows: Table, answers: Answers) -> list[str]:
        """Return sentences on what is amiss with these rows."""
        doubts = self.changes(rows)
        held = answers.unusual[answers.unusual != ""]
        if len(held):
            doubts.append(promises.deferred_for_cells(len(held), list(dict.fromkeys(held))))
        if (answers.actions == REJECT).all() and len(rows) >= _MANY_ROWS:
            doubts.append(promises.none_flagged(self.question))
        return doubts

    def changes(self, rows: Table) -> list[str]:
        """Return sentences on how these rows differ from the training and the labelled rows."""
        shifted = self._shifted_columns(rows)
        return [*mismatches(self.model, rows), *([promises.drifted(shifted)] if shifted else [])]

    def _shifted_columns(self, rows: Table) -> list[str]:
        if self.reference is None or not self.reference_cases:
            return []
        domain = self.reference.domain
        new = cells_in(rows, domain.attributes, self.model.original_domain)
        sizes = self.reference_cases, _count_cases(rows, self.groups)
        codes = special_codes_in(domain.attributes)
        special = {domain.index(name): own for name, own in codes.items()}
        levels = levels_of(domain.attributes)
        shifted = shifted_columns(self.reference.X, new, levels, *sizes, special)
        old = self.reference.X
        return [
            domain[column].name
            for column in shifted
            if not follows_calendar(domain[column], old[:, column], new[:, column])
        ]

    # Orange's interface. The classifier matches the columns itself.

    def used_columns(self) -> tuple[str, ...]:
        """Return the columns of a table that the classifier reads."""
        return tuple(variable.name for variable in inputs_in(self.model, self.domain))

    def predict_storage(self, data: Table) -> np.ndarray:
        answers = self.answers(data, predict(data, self.model))
        warn(self.doubts(data, answers))
        return answers.actions.astype(float)

    def predict(self, X: Any) -> np.ndarray:
        return self.predict_storage(Table.from_numpy(Domain(self.domain.attributes), X))

    def data_to_model_domain(
        self, data: Table, progress_callback: Callable[..., Any] = dummy_callback
    ) -> Table:
        return data

    def get_backmappers(self, data: Table) -> tuple[None, list[int]]:
        return None, []


def policy_model(
    model: Model, held_out: CalibrationRows | None, target: str, wish: Promise | Losses
) -> ThreeWayModel:
    """Find the thresholds. A promise needs held-out rows."""
    sample = held_out.sample(target) if held_out else None
    if isinstance(wish, Losses):
        return ThreeWayModel(model, target, policy_by_costs(wish, sample), held_out)
    if sample is None:
        raise ValueError(NO_ROWS)
    return ThreeWayModel(model, target, policy_by_promise(wish, sample), held_out)


def _remembering(model: Model) -> Model:
    """Return the model with what a saved policy must know of its training rows, as ours have."""
    training = getattr(model, "original_data", None)
    if training is None or profile_of(model) is not None:
        return model
    kept = guarded(copy(model), training)
    kept.original_data = training
    kept.training_record = record_of(model)
    return kept


def _count_cases(rows: Table, groups: str | None) -> int:
    numbers = group_numbers(rows, groups)
    return len(rows) if numbers is None else len(np.unique(numbers))
