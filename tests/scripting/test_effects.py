import pickle
from dataclasses import replace

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.additive.fit_gam import fit_additive
from orangecontrib.roughsets.core.models.pooling import unpooled
from orangecontrib.roughsets.core.models.ranges import joinings
from orangecontrib.roughsets.orange.legend import legend_of
from orangecontrib.roughsets.preparation.tables import system_of
from orangecontrib.roughsets.results.effects import effects_of
from tests.known_effects import DECISIONS, DIRECTIONS, NOISE, PAIR, planted
from tests.made_up import table_of


def effects(table, groups=None):
    system = replace(system_of(table, numbers=True), groups=groups)
    return effects_of(fit_additive(system, most_pairs=3), system, legend_of(table.domain))


def test_the_joinings_are_the_best_of_all():
    random = np.random.default_rng(0)
    points, weights = random.normal(size=(8, 1)), random.random((8, 1)) + 0.1

    def gain(slots):
        pull = np.bincount(slots, (points * weights)[:-1, 0])
        weight = np.bincount(slots, weights[:-1, 0])
        return ((pull**2 / weight).sum() - pull.sum() ** 2 / weight.sum()) / 2

    every = [np.cumsum([0, *map(int, f"{steps:06b}")]) for steps in range(64)]
    for count, found in enumerate(joinings(points, weights, 5, ordered=True), 1):
        best = max((slots for slots in every if slots[-1] + 1 == count), key=gain)
        assert found.slots.tolist() == [*best, count]
        assert found.gain == pytest.approx(gain(best))


@pytest.mark.parametrize("decision", DECISIONS)
def test_planted_directions_thresholds_and_pairs_come_back(decision):
    table, threshold = planted(1, decision)
    columns, pairs = effects(table)
    assert {name: columns[name].direction for name in DIRECTIONS} == DIRECTIONS
    assert [name for name in NOISE if columns[name].direction] == []
    assert columns["rate"].cuts["rate"] == pytest.approx([threshold], abs=0.5)
    assert list(map(set, pairs)) == [PAIR]
    assert {part.label for part in columns["region"].ranges} == {"a or b", "c, d, e or f"}
    for effect in (*columns.values(), *pairs.values()):
        assert sum(part.rows for part in effect.ranges) == len(table)


def test_the_sentence_has_the_round_threshold_and_the_plain_rates():
    random = np.random.default_rng(0)
    rate = random.uniform(3, 25, 20_000)
    bad = random.random(len(rate)) < np.where(rate < 19.5, 0.02, 0.15)
    domain = Domain([ContinuousVariable("rate")], DiscreteVariable("loan", ("bad", "good")))
    found = rs.PredictiveReducer().find(Table.from_numpy(domain, rate[:, None], 1.0 - bad))
    effect = found.effects["rate"]
    low, high = bad[rate < 19.5].mean(), bad[rate >= 19.5].mean()
    assert effect.sentence == (
        f"'loan = bad' rises with 'rate': {low:.0%} (below 19.5), {high:.0%} (19.5 or more)."
    )
    assert effect.sentence in found.reasons["rate"]
    below, above = effect.ranges
    assert (below.rate, above.rate) == pytest.approx((low, high))
    doublings = np.log2(0.15 / 0.85 / (0.02 / 0.98))
    assert abs(above.points - below.points - 20 * doublings) < below.margin + above.margin < 8
    assert pickle.loads(pickle.dumps(effect)) == effect


def test_dates_are_written_as_dates():
    random = np.random.default_rng(0)
    day = TimeVariable("opened", have_date=True)
    change = day.parse("2021-03-01")
    days = change + 86_400 * random.integers(-400, 300, 3000)
    spending = 100 - 40.0 * (days >= change) + random.normal(size=3000)
    table = Table.from_numpy(Domain([day], ContinuousVariable("spending")), days[:, None], spending)
    assert effects(table).columns["opened"].sentence == (
        "'spending' falls with 'opened': 100 (before 2021-03-01), 60 (2021-03-01 or later)."
    )


