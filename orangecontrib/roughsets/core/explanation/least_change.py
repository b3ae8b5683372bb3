"""The least change that gives a row the wanted answer from a scorecard, if there is any.

Points add up, so this is a small integer program (Ustun, Spangher and Liu, 2019): choose one line
for each column, such that the total passes its bound at the least cost. SciPy's HiGHS solves it.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from ..runtime.progress import Progress, Watch
from ..scorecard.card import CardTerm, Scorecard
from .moves import Move, Moves

#: Takes rows x totals, and tells which of them give the wanted answer.
IsWanted = Callable[[np.ndarray], np.ndarray]
#: HiGHS stops within 1e-6 of the best cost. Scaled by this, that is far less than passing one row.
_COST_SCALE = 1e4


def least_changes(
    card: Scorecard,
    moves: Moves,
    states: np.ndarray,
    is_wanted: IsWanted,
    progress: Progress | None = None,
) -> np.ndarray:
    """Change rows that lack the answer. One for which no change gives it stays as it is."""
    choices = [_Choices(card, move, own) for move, own in zip(moves, states.T, strict=True)]
    program = _Program(card, choices, is_wanted)
    watch = Watch(progress)
    changed = states.copy()
    for row, old in enumerate(states):
        watch(row / len(states))
        costs, targets = zip(*(each.cheapest(row) for each in choices), strict=True)
        chosen = program.solve(np.concatenate(costs))
        changed[row] = old if chosen is None else np.concatenate(targets)[chosen]
    return changed


class _Choices:
    """A move's states, in classes that meet the same lines of the card."""

    def __init__(self, card: Scorecard, move: Move, own: np.ndarray) -> None:
        self.columns = move.columns
        self._move = move
        self._own = own
        states = np.append(move.options, own)
        cells = move.cells(states)
        sides = [side for term in card.terms for side in term.ranges if side.column in move.columns]
        slots = [side.slots(cells[:, move.columns.index(side.column)]) for side in sides]
        lines = np.column_stack([np.zeros(len(states), int), *slots])
        _, first, classes = np.unique(lines, axis=0, return_index=True, return_inverse=True)
        classes = classes.ravel()
        self.examples = cells[first]  #: for each class, cells that belong to it
        self._own_classes = classes[len(move.options) :]
        classes = classes[: len(move.options)]
        # The nearest number in another range is one of that range's ends.
        is_end = np.diff(classes, prepend=-1) != 0
        is_end |= np.diff(classes, append=-1) != 0
        is_kept = is_end | (not move.is_ordered)
        self._options = move.options[is_kept]
        self._classes = classes[is_kept]

    def cheapest(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """Return for each class what it costs a row to get there, and the state that does it."""
        states = np.append(self._own[row], self._options)
        classes = np.append(self._own_classes[row], self._classes)
        costs = self._move.costs(states[:1], states)
        by_cost = np.argsort(costs, kind="stable")
        reached, first = np.unique(classes[by_cost], return_index=True)
        found = np.full((2, len(self.examples)), np.inf)
        found[:, reached] = costs[by_cost[first]], states[by_cost[first]]
        return found[0], found[1]


class _Program:
    """A 0/1 variable for each class of each move. Only their costs differ between rows.

    A pair of columns adds a variable for each cell of its grid, which the sums over its rows and
    columns tie to the classes.
    """

    def __init__(self, card: Scorecard, choices: Sequence[_Choices], is_wanted: IsWanted) -> None:
        self._card = card
        self._is_wanted = is_wanted
        sizes = [len(each.examples) for each in choices]
        self._move_of = np.repeat(np.arange(len(sizes)), sizes)
        self._n_classes = sum(sizes)
        #: By column of the card: its move's variables, and their cells in that column.
        self._columns = {
            column: (np.flatnonzero(self._move_of == move), each.examples[:, i])
            for move, each in enumerate(choices)
            for i, column in enumerate(each.columns)
        }
        self._points = np.zeros((self._n_classes, len(card.start)))
        self._pairs: list[tuple[np.ndarray, list[np.ndarray]]] = []
        for term in card.terms:
            self._add(term)
        self._structure = self._structure_constraint()
        self._goals = list(self._goal_constraints())

    def _add(self, term: CardTerm) -> None:
        """A pair keeps its points, and for each side a matrix of slots x variables."""
        meets = []
        for side, n_slots in zip(term.ranges, term.points.shape, strict=False):
            variables, cells = self._columns[side.column]
            meets.append(np.zeros((n_slots, self._n_classes)))
            meets[-1][side.slots(cells), variables] = 1
        if len(meets) == 1:
            self._points += meets[0].T @ term.points
        else:
            self._pairs.append((term.points, meets))

    def _structure_constraint(self) -> LinearConstraint:
        one_each = np.eye(self._move_of[-1] + 1)[self._move_of].T
        blocks: list[list[object]] = [[sparse.coo_array(one_each), *[None] * len(self._pairs)]]
        for i, (points, meets) in enumerate(self._pairs):
            height, width = points.shape[:2]
            by_row = sparse.kron(sparse.eye(height), np.ones((1, width)))
            by_column = sparse.kron(np.ones((1, height)), sparse.eye(width))
            blocks.append([sparse.coo_array(-np.vstack(meets)), *[None] * len(self._pairs)])
            blocks[-1][1 + i] = sparse.vstack([by_row, by_column])
        matrix = sparse.bmat(blocks, "csc")
        sums = (np.arange(matrix.shape[0]) < len(one_each)).astype(float)
        return LinearConstraint(matrix, sums, sums)

    def _goal_constraints(self) -> Iterator[LinearConstraint]:
        """Yield the ways to get the answer: one range of the total, or one for each class."""
        start = self._card.start
        grids = [points.reshape(-1, len(start)) for points, _ in self._pairs]
        points = np.vstack([self._points, *grids]).T
        if len(start) == 1:
            reach = sum(abs(term.points).max() for term in self._card.terms)
            sums = np.arange(-reach, reach + 1)
            wanted = sums[self._is_wanted(start + sums[:, None])]
            if len(wanted):
                yield LinearConstraint(points, wanted[0], wanted[-1])
            return
        labels = np.arange(len(start))
        for label in labels[self._is_wanted(np.eye(len(start), dtype=int))]:
            # A tie goes to the earlier class.
            least_leads = start - start[label] + (labels < label)
            yield LinearConstraint(points[label] - points, least_leads)

    def solve(self, costs: np.ndarray) -> np.ndarray | None:
        """Return each move's chosen variable, or None if no choice gives the answer."""
        single = self._best_single_change(costs)
        if single is not None:
            return single
        n_cells = self._structure.A.shape[1] - self._n_classes
        is_allowed = np.isfinite(costs)
        results = [
            milp(
                np.append(np.where(is_allowed, _COST_SCALE * costs, 0), np.zeros(n_cells)),
                constraints=[self._structure, goal],
                integrality=np.append(np.ones(len(costs)), np.zeros(n_cells)),
                bounds=Bounds(0, np.append(is_allowed, np.ones(n_cells))),
                options={"mip_rel_gap": 0},
            )
            for goal in self._goals
        ]
        best = min((each for each in results if each.success), key=lambda r: r.fun, default=None)
        return None if best is None else np.flatnonzero(best.x[: len(costs)] > 0.5)

    def _best_single_change(self, costs: np.ndarray) -> np.ndarray | None:
        """Most rows need one change, and trying all is far quicker than starting the solver."""
        singles = np.flatnonzero((costs > 0) & (costs < 2))
        chosen = np.tile(np.flatnonzero(costs == 0), (len(singles), 1))
        chosen[np.arange(len(singles)), self._move_of[singles]] = singles
        totals = self._card.start + self._points[chosen].sum(axis=1)
        for points, meets in self._pairs:
            totals += points[tuple(side[:, chosen].sum(axis=2).argmax(axis=0) for side in meets)]
        reaching = np.flatnonzero(self._is_wanted(totals))
        return chosen[reaching[costs[singles[reaching]].argmin()]] if len(reaching) else None
