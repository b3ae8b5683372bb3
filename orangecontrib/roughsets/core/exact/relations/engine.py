"""The counting engine: sums for any set of attributes, reusing what smaller sets showed."""

from collections.abc import Callable, Sequence

import numpy as np

from ...runtime.compiled.jit import is_ready
from ...runtime.threads import Threads
from .balls import pairs, tree, walk
from .blocks import partition, splits
from .neighbors import KEPT_PAIRS, Balls, Blocks, Job, Neighbors, query_chunks
from .space import Space
from .sums import Request


class Engine:
    """Answers with the sums behind `RowMeans`: classes (or 1) x attribute sets x fields.

    It keeps a chain of ever larger sets with their neighbors, and starts each question from the
    largest one that is a subset of the set asked about.
    """

    def __init__(self, space: Space, request: Request, threads: Threads) -> None:
        self.space, self.threads = space, threads
        self._job = Job(space, request, request.terms(), threads)
        self._everyone = partition.one_block(space)
        self._chain: list[tuple[frozenset[int], Neighbors]] = [
            (frozenset(), Blocks(self._job, self._everyone))
        ]

    def is_compiled(self) -> bool:
        """Tell whether a search has compiled the kernels for such a table, now or earlier."""
        return is_ready(splits._sum_splits if self.space.exact.all() else pairs.sum_candidates)

    def sums(self, columns: Sequence[int]) -> np.ndarray:
        with self.threads.turn():
            return self._neighbors(columns).sums()

    def try_each(self, columns: Sequence[int], candidates: np.ndarray) -> np.ndarray:
        """Return the sums under `columns` plus one candidate, for each candidate.

        With no `columns`, all fields are filled in whatever was requested.
        """
        with self.threads.turn():
            if not columns:
                return self._chain[0][1].try_each(candidates)[0]
            sums, neighbors = self._neighbors(columns).try_each(candidates)
            self._improve(neighbors)
            return sums

    def prepare(self, columns: Sequence[int]) -> None:
        """Announce questions about several supersets of `columns`."""
        with self.threads.turn():
            self._improve(self._neighbors(columns).prepared())

    def count(
        self,
        columns: Sequence[int],
        use: Callable[[np.ndarray, np.ndarray], object],
        foes_of: int | None = None,
    ) -> None:
        """Pass `use` some rows and their neighbors' weights by class, until all rows are done.

        It is called from several threads. With `foes_of`, only that class's foes are counted.
        """
        space, (exact, measured) = self.space, self._job.split(columns)
        with self.threads.turn():
            blocks = partition.refine(space, self._everyone, exact, keep_pure=True)
            index = tree.build(space, blocks, measured)
            if foes_of is None:
                queries, mode = np.arange(len(index.rows)), walk.EVERYONE
            else:
                queries, mode = np.flatnonzero(index.labels == foes_of), walk.FOES_ONLY

            def work(some: np.ndarray) -> None:
                use(index.rows[some], walk.count(index, some, space.n_classes, mode)[0])

            self.threads.map(work, query_chunks(index, queries))

    def own_and_foes(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Return per row the weight of its neighbors of its own class, and of the others."""
        space = self.space
        both = np.empty((len(space.labels), 2))
        own, foes = both.T

        def use(rows: np.ndarray, counts: np.ndarray) -> None:
            at = np.arange(len(rows)), space.labels[rows]
            own[rows], counts[at] = counts[at], 0
            foes[rows] = counts.sum(axis=1)

        if self._job.split(columns)[1]:
            self.count(columns, use)
        else:
            with self.threads.turn():
                blocks = partition.refine(space, self._everyone, columns, keep_pure=True)
                partition.own_and_foes(*blocks, space.labels, space.weights, space.unweighted, both)
        return own, foes

    def clashes(self, columns: Sequence[int], among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return some rows out of a mask that have a foe, and one foe of each. None if none has."""
        with self.threads.turn():
            neighbors = self._neighbors(columns)
            if isinstance(neighbors, Blocks):
                rows, bounds = neighbors.partition
                at = np.flatnonzero(among[rows])
                block = bounds.searchsorted(at, side="right")
                first, last = rows[bounds[block - 1]], rows[bounds[block] - 1]
                labels = self.space.labels
                return rows[at], np.where(labels[first] == labels[rows[at]], last, first)
            assert isinstance(neighbors, Balls)  # only `try_each` and `prepare` keep pairs
            index, queries = neighbors.index()
            for some in query_chunks(index, queries[among[index.rows[queries]]]):
                self.threads.pause()
                found, _ = walk.gather(index, some, True, 1, 4096)
                if len(found.heads):
                    break
            else:
                return index.rows[:0], index.rows[:0]
            return index.rows[found.heads[:, 0]], index.rows[found.neighbors[found.heads[:, 1]]]

    def _neighbors(self, columns: Sequence[int]) -> Neighbors:
        self.threads.pause()
        wanted, chain = frozenset(columns), self._chain
        while not chain[-1][0] <= wanted:
            chain.pop()
        known, neighbors = chain[-1]
        if known != wanted:
            neighbors = neighbors.under([column for column in columns if column not in known])
            chain.append((wanted, neighbors))
            while neighbors.n_pairs and sum(kept.n_pairs for _, kept in chain) > 2 * KEPT_PAIRS:
                chain.remove(next(link for link in chain if link[1].n_pairs))
        return neighbors

    def _improve(self, neighbors: Neighbors) -> None:
        """Put a better form of the last neighbors after them, so that they outlive its pairs."""
        if neighbors is not self._chain[-1][1]:
            self._chain.append((self._chain[-1][0], neighbors))
