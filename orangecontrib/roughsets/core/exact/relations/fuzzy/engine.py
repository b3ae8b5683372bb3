"""The counting engine, with degrees in place of its 0 or 1 for `outside`."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from ..engine import BatchScorer, Engine, NestedSets
from ..granulation import NORM_POWERS
from ..sums import OUTSIDE, RowMeans
from .request import FuzzyRequest
from .scan import STEP, scan

#: From this many rows, sorting by each first candidate is faster than trying them all in one scan.
_SORT_EACH = 600
#: This many cells of candidates are copied at once, for no fewer and no more candidates than these.
_SLAB_CELLS = 2_000_000
_FEWEST_IN_SLAB = 64
_MOST_IN_SLAB = 256
#: One kernel call compares at most about this many cells, so that cancelling stays quick.
_TASK_CELLS = 100_000_000


class _Layout(NamedTuple):
    """The rows in the order that `scan` reads them, under one set of attributes."""

    order: np.ndarray  #: by block, and inside each by `key`
    key: np.ndarray
    coords: np.ndarray  #: measured attributes x positions
    decisions: np.ndarray
    queries: np.ndarray  #: the positions of the rows whose degree may be below 1
    blocks: np.ndarray  #: per query, where its block starts and ends


class FuzzyEngine(Engine):
    """It holds nothing per pair of rows. What needs no degree is left to the `crisp` engine."""

    def __init__(self, crisp: Engine, request: FuzzyRequest) -> None:
        self._crisp = crisp
        self.space = crisp.space
        self.threads = crisp.threads
        labels = self.space.labels
        self._decisions = labels.astype(float) if request.numbers is None else request.numbers
        self._by_class = request.by_class
        self._n_groups = self.space.n_classes if request.by_class else 1
        self._coords = self.space.places()
        self._power = list(NORM_POWERS.values())[self.space.metric]
        #: Under each set, whether each row's degree may still be below 1.
        self._sets = NestedSets(np.ones(len(labels), bool))

    def sums(self, columns: Sequence[int]) -> np.ndarray:
        if not len(columns):
            return self._crisp.sums(columns)
        return self._sums(columns, None)

    def try_each(self, columns: Sequence[int], candidates: np.ndarray) -> np.ndarray:
        if columns:
            return self._sums(columns, candidates)
        sums = self._crisp.try_each(columns, candidates)
        if len(self._decisions) < _SORT_EACH:
            each = [self._sums(columns, candidates)]
        else:
            each = [self._sums([column], None) for column in candidates]
        sums[..., OUTSIDE] = np.concatenate(each, axis=1)[..., OUTSIDE]
        return sums

    def batch_scorer(self, columns: Sequence[int], n_candidates: int) -> BatchScorer | None:
        if not columns:  # the first round sorts by each candidate, and settles all ties
            return None
        layout = self._layout(columns, self._sets.closest(columns)[0])
        query_of = np.full(len(layout.order), -1)
        query_of[layout.order[layout.queries]] = np.arange(len(layout.queries))

        def score(candidates: np.ndarray, batches: Sequence[np.ndarray]) -> np.ndarray:
            own = [some[some >= 0] for some in (query_of[rows] for rows in batches)]
            parts = [
                layout._replace(queries=layout.queries[q], blocks=layout.blocks[q]) for q in own
            ]
            sums = np.zeros((len(parts), self._n_groups, len(candidates), len(RowMeans._fields)))
            outside = [
                self.threads.map(partial(self._outside, tried=cells), parts)
                for cells in self._slabs(layout, candidates)
            ]
            sums[..., OUTSIDE] = np.concatenate(outside, axis=2)
            return sums

        return score

    def prepare(self, columns: Sequence[int]) -> None:
        self._sums(columns, None)

    def own_and_foes(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        return self._crisp.own_and_foes(columns)

    def _sums(self, columns: Sequence[int], candidates: np.ndarray | None) -> np.ndarray:
        """Without candidates, return the sums under `columns` as they are."""
        n_rows = len(self._decisions)
        is_open, _ = self._sets.closest(columns)
        layout = self._layout(columns, is_open)
        has_foe = np.zeros(len(layout.queries), bool)
        if candidates is None:
            outside = self._outside(layout, np.zeros((n_rows, 1)), has_foe)
        else:
            tried = self._slabs(layout, candidates)
            outside = np.hstack([self._outside(layout, cells, has_foe) for cells in tried])

        still_open = np.zeros(n_rows, bool)
        still_open[layout.order[layout.queries[has_foe]]] = True
        self._sets.add(columns, still_open)
        sums = np.zeros((*outside.shape, len(RowMeans._fields)))
        sums[..., OUTSIDE] = outside
        return sums

    def _slabs(self, layout: _Layout, candidates: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the cells of some candidates at a time, as positions x candidates."""
        width = min(max(_SLAB_CELLS // len(layout.order), _FEWEST_IN_SLAB), _MOST_IN_SLAB)
        for some in np.array_split(candidates, math.ceil(len(candidates) / width)):
            yield self._coords[some].T[layout.order].copy()

    def _layout(self, columns: Sequence[int], is_open: np.ndarray) -> _Layout:
        space = self.space
        coords = self._coords[[column for column in columns if not space.exact[column]]]
        key = next((x for x in coords if not np.isnan(x).any()), np.zeros(len(is_open)))
        codes = space.codes[:, [space.slot[column] for column in columns if space.exact[column]]]
        order = np.lexsort([key, *codes.T])

        changes = (codes[order[1:]] != codes[order[:-1]]).any(axis=1)
        bounds = np.flatnonzero(np.concatenate([[True], changes, [True]]))
        starts = bounds[:-1]
        block = np.repeat(np.arange(len(starts)), np.diff(bounds))
        decisions = self._decisions[order]
        is_mixed = np.minimum.reduceat(decisions, starts) < np.maximum.reduceat(decisions, starts)
        queries = np.flatnonzero(is_open[order] & is_mixed[block])
        blocks = np.column_stack([bounds[block[queries]], bounds[block[queries] + 1]])
        return _Layout(order, key[order], coords.take(order, axis=1), decisions, queries, blocks)

    def _outside(
        self, layout: _Layout, tried: np.ndarray, has_foe: np.ndarray | None = None
    ) -> np.ndarray:
        """Return what the rows' degrees lack of 1, as groups x candidates. Also mark `has_foe`.

        tried: the candidates' cells, as positions x candidates.
        """
        n_rows, n_candidates = tried.shape
        marks = np.zeros(len(layout.queries), bool) if has_foe is None else has_foe
        step = max(_TASK_CELLS // (n_rows * (len(layout.coords) + n_candidates)), 4)

        def work(start: int) -> np.ndarray:
            some = slice(start, start + step)
            queries = layout.queries[some]
            degrees = np.ones((len(queries), n_candidates))
            scan(
                queries,
                layout.blocks[some],
                layout.key,
                layout.coords,
                tried,
                layout.decisions,
                self._power,
                np.empty(STEP),
                degrees,
                marks[some],
            )
            return self._by_group(layout.order[queries], 1 - degrees)

        parts = self.threads.map(work, range(0, len(layout.queries), step))
        return sum(parts, np.zeros((self._n_groups, n_candidates)))

    def _by_group(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Return the weighted sums of rows x candidates, for each class or for all."""
        weights = self.space.weights[rows]
        if not self._by_class:
            return np.asarray(np.einsum("i,ij->j", weights, values)[None])
        cells = weights, self.space.labels[rows], np.arange(len(rows) + 1)
        return np.asarray(csc_array(cells, shape=(self._n_groups, len(rows))) @ values)
