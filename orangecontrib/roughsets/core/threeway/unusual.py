"""Cells of a kind that a promise's labelled rows hardly ever had: missing, or a new category.

A model guesses at such a cell, and nothing has tested that guess. So the row is deferred, unless
it gets the same answer with any usual value in the cell's place.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..data.profile import ColumnProfile
from ..exact.measures.losses import DEFER
from ..explanation.trials import slabs

#: A kind of cell has been tested if this many of the labelled rows, and this share, had it.
_FEWEST_ROWS = 5
_LEAST_SHARE = 0.005
#: Labelled rows that lend their cells. Each costs one more prediction of a row with such a cell.
_DONORS = 16


def unusual_cells(values: np.ndarray, profiles: Sequence[ColumnProfile]) -> np.ndarray:
    found = np.zeros(values.shape, bool)
    for column, profile in enumerate(profiles):
        enough = max(_FEWEST_ROWS, _LEAST_SHARE * profile.n_rows)
        if profile.missing * profile.n_rows < enough:
            found[:, column] = np.isnan(values[:, column])
        # Categories that occurred once tell how often a new one comes (Good and Turing).
        if profile.counts is not None and np.count_nonzero(profile.counts == 1) < enough:
            found[:, column] |= profile.is_unknown(values[:, column])
    return found


def donor_rows(scores: np.ndarray) -> np.ndarray:
    """Return labelled rows from the safest to the riskiest."""
    return np.argsort(scores, kind="stable")[np.linspace(0, len(scores) - 1, _DONORS).astype(int)]


def hangs_on_unusual(
    values: np.ndarray,
    is_unusual: np.ndarray,
    actions: np.ndarray,
    donors: np.ndarray,
    actions_of: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Tell the decided rows that would be decided otherwise with some donor's cells."""
    rows = np.flatnonzero(is_unusual.any(axis=1) & (actions != DEFER))
    found = np.zeros(len(values), bool)
    for slab in slabs(len(rows), donors.size) if len(rows) else ():
        own = rows[slab]
        filled = np.where(is_unusual[own, None], donors, values[own, None])
        others = actions_of(filled.reshape(-1, values.shape[1])).reshape(len(own), -1)
        found[own] = (others != actions[own, None]).any(axis=1)
    return found
