"""How many columns to keep."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from . import constants as c
from .elimination import Elimination, Eliminator
from .scoring import Gains
from .twins import stand_in_shares


def choose_size(eliminator: Eliminator, found: Elimination) -> int:
    """Take the smallest size that is nearly the best, but doubt the last columns.

    A column is proven if it beats chance beside the earlier ones, or alone while it is no near copy
    of them. Unproven ones at the end stay only if the held-out rows miss them clearly.
    """
    table, order = eliminator.table, found.order
    least = max(len(table.keep), 1)
    curve = _smoothed(found.curve)
    best = max(curve.values(), key=lambda gains: gains.score, default=None)
    size, tolerance = least, 0.0
    if best is not None:
        tolerance = eliminator.tolerance(best.score)
        size = next(n for n, gains in curve.items() if gains.score >= best.score - tolerance)

    first = order[: max(size, c.ONE_BY_ONE)]
    is_copy = np.zeros(len(first), bool)
    doubted = first[: c.HEIRS]
    shares = stand_in_shares(table, doubted)[doubted]
    is_copy[: len(doubted)] = np.triu(shares, 1).max(axis=0) >= c.COPY
    tells = table.evidence.alone[first] > table.evidence.chance - c.ORDER_CREDIT
    is_proven = (tells & ~is_copy) | found.proven[first]
    leading = least + int(np.argmin([*is_proven[least : c.ONE_BY_ONE], False]))
    if best is None:
        return leading

    n_proven = max(least, *np.flatnonzero(is_proven[:size]) + 1, 0)
    are_copies = is_copy[n_proven:size].all()
    clearly = c.MISSED if table.is_small and not are_copies else c.SURELY_MISSED
    for fewer in (n for n in curve if n_proven <= n < size):
        is_missed = curve[fewer].behind(best) >= clearly
        if are_copies and not table.is_small:  # many rows miss anything clearly
            is_missed &= best.score - curve[fewer].score > c.COPY_TOLERANCES * tolerance
        if not is_missed:
            size = fewer
            break
    # With more columns than rows, the folds' orders are too unsteady to speak against proof.
    return max(size, leading) if len(table.pool) > table.n_cases else size


def _smoothed(curve: Mapping[int, Gains]) -> dict[int, Gains]:
    """Average each size with its neighbors, except where the curve still climbs clearly."""
    points, smooth = list(curve.values()), dict(curve)
    for i, size in enumerate(curve):
        before, here, after = points[i - 1], points[i], points[min(i + 1, len(points) - 1)]
        if i > 1 and before.behind(here) < c.MISSED:
            smooth[size] = replace(here, gains=(before.gains + 2 * here.gains + after.gains) / 4)
    return smooth
