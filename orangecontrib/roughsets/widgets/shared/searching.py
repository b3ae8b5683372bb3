"""What Rough Reducer and Three-Way Accelerator have in common."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QHBoxLayout, QPushButton
from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.preprocess.score import Scorer
from Orange.widgets.widget import AttributeList, Output

from ...core.evaluation.scores import scores_for
from ...core.runtime.progress import Progress
from ...orange.evaluation.check import Check, check_reduct
from ...orange.fitting import learner_for
from ...orange.learners.reduced import ReducedLearner
from ...orange.reducers.base import find_quietly
from ...orange.reducers.from_recipe import reducer_in
from ...orange.reducers.predictive import PredictionScorer, RememberedSearch
from ...preparation.tables import quiet, select, system_of
from ...reporting.labels import title_of
from ...reporting.sections import ReportSection
from ...reporting.selection import Findings, pair_name, report_of
from ...results.effects import Effect
from ...results.selection import SelectionResult
from ...storage.recipe import Recipe, Section, attach
from .base.tasks import SideTask, Work
from .base.widget import RoughWidget
from .forms.reducer import ReducerForm
from .forms.score import ScoreForm
from .outputs.verdicts import result_tables
from .sampling import offer_sample
from .views.effect import EffectView
from .views.report import ReportView
from .views.text import Paragraph, paragraph

#: Up to this many rows and cells, the check on unseen rows starts by itself.
CHEAP_ROWS = 200_000
CHEAP_CELLS = 10_000_000
#: The same for an exact search, whose work grows with the square of the rows.
_CHEAP_EXACT_ROWS = 2_000
_CHEAP_EXACT_CELLS = 150_000
_KEEPS_ALL = (
    "Every column adds something. To keep fewer all the same, click the curve or set Columns to "
    "keep."
)


@dataclass(frozen=True, eq=False)
class Found:
    """A search's result with what the widget worked out beside it."""

    reduct: SelectionResult
    scores: tuple[str, ...]  #: that a check could rest on
    steps: Table
    verdicts: Table


def find(reducer: Any, search: RememberedSearch, progress: Progress) -> Found:
    data = search.data
    if reducer.is_exact:
        reduct = find_quietly(reducer, data, progress)
    else:
        reduct = search.find(reducer, progress)
    scores: tuple[str, ...] = ()  # of several decisions, each is checked by the score that suits it
    if len(data.domain.class_vars) == 1:
        scores = scores_for(system_of(data, numbers=True), reducer.measure)
    return Found(reduct, scores, *result_tables(reduct, data))


class SearchOutputs:
    # Learner is the only default, and Data comes first, where a drag's chooser preselects it:
    # neither Test and Score nor another search must get a reduced table by accident.
    learner = Output("Learner", Learner, "learner", default=True, dynamic=False)
    data = Output("Data", Table, "data", dynamic=False)
    reduced_data = Output("Reduced Data", Table, "reduced_data", dynamic=False)
    preprocessor = Output("Preprocessor", Preprocess, "preprocessor", dynamic=False)
    verdicts = Output("Verdicts", Table, "verdicts", explicit=True, dynamic=False)
    steps = Output("Steps", Table, "steps", explicit=True, dynamic=False)
    features = Output("Features", AttributeList, "features", dynamic=False)
    scorer = Output("Scorer", Scorer, "scorer", dynamic=False)


