"""General rules, their figures and their reasons."""

import pickle
from functools import partial

import numpy as np
import pytest
from Orange.data import (
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
)

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.data.rounding import roundest
from orangecontrib.roughsets.core.models.rulesets import trials
from orangecontrib.roughsets.core.models.rulesets.rule import Condition, Rule
from orangecontrib.roughsets.preparation.order import recognised
from orangecontrib.roughsets.results.legend import Legend
from orangecontrib.roughsets.results.rule_phrases import Phrasing
from orangecontrib.roughsets.storage.recipe import Recipe, attach

from ..sql.databases import by_sqlite, predicted
from ..tables import SURVEY_RULES, make, noise, premises, survey


def few(table, **settings):
    return rs.RoughRulesLearner(general=True, **settings)(table)


def texts(model):
    return model.rules_table().metas[:, 0].tolist()


def loosen(monkeypatch):
    """Let general rules be many and of all kinds, even on a few random rows."""
    monkeypatch.setattr(trials, "holdouts", lambda *_: [])
    monkeypatch.setattr(trials, "PRICES", (0.04,))
    monkeypatch.setattr(trials, "Method", partial(trials.Method, evidence=0))


def test_a_noisy_survey_gives_its_two_rules_back():
    clean = survey(5000, 99, noise=0)
    for seed in range(4):
        model = few(survey(800, seed))
        assert len(premises(model)) <= 5 and set(premises(model)) >= SURVEY_RULES, seed
        assert np.mean(model(clean) == clean.Y) > 0.99


def test_noise_gives_no_rules_even_when_its_rows_are_repeated():
    table = noise(200, 8)
    for rows in (table, table[np.repeat(np.arange(200), 4)]):
        assert len(texts(few(rows))) == 1


def test_groups_in_the_recipe_are_held_out_whole_and_are_no_condition():
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(40), 10)
    values = random.normal(size=(40, 5))[person] + random.normal(size=(400, 5)) / 100
    table = make(np.c_[person, values], random.integers(2, size=40)[person])
    grouped = few(attach(table, Recipe(groups="a0")))
    assert len(texts(grouped)) == 1 and len(texts(few(table))) > 3
    assert table.domain["a0"] not in grouped.domain.attributes


@pytest.mark.parametrize(
    "limits", [{"min_support": 25}, {"min_confidence": 0.93}, {"max_rules": 1}]
)
def test_limits_hold(limits):
    rules = few(Table("heart_disease"), **limits).rules_table()[:-1]
    assert 1 <= len(rules) <= limits.get("max_rules", 100)
    assert rules.get_column("Support").min() >= limits.get("min_support", 1)
    assert rules.get_column("Confidence").min() >= limits.get("min_confidence", 0.5)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"general": False, "max_rules": 3}, "general=True"),
        ({"general": True, "possible": True}, "Leave possible out"),
        ({"general": True, "min_confidence": 80}, "at most 1"),
        ({"general": True, "min_support": 0.1}, "whole number"),
    ],
)
def test_bad_settings_name_the_remedy(settings, words):
    with pytest.raises(ValueError, match=words):
        rs.RoughRulesLearner(**settings)


def test_thresholds_are_round_and_split_the_same_rows():
    assert roundest(np.array([41.3, 0.31, 40]), np.array([38.9, 0.2871, 39])).tolist() == [
        40,
        0.3,
        40,
    ]
    inside, gap = np.random.default_rng(0).normal(size=(2, 500)) * 10.0 ** np.arange(-5, 5, 0.02)
    cuts = roundest(inside, inside + gap)
    assert np.all(
        ((cuts - inside) / gap >= 0) & (cuts != inside + gap) & (abs(cuts - inside) <= abs(gap))
    )


