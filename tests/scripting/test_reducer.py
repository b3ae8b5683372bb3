import pickle
from functools import partial

import numpy as np
import pytest
from Orange.classification import KNNLearner
from Orange.data import ContinuousVariable, Domain, Table, TimeVariable
from Orange.evaluation import CA, CrossValidation

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.storage import recipe
from tests.tables import make, noise, refused

NEEDING_CLASSES = [
    rs.RoughReducer(),
    rs.approximate,
    partial(rs.check_reduct, reducer=rs.RoughReducer()),
    rs.core_attributes,
    rs.discernibility_matrix,
    rs.ReducedLearner(KNNLearner(), rs.RoughReducer()),
    rs.ReductEnsembleLearner(diversity="alpha"),
    rs.NeighborhoodLearner(granulation=rs.Granulation()),
    rs.RoughRulesLearner(),
]
TAKING_NUMBERS = [
    rs.ReducedLearner(KNNLearner()),
    rs.ReductEnsembleLearner(),
    rs.NeighborhoodLearner(),
]


@pytest.mark.parametrize(("cause", "table"), refused().items(), ids=refused())
def test_bad_tables_are_refused_with_the_cause(cause, table):
    works = NEEDING_CLASSES + TAKING_NUMBERS + [rs.check_reduct]
    if cause == "is numeric":
        works = NEEDING_CLASSES
    elif cause == "several targets":
        works.remove(rs.check_reduct)
    for work in works:
        with pytest.raises(ValueError, match=cause):
            work(table)


@pytest.mark.parametrize(
    ("build", "setting", "value"),
    [
        (rs.Granulation, "radius", -1),
        (rs.Granulation, "radius", float("nan")),
        (rs.Granulation, "metric", "cosine"),
        (rs.Granulation, "bins", 1),
        (rs.Hybrid, "alpha", 2),
        (rs.Dependency, "beta", 0.2),
        (rs.Losses, "false_accept", -1),
        (rs.RoughReducer, "tolerance", 1.5),
        (rs.RoughReducer, "measure", "entropy"),
        (rs.RoughReducer, "max_attributes", 0),
        (rs.RoughReducer, "n_jobs", 0),
        (rs.ReductEnsembleLearner, "diversity", "none"),
    ],
)
def test_bad_settings_are_refused_by_name(build, setting, value):
    with pytest.raises(ValueError, match=setting):
        build(**{setting: value})


def test_the_input_is_not_changed():
    table = Table("heart_disease")[:100].copy()
    before = pickle.dumps((table.X, table.Y, table.metas, table.attributes, table.domain))
    for work in [*NEEDING_CLASSES, *TAKING_NUMBERS, partial(rs.check_reduct, folds=2)]:
        work(table)
    assert pickle.dumps((table.X, table.Y, table.metas, table.attributes, table.domain)) == before


def test_the_reduced_table_keeps_rows_class_metas_and_variables():
    zoo = Table("zoo")
    small = rs.RoughReducer()(zoo)
    assert all(variable is zoo.domain[variable.name] for variable in small.domain.attributes)
    assert len(small.domain.attributes) == 5
    for part in ("ids", "Y", "metas"):
        np.testing.assert_array_equal(getattr(small, part), getattr(zoo, part))


def test_sparse_time_constant_and_empty_columns_just_work():
    iris = Table("iris")
    expected = rs.RoughReducer().find(iris)
    assert rs.RoughReducer().find(iris.to_sparse()).steps == expected.steps
    times = [TimeVariable(variable.name, have_date=True) for variable in iris.domain.attributes]
    domain = Domain([*times, *map(ContinuousVariable, "xy")], iris.domain.class_var)
    values = np.c_[iris.X * 864_000 + 1.6e9, np.ones(150), np.full(150, np.nan)]
    assert rs.RoughReducer().find(Table.from_numpy(domain, values, iris.Y)).names == expected.names


def test_a_radius_that_tells_nothing_apart_gets_a_warning():
    reducer = rs.RoughReducer(granulation=rs.Granulation(radius=100))
    with pytest.warns(rs.RoughSetWarning, match="radius"):
        assert reducer.find(Table("iris")).full_value == pytest.approx(0)


def test_kept_attributes_come_first_and_stay():
    reduct = rs.RoughReducer(keep=["domestic"]).find(Table("zoo"))
    assert reduct.names[0] == "domestic"
    assert reduct.value == pytest.approx(1)
    with pytest.raises(ValueError, match="'wings'"):
        rs.RoughReducer(keep=["wings"]).find(Table("zoo"))


def test_regions_have_an_entry_for_every_row():
    regions = rs.approximate(make([[0], [0], [1], [2]], [0, 1, np.nan, 1], 3))
    assert regions.positive.tolist() == [False, False, False, True]
    assert regions.upper("c0").tolist() == [True, True, False, False]
    assert regions.dependency == pytest.approx(1 / 3)


def test_on_noise_only_reducing_inside_the_folds_scores_near_chance():
    learner, reducer = KNNLearner(), rs.RoughReducer()
    validate, tables = CrossValidation(k=5), [noise(80, 500, seed) for seed in range(3)]
    honest = [CA(validate(table, [rs.ReducedLearner(learner, reducer)])) for table in tables]
    preprocessed = [CA(validate(table, [learner], preprocessor=reducer)) for table in tables]
    leaky = [CA(validate(reducer(table), [learner])) for table in tables]
    assert np.mean(honest) == pytest.approx(0.5, abs=0.08)
    assert np.mean(preprocessed) == pytest.approx(np.mean(honest))
    assert np.mean(leaky) > np.mean(honest) + 0.08


def test_a_suspect_column_may_have_a_direction_or_be_all_that_the_budget_buys():
    random = np.random.default_rng(0)
    values = random.normal(size=(300, 3))
    labels = values[:, 1] + random.normal(size=300) > 0
    values[:, 0] = 5 * labels + random.random(300)
    table = make(values, labels)
    ordered = rs.RoughReducer(granulation=rs.Dominance(gain=["a0", "a1", "a2"]))
    frugal = rs.PredictiveReducer(prices={"a0": 1, "a1": 5, "a2": 5}, budget=2)
    for reducer in (ordered, frugal):
        assert reducer.find(table).summary.startswith("When is 'a0' recorded?")


def test_no_reduct_holds_the_group():
    zoo = recipe.attach(Table("zoo"), recipe.Recipe(groups="legs"))
    assert "legs" not in rs.core_attributes(zoo) + rs.shortest_reduct(zoo).names
