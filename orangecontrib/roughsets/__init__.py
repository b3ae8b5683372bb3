"""Rough sets for Orange: which columns are needed, whether that holds, and models built on them."""

from . import estimators  # noqa: F401  (stored estimators must be known to `restore`)
from .core.data.prices import Prices
from .core.exact.measures.counted import (
    AttributeQuality,
    DecisionCost,
    Dependency,
    Discernibility,
    Entropy,
    Hybrid,
)
from .core.exact.measures.fuzzy import FuzzyDependency
from .core.exact.measures.losses import Losses
from .core.exact.relations.dominance import Dominance
from .core.exact.relations.granulation import Granulation
from .core.results.doubts import RoughSetWarning
from .core.threeway.promise import Promise
from .orange.decisions.staged import StagedLearner
from .orange.decisions.three_way import three_way_decisions, three_way_policy
from .orange.evaluation.check import check_reduct
from .orange.explanation.changes import what_if
from .orange.explanation.reasons import explain
from .orange.learners.ensemble import ReductEnsembleLearner
from .orange.learners.neighborhood import NeighborhoodLearner
from .orange.learners.reduced import ReducedLearner
from .orange.learners.scorecard import ScorecardLearner
from .orange.reducers.cuts import DiscernibilityDiscretizer
from .orange.reducers.exact import RoughReducer, approximate
from .orange.reducers.exhaustive import (
    all_reducts,
    cheapest_reduct,
    core_attributes,
    shortest_reduct,
)
from .orange.reducers.predictive import PredictionScorer, PredictiveReducer
from .orange.rules.learner import RoughRulesLearner
from .preparation import formats  # noqa: F401  (they register the readers and the old names)
from .preparation.decision_table import decision_table
from .storage import releases  # noqa: F401  (lets old pickles open)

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
    "ScorecardLearner",
    "all_reducts",
    "explain",
    "what_if",
    "approximate",
    "cheapest_reduct",
    "check_reduct",
    "core_attributes",
    "decision_table",
    "shortest_reduct",
    "three_way_decisions",
]
