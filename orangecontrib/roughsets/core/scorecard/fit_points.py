"""Fits the points of a card's lines to the rows' own decisions."""

from collections.abc import Callable, Sequence

import numpy as np

from ..additive.backfitting import Backfitting
from ..additive.granules import Granules
from ..data.target import decision_in
from .cases import Cases
from .draft import Draft, DraftTerm

#: A pair's line and its two columns trade points for longer than other terms do.
_SWEEPS = 30


def fit_points(cases: Cases, terms: Sequence[DraftTerm], pause: Callable[[], object]) -> Draft:
    """Fit an additive model whose granules are the lines. Points that a term has are an offset."""
    decision, origin, unit = decision_in(cases.system)
    free = [term for term in terms if term.points is None]
    codes = [_granules_by_slot(term).ravel()[term.cells(cases)] for term in free]
    levels = np.array([2 if term.only else term.ranges[0].count for term in free], int)
    special = tuple(() if term.only else term.ranges[0].codes for term in free)
    no_cuts = tuple(np.empty(0) for _ in free)
    fit = Backfitting(
        Granules(levels, no_cuts, no_cuts, special),
        np.array(codes, np.uint16).reshape(len(free), len(cases.sizes)),
        decision,
        np.array([term.direction for term in free], int),
        pause,
    )
    points = {term: term.points for term in terms if term.points is not None}
    if points:
        offset = np.zeros(fit.scores.shape)
        for term, own in points.items():
            pause()
            offset += own.reshape(-1, own.shape[-1])[term.cells(cases)]
        fit.add_offset(offset / unit)
    fit.add_columns(range(len(free)))
    fit.run(_SWEEPS)

    fitted, intercept = fit.centered_terms()
    for term, by_granule in zip(free, fitted, strict=True):
        by_slot = by_granule.points[_granules_by_slot(term)]
        if term.only:
            baseline = by_granule.points[0]
            intercept = intercept + baseline
            points[term] = unit * (by_slot - baseline)
        else:
            points[term] = unit * _where_rows_are_few(cases, term, by_slot)
    return Draft(points, origin + unit * intercept, fit.scores)


def _granules_by_slot(term: DraftTerm) -> np.ndarray:
    """An only line is a no/yes column. A category that is in no range is fitted as missing."""
    if term.only:
        is_line = np.zeros(term.shape, int)
        is_line[term.only] = 1
        return is_line
    (side,) = term.ranges
    missing = side.count + len(side.codes)
    return np.r_[np.arange(side.count), missing, missing, np.arange(side.count, missing)]


def _where_rows_are_few(cases: Cases, term: DraftTerm, points: np.ndarray) -> np.ndarray:
    """Rare codes and missing cells get the average, and a typed range without rows a neighbor's."""
    (side,) = term.ranges
    rows = cases.rows_in(term.cells(cases), side.n_slots)
    is_apart = np.arange(side.n_slots) >= side.count
    points[is_apart & (rows < cases.fewest)] = 0
    points[side.unseen] = 0
    filled = np.flatnonzero(rows[: side.count])
    if side.groups is None and len(filled):
        nearest = abs(np.arange(side.count)[:, None] - filled).argmin(axis=1)
        points[: side.count] = points[filled[nearest]]
    return points
