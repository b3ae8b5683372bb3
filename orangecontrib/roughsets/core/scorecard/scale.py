"""From a card's total to its prediction and its answer."""

import math
from dataclasses import dataclass

import numpy as np

from ...stored import stored
from ..data.target import predictions_of
from ..options import checks

#: The points that double the odds, as is usual in credit scoring. Rounding then costs nothing.
DOUBLING = 20


@stored("scale")
@dataclass(frozen=True, kw_only=True)
class Scale:
    """A scorecard's scale for two classes, as in credit scoring.

    A total of `points` stands for odds of `odds` to 1 for the class `good`, and every `double`
    points more double those odds. By default that class is the one that `decision_table` was told
    is good, or else the more common one.

    nonnegative: shift each column's points so that its worst line has 0.
    """

    points: float = 600
    odds: float = 50
    double: float = DOUBLING
    good: str | None = None
    nonnegative: bool = False

    def __post_init__(self) -> None:
        checks.number("points", self.points, -1e6, 1e6)
        checks.number("odds", self.odds, 0, exclude=0)
        checks.number("double", self.double, 1, 1e4)
        checks.flag("nonnegative", self.nonnegative)
        if self.good is not None:
            checks.instance("good", self.good, str, "'no', the name of a class")


@stored("scorecard scale", version=2)
@dataclass(frozen=True)
class FittedScale:
    """How one card's totals are read.

    A number is `unit` times the total, kept within its `bounds`. With two classes, `unit` times
    the total's distance from `even` is the log odds of the `target`. More classes have a total
    each, and their probabilities are the softmax of those products.
    """

    unit: float
    target: int | None = None
    bounds: tuple[float, float] | None = None
    bad: int | None = None  #: of two classes, the one whose rate is shown and explained
    wanted: Scale | None = None
    cutoff: int | None = None  #: the user's least total that is answered with the `target`

    @property
    def doubling(self) -> float:
        """The points that double the odds of a class."""
        return round(math.log(2) / self.unit, 9)

    @property
    def even(self) -> float:
        """The total at which two classes are equally likely."""
        if self.wanted is None:
            return 0.0
        return self.wanted.points - self.wanted.double * math.log2(self.wanted.odds)

    @property
    def threshold(self) -> int:
        """Of two classes, the least total that is answered with the `target`."""
        if self.cutoff is not None:
            return self.cutoff
        # At even odds the first class wins, as in Orange's own models.
        return math.floor(self.even) + 1 if self.target == 1 else math.ceil(self.even)

    @property
    def shown(self) -> int | None:
        """Of two classes, the one whose probability is given beside a total."""
        return self.bad if self.wanted else self.target

    @property
    def signed_unit(self) -> float:
        """What a point adds to the additive model's score, which counts toward the second class."""
        return -self.unit if self.target == 0 else self.unit

    def predictions(self, totals: np.ndarray) -> np.ndarray:
        """Return rows x the probabilities of the classes, or rows x one number."""
        scores = self.signed_unit * (totals - self.even)
        if self.bounds:
            return np.asarray(scores.clip(*self.bounds))
        return predictions_of(scores, by_class=True)

    def answers(self, totals: np.ndarray) -> np.ndarray:
        """Return each row's label, or its number."""
        if self.bounds:
            return self.predictions(totals)[:, 0]
        if self.target is None:
            return np.asarray(totals.argmax(axis=1))
        return np.where(totals[:, 0] >= self.threshold, self.target, 1 - self.target)
