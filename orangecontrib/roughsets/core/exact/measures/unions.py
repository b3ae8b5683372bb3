"""Approximations of "at least" and "at most" a class, and the pairs that break the order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ....stored import stored
from ...data.system import DecisionSystem
from ...runtime.progress import Watch
from ...runtime.threads import Threads
from ..relations.cones.engine import SIGNS, Cones
from ..relations.dominance import Dominance
from ..relations.space import granulate
from ..relations.sums import Request
from .approximations import class_number


@stored("unions")
@dataclass(frozen=True, eq=False)
class Unions:
    """Arrays have one entry per row of the table. Rows that take no part are in no union.

    dependency: the share of the rows that are `positive`.
    positive: whether a row is in the lower approximation of every union that it belongs to.
    """

    dependency: float
    positive: np.ndarray = field(repr=False)
    warnings: tuple[str, ...]
    _classes: tuple[str, ...] = field(repr=False)
    _class_ids: np.ndarray = field(repr=False)
    _lower: np.ndarray = field(repr=False)  #: at least or at most x classes that have rows x rows

    def lower_at_least(self, name: str) -> np.ndarray:
        """Return which rows certainly have the class or a better one."""
        return self._certain(1, self._class_id(name))

    def lower_at_most(self, name: str) -> np.ndarray:
        """Return which rows certainly have the class or a worse one."""
        return self._certain(-1, self._class_id(name))

    def upper_at_least(self, name: str) -> np.ndarray:
        """Return which rows may have the class or a better one."""
        return np.asarray(self._takes_part & ~self._certain(-1, self._class_id(name) - 1))

    def upper_at_most(self, name: str) -> np.ndarray:
        """Return which rows may have the class or a worse one."""
        return np.asarray(self._takes_part & ~self._certain(1, self._class_id(name) + 1))

    @property
    def _takes_part(self) -> np.ndarray:
        """Every such row certainly has at least the worst class."""
        return np.asarray(self._lower[0, 0])

    def _certain(self, sign: int, class_id: int) -> np.ndarray:
        within = np.flatnonzero(sign * (self._class_ids - class_id) >= 0)[::sign]
        return np.asarray(self._lower[SIGNS.index(sign), within[:1]].any(axis=0))

    def _class_id(self, name: str) -> int:
        return class_number(name, self._classes)


def cones_of(system: DecisionSystem, order: Dominance, watch: Watch) -> Cones:
    return Cones(granulate(system, order), Request(), Threads(watch))


def lower_approximations(
    system: DecisionSystem, order: Dominance, columns: Sequence[int], watch: Watch
) -> np.ndarray:
    """Return at least or at most x classes x rows."""
    cones = cones_of(system, order, watch)
    classes = np.arange(len(system.classes))[:, None]
    lower = np.array([system.labels >= classes, system.labels <= classes])
    done = 0
    for sign, own in zip(SIGNS, lower, strict=True):
        for label, rows in cones.doubted(columns, sign, np.arange(len(system.labels))):
            own[label, rows] = False
            done += 1
            watch(done / (2 * len(classes) - 2))
    return lower


def unions(
    system: DecisionSystem,
    order: Dominance,
    columns: Sequence[int],
    watch: Watch,
    *,
    n_rows: int,
    classes: Sequence[str],
) -> Unions:
    """`n_rows` and `classes` are those of the caller's table."""
    found = lower_approximations(system, order, columns, watch)
    lower = np.zeros((*found.shape[:2], n_rows), bool)
    positive = np.zeros(n_rows, bool)
    lower[..., system.row_ids] = found
    # A row belongs to one union more than there are classes: its own class gives two.
    positive[system.row_ids] = found.sum(axis=(0, 1)) == len(system.classes) + 1
    dependency = float(np.average(positive[system.row_ids], weights=system.weights))
    return Unions(dependency, positive, (), tuple(classes), system.class_ids, lower)


@dataclass(frozen=True, eq=False)
class Breaches:
    consistent: float  #: the share of the rows that are in no such pair
    pairs: np.ndarray  #: the caller's numbers of a row, and of a dominated one with a better class
    complete: bool


def breaches(system: DecisionSystem, order: Dominance, most: int, watch: Watch) -> Breaches:
    """Find pairs, up to a limit. Those whose first row has the worst class come first."""
    columns = range(len(system.names))
    cones = cones_of(system, replace(order, consistency=0), watch)
    uncertain = cones.uncertain(columns, np.arange(len(system.labels)))
    found = [np.empty((0, 2), int)]
    count = 0
    for pairs in cones.conflicts(columns) if len(uncertain) else ():
        found.append(np.column_stack(pairs))
        count += len(found[-1])
        if count > most:
            break
    rows = np.concatenate(found)[:most]
    dominating, dominated = rows.T
    gap_in_class = system.labels[dominating] - system.labels[dominated]
    rows = rows[np.lexsort((dominated, dominating, gap_in_class))]
    consistent = 1 - system.weights[uncertain].sum() / system.weights.sum()
    return Breaches(float(consistent), system.row_ids[rows], count <= most)
