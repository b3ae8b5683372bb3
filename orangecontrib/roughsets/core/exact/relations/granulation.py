"""What makes two rows neighbors."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Final, Literal

from ....stored import stored
from ...options import checks
from ...options.settings import Checked, Choice, Loss, Number

SCALES = {
    "std": ("Standard deviations", "The radius counts each column's typical spread."),
    "robust": (
        "Robust deviations",
        "The radius counts the spread of each column's middle half, so far values do no harm.",
    ),
    "range": ("Share of the range", "0.1 is a tenth of the way from least to greatest."),
    "none": ("Own units", "The radius is in the numbers as they stand."),
}
METRICS = {
    "euclidean": ("Euclidean", "Differences combine as along a straight line."),
    "manhattan": ("Manhattan", "Differences in all columns add up."),
    "chebyshev": ("Chebyshev", "Each column by itself must be within the radius."),
}
NORM_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": float("inf")}
MISSING = {
    "value": ("Is its own value", "It matches other missing cells only."),
    "any": ("Matches anything", "It could be any value, so it tells no rows apart."),
}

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

    >>> Granulation(scale="range", radius=0.15).describe()
    'radius 0.15 of the range, Euclidean'
    """

    radius: Annotated[
        float, Number("Radius", step=0.1, hint="In units of the scale", flag="--radius")
    ] = 1.0
    radii: Mapping[str, float] | None = field(default=None, hash=False)
    scale: Annotated[str, Choice(
        "Measured in", options=SCALES, hint="The unit of the radius", flag="--scale",
    )] = "std"  # fmt: skip
    metric: Annotated[str, Choice("Distance", options=METRICS)] = "euclidean"
    missing: Annotated[str, Choice("A missing cell", options=MISSING)] = "value"
    bins: int | Literal["discernibility"] | None = None
    cut_tolerance: Annotated[float, Loss(high=1, exclude=1)] = field(default=0.0, repr=False)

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

    def describe(self) -> str:
        """Return the settings in a few plain words."""
        if self.bins == CUTS:
            parts = ["cuts by discernibility"]
            parts += [f"separating {100 - 100 * self.cut_tolerance:g}% of the pairs"] * bool(
                self.cut_tolerance
            )
        elif self.bins:
            parts = [f"{self.bins} bins of equal width"]
        elif self.radius == 0 and not self.radii:
            parts = ["exact values"]
        else:
            deviations = "deviation" + "s" * (self.radius != 1)
            unit = {"std": f"standard {deviations}", "robust": f"robust {deviations}"}
            unit |= {"range": "of the range", "none": "in the columns' own units"}
            parts = [f"radius {self.radius:.3g} {unit[self.scale]}", self.metric.capitalize()]
            if self.radii:
                parts.append(f"{len(self.radii)} with a radius of their own")
        if self.missing == "any":
            parts.append("missing cells match everything")
        return ", ".join(parts)


def widened(granulation: Granulation, factor: float) -> Granulation:
    """Return the granulation with its radius multiplied. Attributes' own radii stay."""
    return (
        replace(granulation, radius=granulation.radius * factor)
        if granulation.radius
        else granulation
    )
