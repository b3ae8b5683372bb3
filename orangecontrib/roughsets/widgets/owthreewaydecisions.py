"""The Three-Way Decisions widget."""

import time
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.exact.measures.losses import DEFER, Losses
from ..core.results.wording import percent
from ..core.runtime.progress import Progress, cancellable
from ..orange.decisions.three_way import Decisions, classes_of, decide, probabilities_of
from ..preparation.matching import mismatches
from ..preparation.tables import require_table
from . import icon_path
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.losses import LossesForm
from .shared.views.plots import PERCENT_TICKS, Plot
from .shared.views.text import BLUE, GRAY, ORANGE, RowsView, cautions, paragraph

_BINS = np.linspace(0, 1, 41)
_STEP_SECONDS, _STEP_ROWS = 0.15, 20_000
_REMEMBERED = 10

#: The model's probabilities, and what it found amiss in the table.
Predicted = tuple[np.ndarray, tuple[str, ...]]


def predict(data: Table, model: Model, progress: Progress) -> Predicted:
    """Few models can be interrupted, so each gets as many rows as it answers without a long gap."""
    parts, start, size, overhead = [], 0, 16, np.inf
    heard: list[float] = []

    def check() -> None:
        progress(start / max(len(data), 1))
        heard.append(time.monotonic())

    while start < max(len(data), 1):
        heard.clear()
        check()
        with cancellable(check):
            parts.append(probabilities_of(data[start : start + size], model))
        start, gap = start + size, np.diff([*heard, time.monotonic()]).max()
        overhead = min(overhead, gap)
        if gap < max(_STEP_SECONDS, 1.3 * overhead):
            size = min(2 * size, _STEP_ROWS)
    return np.concatenate(parts), mismatches(model, data)


def run(
    data: Table,
    model: Model,
    known: Predicted | None,
    losses: Losses,
    target: str,
    progress: Progress,
) -> tuple[Predicted, Decisions]:
    require_table(data)
    known = known or predict(data, model, progress)
    progress(1)
    return known, decide(data, model, known[0], losses, target)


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

    class Information(RoughWidget.Information):
        other_class = Msg("The costs were set for another class, so these are the defaults.")

    graph_name = "plot"
    idle_text = "Connect a table and a model."

    losses: dict[str, Any] = Setting({}, schema_only=True)
    other_losses: list[dict[str, Any]] = Setting([], schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.model: Model | None = None
        self._predicted: Predicted | None = None
        self.form = LossesForm(self.losses, for_all=False)
        self.add_box("What mistakes cost", self.form)
        self.form.changed.connect(self.Information.other_class.clear)
        gui.rubber(self.controlArea)
        self.doubts = paragraph(self.mainArea)
        self.plot, self.costs = Plot("Probability of the class", "Rows"), RowsView()
        self.plot.getAxis("bottom").setTicks(PERCENT_TICKS)
        self.mainArea.layout().addWidget(self.plot, 1)
        self.costs.setFixedHeight(6 * (self.fontMetrics().height() + 6) + 10)
        self.mainArea.layout().addWidget(self.costs)
        self.refresh()

    def take_data(self) -> None:
        self._predicted = None

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model, self._predicted = model, None
        self.Information.other_class.clear()
        classes = classes_of(model) if model and model.domain.has_discrete_class else ()
        if model and classes:
            self._recall_losses(model.domain.class_var.name, classes)
        self.form.set_classes(classes)

    def _recall_losses(self, decision: str, classes: tuple[str, ...]) -> None:
        """Costs belong to one class of one decision. Those of others wait until it is back."""

        def fits(losses: dict[str, Any]) -> bool:
            return losses.get("decision", decision) == decision and losses["target"] in (
                "",
                *classes,
            )

        if not fits(self.losses):
            saved = next(filter(fits, self.other_losses), None)
            others = [losses for losses in self.other_losses if losses is not saved]
            is_changed = self.form.losses != Losses()
            self.other_losses = [dict(self.losses), *others][:_REMEMBERED]
            self.losses.update(saved or {**asdict(Losses()), "target": ""})
            self.Information.other_class(shown=is_changed and not saved)
        self.losses.update(decision=decision, target=self.losses["target"] or classes[0])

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
        return partial(run, self.data, self.model, self._predicted, self.form.losses, target)

    def present(self, result: tuple[Predicted, Decisions]) -> None:
        self._predicted, decisions = result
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
        doubts, trained_on = list(result[0][1]), getattr(self.model, "original_data", None)
        if bill and trained_on is not None and np.isin(table.ids, trained_on.ids).mean() > 0.5:
            doubts.append(
                "The model was trained on these rows, so the costs are too low. Hold rows out "
                "with Data Sampler."
            )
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
        self.report_answer(self.form.thresholds.text())
        self.report_facts(
            "Losses",
            [(labels[key].text(), f"{cost:g}") for key, cost in vars(self.form.losses).items()],
        )
        if self.result is not None:
            self.report_plot(self.plot)
        if self.costs.rows.rows:
            self.report_rows("Costs", self.costs.rows.header, self.costs.rows.rows)
