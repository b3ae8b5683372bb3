"""The kernels of the boosted trees. `bins` are rows x columns.

A tree is complete, and stored as a heap: node i has the children 2i + 1 and 2i + 2. A node that
does not split has the cut `UNCUT`, which sends all rows left, so every row takes as many steps.
"""

import numpy as np

from ...runtime.compiled.jit import kernel, loose_inline, loose_kernel

UNCUT = 255


@loose_inline
def _count(row: np.ndarray, derivatives: np.ndarray, sums: np.ndarray) -> None:
    if len(derivatives) == 2:
        curvature = derivatives[0]
        gradient = derivatives[1]
        for i in range(len(row)):
            place = row[i]
            sums[i, place, 0] += curvature
            sums[i, place, 1] += gradient
    else:
        curvature = derivatives[0]
        first = derivatives[1]
        second = derivatives[2]
        third = derivatives[3]
        for i in range(len(row)):
            place = row[i]
            sums[i, place, 0] += curvature
            sums[i, place, 1] += first
            sums[i, place, 2] += second
            sums[i, place, 3] += third


@loose_inline
def _best_split(
    sums: np.ndarray, sizes: np.ndarray, ridge: float, least_gain: float
) -> tuple[int, int, bool]:
    """Return the place of the best column, its cut, and whether the left side is the lighter."""
    is_wide = sums.shape[2] > 2
    weight = first = second = third = 0.0
    for place in range(sizes[0]):
        weight += sums[0, place, 0]
        first += sums[0, place, 1]
        if is_wide:
            second += sums[0, place, 2]
            third += sums[0, place, 3]
    best = (first**2 + second**2 + third**2) / (weight + ridge) + least_gain
    chosen = 0
    cut = UNCUT
    is_left_lighter = False
    for i in range(len(sizes) if weight > ridge else 0):
        left = left_first = left_second = left_third = 0.0
        for place in range(sizes[i] - 1):
            left += sums[i, place, 0]
            left_first += sums[i, place, 1]
            if is_wide:
                left_second += sums[i, place, 2]
                left_third += sums[i, place, 3]
            on_left = left_first**2 + left_second**2 + left_third**2
            on_right = (first - left_first) ** 2
            on_right += (second - left_second) ** 2 + (third - left_third) ** 2
            left_doubt = left + ridge
            right_doubt = weight - left + ridge
            if on_left * right_doubt + on_right * left_doubt > best * left_doubt * right_doubt:
                best = on_left / left_doubt + on_right / right_doubt
                chosen = i
                cut = place
                is_left_lighter = 2 * left < weight
    return chosen, cut, is_left_lighter


@loose_kernel
def grow(
    bins: np.ndarray,
    sizes: np.ndarray,
    derivatives: np.ndarray,
    ridge: float,
    least_gain: float,
    n_given: int,
    nodes: np.ndarray,
    counted: np.ndarray,
    sums: np.ndarray,
    tested: np.ndarray,
    cuts: np.ndarray,
) -> None:
    """Fill in a tree's `tested` and `cuts`, level by level. The first nodes may be given.

    derivatives: per row its curvature, and one or three gradients.
    nodes, counted, sums: scratch, all 0. Of two children only the lighter is counted, and the other
    is their parent less that one.
    """
    n_nodes = len(cuts)
    first = 0
    flat = sums.reshape(n_nodes, sums.size // n_nodes)
    counted[0] = True
    while first < n_nodes:
        for row in range(len(bins)):
            node = nodes[row]
            if first:
                node = 2 * node + 1 + (bins[row, tested[node]] > cuts[node])
                nodes[row] = node
            if counted[node]:
                _count(bins[row], derivatives[row], sums[node])
        for node in range(first, 2 * first + 1):
            parent = (node - 1) >> 1
            if node and cuts[parent] == UNCUT:
                tested[node] = 0
                cuts[node] = UNCUT
                continue
            if not counted[node]:
                own = flat[node]
                whole = flat[parent]
                sibling = flat[node - 1 + 2 * (node & 1)]
                for i in range(len(own)):
                    own[i] = whole[i] - sibling[i]
            chosen = np.int64(tested[node])
            cut = np.int64(cuts[node])
            is_left_lighter = True
            if node >= n_given:
                least = least_gain if node > 2 else 0.0  # the additive model has left the top none
                chosen, cut, is_left_lighter = _best_split(sums[node], sizes, ridge, least)
            tested[node] = chosen
            cuts[node] = cut
            if cut != UNCUT and 2 * node + 2 < n_nodes:
                counted[2 * node + 2 - is_left_lighter] = True
        first = 2 * first + 1


@kernel
def route(bins: np.ndarray, tested: np.ndarray, cuts: np.ndarray, leaves: np.ndarray) -> None:
    """Fill in each row's leaf. Going level by level, no row waits for its own last step."""
    for row in range(len(bins)):
        leaves[row] = 0
    width = 1
    while width <= len(cuts):
        for row in range(len(bins)):
            node = width - 1 + leaves[row]
            leaves[row] = 2 * leaves[row] + (bins[row, tested[node]] > cuts[node])
        width *= 2


@loose_kernel
def swap_changes(
    bins: np.ndarray,
    others: np.ndarray,
    tested: np.ndarray,
    cuts: np.ndarray,
    values: np.ndarray,
    leaves: np.ndarray,
    seen: np.ndarray,
    changes: np.ndarray,
) -> None:
    """Add to columns x rows x outputs how one tree's answer changes if a cell is that of `others`.

    Only the columns on a row's path can change it. `seen` is scratch, per column, all -1.
    """
    n_nodes = len(cuts)
    for row in range(len(bins)):
        node = 0
        while node < n_nodes:
            column = tested[node]
            goes_right = bins[row, column] > cuts[node]
            if (others[row, column] > cuts[node]) != goes_right and seen[column] != row:
                seen[column] = row
                astray = 2 * node + 2 - goes_right
                while astray < n_nodes:
                    read = tested[astray]
                    cell = others[row, read] if read == column else bins[row, read]
                    astray = 2 * astray + 1 + (cell > cuts[astray])
                new = values[astray - n_nodes]
                old = values[leaves[row]]
                change = changes[column, row]
                for k in range(len(change)):
                    change[k] += new[k] - old[k]
            node = 2 * node + 1 + goes_right
