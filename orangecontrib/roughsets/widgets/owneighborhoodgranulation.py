"""The Neighborhood Granulation widget."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtWidgets import QComboBox
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import ContextSetting, Setting
from Orange.widgets.widget import Output

from ..core.exact.measures.approximations import RadiusCurve, radius_curve
from ..core.exact.relations.granulation import Granulation
from ..core.exact.search.papers import PAPERS
from ..core.runtime.progress import Progress, Watch
from ..orange.reducers.granulated import PARTS, Granulated, discretizer_of, granulated
from ..preparation.tables import system_of
from ..storage.recipe import attach
from . import icon_path
from .shared.base.context import ColumnContextHandler
from .shared.base.tasks import SideTask, Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form
from .shared.forms.granulation import ALIKE, DEFAULTS, GranulationForm, values_of
from .shared.forms.picker import Picker
from .shared.views.granulation import ClassBars, RadiusPlot
from .shared.views.offer import Offer
from .shared.views.side_tables import side_table
from .shared.views.text import paragraph

PRESETS: dict[str, dict[str, Any]] = {
    "Default": {},
    "Pawlak: exact values": {"mode": "exact"},
    **{paper.title: values_of(paper.settings["granulation"]) for paper in PAPERS.values()},
}


def trace(data: Table, granulation: Granulation, beta: float, progress: Progress) -> RadiusCurve:
    return radius_curve(system_of(data), granulation, beta, Watch(progress))


class OWNeighborhoodGranulation(RoughWidget):
    name = "Neighborhood Granulation"
    description = "Choose when two rows count as alike, and see which rows that leaves in doubt."
    icon = icon_path("granulation")
    priority = 20
    keywords = "neighborhood granulation, radius, approximation, boundary, dominance, cuts"

    class Outputs:
        data = Output("Data", Table, default=True, dynamic=False)
        selected_data = Output("Selected Data", Table, explicit=True, dynamic=False)
        approximations = Output("Approximations", Table, explicit=True, dynamic=False)
        discretized_data = Output("Discretized Data", Table, explicit=True, dynamic=False)
        preprocessor = Output("Preprocessor", Preprocess, explicit=True, dynamic=False)

    graph_name = "plots"

    settingsHandler = ColumnContextHandler()
    radii: dict[str, float] = ContextSetting({})
    granulation: dict[str, Any] = Setting({})
    precision: dict[str, Any] = Setting({})
    selection: list[str] = Setting([], schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.form = GranulationForm(self.granulation, full=True)
        box = self.add_box(ALIKE, self.form)
        self.radii_button = gui.button(box, self, "", self.pick_radii, autoDefault=False)
        self.presets = QComboBox()
        self.presets.addItems(["Take the settings of a paper…", *PRESETS])
        self.presets.textActivated.connect(self.use_preset)
        box.layout().addWidget(self.presets)
        self.precision_form = Form(self.precision, {"beta": 1.0})
        self.precision_form.number("beta", "Share that must agree (β)", 0.5, 1, 0.05)
        self.precision_form.note("A row is certain if this share of its neighbors has its class.")
        self.precision_box = self.add_box("Precision of this view", self.precision_form)
        gui.rubber(self.controlArea)

        self.unused = Offer(quiet=True)
        self.mainArea.layout().addWidget(self.unused)
        self.plots = gui.vBox(None)
        self.radius_plot, self.bars = RadiusPlot(), ClassBars()
        self.plots.layout().addWidget(self.radius_plot, 1)
        self.remark = paragraph(self.plots, quiet=True)
        self.plots.layout().addWidget(self.bars, 1)
        self.mainArea.layout().addWidget(self.plots, 1)
        self.radius_plot.radius_chosen.connect(lambda radius: self.form.set(radius=radius))
        self.bars.part_chosen.connect(self.select)
        self.curve: RadiusCurve | None = None
        self._traced: Any = None  # the settings that the curve is for
        self.tracer = SideTask(self, self._show_curve, self.remark.setText)
        self.side_tasks.append(self.tracer)
        self.refresh()

    def take_data(self) -> None:
        self.radii, self._traced = {}, None
        if self.data is not None:
            self.openContext(self.data.domain)
            self.set_radii(self.radii, refresh=False)

    def _numeric(self) -> list[str]:
        attributes = () if self.data is None else self.data.domain.attributes
        return [variable.name for variable in attributes if variable.is_continuous]

    def use_preset(self, name: str) -> None:
        self.presets.setCurrentIndex(0)
        if name in PRESETS:
            self.form.set(**{**DEFAULTS, **PRESETS[name]})

    def pick_radii(self) -> None:
        editor = Form({}, {"radius": self.granulation["radius"]})
        editor.number("radius", "", 0, 1e12, 0.1)
        editor.display()
        Picker(
            self,
            "Own radius",
            "Select attributes and give them a radius other than the common one.",
            self._numeric(),
            self.radii,
            {"Set": lambda: editor.controls["radius"].value(), "Use the common one": lambda: None},
            editor,
        ).ask(self.set_radii)

    def set_radii(self, radii: dict[str, float], refresh: bool = True) -> None:
        self.radii = {name: radii[name] for name in self._numeric() if name in radii}
        if refresh:
            self.refresh()

    def _has_radius(self) -> bool:
        return self.granulation["mode"] == "neighborhoods" and bool(self._numeric())

    def clear(self) -> None:
        self.bars.fill()
        traced = self._has_radius() and (
            replace(self._granulation(), radius=1),
            self.precision["beta"],
        )
        if self._traced != traced:
            self.curve, self._traced = None, traced
        is_ordered = self.granulation["mode"] == "order"
        self.precision_box.setHidden(is_ordered)
        if (self.upstream.gain or self.upstream.cost) and not is_ordered:
            text = "The columns have directions, which this way of comparing rows ignores."
            self.unused.fill(text, "Use the order", partial(self.form.set, mode="order"))
        else:
            self.unused.fill()
        self._show_curve(self.curve)
        self.radius_plot.setVisible(self._has_radius())
        self.radii_button.setEnabled(self._has_radius())
        self.radii_button.setText(
            f"Radii of single attributes{f' ({len(self.radii)})' * bool(self.radii)}…"
        )

    def prepare(self) -> Work | None:
        granulation, is_ordered = self._granulation(), self.granulation["mode"] == "order"
        self.Outputs.preprocessor.send(discretizer_of(granulation))
        if self.data is None:
            return None
        if is_ordered and not (self.upstream.gain or self.upstream.cost):
            raise ValueError(
                "No column has a direction. In Decision Table, mark those of which more, or less, "
                "is better."
            )
        return partial(
            granulated, self.data, granulation, 1 if is_ordered else self.precision["beta"]
        )

    def _granulation(self) -> Granulation:
        return self.form.granulation(self.radii, self.upstream.gain, self.upstream.cost)

    def present(self, result: Granulated) -> None:
        self.headline.setText(result.headline)
        self.remark.setText(result.remark or self.remark.text())
        self.show_doubts(result.doubts)
        self.Outputs.data.send(self._with_recipe(result.table))
        self.Outputs.discretized_data.send(result.discretized)
        lower, boundary, outside = result.counts.T
        numbers = {
            "Lower": lower,
            "Boundary": boundary,
            "Outside": outside,
            "Upper": lower + boundary,
        }
        numbers["Accuracy"] = lower / (lower + boundary)
        self.Outputs.approximations.send(
            side_table("Approximations", "Class", list(result.parts), numbers)
        )
        self.select(self.selection)
        if self.curve is None and self._has_radius():
            self.remark.setText("Drawing the curve…")
            self.tracer.begin(partial(trace, self.data, *self._traced))

    def _with_recipe(self, table: Table) -> Table:
        return attach(table, replace(self.upstream, granulation=self._granulation()))

    def _show_curve(self, curve: RadiusCurve | None) -> None:
        self.curve = curve
        self.radius_plot.fill(curve, self.granulation["radius"])
        remark = ""
        if curve and curve.is_sample:
            remark = (
                f"The curve is from a sample of {curve.n_rows:,} rows, which have fewer "
                "neighbors and so look more certain. All other figures are from all rows."
            )
        elif self.data is not None and not self._numeric() and self.granulation["mode"] != "order":
            remark = "All attributes are categorical, so no radius is needed."
        self.remark.setText(remark)

    def select(self, selection: list[str]) -> None:
        """Send the rows in one part of a class's bar, given as a class and a part."""
        if (result := self.result) is None:
            return
        self.selection = selection
        self.bars.fill(list(result.parts), result.counts, selection)
        is_known = bool(selection) and selection[0] in result.parts
        rows = is_known and result.parts[selection[0]][PARTS.index(selection[1])]
        self.Outputs.selected_data.send(
            self._with_recipe(result.table[rows]) if np.any(rows) else None
        )

    def send_report(self) -> None:
        described = self._granulation().describe()
        precision = self.granulation["mode"] != "order" and self.precision["beta"]
        self.report_answer(self.remark.text())
        self.report_facts("Settings", [("Granulation", described), ("Precision", precision)])
        if self.curve is not None:
            self.report_plot(self.radius_plot)
        if self.result is not None:
            rows = [
                (name, *counts)
                for name, counts in zip(self.result.parts, self.result.counts, strict=True)
            ]
            self.report_rows("Approximations", ("Class", *map(str.capitalize, PARTS)), rows)
