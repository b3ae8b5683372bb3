"""Three-way decisions about a round's candidates, on ever larger samples of rows.

This is a race, as in Maron and Moore's. A measure is a mean over rows, so some rows, each with its
whole neighborhood, estimate it without bias. A candidate that clearly trails is rejected for the
round, and the others are deferred to twice the rows. Those that are left get their exact values.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..measures.objective import BATCHES

#: The rows of the first sample. With half as many, few candidates trailed clearly.
_FIRST_ROWS = 8 * BATCHES
#: The last sample has at most this share of the rows, which bounds the time lost on a tie.
_LARGEST_SHARE = 0.26
#: The paired standard errors by which a rejected candidate trails. A measure that few rows move
#: cannot pass this bar before seven batches have such a row.
_BEHIND = 3.0

#: Takes candidates and a number of rows. Returns batches x criteria x candidates.
Merits = Callable[[np.ndarray, int], np.ndarray]


class Race(NamedTuple):
    """Per candidate."""

    is_left: np.ndarray
    estimates: np.ndarray  #: of the first criterion, as a lead on the last leader
    rows: np.ndarray  #: on how many rows it was last scored


def is_worth_a_race(n_rows: int, n_candidates: int) -> bool:
    return n_candidates > 1 and n_rows >= _FIRST_ROWS / _LARGEST_SHARE


def race(candidates: np.ndarray, merits_of: Merits, n_rows: int) -> Race:
    """Leave the candidates that may lead by any of the criteria."""
    is_left = np.ones(len(candidates), bool)
    estimates = np.zeros(len(candidates))
    rows = np.zeros(len(candidates), int)
    size = _FIRST_ROWS
    while size <= _LARGEST_SHARE * n_rows and np.count_nonzero(is_left) > 1:
        places = np.flatnonzero(is_left)
        merits = merits_of(candidates[places], size)
        leaders = merits.mean(axis=0).argmax(axis=1)
        leads = merits - np.take_along_axis(merits, leaders[None, :, None], axis=2)
        means = leads.mean(axis=0)
        errors = leads.std(axis=0, ddof=1) * np.sqrt((1 - size / n_rows) / len(leads))
        is_left[places] = (means + _BEHIND * errors >= 0).any(axis=0)
        estimates[places] = means[0]
        rows[places] = size
        size *= 2
    return Race(is_left, estimates, rows)
