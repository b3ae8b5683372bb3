"""Prediction's defaults on the tables that offices have: large, repeated, grouped and drifting."""

from dataclasses import replace

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

import orangecontrib.roughsets as rs
from benchmarks import uncut
from benchmarks.common import Tables
from orangecontrib.roughsets.core.predictive.settings import PredictionSettings
from orangecontrib.roughsets.core.predictive.table import SearchTable
from orangecontrib.roughsets.core.runtime.threads import Threads
from orangecontrib.roughsets.preparation.tables import system_of
from tests import kinds, made_up


def rng(seed=0):
    return np.random.default_rng(seed)


def find(table, **settings):
    return rs.PredictiveReducer(**settings).find(table)


def names(*columns):
    return {f"x{column}" for column in columns}


@pytest.fixture(scope="module")
def office():
    return made_up.office(rng(), n=100_000)[0]


def test_a_postcode_a_rare_flag_and_weak_columns_are_told_from_noise(office):
    found = find(office)
    assert names(0, 1, 2, 3) <= set(found.names) and found.rows_used == 100_000
    assert {name for name in found.order if found.verdicts[name] == "drop"} == names(*range(8, 19))


def test_clear_columns_are_settled_on_a_sample_and_a_rare_flag_waits_for_more_rows(office):
    found, plain = find(office), find(office, three_way=False)
    first = found.rounds[0]
    assert found.round_rows[0] < 20_000 and set(plain.round_rows) == {100_000}
    assert {0, 1} <= set(first.accepted) and not set(range(4)) & set(first.rejected)
    assert names(0, 1, 2, 3) <= set(plain.names) <= names(*range(8))


@pytest.mark.parametrize("make", [made_up.pair, made_up.parity, made_up.friedman])
def test_columns_that_matter_together_are_found_in_many_rows(make):
    table, true = make(rng(), n=4000)
    found = find(table)
    groups = [{name, *twins} for name, twins in found.twins.items()]
    assert sorted(groups, key=min) == sorted(true, key=min)


def test_many_rows_keep_a_second_twin_only_if_they_clearly_miss_it():
    """Three signals decide. In some tables a second measurement of one gains half a point."""
    sizes = []
    for random in map(np.random.default_rng, range(6)):
        table, true = made_up.sensors(random, n=4000)
        found = find(table)
        assert set(found.names).union(*found.twins.values()) == set().union(*true)
        assert all(twins.intersection(found.names) for twins in true)
        sizes.append(len(found.names))
    assert np.mean(sizes) <= 4 and min(sizes) == 3


def test_customers_on_twenty_tariffs_are_no_copies():
    random = rng()
    tariffs = random.integers(20, size=1000)
    x = np.c_[tariffs, random.random((20, 2))[tariffs]]
    churn = (tariffs % 3 == 0) ^ (random.random(1000) < 0.05)
    found = find(made_up.table_of(x, churn, [0]))
    assert found.predicts and max(point.score for point in found.curve.values()) > 0.7


@pytest.mark.parametrize("n_groups", [2, 10])
def test_a_pair_shows_inside_a_few_groups(n_groups):
    table = made_up.pair(rng())[0]
    x = np.c_[table.X[:, :8], np.arange(400) % n_groups]
    found = find(made_up.table_of(x, table.Y > 0), groups="x8")
    assert found.predicts and set(found.names) == names(0, 1)


def test_a_few_groups_with_one_decision_each_are_too_few_to_tell():
    groups = np.arange(300) % 4
    x = np.c_[rng().normal(size=(4, 3))[groups] + rng().normal(size=(300, 3)) / 9, groups]
    found = find(made_up.table_of(x, groups < 2), groups="x3")
    assert found.predicts is None and "4 groups" in found.summary
    assert len(found.names) == 3 and set(found.verdicts.values()) == {"keep"}


@pytest.mark.parametrize("n_rows", [900, 3000])
def test_of_300_classes_the_deciding_column_is_kept_alone(n_rows):
    random = rng()
    classes = np.arange(n_rows) % 300
    x = np.c_[random.normal(size=(n_rows, 5)), classes + random.random(n_rows) / 2]
    domain = Domain(
        [ContinuousVariable(f"x{i}") for i in range(6)],
        DiscreteVariable("y", [f"c{i}" for i in range(300)]),
    )
    assert find(Table.from_numpy(domain, x, classes)).names == ("x5",)


def test_six_rows_are_too_few_to_test_and_get_the_exact_answer():
    x = np.array([[0, 1, 1], [1, 0, 1], [1, 1, 2], [0, 1, 0], [1, 0, 0], [0, 0, 2]])
    table = made_up.table_of(x, np.array([1, 1, 1, 0, 0, 1]) > 0, [0, 1, 2])
    found = find(table)
    assert found.predicts is None and "too few to test" in found.summary
    assert found.names == rs.RoughReducer().find(table).names == ("x2",)


