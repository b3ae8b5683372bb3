"""The controls of the measure and the search."""

from collections.abc import Mapping, Sequence
from typing import Any

from AnyQt.QtWidgets import QCheckBox
from Orange.data import Table

from ....core.exact.measures.measure import MEASURES, Measure
from ....core.exact.search.settings import Settings, unread
from ....core.options.checks import listing
from ....core.predictive.settings import PredictionSettings
from ....reporting.labels import MEASURE_TITLES, describe_section, described, title_of
from ....storage.recipe import Section, in_section
from .form import Form, Inheritable
from .losses import LossesForm

PREDICTION = "prediction"
_PREDICTS = "Keeps the columns that predict rows it has not seen. Best for real, noisy tables."
_EXACT = {name: described(Settings)[name] for name in in_section("reducer")}
_SIZING = {name: described(PredictionSettings)[name] for name in ("size", "max_loss")}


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
        self,
        values: dict[str, Any],
        losses: dict[str, Any] | None = None,
        *,
        predicting: bool = False,
        **defaults: Any,
    ) -> None:
        super().__init__(values, {"measure": "hybrid", **defaults})
        offered = {PREDICTION: "Prediction"} if predicting else {}
        for key, kind in MEASURES.items():
            if losses is not None or not unread(kind()):
                offered[key] = title_of(kind)
        self.choice("measure", "", offered)
        self._sentence = self.note()
        self._prediction = _SIZING if predicting else {}
        self.declare(self._prediction)
        for kind in MEASURES.values():
            self.declare(described(kind))
        self.losses = LossesForm({} if losses is None else losses, for_all=True)
        self.losses.changed.connect(self.changed)
        self.add(self.losses)
        self.declare({"max_attributes": _EXACT["max_attributes"]})
        with self.folded("More settings") as self._more:
            self.declare({name: _EXACT[name] for name in _EXACT if name != "max_attributes"})
            self._inapplicable = self.note()

    @property
    def predicts(self) -> bool:
        return bool(self.values["measure"] == PREDICTION)

    def adapt(self) -> None:
        key = self.values["measure"]
        chosen = MEASURES.get(key)
        self._sentence.setText(_PREDICTS if self.predicts else MEASURE_TITLES[key].sentence)
        for kind in MEASURES.values():
            self.reveal_declared(described(kind), kind is chosen)
        self.reveal_declared(self._prediction, self.predicts)
        self.reveal(max_attributes=not self.predicts)
        self._more.setHidden(self.predicts)
        self.losses.setVisible(chosen is not None and "losses" in described(chosen))
        idle = unread(chosen()) if chosen else set()
        for name, label in _EXACT.items():
            if label.label:
                self.controls[label.stored or name].setEnabled(name not in idle)
        remark = "This measure has its own search, without those in gray."
        self._inapplicable.setText(remark if idle else "")

    def take(self, settings: Mapping[str, Any]) -> None:
        """Show some settings, and the defaults of all others."""
        measure = settings["measure"]
        given = {**vars(measure), **settings}
        shown = {
            label.stored or name: label.shown(given.get(name, label.default))
            for name, label in (_EXACT | described(measure.__class__)).items()
            if label.label
        }
        self.set(measure=measure._key, **shown)

    def limit(self, size: int, longest: int) -> None:
        """Keep `size` columns, of the `longest` list that the search offers."""
        if self.predicts:
            self.set(size=min(size, longest), max_loss=0)
        else:
            self.set(max_attributes=size if size < longest else 0)

    def section(self, keep: Sequence[str] = (), never: Sequence[str] = ()) -> Section:
        if self.predicts:
            return {**self.arguments(self._prediction), "keep": tuple(keep), "never": tuple(never)}
        kind: Any = MEASURES[self.values["measure"]]
        arguments = self.arguments(described(kind))
        if "losses" in described(kind):
            arguments |= {"losses": self.losses.losses, "target": self.losses.target}
        measure = kind(**arguments)
        idle = {name: label.default for name, label in _EXACT.items() if name in unread(measure)}
        return {"measure": measure, "keep": tuple(keep), **self.arguments(_EXACT), **idle}


class InheritedReducer(Inheritable):
    form: ReducerForm

    def __init__(self, values: dict[str, Any], override: QCheckBox, **defaults: Any) -> None:
        super().__init__(ReducerForm(values, **defaults), override)

    def resolve(
        self, upstream: Section | None, data: Table | None, three_way: bool = False
    ) -> tuple[Section, str]:
        """Return the section to use, and a warning if the one from upstream does not fit."""
        reason = None
        if upstream and data is not None:
            reason = _unusable(upstream, data, three_way)
        description = describe_section(upstream) if upstream and not reason else None
        if self.inherits(description) and upstream:
            return upstream, ""
        if reason and not self.override.isChecked():
            return self.form.section(), f"{reason} The measure set here is used instead."
        return self.form.section(), ""


def _unusable(section: Section, data: Table, three_way: bool) -> str | None:
    measure: Measure | None = section.get("measure")
    if three_way and measure and "three_way" in unread(measure):
        return f"{title_of(measure)} from upstream has no three-way search."
    target = getattr(measure, "target", None)
    if target and target not in classes_of(data):
        return f"The losses from upstream are about “{target}”, a class that this table lacks."
    named = {*section["keep"], *section.get("never", ())}
    absent = named.difference(variable.name for variable in data.domain.attributes)
    if absent:
        return f"The settings from upstream name {listing(sorted(absent))}, which this table lacks."
    return None


def classes_of(data: Table | None) -> tuple[str, ...]:
    if data is None or not data.domain.has_discrete_class:
        return ()
    return tuple(data.domain.class_var.values)
