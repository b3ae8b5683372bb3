"""What Rough Reducer and Three-Way Accelerator have in common."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtWidgets import QHBoxLayout, QPushButton
from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.preprocess.score import Scorer
from Orange.widgets.settings import Setting
from Orange.widgets.widget import AttributeList, Input, Output

from ...core.evaluation.scores import scores_for
from ...core.exact.search.sampling import quick_size
from ...core.runtime.progress import Progress
from ...orange.evaluation.check import check_reduct
from ...orange.fitting import learner_for
from ...orange.learners.reduced import ReducedLearner
from ...orange.reducers.base import find_quietly
from ...orange.reducers.from_recipe import reducer_in
from ...orange.reducers.predictive import PredictionScorer, RememberedSearch
from ...preparation.tables import levels_of, quiet, select, system_of
from ...reporting.labels import title_of
from ...reporting.sections import ReportSection
from ...reporting.selection import Findings, pair_name, report_of
from ...results.effects import Effect
from ...results.selection import SelectionResult
from ...results.verdict import Check
from ...storage.recipe import Recipe, Section, attach
from .base.tasks import SideTask, Work
from .base.widget import RoughWidget
from .forms.reducer import ReducerForm
from .forms.score import ScoreForm
from .outputs.verdicts import result_tables
from .views.effect import EffectView
from .views.report import ReportView
from .views.text import Paragraph, elided, paragraph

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


class SearchWidget(RoughWidget, openclass=True):
    """Runs a search and its check, shows them in `view`, and sends `SearchOutputs`.

    A subclass sets `reducer_form`, gives `view` its place, and fills in `make_recipe`.
    """

    class Inputs(RoughWidget.Inputs):
        learner = Input("Learner", Learner)

    takes_several_decisions = True
    reducer_form: ReducerForm

    granulation: dict[str, Any] = Setting({}, schema_only=True)
    own_granulation: bool = Setting(False, schema_only=True)
    reducer: dict[str, Any] = Setting({}, schema_only=True)
    checking: dict[str, Any] = Setting({}, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.answer = self.headline  #: shows the first sentence of the report
        self._search: RememberedSearch | None = None
        self.learner: Learner | None = None
        self.made = Recipe()
        self.used_reducer: Any = None
        self.check: Check | None = None
        self._check_failure = ""
        self.sections: list[ReportSection] = []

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
        self.score_form = ScoreForm(self.checking, "The check compares by")
        self.score_form.changed.connect(self._renew_check)
        self.view.details.content.layout().addWidget(self.score_form)
        self.checker = SideTask(self, self._checked, self._check_failed, self._checking)
        self.side_tasks.append(self.checker)

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner = learner

    def take_data(self) -> None:
        self._search = None

    def handleNewSignals(self) -> None:
        if self.result is None or self._search is None or self.made.prediction:
            self._search = None
            self.commit.now()
        else:  # only the learner is new, and an exact reduct does not depend on it
            self._send_tools()
            self._renew_check()

    def make_recipe(self) -> tuple[Recipe, Section]:
        """Return the recipe for the Data output, and the three-way settings to use."""
        raise NotImplementedError

    def clear(self) -> None:
        self.used_reducer = None
        self.check = None
        self.sections = []
        self.view.fill()
        self._show_effect(None)
        self.check_button.setEnabled(False)
        self._check_progress.setText("")

    def prepare(self) -> Work | None:
        self.Information.reduced(shown=self.upstream.reduced)
        try:
            self.made, three_way = self.make_recipe()
            self.used_reducer = reducer_in(replace(self.made, three_way=three_way), self.learner)
        finally:
            self._send_tools()
        if self.data is None:
            return None
        if self.made.reducer and self.data.domain.attributes:
            self._offer_sample(self.data)
        self._search = self._search or RememberedSearch(self.data)
        return partial(find, self.used_reducer, self._search)

    def _offer_sample(self, data: Table) -> None:
        size = quick_size(len(data), np.array(levels_of(data.domain.attributes)), self.used_reducer)
        text = "This search may take over a minute. A sample of the rows takes seconds"
        if size and self.reducer_form.isHidden():
            self.offer.fill(f"{text}: set “Most rows to search” in Rough Reducer.")
        elif size:
            take = partial(self.reducer_form.set, max_rows=size)
            self.offer.fill(f"{text}, and is checked on other rows.", f"Search {size:,} rows", take)

    @property
    def is_cheap(self) -> bool:
        """Whether the search is quick enough to be repeated unasked."""
        assert self.data is not None
        n_rows, n_columns = self.data.X.shape
        if self.made.prediction:
            return bool(n_rows <= CHEAP_ROWS and n_rows * n_columns <= CHEAP_CELLS)
        return bool(n_rows <= _CHEAP_EXACT_ROWS and n_rows * n_columns <= _CHEAP_EXACT_CELLS)

    def _send_tools(self) -> None:
        learner = scorer = None
        if self.used_reducer:
            learner = ReducedLearner(self._base_learner(), self.used_reducer)
            learner.name += f" ({self._method()})"
        if self.used_reducer and self.made.prediction:
            scorer = PredictionScorer(self.used_reducer)
        self.Outputs.preprocessor.send(self.used_reducer)
        self.Outputs.learner.send(learner)
        self.Outputs.scorer.send(scorer)

    def _method(self) -> str:
        if self.made.prediction:
            return "Prediction"
        title = title_of(self.used_reducer.measure)
        return f"{title}, three-way" if self.used_reducer.three_way else title

    def _base_learner(self) -> Learner:
        return learner_for(self.used_reducer) if self.learner is None else self.learner

    def present(self, found: Found) -> None:
        data = self.data
        assert data is not None
        reduced = select(data, found.reduct.names)
        self.Outputs.reduced_data.send(attach(reduced, replace(self.made, reduced=True)))
        self.Outputs.data.send(attach(data, self.made))
        self.Outputs.steps.send(found.steps)
        self.Outputs.verdicts.send(found.verdicts)
        self.Outputs.features.send(AttributeList(reduced.domain.attributes))
        self.score_form.offer_scores(found.scores)
        if self._keeps_all_unasked(found.reduct):
            self.offer.fill(_KEEPS_ALL)
        self._show_effect(next(iter(found.reduct.effects.values()), None))
        self.leaks.ask(data, found.reduct.names, self.used_reducer)
        self._renew_check()

    def _keeps_all_unasked(self, found: SelectionResult) -> bool:
        if not self.made.prediction or self.reducer_form.isHidden():
            return False
        if self.used_reducer.size or self.used_reducer.max_loss:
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
            name = elided(pair_name(effect.names), 300)
            tabs.setTabText(place, f"The effect of {name}".replace("&", "&&"))

    def _choose_effect(self, name: str) -> None:
        """Draw the effect of a kept column or of a pair. Other rows lead back to the curve."""
        found = self.result.reduct
        effects = {pair_name(names): pair for names, pair in found.pairs.items()}
        effects.update(found.effects)
        if name in effects:
            self._show_effect(effects[name])
        self.view.pictures.setCurrentWidget(self.effect if name in effects else self.view.plot)

    def _cut(self, clicked: float) -> None:
        if self.reducer_form.isHidden():
            self.offer.fill("The number of columns is set upstream. Change it there.")
        elif self.result is not None:
            size = max(round(clicked), len(self.used_reducer.keep), 1)
            self.reducer_form.limit(size, max(self.result.reduct.curve, default=size))

    def _renew_check(self) -> None:
        self.checker.cancel()
        if self.result is not None:
            self._checked(None)
            self.start_due_check()

    def start_due_check(self) -> None:
        """Start the check unasked if it is cheap."""
        is_due = self.result is not None and not self.check and not self.checker.task
        # A search that gives no curve had too few rows to test anything.
        if is_due and self.result.reduct.curve and self.is_cheap:
            self.start_check()

    def start_check(self) -> None:
        given = self.data, self.used_reducer, self._base_learner()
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
        self.view.fill(self.sections)
        self._check_progress.setText("")
        self.check_button.setEnabled(True)
        self.check_button.setHidden(check is not None)

    def _write_report(self) -> None:
        findings = Findings(
            self.result.reduct,
            self.data,
            self.used_reducer,
            check=self.check,
            learner=self._base_learner().name,
            check_failure=self._check_failure,
            question=self.leaks.text,
        )
        self.sections = report_of(findings)
        self.answer.setText(self.sections[0].lines[-1])
        self.show_doubts(findings.doubts())

    def send_report(self) -> None:
        if self.sections:
            self._write_report()  # the leak question may have come since
            self.report_sections(*self.sections)
        else:
            self.report_answer()
