"""The folds of a check."""

import numpy as np
from sklearn.model_selection import StratifiedKFold

from ..data.system import DecisionSystem
from .splits import Split, holdouts
from .units import units_of

#: More held-out units than the first, with the second of each class, would change no verdict.
_ENOUGH, _ENOUGH_PER_CLASS = 10_000, 200


def cross_validation(system: DecisionSystem, n_folds: int, seed: int | None) -> list[Split]:
    """Return the splits of a check: Test and Score's where all rows stand alone.

    Of a large table it returns only the last few, three at least, that hold out enough.
    """

    def deal(labels: np.ndarray, n_folds: int, _: np.random.Generator) -> np.ndarray:
        counts, folds = np.bincount(labels), np.full(len(labels), -1)
        if (counts > 1).sum() > (len(system.classes) > 0):
            rows = np.flatnonzero(counts[labels] > 1)
            n_folds = min(n_folds, counts.max())
            splitter = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
            for fold, (_, test) in enumerate(splitter.split(rows, labels[rows])):
                folds[rows[test]] = fold
        return folds

    splits = holdouts(system, n_folds, np.random.default_rng(seed), deal)
    if not splits:
        raise ValueError(
            "Too few rows to hold some out: two classes need at least two rows each"
            + ", in different groups" * (system.groups is not None)
            + "."
            if system.classes
            else "Too few rows to hold some out. Add rows."
        )
    units, labels = units_of(system), system.labels
    for count in range(3, len(splits)):
        rows = np.concatenate([test for _, test in splits[-count:]])
        sizes = np.bincount(labels[rows], minlength=labels.max() + 1)
        if sizes.min() >= _ENOUGH_PER_CLASS and len(np.unique(units[rows])) >= _ENOUGH:
            return splits[-count:]
    return splits
