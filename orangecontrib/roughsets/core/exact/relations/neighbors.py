"""What is known about the neighborhoods under one set of attributes, and how to count from it.

A row without foes never gets one back, so each kind keeps only the rows that may still have one.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...runtime.compiled.vectors import WIDTH
from ...runtime.threads import Threads
from .balls import pairs, tree, walk
from .balls.tree import BoxTree
from .balls.walk import UNLIMITED, NeighborPairs
from .blocks import partition as blocks
from .blocks import splits, sweep
from .blocks.partition import Partition
from .engine import BatchScorer
from .space import Space
from .summing import sum_counts
from .sums import Request, RowMeans

#: The most neighbor pairs, at 12 bytes each, that are kept for one set of attributes.
KEPT_PAIRS = 2_500_000
#: Cells of the table that one task of block counting reads; less is not worth a thread.
TASK_CELLS = 300_000
#: Pairs that are listed before they are used.
BUFFER_PAIRS = 100_000
#: Where a list of foes is cut at first, and for rows that it left in doubt.
FOE_CUTS = (48, 768, UNLIMITED)
#: This many rows are tried to choose between methods, which give the same sums.
_PROBES = 24
#: One task on a tree reads at most this many cells, so that cancelling stays quick.
_TREE_TASK_CELLS = 2_000_000_000
#: This many cells of candidates are copied at once.
_SLAB_CELLS = 2_000_000
#: One task of block counting reads at most this many cells, of at most this many attributes.
_MOST_TASK_CELLS = 30_000_000
_MOST_TASK_COLUMNS = 256
#: One task of sweeping sorts about this many cells.
_SWEEP_CELLS = 30_000
#: Fewer pairs times candidates take some milliseconds, which samples would not shorten.
_FEWEST_SAMPLED = 20_000_000


@dataclass(frozen=True, eq=False)
class Counting:
    """What all the forms of neighbors of one engine share."""

    space: Space
    request: Request
    terms: np.ndarray
    threads: Threads

    def no_sums(self, n_sets: int) -> np.ndarray:
        groups = self.space.n_classes if self.request.by_class else 1
        return np.zeros((groups, n_sets, len(RowMeans._fields)))

    def sums_of_counts(self, rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
        sums = self.no_sums(1)
        sum_counts(counts, self.space.labels[rows], self.space.weights[rows], self.terms, sums)
        return sums

    def split(self, columns: Sequence[int]) -> tuple[list[int], list[int]]:
        """Return the exact attributes and the others."""
        exact = self.space.exact
        return [c for c in columns if exact[c]], [c for c in columns if not exact[c]]


class Neighbors(ABC):
    counting: Counting
    n_pairs = 0  #: how many pairs it holds in memory

    @abstractmethod
    def under(self, columns: Sequence[int]) -> "Neighbors":
        """Return the neighbors under more attributes."""

    @abstractmethod
    def sums(self) -> np.ndarray:
        """Return the sums as they are."""

    @abstractmethod
    def try_each(self, columns: np.ndarray) -> tuple[np.ndarray, "Neighbors"]:
        """Return the sums with each attribute added, and the best form of these neighbors."""

    def prepared(self) -> "Neighbors":
        """Return the form that is best for deriving several larger sets."""
        return self

    def batch_scorer(self, n_candidates: int) -> BatchScorer | None:
        """Blocks are counted in one pass over the rows, and need no samples."""
        return None


def chunks(items: np.ndarray, size: int) -> list[np.ndarray]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def query_chunks(index: BoxTree, queries: np.ndarray) -> list[np.ndarray]:
    """Cut queries into tasks that stay short even if each must look at every row."""
    return chunks(queries, min(max(_TREE_TASK_CELLS // max(index.points.size, 1), 16), 512))


def _slabs(columns: np.ndarray, n_rows: int) -> list[np.ndarray]:
    """Cut candidates into as many as are worth copying at once."""
    return chunks(columns, max(64, _SLAB_CELLS // max(n_rows, 1) // WIDTH * WIDTH))


@dataclass(eq=False)
class Blocks(Neighbors):
    """Under exact attributes alone, neighborhoods are the blocks of a partition."""

    counting: Counting
    partition: Partition

    def under(self, columns: Sequence[int]) -> Neighbors:
        exact, measured = self.counting.split(columns)
        partition = blocks.refine(self.counting.space, self.partition, exact)
        if measured and len(partition.rows):
            everyone = np.ones(len(self.counting.space.labels), bool)
            return Balls(self.counting, partition, measured, everyone)
        return Blocks(self.counting, partition)

    def sums(self) -> np.ndarray:
        space = self.counting.space
        sums = self.counting.no_sums(1)
        blocks.sum_blocks(
            *self.partition,
            space.labels,
            space.weights,
            space.unweighted,
            self.counting.terms,
            sums,
        )
        return sums

    def try_each(self, columns: np.ndarray) -> tuple[np.ndarray, Neighbors]:
        exact = self.counting.space.exact[columns]
        sums = self.counting.no_sums(len(columns))
        if not len(self.partition.rows):
            return sums, self
        if exact.all():
            return self._try_exact(columns), self
        if exact.any():
            sums[:, exact] = self._try_exact(columns[exact])
        sums[:, ~exact] = self._try_measured(columns[~exact])
        return sums, self

    def _try_exact(self, columns: np.ndarray) -> np.ndarray:
        counting = self.counting
        rows, bounds = self.partition

        def work(task: tuple[np.ndarray, slice]) -> np.ndarray:
            ends, some = task
            sums = counting.no_sums(len(columns[some]))
            splits.sum_splits(
                counting.space, Partition(rows, ends), columns[some], counting.terms, sums
            )
            return sums

        n_tasks = math.ceil(len(rows) * len(columns) / TASK_CELLS)
        if n_tasks == 1:
            return work((bounds, slice(None)))
        tasks = _block_tasks(self.partition, len(columns), n_tasks)
        total = counting.no_sums(len(columns))
        for (_, some), sums in zip(tasks, counting.threads.map(work, tasks), strict=True):
            total[:, some] += sums
        return total

    def _try_measured(self, columns: np.ndarray) -> np.ndarray:
        counting = self.counting
        spans = blocks.runs(self.counting.space, self.partition)

        def work(some: np.ndarray) -> np.ndarray:
            sums = counting.no_sums(len(some))
            sweep.sum_windows(counting.space, self.partition, spans, some, counting.terms, sums)
            return sums

        tasks = chunks(columns, max(1, _SWEEP_CELLS // len(spans)))
        return np.concatenate(counting.threads.map(work, tasks), axis=1)


def _block_tasks(
    partition: Partition, n_columns: int, n_tasks: int
) -> list[tuple[np.ndarray, slice]]:
    """Return the bounds of some blocks and a slice of the candidates, for about this many tasks.

    Wide tables and single blocks are cut by attributes, the others by blocks.
    """
    rows, bounds = partition
    n_slabs = max(
        n_columns // _MOST_TASK_COLUMNS,
        math.ceil(len(rows) * n_columns / _MOST_TASK_CELLS),
        2 if len(bounds) == 2 else 1,
    )
    width = math.ceil(n_columns / n_slabs)
    cuts = np.unique(bounds.searchsorted(np.linspace(0, len(rows), n_tasks // n_slabs + 2)))
    return [
        (bounds[first : last + 1], slice(start, start + width))
        for first, last in pairwise(cuts)
        for start in range(0, n_columns, width)
    ]


@dataclass(eq=False)
class Balls(Neighbors):
    """Neighborhoods with too many pairs to keep, found anew through a tree inside the blocks."""

    counting: Counting
    partition: Partition
    measured: list[int]
    open_rows: np.ndarray  #: per row, whether it may still have a foe
    _tree: BoxTree | None = None

    def under(self, columns: Sequence[int]) -> "Balls":
        exact, measured = self.counting.split(columns)
        partition = blocks.refine(self.counting.space, self.partition, exact)
        return Balls(self.counting, partition, self.measured + measured, self.open_rows.copy())

    def index(self) -> tuple[BoxTree, np.ndarray]:
        """Return a tree and the positions in it of the open rows."""
        if self._tree is None:
            self._tree = tree.build(self.counting.space, self.partition, self.measured)
        index = self._tree
        return index, np.flatnonzero(self.open_rows[index.rows])

    def sums(self) -> np.ndarray:
        counting = self.counting
        index, queries = self.index()
        mode = walk.ANY_FOE if counting.request.any_foe else walk.IF_FOES

        def work(some: np.ndarray) -> np.ndarray:
            counts, _ = walk.count(index, some, counting.space.n_classes, mode)
            self.open_rows[index.rows[some]] = counts.any(axis=1)
            return counting.sums_of_counts(index.rows[some], counts)

        return sum(counting.threads.map(work, query_chunks(index, queries)), counting.no_sums(1))

    def prepared(self) -> Neighbors:
        index, queries = self.index()
        return self._kept(index, queries, self._mean_size(index, queries)) or self

    def try_each(self, columns: np.ndarray) -> tuple[np.ndarray, Neighbors]:
        index, queries = self.index()
        size = self._mean_size(index, queries)
        kept = self._kept(index, queries, size)
        if kept is not None:
            return kept.try_each(columns)
        if not self.counting.request.any_foe and self._trees_are_cheaper(columns, size):
            each = self.counting.threads.map(lambda c: self.under([c]).sums(), columns.tolist())
        else:
            tasks = query_chunks(index, queries)
            each = [
                self._stream(tasks, some).sum(axis=0) for some in _slabs(columns, len(index.rows))
            ]
        return np.concatenate(each, axis=1), self

    def batch_scorer(self, n_candidates: int) -> BatchScorer | None:
        index, queries = self.index()
        if self._mean_size(index, queries) * len(queries) * n_candidates < _FEWEST_SAMPLED:
            return None
        position_of = np.full(len(self.open_rows), -1)
        position_of[index.rows[queries]] = queries

        def score(columns: np.ndarray, batches: Sequence[np.ndarray]) -> np.ndarray:
            positions = (position_of[rows] for rows in batches)
            tasks = [np.sort(some[some >= 0]) for some in positions]
            each = [self._stream(tasks, some) for some in _slabs(columns, len(index.rows))]
            return np.concatenate(each, axis=2)

        return score

    def _mean_size(self, index: BoxTree, queries: np.ndarray) -> float:
        """Estimate the mean number of neighbors. It chooses a method and changes no result."""
        probes = queries[:: len(queries) // _PROBES + 1].copy()
        capacity = len(probes) * len(index.rows) + 1
        found, _ = walk.gather(index, probes, self.counting.request.any_foe, UNLIMITED, capacity)
        return len(found.neighbors) / max(len(probes), 1)

    def _trees_are_cheaper(self, columns: np.ndarray, size: float) -> bool:
        """Weigh pairs against a tree per candidate, which counts whole nodes.

        The numbers are nanoseconds per row and candidate, and change no result.
        """
        by_pairs = size * (1.2 + 0.9 * math.ceil(len(columns) / WIDTH)) / len(columns)
        if by_pairs < 300:  # not worth building a tree to find out
            return False
        index, queries = self.under([int(columns[len(columns) // 2])]).index()
        starts = range(0, len(queries), len(queries) // _PROBES + 1)
        probes = np.array([q for start in starts for q in queries[start : start + 16]], np.intp)
        _, visited = walk.count(index, probes, self.counting.space.n_classes, walk.IF_FOES)
        by_trees = 150 + visited / max(len(probes), 1) * (5 + len(self.measured))
        return by_trees < by_pairs

    def _gather(
        self, index: BoxTree, queries: np.ndarray, most: int
    ) -> tuple[NeighborPairs, np.ndarray]:
        """List the first of the queries, close those without foes, and return the others too."""
        self.counting.threads.pause()
        found, done = walk.gather(index, queries, self.counting.request.any_foe, most, BUFFER_PAIRS)
        self.open_rows[index.rows[queries[:done]]] = False
        self.open_rows[index.rows[found.heads[:, 0]]] = True
        return found, queries[done:]

    def _kept(self, index: BoxTree, queries: np.ndarray, size: float) -> "KeptPairs | None":
        """Return all the pairs, if they fit into memory."""
        if size * len(queries) > 0.8 * KEPT_PAIRS:  # a margin, since the size is an estimate
            return None
        if self.counting.request.any_foe and size > 100:  # lists that are cut short do better
            return None
        sizes: list[int] = []

        def work(some: np.ndarray) -> list[NeighborPairs]:
            parts = []
            while len(some) and sum(sizes) <= KEPT_PAIRS:
                found, some = self._gather(index, some, UNLIMITED)
                parts.append(NeighborPairs(found.heads, found.neighbors.copy(), found.room.copy()))
                sizes.append(len(found.neighbors))
            return parts

        each = self.counting.threads.map(work, query_chunks(index, queries))
        if sum(sizes) > KEPT_PAIRS:
            return None
        return KeptPairs(self.counting, index.rows, [found for some in each for found in some])

    def _stream(self, tasks: Sequence[np.ndarray], columns: np.ndarray) -> np.ndarray:
        """Return the sums of each task's queries. Pairs are listed, used and dropped by buffers."""
        counting = self.counting
        index, _ = self.index()
        tried = pairs.candidates(counting.space, index.rows, columns)

        def work(pending: np.ndarray) -> np.ndarray:
            sums = counting.no_sums(len(columns))
            for most in FOE_CUTS if counting.request.any_foe else (UNLIMITED,):
                doubtful = [pending[:0]]
                while len(pending):
                    found, pending = self._gather(index, pending, most)
                    if counting.request.any_foe:
                        doubtful.append(pairs.sum_any_foe(found, tried, most, sums))
                    else:
                        pairs.sum_candidates(found, tried, counting.terms, sums)
                pending = np.concatenate(doubtful)
            return sums

        shape = len(tasks), *counting.no_sums(len(columns)).shape
        return np.reshape(counting.threads.map(work, tasks), shape)


