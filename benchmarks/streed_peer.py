"""STreeD's optimal cost-sensitive trees, which also buy columns case by case."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pystreed import STreeDCostSensitiveClassifier
from pystreed.data import CostSpecifier, FeatureCostSpecifier

from orangecontrib.roughsets.core.data.prices import Tariff
from orangecontrib.roughsets.core.data.system import DecisionSystem
from orangecontrib.roughsets.core.evaluation.splits import Split
from orangecontrib.roughsets.core.threeway.stages.planning import (
    accuracy,
    answer_weights,
    has_dominant_class,
)

#: The depth of a tree, and the seconds after which the best one so far is taken.
DEPTH = 3
TIME_LIMIT = 1.0
#: It takes yes-or-no features: a number's quartiles, and a category's commonest values.
CUTS = (0.25, 0.5, 0.75)
MOST_VALUES = 6
#: A tree is grown for each of these costs of an error, in prices of all columns.
ERROR_COSTS = (1, 4, 20)


def streed(system: DecisionSystem, tariff: Tariff, split: Split) -> np.ndarray:
    """Return for each cost of an error the mean price and the accuracy of the held-out rows."""
    train, test = split
    questions = list(_questions(system, train))
    columns = np.array([column for column, _ in questions])
    features = np.column_stack([answers for _, answers in questions]).astype(int)
    is_balanced = has_dominant_class(system)
    weights = answer_weights(system.subset(train), is_balanced)
    full_price = tariff.of(range(len(system.names)))
    errors = full_price * weights[:, None] * (1 - np.eye(len(weights)))
    points = []
    for factor in ERROR_COSTS:
        tree = STreeDCostSensitiveClassifier(max_depth=DEPTH, time_limit=TIME_LIMIT)
        costs = CostSpecifier((factor * errors).tolist(), _feature_costs(tariff, columns))
        tree.fit(features[train], system.labels[train], costs)
        root = tree.get_tree()
        prices = [tariff.of(set(columns[_asked(root, row)])) for row in features[test]]
        score = accuracy(system, test, tree.predict(features[test]), is_balanced)
        points.append([np.mean(prices), 100 * score])
    return np.array(points)


def _questions(system: DecisionSystem, train: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield the features, each with its column."""
    for column, x in enumerate(system.values.T):
        known = x[train][~np.isnan(x[train])]
        if system.levels[column]:
            commonest = np.argsort(-np.bincount(known.astype(int)))
            count = 1 if system.levels[column] == 2 else MOST_VALUES
            yield from ((column, x == value) for value in commonest[:count])
        elif len(known):
            yield from ((column, x > cut) for cut in np.unique(np.quantile(known, CUTS)))


def _feature_costs(tariff: Tariff, columns: np.ndarray) -> list[FeatureCostSpecifier]:
    alone = tariff.further(())
    costs = []
    for column in np.unique(columns):
        shared = np.flatnonzero(tariff.users[:, column])
        group = f"shared {shared[0]}" if len(shared) else f"own {column}"
        first, last = np.flatnonzero(columns == column)[[0, -1]]
        costs.append(FeatureCostSpecifier(alone[column], tariff.own[column], group, first, last))
    return costs


def _asked(node: Any, row: np.ndarray) -> list[int]:
    """Return the features on a row's way down a tree."""
    asked = []
    while not node.is_leaf_node():
        asked.append(node.feature)
        node = node.right_child if row[node.feature] else node.left_child
    return asked
