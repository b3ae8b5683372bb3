"""Induces rules by LEM2, with intervals for numeric attributes as in MLEM2 (Grzymala-Busse).

Approximations are those of exact values, a missing cell being a value of its own.
"""

from typing import TYPE_CHECKING

import numpy as np

from ...data.system import DecisionSystem
from ...exact.relations.granulation import Granulation
from ...exact.relations.space import granulate
from ...exact.relations.start import start_engine
from ...runtime.progress import Watch
from ...runtime.threads import Threads
from .rule import Condition, Rule, without_redundant

if TYPE_CHECKING:  # it loads numba
    from .lem2_kernel import Equalities, Sides

#: Conditions added between two chances to cancel.
_STEPS_AT_ONCE = 256


def induce(system: DecisionSystem, possible: bool, watch: Watch) -> tuple[Rule, ...]:
    """Cover each class's lower approximation, or its upper one, by rules that match no more."""
    present = np.zeros((len(system.labels), len(system.classes)), bool)

    def use(rows: np.ndarray, counts: np.ndarray) -> None:
        present[rows] = counts > 0

    engine = start_engine(granulate(system, Granulation(radius=0)), watch)
    engine.count(range(len(system.names)), use)
    is_certain = present.sum(axis=1, keepdims=True) == 1
    concepts = present if possible else present & is_certain
    grower = _Grower(system, engine.threads)
    rules = []
    n_done = 0
    with engine.threads.turn():
        for label, concept in enumerate(concepts.T):
            goal = concept.copy()
            found = []
            while goal.any():
                watch((n_done + concept.sum() - goal.sum()) / concepts.sum())
                conditions, rows = grower.rule(goal, concept)
                found.append((conditions, rows))
                goal[rows] = False
            n_done += concept.sum()
            for conditions, rows in without_redundant(found, len(concept)):
                covered = np.bincount(system.labels[rows], system.weights[rows], concepts.shape[1])
                rules.append(Rule(conditions, label, tuple(covered.tolist())))
    return tuple(sorted(rules, key=lambda rule: -rule.support))


class _Grower:
    """Holds the table as the kernels in `lem2_kernel` take it."""

    def __init__(self, system: DecisionSystem, threads: Threads) -> None:
        self._values = np.asfortranarray(system.values)
        self._weights = system.weights / system.weights.mean()
        self._threads = threads
        self._conditions: list[Condition] = []  #: the equalities
        self._equalities = self._list_equalities(system.levels == 0)
        self._sides = self._order_sides(np.flatnonzero(system.levels == 0))

    def _list_equalities(self, is_numeric: np.ndarray) -> "Equalities":
        from .lem2_kernel import Equalities

        columns = np.flatnonzero(~is_numeric | np.isnan(self._values).any(axis=0))
        met = np.full((len(self._values), len(columns)), -1, np.int32)
        sizes: list[float] = []
        for place, column in enumerate(columns.tolist()):
            self._threads.pause()
            x = self._values[:, column]
            rows = np.isnan(x) | ~is_numeric[column]
            distinct, codes = np.unique(x[rows], return_inverse=True)
            met[rows, place] = len(sizes) + codes
            sizes += np.bincount(codes, self._weights[rows]).tolist()
            self._conditions += [
                Condition(column, "missing") if np.isnan(value) else Condition(column, "==", value)
                for value in distinct.tolist()
            ]
        met[met < 0] = len(sizes)
        owners = np.array([condition.column for condition in self._conditions], np.int64)
        return Equalities(met, columns.searchsorted(owners), owners, np.array(sizes, float))

    def _order_sides(self, numeric: np.ndarray) -> "Sides":
        from .lem2_kernel import Sides

        columns = numeric.repeat(2).astype(np.int64)
        orders = np.empty((len(columns), len(self._values)), np.int32)
        is_cut = np.zeros(orders.shape, bool)
        places = np.empty(orders.shape[::-1], np.int32)
        for side, column in enumerate(columns):
            self._threads.pause()
            x = np.fmax(self._values[:, column] * (-1) ** side, -np.inf)  # missing cells first
            orders[side] = order = x.argsort(kind="stable")
            is_cut[side, 1:] = x[order[1:]] > x[order[:-1]]
            places[order, side] = np.arange(len(order))
        return Sides(orders, is_cut, places, columns)

    def rule(
        self, goal: np.ndarray, concept: np.ndarray
    ) -> tuple[tuple[Condition, ...], np.ndarray]:
        """Return minimal conditions that match some goal and only the concept, and the rows."""
        steps, cuts = self._grown(goal, concept)
        fails = {step: self._failing(step, cuts) for step in steps}
        n_failed = np.zeros(len(goal), np.int32)
        for rows in fails.values():
            n_failed[rows] += 1
        for step in reversed(steps):
            rows = fails[step]
            is_needed = ~concept[rows[n_failed[rows] == 1]]
            if not is_needed.any():
                n_failed[fails.pop(step)] -= 1
        return tuple(self._condition(step, cuts) for step in fails), np.flatnonzero(n_failed == 0)

    def _grown(self, goal: np.ndarray, concept: np.ndarray) -> tuple[list[int], np.ndarray]:
        """Return the distinct steps of `grow_rule`, and each side's tightest cut."""
        from .lem2_kernel import FOE, GOAL, OUT, grow_rule, growth_of, start_rule

        states = np.select([goal, concept], [GOAL, OUT], FOE).astype(np.uint8)
        growth = growth_of(states, self._equalities, self._sides)
        start_rule(growth, self._equalities, self._weights)
        steps = []
        room = np.empty(_STEPS_AT_ONCE, np.intp)
        while growth.covered[FOE]:
            self._threads.pause()
            n_steps = grow_rule(growth, self._equalities, self._sides, self._weights, room)
            steps += room[:n_steps].tolist()
        return list(dict.fromkeys(steps)), growth.taken

    def _failing(self, step: int, cuts: np.ndarray) -> np.ndarray:
        side = step - len(self._conditions)
        if side < 0:
            return np.flatnonzero(~self._conditions[step].holds(self._values))
        return np.asarray(self._sides.orders[side, : cuts[side]], np.intp)

    def _condition(self, step: int, cuts: np.ndarray) -> Condition:
        side = step - len(self._conditions)
        if side < 0:
            return self._conditions[step]
        column = int(self._sides.columns[side])
        rows = self._sides.orders[side, [cuts[side], cuts[side] - 1]]
        inside, outside = self._values[rows, column].tolist()
        if np.isnan(outside):
            return Condition(column, "known")
        return Condition(column, "<=" if side % 2 else ">=", _between(inside, outside))


def _between(inside: float, outside: float) -> float:
    """Return a cut near the middle with few digits, so that the printed rule is the real one."""
    middle = inside / 2 + outside / 2
    for digits in range(1, 18):
        cut = float(f"{middle:.{digits}g}")
        if cut != outside and abs(cut - middle) <= abs(outside - inside) / 8:
            return cut
    return inside
