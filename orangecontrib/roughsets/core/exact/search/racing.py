"""Three-way decisions on ever larger samples of rows.

This is a race, as in Maron and Moore's. A measure is a mean over rows, so some rows, each with its
whole neighborhood, estimate it without bias. A candidate that clearly trails is rejected for the
round, and the others are deferred to twice the rows.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..measures.objective import BATCHES

#: The rows of the first sample. With half as many, few candidates trailed clearly.
_FIRST_ROWS = 8 * BATCHES
#: The last sample has at most this share of the rows, which bounds the time lost on a tie.
_LARGEST_SHARE = 0.13
#: The paired standard errors by which a rejected candidate trails. A measure that few rows move
#: cannot pass this bar before seven batches have such a row.
_BEHIND = 3.0

#: Takes candidates and a number of rows. Returns batches x criteria x candidates.
Merits = Callable[[np.ndarray, int], np.ndarray]


class Race(NamedTuple):
    """Per candidate. Leads are by the first criterion, and on the leader of its last sample."""

    is_left: np.ndarray
    leads: np.ndarray
    margins: np.ndarray  #: by how much more it may truly lead
    rows: np.ndarray  #: on how many rows it was last scored


def sample_sizes(n_rows: int) -> Iterator[int]:
    size = _FIRST_ROWS
    while size <= _LARGEST_SHARE * n_rows:
        yield size
        size *= 2


def has_samples(n_rows: int) -> bool:
    return any(sample_sizes(n_rows))


def mean_and_margin(batches: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Estimate a difference on all rows from the batches of a sample of this share of them."""
    error = batches.std(axis=0, ddof=1) * np.sqrt((1 - share) / len(batches))
    return batches.mean(axis=0), _BEHIND * error


def race(candidates: np.ndarray, merits_of: Merits, n_rows: int) -> Race:
    """Leave the candidates that may lead by any of the criteria."""
    n = len(candidates)
    found = Race(np.ones(n, bool), np.zeros(n), np.zeros(n), np.zeros(n, int))
    for size in sample_sizes(n_rows):
        places = np.flatnonzero(found.is_left)
        merits = merits_of(candidates[places], size)
        leaders = merits.mean(axis=0).argmax(axis=1)
        differences = merits - np.take_along_axis(merits, leaders[None, :, None], axis=2)
        leads, margins = mean_and_margin(differences, size / n_rows)
        found.is_left[places] = (leads + margins >= 0).any(axis=0)
        found.leads[places] = leads[0]
        found.margins[places] = margins[0]
        found.rows[places] = size
        if np.count_nonzero(found.is_left) == 1:
            break
    return found
