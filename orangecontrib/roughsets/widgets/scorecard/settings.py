"""The form for a card's size and scale, and the settings that must survive a change of scale."""

import math
from collections.abc import Sequence
from typing import Any

from ...core.scorecard.scale import DOUBLING, FittedScale, Scale
from ...core.scorecard.settings import DEFAULT_LINES
from ..shared.forms.form import Form

SIZES = 10, 15, 20, 30, 50
ALL = "all"
LINES = {str(size): f"At most {size}" for size in SIZES} | {ALL: "All (most accurate)"}
_USUAL = Scale()
_TYPED = "Points that you typed are on this scale. Undo them to change it."


class SizeForm(Form):
    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values, {"lines": str(DEFAULT_LINES), "target": ""})
        self.choice("target", "Points for", {})
        self.choice("lines", "Lines", LINES)

    @property
    def lines(self) -> int | None:
        return None if self.values["lines"] == ALL else int(self.values["lines"])


class ScaleForm(Form):
    def __init__(self, values: dict[str, Any]) -> None:
        defaults = {"points": int(_USUAL.points), "odds": float(_USUAL.odds), "double": DOUBLING}
        super().__init__(values, defaults | {"use": False, "good": "", "nonnegative": False})
        self.tick("use", "Scale, such as 600 points at 50 to 1", "Points count for the good class.")
        self.choice("good", "Good class", {})
        self.number("points", "A total of", -(10**6), 10**6, 10)
        self.number("odds", "stands for odds of", 0.001, 1e6, 1.0, suffix=" to 1")
        self.number("double", "Points that double the odds", 1, 10_000, 5)
        self.tick("nonnegative", "No negative points", "Each column's worst line gets 0.")
        self._why_fixed = self.note()

    def adapt(self) -> None:
        self.reveal(**{key: self.values["use"] for key in self.controls if key != "use"})

    def fix(self, is_fixed: bool) -> None:
        for control in self.controls.values():
            control.setEnabled(not is_fixed)
        self._why_fixed.setText(_TYPED if is_fixed else "")

    def scale(self, good: str | None) -> Scale | None:
        if not self.values["use"]:
            return None
        given = {key: self.values[key] for key in ("points", "odds", "double", "nonnegative")}
        return Scale(good=good, **given)


def saved_cutoff(total: int, scale: FittedScale, classes: Sequence[str]) -> dict[str, Any]:
    """Return a cut-off as the log odds at which the answer turns, which no scale changes."""
    assert scale.bad is not None
    log_odds = scale.unit * (total - 0.5 - scale.even)
    return {
        "good": classes[1 - scale.bad],
        "bad": classes[scale.bad],
        "log odds": -log_odds if scale.target == scale.bad else log_odds,
    }


def cutoff_on(saved: dict[str, Any], scale: Scale | None, target: str) -> int:
    """Return a saved cut-off in the points that count toward `target`."""
    fitted = FittedScale(math.log(2) / (scale.double if scale else DOUBLING), wanted=scale)
    log_odds = saved["log odds"] if target == saved["good"] else -saved["log odds"]
    return math.ceil(fitted.even + log_odds / fitted.unit)
