"""The controls of the measure and the search."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from Orange.data import Table

from ...core.checks import listing
from ...core.measures import MEASURES, DecisionCost, Measure
from ...core.wording import percent
from .form import Form, Inheritable
from .losses_form import LossesForm
from .recipe import Section, measure_key


@dataclass(frozen=True)
class MeasureEntry:
    name: str
    sentence: str
    arguments: dict[str, str] = field(default_factory=dict)  #: the form's key for each


ENTRIES = {
    "hybrid": MeasureEntry(
        "Hybrid",
        "A blend of Dependency and Entropy. A good first choice.",
        {"alpha": "alpha"},
    ),
    "dependency": MeasureEntry(
        "Dependency",
        "The share of rows whose look-alikes have the same class.",
        {"beta": "beta"},
    ),
    "entropy": MeasureEntry("Entropy", "How much of the doubt about a row's class is removed."),
    "discernibility": MeasureEntry(
        "Discernibility", "The share of pairs of rows of different classes that are told apart."
    ),
    "quality": MeasureEntry(
        "Attribute quality",
        "Dependency that forgives some exceptions and stops at small gains. For noisy tables.",
        {"beta": "quality_beta", "min_gain": "min_gain", "min_growth": "min_growth"},
    ),
    "cost": MeasureEntry(
        "Decision cost", "The share of the cost of wrong decisions that is saved."
    ),
}

DEFAULTS = {
    "measure": "hybrid",
    "alpha": 0.5,
    "beta": 1.0,
    "quality_beta": 0.8,
    "min_gain": 0.01,
    "min_growth": 0.01,
    "power": 100.0,
    "max_attributes": 0,
    "prune": True,
    "per_class": False,
    "tune": False,
}


class ReducerForm(Form):
    """With `losses`, it offers the measures that bring their own search too."""

    def __init__(
        self, values: dict[str, Any], losses: dict[str, Any] | None = None, **defaults: Any
    ) -> None:
        super().__init__(values, {**DEFAULTS, **defaults})
        offered = [key for key in ENTRIES if losses is not None or not MEASURES[key]._own_search]
        self.choice("measure", "", {key: ENTRIES[key].name for key in offered})
        self._sentence = self.note()
        self.number("alpha", "Weight of Dependency (α)", 0, 1, 0.05)
        self.number("beta", "Share that must agree (β)", 0.5, 1, 0.05)
        self.number("quality_beta", "Share that must agree (β)", 0.5, 1, 0.05)
        self.number("min_gain", "Stop at a gain below", 0, 1, 0.005)
        self.number("min_growth", "Least growth in purity", 0, 1, 0.005)
        self.losses: LossesForm = self.add(
            LossesForm({} if losses is None else losses, for_all=True)
        )
        self.losses.changed.connect(self.changed)
        self.number("power", "Power to keep", 1, 100, 1.0, suffix="%")
        self.controls["power"].setToolTip(
            "Below 100%, the search stops earlier, with fewer attributes."
        )
        self.number("max_attributes", "Most attributes", 0, 100_000, 1, specialValueText="any")
        self.tick(
            "per_class", "Let each class vote",
            "Each class names the attribute that helps it most, so that small classes are heard.",
        )  # fmt: skip
        self._inapplicable = self.note()
        self.tick(
            "prune", "Drop what became unnecessary",
            "After the search, remove attributes that later ones made redundant.",
        )  # fmt: skip
        self.tick(
            "tune", "Best for prediction",
            "Choose the radius and the number of attributes by how well they predict held-out "
            "rows.",
        )  # fmt: skip

    def adapt(self) -> None:
        key = self.values["measure"]
        entry, own_search = ENTRIES[key], MEASURES[key]._own_search
        self._sentence.setText(entry.sentence)
        parameters = {name for other in ENTRIES.values() for name in other.arguments.values()}
        self.reveal(**{name: name in entry.arguments.values() for name in parameters})
        self.losses.setVisible(key == "cost")
        for control in (self.labels["power"], self.controls["power"], self.controls["per_class"]):
            control.setEnabled(not own_search)
        self._inapplicable.setText(
            "Power and voting do not apply: this measure has its own search." if own_search else ""
        )

    def section(self, keep: Sequence[str] = ()) -> Section:
        values, key = self.values, self.values["measure"]
        arguments = {name: values[stored] for name, stored in ENTRIES[key].arguments.items()}
        if key == "cost":
            arguments = {"losses": self.losses.losses, "target": self.losses.target}
        measure = MEASURES[key](**arguments)
        return {
            "measure": measure,
            "tolerance": 0.0 if measure._own_search else round(1 - values["power"] / 100, 12),
            "max_attributes": values["max_attributes"] or None,
            "keep": tuple(keep),
            "prune": values["prune"],
            "per_class": values["per_class"] and not measure._own_search,
            "tune": values["tune"],
        }


def describe_measure(measure: Any) -> str:
    name = ENTRIES[measure_key(measure)].name
    if isinstance(measure, DecisionCost):
        return name + (f" for “{measure.target}”" if measure.target else "")
    letters = {"alpha": "α", "beta": "β"}
    shown = [
        f"{letters[f.name]} {getattr(measure, f.name):g}"
        for f in fields(measure)
        if f.name in letters
    ]
    return f"{name} ({shown[0]})" if shown else name


def describe_section(section: Section) -> str:
    parts = [
        describe_measure(section["measure"]),
        section["tolerance"] and f"keeping {percent(1 - section['tolerance'])} of the power",
        section["max_attributes"] and f"at most {section['max_attributes']} attributes",
        section["keep"] and f"always with {listing(section['keep'], 3)}",
        section["per_class"] and "classes vote",
        not section["prune"] and "no pruning",
        section["tune"] and "best for prediction",
    ]
    return ", ".join(str(part) for part in parts if part)


def describe_three_way(section: Section) -> str:
    share = section["reject_below"]
    gain = f"at most {percent(share)} of the best gain" if share else "no gain"
    return f"rejecting attributes with {gain}"


class InheritedReducer(Inheritable):
    """For a widget with the settings `reducer` and `own_reducer`."""

    form: ReducerForm

    def __init__(self, widget: Any, **defaults: Any) -> None:
        super().__init__(widget, "Measure", ReducerForm(widget.reducer, **defaults), "own_reducer")

    def resolve(
        self, upstream: Section | None, data: Table | None, three_way: bool = False
    ) -> Section:
        """Return the section to use. Warn if the one from upstream does not fit."""
        if upstream and data is not None and (reason := _unusable(upstream, data, three_way)):
            if not self._widget.own_reducer:
                self._widget.Warning.fallback(f"{reason} The measure set here is used instead.")
            upstream = None
        if self.inherits(describe_section(upstream) if upstream else None) and upstream:
            return upstream
        return self.form.section()


def _unusable(section: Section, data: Table, three_way: bool) -> str | None:
    measure: Measure = section["measure"]
    if three_way and measure._own_search:
        return f"{describe_measure(measure)} from upstream has no three-way search."
    target = getattr(measure, "target", None)
    if target and target not in classes_of(data):
        return f"The losses from upstream are about “{target}”, a class that this table lacks."
    if absent := set(section["keep"]).difference(v.name for v in data.domain.attributes):
        return f"The settings from upstream keep {listing(sorted(absent))}, which this table lacks."
    return None


def classes_of(data: Table | None) -> tuple[str, ...]:
    has_classes = data is not None and data.domain.has_discrete_class
    return tuple(data.domain.class_var.values) if data is not None and has_classes else ()
