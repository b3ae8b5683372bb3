"""Three-way decisions about columns: accept, reject, or defer to more rows (Yao)."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from ...evaluation.splits import Split
from ...runtime.progress import Progress
from .. import constants as c
from ..elimination import Pass
from ..table import SearchTable
from .crossfit import CrossFit

#: A smaller first sample could not bound a useless column's worth below what is negligible.
FIRST_SAMPLE, SAMPLE_GROWTH = 16_000, 4
#: A column is negligible below this share of what all columns gain: a quarter of `SLACK`.
NEGLIGIBLE = 0.005
#: The degrees of freedom that a smooth effect has at most.
SMOOTH_FREEDOM = 4
#: A granule with fewer rows in the sample could still hide the second loss in each of its rows.
SEEN_ROWS, UNSEEN_LOSS = 20, 2.0


def sift(
    table: SearchTable,
    pool: np.ndarray,
    splits: Sequence[Split],
    progress: Progress,
) -> tuple[np.ndarray, list[Pass]]:
    """Return the columns that are worth all rows, and the rounds that found them.

    The table's rows are in a random order, so its first ones are a sample.
    """
    sure = float(ndtri(table.settings.confidence))
    left = pool
    deferred = pool[~np.isin(pool, table.keep)]
    passes: list[Pass] = []
    n_rows = FIRST_SAMPLE
    negligible = 0.0
    while table.settings.three_way and len(deferred) and 2 * n_rows < len(table):
        progress(0.3 * n_rows / len(table))
        sample = [(train[train < n_rows], test[test < n_rows]) for train, test in splits]
        if min(len(rows) for split in sample for rows in split) < SEEN_ROWS:
            break
        cross = CrossFit(table, sample)
        found = cross.weigh(left)
        negligible = NEGLIGIBLE * min(found.gains.score, c.MOST_SLACK / c.SLACK)
        negligible *= table.loss_of_guessing

        needs, least, most = np.zeros((3, len(table.codes)))
        needs[found.columns] = found.needs
        least[found.columns] = found.reliance - sure * found.error
        most[left] = _upper_bounds(table, cross, left, sure)
        most[found.columns] = np.maximum(most[found.columns], found.reliance + sure * found.error)
        accepted = deferred[least[deferred] > negligible]
        rejected = deferred[most[deferred] < negligible]
        passes.append(Pass(deferred, needs[deferred], rejected, n_rows, accepted))
        deferred = deferred[~np.isin(deferred, [*accepted, *rejected])]
        left = left[~np.isin(left, rejected)]
        n_rows *= SAMPLE_GROWTH

    # All rows have the last word on what a sample rejected.
    rejected = pool[~np.isin(pool, left)]
    if len(rejected):
        fit = table.additive(left[: c.MOST_FITTED], c.LATER_SWEEPS)
        worth = fit.evidence_of(rejected) * table.decision.dispersion(fit.scores) / len(table)
        readmitted = rejected[worth > negligible]
        confirmed = rejected[worth <= negligible]
        passes.append(Pass(rejected, worth, confirmed, len(table), readmitted=readmitted))
        left = np.r_[left, readmitted]
    return left, passes


def _upper_bounds(
    table: SearchTable, cross: CrossFit, columns: np.ndarray, sure: float
) -> np.ndarray:
    """Return the most that each column's points could add, though the sample has not shown it."""
    additive = cross.folds[-1].additive
    n_rows = additive.codes.shape[1]
    # A degree of freedom that fits noise takes this much off a row's loss.
    by_luck = additive.decision.dispersion(additive.scores) / (2 * n_rows)
    bounds = np.empty(len(columns))
    for i, column in enumerate(columns):
        seen = np.bincount(additive.codes[column], minlength=table.sizes[column])
        freedom = np.count_nonzero(seen) if table.granules.levels[column] else SMOOTH_FREEDOM
        term = additive.terms.get((column,))
        z = (2 * term.evidence) ** 0.5 if term else 0
        bounds[i] = by_luck * ((z + sure) ** 2 + sure * (2 * freedom) ** 0.5)
        # Granules that the sample hardly saw could decide all their rows.
        everywhere = np.bincount(table.codes[column], minlength=len(seen))
        bounds[i] += everywhere[seen < SEEN_ROWS].sum() / len(table) * UNSEEN_LOSS
    return bounds
