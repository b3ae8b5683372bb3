"""What makes two rows neighbors."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from . import checks

SCALES = ("std", "range", "none")
NORM_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": float("inf")}
METRICS = tuple(NORM_POWERS)
MISSING = ("value", "any")

#: Rows are neighbors up to this distance in radii, so that rounding loses no pair on the edge.
REACH = 1 + 1e-9


@dataclass(frozen=True, kw_only=True)
class Granulation:
    """Rows are neighbors when they agree on the categorical attributes and, over the numeric ones,

        norm(|x - y| / (scale * radius)) <= 1

    radius: 0 means equal values only, which is Pawlak's classical model.
    radii: radii by attribute name, which override `radius`.
    scale: the unit of the radius: "std", "range" or "none".
    metric: the norm: "euclidean", "manhattan" or "chebyshev".
    missing: a missing cell matches missing cells only ("value") or everything ("any").
    bins: cut each numeric attribute into this many ranges of equal width instead.

    >>> Granulation(scale="range", radius=0.15).describe()
    'radius 0.15 of the range, Euclidean'
    """

    radius: float = 1.0
    radii: Mapping[str, float] | None = field(default=None, hash=False)
    scale: str = "std"
    metric: str = "euclidean"
    missing: str = "value"
    bins: int | None = None

    def __post_init__(self) -> None:
        checks.choice("scale", self.scale, SCALES)
        checks.choice("metric", self.metric, METRICS)
        checks.choice("missing", self.missing, MISSING)
        object.__setattr__(self, "radius", checks.number("radius", self.radius, 0))
        if self.bins is not None:
            object.__setattr__(self, "bins", checks.whole("bins", self.bins, 2))
        if self.radii is not None:
            checks.instance("radii", self.radii, Mapping, "{'age': 0.5}")
            radii = {
                name: checks.number(f"The radius of '{name}'", radius, 0)
                for name, radius in self.radii.items()
            }
            object.__setattr__(self, "radii", radii or None)

    def describe(self) -> str:
        """Return the settings in a few plain words."""
        if self.bins:
            parts = [f"{self.bins} bins of equal width"]
        elif self.radius == 0 and not self.radii:
            parts = ["exact values"]
        else:
            deviations = "standard deviation" + "s" * (self.radius != 1)
            unit = {"std": deviations, "range": "of the range", "none": "in the columns' own units"}
            parts = [f"radius {self.radius:.3g} {unit[self.scale]}", self.metric.capitalize()]
            if self.radii:
                parts.append(f"{len(self.radii)} with a radius of their own")
        if self.missing == "any":
            parts.append("missing cells match everything")
        return ", ".join(parts)


def widened(granulation: Granulation, factor: float) -> Granulation:
    """Return the granulation with its radius multiplied. Attributes' own radii stay."""
    return replace(granulation, radius=granulation.radius * factor)
