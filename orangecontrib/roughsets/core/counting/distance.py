"""Distances from one row to eight rows or boxes. Euclidean ones stay squared."""

from typing import Any

import numpy as np

from ..granulation import METRICS, REACH
from . import lanes
from .jit import inline
from .lanes import WIDTH

EUCLIDEAN, CHEBYSHEV = METRICS.index("euclidean"), METRICS.index("chebyshev")


@inline
def limit_of(metric: int) -> float:
    return REACH * REACH if metric == EUCLIDEAN else REACH


@inline
def _extend(distance: Any, gap: Any, metric: int) -> Any:
    """Take one more dimension in, given a gap that is neither negative nor NaN."""
    if metric == EUCLIDEAN:
        return lanes.add(distance, lanes.multiply(gap, gap))
    if metric == CHEBYSHEV:
        return lanes.greater(distance, gap)
    return lanes.add(distance, gap)


@inline
def to_points(point: np.ndarray, points: np.ndarray, group: int, metric: int, limit: Any) -> Any:
    """Return the distances to a group of rows, or lower bounds once all are beyond the limit."""
    distance = zero = lanes.spread(0.0)
    at = group * len(point) * WIDTH
    for d in range(len(point)):
        gap = lanes.subtract(lanes.load(points, at + d * WIDTH), lanes.spread(point[d]))
        distance = _extend(distance, lanes.greater(lanes.absolute(gap), zero), metric)
        if d & 7 == 7 and not lanes.within(distance, limit):
            break
    return distance


@inline
def to_boxes(
    point: np.ndarray, low: np.ndarray, high: np.ndarray, group: int, metric: int, limit: Any
) -> Any:
    """Return the distances to the nearest corners of a group of boxes."""
    distance = zero = lanes.spread(0.0)
    at = group * len(point) * WIDTH
    for d in range(len(point)):
        x = lanes.spread(point[d])
        below = lanes.subtract(lanes.load(low, at + d * WIDTH), x)
        above = lanes.subtract(x, lanes.load(high, at + d * WIDTH))
        distance = _extend(distance, lanes.greater(lanes.greater(below, above), zero), metric)
        if d & 7 == 7 and not lanes.within(distance, limit):
            break
    return distance


@inline
def across_boxes(
    point: np.ndarray, low: np.ndarray, high: np.ndarray, group: int, metric: int, limit: Any
) -> Any:
    """Return the distances to their farthest corners."""
    distance = zero = lanes.spread(0.0)
    at = group * len(point) * WIDTH
    for d in range(len(point)):
        x = lanes.spread(point[d])
        below = lanes.subtract(x, lanes.load(low, at + d * WIDTH))
        above = lanes.subtract(lanes.load(high, at + d * WIDTH), x)
        distance = _extend(distance, lanes.greater(lanes.greater(below, above), zero), metric)
        if d & 3 == 3 and not lanes.within(distance, limit):
            break
    return distance
