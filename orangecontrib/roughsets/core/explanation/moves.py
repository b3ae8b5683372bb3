"""The changes that a what-if may make, and what each costs.

A changed cell costs 1, and a fraction more the further it moves. All fractions of a row add up to
less than 1, so fewer changes always win. A change that is not allowed costs infinity.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .linked import LinkedColumns
from .reference import JUMP, MOST_CATEGORIES, Distribution, differs


@dataclass(frozen=True)
class Limit:
    """Which values a cell may be changed to. It may always stay as it is."""

    low: float = -np.inf
    high: float = np.inf
    direction: int = 0  #: 1 for only up, and -1 for only down
    only: tuple[int, ...] | None = None  #: the categories

    def contains(self, cells: np.ndarray) -> np.ndarray:
        is_within = (self.low <= cells) & (cells <= self.high)
        return is_within if self.only is None else is_within & np.isin(cells, self.only)


FIXED = Limit(only=())


class ColumnMove:
    """One column, which changes by itself. Its state is its cell."""

    def __init__(
        self, column: int, usual: Distribution, limit: Limit, distance_cost: float
    ) -> None:
        self.columns: tuple[int, ...] = (column,)
        self.is_ordered = usual.is_numeric
        self.codes = usual.codes
        self._usual = usual
        self._limit = limit
        self._distance_cost = distance_cost
        self._allowed = usual.only(limit.contains(usual.values))
        self.options = self._allowed.values

    def candidates(self) -> np.ndarray:
        """Return the few options that a search tries first."""
        return self._allowed.candidates()

    def costs(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """The arguments broadcast. A cell without an amount can go neither up nor down."""
        start, end = self._usual.amounts(old), self._usual.amounts(new)
        is_allowed = self._limit.contains(end)
        if self._limit.direction:
            is_allowed = is_allowed & (self._limit.direction * (end - start) > 0)
        costs = 1 + self._distance_cost * self._usual.distances(old, new)
        return np.where(differs(old, new), np.where(is_allowed, costs, np.inf), 0)

    def states(self, values: np.ndarray) -> np.ndarray:
        return values[:, self.columns[0]]

    def cells(self, states: np.ndarray) -> np.ndarray:
        return states[:, None]


class JointMove:
    """Linked columns, which take only combinations that real rows have. Its state numbers those.

    The combinations of `rows` get numbers too, but are no options.
    """

    is_ordered = False
    codes = ()

    def __init__(
        self,
        linked: LinkedColumns,
        members: Sequence[ColumnMove],
        rows: np.ndarray,
        distance_cost: float,
    ) -> None:
        self.columns = linked.columns
        self._members = members
        self._most_cost = 1 + distance_cost * JUMP if linked.is_one_hot else np.inf
        keys = dict.fromkeys(_keys(linked.combinations))
        self.options = np.arange(len(keys), dtype=float)
        keys.update(dict.fromkeys(_keys(rows[:, self.columns])))
        self._numbers = {key: number for number, key in enumerate(keys)}
        self._combinations = np.array(list(keys), float).reshape(-1, len(members))
        self._combinations[np.isinf(self._combinations)] = np.nan

    def candidates(self) -> np.ndarray:
        return self.options[:MOST_CATEGORIES]

    def costs(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        before, after = self.cells(old), self.cells(new)
        members = enumerate(self._members)
        costs = np.sum([move.costs(before[..., i], after[..., i]) for i, move in members], axis=0)
        is_allowed = np.isfinite(costs) & ((new < len(self.options)) | (new == old))
        return np.where(is_allowed, np.minimum(costs, self._most_cost), np.inf)

    def states(self, values: np.ndarray) -> np.ndarray:
        return np.array([self._numbers[key] for key in _keys(values[:, self.columns])], float)

    def cells(self, states: np.ndarray) -> np.ndarray:
        return np.asarray(self._combinations[states.astype(int)])


def _keys(cells: np.ndarray) -> list[tuple[float, ...]]:
    """Infinity stands for a missing cell, since NaN does not equal itself."""
    return list(map(tuple, np.where(np.isnan(cells), np.inf, cells).tolist()))


Move = ColumnMove | JointMove


class Moves(list[Move]):
    """Every column is in one move. A search works on rows x the moves' states."""

    @classmethod
    def of(
        cls,
        distributions: Sequence[Distribution],
        limits: Sequence[Limit],
        linked: Sequence[LinkedColumns],
        rows: np.ndarray,
    ) -> "Moves":
        """`rows` are all that will be turned into states."""
        distance_cost = 1 / (len(distributions) + 1)
        columns = enumerate(zip(distributions, limits, strict=True))
        alone = {i: ColumnMove(i, usual, limit, distance_cost) for i, (usual, limit) in columns}
        joint = [
            JointMove(each, [alone.pop(column) for column in each.columns], rows, distance_cost)
            for each in linked
        ]
        return cls([*alone.values(), *joint])

    def states(self, values: np.ndarray) -> np.ndarray:
        return np.column_stack([move.states(values) for move in self])

    def values(self, states: np.ndarray) -> np.ndarray:
        columns = [column for move in self for column in move.columns]
        cells = [move.cells(own) for move, own in zip(self, states.T, strict=True)]
        return np.hstack(cells)[:, np.argsort(columns)]

    def costs(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Return a cost for each move, along the last axis. The arguments broadcast."""
        costs = [move.costs(old[..., i], new[..., i]) for i, move in enumerate(self)]
        return np.stack(costs, axis=-1)

    def draw(self, n_rows: int, states: np.ndarray) -> np.ndarray:
        """Return made-up rows, for want of real ones. A move without options keeps to `states`."""
        random = np.random.default_rng(0)
        moves = zip(self, states.T, strict=True)
        pools = [move.options if len(move.options) else own for move, own in moves]
        return np.column_stack([random.choice(pool, n_rows) for pool in pools])
