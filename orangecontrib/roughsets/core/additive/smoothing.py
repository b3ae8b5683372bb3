"""A term's points, from the sums of its granules, under a prior whose strength is learned.

`pull` and `curvature` are granules x outputs. Without a prior the points would be their ratio. Each
prior's strength is the one with the greatest marginal likelihood, so a useless term shrinks to 0.
Evidence is that likelihood's logarithm, less the one of no points at all.
"""

from typing import NamedTuple

import numpy as np

#: The priors to choose from, as 1 / variance: deviations from 0.002 to 3, in log odds or in the
#: decision's own deviations. Twice as many changed no score.
_PRECISIONS = np.geomspace(0.002, 3, 10) ** -2.0
#: Keeps a granule without rows from dividing by 0.
_TINY = 1e-9


class Smoothed(NamedTuple):
    points: np.ndarray
    evidence: float


def centered(pull: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """Return the pull without the part that the intercept takes."""
    return np.asarray(pull - curvature * (pull.sum(axis=0) / (curvature.sum(axis=0) + _TINY)))


def smooth_categories(pull: np.ndarray, curvature: np.ndarray) -> Smoothed:
    """The points are independent, so a value with few rows stays near the mean."""
    pull = centered(pull, curvature)
    precisions = _PRECISIONS[:, None, None]
    doubts = curvature + precisions
    evidences = (pull**2 / doubts - np.log(doubts / precisions)).sum(axis=(1, 2)) / 2

    # The intercept has no prior. It takes up what the shrunken points leave.
    shrinking = precisions / doubts
    level_pull = (pull * shrinking).sum(axis=1)
    level_curvature = (curvature * shrinking).sum(axis=1) + _TINY
    levels = level_pull / level_curvature
    free = level_curvature / (curvature.sum(axis=0) + _TINY)
    evidences += (level_pull * levels - np.log(free)).sum(axis=1) / 2

    best = evidences.argmax()
    if evidences[best] <= 0:
        return Smoothed(np.zeros_like(pull), 0.0)
    return Smoothed((pull - curvature * levels[best]) / doubts[best], float(evidences[best]))


def smooth_ranges(pull: np.ndarray, curvature: np.ndarray, centers: np.ndarray) -> Smoothed:
    """The ranges' points are a trend plus a random walk.

    The granules after them, those of special codes and of missing cells, are like categories.
    """
    n_ranges = len(centers)
    known_pull = pull[:n_ranges]
    known_curvature = curvature[:n_ranges]
    points = np.zeros_like(pull)
    evidence = 0.0
    if curvature[n_ranges:].any():
        apart = smooth_categories(
            np.vstack([known_pull.sum(axis=0), pull[n_ranges:]]),
            np.vstack([known_curvature.sum(axis=0), curvature[n_ranges:]]),
        )
        points[:n_ranges] = apart.points[0]
        points[n_ranges:] = apart.points[1:]
        evidence = apart.evidence
    if n_ranges > 1 and known_curvature.any():
        along = _trend_and_walk(known_pull, known_curvature, centers)
        points[:n_ranges] += along.points
        evidence += along.evidence
    return Smoothed(points, evidence)


def _trend_and_walk(pull: np.ndarray, curvature: np.ndarray, centers: np.ndarray) -> Smoothed:
    from .walks import trend_and_walk

    size, n_outputs = pull.shape
    candidates = np.empty((len(_PRECISIONS), n_outputs, size))
    evidences = np.empty(len(_PRECISIONS))
    sums = (np.array(part.T, float, order="C") for part in (pull, curvature))
    scratch = np.empty((n_outputs + 2, size + 1))
    trend_and_walk(*sums, np.array(centers, float), _PRECISIONS, scratch, candidates, evidences)
    best = float(evidences.max())
    if not best > 0:
        return Smoothed(np.zeros((size, n_outputs)), 0.0)
    # Averaging over the strengths keeps a lucky wiggle from deciding alone.
    shares = np.exp(evidences - best)
    points = (shares / shares.sum()) @ candidates.reshape(len(shares), -1)
    return Smoothed(points.reshape(n_outputs, size).T, best)
