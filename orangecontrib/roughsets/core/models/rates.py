"""A category as a number: the mean decision of the rows that have it."""

import numpy as np

FOLDS = 5
#: The mean of all rows counts as so many rows of every category.
PRIOR = 3


def rates(codes: np.ndarray, size: int, decided: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the means of `decided` (rows x parts) per category, and per row.

    A row gets the means of other rows only, or a learner would trust them too much.
    """
    prior = PRIOR * decided.mean(axis=0)

    def means(rows: np.ndarray) -> np.ndarray:
        sums = np.column_stack([np.bincount(codes[rows], y, size) for y in decided[rows].T])
        return np.asarray((sums + prior) / (np.bincount(codes[rows], None, size) + PRIOR)[:, None])

    folds, by_row = np.random.default_rng(0).permutation(len(codes)) % FOLDS, np.empty_like(decided)
    for fold in range(FOLDS):
        by_row[folds == fold] = means(folds != fold)[codes[folds == fold]]
    return means(folds >= 0), by_row
