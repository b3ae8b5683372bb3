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
from .core.scorecard.scale import Scale
from .core.threeway.promise import Promise
from .orange.decisions.three_way import three_way_decisions, three_way_policy
from .orange.decisions.top_cases import top_cases
from .orange.evaluation.audit import audit
from .orange.evaluation.check import check_reduct
from .orange.evaluation.comparison import evaluate
from .orange.explanation.changes import what_if
from .orange.explanation.reasons import explain
from .orange.history.chance import chance_within
from .orange.learners.ensemble import ReductEnsembleLearner
from .orange.learners.neighborhood import NeighborhoodLearner
from .orange.learners.reduced import ReducedLearner
from .orange.reducers.cuts import DiscernibilityDiscretizer
from .orange.reducers.exact import RoughReducer, approximate
from .orange.reducers.exhaustive import (
    all_reducts,
    cheapest_reduct,
    core_attributes,
    shortest_reduct,
)
from .orange.reducers.predictive import PredictionScorer, PredictiveReducer
from .orange.reducers.textbook import discernibility_matrix, indiscernibility_classes
from .orange.rules.learner import RoughRulesLearner
from .orange.scorecard.learner import ScorecardLearner
from .orange.scorecard.study import check_scorecard
from .orange.sql.logs import log_sql
from .orange.stages import StagedLearner
from .preparation import formats  # noqa: F401  (registers the readers with Orange)
from .preparation.decision_table import decision_table
from .preparation.history.durations import from_durations
from .preparation.history.from_log import from_log
from .preparation.reading.table import read_table
from .reporting.scorecard import scorecard_report
from .results.doubts import RoughSetWarning
from .storage import releases, upgrades  # noqa: F401  (lets old pickles open)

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
    "PredictionScorer",
    "PredictiveReducer",
    "Prices",
    "Promise",
    "ReducedLearner",
    "ReductEnsembleLearner",
    "RoughReducer",
    "RoughRulesLearner",
    "RoughSetWarning",
    "Scale",
    "ScorecardLearner",
    "StagedLearner",
    "all_reducts",
    "approximate",
    "audit",
    "chance_within",
    "cheapest_reduct",
    "check_reduct",
    "check_scorecard",
    "core_attributes",
    "decision_table",
    "discernibility_matrix",
    "evaluate",
    "explain",
    "from_durations",
    "from_log",
    "indiscernibility_classes",
    "log_sql",
    "read_table",
    "scorecard_report",
    "shortest_reduct",
    "three_way_decisions",
    "three_way_policy",
    "top_cases",
    "what_if",
]
