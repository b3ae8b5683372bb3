"""Case History against Featuretools with LightGBM, and against Cox's model.

The data folder needs logs/ and censored/. Install featuretools, lightgbm and lifelines.
"""

import resource
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Domain, Table
from Orange.data.pandas_compat import table_from_frame
from scipy.stats import gmean
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from orangecontrib import roughsets as rs

from .common import Report, Tables, clocked, main

AGGREGATIONS = ["count", "sum", "mean", "max", "min", "std", "num_unique", "mode"]
CENSORED = "breast-cancer", "dialysis", "heart-attacks", "jobless-spells", "marriages"


@dataclass
class Job:
    """Ours, and the same cases for the peer: the training rows first."""

    name: str
    log: pd.DataFrame
    key: str
    when: str | None
    train: Table
    test: Table
    truth: np.ndarray
    seconds: float  #: for making both tables


def frame(folder: Path, name: str, *dates: str) -> pd.DataFrame:
    return pd.read_csv(folder / "logs" / f"{name}.csv.gz", parse_dates=list(dates))


def dated_job(
    name: str,
    log: pd.DataFrame,
    key: str,
    when: str,
    horizon: int,
    dates: Sequence[str],
    event: dict[str, list[str]] | None = None,
) -> Job:
    """Train on all dates but the last. The truth at that one is worked out without the add-on."""
    table = table_from_frame(log)

    def make() -> tuple[Table, Table]:
        train = rs.from_log(
            table, key=key, when=when, horizon=horizon, event=event, as_of=dates[:-1]
        )
        return train, rs.from_log(table, like=train, as_of=dates[-1])

    (train, test), seconds = clocked(make)
    start = pd.Timestamp(dates[-1])
    ahead = log[log[when].between(start, start + pd.Timedelta(days=horizon), inclusive="left")]
    for column, values in (event or {}).items():
        ahead = ahead[ahead[column].isin(values)]
    truth = np.isin(test.get_column(key), ahead[key])
    return Job(name, log, key, when, train, test, truth, seconds)


def grocery(folder: Path) -> pd.DataFrame:
    products = frame(folder, "grocery-products")[["product_id", "department", "brand"]]
    lines = frame(folder, "grocery-lines", "transaction_timestamp")
    return lines.merge(products, how="left").astype({"department": "category", "brand": "category"})


def baskets_job(folder: Path, baskets: pd.DataFrame, third: int) -> Job:
    items = frame(folder, "basket-items").astype({"goods_code": str})
    items = items.astype(dict.fromkeys(["item", "make", "model", "goods_code"], "category"))
    is_test = np.random.default_rng(0).permutation(len(baskets)) * 3 // len(baskets) == third
    log = table_from_frame(items)
    known = table_from_frame(baskets[~is_test].reset_index(drop=True))
    new = table_from_frame(baskets[is_test][["ID"]].reset_index(drop=True))

    def make() -> tuple[Table, Table]:
        train = rs.from_log(
            log, key="basket_ID", cases=known, cases_key="ID", decision="fraud_flag"
        )
        return train, rs.from_log(log, like=train, cases=new)

    (train, test), seconds = clocked(make)
    truth = baskets["fraud_flag"][is_test].to_numpy()
    return Job("baskets", items, "basket_ID", None, train, test, truth, seconds)


def jobs(tables: Tables) -> Iterator[list[Job]]:
    """Yield each job's trials. A third of the baskets has under 200 frauds, so each is tested."""
    folder = tables.folder
    if tables.wants("cd-purchases"):
        log = frame(folder, "cd-purchases", "date")
        dates = ["1997-07-01", "1998-01-01"]
        yield [dated_job("cd-purchases", log, "customer_id", "date", 180, dates)]
    if tables.wants("grocery"):
        dates = [f"2017-{month:02}-01" for month in range(4, 12)]
        event = {"department": ["DELI"]}
        when = "transaction_timestamp"
        yield [dated_job("grocery", grocery(folder), "household_id", when, 28, dates, event)]
    if tables.wants("baskets"):
        yield [baskets_job(folder, frame(folder, "baskets"), third) for third in range(3)]


def boosted_auc(job: Job, train: Any, test: Any) -> float:
    from lightgbm import LGBMClassifier

    model = LGBMClassifier(n_jobs=1, verbose=-1, random_state=0).fit(train, job.train.Y)
    return float(100 * roc_auc_score(job.truth, model.predict_proba(test)[:, 1]))


def deep_features(job: Job) -> pd.DataFrame:
    """Return Featuretools' columns for the training cases, then for the test cases."""
    import featuretools

    key = job.key if job.key in job.train.domain else "ID"
    keys = np.r_[job.train.get_column(key), job.test.get_column(key)].astype(int)
    entities = featuretools.EntitySet()
    codes = {name: "Categorical" for name in job.log if name.endswith("_id") and name != job.key}
    entities.add_dataframe(
        job.log.copy(), "log", "row", make_index=True, time_index=job.when, logical_types=codes
    )
    entities.normalize_dataframe("log", "cases", job.key)
    settings: dict[str, Any] = {"agg_primitives": AGGREGATIONS}
    if job.when:
        seconds = np.r_[job.train.get_column("as of"), job.test.get_column("as of")]
        cutoffs = pd.DataFrame({job.key: keys, "time": pd.to_datetime(seconds, unit="s")})
        settings = {
            "agg_primitives": [*AGGREGATIONS, "time_since_last"],
            "cutoff_time": cutoffs,
            "include_cutoff_time": False,
        }
    made, _ = featuretools.dfs(
        entityset=entities, target_dataframe_name="cases", trans_primitives=[], **settings
    )
    made = made if job.when else made.loc[keys]
    assert (made.index == keys).all()
    return made.set_axis(range(made.shape[1]), axis=1)


