"""From points in log odds or in a number's units to whole points, each line once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...data.system import DecisionSystem
from ...data.target import decision_in
from ..ranges import Ranges, cells_of
from .card import CardTerm, Scale, Scorecard


class DraftTerm(NamedTuple):
    ranges: tuple[Ranges, ...]
    points: np.ndarray  #: slots (x slots) x outputs


@dataclass(frozen=True, eq=False)
class CardDraft:
    """A scorecard in the additive model's units."""

    intercept: np.ndarray
    terms: Sequence[DraftTerm]


def scale_for(system: DecisionSystem, target: int, doubling: int) -> Scale:
    """For a number, a point is the greatest power of ten of which `doubling` fit its deviation."""
    if system.numbers is None:
        return Scale(float(np.log(2) / doubling), target if len(system.classes) == 2 else None)
    deviation = decision_in(system)[2]
    unit = 10.0 ** np.floor(np.log10(deviation / doubling))
    return Scale(float(unit), bounds=(float(system.numbers.min()), float(system.numbers.max())))


def finished(
    draft: CardDraft, system: DecisionSystem, scale: Scale, directions: np.ndarray
) -> Scorecard:
    """Round the points, and join the ranges that then have the same."""
    unit = -scale.unit if scale.target == 0 else scale.unit
    shares = system.weights / system.weights.sum()
    columns = np.asfortranarray(system.values)
    start = draft.intercept / unit
    totals = np.zeros((len(shares), len(start)), np.int64)
    terms = []
    for ranges, exact in draft.terms:
        direction = directions[ranges[0].column] * int(np.sign(unit))
        points = _whole(exact / unit, ranges[0].count, direction)
        own = [columns[:, side.column] for side in ranges]
        cells = cells_of(ranges, own)
        shape = points.shape[:-1]
        rows = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
        weights = np.bincount(cells, shares, rows.size)
        flat = points.reshape(rows.size, -1)
        start = start + weights @ (exact.reshape(flat.shape) / unit - flat)  # what rounding lost
        if not np.ptp(flat[weights > 0], axis=0).any():
            start = start + weights @ flat
            continue
        totals += flat[cells]
        term = CardTerm(tuple(map(Ranges.labelled_for, ranges, own)), points, rows, weights @ flat)
        for axis in range(len(ranges)):
            term = _joined(term, axis)
        terms.append(term)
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


def _joined(term: CardTerm, axis: int) -> CardTerm:
    """Join neighboring ranges, or any groups of categories, that have the same points."""
    side = term.ranges[axis]
    points = np.moveaxis(term.points, axis, 0)
    known = points[: side.count].reshape(side.count, -1)
    if side.groups is None:
        differs = np.diff(known, axis=0).any(axis=1)
        slots = np.append(0, differs.cumsum())
        side = replace(side, count=int(slots[-1]) + 1, cuts=side.cuts[differs])
        slots = np.append(slots, [side.count, side.count + 1])
    else:
        used = np.unique(side.groups[side.groups < side.count])
        distinct, places = np.unique(known[used], axis=0, return_inverse=True)
        count = len(distinct)
        slots = np.full(side.n_slots, count + 1)
        slots[used] = places.ravel()
        slots[side.count] = count
        side = replace(side, count=count, groups=slots[side.groups])
    new_points = np.zeros((side.n_slots, *points.shape[1:]), np.int64)
    new_points[slots] = points
    new_points[-1] = 0
    rows = np.zeros(new_points.shape[:-1], np.int64)
    np.add.at(rows, slots, np.moveaxis(term.rows, axis, 0))
    ranges = (*term.ranges[:axis], side, *term.ranges[axis + 1 :])
    return CardTerm(ranges, np.moveaxis(new_points, 0, axis), np.moveaxis(rows, 0, axis), term.mean)


def _spread(term: CardTerm) -> float:
    """Return how far the training rows' points lie from their mean, in all."""
    return float((term.rows[..., None] * abs(term.points - term.mean)).sum())
