"""Whether columns rise or fall with the decision, by Spearman's rank correlation."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

#: The number of rows that show a trend which anyone would notice.
_MOST_ROWS = 20_000
#: No weaker correlation counts as a trend, however many rows prove it.
_NOTICEABLE = 0.1
#: Work stops on a contradiction, so it must be beyond this many standard errors.
_PLAIN_ERRORS = 3


def trend(cells: np.ndarray, decision: np.ndarray, errors: float) -> int:
    """Return 1 or -1 if a column rises or falls with the decision, beyond some standard errors."""
    rows = np.flatnonzero(~np.isnan(cells) & ~np.isnan(decision))
    rows = rows[:: 1 + len(rows) // _MOST_ROWS]
    if len(rows) < 3 or not np.ptp(cells[rows]) or not np.ptp(decision[rows]):
        return 0
    correlation = np.corrcoef(rankdata(cells[rows]), rankdata(decision[rows]))[0, 1]
    is_trend = abs(correlation) >= max(_NOTICEABLE, errors / np.sqrt(len(rows)))
    return int(np.sign(correlation)) if is_trend else 0


def contradicted(values: np.ndarray, directions: Sequence[int], decision: np.ndarray) -> list[int]:
    """Return the columns that run against their direction, if most of those with a trend do.

    That is the sign of a decision whose good end is the other one. `directions` are 1 or -1.
    """
    trends = np.array([trend(cells, decision, _PLAIN_ERRORS) for cells in values.T])
    agreement = trends * np.asarray(directions)
    return np.flatnonzero(agreement < 0).tolist() if agreement.sum() < 0 else []
