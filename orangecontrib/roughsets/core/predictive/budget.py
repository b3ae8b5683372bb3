"""The sets of columns that no other beats on both price and prediction: the Pareto front."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ..data.prices import Tariff
from ..runtime.progress import Watch, part
from . import constants as c
from .elimination import Eliminator, descending
from .scoring import deviations
from .settings import PredictionSettings
from .soft.ordering import ladder
from .twins import stand_in_shares

Columns = frozenset[int]
#: In a ratio of prices, a free column counts as this share of a usual price.
_FREE = 1e-3
#: This many columns are tried one by one. Of a larger set, only whole groups and twins are.
_SHORTLIST = 20
#: The elimination is repeated without the dear columns, under at most this many price ceilings.
_PRICE_CEILINGS = 3
#: From this share of shared variation on, a swap for a cheaper column is tried.
_ALIKE = 0.25
#: What a column must add to a set's gain, in nats over the table and as a share of that gain: if
#: it beats chance, if it does not, and if a near copy of it is cheaper.
_PROVEN_WORTH = 0.25, 0.0
_UNPROVEN_WORTH = 1.5, 0.01
_DEAR_COPY_WORTH = 4.0, 0.04
#: A dearer set must add this share of the best set's gain.
_PRICE_STEP = 0.005
#: A dearer set replaces a different one if it leads by this many standard errors, or by this share
#: of the other's gain. With no lead asked, a budget of 150 lost 2.5 points more of heart_disease.
#: Without the share, the sets of 11 small tables scored 0.3 points less.
_CLEAR_LEAD = 1.5
_LARGE_LEAD = 0.2


class PricedSet(NamedTuple):
    price: float
    columns: Columns
    gain: float  #: over guessing, in nats over the table, less what its columns must bring
    by_case: np.ndarray


def cheapest(eliminator: Eliminator, tariff: Tariff) -> Columns:
    """Return the set below whose price there is none."""
    table = eliminator.table
    by_evidence = descending(table.pool, table.evidence.alone)
    least = int(by_evidence[tariff.further(())[by_evidence].argmin()])
    return Columns(table.keep.tolist() or [least])


def best_for(front: list[PricedSet], settings: PredictionSettings) -> PricedSet:
    """Return the best within the budget. Without one, the cheapest that none surely beats."""
    if settings.budget is not None:
        return [found for found in front if found.price <= settings.budget][-1]
    best = max(front, key=lambda found: found.gain)
    surely = ndtri((1 + settings.confidence) / 2)
    for found in front:
        if best.gain - found.gain <= c.SLACK * abs(best.gain) or _z_score(best, found) <= surely:
            return found
    return best


def _z_score(one: PricedSet, other: PricedSet) -> float:
    """Return by how many standard errors one set gains more than another."""
    difference = one.by_case - other.by_case
    return deviations(difference - difference.mean() + (one.gain - other.gain) / len(difference))


class FrontSearch:
    """Starts from eliminations with and without the dear columns, and varies the sets on the front.

    order, is_proven: the elimination without prices, and the columns that it found to help.
    """

    def __init__(
        self,
        eliminator: Eliminator,
        tariff: Tariff,
        order: np.ndarray,
        is_proven: np.ndarray,
        watch: Watch,
    ) -> None:
        table = eliminator.table
        self._table = table
        self._eliminator = eliminator
        self._tariff = tariff
        self._watch = watch
        self._keep = Columns(table.keep.tolist())
        self._most = table.settings.size or len(order)
        self._is_proven = is_proven
        self._prices = tariff.further(())
        self._tried: dict[Columns, PricedSet] = {}
        self._shares: dict[int, np.ndarray] = {}

        useful = order[is_proven[order]] if len(order) > _SHORTLIST else order
        above_zero = self._prices + _FREE * self._prices.mean() + 1e-300
        per_price = table.evidence.alone.clip(1) ** 2 / above_zero
        self._orders = [
            useful,
            *self._orders_without_the_dear(order),
            descending(useful, per_price),
        ]
        in_turns = [own[i] for i in range(_SHORTLIST) for own in self._orders if i < len(own)]
        self._shortlist = list(dict.fromkeys(map(int, in_turns)))[:_SHORTLIST]
        self._useful = np.union1d(useful, self._shortlist).astype(int)

    def _orders_without_the_dear(self, order: np.ndarray) -> Iterator[np.ndarray]:
        """Cheap columns that do together what a dear one does alone look useless beside it."""
        prices = np.unique(self._prices[order])
        jumps = np.diff(np.log(prices + _FREE * prices[-1] + 1e-300))
        ceilings = prices[np.argsort(-jumps, kind="stable")[:_PRICE_CEILINGS]]
        for i, ceiling in enumerate(ceilings):
            pool = order[(self._prices[order] <= ceiling) | np.isin(order, self._table.keep)]
            watch = Watch(part(self._watch, 0.3 * i / len(ceilings), 0.3 * (i + 1) / len(ceilings)))
            yield self._eliminator.order(np.sort(pool), watch)[:_SHORTLIST]

    def run(self, unpriced: Columns) -> list[PricedSet]:
        """Return the front, the cheapest first.

        It ends with the `unpriced` set, which Prediction keeps without prices, if that is dearer.
        Few rows cannot prove what its last columns add, and yet new rows may miss them.
        """
        for columns in self._seeds():
            self._score(columns)
        varied: set[Columns] = set()
        while len(self._tried) < self._eliminator.trials:
            waiting = [found.columns for found in self._front() if found.columns not in varied]
            if not waiting:
                break
            # In strides of 5/8, so that a search that is cut short has seen all price ranges.
            columns = waiting[len(waiting) * (len(varied) * 5 % 8) // 8]
            varied.add(columns)
            for other in self._variants(columns):
                self._score(other)
        front = self._worthwhile()
        unpriced = self._with_cheap_twins(unpriced | self._keep)
        self._score(unpriced)
        last = self._tried.get(unpriced)
        return [*front, last] if last and last.price > front[-1].price else front

    def _score(self, columns: Columns) -> None:
        columns |= self._keep
        if columns in self._tried or not 0 < len(columns) <= self._most:
            return
        self._watch(0.3 + 0.7 * len(self._tried) / self._eliminator.trials)
        by_case = self._eliminator.worth(np.array(sorted(columns)))
        total = float(by_case.sum())
        gain = total
        for column in columns - self._keep:
            nats, share = _PROVEN_WORTH if self._is_proven[column] else _UNPROVEN_WORTH
            if self._cheaper(columns, column, c.COPY):
                nats, share = _DEAR_COPY_WORTH
            gain -= nats + share * abs(total)
        self._tried[columns] = PricedSet(self._tariff.of(columns), columns, gain, by_case)

    def _cheaper(self, columns: Columns, column: int, share: float) -> list[int]:
        """Return what could stand in for one of some columns at less, the cheapest first."""
        if column not in self._shares:
            self._shares[column] = stand_in_shares(self._table, np.array([column]))[:, 0]
        rest = columns - {column}
        pool = self._table.pool
        further = self._tariff.further(rest)
        further[list(rest)] = 0
        alike = pool[(self._shares[column][pool] >= share) & (further[pool] < further[column])]
        return [int(other) for other in alike[further[alike].argsort(kind="stable")]]

    def _front(self) -> list[PricedSet]:
        front: list[PricedSet] = []
        for found in sorted(self._tried.values(), key=lambda found: (found.price, -found.gain)):
            if not front or found.gain > front[-1].gain:
                front.append(found)
        return front

    def _worthwhile(self) -> list[PricedSet]:
        """Thin the front to the sets that are a visible step better than the one before.

        Of several sets that tie, the best on these rows is the luckiest. So a dearer set that does
        not merely add columns must lead clearly, or by much.
        """
        front = self._front()
        step = _PRICE_STEP * max(front[-1].gain, 0)
        kept = front[:1]
        for found in front[1:]:
            before = kept[-1]
            is_ahead = (
                before.columns < found.columns
                or found.gain > (1 + _LARGE_LEAD) * before.gain
                or _z_score(found, before) > _CLEAR_LEAD
            )
            if is_ahead and found.gain > max(before.gain + step, 0):
                kept.append(found)
        return kept

    def _seeds(self) -> Iterator[Columns]:
        """The first columns of each order, which keeps together what matters only together."""
        yield cheapest(self._eliminator, self._tariff)
        yield from (Columns([column]) for column in self._shortlist)
        for order in self._orders:
            for size in list(ladder(len(order)))[::-1]:
                columns = Columns(order[:size].tolist())
                yield columns
                yield self._with_cheap_twins(columns)

    def _with_cheap_twins(self, columns: Columns) -> Columns:
        for column in sorted(columns - self._keep, key=lambda column: -self._prices[column]):
            for twin in self._cheaper(columns, column, c.COPY)[:1]:
                columns = columns - {column} | {twin}
        return columns

    def _variants(self, columns: Columns) -> Iterator[Columns]:
        yield self._with_cheap_twins(columns)
        for users in self._tariff.users:
            group = Columns(self._useful[users[self._useful]].tolist())
            if group & columns:
                yield columns - group
            if len(group) > 1 and not group.isdisjoint(self._shortlist):
                yield columns | group
        if len(columns) <= _SHORTLIST:
            yield from (columns | {column} for column in self._shortlist)
            for column in sorted(columns - self._keep):
                yield columns - {column}
                for twin in self._cheaper(columns, column, _ALIKE)[:2]:
                    yield columns - {column} | {twin}
