"""Decision rules and their vote."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..voting import led_by, winners


@dataclass(frozen=True)
class Condition:
    """`operator` is "==", "<=", ">=", "missing" or "known". A missing cell meets only "missing"."""

    column: int
    operator: str
    value: float

    def holds(self, values: np.ndarray) -> np.ndarray:
        x = values[..., self.column]
        if self.operator in ("missing", "known"):
            return np.asarray(np.isnan(x) == (self.operator == "missing"))
        compare = {"==": np.equal, "<=": np.less_equal, ">=": np.greater_equal}[self.operator]
        return np.asarray(compare(x, self.value))


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    label: int
    covered: tuple[float, ...]  #: per class, the weight of the training rows that match

    @property
    def support(self) -> float:
        return self.covered[self.label]

    @property
    def confidence(self) -> float:
        return self.support / sum(self.covered)


def classify(
    rules: Sequence[Rule], values: np.ndarray, class_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's class and probabilities.

    The rules that match vote with their support. If none does, those vote that miss the fewest
    conditions, times the share that they meet. If no condition is met, the largest class wins.
    """
    votes = np.zeros((len(values), len(class_weights)))
    fewest = np.full(len(values), np.inf)
    values = np.asfortranarray(values)
    for rule in rules:
        met = sum((condition.holds(values) for condition in rule.conditions), np.zeros(len(values)))
        unmet = np.where((met > 0) | (not rule.conditions), len(rule.conditions) - met, np.inf)
        votes[unmet < fewest] = 0
        fewest = np.minimum(fewest, unmet)
        voting = (unmet == fewest) & (unmet < np.inf)
        votes[voting, rule.label] += rule.support * (
            1 - unmet[voting] / (len(rule.conditions) or 1)
        )
    smoothed = (
        votes + class_weights / class_weights.sum() * (1 + votes.sum(1) * (fewest > 0))[:, None]
    )
    chosen = winners(votes, class_weights)
    return chosen, led_by(smoothed / smoothed.sum(axis=1, keepdims=True), chosen)
