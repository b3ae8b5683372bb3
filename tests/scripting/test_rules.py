"""General rules, their reasons and their export."""

import pickle
import sqlite3
from functools import partial

import numpy as np
import pytest
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
)
from Orange.preprocess import Discretize, Impute, Normalize

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.data.rounding import roundest
from orangecontrib.roughsets.core.models.rulesets import general
from orangecontrib.roughsets.core.models.rulesets.rule import Condition
from orangecontrib.roughsets.orange.rules.phrases import _phrase
from orangecontrib.roughsets.storage.recipe import Recipe, attach

from ..tables import SURVEY_RULES, make, noise, premises, random_table, survey


def few(table, **settings):
    return rs.RoughRulesLearner(general=True, **settings)(table)


def texts(model):
    return model.rules_table().metas[:, 0].tolist()


def by_sqlite(model, table):
    def cells(variable):
        show = variable.str_val if variable.is_discrete or variable.is_time else float
        return [None if np.isnan(x) else show(x) for x in table.get_column(variable)]

    attributes, base = table.domain.attributes, sqlite3.connect(":memory:")
    names = ", ".join('"{}"'.format(v.name.replace('"', '""')) for v in attributes)
    base.execute(f"CREATE TABLE t ({names})")
    rows = zip(*map(cells, attributes), strict=True)
    base.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(attributes))})", rows)
    found = [name for (name,) in base.execute(f"SELECT {model.to_sql()} FROM t ORDER BY rowid")]
    base.close()
    return found


def predicted(model, table):
    return [model.domain.class_var.values[int(label)] for label in model(table)]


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
    assert len(texts(grouped)) <= 3 < len(texts(few(table)))
    assert "a0" not in grouped.domain


@pytest.mark.parametrize(
    "limits", [{"min_support": 25}, {"min_confidence": 0.93}, {"max_rules": 1}]
)
def test_limits_hold(limits):
    rules = few(Table("heart_disease"), **limits).rules_table()[:-1]
    assert 1 <= len(rules) <= limits.get("max_rules", 100)
    assert rules.get_column("Support").min() >= limits.get("min_support", 1)
    assert rules.get_column("Confidence").min() >= limits.get("min_confidence", 0.5)


def test_a_low_confidence_finds_where_a_rare_class_gathers():
    random = np.random.default_rng(0)
    values = random.integers(10, size=(2000, 3))
    table = make(values, random.random(2000) < np.where(values[:, 1] >= 9, 0.35, 0.02))
    assert len(texts(few(table))) == 1
    assert texts(few(table, min_confidence=0.2))[0] == "IF a1 ≥ 9 THEN class = c1"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"max_rules": 3}, "general=True"),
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
    model = rs.RoughRulesLearner()(make(rows, [0] * 4 + [1] * 4, 3))
    assert model.explain(make([[0, 0], [1, 2], [2, 2]], [0, 1, 0], 3)).get_column(
        "Rule"
    ).tolist() == [
        "IF a0 = v0 AND a1 = v0 THEN class = c0",
        "No rule applies; the nearest is: IF a0 = v1 AND a1 = v0 THEN class = c1",
        "No rule applies; c0 is the largest class",
    ]


@pytest.mark.parametrize("settings", [{}, {"possible": True}, {"general": True}])
def test_sqlite_predicts_as_the_model(settings, monkeypatch):
    monkeypatch.setattr(general, "holdouts", lambda *_: [])
    monkeypatch.setattr(general, "PRICES", (0.04,))  # for many rules of all kinds
    monkeypatch.setattr(general, "Limits", partial(general.Limits, evidence=0))
    for seed in range(16):
        random = np.random.default_rng(seed)
        table = random_table(random, 80)
        step = [None, None, Discretize(remove_const=False), Impute()][seed % 4]
        table = Table.from_numpy(table.domain, table.X, table.Y) if step else table
        model = rs.RoughRulesLearner(**settings, preprocessors=step)(table)
        new = Table.from_numpy(
            table.domain, np.r_[table.X, random.permuted(table.X, axis=0)], np.r_[table.Y, table.Y]
        )
        assert by_sqlite(model, new) == predicted(model, new), seed


@pytest.mark.parametrize("is_general", [False, True])
def test_names_and_values_stay_text_in_sql(is_general):
    values = ["it's", "'); DROP TABLE t; --", 'a "b"\nc']
    attributes = [DiscreteVariable('x" OR 1 --', values), ContinuousVariable("met")]
    x = np.c_[np.arange(120) % 3, np.arange(120) % 8]
    domain = Domain(attributes, DiscreteVariable("select", values))
    table = Table.from_numpy(domain, x, np.where(x[:, 1] > 3, x[:, 0], 0))
    model = rs.RoughRulesLearner(general=is_general)(table)
    assert by_sqlite(model, table) == predicted(model, table) == [values[int(y)] for y in table.Y]


@pytest.mark.filterwarnings("ignore::orangecontrib.roughsets.RoughSetWarning")
def test_sql_knows_missing_marks_and_refuses_what_it_cannot_compute():
    raw = make([[-999], [1], [2], [8], [9]] * 10, [1, 0, 0, 1, 1] * 10)
    model = rs.RoughRulesLearner()(rs.decision_table(raw, missing=[-999]))
    assert by_sqlite(model, raw) == predicted(model, raw) == predicted(model, raw[:5]) * 10
    with pytest.raises(ValueError, match="'a0', which a preprocessor computes"):
        rs.RoughRulesLearner(preprocessors=Normalize())(raw).to_sql()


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
    assert b"Person" not in saved and len(saved) < table.X.nbytes / 2
    opened = pickle.loads(saved)
    assert np.array_equal(opened(table), model(table))
    assert opened.rule_list[0].evaluate_data(table.X).sum() == sum(model._rules[0].covered)


def test_values_of_a_scale_are_listed_in_its_order():
    answers = DiscreteVariable("q", ("agree", "disagree", "neutral", "strongly agree"))
    some = Condition(0, "in", members=(0, 2, 3))
    assert _phrase(answers, {"in": some}, False) == "q is neutral, agree or strongly agree"
    assert _phrase(answers, {"in": Condition(0, "in", members=(3,))}, True) == "q = strongly agree"
