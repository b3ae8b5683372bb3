"""The command line's default, its roles, and a model from this month's file to next month's."""

import csv
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from Orange.classification import TreeLearner

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.__main__ import main
from orangecontrib.roughsets.preparation.reading.table import read_table
from tests import loans

HEADER = ["client", "day", "debt", "travel", "noise", "bad"]


def month(name, n_rows, seed, header=HEADER):
    """A loan goes bad if its debt is high, unless the client cycles."""
    random = np.random.default_rng(seed)
    rows = []
    for i in range(n_rows):
        debt = int(random.integers(300, 3000))
        travel = random.choice(["Bus", "Bike, Bus", "Bus, Walk", "Walk", "Walk, Bike"])
        is_bad = (debt > 2000 and "Bike" not in travel) != (random.random() < 0.02)
        spelt = f"R$ {debt:,}".replace(",", ".")
        rows.append([f"C{i // 2}", i // 3, spelt, travel, random.integers(50), "ny"[is_bad]])
    return loans.save(Path(name), [row[: len(header)] for row in rows], header, separator=";")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    month("first.csv", 500, 0)

    def run(line, status=0):
        assert main(line.split()) == status, capsys.readouterr().err
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in line else out

    return run


def test_the_default_is_prediction_unless_an_exact_setting_is_named(run):
    found = rs.PredictiveReducer().find(rs.decision_table(read_table("first.csv")))
    assert set(found.names) == {"debt", "Bike"}
    assert run("first.csv --json")["summary"] == found.summary
    assert found.effects["debt"].sentence in run("first.csv")
    hybrid = run("iris --measure hybrid --json")
    for flags in ("--radius 1", "--scale std", "--max-rows 1000"):
        assert run(f"iris {flags} --json")["steps"] == hybrid["steps"]
    assert "--size applies only to" in run("iris --size 2 --radius 1", 1)


def test_roles_and_kinds_of_decision(run):
    run("first.csv --group client --time day --protected noise --report page.html")
    page = Path("page.html").read_text("utf-8")
    assert "Group: client" in page and "Time: day" in page
    assert run("first.csv --decision bad --decision noise --json")["decision"] == ["noise", "bad"]
    assert "Name one --decision" in run("first.csv --decision bad --decision noise --radius 1", 1)
    names = run("iris --no-decision --size 2 --output out.csv --json")["names"]
    assert {v.name for v in read_table("out.csv").domain.variables} == set(names)


@pytest.mark.parametrize("model", ["scorecard", "rules", "ensemble"])
def test_a_saved_model_gives_next_months_answers_and_reasons(run, model):
    assert "Wrote m.pkcls" in run(f"first.csv --save m.pkcls --model {model}")
    truth = read_table(month("labelled.csv", 60, 1)).get_column("bad")
    month("next.csv", 60, 1, HEADER[:5])
    assert "Reason 1" in run("next.csv --apply m.pkcls --output out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert (
        np.mean([row["Answer"] == "ny"[int(y)] for row, y in zip(rows, truth, strict=True)]) > 0.9
    )
    flagged = [row for row in rows if row["Answer"] == "y"]
    assert all(row["debt"].startswith("R$ ") and "debt" in row["Reason 1"] for row in flagged)


def test_a_few_new_rows_get_answers_and_reasons(run):
    run("first.csv --save m.pkcls --model rules --measure hybrid --ignore noise --ignore day")
    model = pickle.loads(Path("m.pkcls").read_bytes())
    expected = ["ny"[int(y)] for y in model(read_table(month("next.csv", 12, 1, HEADER[:5])))]
    found = run("next.csv --apply m.pkcls --json --output out.csv")
    assert [row["Answer"] for row in found["rows"]] == expected and len(set(expected)) == 2
    assert any(row["Reason 1"] for row in found["rows"])
    month("short.csv", 12, 1, HEADER[:2])
    assert "lacks 'debt'" in run("short.csv --apply m.pkcls", 1)


def test_a_promise_is_saved_with_the_model(run):
    assert "at most 10%" in run("first.csv --save m.pkcls --reject-error 0.1 --target y")
    month("next.csv", 60, 1, HEADER[:4])
    rows = run("next.csv --apply m.pkcls --json")["rows"]
    policy = pickle.loads(Path("m.pkcls").read_bytes())
    expected = [str(row["Decision"]) for row in policy.decide(read_table("next.csv"))]
    assert [row["Decision"] for row in rows] == expected and len(set(expected)) == 2
    month("short.csv", 60, 1, HEADER[:2])
    assert "lacks 'debt'" in run("short.csv --apply m.pkcls --output out.csv", 1)
    assert not Path("out.csv").exists()


def test_a_model_from_orange_is_applied_and_bad_flags_are_named(run):
    Path("tree.pkcls").write_bytes(pickle.dumps(TreeLearner()(read_table("iris"))))
    assert run("iris --apply tree.pkcls --json")["rows"][0]["Answer"] == "Iris-setosa"
    for line, cause in [
        ("iris --apply tree.pkcls --ignore iris", "--ignore does not go with --apply"),
        ("iris --apply first.csv", "Cannot read the model"),
        ("iris --promise", "Add --save"),
        ("housing --promise --save m.pkcls", "'MEDV' is a number. Add --decision-bins"),
        ("iris --save model.csv", "Give a .pkcls file"),
        ("iris --save m.pkcls --reject-error 2", "reject_error is 2"),
    ]:
        assert cause in run(line, 1)
