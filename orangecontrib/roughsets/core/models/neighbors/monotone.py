"""Classifies a row by the training rows that it dominates, and by those that dominate it."""

import numpy as np

from ...data.special_codes import amounts
from ...data.system import DecisionSystem
from ...exact.relations.cones.bits import Ranks
from ...exact.relations.sums import SHARE_SLACK
from ...runtime.threads import Threads


def classify_by_cones(
    system: DecisionSystem, directions: np.ndarray, values: np.ndarray, threads: Threads
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the median classes, the probabilities, and which rows no training row compares with.

    Worse rows of a class or a better one speak for "at least" it, and better rows of a lower class
    against. As a row improves, the first can only grow and the second only shrink.
    """
    ranks = _ranks(system, directions, values, threads)
    new_rows = len(system.labels) + np.arange(len(values))
    worse = _cone_by_class(system, ranks, -1, new_rows, threads)
    better = _cone_by_class(system, ranks, 1, new_rows, threads)
    lonely = (worse + better).sum(axis=1) == 0

    prior = system.class_weights / len(system.labels)  # one average row, spread over the classes
    worse += prior
    better += prior
    pro = worse[:, ::-1].cumsum(axis=1)[:, ::-1]
    contra = better.cumsum(axis=1) - better
    at_least = pro / (pro + contra)
    labels = (at_least[:, 1:] > 0.5 + SHARE_SLACK).sum(axis=1)
    probabilities = -np.diff(at_least, append=0).clip(None, 0)
    return labels, probabilities, lonely


def _ranks(
    system: DecisionSystem, directions: np.ndarray, values: np.ndarray, threads: Threads
) -> Ranks:
    """Rank the training rows and the new ones together."""
    cells = amounts(np.concatenate([system.values, values]), system.special_codes)
    is_ordered_category = (directions != 0) & (system.levels > 0)
    cells[is_ordered_category & (cells >= system.levels)] = np.nan  # an unseen one has no place
    codes = np.array([np.unique(column, return_inverse=True)[1] for column in cells.T])
    ranks = np.where(np.isnan(cells.T), np.nan, codes)
    return Ranks(ranks, directions, system.labels, system.weights, threads)


def _cone_by_class(
    system: DecisionSystem, ranks: Ranks, sign: int, rows: np.ndarray, threads: Threads
) -> np.ndarray:
    """Return rows x classes: the training rows that dominate each, or at sign -1 are dominated."""
    columns = range(len(system.names))
    never_enough = np.full(len(rows), np.inf)
    counts = np.empty((len(rows), len(system.classes)))
    with threads.turn():
        for label in range(len(system.classes)):
            members = np.flatnonzero(system.labels == label)
            counts[:, label] = ranks.weigh(columns, sign, rows, members, never_enough)
    return counts
