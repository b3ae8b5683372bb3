import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from Orange.classification import NaiveBayesLearner
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.exact.measures.unions import breaches
from orangecontrib.roughsets.core.exact.relations.cones import bits
from orangecontrib.roughsets.core.models.rulesets.rule import meeting
from orangecontrib.roughsets.core.runtime.progress import Watch
from orangecontrib.roughsets.preparation.order import GAIN, PREFERENCE
from orangecontrib.roughsets.preparation.tables import system_of

from ..literal import LiteralOrder
from ..scripting.test_rules import loosen
from ..sql.databases import by_sqlite, predicted
from ..tables import applicants, make, random_table

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.roughsets.RoughSetWarning")


def cases(count, most_rows=40):
    for seed in range(count):
        random = np.random.default_rng(seed)
        table = random_table(random, most_rows, 5)
        table.domain.class_var.attributes[PREFERENCE] = GAIN  # the directions are random
        ways = {v.name: random.choice(3, p=[0.5, 0.3, 0.2]) for v in table.domain.attributes}
        gain, cost = ([name for name in ways if ways[name] == way] for way in (0, 1))
        order = rs.Dominance(gain=gain, cost=cost, consistency=random.choice([0, 0, 0.1, 0.25]))
        yield seed, table, order, LiteralOrder(table, order)


def test_approximations_and_conflicts_are_the_literal_ones(monkeypatch):
    monkeypatch.setattr(bits, "_SLAB", 70)
    monkeypatch.setattr(bits, "_ROWS_AT_ONCE", 50)
    monkeypatch.setattr(bits, "_IN_CACHE", 20)
    for seed, table, order, literal in cases(40, 300):
        columns = literal.all[seed % 3 == 0 :]
        found = rs.approximate(table, granulation=order, attributes=[f"a{c}" for c in columns])
        for label, name in enumerate(table.domain.class_var.values):
            for sign, side in ((1, "least"), (-1, "most")):
                lower, upper = (
                    getattr(found, f"{kind}_at_{side}")(name) for kind in ("lower", "upper")
                )
                assert np.array_equal(
                    lower.nonzero()[0], literal.rows[literal.lower(columns, sign, label)]
                ), seed
                assert np.array_equal(
                    upper.nonzero()[0], literal.rows[~literal.lower(columns, -sign, label - sign)]
                )
        assert found.dependency == pytest.approx(
            np.average(literal.positive(columns), weights=literal.w)
        )
        pairs = np.argwhere(literal.dominates(literal.all) & (literal.y[:, None] < literal.y))
        listed = breaches(system_of(table), order, 10**6, Watch()).pairs
        assert sorted(listed.tolist()) == literal.rows[pairs].tolist(), seed


def test_reducts_and_core_are_the_literal_ones():
    for seed, table, order, literal in cases(60):
        reducts = [{f"a{c}" for c in reduct} for reduct in literal.reducts()]
        assert list(map(set, rs.all_reducts(table, granulation=order).reducts)) == reducts, seed
        assert len(rs.shortest_reduct(table, granulation=order).names) == len(reducts[0])
        greedy = rs.RoughReducer(granulation=order, per_class=seed % 2 == 0).find(table)
        assert set(greedy.names) in reducts, seed
        assert greedy.value == pytest.approx(rs.approximate(table, granulation=order).dependency)
        if greedy.value > 1e-9:
            assert set(rs.core_attributes(table, granulation=order)) == set.intersection(*reducts)


def test_exact_rules_cover_the_lower_approximations():
    for seed, table, order, literal in cases(60):
        model, values = rs.RoughRulesLearner(order=order)(table), table.X[literal.rows]
        classes = np.unique(literal.y)
        for sign, relation in ((1, ">="), (-1, "<=")):
            covered = np.zeros(len(values), bool)
            for label in classes[::-sign][:-1]:
                foes = literal.w * (sign * literal.y < sign * label)
                for rule in model._rules:
                    if (rule.relation, classes[rule.label]) == (relation, label):
                        rows = meeting(rule.conditions, values)
                        assert foes @ rows <= order.consistency * foes.sum() + 1e-9, seed
                        covered |= rows
                assert covered[literal.lower(literal.all, sign, label)].all(), seed
        if not order.consistency:
            certain = literal.rows[literal.positive(literal.all)]
            assert np.array_equal(model(table)[certain], table.Y[certain]), seed


