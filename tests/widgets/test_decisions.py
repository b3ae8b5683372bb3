"""Three-Way Decisions."""

import pickle
from concurrent.futures import CancelledError
from types import SimpleNamespace

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner, MajorityLearner
from Orange.data import Domain, Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.orange.decisions import probabilities
from tests.scripting.test_promises import loans
from tools.workflow import description

from .test_controls import click

NAME = "Three-Way Decisions"


def start(bench, data, *, model=None, learner=None, calibration=None):
    widget = bench.fed(None, NAME)
    widget.set_model(model)
    widget.set_learner(learner)
    widget.set_calibration(calibration)
    bench.feed(data)
    return widget


def test_a_new_widget_promises_what_a_script_does(bench):
    new, learner = loans(0), LogisticRegressionLearner()
    widget = start(bench, new, learner=learner)
    assert widget.headline.text().startswith("Passing ") and widget.form.target == "yes"
    assert f"at most {widget.losses['reject_error']:g}% “yes”" in widget.headline.text()
    decided = bench.output(NAME, "Data")
    np.testing.assert_array_equal(decided.metas, rs.three_way_decisions(new, learner).metas)
    actions = decided.get_column("Decision")
    passed = widget.view.tables["Decisions"][1]
    assert passed[1:3] == (f"{(actions == 1).sum():,}", f"{new.Y[actions == 1].sum():.0f}")
    deferred = bench.output(NAME, "Deferred")
    assert len(deferred) == (actions == 2).sum()
    assert (np.diff(abs(deferred.get_column("P(yes)") - 0.5)) >= 0).all()

    click(bench, widget, widget.view.plot, 9, 2)
    assert widget.form.wish == rs.Promise(most_deferred=0.1)
    expected = rs.three_way_decisions(new, learner, promise=widget.form.wish)
    np.testing.assert_array_equal(bench.output(NAME, "Data").metas, expected.metas)
    assert 150 < len(bench.output(NAME, "Deferred")) <= 200


def test_a_promise_out_of_reach_offers_one_within(bench):
    model = LogisticRegressionLearner()(loans(0))
    widget = start(bench, loans(2, 100), model=model, calibration=loans(1, 250))
    bench.change(widget.form, reject_error=1.0, accept_error=0.0)
    assert (
        "cannot be made" in widget.headline.text() and "more labelled" in widget.doubts.label.text()
    )
    widget.offer.button.click()
    bench.settle()
    assert widget.headline.text().startswith("Passing ") and not bench.messages(2)


def test_training_rows_vouch_for_nothing(bench):
    training = loans(0, 400)
    widget = start(bench, training, model=LogisticRegressionLearner()(training))
    assert len(bench.output(NAME, "Deferred")) == 400 and bench.output(NAME, "Model") is None
    widget.doubts.button.click()
    bench.settle()
    assert widget.headline.text().startswith("At these costs")
    widget.set_calibration(training)
    bench.feed(loans(1, 100))
    assert "own training rows" in bench.messages(3)[NAME] and bench.output(NAME, "Data") is None


def test_a_saved_policy_is_applied_and_watched(bench):
    widget = start(bench, loans(1, 1000), model=LogisticRegressionLearner()(loans(0)))
    assert "found on them too" in widget.view.caption.text()
    saved = pickle.loads(pickle.dumps(bench.output(NAME, "Model")))
    widget.set_model(saved)
    bench.feed(loans(2, 400))
    assert not bench.messages(2) and "as it was saved" in bench.messages(1)[NAME]
    np.testing.assert_array_equal(
        bench.output(NAME, "Data").metas, saved.decide(loans(2, 400)).metas
    )
    bench.feed(loans(2, 400, shift=0.7).transform(Domain(saved.domain.attributes)))
    assert "unlike the labelled" in bench.messages(2)[NAME]
    bench.feed(loans(2, 600, level=-2))
    assert "break the promise" in bench.messages(2)[NAME]


def test_the_new_cases_are_counted(bench):
    new = loans(1, 300).transform(Domain(loans(0).domain.attributes))
    widget = start(bench, new, learner=LogisticRegressionLearner(), calibration=loans(0))
    header, passed, *_ = widget.view.tables["Cases"]
    n_passed = (bench.output(NAME, "Data").get_column("Decision") == 1).sum()
    assert "300 cases" in header[1] and passed[1] == str(n_passed)


def test_a_saved_model_of_orange_waits_for_one_click(bench):
    saved = pickle.loads(pickle.dumps(LogisticRegressionLearner()(loans(0))))
    for calibration in (None, loans(2, 700)):
        widget = bench[NAME] if calibration else start(bench, loans(1, 700), model=saved)
        widget.set_calibration(calibration)
        bench.change(widget.form, assume_unseen=False)
        assert bench.output(NAME, "Model") is None
        widget.offer.button.click()
        bench.settle()
        assert widget.headline.text().startswith("Passing ")


