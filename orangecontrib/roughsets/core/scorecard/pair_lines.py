"""A pair's line on a short card: the rows that are on one side of a cut in both columns."""

import numpy as np

from ..additive.granules import Granules
from ..additive.model import Term
from ..models.ranges import Ranges, main_axis
from .draft import DraftTerm


def best_pair_line(
    pair: Term,
    gradient: np.ndarray,
    curvature: np.ndarray,
    sizes: np.ndarray,
    granules: Granules,
    codes: np.ndarray,
) -> tuple[DraftTerm, float]:
    """Return the line that gains most, and those nats. The sums are the pair's cells x outputs.

    sizes: per cell, its rows as a share of the fewest that a line needs.
    """
    gradient = gradient.reshape(*pair.shape, -1)
    curvature = curvature.reshape(*pair.shape, -1)
    sides = [
        _sides(gradient.swapaxes(0, axis), curvature.swapaxes(0, axis), not granules.levels[column])
        for axis, column in enumerate(pair.columns)
    ]
    inside_gradient = np.tensordot(sides[0], sides[1] @ gradient, 1)
    inside_curvature = np.tensordot(sides[0], sides[1] @ curvature, 1)
    outside_gradient = gradient.sum(axis=(0, 1)) - inside_gradient
    outside_curvature = curvature.sum(axis=(0, 1)) - inside_curvature
    # The 1 is a prior, which keeps a line of a few rows from seeming to gain much.
    gains = inside_gradient**2 / (inside_curvature + 1)
    gains += outside_gradient**2 / (outside_curvature + 1)
    inside_sizes = sides[0] @ sizes.reshape(pair.shape) @ sides[1].T
    is_large = np.minimum(inside_sizes, sizes.sum() - inside_sizes) >= 1 - 1e-9
    gains = np.where(is_large, gains.sum(axis=2) / 2, 0)

    ranges = []
    slots = []
    for axis, place in enumerate(np.unravel_index(gains.argmax(), gains.shape)):
        column = pair.columns[axis]
        is_inside = sides[axis][place][pair.coarse[axis]] > 0
        n_ordered = granules.n_ordered(column)
        is_inside[n_ordered:-1] = False  # a special code is in no pair's line
        by_granule = (is_inside != is_inside[0]).astype(int)
        by_granule[n_ordered:] = 0
        by_granule[-1] = by_granule.max() + 1
        slots.append(int(by_granule[is_inside.argmax()]))
        if granules.levels[column]:
            counts = np.bincount(codes[column], minlength=len(by_granule))
            by_granule[:-1][counts[:-1] == 0] = by_granule[-1] + 1
        ranges.append(Ranges.of(granules, column, by_granule))
    return DraftTerm(tuple(ranges), tuple(slots)), float(gains.max())


def _sides(gradient: np.ndarray, curvature: np.ndarray, is_number: bool) -> np.ndarray:
    """Return sides x coarse granules: all below a cut, all above it, and the missing cells."""
    size = len(gradient) - 1
    places = np.arange(size)
    if not is_number:
        weights = curvature[:-1].reshape(size, -1)
        points = gradient[:-1].reshape(size, -1) / (weights + 1)
        places = main_axis(points, weights).argsort().argsort()
    below = places < np.arange(1, size)[:, None]
    sides = np.zeros((2 * len(below) + 1, size + 1))
    sides[:-1, :-1] = np.vstack([below, ~below])
    sides[-1, -1] = 1
    return sides
