import pickle

import numpy as np
from AnyQt.QtCore import QSizeF
from AnyQt.QtWidgets import QApplication
from Orange.classification import TreeLearner
from Orange.data import Domain, Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.storage import recipe
from orangecontrib.roughsets.widgets.shared.views.effect import EffectView
from tests.known_effects import planted
from tests.planted import loans
from tools.workflow import wait_until

HEART = Table("heart_disease")


def give(bench, widget, **inputs):
    for name, value in inputs.items():
        getattr(widget, f"set_{name}")(value)
    widget.handleNewSignals()
    bench.settle()


def test_a_new_widget_gives_the_scripts_card_and_the_price_of_its_size(bench):
    bench.awaits_checks = True
    widget = bench.chain("heart_disease", "Scorecard")
    model = rs.ScorecardLearner()(HEART)
    assert bench.output("Scorecard", "Points").metas.tolist() == model.points_table().metas.tolist()
    assert "On unseen rows its AUC is 0." in widget.headline.text()
    widget.export.button.click()
    assert QApplication.clipboard().text() == model.to_sql()

    brevity = widget.brevity
    widget.plot.clicked.emit(0.2, 0.9)
    bench.settle()
    assert (
        len(bench.output("Scorecard", "Points")) <= 10 == bench.output("Scorecard", "Learner").lines
    )
    assert widget.brevity is brevity and " 10" in widget.price.text()
    bench.change(widget.form, target="0")
    assert "'diameter narrowing = 0'" in widget.headline.text()
    bench.feed(Table("iris")[::3])
    assert widget.brevity is not brevity and not bench.messages(3)


def test_it_obeys_the_reducer_and_the_order_upstream(bench):
    table = planted(0, n=400).table
    chosen = {"size": 2, "keep": ("income", "debt")}
    bench.fed(recipe.attach(table, recipe.Recipe(prediction=chosen, cost=("debt",))), "Scorecard")
    assert "contradict" in bench.messages(3)["Scorecard"]
    table = rs.decision_table(table, good=table.domain.class_var.values[-1])
    bench.feed(recipe.attach(table, recipe.Recipe(prediction=chosen, cost=("debt",))))
    assert "go against the direction that is set for 'debt'" in bench.messages(2)["Scorecard"]
    assert bench.output("Scorecard", "Model").used_columns() == ("income",)  # debt raises the risk


def test_a_leak_on_the_card_is_asked_about_until_it_is_set_aside(bench):
    table = loans(0, leak=True, n=500)
    widget = bench.fed(table, "Scorecard")
    assert "When is 'calls' recorded?" in widget.leaks.text
    bench.feed(recipe.attach(table, recipe.Recipe(prediction={"never": ("calls",)})))
    assert not bench.messages(2)


def test_thirty_lines_print_on_one_page(bench):
    widget = bench.add("Scorecard")
    model = rs.ScorecardLearner()(planted(0, n=8000).table)
    give(bench, widget, model=pickle.loads(pickle.dumps(model)))
    assert len(bench.output("Scorecard", "Points")) == 30
    page = widget.page()
    pixels = widget.logicalDpiY() / 25.4
    page.setPageSize(QSizeF(170 * pixels, 239 * pixels))  # what A4 and Letter share, in margins
    assert page.pageCount() == 1 and "Chance" in page.toPlainText()


def test_new_rows_get_reasons_from_the_card_or_from_any_model(bench):
    widget = bench.chain("heart_disease", "Scorecard")
    assert "rows of Data" in widget.which_rows.text()
    new = HEART[:7].transform(Domain(HEART.domain.attributes))
    for model in (None, TreeLearner()(HEART)):
        give(bench, widget, new_rows=new, model=model)
        expected = rs.explain(new, model or bench.output("Scorecard", "Model"))
        assert bench.output("Scorecard", "Reasons").metas.tolist() == expected.metas.tolist()
        wait_until(lambda: widget.cases.account is not None)
        assert widget.tabs.isTabEnabled(0) == (model is None) and not widget.which_rows.text()
    assert bench.output("Scorecard", "Points") is None

    give(bench, widget, new_rows=Table("iris"), model=None)
    assert "no reasons" in bench.messages(2)["Scorecard"]
    assert bench.output("Scorecard", "Model") and bench.output("Scorecard", "Reasons") is None


def test_the_effect_view_draws_a_column_and_a_pair(bench):
    found = rs.PredictiveReducer().find(Table("titanic"))
    view = EffectView()
    for effect in (*found.pairs.values(), found.effects["sex"]):
        view.fill(effect)
        assert view.sentence.text() == effect.sentence
        assert not view.grab().isNull()
    assert [row[:3] for row in view.table.rows.rows] == [
        ["male", "1,731", "21%"],
        ["female", "470", "73%"],
    ]
    assert np.sign([int(row[4]) for row in view.table.rows.rows]).tolist() == [-1, 1]
    view.fill(None)
    assert not view.table.rows.rows
