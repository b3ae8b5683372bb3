"""Opens the pickles of releases 1.0 and 2.0, which name modules and classes that are gone."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader
from types import ModuleType
from typing import Any

from ..core.results.doubts import RoughSetWarning
from ..stored import KINDS

_PACKAGE = __package__.rpartition(".")[0]
#: The modules that those pickles name, and their packages. No live module may take such a name.
_RETIRED = {
    "core.approximations",
    "core.classifier",
    "core.decisions",
    "core.doubts",
    "core.exhaustive",
    "core.forward",
    "core.granulation",
    "core.losses",
    "core.measures",
    "core.measures.approximations",
    "core.measures.counted",
    "core.measures.counting",
    "core.measures.fuzzy",
    "core.measures.losses",
    "core.measures.unions",
    "core.models.committee",
    "core.models.committee.committee",
    "core.models.committee.near",
    "core.models.committee.terms",
    "core.models.committee.tree",
    "core.models.learned",
    "core.models.neighborhood",
    "core.models.rules",
    "core.models.rules.general",
    "core.models.rules.rule",
    "core.prices",
    "core.reduction",
    "core.relations",
    "core.relations.dominance",
    "core.relations.granulation",
    "core.relations.soft",
    "core.relations.soft.encoding",
    "core.report",
    "core.report.doubts",
    "core.report.prediction",
    "core.report.reduct",
    "core.rules",
    "core.search",
    "core.search.exhaustive",
    "core.search.sampling",
    "core.search.selection",
    "core.search.settings",
    "core.search.sizing",
    "core.settings",
    "core.system",
    "core.tuning",
    "core.validation",
    "core.validation.scores",
    "core.verdict",
    "scripting",
    "scripting.check",
    "scripting.cuts",
    "scripting.ensemble",
    "scripting.matching",
    "scripting.neighborhood",
    "scripting.predictive",
    "scripting.recode",
    "scripting.reducer",
    "scripting.rules",
}
#: By the name that a class had, its kind.
_KINDS = {
    "AllReducts": "all reducts",
    "AttributeQuality": "attribute quality",
    "ByName": "column matcher",
    "CheapestReduct": "cheapest reduct",
    "Check": "check",
    "Classes": "class target",
    "Committee": "ensemble members",
    "Condition": "rule condition",
    "DecisionCost": "decision cost",
    "DecisionSystem": "decision system",
    "Dependency": "dependency",
    "Details": "reduct details",
    "Discernibility": "discernibility",
    "DiscernibilityDiscretizer": "discernibility discretizer",
    "Dominance": "dominance",
    "Encoding": "encoding",
    "Entropy": "entropy",
    "FuzzyDependency": "fuzzy dependency",
    "Granulation": "granulation",
    "Hybrid": "hybrid",
    "LearnedEnsembleModel": "learned ensemble model",
    "LearnedModel": "learned model",
    "LearnedNeighborhoods": "learned neighborhoods",
    "Losses": "losses",
    "Near": "kernel ridge",
    "NeighborhoodLearner": "neighborhood learner",
    "NeighborhoodModel": "neighborhood model",
    "Neighborhoods": "neighborhoods",
    "Numbers": "number target",
    "Point": "size point",
    "PredictionScorer": "prediction scorer",
    "PredictiveReducer": "predictive reducer",
    "PredictiveReduct": "predictive reduct",
    "Prices": "prices",
    "Profile": "profile",
    "Rating": "target encoding",
    "Recode": "recode",
    "ReducedLearner": "reduced learner",
    "Reduct": "reduct",
    "ReductEnsembleLearner": "reduct ensemble learner",
    "ReductEnsembleModel": "reduct ensemble model",
    "Regions": "regions",
    "RoughReducer": "rough reducer",
    "RoughRulesLearner": "rough rules learner",
    "RoughRulesModel": "rough rules model",
    "Round": "round",
    "Rule": "rule",
    "Sample": "searched sample",
    "Scores": "scores",
    "Settings": "exact settings",
    "ShortestReduct": "shortest reduct",
    "Step": "reduct step",
    "Strictness": "strictness",
    "Terms": "terms",
    "Tree": "tree",
    "Tuning": "tuning",
    "Unions": "unions",
}


def _class_named(name: str) -> type:
    if name == "RoughSetWarning":
        return RoughSetWarning
    if name not in _KINDS:
        raise AttributeError(name)
    return KINDS[_KINDS[name]][0]


class _RetiredModules:
    """Python's import asks this first, so that an old release's leftovers do not answer."""

    def find_spec(self, name: str, _path: Sequence[str] | None, _target: Any = None) -> Any:
        if name.removeprefix(f"{_PACKAGE}.") not in _RETIRED or not name.startswith(_PACKAGE):
            return None
        return spec_from_loader(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _class_named


sys.meta_path.insert(0, _RetiredModules())
