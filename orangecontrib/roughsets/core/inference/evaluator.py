"""Scores of held-out predictions, with their intervals and their test against chance.

AUC compares rows of one fold only, and with a time so does every score: a level that drifts from
fold to fold is no skill. Every score is, to first order, a sum of the rows' influences. Its
interval is cluster-robust, so that a patient's visits and a row's copies count once.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..data.system import DecisionSystem
from ..evaluation.out_of_fold import HeldOut
from ..evaluation.scores import LOSSES, Outcome, Priced, Reading, Scores, auc, priced
from ..evaluation.splits import Split
from .chance import Chance
from .dependence import Variance, centered, renumbered, variance_of_sum


class Evaluator(ABC):
    """Scores predictions of the held-out rows of some splits, given in their order."""

    guessing: Outcome

    def __init__(self, system: DecisionSystem, splits: Sequence[Split]) -> None:
        held_out = HeldOut(splits)
        self.system = system
        self.rows = held_out.rows
        self.folds = held_out.folds
        self.weights = system.weights[self.rows] / system.weights[self.rows].sum()
        self._periods = np.zeros_like(self.folds) if system.times is None else self.folds
        self._chance = Chance(system, held_out)
        self.units = self._chance.clusterings[0]
        self.n_units = int(self.units.max() + 1)
        self._readings: dict[int, tuple[Outcome, dict[str, Reading]]] = {}

    def read(self, outcome: Outcome) -> dict[str, Reading]:
        """Return each score that applies. A verdict asks again and again, so they are kept."""
        if id(outcome) not in self._readings:
            self._readings[id(outcome)] = outcome, self._readings_of(outcome)
        return self._readings[id(outcome)][1]

    @abstractmethod
    def _readings_of(self, outcome: Outcome) -> dict[str, Reading]: ...

    @abstractmethod
    def z_score(self, outcome: Outcome) -> float:
        """Return by how many standard errors predictions follow the decision beyond chance."""

    def scores(self, outcome: Outcome) -> Scores:
        values: dict[str, Any] = {key: found.value for key, found in self.read(outcome).items()}
        return Scores(**values, recall=self._recall(outcome))

    def _recall(self, outcome: Outcome) -> dict[str, float] | None:
        return None

    @property
    def n_informative(self) -> int:
        """The units that a verdict rests on. A large class does not make up for small ones."""
        return self.n_units

    def scale(self, score: str) -> float:
        """Return what 100 points of a score are."""
        return self.read(self.guessing)[score].value if score in LOSSES else 1.0

    def margin(self, outcome: Outcome, score: str) -> float:
        """Return half the width of a score's 95% interval."""
        return self._margin(self.read(outcome)[score].influence, score)

    def difference(self, ours: Outcome, theirs: Outcome, score: str) -> tuple[float, float]:
        """Return our score less theirs, and half the width of its 95% interval."""
        first = self.read(ours)[score]
        second = self.read(theirs)[score]
        return first.value - second.value, self._margin(first.influence - second.influence, score)

    def _margin(self, influence: np.ndarray, score: str) -> float:
        variance = variance_of_sum(influence, self._chance.clusterings)
        n_cases = self._n_cases()
        # A few rows may all agree by luck, so two are added that do not (Agresti and Coull).
        added = 2 * self.scale(score) ** 2 / (n_cases * len(self.rows))
        return Variance(variance.value + added, min(variance.freedom, max(n_cases - 1, 1))).margin()

    def _n_cases(self) -> int:
        """Count a group once if it has one decision, and once more for each row that differs."""
        labels = self.system.labels[self.rows]
        kinds, counts = np.unique(self.units * (labels.max() + 1) + labels, return_counts=True)
        commonest = np.zeros(self.n_units, int)
        np.maximum.at(commonest, kinds // (labels.max() + 1), counts)
        return int(self.n_units + len(labels) - commonest.sum())

    def _mean(self, values: np.ndarray) -> Reading:
        mean = float(values @ self.weights)
        return Reading(mean, (values - mean) * self.weights)


class ClassEvaluator(Evaluator):
    """Guessing is naming the largest class: with a time, the largest so far."""

    def __init__(
        self, system: DecisionSystem, splits: Sequence[Split], measure: Priced | None
    ) -> None:
        super().__init__(system, splits)
        self._measure = measure
        self._labels = system.labels[self.rows]
        n_classes = len(system.classes)
        self._sizes = np.bincount(self._labels, minlength=n_classes)
        if np.count_nonzero(self._sizes) < 2:
            raise ValueError(
                "The rows that can be held out are all of one class. Add rows of the other "
                "classes, or choose another group or time."
            )
        if system.times is None:
            sums = system.class_weights[None, :]
        else:
            sums = np.array([_class_weights(system, train) for train, _ in splits])
        priors = (sums / sums.sum(axis=1, keepdims=True))[self._periods]
        self.guessing = Outcome(priors.argmax(axis=1), priors)

    @property
    def n_informative(self) -> int:
        """Count the units outside their fold's largest class, and two of that class for each."""
        by_fold = np.zeros((self.folds.max() + 1, len(self._sizes)))
        np.add.at(by_fold, (self.folds, self._labels), 1)
        is_other = self._labels != by_fold.argmax(axis=1)[self.folds]
        return min(self.n_units, 3 * len(np.unique(self.units[is_other])))

    def z_score(self, outcome: Outcome) -> float:
        return self._chance.z_score(outcome.shares)

    def _readings_of(self, outcome: Outcome) -> dict[str, Reading]:
        right = (outcome.answers == self._labels).astype(float)
        found = {"accuracy": self._mean(right), "balanced_accuracy": self._balanced(right)}
        if len(self._sizes) == 2:
            found["auc"] = self._auc(outcome.shares[:, 1])
        if self._measure:
            paid = self._measure._paid(self.system, self._labels, outcome.shares)
            found["cost"] = self._mean(paid)
        return found

    def _recall(self, outcome: Outcome) -> dict[str, float]:
        right = np.bincount(self._labels, self.weights * (outcome.answers == self._labels))
        totals = np.bincount(self._labels, self.weights)
        present = np.flatnonzero(totals)
        return {self.system.classes[k]: float(right[k] / totals[k]) for k in present}

    def _balanced(self, right: np.ndarray) -> Reading:
        """Within each period, every class that it has weighs the same."""
        cells = renumbered(self._periods * len(self._sizes) + self._labels)
        in_cell = self.weights / np.bincount(cells, self.weights)[cells]
        n_present = np.bincount(self._periods, in_cell)
        weights = in_cell * (np.bincount(self._periods, self.weights) / n_present)[self._periods]
        influence = centered(right[:, None], cells, weights)[:, 0] * weights
        return Reading(float(right @ weights), influence)

    def _auc(self, shares: np.ndarray) -> Reading:
        """Average the folds' AUC. A fold counts by its pairs, so with one class not at all."""
        total = 0.0
        weighted = 0.0
        influence = np.zeros(len(shares))
        for fold in np.unique(self.folds):
            inside = self.folds == fold
            weights = self.weights[inside]
            is_second = self._labels[inside] == 1
            if is_second.any() and not is_second.all():
                reading = auc(shares[inside], is_second, weights)
                pairs = weights[is_second].sum() * weights[~is_second].sum() / weights.sum()
                total += pairs
                weighted += pairs * reading.value
                influence[inside] = pairs * reading.influence
        if not total:
            return Reading(0.5, influence)
        return Reading(float(weighted / total), influence / total)


def _class_weights(system: DecisionSystem, rows: np.ndarray) -> np.ndarray:
    return np.bincount(system.labels[rows], system.weights[rows], len(system.classes))


class NumberEvaluator(Evaluator):
    """Guessing is saying the mean of the training rows."""

    def __init__(self, system: DecisionSystem, splits: Sequence[Split]) -> None:
        super().__init__(system, splits)
        assert system.numbers is not None
        numbers = system.numbers
        self._truth = numbers[self.rows]
        if not np.ptp(self._truth):
            raise ValueError(
                "The rows that can be held out all have the same decision. Add rows, or choose "
                "another group or time."
            )
        means = [np.average(numbers[train], weights=system.weights[train]) for train, _ in splits]
        self.guessing = Outcome(np.array(means)[self.folds], np.empty((len(self.rows), 0)))
        varies = any(np.ptp(self._truth[self._periods == p]) for p in np.unique(self._periods))
        periods = self._periods if varies else np.zeros_like(self._periods)
        self._spread = centered(self._truth[:, None], periods, self.weights)[:, 0] ** 2

    def z_score(self, outcome: Outcome) -> float:
        return self._chance.z_score(outcome.answers[:, None])

    def _readings_of(self, outcome: Outcome) -> dict[str, Reading]:
        misses = abs(outcome.answers - self._truth)
        shares = self.weights / (self._spread @ self.weights)
        left = float(misses**2 @ shares)
        return {
            "r2": Reading(1 - left, (left * self._spread - misses**2) * shares),
            "mean_error": self._mean(misses),
        }


def evaluator_of(
    system: DecisionSystem, splits: Sequence[Split], measure: Priced | None = None
) -> Evaluator:
    if system.classes:
        return ClassEvaluator(system, splits, priced(system, measure))
    return NumberEvaluator(system, splits)
