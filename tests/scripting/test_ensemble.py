"""The learned ensemble, and the size of every ensemble."""

import pickle
import tracemalloc
from collections import Counter

import joblib
import numpy as np
import pytest
from Orange.base import Model
from Orange.classification import NaiveBayesLearner
from Orange.data import ContinuousVariable, Table
from Orange.regression import KNNRegressionLearner
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.models.ensemble.near import fit_near
from orangecontrib.roughsets.core.models.ensemble.tree import Tree
from orangecontrib.roughsets.preparation.tables import with_metas
from orangecontrib.roughsets.storage.recipe import Recipe, attach
from tests.tables import make, noise, numeric, random_table


def learned(*given, n_members=24, **settings):
    return rs.ReductEnsembleLearner(*given, diversity="learned", n_members=n_members, **settings)


def test_it_beats_a_forest_and_votes_for_the_true_columns():
    random = np.random.default_rng(0)
    values = random.normal(size=(1400, 30))
    labels = values[:, :3].sum(axis=1) + values[:, 3] ** 2 + random.normal(size=1400) / 2 > 1
    table = make(values, labels)
    model = learned(n_members=40)(table[:400])
    forest = RandomForestClassifier(40, random_state=0).fit(values[:400], labels[:400])
    ours, theirs = model(table[400:], model.Probs)[:, 1], forest.predict_proba(values[400:])[:, 1]
    assert np.mean((ours - labels[400:]) ** 2) < 0.8 * np.mean((theirs - labels[400:]) ** 2)
    votes = Counter(name for reduct in model.reducts for name in reduct)
    assert {name for name, _ in votes.most_common(4)} == {"a0", "a1", "a2", "a3"}
    assert len(model.reducts) == 40


def test_a_number_is_predicted_despite_a_far_one():
    values, numbers = make_friedman1(900, 15, noise=1, random_state=0)
    forest = RandomForestRegressor(20, random_state=0).fit(values[:400], numbers[:400])
    table = numeric(values, np.r_[1e9, numbers[1:]])

    def error(said):
        return np.mean((said - numbers[400:]) ** 2)

    model = pickle.loads(pickle.dumps(rs.ReductEnsembleLearner(n_members=24)(table[:400])))
    assert error(model(table[400:])) < error(forest.predict(values[400:]))
    by_neighbors = learned(KNNRegressionLearner(), n_members=5)(table[1:400])
    assert error(by_neighbors(table[400:])) < 0.6 * numbers.var()
    with pytest.raises(ValueError, match="is numeric"):
        rs.ReductEnsembleLearner(diversity="alpha")(table)
    with pytest.raises(ValueError, match="members cannot learn"):
        learned(NaiveBayesLearner())(table)


def test_copies_and_groups_do_not_make_it_bold():
    new = noise(300, 6, 1)
    copies = noise(100, 6)[np.arange(400) // 4]
    visits = make(copies.X + noise(400, 6, 2).X / 50, copies.Y)
    visits = with_metas(visits, [(ContinuousVariable("patient"), np.arange(400) // 4)])
    tables = copies, attach(visits, Recipe(groups="patient")), visits
    *careful, careless = (abs(learned()(table)(new, Model.Probs) - 0.5).mean() for table in tables)
    assert max(careful) < careless / 2


def test_a_neighborhood_leaves_out_whole_units_as_a_second_fit_would():
    random = np.random.default_rng(0)
    terms, decided = random.normal(size=(20, 3)), random.normal(size=(20, 2))
    units, weights = random.integers(12, size=20), random.uniform(0.5, 2, 20)
    near, (said,) = fit_near(1, terms, np.ones(3), decided, weights, units, None)
    closeness = np.exp(-near.sharpness[0] * abs(terms[:, None] - terms).sum(axis=2))
    for unit in set(units):
        rest = units != unit
        votes = np.linalg.solve((closeness + np.diag(0.1 / weights))[rest][:, rest], decided[rest])
        np.testing.assert_allclose(said[~rest], closeness[~rest][:, rest] @ votes, atol=1e-6)


@pytest.mark.parametrize("power", [1, 2])
def test_a_neighborhood_holds_two_matrices_of_its_witnesses(power):
    terms, n = noise(800, 3).X, 800
    tracemalloc.start()
    try:
        fit_near(power, terms, np.ones(3), terms[:, :2], np.ones(n), np.arange(n), None)
        assert tracemalloc.get_traced_memory()[1] < 2.5 * 8 * n**2
    finally:
        tracemalloc.stop()


def test_a_packed_tree_says_what_it_said():
    random = np.random.default_rng(0)
    values, labels = random.normal(size=(900, 3)).round(1), random.choice([0, 2, 5], 900)
    fitted = DecisionTreeClassifier(min_samples_split=5).fit(values[:500], labels[:500])
    values[-50:, 0] = fitted.tree_.threshold[:50]
    tree = Tree.of(fitted, np.arange(3), 7)
    np.testing.assert_allclose(tree.say(values)[:, [0, 2, 5]], fitted.predict_proba(values), 1e-6)
    assert (tree.predict(values) == fitted.predict(values)).all()


@pytest.mark.parametrize("diversity", ["learned", "random"])
def test_a_saved_ensemble_is_smaller_than_a_forest(diversity):
    table = make(noise(600, 6).X, np.arange(600) % 30)
    model = rs.ReductEnsembleLearner(diversity=diversity, n_members=10)(table)
    forest = RandomForestClassifier(10).fit(table.X, table.Y)
    assert len(pickle.dumps(model)) < 0.5 * len(pickle.dumps(forest))


def test_thousands_of_categories_predict():
    codes = np.random.default_rng(0).integers(100, size=900)
    table = make(np.c_[codes, noise(900, 2).X], codes % 3, [10_000, 0, 0])
    assert np.mean(learned()(table[:700])(table[700:]) == table.Y[700:]) > 0.95


def test_marks_are_followed_and_only_the_seed_matters():
    heart, reducer = Table("heart_disease"), rs.PredictiveReducer(keep="age", never="thal")
    first = learned(None, reducer, n_jobs=1)(heart)
    with joblib.parallel_config("sequential"):
        second = pickle.loads(pickle.dumps(learned(None, reducer)))(heart)
    third = learned(None, reducer, n_jobs=2)(heart)
    assert all("age" in reduct and "thal" not in reduct for reduct in first.reducts)
    for other in (second, third):
        np.testing.assert_array_equal(first(heart, first.Probs), other(heart, other.Probs))


def test_odd_tables_give_probabilities():
    tables = [random_table(np.random.default_rng(seed)) for seed in range(15)]
    for i, table in enumerate([*tables, make([[0], [1]], [0, 1]), make([[0], [0]], [0, 1])]):
        model = learned(n_members=(1, 10)[i % 3 > 0])(table)
        shares = model(table, model.Probs)
        assert shares.min() >= 0 and np.allclose(shares.sum(axis=1), 1), i
        assert len(model(table[:0])) == 0
