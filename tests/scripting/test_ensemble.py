"""The learned ensemble, and the size of every ensemble."""

import pickle
import traceback
from collections import Counter
from functools import partial
from unittest.mock import Mock

import joblib
import numpy as np
import pytest
from Orange.base import Model
from Orange.classification import NaiveBayesLearner
from Orange.data import ContinuousVariable, Table
from Orange.regression import KNNRegressionLearner
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import TargetEncoder
from sklearn.tree import DecisionTreeClassifier

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.data.encoding import Encoding
from orangecontrib.roughsets.core.data.far_values import WIDE
from orangecontrib.roughsets.core.data.target_encoding import PRIOR, target_means
from orangecontrib.roughsets.core.models.ensemble import networks
from orangecontrib.roughsets.core.models.ensemble.inputs import TrainingTable
from orangecontrib.roughsets.core.models.trees import Trees
from orangecontrib.roughsets.core.runtime.progress import Watch
from orangecontrib.roughsets.preparation.tables import select, system_of, with_metas
from orangecontrib.roughsets.storage.recipe import Recipe, attach
from tests import kinds
from tests.scripting.test_special_codes import incomes
from tests.tables import make, noise, numeric, random_table


def learned(*given, n_members=10, **settings):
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

    with pytest.warns(rs.RoughSetWarning, match=r"the value 1e\+09, which is far"):
        model = pickle.loads(pickle.dumps(rs.ReductEnsembleLearner(n_members=24)(table[:400])))
    assert error(model(table[400:])) < error(forest.predict(values[400:]))
    assert model.held_out.r2 > 0.7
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


def test_a_packed_tree_says_what_it_said():
    random = np.random.default_rng(0)
    values, labels = random.normal(size=(900, 3)).round(1), random.choice([0, 2, 5], 900)
    fitted = DecisionTreeClassifier(min_samples_split=5).fit(values[:500], labels[:500])
    values[-50:, 0] = fitted.tree_.threshold[:50]
    tree = Trees.of(fitted, np.arange(3), 7)
    np.testing.assert_allclose(tree.means(values)[:, [0, 2, 5]], fitted.predict_proba(values), 1e-6)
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
    heart = select(Table("heart_disease")[:70], ["age", "chest pain", "max HR", "thal"])
    reducer = rs.PredictiveReducer(keep="age", never="thal")
    first = learned(None, reducer, n_jobs=1)(heart)
    with joblib.parallel_config("sequential"):
        second = pickle.loads(pickle.dumps(learned(None, reducer)))(heart)
    third = learned(None, reducer, n_jobs=2)(heart)
    assert all("age" in reduct and "thal" not in reduct for reduct in first.reducts)
    for other in (second, third):
        np.testing.assert_array_equal(first(heart, first.Probs), other(heart, other.Probs))


def test_odd_tables_give_probabilities():
    tables = [random_table(np.random.default_rng(seed)) for seed in range(9)]
    for i, table in enumerate([*tables, make([[0], [1]], [0, 1]), make([[0], [0]], [0, 1])]):
        model = learned(n_members=(1, 10)[i % 3 > 0])(table)
        shares = model(table, model.Probs)
        assert shares.min() >= 0 and np.allclose(shares.sum(axis=1), 1), i
        assert len(model(table[:0])) == 0


def test_a_rare_large_amount_is_predicted_in_full():
    random = np.random.default_rng(0)
    values = np.c_[np.arange(2400) % 140 == 0, random.normal(size=(2400, 2))]
    table = numeric(
        values, 100 + 1000 * values[:, 0] + 10 * values[:, 1] + random.normal(size=2400)
    )
    model = learned()(table)
    assert "neural networks" in model.weights
    np.testing.assert_allclose(model(np.array([[1.0, 0, 0], [0, 0, 0]])), [1100, 100], rtol=0.03)


def test_claims_that_are_mostly_zero_keep_their_mean_and_their_sign():
    random = np.random.default_rng(0)
    values = random.normal(size=(8000, 3))
    has_claim = random.logistic(size=8000) + values[:, 0] > 4.4
    table = numeric(values, has_claim * random.lognormal(7, 1, 8000))
    predicted = learned()(table[:3000])(table[3000:])
    assert predicted.min() >= 0
    assert predicted.mean() == pytest.approx(table.Y[:3000].mean(), rel=0.15)


def test_the_networks_stop_before_they_learn_noise_and_light_kinds_get_few_members():
    random = np.random.default_rng(0)
    values = random.normal(size=(6000, 20))
    truth = values[:, :10].sum(axis=1)
    table = numeric(values, truth + 4 * random.normal(size=6000))
    model = rs.ReductEnsembleLearner()(table[:2000])
    assert np.mean((model(table[2000:]) - truth[2000:]) ** 2) < 0.06 * truth.var()
    assert model.weights["neural networks"] > 0.2 > model.weights["full-grown trees"]
    assert len(model.reducts) < 30


