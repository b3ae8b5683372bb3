import pickle
import re

import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, Table
from Orange.data.pandas_compat import table_to_frame
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.estimators import ScorecardClassifier, ScorecardRegressor
from orangecontrib.roughsets.orange.scorecard.study import CardStudy
from orangecontrib.roughsets.preparation.tables import SPECIAL_CODES
from orangecontrib.roughsets.storage import recipe
from tests import kinds
from tests.known_effects import DIRECTIONS, NOISE, PAIR, planted
from tests.made_up import skewed_number, table_of


def meets(row, name, condition):
    """Read a condition as a person would."""
    cell = row[name]
    if np.isnan(cell) or condition in ("missing", "known"):
        return condition == ("missing" if np.isnan(cell) else "known")
    if condition.startswith("exactly"):
        return cell == float(condition.split()[1])
    if f"{cell:g}" in row.domain[name].attributes.get(SPECIAL_CODES, "").split(";"):
        return False
    condition = condition.partition(" but not ")[0]
    if row.domain[name].is_discrete:
        return str(cell) in re.split(", | or ", condition)
    numbers = [float(text.replace(",", "")) for text in re.findall(r"-?\d[\d,.]*", condition)]
    if condition.startswith("below"):
        return cell < numbers[0]
    if condition.endswith("or more"):
        return cell >= numbers[0]
    if "below" in condition:
        return numbers[0] <= cell < numbers[1]
    return numbers[0] <= cell <= numbers[-1]


def by_hand(table, row):
    """Add up a points table, from its text alone."""
    total = table.X[0, :-1].copy()
    met = set()
    for (column, condition), points in zip(table.metas[1:], table.X[1:, :-1], strict=True):
        parts = [(column, condition)]
        if column not in row.domain:
            parts = [part.split(" is ") for part in condition.split(", and ")]
        if condition.startswith("any other"):
            total += points * (column not in met)
            met.discard(column)
        elif all(meets(row, *part) for part in parts):
            total += points
            met.add(column)
    return total