def our_aucs(job: Job) -> list[float]:
    """Return the AUC with all columns, with the kept ones and of the card, and both counts."""
    names = [variable.name for variable in job.train.domain.attributes]
    kept = list(rs.PredictiveReducer().find(job.train).names)
    boosted = [
        boosted_auc(job, *(table.transform(Domain(some)).X for table in (job.train, job.test)))
        for some in ([job.train.domain[name] for name in own] for own in (names, kept))
    ]
    card = rs.ScorecardLearner()(job.train)
    card_auc = 100 * roc_auc_score(job.truth, card(job.test, card.Probs)[:, 1])
    return [*boosted, card_auc, len(names), len(kept)]


def figures_of(job: Job) -> list[float]:
    made, seconds = clocked(deep_features, job)
    peer = boosted_auc(job, made.iloc[: len(job.train)], made.iloc[len(job.train) :])
    return [peer, *our_aucs(job), seconds, job.seconds, seconds / job.seconds]


def logs(tables: Tables) -> None:
    titles = "Featuretools and LightGBM", "All made, LightGBM", "Kept, LightGBM", "Scorecard"
    counts = {"Made": ".0f", "Kept": ".0f", "Featuretools, s": ".1f", "Ours, s": ".2f"}
    report = Report("AUC", dict.fromkeys(titles, ".1f") | counts | {"Times faster": ".1f"})
    for trials in jobs(tables):
        report.add(trials[0].name, np.mean([figures_of(job) for job in trials], axis=0))
    report.summarize()
    report.summarize("Geometric mean", gmean)


def durations(tables: Tables) -> None:
    """Five folds. The risk is that of ending within the median duration."""
    from lifelines import CoxPHFitter, KaplanMeierFitter
    from lifelines.utils import concordance_index

    titles = "Cox's C", "Scorecard's C", "Kaplan-Meier risk", "Cox is off by", "Scorecard is off by"
    report = Report("Table", dict.fromkeys(titles, ".1f"))
    for name in filter(tables.wants, CENSORED):
        path = tables.folder / "censored" / f"{name}.csv.gz"
        table = rs.read_table(path)
        described = Domain([v for v in table.domain.attributes if v.name not in ("time", "event")])
        cases = pd.get_dummies(pd.read_csv(path), drop_first=True, dtype=float)
        horizon = float(cases["time"].median())
        risks = np.empty((2, len(cases)))
        concordances = []
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(
            cases, cases["event"]
        ):
            new = cases.iloc[test]
            cox = CoxPHFitter(penalizer=0.01).fit(cases.iloc[train], "time", "event")
            risks[0, test] = 1 - cox.predict_survival_function(new, [horizon]).iloc[0]
            periods = rs.from_durations(table[train], duration="time", event="event")
            card = rs.ScorecardLearner()(periods)
            rows = table[test].transform(described)
            risks[1, test] = rs.chance_within(rows, card, horizon=horizon)
            concordances.append(
                [concordance_index(new["time"], -risk[test], new["event"]) for risk in risks]
            )
        estimate = 1 - KaplanMeierFitter().fit(cases["time"], cases["event"]).predict(horizon)
        errors = abs(risks.mean(axis=1) - estimate)
        report.add(name, list(100 * np.r_[np.mean(concordances, axis=0), estimate, errors]))
    report.summarize()
    report.summarize("Median", np.median)


def large_log(n_rows: int, n_keys: int, has_clock: bool) -> pd.DataFrame:
    random = np.random.default_rng(0)
    days = random.integers(0, 730, n_rows).astype("m8[D]")
    log = pd.DataFrame(
        {
            "customer": (n_keys * random.random(n_rows) ** 2).astype(int),
            "date": np.datetime64("2023-01-01") + days,
            "department": pd.Categorical.from_codes(
                random.integers(0, 20, n_rows), [f"department {i}" for i in range(20)]
            ),
            "amount": random.lognormal(3, 1, n_rows).round(2),
        }
    )
    if has_clock:
        log["date"] += pd.to_timedelta(random.integers(0, 86_400, n_rows), "s")
        log["customer"] = "C" + log["customer"].astype(str)
    return log


def measure_large(path: Path) -> list[float]:
    """Runs in a process of its own, so that the peak of memory is that of this work."""
    log, reading = clocked(rs.read_table, path)
    calls = [time.process_time()]

    def make() -> Table:
        data = rs.from_log(
            log, horizon=90, progress_callback=lambda _: calls.append(time.process_time())
        )
        rs.from_log(log, like=data, progress_callback=lambda _: calls.append(time.process_time()))
        return data

    data, making = clocked(make)
    pause = max(later - earlier for earlier, later in pairwise(calls))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return [len(data), len(data.domain.attributes), reading, making, pause, peak]


def large(_: Tables) -> None:
    counts = {"Cases": ",.0f", "Columns": ".0f"}
    titles = "Reading, s", "Both tables, s", "Longest pause, s", "Peak, GB"
    report = Report("Ten million rows", counts | dict.fromkeys(titles, ".1f"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "purchases.csv")
        for name, has_clock in (("Numbered keys, days", False), ("Text keys, timestamps", True)):
            large_log(10_000_000, 500_000, has_clock).to_csv(path, index=False)
            with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
                report.add(name, pool.submit(measure_large, path).result())


if __name__ == "__main__":
    main(__doc__, {"logs": logs, "durations": durations, "large": large})
