"""Finds the best next condition of a rule, from one histogram of each attribute."""

import math

import numpy as np

from ...runtime.compiled.jit import inline, kernel
from .kinds import AT_LEAST, AT_MOST, KNOWN, MISSING, ONE_OF


@inline
def _merit(good: float, bad: float, before: np.ndarray) -> float:
    """Return Quinlan's FOIL gain. A condition must keep a good row and exclude a bad one."""
    if good <= 1e-9 or bad >= before[1] - 1e-9:
        return -np.inf
    return float(good * (math.log(good / (good + bad)) - before[2]))


@inline
def _sort_by_purity(cells: np.ndarray, count: int, sums: np.ndarray) -> None:
    """Shell's sort, since NumPy's would allocate."""
    gap = count // 2
    while gap:
        for i in range(gap, count):
            cell, at = cells[i], i
            purity = sums[cell, 0] / (sums[cell, 0] + sums[cell, 1])
            while at >= gap:
                other = cells[at - gap]
                if sums[other, 0] >= purity * (sums[other, 0] + sums[other, 1]):
                    break
                cells[at], at = other, at - gap
            cells[at] = cell
        gap //= 2


@kernel
def best_condition(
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
    """Try the attributes from `first` to before `last`, and note what beats `best`.

    stakes: per entry of `rows`, its weight: above 0 if it is to be covered, below if excluded.
    caution: how much of a condition's cost, the logarithm of its rivals' number, counts against it.
    sums, cells: room for one attribute's codes. `sums` is zeros, and is left so.
    totals: the good and the bad weight, and the logarithm of the good one's share.
    best: merit, cost, attribute, kind, and two numbers. For a cut they are the codes on either
        side. For a set they count its codes and all that occur, which are listed in `chosen`.
    """
    for a in range(first, last):
        column, size = codes[a], sizes[a]
        for i in range(len(rows)):
            sums[np.uintp(column[np.uintp(rows[i])]), np.uintp(stakes[i] < 0)] += abs(stakes[i])
        count = 0
        for cell in range(size):
            cells[count] = cell
            count += sums[cell, 0] + sums[cell, 1] > 0
        known_good, known_bad = totals[0] - sums[size, 0], totals[1] - sums[size, 1]
        if allowed[a, MISSING] and sums[size, 0] + sums[size, 1] > 0:
            without = _merit(sums[size, 0], sums[size, 1], totals)
            within = _merit(known_good, known_bad, totals)
            if max(without, within) > best[0] + 1e-9:
                best[0], best[1], best[2] = max(without, within), 0.0, a
                best[3] = MISSING if without >= within else KNOWN

        good = bad = cost = 0.0
        if allowed[a, ONE_OF]:
            _sort_by_purity(cells, count, sums)
            taken = 0
            for i in range(count):
                good, bad = good + sums[cells[i], 0], bad + sums[cells[i], 1]
                cost += math.log((count - i) / (i + 1))
                merit = _merit(good, bad, totals) - caution * cost
                if merit > best[0] + 1e-9:
                    best[0], best[1], best[2], best[3], taken = merit, cost, a, ONE_OF, i + 1
            if taken:
                best[4], best[5] = taken, count
                for i in range(count):
                    chosen[i] = cells[i]
        elif count:
            cost = math.log(count)
            for i in range(count + 1):
                below, above = cells[i - 1] if i else -1, cells[i] if i < count else size
                # The best cut has a good row on its inner side, and a bad one on the other.
                for kind in range(AT_LEAST, AT_MOST + 1):
                    inner, outer = (above, below) if kind == AT_LEAST else (below, above)
                    if not (allowed[a, kind] and 0 <= inner < size and sums[inner, 0] > 0):
                        continue
                    if 0 <= outer < size and sums[outer, 1] == 0:
                        continue
                    if kind == AT_LEAST:
                        merit = _merit(known_good - good, max(known_bad - bad, 0.0), totals)
                    else:
                        merit = _merit(good, bad, totals)
                    if merit - caution * cost > best[0] + 1e-9:
                        best[0], best[1], best[2], best[3] = merit - caution * cost, cost, a, kind
                        best[4], best[5] = below, above
                if i < count:
                    good, bad = good + sums[above, 0], bad + sums[above, 1]
        for i in range(count):
            sums[cells[i], 0] = sums[cells[i], 1] = 0.0
        sums[size, 0] = sums[size, 1] = 0.0
