"""The Three-Way Decisions widget."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, Output

from ..core.exact.measures.losses import ACCEPT, Losses
from ..core.runtime.progress import Progress, part
from ..core.threeway.policy import Policy, Thresholds
from ..core.threeway.promise import Promise
from ..orange.decisions.policy_model import NO_ROWS, REASONS, ThreeWayModel, policy_model
from ..orange.decisions.review import Reasons, Review, review, update_reasons
from ..orange.decisions.three_way import (
    Predicted,
    classifier_of,
    decision_for,
    predict_rows,
    predict_vouched,
    target_of,
)
from ..orange.decisions.top_cases import Capacity, TopCases, predict_for_ranking, rank
from ..orange.decisions.unseen import UnknownTrainingError
from ..orange.training_record import has_record
from ..results.promises import exact_percent
from . import icon_path
from .decisions.form import DEFAULTS, PolicyForm
from .decisions.top_cases import TopCasesView
from .decisions.view import DecisionsView
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.views.plots import Plot

#: The settings of this many other decisions are kept, until their models are back.
_REMEMBERED = 10
#: From this many cells on, reasons may take long, and the widget offers to leave them out.
_MANY_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Job:
    data: Table
    source: Model | Learner
    calibration: Table | None
    target: str
    wish: Promise | Losses | Capacity | None  #: None applies a saved policy as it is
    with_reasons: bool
    assume_unseen: bool
    #: The slow parts, as far as an earlier job has found them.
    predicted: Predicted | None = None
    reasons: Reasons | None = None


def run(job: Job, progress: Progress) -> tuple[Job, Review | TopCases]:
    predicted = job.predicted or _predict(job, part(progress, 0, 0.6))
    job = replace(job, predicted=predicted)
    rest = part(progress, 0.6, 1)
    if isinstance(job.wish, Capacity):
        n_reasons = REASONS if job.with_reasons else 0
        return job, rank(job.data, job.source, predicted, job.target, job.wish, n_reasons, rest)
    if job.wish is None:
        policy = job.source
    elif isinstance(job.wish, Promise) and predicted.held_out is None:
        policy = ThreeWayModel(predicted.model, job.target, Policy(Thresholds(), promise=Promise()))
    else:
        policy = policy_model(predicted.model, predicted.held_out, job.target, job.wish)
    answers = policy.answers(job.data, predicted.probabilities)
    reasons = None
    if job.with_reasons:
        reasons = update_reasons(job.data, policy, answers, job.reasons, rest)
    progress(1)
    shown = review(job.data, policy, predicted, answers, reasons.columns if reasons else [])
    return replace(job, reasons=reasons), shown


def _predict(job: Job, progress: Progress | None) -> Predicted:
    """Without Calibration Data, a promise rests on the table's own classes, if they can vouch."""
    data, source, calibration = job.data, job.source, job.calibration
    if isinstance(job.wish, Capacity):
        return predict_for_ranking(
            data, source, calibration, job.target, job.assume_unseen, progress
        )
    if isinstance(job.wish, Promise) and calibration is None and isinstance(source, Model):
        return predict_vouched(data, source, job.target, job.assume_unseen, progress)
    return predict_rows(data, source, calibration, progress, job.assume_unseen)


def _are_swapped(data: Table, calibration: Table) -> bool:
    """A drag gives the second table to Calibration Data, even if it holds the new cases."""
    decision = data.domain.class_var
    if decision is None or not _has_values(data, decision.name):
        return False
    # Decision Table may have taken one of the new cases' conditions for their decision.
    has_no_other = all(other.name in data.domain for other in calibration.domain.class_vars)
    return has_no_other and not _has_values(calibration, decision.name)


def _has_values(table: Table, name: str) -> bool:
    if name not in table.domain:
        return False
    cells = pd.Series(table.get_column(name))
    return bool((cells.notna() & (cells != "")).any())


