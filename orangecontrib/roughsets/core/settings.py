"""Everything that decides what a reduction returns."""

from dataclasses import dataclass, field

from . import checks
from .granulation import Granulation
from .measures import Hybrid, Measure


@dataclass(frozen=True, kw_only=True)
class Settings:
    measure: Measure = field(default_factory=Hybrid)
    granulation: Granulation = field(default_factory=Granulation)
    tolerance: float = 0.0
    max_attributes: int | None = None
    keep: tuple[str, ...] = ()
    prune: bool = True
    per_class: bool = False
    three_way: bool = False
    reject_below: float = 0.0
    tune: bool = False

    def __post_init__(self) -> None:
        checks.instance("measure", self.measure, Measure, "Hybrid() or Entropy()")
        checks.instance("granulation", self.granulation, Granulation, "Granulation(radius=0.5)")
        for name in ("tolerance", "reject_below"):
            checks.number(name, getattr(self, name), 0, 1, exclude=1)
        for name in ("prune", "per_class", "three_way", "tune"):
            checks.flag(name, getattr(self, name))
        object.__setattr__(self, "keep", checks.names("keep", self.keep))
        if self.max_attributes is not None:
            checks.whole("max_attributes", self.max_attributes, 1)
            if self.max_attributes < len(self.keep):
                raise ValueError(
                    f"{len(self.keep)} attributes must be kept, but at most {self.max_attributes} "
                    "are allowed. Keep fewer, or allow more."
                )
        for name in ("tolerance", "per_class", "three_way"):
            if self.measure._own_search and getattr(self, name):
                raise ValueError(
                    f"{type(self.measure).__name__} has a search of its own, to which {name} does "
                    f"not apply. Leave {name} at its default, or choose another measure."
                )
