"""Made-up logs, and a literal loop that makes their columns."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
from Orange.data.pandas_compat import table_from_frame

from orangecontrib.roughsets.preparation.history.origins import from_logs

START = pd.Timestamp("2023-01-01")
DAY = 86_400


def purchases(seed=0, n_keys=25, n_rows=400, timed=False, days=360):
    """Has ties in time, empty cells, refunds, and keys that come late or leave early."""
    random = np.random.default_rng(seed)
    keys = (n_keys * random.random(n_rows) ** 2).astype(int)
    first, last = np.sort(random.uniform(-0.3, 1.3, (2, n_keys)).clip(0, 1) * days, axis=0)
    first[0], last[0] = 0, days
    offsets = pd.to_timedelta(np.floor(random.uniform(first[keys], last[keys])), "D")
    if timed:
        offsets += pd.to_timedelta(random.choice([0, 9, 17], n_rows), "h")
    log = pd.DataFrame(
        {
            "customer": [f"C{key}" for key in keys],
            "date": START + offsets,
            "department": pd.Categorical(random.choice(["DELI", "MEAT", "O'HARE", None], n_rows)),
            "store id": random.integers(1, 5, n_rows),
            "amount": np.where(
                random.random(n_rows) < 0.1, np.nan, random.normal(30, 25, n_rows).round(2)
            ),
        }
    )
    return log


def as_table(frame, name="purchases"):
    texts = {
        column: "string"
        for column in frame
        if column.lower() == "customer" and frame[column].dtype == object
    }
    others = dict.fromkeys(frame.select_dtypes(object), "category")
    table = table_from_frame(frame.astype(others | texts).reset_index(drop=True))
    table.name = name
    return table


def literal(frame, key, now, summary):
    """Return one cell. `now` is in seconds, or None if the log has no time."""
    rows = [row for row in frame if row["customer"] == key and (now is None or row["time"] < now)]
    own = [
        row
        for row in rows
        if all(str(row[name]) in values for name, values in summary.where)
        and (summary.window is None or row["time"] >= now - summary.window * DAY)
        and (summary.column is None or not pd.isna(row[summary.column]))
    ]
    cells = [row[summary.column] for row in own] if summary.column else []
    times = [row["time"] for row in own]
    n_days = len({time // DAY for time in times})
    match summary.statistic:
        case "count":
            return len(own)
        case "active days":
            return n_days
        case "different":
            return len(set(cells))
        case "total":
            return float(sum(map(Fraction, cells)))
        case "share":
            return 100 * len(own) / len(rows) if rows else math.nan
        case "active share" if rows:
            return 100 * n_days / (math.ceil(now / DAY) - min(row["time"] for row in rows) // DAY)
        case _ if not own:
            return math.nan
        case "since first":
            return (now - min(times)) / DAY
        case "since last":
            return (now - max(times)) / DAY
        case "last":
            return np.mean([x for x, time in zip(cells, times, strict=True) if time == max(times)])
    return {"mean": np.mean, "highest": max, "lowest": min}[summary.statistic](cells)


def literal_columns(frame, table, when="as of"):
    """Return the made columns of a table's cases."""
    records = frame.assign(time=frame["date"].astype("M8[s]").astype("int64")).to_dict("records")
    times = table.get_column(when) if when else [None] * len(table)
    keys = [str(row["customer"]) for row in table]
    origins = from_logs(table.domain.attributes).values()
    by_key = {key: [row for row in records if row["customer"] == key] for key in set(keys)}
    return np.array(
        [
            [literal(by_key[key], key, now, origin.summary) for origin in origins]
            for key, now in zip(keys, times, strict=True)
        ]
    )


def made_cells(table):
    return np.column_stack([table.get_column(n) for n in from_logs(table.domain.attributes)])


def loans(seed=0, n_rows=40):
    """Cases with dates of their own, among them keys that the log lacks."""
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "customer": [f"C{key}" for key in random.integers(0, 28, n_rows)],
            "applied": START + pd.to_timedelta(random.integers(100, 340, n_rows), "D"),
            "income": random.normal(50, 10, n_rows).round(1),
            "default": pd.Categorical(random.choice(["no", "yes"], n_rows)),
        }
    )


def subscribers(n_rows=3000, seed=0):
    """The monthly risk of leaving is 8% on the plan `flex`, which is new, and 2% on the other."""
    random = np.random.default_rng(seed)
    is_flex = random.random(n_rows) < 0.4
    watched = np.where(is_flex, random.integers(1, 9, n_rows), random.integers(1, 61, n_rows))
    stayed = random.geometric(np.where(is_flex, 0.08, 0.02))
    return pd.DataFrame(
        {
            "plan": pd.Categorical(np.where(is_flex, "flex", "classic")),
            "age": random.integers(18, 80, n_rows),
            "signup": pd.Timestamp("2024-12-31") - pd.to_timedelta(30 * watched, "D"),
            "months with us": np.minimum(watched, stayed),
            "left": pd.Categorical(np.where(stayed <= watched, "yes", "no")),
        }
    )