class KeptPairs(Neighbors):
    """Neighborhoods small enough to keep as pairs."""

    def __init__(self, counting: Counting, rows: np.ndarray, parts: list[NeighborPairs]) -> None:
        self.counting = counting
        self.rows = rows
        self.parts = _merged([found for found in parts if len(found.heads)])
        self.n_pairs = sum(len(found.neighbors) for found in self.parts)

    def under(self, columns: Sequence[int]) -> Neighbors:
        def work(found: NeighborPairs) -> NeighborPairs:
            return pairs.narrow(self.counting.space, self.rows, found, columns)

        return KeptPairs(self.counting, self.rows, self.counting.threads.map(work, self.parts))

    def sums(self) -> np.ndarray:
        def work(found: NeighborPairs) -> np.ndarray:
            counts = pairs.class_counts(self.counting.space, self.rows, found)
            return self.counting.sums_of_counts(self.rows[found.heads[:, 0]], counts)

        return sum(self.counting.threads.map(work, self.parts), self.counting.no_sums(1))

    def try_each(self, columns: np.ndarray) -> tuple[np.ndarray, Neighbors]:
        # A slab of candidates is one task, and the fewer the pairs, the wider it must be to pay.
        width = min(max(64, 16 * TASK_CELLS // max(self.n_pairs, 1)), 1024) // WIDTH * WIDTH
        slabs = chunks(columns, width) if len(self.rows) < 2000 else _slabs(columns, len(self.rows))
        if len(self.parts) < len(slabs):
            return np.concatenate(self.counting.threads.map(self._try, slabs), axis=1), self
        return np.concatenate([self._try(some) for some in slabs], axis=1), self

    def batch_scorer(self, n_candidates: int) -> BatchScorer | None:
        return self._score if self.n_pairs * n_candidates >= _FEWEST_SAMPLED else None

    def _score(self, columns: np.ndarray, batches: Sequence[np.ndarray]) -> np.ndarray:
        batch_of = np.full(len(self.counting.space.labels), -1)
        for batch, rows in enumerate(batches):
            batch_of[rows] = batch
        tasks: list[list[NeighborPairs]] = [[] for _ in batches]
        for found in self.parts:
            own = batch_of[self.rows[found.heads[:, 0]]]
            for batch in np.unique(own[own >= 0]):
                tasks[batch].append(found._replace(heads=found.heads[own == batch]))
        each = [self._sums_of(tasks, some) for some in _slabs(columns, len(self.rows))]
        return np.concatenate(each, axis=2)

    def _try(self, columns: np.ndarray) -> np.ndarray:
        return np.asarray(self._sums_of([[found] for found in self.parts], columns).sum(axis=0))

    def _sums_of(self, tasks: Sequence[list[NeighborPairs]], columns: np.ndarray) -> np.ndarray:
        """Return the sums of each task's pairs."""
        counting = self.counting
        tried = pairs.candidates(self.counting.space, self.rows, columns)

        def work(parts: list[NeighborPairs]) -> np.ndarray:
            sums = counting.no_sums(len(columns))
            for found in parts:
                if counting.request.any_foe:
                    pairs.sum_any_foe(found, tried, UNLIMITED, sums)
                else:
                    pairs.sum_candidates(found, tried, counting.terms, sums)
            return sums

        shape = len(tasks), *counting.no_sums(len(columns)).shape
        return np.reshape(counting.threads.map(work, tasks), shape)


def _merged(parts: list[NeighborPairs]) -> list[NeighborPairs]:
    """Join parts that have shrunk so much that calling a kernel on each would take the time."""
    sizes = [len(found.neighbors) for found in parts]
    if len(parts) < 2 or sum(sizes) > len(parts) * BUFFER_PAIRS // 16:
        return parts
    merged = []
    for first in range(0, len(parts), 4):
        some = parts[first : first + 4]
        offsets = np.cumsum([0, *sizes[first : first + 3]])
        heads = [found.heads + [0, at, at, at] for found, at in zip(some, offsets, strict=False)]
        neighbors = np.concatenate([found.neighbors for found in some])
        room = np.concatenate([found.room for found in some])
        merged.append(NeighborPairs(np.concatenate(heads), neighbors, room))
    return merged