def test_the_exact_answer_of_a_tiny_table_goes_by_the_users_cuts():
    x = np.array([[1, 0], [2, 0], [3, 1], [10, 1], [11, 0], [12, 0]])
    table = made_up.table_of(x, x[:, 0] > 5)
    assert find(table).names == ("x0",)
    assert find(table, granulation=rs.Granulation(cuts={"x0": [2.5]})).names == ("x0", "x1")


@pytest.mark.parametrize("decision", ["balanced", "numeric"])
def test_a_signal_that_died_halfway_is_dropped(decision):
    found = find(kinds.table("dying", decision, signal=True))
    assert found.names == ("x0",) and found.verdicts["x1"] == "drop"
    assert "later half" in found.reasons["x1"]


def test_random_walks_seldom_predict():
    tables = (kinds.table("walks", "numeric", signal=False, seed=seed) for seed in range(10))
    assert sum(bool(find(table).predicts) for table in tables) <= 1


def test_a_grade_and_the_rate_that_it_sets_are_twins():
    random = rng()
    grades = random.integers(35, size=2000)
    rates = 5 + random.permutation(35)[grades] / 2 + random.normal(size=2000) / 5
    slightly_alike = rates / 25 + random.normal(size=2000)
    x = np.c_[grades, rates, slightly_alike]
    found = find(made_up.table_of(x, random.logistic(size=2000) < rates / 3 - 5, [0]))
    (kept,) = found.names
    assert {kept, *found.twins[kept]} == names(0, 1)


@pytest.mark.parametrize("make", [lambda: Table("heart_disease"), lambda: made_up.loans(rng())[0]])
def test_the_order_of_rows_and_columns_changes_nothing(make):
    table = make()
    mixed = Domain(list(rng().permutation(table.domain.attributes)), table.domain.class_var)
    found, other = find(table), find(table.transform(mixed)[rng().permutation(len(table))])
    assert (found.order, found.verdicts) == (other.order, other.verdicts)
    assert found.toss_ups == other.toss_ups and found.names[0] not in found.toss_ups

    verdicts = [found.verdicts[name] for name in found.order]
    assert verdicts == sorted(verdicts, key=("keep", "replaceable", "drop").index)
    shares = [found.importances[name] for name in found.names]
    assert shares == sorted(shares, reverse=True)


@pytest.mark.parametrize("n_rows", [300, 1500])
def test_cuts_and_an_order_bind_the_search(n_rows):
    random = rng()
    x = random.normal(size=(n_rows, 4))
    table = made_up.table_of(x, x[:, 0] ** 2 + x[:, 1] + random.normal(size=n_rows) / 2)
    assert set(find(table).names) == names(0, 1)
    halved = rs.Granulation(learned=True, cuts={"x0": [0]})
    assert find(table, granulation=halved).names == ("x1",)
    declared = rs.decision_table(table, good="high")
    assert find(declared, granulation=rs.Dominance(cost="x1")).names == ("x0",)


def test_one_set_serves_several_decisions():
    random = rng()
    x = random.normal(size=(600, 8))
    y = np.c_[x[:, 0] + x[:, 1], 1000 * x[:, 2], x[:, 3]] + random.normal(size=(600, 3)) / 3
    y[:, 2] = y[:, 2] > 0
    y[::7, 0] = np.nan
    decisions = [*map(ContinuousVariable, ("sum", "large")), DiscreteVariable("sign", ("-", "+"))]
    domain = Domain([ContinuousVariable(f"x{i}") for i in range(8)], decisions)
    table = Table.from_numpy(domain, x, y)
    found = find(table)
    assert found.serves == {"x0": ("sum",), "x1": ("sum",), "x2": ("large",), "x3": ("sign",)}
    assert max(found.losses.values()) < 0.03
    fewer = find(table, size=3)
    assert fewer.losses["sum"] > 0.3 and fewer.losses["large"] < 0.03


def test_a_noise_column_that_trees_happened_to_use_is_not_kept():
    random = rng()
    x = random.normal(size=(1500, 3))
    is_bad = x[:, 0] + 1.5 * random.normal(size=1500) > 2.8
    assert find(made_up.table_of(x, is_bad)).names == ("x0",)


