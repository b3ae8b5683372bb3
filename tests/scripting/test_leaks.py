"""One test for leaks, asked wherever a column is used, and a door that stops their models."""

import warnings

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.orange.leaks import answered, leaks_in
from tests.made_up import table_of

LEAKS = {
    "perfect": lambda bad, draw, amount: 1.0 * bad,
    "flipped": lambda bad, draw, amount: 1.0 * (bad ^ (draw < 0.04)),
    "positive": lambda bad, draw, amount: amount * (draw < np.where(bad, 0.85, 0.01)),
    "filled in": lambda bad, draw, amount: np.where(bad & (draw < 0.4), amount, np.nan),
    "left empty": lambda bad, draw, amount: np.where(bad & (draw < 0.4), np.nan, amount),
    "one status": lambda bad, draw, amount: np.where(bad & (draw < 0.5), 2, amount > 100),
}
TWINS = {
    "strong": lambda bad, draw, amount: amount + 25 * bad,
    "often positive": lambda bad, draw, amount: amount * (draw < np.where(bad, 0.6, 0.2)),
    "often filled in": lambda bad, draw, amount: np.where(draw < 0.1 + 0.3 * bad, amount, np.nan),
    "rare flag": lambda bad, draw, amount: 1.0 * (bad & (draw < 0.05)),
}


def loans(kind, n=1000, seed=0, is_settled=True):
    """Before a loan is settled, its last column is as that of a good loan."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(n, 2))
    bad = values.sum(axis=1) * 0.7 + random.logistic(size=n) > 1.3
    cells = (LEAKS | TWINS)[kind](bad & is_settled, random.random(n), random.normal(100, 20, n))
    is_category = kind in ("perfect", "flipped", "one status")
    last = DiscreteVariable("fees", list("abc")) if is_category else ContinuousVariable("fees")
    attributes = [ContinuousVariable("debt"), ContinuousVariable("age"), last]
    domain = Domain(attributes, DiscreteVariable("loan", ("good", "bad")))
    return Table.from_numpy(domain, np.c_[values, cells], bad.astype(float))


@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_named_with_the_score_without_it(kind):
    (leak,) = leaks_in(loans(kind))
    assert leak.column == "fees" and 0.68 < leak.others < 0.78


@pytest.mark.parametrize("kind", TWINS)
def test_an_honest_twin_is_not(kind):
    assert leaks_in(loans(kind)) == ()


@pytest.mark.parametrize("name", ["iris", "zoo", "housing", "titanic", "heart_disease"])
def test_honest_tables_are_not(name):
    assert leaks_in(Table(name)) == ()


def test_noise_is_not_also_in_copied_rows_or_in_many_columns():
    random = np.random.default_rng(0)
    few = table_of(random.normal(size=(30, 50)), random.random(30) < 0.5)
    wide = table_of(random.normal(size=(40, 500)), random.random(40) < 0.5)
    assert leaks_in(few[np.arange(1500) // 50]) == leaks_in(wide) == ()


def test_a_numeric_decision_leaks_by_its_logarithm_and_by_its_ranges():
    random = np.random.default_rng(0)
    amounts, noise = random.lognormal(size=1000), random.normal(size=1000)
    attributes = list(map(ContinuousVariable, ["log", "is large", "honest"]))
    values = np.c_[np.log(amounts), amounts > 1, np.log(amounts) + noise]
    table = Table.from_numpy(Domain(attributes, ContinuousVariable("amount")), values, amounts)
    assert [leak.column for leak in leaks_in(table)] == ["log", "is large"]


@pytest.mark.parametrize(
    "use",
    [
        rs.ScorecardLearner(),
        rs.RoughRulesLearner(),
        rs.ReductEnsembleLearner(diversity="random", n_members=2),
        rs.NeighborhoodLearner(),
        rs.ReducedLearner(),
        rs.RoughReducer().find,
        rs.PredictiveReducer().find,
    ],
)
def test_the_question_is_asked_wherever_the_column_is_used_until_it_is_answered(use):
    table = loans("flipped", 300)
    with pytest.warns(rs.RoughSetWarning, match="When is 'fees' recorded.*without it.*reach 0.7"):
        use(table)
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        use(answered(table, (), ["fees"]))
    assert not [one for one in heard if "recorded" in str(one.message)]


def test_the_question_leads_the_answer():
    assert rs.RoughReducer().find(loans("perfect", 300)).summary.startswith("When is 'fees'")


@pytest.mark.parametrize("kind", LEAKS)
def test_the_door_stops_a_model_that_was_trained_on_a_leak(kind):
    model = rs.ScorecardLearner()(loans(kind))
    assert len(model(loans(kind, 300, seed=1))) == 300
    with pytest.raises(ValueError, match="'fees' all but gave the decision away"):
        model(loans(kind, 300, seed=1, is_settled=False))


def test_the_rows_that_have_the_telling_value_are_a_segment():
    table = loans("positive")
    assert rs.ScorecardLearner()(table)(table[table.X[:, 2] > 0]).all()