def test_the_top_cases_are_those_of_a_script_and_can_be_made_next_month(bench):
    new, learner = loans(1, 1000), LogisticRegressionLearner()
    widget = start(bench, new, learner=learner, calibration=loans(0))
    bench.change(widget.form, n_cases=50)
    top = rs.top_cases(new, learner, n=50, calibration=loans(0))
    assert widget.headline.text() == top.summary and bench.output(NAME, "Deferred") is None
    np.testing.assert_array_equal(bench.output(NAME, "Top Cases").metas, top.rows.metas)
    assert widget.top_view.list.rows.rows[0][:2] == [
        "1",
        str(list(new.ids).index(top.rows.ids[0]) + 1),
    ]
    click(bench, widget, widget.top_view.plot, 200, 0.5)
    assert len(bench.output(NAME, "Top Cases")) == 200

    bench.change(widget.form, with_values=True, hit_value=100.0, action_cost=30.0)
    widget.offer.button.click()
    bench.settle()
    listed = bench.output(NAME, "Top Cases")
    assert len(listed) == (bench.output(NAME, "Data").get_column("P(yes)") > 0.3).sum()
    widget.create_report_html()
    assert "Reason 1" in widget.report_html

    summary, saved = widget.headline.text(), pickle.loads(pickle.dumps(bench.output(NAME, "Model")))
    widget.set_learner(None)
    widget.set_calibration(None)
    widget.set_model(saved)
    bench.feed(new.transform(Domain(new.domain.attributes)))
    assert widget.headline.text() == summary and not bench.messages(2)


def test_costs_face_the_best_single_threshold(bench):
    model, new = LogisticRegressionLearner()(loans(0)), loans(1, 400)
    widget = start(bench, new, model=model)
    bench.change(widget.form, false_reject=10)
    chances = model(new, model.Probs)[:, 1]
    flagged = chances >= chances[:, None]
    costs = np.where(flagged, 1 - new.Y, 10 * new.Y).mean(axis=1)
    assert widget.view.tables["Policies"][2][-1] == f"{costs.min():.3f}"


def test_an_older_workflow_keeps_its_costs(bench):
    saved = {"__version__": 1, "losses": {"target": "1", "false_reject": 5.0}}
    bench.scheme.new_node(description(NAME), NAME, properties=saved)
    assert bench[NAME].form.wish == rs.Losses(false_reject=5)


@pytest.mark.parametrize(("fixed", "per_row"), [(0.001, 0.002), (0.4, 0.00001)])
def test_a_slow_model_gets_few_rows_at_a_time(monkeypatch, fixed, per_row):
    """The clock is made up. A model that is slow to start must still get many rows."""
    titanic, steps = Table("titanic"), []

    def slowly(rows, model):
        steps.append(fixed + per_row * len(rows))
        return np.zeros((len(rows), 2))

    def cancel(done):
        if done:
            raise CancelledError

    monkeypatch.setattr(probabilities, "probabilities_of", slowly)
    monkeypatch.setattr(probabilities, "time", SimpleNamespace(monotonic=lambda: sum(steps)))
    model = MajorityLearner()(titanic)
    assert len(probabilities.predict(titanic, model, lambda done: None)) == len(titanic)
    assert max(steps) < 0.5 and sum(steps) < 5
    with pytest.raises(CancelledError):
        probabilities.predict(titanic, model, cancel)


def test_our_models_are_cancelled_in_the_middle_of_a_prediction():
    iris, calls = Table("iris"), []

    def cancel_the_second(done):
        calls.append(done)
        if len(calls) == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        probabilities.predict(iris[:10], rs.NeighborhoodLearner()(iris), cancel_the_second)
    assert calls == [0, 0]


def test_new_cases_given_as_calibration_data_are_decided(bench):
    past = loans(0, 500)
    *others, last = past.domain.attributes
    new = loans(1, 50).transform(Domain(others, last))  # as Decision Table would guess
    widget = start(bench, past, learner=LogisticRegressionLearner(), calibration=new)
    assert "changed places" in bench.messages(1)[NAME]
    decided = bench.output(NAME, "Data")
    expected = bench.output(NAME, "Model").decide(loans(1, 50)).get_column("Decision")
    np.testing.assert_array_equal(decided.get_column("Decision"), expected)

    for calibration, n_decided in ((new.transform(past.domain), 50), (loans(1, 300), len(past))):
        widget.set_calibration(calibration)
        widget.handleNewSignals()
        bench.settle()
        assert len(bench.output(NAME, "Data")) == n_decided
