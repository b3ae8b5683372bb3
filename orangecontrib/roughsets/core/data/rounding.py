"""Thresholds that people can remember."""

from collections.abc import Iterator

import numpy as np

#: In seconds: a day, an hour, a quarter of one and a minute.
_CLOCK_STEPS = 86_400, 3_600, 900, 60


def round_steps(largest: float, is_time: bool) -> Iterator[tuple[float, float]]:
    """Yield ever finer steps as fractions, since 3 / 10 is the number 0.3 and 3 * 0.1 is not."""
    if is_time:
        yield from ((step, 1) for step in _CLOCK_STEPS)
    top = 1 if is_time else int(np.log10(max(largest, 1e-280))) + 1
    for exponent in range(min(top, 307), top - 16, -1):
        for digit in (10, 5):
            power = 10.0 ** abs(exponent - 1)
            yield (digit * power, 1) if exponent > 0 else (digit, power)


def roundest(inside: np.ndarray, outside: np.ndarray, is_time: bool = False) -> np.ndarray:
    """Return the roundest numbers from `inside` up to, but without, `outside`.

    In a gap that is wide for its step, a number must lie in the middle half, as new rows will
    fall into the gap from both sides.
    """
    low = np.minimum(inside, outside)
    high = np.maximum(inside, outside)
    middle = low / 2 + high / 2  # halved first, so that no sum overflows
    half = high / 2 - low / 2
    cuts = np.array(inside, float)
    is_open = np.ones(np.shape(inside), bool)
    with np.errstate(all="ignore"):
        for above, below in round_steps(max(abs(low).max(), abs(high).max()), is_time):
            cut = np.round(middle / above * below) * above / below + 0.0  # never -0.0
            cut = np.where(cut == outside, inside, cut)
            is_round = np.round(cut / above * below) * above / below == cut
            fits = is_open & is_round & (low <= cut) & (cut <= high)
            is_narrow = 2 * half <= above / below * np.where(cut == inside, 1 + 1e-6, 0.5)
            fits &= is_narrow | (abs(cut - middle) <= half / 2)
            cuts[fits] = cut[fits]
            is_open &= ~fits
            if not is_open.any():
                break
    return cuts
