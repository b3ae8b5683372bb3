"""scikit-learn's interface. Data frames may have categorical, text, boolean and date columns."""

from .neighborhoods import NeighborhoodClassifier, NeighborhoodRegressor
from .scorecard import ScorecardClassifier, ScorecardRegressor
from .selectors import PredictiveSelector, RoughSetSelector

__all__ = [
    "NeighborhoodClassifier",
    "NeighborhoodRegressor",
    "PredictiveSelector",
    "RoughSetSelector",
    "ScorecardClassifier",
    "ScorecardRegressor",
]
