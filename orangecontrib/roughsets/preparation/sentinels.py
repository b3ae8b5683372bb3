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
#: Beside fewer other values, -100 may be one step of a scale.
_LEAST_OTHERS = 10
#: A mark below zero lies so many usual steps below the least value. So -1 beside 0 is a number.
_STEPS_APART = 5
#: A value so many ranges above the others, such as 1e20, is no cap and no fixed claim.
_ABSURD = 1000


def sentinels(columns: Sequence[Column]) -> dict[str, tuple[str, ...]]:
    """Return, by column, the values that lie far from all others and are often repeated.

    A value that is found in one column needs no repeats in the others.
    """
    counts = {column.name: _far_values(column) for column in columns if not column.has_dates}
    found = {text for far in counts.values() for text in far if far[text] >= _LEAST_COUNT}
    marks = {name: tuple(text for text in far if text in found) for name, far in counts.items()}
    return {name: texts for name, texts in marks.items() if texts}


def _far_values(column: Column) -> dict[str, int]:
    """Count the values at either end that lie far out. A real cap is seldom all nines."""
    numbers = column.numbers()
    numbers = numbers[np.isfinite(numbers)]
    if not _may_end_with_a_mark(numbers):  # which spares nearly all columns of a wide table
        return {}
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) < 3:
        return {}
    ends = [0, 1, 2, -3, -2, -1]  # there may be several, as in 997, 998 and 999
    is_suspect = np.zeros(len(values), bool)
    is_suspect[ends] = [_is_customary(value) for value in values[ends]]
    is_suspect[0] |= values[0] < 0
    inner_range = values[-2] - values[1]
    is_suspect[-1] |= 0 < _ABSURD * inner_range < values[-1] - values[-2]
    others = values[~is_suspect]
    if not is_suspect.any() or len(others) < 2:
        return {}
    if np.mean(np.floor(others) % 10 == 9) > 0.5:  # prices such as 199 and 499
        return {}
    suspects = zip(values[is_suspect], counts[is_suspect], strict=True)
    return {number_text(value): int(count) for value, count in suspects if _is_far(value, others)}


def _may_end_with_a_mark(numbers: np.ndarray) -> bool:
    for end in (numbers.min(), numbers.max()) if len(numbers) else ():
        if _is_customary(end) or _is_round_and_negative(end):
            return True
        if np.count_nonzero(numbers == end) >= _LEAST_COUNT:
            return True
    return False


def _is_round_and_negative(value: float) -> bool:
    return value == -1 or (value < 0 and value % 50 == 0)


def _is_customary(value: float) -> bool:
    return bool(_CUSTOMARY.fullmatch(number_text(value)))


def _is_far(value: float, others: np.ndarray) -> bool:
    """Far is further than the others spread. A round mark may also just lie well below zero."""
    if not _is_customary(value) and len(others) < _LEAST_OTHERS:
        return False
    gap = max(others[0] - value, value - others[-1])
    if gap >= np.ptp(others):
        return True
    is_mark = _is_customary(value) or _is_round_and_negative(value)
    is_apart = gap > _STEPS_APART * np.median(np.diff(others))
    return bool(is_mark and is_apart and value < 0 <= others[0])
