"""Which sets become stages, and how sure a case must be to stop at each.

A case's *regret* is how much likelier the last set's answer is to be right than the answer at which
it stops, by the last set's own probabilities. That needs no labels, and is far less noisy than
counting errors. Price plus a rate times regret is minimized by backward induction.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...runtime.progress import Watch
from .ordering import Prefix

#: Only this many sets, spread over the order, are tried as stages.
_CANDIDATES = 20
#: This many are measured as plans of one stage, to compare with.
_FIXED_SETS = 10
#: A further stage must save this share, to be worth a line in the plan.
_LEAST_SAVING = 0.02
#: A stage must cost this share more than the one before it, and this part of the last one's price.
#: Nobody sends a patient back for a cheap second reading of a dear test.
_LEAST_RISE = 0.15
_LEAST_PART = 0.01
#: The rates that are tried, as what a sure error is worth in prices of the last set.
_RATES = np.geomspace(0.3, 3000, 9)
#: The stages that are best at one rate are tried at these multiples of it, as far as its neighbors.
_NEARBY = np.geomspace(0.3, 3.3, 49)


class Schedule(NamedTuple):
    sets: tuple[int, ...]  #: the stages, as indices of the nested sets
    margins: np.ndarray  #: stages x answers: a case stops at a stage from this margin on
    price: float  #: the means over the rows that it was made for
    regret: float


def answers_and_margins(
    probabilities: np.ndarray, class_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's best answer, and its lead over the second best, from 0 to 1."""
    stakes = probabilities * class_weights
    second, best = np.partition(stakes, -2, axis=1)[:, -2:].T
    return stakes.argmax(axis=1), (best - second) / stakes.sum(axis=1)


class Outlook:
    """What each of the nested sets says of some rows. The arrays are sets x rows."""

    def __init__(
        self,
        prefixes: Sequence[Prefix],
        values: np.ndarray,
        weights: np.ndarray,
        class_weights: np.ndarray,
    ) -> None:
        self.prices = np.array([prefix.price for prefix in prefixes])
        self.weights = weights / weights.sum()
        found = [answers_and_margins(each.predict(values), class_weights) for each in prefixes]
        self.answers, self.margins = map(np.array, zip(*found, strict=True))
        stakes = prefixes[-1].predict(values) * class_weights
        self.regrets = stakes.max(axis=1) - stakes[np.arange(len(values)), self.answers]
        orders = np.argsort(-self.margins, axis=1, kind="stable")
        #: For each set and answer, the rows that get it, the surest first.
        self._surest_first = [
            [order[own[order] == label] for label in range(len(class_weights))]
            for own, order in zip(self.answers, orders, strict=True)
        ]

    def schedule(self, sets: tuple[int, ...], rate: float) -> Schedule:
        """Return the best margins for these stages. `rate` is in prices of the last set."""
        worth = rate * (self.prices[-1] or 1)
        margins = np.full((len(sets), len(self._surest_first[0])), -np.inf)
        prices = np.full(len(self.weights), self.prices[sets[-1]])
        regrets = self.regrets[sets[-1]]
        for stage, own in reversed(list(enumerate(sets[:-1]))):
            savings = prices - self.prices[own] + worth * (regrets - self.regrets[own])
            savings *= self.weights
            margins[stage] = [
                self._best_margin(own, rows, savings) for rows in self._surest_first[own]
            ]
            stops = self.stops(own, margins[stage])
            prices = np.where(stops, self.prices[own], prices)
            regrets = np.where(stops, self.regrets[own], regrets)
        return Schedule(sets, margins, float(prices @ self.weights), float(regrets @ self.weights))

    def stops(self, own: int, margins: np.ndarray) -> np.ndarray:
        """Tell the rows that are sure enough at a set, given the least margin for each answer."""
        return np.asarray(self.margins[own] >= margins[self.answers[own]])

    def _best_margin(self, own: int, order: np.ndarray, savings: np.ndarray) -> float:
        margins = self.margins[own, order]
        totals = savings[order].cumsum()
        totals[:-1][margins[:-1] == margins[1:]] = -np.inf  # no threshold parts equal margins
        if totals.max(initial=0) <= 0:
            return np.inf
        last = totals.argmax()  # halfway to the next, since a fold's margins differ a little
        return float(margins[last] + np.append(margins, 0)[last + 1]) / 2


def schedules(
    outlook: Outlook, tolerances: Sequence[float], most_stages: int, watch: Watch
) -> list[Schedule]:
    """Return the cheapest stages for each tolerance, and then single sets up to the dearest."""
    # Each set alone is a choice too. The last has no regret, so every tolerance can be met.
    alone = [outlook.schedule((own,), 1) for own in range(len(outlook.prices))]
    tried = list(alone)
    for rate in _RATES:
        watch()
        sets = _best_sets(outlook, _spread(len(alone), _CANDIDATES), rate, most_stages)
        tried += [outlook.schedule(sets, rate * factor) for factor in _NEARBY]
    tried.sort(key=lambda schedule: schedule.price)
    found = [next(one for one in tried if one.regret <= tolerance) for tolerance in tolerances]
    fixed = [alone[own] for own in _spread(len(alone), _FIXED_SETS)]
    return [_without_idle(schedule, outlook) for schedule in found] + fixed


def _spread(n_sets: int, most: int) -> list[int]:
    return sorted({round(place) for place in np.linspace(0, n_sets - 1, most)})


def _best_sets(
    outlook: Outlook, candidates: list[int], rate: float, most_stages: int
) -> tuple[int, ...]:
    """Add the best stage while that pays, and after each addition choose the earlier ones anew."""
    costs: dict[tuple[int, ...], float] = {}

    def cost(sets: tuple[int, ...]) -> float:
        if sets not in costs:
            schedule = outlook.schedule(sets, rate)
            costs[sets] = schedule.price + rate * outlook.prices[-1] * schedule.regret
        return costs[sets]

    def extended(sets: tuple[int, ...]) -> tuple[int, ...]:
        longer = (tuple(sorted({*sets, own})) for own in candidates)
        return min((each for each in longer if _are_apart(outlook.prices[list(each)])), key=cost)

    best = extended(())
    for _ in range(most_stages - 1):
        longer = extended(best)
        for old in best:
            if old in longer:
                longer = extended(tuple(own for own in longer if own != old))
        if cost(longer) > (1 - _LEAST_SAVING) * cost(best):
            break
        best = longer
    return best


def _are_apart(prices: np.ndarray) -> bool:
    return bool((np.diff(prices) >= _LEAST_RISE * prices[:-1] + _LEAST_PART * prices[-1]).all())


def _without_idle(schedule: Schedule, outlook: Outlook) -> Schedule:
    """Drop the stages at which no row stops."""
    is_waiting = np.ones(len(outlook.weights), bool)
    sets = []
    margins = []
    for own, margin in zip(schedule.sets, schedule.margins, strict=True):
        stops = is_waiting & outlook.stops(own, margin)
        is_waiting &= ~stops
        if stops.any():
            sets.append(own)
            margins.append(margin)
    margins[-1] = np.full(len(margins[-1]), -np.inf)
    return schedule._replace(sets=tuple(sets), margins=np.array(margins))
