"""What Rough Reducer and Three-Way Accelerator have in common."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets.settings import Setting
from Orange.widgets.widget import AttributeList, Input, Msg, Output

from ...core.counting.workers import Progress
from ...core.settings import Settings
from ...core.system import dense
from ...core.wording import summary
from ...scripting.check import Check, check_reduct
from ...scripting.reducer import (
    ReducedLearner,
    RoughReducer,
    entropy_tree,
    find_quietly,
    reducer_of,
)
from ...scripting.tables import select
from .base import RoughWidget
from .recipe import Recipe, attach, measure_key
from .reducer_form import ENTRIES, ReducerForm, describe_section
from .reduct_view import Found, ReductView
from .side_tables import side_table
from .tasks import SideTask, Work
from .views import paragraph

#: Up to so many rows and cells, the check on unseen rows starts by itself.
CHEAP_ROWS, CHEAP_CELLS = 2_000, 150_000

ALREADY_REDUCED = (
    "This table is reduced already. To search the whole table, connect the Data output of the "
    "widget upstream, not its Reduced Data."
)


def find(reducer: RoughReducer, data: Table, progress: Progress) -> Found:
    began = time.perf_counter()
    reduct = find_quietly(reducer, data, progress)
    seconds = time.perf_counter() - began
    missing = np.isnan(dense(select(data, reduct.names, metas=False).X)).mean(axis=0)
    return Found(reduct, dict(zip(reduct.names, missing.tolist(), strict=True)), seconds)


class SearchWidget(RoughWidget, openclass=True):
    """A subclass builds the controls, and turns them into a recipe."""

    class Inputs(RoughWidget.Inputs):
        learner = Input("Learner", Learner)

    # Learner is the only default: a drag to Test and Score must not send it a reduced table.
    class Outputs:
        learner = Output("Learner", Learner, default=True, dynamic=False)
        reduced_data = Output("Reduced Data", Table, dynamic=False)
        data = Output("Data", Table, dynamic=False)
        preprocessor = Output("Preprocessor", Preprocess, dynamic=False)
        steps = Output("Steps", Table, explicit=True, dynamic=False)
        features = Output("Features", AttributeList, dynamic=False)

    class Information(RoughWidget.Information):
        reduced = Msg(ALREADY_REDUCED)

    graph_name = "view.plot"

    granulation: dict[str, Any] = Setting({})
    own_granulation: bool = Setting(False)
    reducer: dict[str, Any] = Setting({})

    reducer_form: ReducerForm

    def __init__(self) -> None:
        super().__init__()
        self.learner: Learner | None = None
        self.check: Check | None = None
        self.made = Recipe()
        self.searcher: RoughReducer | None = None
        self._searched: Any = None
        paragraph(
            self.mainArea,
            "For an honest score, send Learner to Test and Score: it reduces inside each fold.",
            quiet=True,
        )
        self.view = ReductView()
        self.view.length_chosen.connect(self._cut)
        self.view.check_button.clicked.connect(self.start_check)
        self.checker = SideTask(self, self._checked, self._check_failed, self._checking)
        self.side_tasks.append(self.checker)

    def make_recipe(self) -> Recipe:
        """Return the recipe for the Data output, with the granulation and the reducer filled in."""
        raise NotImplementedError

    def search_settings(self) -> Settings:
        assert self.made.granulation and self.made.reducer
        return Settings(granulation=self.made.granulation, **self.made.reducer)

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner = learner

    def handleNewSignals(self) -> None:
        if self.result is None or self.data is not self._searched:
            self.refresh()
        else:  # only the learner is new, and the reduct does not depend on it
            self._send_tools()
            self._renew_check()

    def clear(self) -> None:
        self.check = None
        self.view.fill(None)

    def prepare(self) -> Work | None:
        self.Information.reduced(shown=self.upstream.reduced)
        self.searcher, self._searched = None, self.data
        try:
            self.made = self.make_recipe()
            self.searcher = reducer_of(self.search_settings())
        finally:
            self._send_tools()
        return None if self.data is None else partial(find, self.searcher, self.data)

    def _send_tools(self) -> None:
        searcher, learner = self.searcher, None
        if searcher:
            learner = ReducedLearner(self._base_learner(), searcher)
            measure = ENTRIES[measure_key(searcher.measure)].name
            learner.name += f" ({measure}{', three-way' * searcher.three_way})"
        self.Outputs.preprocessor.send(searcher)
        self.Outputs.learner.send(learner)

    def _base_learner(self) -> Learner:
        return entropy_tree() if self.learner is None else self.learner

    def present(self, found: Found) -> None:
        data, reduct = self._searched, found.reduct
        self.headline.setText(summary(reduct, len(data.domain.attributes)))
        self.show_doubts(reduct.warnings)
        reduced = select(data, reduct.names)
        self.Outputs.reduced_data.send(attach(reduced, replace(self.made, reduced=True)))
        self.Outputs.data.send(attach(data, self.made))
        self.Outputs.steps.send(_steps_table(found))
        self.Outputs.features.send(AttributeList(reduced.domain.attributes))
        self._renew_check()

    def send_nothing(self) -> None:
        outputs = self.Outputs
        for output in (outputs.reduced_data, outputs.data, outputs.steps, outputs.features):
            output.send(None)

    def _cut(self, length: int) -> None:
        if self.reducer_form.isHidden():
            self.Warning.fallback("The length comes from upstream. Use own settings to cut it.")
        elif self.result is not None:
            whole = length >= len(self.result.reduct._details.all_steps)
            shortest = max(len(self.search_settings().keep), 1)
            self.reducer_form.set(max_attributes=0 if whole else max(length, shortest))

    def _renew_check(self) -> None:
        self.checker.cancel()
        self.check = None
        self.view.fill(self.result)
        n_rows, n_columns = self._searched.X.shape
        if n_rows <= CHEAP_ROWS and n_rows * n_columns <= CHEAP_CELLS:
            self.start_check()

    def start_check(self) -> None:
        given = self._searched, self.searcher, self._base_learner()
        self.view.check_button.setEnabled(False)
        self._checking(0)
        self.checker.begin(lambda progress: check_reduct(*given, progress_callback=progress))

    def _checking(self, percent: float) -> None:
        self.view.verdict.setText(f"Checking… {percent:.0f}%")

    def _checked(self, check: Check) -> None:
        self.check = check
        self.view.fill(self.result, check, self._base_learner().name)

    def _check_failed(self, reason: str) -> None:
        self.view.fill(self.result)
        self.view.verdict.setText(f"The check could not run. {reason}")

    def send_report(self) -> None:
        if self.made.granulation and self.made.reducer:
            facts = [
                ("Measure", describe_section(self.made.reducer)),
                ("Granulation", self.made.granulation.describe()),
            ]
            self.report_facts("Settings", facts)
        view = self.view
        self.report_text(self.headline.text())
        if self.result is not None:
            self.report_rows("Attributes", view.table.rows.header, view.table.rows.rows)
            self.report_plot(view.plot)
            labels = view.training, view.doubts, view.verdict, view.held_out
            self.report_text(*(label.text() for label in labels))


def _steps_table(found: Found) -> Table:
    names, values, gains = zip(*found.reduct.steps, strict=True)
    numbers = {
        "Step": range(1, len(names) + 1),
        "Value": values,
        "Gain": gains,
        "Missing share": list(found.missing.values()),
    }
    return side_table("Steps", "Attribute", names, numbers)
