"""The sets of attributes that no other beats on both price and prediction."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.prices import Tariff
from ..evaluation.splits import sample_rows
from ..runtime.progress import Watch
from .sizing import SLACK
from .soft.elimination import ladder
from .soft.fit import Fit
from .study import Study

#: Sets are judged on at most so many rows, and at most so many sets are.
ROWS, TRIALS = 1_200, 360
#: So many attributes are tried one by one. Of a larger set, only whole groups and twins are.
SHORTLIST = 20
#: From these shares of shared variation on, a swap is tried, and an attribute is a near copy.
_ALIKE, _COPY = 0.25, 0.8
#: In nats over the table, what an attribute must bring: if proven, if not, and if a near copy of
#: it is cheaper. A dearer set must also bring this share of the most that any set does.
_PROVEN, _UNPROVEN, _DEAR_COPY, _STEP = 0.25, 1.5, 4.0, 0.005
#: In standard errors, the lead for which a dearer set replaces a different one.
_DOUBT = 1.5
#: The says of the neighbors and of the regression, of which the best pair counts.
_SAYS = np.array(
    [(a * bold, (1 - a) * bold) for a in (0.05, 0.35, 0.7, 1) for bold in (1, 1.15, 1.4)]
)

Set = frozenset[int]


class Bargain(NamedTuple):
    price: float
    columns: Set
    gain: float  #: over guessing, in nats over the table, each row being judged by the others


@dataclass(frozen=True, eq=False)
class Market:
    """`proven` are the attributes that tell more than chance, and `order` is by need."""

    study: Study
    tariff: Tariff
    order: np.ndarray
    proven: np.ndarray
    most: int  #: attributes in a set


def bargains(market: Market, watch: Watch) -> list[Bargain]:
    """Return the cheapest first. Sets on the front are varied, in turn, until none improves it."""
    search = _Search(market, watch)
    for columns in search.seeds():
        search.judge(columns)
    varied: set[Set] = set()
    while len(search.tried) < TRIALS and (
        waiting := [found.columns for found in search.front() if found.columns not in varied]
    ):
        # The middle first, so that a search that is cut short has seen all price ranges.
        varied.add(columns := waiting[len(waiting) * (len(varied) * 5 % 8) // 8])
        for other in search.variants(columns):
            search.judge(other)
    return search.worthwhile()


def best_for(front: list[Bargain], budget: float | None) -> Bargain:
    """Return the best within a budget. Without one, the cheapest that is about as good as any."""
    if budget is None:
        return next(b for b in front if front[-1].gain - b.gain <= SLACK * abs(front[-1].gain))
    return [found for found in front if found.price <= budget][-1]


def cheapest(study: Study, tariff: Tariff) -> Set:
    """Return the set below whose price there is none."""
    by_evidence = study.pool[np.argsort(-study.evidence[0][study.pool], kind="stable")]
    return Set(study.keep or [int(by_evidence[tariff.further(())[by_evidence].argmin()])])


class _Search:
    def __init__(self, market: Market, watch: Watch) -> None:
        self._market, self._watch, study = market, watch, market.study
        self._tariff, self._keep = market.tariff, Set(study.keep)
        cases = study.cases
        self._cases = cases[sample_rows(cases.decision.slots, ROWS, np.random.default_rng(0))]
        decision = self._cases.decision
        guesses = np.tile(decision.guess, (len(self._cases), 1))
        self._guessed = decision.said(guesses)
        self._blind = decision.surprise(self._guessed)[0]
        self.tried: dict[Set, Bargain] = {}
        self._says: dict[Set, np.ndarray] = {}

        order = market.order
        self._useful = order[market.proven[order]] if len(order) > SHORTLIST else order
        self._alone = self._tariff.further(())
        worth = study.evidence[0].clip(1) ** 2 / (self._alone + 1e-3 * self._alone.mean() + 1e-300)
        self._by_worth = self._useful[np.argsort(-worth[self._useful], kind="stable")]
        in_turns = np.column_stack([self._useful, self._by_worth]).ravel().tolist()
        self._shortlist = list(dict.fromkeys(in_turns))[:SHORTLIST]
        self._likeness: dict[int, np.ndarray] = {}

    def _cheaper(self, columns: Set, column: int, likeness: float) -> list[int]:
        """Return what could stand in for one of some attributes at less, the cheapest first."""
        if column not in self._likeness:
            self._likeness[column] = self._cases.likeness(np.array([column]), self._useful)[0]
        further = self._tariff.further(rest := columns - {column})
        further[list(rest)] = 0
        alike = self._useful[self._likeness[column] >= likeness]
        alike = alike[further[alike] < further[column]]
        return list(map(int, alike[further[alike].argsort(kind="stable")]))

    def judge(self, columns: Set) -> None:
        columns |= self._keep
        if columns in self.tried or not 0 < len(columns) <= self._market.most:
            return
        self._watch(len(self.tried) / TRIALS)
        self._says[columns] = said = self._said(columns)
        gain = (self._blind - self._cases.decision.surprise(said)[0]) * self._cases.n_independent
        for column in columns - self._keep:
            gain -= _PROVEN if self._market.proven[column] else _UNPROVEN
            gain -= (_DEAR_COPY + _STEP * abs(gain)) * bool(self._cheaper(columns, column, _COPY))
        self.tried[columns] = Bargain(self._tariff.of(columns), columns, gain)

    def _said(self, columns: Set) -> np.ndarray:
        """Neighbors under many attributes are timid, so their word may be taken more boldly."""
        fit = Fit(self._cases, columns, self._market.study.threads, steps=0)
        decision = self._cases.decision
        said = fit.soft.testimony(fit.weights[fit.parts])[0], decision.said(fit.linear.left_out)
        mixes = self._guessed + _SAYS @ (np.array(said) - self._guessed)
        mixes = mixes.clip(0, 1) if decision.by_class else mixes
        return np.asarray(min(mixes, key=lambda mix: decision.surprise(mix)[0]))

    def _error(self, one: Set, other: Set) -> float:
        """Return the standard error of the difference between two sets' gains."""
        cases, said = self._cases, (self._says[one], self._says[other])
        parts = cases.decision.surprise((said[0] + said[1]) / 2)[1] * (said[0] - said[1])
        by_unit = np.bincount(cases.units, parts - parts.mean())
        return float(np.linalg.norm(by_unit) * cases.n_independent)

    def worthwhile(self) -> list[Bargain]:
        """Thin the front. Of several sets that tie, the best on these rows is the luckiest, so a
        dearer set that is no mere extension must lead clearly."""
        kept, *dearer = self.front()
        step, found = _STEP * max(dearer or [kept]).gain, [kept]
        for bargain in dearer:
            last = found[-1]
            doubt = (
                0 if last.columns < bargain.columns else self._error(last.columns, bargain.columns)
            )
            if bargain.gain > last.gain + max(step, _DOUBT * doubt):
                found.append(bargain)
        return found

    def front(self) -> list[Bargain]:
        front: list[Bargain] = []
        for found in sorted(self.tried.values(), key=lambda found: (found.price, -found.gain)):
            if not front or found.gain > front[-1].gain:
                front.append(found)
        return front

    def seeds(self) -> Iterator[Set]:
        """The most needed and the best for their price, which keep what matters only together."""
        yield cheapest(self._market.study, self._tariff)
        yield from (Set([column]) for column in self._shortlist)
        for size in list(ladder(len(self._useful)))[::-1]:
            for order in (self._useful, self._by_worth):
                yield (columns := Set(order[:size].tolist()))
                yield self._with_cheap_twins(columns)

    def _with_cheap_twins(self, columns: Set) -> Set:
        for column in sorted(columns - self._keep, key=lambda column: -self._alone[column]):
            for twin in self._cheaper(columns, column, _COPY)[:1]:
                columns = columns - {column} | {twin}
        return columns

    def variants(self, columns: Set) -> Iterator[Set]:
        yield self._with_cheap_twins(columns)
        for users in self._tariff.users:
            if (group := Set(self._useful[users[self._useful]].tolist())) & columns:
                yield columns - group
            if len(group) > 1 and not group.isdisjoint(self._shortlist):
                yield columns | group
        if len(columns) <= SHORTLIST:
            yield from (columns | {column} for column in self._shortlist)
            for column in sorted(columns - self._keep):
                yield columns - {column}
                for twin in self._cheaper(columns, column, _ALIKE)[:2]:
                    yield columns - {column} | {twin}
