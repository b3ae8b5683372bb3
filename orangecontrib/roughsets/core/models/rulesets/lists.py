"""Builds a list of general rules, in which the first that a row meets decides, and shortens it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from .codes import Codes
from .dnf import Cover, Limits, Premise, passing

#: The classes that are weighed anew for each place in the list.
_RIVALS = 4


class Draft(NamedTuple):
    premise: Premise
    label: int
    sign: int  #: 1 for "at least" the class, -1 for "at most", and 0 for just that class
    rows: np.ndarray  #: whether each row meets the premise

    @property
    def cost(self) -> float:
        return sum(test.cost for test in self.premise)


@dataclass(frozen=True, eq=False)
class Drafts:
    rules: list[Draft]
    default: int


class Lister:
    """Makes lists for the rows in the mask `among`.

    worths: per row, the independent cases that it counts for. Under an order, an error of two
        classes loses that twice.
    price: what a unit of a condition's cost must earn.
    """

    def __init__(self, codes: Codes, worths: np.ndarray, among: np.ndarray, price: float) -> None:
        self._codes, self._worths, self._among, self._price = codes, worths, among, price
        self._labels, self._ordered = codes.system.labels, codes.ordered
        self.share = float(np.average(among, weights=codes.system.weights))
        self._classes = np.arange(len(codes.system.classes))
        distance = abs(self._classes[:, None] - self._classes)
        self._errors = distance if codes.ordered else distance.clip(0, 1)

    def build(self, limits: Limits) -> Drafts:
        """Take the default whose list is cheapest in errors and conditions."""
        if self._ordered:
            above = self._chain(self._classes[:0:-1], 1, self._among, limits)
            below = self._chain(self._classes[:-1], -1, self._among, limits)
            lists = [
                Drafts([r for r in above + below if r.sign * (r.label - default) > 0], default)
                for default in self._classes.tolist()
            ]
        else:
            first, pair = self._surest_first(limits)
            left = self._left(first)
            lists = [
                Drafts(first + self._chain(np.array([label]), 0, left, limits), default)
                for label, default in (pair, pair[::-1])
            ]
        charges = [
            self.errors(found, np.flatnonzero(self._among)).sum()
            + self._price * sum(r.cost for r in found.rules)
            for found in lists
        ]
        return lists[np.argmin(charges)]

    def _surest_first(self, limits: Limits) -> tuple[list[Draft], list[int]]:
        """Cover all classes but two, which are returned, the rarer first.

        The class with the surest rule goes next, so that harder ones have fewer rivals left.
        """
        rules, left = list[Draft](), self._among
        waiting = dict.fromkeys(self._sizes(left).argsort(kind="stable").tolist(), np.inf)
        while len(waiting) > 2:
            likely = sorted(waiting, key=waiting.__getitem__)[-_RIVALS:]
            for label in likely if np.isfinite(waiting[likely[0]]) else waiting:
                waiting[label] = self._cover(label, 0, limits).promise(left)
            del waiting[label := max(waiting, key=waiting.__getitem__)]
            rules += self._chain(np.array([label]), 0, left, limits)
            left = self._left(rules)
        return rules, list(waiting)

    def _cover(self, label: int, sign: int, limits: Limits) -> Cover:
        stakes = np.where(agreeing(self._labels, label, sign), self._worths, -self._worths)
        return Cover(self._codes, stakes, sign, self._price, limits)

    def _chain(
        self, labels: np.ndarray, sign: int, left: np.ndarray, limits: Limits
    ) -> list[Draft]:
        """Cover one class after another, each among the rows that earlier rules leave."""
        rules, everyone = [], np.ones(len(left), bool)
        for label in labels.tolist():
            cover = self._cover(label, sign, limits)
            own = [Draft(p, label, sign, passing(p, everyone)) for p in cover.rules(left)]
            while own:
                rules.append(own.pop(np.argmax([cover.stakes @ (r.rows & left) for r in own])))
                left = left & ~rules[-1].rows
        return rules

    def _left(self, rules: list[Draft]) -> np.ndarray:
        return np.asarray(~np.logical_or.reduce([~self._among, *(rule.rows for rule in rules)]))

    def _sizes(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self._labels, self._worths * rows, len(self._classes))

    def errors(self, found: Drafts, rows: np.ndarray) -> np.ndarray:
        given = np.full(len(rows), found.default)
        for rule in reversed(found.rules):
            given[rule.rows[rows]] = rule.label
        return np.asarray(self._errors[given, self._labels[rows]] * self._worths[rows])

    def shortened(self, found: Drafts, limits: Limits) -> Iterator[Drafts]:
        """Yield ever shorter lists, down to none, in which all rules pay and keep the limits."""
        rules, rows = found.rules, np.flatnonzero(self._among)
        labels, worths, end = self._labels[rows], self._worths[rows], len(rules)
        weights = self._codes.system.weights[rows]
        meets = np.ones((len(rows), end + 1), bool)
        for i, rule in enumerate(rules):
            meets[:, i] = rule.rows[rows]
        gives = np.array([*(rule.label for rule in rules), found.default])
        signs = np.array([*(rule.sign for rule in rules), 0])
        agrees = agreeing(self._classes, gives[:, None], signs[:, None])
        costs, scale = np.array([rule.cost for rule in rules]), weights.sum() / worths.sum()
        kept, (first, second) = np.arange(end), _first_two(meets)
        while len(kept):
            self._codes.threads.pause()
            saved = self._errors[gives[second], labels] - self._errors[gives[first], labels]
            earned = np.bincount(first, saved * worths, end + 1)[kept] - self._price * costs[kept]
            counts = np.bincount(first * len(self._classes) + labels, weights, agrees.size)
            counts = counts.reshape(agrees.shape)
            own, later = (
                np.array([(x * agrees).sum(axis=1), (x * ~agrees).sum(axis=1)])[:, kept]
                for x in (counts, counts[::-1].cumsum(axis=0)[::-1] - counts)
            )
            is_fit = limits.allow(own[0], own.sum(axis=0)) & (earned > 0)
            is_fit &= _evidence(own / scale, later / scale) >= limits.evidence * costs[kept]
            if is_fit.all() and len(kept) <= limits.rules:
                yield self._closed(replace(found, rules=[rules[i] for i in kept]))
            dropped = kept[np.lexsort((earned, is_fit))[0]]
            kept, meets[:, dropped] = kept[kept != dropped], False
            moved = np.flatnonzero((first == dropped) | (second == dropped))
            first[moved], second[moved] = _first_two(meets[moved])
        yield self._closed(replace(found, rules=[]))

    def _closed(self, found: Drafts) -> Drafts:
        """Give the rows that are left their best class, unless rules are placed around it."""
        sizes = self._sizes(self._left(found.rules))
        if (self._ordered and found.rules) or not sizes.any():
            return found
        errors = self._errors @ sizes
        return (
            found
            if errors[found.default] <= errors.min()
            else replace(found, default=int(errors.argmin()))
        )


def agreeing(labels: np.ndarray, label: int | np.ndarray, sign: int | np.ndarray) -> np.ndarray:
    return np.asarray((labels == label) | (sign * (labels - label) > 0))


def _first_two(meets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rule that decides each row, and the one that would without it."""
    first, others = meets.argmax(axis=1), meets.copy()
    others[np.arange(len(first)), first], others[:, -1] = False, True
    return first, others.argmax(axis=1)


def _evidence(own: np.ndarray, later: np.ndarray) -> np.ndarray:
    """Return the log-likelihood ratio of each rule's right and wrong rows to those it leaves."""

    def fit(counts: np.ndarray) -> np.ndarray:
        return np.asarray(xlogy(counts, counts / counts.sum(axis=0).clip(1e-300)).sum(axis=0))

    later = later.clip(0)
    return np.asarray(fit(own) + fit(later) - fit(own + later))
