"""The Reduct Budget widget."""

from dataclasses import replace
from functools import partial
from typing import Any

from Orange.base import Learner
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import ContextSetting, Setting
from Orange.widgets.widget import AttributeList, Input

from ..core.data.prices import Prices, tariff
from ..core.evaluation.scores import TITLES, scores_for
from ..core.options.checks import listing
from ..core.results.prediction import PredictiveReduct
from ..core.results.verdict import score_lines
from ..core.results.wording import counted, money
from ..core.runtime.progress import Progress
from ..orange.evaluation.budget import Returns, returns
from ..orange.fitting import learner_for
from ..orange.learners.reduced import ReducedLearner
from ..orange.reducers.base import find_quietly
from ..orange.reducers.predictive import PredictionScorer, PredictiveReducer
from ..preparation.tables import select, system_of
from ..storage.recipe import attach
from . import icon_path
from .shared.base.context import ColumnContextHandler
from .shared.base.tasks import SideTask, Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form
from .shared.forms.marks import Marks
from .shared.forms.prices import PricesForm, Typed
from .shared.searching import SearchOutputs
from .shared.views.bargains import BargainsView
from .shared.views.fold import Fold
from .shared.views.side_tables import side_table
from .shared.views.text import cautions, paragraph
from .shared.views.verdicts import result_tables

_SUITED = {"": "automatic"}


def find(
    reducer: PredictiveReducer, data: Table, progress: Progress
) -> tuple[PredictiveReduct, tuple[str, ...]]:
    return find_quietly(reducer, data, progress), scores_for(system_of(data, numbers=True))


class BudgetForm(Form):
    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values, {"limited": False, "budget": 0.0})
        self.tick("limited", "Stay within a budget", "Clicking a set makes its price the budget.")
        self.number("budget", "Budget", 0, 1e12, 1.0)
        self.controls["budget"].setFixedWidth(110)
        self._sentence = self.note()

    def adapt(self) -> None:
        self.reveal(budget=self.values["limited"])
        self._sentence.setText(
            "It chooses the best set that costs no more."
            if self.values["limited"]
            else "It chooses the cheapest set that predicts about as well as any."
        )


