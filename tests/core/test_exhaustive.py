import numpy as np
import pytest
from Orange.data import Table

from orangecontrib import roughsets as rs

from ..literal import Literal
from ..tables import make, noise, random_granulation, random_table

pytestmark = pytest.mark.usefixtures("either_engine")


def named(columns):
    return tuple(f"a{column}" for column in columns)


def test_all_reducts_equal_brute_force():
    several = 0
    for seed in range(250):
        random = np.random.default_rng(seed)
        table = random_table(random, 30, 8)
        granulation = random_granulation(random, table, metric="chebyshev")
        expected = tuple(map(named, Literal(table, granulation).all_reducts()))
        found = rs.all_reducts(table, granulation=granulation)
        assert (found.reducts, found.complete) == (expected, True), seed
        several += len(expected) > 2

        shortest = rs.shortest_reduct(table, granulation=granulation)
        assert shortest.proven
        assert shortest.names in expected
        assert len(shortest.names) == len(expected[0])

        names = named(random.permutation(table.X.shape[1]))
        require, forbid = set(names[: random.integers(3)]), set(names[2 : 2 + random.integers(3)])
        wished = rs.all_reducts(table, granulation=granulation, require=require, forbid=forbid)
        assert wished.reducts == tuple(
            r for r in expected if require <= set(r) and not forbid & set(r)
        )
    assert several > 50


def test_the_core_equals_brute_force_under_any_granulation():
    for seed in range(250):
        random = np.random.default_rng(seed)
        table = random_table(random, 30, 7)
        granulation = random_granulation(random, table)
        expected = named(Literal(table, granulation).core())
        assert rs.core_attributes(table, granulation=granulation) == expected, seed


@pytest.mark.parametrize("search", [rs.all_reducts, rs.shortest_reduct])
def test_another_metric_names_the_ones_to_choose(search):
    with pytest.raises(ValueError, match="Euclidean.*Choose the Chebyshev metric, bins"):
        search(Table("iris"))


def test_limits_return_what_was_found():
    zoo = Table("zoo")
    everything = rs.all_reducts(zoo, limit=33)
    some = rs.all_reducts(zoo, limit=32)
    assert (everything.complete, some.complete, len(some.reducts)) == (True, False, 32)
    assert set(some.reducts) < set(everything.reducts)

    wide, bins = noise(300, 400), rs.Granulation(bins=3)
    assert not rs.all_reducts(wide, granulation=bins, time_limit=0.2, limit=10**9).complete
    shortest = rs.shortest_reduct(wide, granulation=bins, time_limit=0.2)
    assert not shortest.proven
    assert rs.approximate(wide, granulation=bins, attributes=shortest.names).dependency == 1


def test_an_interruption_keeps_what_was_found():
    def interrupt(done):
        if done > 0.1:
            raise KeyboardInterrupt

    found = rs.all_reducts(Table("zoo"), limit=100, progress_callback=interrupt)
    assert not found.complete
    assert found.reducts == rs.all_reducts(Table("zoo"), limit=11).reducts
    assert len(set(found.reducts) & set(rs.all_reducts(Table("zoo")).reducts)) == 11


def test_a_reduct_may_be_longer_than_the_stack_is_deep():
    table = make(np.vstack([np.zeros(1100), np.eye(1100)]), [0] + [1] * 1100, 2)
    assert [len(reduct) for reduct in rs.all_reducts(table).reducts] == [1100]
