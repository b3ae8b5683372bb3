"""Few and small changes that give a row the wanted answer from any model.

A greedy search changes one cell at a time, and finds the fewest changes for a linear model.
Where no single change moves the answer, as under a tree, it would stall. So a second start copies
the nearest real row that has the answer (Brughmans, Leyman and Martens' NICE). Both then lose their
needless changes, and the smaller wins.
"""

import numpy as np

from ..runtime.progress import Progress, Watch
from .moves import Moves
from .reference import differs
from .trials import Predict, moves_of, slabs, with_each_move

#: The nearest rows are sought among this many that have the answer.
EXAMPLES = 2_000
#: This many of them are copied. With fixed columns, the nearest alone often falls short.
NEAREST = 20
ROWS_AT_ONCE = 100
#: What a change that is not allowed adds to the distance of an example, in changed cells.
_BARRED_DISTANCE = 2.0


class CounterfactualSearch:
    """It works on the states of `moves`, and so does `goal`.

    `goal` returns rows x 2: whether each has the wanted answer, and how near it is to it.
    """

    def __init__(self, goal: Predict, moves: Moves, reference: np.ndarray) -> None:
        self._goal = goal
        self._moves = moves
        self._columns, self._cells = moves_of([move.candidates() for move in moves])
        examples = reference[self._reaches(reference)]
        self._examples = examples[:: len(examples) // EXAMPLES + 1]

    def run(self, states: np.ndarray, progress: Progress | None = None) -> np.ndarray:
        """Change rows that lack the answer. One for which nothing is found stays as it is."""
        changed = states.copy()
        if not len(self._cells):
            return changed
        watch = Watch(progress)
        for start in range(0, len(states), ROWS_AT_ONCE):
            watch(start / len(states))
            rows = slice(start, start + ROWS_AT_ONCE)
            changed[rows] = self._search(states[rows])
        return changed

    def _search(self, old: np.ndarray) -> np.ndarray:
        best = self._undo_needless(old, self._greedy(old))
        unsure = np.flatnonzero(self._cost(old, best) >= 2)
        if len(unsure) and len(self._examples):
            other = self._undo_needless(old[unsure], self._copy_nearest(old[unsure]))
            is_smaller = self._cost(old[unsure], other) < self._cost(old[unsure], best[unsure])
            best[unsure[is_smaller]] = other[is_smaller]
        return self._shorten_steps(old, best)

    def _reaches(self, values: np.ndarray) -> np.ndarray:
        if not len(values):
            return np.zeros(0, bool)
        return np.concatenate([self._goal(values[slab])[:, 0] > 0 for slab in slabs(*values.shape)])

    def _cost(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """No change means that none was found."""
        costs = self._moves.costs(old, new).sum(axis=1)
        return np.where(costs > 0, costs, np.inf)

    def _best_move(self, old: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Change one more cell: the least that gives the answer, or else what comes nearest to it.

        Also return the `goal` of the result.
        """
        outcomes = with_each_move(self._goal, new, self._columns, self._cells)
        costs = np.hstack(
            [
                move.costs(old[:, i, None], self._cells[None, self._columns == i])
                for i, move in enumerate(self._moves)
            ]
        )
        is_barred = differs(old, new)[:, self._columns] | np.isinf(costs)
        outcomes[is_barred] = 0, -np.inf
        reaches = outcomes[..., 0] > 0
        nearness = outcomes[..., 1]
        # Of equally small changes, the one that is furthest past the goal is the safest.
        least = np.where(reaches, costs, np.inf).min(axis=1, keepdims=True)
        is_eligible = (reaches & (costs == least)) | ~reaches.any(axis=1, keepdims=True)
        chosen = np.where(is_eligible, nearness, -np.inf).argmax(axis=1)
        rows = np.arange(len(new))
        moved = new.copy()
        moved[rows, self._columns[chosen]] = self._cells[chosen]
        return moved, outcomes[rows, chosen]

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
        for i, move in enumerate(self._moves):
            costs = move.costs(old[:, i, None], self._examples[None, :, i])
            distances += np.minimum(costs, _BARRED_DISTANCE)
        nearest = self._examples[np.argsort(distances, axis=1, kind="stable")[:, :NEAREST]]
        is_allowed = np.isfinite(self._moves.costs(old[:, None], nearest))
        copies = np.where(is_allowed, nearest, old[:, None])
        reaches = self._reaches(copies.reshape(-1, old.shape[1])).reshape(len(old), -1)
        first = copies[np.arange(len(old)), reaches.argmax(axis=1)]
        return np.where(reaches.any(axis=1, keepdims=True), first, old)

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
            sizes[needless] = self._moves.costs(old, new)[needless]
            rows = np.unique(rows[is_needless])
            columns = sizes[rows].argmax(axis=1)
            new[rows, columns] = old[rows, columns]

    def _shorten_steps(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Move each changed number back as far as the answer holds, by bisecting real values."""
        for i, move in enumerate(self._moves):
            if not move.is_ordered:
                continue
            has_amount = ~np.isnan(old[:, i]) & ~np.isin(old[:, i], move.codes)
            rows = np.flatnonzero(differs(old[:, i], new[:, i]) & has_amount)
            holds = move.options.searchsorted(new[rows, i])
            fails = np.where(
                new[rows, i] > old[rows, i],
                move.options.searchsorted(old[rows, i], "right") - 1,
                move.options.searchsorted(old[rows, i], "left"),
            )
            while (abs(holds - fails) > 1).any():
                middles = np.where(abs(holds - fails) > 1, (holds + fails) // 2, holds)
                tried = new[rows]
                tried[:, i] = move.options[middles]
                reaches = self._reaches(tried)
                holds = np.where(reaches, middles, holds)
                fails = np.where(reaches, fails, middles)
            new[rows, i] = move.options[holds]
        return new
