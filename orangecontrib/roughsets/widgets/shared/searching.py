"""What Rough Reducer and Three-Way Accelerator have in common."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.preprocess.score import Scorer
from Orange.widgets.widget import AttributeList, Output

from ...core.evaluation.scores import TITLES, scores_for
from ...core.results.doubts import giveaway_warnings
from ...core.runtime.progress import Progress
from ...orange.evaluation.check import Check, check_reduct
from ...orange.fitting import learner_for
from ...orange.learners.reduced import ReducedLearner
from ...orange.reducers.base import find_quietly
from ...orange.reducers.exact import RoughReducer
from ...orange.reducers.predictive import PredictionScorer, PredictiveReducer
from ...preparation.tables import quiet, select, system_of
from ...reporting import page
from ...reporting.account import Account, account_of, described, with_check
from ...storage.recipe import Recipe, Section, attach
from .base.tasks import SideTask, Work
from .base.widget import RoughWidget
from .forms.form import Form
from .forms.reducer import ReducerForm
from .sampling import offer_sample
from .views.reduct import ReductView
from .views.verdicts import result_tables

#: Up to so many rows and cells, the check on unseen rows starts by itself.
CHEAP_ROWS, CHEAP_CELLS = 2_000, 150_000
_SUITED = {"": "automatic"}


@dataclass(frozen=True, eq=False)
class Found:
    """A search's result with what the widget worked out beside it."""

    reduct: Any
    account: Account
    scores: tuple[str, ...]  #: that a check could rest on
    seconds: float


def find(reducer: RoughReducer | PredictiveReducer, data: Table, progress: Progress) -> Found:
    began = time.perf_counter()
    reduct = find_quietly(reducer, data, progress)
    seconds, system = time.perf_counter() - began, system_of(data, numbers=True)
    doubts = tuple(dict.fromkeys((*reduct.warnings, *giveaway_warnings(system))))
    account = replace(account_of(reduct, data), doubts=doubts)
    return Found(reduct, account, scores_for(system, getattr(reducer, "measure", None)), seconds)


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

    def __init__(self, widget: RoughWidget, form: ReducerForm, checking: dict[str, Any]) -> None:
        self._widget, self._form = widget, form
        self.learner: Learner | None = None
        self.check: Check | None = None
        self.account: Account | None = None
        self.made = Recipe()
        self.reducer: Any = None
        self._data: Any = None
        self.view = ReductView()
        self.view.length_chosen.connect(self._cut)
        self.view.check_button.clicked.connect(self.start_check)
        self.score_form = Form(checking, {"score": ""})
        self.score_form.choice("score", "Score that the check's verdict rests on", _SUITED)
        self.score_form.changed.connect(self._renew_check)
        self.view.details.content.layout().addWidget(self.score_form)
        self._checker = SideTask(widget, self._checked, self._check_failed, self._checking)
        widget.side_tasks.append(self._checker)

    def handle_signals(self) -> None:
        widget = self._widget
        if widget.result is None or widget.data is not self._data or self.made.prediction:
            widget.commit.now()
        else:  # only the learner is new, and an exact reduct does not depend on it
            self._send_tools()
            self._renew_check()

    def prepare(self, make: Callable[[], tuple[Recipe, Section]]) -> Work | None:
        """`make` returns the recipe for the Data output, and settings beyond its reducer's."""
        self._widget.Information.reduced(shown=self._widget.upstream.reduced)
        self.reducer, self._data, self.check, self.account = None, self._widget.data, None, None
        self.view.fill(None)
        try:
            self.made, more = make()
            if self.made.prediction:
                self.reducer = PredictiveReducer(**self.made.prediction, learner=self.learner)
            else:
                assert self.made.granulation and self.made.reducer
                settings = {"granulation": self.made.granulation, **self.made.reducer, **more}
                self.reducer = RoughReducer(**settings)
                offer_sample(self._widget, self.reducer, self._form)
        finally:
            self._send_tools()
        return None if self._data is None else partial(find, self.reducer, self._data)

    def _send_tools(self) -> None:
        reducer, learner, outputs = self.reducer, None, self._widget.Outputs
        predicts = isinstance(reducer, PredictiveReducer)
        if reducer:
            learner = ReducedLearner(self._base_learner(), reducer)
            how = "Prediction" if predicts else reducer.measure._title
            learner.name += f" ({how}{', three-way' * getattr(reducer, 'three_way', False)})"
        outputs.preprocessor.send(reducer)
        outputs.learner.send(learner)
        outputs.scorer.send(PredictionScorer(reducer) if predicts else None)

    def _base_learner(self) -> Learner:
        return learner_for(self.reducer) if self.learner is None else self.learner

    def present(self, found: Found) -> None:
        data, outputs = self._data, self._widget.Outputs
        reduced = select(data, found.reduct.names)
        outputs.reduced_data.send(attach(reduced, replace(self.made, reduced=True)))
        outputs.data.send(attach(data, self.made))
        steps, verdicts = result_tables(found.reduct, data)
        outputs.steps.send(steps)
        outputs.verdicts.send(verdicts)
        outputs.features.send(AttributeList(reduced.domain.attributes))
        self.score_form.offer("score", _SUITED | {key: TITLES[key] for key in found.scores})
        self.score_form.display()
        self._renew_check()

    def _cut(self, length: int) -> None:
        if self._form.isHidden():
            self._widget.Warning.fallback(
                "The length comes from upstream. Use own settings to cut it."
            )
        elif (found := self._widget.result) is not None:
            length = max(length, len(self.reducer.keep), 1)
            if self.made.prediction:
                self._form.set(size=min(length, len(found.reduct.order)))
            else:
                whole = length >= len(found.reduct.details.all_steps)
                self._form.set(max_attributes=0 if whole else length)

    def _renew_check(self) -> None:
        self._checker.cancel()
        if self._widget.result is not None:
            self._checked(None)
            n_rows, n_columns = self._data.X.shape
            if n_rows <= CHEAP_ROWS and n_rows * n_columns <= CHEAP_CELLS:
                self.start_check()

    def start_check(self) -> None:
        given, score = (
            (self._data, self.reducer, self._base_learner()),
            self.score_form.values["score"],
        )
        score = score if score in self._widget.result.scores else None
        folds = 5 if self.made.prediction else 10  # each of its searches has folds of its own
        self.view.check_button.setEnabled(False)
        self._checking(0)

        def work(progress: Progress) -> Check:
            with quiet():
                return check_reduct(*given, folds=folds, score=score, progress_callback=progress)

        self._checker.begin(work)

    def _checking(self, percent: float) -> None:
        self.view.verdict.setText(f"Checking on unseen rows… {percent:.0f}%")

    def _checked(self, check: Check | None) -> None:
        account = self._widget.result.account
        account = with_check(account, check, self._base_learner().name) if check else account
        self.check, self.account = check, account
        self._widget.headline.setText(account.headline)
        self._widget.show_doubts(account.doubts)
        self.view.fill(account)

    def _check_failed(self, reason: str) -> None:
        self._checked(None)
        self.view.verdict.setText(f"The check could not run. {reason}")

    def report(self) -> None:
        widget = self._widget
        if self.account:
            settings = described(self.reducer, widget.result.reduct, self._data)
            widget.report_raw("", page.body(self.account, self._data, settings))
        else:
            widget.report_answer()
