"""Builds a list of general rules, in which the first that a row meets decides, and shortens it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .codes import CodedTable, Premise, passing
from .covering import Cover
from .growing import Limits, agreeing
from .pockets import Pocket, best_pocket, evidence

#: The classes that are weighed anew for each place in the list. The others keep their last worth.
_RIVALS = 4
#: The number of conditions from which no pocket is sought inside a premise.
_DEEPEST = 5


class Draft(NamedTuple):
    premise: Premise
    label: int
    sign: int  #: 1 for "at least" the class, -1 for "at most", and 0 for just that class
    rows: np.ndarray  #: whether each row meets the premise
    likelier: int | None = None  #: as in `Rule`

    @property
    def cost(self) -> float:
        return sum(test.cost for test in self.premise)


class DraftList(NamedTuple):
    rules: list[Draft]
    default: int

    def deciders(self, rows: np.ndarray) -> np.ndarray:
        """Return the place of the rule that decides each row. The default's is the last."""
        places = np.full(len(rows), len(self.rules))
        for place in reversed(range(len(self.rules))):
            places[self.rules[place].rows[rows]] = place
        return places


class Lister:
    """Makes lists for the rows in the mask `among`.

    worths: per row, the independent cases that it counts for. Under an order, an error of two
        classes loses that twice.
    """

    def __init__(self, table: CodedTable, worths: np.ndarray, among: np.ndarray) -> None:
        self.table = table
        self.worths = worths
        self.among = among
        self.share = float(np.average(among, weights=table.system.weights))
        self._labels = table.system.labels
        self._classes = np.arange(len(table.system.classes))
        distance = abs(self._classes[:, None] - self._classes)
        self._errors = distance if table.ordered else distance.clip(0, 1)

    def draft(self, premise: Premise, label: int, sign: int) -> Draft:
        return Draft(premise, label, sign, passing(premise, np.ones_like(self.among)))

    def by_covering(self, price: float, limits: Limits) -> DraftList:
        """Cover class after class, and take the default whose list is cheapest.

        price: the cases that a unit of a condition's cost must put right.
        """
        lists = []
        if self.table.ordered:
            rules = self._chain(self._classes[:0:-1], 1, self.among, price, limits)
            rules += self._chain(self._classes[:-1], -1, self.among, price, limits)
            for default in self._classes.tolist():
                beyond = [rule for rule in rules if rule.sign * (rule.label - default) > 0]
                lists.append(DraftList(beyond, default))
        else:
            first, last_two = self._surest_first(price, limits)
            for label, default in (last_two, last_two[::-1]):
                own = self._chain(np.array([label]), 0, self._left(first), price, limits)
                lists.append(DraftList(first + own, default))

        def charge(found: DraftList) -> float:
            errors = self.errors(found, np.flatnonzero(self.among)).sum()
            return float(errors + price * sum(rule.cost for rule in found.rules))

        return min(lists, key=charge)

    def _surest_first(self, price: float, limits: Limits) -> tuple[list[Draft], list[int]]:
        """Cover all classes but two, which are returned, the rarer first.

        The class with the surest rule goes next, so that harder ones have fewer rivals left.
        """
        rules: list[Draft] = []
        left = self.among
        sureties = dict.fromkeys(self.sizes(left).argsort(kind="stable").tolist(), np.inf)
        while len(sureties) > 2:
            likely = sorted(sureties, key=sureties.__getitem__)[-_RIVALS:]
            is_first_round = np.isinf(sureties[likely[0]])
            for label in sureties if is_first_round else likely:
                sureties[label] = self._cover(label, 0, price, limits).surety(left)
            surest = max(sureties, key=sureties.__getitem__)
            del sureties[surest]
            rules += self._chain(np.array([surest]), 0, left, price, limits)
            left = self._left(rules)
        return rules, list(sureties)

    def _cover(self, label: int, sign: int, price: float, limits: Limits) -> Cover:
        stakes = np.where(agreeing(self._labels, label, sign), self.worths, -self.worths)
        return Cover(self.table, stakes, sign, price, limits)

    def _chain(
        self, labels: np.ndarray, sign: int, left: np.ndarray, price: float, limits: Limits
    ) -> list[Draft]:
        """Cover one class after another, each among the rows that earlier rules leave."""
        rules = []
        for label in labels.tolist():
            cover = self._cover(label, sign, price, limits)
            own = [self.draft(premise, label, sign) for premise in cover.rules(left)]
            while own:
                earnings = [cover.stakes @ (rule.rows & left) for rule in own]
                rules.append(own.pop(np.argmax(earnings)))
                left = left & ~rules[-1].rows
        return rules

    def by_peeling(self, limits: Limits) -> DraftList:
        """Take off one pocket after another, each for its largest class.

        Covering needs rules that are more often right than wrong. Among many classes that overlap
        there may be none, though the largest class differs from place to place.
        """
        rules = self._peeled([], self.among, limits)
        return DraftList(rules[:-1], rules[-1].label)

    def _peeled(self, premise: Premise, left: np.ndarray, limits: Limits) -> list[Draft]:
        """Return the rules for the pockets inside a premise, and last its own for what is left."""
        rules: list[Draft] = []
        gains = np.where(self.sizes(left) > 0, np.inf, 0)
        while len(rules) < limits.rules and len(premise) < _DEEPEST:
            pocket = self._best_of_classes(gains, left, limits)
            if pocket is None:
                break
            rows = passing(pocket.premise, left)
            room = limits._replace(rules=limits.rules - len(rules) - 1)
            rules += self._peeled(premise + pocket.premise, rows, room)
            left = left & ~rows
        return [*rules, self.draft(premise, int(self.sizes(left).argmax()), 0)]

    def _best_of_classes(
        self, gains: np.ndarray, left: np.ndarray, limits: Limits
    ) -> Pocket | None:
        """Return the best pocket of any class, and update the `gains` of those that were tried."""
        best = None
        for rank, label in enumerate((-gains).argsort(kind="stable").tolist()):
            if best and rank >= _RIVALS and np.isfinite(gains[label]):
                break
            pocket = best_pocket(self.table, self.worths, label, 0, left, limits)
            gains[label] = pocket.gain if pocket else 0
            if pocket and (best is None or pocket.gain > best.gain):
                best = pocket
        return best

    def _left(self, rules: list[Draft]) -> np.ndarray:
        return np.asarray(~np.logical_or.reduce([~self.among, *(rule.rows for rule in rules)]))

    def sizes(self, rows: np.ndarray) -> np.ndarray:
        """Return the cases of each class in a mask."""
        return np.bincount(self._labels[rows], self.worths[rows], len(self._classes))

    def errors(self, found: DraftList, rows: np.ndarray) -> np.ndarray:
        answers = np.array([*(rule.label for rule in found.rules), found.default])
        given = answers[found.deciders(rows)]
        return np.asarray(self._errors[given, self._labels[rows]] * self.worths[rows])

    def shares(self, found: DraftList, rows: np.ndarray) -> np.ndarray:
        """Return rows x classes: their shares among the lister's rows of the same rule."""
        own = np.flatnonzero(self.among)
        sizes = self.sizes(self.among)
        counts = np.tile(sizes / sizes.sum(), (len(found.rules) + 1, 1))
        np.add.at(counts, (found.deciders(own), self._labels[own]), self.worths[own])
        return np.asarray((counts / counts.sum(axis=1, keepdims=True))[found.deciders(rows)])

    def shortened(self, found: DraftList, price: float, limits: Limits) -> Iterator[DraftList]:
        """Yield ever shorter lists, down to none, in which all rules pay and keep the limits."""
        rules = found.rules
        rows = np.flatnonzero(self.among)
        labels = self._labels[rows]
        worths = self.worths[rows]
        weights = self.table.system.weights[rows]
        cases_per_weight = worths.sum() / weights.sum()
        meets = np.column_stack([*(rule.rows[rows] for rule in rules), np.ones(len(rows), bool)])
        answers = np.array([*(rule.label for rule in rules), found.default])
        signs = np.array([*(rule.sign for rule in rules), 0])
        agrees = agreeing(self._classes, answers[:, None], signs[:, None])
        costs = np.array([rule.cost for rule in rules])

        kept = np.arange(len(rules))
        first, second = _first_two(meets)
        while len(kept):
            self.table.threads.pause()
            saved = self._errors[answers[second], labels] - self._errors[answers[first], labels]
            earned = np.bincount(first, saved * worths, len(answers))[kept] - price * costs[kept]
            counts = np.bincount(first * len(self._classes) + labels, weights, agrees.size)
            counts = counts.reshape(agrees.shape)
            later_counts = counts[::-1].cumsum(axis=0)[::-1] - counts
            own = _right_and_wrong(counts, agrees)[:, kept]
            later = _right_and_wrong(later_counts, agrees)[:, kept]
            beats_chance = cases_per_weight * evidence(own, later) >= limits.evidence * costs[kept]
            is_fit = limits.allow(own[0], own.sum(axis=0)) & (earned > 0) & beats_chance
            if is_fit.all() and len(kept) <= limits.rules:
                yield self._closed(found._replace(rules=[rules[i] for i in kept]))

            dropped = kept[np.lexsort((earned, is_fit))[0]]
            kept = kept[kept != dropped]
            meets[:, dropped] = False
            moved = np.flatnonzero((first == dropped) | (second == dropped))
            first[moved], second[moved] = _first_two(meets[moved])
        yield self._closed(found._replace(rules=[]))

    def _closed(self, found: DraftList) -> DraftList:
        """Give the rows that are left their best class, unless rules are placed around it."""
        if self.table.ordered and found.rules:
            return found
        errors = self._errors @ self.sizes(self._left(found.rules))
        if errors[found.default] <= errors.min():
            return found
        return found._replace(default=int(errors.argmin()))


def _first_two(meets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rule that decides each row, and the one that would without it."""
    first = meets.argmax(axis=1)
    others = meets.copy()
    others[np.arange(len(first)), first] = False
    others[:, -1] = True
    return first, others.argmax(axis=1)


def _right_and_wrong(counts: np.ndarray, agrees: np.ndarray) -> np.ndarray:
    """Sum rules x classes over the classes that each rule claims, and over the others."""
    return np.array([(counts * agrees).sum(axis=1), (counts * ~agrees).sum(axis=1)])
