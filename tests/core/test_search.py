"""The fast engine against the literal implementation, and what must not change a result."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.exact.relations import neighbors, pairwise, start
from orangecontrib.roughsets.core.exact.relations.compiled import CompiledEngine
from orangecontrib.roughsets.core.exact.relations.space import granulate
from orangecontrib.roughsets.core.runtime.progress import Watch
from orangecontrib.roughsets.preparation.tables import system_of

from ..literal import Literal
from ..tables import make, noise, random_granulation, random_table

MEASURES = [
    rs.Dependency(),
    rs.Dependency(beta=0.75),
    rs.Entropy(),
    rs.Discernibility(),
    rs.Hybrid(),
    rs.Hybrid(alpha=0.1),
    rs.AttributeQuality(),
    rs.AttributeQuality(beta=0.6, min_gain=0.1, min_growth=0.05),
    rs.DecisionCost(),
    rs.DecisionCost(rs.Losses(false_reject=5, defer_member=0.5, defer_other=0.4), target="c1"),
    rs.FuzzyDependency(),
]


def random_search(random, measure, n_columns):
    search = {"prune": random.random() < 0.8, "keep": [n_columns - 1] * (random.random() < 0.15)}
    if random.random() < 0.15:
        search["max_attributes"] = 2
    if not isinstance(measure, rs.AttributeQuality | rs.DecisionCost):
        search |= {
            "tolerance": random.choice([0, 0, 0.1]),
            "per_class": random.random() < 0.4,
            "three_way": random.random() < 0.4,
            "reject_below": random.choice([0, 0.5]),
        }
    return search


def assert_as_literal(random, table, measure):
    granulation = random_granulation(random, table)
    search = random_search(random, measure, table.X.shape[1])
    literal = Literal(table, granulation, measure)
    columns, evaluations = literal.reduct(**search)
    search["keep"] = [f"a{column}" for column in search["keep"]]
    reduct = rs.RoughReducer(measure=measure, granulation=granulation, **search).find(table)

    assert reduct.names == tuple(f"a{column}" for column in columns), (granulation, search)
    assert reduct.evaluations == evaluations
    prefixes = [literal.value(columns[: size + 1]) for size in range(len(columns))]
    assert [step.value for step in reduct.steps] == pytest.approx(prefixes, abs=1e-9)
    assert [step.gain for step in reduct.steps] == pytest.approx(np.diff([0, *prefixes]), abs=1e-9)
    assert reduct.full_value == pytest.approx(literal.value(literal.all), abs=1e-9)


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_equals_the_literal_implementation(measure):
    for seed in range(120):
        random = np.random.default_rng([MEASURES.index(measure), seed])
        assert_as_literal(random, random_table(random), measure)


@pytest.mark.parametrize(
    "constants",
    [
        {},
        {"KEPT_PAIRS": 0, "BUFFER_PAIRS": 64, "FOE_CUTS": (2, 9, neighbors.UNLIMITED)},
        {"KEPT_PAIRS": 3000, "BUFFER_PAIRS": 200, "TASK_CELLS": 100},
        {"KEPT_PAIRS": 0, "trees": True},
    ],
    ids=["lists", "streams", "small tasks", "a tree per candidate"],
)
def test_the_ways_of_counting_large_tables_agree_too(constants, monkeypatch):
    for name, value in constants.items():
        if name == "trees":
            monkeypatch.setattr(neighbors.Balls, "_trees_are_cheaper", lambda *_: True)
        else:
            monkeypatch.setattr(neighbors, name, value)
    for seed, measure in enumerate(MEASURES * 3):
        random = np.random.default_rng(seed)
        size = (700, 4) if seed % 4 == 0 else (130, 11)
        assert_as_literal(random, random_table(random, *size), measure)


def test_a_small_table_gets_the_same_answers_without_the_kernels(as_shipped, monkeypatch):
    monkeypatch.setattr(CompiledEngine, "__init__", None)
    monkeypatch.setattr(pairwise, "_SLAB_CELLS", 300)
    for seed, measure in enumerate(MEASURES * 20):
        random = np.random.default_rng(seed)
        assert_as_literal(random, random_table(random), measure)
    test_approximations_equal_the_literal_ones(30)


def test_the_table_alone_decides_which_engine_answers(as_shipped):
    def engine(table):
        space = granulate(system_of(table), rs.Granulation())
        return type(start.start_engine(space, Watch()))

    small = [Table(name) for name in ("iris", "zoo", "heart_disease", "titanic", "brown-selected")]
    large = noise(1000, 10)
    for _ in range(2):  # the second time, the kernels have run
        assert {engine(table) for table in small} == {pairwise.PairwiseEngine}
        assert engine(large) is CompiledEngine
        rs.RoughReducer().find(large)


def test_approximations_equal_the_literal_ones(n_tables=200):
    for seed in range(n_tables):
        random = np.random.default_rng(seed)
        table, beta = random_table(random, 90), random.choice([0.5, 0.8, 1])
        granulation = random_granulation(random, table)
        literal = Literal(table, granulation)
        columns = [column for column in literal.all if random.random() < 0.7]
        names = [f"a{column}" for column in columns]
        found = rs.approximate(table, granulation=granulation, attributes=names, beta=beta)

        positive, rows = literal.positive(columns, beta), literal.rows
        assert found.dependency == pytest.approx(literal.mean(positive))
        assert found.purity[rows] == pytest.approx(literal.purity(columns))
        assert np.isnan(np.delete(found.purity, rows)).all()
        for i, name in enumerate(literal.class_names):
            own = literal.y == literal.classes[i]
            possible = own | (literal.shares(columns)[:, i] > 1 - beta + 1e-12)
            assert np.array_equal(np.flatnonzero(found.lower(name)), rows[own & positive])
            assert np.array_equal(np.flatnonzero(found.upper(name)), rows[possible])


@pytest.mark.parametrize("measure", MEASURES[:6], ids=repr)
def test_a_pruned_result_cannot_lose_an_attribute(measure):
    tried = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        table = random_table(random, 60, 9)
        granulation = random_granulation(random, table)
        reduct = rs.RoughReducer(measure=measure, granulation=granulation).find(table)
        literal, columns = Literal(table, granulation, measure), [int(n[1:]) for n in reduct.names]
        for rest in itertools.combinations(columns, len(columns) - 1) if columns[1:] else ():
            assert literal.value(rest) < reduct.full_value - literal.slack
            tried += 1
    assert tried > 20


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_row_order_threads_and_units_change_nothing(measure):
    for seed in range(8):
        random = np.random.default_rng(seed)
        table = random_table(random, 2000 if seed < 2 else 60, 8)
        granulation = random_granulation(random, table)
        granulation = replace(granulation, scale=granulation.scale.replace("none", "std"))
        rescaled = table.copy()
        with rescaled.unlocked():
            for x, variable in zip(rescaled.X.T, table.domain.attributes, strict=True):
                if variable.is_continuous:
                    x[:] = (x + 7) * 10.0 ** random.integers(-9, 9)
        runs = [
            (table, 1),
            (table, None),
            (table[random.permutation(len(table))], 2),
            (rescaled, 2),
        ]
        first, *others = (
            rs.RoughReducer(measure=measure, granulation=granulation, n_jobs=n_jobs).find(data)
            for data, n_jobs in runs
        )
        assert others[0] == first
        for other in others:
            assert (other.names, other.value) == (first.names, pytest.approx(first.value))


def test_a_weight_counts_as_copies():
    heart = Table("heart_disease")
    weights = np.random.default_rng(0).integers(0, 4, len(heart))
    weighted = Table.from_numpy(heart.domain, heart.X, heart.Y, W=weights * 1.0)
    copied = heart[np.repeat(np.arange(len(heart)), weights)]
    first, second = (rs.RoughReducer(tolerance=0.1).find(table) for table in (weighted, copied))
    assert (first.names, first.value) == (second.names, pytest.approx(second.value))


@pytest.mark.parametrize("three_way", [False, True])
@pytest.mark.parametrize("measure", [rs.Dependency(), rs.Entropy(), rs.Hybrid()], ids=repr)
def test_xor_reaches_its_goal_though_no_single_attribute_gains(measure, three_way):
    values = np.array(list(itertools.product((0, 1), repeat=5)))
    table = make(values, values[:, 1] ^ values[:, 3] ^ values[:, 4], 2)
    reduct = rs.RoughReducer(measure=measure, three_way=three_way).find(table)
    assert (reduct.names, reduct.value, reduct.stop_reason) == (("a1", "a3", "a4"), 1, "goal")


def test_a_rejected_attribute_is_not_counted_again(monkeypatch):
    asked, try_each = [], CompiledEngine.try_each
    monkeypatch.setattr(
        CompiledEngine, "try_each", lambda *a: asked.append(len(a[2])) or try_each(*a)
    )
    reduct = rs.RoughReducer(three_way=True, reject_below=0.5).find(Table("brown-selected"))
    assert sum(asked) == reduct.evaluations < 0.6 * 79 * len(reduct.names)


@pytest.mark.parametrize("offset, unit", [(1e15, 1), (0, 1e-300), (0, 1e300)])
def test_extreme_numbers_keep_pairs_on_the_edge(offset, unit):
    table = make(offset + unit * np.array([[0], [1], [3], [4.5], [1e7]]), [0, 1, 0, 1, 0])
    found = rs.approximate(table, granulation=rs.Granulation(scale="none", radius=unit))
    assert found.positive.tolist() == [False, False, True, True, True]
