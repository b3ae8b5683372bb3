"""The models that predict held-out rows of a small table. Trees alone would reward padding.

On average the trees change little. But without them, a small table whose decision turns on a
category and a number's middle values loses the number.
"""

from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata

from ...data.target import predictions_of
from ..boosted.trees import BinnedRows, boost
from .cases import Cases
from .fit import Fit

#: The trees read each column in these bins of equal rows.
N_BINS = 32
#: From a fit of some columns, and new rows, it returns rows x the decision's width.
Judge = Callable[[Fit, Cases], np.ndarray]


def boosted_trees(fit: Fit, new: Cases) -> np.ndarray:
    known = fit.cases
    cells = np.vstack([known.cells[:, fit.parts], new.cells[:, fit.parts]])
    bins = np.array(
        (rankdata(cells, "min", axis=0) - 1) * N_BINS // len(cells), np.uint8, order="C"
    )
    scores = np.tile(known.decision.first_scores().astype(np.float32), (len(bins), 1))
    train = BinnedRows(bins[: len(known)], known.decision, scores[: len(known)])
    held = BinnedRows(bins[len(known) :], new.decision, scores[len(known) :])
    by_weight = np.argsort(-fit.weights[fit.parts], kind="stable")
    boost(train, held, [by_weight], fit.threads.pause)
    return predictions_of(held.scores, known.decision.by_class)


def soft_neighbors(fit: Fit, new: Cases) -> np.ndarray:
    return fit.neighbors.predict(fit.weights[fit.parts], new.cells[:, fit.parts])


def ridge_regression(fit: Fit, new: Cases) -> np.ndarray:
    return fit.cases.decision.bounded(fit.ridge.predict(new.terms[:, fit.terms]))


JUDGES: list[Judge] = [
    boosted_trees,
    soft_neighbors,
    ridge_regression,
]
