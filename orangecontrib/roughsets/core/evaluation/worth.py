"""How many independent cases rows are worth, when they have weights, copies or groups."""

import numpy as np

from ..data.system import DecisionSystem
from .units import units_of


def case_worths(system: DecisionSystem) -> np.ndarray:
    """Return the independent cases that each row of a table with classes counts for.

    By Kish's design effects, unequal weights and rows of a unit that agree prove less. What varies
    inside the units still proves as much as ever.
    """
    units = units_of(system)
    n_fellows = np.bincount(units)[units] - 1
    agreement = _agreement(system, units) if n_fellows.any() else 0.0
    between_units = 1 / (1 + n_fellows * agreement)
    inside_units = 1 - agreement
    weights = system.weights / system.weights.max()
    by_weight = weights * weights.sum() / (weights @ weights)
    return np.asarray(by_weight * np.minimum(1, between_units + inside_units))


def _agreement(system: DecisionSystem, units: np.ndarray) -> float:
    """Return how much more often than by chance two rows of a unit have the same class (kappa)."""

    def pairs(counts: np.ndarray) -> float:
        return float((counts * (counts - 1.0)).sum())

    cells = units * len(system.classes) + system.labels
    _, in_unit_and_class = np.unique(cells, return_counts=True)
    agreeing = pairs(in_unit_and_class) / pairs(np.bincount(units))
    by_chance = ((np.bincount(system.labels) / len(units)) ** 2).sum()
    return float(max(0, (agreeing - by_chance) / (1 - by_chance)))
