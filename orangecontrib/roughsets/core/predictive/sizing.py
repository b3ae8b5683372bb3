"""How many columns to keep."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from . import constants as c
from .elimination import Elimination, Eliminator
from .scoring import Gains
from .settings import PredictionSettings
from .table import SearchTable
from .twins import likeness_to, stand_in_shares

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
#: Beyond two classes, the score is R squared or close to accuracy, so half a point is this much.
#: It binds small tables too, whose judges use further columns less well than a forest does.
HALF_A_POINT = 0.005
#: Few rows rule out hardly anything, and further columns soon cost as much as they add. So on a
#: small table the size grows by at most this share. For a number, they cost more than they add.
FURTHER_SHARE = 0.5
#: On a large table, the sizes up to this multiple are tested. It reaches the next round's size.
NEXT_SIZES = 2.5
#: A column of which an earlier one explains this share has nothing left for any learner.
SAME_COLUMN = 0.95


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

    A loss that the rows cannot prove is not thereby small. So columns that beat chance by
    themselves go only if the upper confidence bound of what they add is.
    """
    table = eliminator.table
    if not table.learn and size in found.curve:
        for further, without, with_them in _larger_sets(eliminator, found, size):
            allowed = MOST_LOSS * with_them.score
            if table.is_small or len(table.system.classes) != 2:
                allowed = min(allowed, HALF_A_POINT)
            if without.most_lost(with_them, table.settings.confidence) > allowed:
                return further
    return found.order[:0]


def _larger_sets(
    eliminator: Eliminator, found: Elimination, size: int
) -> Iterator[tuple[np.ndarray, Gains, Gains]]:
    """Yield further columns that beat chance, and the scores without and with them.

    First come all that are no near copies. Then come the next ones in the order, near copies too,
    since a stronger learner gains more from those than the built-in models do.
    """
    table = eliminator.table
    first = found.order[: c.MOST_COMPARED]
    tells = table.evidence.tells[first]
    further = first[size:][(tells & ~_standing(table, found, len(first))[1])[size:]]
    if table.is_small:
        further = further[: int(FURTHER_SHARE * size) if table.decision.by_class else 0]
    if len(further):
        # A small table's curve is of each fold's own columns, which these are not.
        without = eliminator.gains(first[:size]) if table.is_small else found.curve[size]
        yield further, without, eliminator.gains(np.r_[first[:size], further])
    if len(table) > c.SMALL_TABLE:
        near = first[: int(NEXT_SIZES * size)]
        shares = np.triu(stand_in_shares(table, near)[near], 1).max(axis=0)
        may_add = tells[: len(near)] & (shares < SAME_COLUMN)
        for n, gains in reversed(found.curve.items()):
            if size < n <= len(near) and gains.score > found.curve[size].score:
                yield near[size:n][may_add[size:n]], found.curve[size], gains


def size_within_loss(found: Elimination, settings: PredictionSettings) -> int:
    """Return the smallest size at which the rows rule out more than the allowed loss.

    The loss is to all columns, and to the best size too: where noise holds all columns back, they
    would be too easy a mark.
    """
    curve = found.curve
    marks = max(curve), max(curve, key=lambda size: curve[size].score)
    return next(
        size
        for size, gains in curve.items()
        if all(is_within_loss(gains, curve[n], settings, len(curve)) for n in marks if n > size)
    )


def is_within_loss(gains: Gains, mark: Gains, settings: PredictionSettings, tries: int) -> bool:
    """Test for non-inferiority, with the allowed loss as the margin.

    The first of some sets to pass is taken, so they share the chance of error (Bonferroni).
    """
    assert settings.max_loss
    confidence = 1 - (1 - settings.confidence) / tries
    return 100 * gains.most_lost(mark, confidence) <= settings.max_loss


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
