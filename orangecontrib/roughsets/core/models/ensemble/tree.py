"""A fitted tree in a sixth of scikit-learn's memory, whatever the number of classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ....stored import stored


@stored("tree")
@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes are in depth-first order, so a left child is the next node."""

    tested: np.ndarray  #: per node, its term; negative for a leaf
    cuts: np.ndarray
    links: np.ndarray  #: per node, its right child; for a leaf, its row of `said`
    said: csr_array  #: the shares of the classes, or a number. Pure leaves share rows

    @classmethod
    def of(cls, fitted: Any, terms: np.ndarray, width: int) -> "Tree":
        """`terms` are where the tree's features are among those that it will be given."""
        tree = fitted.tree_
        is_leaf = tree.children_left < 0
        values = tree.value[is_leaf, 0]
        slots = getattr(fitted, "classes_", np.zeros(1)).astype(int)
        # `said` starts with a row for each class, to which all pure leaves point.
        is_mixed = (np.count_nonzero(values, axis=1) != 1) | (values.max(axis=1) != 1)
        pure_rows = slots[values.argmax(axis=1)]
        mixed_rows = width + is_mixed.cumsum() - 1
        links = tree.children_right.astype(np.int32)
        links[is_leaf] = np.where(is_mixed, mixed_rows, pure_rows)
        said = np.eye(width + is_mixed.sum(), width, dtype=np.float32)
        said[width:, slots] = values[is_mixed]
        # Rounded down, a cut in single precision sends every row the way that it went.
        cuts = tree.threshold.astype(np.float32)
        cuts = np.where(cuts > tree.threshold, np.nextafter(cuts, np.float32(-np.inf)), cuts)
        tested = np.where(is_leaf, -1, terms[tree.feature.clip(0)]).astype(np.int32)
        return cls(tested, cuts, links, csr_array(said))

    def outputs(self, terms: np.ndarray) -> np.ndarray:
        """Return rows x the shares of the classes, or x one number."""
        from .walk import descend

        leaves = np.empty(len(terms), np.int32)
        arrays = np.asarray(terms, np.float32), self.tested, self.cuts, self.links
        descend(*(np.require(array, requirements=["C", "W"]) for array in arrays), leaves)
        return np.asarray(self.said[leaves].toarray())

    def predict(self, terms: np.ndarray) -> np.ndarray:
        """Return classes, as the classifier that it was made of."""
        return np.asarray(self.outputs(terms).argmax(axis=1), float)
