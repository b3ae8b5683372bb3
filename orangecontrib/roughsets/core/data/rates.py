"""A category as a number: the mean decision of the rows that have it."""

import numpy as np

FOLDS = 5
#: The mean of all rows counts as so many rows of every category.
PRIOR = 3
#: The rates of so many classes, the largest, stand in for a category.
RATED_CLASSES = 8


def rated_parts(answers: np.ndarray, are_classes: bool) -> np.ndarray:
    """Return the decision as rows x the parts whose means are taken."""
    if not are_classes:
        return answers[:, None]
    classes, counts = np.unique(answers, return_counts=True)
    rated = 1 if len(classes) == 2 else RATED_CLASSES
    return np.asarray(
        answers[:, None] == classes[np.argsort(-counts, kind="stable")[:rated]], float
    )


def rates(
    codes: np.ndarray, size: int, decided: np.ndarray, units: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the means of `decided` per category, and per row.

    A row gets the means of other units only, or a learner would trust them too much.
    """
    prior = PRIOR * decided.mean(axis=0)

    def means(rows: np.ndarray) -> np.ndarray:
        sums = np.column_stack([np.bincount(codes[rows], y, size) for y in decided[rows].T])
        return np.asarray((sums + prior) / (np.bincount(codes[rows], None, size) + PRIOR)[:, None])

    folds = np.random.default_rng(0).permutation(units.max() + 1)[units] % FOLDS
    by_row = np.empty_like(decided)
    for fold in range(FOLDS):
        by_row[folds == fold] = means(folds != fold)[codes[folds == fold]]
    return means(folds >= 0), by_row
