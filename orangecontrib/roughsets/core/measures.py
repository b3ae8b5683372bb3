"""Measures of how well a set of attributes tells the classes apart.

Each is a function of the `Tallies` under that set and under the empty one. It is 0 for no
attributes and 1 when no row has a neighbor of another class. K is a row's purity: the share of
its own class among its neighbors.
"""

from abc import ABC, abstractmethod
from dataclasses import astuple, dataclass, field
from typing import ClassVar

import numpy as np

from . import checks
from .counting.tallies import Request, Tallies
from .losses import Losses
from .system import DecisionSystem


class Measure(ABC):
    #: Values closer than this are equal.
    _slack: ClassVar[float] = 1e-9
    #: Whether the measure brings a search of its own, which has no goal to relax.
    _own_search: ClassVar[bool] = False

    @abstractmethod
    def _value(self, tallies: Tallies, empty: Tallies) -> np.ndarray: ...

    def _request(self, system: DecisionSystem) -> Request:
        return Request()

    def _check(self, name: str, low: float, high: float = np.inf) -> None:
        object.__setattr__(self, name, checks.number(name, getattr(self, name), low, high))


@dataclass(frozen=True, kw_only=True)
class Dependency(Measure):
    """The share of rows with K >= beta: the size of the positive region.

    >>> Dependency(beta=0.9)
    Dependency(beta=0.9)
    """

    beta: float = 1.0

    def __post_init__(self) -> None:
        self._check("beta", 0.5, 1)

    def _request(self, system: DecisionSystem) -> Request:
        return Request(beta=self.beta, any_foe=self.beta == 1)

    def _value(self, tallies: Tallies, empty: Tallies) -> np.ndarray:
        return 1 - tallies.outside


@dataclass(frozen=True, kw_only=True)
class Entropy(Measure):
    """The mean of 1 + log K / H(D): the share of the uncertainty about the class that is gone.

    >>> Entropy()
    Entropy()
    """

    def _value(self, tallies: Tallies, empty: Tallies) -> np.ndarray:
        return 1 - tallies.surprise / empty.surprise


@dataclass(frozen=True, kw_only=True)
class Discernibility(Measure):
    """The share of the pairs of rows of different classes that are not neighbors.

    >>> Discernibility()
    Discernibility()
    """

    _slack: ClassVar[float] = 1e-13  # so that a single pair counts

    def _value(self, tallies: Tallies, empty: Tallies) -> np.ndarray:
        return 1 - tallies.foes / empty.foes


@dataclass(frozen=True, kw_only=True)
class Hybrid(Measure):
    """alpha * Dependency + (1 - alpha) * Entropy (Wang and Zheng).

    >>> Hybrid(alpha=0.25)
    Hybrid(alpha=0.25)
    """

    alpha: float = 0.5

    def __post_init__(self) -> None:
        self._check("alpha", 0, 1)

    def _value(self, tallies: Tallies, empty: Tallies) -> np.ndarray:
        dependency, entropy = (part._value(tallies, empty) for part in _HALVES)
        return self.alpha * dependency + (1 - self.alpha) * entropy


_HALVES = Dependency(), Entropy()


@dataclass(frozen=True, kw_only=True)
class AttributeQuality(Measure):
    """`Dependency(beta)`, searched by gain times growth in purity (Li, Jiang and Bao).

    min_gain: the search stops when the best candidate gains less.
    min_growth: a lower growth in purity counts as this.

    >>> AttributeQuality(beta=0.7).min_gain
    0.01
    """

    _own_search: ClassVar[bool] = True

    beta: float = 0.8
    min_gain: float = 0.01
    min_growth: float = 0.01

    def __post_init__(self) -> None:
        self._check("beta", 0.5, 1)
        self._check("min_gain", 0, 1)
        self._check("min_growth", 0)

    def _request(self, system: DecisionSystem) -> Request:
        return Request(beta=self.beta)

    def _value(self, tallies: Tallies, empty: Tallies) -> np.ndarray:
        return 1 - tallies.outside


@dataclass(frozen=True)
class DecisionCost(Measure):
    """The share of the cost of deciding blindly that is saved (Xiong, Wu and Wang).

    Each row is accepted, rejected or deferred, whichever its neighbors make cheapest.
    target: the class that the losses are about. Without one, the mean over all classes.

    >>> DecisionCost(Losses(false_reject=5), target="bad").target
    'bad'
    """

    _own_search: ClassVar[bool] = True

    losses: Losses = field(default_factory=Losses)
    target: str | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        checks.instance("losses", self.losses, Losses, "Losses(false_reject=5)")
        accept, reject, member, other = astuple(self.losses)
        if self.target is not None:
            checks.instance("target", self.target, str, "'bad', the name of a class")
        elif accept != reject or member != other:
            raise ValueError(
                "Unequal losses need a target, since without one the classes' errors mirror each "
                "other. Name the class that the losses are about."
            )

    def _request(self, system: DecisionSystem) -> Request:
        return Request(losses=astuple(self.losses), stakes=tuple(self._stakes(system)))

    def _stakes(self, system: DecisionSystem) -> np.ndarray:
        """Return each class's part in the cost of a row."""
        n_classes = len(system.classes)
        if self.target is None:
            return np.full(n_classes, 1 / n_classes)
        return (np.arange(n_classes) == system.label(self.target)).astype(float)

    def _value(self, tallies: Tallies, empty: Tallies) -> np.ndarray:
        return 1 - tallies.cost / empty.cost


#: The measures by the keys that recipes, saved widgets and the command line use.
MEASURES: dict[str, type[Measure]] = {
    "hybrid": Hybrid,
    "dependency": Dependency,
    "entropy": Entropy,
    "discernibility": Discernibility,
    "quality": AttributeQuality,
    "cost": DecisionCost,
}
