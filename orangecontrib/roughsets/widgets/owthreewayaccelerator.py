"""The Three-Way Accelerator widget."""

from dataclasses import replace
from functools import partial
from typing import Any

from AnyQt.QtWidgets import QTabWidget, QWidget
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..core.exact.search.settings import Settings
from ..core.predictive.settings import PredictionSettings
from ..orange.reducers.comparison import SearchComparison, compare_with_plain
from ..preparation.made.texts import answer_names
from ..reporting.labels import described
from ..reporting.rounds import comparison_section, rounds_section
from ..reporting.sections import ReportSection
from ..results.rounds import RoundHistory
from ..storage.recipe import Recipe, Section
from . import icon_path
from .accelerator.rounds import LEGEND, rounds_grid, rounds_table
from .shared.base.tasks import SideTask
from .shared.forms.form import Form
from .shared.forms.granulation import ALIKE, InheritedGranulation
from .shared.forms.reducer import PREDICTION, InheritedReducer, migrate_tuning
from .shared.searching import Found, SearchOutputs, SearchWidget
from .shared.views.grid import GridView
from .shared.views.tables import RowsView
from .shared.views.text import Paragraph, paragraph

_CONFIDENCE_ADVICE = (
    "On a large table, columns are first judged on samples. One that cannot be accepted or "
    "rejected with this confidence is tried on more rows. Lower is quicker, but may lose a weak "
    "column."
)
#: From the figures in docs/papers.md.
_REJECTION_ADVICE = (
    "0 rejects only what gains nothing, and saves little. On wide tables try 0.25: it saves a "
    "third to three quarters of the evaluations, for up to two more attributes. 0.5 adds little."
)


class ThreeWayForm(Form):
    """How sure Prediction must be, or how weak a column an exact search may reject."""

    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(
            values, {"confidence": 100 * PredictionSettings.confidence, "sampled_rounds": True}
        )
        self.number("confidence", "How sure a decision must be", 50, 99, 1.0, suffix="%")
        self.declare(
            {name: described(Settings)[name] for name in ("sampled_rounds", "reject_below")}
        )
        self._advice = self.note()

    def section(self, predicts: bool) -> Section:
        """Show the controls that apply, and return their settings."""
        self.reveal(confidence=predicts, sampled_rounds=not predicts, reject_below=not predicts)
        self._advice.setText(_CONFIDENCE_ADVICE if predicts else _REJECTION_ADVICE)
        if predicts:
            return {"three_way": True, "confidence": round(self.values["confidence"] / 100, 12)}
        exact = {key: self.values[key] for key in ("reject_below", "sampled_rounds")}
        return {"three_way": True, **exact}


