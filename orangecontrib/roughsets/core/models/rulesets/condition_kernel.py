"""Finds the best next condition of a rule, from one histogram of each attribute."""

import math
from collections.abc import Callable

import numpy as np

from ...runtime.compiled.jit import inline, kernel

#: The kinds of a condition on codes.
AT_LEAST, AT_MOST, ONE_OF, MISSING, KNOWN = range(5)
_OPERATORS = ">=", "<=", "in", "missing", "known"
#: The places in `best`. For a cut, the last two hold the codes on either side of it. For a set,
#: they count its codes and all that occur.
MERIT, COST, COLUMN, KIND, FIRST, SECOND = range(6)
#: Cells read between two chances to cancel.
_CELLS_AT_ONCE = 4_000_000
#: The columns of a histogram and the places in `totals`: the weight to cover, that to exclude,
#: and the logarithm of the first one's share.
_GOOD, _BAD, _LOG_SHARE = range(3)
_SLACK = 1e-9


def best_condition(
    codes: np.ndarray,
    sizes: np.ndarray,
    allowed: np.ndarray,
    rows: np.ndarray,
    stakes: np.ndarray,
    caution: float,
    pause: Callable[[], object],
) -> tuple[int, str, np.ndarray, float] | None:
    """Return the attribute, the operator, which codes pass, and the cost; None if nothing helps.

    sizes: per attribute, its number of codes, which is also the code of a missing cell.
    allowed: attributes x kinds of condition, with `MISSING` for `KNOWN` too.
    stakes: per entry of `rows`, its weight: above 0 if it is to be covered, below if excluded.
    caution: how much of a condition's cost, the logarithm of its rivals' number, counts against it.
    """
    good = np.maximum(stakes, 0).sum()
    bad = good - stakes.sum()
    totals = np.array([good, bad, np.log(good / (good + bad))])
    best = np.full(SECOND + 1, -np.inf)
    sums = np.zeros((sizes.max() + 1, 2))
    cells, chosen = np.empty((2, len(sums)), np.intp)
    step = _CELLS_AT_ONCE // len(rows) + 1
    for first in range(0, len(sizes), step):
        pause()
        last = min(first + step, len(sizes))
        arguments = caution, first, last, sums, cells, totals, best, chosen
        _try_columns(codes, sizes, allowed, rows, stakes, *arguments)
    if best[MERIT] == -np.inf:
        return None

    column, kind, first, second = map(int, best[COLUMN:])
    passes = np.zeros(sizes[column] + 1, bool)
    known = passes[:-1]
    if kind == ONE_OF:
        if 0 < 2 * (second - first) < first:  # it reads better as "none of"
            known[:] = True
            known[chosen[first:second]] = False
        known[chosen[:first]] = True
    elif kind in (AT_LEAST, AT_MOST):
        start = (first + second + 1) // 2
        known[slice(start, None) if kind == AT_LEAST else slice(start)] = True
    else:
        known[:] = kind == KNOWN
        passes[-1] = kind == MISSING
    return column, _OPERATORS[kind], passes, float(best[COST])


@inline
def _foil_gain(good: float, bad: float, totals: np.ndarray) -> float:
    """A condition must keep a good row and exclude a bad one."""
    if good <= _SLACK or bad >= totals[_BAD] - _SLACK:
        return -np.inf
    return float(good * (math.log(good / (good + bad)) - totals[_LOG_SHARE]))


@inline
def _offer(
    best: np.ndarray, merit: float, cost: float, column: int, kind: int, first: int, second: int
) -> bool:
    """Note a condition if it beats the best one, and tell whether it did."""
    if not merit > best[MERIT] + _SLACK:
        return False
    best[MERIT] = merit
    best[COST] = cost
    best[COLUMN] = column
    best[KIND] = kind
    best[FIRST] = first
    best[SECOND] = second
    return True


@inline
def _sort_by_purity(cells: np.ndarray, count: int, sums: np.ndarray) -> None:
    """Shell's sort, since NumPy's would allocate."""
    gap = count // 2
    while gap:
        for i in range(gap, count):
            cell = cells[i]
            purity = sums[cell, _GOOD] / (sums[cell, _GOOD] + sums[cell, _BAD])
            at = i
            while at >= gap:
                other = cells[at - gap]
                if sums[other, _GOOD] >= purity * (sums[other, _GOOD] + sums[other, _BAD]):
                    break
                cells[at] = other
                at -= gap
            cells[at] = cell
        gap //= 2


