"""Predicts by soft neighbors, with a radius learned for each attribute."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ....stored import stored
from ...additive.granules import set_cuts
from ...data.encoding import Encoding
from ...data.system import DecisionSystem
from ...data.target import Decision
from ...evaluation.splits import sample_of
from ...evaluation.units import units_of
from ...exact.relations.granulation import Granulation
from ...predictive.soft.cases import Cases, affordable
from ...predictive.soft.fit import Fit
from ...predictive.soft.neighbors import SoftNeighbors
from ...runtime.progress import Progress, Watch
from ...runtime.threads import Threads
from ..coarsening import Coarsening, coarsened, coarsening_of

#: More training rows are sampled, so that predicting takes a time linear in the new rows.
MOST_ROWS = 10_000
#: Steps of learning the radii.
STEPS = 20


@stored("learned neighborhoods")
@dataclass(frozen=True, eq=False)
class LearnedNeighborhoods:
    """Every training row votes, with a weight that falls with its distance."""

    encoding: Encoding
    cells: np.ndarray
    weights: np.ndarray  #: per part
    decision: Decision  #: numbers are in their own units here
    row_ids: np.ndarray
    ranges: Coarsening

    @classmethod
    def of(
        cls,
        system: DecisionSystem,
        n_jobs: int | None = None,
        progress: Progress | None = None,
        granulation: Granulation | None = None,
    ) -> "LearnedNeighborhoods":
        """Learn a radius for each of the system's attributes.

        The values in each range that the `granulation` sets are alike. If it is a learned one, its
        radius multiplies those that are learned here.
        """
        ranges = coarsening_of(system, granulation, set_cuts(system, granulation))
        sample = system.subset(sample_of(system, MOST_ROWS, np.random.default_rng(0)))
        # The sample has more than its share of a rare class, which the weights undo.
        class_weights = np.bincount(system.labels, system.weights)
        thinned = class_weights / np.bincount(sample.labels, sample.weights)
        sample = replace(
            sample,
            values=coarsened(sample.values, ranges, system.special_codes),
            weights=sample.weights * thinned[sample.labels],
        )
        cases = Cases.of(sample, units_of(sample))
        n_attributes = len(system.names)
        threads = Threads(Watch(progress), n_jobs)
        fit = Fit(affordable(cases, n_attributes), range(n_attributes), threads, steps=STEPS)
        weights = fit.weights
        if granulation is not None and granulation.learned:
            is_number = np.r_[system.levels == 0, np.zeros(len(weights) - n_attributes, bool)]
            weights = np.where(is_number, weights / max(granulation.radius, 1e-3), weights)
        decision = cases.decision
        if sample.numbers is not None:
            decision = replace(decision, sizes=sample.numbers)
        return cls(cases.encoding, cases.cells, weights, decision, sample.row_ids, ranges)

    def _consult(
        self, values: np.ndarray, use: Callable[[np.ndarray], np.ndarray], n_jobs: int | None
    ) -> np.ndarray:
        """Return what `use` makes of new rows x the training rows' weights."""
        voters = replace(self.decision, sizes=np.ones(len(self.cells)))
        alone = np.arange(len(self.cells))
        threads = Threads(Watch(), n_jobs)
        neighbors = SoftNeighbors(self.cells, self.encoding.caps, voters, alone, threads)
        cells = self.encoding.cells(coarsened(values, self.ranges, self.encoding.special_codes))
        return neighbors.consult(self.weights, cells, use)

    def predict(self, values: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """Return rows x the classes' shares, or rows x one number."""
        vectors = self.decision.vectors

        def mean(shares: np.ndarray) -> np.ndarray:
            return np.asarray(shares @ vectors / shares.sum(axis=1, keepdims=True, dtype=float))

        return self._consult(values, mean, n_jobs)

    def nearest(self, values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return per row the training rows with the most weight, and their shares of it."""

        def heaviest(shares: np.ndarray) -> np.ndarray:
            rows = np.argsort(-shares, axis=1, kind="stable")[:, :count]
            return np.stack([self.row_ids[rows], np.take_along_axis(shares, rows, 1)], axis=1)

        found = self._consult(values, heaviest, None)
        return found[:, 0].astype(int), found[:, 1]
