"""From a log to a decision table, and from a later log to the cases to decide."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.evaluation.splits import holdouts
from orangecontrib.roughsets.preparation.history.origins import from_logs
from orangecontrib.roughsets.preparation.roles import with_roles
from orangecontrib.roughsets.preparation.tables import system_of
from orangecontrib.roughsets.storage import recipe
from tests.logs import DAY, START, as_table, literal_columns, loans, made_cells, purchases
from tools.tutorial_tables import shop

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.roughsets.RoughSetWarning")
NAMED = {"key": "customer", "when": "date"}
DATES = ["2023-06-01", "2023-09-01"]


def told(log, **arguments):
    """Return the table and its warnings as one text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        table = rs.from_log(log if isinstance(log, Table) else as_table(log), **arguments)
    return table, " ".join(
        str(warning.message) for warning in caught if warning.category is rs.RoughSetWarning
    )


def names(table):
    return [variable.name for variable in table.domain.attributes]


def day(seconds):
    return pd.Timestamp(seconds, unit="s")


@pytest.mark.parametrize("seed", range(4))
def test_a_literal_loop_gives_the_same_cells(seed):
    log = purchases(seed, timed=seed % 2)
    event = {"department": ["DELI", "MEAT"], "store id": [1, 2]}
    table = rs.from_log(as_table(log), **NAMED, horizon=30, event=event, as_of=DATES)
    assert len({o.summary.statistic for o in from_logs(table.domain.attributes).values()}) == 12
    np.testing.assert_allclose(table.X, literal_columns(log, table), rtol=1e-13)

    cases = as_table(loans(seed), "loans")
    table = rs.from_log(as_table(log), **NAMED, cases=cases, as_of="applied", decision="default")
    np.testing.assert_allclose(made_cells(table), literal_columns(log, table, "applied"), 1e-13)
    table = rs.from_log(as_table(log), key="customer", when="", cases=cases, decision="default")
    np.testing.assert_allclose(made_cells(table), literal_columns(log, table, None), 1e-13)


@pytest.mark.parametrize("seed", range(6))
def test_rows_from_a_cases_date_on_change_no_bit_of_its_columns(seed):
    random = np.random.default_rng(seed)
    log = purchases(seed, timed=seed % 2)
    table = rs.from_log(as_table(log), **NAMED, horizon=30, as_of=DATES)
    for date in DATES:
        is_later = log["date"] >= date
        changed = log.copy()
        changed.loc[is_later, "amount"] = 10.0 ** random.integers(-20, 30, is_later.sum())
        changed.loc[is_later, "department"] = "MEAT"
        changed.loc[is_later, "customer"] = random.permutation(log["customer"][is_later])
        wanted = table.X[table.get_column("as of") == pd.Timestamp(date).timestamp()]
        for other in (changed.sample(frac=1, random_state=seed), log[~is_later]):
            np.testing.assert_array_equal(
                rs.from_log(as_table(other), like=table, as_of=date).X, wanted
            )


def test_rows_after_the_last_date_have_no_say_in_which_columns_are_made():
    log = purchases().assign(coupon=0.0)
    later = purchases(1, n_rows=3000, timed=True).query("date >= '2023-09-01'")
    later = later.assign(department="TOYS", coupon=np.arange(len(later)) / 7, amount=1.0)
    later = later[later["customer"] < "C2"]
    first, second = (
        rs.from_log(as_table(frame), **NAMED, horizon=30, as_of=DATES)
        for frame in (log, pd.concat([log, later]))
    )
    assert names(first) == names(second)
    np.testing.assert_array_equal(first.X, second.X)


@pytest.mark.parametrize(
    ("asked", "name", "expected"),
    [
        ({}, "purchase", len),
        ({"absent": True}, "no purchase", lambda rows: not len(rows)),
        (
            {"event": {"Department": "deli"}},
            "purchase with department = DELI",
            lambda rows: "DELI" in set(rows["department"]),
        ),
        ({"total": "amount"}, "total amount", lambda rows: rows["amount"].sum()),
    ],
)
def test_the_decision_is_what_happens_in_the_horizon(asked, name, expected):
    log = purchases()
    table = rs.from_log(as_table(log), **NAMED, horizon=20, **asked)
    assert table.domain.class_var.name == f"{name} in the next 20 days"
    wanted = []
    for key, now in zip(table.get_column("customer"), table.get_column("as of"), strict=True):
        is_ahead = log["date"].between(day(now), day(now + 20 * DAY), inclusive="left")
        wanted.append(expected(log[is_ahead & (log["customer"] == key)]))
    np.testing.assert_allclose(table.Y, np.array(wanted, float if "total" in asked else bool))


