"""The passes over the rows. `codes` hold each row's granule, and `sums` have a row a granule."""

import numpy as np

from ..runtime.compiled.jit import kernel, loose_kernel

#: A column's outer granules hold this share of its rows each, since its ends often act apart.
_OUTER = 0.01


@kernel
def find_cuts(
    ordered: np.ndarray, n_ranges: int, cuts: np.ndarray, centers: np.ndarray, n_cuts: np.ndarray
) -> None:
    """Cut sorted columns, with NaN last, between values into ranges of about equal rows.

    A value counts for one range at most, so that an amount which is mostly 0 keeps the rest.
    """
    for column in range(len(ordered)):
        x = ordered[column]
        n_known = len(x)
        while n_known and np.isnan(x[n_known - 1]):
            n_known -= 1
        most = n_known / n_ranges
        total = 0.0
        start = 0
        for row in range(1, n_known + 1):
            if row == n_known or x[row] != x[start]:
                total += min(row - start, most)
                start = row

        outer = max(_OUTER * n_known, 10.0)  # fewer rows than ten would tell nothing
        count = 0
        passed = 0.0
        start = 0
        range_start = 0
        reached = 0
        for row in range(1, n_known):
            if x[row] == x[start]:
                continue
            before = int(passed * n_ranges / total + 1e-9)
            passed += min(row - start, most)
            ends_range = int(passed * n_ranges / total + 1e-9) > before
            ends_outer = outer < most / 2 and (
                start < outer <= row or start < n_known - outer <= row
            )
            reached = min(row + int(np.ceil(most)) - 1, n_known - 1)
            precedes_tie = row + most <= n_known and x[reached] == x[row]
            if (ends_range or ends_outer or precedes_tie) and count < cuts.shape[1]:
                middle = x[row - 1] / 2 + x[row] / 2
                cuts[column, count] = middle if middle > x[row - 1] else x[row]
                centers[column, count] = x[(range_start + row) // 2]
                count += 1
                range_start = row
            start = row
        if n_known:
            centers[column, count] = x[(range_start + n_known) // 2]
        n_cuts[column] = count


@kernel
def place(
    values: np.ndarray,
    cuts: np.ndarray,
    levels: np.ndarray,
    sizes: np.ndarray,
    scratch: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Fill in columns x rows. Counting the cuts below a tile of cells beats searching for each."""
    cells = scratch[0]
    counts = scratch[1]
    for first in range(0, len(values), len(cells)):
        n_rows = min(len(cells), len(values) - first)
        for column in range(len(sizes)):
            missing = sizes[column] - 1
            for i in range(n_rows):
                cells[i] = values[first + i, column]
                counts[i] = cells[i] if levels[column] else 0
            for cut in cuts[column, : 0 if levels[column] else missing - 1]:
                for i in range(n_rows):
                    counts[i] += 1.0 if cells[i] >= cut else 0.0
            for i in range(n_rows):
                is_known = cells[i] == cells[i] and 0 <= counts[i] < missing
                codes[column, first + i] = int(counts[i]) if is_known else missing


@loose_kernel
def tally(codes: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    """Add each row's values to its granule's sums."""
    width = values.shape[1]
    if width == 2:
        for row in range(len(codes)):
            sums[codes[row], 0] += values[row, 0]
            sums[codes[row], 1] += values[row, 1]
        return
    for row in range(len(codes)):
        code = codes[row]
        for k in range(width):
            sums[code, k] += values[row, k]


@loose_kernel
def advance(
    codes: np.ndarray, step: np.ndarray, scores: np.ndarray, derivatives: np.ndarray
) -> None:
    """Add a granule's step to its rows' scores, and move their gradients along the curvature."""
    width = step.shape[1]
    if width == 1:
        for row in range(len(codes)):
            change = step[codes[row], 0]
            scores[row, 0] += change
            derivatives[row, 0] -= derivatives[row, 1] * change
        return
    for row in range(len(codes)):
        changes = step[codes[row]]
        own_scores = scores[row]
        own_derivatives = derivatives[row]
        for k in range(width):
            own_scores[k] += changes[k]
        curvatures = own_derivatives[width:]
        for k in range(width):
            own_derivatives[k] -= curvatures[k] * changes[k]


@loose_kernel
def tally_pairs(
    codes: np.ndarray,
    firsts: np.ndarray,
    seconds: np.ndarray,
    derivatives: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Sum a gradient and a curvature into pairs x granules of the first x of the second x 2."""
    for pair in range(len(firsts)):
        first = codes[firsts[pair]]
        second = codes[seconds[pair]]
        cells = sums[pair]
        for row in range(len(first)):
            cells[first[row], second[row], 0] += derivatives[row, 0]
            cells[first[row], second[row], 1] += derivatives[row, 1]
