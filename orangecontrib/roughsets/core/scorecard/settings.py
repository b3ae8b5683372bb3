"""What can differ between the cards of one table. `ScorecardLearner` describes it."""

import math
from dataclasses import dataclass

from ..data.system import DecisionSystem
from ..data.target import decision_in
from ..models.effects import rarer
from ..options import checks
from .edits import Edits
from .scale import DOUBLING, FittedScale, Scale

#: Thirty lines fit on a page with their scale.
DEFAULT_LINES = 30
#: The start, a column of two ranges and its missing cells, and the last line.
FEWEST_LINES = 5
#: A card of all lines adds up hundreds of rounding errors, so its points are finer.
_FINE_DOUBLING = 200


@dataclass(frozen=True, kw_only=True)
class CardSettings:
    lines: int | None = DEFAULT_LINES
    good: str | None = None  #: the class that the table marks as good
    target: str | None = None
    scale: Scale | None = None
    cutoff: int | None = None
    edits: Edits = Edits()

    def __post_init__(self) -> None:
        if self.lines is not None:
            checks.whole("lines", self.lines, FEWEST_LINES)
        if self.target is not None:
            checks.instance("target", self.target, str, "'bad', the name of a class")
        if self.cutoff is not None:
            checks.whole("cutoff", self.cutoff, -(10**9))
        if self.scale is None:
            return
        checks.instance("scale", self.scale, Scale, "Scale(points=600, odds=50, double=20)")
        if None not in (self.target, self.scale.good) and self.target != self.scale.good:
            raise ValueError(
                f"The scale counts points toward '{self.scale.good}', but the target is "
                f"'{self.target}'. Leave the target out."
            )

    def scale_for(self, system: DecisionSystem) -> FittedScale:
        """A cut-off and typed points must mean the same on every table, and at every size."""
        names_points = self.cutoff is not None or bool(self.edits.points)
        doubling = _FINE_DOUBLING if self.lines is None and not names_points else DOUBLING
        unit = math.log(2) / doubling
        if len(system.classes) == 2:
            return self._of_two_classes(system, unit, names_points)
        if self.scale is not None or self.cutoff is not None:
            raise ValueError(
                "A scale of odds and a cut-off need a decision with two classes. Leave them out, "
                "or join the decision's values into two in Decision Table."
            )
        if self.target is not None:
            system.require_classes("a target")
            system.label(self.target)
        if system.numbers is None:
            return FittedScale(unit)
        # A point is the greatest power of ten of which `doubling` fit into the number's deviation.
        unit = 10.0 ** math.floor(math.log10(decision_in(system)[2] / doubling))
        return FittedScale(unit, bounds=(float(system.numbers.min()), float(system.numbers.max())))

    def _of_two_classes(
        self, system: DecisionSystem, unit: float, names_points: bool
    ) -> FittedScale:
        """Unless the table marks a class as good, the rarer is taken for bad."""
        scale, good = self.scale, self.good
        target = self.target if scale is None or scale.good is None else scale.good
        if names_points and target is None and good is None:
            raise ValueError(
                "A cut-off or typed points need the class toward which points count. Name one of "
                f"{checks.listing(system.classes)} as the target, or as the scale's good class."
            )
        bad = 1 - system.label(good) if good and good in system.classes else rarer(system)
        if scale is None:
            label = bad if target is None else system.label(target)
            return FittedScale(unit, label, bad=bad, cutoff=self.cutoff)
        label = 1 - bad if target is None else system.label(target)
        return FittedScale(math.log(2) / scale.double, label, None, 1 - label, scale, self.cutoff)
