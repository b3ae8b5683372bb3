from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table
from Orange.data.pandas_compat import table_to_frame
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.estimators import (
    NeighborhoodClassifier,
    NeighborhoodRegressor,
    PredictiveSelector,
    RoughSetSelector,
    ScorecardClassifier,
    ScorecardRegressor,
)


@pytest.fixture(scope="module")
def heart():
    table = Table("heart_disease")
    frame = table_to_frame(table)
    return table, frame.iloc[:, :-1], frame.iloc[:, -1]


@pytest.mark.filterwarnings("ignore::orangecontrib.roughsets.RoughSetWarning")
@pytest.mark.parametrize(
    "kind", [RoughSetSelector, NeighborhoodClassifier, PredictiveSelector, NeighborhoodRegressor]
)
def test_scikit_learns_own_checks(kind):
    check_estimator(kind())


def test_the_predictive_selector_gives_what_the_reducer_gives(heart):
    table, X, y = heart
    selector = PredictiveSelector(size=3, never=["thal"]).fit(X, y)
    names = rs.PredictiveReducer(size=3, never=["thal"]).find(table).names
    assert set(selector.transform(X).columns) == set(names)


def test_a_frame_gives_what_the_table_gives(heart):
    table, X, y = heart
    selector = RoughSetSelector(max_attributes=5).fit(X, y)
    names = rs.RoughReducer(max_attributes=5).find(table).names
    assert selector.reduct_.names == names
    assert set(selector.transform(X).columns) == set(selector.get_feature_names_out()) == set(names)
    model = rs.NeighborhoodLearner(granulation=rs.Granulation())(table[::2])
    classifier = NeighborhoodClassifier().fit(X[::2], y[::2])
    np.testing.assert_allclose(classifier.predict_proba(X), model(table, model.Probs))


def test_a_grid_search_over_a_pipeline(heart):
    _, X, y = heart
    grid = {
        "roughsetselector__max_attributes": [1, 3],
        "neighborhoodclassifier__granulation": [rs.Granulation(radius=r) for r in (0.5, 1)],
    }
    pipeline = make_pipeline(RoughSetSelector(), NeighborhoodClassifier())
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y)
    assert search.best_score_ > 0.72
    assert len(set(search.cv_results_["mean_test_score"])) > 1


@pytest.mark.parametrize("kind", [RoughSetSelector, NeighborhoodClassifier])
def test_fit_warns_as_scripts_do_and_of_nothing_else(heart, kind):
    _, X, y = heart
    with pytest.warns(rs.RoughSetWarning, match="no attribute 'aeg'|stand alone") as caught:
        kind(granulation=rs.Granulation(radii={"aeg": 2})).fit(X, y)
    assert {(w.category, w.filename) for w in caught} == {(rs.RoughSetWarning, __file__)}
    assert "'aeg'" in str(caught[0].message)


@pytest.mark.parametrize("kind", [RoughSetSelector, NeighborhoodClassifier])
def test_columns_of_one_name_are_refused(heart, kind):
    _, X, y = heart
    with pytest.raises(ValueError, match="Several columns are called 'age'"):
        kind().fit(X.rename(columns={"gender": "age"}), y)


def test_one_weight_stands_for_every_row(heart):
    _, X, y = heart
    one, each = (NeighborhoodClassifier().fit(X, y, w) for w in (3, np.full(len(y), 3)))
    assert np.array_equal(one.predict_proba(X), each.predict_proba(X))
    assert not np.allclose(one.predict_proba(X), each.fit(X, y).predict_proba(X))


@pytest.mark.parametrize(
    "convert",
    [
        lambda days: days,
        lambda days: days.dt.tz_localize("Europe/Paris", nonexistent="shift_forward"),
        lambda days: days.dt.date,
        lambda days: days.dt.to_period("D"),
        lambda days: days - days.min(),
    ],
    ids=["datetime", "with a zone", "date objects", "period", "duration"],
)
def test_dates_are_numbers(convert):
    random = np.random.default_rng(0)
    y = random.permutation(300) * 1.5
    days = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(y * 2, "D"))
    days[0] = pd.NaT
    X = pd.DataFrame({"day": convert(days), "noise": random.normal(size=300)})
    assert NeighborhoodRegressor().fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.99
    kept = RoughSetSelector(max_attributes=1).fit(X, y > 200).transform(X)
    pd.testing.assert_frame_equal(kept, X[["day"]])


def test_a_row_without_a_group_is_on_its_own(heart):
    _, X, y = heart
    named = [f"p{row // 3:03}" for row in range(len(y))]
    missing = named[:-3] + [None, np.nan, pd.NA]
    alone = named[:-3] + ["x", "y", "z"]
    first, second = (PredictiveSelector().fit(X, y, groups).reduct_ for groups in (missing, alone))
    assert (first.names, first.curve) == (second.names, second.curve)


def test_a_single_group_is_refused(heart):
    _, X, y = heart
    with pytest.raises(ValueError, match="All rows are in one group, 'ward A'"):
        PredictiveSelector().fit(X, y, ["ward A"] * len(y))


def test_under_an_order_a_better_row_never_gets_a_worse_class():
    random = np.random.default_rng(0)
    X = random.normal(size=(60, 2))
    y = np.digitize(X.sum(axis=1) + 2 * random.normal(size=60), [-1.5, 0, 1.5])
    classifier = NeighborhoodClassifier(granulation=rs.Dominance(gain=["x0", "x1"])).fit(X, y)
    better = X + random.exponential(0.3, X.shape)
    assert (classifier.predict(better) >= classifier.predict(X)).all()


@pytest.mark.parametrize(
    "estimator",
    [
        ScorecardClassifier(order=rs.Dominance(gain="size")),
        NeighborhoodClassifier(granulation=rs.Dominance(gain="size")),
        RoughSetSelector(granulation=rs.Dominance(gain="size")),
    ],
)
def test_a_scale_that_sorting_shuffles_is_named(estimator):
    X = pd.DataFrame({"size": ["small", "medium", "huge", "large"] * 10})
    with pytest.warns(rs.RoughSetWarning) as caught:
        estimator.fit(X, ["low", "medium", "high", "high"] * 10)
    said = " ".join(str(warning.message) for warning in caught)
    assert "'y' are taken in the order 'high', 'low'" in said and "'size' are taken" in said


@pytest.mark.parametrize("convert", [float, Decimal])
def test_fractions_that_come_as_objects_are_numbers(convert):
    y = np.random.default_rng(0).normal(size=300)
    X = pd.DataFrame({"amount": pd.Series([None, *map(convert, y[1:])], dtype=object)})
    assert ScorecardRegressor().fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.8


def test_a_regressor_refuses_text():
    with pytest.raises(ValueError, match="use a classifier"):
        ScorecardRegressor().fit([[0], [1]], ["no", "yes"])


def test_a_card_writes_date_objects_as_dates():
    days = pd.Series(pd.date_range("2021-01-01", periods=200))
    card = ScorecardClassifier().fit(pd.DataFrame({"day": days.dt.date}), days >= "2021-03-01")
    assert card.points_table()["Condition"][1].startswith("before 2021-0")
