"""What rules give with nothing set: on rare classes, tiny tables and each kind of table."""

import pickle

import numpy as np
import pytest
from Orange.classification import TreeLearner
from Orange.data import Domain, Table
from sklearn.metrics import roc_auc_score

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.results.rules import RuleOutcomes, summarize_rules

from .. import kinds
from ..tables import make, survey
from .test_rules import texts


def rules_of(table, **settings):
    return rs.RoughRulesLearner(**settings)(table)


def with_pocket(seed, n_rows=3000):
    """A class of 2%, of which half lies where it is 35% of the rows."""
    random = np.random.default_rng(seed)
    values = random.integers(100, size=(n_rows, 6))
    is_inside = (values[:, 1] >= 80) & (values[:, 3] < 15)
    return make(values, random.random(n_rows) < np.where(is_inside, 0.35, 0.01)), is_inside


def test_the_default_is_general_unless_an_exact_setting_is_named():
    order = rs.Dominance(gain="a0")
    for settings in ({}, {"max_rules": 3}, {"order": order, "min_support": 5}):
        assert rs.RoughRulesLearner(**settings).general
    for settings in ({"possible": True}, {"order": order}, {"preprocessors": rs.RoughReducer()}):
        assert not rs.RoughRulesLearner(**settings).general


def test_a_pocket_of_a_rare_class_is_shown_and_costs_no_prediction():
    new, is_inside = with_pocket(99)
    for seed in range(5):
        model = rules_of(with_pocket(seed)[0])
        pocket, _ = model.rules_table()
        assert pocket["Rule"].value.endswith("THEN a raised chance that class = c1"), seed
        assert pocket["Class"] == "c1" and 0.25 < pocket["Confidence"] < 0.5
        assert model.used_columns() == ("a1", "a3")
        labels, shares = model(new, model.ValueProbs)
        assert not labels.any() and roc_auc_score(is_inside, shares[:, 1]) > 0.9


def test_a_pocket_inside_another_classs_rule_keeps_that_class():
    random = np.random.default_rng(0)
    values = random.integers(10, size=(3000, 3))
    is_rare = random.random(3000) < np.where(values[:, 1] == 9, 0.3, 0.003)
    model = rules_of(make(values, np.where(is_rare, 2, values[:, 0] >= 5)))
    assert [rule.label for rule in model._rules if rule.likelier is not None] == [2, 2]
    assert np.array_equal(model(values * 1.0), values[:, 0] >= 5)


def test_a_rule_that_a_lower_confidence_finds_is_found_at_a_higher_one_that_it_keeps():
    for seed in range(3):
        random = np.random.default_rng(seed)
        values = random.normal(size=(2000, 5))
        table = make(values, random.random(2000) < np.where(values[:, 0] > 1, 0.19, 0.035))
        lax, strict = (rules_of(table, min_confidence=least) for least in (0.12, 0.15))
        assert 0.15 < lax._rules[0].confidence < 0.25
        assert texts(strict)[0] == texts(lax)[0] and texts(lax)[0].endswith("THEN class = c1")
        assert strict(table).mean() > 0.1


def test_a_textbook_table_gets_its_exact_rules_and_is_told_why():
    flu = [[0, 1, 1], [1, 0, 1], [1, 1, 2], [0, 1, 0], [1, 0, 1], [0, 1, 2]]
    table = make(flu, [1, 1, 1, 0, 0, 1], names=["headache", "pain", "temperature"])
    with pytest.warns(rs.RoughSetWarning, match="6 rows are too few to test"):
        found = texts(rules_of(table))
    assert found == texts(rules_of(table, general=False))
    assert {"IF temperature = 0 THEN class = c0"} < set(found)
    assert not any("≤ 0.5" in text or "≥ 0.5" in text for text in found)


def test_rows_that_exact_rules_leave_out_are_put_down_to_their_contradictions():
    flu = make([[0, 1], [1, 1], [1, 1], [0, 0], [0, 2]], [1, 1, 0, 0, 1])
    model = rules_of(flu, general=False)
    applied = model._apply(flu)
    outcomes = {"training": RuleOutcomes(applied.rulings.covered, applied.right, applied.weights)}
    (doubt,) = summarize_rules(model._rules, model._classes, outcomes, is_general=False).doubts
    assert "contradict" in doubt and "allow exceptions" in doubt


