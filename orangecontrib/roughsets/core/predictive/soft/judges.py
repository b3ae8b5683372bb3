"""The models that predict held-out rows of a small table.

Extra trees as a third one changed the accuracy of the kept columns by nothing, over 46 tables.
"""

from collections.abc import Callable

import numpy as np

from .cases import Cases
from .fit import Fit

#: From a fit of some columns, and new rows, it returns rows x the decision's width.
Judge = Callable[[Fit, Cases], np.ndarray]


def soft_neighbors(fit: Fit, new: Cases) -> np.ndarray:
    return fit.neighbors.predict(fit.weights[fit.parts], new.cells[:, fit.parts])


def ridge_regression(fit: Fit, new: Cases) -> np.ndarray:
    return fit.cases.decision.bounded(fit.ridge.predict(new.terms[:, fit.terms]))


JUDGES: list[Judge] = [
    soft_neighbors,
    ridge_regression,
]
