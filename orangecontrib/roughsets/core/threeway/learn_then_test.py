"""The laxest threshold whose errors are proven to be within a bound.

This is Learn then Test (Angelopoulos, Bates, Candès, Jordan & Lei, 2021), with the fallback
procedure (Wiens, 2003) over thresholds from strict to lax. The level is dealt out to a few starts.
A test that passes hands its level on to the next, and one that fails loses it. So an unlucky error
among the surest rows does not end the search, as it would with a single start.
"""

import numpy as np

from .sample import Side, p_values

#: Each threshold decides this multiple of the cases of the last. In simulations 1.06 decided up to
#: two points fewer, and 1.01 no more.
_STEP = 1.02
#: Starts are at least this factor apart. Closer ones left too little level to each: at 1.4, a
#: sample of 300 rows decided 6% where 2 decided 9%.
_START_GAP = 2
#: The rows that a bound would take are a rough figure, so few thresholds and sizes are tried.
_MOST_TRIED = 200
_GROWTHS = np.geomspace(1.25, 1000, 60)


def fewest_cases(bound: float, level: float) -> float:
    """Return how many cases prove a bound, if none of them is an error."""
    return float(np.log(level) / np.log1p(-bound))


def laxest_proven(side: Side, bound: float, level: float) -> int | None:
    """Return the index of a threshold, or None. It breaks the bound with the chance `level`."""
    cases = np.maximum.accumulate(side.cases)
    total = cases[-1]
    if total < fewest_cases(bound, level):
        return None
    n_starts = _count_starts(total, bound, level)
    first = fewest_cases(bound, level / n_starts)
    n_steps = 2 + int(np.log(total / first) / np.log(_STEP))
    starts = cases.searchsorted(np.geomspace(first, total, n_starts, endpoint=False))
    steps = cases.searchsorted(np.geomspace(first, total, n_steps)[:-1])
    tested = np.unique([*starts, *steps, len(cases) - 1]).clip(max=len(cases) - 1)
    dealt = np.bincount(tested.searchsorted(starts), minlength=len(tested)) * level / n_starts
    chances = p_values(side.errors[tested], side.cases[tested], bound)

    laxest = None
    available = 0.0
    for index, own_level, chance in zip(tested, dealt, chances, strict=True):
        available += own_level
        if chance < available:
            laxest = int(index)
        else:
            available = 0.0
    return laxest


def growth_needed(side: Side, bound: float, level: float) -> float | None:
    """Return how many times the rows would prove a bound, if they erred as these do.

    It is None if even the surest rows err too often. A handful of them may be right by luck, so
    only those count that are a tenth of the answer's class.
    """
    is_enough = side.shares >= 0.1 * (1 - side.blind_error)
    hopeful = np.flatnonzero(is_enough & (side.errors < bound))
    hopeful = hopeful[:: len(hopeful) // _MOST_TRIED + 1]
    for growth in _GROWTHS:
        n_starts = _count_starts(growth * side.cases[-1], bound, level)
        chances = p_values(side.errors[hopeful], growth * side.cases[hopeful], bound)
        if (chances < level / n_starts).any():
            return float(growth)
    return None


def _count_starts(cases: float, bound: float, level: float) -> int:
    return max(1, int(np.log(cases / fewest_cases(bound, level)) / np.log(_START_GAP)))
