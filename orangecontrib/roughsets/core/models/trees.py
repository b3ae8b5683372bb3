"""Fitted trees as plain arrays, whichever library grew them, so that they open under any version.

They also take about a sixth of scikit-learn's memory, whatever the number of classes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from ...stored import stored
from ..data.target import Decision

#: Regression on the classes' indicators splits as Gini's index does. For this many classes it is
#: quicker, since it skips a classifier's check of the labels.
_MOST_REGRESSED = 3


@stored("tree", version=2)
@dataclass(frozen=True, eq=False)
class Trees:
    """A row goes left if its term is at most the cut. A right child follows its left sibling."""

    roots: np.ndarray
    tested: np.ndarray  #: per node, its term; negative for a leaf
    cuts: np.ndarray
    links: np.ndarray  #: per node, its left child; for a leaf, its row of the values
    #: The leaves' values, as a compressed sparse matrix of rows x `width`.
    starts: np.ndarray
    outputs: np.ndarray
    amounts: np.ndarray
    width: int

    @classmethod
    def of_nodes(
        cls,
        left: np.ndarray,
        right: np.ndarray,
        tested: np.ndarray,
        cuts: np.ndarray,
        leaf_rows: np.ndarray,
        values: np.ndarray,
    ) -> "Trees":
        """Return one tree. A leaf has a negative `left`, and the row `leaf_rows` of the values."""
        is_split = left >= 0
        order = np.zeros(1 + 2 * np.count_nonzero(is_split), int)  # the root, then pairs
        order[1::2] = left[is_split]
        order[2::2] = right[is_split]
        links = np.where(is_split, 2 * is_split.cumsum() - 1, leaf_rows)
        rows, outputs = values.nonzero()
        return cls(
            roots=np.zeros(1, np.int32),
            tested=np.where(is_split, tested, -1)[order].astype(np.int32),
            cuts=cuts[order].astype(np.float32),
            links=links[order].astype(np.int32),
            starts=rows.searchsorted(np.arange(len(values) + 1)).astype(np.int32),
            outputs=outputs.astype(np.int32),
            amounts=values[rows, outputs].astype(np.float32),
            width=values.shape[1],
        )

    @classmethod
    def of(cls, fitted: Any, terms: np.ndarray, width: int) -> "Trees":
        """Return a tree of scikit-learn's, whose features are these of the terms it is given."""
        tree = fitted.tree_
        is_leaf = tree.children_left < 0
        shares = tree.value.reshape(tree.node_count, -1)
        classes = getattr(fitted, "classes_", np.arange(width)).astype(int)
        # The values start with a row for each class, which all pure leaves share.
        is_pure = (np.count_nonzero(shares, axis=1) == 1) & (shares.max(axis=1) == 1)
        is_mixed = is_leaf & ~is_pure
        rows = np.where(is_mixed, width + is_mixed.cumsum() - 1, classes[shares.argmax(axis=1)])
        values = np.eye(width + is_mixed.sum(), width, dtype=np.float32)
        values[width:, classes] = shares[is_mixed]
        # Rounded down, a cut in single precision sends every row the way that it went.
        cuts = tree.threshold.astype(np.float32)
        cuts = np.where(cuts > tree.threshold, just_below(cuts), cuts)
        tested = terms[tree.feature.clip(0)]
        return cls.of_nodes(tree.children_left, tree.children_right, tested, cuts, rows, values)

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        roots, links, starts = [], [], []
        n_nodes = n_rows = n_entries = 0
        for part in parts:
            roots.append(part.roots + n_nodes)
            links.append(part.links + np.where(part.tested >= 0, n_nodes, n_rows))
            starts.append(part.starts[:-1] + n_entries)
            n_nodes += len(part.links)
            n_rows += len(part.starts) - 1
            n_entries += len(part.amounts)
        return cls(
            roots=np.concatenate(roots, dtype=np.int32),
            tested=np.concatenate([part.tested for part in parts]),
            cuts=np.concatenate([part.cuts for part in parts]),
            links=np.concatenate(links, dtype=np.int32),
            starts=np.concatenate([*starts, [n_entries]], dtype=np.int32),
            outputs=np.concatenate([part.outputs for part in parts]),
            amounts=np.concatenate([part.amounts for part in parts]),
            width=parts[0].width,
        )

    def sums(self, terms: np.ndarray) -> np.ndarray:
        """Return rows x outputs: the sum of the leaves that a row reaches."""
        from .tree_walk import add_leaves

        sums = np.zeros((len(terms), self.width))
        nodes = self.roots, self.tested, self.cuts, self.links
        arrays = np.asarray(terms, np.float32), *nodes, self.starts, self.outputs, self.amounts
        add_leaves(*(np.require(array, requirements=["C", "W"]) for array in arrays), sums)
        return sums

    def means(self, terms: np.ndarray) -> np.ndarray:
        """Return rows x the shares of the classes, or x one number."""
        return self.sums(terms) / len(self.roots)

    def predict(self, terms: np.ndarray) -> np.ndarray:
        """Return classes, as the classifier that it was made of."""
        return np.asarray(self.sums(terms).argmax(axis=1), float)


def just_below(cuts: np.ndarray) -> np.ndarray:
    return np.asarray(np.nextafter(np.asarray(cuts, np.float32), np.float32(-np.inf)))


def extra_tree(cells: np.ndarray, decision: Decision, **settings: Any) -> Any:
    """Fit an extremely randomized tree. scikit-learn's checks would take as long as a small fit."""
    is_regressed = decision.width <= _MOST_REGRESSED
    kind = ExtraTreeRegressor if is_regressed else ExtraTreeClassifier
    answers = decision.vectors if is_regressed else decision.slots
    cells = np.asfortranarray(cells, np.float32)
    with config_context(skip_parameter_validation=True):
        return kind(**settings).fit(cells, answers, decision.weights, check_input=False)