@pytest.mark.parametrize("lines", [30, None])
@pytest.mark.parametrize("name", ["heart_disease", "titanic", "iris", "housing"])
def test_the_printed_lines_add_up_to_the_prediction(name, lines):
    data = Table(name)
    model = rs.ScorecardLearner(lines=lines)(data)
    rows = data[:: len(data) // 12].copy()
    with rows.unlocked():
        rows.X[np.random.default_rng(0).random(rows.X.shape) < 0.1] = np.nan
    table = model.points_table()
    totals = np.array([by_hand(table, row) for row in rows])
    assert len(table) == model.card.n_lines <= (lines or np.inf)
    assert not (table.X[:, :-1] % 1).any()
    np.testing.assert_array_equal(totals.squeeze(), model.totals(rows))
    told = model.text().instructions()
    if name == "housing":
        unit = float(re.search(r"total times ([\d.]+),", told)[1])
        np.testing.assert_allclose((unit * totals[:, 0]).clip(5, 50), model(rows))
        return
    odds = 2 ** (totals / int(re.search(r"(\d+) points", told)[1]))
    if name != "iris":
        odds = np.c_[np.ones(len(odds)), odds]
    np.testing.assert_allclose(odds / odds.sum(axis=1, keepdims=True), model(rows, model.Probs))


def test_the_card_finds_what_was_planted_and_more_lines_predict_better():
    (train, threshold), test = planted(1, n=10_000), planted(1).table
    cards = CardStudy(rs.ScorecardLearner(), train).cards()
    models = [cards.model(rs.ScorecardLearner(lines=lines)) for lines in (10, 30, None)]
    scores = [roc_auc_score(test.Y, model(test, model.Probs)[:, 1]) for model in models]
    assert scores[0] + 0.03 < scores[1] < scores[2]
    assert set(models[1].used_columns()) == {*DIRECTIONS, *PAIR}
    table = models[1].points_table()
    lines = table.metas.tolist()
    above = lines.index(["rate", f"{threshold:g} or more"])
    step = table.X[above, 0] - table.X[above - 1, 0]
    assert step == pytest.approx(20 * 1.5 / np.log(2), rel=0.15)  # 1.5 in log odds was planted
    assert {frozenset(c.split(" and ")) for c, _ in lines if " and " in c} == {frozenset(PAIR)}
    shares = models[1](train, models[1].Probs)[:, 1]
    assert shares.mean() == pytest.approx(train.Y.mean(), abs=0.01)


def test_the_reasons_are_the_points_less_their_mean():
    table = planted(0).table
    model = rs.ScorecardLearner()(table)
    points = model.column_points(table.transform(model.domain).X, 1)
    totals = model.totals(table)
    np.testing.assert_allclose(points.sum(axis=1), totals - totals.mean(), atol=1e-9)


@pytest.mark.parametrize("lines", [20, None])
@pytest.mark.parametrize("decision", ["balanced", "many", "numeric"])
def test_an_order_holds_exactly_even_against_the_rows(decision, lines):
    random = np.random.default_rng(0)
    x = random.normal(size=(1500, 3))
    latent = x[:, 0] + 2 * np.sin(3 * x[:, 0]) - abs(x[:, 1] - 1) + x[:, 0] * x[:, 2] - x[:, 2]
    table = kinds.table_from(kinds.Rows(x, latent + random.normal(size=1500)), decision)
    table = recipe.attach(table, recipe.Recipe(gain=("x0", "x1"), cost=("x2",)))
    model = rs.ScorecardLearner(lines=lines)(table)
    better = x + random.exponential(0.3, x.shape) * [1, 1, -1] * (random.random(x.shape) < 0.5)
    before, after = table, Table.from_numpy(table.domain, better, table.Y)
    assert (model(after) >= model(before)).all() and (model(after) > model(before)).any()
    if decision != "numeric":
        at_most = [model(rows, model.Probs).cumsum(axis=1) for rows in (before, after)]
        assert (at_most[1] <= at_most[0] + 1e-12).all()


@pytest.mark.parametrize("lines", [30, None])
def test_the_columns_are_the_reducers_and_the_cuts_the_users(lines):
    reducer = rs.PredictiveReducer(size=3, keep=["debt"], never=["rate"])
    granulation = rs.Granulation(learned=True, cuts={"debt": (-0.333, 0.777)})
    table = planted(0).table
    model = rs.ScorecardLearner(reducer, lines=lines, granulation=granulation)(table)
    assert set(model.used_columns()) == set(reducer.find(table).names)
    conditions = [text for name, text in model.points_table().metas if name == "debt"]
    assert conditions == ["below -0.333", "-0.333 to below 0.777", "0.777 or more"]


def test_one_radius_for_all_columns_sets_no_cuts():
    table = Table("housing")
    plain = rs.ScorecardLearner(lines=12)(table)
    carried = recipe.attach(table, recipe.Recipe(granulation=rs.Granulation()))
    np.testing.assert_array_equal(rs.ScorecardLearner(lines=12)(carried)(table), plain(table))


def test_a_new_category_gets_no_points_and_a_missing_cell_its_line():
    random = np.random.default_rng(0)
    x = np.where(random.random(900) < 0.2, np.nan, random.integers(2, size=900))
    y = random.random(900) < np.where(np.isnan(x), 0.8, 0.1 + 0.2 * x)
    model = rs.ScorecardLearner()(table_of(x[:, None], y, categorical=[0]))
    wider = Domain([DiscreteVariable("x0", ("new", "a"))])
    with pytest.warns(rs.RoughSetWarning, match="never seen"):
        new, missing = model.totals(Table.from_numpy(wider, np.array([[0], [np.nan]])))
    assert new == model.card.start[0] < 0 < missing


@pytest.mark.parametrize("lines", [30, None])
def test_noise_gets_no_lines(lines):
    table = planted(2).table
    noise = table.transform(Domain([table.domain[name] for name in NOISE], table.domain.class_var))
    model = rs.ScorecardLearner(lines=lines)(noise)
    assert model.used_columns() == () and "no column predicts" in model.text().summary()
    assert model(noise, model.Probs)[:, 1] == pytest.approx(noise.Y.mean(), abs=0.01)


def test_columns_that_only_tell_the_group_get_no_lines():
    rows = kinds.patients(60, np.random.default_rng(0), 600, 0)
    assert rs.ScorecardLearner()(kinds.table_from(rows._replace(groups=None))).used_columns()
    assert rs.ScorecardLearner()(kinds.table_from(rows)).used_columns() == ()


def test_rows_entered_twice_prove_nothing():
    assert rs.ScorecardLearner()(kinds.table("twice", signal=False)).used_columns() == ()


def test_rows_entered_often_count_as_common():
    x = np.random.default_rng(0).normal(size=(1000, 2))
    table = table_of(x, x[:, 0] + np.random.default_rng(1).logistic(size=1000) > 2.5)
    oversampled = table[np.repeat(np.arange(1000), np.where(table.Y, 4, 1))]
    model = rs.ScorecardLearner()(oversampled)
    shares = model(oversampled, model.Probs)[:, 1]
    assert shares.mean() == pytest.approx(oversampled.Y.mean(), abs=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_plain_trends_get_no_zigzag_and_no_pair(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(1500, 8))
    model = rs.ScorecardLearner()(table_of(x, x[:, 0] - x[:, 1] + random.logistic(size=1500) > 1))
    table = model.points_table()
    names = table.get_column("Column")
    assert not any(" and " in name for name in names)
    assert (np.diff(table.X[names == "x0", 0]) > 0).all()
    assert (np.diff(table.X[names == "x1", 0]) < 0).all()


def test_one_far_decision_does_not_take_the_card():
    table, _ = skewed_number(np.random.default_rng(0))
    assert {"x0", "x1"} <= set(rs.ScorecardLearner()(table).used_columns())


def test_a_rare_flag_keeps_its_full_worth():
    random = np.random.default_rng(0)
    x = np.c_[np.arange(2000) < 14, random.normal(size=2000)]
    table = table_of(x, 100 + 1000 * x[:, 0] + 10 * x[:, 1] + random.normal(size=2000))
    assert rs.ScorecardLearner()(table)(table)[:14].mean() == pytest.approx(1100, rel=0.02)


def test_the_order_of_rows_and_columns_changes_nothing():
    table = Table("heart_disease")
    turned = table[::-1].transform(Domain(table.domain.attributes[::-1], table.domain.class_var))
    first, second = (rs.ScorecardLearner()(data).points_table() for data in (table, turned))
    assert first.metas.tolist() == second.metas.tolist()
    np.testing.assert_array_equal(first.X, second.X)


def test_the_target_turns_the_points_and_a_saved_model_predicts_alike():
    table = Table("titanic")
    rarer, other = (rs.ScorecardLearner(target=target)(table) for target in (None, "no"))
    np.testing.assert_array_equal(other.totals(table), -rarer.totals(table))
    saved = pickle.dumps(other)
    assert b"roughsets.core" not in saved
    np.testing.assert_allclose(pickle.loads(saved)(table, other.Probs), rarer(table, rarer.Probs))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lines": 4}, "at least 5"),
        ({"target": "maybe"}, "No row has the class 'maybe'"),
        ({"order": rs.Dominance(gain="fare")}, "no attribute 'fare'"),
        ({"reducer": "all"}, "PredictiveReducer"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        rs.ScorecardLearner(**settings)(Table("titanic"))


def test_the_price_of_brevity_is_measured_on_unseen_rows():
    short = rs.ScorecardLearner(lines=6)
    study = CardStudy(short, planted(0, n=1500).table)
    brevity = study.brevity([6, 50])
    assert brevity.is_behind[6] and study.check(short).beats_guessing
    assert 0.55 < brevity.scores[6] < brevity.scores[50] - 0.1 < 0.75
    noise = rs.check_scorecard(kinds.table("plain", signal=False))
    assert "does not clearly beat guessing" in noise.verdict()


@parametrize_with_checks([ScorecardClassifier(lines=12), ScorecardRegressor(lines=12)])
def test_scikit_learns_own_checks(estimator, check):
    name = check.func.__name__
    if name.startswith(("check_sample_weight_equivalence", "check_sample_weights_invariance")):
        pytest.skip("A weight says how much a row matters, and is no count of rows.")
    check(estimator)


def test_a_frame_gives_the_tables_card():
    table = Table("heart_disease")
    frame = table_to_frame(table)
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    classifier, model = ScorecardClassifier().fit(X, y), rs.ScorecardLearner()(table)
    np.testing.assert_allclose(classifier.predict_proba(X), model(table, model.Probs))
    lines = classifier.points_table()[["Column", "Condition"]].to_numpy()
    assert lines.tolist() == model.points_table().metas.tolist()


def test_a_reducer_of_its_own_is_obeyed_on_a_reduced_table():
    reduced = recipe.attach(Table("iris"), recipe.Recipe(reduced=True))
    reducer = rs.PredictiveReducer(never=["petal length", "petal width"])
    used = rs.ScorecardLearner(reducer)(reduced).used_columns()
    assert set(used) == set(reducer.find(reduced).names)
