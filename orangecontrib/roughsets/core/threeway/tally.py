"""Counts right and wrong decisions on rows whose classes are known."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..exact.measures.losses import ACCEPT, DEFER, REJECT, Losses, paid
from .policy import Policy, Thresholds, best_single_threshold, within_capacity
from .sample import CalibrationSample, p_values

#: The capacities for review along which the errors are drawn.
_CAPACITIES = np.array([0, 2, *range(5, 50, 5), *range(50, 100, 10)]) / 100
#: Errors that a kept promise would show less often than this count as breaking it.
_ALARM = 0.01


@dataclass(frozen=True, eq=False)
class Tally:
    #: The rows' weights, by action and by class: the target's first, then all others'.
    counts: np.ndarray

    @classmethod
    def of(cls, thresholds: Thresholds, sample: CalibrationSample) -> "Tally":
        return cls.of_actions(thresholds.actions(sample.scores), sample)

    @classmethod
    def of_actions(cls, actions: np.ndarray, sample: CalibrationSample) -> "Tally":
        cells = 2 * actions + ~sample.is_member
        return cls(np.bincount(cells, sample.weights, 6).reshape(3, 2))

    @property
    def shares(self) -> np.ndarray:
        """Of all rows, those that got each action."""
        return np.asarray(self.counts.sum(axis=1) / self.counts.sum())

    @property
    def wrong(self) -> np.ndarray:
        """The rows that were wrongly accepted, and wrongly rejected."""
        return np.array([self.counts[ACCEPT, 1], self.counts[REJECT, 0]])

    @property
    def error(self) -> float:
        """The share of wrong answers among those given; NaN if all rows were deferred."""
        decided = self.counts[:DEFER].sum()
        return float(self.wrong.sum() / decided) if decided else np.nan

    def cost(self, losses: Losses) -> float:
        """Return the mean cost of a row."""
        actions, classes = np.indices(self.counts.shape)
        return float(np.average(paid(losses, actions, classes == 0), weights=self.counts))


class PolicyTallies(NamedTuple):
    """A policy beside the simpler ones that it has to beat."""

    three_way: Tally
    single_threshold: Tally
    accept_all: Tally
    reject_all: Tally
    defer_all: Tally


def compare(policy: Policy, sample: CalibrationSample, actions: np.ndarray) -> PolicyTallies:
    """A policy without calibration rows faces the threshold that is best in hindsight."""
    single = policy.single_threshold
    if single is None:
        single = best_single_threshold(sample, policy.losses or Losses())
    rivals = (
        Thresholds(single, np.inf),
        Thresholds(accept_from=-np.inf),
        Thresholds(reject_up_to=np.inf),
        Thresholds(),
    )
    return PolicyTallies(
        Tally.of_actions(actions, sample), *(Tally.of(each, sample) for each in rivals)
    )


def trade_off(sample: CalibrationSample, confidence: float) -> dict[float, Tally]:
    """Return what becomes of the rows, by the share that a human can review."""
    return {
        float(capacity): Tally.of(within_capacity(sample, capacity, confidence)[0], sample)
        for capacity in _CAPACITIES
    }


def broken_bounds(policy: Policy, sample: CalibrationSample, actions: np.ndarray) -> list[int]:
    """Return the actions that err more often on these rows than promised, beyond chance."""
    if policy.promise is None:
        return []
    broken = []
    for action, bound in enumerate(policy.promise.errors):
        if bound is not None and (actions == action).any():
            side = sample.subset(actions == action).sides[action]
            if p_values(1 - side.errors[-1], side.cases[-1], 1 - bound) < _ALARM:
                broken.append(action)
    return broken
