"""Few and general rules. Held-out rows choose how strict to be."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ....stored import stored
from ...data.system import DecisionSystem
from ...evaluation.splits import holdouts
from ...evaluation.units import units_of
from ...options.settings import Checked, Count, Share
from ...runtime.progress import Watch
from ...runtime.threads import Threads
from .codes import Codes
from .dnf import Limits
from .lists import Drafts, Lister
from .rule import RELATIONS, Rule, recounted

#: Rows that a unit of a condition's cost must earn, in a table of up to 1,000.
PRICES = (1.6, 0.8, 0.4, 0.28, 0.2, 0.1, 0.04)
_SUPPORTS, _CONFIDENCES = (2, 3, 5, 10, 20, 50), (0.6, 0.7, 0.8, 0.9)
_FOLDS, _ENOUGH_HELD_OUT, _RANGES = 5, 2000, 1024
#: The most rules that are chosen unasked, and the share of the rows that each must put right.
MOST_RULES, PER_RULE = 100, 0.0005
#: The share of the held-out rows that a limit must put right to be set.
_CLEAR = 0.003
#: The evidence that rules need when held-out rows do not speak for them.
_DOUBTED = 0.85


@stored("strictness")
@dataclass(frozen=True, kw_only=True)
class Strictness(Checked):
    """What is None is chosen on held-out rows."""

    min_support: Annotated[int | None, Count(
        "Least rows that a rule gets right", unset="auto", says="at least {} rows right",
    )] = None  # fmt: skip
    min_confidence: Annotated[float | None, Share(
        "Least confidence", says="a confidence of at least {:.0%}",
        hint="Below 50%, rules also name rows with a raised chance of a rare class.",
    )] = None  # fmt: skip
    max_rules: Annotated[int | None, Count("Most rules", unset="auto", says="at most {} rules")] = (
        None
    )


def induce_general(
    system: DecisionSystem, asked: Strictness, directions: np.ndarray | None,
    times: Collection[int], watch: Watch,
) -> tuple[tuple[Rule, ...], Strictness]:  # fmt: skip
    """Return a list of rules that ends in a default, and the limits that it keeps, if any."""
    threads = Threads(watch)
    with threads.turn():
        codes = Codes(system, directions, times, _RANGES, threads)
        worths, everyone = _worths(system, asked), np.ones(len(system.labels), bool)
        given = Limits(
            asked.min_support or 0, asked.min_confidence or 0, asked.max_rules or MOST_RULES
        )
        price, limits = _Trials(codes, worths, watch).choose(asked, given)
        lister = Lister(codes, worths, everyone, price)
        found = next(lister.shortened(lister.build(_roomy(given)), limits))
        rules, left = [], everyone
        for draft in found.rules:
            conditions = codes.conditions(draft.premise, left)
            rules.append(Rule(conditions, draft.label, (), RELATIONS[draft.sign]))
            left = left & ~draft.rows
    watch(1)
    used = Strictness(
        min_support=int(limits.support) or None,
        min_confidence=limits.confidence or None,
        max_rules=limits.rules if limits.rules != MOST_RULES or len(rules) == MOST_RULES else None,
    )
    rules.append(Rule((), found.default, (), is_default=True))
    table = system.values, system.labels, system.weights, len(system.classes)
    return recounted(rules, *table, in_turn=True), used


def _roomy(limits: Limits) -> Limits:
    """Grow more rules than may stay, so that the best are among them."""
    return limits._replace(rules=max(limits.rules, MOST_RULES))


def _worths(system: DecisionSystem, asked: Strictness) -> np.ndarray:
    """Under a least confidence below a half, smaller classes count as much more as that takes."""
    odds = 1 / max(min(asked.min_confidence or 0.5, 0.5), 1e-9) - 1
    boosts = np.minimum(odds, system.class_weights.max() / system.class_weights)
    worths = system.weights * boosts[system.labels]
    return np.asarray(worths / worths.mean() / _rows_per_case(system))


def _rows_per_case(system: DecisionSystem) -> float:
    """Return Kish's design effect: copies, and a group's rows that agree, prove little more."""
    units, n_classes = units_of(system), len(system.classes)
    prior, sizes = np.bincount(system.labels) / len(units), np.bincount(units)
    cells = np.unique(units * n_classes + system.labels, return_counts=True)[1]
    expected = np.bincount(units, prior[system.labels])
    spread = (cells**2.0).sum() - 2 * sizes @ expected + (sizes**2.0).sum() * (prior @ prior)
    return max(1.0, float(spread / len(units) / (1 - prior @ prior)))


class _Trials:
    """Lists made of some rows, and their errors on the others."""

    def __init__(self, codes: Codes, worths: np.ndarray, watch: Watch) -> None:
        self._codes, self._worths, self._watch = codes, worths, watch
        splits = holdouts(codes.system, _FOLDS, np.random.default_rng(0))[::-1]
        enough = np.cumsum([len(test) for _, test in splits]).searchsorted(_ENOUGH_HELD_OUT)
        self._splits = splits[: enough + 1]
        self._lists: list[tuple[Lister, Drafts]] = []

    def choose(self, asked: Strictness, limits: Limits) -> tuple[float, Limits]:
        """Choose the price, then each open limit."""
        prices = np.array(PRICES) * max(1, self._worths.sum() / 1000) ** 0.5
        if not self._splits:
            return float(np.median(prices)), limits
        best, worse = (np.inf, 0.0, self._lists), 0
        for i, price in enumerate(prices.tolist()):
            self._lists = list(self._build(price, limits))
            self._watch((i + 1) / (len(prices) + 1))
            loss = self._loss(limits)
            worse = worse + 1 + (loss > best[0] + 0.01) if loss > best[0] and i > 2 else 0
            best = min(best, (loss, price, self._lists), key=lambda trial: trial[0])
            if worse >= 2:
                break
        _, price, self._lists = best
        if not self._beat_guessing(limits):
            limits = limits._replace(evidence=_DOUBTED)
        if asked.min_support is None:
            limits = self._best(limits, (limits._replace(support=s) for s in _SUPPORTS))
        if asked.min_confidence is None:
            limits = self._best(limits, (limits._replace(confidence=c) for c in _CONFIDENCES))
        if asked.max_rules is None:
            limits = limits._replace(rules=self._length(limits))
        return price, limits

    def _build(self, price: float, limits: Limits) -> Iterator[tuple[Lister, Drafts]]:
        for train, _ in self._splits:
            among = np.bincount(train, minlength=len(self._worths)) > 0
            lister = Lister(self._codes, self._worths, among, price)
            yield lister, lister.build(_roomy(_scaled(limits, lister.share)))

    def _paths(self, limits: Limits) -> Iterator[Iterator[tuple[int, float]]]:
        """Yield per split the lengths of ever shorter lists, each with its loss."""
        held_out = sum(self._worths[test].sum() for _, test in self._splits)

        def path(lister: Lister, grown: Drafts, test: np.ndarray) -> Iterator[tuple[int, float]]:
            for found in lister.shortened(grown, _scaled(limits, lister.share)):
                size, errors = len(found.rules), lister.errors(found, test).sum()
                yield size, errors / held_out + PER_RULE * size / len(self._splits)

        for (lister, grown), (_, test) in zip(self._lists, self._splits, strict=True):
            yield path(lister, grown, test)

    def _loss(self, limits: Limits) -> float:
        return sum(next(path)[1] for path in self._paths(limits))

    def _beat_guessing(self, limits: Limits) -> bool:
        """Tell whether the lists put more held-out rows right than a default alone, beyond luck."""
        gains = []
        for (lister, grown), (_, test) in zip(self._lists, self._splits, strict=True):
            path = list(lister.shortened(grown, _scaled(limits, lister.share)))
            gains.append(lister.errors(path[-1], test) - lister.errors(path[0], test))
        gain = np.concatenate(gains)
        return bool(gain.sum() > 1.65 * (gain @ gain / self._worths.mean()) ** 0.5)

    def _best(self, limits: Limits, stricter: Iterable[Limits]) -> Limits:
        options = [limits, *stricter]
        return options[_clearly_least(np.array([self._loss(option) for option in options]))]

    def _length(self, limits: Limits) -> int:
        losses = np.zeros(limits.rules + 1)
        for path in self._paths(limits):
            own = np.empty(len(losses))
            for size, loss in reversed(list(path)):
                own[size:] = loss
            losses += own
        return limits.rules - _clearly_least(losses[:0:-1])


def _clearly_least(losses: np.ndarray) -> int:
    """Return the first of the least losses, but 0 unless it is clearly below the one there."""
    return int(losses.round(12).argmin()) if losses.min() < losses[0] - _CLEAR else 0


def _scaled(limits: Limits, share: float) -> Limits:
    return limits._replace(support=limits.support * share)
