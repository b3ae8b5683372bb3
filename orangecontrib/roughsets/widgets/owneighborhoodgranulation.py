"""The Neighborhood Granulation widget."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QComboBox, QSplitter, QTabWidget
from Orange.data import Table, Variable
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import ContextSetting, Setting
from Orange.widgets.widget import Output

from ..core.exact.measures.approximations import RadiusCurve, radius_curve
from ..core.exact.relations.granulation import Granulation
from ..core.runtime.progress import Progress, Watch
from ..orange.reducers.column_granules import ALL_ALIKE
from ..orange.reducers.exact import RoughReducer
from ..orange.reducers.granulated import (
    PARTS,
    Granulated,
    discretizer_of,
    granulated,
    with_classes,
    with_first_decision,
)
from ..preparation.tables import system_of
from ..reporting.labels import PAPER_TITLES
from ..reporting.sections import ReportSection
from ..reporting.textbook import textbook_report
from ..storage.recipe import attach
from . import icon_path
from .granulation.editor import ColumnEditor
from .granulation.plots import ClassBars, GranulePlot, RadiusPlot
from .shared.base.context import ColumnContextHandler
from .shared.base.tasks import SideTask, Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form, fit_controls
from .shared.forms.granulation import ALIKE, DEFAULTS, GranulationForm, values_of
from .shared.outputs.side_tables import side_table
from .shared.views.tables import FilteredRows
from .shared.views.text import paragraph
from .shared.views.textbook import TextbookView

PRESETS: dict[str, dict[str, Any]] = {
    "Pawlak: exact values": {"mode": "exact"},
    **{
        paper.title: values_of(RoughReducer.from_paper(key).granulation)
        for key, paper in PAPER_TITLES.items()
    },
}
_ALL_ALIKE_MEANS = f"“{ALL_ALIKE}”: given the other columns, this one does not matter."


def trace(data: Table, granulation: Granulation, beta: float, progress: Progress) -> RadiusCurve:
    return radius_curve(system_of(with_classes(data)), granulation, beta, Watch(progress))


def spell_out(
    data: Table, granulation: Granulation, beta: float, _: Progress
) -> list[ReportSection]:
    return textbook_report(with_first_decision(data), granulation, beta)


class OWNeighborhoodGranulation(RoughWidget):
    name = "Neighborhood Granulation"
    description = "See and set which values count as alike, and which rows that leaves in doubt."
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

    takes_several_decisions = True

    settings_version = 2
    settingsHandler = ColumnContextHandler()
    radii: dict[str, float] = ContextSetting({})  #: in units of the scale
    radii_beside_learned: dict[str, float] = ContextSetting({})  #: in the columns' own units
    cuts: dict[str, list[float]] = ContextSetting({})
    granulation: dict[str, Any] = Setting({}, schema_only=True)
    precision: dict[str, Any] = Setting({}, schema_only=True)
    selection: list[str] = Setting([], schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self._add_controls()
        self._add_views()
        self.curve: RadiusCurve | None = None
        self._traced: Any = None  # the settings that the curve is for
        self._shown_mode = ""
        self._is_new_table = False
        self._chosen: list[str] = []  # the columns that are selected in the table
        self.tracer = SideTask(self, self._show_curve, self.curve_remark.setText)
        self.speller = SideTask(self, self._show_textbook, self.remark.setText)
        self.side_tasks += [self.tracer, self.speller]
        self.refresh()

    def _add_controls(self) -> None:
        self.form = GranulationForm(self.granulation, full=True, mode="learned")
        box = self.add_box(ALIKE, self.form)
        self.presets = QComboBox(textActivated=self.use_preset)
        self.presets.addItems(["Take the settings of a paper…", *PRESETS])
        box.layout().addWidget(self.presets)
        self.editor = ColumnEditor(self.override)
        self.editor_box = gui.vBox(self.controlArea, "Single columns")
        fit_controls(self.editor_box)
        self.editor_box.layout().addWidget(self.editor)
        self.precision_form = Form(self.precision, {"beta": 1.0})
        self.precision_form.number("beta", "Share that must agree (β)", 0.5, 1, 0.05)
        self.precision_form.note("A row is certain if this share of its neighbors has its class.")
        self.precision_box = self.add_box("Exceptions, in this widget only", self.precision_form)
        gui.rubber(self.controlArea)

    def _add_views(self) -> None:
        self.table = FilteredRows()
        self.table.selectionModel().selectionChanged.connect(self._choose_columns)
        listed = gui.vBox(None, spacing=2)
        listed.layout().addWidget(self.table.filter)
        listed.layout().addWidget(self.table)
        self.legend = paragraph(listed, quiet=True)
        self.granule_plot = GranulePlot()
        self.columns_tab = QSplitter(Qt.Horizontal, childrenCollapsible=False)
        self.columns_tab.addWidget(listed)
        self.columns_tab.addWidget(self.granule_plot)
        self.columns_tab.setSizes([390, 300])

        self.radius_tab = gui.vBox(None)
        self.radius_plot = RadiusPlot()
        self.radius_plot.radius_chosen.connect(lambda radius: self.form.set(radius=radius))
        self.radius_tab.layout().addWidget(self.radius_plot, 1)
        self.curve_remark = paragraph(self.radius_tab, quiet=True)

        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.columns_tab, "Columns")
        self.tabs.addTab(self.radius_tab, "Radius")
        self.textbook = TextbookView()
        self.tabs.addTab(self.textbook, "Textbook")
        self.tabs.currentChanged.connect(self._follow_tab)
        self.bars = ClassBars()
        self.bars.part_chosen.connect(self.select)
        self.plots = gui.vBox(None)
        self.plots.layout().addWidget(self.tabs, 3)
        self.remark = paragraph(self.plots, quiet=True)
        self.plots.layout().addWidget(self.bars, 2)
        self.mainArea.layout().addWidget(self.plots, 1)

    def _follow_tab(self) -> None:
        """The textbook has the approximations as sets, and needs the room."""
        self.bars.setHidden(self.tabs.currentWidget() is self.textbook)

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        if (version or 0) < 2:
            settings["granulation"] = {"mode": "neighborhoods", **settings.get("granulation", {})}

    def take_data(self) -> None:
        self._traced = None
        self._is_new_table = True
        self.recall_choices()
        numeric = {variable.name for variable in self._numeric()}
        self._keep_overrides(numeric.__contains__)

    def _keep_overrides(self, stays: Callable[[str], bool]) -> None:
        self.radii = _among(self.radii, stays)
        self.radii_beside_learned = _among(self.radii_beside_learned, stays)
        self.cuts = _among(self.cuts, stays)

    def _numeric(self) -> list[Variable]:
        attributes = () if self.data is None else self.data.domain.attributes
        return [variable for variable in attributes if variable.is_continuous]

    def _own_radii(self) -> dict[str, float] | None:
        """Return the radii of single columns, or None if this way of comparing rows has none."""
        by_mode = {"learned": self.radii_beside_learned, "neighborhoods": self.radii}
        return by_mode.get(self.granulation["mode"])

    def override(self, names: list[str], cuts: list[float], radius: float | None) -> None:
        """Give columns cuts or a radius of their own, or with neither take those away."""
        changed = set(names)
        self._keep_overrides(lambda name: name not in changed)
        radii = self._own_radii()
        if cuts:
            self.cuts.update({name: list(cuts) for name in names})
        elif radius is not None and radii is not None:
            radii.update(dict.fromkeys(names, radius))
        self.refresh()

    def use_preset(self, name: str) -> None:
        self.presets.setCurrentIndex(0)
        if name in PRESETS:
            self.form.set(**{**DEFAULTS, **PRESETS[name]})

    def _granulation(self) -> Granulation:
        upstream = self.upstream
        return self.form.granulation(self._own_radii(), self.cuts, upstream.gain, upstream.cost)

    def _has_radius(self) -> bool:
        return self.granulation["mode"] == "neighborhoods" and bool(self._numeric())

    def clear(self) -> None:
        self.bars.fill()
        self.table.fill()
        self.granule_plot.fill()
        self.textbook.fill()
        self.remark.setText("")
        self.legend.setText("")
        self._fill_editor()
        self._adapt_to_mode()
        traced = None
        if self._has_radius():
            traced = replace(self._granulation(), radius=1), self.precision["beta"]
        if traced is None or traced != self._traced:
            self.curve = None
        self._traced = traced
        self._show_curve(self.curve)

    def _adapt_to_mode(self) -> None:
        mode = self.granulation["mode"]
        self.precision_box.setHidden(mode == "order")
        self.editor_box.setHidden(mode == "order")
        if (self.upstream.gain or self.upstream.cost) and mode != "order":
            text = "The columns have directions, which this way of comparing rows ignores."
            self.unused.fill(text, "Use the order", partial(self.form.set, mode="order"))
        self.tabs.setTabVisible(self.tabs.indexOf(self.radius_tab), self._has_radius())
        if self.data is not None and mode != self._shown_mode:
            self._shown_mode = mode
            if self.tabs.currentWidget() is not self.textbook:
                self._open_usual_tab()

    def _open_usual_tab(self) -> None:
        self.tabs.setCurrentWidget(self.radius_tab if self._has_radius() else self.columns_tab)

    def _beta(self) -> float:
        return 1.0 if self.granulation["mode"] == "order" else float(self.precision["beta"])

    def prepare(self) -> Work | None:
        granulation = self._granulation()
        self.Outputs.preprocessor.send(discretizer_of(granulation))
        if self.data is None:
            return None
        if self.granulation["mode"] == "order" and not (self.upstream.gain or self.upstream.cost):
            raise ValueError(
                "No column has a direction. In Decision Table, mark those of which more, or less, "
                "is better."
            )
        # A workflow that has had its decision cut into ranges here must go on sending them.
        takes_numbers = not any(taken.startswith("ranges of") for taken in self.mended)
        return partial(granulated, self.data, granulation, self._beta(), takes_numbers)

    def present(self, result: Granulated) -> None:
        approximated = result.approximated
        self.headline.setText(approximated.headline)
        self.remark.setText(result.remark)
        self.show_doubts(approximated.doubts)
        self._show_columns(result)
        self.Outputs.data.send(self._with_recipe(result.table))
        discretized = result.discretized
        if discretized is not None:  # its cuts have seen the classes of all rows, as a reduct has
            discretized = attach(discretized, replace(self.upstream, reduced=True))
        self.Outputs.discretized_data.send(discretized)
        lower, boundary, outside = approximated.counts.T
        numbers = {
            "Lower": lower,
            "Boundary": boundary,
            "Outside": outside,
            "Upper": lower + boundary,
            "Accuracy": lower / (lower + boundary),
        }
        self.Outputs.approximations.send(
            side_table("Approximations", "Class", list(approximated.parts), numbers)
        )
        self.select(self.selection)
        self.speller.begin(partial(spell_out, self.data, self._granulation(), self._beta()))
        if self.curve is None and self._has_radius():
            self.curve_remark.setText("Drawing the curve…")
            self.tracer.begin(partial(trace, self.data, *self._traced))

    def _with_recipe(self, table: Table) -> Table:
        return attach(table, self.upstream.granulated(self._granulation()))

    def _show_columns(self, result: Granulated) -> None:
        """List the columns, and select those that were selected or else a telling one."""
        self.table.fill(result.columns.HEADER, result.columns.rows)
        place = {name: i for i, name in enumerate(self.attribute_names())}
        numeric = [variable.name for variable in self._numeric()]
        candidates = [*result.telling, *numeric, *place]
        chosen = [name for name in self._chosen if name in place] or candidates[:1]
        has_idle = any(row[-1] == ALL_ALIKE for row in result.columns.rows)
        self.legend.setText(_ALL_ALIKE_MEANS if has_idle else "")
        self.table.select([place[name] for name in chosen])

    def _choose_columns(self) -> None:
        if self.result is None:
            return
        columns = self.table.selected()
        names = self.attribute_names()
        self._chosen = [names[column] for column in columns]
        self.granule_plot.fill(self.result.columns.rows_in(columns[0]) if columns else None)
        self._fill_editor()

    def _fill_editor(self) -> None:
        chosen = set(self._chosen)
        variables = [variable for variable in self._numeric() if variable.name in chosen]
        in_own_units = self._granulation().scale == "none"
        self.editor.fill(variables, self.cuts, self._own_radii(), in_own_units)

    def _show_textbook(self, report: list[ReportSection]) -> None:
        """A new table opens on the textbook if it is small enough for that."""
        self.textbook.fill(report)
        if self._is_new_table and self.textbook.sections():
            self.tabs.setCurrentWidget(self.textbook)
        elif self._is_new_table and self.tabs.currentWidget() is self.textbook:
            self._open_usual_tab()
        self._is_new_table = False

    def _show_curve(self, curve: RadiusCurve | None) -> None:
        self.curve = curve
        self.radius_plot.fill(curve, self.granulation["radius"])
        remark = ""
        if curve and curve.is_sample:
            remark = (
                f"The curve is from a sample of {curve.n_rows:,} rows, which have fewer "
                "neighbors and so look more certain. All other figures are from all rows."
            )
        self.curve_remark.setText(remark)

    def select(self, selection: list[str]) -> None:
        """Send the rows in one part of a class's bar, given as a class and a part."""
        if self.result is None:
            return
        self.selection = selection
        parts = self.result.approximated.parts
        self.bars.fill(list(parts), self.result.approximated.counts, selection)
        selected = None
        if selection and selection[0] in parts:
            rows = parts[selection[0]][PARTS.index(selection[1])]
            selected = self._with_recipe(self.result.table[rows]) if rows.any() else None
        self.Outputs.selected_data.send(selected)

    def send_report(self) -> None:
        precision = None if self.granulation["mode"] == "order" else self.precision["beta"]
        self.report_answer(self.remark.text(), self.curve_remark.text())
        facts = {"Granulation": self._granulation().describe(), "Precision": precision}
        self.report_facts("Settings", facts.items())
        if self.curve is not None:
            self.report_plot(self.radius_plot)
        if self.result is not None:
            approximated = self.result.approximated
            counts = zip(approximated.parts, approximated.counts, strict=True)
            rows = [(name, *by_part) for name, by_part in counts]
            self.report_rows("Approximations", ("Class", *map(str.capitalize, PARTS)), rows)
            self.report_rows("Columns", self.result.columns.HEADER, self.result.columns.rows)
            self.report_sections(*self.textbook.sections())


def _among(by_name: dict[str, Any], stays: Callable[[str], bool]) -> dict[str, Any]:
    return {name: value for name, value in by_name.items() if stays(name)}
