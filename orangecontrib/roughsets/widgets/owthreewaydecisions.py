"""The Three-Way Decisions widget."""

from functools import partial
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.measures.losses import DEFER, Losses
from ..core.progress import Progress
from ..core.report.wording import percent
from ..scripting.decisions import Decisions, classes_of, decide, probabilities_of
from . import icon_path
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.losses import LossesForm
from .shared.views.plots import PERCENT_TICKS, Plot
from .shared.views.text import BLUE, GRAY, ORANGE, RowsView, cautions, paragraph

_BINS = np.linspace(0, 1, 41)
_CHUNK_ROWS = 5_000


def run(
    data: Table,
    model: Model,
    known: np.ndarray | None,
    losses: Losses,
    target: str,
    progress: Progress,
) -> tuple[np.ndarray, Decisions]:
    if known is None:
        parts = []
        for start in range(0, max(len(data), 1), _CHUNK_ROWS):
            progress(start / max(len(data), 1))
            parts.append(probabilities_of(data[start : start + _CHUNK_ROWS], model))
        known = np.concatenate(parts)
    return known, decide(data, model, known, losses, target)


class OWThreeWayDecisions(RoughWidget):
    name = "Three-Way Decisions"
    description = "Let a model say yes, no or “ask a human”, by what each mistake costs."
    icon = icon_path("decisions")
    priority = 90
    keywords = "three-way decisions, cost, defer, threshold, reject option"

    class Inputs(RoughWidget.Inputs):
        model = Input("Model", Model)

    class Outputs:
        data = Output("Data", Table, default=True, dynamic=False)
        deferred = Output("Deferred", Table, explicit=True, dynamic=False)

    graph_name = "plot"
    idle_text = "Connect a table and a model."

    losses: dict[str, Any] = Setting({}, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.model: Model | None = None
        self._probabilities: np.ndarray | None = None
        self.form = LossesForm(self.losses, for_all=False)
        self.add_box("What mistakes cost", self.form)
        gui.rubber(self.controlArea)
        self.doubts = paragraph(self.mainArea)
        self.plot, self.costs = Plot("Probability of the class", "Rows"), RowsView()
        self.plot.getAxis("bottom").setTicks(PERCENT_TICKS)
        self.mainArea.layout().addWidget(self.plot, 1)
        self.costs.setFixedHeight(6 * (self.fontMetrics().height() + 6) + 10)
        self.mainArea.layout().addWidget(self.costs)
        self.refresh()

    def take_data(self) -> None:
        self._probabilities = None

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model, self._probabilities = model, None
        self.form.set_classes(
            classes_of(model) if model and model.domain.has_discrete_class else ()
        )

    def clear(self) -> None:
        self.plot.wipe()
        self.costs.fill()
        self.costs.hide()
        self.doubts.setText("")

    def prepare(self) -> Work | None:
        if self.data is None or self.model is None:
            return None
        classes = classes_of(self.model)
        target = self.form.target or classes[0]
        return partial(run, self.data, self.model, self._probabilities, self.form.losses, target)

    def present(self, result: tuple[np.ndarray, Decisions]) -> None:
        self._probabilities, decisions = result
        table, actions, target = decisions.table, decisions.actions, self.form.target
        counts = np.bincount(actions, minlength=3)
        self.headline.setText(
            f"Of {len(table):,} rows, {counts[0]:,} are “{target}”, {counts[1]:,} are not, and "
            f"{counts[DEFER]:,} ({percent(counts[DEFER] / len(table))}) are deferred to a human."
        )
        self._draw(decisions)
        if bill := decisions.bill:
            policies = (
                "Three-way decisions",
                "Decide at 50%, never defer",
                f"Call all “{target}”",
                f"Call none “{target}”",
                "Defer all",
            )
            costs = (bill.three_way, bill.usual, *bill.trivial)
            self.costs.fill(
                ("Policy", "Cost per row"),
                [(p, f"{c:.3f}") for p, c in zip(policies, costs, strict=True)],
            )
            self.costs.show()
        trained_on = getattr(self.model, "original_data", None)
        if bill and trained_on is not None and np.isin(table.ids, trained_on.ids).mean() > 0.5:
            doubts = [
                "The model was trained on these rows, so the costs are too low. Hold rows out "
                "with Data Sampler."
            ]
            self.doubts.setText(cautions(doubts))
            self.show_doubts(doubts)
        self.Outputs.data.send(table)
        self.Outputs.deferred.send(table[actions == DEFER] if counts[DEFER] else None)

    def _draw(self, decisions: Decisions) -> None:
        floor = np.zeros(len(_BINS) - 1)
        for action, name, color in ((1, "Is not", GRAY), (DEFER, "Defer", ORANGE), (0, "Is", BLUE)):
            height, _ = np.histogram(
                decisions.shares[decisions.actions == action].clip(0, 1), _BINS
            )
            self.plot.bars(
                color, name, x0=_BINS[:-1], width=0.9 * _BINS[1], y0=floor, height=height
            )
            floor = floor + height
        for threshold in set(self.form.losses.thresholds):
            style = {"position": 0.95, "color": self.palette().text().color()}
            self.plot.marker(threshold, width=2, label=percent(threshold), labelOpts=style)
        self.plot.setRange(xRange=(0, 1), yRange=(0, 1.1 * floor.max()), padding=0.03)

    def send_report(self) -> None:
        labels = self.form.labels
        self.report_facts(
            "Losses",
            [(labels[key].text(), f"{cost:g}") for key, cost in vars(self.form.losses).items()],
        )
        self.report_text(self.form.thresholds.text(), self.headline.text(), self.doubts.text())
        if self.result is not None:
            self.report_plot(self.plot)
        if self.costs.rows.rows:
            self.report_rows("Costs", self.costs.rows.header, self.costs.rows.rows)
