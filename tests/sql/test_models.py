"""Rules and scorecards predict in a database as they do in Orange."""

from functools import cache

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import Discretize, Impute, Normalize
from sqlglot import parse_one

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.orange.scorecard.learner import ScorecardLearner
from orangecontrib.roughsets.preparation.tables import SPECIAL_CODES

from ..scripting.test_rules import loosen
from ..tables import make, numeric, random_table
from .databases import predicted


def with_mixed_rows(table, random):
    values = np.r_[table.X, random.permuted(table.X, axis=0)]
    return Table.from_numpy(table.domain, values, np.r_[table.Y, table.Y])


@pytest.mark.parametrize("settings", [{"general": False}, {"possible": True}, {"max_rules": 99}])
def test_rules_of_all_kinds(database, settings, monkeypatch):
    loosen(monkeypatch)
    for seed in range(8):
        random = np.random.default_rng(seed)
        table = random_table(random, 50)
        step = [None, None, Discretize(remove_const=False), Impute()][seed % 4]
        table = Table.from_numpy(table.domain, table.X, table.Y) if step else table
        model = rs.RoughRulesLearner(**settings, preprocessors=step)(table)
        new = with_mixed_rows(table, random)
        database.load_table(new)
        assert database.predict(model) == predicted(model, new), seed


@pytest.mark.parametrize("is_general", [False, True])
def test_names_and_values_stay_text(database, is_general):
    values = ["it's", "'); DROP TABLE t; --", 'a "b"\nc\\']
    attributes = [DiscreteVariable('x" ` ] OR 1 --', values), ContinuousVariable("met")]
    x = np.c_[np.arange(120) % 3, np.arange(120) % 8]
    domain = Domain(attributes, DiscreteVariable("select", values))
    table = Table.from_numpy(domain, x, np.where(x[:, 1] > 3, x[:, 0], 0))
    model = rs.RoughRulesLearner(general=is_general)(table)
    database.load_table(table)
    assert database.predict(model) == predicted(model, table) == [values[int(y)] for y in table.Y]


@pytest.mark.parametrize("is_general", [False, True])
def test_a_misnamed_column_is_an_error(database, is_general):
    table = make([[0], [1]] * 20, [0, 1] * 20, 2, names=["colour"])
    model = rs.RoughRulesLearner(general=is_general)(table)
    database.load({"color": ["v0", "v1"]})
    with pytest.raises(Exception, match="colour"):
        database.predict(model)


@pytest.mark.parametrize("is_general", [False, True])
def test_a_messy_file_from_start_to_end(database, read, is_general):
    random = np.random.default_rng(0)
    amounts, plans = random.integers(1, 40, 120) * 100.5, random.integers(3, size=120)
    columns = {
        "amount": [f"${x:,.2f}" if x > 300 else "<$300" if x > 200 else "n/a" for x in amounts],
        "plan": [
            random.choice([str.upper, str.title])(["basic", "pro plus ", "max"][i]) for i in plans
        ],
        "leaves": np.where((amounts > 2000) == (plans == 1), "yes", "no").tolist(),
    }
    table = rs.decision_table(read(columns), merge_case=True)
    model = rs.RoughRulesLearner(general=is_general)(table)
    database.load(columns)
    assert database.predict(model) == predicted(model, table)
    assert model.used_columns() == ("amount", "plan") and np.mean(model(table) == table.Y) > 0.9


def test_a_users_cuts_and_a_pocket(database):
    random = np.random.default_rng(0)
    values = random.integers(10, size=(1500, 2))
    chances = np.where(values[:, 0] < 1, 0.9, np.where(values[:, 1] >= 9, 0.3, 0.01))
    table = make(values, random.random(1500) < chances)
    model = rs.RoughRulesLearner(granulation=rs.Granulation(cuts={"a0": [1, 5]}))(table)
    assert [rule.likelier for rule in model._rules] == [None, 0, None]
    database.load_table(table[:200])
    assert database.predict(model) == predicted(model, table[:200])


def test_what_sql_cannot_repeat_is_refused_by_name():
    table = make([[1], [2], [8], [9]] * 10, [0, 0, 1, 1] * 10)
    inside = rs.RoughRulesLearner(preprocessors=Normalize())(table)
    upstream = rs.RoughRulesLearner()(Normalize()(table))
    for model in (inside, upstream):
        with pytest.raises(ValueError, match="'a0', which a preprocessor computes"):
            model.to_sql()
    with pytest.raises(ValueError, match="postgresql"):
        inside.to_sql(dialect="oracle")


