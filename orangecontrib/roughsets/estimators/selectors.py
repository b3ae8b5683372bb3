"""The exact reducer and Prediction as feature selectors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

from ..core.exact.measures.counted import Hybrid
from ..core.exact.relations.granulation import Granulation
from ..core.exact.search.settings import Settings
from ..core.options import checks
from ..core.predictive.settings import PredictionSettings
from ..orange.reducers.predictive import SystemSearch
from ..results.reduct import reduce
from ..storage.releases import NamedInPlainPickles
from ..stored import stored
from . import frames
from .base import RoughEstimator, warn_caller

#: A selector takes whole numbers for classes if they have no more values than this.
_MOST_CLASSES = 30


def _looks_measured(y: np.ndarray) -> bool:
    if y.dtype.kind not in "iuf":
        return False
    return bool((y % 1).any()) or len(np.unique(y)) > _MOST_CLASSES


class _Selector(SelectorMixin, RoughEstimator):
    _support: np.ndarray

    def __post_init__(self) -> None:
        """scikit-learn wants parameters kept as they are given, and checked by `fit`."""

    def transform(self, X: Any) -> Any:
        """Return the reduct's columns. A frame with categories or dates stays a frame."""
        check_is_fitted(self)
        if not self._categories and frames.is_numeric(X):
            return super().transform(X)
        self._values(X, reset=False)  # refuses a frame with other columns
        return X.iloc[:, self._support]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self._support


@stored("rough set selector", version=2)
@dataclass(kw_only=True, eq=False, repr=False)
class RoughSetSelector(NamedInPlainPickles, _Selector, Settings):
    """Selects a reduct. The parameters are `RoughReducer`'s, with None for its defaults.

    reduct_: the result. Columns without names are called x0, x1, ...

    >>> from sklearn.datasets import load_wine
    >>> RoughSetSelector().fit_transform(*load_wine(return_X_y=True)).shape
    (178, 6)
    """

    measure: Any = None
    granulation: Any = None
    n_jobs: int | None = None

    def _is_number(self, y: np.ndarray) -> bool:
        return getattr(self.measure, "_takes_numbers", False) and _looks_measured(y)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "RoughSetSelector":
        given = self.get_params(deep=False)
        given["measure"] = self.measure or Hybrid()
        given["granulation"] = self.granulation or Granulation()
        n_jobs = checks.jobs(given.pop("n_jobs"))
        system, _ = self._system(X, y, sample_weight)
        self.reduct_ = reduce(system, Settings(**given), n_jobs)
        self._support = np.isin(system.names, self.reduct_.names)
        warn_caller(self._out_of_order(system, self.granulation))
        warn_caller(self.reduct_.warnings)
        return self


@stored("predictive selector", version=2)
@dataclass(kw_only=True, eq=False, repr=False)
class PredictiveSelector(_Selector, PredictionSettings):
    """Selects the columns that predict. The parameters are `PredictiveReducer`'s.

    `y` is a number if it has fractions or over 30 values, and otherwise a class.

    reduct_: the result. Columns without names are called x0, x1, ...

    >>> from sklearn.datasets import load_diabetes
    >>> PredictiveSelector(size=2).fit(*load_diabetes(return_X_y=True)).get_support(indices=True)
    array([2, 8])
    """

    n_jobs: int | None = None

    def _is_number(self, y: np.ndarray) -> bool:
        return _looks_measured(y)

    def fit(self, X: Any, y: Any, groups: Any = None) -> "PredictiveSelector":
        """Rows with one value of `groups` do not vouch for each other."""
        given = self.get_params(deep=False)
        n_jobs = checks.jobs(given.pop("n_jobs"))
        system, _ = self._system(X, y, None)
        if groups is not None:
            check_consistent_length(y, groups)
            groups = column_or_1d(np.asarray(groups, dtype=object))
            system = replace(system, groups=frames.group_numbers(groups[system.row_ids]))
        self.reduct_ = SystemSearch(system, n_jobs=n_jobs).find(PredictionSettings(**given))
        self._support = np.isin(system.names, self.reduct_.names)
        warn_caller(self.reduct_.warnings)
        return self
