"""Dates, text, special codes, logs and counts, where one meets another."""

import json
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.__main__ import main
from orangecontrib.roughsets.cli.models import further_columns
from orangecontrib.roughsets.estimators import ScorecardClassifier
from tests.logs import as_table, purchases

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.roughsets.RoughSetWarning")


@pytest.fixture(scope="module")
def tickets():
    random = np.random.default_rng(0)
    n = 400
    opened = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(random.uniform(0, 40, n)), "D")
    waited = random.exponential(3, n)
    asks = random.random(n) < 0.3
    words = random.choice(["please", "help", "order", "late", "parcel", "thanks"], (n, 7))
    odds = 4 * asks + waited - 4 + random.logistic(size=n)
    return pd.DataFrame(
        {
            "opened": opened.strftime("%Y-%m-%d %H:%M"),
            "answered": (opened + pd.to_timedelta(waited, "D")).strftime("%Y-%m-%d %H:%M"),
            "message": [" ".join(w) + " refund" * int(a) for w, a in zip(words, asks, strict=True)],
            "left": np.where(odds > 0, "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(frame):
        file = tmp_path_factory.mktemp("together") / "tickets.csv"
        frame.to_csv(file, index=False)
        return rs.read_table(file)

    return read


@pytest.fixture(scope="module")
def data(tickets, read):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rs.RoughSetWarning)
        return rs.decision_table(read(tickets))


@pytest.fixture(scope="module")
def card(data):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rs.RoughSetWarning)
        return rs.ScorecardLearner()(data)


def test_days_between_dates_are_given_to_the_minute_and_no_finer(tickets, read, card):
    row = tickets[:1].assign(opened="2024-03-01 00:00", answered="2024-03-12 23:59")
    reason = str(rs.explain(read(row), card)[0]["Reason 1"])
    assert reason == "days from opened to answered is high (11.999)"


def test_a_refusal_names_the_files_own_columns_and_each_once(tickets, read, data, card):
    with pytest.raises(
        ValueError, match="cannot be made in 100% .* Fill in 'opened' and 'answered'"
    ):
        card(read(tickets.assign(answered="")))
    with pytest.raises(ValueError, match="'message' is empty") as refused:
        rs.ScorecardLearner(lines=None)(data)(read(tickets.assign(message="")))
    assert str(refused.value).count("'message' is empty") == 1


def test_the_command_line_names_what_a_model_reads_beyond_the_kept_columns(data, card):
    dates = ["opened", "answered"]
    assert list(further_columns(card, data, dates)) == [
        "The saved model also reads 'message'. Leave that in new files."
    ]
    assert not list(further_columns(card, data, [*dates, "message"]))
    policy = rs.three_way_policy(rs.ScorecardLearner(), data)
    assert "'message'" in next(further_columns(policy, data, dates))


def test_sampled_rounds_is_a_flag_without_a_value(tmp_path, capsys):
    file = tmp_path / "small.csv"
    file.write_text("a,b,y\n" + "x,u,p\nx,v,p\nz,u,q\nz,v,q\n" * 3)
    assert main([str(file), "--sampled-rounds", "--json"]) == 0
    assert '"a"' in capsys.readouterr().out
    assert main([str(file), "--sampled-rounds", "--measure", "prediction"]) == 1


def log_with(amounts):
    log = purchases()
    log["amount"] = np.resize(np.array(amounts, float), len(log))
    return log


def totals(log, **settings):
    cases = rs.from_log(as_table(log), key="customer", when="date", horizon=60, **settings)
    return cases, np.c_[cases.get_column("total amount"), cases.Y]


@pytest.mark.parametrize("code", [-999, 9999])
def test_a_code_in_a_log_adds_to_no_total(code):
    coded = log_with([12, 30, 7.5, code, 18, 44, 9])
    with pytest.warns(rs.RoughSetWarning, match=f"'{code}' in 'amount' is taken as a code"):
        cases, found = totals(coded, total="amount")
    blank = coded.replace({"amount": {code: np.nan}})
    np.testing.assert_array_equal(found, totals(blank, total="amount")[1])
    later = [rs.from_log(as_table(log), like=cases).X for log in (coded, blank)]
    np.testing.assert_array_equal(*later)


@pytest.mark.parametrize(
    "amounts", [[12, -999, -999, 999, 5], [12, -999, -20, 7], [12, -9, -9, 2], [12, -200, 11, 13]]
)
def test_refunds_and_discounts_in_a_log_stay_amounts(amounts):
    assert totals(log_with(amounts))[1][:, 0].min() < 0


def test_a_logs_protected_column_gives_no_columns_and_its_figures_are_numbers(tmp_path, capsys):
    log = log_with([12, 30, 7.5, -999, 18, 44, 9])[["customer", "date", "amount", "department"]]
    log.to_csv(tmp_path / "log.csv", index=False)

    def run(*flags):
        output = ["--output", str(tmp_path / "cases.xlsx"), "--json", "--size", "99"]
        assert main([str(tmp_path / "log.csv"), "--horizon", "60", *output, *flags]) == 0
        found = json.loads(capsys.readouterr().out)
        return " ".join(found["names"]), " ".join(found["warnings"])

    names, notes = run("--keep-sentinels")
    assert "department" in names and "-999" not in notes
    names, notes = run("--protected", "department")
    assert "department" not in names and "-999" in notes
    columns = {
        c[0].value: c[1:] for c in openpyxl.load_workbook(tmp_path / "cases.xlsx").active.columns
    }
    assert {cell.data_type for cell in columns["% of days with rows"]} == {"n"}


def test_counts_as_sample_weights_give_the_card_of_their_cases():
    X = np.array([[a, b] for a in range(3) for b in range(2) for _ in range(2)], float)
    y = np.tile([0, 1], 6)
    rates = np.array([0.1, 0.2, 0.4, 0.55, 0.7, 0.85])
    counts = (2000 * np.c_[1 - rates, rates]).round().ravel()
    model = ScorecardClassifier().fit(X, y, sample_weight=counts)
    np.testing.assert_allclose(model.predict_proba(X[::2])[:, 1], rates, atol=0.03)
