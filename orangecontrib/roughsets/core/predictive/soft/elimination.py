"""Orders attributes by rejecting the least needed, so that those which matter together survive."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ...evaluation.splits import sample_rows
from ...runtime.progress import Progress
from ...runtime.threads import Threads
from .cases import Cases
from .evidence import evidence
from .fit import Fit

#: From so many attributes down, each round rejects one, by the loss without it.
ONE_BY_ONE = 12
#: Up to so many attributes, a rejected one leaves its weight to the one most like it.
_HEIRS = 300
#: Pairs of rows times attributes in one round. Beyond it, the round looks at fewer rows.
_WORK = 60_000_000


@dataclass(frozen=True, eq=False)
class Elimination:
    order: np.ndarray  #: the most needed first
    weights: dict[int, np.ndarray]  #: by size, those learned for so many of the first
    needs: dict[int, np.ndarray]  #: by size, the shares in which those were relied on, in order
    #: By place, in nats over the table, what was lost by rejecting it; 0 where that is not known.
    losses: np.ndarray


def ladder(size: int) -> Iterator[int]:
    """Yield how many attributes are left in each round."""
    while size:
        yield size
        size = size // 2 if size > 100 else max(int(0.85 * size), min(size - 1, ONE_BY_ONE))


def affordable(cases: Cases, size: int) -> Cases:
    """Return as many of the rows as a fit of so many attributes has time for."""
    n_rows = max(int((_WORK / max(size, 4)) ** 0.5), 600)
    if len(cases) <= 1.2 * n_rows:
        return cases
    return cases[sample_rows(cases.decision.slots, n_rows, np.random.default_rng(size))]


def eliminate(
    cases: Cases, pool: np.ndarray, keep: Sequence[int], threads: Threads, progress: Progress
) -> Elimination:
    """Order the attributes of the `pool`. Those to `keep` come first."""
    m, alone = len(pool), evidence(cases, shuffles=0)[0]
    strength = alone.clip(0) ** 4
    backed = expit(4 * (alone - (2 * np.log(m)) ** 0.5))  # beyond the best of m noise columns
    order, sizes, weights = pool.copy(), list(ladder(m)), None
    learned, relied, losses = {}, {}, np.zeros(m)
    for done, (size, fewer) in enumerate(zip(sizes, [*sizes[1:], 0], strict=True)):
        progress(done / len(sizes))
        fit = Fit(affordable(cases, size), order[:size], threads, weights)
        columns, weights, needs = fit.columns, fit.weights.copy(), fit.needs()
        learned[size], relied[size] = fit.weights, np.bincount(columns, needs, cases.n_attributes)
        # Among many attributes some fit the rows by luck, so evidence of its own counts for one,
        # as far as the others do not share it.
        n = fit.cases.n_independent
        credit = backed[columns] * (1 - fit.likeness.max(axis=1)) if size <= _HEIRS else 0
        credit *= m / (m + n)
        if size > ONE_BY_ONE:
            needs += (
                size / (size + n) * (strength[columns] / (strength[columns].sum() or 1) - needs)
            )
            needs += credit / size
        elif fewer:
            lost = (fit.losses_without() - fit.loss) * n
            needs = lost + credit * np.log(m)
            losses[fewer] = lost[np.where(np.isin(columns, keep), np.inf, needs).argmin()]
        needs[np.isin(columns, keep)] = np.inf
        order[:size] = _ranked(fit, needs, size - fewer, weights)
    return Elimination(order, learned, {n: r[order[:n]] for n, r in relied.items()}, losses)


def _ranked(fit: Fit, needs: np.ndarray, n_rejected: int, weights: np.ndarray) -> np.ndarray:
    """Put the rejected last. Heirs get their need and weight, or all of five copies would go."""
    columns, left, rejected = fit.columns, np.ones(len(needs), bool), []
    if len(columns) <= _HEIRS:
        likeness = fit.likeness**2
        for _ in range(n_rejected):
            rejected.append(i := np.flatnonzero(left)[needs[left].argmin()])
            left[i] = False
            share = likeness[i, heir := (likeness[i] * left).argmax()] * left[heir]
            needs[heir] += share * np.nan_to_num(needs[i], posinf=0)
            weights[columns[heir]] += share * weights[columns[i]]
    return np.r_[columns[left][np.argsort(-needs[left], kind="stable")], columns[rejected[::-1]]]
