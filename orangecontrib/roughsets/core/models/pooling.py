"""Splits a range whose one plain rate would misdescribe some of its rows.

Ranges are joined by their points. Where other columns explain the difference, or few rows have it,
granules with like points may still have very unlike rates.
"""

import numpy as np

#: Two parts of a range differ clearly by this many standard errors. The best of many is tested.
_CLEAR = 3.5
#: They differ widely by this share both of the column's whole span of rates and of the decision's
#: deviation. The halves of a range on a straight line differ by a sixth of the span at most.
_WIDE = 0.3
_MOST_RANGES = 8


def unpooled(
    slots: np.ndarray, granules: np.ndarray, answers: np.ndarray, weights: np.ndarray, ordered: bool
) -> np.ndarray:
    """Return each granule's slot, as `joinings` does, with such ranges split in two and again.

    granules, answers, weights: per row.
    """
    rows = np.bincount(granules, minlength=len(slots))
    weight = np.bincount(granules, weights, len(slots))
    rates = np.bincount(granules, weights * answers, len(slots)) / np.where(rows, weight, 1)
    deviation = float(np.sqrt(np.cov(answers, aweights=weights, ddof=0)))
    slots = slots.copy()
    slot = 0
    while slot < slots[-1] < _MOST_RANGES:
        members = np.flatnonzero((slots == slot) & (rows > 0))
        if not ordered:
            members = members[rates[members].argsort(kind="stable")]
        ranges = np.flatnonzero(np.bincount(slots, rows)[: slots[-1]])
        means = np.bincount(slots, rates * weight)[ranges] / np.bincount(slots, weight)[ranges]
        first = _first_apart(rates[members], rows[members], deviation, means, ordered)
        if first is None:
            slot += 1
            continue
        is_upper = np.isin(np.arange(len(slots)), members[first:])
        if ordered:  # granules without rows go along
            is_upper = (slots == slot) & (np.arange(len(slots)) >= members[first])
        slots[(slots > slot) | is_upper] += 1
    return slots


def _first_apart(
    rates: np.ndarray, rows: np.ndarray, deviation: float, means: np.ndarray, ordered: bool
) -> int | None:
    """Return where the upper part starts at the clearest of the wide splits, if one is clear."""
    if len(rates) < 2 or not deviation:
        return None
    below = rows.cumsum()[:-1]
    above = rows.sum() - below
    lower = (rates * rows).cumsum()[:-1] / below
    upper = (rates @ rows - lower * below) / above
    span = np.fmax(means.max(), np.fmax(lower, upper)) - np.fmin(means.min(), np.fmin(lower, upper))
    gaps = abs(upper - lower)
    z_scores = gaps / (deviation * np.sqrt(1 / below + 1 / above))
    z_scores[gaps < _WIDE * np.fmax(span, deviation)] = 0
    # Sorting categories by their rates makes even noise differ, by about 0.8 of this root.
    bar = _CLEAR if ordered else max(_CLEAR, 1.5 + len(rates) ** 0.5)
    return int(z_scores.argmax()) + 1 if z_scores.max() >= bar else None
