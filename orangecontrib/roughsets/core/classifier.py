"""The neighborhood classifier."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .counting import start_engine
from .counting.tallies import Request
from .counting.workers import Workers
from .doubts import alone_share
from .granulation import NORM_POWERS, Granulation
from .space import Ruler, fit_ruler, granulate, place
from .system import DecisionSystem, require_finite
from .voting import led_by, winners

#: Small neighborhoods are smoothed with this many of the nearest rows...
_AROUND = 15
#: ...which together count as this many neighbors.
_SMOOTHING = 8


class Verdicts(NamedTuple):
    labels: np.ndarray
    probabilities: np.ndarray
    lonely: np.ndarray  #: whether the row had no neighbor


@dataclass(frozen=True, eq=False)
class Neighborhoods:
    """Training rows that classify new ones. Saved models hold this, so its fields are fixed."""

    system: DecisionSystem
    granulation: Granulation

    @classmethod
    def of(cls, system: DecisionSystem, granulation: Granulation) -> "Neighborhoods":
        """Keep a copy of the rows, which the caller may go on to change."""
        return cls(replace(system, values=system.values.copy()), granulation)

    def classify(self, values: np.ndarray, workers: Workers) -> Verdicts:
        """Classify rows. A category that training did not know is its attribute's next number."""
        system, n_classes = self.system, len(self.system.classes)
        require_finite(values, system.levels, system.names)
        ruler = fit_ruler(system, self.granulation)
        ruler = replace(ruler, levels=ruler.levels + (ruler.levels > 0))
        # New rows join as one more class without weight, so that their foes are the training rows.
        both = np.concatenate([system.values, values])
        labels = np.concatenate([system.labels, np.full(len(values), n_classes, np.int32)])
        weights = np.concatenate([system.weights, np.zeros(len(values))])
        space = place(ruler, both, labels, weights, n_classes + 1)
        counts = np.zeros((len(values), n_classes))

        def use(rows: np.ndarray, found: np.ndarray) -> None:
            counts[rows - len(system.labels)] = found[:, :n_classes]

        start_engine(space, Request(), workers).count(range(len(system.names)), use, n_classes)
        row_weight, total = min(system.weights.mean(), 1.0), counts.sum(axis=1)
        few = np.flatnonzero(total < _AROUND * row_weight)
        votes, around = counts.copy(), np.zeros_like(counts)
        nearest, around[few] = self._nearest(ruler, values[few], workers)
        votes[few] += nearest * (total[few] == 0)[:, None]
        around += row_weight * system.class_weights / system.weights.sum()
        smoothing = row_weight * np.where(total < _AROUND * row_weight, _SMOOTHING, 1)
        smoothed = counts + around * (smoothing / around.sum(axis=1))[:, None]
        chosen = winners(votes, system.class_weights)
        return Verdicts(chosen, led_by(smoothed / (total + smoothing)[:, None], chosen), total == 0)

    def _nearest(self, ruler: Ruler, values: np.ndarray, workers: Workers) -> np.ndarray:
        """Return the votes of the nearest rows and of those around: 2 x rows x classes."""
        from .counting.nearest import vote_nearest

        system, n_rows = self.system, len(self.system.labels)
        # With no radius at all, the numbers are still compared, each on its scale.
        unit = ruler.unit if ruler.unit.any() or self.granulation.bins else ruler.scale
        cells = np.concatenate([system.values, values]).T.copy()
        for column, x in enumerate(cells):
            x[:] = (
                (x - ruler.low[column]) / unit[column]
                if unit[column]
                else ruler.categories(column, x)
            )
        known = np.ascontiguousarray(cells[:, :n_rows])
        deviation = fit_ruler(system, Granulation()).scale
        to_deviations = unit / np.where(deviation > 0, deviation, 1)
        votes = np.zeros((2, len(values), len(system.classes)))
        step = max(1, 20_000_000 // known.size)

        def work(start: int) -> None:
            some = slice(start, start + step)
            vote_nearest(
                known, cells[:, n_rows:][:, some].copy(), unit == 0, to_deviations,
                self.granulation.missing == "any", NORM_POWERS[self.granulation.metric],
                system.labels, system.weights, np.empty((3, n_rows)),
                np.empty((_AROUND, 2)), votes[0, some], votes[1, some],
            )  # fmt: skip

        with workers.turn():
            workers.map(work, range(0, len(values), step))
        return votes


def lonely_share(system: DecisionSystem, granulation: Granulation, workers: Workers) -> float:
    """Return the share of the rows that would have no neighbor if they were new."""
    engine = start_engine(granulate(system, granulation), Request(), workers)
    return alone_share(system, *engine.own_and_foes(range(len(system.names))))
