"""What makes two rows neighbors."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Annotated, Any, Final, Literal

from ....stored import stored
from ...options import checks
from ...options.settings import Checked, Choice, Flag, Number

SCALES = ("std", "robust", "range", "none")
METRICS = ("euclidean", "manhattan", "chebyshev")
NORM_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": math.inf}
MISSING = ("value", "any")

CUTS: Final = "discernibility"

#: Rows are neighbors up to this distance in radii, so that rounding loses no pair on the edge.
REACH = 1 + 1e-9


@stored("granulation")
@dataclass(frozen=True, kw_only=True)
class Granulation(Checked):
    """Rows are neighbors when they agree on the categorical attributes and, over the numeric ones,

        norm(|x - y| / (scale * radius)) <= 1

    radius: 0 means equal values only, which is Pawlak's classical model.
    radii: radii by attribute name, which override `radius`.
    scale: the unit of the radius: "std", "range", "none", or "robust", which is the
        interquartile range / 1.349 and minds no far values.
    metric: the norm: "euclidean", "manhattan" or "chebyshev".
    missing: a missing cell matches missing cells only ("value") or everything ("any").
    bins: cut each numeric attribute into this many ranges of equal width instead, or with
        "discernibility" into the ranges that tell the classes apart.
    cut_tolerance: the share of the pairs of different classes that those ranges may leave together.
    learned: each column's granules and radius are learned from the training rows. `radius` then
        multiplies the learned radii, and `radii` and `cuts` override them for single columns.
    cuts: by the name of a numeric attribute, where each of its ranges but the first starts. Values
        in one range are alike, whatever the other settings say.

    >>> Granulation(scale="range", radius=0.15).describe()
    'radius 0.15 of the range, Euclidean'
    """

    radius: Annotated[float, Number()] = 1.0
    radii: Mapping[str, float] | None = field(default=None, hash=False)
    scale: Annotated[str, Choice(options=SCALES)] = "std"
    metric: Annotated[str, Choice(options=METRICS)] = "euclidean"
    missing: Annotated[str, Choice(options=MISSING)] = "value"
    bins: int | Literal["discernibility"] | None = None
    cut_tolerance: Annotated[float, Number(high=1, exclude=1)] = field(default=0.0, repr=False)
    learned: Annotated[bool, Flag()] = False
    cuts: Mapping[str, Sequence[float]] | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.bins, str):
            checks.choice("bins", self.bins, [CUTS])
        elif self.bins is not None:
            object.__setattr__(self, "bins", checks.whole("bins", self.bins, 2))
        if self.cut_tolerance and self.bins != CUTS:
            raise ValueError(f"cut_tolerance is for cuts by discernibility. Add bins={CUTS!r}.")
        if self.radii is not None:
            checks.instance("radii", self.radii, Mapping, "{'age': 0.5}")
            radii = {
                name: checks.number(f"The radius of '{name}'", radius, 0)
                for name, radius in self.radii.items()
            }
            object.__setattr__(self, "radii", radii or None)
        if self.learned and self.bins:
            raise ValueError("Ranges are either learned or set by bins. Leave out one of the two.")
        if self.cuts is not None:
            checks.instance("cuts", self.cuts, Mapping, "{'age': [18, 65]}")
            cuts = {name: _checked_cuts(name, points) for name, points in self.cuts.items()}
            object.__setattr__(self, "cuts", cuts or None)
            both = [name for name in cuts if name in (self.radii or {})]
            if both:
                raise ValueError(f"{checks.listing(both)} has both cuts and a radius. Choose one.")

    def describe(self) -> str:
        """Return the settings in a few plain words."""
        parts = [self._describe_kind()]
        if self.radii and not self.bins:
            parts.append(f"{len(self.radii)} with a radius of their own")
        if self.cuts:
            parts.append(f"own cuts for {checks.listing(self.cuts, 3)}")
        if self.missing == "any":
            parts.append("missing cells match everything")
        return ", ".join(parts)

    def _describe_kind(self) -> str:
        if self.learned and self.radius == 1:
            return "learned from the rows"
        if self.learned:
            return f"{self.radius:.3g} times the radii learned from the rows"
        if self.bins == CUTS and self.cut_tolerance:
            separated = 100 - 100 * self.cut_tolerance
            return f"cuts by discernibility, separating {separated:g}% of the pairs"
        if self.bins == CUTS:
            return "cuts by discernibility"
        if self.bins:
            return f"{self.bins} bins of equal width"
        if self.radius == 0 and not self.radii:
            return "exact values"
        deviations = "deviation" if self.radius == 1 else "deviations"
        units = {
            "std": f"standard {deviations}",
            "robust": f"robust {deviations}",
            "range": "of the range",
            "none": "in the columns' own units",
        }
        return f"radius {self.radius:.3g} {units[self.scale]}, {self.metric.capitalize()}"


def _checked_cuts(name: str, points: Any) -> tuple[float, ...]:
    """Return the cuts of one attribute in rising order, each once."""
    is_list = isinstance(points, Iterable) and not isinstance(points, str)
    listed = list(points) if is_list else []
    if not listed or not all(isinstance(x, Real) and math.isfinite(x) for x in listed):
        raise ValueError(f"The cuts of '{name}' are {points!r}. Give numbers, such as [18, 65].")
    return tuple(sorted({float(point) for point in listed}))


def widened(granulation: Granulation, factor: float) -> Granulation:
    """Return the granulation with its radius multiplied. Attributes' own radii stay."""
    if granulation.radius == 0:  # as under an order, which takes no radius
        return granulation
    return replace(granulation, radius=granulation.radius * factor)
