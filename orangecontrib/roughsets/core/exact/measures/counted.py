"""Measures of how well a set of attributes tells the classes apart, from counts of neighbors.

Each is 1 when no row has a neighbor of another class. K is a row's purity: the share of its own
class among its neighbors.
"""

from dataclasses import astuple, dataclass, field
from typing import Annotated, ClassVar

import numpy as np

from ....stored import stored
from ...data.system import DecisionSystem
from ...options import checks
from ...options.settings import Instance, Number, Setting
from ..relations.sums import Request, RowMeans
from .losses import Losses, cheapest_actions, paid
from .measure import Measure

_BETA = Number(low=0.5, high=1)
_LOSSES = Instance(kind=Losses, example="Losses(false_reject=5)")


@stored("hybrid")
@dataclass(frozen=True, kw_only=True)
class Hybrid(Measure, key="hybrid"):
    """alpha * Dependency + (1 - alpha) * Entropy (Wang and Zheng).

    >>> Hybrid(alpha=0.25)
    Hybrid(alpha=0.25)
    """

    alpha: Annotated[float, Number(high=1)] = 0.5
    _monotone_on_blocks: ClassVar[bool] = True

    def _value(self, means: RowMeans, empty: RowMeans) -> np.ndarray:
        dependency = _DEPENDENCY._value(means, empty)
        entropy = _ENTROPY._value(means, empty)
        return self.alpha * dependency + (1 - self.alpha) * entropy


@stored("dependency")
@dataclass(frozen=True, kw_only=True)
class Dependency(Measure, key="dependency"):
    """The share of rows with K >= beta: the size of the positive region.

    >>> Dependency(beta=0.9)
    Dependency(beta=0.9)
    """

    beta: Annotated[float, _BETA] = 1.0

    def _request(self, system: DecisionSystem) -> Request:
        return Request(beta=self.beta, any_foe=self.beta == 1)

    def _value(self, means: RowMeans, empty: RowMeans) -> np.ndarray:
        return 1 - means.outside


@stored("entropy")
@dataclass(frozen=True, kw_only=True)
class Entropy(Measure, key="entropy"):
    """The mean of 1 + log K / H(D): the share of the uncertainty about the class that is gone.

    >>> Entropy()
    Entropy()
    """

    _monotone_on_blocks: ClassVar[bool] = True

    def _value(self, means: RowMeans, empty: RowMeans) -> np.ndarray:
        return 1 - means.log_loss / empty.log_loss


_DEPENDENCY = Dependency()
_ENTROPY = Entropy()


@stored("discernibility")
@dataclass(frozen=True, kw_only=True)
class Discernibility(Measure, key="discernibility"):
    """The share of the pairs of rows of different classes that are not neighbors.

    >>> Discernibility()
    Discernibility()
    """

    _slack: ClassVar[float] = 1e-13  # so that a single pair counts
    _monotone_on_blocks: ClassVar[bool] = True

    def _slack_in(self, system: DecisionSystem) -> float:
        """From millions of rows on, a pair is a smaller share than that."""
        rows = system.class_weights / max(system.weights.min(), 1.0)
        return min(self._slack, 0.5 / float(rows @ (rows.sum() - rows) + 1))

    def _value(self, means: RowMeans, empty: RowMeans) -> np.ndarray:
        least = 2e-16 * (means.foes > 0)  # a smaller share would round away
        return 1 - np.maximum(means.foes / empty.foes, least)


@stored("attribute quality")
@dataclass(frozen=True, kw_only=True)
class AttributeQuality(Measure, key="quality"):
    """`Dependency(beta)`, searched by gain times growth in purity (Li, Jiang and Bao).

    min_gain: the search stops when the best candidate gains less.
    min_growth: a lower growth in purity counts as this.

    >>> AttributeQuality(beta=0.7).min_gain
    0.01
    """

    beta: Annotated[float, _BETA] = 0.8
    min_gain: Annotated[float, Number(high=1)] = 0.01
    min_growth: Annotated[float, Number()] = 0.01

    def _request(self, system: DecisionSystem) -> Request:
        return Request(beta=self.beta)

    def _value(self, means: RowMeans, empty: RowMeans) -> np.ndarray:
        return 1 - means.outside


@stored("decision cost")
@dataclass(frozen=True)
class DecisionCost(Measure, key="cost"):
    """The share of the cost of deciding blindly that is saved (Xiong, Wu and Wang).

    Each row is accepted, rejected or deferred, whichever its neighbors make cheapest.
    target: the class that the losses are about. Without one, the mean over all classes.

    >>> DecisionCost(Losses(false_reject=5), target="bad").target
    'bad'
    """

    losses: Annotated[Losses, _LOSSES] = field(default_factory=Losses)
    target: Annotated[str | None, Setting()] = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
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

    def _value(self, means: RowMeans, empty: RowMeans) -> np.ndarray:
        return 1 - means.cost / empty.cost

    def _paid(self, system: DecisionSystem, labels: np.ndarray, shares: np.ndarray) -> np.ndarray:
        is_member = np.broadcast_to(labels[:, None] == np.arange(shares.shape[-1]), shares.shape)
        actions = cheapest_actions(self.losses, shares)
        return np.asarray(paid(self.losses, actions, is_member) @ self._stakes(system))
