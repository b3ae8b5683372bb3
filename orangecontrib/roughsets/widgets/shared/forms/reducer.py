"""The controls of the measure and the search."""

from collections.abc import Sequence
from typing import Any

from AnyQt.QtWidgets import QCheckBox
from Orange.data import Table

from ....core.exact.measures.measure import MEASURES, Measure
from ....core.exact.search.settings import unread
from ....core.options.checks import listing
from ....core.options.settings import declared
from ....core.predictive.search import PredictionSettings
from ....reporting.account import describe_section
from ....storage.recipe import Section, in_section
from .form import Form, Inheritable
from .losses import LossesForm

_SEARCH, _PREDICTION = in_section("reducer"), declared(PredictionSettings)
PREDICTION = "prediction"
_PREDICTS = "Keeps the columns that predict rows it has not seen. Best for real, noisy tables."


def migrate_tuning(settings: dict[str, Any]) -> bool:
    """Give Prediction to a widget that was saved with "Best for prediction". Say if it was."""
    reducer = dict(settings.get("reducer", {}))
    was_tuned = bool(reducer.pop("tune", False))
    if was_tuned:
        reducer["measure"] = PREDICTION
        reducer["size"] = reducer.get("max_attributes", 0)
        settings["migrated"] = (
            "This workflow was saved with “Best for prediction”, which Prediction has replaced. "
            "The kept columns may differ."
        )
    if "reducer" in settings:
        settings["reducer"] = reducer
    return was_tuned


class ReducerForm(Form):
    """With `losses`, it offers the measures that bring their own search too."""

    def __init__(
        self, values: dict[str, Any], losses: dict[str, Any] | None = None, *,
        predicting: bool = False, **defaults: Any,
    ) -> None:  # fmt: skip
        super().__init__(values, {"measure": "hybrid", **defaults})
        offered = {
            key: m._title for key, m in MEASURES.items() if losses is not None or not unread(m())
        }
        self.choice("measure", "", ({PREDICTION: "Prediction"} if predicting else {}) | offered)
        self._sentence = self.note()
        self._own = {"size": _PREDICTION["size"]} if predicting else {}
        self.declare(self._own)
        for kind in MEASURES.values():
            self.declare(declared(kind))
        self.losses: LossesForm = self.add(
            LossesForm({} if losses is None else losses, for_all=True)
        )
        self.losses.changed.connect(self.changed)
        self.declare({"max_attributes": _SEARCH["max_attributes"]})
        with self.folded("More settings") as self._more:
            self.declare({n: s for n, s in _SEARCH.items() if n != "max_attributes"})
            self._inapplicable = self.note()

    @property
    def predicts(self) -> bool:
        return bool(self.values["measure"] == PREDICTION)

    def adapt(self) -> None:
        chosen = MEASURES.get(self.values["measure"])
        self._sentence.setText(chosen._sentence if chosen else _PREDICTS)
        for kind in MEASURES.values():
            self.reveal(
                **{s.stored or n: kind is chosen for n, s in declared(kind).items() if s.label}
            )
        self.reveal(**dict.fromkeys(self._own, not chosen), max_attributes=bool(chosen))
        self._more.setVisible(bool(chosen))
        self.losses.setVisible(bool(chosen and "losses" in declared(chosen)))
        idle = unread(chosen()) if chosen else set()
        for name, setting in _SEARCH.items():
            if setting.label:
                self.controls[setting.stored or name].setEnabled(name not in idle)
        self._inapplicable.setText(
            "This measure has its own search, without those in gray." * bool(idle)
        )

    def take(self, settings: Section) -> None:
        """Show some settings, and the defaults of all others."""
        measure = settings["measure"]
        given = {**vars(measure), **settings}
        shown = {
            s.stored or name: s.shown(given.get(name, s.default))
            for name, s in (_SEARCH | declared(measure.__class__)).items()
            if s.label
        }
        self.set(measure=measure._key, **shown)

    def section(self, keep: Sequence[str] = (), never: Sequence[str] = ()) -> Section:
        if self.predicts:
            return {**self.arguments(self._own), "keep": tuple(keep), "never": tuple(never)}
        kind: Any = MEASURES[self.values["measure"]]
        arguments = self.arguments(declared(kind))
        if "losses" in declared(kind):
            arguments |= {"losses": self.losses.losses, "target": self.losses.target}
        measure = kind(**arguments)
        idle = {name: s.default for name, s in _SEARCH.items() if name in unread(measure)}
        return {"measure": measure, "keep": tuple(keep), **self.arguments(_SEARCH), **idle}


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
    measure: Measure | None = section.get("measure")
    if three_way and measure and "three_way" in unread(measure):
        return f"{measure._title} from upstream has no three-way search."
    target = getattr(measure, "target", None)
    if target and target not in classes_of(data):
        return f"The losses from upstream are about “{target}”, a class that this table lacks."
    named = {*section["keep"], *section.get("never", ())}
    if absent := named.difference(v.name for v in data.domain.attributes):
        return f"The settings from upstream name {listing(sorted(absent))}, which this table lacks."
    return None


def classes_of(data: Table | None) -> tuple[str, ...]:
    has_classes = data is not None and data.domain.has_discrete_class
    return tuple(data.domain.class_var.values) if data is not None and has_classes else ()
