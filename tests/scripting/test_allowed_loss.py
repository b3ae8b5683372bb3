"""The loss that a user allows Prediction, and other sizes from a known order."""

import pickle

import numpy as np
import pytest
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.__main__ import main
from orangecontrib.roughsets.estimators import PredictiveSelector, RoughSetSelector
from orangecontrib.roughsets.orange.reducers import predictive
from orangecontrib.roughsets.orange.reducers.base import find_quietly
from orangecontrib.roughsets.storage import recipe
from orangecontrib.roughsets.stored import fields_of, restore
from tests import made_up

#: The points of R squared that each of five columns is worth. A sixth is noise.
POINTS = np.array([50, 25, 12, 6, 2, 0])


def graded(n_rows):
    random = np.random.default_rng(0)
    x = random.uniform(-(3**0.5), 3**0.5, size=(n_rows, 6))
    return made_up.table_of(x, x @ POINTS**0.5 + 5**0.5 * random.normal(size=n_rows))


def two_decisions():
    """The first has two columns. The second gets 10 of its points from a column of its own."""
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, size=(1200, 5))
    y = np.c_[x[:, 0] + x[:, 1], 3 * x[:, 2] + x[:, 3]] + 0.1 * random.normal(size=(1200, 2))
    return Table.from_numpy(None, x, y)


def find(table, **settings):
    return find_quietly(rs.PredictiveReducer(**settings), table)


@pytest.mark.parametrize("n_rows", [900, 2000])
def test_the_fewest_columns_within_the_loss_are_kept(n_rows):
    search = predictive.RememberedSearch(graded(n_rows))
    for max_loss, size in ((1, 5), (5, 4), (14, 3), (30, 2)):
        found = search.find(rs.PredictiveReducer(max_loss=max_loss), None)
        assert set(found.names) == {f"x{i}" for i in range(size)}
    assert "The rows rule out a loss of over 30 points of the held-out score." in found.summary
    assert found.reasons["x2"] == "It helps, but by less than the allowed loss."


def test_a_loss_that_few_rows_cannot_rule_out_is_not_taken():
    """The fourth and fifth column are worth 8 points, so dropping them is within the loss."""
    assert len(find(graded(2000), max_loss=10).names) == 3
    assert len(find(graded(100), max_loss=10).names) > 3


def test_it_holds_for_each_of_several_decisions():
    """Without the fourth column the two lose 5 points on average, but one of them loses 10."""
    table = two_decisions()
    found = find(table, max_loss=8)
    assert len(found.names) == 4 and max(found.losses.values()) < 0.01
    assert "any decision's held-out score" in found.summary
    found = find(table, max_loss=15)
    assert len(found.names) == 3 and 0.08 < max(found.losses.values()) < 0.15


def test_a_size_is_the_most_and_the_answer_says_when_it_is_too_few():
    search = predictive.RememberedSearch(graded(2000))
    found = search.find(rs.PredictiveReducer(max_loss=5, size=2), None)
    assert len(found.names) == 2 and "5 points of the held-out score is not ruled" in found.summary
    assert len(search.find(rs.PredictiveReducer(max_loss=30, size=4), None).names) == 2


def test_under_prices_the_cheapest_set_within_the_loss_is_bought():
    table = graded(300)
    prices = rs.Prices({f"x{i}": 100 if i == 3 else 1 for i in range(6)})
    assert "x3" not in find(table, prices=prices, max_loss=14).names
    assert "x3" in find(table, prices=prices, max_loss=4).names
    short = find(table, prices=prices, max_loss=4, budget=10)
    assert short.price <= 10 and "is not ruled out" in short.summary


@pytest.mark.parametrize("table", [graded(200), two_decisions()], ids=["small", "several"])
def test_a_known_order_answers_as_a_new_search_would(table, monkeypatch):
    settings = [{"size": 2}, {"max_loss": 15}, {}, {"size": 2}]
    expected = [find(table, **own) for own in settings]
    search = predictive.RememberedSearch(table)
    search.find(rs.PredictiveReducer(size=1), None)
    monkeypatch.setattr(predictive, "rank_columns", None)
    assert [search.find(rs.PredictiveReducer(**own), None) for own in settings] == expected
    with pytest.raises(TypeError, match="not callable"):
        search.find(rs.PredictiveReducer(random_state=1), None)


def test_the_selector_the_command_line_and_the_recipe_take_it(capsys):
    table = graded(300)
    selector = PredictiveSelector(max_loss=30).fit(table.X, table.Y)
    assert selector.get_support(indices=True).tolist() == [0, 1]
    assert main(["iris", "--max-loss", "2.5"]) == 0
    assert "over 2.5 points" in " ".join(capsys.readouterr().out.split())
    made = recipe.Recipe(prediction={"max_loss": 2.5})
    assert recipe.loads(recipe.dumps(made)) == made


@pytest.mark.parametrize("bad", [0, -1, 101, "1", float("nan")])
def test_a_bad_loss_is_refused(bad):
    with pytest.raises(ValueError, match="max_loss is .* above 0 and at most 100"):
        rs.PredictiveReducer(max_loss=bad)


def test_stored_settings_keep_it_and_earlier_ones_have_none():
    assert pickle.loads(pickle.dumps(rs.PredictiveReducer(max_loss=2))).max_loss == 2
    earlier = fields_of(rs.PredictiveReducer(size=3))
    del earlier["max_loss"]
    assert vars(restore("predictive reducer", 1, earlier)) == vars(rs.PredictiveReducer(size=3))


def test_a_stored_exact_selector_keeps_its_sampled_rounds_and_an_earlier_one_has_none():
    selector = RoughSetSelector(three_way=True, sampled_rounds=True)
    assert pickle.loads(pickle.dumps(selector)).sampled_rounds
    earlier = fields_of(selector)
    del earlier["sampled_rounds"]
    assert vars(restore("rough set selector", 1, earlier))["sampled_rounds"] is False
