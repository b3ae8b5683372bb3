import numpy as np
import pytest

from orangecontrib import roughsets as rs

from ..literal import Literal
from ..tables import make, random_table


def matches(conditions, values):
    return np.all([np.ones(len(values), bool), *(c.holds(values) for c in conditions)], axis=0)


@pytest.mark.parametrize("possible", [False, True])
def test_rules_cover_exactly_the_approximations_with_nothing_to_spare(possible):
    for seed in range(200):
        table = random_table(np.random.default_rng(seed), 60)
        literal = Literal(table, rs.Granulation(radius=0))
        values, shares = table.X[literal.rows], literal.shares(literal.all)
        rules = rs.RoughRulesLearner(general=False, possible=possible)(table)._rules
        for label, share in enumerate(shares.T):
            concept = share > 0 if possible else share > 1 - 1e-12
            own = [rule for rule in rules if rule.label == label]
            times = sum((matches(rule.conditions, values) for rule in own), np.zeros(len(values)))
            assert np.array_equal(times > 0, concept), seed
            for rule in own:
                covered = matches(rule.conditions, values)
                assert (times[covered] == 1).any(), "the rule can be dropped"
                right = covered & (literal.y == literal.classes[label])
                assert rule.support == pytest.approx(literal.w[right].sum())
                assert rule.confidence == pytest.approx(rule.support / literal.w[covered].sum())
                for dropped in rule.conditions:
                    rest = [condition for condition in rule.conditions if condition != dropped]
                    assert matches(rest, values)[~concept].any(), "the condition can be dropped"


def test_rules_read_as_intervals_and_missing_cells():
    table = make([[1], [2], [4], [5], [9], [np.nan]], [0, 0, 1, 1, 0, 2])
    rules = rs.RoughRulesLearner(general=False)(table).rules_table()
    assert dict(zip(rules.metas[:, 0], rules.X[:, :3].round(2).tolist(), strict=True)) == {
        "IF a0 ≤ 3 THEN class = c0": [2, 1, 0.67],
        "IF a0 ≥ 7 THEN class = c0": [1, 1, 0.33],
        "IF 3 ≤ a0 ≤ 7 THEN class = c1": [2, 1, 1],
        "IF a0 is missing THEN class = c2": [1, 1, 1],
    }


def test_rules_vote_by_support_and_match_partly_when_none_fits():
    rows = [[0, 0]] * 3 + [[1, 1]] + [[0, 1], [1, 0]] * 2
    model = rs.RoughRulesLearner(general=False)(make(rows, [0] * 4 + [1] * 4, 3))
    assert model(np.array([[0.0, 0], [0, 1], [0, 2], [1, 2], [2, 2]])).tolist() == [0, 1, 0, 1, 0]
