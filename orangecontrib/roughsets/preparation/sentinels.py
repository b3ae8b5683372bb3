"""Numbers such as -999 that stand for a missing cell."""

import re
from collections.abc import Sequence

import numpy as np

from .columns import Column
from .spelling import number_text

#: What loggers and questionnaires write: 99, 998, -9, -999.9, 888, and the ends of short integers.
_CUSTOMARY = re.compile(r"-9|-?(9+[789]|88+|77+)(\.9+)?|-?3276[78]|65535")
#: Once or twice it may be a real extreme.
_LEAST_COUNT = 3


def sentinels(columns: Sequence[Column]) -> dict[str, tuple[str, ...]]:
    """Return, by column, the values that lie far from all others and are often repeated.

    A value that is found in one column needs no repeats in the others.
    """
    counts = {column.name: _far_values(column) for column in columns if not column.has_dates}
    found = {text for far in counts.values() for text in far if far[text] >= _LEAST_COUNT}
    marks = {name: tuple(text for text in far if text in found) for name, far in counts.items()}
    return {name: texts for name, texts in marks.items() if texts}


def _far_values(column: Column) -> dict[str, int]:
    """Count the suspect values at either end. A real cap or a fixed claim is seldom all nines."""
    numbers = column.numbers()
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers) or not any(map(_is_suspect, (numbers.min(), numbers.max()))):
        return {}
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) < 3:
        return {}
    ends = [0, 1, 2, -3, -2, -1]  # there may be several, as in 997, 998 and 999
    is_suspect = np.zeros(len(values), bool)
    is_suspect[ends] = [_is_customary(value) for value in values[ends]]
    is_suspect[0] = _is_suspect(values[0])
    others = values[~is_suspect]
    if len(others) < 2 or np.mean(np.floor(others) % 10 == 9) > 0.5:  # such as 199 and 499
        return {}
    suspects = zip(values[is_suspect], counts[is_suspect], strict=True)
    return {number_text(value): int(count) for value, count in suspects if _is_far(value, others)}


def _is_customary(value: float) -> bool:
    return bool(_CUSTOMARY.fullmatch(number_text(value)))


def _is_suspect(value: float) -> bool:
    return _is_customary(value) or (value < 0 and value % 50 == 0)


def _is_far(value: float, others: np.ndarray) -> bool:
    """Far is further than the others spread, or well below zero where nothing else is."""
    if not _is_customary(value) and len(others) < 10:  # -100 may be one step of a scale
        return False
    gap = max(others[0] - value, value - others[-1])
    is_impossible = value < 0 <= others[0] and gap > 5 * np.median(np.diff(others))
    return bool(gap >= np.ptp(others) or is_impossible)