@inline
def _try_sets(
    column: int,
    cells: np.ndarray,
    count: int,
    sums: np.ndarray,
    totals: np.ndarray,
    caution: float,
    best: np.ndarray,
    chosen: np.ndarray,
) -> None:
    """Try the purest code, the two purest, and so on."""
    _sort_by_purity(cells, count, sums)
    good = bad = cost = 0.0
    is_best = False
    for i in range(count):
        good += sums[cells[i], _GOOD]
        bad += sums[cells[i], _BAD]
        cost += math.log((count - i) / (i + 1))  # adds up to a binomial coefficient's logarithm
        merit = _foil_gain(good, bad, totals) - caution * cost
        is_best |= _offer(best, merit, cost, column, ONE_OF, i + 1, count)
    if is_best:
        for i in range(count):
            chosen[i] = cells[i]


@inline
def _try_cuts(
    column: int,
    size: int,
    allowed: np.ndarray,
    cells: np.ndarray,
    count: int,
    sums: np.ndarray,
    totals: np.ndarray,
    caution: float,
    best: np.ndarray,
) -> None:
    """Try both sides of each gap between two codes, and of those beyond the ends."""
    known_good = totals[_GOOD] - sums[size, _GOOD]
    known_bad = totals[_BAD] - sums[size, _BAD]
    cost = math.log(count)
    good = bad = 0.0  # below the cut
    for i in range(count + 1):
        below = cells[i - 1] if i else -1
        above = cells[i] if i < count else size
        for kind in range(AT_LEAST, AT_MOST + 1):
            inner = above if kind == AT_LEAST else below
            outer = below if kind == AT_LEAST else above
            # The best cut has a good row on its inner side, and a bad one on the other.
            if not (allowed[column, kind] and 0 <= inner < size and sums[inner, _GOOD] > 0):
                continue
            if 0 <= outer < size and sums[outer, _BAD] == 0:
                continue
            if kind == AT_LEAST:
                gain = _foil_gain(known_good - good, max(known_bad - bad, 0.0), totals)
            else:
                gain = _foil_gain(good, bad, totals)
            _offer(best, gain - caution * cost, cost, column, kind, below, above)
        if i < count:
            good += sums[above, _GOOD]
            bad += sums[above, _BAD]


@kernel
def _try_columns(
    codes: np.ndarray,
    sizes: np.ndarray,
    allowed: np.ndarray,
    rows: np.ndarray,
    stakes: np.ndarray,
    caution: float,
    first: int,
    last: int,
    sums: np.ndarray,
    cells: np.ndarray,
    totals: np.ndarray,
    best: np.ndarray,
    chosen: np.ndarray,
) -> None:
    """Try the attributes from `first` to before `last`, and note in `best` what beats it.

    sums, cells: room for one attribute's codes. `sums` is zeros, and is left so.
    chosen: gets the codes of the best set's attribute, the purest first.
    """
    for column in range(first, last):
        own_codes = codes[column]
        size = sizes[column]
        for i in range(len(rows)):
            code = np.uintp(own_codes[np.uintp(rows[i])])
            sums[code, np.uintp(stakes[i] < 0)] += abs(stakes[i])
        count = 0
        for cell in range(size):
            cells[count] = cell
            count += sums[cell, _GOOD] + sums[cell, _BAD] > 0

        good = sums[size, _GOOD]
        bad = sums[size, _BAD]
        if allowed[column, MISSING] and good + bad > 0:
            gain_if_known = _foil_gain(totals[_GOOD] - good, totals[_BAD] - bad, totals)
            _offer(best, _foil_gain(good, bad, totals), 0.0, column, MISSING, 0, 0)
            _offer(best, gain_if_known, 0.0, column, KNOWN, 0, 0)
        if allowed[column, ONE_OF]:
            _try_sets(column, cells, count, sums, totals, caution, best, chosen)
        elif count:
            _try_cuts(column, size, allowed, cells, count, sums, totals, caution, best)

        for i in range(count):
            sums[cells[i], _GOOD] = sums[cells[i], _BAD] = 0.0
        sums[size, _GOOD] = sums[size, _BAD] = 0.0
