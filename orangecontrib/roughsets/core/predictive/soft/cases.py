"""Rows in the forms that soft neighbors and the ridge regression read."""

from dataclasses import dataclass, replace

import numpy as np

from ...data.encoding import Encoding
from ...data.system import DecisionSystem
from ...data.target import Decision, decision_in
from ...evaluation.splits import sample_rows
from ...inference.dependence import effective_weights
from ...runtime.lazy import lazy
from ..constants import FEWEST_SOFT_ROWS

#: The most pairs of rows times columns in one fit, which takes some tenths of a second.
SOFT_WORK = 60_000_000
#: The linear view gives an attribute's most frequent categories a coefficient each.
_MOST_DUMMIES = 12


@dataclass(frozen=True, eq=False)
class Cases:
    """Encoding looks at no decision, so all folds of a table share one."""

    encoding: Encoding
    cells: np.ndarray  #: rows x parts
    terms: np.ndarray  #: rows x terms of a linear model: standard scores, and 0 or 1 for categories
    term_owners: np.ndarray
    decision: Decision
    units: np.ndarray

    @classmethod
    def of(cls, system: DecisionSystem, units: np.ndarray) -> "Cases":
        encoding = Encoding.of(system.values, system.levels, _MOST_DUMMIES, system.special_codes)
        cells = encoding.cells(system.values)
        terms = encoding.standardized(system.values)
        return cls(encoding, cells, terms, encoding.term_owners, _decision(system), units)

    def __len__(self) -> int:
        return len(self.units)

    def __getitem__(self, rows: np.ndarray) -> "Cases":
        return replace(
            self,
            cells=self.cells[rows],
            terms=self.terms[rows],
            decision=self.decision[rows],
            units=self.units[rows],
        )

    @property
    def n_attributes(self) -> int:
        return len(self.encoding.levels)

    @lazy
    def n_independent(self) -> float:
        """The effective sample size."""
        return float(effective_weights(self.decision.vectors, np.ones(len(self)), self.units).sum())

    @lazy
    def spread(self) -> np.ndarray:
        """Per part, the mean distance between two rows."""
        others = self.cells[np.random.default_rng(0).permutation(len(self))]
        return np.asarray(np.minimum(abs(self.cells - others), self.encoding.caps).mean(axis=0))

    def parts(self, columns: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.isin(self.encoding.owners, columns, kind="table"))

    def likeness(self, columns: np.ndarray) -> np.ndarray:
        """Return the share of each attribute that each other one explains, from 0 to 1.

        It is the squared correlation for numbers, and Cramér's for categories.
        """
        x, starts = self._standardized(columns)
        shared = np.add.reduceat(np.add.reduceat((x.T @ x) ** 2, starts), starts, axis=1)
        np.fill_diagonal(shared, 0)
        own = np.add.reduceat((x**2).sum(axis=0), starts)
        return np.asarray(shared / np.maximum(own, 1e-6)[:, None]).clip(0, 1)

    def _standardized(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return vectors whose squared products add up to likeness, and where each one's start."""
        sizes = (self.encoding.levels[columns] > 0) * _MOST_DUMMIES + 1
        starts = sizes.cumsum() - sizes
        cells = self.cells[:, columns]
        centered = cells - cells.mean(axis=0, dtype=float)
        vectors = np.zeros((len(self), sizes.sum()), np.float32)
        vectors[:, starts] = centered
        vectors[:, starts] /= np.maximum(np.linalg.norm(centered, axis=0), 1e-3)
        used = np.ones(sizes.sum(), bool)
        for i in np.flatnonzero(sizes > 1):
            _, codes, counts = np.unique(cells[:, i], return_inverse=True, return_counts=True)
            ranks = (-counts).argsort(kind="stable").argsort()
            codes = ranks.clip(max=_MOST_DUMMIES)[codes]  # the rare values become one
            counts = np.bincount(codes)
            dummies = (codes[:, None] == np.arange(len(counts))) - counts / len(self)
            vectors[:, starts[i] : starts[i] + len(counts)] = dummies / counts**0.5
            used[starts[i] + len(counts) : starts[i] + sizes[i]] = False
        return vectors[:, used], used.cumsum()[starts] - 1


def affordable(cases: Cases, n_columns: int) -> Cases:
    """Return as many of the rows as a fit of `n_columns` columns has time for."""
    n_rows = max(int((SOFT_WORK / max(n_columns, 4)) ** 0.5), FEWEST_SOFT_ROWS)
    if len(cases) <= 1.2 * n_rows:  # a sample would save little
        return cases
    return cases[sample_rows(cases.decision.slots, n_rows, np.random.default_rng(n_columns))]


def tamed(numbers: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Return given values of a numeric decision on a scale that evens out skew and far values."""
    encoding = Encoding.of(numbers[:, None], np.zeros(1, int))
    return np.asarray(encoding.cells(given[:, None])[:, 0], float)


def _decision(system: DecisionSystem) -> Decision:
    decision = decision_in(system)[0]
    decision = replace(decision, weights=decision.weights / decision.weights.mean())
    if system.numbers is None:
        return decision
    return replace(decision, sizes=tamed(system.numbers, system.numbers))
