"""Cross-validation of rule lists. It chooses the method, its price and the length."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ...evaluation.out_of_fold import HeldOut
from ...evaluation.splits import enough_of, holdouts
from ...evaluation.units import units_of
from ...inference.chance import Chance, critical_z
from ...runtime.progress import Watch
from .codes import CodedTable
from .growing import EVIDENCE, Limits
from .lists import DraftList, Lister
from .rare import MOST_POCKETS, with_pockets

#: The cases that a unit of a condition's cost must put right, in a table of up to 1,000 cases.
#: Beyond that they grow with the root of the cases, as luck does.
PRICES = (1.6, 0.8, 0.4, 0.28, 0.2, 0.1, 0.04)
_PRICED_CASES = 1000
#: Many classes are both peeled and covered: either alone loses over 10 points on some tables.
#: Peeling is tried with these shares of a rule's cost as its evidence. The lower one gained a
#: point where few distinct rows decide, and lost two where one column does.
_PEELING_EVIDENCES = (0.6, 0.3)
#: A peeled rule has beaten chance already, so it needs to earn little.
_PEELING_PRICES = (0.2, 0.04)
#: The first prices are always tried, since they often give no rule at all.
_SURE_PRICES = 3
#: A loss that is this far above the best ends the search at once, and any other at its second time.
_FAR_WORSE = 0.01
_FOLDS = 5
#: These held-out rows give the share of errors to about one point.
_ENOUGH_HELD_OUT = 2000
#: The most rules that are chosen unasked.
MOST_RULES = 100
#: A rule counts as an error on this share of the rows, so that of equal lists the shorter wins.
_PER_RULE = 0.0005
#: The share of the held-out rows that a shorter list must put right to be taken.
_CLEAR = 0.003
#: Held-out rows must speak for rules at this level. It is twice that of a verdict, since a list
#: without rules is a worse mistake than a few weak rules, whose own verdict follows.
_SURE_Z = critical_z(0.05)
#: Covering many classes takes some ten times as long as peeling them. It is spared where peeling
#: does not even reach this z score.
_HOPEFUL_Z = 1.0


class Method(NamedTuple):
    """How a list is made."""

    price: float
    peels: bool = False
    evidence: float = EVIDENCE

    def build(self, lister: Lister, limits: Limits) -> DraftList:
        """Grow more rules than may stay, so that the best are among them."""
        roomy = self._fitted(limits, lister)._replace(rules=max(limits.rules, MOST_RULES))
        return lister.by_peeling(roomy) if self.peels else lister.by_covering(self.price, roomy)

    def shortened(self, lister: Lister, built: DraftList, limits: Limits) -> Iterator[DraftList]:
        return lister.shortened(built, self.price, self._fitted(limits, lister))

    def _fitted(self, limits: Limits, lister: Lister) -> Limits:
        return limits._replace(support=limits.support * lister.share, evidence=self.evidence)


class _Trial(NamedTuple):
    method: Method
    lists: list[DraftList]  #: per split, before they are shortened


class Trials:
    """It tries the methods under the given limits when it is made, and keeps the best."""

    def __init__(self, table: CodedTable, worths: np.ndarray, limits: Limits, watch: Watch) -> None:
        self._system = table.system
        splits = holdouts(table.system, _FOLDS, np.random.default_rng(0))
        self._splits = enough_of(splits, units_of(table.system), _ENOUGH_HELD_OUT)
        self._listers = [
            Lister(table, worths, np.bincount(train, minlength=len(worths)) > 0)
            for train, _ in self._splits
        ]
        self._held_out_worth = sum(worths[test].sum() for _, test in self._splits)
        scale = max(1, worths.sum() / _PRICED_CASES) ** 0.5
        self._best = _Trial(Method(scale * float(np.median(PRICES))), [])
        if not self._splits:
            return
        loss = partial(self._loss, limits=limits)
        if len(table.system.classes) == 2 or table.ordered:
            self._best = self._best_covering(scale, limits, watch)
            return
        self._best = min(self._peelings(scale, limits), key=loss)
        if self._z_score(self._shares(self._longest(limits))) > _HOPEFUL_Z:
            self._best = min(self._best_covering(scale, limits, watch), self._best, key=loss)

    @property
    def method(self) -> Method:
        return self._best.method

    def _tried(self, method: Method, limits: Limits) -> _Trial:
        return _Trial(method, [method.build(lister, limits) for lister in self._listers])

    def _best_covering(self, scale: float, limits: Limits, watch: Watch) -> _Trial:
        """Go down the prices until the lists get worse."""
        best = self._best
        least_loss = np.inf
        was_worse = False
        for i, price in enumerate(PRICES):
            trial = self._tried(Method(scale * price), limits)
            watch((i + 1) / (len(PRICES) + 2))
            loss = self._loss(trial, limits)
            is_worse = loss > least_loss and i >= _SURE_PRICES
            if is_worse and (was_worse or loss > least_loss + _FAR_WORSE):
                break
            was_worse = is_worse
            if loss < least_loss:
                best = trial
                least_loss = loss
        return best

    def _peelings(self, scale: float, limits: Limits) -> Iterator[_Trial]:
        for evidence in _PEELING_EVIDENCES:
            method, lists = self._tried(Method(0, peels=True, evidence=evidence), limits)
            for price in _PEELING_PRICES:
                yield _Trial(method._replace(price=scale * price), lists)

    def most_rules(self, limits: Limits, is_given: bool) -> int:
        """Return 0 unless the lists beat chance, and less than the limit if that clearly helps.

        Choosing a least support or confidence in the same way gained nothing.
        """
        if not self._splits:
            return limits.rules
        if self._z_score(self._shares(self._longest(limits))) <= _SURE_Z:
            return 0
        if is_given:
            return limits.rules
        losses = np.zeros(limits.rules + 1)  # by the most rules
        for split in range(len(self._splits)):
            own = np.zeros_like(losses)
            for length, loss in reversed(list(self._path(self._best, split, limits))):
                own[length:] = loss
            losses += own
        longest_first = losses[:0:-1].round(12)
        helps = longest_first.min() < longest_first[0] - _CLEAR
        return limits.rules - int(longest_first.argmin()) if helps else limits.rules

    def confirm_pockets(self, limits: Limits) -> bool:
        """Tell whether held-out rows have more of a rare class where the other rows had pockets."""
        if not self._splits:
            return False
        plain = self._longest(limits)
        loose = Limits(support=0, confidence=0, rules=MOST_POCKETS)
        pocketed = [
            with_pockets(lister, found, loose, decide=True)
            for lister, found in zip(self._listers, plain, strict=True)
        ]
        return self._z_score(self._shares(pocketed) - self._shares(plain)) > _SURE_Z

    def _longest(self, limits: Limits) -> list[DraftList]:
        method, lists = self._best
        return [
            next(method.shortened(lister, built, limits))
            for lister, built in zip(self._listers, lists, strict=True)
        ]

    def _shares(self, lists: list[DraftList]) -> np.ndarray:
        each = zip(self._listers, lists, self._splits, strict=True)
        return np.concatenate([lister.shares(found, test) for lister, found, (_, test) in each])

    def _z_score(self, shares: np.ndarray) -> float:
        return Chance(self._system, HeldOut(self._splits)).z_score(shares)

    def _path(self, trial: _Trial, split: int, limits: Limits) -> Iterator[tuple[int, float]]:
        """Yield the lengths of a split's ever shorter lists, each with its part of the loss."""
        lister = self._listers[split]
        _, test = self._splits[split]
        for found in trial.method.shortened(lister, trial.lists[split], limits):
            errors = lister.errors(found, test).sum() / self._held_out_worth
            yield len(found.rules), errors + _PER_RULE * len(found.rules) / len(self._splits)

    def _loss(self, trial: _Trial, limits: Limits) -> float:
        return sum(next(self._path(trial, split, limits))[1] for split in range(len(self._splits)))