class Searching:
    """Runs a widget's search and its check, shows them in `view`, and sends `SearchOutputs`."""

    def __init__(
        self, widget: RoughWidget, form: ReducerForm, checking: dict[str, Any], answer: Paragraph
    ) -> None:
        """`checking` holds the check's saved settings. `answer` shows the first sentence."""
        self._answer = answer
        self._checks_unasked = True
        self._widget = widget
        self._form = form
        self._data: Any = None
        self._search: RememberedSearch | None = None
        self.learner: Learner | None = None
        self.made = Recipe()
        self.reducer: Any = None
        self.check: Check | None = None
        self._check_failure = ""
        self.report: list[ReportSection] = []

        self.view = ReportView("(click to choose it)")
        self.view.plot.x_chosen.connect(self._cut)
        self.effect = EffectView()
        self.view.pictures.addTab(self.effect, "")
        self.view.row_chosen.connect(self._choose_effect)
        self.check_button = QPushButton("Check on unseen rows", autoDefault=False)
        self.check_button.clicked.connect(self.start_check)
        self._check_progress = Paragraph()
        row = QHBoxLayout()
        row.addWidget(self._check_progress, 1)
        row.addStretch()
        row.addWidget(self.check_button)
        self.view.layout().insertLayout(self.view.layout().indexOf(self.view.details), row)
        paragraph(
            self.view.details.content,
            "For a score of your own, send Learner to Reduct Check: it reduces inside each fold.",
        )
        self.score_form = ScoreForm(checking, "Score that the check's verdict rests on")
        self.score_form.changed.connect(self._renew_check)
        self.view.details.content.layout().addWidget(self.score_form)
        self.checker = SideTask(widget, self._checked, self._check_failed, self._checking)
        widget.side_tasks += [self.checker]

    def handle_signals(self) -> None:
        widget = self._widget
        if widget.result is None or widget.data is not self._data or self.made.prediction:
            self._search = None
            widget.commit.now()
        else:  # only the learner is new, and an exact reduct does not depend on it
            self._send_tools()
            self._renew_check()

    def prepare(self, make: Callable[[], tuple[Recipe, Section]]) -> Work | None:
        """`make` returns the recipe for the Data output, and the three-way settings to use."""
        self._widget.Information.reduced(shown=self._widget.upstream.reduced)
        self._data = self._widget.data
        self.reducer = None
        self.check = None
        self.report = []
        self.view.fill()
        self._show_effect(None)
        self.check_button.setEnabled(False)
        self._check_progress.setText("")
        try:
            self.made, three_way = make()
            self.reducer = reducer_in(replace(self.made, three_way=three_way), self.learner)
            if self.made.reducer:
                offer_sample(self._widget, self.reducer, self._form)
        finally:
            self._send_tools()
        if self._data is None:
            return None
        if self._search is None or self._search.data is not self._data:
            self._search = RememberedSearch(self._data)
        return partial(find, self.reducer, self._search)

    @property
    def is_cheap(self) -> bool:
        """Whether the search is quick enough to be repeated unasked."""
        n_rows, n_columns = self._data.X.shape
        if self.made.prediction:
            return bool(n_rows <= CHEAP_ROWS and n_rows * n_columns <= CHEAP_CELLS)
        return bool(n_rows <= _CHEAP_EXACT_ROWS and n_rows * n_columns <= _CHEAP_EXACT_CELLS)

    def _send_tools(self) -> None:
        learner = scorer = None
        if self.reducer:
            learner = ReducedLearner(self._base_learner(), self.reducer)
            learner.name += f" ({self._method()})"
        if self.reducer and self.made.prediction:
            scorer = PredictionScorer(self.reducer)
        outputs = self._widget.Outputs
        outputs.preprocessor.send(self.reducer)
        outputs.learner.send(learner)
        outputs.scorer.send(scorer)

    def _method(self) -> str:
        if self.made.prediction:
            return "Prediction"
        title = title_of(self.reducer.measure)
        return f"{title}, three-way" if self.reducer.three_way else title

    def _base_learner(self) -> Learner:
        return learner_for(self.reducer) if self.learner is None else self.learner

    def present(self, found: Found) -> None:
        data = self._data
        outputs = self._widget.Outputs
        reduced = select(data, found.reduct.names)
        outputs.reduced_data.send(attach(reduced, replace(self.made, reduced=True)))
        outputs.data.send(attach(data, self.made))
        outputs.steps.send(found.steps)
        outputs.verdicts.send(found.verdicts)
        outputs.features.send(AttributeList(reduced.domain.attributes))
        self.score_form.offer_scores(found.scores)
        if self._keeps_all_unasked(found.reduct):
            self._widget.offer.fill(_KEEPS_ALL)
        self._show_effect(next(iter(found.reduct.effects.values()), None))
        self._widget.leaks.ask(data, found.reduct.names, self.reducer)
        self._renew_check()

    def _keeps_all_unasked(self, found: SelectionResult) -> bool:
        if not self.made.prediction or self._form.isHidden():
            return False
        if self.reducer.size or self.reducer.max_loss:
            return False
        return bool(found.predicts) and len(found.names) == len(found.order) > 1

    def _show_effect(self, effect: Effect | None) -> None:
        self.effect.fill(effect)
        tabs = self.view.pictures
        place = tabs.indexOf(self.effect)
        tabs.setTabVisible(place, effect is not None)
        tabs.tabBar().setVisible(effect is not None)
        if effect is None:
            tabs.setCurrentIndex(0)
        else:
            name = tabs.fontMetrics().elidedText(pair_name(effect.names), Qt.ElideRight, 300)
            tabs.setTabText(place, f"The effect of {name}".replace("&", "&&"))

    def _choose_effect(self, name: str) -> None:
        """Draw the effect of a kept column or of a pair. Other rows lead back to the curve."""
        found = self._widget.result.reduct
        effects = {pair_name(names): pair for names, pair in found.pairs.items()}
        effects.update(found.effects)
        if name in effects:
            self._show_effect(effects[name])
        self.view.pictures.setCurrentWidget(self.effect if name in effects else self.view.plot)

    def _cut(self, clicked: float) -> None:
        if self._form.isHidden():
            self._widget.offer.fill("The number of columns is set upstream. Change it there.")
        elif self._widget.result is not None:
            size = max(round(clicked), len(self.reducer.keep), 1)
            self._form.limit(size, max(self._widget.result.reduct.curve, default=size))

    def _renew_check(self) -> None:
        self.checker.cancel()
        if self._widget.result is not None:
            self._checked(None)
            self.set_checking_unasked(self._checks_unasked)

    def set_checking_unasked(self, unasked: bool) -> None:
        """Say whether a cheap check starts by itself, and start one that is due."""
        self._checks_unasked = unasked
        found = self._widget.result
        is_due = found is not None and not self.check and not self.checker.task
        # A search that gives no curve had too few rows to test anything.
        if unasked and is_due and found.reduct.curve and self.is_cheap:
            self.start_check()

    def start_check(self) -> None:
        given = self._data, self.reducer, self._base_learner()
        score = self.score_form.score
        self.check_button.setEnabled(False)
        self._checking(0)

        def work(progress: Progress) -> Check:
            with quiet():
                return check_reduct(*given, score=score, progress_callback=progress)

        self.checker.begin(work)

    def _checking(self, percent: float) -> None:
        self._check_progress.setText(f"Checking on unseen rows… {percent:.0f}%")

    def _check_failed(self, reason: str) -> None:
        self._checked(None, reason)

    def _checked(self, check: Check | None, failure: str = "") -> None:
        self.check = check
        self._check_failure = failure
        self._write_report()
        self.view.fill(self.report)
        self._check_progress.setText("")
        self.check_button.setEnabled(True)
        self.check_button.setHidden(check is not None)

    def _write_report(self) -> None:
        findings = Findings(
            self._widget.result.reduct,
            self._data,
            self.reducer,
            check=self.check,
            learner=self._base_learner().name,
            check_failure=self._check_failure,
            question=self._widget.leaks.text,
        )
        self.report = report_of(findings)
        self._answer.setText(self.report[0].lines[-1])
        self._widget.show_doubts(findings.doubts())

    def send_report(self) -> None:
        if self.report:
            self._write_report()  # the leak question may have come since
            self._widget.report_sections(*self.report)
        else:
            self._widget.report_answer()
