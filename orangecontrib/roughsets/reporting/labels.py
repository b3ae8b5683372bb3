"""The words for settings: beside their controls, in reports and on the command line.

The core declares each setting once, with its default and its check. What users read is here.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from ..core.exact.measures.counted import AttributeQuality, DecisionCost, Dependency, Hybrid
from ..core.exact.measures.measure import Measure
from ..core.exact.relations.dominance import Dominance
from ..core.exact.relations.granulation import Granulation
from ..core.exact.search.settings import Settings
from ..core.models.rulesets.general import Strictness
from ..core.options.checks import listing
from ..core.options.settings import Count, Points, Setting, Share, declared
from ..core.predictive.settings import PredictionSettings


class Title(NamedTuple):
    """One of several things to choose from."""

    title: str
    sentence: str = ""


@dataclass(frozen=True, eq=False)
class Label:
    label: str = ""  #: beside its control. Without one, no control is made for the setting
    _: KW_ONLY
    hint: str = ""
    says: str | Callable[[Any], str] = ""  #: for reports, with {} for the value
    flag: str = ""  #: on the command line
    stored: str = ""  #: its key in saved workflows, if that is not its name
    step: float = 0.05  #: of a number's control
    unset: str = "any"  #: what its control shows for None
    options: Mapping[str, Title] = field(default_factory=dict)  #: of a choice
    as_kept: bool = False  #: a share that may be given up is shown as the percentage that is kept
    setting: Setting = Setting()  #: the core's declaration; `described` fills it in

    @property
    def default(self) -> Any:
        return self.setting.default

    def shown(self, value: Any) -> Any:
        """Return the value as its control shows it and a workflow stores it."""
        if self.as_kept:
            return 100 * (1 - value)
        if isinstance(self.setting, Count | Points):
            return value or 0
        if isinstance(self.setting, Share):
            return round(100 * (value or 0))
        return value

    def meant(self, shown: Any) -> Any:
        """Return a control's value as the core takes it."""
        if self.as_kept:
            return round(1 - shown / 100, 12)
        if isinstance(self.setting, Count | Points):
            return shown or None
        if isinstance(self.setting, Share):
            return shown / 100 or None
        return shown


#: By the key of a measure.
MEASURE_TITLES = {
    "hybrid": Title("Hybrid", "A blend of Dependency and Entropy."),
    "dependency": Title("Dependency", "The share of rows whose look-alikes have the same class."),
    "entropy": Title("Entropy", "How much of the doubt about a row's class is removed."),
    "discernibility": Title(
        "Discernibility", "The share of pairs of rows of different classes that are told apart."
    ),
    "quality": Title(
        "Attribute quality", "Dependency that forgives some exceptions and stops at small gains."
    ),
    "cost": Title("Decision cost", "The share of the cost of wrong decisions that is saved."),
    "fuzzy": Title(
        "Fuzzy dependency",
        "How far rows are from the nearest row with another class, or another number.",
    ),
}
#: By the key of a paper. The sentence names the part of its method that another widget has.
PAPER_TITLES = {
    "wang": Title(
        "Wang and Zheng",
        "For their ensemble, connect Data to Reduct Ensemble and let its members differ by α.",
    ),
    "li": Title("Li, Jiang and Bao"),
    "xiong": Title("Xiong, Wu and Wang"),
    "jiang": Title(
        "Jiang and Liu", "For their three-way search, connect Data to Three-Way Accelerator."
    ),
}
_SCALES = {
    "std": Title("Standard deviations", "The radius counts each column's typical spread."),
    "robust": Title(
        "Robust deviations",
        "The radius counts the spread of each column's middle half, so far values do no harm.",
    ),
    "range": Title("Share of the range", "0.1 is a tenth of the way from least to greatest."),
    "none": Title("Own units", "The radius is in the numbers as they stand."),
}
_METRICS = {
    "euclidean": Title("Euclidean", "Differences combine as along a straight line."),
    "manhattan": Title("Manhattan", "Differences in all columns add up."),
    "chebyshev": Title("Chebyshev", "Each column by itself must be within the radius."),
}
_MISSING = {
    "value": Title("Is its own value", "It matches other missing cells only."),
    "any": Title("Matches anything", "It could be any value, so it tells no rows apart."),
}
_BETA = Label("Share that must agree (β)", says="β {:g}")
_KEEP = Label(says=lambda names: f"always with {listing(names, 3)}")

