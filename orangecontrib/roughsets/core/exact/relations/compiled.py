"""The engine of compiled kernels, for all but small tables."""

from collections.abc import Sequence

import numpy as np

from ...runtime.threads import Threads
from .balls import tree, walk
from .blocks import partition
from .engine import BatchScorer, CountsUser, NeighborEngine, NestedSets
from .neighbors import KEPT_PAIRS, Balls, Blocks, Counting, Neighbors, query_chunks
from .space import Space
from .sums import Request

#: `clashes` stops at about this many rows: its callers need only some.
_MOST_CLASHES = 4096


class CompiledEngine(NeighborEngine):
    """It keeps the neighbors under each set as blocks, as a tree or as pairs, whichever is best."""

    def __init__(self, space: Space, request: Request, threads: Threads) -> None:
        self.space = space
        self.threads = threads
        self._counting = Counting(space, request, request.terms(), threads)
        self._everyone = partition.one_block(space)
        self._one_block = Blocks(self._counting, self._everyone)
        self._sets = NestedSets[Neighbors](self._one_block)

    def sums(self, columns: Sequence[int]) -> np.ndarray:
        with self.threads.turn():
            return self._neighbors(columns).sums()

    def try_each(self, columns: Sequence[int], candidates: np.ndarray) -> np.ndarray:
        with self.threads.turn():
            if not columns:
                return self._one_block.try_each(candidates)[0]
            before = self._neighbors(columns)
            sums, after = before.try_each(candidates)
            self._keep_better_form(columns, before, after)
            return sums

    def batch_scorer(self, columns: Sequence[int], n_candidates: int) -> BatchScorer | None:
        with self.threads.turn():
            return self._neighbors(columns).batch_scorer(n_candidates)

    def prepare(self, columns: Sequence[int]) -> None:
        with self.threads.turn():
            before = self._neighbors(columns)
            self._keep_better_form(columns, before, before.prepared())

    def count(self, columns: Sequence[int], use: CountsUser, foes_of: int | None = None) -> None:
        space = self.space
        exact, measured = self._counting.split(columns)
        with self.threads.turn():
            blocks = partition.refine(space, self._everyone, exact, keep_pure=True)
            index = tree.build(space, blocks, measured)
            if foes_of is None:
                queries = np.arange(len(index.rows))
                mode = walk.EVERYONE
            else:
                queries = np.flatnonzero(index.labels == foes_of)
                mode = walk.FOES_ONLY

            def work(some: np.ndarray) -> None:
                counts, _ = walk.count(index, some, space.n_classes, mode)
                use(index.rows[some], counts)

            self.threads.map(work, query_chunks(index, queries))

    def own_and_foes(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        space = self.space
        both = np.empty((len(space.labels), 2))
        own, foes = both.T

        def use(rows: np.ndarray, counts: np.ndarray) -> None:
            own_class = np.arange(len(rows)), space.labels[rows]
            own[rows] = counts[own_class]
            counts[own_class] = 0
            foes[rows] = counts.sum(axis=1)

        _, measured = self._counting.split(columns)
        if measured:
            self.count(columns, use)
        else:
            with self.threads.turn():
                blocks = partition.refine(space, self._everyone, columns, keep_pure=True)
                partition.own_and_foes(*blocks, space.labels, space.weights, space.unweighted, both)
        return own, foes

    def clashes(self, columns: Sequence[int], among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with self.threads.turn():
            neighbors = self._neighbors(columns)
            if isinstance(neighbors, Blocks):
                return self._clashes_in_blocks(neighbors, among)
            assert isinstance(neighbors, Balls)  # only `try_each` and `prepare` keep pairs
            return self._clashes_in_balls(neighbors, among)

    def _clashes_in_blocks(
        self, blocks: Blocks, among: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """A block is sorted by class and not pure, so its first or its last row is a foe."""
        rows, bounds = blocks.partition
        positions = np.flatnonzero(among[rows])
        block = bounds.searchsorted(positions, side="right")
        first = rows[bounds[block - 1]]
        last = rows[bounds[block] - 1]
        found = rows[positions]
        labels = self.space.labels
        return found, np.where(labels[first] == labels[found], last, first)

    def _clashes_in_balls(self, balls: Balls, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        index, queries = balls.index()
        for some in query_chunks(index, queries[among[index.rows[queries]]]):
            self.threads.pause()
            found, _ = walk.gather(index, some, foes_only=True, most=1, capacity=_MOST_CLASHES)
            if len(found.heads):
                first_foes = found.neighbors[found.heads[:, 1]]
                return index.rows[found.heads[:, 0]], index.rows[first_foes]
        return index.rows[:0], index.rows[:0]

    def _neighbors(self, columns: Sequence[int]) -> Neighbors:
        self.threads.pause()
        neighbors, lacking = self._sets.closest(columns)
        if lacking:
            neighbors = neighbors.under(lacking)
            self._sets.add(columns, neighbors)
            if neighbors.n_pairs:
                self._forget_oldest_pairs()
        return neighbors

    def _forget_oldest_pairs(self) -> None:
        links = self._sets.links
        while sum(kept.n_pairs for _, kept in links) > 2 * KEPT_PAIRS:
            links.remove(next(link for link in links if link[1].n_pairs))

    def _keep_better_form(
        self, columns: Sequence[int], before: Neighbors, after: Neighbors
    ) -> None:
        """The earlier form stays too, for when the better one's pairs must be forgotten."""
        if after is not before:
            self._sets.add(columns, after)
