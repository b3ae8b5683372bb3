"""The Three-Way Accelerator widget."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from AnyQt.QtWidgets import QTabWidget
from Orange.base import Learner
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.exact.search.settings import Settings
from ..core.options.checks import listing
from ..core.results.wording import counted, percent
from ..core.runtime.progress import Progress, part
from ..orange.reducers.base import find_quietly
from ..orange.reducers.exact import RoughReducer
from ..reporting.labels import described
from ..storage.recipe import Recipe, Section
from . import icon_path
from .shared.base.tasks import SideTask, Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form
from .shared.forms.granulation import ALIKE, InheritedGranulation
from .shared.forms.reducer import InheritedReducer, migrate_tuning
from .shared.searching import Found, Searching, SearchOutputs
from .shared.views.grid import GridView
from .shared.views.offer import Offer
from .shared.views.rounds import LEGEND, Rounds
from .shared.views.text import RowsView, paragraph

#: From the figures in docs/papers.md.
ADVICE = (
    "0 rejects only what gains nothing, and saves little. On wide tables try 0.25: it saves a "
    "third to three quarters of the evaluations, for up to two more attributes. 0.5 adds little."
)


def compare(reducer: RoughReducer, data: Table, progress: Progress) -> list[tuple[float, Any]]:
    """Run both searches, twice each and keep the faster, so that neither pays for warming up."""
    runs = []
    for i in range(4):
        began = time.perf_counter()
        found = find_quietly(
            replace(reducer, three_way=i % 2 == 0), data, part(progress, i / 4, (i + 1) / 4)
        )
        runs.append((time.perf_counter() - began, found))
    return [min(runs[i::2], key=lambda run: run[0]) for i in range(2)]


class OWThreeWayAccelerator(RoughWidget):
    name = "Three-Way Accelerator"
    description = "Find a reduct faster by setting weak columns aside, and watch it happen."
    icon = icon_path("accelerator")
    priority = 40
    keywords = "three-way accelerator, reduct, wide data, feature selection"

    class Inputs(RoughWidget.Inputs):
        learner = Input("Learner", Learner)

    class Outputs(SearchOutputs):
        rounds = Output("Rounds", Table, explicit=True, dynamic=False)

    graph_name = "picture"

    settings_version = 2
    granulation: dict[str, Any] = Setting({})
    own_granulation: bool = Setting(False)
    reducer: dict[str, Any] = Setting({})
    own_reducer: bool = Setting(False)
    three_way: dict[str, Any] = Setting({})
    checking: dict[str, Any] = Setting({})

    def __init__(self) -> None:
        super().__init__()
        self.three_way_form = Form(self.three_way)
        self.three_way_form.declare({"reject_below": described(Settings)["reject_below"]})
        self.three_way_form.note(ADVICE)
        self.three_way_box = self.add_box("Three-way search", self.three_way_form)
        self.reducer_box = InheritedReducer(
            self.reducer, self.switch("own_reducer"), predicting=True, measure="dependency"
        )
        self.add_box("Measure", self.reducer_box)
        self.searching = Searching(self, self.reducer_box.form, self.checking)
        own = self.switch("own_granulation")
        self.granulation_box = InheritedGranulation(self.granulation, own)
        self.alike_box = self.add_box(ALIKE, self.granulation_box)
        gui.rubber(self.controlArea)

        process = gui.vBox(None, margin=4)
        self.grid, self.comparison = GridView(), RowsView(right=(1, 2, 3, 4))
        self.unused = Offer(quiet=True)
        process.layout().addWidget(self.unused)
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
        self.tabs.addTab(self.searching.view, "Reduct and check")
        self.searching.view.layout().setContentsMargins(4, 4, 4, 4)
        self.mainArea.layout().addWidget(self.tabs, 1)
        self.comparer = SideTask(self, self._show_comparison, self.compared.setText)
        self.side_tasks.append(self.comparer)
        self.refresh()

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        migrate_tuning(settings)

    @property
    def picture(self) -> Any:
        return (
            self.searching.view.plot
            if self.tabs.currentWidget() is self.searching.view
            else self.grid
        )

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.searching.learner = learner

    def handleNewSignals(self) -> None:
        self.searching.handle_signals()

    def prepare(self) -> Work | None:
        return self.searching.prepare(self.make_recipe)

    def make_recipe(self) -> tuple[Recipe, Section]:
        reducer, warning = self.reducer_box.resolve(
            self.upstream.prediction or self.upstream.reducer, self.data, three_way=True
        )
        self.Warning.fallback(warning, shown=bool(warning))
        granulation = self.granulation_box.resolve(self.upstream.granulation)
        three_way = {"three_way": True, "reject_below": self.three_way["reject_below"]}
        made = self.upstream.searching(reducer)
        for exact_only in (self.three_way_box, self.alike_box, self.compare_button):
            exact_only.setHidden(bool(made.prediction))
        text = "Prediction rejects by its own rule and learns its own radii." * bool(
            made.prediction
        )
        self.unused.fill(text, "Set them, with Dependency", self._use_dependency)
        exact = replace(made, granulation=granulation, three_way=three_way)
        return made if made.prediction else exact, three_way

    def _use_dependency(self) -> None:
        self.own_reducer = True
        self.reducer_box.form.set(measure="dependency")

    def clear(self) -> None:
        self.grid.fill()
        self.comparison.hide()
        self.compare_button.setEnabled(False)
        for label in (self.savings, self.compared):
            label.setText("")

    def present(self, found: Found) -> None:
        self.searching.present(found)
        rounds = Rounds(found.reduct, self.searching.reducer.keep, self.searched_names(found))
        grid = rounds.grid()
        widths = (
            self.fontMetrics().horizontalAdvance(line)
            for t in grid.column_names
            for line in t.split("\n")
        )
        self.grid.fill(grid, max(widths, default=0) + 16)
        made, plain = rounds.evaluations, rounds.plain_evaluations
        done = f"{counted(made, 'evaluation')} in {counted(len(grid.column_names), 'round')}."
        saved = percent(1 - made / plain if plain else 0)
        rest = f" A plain search with as many rounds makes {plain:,}, so {saved} were saved."
        self.savings.setText(done if self.searching.made.prediction else done + rest)
        self.compare_button.setEnabled(True)
        self.Outputs.rounds.send(rounds.table())

    def searched_names(self, found: Found) -> list[str]:
        """Return the attributes less a group or a time, which validation takes out."""
        names = set(getattr(found.reduct, "order", self.attribute_names()))
        return [name for name in self.attribute_names() if name in names]

    def start_comparison(self) -> None:
        self.compare_button.setEnabled(False)
        self.compared.setText("Running both searches…")
        self.comparer.begin(partial(compare, self.searching.reducer, self.data))

    def _show_comparison(self, both: list[tuple[float, Any]]) -> None:
        named = list(zip(("Three-way", "Plain"), both, strict=True))
        self.comparison.fill(
            ("Search", "Seconds", "Evaluations", "Attributes", "Value"),
            [
                (
                    name,
                    f"{f[0]:.3f}",
                    f"{f[1].evaluations:,}",
                    len(f[1].names),
                    f"{f[1].value:.1%}",
                )
                for name, f in named
            ],
        )
        self.comparison.show()
        self.compared.setText("\n".join(f"{name}: {listing(f[1].names, 12)}" for name, f in named))
        self.compare_button.setEnabled(True)

    def send_report(self) -> None:
        self.searching.send_report()
        self.report_text(self.savings.text())
        if not self.comparison.isHidden():
            self.report_rows("Comparison", self.comparison.rows.header, self.comparison.rows.rows)
            self.report_text(self.compared.text())
