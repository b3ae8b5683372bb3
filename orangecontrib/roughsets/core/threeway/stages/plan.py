"""A fitted plan, and the way of a case through its stages."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....stored import stored
from ...data.target import predictions_of
from .ordering import Prefix
from .stage_model import POINT
from .stopping import answers_and_margins


class Walk(NamedTuple):
    """Per row, where it ended."""

    stages: np.ndarray  #: counted from 0
    answers: np.ndarray
    margins: np.ndarray
    probabilities: np.ndarray
    is_deferred: np.ndarray  #: to a human, by the last stage


class Waits(NamedTuple):
    """Per row, a stage or -1."""

    awaited: np.ndarray  #: the first on its way that lacks cells
    skipped: np.ndarray  #: an earlier one that it has passed with optional columns only, all empty


@stored("staged plan", version=2)
@dataclass(frozen=True, eq=False)
class Plan:
    stages: tuple[Prefix, ...]
    margins: np.ndarray  #: stages x answers: a case stops from this margin on, and at the last
    class_weights: np.ndarray  #: what a right answer is worth, by the true class
    #: Per column, whether it was often empty in training, so that an empty cell is an answer.
    is_optional: np.ndarray
    defer_below: float = 0.0  #: the margin under which the last stage asks a human

    @property
    def prices(self) -> np.ndarray:
        return np.array([stage.price for stage in self.stages])

    def added(self, stage: int) -> tuple[int, ...]:
        """Return the columns that a stage buys."""
        n_earlier = len(self.stages[stage - 1].columns) if stage else 0
        return self.stages[stage].columns[n_earlier:]

    def walk(self, values: np.ndarray) -> Walk:
        """A stage's model sees only the rows that reach it, and only the columns bought so far."""
        stages = np.zeros(len(values), int)
        answers = np.zeros(len(values), int)
        margins = np.zeros(len(values))
        probabilities = np.zeros((len(values), len(self.class_weights)))
        rows = np.arange(len(values))
        for number, (stage, least) in enumerate(zip(self.stages, self.margins, strict=True)):
            if not len(rows):
                break
            stages[rows] = number
            probabilities[rows] = stage.predict(values[rows])
            answers[rows], margins[rows] = answers_and_margins(
                probabilities[rows], self.class_weights
            )
            rows = rows[margins[rows] < least[answers[rows]]]
        is_deferred = (stages == len(self.stages) - 1) & (margins < self.defer_below)
        return Walk(stages, answers, margins, probabilities, is_deferred)

    def totals_that_stop(self, stage: int) -> tuple[float, float]:
        """Return up to which total of points a stage answers the first of two classes, and from
        which the second. An answer that it never gives has an infinite total."""
        model = self.stages[stage].model
        lowest, highest = (sum(end(t.points) for t in model.terms) for end in (np.min, np.max))
        totals = np.arange(round(lowest / POINT), round(highest / POINT) + 1)
        probabilities = predictions_of(model.intercept + POINT * totals[:, None], by_class=True)
        answers, margins = answers_and_margins(probabilities, self.class_weights)
        is_last = stage == len(self.stages) - 1
        stops = margins >= (self.defer_below if is_last else self.margins[stage][answers])
        first, second = (totals[stops & (answers == label)].astype(float) for label in (0, 1))
        return first.max(initial=-np.inf), second.min(initial=np.inf)

    def waits(self, values: np.ndarray, reached: np.ndarray, is_absent: np.ndarray) -> Waits:
        """Tell for which stage each row waits. `is_absent` are the columns that the table lacks.

        An empty cell of an optional column may never be filled, so nothing waits for it.
        """
        awaited = np.full(len(values), -1)
        skipped = np.full(len(values), -1)
        has_later_cells = np.zeros(len(values), bool)
        for stage in reversed(range(len(self.stages))):
            added = list(self.added(stage))
            is_empty = np.isnan(values[:, added])
            is_needed = ~self.is_optional[added] | is_absent[added].all()
            is_waiting = (is_empty & is_needed).any(axis=1) & (reached >= stage)
            awaited[is_waiting] = stage
            skipped[is_empty.all(axis=1) & (reached >= stage) & ~has_later_cells] = stage
            skipped[is_waiting] = -1
            has_later_cells |= ~is_empty.all(axis=1)
        return Waits(awaited, skipped)
