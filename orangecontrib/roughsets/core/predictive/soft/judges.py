"""The models that predict held-out rows of a small table. Trees alone would reward padding.

On average the trees change little. But without them, a small table whose decision turns on a
category and a number's middle values loses the number. scikit-learn's made a search 3.5 times as
long. The boosted trees of large tables made it 1.3 times as long, and padded the kept columns.
"""

from collections.abc import Callable

import numpy as np

from .cases import Cases
from .fit import Fit

#: From a fit of some columns, and new rows, it returns rows x the decision's width.
Judge = Callable[[Fit, Cases], np.ndarray]


def extra_trees(fit: Fit, new: Cases) -> np.ndarray:
    from .extra_trees import forest_predict

    known, parts = fit.cases, fit.parts
    caps = known.encoding.caps[parts]
    return forest_predict(
        known.cells[:, parts], new.cells[:, parts], caps, known.decision, fit.threads
    )


def soft_neighbors(fit: Fit, new: Cases) -> np.ndarray:
    return fit.neighbors.predict(fit.weights[fit.parts], new.cells[:, fit.parts])


def ridge_regression(fit: Fit, new: Cases) -> np.ndarray:
    return fit.cases.decision.bounded(fit.ridge.predict(new.terms[:, fit.terms]))


JUDGES: list[Judge] = [
    extra_trees,
    soft_neighbors,
    ridge_regression,
]
