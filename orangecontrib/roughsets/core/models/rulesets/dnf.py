"""Covers one concept with a few rules, each of which must pay for its conditions."""

from typing import NamedTuple

import numpy as np

from .codes import Codes, Test

#: The share of a condition's cost that counts against it while a rule grows.
CAUTION = 0.5
PASSES = 2
_LONGEST = 12
#: A condition is chosen on about so many rows of the concept, and as many of the others.
_ENOUGH = 4000

Premise = list[Test]


class Limits(NamedTuple):
    support: float  #: the least weight that a rule gets right
    confidence: float
    rules: int  #: the most rules
    #: The share of a rule's cost that its evidence must reach. Rival conditions are much alike.
    evidence: float = 0.6

    def allow(self, right: np.ndarray, total: np.ndarray) -> np.ndarray:
        return np.asarray(right * (1 + 1e-12) >= np.maximum(self.support, self.confidence * total))


def passing(premise: Premise, among: np.ndarray) -> np.ndarray:
    for test in premise:
        among = among & test.rows
    return among


def _sampled(rows: np.ndarray, stakes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(rows) <= 2 * _ENOUGH:
        return rows, stakes
    is_good = stakes > 0
    chances = _ENOUGH / np.where(is_good, is_good.sum(), (~is_good).sum()).clip(_ENOUGH)
    taken = np.random.default_rng(0).random(len(rows)) < chances
    return rows[taken], stakes[taken] / chances[taken]


class Cover:
    """Seeks the rules that put most weight right, less `price` times their conditions' cost.

    stakes: per row, its weight: above 0 in the concept, below 0 outside it.
    """

    def __init__(
        self, codes: Codes, stakes: np.ndarray, sign: int, price: float, limits: Limits
    ) -> None:
        self._codes, self.stakes, self._sign, self._price = codes, stakes, sign, price
        weights = codes.system.weights
        self._limits = limits
        #: With no more than this at stake, no condition can pay.
        self._futile = 1e-9 if limits.confidence else price * np.log(2 * len(codes.sizes))
        self._sums = np.column_stack([stakes, weights * (stakes > 0), weights])

    def rules(self, among: np.ndarray) -> list[Premise]:
        """Add rules while they pay. Then revise each in view of the others, and go on adding."""
        found: list[Premise] = []
        for _ in range(PASSES):
            left, changed = self._uncovered(found, among), False
            while len(found) < self._limits.rules and (
                rule := self._best([self._grown([], left)], left)
            ):
                found.append(rule)
                left, changed = left & ~passing(rule, left), True
            if not changed:
                break
            for i, rule in enumerate(found):
                left = self._uncovered(found[:i] + found[i + 1 :], among)
                starts = [rule[:k] + rule[k + 1 :] for k in range(len(rule))]
                starts += [rule, []] if len(rule) > 1 else [rule]
                found[i] = self._best([rule, *(self._grown(s, left) for s in starts)], left)
            found = [rule for rule in found if rule]
        return found

    def promise(self, among: np.ndarray) -> float:
        """Return what a first rule would earn per row that it covers."""
        worth, rule = self._pruned(self._grown([], among), among)
        return float(max(worth, 0) / (abs(self.stakes) @ passing(rule, among) + 2))

    @staticmethod
    def _uncovered(rules: list[Premise], among: np.ndarray) -> np.ndarray:
        for rule in filter(None, rules):
            among = among & ~passing(rule, among)
        return among

    def _grown(self, start: Premise, among: np.ndarray) -> Premise:
        rule, rows = list(start), np.flatnonzero(passing(start, among))
        while len(rule) < _LONGEST:
            stakes = self.stakes[rows]
            good = stakes[stakes > 0].sum()
            if min(good, good - stakes.sum()) <= self._futile:
                break
            if (test := self._codes.best(*_sampled(rows, stakes), self._sign, CAUTION)) is None:
                break
            rule.append(test)
            rows = rows[test.rows[rows]]
        return rule

    def _best(self, rules: list[Premise], among: np.ndarray) -> Premise:
        """Prune the rules and return the most worthy, or no conditions if none pays."""
        distinct = {tuple(test.key for test in rule): rule for rule in rules}.values()
        worth, rule = max((self._pruned(r, among) for r in distinct), key=lambda pair: pair[0])
        return rule if worth > 0 else []

    def _pruned(self, rule: Premise, among: np.ndarray) -> tuple[float, Premise]:
        """Keep the best run of first conditions, then drop single ones while that is no worse."""
        if not rule:
            return 0.0, rule
        rows = np.flatnonzero(among)
        passes = np.array([test.rows.take(rows) for test in rule])
        costs = np.array([test.cost for test in rule])
        sums = self._sums.take(rows, axis=0)
        worths = self._worths(np.logical_and.accumulate(passes) @ sums, costs.cumsum())
        kept, worth = list(range(worths.argmax() + 1)), worths.max()
        while len(kept) > 1:
            fails = ~passes[kept]
            near = np.flatnonzero((failed := fails.sum(axis=0)) <= 1)
            covered = (failed[near] == fails[:, near]) @ sums[near]
            worths = self._worths(covered, costs[kept].sum() - costs[kept])
            if worths.max() < worth:
                break
            worth = worths.max()
            del kept[worths.argmax()]
        return float(worth), [rule[i] for i in kept]

    def _worths(self, covered: np.ndarray, costs: np.ndarray) -> np.ndarray:
        earned, right, total = covered.T
        return np.where(self._limits.allow(right, total), earned - self._price * costs, -np.inf)
