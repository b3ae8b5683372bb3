"""scikit-learn estimators. Data frames may have categorical, text and boolean columns."""

import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from inspect import signature
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from .core.data.system import DecisionSystem, decision_system, dense
from .core.exact.measures.counted import Hybrid
from .core.exact.relations.granulation import Granulation
from .core.exact.search.settings import Settings
from .core.models.neighbors.learned import LearnedNeighborhoods
from .core.models.neighbors.radius import Neighborhoods
from .core.options import checks
from .core.predictive.search import PredictionSettings, choose
from .core.results.doubts import RoughSetWarning, misfits
from .core.results.prediction import conclude
from .core.results.reduct import reduce
from .core.runtime.progress import Watch

try:
    from sklearn.utils.validation import validate_data
except ImportError:  # scikit-learn 1.5, which Orange's installers ship
    validate_data = BaseEstimator._validate_data

__all__ = [
    "NeighborhoodClassifier",
    "NeighborhoodRegressor",
    "PredictiveSelector",
    "RoughSetSelector",
]

#: A selector takes whole numbers for classes if they have no more values than this.
_MOST_CLASSES = 30

#: ensure_all_finite where it exists: in scikit-learn 1.6 and 1.7 force_all_finite warns.
_FINITE = min(name for name in signature(check_array).parameters if name.endswith("_all_finite"))


def _warn(sentences: Iterable[str]) -> None:
    """Warn at the line that called `fit`."""
    for sentence in sentences:
        warnings.warn(sentence, RoughSetWarning, stacklevel=3)


def _looks_measured(y: np.ndarray) -> bool:
    return y.dtype.kind in "iuf" and bool((y % 1).any() or len(np.unique(y)) > _MOST_CLASSES)


class _RoughEstimator(BaseEstimator):
    def _is_number(self, y: np.ndarray) -> bool:
        return False

    def _system(self, X: Any, y: Any, sample_weight: Any) -> tuple[DecisionSystem, np.ndarray]:
        """Return the training rows and the classes, and remember the categories of the columns."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        names = Counter(getattr(X, "columns", ()))
        if repeated := [name for name, count in names.items() if count > 1]:
            raise ValueError(
                f"Several columns are called {checks.listing(repeated)}. Give each its own name."
            )
        self._categories = {
            i: X.iloc[:, i].astype("category").cat.categories
            for i, dtype in enumerate(X.dtypes if hasattr(X, "iloc") and X.ndim == 2 else ())
            if dtype.kind not in "iuf"
        }
        values = self._values(X, reset=True)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        if not (is_number := self._is_number(y)):
            check_classification_targets(y)
        elif len(y) == 1:
            raise ValueError("There is only 1 sample. Give more rows.")
        classes, labels = np.unique(y, return_inverse=True)
        if isinstance(sample_weight, Real):
            sample_weight = np.full(len(labels), sample_weight)
        if sample_weight is not None:
            sample_weight = column_or_1d(sample_weight)
        check_consistent_length(values, labels, sample_weight)
        columns = range(values.shape[1])
        system = decision_system(
            values,
            (y if is_number else labels).astype(float),
            levels=[len(self._categories.get(i, ())) for i in columns],
            names=list(getattr(self, "feature_names_in_", [f"x{i}" for i in columns])),
            classes=None if is_number else list(map(str, classes)),
            weights=sample_weight,
        )
        return system, classes

    def _values(self, X: Any, reset: bool) -> np.ndarray:
        if self._categories and not hasattr(X, "iloc"):
            raise ValueError("This was fitted on a data frame with categories. Pass such a frame.")
        if self._categories and (reset or X.shape[1] == self.n_features_in_):
            X = X.copy()
            for i, categories in self._categories.items():
                codes = categories.get_indexer(X.iloc[:, i].astype(object)) % (len(categories) + 1)
                X.isetitem(i, np.where(X.iloc[:, i].isna(), np.nan, codes))
        options = {"accept_sparse": "csr", "dtype": np.float64, _FINITE: "allow-nan"}
        return dense(validate_data(self, X, reset=reset, **options))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        return tags

    def _more_tags(self) -> dict[str, Any]:
        return {"allow_nan": True, "requires_y": True}


class _Selector(SelectorMixin, _RoughEstimator):
    _support: np.ndarray

    def transform(self, X: Any) -> Any:
        """Return the reduct's columns. A frame with categories stays a frame, to keep them."""
        check_is_fitted(self)
        if not self._categories:
            return super().transform(X)
        self._values(X, reset=False)
        return X.iloc[:, self._support]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self._support


