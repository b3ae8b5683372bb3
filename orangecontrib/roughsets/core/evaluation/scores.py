"""The scores of held-out predictions, and which of them suit a table."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from ...stored import stored
from ..data.system import DecisionSystem
from ..options import checks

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
#: Classes are uneven from this ratio of their weights on.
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

    @classmethod
    def of(cls, predictions: np.ndarray) -> "Outcome":
        """Read rows x the shares of the classes, or rows x one number."""
        if predictions.shape[1] == 1:
            return cls(predictions[:, 0], predictions[:, :0])
        return cls(predictions.argmax(axis=1), predictions)


class Reading(NamedTuple):
    value: float
    influence: np.ndarray  #: per row, how far it moves the value. These sum to 0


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
