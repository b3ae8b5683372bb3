"""Sequential covering of one concept, by a few rules that each pay for their conditions."""

import numpy as np

from .codes import CodedTable, Premise, passing
from .growing import Limits, grown

#: Rounds of adding and revising rules, as in RIPPER. Revising gains little on most tables, but
#: 5 points where the columns drift.
_PASSES = 2
#: Nobody reads a rule of more conditions.
_LONGEST = 12


class Cover:
    """Seeks the rules that put most weight right, less `price` times their conditions' cost.

    stakes: per row, its weight: above 0 in the concept, below 0 outside it.
    """

    def __init__(
        self, table: CodedTable, stakes: np.ndarray, sign: int, price: float, limits: Limits
    ) -> None:
        self.stakes = stakes
        self._table = table
        self._sign = sign
        self._price = price
        self._limits = limits
        #: With no more than this at stake, no condition can pay. A limit may still need one.
        self._futile = 1e-9 if limits.confidence else price * table.least_cost
        weights = table.system.weights
        #: Per row: what covering it earns, its weight if it is in the concept, and its weight.
        self._sums = np.column_stack([stakes, np.where(stakes > 0, weights, 0), weights])

    def rules(self, among: np.ndarray) -> list[Premise]:
        """Add rules while they pay. Then revise each in view of the others, and go on adding."""
        found: list[Premise] = []
        for _ in range(_PASSES):
            added = self._further(found, among)
            if not added:
                break
            found = self._revised(found + added, among)
        return found

    def surety(self, among: np.ndarray) -> float:
        """Return what a first rule would earn per row that it covers, with Laplace's two more."""
        worth, rule = self._pruned(self._grown([], among), among)
        return float(max(worth, 0) / (abs(self.stakes) @ passing(rule, among) + 2))

    def _further(self, found: list[Premise], among: np.ndarray) -> list[Premise]:
        added: list[Premise] = []
        left = _uncovered(found, among)
        while len(found) + len(added) < self._limits.rules:
            rule = self._best([self._grown([], left)], left)
            if not rule:
                break
            added.append(rule)
            left = left & ~passing(rule, left)
        return added

    def _revised(self, rules: list[Premise], among: np.ndarray) -> list[Premise]:
        """Grow each rule again: without one of its conditions, from all of them, and from none."""
        for i, rule in enumerate(rules):
            left = _uncovered(rules[:i] + rules[i + 1 :], among)
            starts = [rule[:k] + rule[k + 1 :] for k in range(len(rule))]
            starts.append(rule)
            if len(rule) > 1:
                starts.append([])
            rules[i] = self._best([rule, *(self._grown(start, left) for start in starts)], left)
        return [rule for rule in rules if rule]

    def _grown(self, start: Premise, among: np.ndarray) -> Premise:
        return grown(self._table, start, self.stakes, self._sign, among, _LONGEST, self._futile)

    def _best(self, rules: list[Premise], among: np.ndarray) -> Premise:
        """Prune the rules and return the most worthy, or no conditions if none pays."""
        distinct = {tuple(test.key for test in rule): rule for rule in rules}
        pruned = [self._pruned(rule, among) for rule in distinct.values()]
        worth, rule = max(pruned, key=lambda pair: pair[0])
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
        kept = list(range(worths.argmax() + 1))
        worth = worths.max()
        while len(kept) > 1:
            fails = ~passes[kept]
            n_failed = fails.sum(axis=0)
            near = np.flatnonzero(n_failed <= 1)
            covered_without_each = (n_failed[near] == fails[:, near]) @ sums[near]
            worths = self._worths(covered_without_each, costs[kept].sum() - costs[kept])
            if worths.max() < worth:
                break
            worth = worths.max()
            del kept[worths.argmax()]
        return float(worth), [rule[i] for i in kept]

    def _worths(self, covered: np.ndarray, costs: np.ndarray) -> np.ndarray:
        earned, right, total = covered.T
        return np.where(self._limits.allow(right, total), earned - self._price * costs, -np.inf)


def _uncovered(rules: list[Premise], among: np.ndarray) -> np.ndarray:
    for rule in rules:
        if rule:
            among = among & ~passing(rule, among)
    return among
