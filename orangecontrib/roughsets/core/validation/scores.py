"""Scores of held-out predictions."""

from dataclasses import dataclass

import numpy as np

from ..measures.measure import Measure
from ..system import DecisionSystem

#: A lead counts from this many standard errors. It is above the usual 2 because folds share rows.
SURE = 2.5
#: A class with fewer rows says little about whether guessing is beaten.
FEW_IN_CLASS = 5


@dataclass(frozen=True)
class Scores:
    """Held-out scores. `cost` is per row, under `DecisionCost` only."""

    accuracy: float
    balanced_accuracy: float
    cost: float | None


@dataclass(frozen=True, eq=False)
class Outcome:
    """Per held-out row, whether it was predicted right and what its decision cost."""

    right: np.ndarray
    cost: np.ndarray


class Judge:
    """Scores predictions for some rows of a table."""

    def __init__(self, system: DecisionSystem, rows: np.ndarray, measure: Measure) -> None:
        self._system, self._labels = system, system.labels[rows]
        self._measure, self.priced = measure, bool(measure._request(system).losses)
        weights = system.weights[rows]
        in_class = weights / np.bincount(self._labels, weights)[self._labels]
        self.natural, self.balanced = weights / weights.sum(), in_class / in_class.sum()
        prior = system.class_weights / system.weights.sum()
        self.guessing = self.outcome(
            np.full(len(rows), prior.argmax()), np.tile(prior, (len(rows), 1))
        )

    def outcome(self, predicted: np.ndarray, probabilities: np.ndarray) -> Outcome:
        cost = self._measure._paid(self._system, self._labels, probabilities)
        return Outcome((predicted == self._labels).astype(float), cost)

    def scores(self, outcome: Outcome) -> Scores:
        return Scores(
            float(outcome.right @ self.natural),
            float(outcome.right @ self.balanced),
            float(outcome.cost @ self.natural) if self.priced else None,
        )

    def beats_guessing(self, outcome: Outcome) -> bool:
        if self.priced:
            lead, error = mean_and_error(self.guessing.cost - outcome.cost, self.natural)
            return lead > SURE * error
        sizes = np.bincount(self._labels)
        common = sizes >= min(FEW_IN_CLASS, np.sort(sizes)[-2])  # a stray class would drown a lead
        weights, chance = self.balanced * common[self._labels], 1 / common.sum()
        weights /= weights.sum()
        error = np.sqrt(chance * (1 - chance) * (weights**2).sum())
        lead, its_error = mean_and_error(outcome.right - self.guessing.right, self.natural)
        return bool(outcome.right @ weights - chance > SURE * error or lead > SURE * its_error)


def mean_and_error(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    mean = float(values @ weights)
    return mean, float(np.sqrt((values - mean) ** 2 @ weights**2))
