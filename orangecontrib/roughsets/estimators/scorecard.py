"""The scorecard as a classifier and a regressor."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from ..core.data.system import DecisionSystem
from ..core.evaluation.units import by_case
from ..core.exact.relations.dominance import Dominance
from ..core.options import checks
from ..core.scorecard.edits import Edits
from ..core.scorecard.fit_scorecard import CardFitter
from ..core.scorecard.scale import Scale
from ..core.scorecard.settings import DEFAULT_LINES, CardSettings
from ..results.legend import Legend
from ..results.scorecard.edits import remarks
from ..results.scorecard.lines import CardText
from ..results.scorecard.pmml import InputColumn, scorecard_pmml
from ..stored import stored
from . import frames
from .base import RoughEstimator, warn_caller


class _ScorecardEstimator(RoughEstimator):
    lines: int | None
    order: Dominance | None

    def _fit_card(self, system: DecisionSystem, X: Any, **form: Any) -> list[str]:
        """Return what the user should know about the card."""
        if self.order is not None:
            checks.instance("order", self.order, Dominance, "Dominance(gain='x0', cost='x3')")
            system.columns((*self.order.gain, *self.order.cost))
        edits = Edits.of(**{kind: vars(self)[kind] for kind in Edits.ARGUMENTS})
        system.columns(edits.names)
        settings = CardSettings(lines=self.lines, edits=edits, **form)
        self._times = frames.moments_in(X)
        self._names = system.names
        self._class_ids = system.class_ids
        self._classes = system.classes
        categories = self._legend().categories
        fitter = CardFitter(system, order=self.order, times=self._times, categories=categories)
        self.card_ = fitter.card(settings)
        notes = remarks(self._text(), edits, *fitter.conflicts(self.card_, edits))
        return [*self._out_of_order(system, self.order), *notes]

    def _legend(self) -> Legend:
        return Legend(
            "y",
            {self._names[i]: list(map(str, values)) for i, values in self._categories.items()},
            {self._names[i]: _moment for i in self._times},
        )

    def _text(self) -> CardText:
        return CardText(self.card_, self._names, self._classes, self._legend())

    def _totals(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.card_.totals(self._values(X, reset=False))

    def totals(self, X: Any) -> np.ndarray:
        """Return each row's total. With more than two classes, return rows x classes."""
        totals = self._totals(X)
        return totals[:, 0] if totals.shape[1] == 1 else totals

    def points_table(self, *, details: bool = False) -> pd.DataFrame:
        """Return the card's lines. The frame's `attrs["scale"]` says how to read their total.

        details: add each line's bad rate or mean, weight of evidence and information value.
        """
        check_is_fitted(self)
        text = self._text()
        table = pd.DataFrame(
            [[line.column, line.condition, *line.points, line.rows] for line in text.lines],
            columns=["Column", "Condition", *text.totals, "Training rows"],
        )
        if details:
            table = table.join(pd.DataFrame(text.details(), dtype=float))
        table.attrs["scale"] = text.instructions()
        return table

    def to_pmml(self) -> str:
        """Return the card as a PMML 4.4 Scorecard. Its reason codes are the columns' names."""
        check_is_fitted(self)
        text = self._text()
        columns = []
        for column, name in enumerate(self._names):
            kind = "dateTime" if column in self._times else "double"
            columns.append(InputColumn(name, "string" if column in self._categories else kind))
        return scorecard_pmml(text, columns, {})


def _moment(seconds: float) -> str:
    return str(pd.Timestamp(seconds, unit="s")).removesuffix(" 00:00:00")


@stored("scorecard classifier", version=2)
class ScorecardClassifier(ClassifierMixin, _ScorecardEstimator):
    """A table of whole points. The settings are those of `ScorecardLearner`.

    >>> from sklearn.datasets import load_breast_cancer
    >>> model = ScorecardClassifier(lines=12).fit(*load_breast_cancer(return_X_y=True))
    >>> len(model.points_table())
    12
    """

    def __init__(
        self,
        *,
        lines: int | None = DEFAULT_LINES,
        order: Dominance | None = None,
        target: Any = None,
        scale: Scale | None = None,
        cutoff: int | None = None,
        cuts: Mapping[str, Any] | None = None,
        categories: Mapping[str, Any] | None = None,
        directions: Mapping[str, Any] | None = None,
        points: Mapping[str, Any] | None = None,
        keep: Sequence[str] | None = None,
        drop: Sequence[Any] | None = None,
    ) -> None:
        self.lines = lines
        self.order = order
        self.target = target
        self.scale = scale
        self.cutoff = cutoff
        self.cuts = cuts
        self.categories = categories
        self.directions = directions
        self.points = points
        self.keep = keep
        self.drop = drop

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "ScorecardClassifier":
        system, self.classes_ = self._system(X, y, sample_weight)
        target = None if self.target is None else str(self.target)
        warn_caller(
            self._fit_card(by_case(system), X, target=target, scale=self.scale, cutoff=self.cutoff)
        )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        totals = self._totals(X)
        probabilities = np.zeros((len(totals), len(self.classes_)))
        probabilities[:, self._class_ids] = self.card_.scale.predictions(totals)
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        totals = self._totals(X)
        return np.asarray(self.classes_[self._class_ids[self.card_.answers(totals)]])


@stored("scorecard regressor", version=2)
class ScorecardRegressor(RegressorMixin, _ScorecardEstimator):
    """A table of whole points that add up to a number. The settings are `ScorecardLearner`'s.

    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> ScorecardRegressor().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.4
    True
    """

    def __init__(
        self,
        *,
        lines: int | None = DEFAULT_LINES,
        order: Dominance | None = None,
        cuts: Mapping[str, Any] | None = None,
        categories: Mapping[str, Any] | None = None,
        directions: Mapping[str, Any] | None = None,
        points: Mapping[str, Any] | None = None,
        keep: Sequence[str] | None = None,
        drop: Sequence[Any] | None = None,
    ) -> None:
        self.lines = lines
        self.order = order
        self.cuts = cuts
        self.categories = categories
        self.directions = directions
        self.points = points
        self.keep = keep
        self.drop = drop

    def _is_number(self, y: np.ndarray) -> bool:
        return True

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "ScorecardRegressor":
        system, _ = self._system(X, y, sample_weight)
        warn_caller(self._fit_card(by_case(system), X))
        return self

    def predict(self, X: Any) -> np.ndarray:
        totals = self._totals(X)
        return self.card_.answers(totals)
