"""The Reduct Budget widget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from Orange.base import Learner, Model
from Orange.data import Table
from Orange.statistics.distribution import get_distribution
from Orange.widgets import gui
from Orange.widgets.settings import ContextSetting, Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import AttributeList, Input, Msg, Output

from ..core.data.prices import Prices
from ..core.runtime.progress import Progress
from ..orange.budget import OneSet, budget_learner, find_set, offered_scores
from ..orange.fitting import learner_for
from ..orange.learners.reduced import ReducedLearner
from ..orange.reducers.predictive import PredictionScorer, PredictiveReducer
from ..orange.stages import StagedLearner, StagedModel
from ..preparation.made.sources import own_columns, priced_by_sources, sources_of
from ..preparation.tables import quiet, select
from ..reporting.budget import columns_section, plan_sections
from ..results.budget import not_scored, set_summary
from ..results.stages import about_cases, beside_fixed_sets, how_measured
from ..results.wording import money
from ..storage.recipe import attach
from . import icon_path
from .budget.form import BudgetForm
from .budget.view import BudgetView
from .shared.base.context import ColumnContextHandler
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.marks import Marks
from .shared.forms.prices import PricesForm, Typed
from .shared.forms.score import ScoreForm
from .shared.outputs.side_tables import side_table
from .shared.outputs.verdicts import result_tables
from .shared.searching import SearchOutputs
from .shared.views.fold import Fold
from .shared.views.text import paragraph


@dataclass(frozen=True, eq=False)
class InStages:
    unlimited: StagedModel
    model: StagedModel
    decided: Table | None  #: the New Cases


def find_stages(
    learner: StagedLearner,
    budget: float | None,
    data: Table,
    known: StagedModel | None,
    cases: Table | None,
    progress: Progress,
) -> InStages:
    """A model holds the plans for all budgets, so another budget needs no new fit."""
    with quiet():
        unlimited = known or learner(data, progress)
        model = unlimited if budget is None else unlimited.within(budget)
        return InStages(unlimited, model, None if cases is None else model.decide(cases))


def _rarest_first(data: Table | None) -> list[str]:
    if data is None or not data.domain.has_discrete_class:
        return []
    decision = data.domain.class_var
    counts = dict(zip(decision.values, get_distribution(data, decision), strict=True))
    return sorted(filter(counts.get, counts), key=counts.__getitem__)


class OWReductBudget(RoughWidget):
    name = "Reduct Budget"
    description = "Find the cheapest columns that predict well enough, for all cases or in stages."
    icon = icon_path("budget")
    priority = 55
    keywords = "reduct budget, price, cost, cheapest, stages, tests, cost-sensitive selection"

    class Inputs(RoughWidget.Inputs):
        prices = Input("Prices", Table)
        learner = Input("Learner", Learner)
        cases = Input("New Cases", Table)

    class Outputs(SearchOutputs):
        model = Output("Model", Model, "model", dynamic=False)
        decided = Output("Decided Cases", Table, "decided", explicit=True, dynamic=False)

    class Information(RoughWidget.Information):
        own_model = Msg("Stages have models of their own, so the Learner is not used.")
        no_stages = Msg("New Cases are decided only in stages. Else use Model with Predictions.")
        no_model = Msg("There is no Model for several decisions. Choose one in Decision Table.")
        exact = Msg(
            "Prices are weighed against prediction, so the measure upstream is not used. For its "
            "cheapest reduct, use Reduct Explorer."
        )

    graph_name = "view.plot"
    takes_several_decisions = True

    settingsHandler = ColumnContextHandler()
    keep: list[str] = ContextSetting([])
    never: list[str] = ContextSetting([])
    typed_prices: Typed = ContextSetting([])
    pricing: dict[str, Any] = Setting({}, schema_only=True)
    limit: dict[str, Any] = Setting({}, schema_only=True)
    checking: dict[str, Any] = Setting({}, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.learner: Learner | None = None
        self.cases: Table | None = None
        #: What holds for every budget: the sets' scores or the plans, and the settings for them.
        self._known: Any = None
        self._known_for: Any = None

        self.prices_form = PricesForm(self.pricing, partial(setattr, self, "typed_prices"))
        self.add_box("Prices", self.prices_form)
        self.form = BudgetForm(self.limit)
        self.marks = Marks(self.set_marks)
        self.add_box("Choice", self.form).layout().addWidget(self.marks)
        gui.rubber(self.controlArea)

        self.about_cases = paragraph(self.mainArea)
        self.view = BudgetView()
        self.view.price_chosen.connect(lambda price: self.form.set(limited=True, budget=price))
        self.mainArea.layout().addWidget(self.view, 1)
        self.verdict = paragraph(self.mainArea)
        details = Fold("Details")
        self.held_out = paragraph(details.content)
        self.score_form = ScoreForm(self.checking, "Score")
        self.score_form.changed.connect(self.refresh)
        details.content.layout().addWidget(self.score_form)
        self.mainArea.layout().addWidget(details)
        self.refresh()

    def take_data(self) -> None:
        self._known_for = None
        self.form.set_classes(_rarest_first(self.data))
        self.recall_choices()
        names = self._markable()
        self.keep = [name for name in names if name in self.keep]
        self.never = [name for name in names if name in self.never]

    def _markable(self) -> list[str]:
        """Return the attributes, and the file's columns that some of them were made from."""
        sources = [] if self.data is None else own_columns(self.data.domain)
        return list(dict.fromkeys([*self.attribute_names(), *sources]))

    def set_marks(self, keep: list[str], never: list[str]) -> None:
        self.keep = keep
        self.never = never
        self.refresh()

    @Inputs.prices
    @check_sql_input
    def set_prices(self, table: Table | None) -> None:
        self.prices_form.table = table

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner = learner
        self._known_for = None

    @Inputs.cases
    @check_sql_input
    def set_cases(self, table: Table | None) -> None:
        self.cases = table

    def clear(self) -> None:
        self.view.wipe()
        self.about_cases.setText("")
        self.verdict.setText("")
        self.held_out.setText("")

    def prepare(self) -> Work | None:
        in_stages = self.form.in_stages
        self.Information.reduced(shown=self.upstream.reduced)
        self.Information.exact(shown=self.upstream.reducer is not None)
        self.Information.own_model(shown=in_stages and self.learner is not None)
        self.Information.no_stages(shown=not in_stages and self.cases is not None)
        self.Information.no_model.clear()
        self.score_form.setVisible(not in_stages)
        for output in (self.Outputs.learner, self.Outputs.preprocessor, self.Outputs.scorer):
            output.send(None)  # prices belong to a table, and may be refused
        self._section = self._settings()
        if self.data is None:
            return None
        self._made = self.upstream.searching(self._section)
        self._reducer = PredictiveReducer(**self._made.prediction or {})
        return self._prepare_stages(self.data) if in_stages else self._prepare_set(self.data)

    def _settings(self) -> dict[str, Any]:
        """Return the settings of Prediction: those from upstream, with our marks and prices."""
        priced = [] if self.data is None else own_columns(self.data.domain)
        names = self._markable()
        above = self.upstream.prediction or self.upstream.reducer or {}
        unmarked = set(names).difference(self.keep, self.never)
        kept = {*self.keep, *unmarked.intersection(above.get("keep", ()))}
        barred = {*self.never, *unmarked.intersection(above.get("never", ()))}
        keep = [name for name in names if name in kept]
        never = [name for name in names if name in barred]
        self.marks.fill(names, keep, never)
        prices, self._price_doubts = self.prices_form.resolve(priced, self.typed_prices, never)
        if prices is None and names:
            self.prices_form.summary.setText("There are no prices yet, so each column costs 1.")
        return {
            **(self.upstream.prediction or {}),
            "keep": tuple(keep),
            "never": tuple(never),
            "prices": prices or Prices(dict.fromkeys(priced, 1)),
            "budget": None if self.form.in_stages else self.form.budget,
        }

    def _known_if(self, *settings: Any) -> Any:
        if settings != self._known_for:
            self._known = None
            self._known_for = settings
        return self._known

    def _prepare_set(self, data: Table) -> Work:
        learner = budget_learner(self.learner or learner_for(self._reducer), self._reducer)
        self._send_learner(learner)
        self.score_form.offer_scores(offered_scores(data))
        score = self.score_form.score
        scored = self._known_if({**self._section, "budget": None}, score)
        return partial(find_set, learner, data, score, scored)

    def _send_learner(self, learner: ReducedLearner) -> None:
        self.Outputs.learner.send(learner)
        self.Outputs.preprocessor.send(learner.reducer)
        self.Outputs.scorer.send(PredictionScorer(learner.reducer))

    def _prepare_stages(self, data: Table) -> Work:
        shared = "prices", "keep", "never", "size", "max_loss", "granulation"
        settings: dict[str, Any] = {
            **{key: getattr(self._reducer, key) for key in shared},
            "most_stages": self.limit["most_stages"],
            "most_deferred": self.limit["most_deferred"] / 100,
            **self.form.mistakes,
        }
        budget = self.form.budget
        self.Outputs.learner.send(StagedLearner(**settings, budget=budget))
        known = self._known_if(settings)
        return partial(find_stages, StagedLearner(**settings), budget, data, known, self.cases)

    def present(self, result: OneSet | InStages) -> None:
        self.Outputs.model.send(result.model)
        if isinstance(result, InStages):
            doubts = self._present_stages(result)
        else:
            doubts = self._present_set(result)
        self.show_doubts(list(dict.fromkeys([*self._price_doubts, *doubts])))

    def _present_set(self, result: OneSet) -> Sequence[str]:
        found = result.found
        price = found.price or 0
        scored = self._known = result.returns
        if result.learner.reducer is not self._reducer:  # the plot has moved the choice
            self._made = self.upstream.searching({**self._section, "budget": price})
            self._send_learner(result.learner)
        self._send_columns(found.names)
        self.Outputs.verdicts.send(result_tables(found, self.data)[1])
        self.Outputs.decided.send(None)
        sets = found.bargains.values()
        numbers = {"Price": list(found.bargains), "Size": list(map(len, sets))}
        self.Outputs.steps.send(side_table("Steps", "Columns", list(map(", ".join, sets)), numbers))
        self.Information.no_model(shown=result.model is None)
        self.form.suggest(price)
        self.view.show_sets(found.bargains, price, scored)
        self.headline.setText(set_summary(found, self._answer_prices().of(found.order), scored))
        if scored is None:
            self.verdict.setText(not_scored(result.obstacle))
            return found.warnings
        check = scored.checks[price]
        self.verdict.setText(check.verdict)
        self.held_out.setText("\n".join(scored.details(price, result.learner.learner.name)))
        return [*found.warnings, *check.warnings]

    def _present_stages(self, result: InStages) -> Sequence[str]:
        self._known = result.unlimited
        model = result.model
        stages = model.stages
        # A text's words are columns only inside the model, so the table has only their source.
        bought = [model.domain[name] for name in model.used_columns()]
        names = [v.name if v.name in model.original_domain else sources_of(v)[0] for v in bought]
        self._send_columns(list(dict.fromkeys(names)))
        self.Outputs.verdicts.send(None)
        self.Outputs.decided.send(result.decided)
        if result.decided is not None:
            self.about_cases.setText(about_cases(result.decided.metas[:, -1]))
        numbers = {
            "Price": [stage.price for stage in stages],
            "Decided": [stage.decided for stage in stages],
            "Error": [stage.error for stage in stages],
        }
        added = [", ".join(stage.names) for stage in stages]
        self.Outputs.steps.send(side_table("Steps", "Columns", added, numbers))
        self.form.suggest(model.mean_price)
        self.view.show_stages(model)
        self.headline.setText(model.summary)
        if len(stages) > 1 and model.fixed_sets:
            own = model.mean_price, model.score, model.score_title, model.by_cost
            self.verdict.setText(beside_fixed_sets(model.fixed_sets, *own))
        self.held_out.setText("\n".join(how_measured(model.figures.n_rows, model.is_balanced)))
        return model.warnings

    def _send_columns(self, names: Sequence[str]) -> None:
        self.leaks.ask(self.data, names, self._reducer)
        reduced = select(self.data, names)
        self.Outputs.reduced_data.send(attach(reduced, replace(self._made, reduced=True)))
        self.Outputs.data.send(attach(self.data, self._made))
        self.Outputs.features.send(AttributeList(reduced.domain.attributes))

    def _answer_prices(self) -> Prices:
        assert self.data is not None
        return priced_by_sources(self._section["prices"], self.data.domain, in_answer=True)

    def send_report(self) -> None:
        self.report_answer(self.prices_form.summary.text(), self.about_cases.text())
        result = self.result
        if isinstance(result, InStages):
            self.report_sections(*plan_sections(result.model))
        if result is not None:
            self.report_plot(self.view.plot)
            self.report_text(self.verdict.text(), self.held_out.text())
        if isinstance(result, OneSet):
            self.report_rows("Sets", self.view.table.rows.header, self.view.table.rows.rows)
            self.report_sections(columns_section(result.found, self._answer_prices()))
        budget = self.form.budget is not None and money(self.form.budget)
        self.report_facts("Settings", [("Budget", budget), ("Marks", self.marks.label.text())])