def test_customers_on_few_tariffs_are_told_apart():
    table = kinds.table("few distinct", signal=True, n=1500)
    model = rs.ReductEnsembleLearner(n_members=10)(table[:1000])
    tree = DecisionTreeClassifier().fit(table.X[:1000], table.Y[:1000])
    accuracy = np.mean(model(table[1000:]) == table.Y[1000:])
    assert accuracy > tree.score(table.X[1000:], table.Y[1000:]) - 0.01
    assert model.held_out.accuracy == pytest.approx(accuracy, abs=0.04)
    assert model.summary.startswith("On unseen rows it is right for")


@pytest.mark.parametrize("reducer", [None, rs.PredictiveReducer(size=5)])
def test_wide_noise_is_not_said_to_be_predicted(reducer):
    model = learned(None, reducer)(noise(100, 120))
    assert model.held_out.auc < 0.63 and not model.summary.startswith("On unseen rows it is")


def test_members_follow_the_reducer():
    random = np.random.default_rng(0)
    values = random.normal(size=(300, 6))
    values[:, 1] = values[:, 0] + random.normal(size=300) / 50
    table = make(values, values[:, 0] + values[:, 2] > 0)

    def used(reducer):
        return set(rs.ReductEnsembleLearner(None, reducer, n_members=6)(table).used_columns())

    assert used(rs.PredictiveReducer()) == {"a0", "a1", "a2"}
    assert used(rs.PredictiveReducer(size=2)) == set(rs.PredictiveReducer(size=2).find(table).names)
    assert len(used(None)) > 3
    assert rs.ReductEnsembleLearner(None, rs.RoughReducer()).diversity == "random"


def test_values_in_one_of_the_users_ranges_get_one_prediction():
    values = np.random.default_rng(0).normal(size=(200, 2))
    table = numeric(values, values.sum(axis=1))
    granulation = rs.Granulation(learned=True, cuts={"a0": [0]})
    new = numeric(np.array([[-2, 0.5], [-0.1, 0.5], [0, 0.5], [2, 0.5]]), np.zeros(4))
    for learner in (
        learned(granulation=granulation),
        rs.NeighborhoodLearner(granulation=granulation),
    ):
        low, still_low, high, still_high = learner(table)(new)
        assert low == pytest.approx(still_low) and high == pytest.approx(still_high)
        assert high > low + 1


