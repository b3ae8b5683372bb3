"""Finds a pocket: rows among which a class is commoner than around them, beyond chance.

This is subgroup discovery by the likelihood ratio. The class need not be the likeliest one there.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from .codes import CodedTable, Premise, passing
from .growing import Limits, agreeing, grown

#: The conditions of the premise whose best subset is a pocket. All 63 subsets are tried.
_LONGEST = 6
#: How often the search moves on to other rows when no subset of a premise keeps the limits.
_ATTEMPTS = 3
#: Fewer cases of a class than this never pay for a condition.
_FEWEST_CASES = 2.0


class Pocket(NamedTuple):
    premise: Premise
    gain: float  #: its evidence, less what its conditions' cost asks for


def best_pocket(
    table: CodedTable, worths: np.ndarray, label: int, sign: int, among: np.ndarray, limits: Limits
) -> Pocket | None:
    """Return the pocket of a class with most evidence, of those that keep the limits.

    The candidates do not depend on the least confidence, so a pocket that is found at one is also
    found at a higher one that it keeps.
    """
    stakes = np.where(agreeing(table.system.labels, label, sign), worths, -worths)
    unexplored = among
    for _ in range(_ATTEMPTS):
        premise = grown(table, [], stakes, sign, unexplored, _LONGEST, _FEWEST_CASES)
        if not premise:
            break
        gains, is_allowed = _parts_judged(premise, stakes, table.system.weights, among, limits)
        is_fit = is_allowed & (gains > 0)
        if is_fit.any():
            best = int(np.where(is_fit, gains, 0).argmax())
            return Pocket(_part(premise, best), float(gains[best]))
        if gains.max() <= 0:
            break
        unexplored = unexplored & ~passing(_part(premise, int(gains.argmax())), among)
    return None


def _parts_judged(
    premise: Premise, stakes: np.ndarray, weights: np.ndarray, among: np.ndarray, limits: Limits
) -> tuple[np.ndarray, np.ndarray]:
    """Return each part's gain, and whether it keeps the limits. A part's bits name its tests."""
    rows = np.flatnonzero(among)
    patterns = sum(test.rows[rows].astype(np.intp) << bit for bit, test in enumerate(premise))
    has_test, is_passed_by = _parts(len(premise))
    cells = 2 * patterns + (stakes[rows] < 0)

    def right_and_wrong(amounts: np.ndarray) -> np.ndarray:
        by_pattern = np.bincount(cells, amounts[rows], 2 * len(has_test)).reshape(-1, 2)
        return np.asarray((is_passed_by @ by_pattern).T)

    inside = right_and_wrong(abs(stakes))
    everywhere = inside[:, :1]  # the part without tests
    is_commoner = inside[0] * everywhere[1] > inside[1] * everywhere[0]
    costs = has_test @ np.array([test.cost for test in premise])
    evidences = np.where(is_commoner, evidence(inside, everywhere - inside), 0)
    gains = evidences - limits.evidence * costs
    weighed = right_and_wrong(weights)
    return gains, limits.allow(weighed[0], weighed.sum(axis=0))


@cache
def _parts(n_tests: int) -> tuple[np.ndarray, np.ndarray]:
    """Return parts x tests, and parts x the patterns of passed tests that pass the part."""
    parts = np.arange(2**n_tests)[:, None]
    has_test = (parts >> np.arange(n_tests)) & 1
    is_passed_by = (parts & parts.T) == parts
    return has_test, is_passed_by.astype(float)


def _part(premise: Premise, bits: int) -> Premise:
    return [test for bit, test in enumerate(premise) if bits >> bit & 1]


def evidence(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Return the log-likelihood ratio of two shares to one. Counts are right and wrong x rules."""

    def log_likelihood(counts: np.ndarray) -> np.ndarray:
        return np.asarray(xlogy(counts, counts / counts.sum(axis=0).clip(1e-300)).sum(axis=0))

    outside = outside.clip(0)  # a difference of sums may be a rounding error below 0
    apart = log_likelihood(inside) + log_likelihood(outside)
    return np.asarray(apart - log_likelihood(inside + outside))
