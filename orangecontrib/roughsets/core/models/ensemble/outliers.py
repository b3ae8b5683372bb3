"""Finds a numeric decision that must be a slip, since it alone would bend every member."""

import numpy as np

#: A slip lies so many times the whole range of the other rows beyond them. The largest of many
#: log-normal claims, with a deviation of 2 in their logarithm, does so in under one table of 1,000.
FAR = 100
#: With fewer distinct values, as under a rare amount, their range says too little.
FEWEST_VALUES = 20


def lone_far_rows(numbers: np.ndarray) -> list[int]:
    """Return the row with the least value, or with the greatest, if it is far from all others."""
    if len(np.unique(numbers)) <= FEWEST_VALUES:
        return []
    halves = np.sort(numbers) / 2  # so that differences cannot overflow
    rest = halves[-2] - halves[1]
    gaps = {numbers.argmin(): halves[1] - halves[0], numbers.argmax(): halves[-1] - halves[-2]}
    return [int(row) for row, gap in gaps.items() if gap / FAR > rest]