def test_the_guesses_the_names_and_the_roles():
    log = purchases(n_rows=900).sort_values("date")
    log.insert(0, "receipt no", log.groupby(["customer", "date"]).ngroup())
    log.insert(1, "born", log["customer"].map(lambda key: pd.Timestamp(1950 + int(key[1:]), 1, 1)))
    table, text = told(log)
    assert "'customer' is taken for the key (who). 'date' is taken for the date (when)." in text
    assert "No column is made from 'born'" in text
    assert {
        "days since the last purchase",
        "total amount in the last 90 days",
        "purchases with department = DELI in the last 30 days",
        "different values of store id",
    } <= set(names(table))
    assert "total store id" not in names(table)
    roles = recipe.read(table)[0]
    assert (roles.groups, roles.time) == ("customer", "as of")
    assert not told(purchases(), **NAMED, horizon=30)[1]

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        again = rs.decision_table(table)
    assert again.domain == table.domain
    assert with_roles(system_of(again), again).horizon > 0


def test_no_horizon_runs_past_the_logs_end():
    log = purchases()
    end = log["date"].max() + pd.Timedelta(days=1)
    dates = np.unique(rs.from_log(as_table(log), **NAMED, horizon=30).get_column("as of"))
    assert len(dates) > 4 and day(dates[-1] + 30 * DAY) == end and np.diff(dates).min() >= 30 * DAY

    table, text = told(log, **NAMED, horizon=30, as_of=[*DATES, end - pd.Timedelta(days=29)])
    assert len(np.unique(table.get_column("as of"))) == 2 and "no case for that date" in text
    with pytest.raises(ValueError, match="no room for a horizon of 400 days"):
        rs.from_log(as_table(log), horizon=400)

    table, text = told(log, horizon=60, cases=as_table(loans()))
    is_open = table.get_column("applied") + 60 * DAY > end.timestamp()
    assert is_open.any() and (np.isnan(table.Y) == is_open).all() and "no decision" in text


def test_a_mistyped_year_does_not_stretch_the_log():
    log = purchases()
    typed = pd.concat([log, log[:1].assign(date=pd.Timestamp("2032-05-01"))])
    table, text = told(typed, **NAMED, horizon=30)
    np.testing.assert_array_equal(table.Y, rs.from_log(as_table(log), **NAMED, horizon=30).Y)
    assert "1 row, dated '2032-05-01'" in text


def test_a_month_that_was_not_exported_is_not_taken_for_silence():
    log = purchases(n_rows=900)
    table, text = told(log[log["date"].dt.month != 6], **NAMED, horizon=30, as_of=DATES)
    assert set(map(day, table.get_column("as of"))) == {pd.Timestamp(DATES[1])}
    assert "no row at all in the horizon from '2023-06-01'" in text


def test_no_horizon_runs_from_training_into_a_test_window():
    dates = pd.date_range("2023-03-01", "2023-10-01", freq="10D")
    table = rs.from_log(as_table(purchases(n_keys=60, n_rows=900)), horizon=45, as_of=dates)
    system = with_roles(system_of(table), table)
    splits = holdouts(system, 6, np.random.default_rng(0))
    gaps = [system.times[test].min() - system.times[train].max() for train, test in splits]
    assert len(gaps) > 2 and min(gaps) == 50 * DAY


def test_without_times_of_day_no_row_of_a_cases_own_day_counts():
    log = pd.DataFrame({"customer": ["a"] * 3, "date": pd.date_range(START, periods=3)})
    cases = loans(n_rows=8).assign(customer="a", applied=START + pd.Timedelta(hours=34))
    table = rs.from_log(as_table(log), **NAMED, cases=as_table(cases), decision="default")
    assert set(table.get_column("number of purchases")) == {1}


def test_odd_keys_and_dates_are_counted_and_named():
    log = purchases(n_keys=9)
    log["customer"] = log["customer"].str.replace("C", "00")
    log.loc[[3, 4], "date"] = pd.NaT
    log.loc[5, "customer"] = ""
    log.loc[6, "customer"] = "08"
    cases = loans(n_rows=8).assign(customer=[0, 1, 1, 2, 3, 7, 99, np.nan])
    table, text = told(log, **NAMED, cases=as_table(cases), as_of="applied", decision="default")
    for said in (
        "'date' is missing or unreadable in 2 rows of the log (rows 4, 5)",
        "'customer' is missing or unreadable in 1 row of the log (row 6)",
        "'008' and '08'",
        "spell 5 keys differently ('0' and '000'",
        "no rows for 1 key of the cases ('99')",
        "lack 5 keys of the log ('004'",
        "same key, for 1 key ('1')",
        "for 1 case (row 8)",
    ):
        assert said in text
    counts = table.get_column("number of purchases")
    assert len(table) == 8 and counts[0] > 0 == counts[6] and np.isnan(counts[7])
    assert recipe.read(table)[0].groups == "customer"