@dataclass(kw_only=True, eq=False, repr=False)
class RoughSetSelector(_Selector, Settings):
    """Selects a reduct. The parameters are `RoughReducer`'s, with None for its defaults.

    reduct_: the result. Columns without names are called x0, x1, ...

    >>> from sklearn.datasets import load_wine
    >>> RoughSetSelector().fit_transform(*load_wine(return_X_y=True)).shape
    (178, 6)
    """

    measure: Any = None
    granulation: Any = None
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        """scikit-learn wants parameters kept as they are given, and checked by `fit`."""

    def _is_number(self, y: np.ndarray) -> bool:
        return getattr(self.measure, "_takes_numbers", False) and _looks_measured(y)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "RoughSetSelector":
        given = self.get_params(deep=False)
        given |= {
            "measure": self.measure or Hybrid(),
            "granulation": self.granulation or Granulation(),
        }
        n_jobs = checks.jobs(given.pop("n_jobs"))
        system, _ = self._system(X, y, sample_weight)
        self.reduct_ = reduce(system, Settings(**given), n_jobs)
        self._support = np.isin(system.names, self.reduct_.names)
        _warn(self.reduct_.warnings)
        return self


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

    def __post_init__(self) -> None:
        """scikit-learn wants parameters kept as they are given, and checked by `fit`."""

    def _is_number(self, y: np.ndarray) -> bool:
        return _looks_measured(y)

    def fit(self, X: Any, y: Any, groups: Any = None) -> "PredictiveSelector":
        """Rows with one value of `groups` do not vouch for each other."""
        given = self.get_params(deep=False)
        n_jobs = checks.jobs(given.pop("n_jobs"))
        system, _ = self._system(X, y, None)
        if groups is not None:
            check_consistent_length(y, groups)
            codes = np.unique(column_or_1d(groups)[system.row_ids], return_inverse=True)[1]
            system = replace(system, groups=codes)
        self.reduct_ = conclude(system, *choose(system, PredictionSettings(**given), None, n_jobs))
        self._support = np.isin(system.names, self.reduct_.names)
        _warn(self.reduct_.warnings)
        return self


class NeighborhoodRegressor(RegressorMixin, _RoughEstimator):
    """Predicts a number by soft neighbors, under columns and radii that it learns.

    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> NeighborhoodRegressor().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.4
    True
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def _is_number(self, y: np.ndarray) -> bool:
        return True

    def fit(self, X: Any, y: Any) -> "NeighborhoodRegressor":
        system, n_jobs = self._system(X, y, None)[0], checks.jobs(self.n_jobs)
        self.reduct_ = conclude(system, *choose(system, PredictionSettings(), None, n_jobs))
        self._columns = list(system.columns(self.reduct_.names))
        self._learned = LearnedNeighborhoods.of(system.restrict(self._columns), n_jobs)
        _warn(self.reduct_.warnings)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        values = self._values(X, reset=False)[:, self._columns]
        return self._learned.predict(values, checks.jobs(self.n_jobs))[:, 0]


class NeighborhoodClassifier(ClassifierMixin, _RoughEstimator):
    """Gives a row the class of most of its neighbors or, if it has none, of the nearest rows.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> NeighborhoodClassifier().fit(X, y).predict(X[:2])
    array([0, 0])
    """

    def __init__(
        self, *, granulation: Granulation | None = None, n_jobs: int | None = None
    ) -> None:
        self.granulation = granulation
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "NeighborhoodClassifier":
        granulation = self.granulation or Granulation()
        checks.instance("granulation", granulation, Granulation, "Granulation(radius=0.5)")
        system, self.classes_ = self._system(X, y, sample_weight)
        self._neighborhoods = Neighborhoods.of(system, granulation)
        _warn(misfits(system, granulation))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        values = self._values(X, reset=False)
        probabilities = np.zeros((len(values), len(self.classes_)))
        found = self._neighborhoods.classify(values, Watch(), checks.jobs(self.n_jobs))
        probabilities[:, self._neighborhoods.system.class_ids] = found.probabilities
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        leaders = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[leaders])
