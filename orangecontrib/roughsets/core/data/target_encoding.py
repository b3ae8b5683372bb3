"""Target encoding: a category as the mean decision of the rows that have it.

scikit-learn's `TargetEncoder` gives the same means, but before version 1.9 it can only hold out
single rows. A row's own copies, or other rows of its person, would then leak its decision.
"""

import numpy as np

#: A training row is encoded by the rows in the other folds.
FOLDS = 5
#: The mean of all rows counts as this many rows of every category.
PRIOR = 3
#: The shares of this many classes, the largest, stand in for a category.
ENCODED_CLASSES = 8


def targets_of(answers: np.ndarray, are_classes: bool) -> np.ndarray:
    """Return the decision as rows x the targets whose means are taken."""
    if not are_classes:
        return answers[:, None]
    classes, counts = np.unique(answers, return_counts=True)
    n_encoded = 1 if len(classes) == 2 else ENCODED_CLASSES
    largest = classes[np.argsort(-counts, kind="stable")[:n_encoded]]
    return np.asarray(answers[:, None] == largest, float)


def target_means(
    cells: np.ndarray, n_categories: int, targets: np.ndarray, units: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return a table of means for each target, and rows x targets: the means of other units.

    A table has the categories, then "unseen" and "missing".
    """
    size = n_categories + 2
    codes = places_in_table(cells, size)
    prior = PRIOR * targets.mean(axis=0)[:, None]

    def tables(rows: np.ndarray) -> np.ndarray:
        sums = np.array([np.bincount(codes[rows], y, size) for y in targets[rows].T])
        return np.asarray((sums + prior) / (np.bincount(codes[rows], None, size) + PRIOR))

    folds = np.random.default_rng(0).permutation(units.max() + 1)[units] % FOLDS
    by_row = np.empty_like(targets)
    for fold in range(FOLDS):
        by_row[folds == fold] = tables(folds != fold).T[codes[folds == fold]]
    return tables(folds >= 0), by_row


def places_in_table(cells: np.ndarray, size: int) -> np.ndarray:
    return np.nan_to_num(cells.clip(max=size - 2), nan=size - 1).astype(int)
