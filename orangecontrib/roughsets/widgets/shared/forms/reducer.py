"""The controls of the measure and the search."""

from collections.abc import Sequence
from typing import Any

from AnyQt.QtWidgets import QCheckBox
from Orange.data import Table

from ....core.checks import listing
from ....core.measures.measure import MEASURES, Measure
from ....core.search.settings import Settings, unread
from ....core.settings import declared, phrases
from ....scripting.recipe import Section, in_section
from .form import Form, Inheritable
from .losses import LossesForm

_SEARCH = in_section("reducer")


class ReducerForm(Form):
    """With `losses`, it offers the measures that bring their own search too."""

    def __init__(
        self, values: dict[str, Any], losses: dict[str, Any] | None = None, **defaults: Any
    ) -> None:
        super().__init__(values, {"measure": "hybrid", **defaults})
        offered = {
            key: m._title for key, m in MEASURES.items() if losses is not None or not unread(m())
        }
        self.choice("measure", "", offered)
        self._sentence = self.note()
        for kind in MEASURES.values():
            self.declare(declared(kind))
        self.losses: LossesForm = self.add(
            LossesForm({} if losses is None else losses, for_all=True)
        )
        self.losses.changed.connect(self.changed)
        self.declare(_SEARCH)
        self._inapplicable = self.note()

    def adapt(self) -> None:
        chosen = MEASURES[self.values["measure"]]
        self._sentence.setText(chosen._sentence)
        for kind in MEASURES.values():
            self.reveal(
                **{s.stored or n: kind is chosen for n, s in declared(kind).items() if s.label}
            )
        self.losses.setVisible("losses" in declared(chosen))
        idle = unread(chosen())
        for name, setting in _SEARCH.items():
            if setting.label:
                self.controls[setting.stored or name].setEnabled(name not in idle)
        self._inapplicable.setText(
            "This measure has its own search, without those in gray." * bool(idle)
        )

    def section(self, keep: Sequence[str] = ()) -> Section:
        kind: Any = MEASURES[self.values["measure"]]
        arguments = self.arguments(declared(kind))
        if "losses" in declared(kind):
            arguments |= {"losses": self.losses.losses, "target": self.losses.target}
        measure = kind(**arguments)
        idle = {name: s.default for name, s in _SEARCH.items() if name in unread(measure)}
        return {"measure": measure, "keep": tuple(keep), **self.arguments(_SEARCH), **idle}


def describe_section(section: Section) -> str:
    """Say in a few words what some sections of a recipe hold."""
    parts = list(phrases(Settings, section))
    if measure := section.get("measure"):
        own = ", ".join(phrases(type(measure), vars(measure), defaults=True))
        parts.insert(0, measure._title + f" ({own})" * bool(own))
    return ", ".join(parts)


class InheritedReducer(Inheritable):
    form: ReducerForm

    def __init__(self, values: dict[str, Any], override: QCheckBox, **defaults: Any) -> None:
        super().__init__(ReducerForm(values, **defaults), override)

    def resolve(
        self, upstream: Section | None, data: Table | None, three_way: bool = False
    ) -> tuple[Section, str]:
        """Return the section to use, and a warning if the one from upstream does not fit."""
        reason = upstream and data is not None and _unusable(upstream, data, three_way)
        if (
            self.inherits(describe_section(upstream) if upstream and not reason else None)
            and upstream
        ):
            return upstream, ""
        warn = reason and not self.override.isChecked()
        return (
            self.form.section(),
            f"{reason} The measure set here is used instead." if warn else "",
        )


def _unusable(section: Section, data: Table, three_way: bool) -> str | None:
    measure: Measure = section["measure"]
    if three_way and "three_way" in unread(measure):
        return f"{measure._title} from upstream has no three-way search."
    target = getattr(measure, "target", None)
    if target and target not in classes_of(data):
        return f"The losses from upstream are about “{target}”, a class that this table lacks."
    if absent := set(section["keep"]).difference(v.name for v in data.domain.attributes):
        return f"The settings from upstream keep {listing(sorted(absent))}, which this table lacks."
    return None


def classes_of(data: Table | None) -> tuple[str, ...]:
    has_classes = data is not None and data.domain.has_discrete_class
    return tuple(data.domain.class_var.values) if data is not None and has_classes else ()
