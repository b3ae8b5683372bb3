"""The neighborhood classifier."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ....stored import stored
from ...data.system import DecisionSystem, require_valid
from ...exact.measures.counted import Entropy
from ...exact.measures.counting import objective_of
from ...exact.relations.granulation import NORM_POWERS, Granulation
from ...exact.relations.space import Scaling, fit_scaling, place
from ...exact.relations.start import start_engine
from ...runtime.progress import Watch
from ...runtime.threads import Threads
from ..voting import led_by, winners
from .monotone import classify_by_cones

#: Small neighborhoods are smoothed with this many of the nearest rows...
_AROUND = 15
#: ...which together count as this many neighbors.
_SMOOTHING = 8


class Verdicts(NamedTuple):
    labels: np.ndarray
    probabilities: np.ndarray
    lonely: np.ndarray  #: whether the row had no neighbor


@stored("neighborhoods")
@dataclass(frozen=True, eq=False)
class Neighborhoods:
    """Training rows that classify new ones. Saved models hold this, so its fields are fixed."""

    system: DecisionSystem
    granulation: Granulation

    @classmethod
    def of(cls, system: DecisionSystem, granulation: Granulation) -> "Neighborhoods":
        """Keep a copy of the rows, which the caller may go on to change."""
        return cls(replace(system, values=system.values.copy()), granulation)

    def classify(self, values: np.ndarray, watch: Watch, n_jobs: int | None = None) -> Verdicts:
        """Classify rows. A category that training did not know is its attribute's next number."""
        system, n_classes = self.system, len(self.system.classes)
        require_valid(values, system.levels, system.names)
        scaling = fit_scaling(system, self.granulation, watch)
        if scaling.directions is not None:
            threads = Threads(watch, n_jobs)
            return Verdicts(*classify_by_cones(system, scaling.directions, values, threads))
        scaling = replace(scaling, levels=scaling.levels + (scaling.levels > 0))
        # New rows join as one more class without weight, so that their foes are the training rows.
        both = np.concatenate([system.values, values])
        labels = np.concatenate([system.labels, np.full(len(values), n_classes, np.int32)])
        weights = np.concatenate([system.weights, np.zeros(len(values))])
        space = place(scaling, both, labels, weights, n_classes + 1)
        counts = np.zeros((len(values), n_classes))

        def use(rows: np.ndarray, found: np.ndarray) -> None:
            counts[rows - len(system.labels)] = found[:, :n_classes]

        engine = start_engine(space, watch, n_jobs=n_jobs)
        engine.count(range(len(system.names)), use, n_classes)
        row_weight, total = min(system.weights.mean(), 1.0), counts.sum(axis=1)
        few = np.flatnonzero(total < _AROUND * row_weight)
        votes, around = counts.copy(), np.zeros_like(counts)
        nearest, around[few] = self._nearest(scaling, values[few], engine.threads)
        votes[few] += nearest * (total[few] == 0)[:, None]
        around += row_weight * system.class_weights / system.weights.sum()
        smoothing = row_weight * np.where(total < _AROUND * row_weight, _SMOOTHING, 1)
        smoothed = counts + around * (smoothing / around.sum(axis=1))[:, None]
        chosen = winners(votes, system.class_weights)
        return Verdicts(chosen, led_by(smoothed / (total + smoothing)[:, None], chosen), total == 0)

    def lonely_share(self, watch: Watch) -> float:
        """Return the share of the rows that would have no neighbor if they were new."""
        objective = objective_of(self.system, self.granulation, Entropy(), watch)
        return objective.profile(range(objective.n_attributes)).alone

    def _nearest(self, scaling: Scaling, values: np.ndarray, threads: Threads) -> np.ndarray:
        """Return the votes of the nearest rows and of those around: 2 x rows x classes."""
        from ...exact.relations.nearest import vote_nearest

        system, n_rows = self.system, len(self.system.labels)
        # With no radius at all, the numbers are still compared, each on its scale.
        unit = scaling.unit if scaling.unit.any() or self.granulation.bins else scaling.scale
        cells = np.concatenate([system.values, values]).T.copy()
        for column, x in enumerate(cells):
            x[:] = (
                (x - scaling.low[column]) / unit[column]
                if unit[column]
                else scaling.categories(column, x)
            )
        known = np.ascontiguousarray(cells[:, :n_rows])
        deviation = fit_scaling(system, Granulation()).scale
        to_deviations = unit / np.where(deviation > 0, deviation, 1)
        votes = np.zeros((2, len(values), len(system.classes)))
        gapped = np.isnan(cells).any(axis=1) & (self.granulation.missing != "any")
        step = max(1, min(20_000_000 // known.size, 80_000 // n_rows + 4))

        def work(start: int) -> None:
            some = slice(start, start + step)
            new = cells[:, n_rows:][:, some].copy()
            vote_nearest(
                known, new, unit == 0, to_deviations, gapped, NORM_POWERS[self.granulation.metric],
                system.labels, system.weights, np.zeros((new.shape[1], 3, n_rows)),
                np.empty((_AROUND, 2)), votes[0, some], votes[1, some],
            )  # fmt: skip

        threads.map(work, range(0, len(values), step))
        return votes
