"""The controls of a `Granulation`."""

from collections.abc import Mapping
from typing import Any

from ...core.granulation import Granulation
from .form import Form, Inheritable

DEFAULTS = {
    "mode": "neighborhoods",
    "radius": 1.0,
    "scale": "std",
    "metric": "euclidean",
    "missing": "value",
    "bins": 5,
}

#: Per setting and option: its name and what it means.
OPTIONS = {
    "mode": {
        "neighborhoods": (
            "Close numbers (neighborhoods)",
            "Rows are alike if their numbers are within the radius and their categories agree. "
            "A larger radius asks for clearer differences.",
        ),
        "bins": (
            "Same range (equal-width bins)",
            "Each numeric column is cut into ranges. Rows are alike if they fall into the same "
            "ones.",
        ),
        "exact": ("Same values (exact)", "Rows are alike only if they are equal. Best for codes."),
    },
    "scale": {
        "std": ("Standard deviations", "The radius counts each column's typical spread."),
        "range": ("Share of the range", "0.1 is a tenth of the way from least to greatest."),
        "none": ("Own units", "The radius is in the numbers as they stand."),
    },
    "metric": {
        "euclidean": ("Euclidean", "Differences combine as along a straight line."),
        "manhattan": ("Manhattan", "Differences in all columns add up."),
        "chebyshev": ("Chebyshev", "Each column by itself must be within the radius."),
    },
    "missing": {
        "value": ("Is its own value", "It matches other missing cells only."),
        "any": ("Matches anything", "It could be any value, so it tells no rows apart."),
    },
}
_LABELS = {"mode": "", "scale": "Measured in", "metric": "Distance", "missing": "A missing cell"}


class GranulationForm(Form):
    """The basic form leaves scale, metric and missing cells at their defaults."""

    def __init__(self, values: dict[str, Any], *, full: bool = False, **defaults: Any) -> None:
        super().__init__(values, {**DEFAULTS, **defaults})
        self._notes = {}
        for key in OPTIONS if full else ["mode"]:
            self.choice(
                key, _LABELS[key], {option: text[0] for option, text in OPTIONS[key].items()}
            )
            if key == "mode":
                self.number(
                    "radius", "Radius" if full else "Radius, in standard deviations", 0, 1e12, 0.1
                )
                self.number("bins", "Number of ranges", 2, 1000, 1)
            if full:
                self._notes[key] = self.note()

    def adapt(self) -> None:
        mode = self.values["mode"]
        self.reveal(radius=mode == "neighborhoods", bins=mode == "bins")
        self.controls["mode"].setToolTip(OPTIONS["mode"][mode][1])
        self.controls["radius"].setSingleStep(0.01 if self.values["scale"] == "range" else 0.1)
        for key, note in self._notes.items():
            applies = mode == "neighborhoods" or key in ("mode", "missing")
            self.reveal(**{key: applies})
            note.setText(OPTIONS[key][self.values[key]][1] if applies else "")

    def granulation(self, radii: Mapping[str, float] | None = None) -> Granulation:
        values = self.values
        if values["mode"] == "neighborhoods":
            given = {key: values[key] for key in ("radius", "scale", "metric", "missing")}
            return Granulation(radii=radii, **given)
        if values["mode"] == "bins":
            return Granulation(bins=values["bins"], missing=values["missing"])
        return Granulation(radius=0, missing=values["missing"])


class InheritedGranulation(Inheritable):
    """For a widget with the settings `granulation` and `own_granulation`."""

    form: GranulationForm

    def __init__(self, widget: Any, **defaults: Any) -> None:
        form = GranulationForm(widget.granulation, **defaults)
        super().__init__(widget, "Which rows count as alike", form, "own_granulation")

    def resolve(self, upstream: Granulation | None) -> Granulation:
        if self.inherits(upstream.describe() if upstream else None) and upstream:
            return upstream
        return self.form.granulation()
