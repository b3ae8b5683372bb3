"""What-ifs that can be done: within limits, with linked columns, and exact under a scorecard."""

import pickle
from itertools import product

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner, SklTreeLearner
from Orange.data import Table
from scipy.special import expit

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.explanation.linked import find_linked
from orangecontrib.roughsets.orange.explanation.changes import IMPOSSIBLE, NOT_NEEDED
from orangecontrib.roughsets.preparation.tables import SPECIAL_CODES
from tests.brute_force import cost_of, least_cost, small_table
from tests.made_up import table_of


def changes(table):
    return table.get_column("Change")


@pytest.mark.parametrize(
    ("kind", "target", "limits"),
    [
        ("classes", None, {}),
        ("classes", "no", {"x0": "up", "x1": (1, 4), "x3": ["a", "b"]}),
        ("pair", None, {"x2": (None, 4, "down")}),
        ("three classes", None, {"x0": (2, 3), "x1": (2, 3), "x3": ["b"]}),
        ("three classes", "c", {"x1": "down"}),
        ("number", 2.0, {"x0": (2, 3)}),
    ],
)
def test_under_a_scorecard_the_change_is_as_small_as_brute_force_finds(kind, target, limits):
    table = small_table(kind, np.random.default_rng(0))
    model = rs.ScorecardLearner(lines=None if kind == "pair" else 30)(table)
    assert kind != "pair" or any(len(term.ranges) == 2 for term in model.card.terms)
    rows = table[:40]
    changed = rs.what_if(rows, model, target=target, limits=limits)
    least = least_cost(rows, model, table, target, limits)
    found = np.where(changes(changed) == IMPOSSIBLE, np.inf, cost_of(rows.X, changed.X, table))
    np.testing.assert_allclose(found, least)
    assert (least >= 2).any() and ((changes(changed) == NOT_NEEDED) == (least == 0)).all()


@pytest.mark.parametrize("learner", [LogisticRegressionLearner(), rs.ScorecardLearner()])
def test_limits_hold_under_any_model(learner):
    heart = Table("heart_disease")
    limits = {"max HR": (100, 160), "ST by exercise": "up", "thal": ["normal", "fixed defect"]}
    rows = heart[~np.isnan(heart.X).any(axis=1)][::3]
    model = learner(heart)
    changed = rs.what_if(rows, model, limits=limits, fixed="major vessels colored")
    moved = {
        name: changed.get_column(name)[changed.get_column(name) != rows.get_column(name)]
        for name in (*limits, "major vessels colored")
    }
    assert ((moved["max HR"] >= 100) & (moved["max HR"] <= 160)).all()
    assert (changed.get_column("ST by exercise") >= rows.get_column("ST by exercise")).all()
    assert heart.domain["thal"].values.index("reversable defect") not in moved["thal"]
    assert not len(moved["major vessels colored"]) and len(moved["ST by exercise"])
    assert np.mean(model(changed) != model(rows)) > 0.7


def roofs(n=600):
    """x0 to x3 are one category, of which only the last value matters."""
    random = np.random.default_rng(0)
    x = np.c_[np.eye(4)[random.integers(4, size=n)], random.normal(size=n)]
    return table_of(x, random.random(n) < expit(-2 + 5 * x[:, 3] + 0.5 * x[:, 4]))


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize(
    "learner", [rs.ScorecardLearner(), rs.ReducedLearner(SklTreeLearner(max_depth=2))]
)
def test_the_columns_of_one_category_move_together_even_if_the_model_reads_one(learner, is_saved):
    table = roofs()
    model = pickle.loads(pickle.dumps(learner(table))) if is_saved else learner(table)
    changed = rs.what_if(table[:60], model, fixed="x0")
    assert (changed.X[:, :4].sum(axis=1) == 1).all() and (changed.X[:, 0] == table.X[:60, 0]).all()
    is_free = table.X[:60, 0] == 0
    assert (model(changed) != model(table[:60]))[is_free].all()


def test_every_proposal_on_the_posted_table_has_one_roof(reference):
    table = rs.decision_table(rs.read_table(reference.sample("exported/one-hot-what-if")))
    roof = ["roof_slate", "roof_tile", "roof_tin", "roof_thatch"]
    for learner in (rs.ScorecardLearner(), LogisticRegressionLearner()):
        model = learner(table)
        changed = rs.what_if(table, model)
        assert (sum(map(changed.get_column, roof)) == 1).all()
        assert (model(changed) != model(table)).all()


