"""Which attributes have a direction."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np

from ....stored import stored
from ...data.system import DecisionSystem
from ...options import checks
from ...options.settings import Names, Number
from .granulation import Granulation


@stored("dominance")
@dataclass(frozen=True, kw_only=True)
class Dominance(Granulation):
    """A row that is at least as good as another in everything must not get a worse class.

    Classes and categories run from the worst or least, in the order of their values. Attributes
    without a direction must be equal, and a missing cell is equal to anything.

    gain, cost: the attributes of which more, or less, is better.
    consistency: the share of the rows on the other side of a class's limit that may contradict a
        row which is still certain. 0 is the classical model.

    >>> Dominance(gain=("income", "age"), cost="debt").describe()
    "dominance, more is better in 'income', 'age', less is better in 'debt'"
    """

    gain: Annotated[Iterable[str], Names()] = ()
    cost: Annotated[Iterable[str], Names()] = ()
    consistency: Annotated[float, Number(
        "Share that may contradict", 0, 1, 0.01, exclude=1,
        hint="A row is still certainly at least B if at most this share of the rows below B are "
        "as good as it. At most B mirrors that.",
    )] = 0.0  # fmt: skip

    # But for the directions, it is the granulation by exact values.
    radius: float = field(default=0.0, init=False, repr=False)
    radii: None = field(default=None, init=False, repr=False)
    scale: str = field(default="none", init=False, repr=False)
    metric: str = field(default="chebyshev", init=False, repr=False)
    missing: str = field(default="any", init=False, repr=False)
    bins: None = field(default=None, init=False, repr=False)
    cut_tolerance: float = field(default=0.0, init=False, repr=False)
    learned: bool = field(default=False, init=False, repr=False)
    cuts: None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if both := [name for name in self.gain if name in self.cost]:
            raise ValueError(f"{checks.listing(both)} is both a gain and a cost. Choose one.")

    def describe(self) -> str:
        ways = ("more", self.gain), ("less", self.cost)
        parts = [f"{way} is better in {checks.listing(names, 3)}" for way, names in ways if names]
        parts += [f"{self.consistency:g} of the rows may contradict"] * bool(self.consistency)
        return ", ".join(["dominance", *parts])

    def _directions(self, system: DecisionSystem) -> np.ndarray:
        directions = np.zeros(len(system.names), int)
        directions[list(system.columns(self.gain))] = 1
        directions[list(system.columns(self.cost))] = -1
        return directions

    def _among(self, names: Collection[str]) -> "Dominance":
        gain, cost = ([name for name in some if name in names] for some in (self.gain, self.cost))
        return replace(self, gain=gain, cost=cost)
