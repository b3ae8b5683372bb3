"""Scores of held-out predictions, and how far chance could move them.

AUC compares rows of one fold only, and with a time so does every score: a level that drifts from
fold to fold is no skill. Every score is, to first order, a sum over rows. Its error comes from
summing within each unit first, so that a patient's visits and a row's copies count once.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.special import stdtrit

from ...stored import stored
from ..data.system import DecisionSystem
from ..options import checks
from .chance import Chance, centered, renumbered
from .out_of_fold import HeldOut
from .splits import Split

#: By their fields in `Scores`.
TITLES = {
    "auc": "AUC",
    "balanced_accuracy": "balanced accuracy",
    "accuracy": "accuracy",
    "cost": "cost per row",
    "r2": "R²",
    "mean_error": "mean error",
}
#: These are in the user's units, and less is better.
LOSSES = ("cost", "mean_error")
#: A class with fewer rows says little about whether guessing is beaten.
FEW_IN_CLASS = 5
#: Classes are uneven if one has so many times the weight of another.
UNEVEN = 1.5
#: Rows that follow each other in time err together, so errors are also summed in so many blocks.
TIME_BLOCKS = 20


class Priced(Protocol):
    """A measure, which may put prices on mistakes."""

    def _request(self, system: DecisionSystem) -> Any: ...

    def _paid(self, system: DecisionSystem, labels: np.ndarray, shares: np.ndarray) -> Any: ...


@stored("scores")
@dataclass(frozen=True)
class Scores:
    """Held-out scores, None where they do not apply.

    cost: per row, under `DecisionCost`.
    auc: for two classes.
    r2, mean_error: for a numeric decision. The mean absolute error is in its units.
    recall: per class, the share of its rows that were recognized.
    """

    accuracy: float | None = None
    balanced_accuracy: float | None = None
    cost: float | None = None
    auc: float | None = None
    r2: float | None = None
    mean_error: float | None = None
    recall: dict[str, float] | None = field(default=None, repr=False, hash=False)


class Outcome(NamedTuple):
    """Per held-out row, the label or number predicted, and the shares of the classes."""

    answers: np.ndarray
    shares: np.ndarray


class Reading(NamedTuple):
    value: float
    influence: np.ndarray  #: per row, how far it moves the value. These sum to 0


class Judge(ABC):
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
        self.units = self._chance.units
        self.n_units = int(self.units.max() + 1)
        self._readings: dict[int, tuple[Outcome, dict[str, Reading]]] = {}

    @staticmethod
    @abstractmethod
    def suited(system: DecisionSystem) -> tuple[str, ...]:
        """Return the scores that apply, the most suitable first."""

    def read(self, outcome: Outcome) -> dict[str, Reading]:
        """Return each score that applies. A verdict asks again and again, so they are kept."""
        if id(outcome) not in self._readings:
            self._readings[id(outcome)] = outcome, self._readings_of(outcome)
        return self._readings[id(outcome)][1]

    @abstractmethod
    def _readings_of(self, outcome: Outcome) -> dict[str, Reading]: ...

    @abstractmethod
    def lead(self, outcome: Outcome) -> float:
        """Return by how many standard errors predictions follow the decision beyond chance."""

    def scores(self, outcome: Outcome) -> Scores:
        values: dict[str, Any] = {key: found.value for key, found in self.read(outcome).items()}
        return Scores(**values, recall=self._recall(outcome))

    def _recall(self, outcome: Outcome) -> dict[str, float] | None:
        return None

    @property
    def n_telling(self) -> int:
        """How many units there are to tell by. A large class does not make up for small ones."""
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
        """Sum the influence by units, by cases and by blocks of time, and trust the least sure."""
        cases = self._chance.cases
        clusterings = [self.units, cases]
        if self.system.times is not None:
            clusterings.append(self._chance.in_time.argsort() * TIME_BLOCKS // len(self.rows))
        variance = max(_variance(influence, clusters) for clusters in clusterings)
        n_cases = self._n_cases()
        # A few rows may all agree by luck, so count two more that do not.
        variance += 2 * self.scale(score) ** 2 / (n_cases * len(self.rows))
        return float(stdtrit(max(n_cases - 1, 1), 0.975) * variance**0.5)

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


def _variance(influence: np.ndarray, clusters: np.ndarray) -> float:
    sums = np.bincount(clusters, influence)
    return float(sums @ sums * len(sums) / max(len(sums) - 1, 1))


class ClassJudge(Judge):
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

    @staticmethod
    def suited(system: DecisionSystem) -> tuple[str, ...]:
        weights = system.class_weights
        if weights.max() < UNEVEN * weights.min():
            by_answers = ("accuracy", "balanced_accuracy")
        else:
            by_answers = ("balanced_accuracy", "accuracy")
        return ("auc", *by_answers) if len(weights) == 2 else by_answers

    @property
    def n_telling(self) -> int:
        """Count the units outside their fold's largest class, and two of that class for each."""
        by_fold = np.zeros((self.folds.max() + 1, len(self._sizes)))
        np.add.at(by_fold, (self.folds, self._labels), 1)
        is_other = self._labels != by_fold.argmax(axis=1)[self.folds]
        return min(self.n_units, 3 * len(np.unique(self.units[is_other])))

    def lead(self, outcome: Outcome) -> float:
        return self._chance.lead(outcome.shares)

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


