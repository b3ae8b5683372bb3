"""Induces rules by LEM2, with intervals for numeric attributes as in MLEM2 (Grzymala-Busse).

Approximations are those of exact values, a missing cell being a value of its own.
"""

import numpy as np

from ...data.system import DecisionSystem
from ...exact.relations.granulation import Granulation
from ...exact.relations.space import granulate
from ...exact.relations.start import start_engine
from ...runtime.progress import Watch
from ...runtime.threads import Threads
from .rule import Condition, Rule, without_redundant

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
    """Holds the table as the kernels in `covering` take it."""

    def __init__(self, system: DecisionSystem, threads: Threads) -> None:
        self._values = np.asfortranarray(system.values)
        self._weights = system.weights / system.weights.mean()
        self._numeric = system.levels == 0
        self._threads = threads
        self._distinct = []
        self._codes = np.empty(self._values.T.shape, np.int32)
        self._orders = np.empty_like(self._codes)
        for column, x in enumerate(self._values.T):
            threads.pause()
            self._distinct.append(np.unique(x[~np.isnan(x)]))
            self._codes[column] = self._distinct[column].searchsorted(x)
            self._orders[column] = self._codes[column].argsort(kind="stable")
        self._n_known = (~np.isnan(self._values)).sum(axis=0)
        self._offsets = np.cumsum([0, *(len(known) + 1 for known in self._distinct)])
        cells = (self._codes + self._offsets[:-1, None]).ravel()
        sizes = np.bincount(cells, np.tile(self._weights, len(self._codes)), self._offsets[-1])
        self._below = np.r_[0, sizes.cumsum()]

    def rule(
        self, goal: np.ndarray, concept: np.ndarray
    ) -> tuple[tuple[Condition, ...], np.ndarray]:
        """Return minimal conditions that match some goal and only the concept, and the rows."""
        conditions = self._grown(goal, concept)
        fails = {condition: ~condition.holds(self._values) for condition in conditions}
        n_failed = sum(fails.values(), np.zeros(len(goal), int))
        for condition in reversed(conditions):
            is_spare = (n_failed > fails[condition])[~concept].all()
            if is_spare:
                n_failed -= fails.pop(condition)
        return tuple(fails), np.flatnonzero(n_failed == 0)

    def _grown(self, goal: np.ndarray, concept: np.ndarray) -> list[Condition]:
        from . import covering

        state = np.select([goal, concept], [covering.GOAL, covering.FRIEND], covering.FOE)
        state = state.astype(np.uint8)
        live = np.zeros((self._offsets[-1], 3))
        covering.start_rule(self._codes, self._offsets, self._weights, state, live)
        ends = np.column_stack([np.zeros_like(self._n_known), self._n_known - 1])
        left = np.array([self._weights[goal].sum(), np.count_nonzero(~concept)])
        steps = np.empty((_STEPS_AT_ONCE, 3), np.intp)
        tightest: dict[tuple[int, int], int] = {}
        while left[covering.FOES]:
            self._threads.pause()
            n_steps = covering.grow_rule(
                self._codes,
                self._orders,
                self._n_known,
                self._numeric,
                self._offsets,
                self._below,
                self._weights,
                state,
                live,
                ends,
                left,
                steps,
                np.empty(2),
            )
            tightest |= {(column, kind): code for column, kind, code in steps[:n_steps].tolist()}
        return [
            self._condition(column, covering.OPERATORS[kind], code)
            for (column, kind), code in tightest.items()
        ]

    def _condition(self, column: int, operator: str, code: int) -> Condition:
        known = self._distinct[column]
        if code == len(known):
            return Condition(column, "missing")
        if operator == "==":
            return Condition(column, operator, float(known[code]))
        beyond = code + 1 if operator == "<=" else code - 1
        if not 0 <= beyond < len(known):
            return Condition(column, "known")
        return Condition(column, operator, _between(float(known[code]), float(known[beyond])))


def _between(inside: float, outside: float) -> float:
    """Return a cut near the middle with few digits, so that the printed rule is the real one."""
    middle = inside / 2 + outside / 2
    for digits in range(1, 18):
        cut = float(f"{middle:.{digits}g}")
        if cut != outside and abs(cut - middle) <= abs(outside - inside) / 8:
            return cut
    return inside
