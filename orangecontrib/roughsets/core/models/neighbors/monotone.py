"""Classifies a row by the training rows that it dominates, and by those that dominate it."""

import numpy as np

from ...data.system import DecisionSystem
from ...exact.relations.cones.bits import Ranks
from ...runtime.threads import Threads


def classify_by_cones(
    system: DecisionSystem, directions: np.ndarray, values: np.ndarray, threads: Threads
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the median classes, the probabilities, and which rows no training row compares with.

    Worse rows of a class or a better one speak for "at least" it, and better rows of a lower class
    against. As a row improves, the first can only grow and the second only shrink.
    """
    cells = np.concatenate([system.values, values]).T
    cells = np.where(
        (directions * system.levels != 0)[:, None] & (cells >= system.levels[:, None]),
        np.nan,
        cells,
    )
    codes = np.array([np.unique(x, return_inverse=True)[1] for x in cells])
    ranks = Ranks(
        np.where(np.isnan(cells), np.nan, codes), directions, system.labels, system.weights, threads
    )
    rows, columns = len(system.labels) + np.arange(len(values)), range(len(cells))
    counts = np.empty((2, len(values), len(system.classes)))
    with threads.turn():
        for label in range(len(system.classes)):
            others = np.flatnonzero(system.labels == label)
            for side, sign in enumerate((-1, 1)):
                counts[side, :, label] = ranks.weigh(columns, sign, rows, others, rows + np.inf)
    worse, better = counts + system.class_weights / len(system.labels)
    pro, contra = worse[:, ::-1].cumsum(axis=1)[:, ::-1], better.cumsum(axis=1) - better
    at_least = pro / (pro + contra)
    labels = (at_least[:, 1:] > 0.5 + 1e-12).sum(axis=1)
    return labels, -np.diff(at_least, append=0).clip(None, 0), counts.sum(axis=(0, 2)) == 0
