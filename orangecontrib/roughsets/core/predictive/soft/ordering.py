"""Orders the columns of some rows by what soft neighbors and a ridge regression rely on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ...runtime.progress import Progress
from ...runtime.threads import Threads
from .. import constants as c
from .cases import Cases, affordable
from .fit import Fit

#: Above 100 columns a round keeps half of them, since most are plainly useless, and below it 85%.
HALVING_ABOVE, KEPT_A_ROUND = 100, 0.85
#: Evidence counts by this power, so that a few strong columns outweigh thousands of lucky ones.
EVIDENCE_POWER = 4
#: Evidence backs a column by a logistic step of this slope: from 12% to 88% within a z score of 1.
BACKING_SLOPE = 4


@dataclass(frozen=True, eq=False)
class Ordering:
    order: np.ndarray  #: the most needed first
    weights: dict[int, np.ndarray]  #: by size, those learned for the first columns
    needs: dict[int, np.ndarray]  #: by size, the shares in which those were relied on, in order
    #: By place, in nats over the table, what was lost by rejecting it; 0 where that is not known.
    losses: np.ndarray


def ladder(size: int) -> Iterator[int]:
    """Yield how many columns are left in each round."""
    while size:
        yield size
        if size > HALVING_ABOVE:
            size //= 2
        elif size > c.ONE_BY_ONE:
            size = max(int(KEPT_A_ROUND * size), c.ONE_BY_ONE)
        else:
            size -= 1


def order_columns(
    cases: Cases,
    pool: np.ndarray,
    keep: np.ndarray,
    alone: np.ndarray,
    n_tried: int,
    threads: Threads,
    progress: Progress,
) -> Ordering:
    """Order the columns of the `pool`. Those to `keep` come first.

    alone: each column's own evidence, and `n_tried` the number of columns that it is the best of.
    """
    strength = alone.clip(0) ** EVIDENCE_POWER
    by_luck = (2 * np.log(n_tried)) ** 0.5
    is_backed = expit(BACKING_SLOPE * (alone - by_luck))
    order = pool.copy()
    sizes = list(ladder(len(pool)))
    losses = np.zeros(len(pool))
    weights = None
    learned, relied = {}, {}
    compared, likeness = pool[:0], np.empty((0, 0))
    for done, (size, fewer) in enumerate(zip(sizes, [*sizes[1:], 0], strict=True)):
        progress(done / len(sizes))
        fit = Fit(affordable(cases, size), order[:size], threads, weights)
        columns = fit.columns
        needs = fit.needs()
        learned[size] = fit.weights
        relied[size] = np.bincount(columns, needs, cases.n_attributes)

        # Among many columns some fit the rows by luck, so evidence of its own counts for one, as
        # far as the others do not share it.
        n_cases = fit.cases.n_independent
        credit = np.zeros(size)
        if size <= c.MOST_COMPARED:
            is_left = np.isin(compared, columns)
            likeness = likeness[is_left][:, is_left] if len(compared) else cases.likeness(columns)
            compared = columns
            credit = is_backed[columns] * (1 - likeness.max(axis=1))
            credit *= n_tried / (n_tried + n_cases)
        is_kept = np.isin(columns, keep)
        if size > c.ONE_BY_ONE:
            by_evidence = strength[columns] / (strength[columns].sum() or 1)
            needs += size / (size + n_cases) * (by_evidence - needs) + credit / size
        elif fewer:
            lost = (fit.losses_without(likeness) - fit.loss) * n_cases
            needs = lost + credit * np.log(n_tried)
            losses[fewer] = lost[np.where(is_kept, np.inf, needs).argmin()]
        needs[is_kept] = np.inf
        weights = fit.weights.copy()
        order[:size] = _ranked(columns, likeness**2, needs, size - fewer, weights)
    needs_by_size = {size: shares[order[:size]] for size, shares in relied.items()}
    return Ordering(order, learned, needs_by_size, losses)


def _ranked(
    columns: np.ndarray,
    likeness: np.ndarray,
    needs: np.ndarray,
    n_rejected: int,
    weights: np.ndarray,
) -> np.ndarray:
    """Put the rejected last. Heirs get their need and weight, or all of five copies would go."""
    left = np.ones(len(needs), bool)
    rejected = []
    if len(likeness):
        for _ in range(n_rejected):
            place = np.flatnonzero(left)[needs[left].argmin()]
            rejected.append(place)
            left[place] = False
            heir = (likeness[place] * left).argmax()
            share = likeness[place, heir] * left[heir]
            needs[heir] += share * np.nan_to_num(needs[place], posinf=0)
            weights[columns[heir]] += share * weights[columns[place]]
    return np.r_[columns[left][np.argsort(-needs[left], kind="stable")], columns[rejected[::-1]]]
