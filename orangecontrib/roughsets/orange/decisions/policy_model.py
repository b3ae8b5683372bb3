"""A model with its two thresholds, which can be saved and applied to later rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.util import dummy_callback

from ...core.exact.measures.losses import REJECT, Losses
from ...core.options import checks
from ...core.runtime.progress import Progress, part
from ...core.threeway.drift import shifted_columns
from ...core.threeway.policy import Policy, policy_by_costs, policy_by_promise
from ...core.threeway.promise import Promise
from ...preparation.matching import mismatches
from ...preparation.tables import levels_of, quiet, warn, with_metas
from ...results import promises
from ...results.promises import Question
from ...stored import stored
from ..explanation.cases import FEWEST_OWN_REFERENCE, ExplainedRows
from ..explanation.reasons import reason_metas
from .held_out import CalibrationRows
from .probabilities import cells_in, predict
from .unseen import group_numbers

#: A policy keeps the used columns of so many rows, to give reasons and to notice drift. They show a
#: shift of a third of a standard deviation.
REFERENCE_ROWS = 2_000
#: So many reasons are given for a row.
REASONS = 3
#: Among so many rows, even a rare class is likely to occur.
_MANY_ROWS = 100

Columns = list[tuple[Any, np.ndarray]]


@stored("three-way model")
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
        self.model = model
        self.target = target
        self.policy = policy
        decision = DiscreteVariable("Decision", self.question.labels)
        taken = {variable.name for variable in model.original_domain.attributes}
        if decision.name in taken:
            decision = decision.copy(name="Three-way decision")
        super().__init__(Domain(model.original_domain.attributes, decision))
        self.name = f"{getattr(model, 'name', 'model')}, three-way"
        self.warnings = tuple(promises.shortfalls(self.question, policy))
        self.summary = ""
        self.groups: str | None = None
        #: How many independent cases the reference rows are; 0 if they are no calibration rows.
        self.reference_cases = 0
        if held_out is None:
            self.reference = _reference(getattr(model, "original_data", None), model)
            return
        self.reference = _reference(held_out.rows, model)
        self.groups = held_out.roles.groups
        self.reference_cases = min(_count_cases(held_out.rows, self.groups), REFERENCE_ROWS)
        self.warnings += held_out.notes
        self.summary = self.headline(self.actions(held_out.probabilities))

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
        warn(self.doubts(rows, probabilities))
        toward = self.explained_classes(probabilities)
        found = self.reasons(rows, toward, reasons, part(progress_callback, 0.5, 1))
        return self.annotated(rows, probabilities, found)

    # The steps of `decide`, for those who keep the slow ones. `probabilities` are the classifier's.

    def scores(self, probabilities: np.ndarray) -> np.ndarray:
        return probabilities[:, self.question.classes.index(self.target)]

    def actions(self, probabilities: np.ndarray) -> np.ndarray:
        return self.policy.thresholds.actions(self.scores(probabilities))

    def headline(self, actions: np.ndarray) -> str:
        shares = np.bincount(actions, minlength=3) / len(actions)
        return promises.headline(self.question, self.policy, shares)

    def annotated(self, rows: Table, probabilities: np.ndarray, reasons: Columns) -> Table:
        decision = DiscreteVariable("Decision", self.question.labels)
        chance = ContinuousVariable(f"P({self.target})", 3)
        columns = [
            (decision, self.actions(probabilities).astype(float)),
            (chance, self.policy.calibration(self.scores(probabilities))),
        ]
        return with_metas(rows, [*columns, *reasons])

    def explained_classes(self, probabilities: np.ndarray) -> np.ndarray:
        """A passed row is explained by what speaks for another class, and any other by what speaks
        for the target, since that is why it did not pass."""
        target = self.question.classes.index(self.target)
        of_others = probabilities.copy()
        of_others[:, target] = -1
        return np.where(self.actions(probabilities) == REJECT, of_others.argmax(axis=1), target)

    def reasons(
        self, rows: Table, classes: np.ndarray, top: int, progress: Progress | None
    ) -> Columns:
        """There are none without rows to compare with, as for one case and a saved classifier."""
        can_compare = self.reference is not None or len(rows) >= FEWEST_OWN_REFERENCE
        if top == 0 or not (can_compare and self.model.domain.attributes):
            return []
        with quiet():
            cases = ExplainedRows(rows, self.model, self.reference)
        return reason_metas(cases, classes, top=top, progress=progress)

    def doubts(self, rows: Table, probabilities: np.ndarray) -> list[str]:
        """Return sentences on what is amiss with these rows."""
        doubts = list(mismatches(self.model, rows))
        shifted = self._shifted_columns(rows)
        if shifted:
            doubts.append(promises.drifted(shifted))
        all_pass = (self.actions(probabilities) == REJECT).all()
        if all_pass and len(rows) >= _MANY_ROWS:
            doubts.append(promises.none_flagged(self.question))
        return doubts

    def _shifted_columns(self, rows: Table) -> list[str]:
        if self.reference is None or not self.reference_cases:
            return []
        domain = self.reference.domain
        new = cells_in(rows, domain, self.model)
        sizes = self.reference_cases, _count_cases(rows, self.groups)
        shifted = shifted_columns(self.reference.X, new, levels_of(domain.attributes), *sizes)
        return [domain[column].name for column in shifted]

    # Orange's interface. The classifier matches the columns itself.

    def predict_storage(self, data: Table) -> np.ndarray:
        probabilities = predict(data, self.model)
        warn(self.doubts(data, probabilities))
        return self.actions(probabilities).astype(float)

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
        raise ValueError(
            "A promise needs labelled rows that the model has not seen. Give them as calibration, "
            "or give a learner and its training rows."
        )
    return ThreeWayModel(model, target, policy_by_promise(wish, sample), held_out)


def _reference(rows: Table | None, model: Model) -> Table | None:
    if rows is None or not model.domain.attributes:
        return None
    taken = np.sort(np.random.default_rng(0).permutation(len(rows))[:REFERENCE_ROWS])
    with quiet():
        cases = ExplainedRows(rows[taken], model)
    return Table.from_numpy(cases.domain, cases.values)


def _count_cases(rows: Table, groups: str | None) -> int:
    numbers = group_numbers(rows, groups)
    return len(rows) if numbers is None else len(np.unique(numbers))
