"""Distances from one row to eight rows or boxes at once. Euclidean ones stay squared.

`points`, `low` and `high` are the tree's: groups of eight x dimensions x 8, so that one load
fetches a coordinate of a whole group. A NaN coordinate adds nothing.
"""

from typing import Any

import numpy as np

from ....runtime.compiled import vectors
from ....runtime.compiled.jit import inline
from ....runtime.compiled.vectors import WIDTH
from ..granulation import METRICS, REACH

EUCLIDEAN = list(METRICS).index("euclidean")
CHEBYSHEV = list(METRICS).index("chebyshev")


@inline
def limit_of(metric: int) -> float:
    return REACH * REACH if metric == EUCLIDEAN else REACH


@inline
def _extend(distance: Any, gap: Any, metric: int) -> Any:
    """Take one more dimension in, given a gap that is neither negative nor NaN."""
    if metric == EUCLIDEAN:
        return vectors.add(distance, vectors.multiply(gap, gap))
    if metric == CHEBYSHEV:
        return vectors.greater(distance, gap)
    return vectors.add(distance, gap)


@inline
def to_points(point: np.ndarray, points: np.ndarray, group: int, metric: int, limit: Any) -> Any:
    """Return the distances to a group of rows, or lower bounds once all are beyond the limit."""
    zero = vectors.spread(0.0)
    distance = zero
    at = group * len(point) * WIDTH
    for d in range(len(point)):
        gap = vectors.subtract(vectors.load(points, at + d * WIDTH), vectors.spread(point[d]))
        distance = _extend(distance, vectors.greater(vectors.absolute(gap), zero), metric)
        if d & 7 == 7 and not vectors.within(distance, limit):  # asked every eighth dimension
            break
    return distance


@inline
def to_boxes(
    point: np.ndarray, low: np.ndarray, high: np.ndarray, group: int, metric: int, limit: Any
) -> Any:
    """Return the distances to the nearest corners of a group of boxes."""
    zero = vectors.spread(0.0)
    distance = zero
    at = group * len(point) * WIDTH
    for d in range(len(point)):
        x = vectors.spread(point[d])
        below = vectors.subtract(vectors.load(low, at + d * WIDTH), x)
        above = vectors.subtract(x, vectors.load(high, at + d * WIDTH))
        distance = _extend(distance, vectors.greater(vectors.greater(below, above), zero), metric)
        if d & 7 == 7 and not vectors.within(distance, limit):
            break
    return distance


@inline
def across_boxes(
    point: np.ndarray, low: np.ndarray, high: np.ndarray, group: int, metric: int, limit: Any
) -> Any:
    """Return the distances to their farthest corners."""
    zero = vectors.spread(0.0)
    distance = zero
    at = group * len(point) * WIDTH
    for d in range(len(point)):
        x = vectors.spread(point[d])
        below = vectors.subtract(x, vectors.load(low, at + d * WIDTH))
        above = vectors.subtract(vectors.load(high, at + d * WIDTH), x)
        distance = _extend(distance, vectors.greater(vectors.greater(below, above), zero), metric)
        if d & 3 == 3 and not vectors.within(distance, limit):
            break
    return distance