def test_codes_read_as_codes_and_their_ends_only_in_a_small_table():
    small = make([[0], [1], [2]] * 2, [0, 1, 2] * 2, names=["b"])
    large = make([[0], [1], [2]] * 50, [0, 1, 2] * 50, names=["b"])
    for table, signs in ((small, "==="), (large, "≤=≥")):
        expected = [f"IF b {sign} {i} THEN class = c{i}" for i, sign in enumerate(signs)]
        assert texts(rules_of(table, general=False)) == expected


@pytest.mark.parametrize("is_general", [False, True])
@pytest.mark.parametrize("order", [None, rs.Dominance(gain="age")])
def test_a_users_cuts_are_the_only_thresholds(is_general, order):
    ages = np.arange(10.0, 90)
    table = make(ages[:, None], ages >= 65, names=["age"])
    granulation = rs.Granulation(cuts={"age": [18, 64.5]})
    model = rules_of(table, general=is_general, order=order, granulation=granulation)
    assert {c.value for rule in model._rules for c in rule.conditions} == {64.5}
    assert model(np.array([[64.49], [64.5]])).tolist() == [0, 1]
    assert "64.5" in texts(model)[0] and "64.5" in str(model.rule_list[0])


def test_customers_on_twenty_tariffs():
    random = np.random.default_rng(0)
    tariffs = random.integers(5, 100, size=(20, 2))
    chosen = random.integers(20, size=2000)
    table = make(tariffs[chosen], (chosen % 2 == 0) ^ (random.random(2000) < 0.05))
    assert np.mean(rules_of(table[:1000])(table[1000:]) == table.Y[1000:]) > 0.93


def test_the_order_of_rows_and_columns_changes_nothing():
    table = Table("heart_disease")
    turned = table.transform(Domain(table.domain.attributes[::-1], table.domain.class_var))[::-1]
    assert texts(rules_of(turned)) == texts(rules_of(table))


def test_a_new_table_needs_only_the_columns_that_rules_test():
    table = survey(800)
    model = pickle.loads(pickle.dumps(rules_of(table)))
    assert set(model.used_columns()) == {"satisfaction", "plan", "months", "calls"}
    bare = Domain([table.domain[name] for name in model.used_columns()])
    assert np.array_equal(model(table.transform(bare)), model(table))
    assert len(model.explain(table.transform(bare))) == 800
    for use in (model, model.explain):
        with pytest.raises(ValueError, match="'plan'"):
            use(table.transform(Domain([v for v in bare.attributes if v.name != "plan"])))


def test_parameter_fitter_can_vary_the_limits():
    learner = rs.RoughRulesLearner(min_confidence=0.6)
    assert [p.name for p in learner.fitted_parameters] == ["max_rules", "min_support"]
    varied = type(learner)(**learner.params | {"max_rules": 1})
    assert varied.min_confidence == 0.6 and len(texts(varied(survey(300)))) == 2


@pytest.mark.parametrize(
    ("kind", "decision"),
    [
        ("twice", "balanced"),
        ("few distinct", "many"),
        ("2 groups", "balanced"),
        ("200 patients", "rare"),
        ("walks", "balanced"),
        ("dying", "rare"),
    ],
)
def test_rules_keep_up_with_a_tree_and_noise_gets_none(kind, decision):
    """A slice of the part `kinds` of benchmarks/rules.py."""
    train, test = with_new_cases(kind, decision, seed=0)
    tree = TreeLearner(binarize=True, min_samples_leaf=2, min_samples_split=5)
    ours, theirs = (np.mean(model(test) == test.Y) for model in (rules_of(train), tree(train)))
    assert ours > theirs - 0.03
    assert len(texts(rules_of(kinds.table(kind, decision, signal=False)))) == 1


def with_new_cases(kind, decision, seed):
    """Return 600 rows with a signal, and others: later, on the same tariffs, or of new groups."""
    longer = kinds.table(kind, decision, signal=True, seed=seed, n=900)
    if kind == "few distinct" or "time" in longer.domain:
        return longer[:600], longer[600:]
    new = kinds.table(kind, decision, signal=True, seed=seed + 1000, n=1200)
    return kinds.table(kind, decision, signal=True, seed=seed), new
