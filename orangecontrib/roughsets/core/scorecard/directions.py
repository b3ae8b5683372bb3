"""Finds the columns whose set direction is contradicted, by the rows or by typed points."""

import numpy as np

from ..additive.backfitting import Backfitting, monotone
from ..additive.granules import granules_of
from ..data.target import decision_in
from ..models.accurate_additive import is_proven
from .card import Scorecard
from .cases import Cases

#: A direction is contradicted if it leaves less than this share of what the column tells.
_LEFT = 0.5


def contradicted(cases: Cases, card: Scorecard, directions: np.ndarray) -> list[int]:
    """Return the flat or absent columns that tell, alone or beside the card, but the other way."""
    flat = [int(column) for column in np.flatnonzero(directions) if _is_flat(card, column)]
    if not flat:
        return []
    system = cases.system.restrict(flat)
    granules = granules_of(system)
    decision, origin, unit = decision_in(system)
    fit = Backfitting(granules, granules.codes(system.values), decision)
    totals = card.totals(cases.system.values)
    beside_card = (card.scale.signed_unit * (totals - card.scale.even) - origin) / unit
    found = set()
    for scores in (fit.scores, beside_card.astype(np.float32)):
        fit.scores = scores
        for place, column in enumerate(flat):
            ordered = slice(granules.n_ordered(place))
            gradient, curvature = fit.sums_of(place)
            gradient[ordered.stop :] = curvature[ordered.stop :] = 0
            points, evidence = fit.smoothed(place, gradient, curvature)
            free = _variation(points[ordered], curvature[ordered])
            allowed = monotone(points[ordered], curvature[ordered], directions[column])
            is_lost = _variation(allowed, curvature[ordered]) < _LEFT * free
            if is_lost and is_proven(evidence, 1, len(flat)):
                found.add(column)
    return sorted(found)


def turned(card: Scorecard, directions: np.ndarray) -> list[int]:
    """Return the columns whose points go against their direction, as only typed ones can."""
    found = []
    for column in np.flatnonzero(directions).tolist():
        term = card.term_of(column)
        if term is not None and len(card.start) == 1:
            steps = np.diff(term.points[: term.ranges[0].count, 0]) * card.scale.signed_unit
            if (steps * directions[column] < 0).any():
                found.append(column)
    return found


def _is_flat(card: Scorecard, column: int) -> bool:
    term = card.term_of(column)
    return term is None or not np.ptp(term.points[: term.ranges[0].count], axis=0).any()


def _variation(points: np.ndarray, curvature: np.ndarray) -> float:
    mean = (points * curvature).sum(axis=0) / curvature.sum(axis=0).clip(1e-9)
    return float((curvature * (points - mean) ** 2).sum())
