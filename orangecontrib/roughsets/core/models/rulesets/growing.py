"""Grows the premise of a general rule by FOIL gain (Quinlan), one condition at a time."""

from typing import NamedTuple

import numpy as np

from .codes import CodedTable, Premise, passing

#: The share of a condition's cost that counts against it while a rule grows. Without it, columns
#: of many values win by luck.
_CAUTION = 0.5
#: The rows of the concept that are sampled to choose a condition, and likewise of the others.
_ENOUGH = 4000
#: The share of a rule's cost that its evidence must reach. Rival conditions are much alike, so all
#: of it would be too strict.
EVIDENCE = 0.6


class Limits(NamedTuple):
    """What a general rule must keep to."""

    support: float  #: the least weight that a rule gets right
    confidence: float
    rules: int  #: the most rules
    evidence: float = EVIDENCE

    def allow(self, right: np.ndarray, total: np.ndarray) -> np.ndarray:
        return np.asarray(right * (1 + 1e-12) >= np.maximum(self.support, self.confidence * total))


def grown(
    table: CodedTable,
    start: Premise,
    stakes: np.ndarray,
    sign: int,
    among: np.ndarray,
    longest: int,
    futile: float,
) -> Premise:
    """Add conditions until no more than the weight `futile` is left to cover, or to exclude.

    stakes: per row, its weight: above 0 in the concept, below 0 outside it.
    """
    premise = list(start)
    rows = np.flatnonzero(passing(start, among))
    while len(premise) < longest:
        own = stakes[rows]
        good = own[own > 0].sum()
        bad = good - own.sum()
        if min(good, bad) <= futile:
            break
        test = table.best(*_sampled(rows, own), sign, _CAUTION)
        if test is None:
            break
        premise.append(test)
        rows = rows[test.rows[rows]]
    return premise


def _sampled(rows: np.ndarray, stakes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(rows) <= 2 * _ENOUGH:
        return rows, stakes
    is_good = stakes > 0
    chances = _ENOUGH / np.where(is_good, is_good.sum(), (~is_good).sum()).clip(_ENOUGH)
    taken = np.random.default_rng(0).random(len(rows)) < chances
    return rows[taken], stakes[taken] / chances[taken]


def agreeing(labels: np.ndarray, label: int | np.ndarray, sign: int | np.ndarray) -> np.ndarray:
    """Return which labels are the class, or with a sign also lie on that side of it."""
    return np.asarray((labels == label) | (sign * (labels - label) > 0))
