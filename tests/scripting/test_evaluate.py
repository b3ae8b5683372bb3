"""Any learners on the one splitter, and what our learners do in Orange's own validation."""

from dataclasses import replace

import numpy as np
import pytest
from Orange import evaluation, modelling
from Orange.classification import KNNLearner, LogisticRegressionLearner, NaiveBayesLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.regression import LinearRegressionLearner

import orangecontrib.roughsets as rs
from orangecontrib.roughsets import evaluate
from orangecontrib.roughsets.orange.evaluation.comparison import compare
from orangecontrib.roughsets.orange.evaluation.folds import Folds
from orangecontrib.roughsets.orange.learners.base import RoughLearner
from orangecontrib.roughsets.orange.learners.blend import BlendLearner
from orangecontrib.roughsets.storage import recipe
from tests import kinds, made_up
from tests.tables import noise

OURS = {
    "reduced": rs.ReducedLearner(NaiveBayesLearner(), rs.RoughReducer()),
    "ensemble": rs.ReductEnsembleLearner(n_members=2),
    "neighborhood": rs.NeighborhoodLearner(),
    "rules": rs.RoughRulesLearner(),
    "scorecard": rs.ScorecardLearner(),
}
each_of_ours = pytest.mark.parametrize("learner", OURS.values(), ids=OURS)


@pytest.fixture(scope="module")
def visits():
    """Forty patients whose labels are random."""
    return kinds.table_from(kinds.patients(40, np.random.default_rng(0), 200, 0))


def test_results_hold_out_whole_groups_and_are_read_by_orange(visits):
    learners = [KNNLearner(), NaiveBayesLearner()]
    results = evaluate(visits, learners)
    assert evaluation.AUC(results).max() < 0.7
    assert evaluation.AUC(evaluation.CrossValidation(k=5)(visits, learners))[0] > 0.95
    assert sorted(results.row_indices) == list(range(200))
    np.testing.assert_array_equal(results.actual, visits.Y[results.row_indices])
    patients = visits.get_column("group")[results.row_indices]
    assert sum(len(set(patients[fold])) for fold in results.folds) == 40
    assert len(results.get_augmented_data(["a", "b"])) == 200


def test_results_follow_a_named_time_and_skip_rows_without_a_decision():
    table = kinds.table("drifting", "numeric", signal=True, n=200).copy()
    table.attributes = {}
    with table.unlocked():
        table.Y[::10] = np.nan
    results = evaluate(table, LinearRegressionLearner(), time="time")
    assert sorted(results.row_indices) == [row for row in range(100, 200) if row % 10]
    assert evaluation.R2(results)[0] > 0.6


def test_a_learner_that_fails_is_named_and_cancelling_is_no_failure():
    iris = Table("iris")
    with pytest.warns(rs.RoughSetWarning, match="linear regression failed"):
        results = evaluate(iris, [LinearRegressionLearner(), NaiveBayesLearner()])
    assert [bool(error) for error in results.failed] == [True, False]
    with pytest.raises(ValueError, match="cannot learn this table"):
        evaluate(iris, [LinearRegressionLearner()])
    with pytest.raises(ValueError, match="learners is"):
        evaluate(iris, NaiveBayesLearner)
    calls = []

    def cancel(done):
        calls.append(done)
        if len(calls) == 1:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        evaluate(iris, [NaiveBayesLearner(), NaiveBayesLearner()], progress_callback=cancel)


def test_the_best_learner_is_named_and_the_others_are_told_from_it():
    table = made_up.pair(np.random.default_rng(0))[0]
    found = compare(table, Folds(table), [LogisticRegressionLearner(), BlendLearner()]).standings
    assert found.sentence.startswith("On unseen rows, 'points and trees' predicts best")
    assert [one.remark for one in found.learners] == ["best", "no better than guessing"]


@each_of_ours
def test_test_and_score_cannot_split_a_group_or_ignore_a_time(learner, visits):
    for table in visits, kinds.table("walks", signal=False, n=100):
        for validation in evaluation.CrossValidation(k=3), evaluation.ShuffleSplit(n_resamples=2):
            (error,) = validation(table, [learner]).failed
            assert "Reduct Check" in str(error)


@each_of_ours
def test_a_known_patient_s_next_visit_is_predicted(learner, visits):
    earlier, later = visits[:150], visits[150:]
    assert len(learner(earlier)(later)) == 50
    assert evaluation.TestOnTestData()(earlier, later, [learner]).failed == [False]


def test_test_and_score_by_the_group_itself_is_allowed():
    table = kinds.table("2 groups", signal=True, n=200)
    by_group = evaluation.CrossValidationFeature(feature=table.domain["group"])
    results = by_group(table, list(OURS.values()), suppresses_exceptions=False)
    assert evaluation.AUC(results).min() > 0.7


