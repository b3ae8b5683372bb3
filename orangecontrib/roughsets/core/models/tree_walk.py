"""Sends rows down trees."""

import numpy as np

from ..runtime.compiled.jit import kernel


@kernel
def add_leaves(
    terms: np.ndarray,
    roots: np.ndarray,
    tested: np.ndarray,
    cuts: np.ndarray,
    links: np.ndarray,
    starts: np.ndarray,
    outputs: np.ndarray,
    amounts: np.ndarray,
    sums: np.ndarray,
) -> None:
    for tree in range(len(roots)):
        for row in range(len(sums)):
            node = roots[tree]
            while tested[node] >= 0:
                node = links[node] + (not terms[row, tested[node]] <= cuts[node])
            leaf = links[node]
            for entry in range(starts[leaf], starts[leaf + 1]):
                sums[row, outputs[entry]] += amounts[entry]
