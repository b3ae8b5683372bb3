"""The kernels of the permutation test. `shuffles` are rows x shuffles of one contrast."""

import numpy as np

from ...runtime.compiled.jit import kernel, loose_kernel


@kernel
def shuffle(order: np.ndarray, bounds: np.ndarray, draws: np.ndarray, shifts: bool) -> None:
    """Shuffle each stretch of `order` between two bounds, or shift it in a circle."""
    for stretch in range(len(bounds) - 1):
        start = bounds[stretch]
        size = bounds[stretch + 1] - bounds[stretch]
        if shifts:
            offset = int(draws[start] * size)
            for i in range(size):
                order[start + i] = start + i + offset - size * (i + offset >= size)
        else:
            for i in range(start + size - 1, start, -1):
                other = start + int(draws[i] * (i - start + 1))
                order[i], order[other] = order[other], order[i]


@loose_kernel
def chi_squares(
    codes: np.ndarray,
    sizes: np.ndarray,
    n_ranges: np.ndarray,
    shuffles: np.ndarray,
    damping: float,
    counts: np.ndarray,
    sums: np.ndarray,
    statistics: np.ndarray,
    freedoms: np.ndarray,
) -> None:
    """Add up columns x tests x shuffles: for a trend, for quarters, and for all granules.

    `n_ranges` is 0 for a category. The granules after a number's ranges stand outside its order.
    A granule counts for `damping` more rows than it has, so that one rare row proves nothing.
    `counts` and `sums` are scratch, with six more rows than any column has granules.
    """
    n_rows, width = shuffles.shape
    for column in range(len(codes)):
        size = sizes[column]
        for granule in range(size + 6):
            counts[granule] = 0
            for k in range(width):
                sums[granule, k] = 0
        for row in range(n_rows):
            code = codes[column, row]
            counts[code] += 1
            own_sums = sums[code]
            own = shuffles[row]
            for k in range(width):
                own_sums[k] += own[k]

        # After the granules come the quarters, the cells outside the order, and the trend.
        n_known = 0.0
        for granule in range(n_ranges[column]):
            n_known += counts[granule]
        below = 0.0
        spread = 0.0
        trend = sums[size + 5]
        for granule in range(size if n_ranges[column] else 0):
            quarter = size + 4
            place = 0.0
            if granule < n_ranges[column] and counts[granule]:
                rank = (below + counts[granule] / 2) / n_known
                quarter = size + int(4 * rank)
                place = rank - 0.5
            below += counts[granule]
            counts[quarter] += counts[granule]
            spread += counts[granule] * place**2
            for k in range(width):
                sums[quarter, k] += sums[granule, k]
                trend[k] += place * sums[granule, k]
        if spread > 0:
            freedoms[column, 0] += spread / (spread + damping / 4)
            for k in range(width):
                statistics[column, 0, k] += trend[k] ** 2 / (spread + damping / 4)

        for granule in range(size + 5):
            count = counts[granule]
            test = 2 if granule < size else 1
            if count:
                freedoms[column, test] += count / (count + damping) * (1 - count / n_rows)
                own_statistics = statistics[column, test]
                own_sums = sums[granule]
                for k in range(width):
                    own_statistics[k] += own_sums[k] ** 2 / (count + damping)
