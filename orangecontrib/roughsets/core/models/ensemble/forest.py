"""Members that are extremely randomized trees, each on attributes drawn by importance.

Trees that take the best cuts, beside these, gained at most a tenth of a point.
"""

from dataclasses import dataclass

import numpy as np

from ....stored import stored
from ...evaluation.splits import sample_rows
from ...runtime.progress import Watch
from ..trees import Trees, extra_tree
from .inputs import EncodedRows, TrainingTable

#: A tree sees at most this many rows, so that it ends within a second.
TREE_ROWS = 40_000
#: The terms that a split tries, in square roots of all terms. The usual 1 lost to noise columns.
BREADTH = 1.5
#: A reduct's size, in square roots of all attributes. It leaves each split a choice.
ROOTS_A_REDUCT = 4
#: It has at most this share of the attributes, so that the trees differ.
LONGEST = 0.75
#: With fewer attributes a tree fits too little.
SHORTEST = 3
#: Every attribute also gets this share of the mean importance. Without it, noise that was lucky
#: once would be in every reduct, and get as many votes as the true columns.
EVEN_SHARE = 0.25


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
    chances = importances + EVEN_SHARE * importances.mean() * (importances > 0)
    # The first to arrive in a race of exponential waits are a weighted draw without replacement.
    waits = random.exponential(size=n_attributes) / (chances + 1e-12)
    return np.argsort(np.where(is_kept, -1, waits))[:size]


def grow_forest(
    table: TrainingTable, reducts: list[np.ndarray], random: np.random.Generator, watch: Watch
) -> Forest:
    trees = []
    for attributes in reducts:
        watch()
        terms = table.terms_of(attributes)
        rows = sample_rows(table.system.labels, TREE_ROWS, random)
        tree = extra_tree(
            table.rows.tamed[:, terms][rows],
            table.decision[rows],
            max_features=min(round(BREADTH * len(terms) ** 0.5), len(terms)),
            random_state=int(random.integers(2**31)),
        )
        trees.append(Trees.of(tree, terms, table.decision.width))
    return Forest(Trees.joined(trees))
