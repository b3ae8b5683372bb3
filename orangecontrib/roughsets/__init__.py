"""Rough sets for Orange: which columns are needed, whether that holds, and models built on them."""

from . import formats, moved  # noqa: F401  (they register the readers and the old names)
from .core.measures.counted import (
    AttributeQuality,
    DecisionCost,
    Dependency,
    Discernibility,
    Entropy,
    Hybrid,
)
from .core.measures.fuzzy import FuzzyDependency
from .core.measures.losses import Losses
from .core.prices import Prices
from .core.relations.dominance import Dominance
from .core.relations.granulation import Granulation
from .core.report.doubts import RoughSetWarning
from .scripting.check import check_reduct
from .scripting.cuts import DiscernibilityDiscretizer
from .scripting.decisions import three_way_decisions
from .scripting.ensemble import ReductEnsembleLearner
from .scripting.exhaustive import all_reducts, cheapest_reduct, core_attributes, shortest_reduct
from .scripting.neighborhood import NeighborhoodLearner
from .scripting.predictive import PredictionScorer, PredictiveReducer
from .scripting.preparation import decision_table
from .scripting.reducer import ReducedLearner, RoughReducer, approximate
from .scripting.rules import RoughRulesLearner

__all__ = [
    "AttributeQuality",
    "DecisionCost",
    "Dependency",
    "Discernibility",
    "DiscernibilityDiscretizer",
    "Dominance",
    "Entropy",
    "FuzzyDependency",
    "Granulation",
    "Hybrid",
    "Losses",
    "NeighborhoodLearner",
    "Prices",
    "PredictionScorer",
    "PredictiveReducer",
    "ReducedLearner",
    "ReductEnsembleLearner",
    "RoughReducer",
    "RoughRulesLearner",
    "RoughSetWarning",
    "all_reducts",
    "approximate",
    "cheapest_reduct",
    "check_reduct",
    "core_attributes",
    "decision_table",
    "shortest_reduct",
    "three_way_decisions",
]
