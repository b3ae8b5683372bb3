"""The kernel that smooths a number's points: a trend plus a random walk, for each strength."""

import numpy as np

from ..runtime.compiled.jit import inline, loose_kernel

_TINY = 1e-9


@inline
def _solve(
    curvature: np.ndarray, precision: float, walk: np.ndarray, other: np.ndarray, pivots: np.ndarray
) -> float:
    """Solve the walk's tridiagonal system for two sides, in place (Thomas).

    Return the logarithm of its determinant, less that of an infinitely stiff walk.
    """
    size = len(curvature)
    held = 0.0
    total = 0.0
    ratio = 1.0
    logarithm = 0.0
    for i in range(size):
        held += curvature[i] + _TINY  # by this granule and, through the walk, by those before it
        total += curvature[i] + _TINY
        if i == size - 1:
            pivots[i] = held
            break
        pivots[i] = held + precision
        passed = precision / pivots[i]
        walk[i + 1] += passed * walk[i]
        other[i + 1] += passed * other[i]
        held *= passed
        ratio *= passed
        if ratio < 1e-200:
            logarithm -= np.log(ratio)
            ratio = 1.0
    next_walk = next_other = 0.0
    for i in range(size - 1, -1, -1):
        walk[i] = next_walk = (walk[i] + precision * next_walk) / pivots[i]
        other[i] = next_other = (other[i] + precision * next_other) / pivots[i]
    return float(logarithm + np.log(held / total / ratio))


@loose_kernel
def trend_and_walk(
    pull: np.ndarray,
    curvature: np.ndarray,
    centers: np.ndarray,
    precisions: np.ndarray,
    scratch: np.ndarray,
    points: np.ndarray,
    evidences: np.ndarray,
) -> None:
    """Fill in precisions x outputs x granules, and each precision's evidence.

    pull, curvature: outputs x granules.
    scratch: outputs + 2 rows, each one longer than the granules.
    """
    n_outputs, size = pull.shape
    trend = scratch[n_outputs]
    pivots = scratch[n_outputs + 1]
    for p in range(len(precisions)):
        evidence = surplus = 0.0
        for k in range(n_outputs):
            weights = curvature[k]
            walk = points[p, k]
            rest = scratch[k]
            total = _TINY
            level = 0.0
            middle = 0.0
            for i in range(size):
                total += weights[i]
                level += pull[k, i]
                middle += weights[i] * centers[i]
            level, middle = level / total, middle / total  # the intercept takes these
            for i in range(size):
                trend[i] = centers[i] - middle
                walk[i] = pull[k, i] - weights[i] * level
                rest[i] = weights[i] * trend[i]
            evidence -= _solve(weights, precisions[p], walk, rest, pivots)

            # The trend explains what the walk leaves.
            slope_pull = 0.0
            slope_curvature = _TINY
            for i in range(size):
                own_pull = pull[k, i] - weights[i] * level
                rest[i] = trend[i] - rest[i]
                evidence += walk[i] * own_pull
                slope_pull += rest[i] * own_pull
                slope_curvature += rest[i] * weights[i] * trend[i]
            rest[size] = slope_pull / max(slope_curvature, _TINY)
            surplus += slope_pull * rest[size] / n_outputs

        # The slopes' best prior has a closed form.
        surplus = max(surplus, 1.0)
        evidences[p] = (evidence + n_outputs * (surplus - 1 - np.log(surplus))) / 2
        for k in range(n_outputs):
            slope = (1 - 1 / surplus) * scratch[k, size]
            for i in range(size):
                points[p, k, i] += slope * scratch[k, i]
