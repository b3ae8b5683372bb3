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
    "dominance, more is better in 'income' and 'age', less is better in 'debt'"
    """

    gain: Annotated[Iterable[str], Names()] = ()
    cost: Annotated[Iterable[str], Names()] = ()
    consistency: Annotated[float, Number(high=1, exclude=1)] = 0.0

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
        both = [name for name in self.gain if name in self.cost]
        if both:
            raise ValueError(f"{checks.listing(both)} is both a gain and a cost. Choose one.")

    def describe(self) -> str:
        parts = ["dominance"]
        if self.gain:
            parts.append(f"more is better in {checks.listing(self.gain, 3)}")
        if self.cost:
            parts.append(f"less is better in {checks.listing(self.cost, 3)}")
        if self.consistency:
            parts.append(f"{self.consistency:g} of the rows may contradict")
        return ", ".join(parts)

    def _directions(self, system: DecisionSystem) -> np.ndarray:
        """Return per attribute 1 for a gain, -1 for a cost and 0 for neither."""
        directions = np.zeros(len(system.names), int)
        directions[list(system.columns(self.gain))] = 1
        directions[list(system.columns(self.cost))] = -1
        return directions

    def _among(self, names: Collection[str]) -> "Dominance":
        """Return the order without the attributes that a table lacks."""
        gain = [name for name in self.gain if name in names]
        cost = [name for name in self.cost if name in names]
        return replace(self, gain=gain, cost=cost)