class OWThreeWayDecisions(RoughWidget):
    name = "Three-Way Decisions"
    description = "Let a model say yes, no or “ask a human”, or list the cases to act on."
    icon = icon_path("decisions")
    priority = 90
    keywords = "three-way decisions, promise, error rate, cost, defer, reject option, top cases"

    class Inputs(RoughWidget.Inputs):
        model = Input("Model", Model)
        learner = Input("Learner", Learner)
        calibration = Input("Calibration Data", Table)

    class Outputs:
        data = Output("Data", Table, default=True, dynamic=False)
        deferred = Output("Deferred", Table, explicit=True, dynamic=False)
        model = Output("Model", Model, dynamic=False)
        top = Output("Top Cases", Table, explicit=True, dynamic=False)

    class Information(RoughWidget.Information):
        other_class = Msg("The settings were made for another class, so these are the defaults.")
        saved = Msg("The policy is applied as it was saved. Calibration Data would renew it.")
        swapped = Msg(
            "Calibration Data has no known decisions, so the two tables have changed places: its "
            "rows are the cases to decide."
        )
        both = Msg("The Learner is used, and the Model is not.")

    graph_name = "plot"
    idle_text = "Connect a table, and a model or a learner, such as Scorecard's."
    settings_version = 3

    #: The class, and the promise or the costs.
    losses: dict[str, Any] = Setting({}, schema_only=True)
    other_losses: list[dict[str, Any]] = Setting([], schema_only=True)
    with_reasons: bool = Setting(True, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.model: Model | None = None
        self.learner: Learner | None = None
        self.calibration: Table | None = None
        self._last_job: Job | None = None
        self.form = PolicyForm(self.losses)
        self.add_box("What to decide", self.form)
        self.form.changed.connect(self.Information.other_class.clear)
        box = gui.vBox(self.controlArea, "Output")
        label = "Give each row's reasons"
        self._reasons_box = gui.checkBox(box, self, "with_reasons", label, callback=self.refresh)
        gui.rubber(self.controlArea)
        self.view = DecisionsView()
        self.view.capacity_chosen.connect(self._choose_capacity)
        self.top_view = TopCasesView()
        self.top_view.count_chosen.connect(lambda count: self.form.set(n_cases=count))
        self.mainArea.layout().addWidget(self.view, 1)
        self.mainArea.layout().addWidget(self.top_view, 1)
        self.refresh()

    @property
    def plot(self) -> Plot:
        return self.view.plot if self.top_view.isHidden() else self.top_view.plot

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        if (version or 0) < 2:  # there were only costs
            for saved in (settings.get("losses"), *settings.get("other_losses", ())):
                if saved:
                    saved["way"] = "costs"
        if (version or 0) < 3 and settings.get("losses"):  # any saved model was taken at its word
            settings["losses"]["assume_unseen"] = True

    def take_data(self) -> None:
        self._last_job = None

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model
        self._last_job = None

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner = learner
        self._last_job = None

    @Inputs.calibration
    @check_sql_input
    def set_calibration(self, data: Table | None) -> None:
        self.calibration = data
        self._last_job = None

    def _choose_capacity(self, share: float) -> None:
        self.form.set(most_deferred=round(100 * share, 10))

    def _recall_settings(self, decision: str, classes: tuple[str, ...]) -> None:
        """Settings belong to one class of one decision. Those of others wait until it is back."""

        def fits(saved: dict[str, Any]) -> bool:
            is_same_decision = saved.get("decision", decision) == decision
            return is_same_decision and saved["target"] in ("", *classes)

        if not fits(self.losses):
            saved = next(filter(fits, self.other_losses), None)
            others = [each for each in self.other_losses if each is not saved]
            was_changed = self.losses["way"] != DEFAULTS["way"]
            self.other_losses = [dict(self.losses), *others][:_REMEMBERED]
            self.losses.update(DEFAULTS | (saved or {}))
            self.Information.other_class(shown=was_changed and not saved)
        self.losses["decision"] = decision

    def clear(self) -> None:
        self.view.fill(None)
        self.top_view.fill(None)

    def prepare(self) -> Work | None:
        source = self.learner or self.model
        policy = source if isinstance(source, ThreeWayModel) and self.calibration is None else None
        is_saved = policy is not None and policy.sample is None
        if policy is not None and not is_saved:  # top cases are listed anew for each table
            self.losses["way"] = "top"
        is_top = self.losses["way"] == "top" and not is_saved
        self.view.setHidden(is_top)
        self.top_view.setVisible(is_top)
        self.Information.both(shown=bool(self.learner and self.model))
        self.Information.saved(shown=is_saved)
        self.Information.swapped.clear()
        self.form.setVisible(not is_saved)
        if self.data is None or source is None:
            return None
        cases = self.data
        calibration = self.calibration and self.leaks.applied_to(self.calibration)
        if calibration is not None and _are_swapped(cases, calibration):
            cases, calibration = calibration, cases
            self.Information.swapped()
        labelled = cases if calibration is None else calibration
        decision = decision_for(source, labelled)
        self._recall_settings(decision.name, decision.values)
        suggested = target_of(source, labelled)
        self.form.asks_if_unseen = isinstance(source, Model) and not has_record(
            classifier_of(source)
        )
        self.form.set_question(decision.values, suggested)
        target = suggested if is_saved else self.form.target or suggested
        wish = None if is_saved else self.form.wish

        assume_unseen = self.losses["assume_unseen"]
        job = Job(cases, source, calibration, target, wish, self.with_reasons, assume_unseen)
        last = self._last_job
        if last and last.assume_unseen == assume_unseen:
            # Without other rows, it depends on these whether the table's own classes are used.
            is_same_question = (type(last.wish), last.target) == (type(wish), target)
            if is_same_question or self.learner or self.calibration is not None:
                job = replace(last, target=target, wish=wish, with_reasons=self.with_reasons)
        n_explained = wish.n or 0 if isinstance(wish, Capacity) else len(cases)
        n_cells = min(n_explained, len(cases)) * len(cases.domain.attributes)
        if self.with_reasons and n_cells > _MANY_CELLS:
            text = "The reasons for a table of this size may take minutes."
            self.offer.fill(text, "Leave the reasons out", self._reasons_box.click)
        return partial(run, job)

    def on_exception(self, ex: Exception) -> None:
        super().on_exception(ex)
        self._ask_if_unseen(ex)

    def _ask_if_unseen(self, obstacle: Exception | None) -> None:
        if isinstance(obstacle, UnknownTrainingError):
            confirm = partial(self.form.set, assume_unseen=True)
            self.offer.fill("Are the labelled rows new to the model?", "They are new", confirm)

    def present(self, result: tuple[Job, Review | TopCases]) -> None:
        job, shown = result
        assert job.predicted is not None
        self._last_job = job
        if isinstance(shown, TopCases):
            self._present_top(shown)
        else:
            self._present_decisions(job, shown)
        self._ask_if_unseen(job.predicted.obstacle)
        if isinstance(job.source, Learner):
            self.leaks.ask(job.data if job.calibration is None else job.calibration, None)

    def _present_top(self, top: TopCases) -> None:
        self.headline.setText(top.summary)
        self.top_view.fill(top)
        self.show_doubts(top.warnings)
        if top.proposed and top.proposed != len(top.rows):
            take = partial(self.form.set, n_cases=top.proposed)
            self.offer.fill(
                "Another number of cases pays better.", f"Act on {top.proposed:,}", take
            )
        self.Outputs.data.send(top.ranked)
        self.Outputs.deferred.send(None)
        self.Outputs.top.send(top.rows)
        self.Outputs.model.send(top.model)

    def _present_decisions(self, job: Job, shown: Review) -> None:
        assert job.predicted is not None
        policy = shown.policy
        lacks_rows = isinstance(job.wish, Promise) and not shown.trade_off
        self.headline.setText(shown.headline)
        self.view.fill(shown)
        if lacks_rows:
            by_costs = partial(self.form.set, way="costs")
            cause = job.predicted.obstacle if job.data.domain.class_vars else None
            self.show_doubts([str(cause or NO_ROWS)], "Decide by costs", by_costs)
        else:
            self.show_doubts(shown.doubts)
        if isinstance(job.wish, Promise) and not lacks_rows:
            self._show_bounds(policy.policy)
        self.Outputs.data.send(shown.table)
        self.Outputs.deferred.send(shown.deferred or None)
        self.Outputs.top.send(None)
        self.Outputs.model.send(None if lacks_rows else policy)

    def _show_bounds(self, policy: Policy) -> None:
        """Put suggested bounds into their controls, and offer one that can be promised."""
        errors = list((policy.promise or Promise()).errors)
        for shortfall in policy.shortfalls:
            errors[shortfall.action] = shortfall.asked
            if shortfall.possible is not None:
                key = "accept_error" if shortfall.action == ACCEPT else "reject_error"
                allow = partial(self.form.set, **{key: round(100 * shortfall.possible, 10)})
                click = f"Allow {exact_percent(shortfall.possible)}"
                self.offer.fill("A laxer promise can be made.", click, allow)
        if self.losses["way"] == "suited":
            self.form.suggest(*errors)

    def send_report(self) -> None:
        self.report_answer(self.view.caption.text(), self.top_view.caption.text())
        if self.result is None:
            return
        if isinstance(self.result[1], TopCases):
            if self.result[1].gains is not None:
                self.report_plot(self.plot)
            listed = self.top_view.list.rows
            self.report_rows("Top cases", listed.header, listed.rows)
            return
        losses = self.result[1].policy.policy.losses
        if losses is not None:
            labels = self.form.labels
            costs = [(labels[key].text(), f"{cost:g}") for key, cost in vars(losses).items()]
            self.report_facts("Losses", costs)
        for title, (header, *rows) in self.view.tables.items():
            self.report_rows(title, header, rows)
        self.report_plot(self.view.plot)
