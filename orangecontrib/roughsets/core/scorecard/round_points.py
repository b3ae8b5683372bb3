"""From points in log odds or in a number's units to whole points, each line once."""

from dataclasses import replace

import numpy as np

from ..models.ranges import Ranges, cells_of
from .card import CardTerm, Scorecard
from .cases import Cases
from .draft import Draft, DraftTerm
from .scale import FittedScale

#: A term's mean is a multiple of this. Sums of points less their means are then exact, so that
#: Python, SQL and PMML put equal reasons into the same order.
_MEAN_STEP = 2.0**-36


def whole_card(draft: Draft, cases: Cases, scale: FittedScale) -> Scorecard:
    """Round the points, join the ranges that then have the same, and count each line's rows."""
    shares = cases.system.weights / cases.system.weights.sum()
    start = draft.intercept / scale.signed_unit + scale.even
    totals = np.zeros((len(shares), len(start)), np.int64)
    terms = []
    for drafted, fitted in draft.points.items():
        cells = drafted.cells(cases)
        exact = fitted / scale.signed_unit
        direction = drafted.direction * int(np.sign(scale.signed_unit))
        points = _whole(exact, drafted.ranges[0].count, direction)
        if scale.wanted and scale.wanted.nonnegative and not drafted.is_typed:
            points -= points.min()
        flat = points.reshape(-1, len(start))
        weights = np.bincount(cells, shares, len(flat))
        start = start + weights @ (exact.reshape(flat.shape) - flat)  # what rounding lost
        if not (drafted.is_locked or np.ptp(flat[weights > 0], axis=0).any()):
            start = start + weights @ flat
            continue
        totals += flat[cells]
        mean = np.round(weights @ flat / _MEAN_STEP) * _MEAN_STEP
        terms.append(_term(drafted, points, mean, cases, scale))
    start = np.round(start).astype(np.int64)
    totals += start
    terms.sort(key=lambda term: (len(term.ranges), -_spread(term)))
    return Scorecard(start, tuple(terms), scale, (int(totals.min()), int(totals.max())))


def _whole(points: np.ndarray, count: int, direction: int) -> np.ndarray:
    """Round so that an ordered column's points, or each class's lead on the last, never turn."""
    whole = np.round(points).astype(np.int64)
    if not direction:
        return np.asarray(whole)
    if points.shape[1] == 1:
        whole[:count] = direction * np.maximum.accumulate(direction * whole[:count])
        return np.asarray(whole)
    leads = np.round(np.diff(points[:count], axis=1)).astype(np.int64)
    leads = direction * np.maximum.accumulate(direction * leads)
    whole[:count, 1:] = whole[:count, :1] + leads.cumsum(axis=1)
    return np.asarray(whole)


def _term(
    drafted: DraftTerm, points: np.ndarray, mean: np.ndarray, cases: Cases, scale: FittedScale
) -> CardTerm:
    sides = [side.labelled_for(cases.cells(side.column)) for side in drafted.ranges]
    if not drafted.is_locked:
        for axis, side in enumerate(sides):
            is_cycle = cases.system.names[side.column] in cases.system.cycles
            sides[axis], joined = _joined(side, np.moveaxis(points, axis, 0), is_cycle)
            points = np.moveaxis(joined, 0, axis)
    cells = cells_of(sides, cases.system.values)
    if len(sides) == 1:
        missing, unseen = sides[0].count, sides[0].unseen
        is_rare = cases.sizes @ (cells == missing) < cases.fewest
        if (is_rare or drafted.only) and (points[missing] == points[unseen]).all():
            cells[cells == missing] = unseen
    shape = points.shape[:-1]
    rows = cases.rows_in(cells, int(np.prod(shape))).reshape(shape)
    return CardTerm(tuple(sides), points, rows, mean, _tallies(cells, shape, cases, scale))


def _tallies(
    cells: np.ndarray, shape: tuple[int, ...], cases: Cases, scale: FittedScale
) -> np.ndarray | None:
    system = cases.system
    if len(system.classes) > 2:
        return None
    outcomes = system.labels == scale.bad if system.numbers is None else system.numbers
    weights = system.weights * (cases.sizes.sum() / system.weights.sum())
    sums = [np.bincount(cells, own, int(np.prod(shape))) for own in (weights, weights * outcomes)]
    return np.stack(sums, axis=-1).reshape(*shape, 2)


def _joined(side: Ranges, points: np.ndarray, is_cycle: bool) -> tuple[Ranges, np.ndarray]:
    """Join neighboring ranges, or any groups of categories, that have the same points.

    Groups are listed by their points, but those of a cycle by where they start.
    """
    known = points[: side.count].reshape(side.count, -1)
    if side.groups is None:
        differs = np.diff(known, axis=0).any(axis=1)
        kept = np.flatnonzero(np.append(True, differs))
        joined = replace(side, count=len(kept), cuts=side.cuts[differs])
    else:
        used = np.unique(side.groups[side.groups < side.count])
        _, firsts, places = np.unique(known[used], axis=0, return_index=True, return_inverse=True)
        if is_cycle:
            starts = [
                _start(np.isin(side.groups, used[places.ravel() == i])) for i in range(len(firsts))
            ]
            order = np.argsort(starts)
            firsts, places = firsts[order], order.argsort()[places]
        kept = used[firsts]
        slots = np.full(side.n_slots, len(kept) + 1)
        slots[used] = places.ravel()
        slots[side.count] = len(kept)
        joined = replace(side, count=len(kept), groups=slots[side.groups])
    return joined, np.concatenate([points[kept], points[side.count :]])


def _start(is_member: np.ndarray) -> int:
    """Return where a run around a cycle begins."""
    return int((is_member & ~np.roll(is_member, 1)).argmax())


def _spread(term: CardTerm) -> float:
    """Return how far the training rows' points lie from their mean, in all."""
    return float((term.rows[..., None] * abs(term.points - term.mean)).sum())
