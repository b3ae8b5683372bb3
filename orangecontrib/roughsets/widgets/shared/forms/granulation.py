"""The controls of a `Granulation`."""

from collections.abc import Mapping, Sequence
from typing import Any

from AnyQt.QtWidgets import QCheckBox

from ....core.exact.relations.dominance import Dominance
from ....core.exact.relations.granulation import CUTS, Granulation
from ....core.options.settings import Choice, declared
from .form import Form, Inheritable

_DECLARED = declared(Granulation)
_CONSISTENCY = {"consistency": declared(Dominance)["consistency"]}
DEFAULTS = {"mode": "neighborhoods", **{n: s.default for n, s in _DECLARED.items() if s.label}}
DEFAULTS |= {"bins": 5, "separated": 100.0}

ALIKE = "Which rows count as alike"

#: Per way of comparing rows: its name and what it means.
MODES = {
    "neighborhoods": (
        "Close numbers (neighborhoods)",
        "Rows are alike if their numbers are within the radius and their categories agree. "
        "A larger radius asks for clearer differences.",
    ),
    "bins": (
        "Same range (equal-width bins)",
        "Each numeric column is cut into ranges. Rows are alike if they fall into the same ones.",
    ),
    "cuts": (
        "Same range (cuts by class)",
        "Numeric columns are cut where that tells most rows of different classes apart (Nguyen's "
        "discernibility). Stopping below 100% ignores some noise.",
    ),
    "exact": ("Same values (exact)", "Rows are alike only if they are equal. Best for codes."),
    "order": (
        "At least as good (dominance)",
        "A row that is at least as good as another in everything should not get a worse class. "
        "Decision Table gives the directions.",
    ),
}


def values_of(granulation: Granulation) -> dict[str, Any]:
    """Return the values under which the form gives this granulation."""
    if granulation.bins:
        return DEFAULTS | {"mode": "bins", "bins": granulation.bins}
    return DEFAULTS | {name: getattr(granulation, name) for name in ("radius", "scale", "metric")}


class GranulationForm(Form):
    """The basic form leaves scale, metric and missing cells at their defaults, and has no order."""

    def __init__(self, values: dict[str, Any], *, full: bool = False, **defaults: Any) -> None:
        super().__init__(values, {**DEFAULTS, **defaults})
        self.choice(
            "mode", "", {mode: text[0] for mode, text in MODES.items() if full or mode != "order"}
        )
        self.declare({"radius": _DECLARED["radius"]})
        self.number("bins", "Number of ranges", 2, 1000, 1)
        self.number("separated", "Pairs to tell apart", 1, 100, 1.0, suffix="%")
        self.declare(_CONSISTENCY)
        self._notes = {"mode": (self.note(), MODES)} if full else {}
        if not full:
            self.labels["radius"].setText("Radius, in standard deviations")
        for name, setting in _DECLARED.items():
            if full and isinstance(setting, Choice):
                self.declare({name: setting})
                self._notes[name] = self.note(), dict(setting.options)

    def adapt(self) -> None:
        mode = self.values["mode"]
        self.reveal(radius=mode == "neighborhoods", bins=mode == "bins")
        self.reveal(separated=mode == "cuts", consistency=mode == "order")
        self.controls["mode"].setToolTip(MODES[mode][1])
        self.controls["radius"].setSingleStep(0.01 if self.values["scale"] == "range" else 0.1)
        for key, (note, options) in self._notes.items():
            applies = (
                mode == "neighborhoods" or key == "mode" or (key == "missing" and mode != "order")
            )
            self.reveal(**{key: applies})
            note.setText(options[self.values[key]][1] if applies else "")

    def granulation(
        self,
        radii: Mapping[str, float] | None = None,
        gain: Sequence[str] = (),
        cost: Sequence[str] = (),
    ) -> Granulation:
        values = self.values
        if values["mode"] == "order":
            return Dominance(gain=gain, cost=cost, consistency=values["consistency"])
        if values["mode"] == "cuts":
            left = _DECLARED["cut_tolerance"].meant(values["separated"])
            return Granulation(bins=CUTS, cut_tolerance=left, missing=values["missing"])
        if values["mode"] == "neighborhoods":
            return Granulation(radii=radii, **self.arguments(_DECLARED))
        if values["mode"] == "bins":
            return Granulation(bins=values["bins"], missing=values["missing"])
        return Granulation(radius=0, missing=values["missing"])


class InheritedGranulation(Inheritable):
    form: GranulationForm

    def __init__(self, values: dict[str, Any], override: QCheckBox, **defaults: Any) -> None:
        super().__init__(GranulationForm(values, **defaults), override)

    def resolve(self, upstream: Granulation | None) -> Granulation:
        if self.inherits(upstream.describe() if upstream else None) and upstream:
            return upstream
        return self.form.granulation()