#: By the class that declares a setting, and its name there.
LABELS: dict[type, dict[str, Label]] = {
    Granulation: {
        "radius": Label("Radius", step=0.1, hint="In units of the scale", flag="--radius"),
        "scale": Label(
            "Measured in", options=_SCALES, hint="The unit of the radius", flag="--scale"
        ),
        "metric": Label("Distance", options=_METRICS),
        "missing": Label("A missing cell", options=_MISSING),
        "cut_tolerance": Label(as_kept=True),
    },
    Dominance: {
        "consistency": Label(
            "Share that may contradict",
            step=0.01,
            hint="A row is still certainly at least B if at most this share of the rows below B "
            "are as good as it. At most B mirrors that.",
        ),
    },
    Hybrid: {"alpha": Label("Weight of Dependency (α)", says="α {:g}")},
    Dependency: {"beta": _BETA},
    AttributeQuality: {
        "beta": replace(_BETA, stored="quality_beta"),
        "min_gain": Label("Stop at a gain below", step=0.005),
        "min_growth": Label("Least growth in purity", step=0.005),
    },
    DecisionCost: {
        "target": Label(says=lambda name: f"for “{name}”" if name else "all classes alike"),
    },
    Settings: {
        "tolerance": Label(
            "Power to keep",
            as_kept=True,
            stored="power",
            hint="Below 100%, the search stops earlier, with fewer attributes.",
            says=lambda lost: f"keeping {100 * (1 - lost):g}% of the power",
        ),
        "max_attributes": Label("Most attributes", says="at most {} attributes"),
        "max_rows": Label(
            "Most rows to search",
            unset="all",
            flag="--max-rows",
            hint="Search a sample of this many rows, and check the result on other rows.",
            says="a sample of {:,} rows",
        ),
        "keep": _KEEP,
        "prune": Label(
            "Drop what became unnecessary",
            hint="After the search, remove attributes that later ones made redundant.",
            says="no pruning",
        ),
        "per_class": Label(
            "Let each class vote",
            hint="Each class names the attribute that helps it most, so that small classes are "
            "heard.",
            says="classes vote",
        ),
        "three_way": Label(
            "Skip attributes that gain nothing",
            hint="As Three-Way Accelerator does.",
            says="three-way search",
        ),
        "reject_below": Label(
            "Reject up to this share of the best gain",
            says="rejecting at most {:.0%} of the best gain",
        ),
        "sampled_rounds": Label(
            "Drop clear losers on samples of rows",
            flag="--sampled-rounds",
            hint="Candidates that clearly trail on a few hundred rows are not scored on all rows. "
            "It saves time on large tables of numbers.",
            says="sampled rounds",
        ),
    },
    PredictionSettings: {
        "size": Label(
            "Columns to keep",
            unset="automatic",
            flag="--size",
            hint="Automatic takes the fewest that predict held-out rows about as well as any "
            "number.",
            says="{} columns",
        ),
        "max_loss": Label(
            "Points that may be lost",
            unset="automatic",
            step=0.5,
            flag="--max-loss",
            hint="Keep the fewest columns for which the rows rule out a greater loss, also for "
            "each of several decisions. The held-out score runs from 0 points for guessing to 100.",
            says=lambda points: f"losing at most {points:g} of 100 points",
        ),
        "keep": _KEEP,
        "never": Label(says=lambda names: f"never with {listing(names, 3)}"),
        "prices": Label(says="with prices"),
        "budget": Label(says="within a budget of {:,.10g}"),
        "three_way": Label(says="the plain search"),
        "confidence": Label(
            "How sure a decision must be",
            step=0.01,
            hint="A column is accepted or rejected only with this confidence. Until then it is "
            "deferred to more rows.",
            says="{:.0%} sure of each decision",
        ),
    },
    Strictness: {
        "min_support": Label("Least rows that a rule gets right", says="at least {} rows right"),
        "min_confidence": Label(
            "Least confidence",
            hint="Below 50%, the rows where a rare class gathers are also predicted as that class.",
            says="a confidence of at least {:.0%}",
        ),
        "max_rules": Label("Most rules", unset="auto", says="at most {} rules"),
    },
}


@cache
def described(kind: type) -> dict[str, Label]:
    """Return the settings of a dataclass by name, each with its words."""
    labels: dict[str, Label] = {}
    for base in reversed(kind.__mro__):
        labels |= LABELS.get(base, {})
    return {
        name: replace(labels.get(name, Label()), setting=setting)
        for name, setting in declared(kind).items()
    }


def phrases(kind: type, values: Mapping[str, Any], defaults: bool = False) -> Iterator[str]:
    """Yield words for the values that have any: by default, for those that were changed."""
    for name, label in described(kind).items():
        if not label.says or name not in values:
            continue
        if defaults or values[name] != label.default:
            says = label.says.format if isinstance(label.says, str) else label.says
            yield says(values[name])


def title_of(measure: Measure | type[Measure]) -> str:
    return MEASURE_TITLES[measure._key].title


def describe_section(section: Mapping[str, Any]) -> str:
    """Describe a reducer's arguments, or those that some sections of a recipe hold."""
    if "never" in section:
        return ", ".join(["Prediction", *phrases(PredictionSettings, section)])
    parts = list(phrases(Settings, section))
    measure = section.get("measure")
    if measure:
        own = ", ".join(phrases(type(measure), vars(measure), defaults=True))
        parts.insert(0, f"{title_of(measure)} ({own})" if own else title_of(measure))
    return ", ".join(parts)