@cache
def scorecard(decision):
    """Return a card with missing cells and a pair, and rows that also have an unseen category."""
    random = np.random.default_rng(0)
    values = np.c_[random.normal(size=(900, 2)).round(1), random.integers(4, size=900)]
    merit = values[:, 0] + 3 * ((values[:, 1] > 0) == (values[:, 2] > 1)) + random.normal(size=900)
    values[random.random(values.shape) < 0.05] = np.nan
    cuts = {"rare first": [0.5], "rare second": [2.5], "three": [0.5, 2.5]}
    if decision == "number":
        table = numeric(values, merit, [0, 0, 5])
    else:
        table = make(values, np.searchsorted(cuts[decision], merit), [0, 0, 5])
    model = ScorecardLearner(lines=40)(table)
    assert any(len(term.ranges) == 2 for term in model.card.terms)
    new = values[:150].copy()
    new[10:30, 0] *= 3
    new[:10, 2] = 4
    return model, Table.from_numpy(table.domain, new, table.Y[:150])


@pytest.mark.parametrize("decision", ["rare first", "rare second", "three", "number"])
def test_scorecards(database, decision):
    model, new = scorecard(decision)
    database.load_table(new)

    def numbers(output):
        rows = database.rows(model.to_sql(dialect=database.name, output=output))
        return np.array(rows, float).squeeze()

    assert np.array_equal(numbers("total"), model.totals(new))
    if decision == "number":
        np.testing.assert_allclose(numbers("prediction"), model(new), atol=1e-9)
        with pytest.raises(ValueError, match="no probability"):
            numbers("probability")
        return
    assert database.predict(model) == predicted(model, new)
    shares = model(new, model.Probs)
    expected = shares if decision == "three" else shares[:, model.card.scale.target]
    np.testing.assert_allclose(numbers("probability"), expected, atol=1e-6)


def test_models_parse_as_sql_server():
    """No such server is at hand, so this shows the syntax and not the result."""
    zoo = Table("zoo")
    models = [rs.RoughRulesLearner(general=is_general)(zoo) for is_general in (False, True)]
    for model in [*models, scorecard("three")[0], scorecard("number")[0]]:
        sql = model.to_sql(dialect="sqlserver")
        assert "LIMIT" not in sql and "WITH" not in sql
        parse_one(f"SELECT {sql} FROM t", read="tsql")


def test_the_longest_conversion_fits_into_the_vote_of_exact_rules(database, read):
    cells = ["<1,5 Years", "1.200,5 years", "3 year", "-7 years", "12 years", "-999", "20 years"]
    columns = {"x": cells * 6, "y": ["p", "q", "p", "q", "q", "p", "p"] * 6}
    table = rs.decision_table(read(columns), decision="y", missing=["-999", "-888"])
    model = rs.RoughRulesLearner(general=False)(table)
    database.load({"x": columns["x"]})
    assert table.domain["x"].is_continuous and database.predict(model) == predicted(model, table)


def with_codes(random, n_rows=900):
    """Low amounts and the code 9999 are good; high ones and the code -9 are bad."""
    amounts = random.uniform(0, 100, n_rows).round()
    x = np.select([np.arange(n_rows) % 6 == code for code in (0, 1)], [9999, -9], amounts)
    is_good = np.select([x == 9999, x == -9], [True, False], x < 50)
    variable = ContinuousVariable("x")
    variable.attributes[SPECIAL_CODES] = "-9;9999"
    domain = Domain([variable], DiscreteVariable("y", ["bad", "good"]))
    return Table.from_numpy(domain, x[:, None], is_good ^ (random.random(n_rows) < 0.1))


@pytest.mark.parametrize("learner", [ScorecardLearner, rs.RoughRulesLearner])
def test_special_codes_stand_outside_the_order(database, learner):
    model = learner()(with_codes(np.random.default_rng(0)))
    database.load({"x": [9999, -9, 10, 90]}, {"x": "INTEGER"})
    assert database.predict(model) == ["good", "bad", "good", "bad"]


@pytest.mark.parametrize("learner", [ScorecardLearner, rs.RoughRulesLearner])
def test_a_code_that_first_comes_later_is_missing(database, learner):
    x = np.where(np.arange(600) % 4, np.arange(600) % 97, np.nan)
    model = learner()(make(x[:, None], ~(x < 50)))
    database.load({"a0": [-999, None, 3]}, {"a0": "INTEGER"})
    coded, missing, low = database.predict(model)
    assert coded == missing != low
