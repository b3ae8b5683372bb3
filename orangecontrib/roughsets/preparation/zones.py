"""Time zones. Dates are kept in UTC, but the hour of a case is the one that was written."""

import re
from collections.abc import Sequence

import numpy as np

_OFFSET = re.compile(r":[\d.]+ ?(?:[AP]M )?(?:UTC|GMT)?([-+])(\d\d?):?(\d\d)?\s*$")


def utc_offsets(texts: Sequence[str]) -> np.ndarray:
    """Return the seconds by which each date's zone is ahead of UTC.

    >>> utc_offsets(["2024-03-01T22:15+02:00", "2024-03-01 22:15Z", "2024-03-01"]).tolist()
    [7200.0, 0.0, 0.0]
    """
    offsets = np.zeros(len(texts))
    for i, found in enumerate(map(_OFFSET.search, texts)):
        if found:
            sign, hours, minutes = found.groups()
            offsets[i] = float(f"{sign}1") * (3600 * int(hours) + 60 * int(minutes or 0))
    return offsets


def offsets_name(name: str) -> str:
    """Name the meta in which a file's reader keeps the zones of a column that has several."""
    return f"{name}: hours ahead of UTC"
