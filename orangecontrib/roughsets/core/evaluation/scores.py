"""Scores of held-out predictions, and how far chance could move them.

Every score is, to first order, a sum over rows. Its error comes from summing within each unit
first, so that a patient's visits and a row's copies count once.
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
from .splits import Split
from .units import units_of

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
    pull: np.ndarray  #: per row, how far it moves the value. These sum to 0
    lead: np.ndarray  #: per row, its part of the lead over guessing


class Judge(ABC):
    """Scores predictions of the held-out rows of some splits, given in their order."""

    guessing: Outcome

    def __init__(self, system: DecisionSystem, splits: Sequence[Split]) -> None:
        self.system, self.rows = system, np.concatenate([test for _, test in splits])
        self.weights = system.weights[self.rows] / system.weights[self.rows].sum()
        self.units = np.unique(units_of(system)[self.rows], return_inverse=True)[1]
        self.n_units = int(self.units.max() + 1)

    @staticmethod
    @abstractmethod
    def suited(system: DecisionSystem) -> tuple[str, ...]:
        """Return the scores that apply, the most suitable first."""

    @abstractmethod
    def read(self, outcome: Outcome) -> dict[str, Reading]: ...

    def scores(self, outcome: Outcome) -> Scores:
        values: dict[str, Any] = {key: found.value for key, found in self.read(outcome).items()}
        return Scores(**values, recall=self._recall(outcome))

    def _recall(self, outcome: Outcome) -> dict[str, float] | None:
        return None

    @property
    def witnesses(self) -> int:
        """How many units there are to tell by. A large class does not make up for small ones."""
        return self.n_units

    def scale(self, score: str) -> float:
        """Return what 100 points of a score are."""
        return self.read(self.guessing)[score].value if score in LOSSES else 1.0

    def lead(self, outcome: Outcome, score: str) -> float:
        """Return by how many standard errors an outcome beats guessing."""
        lead = self.read(outcome)[score].lead
        error = self._variance(lead) ** 0.5
        return float(lead.sum() / error) if error > 1e-12 * self.scale(score) else 0.0

    def difference(self, ours: Outcome, theirs: Outcome, score: str) -> tuple[float, float]:
        """Return our score less theirs, and half the width of its 95% interval."""
        first, second, freedom = self.read(ours)[score], self.read(theirs)[score], self.n_units - 1
        variance = self._variance(first.pull - second.pull) * self.n_units / max(freedom, 1)
        # A few rows may all agree by luck, so count two more that do not.
        variance += 2 * self.scale(score) ** 2 / (self.n_units * len(self.rows))
        return first.value - second.value, float(stdtrit(max(freedom, 1), 0.975) * variance**0.5)

    def _variance(self, parts: np.ndarray) -> float:
        return float((np.bincount(self.units, parts) ** 2).sum())

    def _mean(self, values: np.ndarray, lead: np.ndarray) -> Reading:
        mean = float(values @ self.weights)
        return Reading(mean, (values - mean) * self.weights, lead * self.weights)


class ClassJudge(Judge):
    """Guessing is naming the largest class."""

    def __init__(
        self, system: DecisionSystem, splits: Sequence[Split], measure: Priced | None
    ) -> None:
        super().__init__(system, splits)
        self._measure, self._labels, n = measure, system.labels[self.rows], len(self.rows)
        self._sizes = np.bincount(self._labels, minlength=len(system.classes))
        if np.count_nonzero(self._sizes) < 2:
            raise ValueError(
                "The rows that can be held out are all of one class. Add rows of the other "
                "classes, or choose another group or time."
            )
        self._in_class = self.weights / np.bincount(self._labels, self.weights)[self._labels]
        prior = system.class_weights / system.weights.sum()
        self.guessing = Outcome(np.full(n, prior.argmax()), np.broadcast_to(prior, (n, len(prior))))

    @staticmethod
    def suited(system: DecisionSystem) -> tuple[str, ...]:
        weights = system.class_weights
        by_answers = ("balanced_accuracy", "accuracy")
        is_even = weights.max() < UNEVEN * weights.min()
        return ("auc",) * (len(weights) == 2) + (by_answers[::-1] if is_even else by_answers)

    @property
    def witnesses(self) -> int:
        others = len(np.unique(self.units[self._labels != self._sizes.argmax()]))
        return min(self.n_units, 3 * others)

    def read(self, outcome: Outcome) -> dict[str, Reading]:
        right = (outcome.answers == self._labels) * 1.0
        found = {
            "accuracy": self._mean(right, right - (self.guessing.answers == self._labels)),
            "balanced_accuracy": self._balanced(outcome.answers, right),
        }
        if len(self._sizes) == 2:
            found["auc"] = self._auc(outcome.shares[:, 1])
        if self._measure:
            ours, blind = (
                self._measure._paid(self.system, self._labels, one.shares)
                for one in (outcome, self.guessing)
            )
            found["cost"] = self._mean(ours, blind - ours)
        return found

    def _by_class(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._labels, values * self._in_class, len(self._sizes))

    def _recall(self, outcome: Outcome) -> dict[str, float]:
        recall = self._by_class(outcome.answers == self._labels).clip(0, 1)
        return {self.system.classes[k]: float(recall[k]) for k in np.flatnonzero(self._sizes)}

    def _balanced(self, answers: np.ndarray, right: np.ndarray) -> Reading:
        labels, weights = self._labels, self._in_class / np.count_nonzero(self._sizes)
        common = self._sizes >= min(FEW_IN_CLASS, np.sort(self._sizes)[-2])
        by_luck = np.bincount(answers, self.weights, len(common))[labels]
        pull = (right - self._by_class(right)[labels]) * weights
        return Reading(float(right @ weights), pull, (right - by_luck) * weights * common[labels])

    def _auc(self, shares: np.ndarray) -> Reading:
        """A row's place is the share of the other class that it is rightly ordered with."""
        ties, second = np.unique(shares, return_inverse=True)[1], self._labels == 1

        def below(weights: np.ndarray) -> np.ndarray:
            tied = np.bincount(ties, weights)
            return np.asarray((tied.cumsum() - tied / 2)[ties])

        weights = self._in_class
        places = np.where(second, below(weights * ~second), 1 - below(weights * second))
        value = float(np.clip(places @ weights / 2, 0, 1))
        lead = np.where(second, weights, -weights) * (below(self.weights) - 0.5)
        return Reading(value, (places - value) * weights, lead)


