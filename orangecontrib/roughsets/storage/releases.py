"""Opens the plain pickles of releases 1.0 and 2.0.

They name modules and classes that are gone. Those names lead here. An object's attributes become
its fields of version 0, and pass through the upgrades as any stored form does.
"""

import sys
import warnings
from abc import ABC
from collections.abc import Sequence
from copy import deepcopy
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, ClassVar

from ..core.exact.measures.counted import Hybrid
from ..core.exact.relations.granulation import Granulation
from ..results.doubts import RoughSetWarning
from ..stored import KINDS, UPGRADES, Fields, restore, upgrade

_PACKAGE = __package__.rpartition(".")[0]
#: The modules that plain pickles name, and their packages. No live module may take such a name.
RETIRED_MODULES = {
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
    "scripting.tree",
}
#: By the name that a class had, its kind.
OLD_CLASSES = {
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
    "Legible": "legible preprocessor",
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
    "Rank": "rank transformation",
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
#: Named tuples, which pickle as their values alone.
_TUPLE_FIELDS = {"reduct step": ("name", "value", "gain"), "size point": ("score", "error")}
#: Objects without attributes, for which a pickle holds no state.
_STATELESS = {"discernibility", "entropy", "fuzzy dependency", "legible preprocessor"}
#: What no search of those releases found out.
_LATER_FINDINGS: Fields = {
    "effects": {},
    "pairs": (),
    "toss_ups": (),
    "losses": {},
    "serves": {},
    "round_rows": (),
}
#: The fields that a plain pickle may lack, with the value that their absence meant.
_IMPLIED: dict[str, Fields] = {
    "check": {
        "holds": None,
        "score": "accuracy",
        "difference": None,
        "interval": None,
        "held_out": "",
        "warnings": (),
        "predicts": None,
        "decisions": {},
    },
    "decision system": {"numbers": None, "groups": None, "times": None, "is_reduced": False},
    "dominance": {"learned": False, "cuts": None},
    "exact settings": {"max_rows": None},
    "granulation": {"cut_tolerance": 0.0, "learned": False, "cuts": None},
    "learned neighborhoods": {"ranges": {}},
    "neighborhood learner": {"learned": False, "reducer": None, "size": None},
    "predictive reducer": {"granulation": None, "three_way": True, "confidence": 0.95},
    "predictive reduct": _LATER_FINDINGS,
    "predictive selector": {"granulation": None, "three_way": True, "confidence": 0.95},
    "recode": {"spelling": "."},
    "reduct ensemble learner": {"granulation": None, "order": None},
    "reduct": {
        **_LATER_FINDINGS,
        "sample": None,
        "summary": "",
        "predicts": None,
        "twins": {},
        "importances": {},
        "radii": {},
        "rows_used": 0,
    },
    "reduct details": {"is_numeric": False},
    "rough reducer": {"max_rows": None},
    "rough rules learner": {
        "general": False,
        "min_support": None,
        "min_confidence": None,
        "max_rules": None,
        "order": None,
        "granulation": None,
    },
    "rough rules model": {
        "_limits": None,
        "_directions": None,
        "_code_spans": {},
        "_notes": (),
        "_shown": None,
    },
    "rough set selector": {"max_rows": None},
    "rule": {"relation": "==", "is_default": False, "likelier": None},
    "rule condition": {"members": ()},
    "scores": {"auc": None, "r2": None, "mean_error": None, "recall": None},
}


# From a plain pickle to version 1


@upgrade("reduct", 0)
def _reduct_without_tuning(saved: Fields) -> Fields:
    del saved["tuning"]
    if "_details" in saved:
        saved["details"] = saved.pop("_details")
    names = saved["names"]
    return saved | {
        "order": names,
        "verdicts": dict.fromkeys(names, "keep"),
        "reasons": dict.fromkeys(names, ""),
        "curve": {size: (step.value, 0.0) for size, step in enumerate(saved["steps"], start=1)},
        "rounds": saved["details"].rounds,
    }


@upgrade("exact settings", 0)
def _settings_without_tuning(saved: Fields) -> Fields:
    """These settings belong to a result, and have the radius that was searched with."""
    del saved["tune"]
    return saved


@upgrade("rough reducer", 0)
def _reducer_without_tuning(saved: Fields) -> Any:
    if not saved.pop("tune"):
        return saved
    roles = {"groups": None, "time": None, "learner": None}
    return _opened("predictive reducer", _as_prediction(saved) | roles)


@upgrade("rough set selector", 0)
def _selector_without_tuning(saved: Fields) -> Any:
    if not saved.pop("tune"):
        return saved
    fitted = {name: value for name, value in saved.items() if name.strip("_") != name}
    return _opened("predictive selector", _as_prediction(saved) | fitted)


def _as_prediction(tuned: Fields) -> Fields:
    """Return the settings of Prediction that stand for those of a search with `tune=True`."""
    warnings.warn(
        "This was saved with tune=True, whose job Prediction has taken over. It opens as "
        "Prediction, and may choose other columns than it did.",
        RoughSetWarning,
        stacklevel=1,
    )
    return {
        "size": tuned["max_attributes"],
        "keep": tuned["keep"],
        "never": (),
        "prices": None,
        "budget": None,
        "random_state": 0,
        "n_jobs": tuned["n_jobs"],
    }


@upgrade("reduced learner", 0)
def _with_its_reducer(saved: Fields) -> Fields:
    return saved | {"reducer": saved["reducer"] or _exact_reducer()}


@upgrade("neighborhood learner", 0)
def _without_its_unread_granulation(saved: Fields) -> Fields:
    return saved | {"granulation": None} if saved["learned"] else saved


@upgrade("reduct ensemble learner", 0)
def _ensemble_with_its_reducer(saved: Fields) -> Fields:
    if isinstance(saved["reducer"], KINDS["predictive reducer"].cls):  # it may have been tuned
        return saved | {"diversity": "learned"}
    return saved if saved["diversity"] == "learned" else _with_its_reducer(saved)


def _exact_reducer() -> Any:
    """Return what `reducer=None` meant."""
    return KINDS["rough reducer"].cls(measure=Hybrid(alpha=0.5), granulation=Granulation(radius=1))


# How plain pickles get here


class Remains:
    """The fields of an object whose class is gone, for the upgrade of its holder to read."""

    def __init__(self, saved: Fields) -> None:
        vars(self).update(saved)


def _opened(kind: str, state: Fields) -> Any:
    saved = deepcopy(_IMPLIED.get(kind, {})) | state
    version = 0 if (kind, 0) in UPGRADES else 1
    if kind not in KINDS and (kind, version) not in UPGRADES:
        return Remains(saved)
    return restore(kind, version, saved)


def _reopen(item: Any, kind: str, state: Fields) -> None:
    """Turn the empty object that a plain pickle has made into the live one that its state means.

    It must change in place, since the pickle has handed it to its holders already.
    """
    live = _opened(kind, state)
    object.__setattr__(item, "__class__", type(live))
    vars(item).update(vars(live))


class _OldClass:
    """What a plain pickle gets when it asks for a class."""

    kind: ClassVar[str]

    def __new__(cls, *values: Any) -> Any:
        if cls.kind in _TUPLE_FIELDS:
            return _opened(cls.kind, dict(zip(_TUPLE_FIELDS[cls.kind], values, strict=True)))
        if cls.kind in _STATELESS:
            return _opened(cls.kind, {})
        return super().__new__(cls)

    def __setstate__(self, state: Fields) -> None:
        _reopen(self, self.kind, state)


class NamedInPlainPickles:
    """For `RoughSetSelector`, which plain pickles name by a path that is still its public one."""

    def __setstate__(self, state: Fields) -> None:
        if "tune" in state:
            _reopen(self, "rough set selector", state)
        else:
            vars(self).update(state)


def _old_class(name: str) -> type:
    if name == "RoughSetWarning":
        return RoughSetWarning
    if name not in OLD_CLASSES:
        raise AttributeError(name)
    kind = OLD_CLASSES[name]
    # Python lets an object change its class only if the first bases of both end alike.
    root: Any = KINDS[kind].cls if kind in KINDS else object
    while root not in (ABC, object):
        root = root.__base__
    bases = (ABC, _OldClass) if root is ABC else (_OldClass,)
    return type(name, bases, {"kind": kind})


class _RetiredModules:
    """Python's import asks this first, so that an old release's leftovers do not answer."""

    def find_spec(self, name: str, _path: Sequence[str] | None, _target: Any = None) -> Any:
        inner = name.removeprefix(f"{_PACKAGE}.")
        if inner == name or inner not in RETIRED_MODULES:
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _old_class


sys.meta_path.insert(0, _RetiredModules())
