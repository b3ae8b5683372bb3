"""What Rough Reducer and Three-Way Accelerator have in common."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets.widget import AttributeList, Output

from ...core.progress import Progress
from ...core.report.doubts import giveaway_warnings
from ...core.report.reduct import summary
from ...core.report.wording import counted
from ...core.search.settings import Settings
from ...core.system import dense
from ...scripting.check import Check, check_reduct
from ...scripting.recipe import Recipe, Section, attach
from ...scripting.reducer import (
    ReducedLearner,
    RoughReducer,
    find_quietly,
    reducer_of,
)
from ...scripting.tables import quiet, select, system_of
from ...scripting.tree import entropy_tree
from .base.tasks import SideTask, Work
from .base.widget import RoughWidget
from .forms.reducer import ReducerForm, describe_section
from .views.reduct import Found, ReductView
from .views.side_tables import side_table
from .views.text import cautions, paragraph

#: Up to so many rows and cells, the check on unseen rows starts by itself.
CHEAP_ROWS, CHEAP_CELLS = 2_000, 150_000


def find(reducer: RoughReducer, data: Table, progress: Progress) -> Found:
    began = time.perf_counter()
    reduct = find_quietly(reducer, data, progress)
    seconds = time.perf_counter() - began
    reduct = replace(reduct, warnings=(*reduct.warnings, *giveaway_warnings(system_of(data))))
    missing = np.isnan(dense(select(data, reduct.names, metas=False).X)).mean(axis=0)
    return Found(reduct, dict(zip(reduct.names, missing.tolist(), strict=True)), seconds)


class SearchOutputs:
    # Learner is the only default: a drag to Test and Score must not send it a reduced table.
    learner = Output("Learner", Learner, "learner", default=True, dynamic=False)
    reduced_data = Output("Reduced Data", Table, "reduced_data", dynamic=False)
    data = Output("Data", Table, "data", dynamic=False)
    preprocessor = Output("Preprocessor", Preprocess, "preprocessor", dynamic=False)
    steps = Output("Steps", Table, "steps", explicit=True, dynamic=False)
    features = Output("Features", AttributeList, "features", dynamic=False)


class Searching:
    """Runs a widget's search and its check, shows them in `view`, and sends `SearchOutputs`."""

    def __init__(self, widget: RoughWidget, form: ReducerForm) -> None:
        self._widget, self._form = widget, form
        self.learner: Learner | None = None
        self.check: Check | None = None
        self.made, self.settings = Recipe(), Settings()
        self._reducer: RoughReducer | None = None
        self._data: Any = None
        paragraph(
            widget.mainArea,
            "For an honest score, send Learner to Test and Score: it reduces inside each fold.",
            quiet=True,
        )
        self.view = ReductView()
        self.view.length_chosen.connect(self._cut)
        self.view.check_button.clicked.connect(self.start_check)
        self._checker = SideTask(widget, self._checked, self._check_failed, self._checking)
        widget.side_tasks.append(self._checker)

    def handle_signals(self) -> None:
        if self._widget.result is None or self._widget.data is not self._data:
            self._widget.refresh()
        else:  # only the learner is new, and the reduct does not depend on it
            self._send_tools()
            self._renew_check()

    def prepare(self, make: Callable[[], tuple[Recipe, Section]]) -> Work | None:
        """`make` returns the recipe for the Data output, and settings beyond its reducer's."""
        self._widget.Information.reduced(shown=self._widget.upstream.reduced)
        self._reducer, self._data, self.check = None, self._widget.data, None
        self.view.fill(None)
        try:
            self.made, more = make()
            assert self.made.granulation and self.made.reducer
            self.settings = Settings(granulation=self.made.granulation, **self.made.reducer, **more)
            self._reducer = reducer_of(self.settings)
        finally:
            self._send_tools()
        return None if self._data is None else partial(find, self._reducer, self._data)

    def _send_tools(self) -> None:
        reducer, learner = self._reducer, None
        if reducer:
            learner = ReducedLearner(self._base_learner(), reducer)
            learner.name += f" ({reducer.measure._title}{', three-way' * reducer.three_way})"
        self._widget.Outputs.preprocessor.send(reducer)
        self._widget.Outputs.learner.send(learner)

    def _base_learner(self) -> Learner:
        return entropy_tree() if self.learner is None else self.learner

    def present(self, found: Found) -> None:
        data, reduct, outputs = self._data, found.reduct, self._widget.Outputs
        reduced = select(data, reduct.names)
        outputs.reduced_data.send(attach(reduced, replace(self.made, reduced=True)))
        outputs.data.send(attach(data, self.made))
        outputs.steps.send(_steps_table(found))
        outputs.features.send(AttributeList(reduced.domain.attributes))
        self._renew_check()

    def _cut(self, length: int) -> None:
        if self._form.isHidden():
            self._widget.Warning.fallback(
                "The length comes from upstream. Use own settings to cut it."
            )
        elif (found := self._widget.result) is not None:
            whole = length >= len(found.reduct.details.all_steps)
            self._form.set(
                max_attributes=0 if whole else max(length, len([*self.settings.keep]), 1)
            )

    def _renew_check(self) -> None:
        self._checker.cancel()
        self._checked(None)
        n_rows, n_columns = self._data.X.shape
        if n_rows <= CHEAP_ROWS and n_rows * n_columns <= CHEAP_CELLS:
            self.start_check()

    def start_check(self) -> None:
        given = self._data, self._reducer, self._base_learner()
        self.view.check_button.setEnabled(False)
        self._checking(0)

        def work(progress: Progress) -> Check:
            with quiet():
                return check_reduct(*given, progress_callback=progress)

        self._checker.begin(work)

    def _checking(self, percent: float) -> None:
        self.view.verdict.setText(f"Checking… {percent:.0f}%")

    def _checked(self, check: Check | None) -> None:
        """There is one headline: the check's, or until then what the training rows say."""
        self.check, widget, n_attributes = check, self._widget, len(self._data.domain.attributes)
        reduct = widget.result.reduct
        trained = f"On the training rows: {summary(reduct, n_attributes)}"
        kept = f"{len(reduct.names)} of {counted(n_attributes, 'attribute')} kept."
        widget.headline.setText(f"{kept} {check.verdict}" if check else trained)
        doubts = tuple(dict.fromkeys((*reduct.warnings, *(check.warnings if check else ()))))
        widget.show_doubts(doubts)
        self.view.fill(widget.result, check, self._base_learner().name)
        self.view.doubts.setText(cautions(doubts))
        if check:
            self.view.training.setText(f"{trained}\n{self.view.training.text()}")

    def _check_failed(self, reason: str) -> None:
        self.view.fill(self._widget.result)
        self.view.verdict.setText(f"The check could not run. {reason}")

    def report(self) -> None:
        widget, view = self._widget, self.view
        measure, alike = describe_section(vars(self.settings)), self.settings.granulation.describe()
        widget.report_facts("Settings", [("Measure", measure), ("Granulation", alike)])
        widget.report_text(widget.headline.text())
        if widget.result is not None:
            widget.report_rows("Attributes", view.table.rows.header, view.table.rows.rows)
            widget.report_plot(view.plot)
            labels = view.training, view.doubts, view.verdict, view.held_out
            widget.report_text(*(label.text() for label in labels))


def _steps_table(found: Found) -> Table:
    names, values, gains = zip(*found.reduct.steps, strict=True)
    numbers = {
        "Step": range(1, len(names) + 1),
        "Value": values,
        "Gain": gains,
        "Missing share": list(found.missing.values()),
    }
    return side_table("Steps", "Attribute", names, numbers)
