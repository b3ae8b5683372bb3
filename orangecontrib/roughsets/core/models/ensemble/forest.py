"""Members that are fully grown trees, each on attributes drawn by importance."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ....stored import stored
from ...evaluation.splits import sample_rows
from ...runtime.progress import Watch
from ..trees import Trees, grown_tree
from .inputs import EncodedRows, TrainingTable

#: A tree sees so many rows at most, so that it ends within a second.
TREE_ROWS = 40_000
#: A split tries so many times the root of the number of terms. The usual 1 lost to noise columns.
BREADTH = 1.5
#: A tree that takes the best cuts sees this share of the rows, or all such trees would be alike.
GREEDY_SHARE = 0.85
#: A reduct has so many times the root of the attributes, which leaves each split a choice. It has
#: at most this share of them, so that the trees differ, and at least so many, so that they can fit.
ROOTS_A_REDUCT = 4
LONGEST = 0.75
SHORTEST = 3


@stored("forest", version=2)
@dataclass(frozen=True, eq=False)
class Forest:
    trees: Trees

    def predict(self, rows: EncodedRows) -> np.ndarray:
        return self.trees.means(rows.tamed)


def draw_reduct(
    importances: np.ndarray, is_kept: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Return the kept attributes and some others, each with a chance by its importance."""
    n_attributes = len(importances)
    size = round(min(LONGEST * n_attributes, ROOTS_A_REDUCT * n_attributes**0.5))
    size = max(size, SHORTEST, is_kept.sum() + 1)
    # The first to arrive in a race of exponential waits are a weighted draw without replacement.
    waits = random.exponential(size=n_attributes) / (importances + 1e-12)
    return np.argsort(np.where(is_kept, -1, waits))[:size]


def grow_forest(
    table: TrainingTable,
    reducts: list[np.ndarray],
    is_greedy: bool,
    random: np.random.Generator,
    watch: Watch,
) -> Forest:
    """Greedy trees take the best cut of an attribute, and the others a random one."""
    trees = []
    for attributes in reducts:
        watch()
        terms = table.terms_of(attributes)
        fitted = _grow(table, terms, is_greedy, random)
        trees.append(Trees.of(fitted, terms, table.decision.width))
    return Forest(Trees.joined(trees))


def tree_importances(
    table: TrainingTable,
    attributes: np.ndarray,
    n_trees: int,
    random: np.random.Generator,
    watch: Watch,
) -> np.ndarray:
    """Return each attribute's share of what trees on all the given ones gain by their splits."""
    terms = table.terms_of(attributes)
    gains = np.zeros(len(table.owners))
    for _ in range(n_trees):
        watch()
        gains[terms] += _grow(table, terms, False, random).feature_importances_
    return table.by_attribute(gains)


def _grow(
    table: TrainingTable, terms: np.ndarray, is_greedy: bool, random: np.random.Generator
) -> Any:
    size = round(GREEDY_SHARE * len(table.weights)) if is_greedy else TREE_ROWS
    rows = sample_rows(table.system.labels, size, random)
    return grown_tree(
        table.rows.tamed[:, terms][rows],
        table.decision.answers[rows],
        table.weights[rows],
        table.decision.by_class,
        splitter="best" if is_greedy else "random",
        max_features=min(round(BREADTH * len(terms) ** 0.5), len(terms)),
        random_state=int(random.integers(2**31)),
    )
