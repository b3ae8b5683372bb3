"""A stage's model as whole points over few ranges, so that it can be added up by hand."""

from dataclasses import replace

import numpy as np

from ...additive.granules import Granules
from ...additive.model import Additive, Term
from ...models.ranges import joinings

#: The log odds of a point. As a power of 2 it keeps sums exact, so paper and model agree on ties.
POINT = 1 / 16
_MOST_RANGES = 16
#: Joining a column's ranges may lose this share of what they explain, or this many nats. On the
#: tuning tables that costs 0.1 points of accuracy; at 0.01, one table lost half a point.
_LOST_SHARE = 0.003
_LOST_NATS = 0.25


def in_whole_points(model: Additive, curvatures: list[np.ndarray]) -> Additive:
    """`curvatures` are, for each term, how much the rows in each cell say about its points."""
    terms = []
    for term, curvature in zip(model.terms, curvatures, strict=True):
        points = term.points if term.coarse else _joined(term, curvature, model.granules)
        terms.append(replace(term, points=_whole(points)))
    return replace(model, terms=tuple(terms), intercept=_whole(model.intercept))


def has_whole_points(model: Additive) -> bool:
    is_whole = all((term.points == _whole(term.points)).all() for term in model.terms)
    return is_whole and len(model.intercept) == 1


def _whole(scores: np.ndarray) -> np.ndarray:
    return np.asarray(np.round(scores.astype(float) / POINT) * POINT)


def _joined(term: Term, curvature: np.ndarray, granules: Granules) -> np.ndarray:
    """Give neighboring ranges, or categories of like points, their common mean."""
    (column,) = term.columns
    is_number = not granules.levels[column]
    n_codes = len(granules.special[column])
    ways = joinings(term.points, curvature[:, None], _MOST_RANGES, is_number, n_codes)
    enough = ways[-1].gain - max(_LOST_SHARE * ways[-1].gain, _LOST_NATS)
    slots = next(way.slots for way in ways if way.gain >= enough)
    totals = np.bincount(slots, curvature)
    means = np.bincount(slots, curvature * term.points[:, 0]) / np.where(totals > 0, totals, 1)
    return np.asarray(means[slots, None])
