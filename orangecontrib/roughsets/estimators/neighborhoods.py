"""The neighborhood models as a classifier and a regressor."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from ..core.exact.relations.granulation import Granulation
from ..core.models.neighbors.learned import LearnedNeighborhoods
from ..core.models.neighbors.radius import Classification, Neighborhoods
from ..core.options import checks
from ..core.predictive.settings import PredictionSettings
from ..core.runtime.progress import Watch
from ..orange.reducers.predictive import SystemSearch
from ..results.doubts import misfits
from ..stored import stored
from .base import RoughEstimator, warn_caller


@stored("neighborhood regressor")
class NeighborhoodRegressor(RegressorMixin, RoughEstimator):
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
        n_jobs = checks.jobs(self.n_jobs)
        system, _ = self._system(X, y, None)
        self.reduct_ = SystemSearch(system, n_jobs=n_jobs).find(PredictionSettings())
        self._columns = list(system.columns(self.reduct_.names))
        self._learned = LearnedNeighborhoods.of(system.restrict(self._columns), n_jobs)
        warn_caller(self.reduct_.warnings)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        values = self._values(X, reset=False)[:, self._columns]
        return self._learned.predict(values, checks.jobs(self.n_jobs))[:, 0]


@stored("neighborhood classifier")
class NeighborhoodClassifier(ClassifierMixin, RoughEstimator):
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
        warn_caller([*self._out_of_order(system, granulation), *misfits(system, granulation)])
        return self

    def _classified(self, X: Any) -> Classification:
        check_is_fitted(self)
        values = self._values(X, reset=False)
        return self._neighborhoods.classify(values, Watch(), checks.jobs(self.n_jobs))

    def predict_proba(self, X: Any) -> np.ndarray:
        found = self._classified(X)
        probabilities = np.zeros((len(found.labels), len(self.classes_)))
        probabilities[:, self._neighborhoods.system.class_ids] = found.probabilities
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        """Under a `Dominance` it is the median class, as the likeliest could break the order."""
        labels = self._classified(X).labels
        return np.asarray(self.classes_[self._neighborhoods.system.class_ids[labels]])
