"""Chooses from ranked columns: by the rows, or by a size, an allowed loss or prices."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.isotonic import isotonic_regression

from ..data.prices import Tariff, tariff
from ..runtime.progress import Watch
from . import constants as c
from .budget import Columns, FrontSearch, PricedSet, best_for, cheapest
from .elimination import Elimination, Eliminator, put_first
from .ranking import Ranking
from .scoring import beats_chance
from .shortage import Shortage
from .sizing import choose_size, is_within_loss, not_ruled_out, size_within_loss
from .table import SearchTable
from .twins import stand_in_shares


class UnaffordableError(ValueError):
    """The budget buys no set of columns."""


@dataclass(frozen=True, eq=False)
class ColumnChoice:
    """What the search chose. Columns are numbered as in the `SearchTable`."""

    eliminator: Eliminator
    found: Elimination
    predicts: bool
    shortage: Shortage | None
    order: np.ndarray  #: the chosen first, then those that tell something, then the rest
    size: int
    helpful: np.ndarray  #: what it would have chosen with no size and no prices
    tells: np.ndarray  #: per column, whether it beats chance, alone or beside others
    front: tuple[PricedSet, ...] = ()
    price: float | None = None
    #: Whether the rows rule out more than the allowed loss. None if that was not tested.
    is_within_loss: bool | None = None

    @property
    def columns(self) -> np.ndarray:
        return self.order[: self.size]


def choose(ranking: Ranking, watch: Watch) -> ColumnChoice:
    eliminator, found = ranking.eliminator, ranking.found
    predicts, shortage = ranking.predicts, ranking.shortage
    table = eliminator.table
    settings = table.settings
    prices = tariff_of(table)
    if shortage:  # what cannot be told is not dropped
        advised = len(found.order)
    else:
        advised = choose_size(eliminator, found) if predicts else max(len(table.keep), 1)
    helpful = found.order[:advised]
    if predicts and not (prices or settings.size or settings.max_loss):
        helpful = np.r_[helpful, not_ruled_out(eliminator, found, advised)]

    tells = np.zeros(len(table.codes), bool)
    if predicts:
        tells = table.evidence.tells | found.proven
        tells |= stand_in_shares(table, helpful[: c.MOST_COMPARED]).max(axis=1) >= c.STANDS_IN
        tells[helpful] = True
    order = put_first(found.order, np.union1d(np.flatnonzero(tells), helpful))
    order = put_first(order, helpful)
    size = min(settings.size or len(helpful), len(order))
    choice = ColumnChoice(eliminator, found, predicts, shortage, order, size, helpful, tells)
    if prices and shortage:
        return _affordable(choice, prices)
    if prices:
        return _buy(choice, prices, watch)
    if settings.max_loss and predicts and found.curve:
        return _within_loss(choice)
    return choice


def _within_loss(choice: ColumnChoice) -> ColumnChoice:
    """Keep the fewest columns that the allowed loss permits. A size that is set is the most."""
    settings = choice.eliminator.table.settings
    needed = size_within_loss(choice.found, settings)
    if settings.size and settings.size < needed:
        return replace(choice, is_within_loss=False)
    order = put_first(choice.order, choice.found.order[:needed])
    return replace(choice, order=order, size=needed, is_within_loss=True)


def tariff_of(table: SearchTable) -> Tariff | None:
    """Return the prices, after checking that the budget buys anything."""
    settings = table.settings
    if settings.prices is None:
        return None
    found = tariff(settings.prices, table.system.named(table.columns), tuple(settings.never))
    if len(table.keep):
        least = found.of(table.keep)
        what = "The columns that are always kept cost"
    else:
        column = table.pool[found.further(())[table.pool].argmin()]
        least = found.of([column])
        what = "The cheapest column costs"
    if settings.budget is not None and settings.budget < least:
        raise UnaffordableError(
            f"{what} {least:,.10g}, more than the budget. Raise it to that at least."
        )
    return found


def _affordable(choice: ColumnChoice, prices: Tariff) -> ColumnChoice:
    """Buy the untested columns in their order, as far as the size and the budget allow."""
    budget = choice.eliminator.table.settings.budget
    bought: list[int] = []
    for column in choice.order.tolist():
        if len(bought) < choice.size and (budget is None or prices.of([*bought, column]) <= budget):
            bought.append(column)
    only = PricedSet(prices.of(bought), frozenset(bought), 0, np.zeros(1))
    order = put_first(choice.order, np.array(bought))
    return replace(choice, order=order, size=len(bought), front=(only,), price=only.price)


def _buy(choice: ColumnChoice, prices: Tariff, watch: Watch) -> ColumnChoice:
    eliminator = choice.eliminator
    table = eliminator.table
    least = cheapest(eliminator, prices)
    front = [PricedSet(prices.of(least), least, 0, np.zeros(1))]
    if choice.predicts and table.splits:
        doubtful = not_ruled_out(eliminator, choice.found, len(choice.helpful))
        unpriced = Columns([*choice.helpful.tolist(), *doubtful.tolist()])
        found = FrontSearch(eliminator, prices, choice.order, choice.tells, watch).run(unpriced)
        # The cheapest stays, since every budget must buy something. The others must beat chance,
        # or have a column that would be kept at any price: a weak set is better than none.
        helpful = set(choice.helpful.tolist())
        worthy = [one for one in found[1:] if one.columns & helpful or _predicts(choice, one)]
        front = found[:1] + worthy
    best = best_for(front, table.settings)
    if table.settings.max_loss and choice.predicts and table.splits:
        enough = _cheapest_within_loss(choice, front)
        best = enough or _best_affordable(front, table.settings.budget)
        choice = replace(choice, is_within_loss=enough is not None)
    predicts = choice.predicts and _predicts(choice, best)
    tells = choice.tells.copy()
    for one in front[1:]:
        tells[list(one.columns)] = True
    order = put_first(choice.order, np.flatnonzero(tells))
    order = put_first(order, np.array(list(best.columns)))
    return replace(
        choice,
        predicts=predicts,
        order=order,
        size=len(best.columns),
        tells=tells,
        front=tuple(front),
        price=best.price,
    )


def _cheapest_within_loss(choice: ColumnChoice, front: list[PricedSet]) -> PricedSet | None:
    eliminator = choice.eliminator
    settings = eliminator.table.settings
    whole = eliminator.gains(choice.found.order[: max(choice.found.curve)])
    for one in front:
        if settings.budget is not None and one.price > settings.budget:
            break
        gains = eliminator.gains(np.array(sorted(one.columns)))
        if is_within_loss(gains, whole, settings, len(front)):
            return one
    return None


def _best_affordable(front: list[PricedSet], budget: float | None) -> PricedSet:
    return [one for one in front if budget is None or one.price <= budget][-1]


def _predicts(choice: ColumnChoice, bought: PricedSet) -> bool:
    table = choice.eliminator.table
    columns = np.array(sorted(bought.columns))
    if table.evidence.proves[columns].any() or set(choice.helpful) <= bought.columns:
        return True
    return bool(table.splits) and beats_chance(table, [choice.eliminator.gains(columns)])


def importances(choice: ColumnChoice) -> tuple[np.ndarray, np.ndarray]:
    """Return the chosen columns, the most important first, and their shares of importance.

    Where the last fit and the elimination disagree about two columns' order, they share equally.
    Columns that were set or bought have no place in the elimination, and go by their need alone.
    """
    columns = choice.columns
    known = choice.found.known_needs(columns)
    needs = (choice.eliminator.needs(columns) if known is None else known).clip(0)
    is_ranked = ~np.isin(columns, choice.eliminator.table.keep) & (not choice.front)
    if is_ranked.any():
        needs[is_ranked] = isotonic_regression(needs[is_ranked], increasing=False)
    if not needs.sum() > 0:
        needs = np.ones(len(columns))
    by_need = np.argsort(-needs, kind="stable")
    return columns[by_need], needs[by_need] / needs.sum()
