"""The Three-Way Accelerator widget."""

from dataclasses import replace
from functools import partial
from typing import Any

from AnyQt.QtWidgets import QTabWidget
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..core.checks import listing
from ..core.counting.workers import Progress, part
from ..core.settings import Settings
from ..core.wording import counted, percent
from ..scripting.reducer import reducer_of
from . import icon_path
from .shared.form import Form, boxed
from .shared.granulation_form import InheritedGranulation
from .shared.grid import GridView
from .shared.recipe import Recipe
from .shared.reducer_form import InheritedReducer, describe_three_way
from .shared.reduct_view import Found
from .shared.rounds import LEGEND, Rounds
from .shared.search_widget import SearchWidget, find
from .shared.tasks import SideTask
from .shared.views import RowsView, paragraph

#: From the figures in docs/papers.md.
ADVICE = (
    "0 rejects only what gains nothing, and saves little. On wide tables try 0.25: it saves a "
    "third to three quarters of the evaluations, for up to two more attributes. 0.5 adds little."
)


def compare(settings: Settings, data: Table, progress: Progress) -> list[Found]:
    """Run both searches, twice each and keep the faster, so that neither pays for warming up."""
    runs = [
        find(
            reducer_of(replace(settings, three_way=i % 2 == 0)),
            data,
            part(progress, i / 4, (i + 1) / 4) or progress,
        )
        for i in range(4)
    ]
    return [min(runs[i::2], key=lambda found: found.seconds) for i in range(2)]


class OWThreeWayAccelerator(SearchWidget):
    name = "Three-Way Accelerator"
    description = "Find a reduct faster by setting weak columns aside, and watch it happen."
    icon = icon_path("accelerator")
    priority = 40
    keywords = "three-way accelerator, reduct, wide data, feature selection"

    class Outputs(SearchWidget.Outputs):
        rounds = Output("Rounds", Table, explicit=True, dynamic=False)

    graph_name = "picture"

    own_reducer: bool = Setting(False)
    three_way: dict[str, Any] = Setting({})

    def __init__(self) -> None:
        super().__init__()
        self.three_way_form = Form(self.three_way, {"reject_below": 0.0})
        self.three_way_form.number(
            "reject_below", "Reject up to this share of the best gain", 0, 0.99, 0.05
        )
        self.three_way_form.note(ADVICE)
        boxed(self, "Three-way search", self.three_way_form)
        self.reducer_box = InheritedReducer(self, measure="dependency")
        self.reducer_form = self.reducer_box.form
        self.granulation_box = InheritedGranulation(self)
        gui.rubber(self.controlArea)

        process = gui.vBox(None, margin=4)
        self.grid, self.comparison = GridView(), RowsView(right=(1, 2, 3, 4))
        paragraph(process, LEGEND, quiet=True)
        process.layout().addWidget(self.grid, 1)
        self.savings = paragraph(process)
        self.compare_button = gui.button(
            process, self, "Compare with the plain search", self.start_comparison, autoDefault=False
        )
        self.comparison.setFixedHeight(5 * self.fontMetrics().height() + 8)
        process.layout().addWidget(self.comparison)
        self.compared = paragraph(process)
        self.tabs = QTabWidget()
        self.tabs.addTab(process, "Rounds")
        self.tabs.addTab(self.view, "Reduct and check")
        self.view.layout().setContentsMargins(4, 4, 4, 4)
        self.mainArea.layout().addWidget(self.tabs, 1)
        self.comparer = SideTask(self, self._show_comparison, self.compared.setText)
        self.side_tasks.append(self.comparer)
        self.refresh()

    @property
    def picture(self) -> Any:
        return self.view.plot if self.tabs.currentWidget() is self.view else self.grid

    def make_recipe(self) -> Recipe:
        return replace(
            self.upstream,
            granulation=self.granulation_box.resolve(self.upstream.granulation),
            reducer=self.reducer_box.resolve(self.upstream.reducer, self.data, three_way=True),
            three_way={"three_way": True, "reject_below": self.three_way["reject_below"]},
        )

    def search_settings(self) -> Settings:
        return replace(super().search_settings(), **self.made.three_way or {})

    def clear(self) -> None:
        super().clear()
        self.grid.fill()
        self.comparison.hide()
        self.compare_button.setEnabled(False)
        for label in (self.savings, self.compared):
            label.setText("")

    def present(self, found: Found) -> None:
        super().present(found)
        rounds = Rounds(
            found.reduct, [variable.name for variable in self._searched.domain.attributes]
        )
        grid = rounds.grid()
        widths = (
            self.fontMetrics().horizontalAdvance(line)
            for t in grid.column_names
            for line in t.split("\n")
        )
        self.grid.fill(grid, max(widths, default=0) + 16)
        made, plain = found.reduct.evaluations, rounds.plain_evaluations
        self.savings.setText(
            f"{counted(made, 'evaluation')} in {counted(len(grid.column_names), 'round')}. A plain "
            f"search with as many rounds makes {plain:,}, so "
            f"{percent(1 - made / plain if plain else 0)} were saved."
        )
        self.compare_button.setEnabled(True)
        self.Outputs.rounds.send(rounds.table())

    def send_nothing(self) -> None:
        super().send_nothing()
        self.Outputs.rounds.send(None)

    def start_comparison(self) -> None:
        self.compare_button.setEnabled(False)
        self.compared.setText("Running both searches…")
        self.comparer.begin(partial(compare, self.search_settings(), self._searched))

    def _show_comparison(self, both: list[Found]) -> None:
        named = list(zip(("Three-way", "Plain"), both, strict=True))
        self.comparison.fill(
            ("Search", "Seconds", "Evaluations", "Attributes", "Value"),
            [
                (
                    name,
                    f"{f.seconds:.3f}",
                    f"{f.reduct.evaluations:,}",
                    len(f.reduct.names),
                    f"{f.reduct.value:.1%}",
                )
                for name, f in named
            ],
        )
        self.comparison.show()
        self.compared.setText(
            "\n".join(f"{name}: {listing(f.reduct.names, 12)}" for name, f in named)
        )
        self.compare_button.setEnabled(True)

    def send_report(self) -> None:
        self.report_facts("", [("Three-way search", describe_three_way(self.three_way))])
        super().send_report()
        self.report_text(self.savings.text())
        if not self.comparison.isHidden():
            self.report_rows("Comparison", self.comparison.rows.header, self.comparison.rows.rows)
            self.report_text(self.compared.text())
