"""The Reduct Check widget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from AnyQt.QtWidgets import QTabWidget, QWidget
from Orange.base import Learner
from Orange.data import Table, Variable
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, MultiInput, Output

from ..core.audit.timeline import UNITS
from ..core.runtime.progress import Progress
from ..orange.evaluation.audit import audit_of
from ..orange.evaluation.comparison import FOLDS, Comparison, compare, predictions_table
from ..orange.evaluation.folds import Folds
from ..orange.fitting import learner_for
from ..orange.learners.reduced import ReducedLearner
from ..orange.reducers.from_recipe import reducer_in
from ..orange.reducers.predictive import PredictiveReducer
from ..preparation.tables import quiet
from ..reporting import audit as sections
from ..reporting.comparison import SCORES, scores_section
from ..reporting.sections import ReportSection
from ..results.audit import Audit
from ..results.leaks import leak_question
from ..storage.recipe import Recipe, attach
from . import icon_path
from .check.pages import SectionPage, StandingsPlot
from .check.stability import stability_table
from .shared.base.tasks import SideTask, Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form

#: Per role, its label and what it means.
ROLES = {
    "groups": ("Group", "Rows of one group, such as a patient's visits, are held out together."),
    "time": ("Time", "Later rows are held out, and periods are compared."),
    "protected": (
        "Protected",
        "No learner may use it, and columns that stand in for it are named.",
    ),
}
NO_LEARNER = (
    "No learner is connected, so a model on the kept columns (a reduct) is tested beside one on "
    "all columns."
)
NO_PERIODS = (
    "To see whether scores, effects and values have changed, choose a Time on the left, or connect "
    "a second table to the input Later Data."
)
NO_PROTECTED = (
    "To see which columns stand in for one that must not be used, such as sex, and how each of its "
    "values is treated, choose it as Protected on the left."
)


@dataclass(frozen=True, eq=False)
class Tested:
    folds: Folds
    comparison: Comparison
    predictions: Table


def run_tests(
    data: Table, roles: Recipe, learners: Sequence[Learner], n_folds: int, progress: Progress
) -> Tested:
    """A column that the reducer upstream may never keep, such as a leak, reaches no learner."""
    folds = Folds(attach(data, roles), n_folds=n_folds, reducer=_barring(data, roles))
    comparison = compare(data, folds, learners, progress)
    return Tested(folds, comparison, predictions_table(comparison.results))


def _barring(data: Table, upstream: Recipe) -> PredictiveReducer:
    never = (upstream.prediction or {}).get("never", ())
    return PredictiveReducer(never=[name for name in never if name in data.domain])


def run_audit(tested: Tested, later: Table | None, period: str, progress: Progress) -> Audit:
    with quiet():
        return audit_of(tested.folds, later, tested.comparison.best, progress, period or None)


class OWReductCheck(RoughWidget):
    name = "Reduct Check"
    description = (
        "Test learners on new groups or later rows, and look for changes, leaks and proxies."
    )
    icon = icon_path("check")
    priority = 85
    keywords = "reduct check, test, score, cross validation, audit, drift, leak, psi, fairness"
    graph_name = "picture"

    class Inputs(RoughWidget.Inputs):
        learner = MultiInput("Learner", Learner, filter_none=True)
        later = Input("Later Data", Table, explicit=True)

    class Outputs:
        results = Output("Evaluation Results", Results, "results", dynamic=False)
        predictions = Output("Predictions", Table, "predictions", dynamic=False)
        stability = Output("Stability", Table, "stability", dynamic=False)

    #: By role, the name of a column. It counts where the table has it, and upstream sets none.
    roles: dict[str, str] = Setting({}, schema_only=True)
    testing: dict[str, Any] = Setting({}, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.learners: list[Learner] = []
        self.later: Table | None = None
        self.audit: Audit | None = None

        self.role_form = Form(self.roles, dict.fromkeys(ROLES, ""))
        for role, (label, meaning) in ROLES.items():
            self.role_form.choice(role, label, {"": "none"})
            self.role_form.note(meaning)
        self.from_upstream = self.role_form.note()
        self.add_box("Columns with a role", self.role_form)
        self.form = Form(self.testing, {"folds": FOLDS, "period": ""})
        self.form.number("folds", "Folds", 2, 20, 1)
        self.form.choice(
            "period", "Periods", {"": "automatic"} | {unit: f"{unit}s" for unit in UNITS}
        )
        self.form.reveal(period=False)
        self.tested = self.form.note()
        self.add_box("Test", self.form)
        gui.rubber(self.controlArea)

        self.plot = StandingsPlot()
        self.scores_page = SectionPage("", self.plot)
        self.changes_page = SectionPage(NO_PERIODS, wraps=True)
        self.stability_page = SectionPage(NO_PERIODS)
        self.protected_page = SectionPage(NO_PROTECTED)
        self._audit_pages = self.changes_page, self.stability_page, self.protected_page
        self.tabs = QTabWidget()
        self.tabs.addTab(self.scores_page, SCORES)
        self.tabs.addTab(self.changes_page, sections.CHANGES)
        self.tabs.addTab(self.stability_page, sections.STABILITY)
        self.tabs.addTab(self.protected_page, sections.PROTECTED)
        self.mainArea.layout().addWidget(self.tabs, 1)
        self._auditor = SideTask(self, self._audited, self._audit_failed)
        self.side_tasks.append(self._auditor)
        self.refresh()

    @property
    def picture(self) -> QWidget:
        shown = self.tabs.currentWidget().plot
        return self.plot if shown.isHidden() else shown

    @Inputs.learner
    def set_learner(self, index: int, learner: Learner) -> None:
        self.learners[index] = learner

    @Inputs.learner.insert
    def insert_learner(self, index: int, learner: Learner) -> None:
        self.learners.insert(index, learner)

    @Inputs.learner.remove
    def remove_learner(self, index: int) -> None:
        del self.learners[index]

    @Inputs.later
    @check_sql_input
    def set_later(self, data: Table | None) -> None:
        self.later = data

    def take_data(self) -> None:
        upstream = self._upstream_roles()
        for role in ROLES:
            if upstream[role]:
                options = {"": upstream[role]}
            else:
                options = {"": "none"} | {v.name: v.name for v in self._candidates(role)}
            self.role_form.offer(role, options)
            self.role_form.controls[role].setEnabled(not upstream[role])
        self.role_form.display()
        is_set = any(upstream.values())
        self.from_upstream.setText("What is gray here is set in Decision Table." if is_set else "")

    def _upstream_roles(self) -> dict[str, str]:
        upstream = self.upstream
        protected = ", ".join(upstream.protected)
        return {
            "groups": upstream.groups or "",
            "time": upstream.time or "",
            "protected": protected,
        }

    def _candidates(self, role: str) -> list[Variable]:
        if self.data is None:
            return []
        columns = (*self.data.domain.metas, *self.data.domain.attributes)
        return [variable for variable in columns if role != "time" or variable.is_continuous]

    def _chosen(self, role: str) -> str | None:
        name = self.roles[role]
        return name if any(variable.name == name for variable in self._candidates(role)) else None

    def clear(self) -> None:
        self.audit = None
        self.plot.fill(None)
        for page in (self.scores_page, *self._audit_pages):
            page.fill()

    def prepare(self) -> Work | None:
        self.tested.setText("" if self.learners else NO_LEARNER)
        if self.data is None:
            return None
        upstream = self.upstream
        protected = self._chosen("protected")
        roles = replace(
            upstream,
            groups=upstream.groups or self._chosen("groups"),
            time=upstream.time or self._chosen("time"),
            protected=upstream.protected or ((protected,) if protected else ()),
        )
        time = (
            self.data.domain[roles.time] if roles.time and roles.time in self.data.domain else None
        )
        self.form.reveal(period=time is not None and time.is_time)
        learners = list(self.learners) or self._own_learners()
        return partial(run_tests, self.data, roles, learners, self.testing["folds"])

    def _own_learners(self) -> list[Learner]:
        reducer = reducer_in(self.upstream) or PredictiveReducer()
        on_all = learner_for(reducer)
        on_all.name = f"{on_all.name} on all columns"
        return [ReducedLearner(reducer=reducer), on_all]

    def present(self, tested: Tested) -> None:
        comparison = tested.comparison
        self.headline.setText(comparison.standings.sentence)
        self.leaks.ask(tested.folds.data, None)
        self.show_doubts(comparison.warnings)
        self.plot.fill(comparison.standings)
        self.scores_page.fill(scores_section(comparison))
        self.Outputs.stability.send(None)  # until the audit has ended
        self.Outputs.results.send(comparison.results)
        self.Outputs.predictions.send(tested.predictions)
        for page in self._audit_pages:
            page.fill(waiting="Looking…")
        self._auditor.begin(partial(run_audit, tested, self.later, self.testing["period"]))

    def _audited(self, found: Audit) -> None:
        self.audit = found
        self.changes_page.fill(sections.changes_section(found))
        self.stability_page.fill(sections.stability_section(found))
        self.protected_page.fill(sections.protected_section(found.protections.values()))
        self.Outputs.stability.send(stability_table(found))
        self.show_doubts([*self.result.comparison.warnings, *found.alarms()])

    def _audit_failed(self, reason: str) -> None:
        self.show_doubts([*self.result.comparison.warnings, f"The audit could not run. {reason}"])
        for page in self._audit_pages:
            page.fill(waiting=reason)

    def send_report(self) -> None:
        self.report_answer()
        if self.result is not None:
            self.report_sections(scores_section(self.result.comparison))
        if self.audit is not None:
            self.report_sections(
                ReportSection("Leaks", [leak_question(self.audit.suspects)]),
                sections.changes_section(self.audit),
                sections.stability_section(self.audit),
                sections.protected_section(self.audit.protections.values()),
            )