@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_an_order_is_obeyed_where_the_rows_break_it(n_classes):
    random = np.random.default_rng(0)
    values = np.c_[random.normal(size=(300, 2)), random.integers(3, size=300)]
    worth = values[:, 0] + 2 * np.sin(3 * values[:, 0]) + values[:, 1] - values[:, 2] % 2
    table = numeric(values, worth)
    if n_classes:
        table = make(values, worth.argsort().argsort() * n_classes // 300, [0, 0, 3])
    model = learned(order=rs.Dominance(gain="a0", cost="a2"))(table)
    better = values + np.c_[random.random(300), np.zeros(300), -1.0 * (values[:, 2] > 0)]
    assert (model(better) >= model(values) - 1e-6).all() and (model(better) > model(values)).any()
    if n_classes:
        gained = (model(better, Model.Probs) - model(values, Model.Probs)).cumsum(axis=1)
        assert gained.max() < 1e-6


def test_learned_neighborhoods_are_the_default_and_follow_a_reducer():
    iris = Table("iris")
    assert rs.NeighborhoodLearner().learned
    assert not rs.NeighborhoodLearner(granulation=rs.Granulation()).learned
    reducer = rs.PredictiveReducer(size=1, keep="sepal width")
    assert rs.NeighborhoodLearner(reducer=reducer)(iris).used_columns() == ("sepal width",)
    learner = rs.NeighborhoodLearner()
    varied = type(learner)(**learner.params | {learner.fitted_parameters[0].name: 3})
    assert len(varied(iris).used_columns()) == 3


def test_the_encoding_ranks_ties_in_the_middle_and_rates_many_categories():
    numbers = np.r_[np.zeros(17), 1:17][:, None]
    ranks = Encoding.of(numbers, np.zeros(1, int)).ranks(np.array([[0], [0.5], [16], [99]]))
    np.testing.assert_allclose(ranks[:, 0], [8 / 32, 16.5 / 32, 1, 1])
    codes = np.arange(800.0)[:, None] % 40
    encoding, _ = Encoding.with_target_means(codes, np.array([40]), codes % 2, np.arange(800))
    even, odd, unseen, missing = encoding.columns(np.array([[0], [1], [40], [np.nan]]))[:, 1]
    assert even < 0.1 and odd > 0.9 and unseen == missing == 0.5


def test_target_means_are_scikit_learns_but_no_row_is_encoded_by_its_copies():
    random = np.random.default_rng(0)
    people = np.arange(1200) // 4
    codes, luck = random.integers(100, size=300)[people], random.normal(size=300)[people]
    tables, by_row = target_means(codes * 1.0, 100, luck[:, None], people)
    theirs = TargetEncoder(smooth=PRIOR, target_type="continuous", cv=5)
    leaked = theirs.fit_transform(codes[:, None], luck)
    np.testing.assert_allclose(tables[0, np.unique(codes)], theirs.encodings_[0])
    assert np.corrcoef(leaked[:, 0], luck)[0, 1] > 0.3 > 0.1 > np.corrcoef(by_row[:, 0], luck)[0, 1]


def test_special_codes_are_outside_the_scale_and_each_as_far_from_all_amounts():
    amounts = np.arange(100.0)
    values = np.r_[amounts, [9998] * 40, [9999] * 40, np.nan][:, None]
    encoding = Encoding.of(values, np.zeros(1, int), special={0: (9998, 9999)})
    assert encoding.knots[0, [0, -1]].tolist() == [0, 99]
    assert encoding.special_codes == {0: (9998, 9999)}
    for view in (encoding.cells, encoding.standardized, encoding.tamed):
        terms = view(np.array([[50], [np.nan], [9998], [9999]]))
        assert len(set(terms[:, 0])) == 1
        assert (terms[:, 1:] > 0).tolist() == np.eye(4, 3, -1, dtype=bool).tolist()


@pytest.mark.parametrize("granulation", [None, rs.Granulation(learned=True, cuts={"income": [50]})])
def test_members_tell_special_codes_apart(granulation):
    new = incomes(seed=1)
    for learner in (learned(granulation=granulation), rs.NeighborhoodLearner(learned=True)):
        is_right = learner(incomes())(new) == new.Y
        assert is_right[new.X[:, 0] > 100].all() and is_right.mean() > 0.95


def test_far_values_are_drawn_in_but_a_rare_or_repeated_one_is_not():
    plain = np.random.default_rng(0).normal(size=300)
    with_typos = WIDE.drawn_in(np.r_[plain, 1e9, 1e6, -1e300])
    assert (with_typos[:300] == plain).all() and abs(with_typos).max() == abs(plain).max()
    repeated = np.r_[plain, [-1000] * 6]
    few_claims = np.r_[np.zeros(300), 5, 800, 1000, 2000, 3000]
    for numbers in (plain, np.exp(plain), repeated, few_claims, np.ones(9), np.arange(2.0)):
        assert (WIDE.drawn_in(numbers) == numbers).all()


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_a_networks_arrays_predict_as_scikit_learn_does(n_classes, monkeypatch):
    trained = []

    def recorded(kind, **settings):
        trained.append(kind(**settings))
        return trained[-1]

    for kind in (MLPClassifier, MLPRegressor):
        monkeypatch.setattr(networks, kind.__name__, partial(recorded, kind))
    values = noise(90, 3).X
    data = make(values, np.arange(90) % n_classes) if n_classes else numeric(values, values[:, 0])
    table = TrainingTable.of(system_of(data, numbers=True), (), None, None)
    member, _ = networks.fit_networks(
        table, np.arange(3), np.ones(3), 1, 0, None, np.random.default_rng(0), Watch()
    )
    predict = trained[0].predict_proba if n_classes else trained[0].predict
    theirs = predict(member.inputs(table.rows)).reshape(90, -1)
    np.testing.assert_allclose(member.predict(table.rows), theirs, atol=1e-5)


@pytest.mark.filterwarnings("ignore:Training interrupted")
def test_an_interrupt_that_scikit_learn_catches_still_stops_the_networks(monkeypatch):
    monkeypatch.setattr(MLPClassifier, "_backprop", Mock(side_effect=KeyboardInterrupt))
    table = TrainingTable.of(system_of(noise(40, 3)), (), None, None)
    with pytest.raises(KeyboardInterrupt):
        next(networks._training(table, table.rows.tamed, np.random.default_rng(0)))


def test_networks_draw_rows_by_their_weights():
    weights = np.tile([1.0, 3, 0.5], 2000)
    draws = networks._drawn_rows(weights, np.random.default_rng(0))
    counts = np.bincount(np.r_[next(draws), next(draws)], minlength=6000)
    assert abs(counts - weights / weights.sum() * counts.sum()).max() < 1


def test_it_can_be_cancelled_while_a_fold_is_encoded_on_another_thread():
    def cancel(_done):
        steps = {frame.name for frame in traceback.extract_stack()}
        if {"_predict_fold", "tamed"} <= steps:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        learned(n_members=2, n_jobs=2)(noise(40, 3), cancel)


def test_the_order_of_the_columns_does_not_matter():
    heart = Table("heart_disease")[:60]
    mirrored = select(heart, [variable.name for variable in heart.domain.attributes][::-1])
    one, other = (learned()(table)(heart, Model.Probs) for table in (heart, mirrored))
    assert np.allclose(one, other)
