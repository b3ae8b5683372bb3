"""The Scorecard widget."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path
from typing import Any

from AnyQt.QtGui import QFont, QTextDocument
from AnyQt.QtPrintSupport import QPrintDialog, QPrinter
from AnyQt.QtWidgets import QFileDialog, QTabWidget
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Output

from ..core.exact.relations.dominance import Dominance
from ..core.runtime.progress import Progress, part
from ..core.scorecard.edits import Edits
from ..orange.explanation.cases import ExplainedRows
from ..orange.explanation.reasons import explain
from ..orange.legend import legend_of
from ..orange.reducers.from_recipe import reducer_in
from ..orange.scorecard.learner import ScorecardLearner, checked_reasons, good_class, has_column
from ..orange.scorecard.model import ScorecardModel
from ..orange.scorecard.study import CardStudy
from ..orange.sql.scorecards import OUTPUTS
from ..preparation.tables import quiet
from ..reporting.markup import as_html
from ..reporting.scorecard import held_out_sections, scorecard_sections
from ..reporting.sections import ReportSection
from ..results.audit import Protection
from ..results.explanation import CAVEAT
from ..results.legend import Legend
from ..results.scorecard.edits import described, passed_over
from ..results.scorecard.held_out import Brevity, CardCheck
from ..results.scorecard.lines import CardText
from ..results.wording import counted
from . import icon_path
from .scorecard.cases import CasesView
from .scorecard.cutoff import CutoffView
from .scorecard.editor import EditedCard
from .scorecard.settings import LINES, SIZES, ScaleForm, SizeForm, cutoff_on, saved_cutoff
from .scorecard.views import BrevityPlot, ScorecardView
from .shared.base.tasks import SideTask, Work
from .shared.forms.sql import SqlExport
from .shared.learning import LearnerOutputs, LearnerWidget
from .shared.views.text import paragraph

POINTS_TAB, REASONS_TAB, CUTOFF_TAB = range(3)
_OWN_ROWS = "These are the rows of Data. To explain new cases, send them to the input New Rows."
_TESTING = "Testing on unseen rows…"


@dataclass(frozen=True, eq=False)
class Scored:
    """A model, and what was worked out with it in the background."""

    model: Model
    text: CardText | None  #: None for a connected model that is no scorecard
    rows: Table | None  #: those that could be explained
    reasons: Table | None
    notes: tuple[str, ...]


def score(
    model: Model, rows: Table | None, reference: Table | None, progress: Progress | None
) -> Scored:
    text = model.text() if isinstance(model, ScorecardModel) else None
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
    return Scored(model, text, rows, reasons, notes)


def fit(
    study: CardStudy, new: Table | None, learner: ScorecardLearner, progress: Progress
) -> Scored:
    model = study.model(learner, part(progress, 0, 0.9))
    return score(model, study.data if new is None else new, None, part(progress, 0.9, 1))


class OWScorecard(LearnerWidget):
    name = "Scorecard"
    description = "Make a table of points, give each row its reasons, and try changes."
    icon = icon_path("scorecard")
    priority = 52
    keywords = "scorecard, points, credit score, cut-off, reasons, explain, what if, sql, pmml"

    class Inputs(LearnerWidget.Inputs):
        new_rows = Input("New Rows", Table)
        model = Input("Model", Model)

    class Outputs(LearnerOutputs):
        points = Output("Points", Table, explicit=True, dynamic=False)
        reasons = Output("Reasons", Table, dynamic=False)

    graph_name = "card_view.lines"

    card: dict[str, Any] = Setting({}, schema_only=True)
    scale: dict[str, Any] = Setting({}, schema_only=True)
    #: In the order in which they were made, each as arguments of `ScorecardLearner`.
    edits: list[dict[str, Any]] = Setting([], schema_only=True)
    typed_toward: str = Setting("", schema_only=True)  #: the class that typed points count for
    cutoff: dict[str, Any] = Setting({}, schema_only=True)  #: as `saved_cutoff` gives it
    reasons: dict[str, tuple[str, str]] = Setting({}, schema_only=True)
    evidence: bool = Setting(False, schema_only=True)
    sql: dict[str, Any] = Setting({})
    fixed: list[str] = Setting([], schema_only=True)  #: the columns that a proposal leaves alone
    limits: dict[str, Any] = Setting({}, schema_only=True)  #: how far a proposal may move others

    def __init__(self) -> None:
        super().__init__()
        self.new_rows: Table | None = None
        self.given_model: Model | None = None
        self.learner: ScorecardLearner | None = None
        # These three hold for every size and edit, so they last as long as the table.
        self.study: CardStudy | None = None
        self.brevity: Brevity | None = None
        self._shown: CardText | None = None  #: the card on show, which stays while it is refitted
        self.check: CardCheck | None = None
        self.protections: list[Protection] | None = None
        self._doubts: list[str] = []
        self._build_controls()
        self._build_tabs()
        self._checking = SideTask(self, self._checked, self._not_checked, self._show_progress)
        self._pricing = SideTask(self, self._priced, self._not_checked, self._show_progress)
        self._auditing = SideTask(self, self._audited, self._not_audited)
        self._twin_finder = SideTask(self, self.editor.show_twins, self.editor.hint.setText)
        self.side_tasks += [self._checking, self._pricing, self._auditing, self._twin_finder]
        self.side_tasks += self.cases.tasks
        self.take_data()
        self.refresh()

    def _build_controls(self) -> None:
        self.form = SizeForm(self.card)
        self.card_box = self.add_box("Scorecard", self.form)
        self.plot = BrevityPlot()
        self.plot.place_chosen.connect(lambda place: self.form.set(lines=list(LINES)[place]))
        self.card_box.layout().addWidget(self.plot)
        self.price = paragraph(self.card_box, quiet=True)
        self.sources = paragraph(self.card_box, quiet=True)
        self.scale_form = ScaleForm(self.scale)
        self.scale_form.changed.connect(self.refresh)
        self.card_box.layout().addWidget(self.scale_form)
        self.export = SqlExport(self.controlArea, self.sql, OUTPUTS)
        gui.rubber(self.controlArea)

    def _build_tabs(self) -> None:
        evidence = gui.checkBox(
            None, self, "evidence", "Weight of evidence", callback=self._send_points
        )
        self.print_button = gui.button(None, self, "Print…", self.ask_to_print, autoDefault=False)
        self.pmml_button = gui.button(None, self, "Save PMML…", self.save_pmml, autoDefault=False)
        self.card_view = ScorecardView(evidence, [self.print_button, self.pmml_button])
        self.card_view.edit.toggled.connect(self._toggle_editing)
        self.card_view.edit_list.undone.connect(self.undo)
        self.editor = self.card_view.editor
        self.editor.edited.connect(self.add_edit)
        self.editor.reason_changed.connect(self._set_reason)
        self.cases = CasesView(self.fixed, self.limits)
        reasons_tab = gui.vBox(None, margin=6)
        self.which_rows = paragraph(reasons_tab)
        reasons_tab.layout().addWidget(self.cases, 1)
        self.cutoff_view = CutoffView()
        self.cutoff_view.chosen.connect(self.set_cutoff)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.card_view, "Points")
        self.tabs.addTab(reasons_tab, "Reasons and what-if")
        self.tabs.addTab(self.cutoff_view, "Cut-off")
        self.mainArea.layout().addWidget(self.tabs, 1)

    @Inputs.new_rows
    @check_sql_input
    def set_new_rows(self, rows: Table | None) -> None:
        self.new_rows = rows
        if rows is not None:
            self.tabs.setCurrentIndex(REASONS_TAB)

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.given_model = model
        self._shown = None

    def take_data(self) -> None:
        self.study = self.brevity = self._shown = None
        self.editor.show_twins({})
        decision = None if self.data is None else self.data.domain.class_var
        classes = decision.values if decision and decision.is_discrete else ()
        self.classes = classes if len(classes) == 2 else ()
        named = {name: name for name in self.classes}
        is_named = bool(self.data and good_class(self.data.domain))
        self.form.offer("target", {"": "The bad class" if is_named else "The rarer class"} | named)
        self.scale_form.offer(
            "good", {"": "As set upstream" if is_named else "The more common"} | named
        )
        self.form.display()
        self.scale_form.display()

    @property
    def _takes_scale(self) -> bool:
        """Without a table, a saved scale holds for the one that the learner will get."""
        return bool(self.classes) or (self.data is None and self.scale["use"])

    def _steps(self) -> list[Edits]:
        """Return the edits. Those of columns that this table lacks are empty, and stay saved."""
        steps = [Edits.of(**saved) for saved in self.edits]
        if self.data is None:
            return steps
        return [
            step.among([name for name in step.names if has_column(self.data, name)])
            for step in steps
        ]

    def _all_edits(self) -> Edits:
        return reduce(Edits.then, self._steps(), Edits())

    def add_edit(self, edits: Edits, continues: bool = False) -> None:
        """With `continues`, the edit is a further step of the last one."""
        if continues:
            edits = Edits.of(**self.edits.pop()).continued(edits)
        if edits.points and self._shown and self._shown.card.scale.target is not None:
            self.typed_toward = self._shown.classes[self._shown.card.scale.target]
        self.edits.append(edits.arguments())
        self.refresh()

    def undo(self, place: int) -> None:
        del self.edits[place]
        self.editor.forget_last()
        self.refresh()

    def set_cutoff(self, total: int | None) -> None:
        shown = self._shown
        if total is None:
            self.cutoff = {}
        elif shown is not None:
            self.cutoff = saved_cutoff(total, shown.card.scale, shown.classes)
        self.refresh()

    def _set_reason(self, name: str, code: str, wording: str) -> None:
        try:
            reasons = checked_reasons(self.reasons | {name: (code, wording)})
        except ValueError as error:
            self.editor.hint.setText(f"⚠ {error}")
            return
        self.reasons.clear()
        self.reasons.update({name: own for name, own in reasons.items() if any(own)})
        self.refresh()

    def _toggle_editing(self, is_editing: bool) -> None:
        self.previews = is_editing  # an edit is shown even while the outputs wait for Apply
        self._find_twins()

    def prepare(self) -> Work | None:
        self.card_box.setEnabled(self.given_model is None)
        self._list_edits()
        self.learner = learner = self.send_learner()
        if self.given_model is not None:
            self.sources.setText(
                "A Model is connected, so no scorecard is made. That one is explained."
            )
            rows = self.data if self.new_rows is None else self.new_rows
            return partial(score, self.given_model, rows, self.data)
        if self.data is None:
            return None
        self.study = self.study or CardStudy(learner, self.data)
        return partial(fit, self.study, self.new_rows, learner)

    def make_learner(self) -> Learner:
        edits = self._all_edits()
        is_scaled = self._takes_scale and self.scale["use"]
        is_typed = bool(edits.points and self.typed_toward)
        self.scale_form.setVisible(self._takes_scale)
        self.scale_form.fix(is_typed)
        self.form.reveal(target=bool(self.classes) and not is_scaled)
        self.form.controls["target"].setEnabled(not is_typed)

        cutoff = self.cutoff if self._has_classes(*map(self.cutoff.get, ("good", "bad"))) else {}
        candidates = [
            self.typed_toward if is_typed else None,
            self.scale["good"] if is_scaled else self.card["target"],
            cutoff.get("good" if is_scaled else "bad"),
        ]
        target = next(filter(self._has_classes, candidates), None)
        scale = self.scale_form.scale(target) if is_scaled else None
        reducer = reducer_in(self.upstream)
        order = self.upstream.order()
        reasons = {
            n: own
            for n, own in self.reasons.items()
            if self.data is None or has_column(self.data, n)
        }
        self._tell_sources(reducer is not None, order)
        return ScorecardLearner(
            reducer,
            order,
            lines=self.form.lines,
            granulation=self.upstream.granulation,
            target=None if scale else target,
            scale=scale,
            cutoff=cutoff_on(cutoff, scale, target) if cutoff and target else None,
            reasons=reasons or None,
            **edits.arguments(),
        )

    def _tell_sources(self, has_reducer: bool, order: Dominance | None) -> None:
        sources = ["The columns come from the reducer upstream."] if has_reducer else []
        if order:
            ordered = counted(len((*order.gain, *order.cost)), "column")
            sources.append(f"The points keep to the order set upstream for {ordered}.")
        self.sources.setText(" ".join(sources))
        self.facts = [("Lines", LINES[self.card["lines"]]), ("Upstream", self.sources.text())]

    def _has_classes(self, *names: str | None) -> bool:
        """Tell whether saved names of classes apply. Without a table they are taken to."""
        return all(name and (self.data is None or name in self.classes) for name in names)

    def _list_edits(self, cost: str = "") -> None:
        """Show the edits with their costs, or with `cost` in place of those."""
        if self.given_model is not None:
            self.card_view.edit_list.fill([], 0)
            return
        steps = self._steps()
        if self.check:
            lines = self.check.edit_lines()
        else:
            decision = None if self.data is None else self.data.domain.class_var
            legend = legend_of(self.data.domain) if self.data and decision else Legend()
            classes = decision.values if decision and decision.is_discrete else ()
            lines = [f"{described(step, legend, classes)} {cost}" for step in steps]
        for place, (saved, step) in enumerate(zip(self.edits, steps, strict=True)):
            if not step:
                lines[place] = passed_over(Edits.of(**saved).names)
        self.card_view.edit_list.fill(lines, len(self.edits))

    def clear(self) -> None:
        self._doubts = []
        self.check = self.protections = None
        self.cases.show_cases(None, None)
        self.which_rows.setText("")
        self.export.offer_model(None)
        self.print_button.setEnabled(False)
        self.pmml_button.setEnabled(False)
        if self._shown is not None and (self.auto_apply or self.previews):
            self.card_view.wait()
        else:
            self._clear_card()

    def _clear_card(self) -> None:
        self._shown = None
        self.card_view.fill(None)
        self.cutoff_view.fill(None)
        self.cutoff_view.show_total(None, bool(self.cutoff))
        self.plot.fill(None)
        self.price.setText("")

    def on_exception(self, ex: Exception) -> None:
        self._clear_card()
        super().on_exception(ex)

    def present(self, result: Scored) -> None:
        model = result.model
        self.Outputs.model.send(model)
        self._send_points()
        self.Outputs.reasons.send(result.reasons)
        self._add_doubts(result.notes)
        self.cases.show_cases(result.rows, model, self.data)
        if result.rows is not None and self.new_rows is None:
            self.which_rows.setText(_OWN_ROWS)
        text = result.text
        is_own = text is not None and self.given_model is None
        self.tabs.setTabEnabled(POINTS_TAB, text is not None)
        self.tabs.setTabVisible(CUTOFF_TAB, is_own and bool(model.bad_class))
        if text is None:
            explained = f"The reasons for the answers of '{model.name}'."
            idle = "Connect New Rows, or Data, to explain them."
            self.headline.setText(explained if result.rows else " ".join(result.notes) or idle)
            return
        self.headline.setText(text.summary())
        self.export.offer_model(model.to_sql)
        self.print_button.setEnabled(True)
        self.pmml_button.setEnabled(len(text.totals) == 1)
        self._add_doubts(model.notes)
        if is_own:
            self._present_own(model, text)
        else:
            self.card_view.fill(text)

    def _present_own(self, model: ScorecardModel, text: CardText) -> None:
        assert self.study and self.learner
        cards = self.study.cards()
        self._shown = text
        self._add_doubts(cards.warnings)
        on_card = {text.names_in(term)[0] for term in text.card.terms if len(term.ranges) == 1}
        others = [name for name in cards.usable if name not in on_card]
        self.card_view.fill(
            text, EditedCard(text, self._all_edits(), cards.data, others, self.reasons)
        )
        scale = text.card.scale
        self.cutoff_view.show_total(scale.threshold, scale.cutoff is not None)
        self.cutoff_view.sentence.setText(_TESTING)
        if model.profile and model.profile.suspects:  # found by the fit, and worded here
            self.leaks.ask(self.data, model.used_columns(), self.learner.reducer)
        self._list_edits(_TESTING)
        self._checking.begin(partial(self.study.check, self.learner, self._steps()))

    def _send_points(self) -> None:
        if self.result is not None:
            points = self.result.text and self.result.model.points_table(details=self.evidence)
            self.Outputs.points.send(points)

    def _add_doubts(self, sentences: Sequence[str]) -> None:
        self._doubts = list(dict.fromkeys([*self._doubts, *sentences]))
        self.show_doubts(self._doubts)

    def _show_progress(self, percent: float) -> None:
        if self.brevity is None:
            self.price.setText(f"{_TESTING} {percent:.0f}%")

    def _checked(self, check: CardCheck) -> None:
        """The card's own test comes first, since an edit's cost is waited for."""
        assert self.study and self.learner
        self.check = check
        self.headline.setText(f"{self.result.text.summary()} {check.verdict()}")
        self._list_edits()
        self.cutoff_view.fill(check)
        self._find_twins()
        if self.brevity is None:
            self._pricing.begin(partial(self.study.brevity, SIZES))
        else:
            self._priced(self.brevity)

    def _not_checked(self, reason: str) -> None:
        sentence = f"The card is not tested on unseen rows. {reason}"
        self.price.setText(sentence)
        self.plot.fill(None)
        if self.check is None:
            self.cutoff_view.fill(None, sentence)
            self._list_edits("Its cost is not known.")
            self._find_twins()

    def _priced(self, brevity: Brevity) -> None:
        assert self.study and self.learner
        self.brevity = brevity
        self.plot.fill(brevity, self.learner.lines)
        self.price.setText(brevity.price(self.learner.lines, bool(self._all_edits())))
        self._add_doubts(brevity.doubts)
        self._auditing.begin(partial(self.study.protections, self.learner))

    def _audited(self, protections: list[Protection]) -> None:
        self.protections = protections

    def _not_audited(self, reason: str) -> None:
        self.protections = []
        self._add_doubts([f"The report has no rates for the Protected columns. {reason}"])

    def _find_twins(self) -> None:
        if self.card_view.is_editing and self.study and self.result is not None:
            self._twin_finder.begin(partial(self.study.twins, self.result.model.used_columns()))

    def page(self) -> QTextDocument:
        """Return the card as it is printed."""
        answer = ReportSection(lines=[self.headline.text()], role="answer")
        sections = scorecard_sections(self.result.model, self.check, self.evidence)
        document = QTextDocument(defaultFont=QFont(self.font().family(), 9))
        document.setDefaultStyleSheet("td, th { padding-right: 6px } h2 { font-size: medium }")
        document.setHtml(as_html([answer, *sections]))
        return document

    def ask_to_print(self) -> None:
        page = self.page()
        printer = QPrinter()
        if QPrintDialog(printer, self).exec():
            page.print(printer)

    def save_pmml(self) -> None:
        try:
            pmml = self.result.model.to_pmml()
            file, _ = QFileDialog.getSaveFileName(self, "Save", "scorecard.pmml", "PMML (*.pmml)")
            if file:
                Path(file).write_text(pmml, "utf-8")
        except (ValueError, OSError) as error:
            self._add_doubts([f"No PMML was saved. {error}"])

    def send_report(self) -> None:
        super().send_report()
        if self.result is not None and self.result.text is not None:
            self.report_text(self.price.text())
            self.report_sections(*scorecard_sections(self.result.model, self.check, self.evidence))
            if self.check:
                self.report_sections(*held_out_sections(self.check, self.protections or []))
            if any(side.task for side in (self._checking, self._pricing, self._auditing)):
                self.report_text("The tests on unseen rows had not ended. Make the report again.")
        account = self.cases.account
        if account is not None and self.tabs.currentIndex() == REASONS_TAB:
            lines = [account.answer, account.reasons, account.advice, CAVEAT]
            self.report_sections(ReportSection("The selected row", lines))
