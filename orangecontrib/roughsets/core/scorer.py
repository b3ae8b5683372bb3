"""A measure applied to a table: the values of attribute sets, and the tie rule."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .counting import start_engine
from .counting.tallies import Tallies
from .counting.workers import Workers
from .granulation import Granulation
from .measures import Entropy, Measure
from .space import granulate
from .system import DecisionSystem

Columns = Sequence[int]


class Scorer:
    """Remembers what it has counted. `measure` may be swapped for one with the same request."""

    def __init__(
        self,
        system: DecisionSystem,
        granulation: Granulation,
        measure: Measure,
        workers: Workers,
        *,
        by_class: bool = False,
        remember_rounds: bool = False,
    ) -> None:
        self.system, self.measure, self.workers = system, measure, workers
        self.request = replace(measure._request(system), by_class=by_class)
        with workers.turn():
            space = granulate(system, granulation)
        self.engine = start_engine(space, self.request, workers)
        self._class_weights = system.class_weights
        self._total = float(self._class_weights.sum())
        self._group_weights = self._class_weights if by_class else np.array([self._total])
        empty = self.engine.sums(())
        empty[:, 0, 0], empty[:, 0, 3] = self._group_weights, 0  # no row is positive yet
        self._sets = {frozenset[int](): empty}
        self._rounds: dict[tuple[frozenset[int], bytes], np.ndarray] | None = (
            {} if remember_rounds else None
        )
        self._single_surprise = np.full(len(system.names), np.nan)
        self.empty = Tallies(*(empty[:, 0].sum(axis=0) / self._total).tolist())

    def sums(self, columns: Columns) -> np.ndarray:
        key = frozenset(columns)
        if key not in self._sets:
            self._sets[key] = self.engine.sums(columns)
        return self._sets[key]

    def try_each(self, columns: Columns, candidates: np.ndarray) -> np.ndarray:
        """Return the sums under `columns` plus one candidate, for each candidate."""
        key = frozenset(columns), candidates.tobytes()
        if self._rounds and key in self._rounds:
            return self._rounds[key]
        sums = self.engine.try_each(columns, candidates)
        if not columns:
            self._single_surprise[candidates] = self.means(sums).surprise
        if self._rounds is not None:
            self._rounds[key] = sums
        return sums

    def note(self, columns: Columns, sums: np.ndarray, at: int) -> None:
        """Remember one set out of an answer of `try_each`."""
        self._sets[frozenset(columns)] = sums[:, at : at + 1].copy()

    def means(self, sums: np.ndarray) -> Tallies:
        overall = sums[0] if len(sums) == 1 else sums.sum(axis=0)
        return Tallies(*map((overall.T / self._total).__getitem__, range(overall.shape[1])))

    def values(self, sums: np.ndarray) -> np.ndarray:
        return self.measure._value(self.means(sums), self.empty)

    def class_values(self, sums: np.ndarray) -> np.ndarray:
        """Return the mean score of each class's rows: classes x sets."""
        means = sums.transpose(2, 0, 1) / self._class_weights[:, None]
        return self.measure._value(Tallies(*means), self.empty)

    def value(self, columns: Columns) -> float:
        sums = self.sums(columns)
        overall = (sums[0, 0] if len(sums) == 1 else sums[:, 0].sum(axis=0)) / self._total
        return float(self.measure._value(Tallies(*overall.tolist()), self.empty))

    def reaches(self, value: float, goal: float) -> bool:
        return value >= goal - self.measure._slack

    def single_surprise(self, candidates: np.ndarray) -> np.ndarray:
        """Return H(D|a) for each candidate a, in nats."""
        unknown = candidates[np.isnan(self._single_surprise[candidates])]
        if len(unknown):
            self.try_each((), unknown)
        return self._single_surprise[candidates]

    def best(self, candidates: np.ndarray, merits: np.ndarray) -> int:
        """Return the index of the greatest merit. Candidates are in column order.

        Ties go to the attribute with the greater `Entropy` by itself, then to the earlier column.
        """
        tied = (merits >= merits.max() - self.measure._slack).nonzero()[0]
        if len(tied) > 1:
            entropy = 1 - self.single_surprise(candidates[tied]) / self.empty.surprise
            tied = tied[entropy >= entropy.max() - Entropy._slack]
        return int(tied[0])
