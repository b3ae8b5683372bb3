"""Results that other implementations have computed on public tables."""

import pytest

from orangecontrib import roughsets as rs


def columns(table, names):
    return [table.domain.index(name) for name in names]


def test_greedy_searches(reference):
    counted = 0
    for case in reference.answers["greedy"]:
        table, options = reference.table(case["table"]), dict(case["options"])
        if "losses" in options:
            options["losses"] = rs.Losses(**options["losses"])
        reduct = rs.RoughReducer(
            measure=getattr(rs, case["measure"])(**options),
            granulation=rs.Granulation(**case["granulation"]),
            **case["search"],
        ).find(table)
        assert columns(table, reduct.names) == case["columns"], case
        values = pytest.approx((case["value"], case["full_value"]), abs=2e-9)
        assert (reduct.value, reduct.full_value) == values, case
        if "evaluations" in case:
            assert reduct.evaluations == case["evaluations"], case
            counted += 1
    assert counted > 30


def test_positive_regions(reference):
    assert reference.answers["neighborhood_orders"]
    for case in reference.answers["neighborhood_orders"]:
        table, granulation = reference.table(case["table"]), rs.Granulation(**case["granulation"])
        names = [table.domain[column].name for column in case["columns"]]
        sizes = [
            rs.approximate(table, granulation=granulation, attributes=names[: i + 1]).positive.sum()
            for i in range(len(names))
        ]
        assert sizes == case["positive_rows"]


@pytest.mark.parametrize("name", ["zoo", "lymphography", "mushroom", "vote", "chess-kr-vs-kp"])
def test_all_reducts_and_the_core(reference, name):
    table, known = reference.table(name), reference.answers["all_reducts"][name]
    found, shortest = rs.all_reducts(table), rs.shortest_reduct(table)
    assert found.complete
    assert [columns(table, names) for names in found.reducts] == known["reducts"]
    assert columns(table, rs.core_attributes(table)) == known["core"]
    assert shortest.proven
    assert shortest.names in found.reducts
    assert len(shortest.names) == len(known["reducts"][0])


@pytest.mark.parametrize("name, size", [("mushroom", 4), ("chess-kr-vs-kp", 29)])
def test_the_default_reducer_finds_a_shortest_reduct(reference, name, size):
    table = reference.table(name)
    found = sorted(columns(table, rs.RoughReducer().find(table).names))
    assert len(found) == size
    assert found in reference.answers["all_reducts"][name]["reducts"]