@pytest.mark.parametrize("form", ["%d.%m.%Y", "%Y%m%d"])
def test_a_later_file_is_read_as_the_first_was(form, tmp_path):
    log = purchases()
    wanted = rs.from_log(as_table(log), horizon=30)
    spelt = log.assign(date=log["date"].dt.strftime(form))
    spelt.to_csv(tmp_path / "purchases.csv", sep=";", decimal=",", index=False)
    table = rs.from_log(rs.read_table(tmp_path / "purchases.csv"), horizon=30)
    assert names(table) == names(wanted)
    np.testing.assert_array_equal(table.get_column("as of").max(), wanted.get_column("as of").max())
    later = as_table(log.rename(columns=str.upper).assign(DEPARTMENT=log["department"].str.lower()))
    today = rs.from_log(as_table(log), like=wanted)
    np.testing.assert_array_equal(rs.from_log(later, like=table).X, today.X)


def test_a_sparse_log_gives_the_same_cells():
    log = purchases()
    table = as_table(log.assign(customer=log["customer"].str[1:].astype(int)))
    np.testing.assert_array_equal(rs.from_log(table.to_sparse()).X, rs.from_log(table).X)


def test_time_may_be_plain_numbers():
    log = purchases()
    weeks = log.assign(date=(log["date"] - START).dt.days // 7).rename(columns={"date": "week"})
    table = rs.from_log(as_table(weeks), horizon=4)
    assert table.domain.class_var.name == "purchase in the next 4 weeks"
    assert "weeks since the last purchase" in names(table)
    assert table.get_column("as of").max() == weeks["week"].max() + 1 - 4


@pytest.fixture(scope="module")
def trained():
    log = shop(700)
    early = as_table(log[log["date"] < "2024-01-01"])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return log, pickle.dumps(rs.ScorecardLearner()(rs.from_log(early, horizon=180)))


def test_a_saved_model_decides_a_much_later_log_from_only_its_own_columns(trained):
    log, saved = trained
    assert b"orangecontrib.roughsets.preparation" not in saved
    model = pickle.loads(saved)
    needed = {name for o in from_logs(model.domain.attributes).values() for name in o.sources}
    rows = rs.from_log(as_table(log[["customer", "date", *needed]]), like=model)
    assert set(names(rows)) == set(model.used_columns()) and len(names(rows)) < 8
    assert len(rows) == 700 and day(rows.get_column("as of")[0]) > log["date"].max()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert 0.1 < model(rows).mean() < 0.9


def test_a_log_that_the_model_cannot_use_is_refused(trained):
    log, saved = trained
    model = pickle.loads(saved)
    with pytest.raises(ValueError, match="Give the whole log"):
        rs.from_log(as_table(log[log["date"] > "2024-12-01"]), like=model)
    with pytest.raises(ValueError, match="Case History"):
        model(as_table(log))
    table = rs.from_log(as_table(purchases()), horizon=30)
    for change, cause in (
        ({"amount": np.nan}, "'amount' is empty"),
        ({"department": "17"}, "none of the values that 'department' had"),
    ):
        with pytest.raises(ValueError, match=cause):
            rs.from_log(as_table(purchases().assign(**change)), like=table)
    with pytest.raises(ValueError, match="no column 'amount' in the log"):
        rs.from_log(as_table(purchases().drop(columns="amount")), like=table)


def test_two_logs_in_a_chain():
    first = as_table(purchases(), "web")
    second = as_table(purchases(1), "phone")
    table = rs.from_log(first, **NAMED, horizon=30)
    both, text = told(second, **NAMED, cases=table)
    assert names(both)[: len(names(table))] == names(table) and "same key" not in text
    assert "days since the last row (phone)" in names(both)
    np.testing.assert_array_equal(both.Y, table.Y)
    assert with_roles(system_of(both), both).horizon == 30 * DAY

    date = day(table.get_column("as of").max())
    rows = rs.from_log(second, like=both, cases=rs.from_log(first, like=both, as_of=date))
    np.testing.assert_array_equal(rows.X, both.X[-len(rows) :])


def test_the_work_reports_progress_and_can_be_cancelled():
    shares = []
    rs.from_log(as_table(purchases()), progress_callback=shares.append)
    assert len(shares) > 30 and shares == sorted(shares) and shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        rs.from_log(as_table(purchases()), progress_callback=lambda done: 1 / (done < 0.5))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"key": "client"}, "no column 'client' in the log"),
        ({"when": "department"}, "holds no dates"),
        ({"key": "date", "when": "date"}, "both the key and the date"),
        ({"when": ""}, "no future to predict"),
        ({"horizon": 0}, "horizon is 0"),
        ({"event": {"department": "TOYS"}}, "No row of the log has 'TOYS'"),
        ({"event": "DELI"}, "event is 'DELI'"),
        ({"total": "department"}, "has no total"),
        ({"as_of": "last spring"}, "Give dates such as"),
        ({"as_of": "2001-01-01"}, "no rows before"),
        ({"decision": "default"}, "no table of cases"),
        ({"cases": as_table(loans().drop(columns="applied"))}, "needs the date"),
        ({"cases": as_table(loans().assign(customer="nobody"))}, "a key of the log"),
        ({"like": Table("iris")}, "no column that Case History made"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        rs.from_log(as_table(purchases()), **arguments)
