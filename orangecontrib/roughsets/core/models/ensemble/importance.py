"""Which attributes members read, and how much each matters."""

import numpy as np

from ...runtime.progress import Watch
from .forest import tree_importances
from .inputs import TrainingTable

#: Of a wider table, only as many attributes as there are rows take part, within these bounds.
FEWEST_SCREENED, MOST_SCREENED = 300, 1_000
#: Trees that see all attributes, and only serve to weigh them.
SCOUTS = 16
#: A ridge regression's penalty, for each term. It spreads importance over attributes that overlap.
RIDGE = 2.0


def screened(table: TrainingTable, is_kept: np.ndarray) -> np.ndarray:
    """Return the attributes that take part: of very many, those that tell most by themselves."""
    most = np.clip(len(table.weights), FEWEST_SCREENED, MOST_SCREENED)
    if len(is_kept) <= most:
        return np.arange(len(is_kept))
    terms = table.rows.tamed - table.rows.tamed.mean(axis=0)
    targets = (table.decision.vectors - table.decision.guess) * table.weights[:, None]
    explained = ((terms.T @ targets) ** 2).sum(axis=1) / ((terms**2).sum(axis=0) + 1e-9)
    strengths = np.zeros(len(is_kept))
    np.maximum.at(strengths, table.owners, explained)
    strengths[is_kept] = np.inf
    return np.sort(np.argsort(-strengths, kind="stable")[: max(most, is_kept.sum())])


def steady_importances(
    table: TrainingTable, attributes: np.ndarray, random: np.random.Generator, watch: Watch
) -> np.ndarray:
    """Return shares by random trees and a regression, which on few rows are steadier than gains."""
    by_trees = tree_importances(table, attributes, SCOUTS, random, watch)
    terms = table.terms_of(attributes)
    x = table.rows.standardized[:, terms].astype(float)
    x -= x.mean(axis=0)
    weighted = x.T * table.weights
    targets = table.decision.vectors - table.decision.guess
    slopes = np.linalg.solve(
        weighted @ x + RIDGE * len(terms) * np.eye(len(terms)), weighted @ targets
    )
    effects = np.zeros(len(table.owners))
    effects[terms] = np.linalg.norm(slopes, axis=1) * x.std(axis=0)
    return (by_trees + table.by_attribute(effects)) / 2


def leading(importances: np.ndarray, share: float, is_kept: np.ndarray) -> np.ndarray:
    """Return the kept attributes, and the fewest that have a share of all importance."""
    order = np.argsort(-importances, kind="stable")
    count = importances[order].cumsum().searchsorted(share * importances.sum()) + 1
    return np.union1d(order[:count], np.flatnonzero(is_kept))
