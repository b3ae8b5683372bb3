"""The controls of a `Granulation`."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from AnyQt.QtWidgets import QCheckBox

from ....core.exact.relations.dominance import Dominance
from ....core.exact.relations.granulation import CUTS, Granulation
from ....reporting.labels import described
from .form import Form, Inheritable

_LABELS = described(Granulation)
_CONSISTENCY = {"consistency": described(Dominance)["consistency"]}
DEFAULTS = {
    "mode": "neighborhoods",
    **{name: label.default for name, label in _LABELS.items() if label.label},
    "widening": 1.0,
    "bins": 5,
    "separated": 100.0,
}

ALIKE = "Which rows count as alike"

#: Per way of comparing rows: its name and what it means.
MODES = {
    "learned": (
        "Learned",
        "Each numeric column gets its own ranges and radius from the rows: narrow where small "
        "differences matter to the decision.",
    ),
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
        self.number("widening", "Widen the ranges by", 0.05, 100, 0.25, prefix="× ")
        self.declare({"radius": _LABELS["radius"]})
        self.number("bins", "Number of ranges", 2, 1000, 1)
        self.number("separated", "Pairs to tell apart", 1, 100, 1.0, suffix="%")
        self.declare(_CONSISTENCY)
        self._notes = {"mode": (self.note(), MODES)} if full else {}
        if not full:
            self.labels["radius"].setText("Radius, in standard deviations")
        for name, label in _LABELS.items():
            if full and label.options:
                self.declare({name: label})
                self._notes[name] = self.note(), dict(label.options)

    def adapt(self) -> None:
        mode = self.values["mode"]
        self.reveal(
            widening=mode == "learned",
            radius=mode == "neighborhoods",
            bins=mode == "bins",
            separated=mode == "cuts",
            consistency=mode == "order",
        )
        self.controls["mode"].setToolTip(MODES[mode][1])
        self.controls["radius"].setSingleStep(0.01 if self.values["scale"] == "range" else 0.1)
        applies = {
            "mode": True,
            "scale": mode == "neighborhoods",
            "metric": mode == "neighborhoods",
            "missing": mode != "order",
        }
        for key, (note, options) in self._notes.items():
            self.reveal(**{key: applies[key]})
            note.setText(options[self.values[key]][1] if applies[key] else "")

    def granulation(
        self,
        radii: Mapping[str, float] | None = None,
        cuts: Mapping[str, Sequence[float]] | None = None,
        gain: Sequence[str] = (),
        cost: Sequence[str] = (),
    ) -> Granulation:
        """`radii` are in the columns' own units if the rest is learned, and else in the scale's."""
        values = self.values
        mode = values["mode"]
        if mode == "order":
            return Dominance(gain=gain, cost=cost, consistency=values["consistency"])
        if mode == "neighborhoods":
            return Granulation(radii=radii, cuts=cuts, **self.arguments(_LABELS))
        make = partial(Granulation, cuts=cuts, missing=values["missing"])
        if mode == "learned":
            return make(learned=True, radius=values["widening"], radii=radii, scale="none")
        if mode == "cuts":
            left_together = _LABELS["cut_tolerance"].meant(values["separated"])
            return make(bins=CUTS, cut_tolerance=left_together)
        if mode == "bins":
            return make(bins=values["bins"])
        return make(radius=0)


class PredictionGranulation(Inheritable):
    """Says which granulation from upstream binds Prediction. `override` frees it of that."""

    def __init__(self, override: QCheckBox) -> None:
        super().__init__(Form({}), override)

    def resolve(self, upstream: Granulation | None) -> Granulation | None:
        if upstream is None or (
            upstream.learned and upstream.radius == 1 and not (upstream.radii or upstream.cuts)
        ):
            self.inherits(None)
            self.source.setText("Learned from the rows.")
            return upstream
        return upstream if self.inherits(upstream.describe()) else None


class InheritedGranulation(Inheritable):
    form: GranulationForm

    def __init__(self, values: dict[str, Any], override: QCheckBox, **defaults: Any) -> None:
        super().__init__(GranulationForm(values, **defaults), override)

    def resolve(self, upstream: Granulation | None) -> Granulation:
        if self.inherits(upstream.describe() if upstream else None) and upstream:
            return upstream
        return self.form.granulation()
