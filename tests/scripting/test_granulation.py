"""A user's own cuts, learned granulations, and how both travel in a recipe."""

import json

import numpy as np
import pytest
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.predictive.learned_granulation import resolved
from orangecontrib.roughsets.preparation.tables import system_of
from orangecontrib.roughsets.storage import recipe
from tests import made_up


@pytest.mark.parametrize("rest", [{}, {"bins": 3}, {"bins": "discernibility"}, {"radius": 0}])
def test_own_cuts_decide_which_rows_are_alike(rest):
    iris = Table("iris")
    granulation = rs.Granulation(cuts={"petal length": [4.8, 1.9]}, **rest)
    regions = rs.approximate(iris, granulation=granulation, attributes=["petal length"])
    ranges = np.digitize(iris.get_column("petal length"), [1.9, 4.8])
    np.testing.assert_array_equal(regions.neighbors, np.bincount(ranges)[ranges])


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"cuts": {"age": []}}, "Give numbers"),
        ({"cuts": {"age": "18"}}, "Give numbers"),
        ({"cuts": {"age": [np.nan]}}, "Give numbers"),
        ({"cuts": {"age": [50]}, "radii": {"age": 1}}, "both cuts and a radius"),
        ({"cuts": {"gender": [1]}}, "holds categories"),
        ({"learned": True, "bins": 3}, "either learned or"),
    ],
)
def test_bad_granulations_are_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        rs.RoughReducer(granulation=rs.Granulation(**settings)).find(Table("heart_disease"))


def test_a_recipe_keeps_the_cuts_of_present_columns():
    cuts = {"petal length": [2.5], "absent": [1]}
    made = recipe.Recipe(rs.Granulation(learned=True, cuts=cuts))
    read, problem = recipe.read(recipe.attach(Table("iris"), made))
    assert problem is None
    assert read.granulation == rs.Granulation(learned=True, cuts={"petal length": [2.5]})


@pytest.mark.parametrize("tune", [False, True])
def test_an_older_recipe_with_tuning_becomes_prediction(tune):
    reducer = {"measure": {"name": "entropy"}, "keep": ["age"], "tune": tune}
    old = {"version": 2, "granulation": {"radius": 0.5}, "reducer": reducer}
    read = recipe.loads(json.dumps(old))
    assert read.granulation == rs.Granulation(radius=0.5)
    assert (read.prediction if tune else read.reducer)["keep"] == ("age",)
    assert (read.reducer if tune else read.prediction) is None


def test_learned_radii_come_from_the_rows_of_each_fit_and_yield_to_the_users():
    iris = Table("iris")
    granulation = rs.Granulation(learned=True, scale="none", radii={"sepal width": 0.7})
    reducer = rs.RoughReducer(granulation=granulation)
    whole, half = (reducer.find(rows).details.settings.granulation for rows in (iris, iris[::2]))
    assert reducer.granulation.learned and not whole.learned
    assert whole.radii["sepal width"] == half.radii["sepal width"] == 0.7
    assert whole.radii["petal width"] != half.radii["petal width"]
    assert whole.radii["petal width"] < whole.radii["sepal length"]


def test_a_weak_column_that_only_all_rows_prove_gets_a_radius():
    random = np.random.default_rng(0)
    values = random.normal(size=(30_000, 4))
    table = made_up.table_of(
        values, values[:, 0] + 0.06 * values[:, 1] + random.normal(size=30_000) > 0
    )
    radii = resolved(rs.Granulation(learned=True), system_of(table)).radii
    assert radii["x1"] < 1.05 < 2 < min(radii["x2"], radii["x3"])


def test_cuts_that_have_seen_the_decisions_do_not_make_noise_predict():
    reducer = rs.PredictiveReducer(granulation=rs.Granulation(bins="discernibility"))
    for seed in range(4):
        random = np.random.default_rng(seed)
        table = made_up.table_of(random.normal(size=(300, 30)), random.random(300) < 0.2)
        with pytest.warns(rs.RoughSetWarning, match="by learned ranges"):
            assert not reducer.find(table).predicts


@pytest.mark.parametrize(
    "granulation, words",
    [
        (rs.Dominance(gain="agee"), "no column 'agee', so that order"),
        (rs.Granulation(learned=True, radii={"agee": 1}), "no numeric column 'agee'"),
        (rs.Granulation(learned=True, cuts={"gender": [1]}), "no numeric column 'gender'"),
    ],
)
def test_prediction_names_what_it_cannot_use_of_a_granulation(granulation, words):
    with pytest.warns(rs.RoughSetWarning, match=words):
        rs.PredictiveReducer(granulation=granulation).find(Table("heart_disease")[:40])
