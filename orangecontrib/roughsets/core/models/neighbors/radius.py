"""The neighborhood classifier: the training rows within a radius of a new row vote."""

from collections.abc import Iterator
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
from ...predictive.learned_granulation import resolved
from ...runtime.progress import Watch
from ...runtime.threads import Threads
from ..voting import led_by, winners
from .monotone import classify_by_cones

#: Small neighborhoods are smoothed with this many of the nearest rows...
_AROUND = 15
#: ...which together count as this many neighbors.
_SMOOTHING = 8
#: One kernel call compares at most this many cells, so that cancelling stays quick...
_CELLS_PER_CALL = 20_000_000
#: ...and keeps about this many distances, so that they stay in the processor's cache.
_DISTANCES_PER_CALL = 80_000
#: A shortlist pays from this many training rows. One product serves the first number of new
#: rows, and one list the second.
_FEWEST_SHORTLISTED = 2_000
_SHORTLISTED_AT_ONCE = 128
_SHARING = 16


class Classification(NamedTuple):
    labels: np.ndarray
    probabilities: np.ndarray
    lonely: np.ndarray  #: whether the row had no neighbor


@stored("neighborhoods", version=2)
@dataclass(frozen=True, eq=False)
class Neighborhoods:
    """Training rows that classify new ones, with all that was fitted to them."""

    system: DecisionSystem
    scaling: Scaling  #: the granulation's units and cuts
    deviations: np.ndarray  #: per numeric attribute, its standard deviation

    @classmethod
    def of(
        cls, system: DecisionSystem, granulation: Granulation, watch: Watch | None = None
    ) -> "Neighborhoods":
        """Keep a copy of the rows, which the caller may go on to change."""
        system = replace(system, values=system.values.copy())
        scaling = fit_scaling(system, resolved(granulation, system), watch)
        deviations = fit_scaling(system, Granulation(scale="std")).scale
        return cls(system, scaling, deviations)

    @property
    def granulation(self) -> Granulation:
        return self.scaling.granulation

    def classify(
        self, values: np.ndarray, watch: Watch, n_jobs: int | None = None
    ) -> Classification:
        """Classify rows. A category that training did not know is its attribute's next number."""
        system = self.system
        require_valid(values, system.levels, system.names)
        threads = Threads(watch, n_jobs)
        if self.scaling.directions is not None:
            found = classify_by_cones(system, self.scaling.directions, values, threads)
            return Classification(*found)

        scaling = replace(self.scaling, levels=system.levels + (system.levels > 0))
        counts = self._neighbors_by_class(scaling, values, watch, n_jobs)
        total = counts.sum(axis=1)
        lonely = total == 0
        row_weight = min(system.weights.mean(), 1.0)
        has_few = total < _AROUND * row_weight

        nearest = np.zeros_like(counts)
        around = np.zeros_like(counts)
        nearest[has_few], around[has_few] = self._nearest(scaling, values[has_few], threads)
        labels = winners(np.where(lonely[:, None], nearest, counts), system.class_weights)

        around += row_weight * system.class_weights / system.weights.sum()
        smoothing = row_weight * np.where(has_few, _SMOOTHING, 1)
        smoothed = counts + around * (smoothing / around.sum(axis=1))[:, None]
        probabilities = smoothed / (total + smoothing)[:, None]
        return Classification(labels, led_by(probabilities, labels), lonely)

    def lonely_share(self, watch: Watch) -> float:
        """Return the share of the rows that would have no neighbor if they were new."""
        objective = objective_of(self.system, self.granulation, Entropy(), watch)
        return objective.profile(range(objective.n_attributes)).alone

    def _neighbors_by_class(
        self, scaling: Scaling, values: np.ndarray, watch: Watch, n_jobs: int | None
    ) -> np.ndarray:
        """Return the weight of each new row's neighbors: rows x classes."""
        system = self.system
        n_classes = len(system.classes)
        # New rows join as one more class without weight, so that their foes are the training rows.
        space = place(
            scaling,
            np.concatenate([system.values, values]),
            np.concatenate([system.labels, np.full(len(values), n_classes, np.int32)]),
            np.concatenate([system.weights, np.zeros(len(values))]),
            n_classes + 1,
        )
        counts = np.zeros((len(values), n_classes))

        def use(rows: np.ndarray, found: np.ndarray) -> None:
            counts[rows - len(system.labels)] = found[:, :n_classes]

        engine = start_engine(space, watch, n_jobs=n_jobs)
        engine.count(range(len(system.names)), use, foes_of=n_classes)
        return counts

    def _nearest(self, scaling: Scaling, values: np.ndarray, threads: Threads) -> np.ndarray:
        """Return the votes of the nearest rows and of those around: 2 x rows x classes."""
        from ...exact.relations.nearest import vote_nearest

        system = self.system
        n_rows = len(system.labels)
        # With no radius at all, the numbers are still compared, each on its scale.
        unit = scaling.unit
        if not (unit.any() or self.granulation.bins):
            unit = scaling.scale.copy()
            unit[list(scaling.cuts)] = 0
        cells = scaling.with_codes_apart(np.concatenate([system.values, values]), unit).T.copy()
        for column in range(len(cells)):
            if unit[column]:
                cells[column] = (cells[column] - scaling.low[column]) / unit[column]
            else:
                cells[column] = scaling.categories(column, cells[column])
        known = np.ascontiguousarray(cells[:, :n_rows])
        to_deviations = unit / np.where(self.deviations > 0, self.deviations, 1)
        gapped = np.isnan(cells).any(axis=1) & (self.granulation.missing != "any")
        votes = np.zeros((2, len(values), len(system.classes)))
        step = max(1, min(_CELLS_PER_CALL // known.size, _DISTANCES_PER_CALL // n_rows + 4))

        power = NORM_POWERS[self.granulation.metric]
        is_plain = power == 2 and unit.all() and np.isfinite(cells).all()
        shortlist = None
        if (
            is_plain
            and np.allclose(to_deviations, to_deviations[0])
            and n_rows > _FEWEST_SHORTLISTED
        ):
            shortlist = _Shortlist(known)
            step = _SHORTLISTED_AT_ONCE

        def vote(some: slice, rows: np.ndarray | slice) -> None:
            new = cells[:, n_rows:][:, some].copy()
            labels = system.labels[rows]
            vote_nearest(
                np.ascontiguousarray(known[:, rows]),
                new,
                unit == 0,
                to_deviations,
                gapped,
                power,
                labels,
                system.weights[rows],
                np.zeros((new.shape[1], 3, len(labels))),
                np.empty((_AROUND, 2)),
                votes[0, some],
                votes[1, some],
            )

        def work(start: int) -> None:
            some = slice(start, start + step)
            if shortlist is None:
                vote(some, slice(None))
                return
            for i, rows in enumerate(shortlist.near(cells[:, n_rows:][:, some])):
                vote(slice(start + i * _SHARING, start + (i + 1) * _SHARING), rows)

        threads.map(work, range(0, len(values), step))
        return votes


class _Shortlist:
    """Finds the rows that may be nearest by one matrix product, in single precision.

    It serves where both of `vote_nearest`'s distances are the same Euclidean one.
    """

    def __init__(self, known: np.ndarray) -> None:
        self._middle = np.median(known, axis=1, keepdims=True)
        centered = known - self._middle
        squares = (centered**2).sum(axis=0)
        self._terms = np.vstack([-2 * centered, squares]).astype(np.float32)
        self._longest = float(squares.max())

    def near(self, new: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the training rows for each `_SHARING` new ones."""
        from ...exact.relations.nearest import mark_near

        centered = (new - self._middle).T
        sizes = (centered**2).sum(axis=1) + self._longest
        margins = 2 * (len(self._terms) + 2) * np.finfo(np.float32).eps * sizes
        with np.errstate(over="ignore", invalid="ignore"):
            terms = np.hstack([centered, np.ones((len(centered), 1))]).astype(np.float32)
            rough = terms @ self._terms
        for start in range(0, len(rough), _SHARING):
            some = slice(start, start + _SHARING)
            is_near = np.full(rough.shape[1], not sizes[some].max() < 1e30)  # it has overflowed
            mark_near(rough[some], margins[some], np.empty(_AROUND, np.float32), is_near)
            yield np.flatnonzero(is_near)