class OWReductBudget(RoughWidget):
    name = "Reduct Budget"
    description = "Find the cheapest columns that predict well enough, and what more money buys."
    icon = icon_path("budget")
    priority = 55
    keywords = "reduct budget, price, cost, cheapest, cost-sensitive feature selection"

    class Inputs(RoughWidget.Inputs):
        prices = Input("Prices", Table)
        learner = Input("Learner", Learner)

    class Outputs(SearchOutputs):
        pass

    graph_name = "view.plot"

    settingsHandler = ColumnContextHandler()
    keep: list[str] = ContextSetting([])
    never: list[str] = ContextSetting([])
    typed_prices: Typed = ContextSetting([])
    pricing: dict[str, Any] = Setting({})
    limit: dict[str, Any] = Setting({}, schema_only=True)
    checking: dict[str, Any] = Setting({})

    def __init__(self) -> None:
        super().__init__()
        self.learner: Learner | None = None
        self.returns: Returns | None = None
        self._checked_for: Any = None  # what `returns` was made of
        self.prices_form = PricesForm(self.pricing, partial(setattr, self, "typed_prices"))
        self.add_box("Prices", self.prices_form)
        self.form, self.marks = BudgetForm(self.limit), Marks(self.set_marks)
        self.add_box("Choice", self.form).layout().addWidget(self.marks)
        gui.rubber(self.controlArea)

        self.doubts, self.view = paragraph(self.mainArea), BargainsView()
        self.view.price_chosen.connect(lambda price: self.form.set(limited=True, budget=price))
        self.mainArea.layout().addWidget(self.view, 1)
        self.verdict, details = paragraph(self.mainArea), Fold("Details")
        self.held_out = paragraph(details.content)
        self.score_form = Form(self.checking, {"score": ""})
        self.score_form.choice("score", "Score", _SUITED)
        self.score_form.changed.connect(self.refresh)
        details.content.layout().addWidget(self.score_form)
        self.mainArea.layout().addWidget(details)
        self._checker = SideTask(self, self._show, self._check_failed, self._checking)
        self.side_tasks.append(self._checker)
        self.refresh()

    def take_data(self) -> None:
        self.keep, self.never, self.typed_prices, self._checked_for = [], [], [], None
        if self.data is not None:
            self.openContext(self.data.domain)
            names = self.attribute_names()
            self.keep, self.never = ([n for n in names if n in m] for m in (self.keep, self.never))

    def set_marks(self, keep: list[str], never: list[str]) -> None:
        self.keep, self.never = keep, never
        self.refresh()

    @Inputs.prices
    def set_prices(self, table: Table | None) -> None:
        self.prices_form.table = table

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner, self._checked_for = learner, None

    def clear(self) -> None:
        self.view.fill({}, 0, None)
        for label in (self.doubts, self.verdict, self.held_out):
            label.setText("")

    def prepare(self) -> Work | None:
        self.Information.reduced(shown=self.upstream.reduced)
        for output in (self.Outputs.learner, self.Outputs.preprocessor, self.Outputs.scorer):
            output.send(None)  # prices belong to a table, and may be refused
        names, above = self.attribute_names(), self.upstream.prediction or self.upstream.reducer
        marked = {*self.keep, *self.never}  # marks from upstream hold for the other columns
        keep, never = (
            [n for n in names if n in own or (n in (above or {}).get(key, ()) and n not in marked)]
            for key, own in (("keep", self.keep), ("never", self.never))
        )
        self.marks.fill(names, keep, never)
        prices, self._on_prices = self.prices_form.resolve(names, self.typed_prices, never)
        if self.data is None:
            return None
        if prices is None:
            self.prices_form.summary.setText("There are no prices yet, so each column costs 1.")
        self._section: dict[str, Any] = {
            "keep": tuple(keep),
            "never": tuple(never),
            "prices": prices or Prices(dict.fromkeys(names, 1)),
            "budget": self.limit["budget"] if self.limit["limited"] else None,
        }
        self.reducer = reducer = PredictiveReducer(**self._section)
        self._base = self.learner or learner_for(reducer)
        learner = ReducedLearner(self._base, reducer)
        learner.name += (
            " (cheapest)" if reducer.budget is None else f" (for {money(reducer.budget)})"
        )
        self.Outputs.learner.send(learner)
        self.Outputs.preprocessor.send(reducer)
        self.Outputs.scorer.send(PredictionScorer(reducer))
        return partial(find, reducer, self.data)

    def present(self, result: tuple[PredictiveReduct, tuple[str, ...]]) -> None:
        (found, scores), outputs = result, self.Outputs
        data, made = self.data, self.upstream.searching(self._section)
        reduced = select(data, found.names)
        outputs.reduced_data.send(attach(reduced, replace(made, reduced=True)))
        outputs.data.send(attach(data, made))
        outputs.verdicts.send(result_tables(found, data)[1])
        outputs.features.send(AttributeList(reduced.domain.attributes))
        sets = found.bargains.values()
        numbers = {"Price": list(found.bargains), "Size": list(map(len, sets))}
        outputs.steps.send(side_table("Steps", "Columns", list(map(", ".join, sets)), numbers))
        if not self.limit["limited"]:  # where a budget would start from
            self.limit["budget"] = found.price
            self.form.display()
        self.score_form.offer("score", _SUITED | {key: TITLES[key] for key in scores})
        self.score_form.display()

        score = self.checking["score"] if self.checking["score"] in scores else None
        basis = {**self._section, "budget": None, "score": score}
        self._show(self.returns if basis == self._checked_for else None)
        if self.returns is None:
            self._checked_for = basis
            self._checking(0)
            given = data, self.reducer, self._base, list(found.bargains), score
            self._checker.begin(partial(returns, *given))

    def _checking(self, percent: float) -> None:
        self.verdict.setText(f"Scoring each price on unseen rows… {percent:.0f}%")

    def _check_failed(self, reason: str) -> None:
        self.verdict.setText(f"The prices could not be scored. {reason}")

    def _show(self, scored: Returns | None) -> None:
        found, self.returns = self.result[0], scored
        names, price, everything = found.names, found.price, self.attribute_names()
        headline = (
            f"Keep {len(names):,} of {counted(len(everything), 'column')}: {listing(names, 6)}. "
            f"That costs {money(price)} of {money(self._section['prices'].of(everything))}."
        )
        doubts = [*self._on_prices, *found.warnings]
        if scored:
            check = scored.checks[price] if self.limit["limited"] else scored.unlimited
            headline += f" {scored.next_step(price)}"
            doubts += check.warnings
            self.verdict.setText(check.verdict)
            scores = score_lines(
                check.reduct, check.all_attributes, check.guessing, self._base.name
            )
            how = "Each fold chose its own set for each price, so no score has seen its rows."
            self.held_out.setText("\n".join([check.held_out, how, *scores]))
        self.headline.setText(headline if found.predicts else found.summary)
        self.show_doubts(doubts := list(dict.fromkeys(doubts)))
        self.doubts.setText(cautions(doubts))
        self.view.fill(found.bargains, price, scored)

    def send_report(self) -> None:
        budget = self.limit["limited"] and money(self.limit["budget"])
        self.report_answer(self.prices_form.summary.text())
        if self.result is not None:
            self.report_plot(self.view.plot)
            self.report_text(self.verdict.text(), self.held_out.text())
            self.report_rows("Sets", self.view.table.rows.header, self.view.table.rows.rows)
            found = self.result[0]
            alone = tariff(self._section["prices"], found.order).further(())
            rows = [
                (name, money(price), found.verdicts[name], found.reasons[name])
                for name, price in zip(found.order, alone, strict=True)
            ]
            self.report_rows("Columns", ("Column", "Price alone", "Verdict", "Why"), rows)
        self.report_facts("Settings", [("Budget", budget), ("Marks", self.marks.label.text())])
