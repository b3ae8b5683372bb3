"""Reduct Check."""

import numpy as np
from Orange.classification import KNNLearner, NaiveBayesLearner
from Orange.data import Table
from Orange.evaluation import AUC
from Orange.regression import LinearRegressionLearner

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.orange.evaluation.comparison import evaluate
from tests import kinds
from tests.planted import loans
from tests.scripting.test_audit import dated_loans

NAME = "Reduct Check"


def start(bench, table, *learners, **settings):
    bench.add_file("iris")
    bench.settle()
    widget = bench.add(NAME, **settings)
    for learner in learners:
        widget.insert_learner(len(widget.learners), learner)
    bench.feed(table, wait=False)
    bench.link("File", "Data", NAME)
    bench.settle()
    return widget


def test_results_reach_orange_s_widgets_and_are_those_of_a_script(bench):
    table = kinds.table_from(kinds.patients(40, np.random.default_rng(0), 200, 0))
    learners = KNNLearner(), NaiveBayesLearner()
    widget = start(bench, table, *learners)
    for viewer in "ROC Analysis", "Confusion Matrix":
        bench.add(viewer)
        bench.link(NAME, "Evaluation Results", viewer)
    bench.settle()
    results = bench.output(NAME, "Evaluation Results")
    np.testing.assert_allclose(AUC(results), AUC(evaluate(table, learners)))
    assert bench["ROC Analysis"].results is results and not bench.messages(3)
    assert "40 whole groups of 'group'" in widget.scores_page.text.text()
    assert not widget.role_form.controls["groups"].isEnabled()
    assert len(bench.output(NAME, "Predictions")) == 200


def test_without_a_learner_the_reduct_is_tested_beside_all_columns(bench):
    widget = start(bench, Table("iris"), testing={"folds": 2})
    names = {row[0] for row in widget.scores_page.table.rows.rows}
    assert names == {"points and trees on a reduct", "points and trees on all columns", "guessing"}
    bench.feed(rs.RoughReducer(max_attributes=2)(Table("iris")))
    assert "reduced already" in bench.messages(3)[NAME]
    assert bench.output(NAME, "Evaluation Results") is None
    assert not widget.scores_page.table.rows.rows


def test_a_learner_that_fails_is_named_and_the_others_are_scored(bench):
    learners = LinearRegressionLearner(), NaiveBayesLearner(), NaiveBayesLearner()
    widget = start(bench, Table("iris"), *learners)
    assert "linear regression failed" in bench.messages(2)[NAME]
    assert len(widget.scores_page.table.rows.rows) == 3
    assert "naive bayes (2)" in bench.output(NAME, "Predictions").domain


def test_the_audit_follows_the_roles_and_is_reported(bench):
    table = loans(0, change=True, proxy=True)
    widget = start(bench, table, NaiveBayesLearner())
    assert "choose a Time" in widget.changes_page.text.text() and not widget.doubts.label.text()
    bench.change(widget.role_form, time="day", protected="sex")
    assert "The effect of 'debt' has changed" in widget.doubts.label.text()
    assert "'height' stands in for 'sex'" in widget.protected_page.text.text()
    widget.create_report_html()
    assert "sex: female" in widget.report_html and "mattered before" in widget.report_html
    bench.feed(Table("iris"))
    assert not widget.doubts.label.text() and not bench.messages(3)


def test_later_data_is_compared_and_a_bad_one_leaves_the_scores(bench):
    table = loans(0, shift=True, leak=True)
    widget = start(bench, table[:750], NaiveBayesLearner())
    for later, expected in (table[750:], "'tenure' have shifted"), (Table("iris"), "could not run"):
        widget.set_later(later)
        widget.handleNewSignals()
        bench.settle()
        assert expected in widget.doubts.label.text()
        assert bench.output(NAME, "Evaluation Results") is not None


def test_a_leak_that_is_set_aside_upstream_reaches_no_learner(bench):
    widget = bench.fed(loans(0, leak=True), "Rough Reducer", (NAME, {"testing": {"folds": 2}}))
    assert "When is 'calls' recorded?" in widget.leaks.text
    bench["Rough Reducer"].leaks.question.button.click()
    bench.settle()
    assert not bench.messages(2) | bench.messages(3)
    assert max(AUC(bench.output(NAME, "Evaluation Results"))) < 0.87


def test_stability_is_shown_and_sent_by_calendar_period(bench):
    widget = start(bench, dated_loans(), NaiveBayesLearner(), testing={"period": "quarter"})
    assert bench.output(NAME, "Stability") is None and widget.form.controls["period"].isHidden()
    bench.change(widget.role_form, time="day")
    table = bench.output(NAME, "Stability")
    assert len(table) == 8 and table.get_column("Rows").sum() == 7200
    assert list(table.metas[5]) == ["2024 Q2", "income"]
    assert table.get_column("PSI income")[-1] > 0.25 > table.get_column("PSI age").max()
    assert widget.stability_page.table.rows.rows[0][0] == "2023 Q1"
    bench.feed(None)
    assert bench.output(NAME, "Stability") is None
