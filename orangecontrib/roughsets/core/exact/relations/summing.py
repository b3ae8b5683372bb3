"""Turns the neighbor counts of a row into its part of the `RowMeans`.

Every kernel adds to the same sums, an array of classes (or 1) x attribute sets x fields. Summing
here, not in NumPy, spares writing out a count for each row and candidate.
"""

import math

import numpy as np

from ...runtime.compiled.jit import inline, kernel
from .sums import COST, FOES, IMPURITY, LOG_LOSS, OUTSIDE, action_costs

#: Logarithms of whole numbers below this are looked up, not computed.
_TABULATED = 2048
_LOGS = np.log(np.maximum(np.arange(_TABULATED), 1))
_action_costs = inline(action_costs)


@inline
def add_rows(
    sums: np.ndarray, label: int, at: int, weight: float, own: float, foes: float, terms: np.ndarray
) -> None:
    """Add rows of one class that have the same counts, with `foes` above 0."""
    group = np.uintp(label if sums.shape[0] > 1 else 0)
    column = np.uintp(at)
    total = own + foes
    if own < terms[0] * total:
        sums[group, column, OUTSIDE] += weight
    else:
        sums[group, column, IMPURITY] += weight * foes / total
    if total < _TABULATED and int(total) == total and int(own) == own:
        log_loss = _LOGS[np.uintp(int(total))] - _LOGS[np.uintp(int(own))]
    else:
        log_loss = math.log(total / own)
    sums[group, column, LOG_LOSS] += weight * log_loss
    sums[group, column, FOES] += weight * foes


@inline
def is_priced(terms: np.ndarray) -> bool:
    return len(terms) > 1


@inline
def price(label: int, share: float, terms: np.ndarray) -> float:
    """Return what one class, at its share of a row's neighbors, adds to the row's cost."""
    accept, reject, defer = _action_costs(share, terms[1], terms[2], terms[3], terms[4])
    return terms[5 + label] * min(accept, reject, defer)


@inline
def add_block(
    sums: np.ndarray, label: int, at: int, own: float, total: float, terms: np.ndarray
) -> None:
    """Add the rows of one class in a block."""
    if 0 < own < total:
        add_rows(sums, label, at, own, own, total - own, terms)
        if is_priced(terms):
            sums[0, at, COST] += total * price(label, own / total, terms)


@kernel
def sum_counts(
    counts: np.ndarray, labels: np.ndarray, weights: np.ndarray, terms: np.ndarray, sums: np.ndarray
) -> None:
    """Add rows whose neighbors are given as rows x classes."""
    for i in range(len(labels)):
        label = np.intp(labels[i])
        own = counts[i, label]
        foes = 0.0
        for other in range(counts.shape[1]):
            if other != label:
                foes += counts[i, other]
        if foes > 0:
            own = max(own, weights[i])  # a search for any foe leaves the own class uncounted
            add_rows(sums, label, np.intp(0), weights[i], own, foes, terms)
            if is_priced(terms):
                for other in range(counts.shape[1]):
                    share = counts[i, other] / (own + foes)
                    sums[0, 0, COST] += weights[i] * price(other, share, terms)
