"""Logs and durations on the command line."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.__main__ import main
from tests.logs import loans, purchases, subscribers
from tools.tutorial_tables import shop

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.roughsets.RoughSetWarning")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def called(line, status=0, **files):
        for name, frame in files.items():
            frame.to_csv(f"{name}.csv", index=False)
        code = main(line.split())
        printed = capsys.readouterr()
        assert code == status, printed.err
        return json.loads(printed.out) if "--json" in line else printed.err

    return called


def test_a_model_of_a_log_decides_next_months_log(run):
    log = shop(250)
    early = log[log["date"] < "2024-12-01"]
    found = run("early.csv --horizon 180 --save m.pkcls --json", early=early)
    assert found["decision"] == "row in the next 180 days"
    assert "days since the last row" in found["names"]
    rows = run("later.csv --apply m.pkcls --output out.csv --json", later=log)["rows"]
    written = pd.read_csv("out.csv")
    assert (
        list(written["customer"])
        == [row["customer"] for row in rows]
        == sorted(set(log["customer"]))
    )
    last = log.groupby("customer")["date"].max()
    assert list(written["days since the last row"]) == list((last.max() - last).dt.days + 1)


def test_cases_from_a_second_file(run):
    log = purchases(n_keys=150, n_rows=1500)
    cases = loans(n_rows=150).assign(customer=[f"C{key}" for key in range(150)])
    counts = [
        ((log["customer"] == k) & (log["date"] < d)).sum() for k, d in cases.to_numpy()[:, :2]
    ]
    cases["default"] = np.where(np.array(counts) > 3, "no", "yes")
    line = "log.csv --cases loans.csv --as-of applied --decision default --ignore amount"
    found = run(f"{line} --save m.pkcls --output kept.csv --json", log=log, loans=cases)
    assert not any("amount" in name for name in found["names"])
    assert len(rs.decision_table(rs.read_table("kept.csv"))) == 150
    rows = run("log.csv --apply m.pkcls --cases new.csv --json", new=cases.drop(columns="default"))
    assert np.mean([row["Answer"] for row in rows["rows"]] == cases["default"]) > 0.9
    assert "replace the input" in run(f"{line} --output loans.csv", 1)


def test_durations(run):
    cases = subscribers(800).rename(columns={"months with us": "months"})
    run("plans.csv --duration months --event left --save m.pkcls", plans=cases)
    run("plans.csv --apply m.pkcls --horizon 12 --output out.csv")
    written = pd.read_csv("out.csv")
    running = cases[cases["left"] == "no"]
    assert list(written["age"]) == list(running["age"])
    with open("m.pkcls", "rb") as file:
        chances = rs.chance_within(rs.read_table("plans.csv"), pickle.load(file), horizon=12)
    np.testing.assert_allclose(
        written["chance of left in the next 12 months"], chances[running.index]
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--event DELI", "as department=DELI"),
        ("--event department=TOYS", "No row of the log has 'TOYS'"),
        ("--horizon 0", "horizon is 0"),
        ("--period 3", "Add --duration"),
        ("--duration amount", "needs the one column"),
        ("--duration amount --horizon 3", "--horizon does not go with --duration"),
        ("--absent --total amount", "Leave one out"),
    ],
)
def test_flags_that_do_not_fit(run, flags, cause):
    assert cause in run(f"log.csv {flags}", 1, log=purchases())
