"""How many columns to keep."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from ..inference.dependence import cluster_variance
from . import constants as c
from .elimination import Elimination, Eliminator
from .scoring import Gains
from .table import SearchTable
from .twins import likeness_to

#: Taken off the z score that a column needs by itself, if the order puts it early.
ORDER_CREDIT = 0.3
#: Unproven columns stay if held-out rows miss them by this z score. On a small table a near copy
#: needs the second, as it only averages out some noise. Under boosting any other column needs the
#: second, since the same held-out rows have chosen the order.
MISSED, SURELY_MISSED = 2.0, 3.0
#: Under boosting, near copies at the end must together be worth this multiple of the tolerance.
COPY_TOLERANCES = 3
#: The share of the score whose loss the rows must rule out. It is about half a point of AUC.
MOST_LOSS = 0.03


def choose_size(eliminator: Eliminator, found: Elimination) -> int:
    """Take the smallest size that is nearly the best, but doubt the last columns.

    A column is proven if it beats chance beside the earlier ones, or alone while it is no near copy
    of them. Unproven ones at the end stay only if the held-out rows miss them clearly.
    """
    table = eliminator.table
    least = max(len(table.keep), 1)
    curve = _smoothed(found.curve)
    if not curve:
        return _n_leading_proven(table, found, least)

    best = max(curve.values(), key=lambda gains: gains.score)
    losses = {n: best.score - gains.score for n, gains in curve.items()}
    tolerances = {n: eliminator.tolerance(best.score, n) for n in curve}
    size = next(n for n in curve if losses[n] <= tolerances[n])

    is_proven, is_copy = _standing(table, found, max(size, c.ONE_BY_ONE))
    last_proven = np.flatnonzero(is_proven[:size]).max(initial=-1)
    n_proven = max(last_proven + 1, least)
    for fewer in reversed([n for n in curve if n_proven <= n < size]):
        are_copies = is_copy[n_proven:size].all()
        behind = curve[fewer].behind(best)
        if table.is_small:
            is_missed = behind >= (SURELY_MISSED if are_copies else MISSED)
        elif are_copies:  # many rows miss anything clearly, so the loss must matter too
            is_missed = behind >= MISSED and losses[fewer] > COPY_TOLERANCES * tolerances[fewer]
        else:
            is_missed = behind >= SURELY_MISSED
        if not is_missed:
            size = fewer

    if len(table.pool) > table.n_cases:  # the folds' orders are too unsteady to speak against proof
        return max(size, _n_leading_proven(table, found, least))
    return size


def not_ruled_out(eliminator: Eliminator, found: Elimination, size: int) -> np.ndarray:
    """Return the columns beyond a size that must stay, since the rows cannot show them needless.

    They beat chance by themselves, and are no near copies. The order was chosen on the rows that
    score it, so the curve flatters small sizes, the more so the weaker the table. These columns go
    only if the upper confidence bound of what they add is within the slack.
    """
    table = eliminator.table
    first = found.order[: c.MOST_COMPARED]
    is_copy = _standing(table, found, len(first))[1]
    doubtful = first[size:][(table.evidence.tells[first] & ~is_copy)[size:]]
    if table.is_small or table.learn or not len(doubtful) or size not in found.curve:
        return doubtful[:0]
    with_them = eliminator.gains(np.r_[first[:size], doubtful])
    added = with_them.gains - found.curve[size].gains
    most_added = (
        max(added.sum(), 0) + ndtri(table.settings.confidence) * cluster_variance(added).error
    )
    return doubtful if most_added > MOST_LOSS * with_them.score else doubtful[:0]


def _standing(table: SearchTable, found: Elimination, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return which of the first columns are proven, and which are near copies of earlier ones."""
    first = found.order[:count]
    compared = first[: c.MOST_COMPARED]
    are_copies = likeness_to(table, compared)[1][compared]
    is_copy = np.zeros(len(first), bool)
    is_copy[: len(compared)] = np.triu(are_copies, 1).any(axis=0)
    tells = table.evidence.alone[first] > table.evidence.chance - ORDER_CREDIT
    return (tells & ~is_copy) | found.proven[first], is_copy


def _n_leading_proven(table: SearchTable, found: Elimination, least: int) -> int:
    """Return the size at which the first unproven column would come, after the `least` first."""
    is_proven = _standing(table, found, c.ONE_BY_ONE)[0]
    return least + int(np.cumprod(is_proven[least:]).sum())


def _smoothed(curve: Mapping[int, Gains]) -> dict[int, Gains]:
    """Average each size with its neighbors, except where the curve still climbs clearly."""
    sizes = list(curve)
    smooth = dict(curve)
    for i in range(2, len(sizes)):
        before = curve[sizes[i - 1]]
        here = curve[sizes[i]]
        after = curve[sizes[min(i + 1, len(sizes) - 1)]]
        if before.behind(here) < MISSED:
            averaged = (before.gains + 2 * here.gains + after.gains) / 4
            smooth[sizes[i]] = replace(here, gains=averaged)
    return smooth
