"""The fewest and smallest changes that give a row the wanted answer.

A greedy search changes one cell at a time, and finds the fewest changes for an additive model.
Where no single change moves the answer, as under a tree, it would stall. So a second start copies
the nearest real row that has the answer (Brughmans, Leyman and Martens' NICE). Both are then cut
down, and the smaller wins.
"""

from collections.abc import Sequence

import numpy as np

from ..runtime.progress import Progress, Watch
from .reference import Distribution, differs
from .trials import Predict, moves_of, slabs, with_each_move

#: The nearest rows are sought among so many that have the answer.
EXAMPLES = 2_000
#: So many of them are copied. With fixed columns, the nearest alone often falls short.
NEAREST = 20
ROWS_AT_ONCE = 100


class CounterfactualSearch:
    """`goal` returns rows x 2: whether each has the wanted answer, and how near it is to it."""

    def __init__(
        self,
        goal: Predict,
        reference: np.ndarray,
        distributions: Sequence[Distribution],
        is_free: np.ndarray,
    ) -> None:
        self._goal = goal
        self._distributions = distributions
        self._is_free = is_free
        candidates = [
            column.candidates() if free else np.empty(0)
            for column, free in zip(distributions, is_free, strict=True)
        ]
        self._columns, self._cells = moves_of(candidates)
        examples = reference[self._reaches(reference)]
        self._examples = examples[:: len(examples) // EXAMPLES + 1]

    def run(self, values: np.ndarray, progress: Progress | None = None) -> np.ndarray:
        """Return the changed rows. One for which nothing is found stays as it is."""
        changed = values.copy()
        lacking = np.flatnonzero(~self._reaches(values))
        if not len(self._cells):
            return changed
        watch = Watch(progress)
        for start in range(0, len(lacking), ROWS_AT_ONCE):
            watch(start / len(lacking))
            rows = lacking[start : start + ROWS_AT_ONCE]
            changed[rows] = self._search(values[rows])
        return changed

    def _search(self, old: np.ndarray) -> np.ndarray:
        best = self._cut_down(old, self._greedy(old))
        unsure = np.flatnonzero(differs(old, best).sum(axis=1) != 1)
        if len(unsure) and len(self._examples):
            other = self._cut_down(old[unsure], self._copy_nearest(old[unsure]))
            is_smaller = self._cost(old[unsure], other) < self._cost(old[unsure], best[unsure])
            best[unsure[is_smaller]] = other[is_smaller]
        return self._shorten_steps(old, best)

    def _reaches(self, values: np.ndarray) -> np.ndarray:
        if not len(values):
            return np.zeros(0, bool)
        return np.concatenate([self._goal(values[slab])[:, 0] > 0 for slab in slabs(*values.shape)])

    def _cost(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """One change more outweighs any distance. No change means that none was found."""
        counts = differs(old, new).sum(axis=1)
        return np.where(counts > 0, counts + self._distances(old, new).mean(axis=1), np.inf)

    def _distances(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        columns = enumerate(self._distributions)
        return np.column_stack([column.distances(old[:, i], new[:, i]) for i, column in columns])

    def _best_move(self, old: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Change one more cell: the least that gives the answer, or else what comes nearest to it.

        Also return the `goal` of the result.
        """
        outcomes = with_each_move(self._goal, new, self._columns, self._cells)
        is_taken = differs(old, new)[:, self._columns]
        outcomes[is_taken] = 0, -np.inf
        distances = np.hstack(
            [
                column.distances(old[:, i, None], self._cells[self._columns == i])
                for i, column in enumerate(self._distributions)
            ]
        )
        reaches = outcomes[..., 0] > 0
        nearness = outcomes[..., 1]
        # Of equally small changes, the one that is furthest past the goal is the safest.
        least = np.where(reaches, distances, np.inf).min(axis=1, keepdims=True)
        is_eligible = (reaches & (distances == least)) | ~reaches.any(axis=1, keepdims=True)
        moves = np.where(is_eligible, nearness, -np.inf).argmax(axis=1)
        rows = np.arange(len(new))
        moved = new.copy()
        moved[rows, self._columns[moves]] = self._cells[moves]
        return moved, outcomes[rows, moves]

    def _greedy(self, old: np.ndarray) -> np.ndarray:
        found = old.copy()
        rows = np.arange(len(old))
        current = old
        nearness = self._goal(old)[:, 1]
        while len(rows):
            moved, outcomes = self._best_move(old[rows], current)
            reaches = outcomes[:, 0] > 0
            found[rows[reaches]] = moved[reaches]
            goes_on = ~reaches & (outcomes[:, 1] > nearness) & differs(current, moved).any(axis=1)
            rows = rows[goes_on]
            current = moved[goes_on]
            nearness = outcomes[goes_on, 1]
        return found

    def _copy_nearest(self, old: np.ndarray) -> np.ndarray:
        distances = np.zeros((len(old), len(self._examples)))
        for i, column in enumerate(self._distributions):
            distances += column.distances(old[:, i, None], self._examples[:, i])
        nearest = self._examples[np.argsort(distances, axis=1, kind="stable")[:, :NEAREST]]
        copies = np.where(self._is_free & ~np.isnan(nearest), nearest, old[:, None])
        reaches = self._reaches(copies.reshape(-1, old.shape[1])).reshape(len(old), -1)
        first = copies[np.arange(len(old)), reaches.argmax(axis=1)]
        return np.where(reaches.any(axis=1, keepdims=True), first, old)

    def _cut_down(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Undo the changes that are not needed, and swap the others for smaller ones."""
        new = self._undo_needless(old, new)
        is_one_of_several = differs(old, new) & (differs(old, new).sum(axis=1, keepdims=True) > 1)
        for column in np.flatnonzero(is_one_of_several.any(axis=0)):
            rows = np.flatnonzero(is_one_of_several[:, column])
            without = new[rows]
            without[:, column] = old[rows, column]
            moved, outcomes = self._best_move(old[rows], without)
            is_smaller = self._cost(old[rows], moved) < self._cost(old[rows], new[rows])
            is_better = is_smaller & (outcomes[:, 0] > 0)
            new[rows[is_better]] = moved[is_better]
        return self._undo_needless(old, new)

    def _undo_needless(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        new = new.copy()
        while True:
            rows, columns = np.nonzero(differs(old, new))
            undone = new[rows]
            undone[np.arange(len(rows)), columns] = old[rows, columns]
            is_needless = self._reaches(undone)
            if not is_needless.any():
                return new
            # Each row undoes its largest needless change, which may make the others needed.
            sizes = np.full(old.shape, -1.0)
            needless = rows[is_needless], columns[is_needless]
            sizes[needless] = self._distances(old, new)[needless]
            rows = np.unique(rows[is_needless])
            columns = sizes[rows].argmax(axis=1)
            new[rows, columns] = old[rows, columns]

    def _shorten_steps(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Move each changed number back as far as the answer holds, by bisecting real values."""
        for i, column in enumerate(self._distributions):
            rows = np.flatnonzero(differs(old[:, i], new[:, i]) & ~np.isnan(old[:, i]))
            if not (column.is_numeric and len(rows)):
                continue
            holds = column.values.searchsorted(new[rows, i])
            fails = np.where(
                new[rows, i] > old[rows, i],
                column.values.searchsorted(old[rows, i], "right") - 1,
                column.values.searchsorted(old[rows, i], "left"),
            )
            while (abs(holds - fails) > 1).any():
                middles = np.where(abs(holds - fails) > 1, (holds + fails) // 2, holds)
                tried = new[rows]
                tried[:, i] = column.values[middles]
                reaches = self._reaches(tried)
                holds = np.where(reaches, middles, holds)
                fails = np.where(reaches, fails, middles)
            new[rows, i] = column.values[holds]
        return new