class OWThreeWayAccelerator(SearchWidget):
    name = "Three-Way Accelerator"
    description = "Settle the clear columns early, defer the doubtful ones, and watch it happen."
    icon = icon_path("accelerator")
    priority = 40
    keywords = "three-way accelerator, reduct, wide data, feature selection"

    class Outputs(SearchOutputs):
        rounds = Output("Rounds", Table, explicit=True, dynamic=False)

    graph_name = "picture"

    settings_version = 3
    own_reducer: bool = Setting(False, schema_only=True)
    three_way: dict[str, Any] = Setting({}, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.three_way_form = ThreeWayForm(self.three_way)
        self.add_box("Three-way search", self.three_way_form)
        self.reducer_box = InheritedReducer(
            self.reducer, self.switch("own_reducer"), predicting=True, measure=PREDICTION
        )
        self.reducer_form = self.reducer_box.form
        self.add_box("Measure", self.reducer_box)
        self.granulation_box = InheritedGranulation(
            self.granulation, self.switch("own_granulation")
        )
        self.alike_box = self.add_box(ALIKE, self.granulation_box)
        gui.rubber(self.controlArea)

        self.answer = Paragraph(bold=True)
        self.view.layout().insertWidget(0, self.answer)
        self.view.layout().setContentsMargins(4, 4, 4, 4)
        self.tabs = QTabWidget()
        self.tabs.addTab(self._rounds_tab(), "Rounds")
        self.tabs.addTab(self.view, "Kept columns and check")
        self.tabs.currentChanged.connect(lambda _: self.start_due_check())
        self.mainArea.layout().addWidget(self.tabs, 1)

        self._round_sections: list[ReportSection] = []
        self.comparer = SideTask(self, self._show_comparison, self.compared.setText)
        self.side_tasks.append(self.comparer)
        self.refresh()

    def _rounds_tab(self) -> QWidget:
        tab = gui.vBox(None, margin=4)
        paragraph(tab, LEGEND, quiet=True)
        self.grid = GridView()
        tab.layout().addWidget(self.grid, 1)
        self.compared = paragraph(tab)
        self.comparison = RowsView(right=(1, 2, 3, 4))
        tab.layout().addWidget(self.comparison)
        self.compare_button = gui.button(
            tab, self, "Compare with the plain search", self.start_comparison, autoDefault=False
        )
        return tab

    def start_due_check(self) -> None:
        """Rough Reducer has mostly checked the same, so the check waits until it is looked at."""
        if self.tabs.currentWidget() is self.view:
            super().start_due_check()

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        if (version or 0) < 2:
            settings["reducer"] = {"measure": "dependency", **settings.get("reducer", {})}
            migrate_tuning(settings)
        if (version or 0) < 3:
            settings["three_way"] = {"sampled_rounds": False, **settings.get("three_way", {})}

    @property
    def picture(self) -> Any:
        return self.view.picture if self.tabs.currentWidget() is self.view else self.grid

    def make_recipe(self) -> tuple[Recipe, Section]:
        reducer, warning = self.reducer_box.resolve(
            self.upstream.prediction or self.upstream.reducer, self.data, three_way=True
        )
        self.Warning.fallback(warning, shown=bool(warning))
        predicts = "measure" not in reducer
        three_way = self.three_way_form.section(predicts)
        self.alike_box.setHidden(predicts)
        if predicts:
            return self.upstream.searching(reducer | three_way), {}
        granulation = self.granulation_box.resolve(self.upstream.granulation)
        made = self.upstream.searching(reducer)
        return replace(made, granulation=granulation, three_way=three_way), three_way

    def clear(self) -> None:
        super().clear()
        self._round_sections = []
        self.grid.fill()
        self.answer.setText("")
        self.compared.setText("")
        self.comparison.hide()
        self.compare_button.show()
        self.compare_button.setEnabled(False)

    def present(self, found: Found) -> None:
        assert self.data is not None
        super().present(found)
        searched = set(found.reduct.order)  # which has no Group and no Time
        own = self.attribute_names()
        if not self.used_reducer.is_exact:
            own = list(answer_names(self.data.domain).values())
        names = [name for name in own if name in searched]
        history = RoundHistory(found.reduct, names, self.used_reducer.keep)
        self.headline.setText(history.summary())
        self._round_sections = [
            ReportSection(lines=[history.summary()], role="answer"),
            rounds_section(history),
        ]
        grid = rounds_grid(history)
        lines = "\n".join(grid.column_names).split("\n")
        self.grid.fill(grid, max(map(self.fontMetrics().horizontalAdvance, lines)) + 16)
        self.Outputs.rounds.send(rounds_table(history))
        self.compare_button.setEnabled(True)
        if self.made.prediction and not history.used_samples:
            self.compared.setText("On this table the search used no samples, so it saves no time.")
        elif self.is_cheap:
            self.start_comparison()

    def start_comparison(self) -> None:
        self.compare_button.setEnabled(False)
        self.compared.setText("Timing it beside the plain search…")
        self.comparer.begin(partial(compare_with_plain, self.used_reducer, self.data))

    def _show_comparison(self, comparison: SearchComparison) -> None:
        section = comparison_section(comparison)
        self._round_sections.append(section)
        self.compared.setText("\n".join(section.lines))
        self.comparison.fill(section.header, section.rows)
        self.comparison.shorten()
        self.comparison.show()
        self.compare_button.hide()

    def send_report(self) -> None:
        self.report_sections(*self._round_sections)
        super().send_report()
