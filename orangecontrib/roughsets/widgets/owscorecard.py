"""The Scorecard widget."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from AnyQt.QtGui import QFont, QTextDocument
from AnyQt.QtPrintSupport import QPrintDialog, QPrinter
from AnyQt.QtWidgets import QTabWidget
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Output

from ..core.models.scorecard.fitting import DEFAULT_LINES
from ..core.runtime.progress import Progress, part
from ..orange.evaluation.audit import leaks_in
from ..orange.explanation.cases import ExplainedRows
from ..orange.explanation.phrases import CAVEAT
from ..orange.explanation.reasons import explain
from ..orange.reducers.from_recipe import reducer_in
from ..orange.scorecard.brevity import price_of_brevity
from ..orange.scorecard.learner import ScorecardLearner, ScorecardModel
from ..orange.scorecard.sql import OUTPUTS
from ..preparation.order import out_of_order
from ..preparation.roles import roles_aside
from ..preparation.tables import quiet, select
from ..reporting.markup import as_html
from ..reporting.scorecard import scorecard_sections
from ..reporting.sections import ReportSection
from ..results.audit import leak_question
from ..results.brevity import Brevity
from ..results.scorecard import CardText
from ..results.wording import counted
from . import icon_path
from .shared.base.tasks import SideTask, Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form
from .shared.forms.sql import SqlExport
from .shared.learning import LearnerBox, LearnerOutputs
from .shared.views.cases import CasesView
from .shared.views.scorecard import BrevityPlot, ScorecardView
from .shared.views.text import paragraph

SIZES = 10, 15, 20, 30, 50
ALL = "all"
LINES = {str(size): f"At most {size}" for size in SIZES} | {ALL: "All (most accurate)"}
POINTS_TAB, REASONS_TAB = range(2)
_OWN_ROWS = "These are the rows of Data. To explain new cases, send them to the input New Rows."


@dataclass(frozen=True, eq=False)
class Scored:
    """A model, and what was worked out with it in the background."""

    model: Model
    text: CardText | None  #: None for a connected model that is no scorecard
    points: Table | None
    rows: Table | None  #: those that could be explained
    reasons: Table | None
    notes: tuple[str, ...]


def score(
    model: Model, rows: Table | None, reference: Table | None, progress: Progress | None
) -> Scored:
    text = model.text() if isinstance(model, ScorecardModel) else None
    points = None if text is None else model.points_table()
    reasons = None
    notes: tuple[str, ...] = ()
    if rows is not None:
        try:
            with quiet():
                notes = ExplainedRows(rows, model, reference).notes
                reasons = explain(rows, model, reference=reference, progress_callback=progress)
        except ValueError as error:
            rows = None
            notes = (f"The rows get no reasons. {error}",)
    return Scored(model, text, points, rows, reasons, notes)


def fit(new: Table | None, learner: Learner, data: Table, progress: Progress) -> Scored:
    with quiet():
        model = learner(data, part(progress, 0, 0.9))
    return score(model, data if new is None else new, None, part(progress, 0.9, 1))


def ask_about_leaks(
    learner: ScorecardLearner, model: ScorecardModel, data: Table, progress: Progress
) -> list[str]:
    """Return the question about a suspect column on the card, unless the user has marked it."""
    never = getattr(learner.reducer, "never", ())
    keep = getattr(learner.reducer, "keep", ())
    data = roles_aside(data)
    allowed = [variable.name for variable in data.domain.attributes if variable.name not in never]
    with quiet():
        leaks = leaks_in(select(data, allowed), progress)
    unmarked = set(model.used_columns()).difference(keep)
    if not any(leak.column in unmarked for leak in leaks):
        return []
    return [f"{leak_question(leaks)} To do that, click Ignored in Decision Table."]


class OWScorecard(RoughWidget):
    name = "Scorecard"
    description = "Make a table of points, give each row its reasons, and try changes."
    icon = icon_path("scorecard")
    priority = 52
    keywords = "scorecard, points, credit score, additive, reasons, explain, what if, sql"

    class Inputs(RoughWidget.Inputs):
        new_rows = Input("New Rows", Table)
        model = Input("Model", Model)

    class Outputs(LearnerOutputs):
        points = Output("Points", Table, explicit=True, dynamic=False)
        reasons = Output("Reasons", Table, dynamic=False)

    graph_name = "card_view.lines"

    card: dict[str, Any] = Setting({}, schema_only=True)
    sql: dict[str, Any] = Setting({})
    fixed: list[str] = Setting([], schema_only=True)  #: the columns that a proposal leaves alone
    learner_name: str = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.new_rows: Table | None = None
        self.given_model: Model | None = None
        self.learner: ScorecardLearner | None = None
        #: It holds for every size, so it lasts as long as the table.
        self.brevity: Brevity | None = None
        self._doubts: list[str] = []

        edit = gui.lineEdit(
            self.controlArea, self, "learner_name", box="Name", callback=self.refresh
        )
        self.learning = LearnerBox(self, edit)
        self.form = Form(self.card, {"lines": str(DEFAULT_LINES), "target": ""})
        self.form.choice("target", "Points for", {})
        self.form.choice("lines", "Lines", LINES)
        self.card_box = self.add_box("Scorecard", self.form)
        self.plot = BrevityPlot()
        self.plot.place_chosen.connect(lambda place: self.form.set(lines=list(LINES)[place]))
        self.card_box.layout().addWidget(self.plot)
        self.price = paragraph(self.card_box, quiet=True)
        self.sources = paragraph(self.card_box, quiet=True)
        self.export = SqlExport(self.controlArea, self.sql, OUTPUTS)
        self.print_button = gui.button(
            self.controlArea, self, "Print…", self.ask_to_print, autoDefault=False
        )
        gui.rubber(self.controlArea)

        self.card_view = ScorecardView()
        self.cases = CasesView(SideTask)
        self.cases.fixed = self.fixed
        self.cases.fixed_changed.connect(self._keep_fixed)
        reasons_tab = gui.vBox(None, margin=6)
        self.which_rows = paragraph(reasons_tab)
        reasons_tab.layout().addWidget(self.cases, 1)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.card_view, "Points")
        self.tabs.addTab(reasons_tab, "Reasons and what-if")
        self.mainArea.layout().addWidget(self.tabs, 1)
        self._pricing = SideTask(self, self._priced, self._not_priced, self._show_progress)
        self._leak_finder = SideTask(self, self._add_doubts, self._leak_search_failed)
        self.side_tasks += [self._pricing, self._leak_finder, *self.cases.tasks]
        self.take_data()
        self.refresh()

    @Inputs.new_rows
    @check_sql_input
    def set_new_rows(self, rows: Table | None) -> None:
        self.new_rows = rows
        if rows is not None:
            self.tabs.setCurrentIndex(REASONS_TAB)

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.given_model = model

    def take_data(self) -> None:
        self.brevity = None
        decision = None if self.data is None else self.data.domain.class_var
        classes = decision.values if decision and decision.is_discrete else ()
        self.classes = classes if len(classes) == 2 else ()
        self.form.offer("target", {"": "The rarer class"} | {name: name for name in self.classes})
        self.form.reveal(target=bool(self.classes))
        self.form.display()

    def _keep_fixed(self) -> None:
        self.fixed = self.cases.fixed

    def prepare(self) -> Work | None:
        work = self.learning.prepare(
            self.learner_name, self.make_learner, partial(fit, self.new_rows)
        )
        self.card_box.setEnabled(self.given_model is None)
        if self.given_model is None:
            return work
        self.sources.setText(
            "A Model is connected, so no scorecard is made. That one is explained."
        )
        rows = self.data if self.new_rows is None else self.new_rows
        return partial(score, self.given_model, rows, self.data)

    def make_learner(self) -> Learner:
        lines = self.card["lines"]
        target = self.card["target"]
        reducer = reducer_in(self.upstream)
        order = self.upstream.order()
        self.learner = ScorecardLearner(
            reducer,
            order,
            lines=None if lines == ALL else int(lines),
            granulation=self.upstream.granulation,
            target=target if target in self.classes else None,
        )
        sources = ["The columns come from the reducer upstream."] if reducer else []
        if order:
            ordered = counted(len((*order.gain, *order.cost)), "column")
            sources.append(f"The points keep to the order set upstream for {ordered}.")
        self.sources.setText(" ".join(sources))
        self.learning.facts = [("Lines", LINES[lines]), ("Upstream", self.sources.text())]
        return self.learner

    def clear(self) -> None:
        self._doubts = []
        self.card_view.fill(None)
        self.cases.show_cases(None, None)
        self.which_rows.setText("")
        self.plot.fill(None)
        self.price.setText("")
        self.export.offer_model(None)
        self.print_button.setEnabled(False)

    def present(self, result: Scored) -> None:
        model = result.model
        self.Outputs.model.send(model)
        self.Outputs.points.send(result.points)
        self.Outputs.reasons.send(result.reasons)
        self._add_doubts(result.notes)
        self.cases.show_cases(result.rows, model, self.data)
        if result.rows is not None and self.new_rows is None:
            self.which_rows.setText(_OWN_ROWS)
        self.card_view.fill(result.text)
        self.tabs.setTabEnabled(POINTS_TAB, result.text is not None)
        if result.text is None:
            explained = f"The reasons for the answers of '{model.name}'."
            idle = "Connect New Rows, or Data, to explain them."
            self.headline.setText(explained if result.rows else " ".join(result.notes) or idle)
            return
        self.headline.setText(result.text.summary())
        self.export.offer_model(model.to_sql)
        self.print_button.setEnabled(True)
        if self.given_model is not None:
            return
        assert self.learner is not None
        self._leak_finder.begin(partial(ask_about_leaks, self.learner, model, self.data))
        if self.brevity is None:
            self._show_progress(0)
            self._pricing.begin(partial(price_of_brevity, self.learner, self.data, SIZES))
        else:
            self._priced(self.brevity)

    def _add_doubts(self, sentences: Sequence[str]) -> None:
        self._doubts += sentences
        self.show_doubts(self._doubts)

    def _leak_search_failed(self, reason: str) -> None:
        self._add_doubts([f"The search for leaks could not run. {reason}"])

    def _show_progress(self, percent: float) -> None:
        self.price.setText(f"Testing on unseen rows… {percent:.0f}%")

    def _priced(self, brevity: Brevity) -> None:
        assert self.learner is not None
        lines = self.learner.lines
        self.brevity = brevity
        self.plot.fill(brevity, lines)
        self.price.setText(brevity.price(lines))
        self.headline.setText(f"{self.result.text.summary()} {brevity.verdict(lines)}")
        shuffled = out_of_order(self.data, self.learner.order)
        self._add_doubts([*shuffled, *brevity.doubts])

    def _not_priced(self, reason: str) -> None:
        self.price.setText(f"The card is not tested on unseen rows. {reason}")

    def page(self) -> QTextDocument:
        """Return the card as it is printed."""
        answer = ReportSection(lines=[self.headline.text()], role="answer")
        document = QTextDocument(defaultFont=QFont(self.font().family(), 9))
        document.setDefaultStyleSheet("td, th { padding-right: 6px } h2 { font-size: medium }")
        document.setHtml(as_html([answer, *scorecard_sections(self.result.model)]))
        return document

    def ask_to_print(self) -> None:
        page = self.page()
        printer = QPrinter()
        if QPrintDialog(printer, self).exec():
            page.print(printer)

    def send_report(self) -> None:
        self.learning.report()
        if self.result is not None and self.result.text is not None:
            self.report_text(self.price.text())
            self.report_sections(*scorecard_sections(self.result.model))
        account = self.cases.account
        if account is not None and self.tabs.currentIndex() == REASONS_TAB:
            lines = [account.answer, account.reasons, account.advice, CAVEAT]
            self.report_sections(ReportSection("The selected row", lines))
