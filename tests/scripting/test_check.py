"""The check cannot flatter."""

import tracemalloc
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner, NaiveBayesLearner
from Orange.data import ContinuousVariable, Domain, Table
from Orange.regression import LinearRegressionLearner
from sklearn import metrics

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.evaluation.folds import cross_validation, spared
from orangecontrib.roughsets.core.evaluation.scores import Outcome, scores_for
from orangecontrib.roughsets.core.inference.evaluator import evaluator_of
from orangecontrib.roughsets.orange.counts import one_row_a_case
from orangecontrib.roughsets.orange.entropy_tree import entropy_tree
from orangecontrib.roughsets.orange.evaluation.check import checks_of
from orangecontrib.roughsets.orange.evaluation.folds import Folds
from orangecontrib.roughsets.orange.fitting import fit
from orangecontrib.roughsets.orange.leaks import leaks_in
from orangecontrib.roughsets.orange.learners.blend import BlendLearner
from orangecontrib.roughsets.orange.scorecard.study import CardStudy
from orangecontrib.roughsets.preparation.tables import system_of, with_metas
from orangecontrib.roughsets.reporting.selection import Findings
from orangecontrib.roughsets.results.verdict import verdict
from orangecontrib.roughsets.storage import recipe
from tests.made_up import Fixed
from tests.tables import make, noise, numeric

any_system = partial(system_of, numbers=True)


def with_meta(table, name, cells):
    return with_metas(table, [(ContinuousVariable(name), np.asarray(cells, float))])


def visits(n_patients, seed):
    random = np.random.default_rng(seed)
    own, patients = random.normal(size=(n_patients, 6)), np.arange(5 * n_patients) // 5
    ill = own[:, 0] + 0.35 * random.normal(size=n_patients) > 0
    values = own[patients] + 0.05 * random.normal(size=(len(patients), 6))
    return with_meta(make(values, ill[patients]), "patient", patients)


def loans(n_rows, seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=(n_rows, 8))
    return make(values, values[:, :2].sum(axis=1) + random.logistic(size=n_rows) > 2.55)


def test_copies_of_noise_do_not_hold():
    checked = rs.check_reduct(noise(150, 8)[np.tile(np.arange(150), 2)], folds=5)
    assert checked.holds is False and checked.reduct.accuracy < 0.6
    assert "150 are distinct" in checked.held_out


def test_new_patients_score_as_the_check_says():
    table, new = visits(1000, 0), visits(4000, 1)
    truth = np.mean(entropy_tree()(table)(new) == new.Y)
    reducer = Fixed(*(variable.name for variable in table.domain.attributes))
    checked = rs.check_reduct(table, reducer, groups="patient", folds=5)
    assert checked.reduct.accuracy == pytest.approx(truth, abs=0.03)
    assert "1,000 whole groups of 'patient'" in checked.held_out
    assert "make it the Group" not in str(checked.warnings)
    careless = rs.check_reduct(table, reducer, folds=5)
    assert careless.reduct.accuracy > truth + 0.08
    assert "make it the Group" in careless.warnings[-1]


def test_rare_defaults_are_judged_by_auc_and_recall():
    table, new, learner = loans(2000, 0), loans(20_000, 1), LogisticRegressionLearner()
    checked = rs.check_reduct(table, Fixed("a0", "a1"), learner, folds=5)
    truth = metrics.roc_auc_score(new.Y, new.X[:, :2].sum(axis=1))
    assert checked.holds and checked.score == "auc"
    assert checked.reduct.auc == pytest.approx(truth, abs=0.03)
    assert f"finds only {checked.reduct.recall['c1']:.0%} of the 'c1' rows" in checked.verdict
    halved = rs.check_reduct(table, Fixed("a0"), learner, folds=5)
    assert halved.holds is False and halved.interval[1] < 0 and "loses something" in halved.verdict
    assert halved.difference == pytest.approx(halved.reduct.auc - halved.all_attributes.auc)
    by_accuracy = rs.check_reduct(table, Fixed("a2"), learner, folds=5, score="accuracy")
    assert by_accuracy.holds is False and by_accuracy.reduct.accuracy > 0.85