@pytest.mark.parametrize("kind", ["exact", "possible", "general", "neighbors"])
def test_improving_a_row_never_lowers_its_class(kind, monkeypatch):
    loosen(monkeypatch)
    risen = 0
    for seed, table, order, _ in cases(25, 80):
        learner = rs.RoughRulesLearner(
            order=order, possible=kind == "possible", general=kind == "general"
        )
        model = (rs.NeighborhoodLearner(granulation=order) if kind == "neighbors" else learner)(
            table
        )
        random = np.random.default_rng(seed)
        worse, other = (random.permuted(np.tile(table.X, (5, 1)), axis=0) for _ in range(2))
        signs = np.array(
            [(v.name in order.gain) - (v.name in order.cost) for v in table.domain.attributes]
        )
        better = np.where(signs * (other - worse) > 0, other, worse)
        assert (model(better) >= model(worse)).all(), seed
        risen += (model(better) > model(worse)).any()
        np.testing.assert_allclose(model(better, model.Probs).sum(axis=1), 1)
        if kind != "neighbors":
            new = Table.from_numpy(Domain(table.domain.attributes), better)
            assert by_sqlite(model, new) == predicted(model, new), seed
    assert risen > 8


@pytest.mark.parametrize("is_general", [False, True])
def test_rules_read_as_at_least(is_general):
    x = np.array([(i, d, r) for i in range(10, 80, 10) for d in (5, 10, 20) for r in range(3)] * 2)
    x[:, 0] -= x[:, 0] == 30
    x[x[:, 0] == 29, 0], x[x[:, 1] == 20, 1] = 39, 11
    table = make(
        x,
        (x[:, 0] >= 40) & (x[:, 1] <= 10) & (x[:, 2] > 0),
        [0, 0, 3],
        names=["income", "debt", "job"],
    )
    order = rs.Dominance(gain=["income", "job"], cost=["debt"])
    text = rs.RoughRulesLearner(order=order, general=is_general)(table).rules_table().metas[0, 0]
    when, then = text[3:].split(" THEN ")
    assert set(when.split(" AND ")) == {
        "income is at least 40",
        "debt is at most 10",
        "job is at least v1",
    }
    assert then == "class is at least c1"


def test_an_order_goes_wherever_a_granulation_goes():
    table, order = applicants(150, 4, noise=0.1)
    reducer = rs.RoughReducer(granulation=replace(order, consistency=0.1))
    assert set(reducer.find(table).names) >= {"a0", "a1"}
    for changed in ({"max_rows": 100}, {"three_way": True}):
        assert {"a0", "a1"} <= set(replace(reducer, **changed).find(table).names)
    for learner in (
        rs.ReducedLearner(NaiveBayesLearner(), reducer),
        rs.ReductEnsembleLearner(reducer=reducer, n_members=5),
        rs.NeighborhoodLearner(granulation=order, preprocessors=replace(reducer, max_attributes=2)),
        rs.RoughRulesLearner(order=order, preprocessors=replace(reducer, max_attributes=2)),
    ):
        assert np.mean(learner(table)(table) == table.Y) > 0.55


def test_mistakes_name_the_remedy():
    table, order = applicants(30, 2)
    for attempt, words in (
        (lambda: rs.Dominance(gain="a", cost="a"), "both a gain and a cost"),
        (lambda: rs.Dominance(consistency=1), "below 1"),
        (lambda: rs.approximate(table, granulation=rs.Dominance(gain="b0")), "no attribute 'b0'"),
        (lambda: rs.RoughRulesLearner(order=rs.Dominance(cost="b0"))(table), "no attribute 'b0'"),
        (lambda: rs.approximate(table, granulation=order, beta=0.9), "consistency"),
        (lambda: rs.approximate(table, granulation=order).lower_at_most("E"), "no class 'E'"),
        (lambda: rs.RoughReducer(granulation=order, measure=rs.Entropy()), "Dependency"),
    ):
        with pytest.raises(ValueError, match=words):
            attempt()
    decision = DiscreteVariable("risk", ["high", "low", "medium"])
    shuffled = Table.from_numpy(Domain(table.domain.attributes, decision), table.X, table.Y % 3)
    first, second = rs.approximate(shuffled, granulation=rs.Dominance(gain="a0")).warnings
    assert "not 'low', 'medium' and 'high'" in first and "'a1' is not marked as" in second


def test_no_matrix_of_pairs_is_made():
    table, order = applicants(20_000, 4)
    tracemalloc.start()
    rs.approximate(table, granulation=order)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(table) ** 2 / 8 / 4


def test_windsor_gives_rulelearns_figures(reference):
    table = reference.table("ordered/windsor")
    names = tuple(variable.name for variable in table.domain.attributes)
    for consistency, sizes in (
        (0.1, [391, 268, 135, 134, 275, 409]),
        (0, [294, 200, 90, 46, 179, 337]),
    ):
        order = rs.Dominance(gain=names, consistency=consistency)
        found = rs.approximate(table, granulation=order)
        lower = [*map(found.lower_at_least, "123"), *map(found.lower_at_most, "012")]
        assert np.sum(lower, axis=1).tolist() == sizes
    assert found.dependency == pytest.approx(190 / 546)
    assert rs.core_attributes(table, granulation=order) == names
    assert rs.all_reducts(table, granulation=order).reducts == (names,)
