"""Target encoding: a category as the mean decision of the rows that have it.

scikit-learn's `TargetEncoder` gives the same means, but holds out single rows. A row would then be
rated by its own copies, or by other rows of its person, and a model would trust that too much.
"""

import numpy as np

#: A row is rated by the rows in the other folds.
FOLDS = 5
#: The mean of all rows counts as this many rows of every category.
PRIOR = 3
#: The rates of this many classes, the largest, stand in for a category.
RATED_CLASSES = 8


def rated_parts(answers: np.ndarray, are_classes: bool) -> np.ndarray:
    """Return the decision as rows x the parts whose means are taken."""
    if not are_classes:
        return answers[:, None]
    classes, counts = np.unique(answers, return_counts=True)
    n_rated = 1 if len(classes) == 2 else RATED_CLASSES
    largest = classes[np.argsort(-counts, kind="stable")[:n_rated]]
    return np.asarray(answers[:, None] == largest, float)


def rates(
    codes: np.ndarray, size: int, targets: np.ndarray, units: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the means of `targets` per category, and per row.

    A row gets the means of other units only, or a learner would trust them too much.
    """
    prior = PRIOR * targets.mean(axis=0)

    def means(rows: np.ndarray) -> np.ndarray:
        sums = np.column_stack([np.bincount(codes[rows], y, size) for y in targets[rows].T])
        return np.asarray((sums + prior) / (np.bincount(codes[rows], None, size) + PRIOR)[:, None])

    folds = np.random.default_rng(0).permutation(units.max() + 1)[units] % FOLDS
    by_row = np.empty_like(targets)
    for fold in range(FOLDS):
        by_row[folds == fold] = means(folds != fold)[codes[folds == fold]]
    return means(folds >= 0), by_row
