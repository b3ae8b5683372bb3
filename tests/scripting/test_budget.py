"""Prediction with prices."""

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.storage import recipe
from tests.tables import make, noise, numeric, turney


def priced(*own, **shared):
    return rs.Prices({f"a{i}": price for i, price in enumerate(own)}, shared)


@pytest.mark.parametrize("seed", range(2))
def test_of_twins_the_cheap_one_is_chosen_and_free_noise_is_not(seed):
    random = np.random.default_rng(seed)
    signals = random.normal(size=(300, 2))
    twins = np.repeat(signals, 3, axis=1) + random.normal(size=(300, 6)) / 8
    values, total = np.c_[twins, random.normal(size=(300, 22))], signals.sum(axis=1)
    total += random.normal(size=300) / 3
    table = numeric(values, total) if seed else make(values, total > 0)
    reducer = rs.PredictiveReducer(prices=priced(9, 2, 5, 7, 8, 3, *[0] * 22))
    found = reducer.find(table)
    assert (set(found.names), found.price) == ({"a1", "a5"}, 5)
    assert found.names == found.order[:2] and {"a0", "a2"} <= set(found.twins["a1"])
    assert list(found.bargains.values())[-1] == found.names


def test_a_pair_is_found_and_a_shared_price_is_paid_once():
    values = np.random.default_rng(0).normal(size=(300, 6))
    labels = values[:, 0] * values[:, 1] > 0
    values[:, 2] += labels
    prices = priced(0, 0, 4, 1, 1, 1, kit=(10, ("a0", "a1")))
    chosen = [
        set(rs.PredictiveReducer(prices=prices, **given).find(make(values, labels)).names)
        for given in ({"budget": 10}, {"budget": 9.99}, {"budget": 11, "keep": "a3"}, {"size": 1})
    ]
    assert chosen == [{"a0", "a1"}, {"a2"}, {"a0", "a1", "a3"}, {"a2"}]


def test_a_budget_of_150_loses_little_of_heart_disease():
    reducer, heart = rs.PredictiveReducer(prices=turney(), budget=150), Table("heart_disease")
    assert turney().of(heart.domain.attributes) == 323.97
    checked = rs.check_reduct(heart, reducer, LogisticRegressionLearner(), folds=5)
    # The budget buys one of three dear tests, which are about equally good. Four other ways to cut
    # the folds lose 0.035 in the mean of their folds, and these lose 0.041.
    assert checked.all_attributes.auc - checked.reduct.auc < 0.045


def test_where_nothing_predicts_nothing_is_spent():
    found = rs.PredictiveReducer(prices=priced(3, 2, 4, 5), budget=99).find(noise(100, 4))
    assert (found.predicts, found.names, found.price) == (False, ("a1",), 2)


def test_what_cannot_be_bought_is_named():
    table, prices = noise(40, 3), priced(3, 2, 4)
    for given, cause in (
        ({"budget": 1}, "cheapest column costs 2"),
        ({"budget": 2.5, "never": "a1"}, "cheapest column costs 3"),
        ({"budget": 6, "keep": ("a0", "a2")}, "always kept cost 7"),
        ({"budget": -1}, "budget is -1"),
        ({"prices": None, "budget": 1}, "no prices"),
        ({"prices": priced(1, 1)}, "no price for 'a2'"),
    ):
        with pytest.raises(ValueError, match=cause):
            rs.PredictiveReducer(**{"prices": prices} | given).find(table)
    assert rs.PredictiveReducer(prices={"A0": "$1", "a1": 2}, never="a2").find(table).price == 1


def test_prices_travel_in_the_recipe():
    made = recipe.Recipe(prediction={"never": (), "prices": turney(), "budget": 150.0})
    assert recipe.loads(recipe.dumps(made)) == made


@pytest.mark.parametrize("n_rows", [500, 1500])
def test_cheap_twins_are_bought_for_signals_that_interact(n_rows):
    random = np.random.default_rng(0)
    signals = random.normal(size=(n_rows, 3))
    values = np.repeat(signals, 3, axis=1) + random.normal(size=(n_rows, 9)) / 10
    labels = signals[:, 0] * signals[:, 1] + signals[:, 1] * signals[:, 2] > 0
    found = rs.PredictiveReducer(prices=priced(*[400, 5, 400] * 3)).find(make(values, labels))
    assert (set(found.names), found.price) == ({"a1", "a4", "a7"}, 15)


@pytest.mark.parametrize("n_rows", [400, 1500])
def test_a_cheap_pair_is_found_beside_its_dear_product(n_rows):
    random = np.random.default_rng(0)
    values = random.normal(size=(n_rows, 25))
    values[:, 2] = values[:, 0] * values[:, 1]
    table = make(values, values[:, 2] + random.normal(size=n_rows) / 4 > 0)
    found = rs.PredictiveReducer(prices=priced(1, 1, 100, *[1] * 22), budget=10).find(table)
    assert set(found.names) == {"a0", "a1"} and found.predicts
    assert found.verdicts["a2"] == "replaceable"


def test_a_budget_that_buys_only_noise_does_not_predict():
    values = np.random.default_rng(0).normal(size=(300, 6))
    reducer = rs.PredictiveReducer(prices=priced(100, 1, 2, 2, 2, 2), budget=10)
    found = reducer.find(make(values, values[:, 0] > 0))
    assert (found.predicts, found.price) == (False, 1)
    assert found.summary.startswith("Nothing within the budget")


def test_without_a_budget_no_more_is_paid_than_the_rows_can_justify():
    heart = Table("heart_disease")
    found = rs.PredictiveReducer(prices=turney()).find(heart)
    assert found.price < 220 and "thal" in found.bargains[max(found.bargains)]
