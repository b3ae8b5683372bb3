"""The folds of a check."""

from functools import partial

import numpy as np
from sklearn.model_selection import StratifiedKFold

from ..data.system import DecisionSystem
from .splits import Split, enough_of, strict_holdouts
from .units import units_of

#: More held-out units would change no verdict, as long as each class has enough rows among them.
_ENOUGH = 10_000
_ENOUGH_PER_CLASS = 200
#: Fewer folds would say too little about which columns are chosen every time.
_FEWEST_FOLDS = 3


def cross_validation(
    system: DecisionSystem, n_folds: int, seed: int | None, *, by_position: bool = False
) -> list[Split]:
    """Return the splits of a check.

    by_position: where all rows stand alone, make the folds of Orange's Test and Score.
    """
    counts = np.sort(np.bincount(system.labels))
    if not by_position and system.times is None:
        # Rows are compared within their fold, so each fold needs rows of two classes.
        n_folds = max(2, min(n_folds, len(system.labels) - counts[-1], len(system.labels) // 2))
    deal = partial(_deal_by_position, seed) if by_position else None
    splits = strict_holdouts(system, n_folds, np.random.default_rng(seed), deal)
    if splits:
        return splits
    if not system.classes:
        raise ValueError("Too few rows to hold some out. Add rows.")
    if system.times is not None:
        raise ValueError("Too few rows to hold some out: the earlier rows need two classes.")
    where = "" if system.groups is None else ", in different groups"
    raise ValueError(
        f"Too few rows to hold some out: two classes need at least two rows each{where}."
    )


def spared(system: DecisionSystem, splits: list[Split]) -> list[Split]:
    """Return only as many of a large table's splits as a verdict needs."""
    units = units_of(system)
    for_rarest_class = _ENOUGH_PER_CLASS * (units.max() + 1) // np.bincount(system.labels).min()
    return enough_of(splits, units, max(_ENOUGH, for_rarest_class), _FEWEST_FOLDS)


def _deal_by_position(
    seed: int | None, labels: np.ndarray, n_folds: int, _random: np.random.Generator
) -> np.ndarray:
    counts = np.bincount(labels)
    folds = np.full(len(labels), -1)
    rows = np.flatnonzero(counts[labels] > 1)
    if np.count_nonzero(counts > 1) > 1:
        splitter = StratifiedKFold(min(n_folds, counts.max()), shuffle=True, random_state=seed)
        for fold, (_, test) in enumerate(splitter.split(rows, labels[rows])):
            folds[rows[test]] = fold
    return folds
