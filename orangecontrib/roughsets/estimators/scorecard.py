"""The scorecard as a classifier and a regressor."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from ..core.data.system import DecisionSystem
from ..core.exact.relations.dominance import Dominance
from ..core.models.scorecard.fitting import DEFAULT_LINES, checked_lines, fit_scorecards
from ..core.options import checks
from ..results.legend import Legend
from ..results.scorecard import CardText
from ..stored import stored
from . import frames
from .base import RoughEstimator, warn_caller


class _ScorecardEstimator(RoughEstimator):
    def __init__(
        self, *, lines: int | None = DEFAULT_LINES, order: Dominance | None = None
    ) -> None:
        self.lines = lines
        self.order = order

    def _fit_card(self, system: DecisionSystem, X: Any) -> None:
        if self.order is not None:
            checks.instance("order", self.order, Dominance, "Dominance(gain='x0', cost='x3')")
            system.columns((*self.order.gain, *self.order.cost))
        self._times = frames.moments_in(X)
        self._names = system.names
        self._class_ids = system.class_ids
        self._classes = system.classes
        sizes = [checked_lines(self.lines)]
        (self.card_,) = fit_scorecards(system, sizes, order=self.order, times=self._times)

    def _predictions(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.card_.predict(self._values(X, reset=False))

    def points_table(self) -> pd.DataFrame:
        """Return the card's lines. The frame's `attrs["scale"]` says how to read their total."""
        check_is_fitted(self)
        legend = Legend(
            "y",
            {self._names[i]: list(map(str, values)) for i, values in self._categories.items()},
            {self._names[i]: _moment for i in self._times},
        )
        text = CardText(self.card_, self._names, self._classes, legend)
        table = pd.DataFrame(
            [[line.column, line.condition, *line.points, line.rows] for line in text.lines],
            columns=["Column", "Condition", *text.totals, "Training rows"],
        )
        table.attrs["scale"] = text.instructions()
        return table


def _moment(seconds: float) -> str:
    return str(pd.Timestamp(seconds, unit="s")).removesuffix(" 00:00:00")


@stored("scorecard classifier")
class ScorecardClassifier(ClassifierMixin, _ScorecardEstimator):
    """A table of whole points. `lines` and `order` are those of `ScorecardLearner`.

    >>> from sklearn.datasets import load_breast_cancer
    >>> model = ScorecardClassifier(lines=12).fit(*load_breast_cancer(return_X_y=True))
    >>> len(model.points_table())
    12
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "ScorecardClassifier":
        system, self.classes_ = self._system(X, y, sample_weight)
        self._fit_card(system, X)
        warn_caller(self._out_of_order(system, self.order))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        shares = self._predictions(X)
        probabilities = np.zeros((len(shares), len(self.classes_)))
        probabilities[:, self._class_ids] = shares
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        leaders = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[leaders])


@stored("scorecard regressor")
class ScorecardRegressor(RegressorMixin, _ScorecardEstimator):
    """A table of whole points that add up to a number.

    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> ScorecardRegressor().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.4
    True
    """

    def _is_number(self, y: np.ndarray) -> bool:
        return True

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "ScorecardRegressor":
        system, _ = self._system(X, y, sample_weight)
        self._fit_card(system, X)
        warn_caller(self._out_of_order(system, self.order))
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._predictions(X)[:, 0]
