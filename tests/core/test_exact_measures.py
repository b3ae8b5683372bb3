"""The fuzzy measure on numbers, samples of the rows, and a single pair among millions."""

import tracemalloc

import numpy as np
import pytest
from Orange.data import ContinuousVariable, Domain, Table
from Orange.regression import LinearRegressionLearner

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.exact.relations.fuzzy import engine
from orangecontrib.roughsets.core.exact.search.sampling import sampled
from orangecontrib.roughsets.estimators import RoughSetSelector
from orangecontrib.roughsets.preparation.tables import system_of

from ..tables import five_of_fifty, make, noise, random_table, wdbc
from .test_search import assert_as_literal

FUZZY = rs.FuzzyDependency()


def with_numbers(table, numbers):
    domain = Domain(table.domain.attributes, ContinuousVariable("y"))
    return Table.from_numpy(domain, table.X, numbers, W=table.W if table.has_weights() else None)


@pytest.mark.parametrize("sort_each", [600, 0])
def test_fuzzy_dependency_of_a_number_equals_the_literal_one(monkeypatch, sort_each):
    monkeypatch.setattr(engine, "_SORT_EACH", sort_each)
    for seed in range(40):
        random = np.random.default_rng([sort_each, seed])
        table = random_table(random, 150 if seed % 8 == 0 else 40)
        numbers = table.Y + random.integers(2) * random.normal(size=len(table))
        assert_as_literal(random, with_numbers(table, numbers), FUZZY)


def test_fuzzy_dependency_selects_what_fuzzy_rough_learn_does():
    # Its FRFS with a strict minimum gave these; benchmarks/speed.py compares the two anew.
    manhattan = rs.Granulation(metric="manhattan")
    reduct = rs.RoughReducer(measure=FUZZY, granulation=manhattan, prune=False).find(wdbc())
    assert sorted(map(wdbc().domain.index, reduct.names[:-1])) == [18, 21, 22, 24, 28]
    gains = reduct.details.rounds[-1].gains  # of the many that tie here, it takes the first
    assert (reduct.value, gains[0]) == (1, gains.max())


def test_fuzzy_dependency_holds_nothing_per_pair():
    table, reducer = noise(6000, 4), rs.RoughReducer(measure=FUZZY)
    reducer.find(table[:3000])
    tracemalloc.start()
    reducer.find(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(table)


def test_a_numeric_decision_goes_through_the_learner():
    table = noise(300, 6)
    table = with_numbers(table, 3 * table.X[:, 4] - 2 * table.X[:, 1])
    reducer = rs.RoughReducer(measure=FUZZY, tolerance=0.05)
    model = rs.ReducedLearner(LinearRegressionLearner(), reducer)(table)
    assert model(table) == pytest.approx(table.Y)
    assert "tell the decisions apart" in reducer.find(table).summary
    selector = RoughSetSelector(measure=FUZZY, max_attributes=2).fit(table.X, table.Y)
    assert selector.get_support(indices=True).tolist() == [1, 4]
    with pytest.raises(ValueError, match="'y' is numeric, but classes are needed"):
        rs.RoughReducer().find(table)


def test_a_sample_is_stated_and_checked_on_all_other_categorical_rows():
    table = five_of_fifty(20_000)
    reduct = rs.RoughReducer(max_rows=5000).find(table)
    assert set(reduct.names) == {"a0", "a1", "a2", "a3", "a4"} and not reduct.warnings
    assert vars(reduct.sample) == {
        "n_rows": 5000, "n_checked": 15_000, "n_all": 20_000, "value": 1, "full_value": 1,
    }  # fmt: skip
    assert "sample of 5,000 of the 20,000 rows; on 15,000 others it is 100%" in reduct.summary
    small = table[:500]
    assert rs.RoughReducer(max_rows=500).find(small) == rs.RoughReducer().find(small)


@pytest.mark.parametrize("measure", [rs.Dependency(), FUZZY], ids=repr)
def test_a_reduct_that_only_fits_its_sample_is_doubted(measure):
    with pytest.warns(rs.RoughSetWarning) as caught:
        reduct = rs.RoughReducer(measure=measure, max_rows=100).find(noise(2000, 20))
    assert reduct.sample.value < 0.98 * reduct.sample.full_value
    assert "on 400 other rows. Search more rows" in str(caught[-1].message)


def test_a_sample_keeps_every_class():
    labels = np.r_[np.zeros(5000), np.ones(10), 2]
    table = make(labels[:, None], labels, 3)
    assert np.bincount(sampled(system_of(table), 200).labels).tolist() == [189, 10, 1]
    assert rs.RoughReducer(max_rows=2).find(table).sample.value == 1


@pytest.mark.parametrize("rows", [1e7, 1e10])
def test_one_pair_counts_among_millions_of_rows(rows):
    weights = np.array([rows / 2, rows / 2, 1, 1])
    table = make([[0, 0], [1, 0], [2, 0], [2, 1]], [0, 1, 0, 1], 3, weights)
    assert rs.RoughReducer(measure=rs.Discernibility()).find(table).names == ("a0", "a1")