def test_figures_count_the_rows_that_each_rule_explains():
    model, new = few(survey(800)), survey(500, 1)
    rules, explained = model.rules_table(new), model.explain(new)
    assert np.array_equal(explained.get_column("Prediction"), model(new))
    for i, rule in enumerate(rules):
        rows = explained.get_column("Rule") == rule["Rule"].value
        assert set(explained.get_column("Rule number")[rows]) == {i + 1}
        assert rule["Test rows"] == rows.sum()
        assert rule["Test support"] == (new.Y[rows] == rule["Class"]).sum()
    assert rules.get_column("Rows").sum() == 800


def test_the_interval_is_wilsons():
    from scipy.stats import binomtest

    rule = few(survey(800)).rules_table()[0]
    wilson = binomtest(int(rule["Support"]), int(rule["Rows"])).proportion_ci(method="wilson")
    assert [rule["Confidence from"], rule["Confidence to"]] == pytest.approx(list(wilson))


def test_rows_without_a_class_are_explained_and_cannot_be_a_test():
    table = survey(300)
    model, new = few(table), table.transform(Domain(table.domain.attributes))
    assert np.array_equal(model.explain(new).get_column("Prediction"), model(table))
    with pytest.raises(ValueError, match="No test row has a known 'renews'"):
        model.rules_table(new)


def test_exact_rules_say_when_none_applies():
    rows = [[0, 0]] * 3 + [[1, 1]] + [[0, 1], [1, 0]] * 2
    model = rs.RoughRulesLearner(general=False)(make(rows, [0] * 4 + [1] * 4, 3))
    assert model.explain(make([[0, 0], [1, 2], [2, 2]], [0, 1, 0], 3)).get_column(
        "Rule"
    ).tolist() == [
        "IF a0 = v0 AND a1 = v0 THEN class = c0",
        "No rule applies; the nearest is: IF a0 = v1 AND a1 = v0 THEN class = c1",
        "No rule applies; c0 is the largest class",
    ]


@pytest.mark.parametrize(("have_time", "step"), [(0, 86_400), (1, 1_800)])
@pytest.mark.parametrize("is_general", [False, True])
def test_rules_keep_the_time_of_day(have_time, step, is_general):
    when = TimeVariable("when", have_date=1, have_time=have_time)
    x = when.parse_exact_iso("2024-03-01") + step * np.arange(60.0)
    table = Table.from_numpy(Domain([when], DiscreteVariable("y", "ab")), x[:, None], x > x[20])
    model = rs.RoughRulesLearner(general=is_general)(table)
    cut = texts(model)[0].split(" THEN")[0][len("IF when ≥ ") :]
    assert when.parse_exact_iso(cut) == model._rules[0].conditions[0].value
    assert cut in str(model.rule_list[0])
    assert by_sqlite(model, table) == predicted(model, table)


@pytest.mark.parametrize("is_general", [False, True])
def test_a_saved_model_holds_no_rows(is_general):
    table = survey(400, noise=0)
    names = [f"Person {i}" for i in range(400)]
    table = table.add_column(StringVariable("name"), names, to_metas=True)
    table = table.add_column(DiscreteVariable("id", names), np.arange(400.0), to_metas=True)
    model = rs.RoughRulesLearner(general=is_general)(table)
    assert model.instances is table and model.rule_list
    saved = pickle.dumps(model)
    profile = pickle.dumps(model.profile)  # its percentiles do not grow with the rows
    assert len(profile) < 1_000 * len(table.domain.attributes)
    assert b"Person" not in saved and len(saved) - len(profile) < table.X.nbytes / 2
    opened = pickle.loads(saved)
    assert np.array_equal(opened(table), model(table))
    assert opened.rule_list[0].evaluate_data(table.X).sum() == sum(model._rules[0].covered)


def test_values_of_a_scale_are_listed_in_its_order():
    legend = Legend(categories={"q": ("agree", "disagree", "neutral", "strongly agree")})

    def words(members, directions):
        rule = Rule((Condition(0, "in", members=members),), 0, ())
        return Phrasing(legend, ["q"], "ab", directions, {}, recognised).premise(rule)

    assert words((0, 2, 3), None) == "q is neutral, agree or strongly agree"
    assert words((3,), (1,)) == "q = strongly agree"
