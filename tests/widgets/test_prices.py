"""Prices in widgets."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from AnyQt.QtWidgets import QApplication
from Orange.data import ContinuousVariable, Domain, Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.orange.budget import find_set
from orangecontrib.roughsets.results.budget import Returns, sets_in_brief
from orangecontrib.roughsets.results.verdict import Check
from orangecontrib.roughsets.storage import recipe
from orangecontrib.roughsets.widgets.shared.forms.prices import PriceEditor
from orangecontrib.roughsets.widgets.shared.outputs.side_tables import side_table
from tests.made_up import table_of
from tests.scripting.test_stages import PRICES, clinic
from tests.tables import turney
from tests.tickets import tickets

from .test_controls import click


def edit(widget, pasted):
    widget.prices_form.button.click()
    editor = widget.findChildren(PriceEditor)[-1]
    QApplication.clipboard().setText(pasted)
    editor.paste()
    return editor


def test_explorer_sorts_by_pasted_typed_or_connected_prices(bench):
    widget, zoo = bench.chain("zoo", "Reduct Explorer"), Table("zoo")
    editor = edit(widget, "MILK\t$10\tvet\t$5\nToothed\t$2\tvet\nhorns\t$1")
    assert "no column 'horns'" in editor.problem.text()
    editor.cells.setData(editor.cells.index(0, 1), "-3")
    editor.accept()
    assert "'hair' is negative" in editor.problem.text() and not widget.typed_prices
    editor.cells.setData(editor.cells.index(0, 1), "3")
    editor.accept()
    bench.settle()
    assert "no price for 'feathers'" in bench.messages(2)[widget.name]
    own = {v.name: 1 for v in zoo.domain.attributes} | {"milk": 10, "toothed": 2, "hair": 3}
    prices = rs.Prices(own, {"vet": (5, ("milk", "toothed"))})
    expected = sorted(map(prices.of, rs.all_reducts(zoo).reducts))
    assert bench.output(widget.name, "Reducts").get_column("Price").tolist() == expected
    assert prices.of(bench.names(widget.name)) == expected[0]

    own = dict(zip(own, np.arange(16.0) ** 2, strict=True))
    widget.set_prices(side_table("Prices", "Column", list(own), {"Price": list(own.values())}))
    bench.change(widget.form, limit=2)
    cheapest = rs.cheapest_reduct(zoo, rs.Prices(own))
    assert bench.names(widget.name) == cheapest.names
    assert f"cheapest of all costs {cheapest.price:.0f}." in widget.headline.text()


def test_a_click_sets_the_budget_and_every_output_follows(bench):
    widget = bench.chain("iris", "Reduct Budget")
    edit(widget, "1\n2\n30\n50").accept()
    bench.settle()
    scored, bargains = widget.result.returns, widget.result.found.bargains
    assert (
        widget.result.found.price >= 30 and scored.scores[1] < scored.scores[max(bargains)] - 0.15
    )
    click(bench, widget, widget.view.plot, 1, scored.scores[1])
    assert widget.form.budget == 1 and widget.result.returns is scored
    assert bench.names(widget.name) == ("sepal length",)
    assert (
        "1 of 4 columns: 'sepal length'. That costs 1, against 83 for all. Another"
        in widget.headline.text()
    )
    widget.create_report_html()
    assert re.search(r"petal width\W.*?>50<.*?replaceable", widget.report_html, re.S)
    alone = replace(scored, checks={1: scored.checks[1]})
    assert alone.next_step(1).startswith("Buying all columns takes the accuracy from")
    assert "loses something" in widget.verdict.text()
    model = bench.output(widget.name, "Learner")(Table("iris")[::2])
    assert [variable.name for variable in model.domain.attributes] == ["sepal length"]
    fitted = bench.output(widget.name, "Model")
    assert [variable.name for variable in fitted.domain.attributes] == ["sepal length"]
    widget.set_marks(["petal width"], [])
    bench.settle()
    assert "always kept cost 50" in bench.messages(3)[widget.name]
    assert bench.output(widget.name, "Reduced Data") is None


def priced(bench, table, **limit):
    bench.fed(table)
    widget = bench.add("Reduct Budget", limit=limit)
    widget.set_prices(side_table("Prices", "Column", list(PRICES), {"Price": [*PRICES.values()]}))
    bench.link("File", "Data", widget.name)
    bench.settle()
    assert not bench.messages(3)
    return widget


def test_the_chosen_row_and_the_sentence_show_one_figure(bench):
    widget = priced(bench, clinic(0, 6000))
    row = widget.view.table.rows.rows[widget.view.table.currentIndex().row()]
    assert (
        f"That costs {row[0]}, against" in widget.headline.text()
        and row[1] in widget.verdict.text()
    )
    assert "6,000 rows were held out" in widget.held_out.text()


def test_stages_are_a_scripts_and_decide_new_cases(bench):
    table, new = clinic(0, 600), clinic(1, 50)
    widget = priced(bench, table, way="stages")
    model = bench.output(widget.name, "Model")
    assert model.stages == rs.StagedLearner(PRICES)(table).stages
    assert widget.headline.text() == model.summary and max(model.fixed_sets) >= 11
    assert "same columns for every case" in widget.verdict.text()
    widget.create_report_html()
    assert "Stage 2: add x1" in widget.report_html
    assert "If the total is" in widget.report_html and "x0 is below" in widget.report_html
    assert widget.view.instruction.text() == model.rules[0].instruction

    widget.set_cases(new.transform(Domain(new.domain.attributes[:1])))
    price, score = list(model.alternatives.items())[1]
    click(bench, widget, widget.view.plot, price, score)
    assert bench.output(widget.name, "Model").mean_price == price < model.mean_price
    assert bench.output(widget.name, "Learner")(table).mean_price == price
    assert set(bench.output(widget.name, "Decided Cases").get_column("Next")) == {"decided", "x1"}
    n_waiting = (bench.output(widget.name, "Decided Cases").get_column("Next") == "x1").sum()
    assert f"{50 - n_waiting} of 50. Next: x1 ({n_waiting})." in widget.about_cases.text()
    bench.change(widget.form, limited=False, with_losses=True, target="yes", false_accept=100.0)
    by_script = rs.StagedLearner(
        PRICES, losses=rs.Losses(false_reject=1000, false_accept=100), target="yes"
    )
    assert widget.headline.text() == by_script(table).summary
    bench.change(widget.form, way="same", limited=False)
    assert bench.output(widget.name, "Decided Cases") is None
    widget.set_prices(new)
    bench.change(widget.form)
    assert "holds cases, not prices" in bench.messages(3)[widget.name]


def test_what_is_set_upstream_binds_both_ways(bench):
    granulation = rs.Granulation(learned=True, cuts={"x0": (1.5,)})
    upstream = recipe.Recipe(granulation).searching({"size": 2, "keep": ("x0",), "never": ("x1",)})
    table = recipe.attach(clinic(0, 600), upstream)
    widget = priced(bench, table)
    reducer = bench.output(widget.name, "Preprocessor")
    assert (reducer.granulation, reducer.size, reducer.never) == (granulation, 2, ("x1",))
    bench.change(widget.form, way="stages", most_stages=1)
    model = bench.output(widget.name, "Model")
    assert model.stages[0].names == ("x0", "x2")
    below_the_cut = np.array([[-2, 0, 0, 0], [1, 0, 0, 0.0]])
    assert not np.ptp(model.predict_proba(table_of(below_the_cut, np.ones(2, bool))), axis=0).any()


def test_one_set_serves_several_decisions(bench):
    one = clinic(0, 200)
    decisions = [one.domain.class_var, ContinuousVariable("z")]
    second = one.X[:, 3] + np.random.default_rng(1).normal(0, 0.3, 200)
    both = Table.from_numpy(Domain(one.domain.attributes, decisions), one.X, np.c_[one.Y, second])
    widget = priced(bench, both)
    assert {"x0", "x3"} <= set(bench.names(widget.name))
    assert "z: R²" in widget.view.table.rows.header
    assert list(widget.result.returns.scores.values())[-1] > 0.95
    bench.change(widget.form, way="stages")
    assert "several" in bench.messages(3)[widget.name]


def test_a_hidden_control_leaves_no_label(bench):
    form = bench.add("Reduct Budget").form
    form.set(way="stages")
    assert form.labels["budget"].isHidden() and form.controls["budget"].isHidden()


def test_long_sets_are_listed_by_what_changes_and_the_chosen_one_in_full():
    first = "cholesterol", "blood pressure", "chest pain"
    sets = {1: first, 2: (*first, "age"), 3: (*first, "sex"), 4: (*first, "sex", "age")}
    assert sets_in_brief(sets, 4)[1:] == [
        "as above, with age",
        "as above, with sex in place of age",
        "cholesterol, blood pressure, chest pain, sex, age",
    ]


@pytest.mark.parametrize("way", ["same", "stages"])
def test_a_column_is_paid_once_for_all_that_is_made_from_it(bench, way, tmp_path):
    tickets(240 if way == "same" else 1500).to_csv(tmp_path / "tickets.csv", index=False)
    table = rs.decision_table(rs.read_table(tmp_path / "tickets.csv"), decision="escalated")
    widget = bench.fed(table, ("Reduct Budget", {"limit": {"way": way}}))
    assert len(table.domain.attributes) > 4 and not bench.messages(3)
    assert 1 < bench.output(widget.name, "Steps").get_column("Price").max() <= 4
    widget.create_report_html()
    assert "message" in widget.report_html


@pytest.mark.parametrize("name", ["heart_disease", "zoo", "titanic", "housing"])
def test_the_default_set_agrees_with_its_plot_and_its_verdict(name):
    table = Table(name)
    if name == "housing":
        table = table[::5].transform(Domain(table.domain.attributes[5:], table.domain.class_var))
    names = [variable.name for variable in table.domain.attributes]
    own = np.random.default_rng(0).integers(1, 30, len(names)).astype(float)
    prices = turney() if name == "heart_disease" else rs.Prices(dict(zip(names, own, strict=True)))
    learner = rs.ReducedLearner(None, rs.PredictiveReducer(prices=prices))
    result = find_set(learner, table, None, None, None)
    scores, price = result.returns.scores, result.found.price
    assert len(scores) > 1 and all(scores[own] < scores[price] for own in scores if own < price)
    assert result.returns.checks[price].holds is not False
    assert result.learner.reducer.find(table).names == result.found.names


def test_the_plot_moves_the_choice_only_where_it_speaks_against_it():
    def default(searched, *scores):
        own = (SimpleNamespace(auc=score) for score in scores)
        checks = (Check("", s, s, s, {}, {}, 5, holds=s.auc > 0.85, score="auc") for s in own)
        return Returns(dict(enumerate(checks, 1))).default(searched)

    assert default(2, 0.8, 0.88, 0.9) == 2
    assert default(3, 0.8, 0.88, 0.87) == default(3, 0.8, 0.88, 0.881) == 2
    assert default(1, 0.8, 0.79, 0.88, 0.9) == 3
    assert default(1, 0.7, 0.8, 0.75) == 2
