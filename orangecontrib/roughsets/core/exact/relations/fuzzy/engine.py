"""The counting engine, with degrees in place of its 0 or 1 for `outside`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from ..granulation import NORM_POWERS
from ..sums import RowMeans
from .request import FuzzyRequest
from .scan import STEP, scan

_OUTSIDE = RowMeans._fields.index("outside")
#: From so many rows, sorting by each first candidate is faster than trying them all in one scan.
_SORT_EACH = 600
_SLAB_CELLS, _TASK_CELLS = 2_000_000, 100_000_000


class FuzzyEngine:
    """It holds nothing per pair of rows. What needs no degree is left to the `crisp` engine."""

    def __init__(self, crisp: Any, request: FuzzyRequest) -> None:
        self._crisp, self.space, self.threads = crisp, crisp.space, crisp.threads
        labels = self.space.labels
        self._decisions = labels.astype(float) if request.numbers is None else request.numbers
        self._groups = labels if request.by_class else np.zeros_like(labels)
        self._n_groups = self.space.n_classes if request.by_class else 1
        self._coords = self.space.places()
        self._power = list(NORM_POWERS.values())[self.space.metric]
        #: Ever larger sets, each with the rows whose degree may still be below 1.
        self._chain = [(frozenset[int](), np.ones(len(labels), bool))]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._crisp, name)

    def sums(self, columns: Sequence[int]) -> np.ndarray:
        if not len(columns):
            return np.asarray(self._crisp.sums(columns))
        return self._sums(columns, None)

    def try_each(self, columns: Sequence[int], candidates: np.ndarray) -> np.ndarray:
        if columns:
            return self._sums(columns, candidates)
        sums: np.ndarray = self._crisp.try_each(columns, candidates)
        if len(self._decisions) < _SORT_EACH:
            each = [self._sums(columns, candidates)]
        else:
            each = [self._sums([column], None) for column in candidates]
        sums[..., _OUTSIDE] = np.concatenate(each, axis=1)[..., _OUTSIDE]
        return sums

    def prepare(self, columns: Sequence[int]) -> None:
        self._sums(columns, None)

    def _sums(self, columns: Sequence[int], candidates: np.ndarray | None) -> np.ndarray:
        """Without candidates, return the sums under `columns` as they are."""
        wanted, chain = frozenset(columns), self._chain
        while not chain[-1][0] <= wanted:
            chain.pop()
        order, bounds, key = self._sorted(columns)
        decisions, starts = self._decisions[order], bounds[:-1]
        mixed = np.minimum.reduceat(decisions, starts) < np.maximum.reduceat(decisions, starts)
        block = np.repeat(np.arange(len(starts)), np.diff(bounds))
        queries = np.flatnonzero(chain[-1][1][order] & mixed[block])
        blocks = np.column_stack([bounds[block[queries]], bounds[block[queries] + 1]])
        coords = self._coords[[c for c in columns if not self.space.exact[c]]].take(order, axis=1)
        has_foe, rows = np.zeros(len(queries), bool), order[queries]

        def lacking(tried: np.ndarray) -> np.ndarray:
            step = max(_TASK_CELLS // (len(order) * (len(coords) + tried.shape[1])), 4)

            def work(start: int) -> np.ndarray:
                some = slice(start, start + step)
                degrees = np.ones((len(rows[some]), tried.shape[1]))
                scan(
                    queries[some], blocks[some], key, coords, tried, decisions, self._power,
                    np.empty(STEP), degrees, has_foe[some],
                )  # fmt: skip
                return self._by_group(rows[some], 1 - degrees)

            nothing = np.zeros((self._n_groups, tried.shape[1]))
            return sum(self.threads.map(work, range(0, len(rows), step)), nothing)

        if candidates is None:
            outside = lacking(np.zeros((len(order), 1)))
        else:
            n_slabs = -(-len(candidates) // min(max(_SLAB_CELLS // len(order), 64), 256))
            slabs = np.array_split(candidates, n_slabs)
            outside = np.hstack([lacking(self._coords[some].T[order].copy()) for some in slabs])
        chain.append((wanted, np.bincount(rows[has_foe], minlength=len(order)) > 0))
        sums = np.zeros((*outside.shape, len(RowMeans._fields)))
        sums[..., _OUTSIDE] = outside
        return sums

    def _by_group(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        weights = self.space.weights[rows]
        if self._n_groups == 1:
            return np.asarray(np.einsum("i,ij->j", weights, values)[None])
        cells = weights, self._groups[rows], np.arange(len(rows) + 1)
        return np.asarray(csc_array(cells, shape=(self._n_groups, len(rows))) @ values)

    def _sorted(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the rows by block and key, where the blocks start, and the keys in that order."""
        space, n_rows = self.space, len(self._decisions)
        measured = (self._coords[column] for column in columns if not space.exact[column])
        key = next((x for x in measured if not np.isnan(x).any()), np.zeros(n_rows))
        codes = space.codes[:, [space.slot[column] for column in columns if space.exact[column]]]
        order = np.lexsort([key, *codes.T])
        changes = (codes[order[1:]] != codes[order[:-1]]).any(axis=1)
        return order, np.flatnonzero(np.concatenate([[True], changes, [True]])), key[order]
