"""A fitted plan, and the way of a case through its stages."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....stored import stored
from .ordering import Prefix
from .stopping import answers_and_margins


class Walk(NamedTuple):
    """Per row, where it ended."""

    stages: np.ndarray  #: counted from 0
    answers: np.ndarray
    margins: np.ndarray
    probabilities: np.ndarray
    is_deferred: np.ndarray  #: to a human, by the last stage


@stored("staged plan")
@dataclass(frozen=True, eq=False)
class Plan:
    stages: tuple[Prefix, ...]
    margins: tuple[float, ...]  #: a case stops at a stage from this margin on, and at the last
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
            rows = rows[margins[rows] < least]
        is_deferred = (stages == len(self.stages) - 1) & (margins < self.defer_below)
        return Walk(stages, answers, margins, probabilities, is_deferred)

    def awaited(self, values: np.ndarray, reached: np.ndarray) -> np.ndarray:
        """Return per row the first stage on its way whose cells are still empty, or else -1."""
        awaited = np.full(len(values), -1)
        for stage in reversed(range(len(self.stages))):
            added = list(self.added(stage))
            is_empty = np.isnan(values[:, added])
            is_unbought = is_empty.all(axis=1) | (is_empty & ~self.is_optional[added]).any(axis=1)
            awaited[is_unbought & (reached >= stage)] = stage
        return awaited