class NumberJudge(Judge):
    """Guessing is saying the mean of the training rows."""

    def __init__(self, system: DecisionSystem, splits: Sequence[Split]) -> None:
        super().__init__(system, splits)
        assert system.numbers is not None
        numbers, sizes = system.numbers, [len(test) for _, test in splits]
        self._truth = numbers[self.rows]
        if not np.ptp(self._truth):
            raise ValueError(
                "The rows that can be held out all have the same decision. Add rows, or choose "
                "another group or time."
            )
        means = [np.average(numbers[train], weights=system.weights[train]) for train, _ in splits]
        self.guessing = Outcome(np.repeat(means, sizes), np.empty((len(self.rows), 0)))
        # Of skewed numbers the median has a smaller mean error than the mean, and knows no more.
        self._medians = np.repeat([np.median(numbers[train]) for train, _ in splits], sizes)

    @staticmethod
    def suited(system: DecisionSystem) -> tuple[str, ...]:
        """R² is about the far values only, if one row in a hundred has half of the variance."""
        assert system.numbers is not None
        squares = np.sort((system.numbers - system.numbers.mean()) ** 2)
        is_tailed = 2 * squares[-len(squares) // 100 :].sum() > squares.sum()
        return ("mean_error", "r2") if is_tailed else ("r2", "mean_error")

    def read(self, outcome: Outcome) -> dict[str, Reading]:
        truth, weights = self._truth, self.weights
        misses, spread = abs(outcome.answers - truth), (truth - truth @ weights) ** 2
        shares = weights / (spread @ weights)
        squares, blind = misses**2 * shares, (self.guessing.answers - truth) ** 2 * shares
        left = float(squares.sum())
        return {
            "r2": Reading(1 - left, left * spread * shares - squares, blind - squares),
            "mean_error": self._mean(misses, abs(self._medians - truth) - misses),
        }


def _priced(system: DecisionSystem, measure: Priced | None) -> Priced | None:
    return measure if measure and system.classes and measure._request(system).losses else None


def scores_for(system: DecisionSystem, measure: Priced | None = None) -> tuple[str, ...]:
    """Return the scores that apply to a table, the most suitable first."""
    suited = (ClassJudge if system.classes else NumberJudge).suited(system)
    return ("cost", *suited) if _priced(system, measure) else suited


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
        return ClassJudge(system, splits, _priced(system, measure))
    return NumberJudge(system, splits)
