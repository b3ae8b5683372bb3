"""Predicts by soft neighbors, under the attributes and radii that the Prediction search learned."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ....stored import stored
from ...data.encoding import Encoding
from ...data.system import DecisionSystem
from ...data.target import Decision
from ...evaluation.splits import sample_rows
from ...evaluation.units import units_of
from ...predictive.soft.cases import Cases
from ...predictive.soft.elimination import affordable
from ...predictive.soft.fit import Fit
from ...predictive.soft.neighbors import Soft
from ...runtime.progress import Progress, Watch
from ...runtime.threads import Threads

#: More training rows are sampled, so that predicting takes a time linear in the new rows.
MOST_WITNESSES = 10_000


@stored("learned neighborhoods")
@dataclass(frozen=True, eq=False)
class LearnedNeighborhoods:
    """Saved models hold this, so its fields are fixed."""

    encoding: Encoding
    cells: np.ndarray
    weights: np.ndarray  #: per part
    decision: Decision  #: numbers are in their own units here
    row_ids: np.ndarray

    @classmethod
    def of(
        cls, system: DecisionSystem, n_jobs: int | None = None, progress: Progress | None = None
    ) -> "LearnedNeighborhoods":
        """Learn a radius for each of the system's attributes."""
        labels, m = system.labels, len(system.names)
        sample = system.subset(sample_rows(labels, MOST_WITNESSES, np.random.default_rng(0)))
        thinned = np.bincount(labels, system.weights) / np.bincount(sample.labels, sample.weights)
        sample = replace(sample, weights=sample.weights * thinned[sample.labels])
        cases, threads = Cases.of(sample, units_of(sample)), Threads(Watch(progress), n_jobs)
        weights = Fit(affordable(cases, m), range(m), threads, steps=20).weights
        decision = cases.decision
        if sample.numbers is not None:
            decision = replace(decision, sizes=sample.numbers)
        return cls(cases.encoding, cases.cells, weights, replace(decision), sample.row_ids)

    def _consult(
        self, values: np.ndarray, use: Callable[[np.ndarray], np.ndarray], n_jobs: int | None
    ) -> np.ndarray:
        voters = replace(self.decision, sizes=np.ones(len(self.cells)))
        alone = np.arange(len(self.cells))
        soft = Soft(self.cells, self.encoding.caps, voters, alone, Threads(Watch(), n_jobs))
        return soft.consult(self.weights, self.encoding.cells(values), use)

    def predict(self, values: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """Return rows x the classes' shares, or rows x one number."""
        vectors = replace(self.decision).vectors  # a copy, or they would be saved with the model

        def mean(shares: np.ndarray) -> np.ndarray:
            return np.asarray(shares @ vectors / shares.sum(axis=1, keepdims=True, dtype=float))

        return self._consult(values, mean, n_jobs)

    def witnesses(self, values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return per row the training rows with the most say, and their shares of it."""

        def loudest(shares: np.ndarray) -> np.ndarray:
            rows = np.argsort(-shares, axis=1, kind="stable")[:, :count]
            return np.stack([self.row_ids[rows], np.take_along_axis(shares, rows, 1)], axis=1)

        found = self._consult(values, loudest, None)
        return found[:, 0].astype(int), found[:, 1]
