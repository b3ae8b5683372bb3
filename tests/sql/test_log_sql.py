"""A database makes the same columns from a log as `from_log` does."""

import numpy as np
import pandas as pd
import pytest

import orangecontrib.roughsets as rs
from tests.logs import as_table, loans, made_cells, purchases
from tools.tutorial_tables import shop

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.roughsets.RoughSetWarning")
TYPES = {"customer": "VARCHAR(20)", "date": "TIMESTAMP", "amount": "DECIMAL(9, 2)"}


def texts(frame):
    return {name: [None if pd.isna(x) else str(x) for x in frame[name]] for name in frame}


def assert_same(rows, table, first):
    found = np.array([row[first:] for row in rows], float)
    np.testing.assert_allclose(found, made_cells(table), rtol=1e-12, atol=1e-10)


@pytest.mark.parametrize("seed", range(2))
def test_every_key(database, seed):
    log = purchases(seed, n_rows=200, timed=seed)
    log.loc[0, "date"] = pd.NaT
    log.loc[1, "customer"] = None
    database.load(texts(log), TYPES if seed else {"customer": "VARCHAR(20)"}, table="purchases")
    event = {"department": ["DELI", "O'HARE"]}
    table = rs.from_log(as_table(log), horizon=30, event=event)
    for as_of in (None, "2023-08-15 12:00"):
        sql = rs.log_sql(table, log="purchases", dialect=database.name, as_of=as_of)
        rows = sorted(database.query(f"SELECT * FROM ({sql}) AS nested"))
        wanted = rs.from_log(as_table(log), like=table, as_of=as_of)
        assert [row[0] for row in rows] == list(wanted.get_column("customer"))
        assert_same(rows, wanted, 1)


@pytest.mark.parametrize("when", ["date", ""])
def test_cases_with_dates_of_their_own_or_none(database, when):
    log = purchases(n_rows=200)
    cases = pd.concat([loans(), loans()[:2]])
    cases["applied"] += pd.Timedelta(hours=11)
    cases.iloc[5, 1] = pd.NaT
    database.load(texts(log), TYPES, table="purchases")
    database.load(texts(cases), TYPES, table="loans")
    table = rs.from_log(as_table(log), when=when, cases=as_table(cases), decision="default")
    sql = rs.log_sql(table, log="purchases", cases="loans", dialect=database.name)
    assert_same(sorted(database.query(sql), key=lambda row: row[0]), table, 5)


def test_a_file_as_offices_spell_it(database, read):
    log = purchases(n_rows=120)
    log["amount"] = log["amount"].map(lambda x: f"{x:.2f} €".replace(".", ","), "ignore")
    log["date"] = log["date"].dt.strftime("%Y%m%d")
    database.load(texts(log), {"customer": "VARCHAR(20)"}, table="purchases")
    file = read(texts(log))
    table = rs.from_log(file, horizon=30)
    rows = database.query(rs.log_sql(table, log="purchases", dialect=database.name))
    by_key = {row[0]: row for row in rows}
    wanted = rs.from_log(file, like=table)
    assert_same([by_key[str(row["customer"])] for row in wanted], wanted, 1)


@pytest.fixture(scope="module")
def card():
    log = shop(150)
    return log, rs.ScorecardLearner()(rs.from_log(as_table(log), horizon=180))


def test_a_scorecard_decides_inside_the_database(database, card):
    log, model = card
    database.load(texts(log), TYPES, table="purchases")
    columns = rs.log_sql(model, log="purchases", dialect=database.name)
    total = model.to_sql(dialect=database.name, output="total")
    rows = sorted(database.query(f"SELECT customer, {total} FROM ({columns}) AS today"))
    totals = model.totals(rs.from_log(as_table(log), like=model))
    assert len(set(totals)) > 2 and [row[1] for row in rows] == list(totals)
