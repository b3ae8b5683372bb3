"""What is known about the neighborhoods under one set of attributes, and how to count from it.

A row without foes never gets one back, so each kind keeps only the rows that may still have one.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...runtime.compiled.vectors import WIDTH
from ...runtime.threads import Threads
from .balls import pairs, tree, walk
from .balls.tree import Tree
from .balls.walk import UNLIMITED, NeighborPairs
from .blocks import partition as blocks
from .blocks import splits, sweep
from .blocks.partition import Partition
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
_PROBES = 24


@dataclass(frozen=True, eq=False)
class Job:
    space: Space
    request: Request
    terms: np.ndarray
    threads: Threads

    def sums(self, n_sets: int) -> np.ndarray:
        groups = self.space.n_classes if self.request.by_class else 1
        return np.zeros((groups, n_sets, len(RowMeans._fields)))

    def add_counts(self, rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
        sums = self.sums(1)
        sum_counts(counts, self.space.labels[rows], self.space.weights[rows], self.terms, sums)
        return sums

    def split(self, columns: Sequence[int]) -> tuple[list[int], list[int]]:
        """Return the exact attributes and the others."""
        exact = self.space.exact
        return [c for c in columns if exact[c]], [c for c in columns if not exact[c]]


class Neighbors(ABC):
    job: Job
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


def chunks(items: np.ndarray, size: int) -> list[np.ndarray]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def query_chunks(index: Tree, queries: np.ndarray) -> list[np.ndarray]:
    """Cut queries into tasks that stay short even if each must look at every row."""
    return chunks(queries, min(max(2_000_000_000 // max(index.points.size, 1), 16), 512))


def _slabs(columns: np.ndarray, n_rows: int) -> list[np.ndarray]:
    """Cut candidates into as many as are worth copying at once."""
    return chunks(columns, max(64, 2_000_000 // max(n_rows, 1) // WIDTH * WIDTH))


@dataclass(eq=False)
class Blocks(Neighbors):
    """Under exact attributes alone, neighborhoods are the blocks of a partition."""

    job: Job
    partition: Partition

    def under(self, columns: Sequence[int]) -> Neighbors:
        exact, measured = self.job.split(columns)
        partition = blocks.refine(self.job.space, self.partition, exact)
        if measured and len(partition.rows):
            return Balls(self.job, partition, measured, np.ones(len(self.job.space.labels), bool))
        return Blocks(self.job, partition)

    def sums(self) -> np.ndarray:
        space, sums = self.job.space, self.job.sums(1)
        blocks.sum_blocks(
            *self.partition, space.labels, space.weights, space.unweighted, self.job.terms, sums
        )
        return sums

    def try_each(self, columns: np.ndarray) -> tuple[np.ndarray, Neighbors]:
        exact, sums = self.job.space.exact[columns], self.job.sums(len(columns))
        if not len(self.partition.rows):
            return sums, self
        if exact.all():
            return self._try_exact(columns), self
        if exact.any():
            sums[:, exact] = self._try_exact(columns[exact])
        sums[:, ~exact] = self._try_measured(columns[~exact])
        return sums, self

    def _try_exact(self, columns: np.ndarray) -> np.ndarray:
        job, (rows, bounds) = self.job, self.partition

        def work(task: tuple[np.ndarray, slice]) -> np.ndarray:
            ends, some = task
            sums = job.sums(len(columns[some]))
            splits.sum_splits(job.space, Partition(rows, ends), columns[some], job.terms, sums)
            return sums

        n_tasks = -(-len(rows) * len(columns) // TASK_CELLS)
        if n_tasks == 1:
            return work((bounds, slice(None)))
        # Wide tables and single blocks are cut by attributes, the others by blocks.
        n_slabs = max(len(columns) // 256, -(-len(rows) * len(columns) // 30_000_000), 1)
        n_slabs = max(n_slabs, 2 if len(bounds) == 2 else 1)
        width = -(-len(columns) // n_slabs)
        cuts = np.unique(bounds.searchsorted(np.linspace(0, len(rows), n_tasks // n_slabs + 2)))
        tasks = [
            (bounds[first : last + 1], slice(start, start + width))
            for first, last in zip(cuts, cuts[1:], strict=False)
            for start in range(0, len(columns), width)
        ]
        total = job.sums(len(columns))
        for (_, some), sums in zip(tasks, job.threads.map(work, tasks), strict=True):
            total[:, some] += sums
        return total

    def _try_measured(self, columns: np.ndarray) -> np.ndarray:
        job, spans = self.job, blocks.runs(self.job.space, self.partition)

        def work(some: np.ndarray) -> np.ndarray:
            sums = job.sums(len(some))
            sweep.sum_windows(job.space, self.partition, spans, some, job.terms, sums)
            return sums

        tasks = chunks(columns, max(1, 30_000 // len(spans)))
        return np.concatenate(job.threads.map(work, tasks), axis=1)


@dataclass(eq=False)
class Balls(Neighbors):
    """Neighborhoods with too many pairs to keep, found anew through a tree inside the blocks."""

    job: Job
    partition: Partition
    measured: list[int]
    open_rows: np.ndarray  #: per row, whether it may still have a foe

    def under(self, columns: Sequence[int]) -> "Balls":
        exact, measured = self.job.split(columns)
        partition = blocks.refine(self.job.space, self.partition, exact)
        return Balls(self.job, partition, self.measured + measured, self.open_rows.copy())

    def index(self) -> tuple[Tree, np.ndarray]:
        """Return a tree and the positions in it of the open rows."""
        index = tree.build(self.job.space, self.partition, self.measured)
        return index, np.flatnonzero(self.open_rows[index.rows])

    def sums(self) -> np.ndarray:
        job, (index, queries) = self.job, self.index()
        mode = walk.ANY_FOE if job.request.any_foe else walk.IF_FOES

        def work(some: np.ndarray) -> np.ndarray:
            counts, _ = walk.count(index, some, job.space.n_classes, mode)
            self.open_rows[index.rows[some]] = counts.any(axis=1)
            return job.add_counts(index.rows[some], counts)

        return sum(job.threads.map(work, query_chunks(index, queries)), job.sums(1))

    def prepared(self) -> Neighbors:
        index, queries = self.index()
        return self._kept(index, queries, self._mean_size(index, queries)) or self

    def try_each(self, columns: np.ndarray) -> tuple[np.ndarray, Neighbors]:
        index, queries = self.index()
        size = self._mean_size(index, queries)
        if kept := self._kept(index, queries, size):
            return kept.try_each(columns)
        if not self.job.request.any_foe and self._trees_are_cheaper(columns, size):
            each = self.job.threads.map(lambda c: self.under([c]).sums(), columns.tolist())
        else:
            each = [self._stream(index, queries, some) for some in _slabs(columns, len(index.rows))]
        return np.concatenate(each, axis=1), self

    def _mean_size(self, index: Tree, queries: np.ndarray) -> float:
        """Estimate the mean number of neighbors. It chooses a method and changes no result."""
        probes = queries[:: len(queries) // _PROBES + 1].copy()
        capacity = len(probes) * len(index.rows) + 1
        found, _ = walk.gather(index, probes, self.job.request.any_foe, UNLIMITED, capacity)
        return len(found.neighbors) / max(len(probes), 1)

    def _trees_are_cheaper(self, columns: np.ndarray, size: float) -> bool:
        """Weigh pairs against a tree per candidate, which counts whole nodes; in ns a row."""
        by_pairs = size * (1.2 + 0.9 * -(-len(columns) // WIDTH)) / len(columns)
        if by_pairs < 300:
            return False
        index, queries = self.under([int(columns[len(columns) // 2])]).index()
        starts = range(0, len(queries), len(queries) // _PROBES + 1)
        probes = np.array([q for start in starts for q in queries[start : start + 16]], np.intp)
        _, visited = walk.count(index, probes, self.job.space.n_classes, walk.IF_FOES)
        return 150 + visited / max(len(probes), 1) * (5 + len(self.measured)) < by_pairs

    def _gather(
        self, index: Tree, queries: np.ndarray, most: int
    ) -> tuple[NeighborPairs, np.ndarray]:
        """List the first of the queries, close those without foes, and return the others too."""
        self.job.threads.pause()
        found, done = walk.gather(index, queries, self.job.request.any_foe, most, BUFFER_PAIRS)
        self.open_rows[index.rows[queries[:done]]] = False
        self.open_rows[index.rows[found.heads[:, 0]]] = True
        return found, queries[done:]

    def _kept(self, index: Tree, queries: np.ndarray, size: float) -> "KeptPairs | None":
        """Return all the pairs, if they fit into memory."""
        if size * len(queries) > 0.8 * KEPT_PAIRS or (self.job.request.any_foe and size > 100):
            return None
        sizes: list[int] = []

        def work(some: np.ndarray) -> list[NeighborPairs]:
            parts = []
            while len(some) and sum(sizes) <= KEPT_PAIRS:
                found, some = self._gather(index, some, UNLIMITED)
                parts.append(NeighborPairs(found.heads, found.neighbors.copy(), found.room.copy()))
                sizes.append(len(found.neighbors))
            return parts

        each = self.job.threads.map(work, query_chunks(index, queries))
        if sum(sizes) > KEPT_PAIRS:
            return None
        return KeptPairs(self.job, index.rows, [found for some in each for found in some])

    def _stream(self, index: Tree, queries: np.ndarray, columns: np.ndarray) -> np.ndarray:
        job, tried = self.job, pairs.candidates(self.job.space, index.rows, columns)

        def work(pending: np.ndarray) -> np.ndarray:
            sums = job.sums(len(columns))
            for most in FOE_CUTS if job.request.any_foe else (UNLIMITED,):
                doubtful = [pending[:0]]
                while len(pending):
                    found, pending = self._gather(index, pending, most)
                    if job.request.any_foe:
                        doubtful.append(pairs.sum_any_foe(found, tried, most, sums))
                    else:
                        pairs.sum_candidates(found, tried, job.terms, sums)
                pending = np.concatenate(doubtful)
            return sums

        return sum(job.threads.map(work, query_chunks(index, queries)), job.sums(len(columns)))


class KeptPairs(Neighbors):
    """Neighborhoods small enough to keep as pairs."""

    def __init__(self, job: Job, rows: np.ndarray, parts: list[NeighborPairs]) -> None:
        self.job, self.rows = job, rows
        self.parts = _merged([found for found in parts if len(found.heads)])
        self.n_pairs = sum(len(found.neighbors) for found in self.parts)

    def under(self, columns: Sequence[int]) -> Neighbors:
        def work(found: NeighborPairs) -> NeighborPairs:
            return pairs.narrow(self.job.space, self.rows, found, columns)

        return KeptPairs(self.job, self.rows, self.job.threads.map(work, self.parts))

    def sums(self) -> np.ndarray:
        def work(found: NeighborPairs) -> np.ndarray:
            counts = pairs.class_counts(self.job.space, self.rows, found)
            return self.job.add_counts(self.rows[found.heads[:, 0]], counts)

        return sum(self.job.threads.map(work, self.parts), self.job.sums(1))

    def try_each(self, columns: np.ndarray) -> tuple[np.ndarray, Neighbors]:
        width = min(max(64, 16 * TASK_CELLS // max(self.n_pairs, 1)), 1024) // WIDTH * WIDTH
        slabs = chunks(columns, width) if len(self.rows) < 2000 else _slabs(columns, len(self.rows))
        if len(self.parts) < len(slabs):
            return np.concatenate(self.job.threads.map(self._try, slabs), axis=1), self
        return np.concatenate([self._try(some) for some in slabs], axis=1), self

    def _try(self, columns: np.ndarray) -> np.ndarray:
        job, tried = self.job, pairs.candidates(self.job.space, self.rows, columns)

        def work(found: NeighborPairs) -> np.ndarray:
            sums = job.sums(len(columns))
            if job.request.any_foe:
                pairs.sum_any_foe(found, tried, UNLIMITED, sums)
            else:
                pairs.sum_candidates(found, tried, job.terms, sums)
            return sums

        return sum(job.threads.map(work, self.parts), job.sums(len(columns)))


def _merged(parts: list[NeighborPairs]) -> list[NeighborPairs]:
    """Join parts that have shrunk so much that calling a kernel on each would take the time."""
    sizes = [len(found.neighbors) for found in parts]
    if len(parts) < 2 or sum(sizes) > len(parts) * BUFFER_PAIRS // 16:
        return parts
    merged = []
    for first in range(0, len(parts), 4):
        some, offsets = parts[first : first + 4], np.cumsum([0, *sizes[first : first + 3]])
        heads = [found.heads + [0, at, at, at] for found, at in zip(some, offsets, strict=False)]
        neighbors, room = (np.concatenate([found[i] for found in some]) for i in (1, 2))
        merged.append(NeighborPairs(np.concatenate(heads), neighbors, room))
    return merged