@pytest.mark.parametrize("is_rare", [False, True])
def test_what_cannot_be_told_is_not_dropped(is_rare):
    """A dozen rows of measurements that decide, and three cases of a class among noise."""
    table = Table("iris")[::12]
    if is_rare:
        table = made_up.table_of(np.random.default_rng(1).normal(size=(53, 4)), np.arange(53) > 49)
    found = find(table)
    assert found.predicts is None and found.summary.endswith("No column is dropped.")
    assert len(rs.PredictiveReducer()(table).domain.attributes) == 4
    assert set(find(table, never=found.names[:1]).names) == set(found.names[1:])
    assert len(find(table, size=2).names) == 2
    priced = find(table, prices=rs.Prices(dict.fromkeys(found.names, 2)), budget=7)
    assert len(priced.names) == 3 and priced.price == 6


def test_columns_that_share_one_value_are_no_near_copies():
    random = rng()
    has_none = random.random(4000) < 0.3
    x = np.where(has_none[:, None], 2, random.integers(2, size=(4000, 3)))
    x = np.c_[x, np.where(random.random(4000) < 0.01, 0, x[:, 0])]
    leaves = random.random(4000) < np.array([0.4, 0.33, 0.05])[x[:, 0]]
    found = find(made_up.table_of(x, leaves, [0, 1, 2, 3]), keep=["x0"])
    assert [name for name in found.order if "copy" in found.reasons[name]] == ["x3"]
    assert found.reasons["x1"].startswith("Can stand in for 'x0'")


def test_a_decision_that_moves_with_the_time_is_told_and_a_steady_one_is_not():
    random = rng()
    x = np.c_[random.normal(size=(1200, 2)), np.arange(1200)]
    pay = 60 - x[:, 2] / 60 + 3 * random.normal(size=1200)
    found = find(made_up.table_of(x, pay), time="x2")
    assert "'y' moves with 'x2': its mean goes from 58 in the earliest rows to 42" in found.summary
    assert "x2" not in found.verdicts
    checked = rs.check_reduct(made_up.table_of(x, pay > 55), time="x2", folds=2)
    assert "moves with 'x2': the share of" in checked.held_out
    steady = made_up.table_of(x, x[:, 0] + random.normal(size=1200))
    assert "moves with" not in find(steady, time="x2").summary


def test_a_size_that_is_set_is_reached_in_small_steps():
    random = rng()
    x = random.normal(size=(1500, 20))
    found = find(made_up.table_of(x, x.sum(axis=1) + random.normal(size=1500)), size=8)
    assert {8, 9, 10, 11, 12} <= set(found.curve)


def test_columns_that_only_a_set_size_leaves_out_are_said_to_help():
    x = rng().normal(size=(300, 5))
    found = find(made_up.table_of(x, x[:, :3].sum(axis=1) > 0), size=1)
    assert "Of the rest, 2 would help too and 2 can be dropped." in found.summary


def test_weak_columns_stay_where_the_rows_cannot_rule_out_their_worth():
    """Sixty of 100 columns measure ten weak causes of a rare class."""
    random = np.random.default_rng(0)
    causes, x = random.normal(size=(5000, 10)), random.normal(size=(5000, 100))
    x[:, :60] += 0.7 * np.tile(causes, 6)
    risk = 0.3 * causes.sum(axis=1) + random.normal(size=5000)
    found = find(made_up.table_of(x, risk > np.quantile(risk, 0.95)))
    n_true = len(names(*range(60)).intersection(found.names))
    assert n_true >= 24 and len(found.names) - n_true <= 4


def test_on_few_rows_with_a_group_and_a_time_the_perfect_column_beats_its_near_copies():
    keys, times = np.arange(150) % 50, np.arange(150) // 50
    for random in map(rng, range(6)):
        cause = random.normal(size=50)[keys] + 0.7 * random.normal(size=150)
        copies = cause[:, None] + random.normal(size=(150, 5)) * [0.2, 0.25, 0.3, 0.4, 0.5]
        x = np.c_[cause, copies, random.normal(size=(150, 6)), keys, times]
        table = made_up.table_of(x, cause > np.quantile(cause, random.uniform(0.5, 0.85)))
        assert find(table, groups="x12", time="x13").names[0] == "x0"


def test_a_weekend_beats_chance_in_daily_rows():
    days = np.arange(1000)
    for random in map(rng, range(4)):
        x = np.c_[days % 7 > 4, random.normal(size=(1000, 5))]
        y = random.logistic(size=1000) < 1.5 * x[:, 0] + x[:, 1] - 0.8
        system = replace(system_of(made_up.table_of(x, y, [0])), times=days * 1.0)
        table = SearchTable(system, PredictionSettings(), Threads(lambda: None))
        assert table.evidence.tells[table.places[0]]


def test_near_copies_stay_where_the_rows_cannot_rule_out_their_worth(reference):
    """With five columns, LightGBM loses 1.7 points of R squared. Further stations make that up."""
    (case,) = uncut.cases(Tables(reference.folder / "data", ["ridership"]))
    assert 8 <= len(find(case.train).names) <= 24
