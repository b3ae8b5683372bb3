"""Sends rows down a tree."""

import numpy as np

from ...runtime.compiled.jit import kernel


@kernel
def descend(
    terms: np.ndarray, tested: np.ndarray, cuts: np.ndarray, links: np.ndarray, leaves: np.ndarray
) -> None:
    for row in range(len(leaves)):
        node = 0
        while tested[node] >= 0:
            node = node + 1 if terms[row, tested[node]] <= cuts[node] else links[node]
        leaves[row] = links[node]