def auc(shares: np.ndarray, is_member: np.ndarray, weights: np.ndarray) -> Reading:
    """Return the area under the ROC curve, with each row's influence as in DeLong's method."""
    ties = np.unique(shares, return_inverse=True)[1]
    in_class = weights / np.where(is_member, weights[is_member].sum(), weights[~is_member].sum())

    def share_below(among: np.ndarray) -> np.ndarray:
        tied = np.bincount(ties, in_class * among)
        return np.asarray((tied.cumsum() - tied / 2)[ties])

    # A row's place is the share of the other class that it is rightly ordered with.
    places = np.where(is_member, share_below(~is_member), 1 - share_below(is_member))
    value = float(np.clip(places @ in_class / 2, 0, 1))
    return Reading(value, (places - value) * in_class)


class NumberJudge(Judge):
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

    @staticmethod
    def suited(system: DecisionSystem) -> tuple[str, ...]:
        """R² is about the far values only, if one row in a hundred has half of the variance."""
        assert system.numbers is not None
        squares = np.sort((system.numbers - system.numbers.mean()) ** 2)
        is_tailed = 2 * squares[-len(squares) // 100 :].sum() > squares.sum()
        return ("mean_error", "r2") if is_tailed else ("r2", "mean_error")

    def lead(self, outcome: Outcome) -> float:
        return self._chance.lead(outcome.answers[:, None])

    def _readings_of(self, outcome: Outcome) -> dict[str, Reading]:
        misses = abs(outcome.answers - self._truth)
        shares = self.weights / (self._spread @ self.weights)
        left = float(misses**2 @ shares)
        return {
            "r2": Reading(1 - left, (left * self._spread - misses**2) * shares),
            "mean_error": self._mean(misses),
        }


def priced(system: DecisionSystem, measure: Priced | None) -> Priced | None:
    return measure if measure and system.classes and measure._request(system).losses else None


def _scores_of_classes(system: DecisionSystem) -> tuple[str, ...]:
    weights = system.class_weights
    if weights.max() < UNEVEN * weights.min():
        by_answers = ("accuracy", "balanced_accuracy")
    else:
        by_answers = ("balanced_accuracy", "accuracy")
    return ("auc", *by_answers) if len(weights) == 2 else by_answers


def _scores_of_numbers(system: DecisionSystem) -> tuple[str, ...]:
    """R² is about the far values only, if one row in a hundred has half of the variance."""
    assert system.numbers is not None
    squares = np.sort((system.numbers - system.numbers.mean()) ** 2)
    is_tailed = 2 * squares[-len(squares) // 100 :].sum() > squares.sum()
    return ("mean_error", "r2") if is_tailed else ("r2", "mean_error")


def scores_for(system: DecisionSystem, measure: Priced | None = None) -> tuple[str, ...]:
    """Return the scores that apply to a table, the most suitable first."""
    suited = _scores_of_classes(system) if system.classes else _scores_of_numbers(system)
    return ("cost", *suited) if priced(system, measure) else suited


def score_for(system: DecisionSystem, measure: Priced | None, wanted: str | None) -> str:
    suited = scores_for(system, measure)
    if wanted is not None and checks.choice("score", wanted, TITLES) not in suited:
        raise ValueError(
            f"The score {TITLES[wanted]} does not apply here. Choose one of "
            f"{checks.listing(suited)}."
        )
    return wanted or suited[0]


def judge_of(
    system: DecisionSystem, splits: Sequence[Split], measure: Priced | None = None
) -> Judge:
    if system.classes:
        return ClassJudge(system, splits, priced(system, measure))
    return NumberJudge(system, splits)