def linked(x, is_numeric=False):
    found = find_linked(x.astype(float), np.full(x.shape[1], is_numeric), np.arange(len(x)))
    return [each.columns for each in found]


def test_links_are_found_where_the_cells_prove_them():
    random = np.random.default_rng(0)
    noise = random.integers(2, size=(800, 1))
    city, age = random.integers(40, size=800), random.integers(20, 70, 800)
    assert linked(np.c_[noise, np.eye(40)[city]]) == [tuple(range(1, 41))]
    assert linked(np.c_[np.eye(4)[city % 4][:, 1:], noise]) == [(0, 1, 2)]
    assert linked(np.c_[city, noise, city % 3]) == [(0, 2)]
    assert linked(np.c_[age, age // 20, noise], is_numeric=True) == [(0, 1)]
    services = np.where(city[:, None] < 9, 2, random.integers(2, size=(800, 3)))
    assert linked(np.c_[services, noise]) == [(0, 1, 2)]


def test_no_link_is_found_among_independent_or_merely_steady_columns():
    n_false = 0
    for random in map(np.random.default_rng, range(30)):
        flags = random.random((300, 60)) < random.choice([0.005, 0.03, 0.3], 60)
        n_false += bool(linked(np.c_[flags, random.geometric(0.4, (300, 10))]))
    assert n_false <= 1
    people = np.c_[random.normal(size=(60, 2)), random.integers(2, size=60)].repeat(10, axis=0)
    assert not linked(people, is_numeric=True)


def test_columns_that_the_user_links_take_the_values_of_a_real_row():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 1)) + 0.2 * random.normal(size=(300, 2))
    table = table_of(x, x[:, 0] > 0)
    changed = rs.what_if(table[:20], LogisticRegressionLearner()(table), together=[["x0", "x1"]])
    assert (x[:20] != changed.X).all() and set(map(tuple, changed.X)) <= set(map(tuple, x))


@pytest.mark.parametrize("learner", [rs.ScorecardLearner(), SklTreeLearner(max_depth=3)])
def test_a_special_code_is_never_proposed_nor_called_high(learner):
    random = np.random.default_rng(0)
    x = random.integers(0, 50, (600, 1)).astype(float)
    x[:100] = 9999
    table = table_of(x, (x[:, 0] > 100) | (x[:, 0] < 5))
    table.domain["x0"].attributes[SPECIAL_CODES] = "9999"
    model = learner(table)
    assert str(rs.explain(table[:1], model)[0]["Reason 1"]) == "x0 is 9999"
    middling = table[(x[:, 0] > 30) & (x[:, 0] < 100)]
    assert (rs.what_if(middling, model).X == 4).all()
    assert (rs.what_if(middling, model, limits={"x0": "up"}).X == middling.X).all()


def test_what_is_said_of_a_tick_all_question_holds_for_its_answers(tmp_path):
    ways = [*product(["Bus", ""], ["Bike", ""], ["Walk", ""])][:-1] * 30
    lines = [f'"{", ".join(filter(None, own))}",{"yes" if own[1] else "no"}' for own in ways]
    (tmp_path / "ways.csv").write_text("\n".join(["travel,fit", *lines]))
    table = rs.decision_table(rs.read_table(tmp_path / "ways.csv"))
    model, rows = rs.ScorecardLearner()(table), table[:7]
    assert all("Bike" in text for text in changes(rs.what_if(rows, model)))
    assert set(changes(rs.what_if(rows, model, fixed="travel"))) == {IMPOSSIBLE}
    only_more = changes(rs.what_if(rows, model, limits={"travel": "up"}))
    assert [text == IMPOSSIBLE for text in only_more] == [bool(own[1]) for own in ways[:7]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"limits": {"agee": "up"}}, "no column 'agee'"),
        ({"limits": {"age": "higher"}}, "Give 'up', 'down' or"),
        ({"limits": {"age": (60, 40)}}, "Swap them"),
        ({"limits": {"thal": ["fine"]}}, "Choose one of"),
        ({"limits": ["age"]}, "limits is"),
        ({"together": ["age", "thal"]}, "lists of columns"),
    ],
)
def test_bad_limits_name_their_cause(settings, cause):
    heart = Table("heart_disease")
    with pytest.raises(ValueError, match=cause):
        rs.what_if(heart[:1], LogisticRegressionLearner()(heart), **settings)