def test_it_says_when_the_plain_rate_runs_the_other_way():
    random = np.random.default_rng(0)
    illness = random.normal(size=5000)
    dose = illness + 0.7 * random.normal(size=5000)
    dies = 3 * illness - dose + random.logistic(size=5000) > 1
    columns = effects(table_of(np.c_[illness, dose], dies)).columns
    assert (columns["x0"].direction, columns["x0"].disagrees) == ("rises", False)
    assert (columns["x1"].direction, columns["x1"].disagrees) == ("falls", True)
    assert "but its plain rate does not" in columns["x1"].sentence


def test_a_column_that_acts_by_being_missing():
    random = np.random.default_rng(0)
    x = np.where(random.random(2000) < 0.2, np.nan, random.normal(size=2000))
    y = random.random(2000) < np.where(np.isnan(x), 0.6, 0.1)
    effect = effects(table_of(x[:, None], y)).columns["x0"]
    assert effect.direction == "varies"
    assert [part.label for part in effect.ranges] == ["known", "missing"]


def test_twins_that_separate_classes_each_have_a_direction():
    columns = effects(Table("iris")).columns
    for name in ("petal length", "petal width"):
        effect = columns[name]
        ways = {"Iris-setosa": "falls", "Iris-versicolor": "peaks", "Iris-virginica": "rises"}
        assert effect.direction == ways[effect.outcome.removeprefix("iris = ")]


def test_groups_widen_the_band():
    random = np.random.default_rng(0)
    groups = np.arange(3000) % 150
    x = (random.random(150) < 0.5)[groups] * 1.0
    table = table_of(x[:, None], 2 * x + random.normal(size=150)[groups])
    alone, together = (effects(table, g).columns["x0"].ranges[0].margin for g in (None, groups))
    assert together / alone == pytest.approx(20**0.5, rel=0.1)


def test_no_range_pools_rare_cheap_and_rare_dear_woods(reference):
    table = rs.decision_table(rs.read_table(reference.sample("exported/lumped-effect")))
    effect = rs.PredictiveReducer().find(table).effects["wood"]
    means = {part.label: round(part.rate, -2) for part in effect.ranges}
    assert means["alder, poplar or willow"] == 300 and means["ebony, teak or walnut"] == 1800
    assert "(alder, poplar or willow), 1800 (ebony, teak or walnut)" in effect.sentence


@pytest.mark.parametrize("is_category", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_rare_highest_value_keeps_its_own_range(is_category, seed):
    random = np.random.default_rng(seed)
    calls = random.choice(6, 4000, p=[0.3, 0.3, 0.2, 0.1, 0.08, 0.02])
    has_left = random.random(4000) < np.array([0.3, 0.3, 0.07, 0.07, 0.07, 0.3])[calls]
    has_left[calls == 5] = np.arange((calls == 5).sum()) % 10 < 3
    column = (
        DiscreteVariable("calls", list("012345")) if is_category else ContinuousVariable("calls")
    )
    domain = Domain([column], DiscreteVariable("left", ("no", "yes")))
    table = Table.from_numpy(domain, calls[:, None].astype(float), has_left.astype(float))
    effect = rs.PredictiveReducer().find(table).effects["calls"]
    assert (
        sum(part.rows for part in effect.ranges if part.rate < 0.15)
        == np.isin(calls, [2, 3, 4]).sum()
    )


def test_categories_that_differ_by_noise_alone_stay_pooled():
    random = np.random.default_rng(0)
    for n_categories in (5, 50, 500):
        granules = random.integers(n_categories, size=2000)
        slots = np.r_[np.zeros(n_categories, int), 1]
        found = unpooled(slots, granules, random.normal(size=2000), np.ones(2000), ordered=False)
        assert found.tolist() == slots.tolist()