def test_roles_leave_the_attributes_and_reach_the_reducer():
    table = visits(40, 0)
    days = with_meta(table, "day", np.arange(200) // 5)
    domain = days.domain
    days = days.transform(Domain(domain.attributes + domain.metas, domain.class_var))
    checked = rs.check_reduct(days, reducer := Fixed("a0"), groups="patient", time="day", folds=4)
    assert sorted(map(len, reducer.seen)) == [100, 125, 150, 175]
    for seen in reducer.seen:
        assert seen.domain.attributes == table.domain.attributes
        assert seen.get_column("day").max() == len(seen) / 5 - 1
        assert (recipe.read(seen)[0].groups, recipe.read(seen)[0].time) == ("patient", "day")
    assert "100 rows were held out in 4 folds, each later by 'day'" in checked.held_out
    years = with_meta(table, "year", np.arange(200) // 100)
    assert rs.check_reduct(years, rs.PredictiveReducer(time="year"), time="year").folds == 1


def test_a_number_is_judged_in_its_own_units():
    random = np.random.default_rng(0)
    values = random.normal(size=(400, 4))
    table = numeric(values, 1000 * (values[:, 0] + values[:, 1] + random.normal(size=400) / 2))
    checked = rs.check_reduct(table, Fixed("a0", "a1"), LinearRegressionLearner())
    assert (checked.holds, checked.score, checked.reduct.accuracy) == (True, "r2", None)
    assert checked.reduct.r2 == pytest.approx(2 / 2.25, abs=0.05)
    assert checked.reduct.mean_error == pytest.approx(400, rel=0.1)
    assert checked.guessing.mean_error == pytest.approx(1200, rel=0.1) and checked.guessing.r2 <= 0
    assert rs.check_reduct(table, Fixed("a0"), folds=3, score="mean_error").holds is False
    assert "always saying the mean" in rs.check_reduct(table, Fixed("a3"), folds=3).verdict
    with pytest.raises(ValueError, match="AUC does not apply.*'r2'"):
        rs.check_reduct(table, Fixed("a0"), score="auc")
    with pytest.raises(ValueError, match="naive bayes cannot learn"):
        rs.check_reduct(table, Fixed("a0"), NaiveBayesLearner())


def test_the_score_suits_the_table():
    values, rows = noise(300, 2).X, np.arange(300)
    tables = {
        "auc": make(values, rows % 2),
        "accuracy": make(values, rows % 3),
        "balanced_accuracy": make(values, (rows % 4).clip(0, 2)),
        "r2": numeric(values, rows),
        "mean_error": numeric(values, np.r_[1e6, rows[1:]]),
    }
    assert [scores_for(any_system(table))[0] for table in tables.values()] == list(tables)


def evaluator_for(table, groups=None):
    system = replace(any_system(table), groups=groups)
    return evaluator_of(system, [(np.arange(len(table)),) * 2])


def said(chances):
    return Outcome((chances > 0.5) * 1, np.c_[1 - chances, chances])


def test_scores_are_those_of_scikit_learn():
    random = np.random.default_rng(0)
    labels, weights, chances = (
        random.random(90) < 0.3,
        random.random(90),
        random.random(90).round(1),
    )
    found = evaluator_for(make(noise(90, 2).X, labels, weights=weights)).scores(said(chances))
    given, weighted = (labels, chances > 0.5), {"sample_weight": weights}
    assert found.auc == pytest.approx(metrics.roc_auc_score(labels, chances, **weighted))
    balanced = metrics.balanced_accuracy_score(*given, **weighted)
    assert found.balanced_accuracy == pytest.approx(balanced)
    assert found.recall["c1"] == pytest.approx(metrics.recall_score(*given, **weighted))
    found = evaluator_for(numeric(noise(90, 2).X, weights)).scores(Outcome(chances, None))
    assert found.r2 == pytest.approx(metrics.r2_score(weights, chances))
    assert found.mean_error == pytest.approx(metrics.mean_absolute_error(weights, chances))


@pytest.mark.parametrize("score", ["auc", "accuracy", "balanced_accuracy", "r2", "mean_error"])
def test_false_verdicts_are_rare_when_rows_come_in_groups(score):
    """Two equally good predictors, one that is worse by more than the margin, and one of luck."""
    random, groups, values = np.random.default_rng(0), np.arange(600) // 4, noise(600, 1).X
    covered, flattered, lucky = [], [], []
    for _ in range(200):
        signal, *errors = (random.normal(size=150)[groups] for _ in range(4))
        guesses = [signal + error / 2 for error in errors[:2]] + [signal + errors[0], errors[2]]
        if score in ("r2", "mean_error"):
            evaluator = evaluator_for(numeric(values, signal), groups)
            ours, full, worse, luck = (Outcome(guess / 1.5, None) for guess in guesses)
        else:
            evaluator = evaluator_for(make(values, signal > 0.5), groups)
            ours, full, worse, luck = (said(1 / (1 + np.exp(0.5 - guess))) for guess in guesses)
        low, high = verdict(evaluator, score, ours, full, False).interval
        covered.append(low <= 0 <= high)
        flattered.append(verdict(evaluator, score, worse, full, False).holds is True)
        lucky.append(verdict(evaluator, score, luck, luck, True).holds is True)
    assert 0.91 <= np.mean(covered) <= 0.99
    assert np.mean(flattered) <= 0.02 and np.mean(lucky) <= 0.02


def test_shuffled_labels_hardly_ever_hold():
    exact = rs.RoughReducer()
    tables = [noise(60, 4, seed)[np.arange(120) // 2] for seed in range(20)]
    assert sum(rs.check_reduct(table, exact, folds=3).holds is True for table in tables) <= 1


def test_a_large_table_takes_fewer_folds_unless_a_class_is_rare():
    values, rows = noise(25_000, 2).X, np.arange(25_000)
    for labels, n_folds in (rows % 2, 4), (rows < 150, 10):
        system = any_system(make(values, labels))
        assert len(spared(system, cross_validation(system, 10, 0))) == n_folds


def test_columns_that_give_the_answer_away_are_named():
    random, table = np.random.default_rng(0), loans(1000, 0)
    y, amounts, some = table.Y, random.lognormal(size=1000), random.random(1000) < 0.7
    columns = {
        "status": (np.where(random.random(1000) < 0.005, 4, 2 * y + some), 5),
        "recovered": (np.where(y * some, amounts, np.nan), 0),
        "fees": (y * some * amounts, 0),
        "rating": (y + random.random(1000), 0),
        "good": (y + random.normal(size=1000) / 3, 0),
        "identifier": (y.argsort().argsort(), 1000),
        "sparse": (np.where(some, np.nan, amounts), 0),
    }
    cells, levels = zip(*columns.values(), strict=True)
    leaky = make(np.column_stack(cells), y, list(levels), names=list(columns))
    with pytest.warns(rs.RoughSetWarning, match="When are"):
        (question,) = rs.check_reduct(leaky, Fixed("good"), folds=2).warnings
    assert {"status", "rating", "recovered", "fees"} <= set(question.split("?")[0].split("'"))
    assert "identifier" not in question and "sparse" not in question
    priced = numeric(np.c_[np.log(amounts), amounts > 1, table.X[:, 0]], amounts)
    assert {leak.column for leak in leaks_in(priced)} == {"a0", "a1"}
    copied = noise(30, 50)[np.arange(1500) // 50]
    claims = numeric(table.X, amounts * (random.random(1000) < 0.02))
    for honest in (
        copied,
        claims,
        noise(20, 500),
        *map(Table, ["iris", "zoo", "housing", "titanic"]),
    ):
        assert not leaks_in(honest)


def test_a_column_of_very_many_values_takes_little_memory_and_still_predicts():
    random = np.random.default_rng(0)
    codes = random.integers(2000, size=12_000)
    table = make(np.c_[codes, random.normal(size=12_000)], codes % 2, [10_000, 0])
    tracemalloc.start()
    model = fit(entropy_tree(), table[:10_000])
    predicted, peak = model(table[10_000:]), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6 and np.mean(predicted == table.Y[10_000:]) > 0.97


def test_auc_is_the_mean_of_the_folds_so_a_drifting_share_is_no_skill():
    random = np.random.default_rng(0)
    folds = np.arange(900) // 300
    shares = np.array([0.2, 0.5, 0.8])[folds]
    labels = random.random(900) < shares
    chances = shares + random.normal(size=900) / 100
    splits = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(3)]
    evaluator = evaluator_of(any_system(make(noise(900, 1).X, labels)), splits)
    by_fold = [metrics.roc_auc_score(labels[test], chances[test]) for _, test in splits]
    assert metrics.roc_auc_score(labels, chances) > 0.7
    assert evaluator.scores(said(chances)).auc == pytest.approx(np.mean(by_fold), abs=0.01)
    assert abs(evaluator.z_score(said(chances))) < 2


def test_the_default_is_what_a_new_widget_does():
    iris = Table("iris")
    checked = rs.check_reduct(iris)
    assert checked.folds == 5 and checked.holds
    assert checked == rs.check_reduct(iris, rs.PredictiveReducer(), BlendLearner(), folds=5)
    default = rs.ReducedLearner()
    assert (type(default.learner), type(default.reducer)) == (BlendLearner, rs.PredictiveReducer)


def test_the_default_check_depends_on_no_order():
    iris = Table("iris")[::2]
    backward = iris[::-1].transform(Domain(iris.domain.attributes[::-1], iris.domain.class_var))
    reducer = rs.PredictiveReducer(keep=["petal width"], size=1)
    ours, theirs = (
        checks_of(Folds(table), reducer, BlendLearner(), lambda found: [found.names])[0]
        for table in (iris, backward)
    )
    assert ours.verdict == theirs.verdict and ours.interval == pytest.approx(theirs.interval)


def test_six_rows_are_too_few_to_tell():
    table = make([[0, 1], [0, 0], [1, 1], [1, 0], [2, 1], [2, 0]], [0, 0, 0, 1, 1, 1], 3)
    checked = rs.check_reduct(table)
    assert (checked.holds, checked.predicts) == (None, None)
    assert checked.verdict.startswith("6 rows are too few to tell")


def test_a_column_that_is_never_kept_is_not_among_all_attributes():
    table = loans(400, 0)
    leaky = make(np.c_[table.X[:, :2], table.Y], table.Y)
    checked = rs.check_reduct(leaky, rs.PredictiveReducer(never=["a2"]), folds=2)
    assert checked.all_attributes.auc < 0.95 and not checked.warnings


def test_a_leak_that_both_the_search_and_the_check_see_is_told_once():
    table = loans(300, 0)
    leaky = make(np.c_[table.X[:, :2], table.Y, 1 - table.Y], table.Y)
    reducer = rs.PredictiveReducer()
    with pytest.warns(rs.RoughSetWarning, match="When are"):
        found = reducer.find(leaky)
        checked = rs.check_reduct(leaky, Fixed(*found.names), NaiveBayesLearner(), folds=2)
    assert len(found.names) == 1
    (note,) = Findings(found, leaky, reducer, check=checked).doubts()
    assert note.startswith("When are 'a2' and 'a3' recorded?")


def test_the_search_for_leaks_can_be_cancelled_at_every_column():
    calls = []
    assert not list(Folds(noise(40, 30)).doubts(calls.append))
    assert len(calls) >= 30


def test_a_short_card_with_a_greater_mean_error_is_behind():
    values = np.random.default_rng(0).normal(size=(600, 4))
    amounts = values.sum(axis=1)
    amounts[:3] += 35
    brevity = CardStudy(rs.ScorecardLearner(), numeric(values, amounts)).brevity([5])
    assert brevity.score == "mean_error" and brevity.scores[5] > brevity.scores[None]
    assert brevity.is_behind == {5: True, None: False}


def counts_table(weights):
    """Three plans in two regions, with a row for each class."""
    cells = np.array(
        [(plan, region, y) for plan in range(3) for region in range(2) for y in (0, 1)]
    )
    return make(cells[:, :2], cells[:, 2], [3, 2], weights=np.array(weights, float))


def test_a_table_of_counts_is_as_much_evidence_as_its_cases():
    table = counts_table([1900, 100] * 2 + [1700, 300] * 2 + [1200, 800] * 2)
    assert len(one_row_a_case(table)) == 12_000
    found = rs.PredictiveReducer().find(table)
    assert found.predicts and found.names == ("a0",) and found.verdicts["a1"] == "drop"
    assert rs.check_reduct(table, folds=2).holds
    assert rs.PredictiveReducer().find(counts_table([1700, 300] * 6)).predicts is False
    millions = one_row_a_case(counts_table([19e6, 1] + [17e6, 3e6] * 5))
    assert len(millions) < 100_020 and millions.W.sum() == pytest.approx(119e6 + 1)


def test_other_weights_are_no_counts():
    random = np.random.default_rng(0)
    weights = random.integers(500, 1500, 200) * 1.0
    measured = make(random.normal(size=(200, 2)), random.integers(2, size=200), weights=weights)
    survey = make(random.integers(3, size=(200, 2)), measured.Y, [3, 3], weights=weights)
    for table in measured, survey, counts_table(np.linspace(0.5, 7, 12)):
        assert one_row_a_case(table) is table


def test_a_users_own_reducer_needs_only_a_find():
    class Petals:
        def find(self, data, progress_callback=None):
            return SimpleNamespace(names=["petal width"])

    assert rs.check_reduct(Table("iris"), Petals(), folds=3).stability == {"petal width": 3}
