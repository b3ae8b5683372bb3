"""A special code stays in its cell, and lies outside its column's order, scale and distances."""

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.preparation.tables import SPECIAL_CODES, several_of

CODES = (9997, 9998, 9999)


def incomes(n=400, seed=0, is_marked=True):
    """High incomes are approved, and so is 9998, which lies between two codes that are not."""
    random = np.random.default_rng(seed)
    income = np.where(random.random(n) < 0.3, random.choice(CODES, n), random.integers(0, 100, n))
    approved = np.where(income > 100, income == 9998, income >= 50)
    variable = ContinuousVariable("income")
    if is_marked:
        variable.attributes[SPECIAL_CODES] = ";".join(map(str, CODES))
    decision = DiscreteVariable("approved", ("no", "yes"))
    domain = Domain([variable, ContinuousVariable("noise")], decision)
    return Table.from_numpy(domain, np.c_[income, random.normal(size=n)], approved.astype(float))


@pytest.mark.parametrize(
    "granulation",
    [rs.Granulation(radius=0.1), rs.Granulation(bins=10), rs.Granulation(bins="discernibility")],
)
def test_a_code_is_alike_only_to_itself_and_squeezes_no_amounts(granulation):
    def positive(table):
        regions = rs.approximate(table, granulation=granulation, attributes=["income"])
        return regions.lower("yes") | regions.lower("no")

    table = incomes()
    assert positive(table)[abs(table.X[:, 0] - 50) > 10].all()
    if granulation.bins != "discernibility":
        assert not positive(incomes(is_marked=False)).any()


@pytest.mark.parametrize(
    "learner",
    [
        rs.ScorecardLearner(),
        rs.RoughRulesLearner(),
        rs.RoughRulesLearner(general=False),
        rs.RoughRulesLearner(granulation=rs.Granulation(cuts={"income": [50]})),
        rs.NeighborhoodLearner(),
        rs.NeighborhoodLearner(granulation=rs.Granulation(radius=0.2)),
        rs.ReductEnsembleLearner(),
        rs.ReducedLearner(),
    ],
)
def test_every_model_tells_the_codes_apart(learner):
    new = incomes(seed=1)
    is_right = learner(incomes())(new) == new.Y
    assert is_right[new.X[:, 0] > 100].all() and is_right.mean() > 0.93


def test_a_rule_says_where_it_leaves_out_a_code():
    rules = [
        str(rule["Rule"]) for rule in rs.RoughRulesLearner(general=False)(incomes()).rules_table()
    ]
    assert "IF income = 9998 THEN approved = yes" in rules
    assert "IF income ≥ 49.5 (but not 9997 or 9998 or 9999) THEN approved = yes" in rules


def test_an_effect_has_a_range_for_each_code_and_its_direction_from_the_amounts():
    effect = rs.PredictiveReducer().find(incomes(2000)).effects["income"]
    rates = {part.label: part.rate for part in effect.ranges}
    assert [rates[f"exactly {code}"] for code in CODES] == [0, 1, 0]
    assert effect.direction == "rises" and effect.cuts["income"][0] == 50


def test_several_decisions_keep_the_codes():
    table = incomes()
    income, noise, approved = table.domain
    system, _ = several_of(table.transform(Domain([income], [approved, noise])))
    assert system.codes_by_name == {"income": CODES}