def test_reduced_data_is_not_cross_validated_but_a_reducer_may_preprocess():
    table, reducer, learner = noise(60, 40), rs.RoughReducer(), rs.NeighborhoodLearner()
    validation = evaluation.CrossValidation(k=3)
    (error,) = validation(reducer(table), [learner]).failed
    assert "reduced already" in str(error) and "Reduct Check" in str(error)
    assert validation(table, [learner], reducer).failed == [False]
    for test in rs.check_reduct, lambda reduced: evaluate(reduced, NaiveBayesLearner()):
        with pytest.raises(ValueError, match="reduced already"):
            test(reducer(table))


@pytest.mark.parametrize("kind", ["30 groups", "groups in time"])
def test_our_learners_work_inside_others_with_a_group(kind):
    table, rules = kinds.table(kind, signal=True, n=240), rs.RoughRulesLearner()
    assert rs.check_reduct(table, rs.RoughReducer(), rules, folds=3).predicts
    reducer = rs.PredictiveReducer(learner=rules, never=["x2", "x3", "x4", "x5"])
    assert "x0" in reducer.find(table).names
    assert np.mean(rs.ReductEnsembleLearner(rules, n_members=2)(table)(table) == table.Y) > 0.7


def test_a_group_or_a_protected_column_among_the_attributes_is_never_used(visits):
    domain = visits.domain
    table = visits.transform(Domain((domain["group"], *domain.attributes), domain.class_var))
    table = recipe.attach(table, replace(recipe.read(table)[0], protected=("x1",)))
    assert not {"group", "x1"} & set(rs.RoughReducer().find(table).names)
    for learner in rs.RoughRulesLearner(general=False), OURS["reduced"]:
        assert not {"group", "x1"} & {v.name for v in learner(table).domain.attributes}


@each_of_ours
def test_classifiers_have_predict_proba_and_can_be_made_again(learner):
    iris = Table("iris")
    model = learner(iris)
    np.testing.assert_allclose(model.predict_proba(iris), model(iris, model.Probs))
    assert repr(type(learner)(**learner.params)) == repr(learner)


def test_a_reduced_learner_shows_the_parameters_of_its_learner():
    learner = rs.ReducedLearner(modelling.RandomForestLearner(max_depth=2), rs.RoughReducer())
    (parameter,) = learner.fitted_parameters
    assert learner.params[parameter.name] == 10
    forest = type(learner)(**learner.params | {parameter.name: 3})(Table("iris")).skl_model
    assert (len(forest.estimators_), forest.max_depth) == (3, 2)
    with pytest.raises(ValueError, match="no parameter 'depth'"):
        rs.ReducedLearner(NaiveBayesLearner(), depth=3)


def test_the_check_takes_several_decisions():
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 3))
    y = np.column_stack([x[:, 0] > 0, x[:, 1] + random.normal(size=400) / 4])
    y[:40, 0] = y[40:60, 1] = np.nan
    decisions = [DiscreteVariable("ill", ("no", "yes")), ContinuousVariable("days")]
    table = Table.from_numpy(Domain([ContinuousVariable(n) for n in "abc"], decisions), x, y)
    reducer = made_up.Fixed("a", is_exact=False)
    checked = rs.check_reduct(table, reducer, BlendLearner(), folds=3)
    assert checked.verdict.startswith(
        "On unseen rows the reduct predicts 1 of the 2 decisions. It serves 'days' least"
    )
    assert {len(seen.domain.class_vars) for seen in reducer.seen} == {2}
    assert (checked.holds, checked.score) == (False, "r2")
    assert checked.decisions["ill"].reduct.auc > 0.95
    assert checked.decisions["ill"].held_out.startswith("360 rows")
    assert checked.decisions["days"].held_out.startswith("380 rows")
    reducer.names = ("a", "b")
    assert "for all 2 decisions" in rs.check_reduct(table, reducer, BlendLearner(), folds=3).verdict


def test_of_several_decisions_the_one_that_loses_most_is_named():
    x = np.random.default_rng(0).normal(size=(300, 3))
    decisions = [ContinuousVariable("near"), ContinuousVariable("far")]
    domain = Domain([ContinuousVariable(name) for name in "abc"], decisions)
    table = Table.from_numpy(domain, x, x[:, :1] + x[:, 1:] * [0.5, 1.5])
    reducer = made_up.Fixed("a", is_exact=False)
    checked = rs.check_reduct(table, reducer, LinearRegressionLearner(), folds=3)
    assert checked.verdict.startswith(
        "On unseen rows the reduct predicts all 2 decisions, though all columns may do better. "
        "It serves 'far' least"
    )


def test_every_learner_that_is_exported_has_the_same_care():
    exported = [getattr(rs, name) for name in rs.__all__ if name.endswith("Learner")]
    assert len(exported) > 4 and all(issubclass(kind, RoughLearner) for kind in exported)
