"""Prediction on uncut tables, with LightGBM as judge and as peer, and on very large ones."""

import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
from Orange.data import Table
from scipy.stats import gmean
from sklearn.linear_model import LinearRegression

from orangecontrib import roughsets as rs
from tests import made_up

from . import boosting, uncut
from .common import Report, Tables, clocked, main, noisy
from .halves import summarize

REDUCER = rs.PredictiveReducer(n_jobs=1)


def uncut_tables(tables: Tables) -> None:
    """The peer's time is that of its order, and three times that of one of its three folds."""
    titles = {
        "All columns": ".2f",
        "Ours less all": "+.2f",
        "Ours less the peer": "+.2f",
        "Percent kept": ".0f",
        "Our seconds": ".2f",
        "The peer's seconds": ".2f",
    }
    report, halves = Report("Table", titles), []
    for case in uncut.cases(tables):
        train = case.train
        order, ordering = _once("order", boosting.elimination_order, case)
        one_fold = _once("fold", boosting.elimination_fold, case)[1]
        found, seconds = clocked(REDUCER.find, train)
        ours = boosting.judge(case, [train.domain.index(name) for name in found.names])
        whole = boosting.judge(case, order)
        peer = boosting.judge(case, order[: len(found.names)])
        kept = 100 * len(found.names) / len(order)
        row = whole, ours - whole, ours - peer, kept, seconds, ordering + 3 * one_fold
        report.add(case.name, row)
        halves.append(case.half)
    summarize(report, halves)
    ours, theirs = gmean(np.array(report.rows)[:, -2:])
    Report("Seconds", {"Ours": ".2f", "The peer": ".2f"}).add("Geometric mean", [ours, theirs])


def _once(what: str, work: Callable[[Table], list], case: uncut.Case) -> tuple[list, float]:
    return uncut.kept(f"lightgbm-{what}-{case.name}", partial(clocked, work, case.train))


def _widened(table: Table, n_columns: int) -> Table:
    noise = np.random.default_rng(0).normal(size=(len(table), n_columns - table.X.shape[1]))
    return made_up.table_of(np.hstack([table.X, noise]), table.Y > 0)


def scale(_tables: Tables) -> None:
    """Twelve of the columns tell something. Memory is what is allocated beside the table."""
    titles = "Seconds", "Plain search, seconds", "Peak MB", "Rows used", "Kept", "Noise kept"
    report = Report("Table", dict.fromkeys(titles, ".1f"))
    plain = rs.PredictiveReducer(n_jobs=1, three_way=False)
    for n_rows, n_columns in ((100_000, 50), (100_000, 500), (1_000_000, 50)):
        table = _widened(noisy(n_rows), n_columns)
        found, seconds = clocked(REDUCER.find, table)
        plain_seconds = clocked(plain.find, table)[1] if n_columns == 50 else np.nan
        tracemalloc.start()
        REDUCER.find(table)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        noise = sum(table.domain.index(name) >= 12 for name in found.names)
        row = seconds, plain_seconds, peak, found.rows_used, len(found.names), noise
        report.add(f"{n_rows:,} x {n_columns}", row)
    others = Report("Work", {"Seconds": ".1f"})
    others.add(
        "One fit of LightGBM on 1,000,000 x 50", [clocked(boosting.fit, table, range(50))[1]]
    )
    others.add("200 x 20,000", [clocked(REDUCER.find, _widened(noisy(200), 20_000))[1]])


def planted(_tables: Tables) -> None:
    """On 200,000 rows: a postcode, a flag in one row of 1,000, four weak and 11 useless columns."""
    titles = "Postcode kept", "Flag not called chance", "Weak not called chance", "Useless dropped"
    report = Report("Seed", dict.fromkeys(titles, ".1f"))
    for seed in range(5):
        found = REDUCER.find(made_up.office(np.random.default_rng(seed))[0])
        dropped = np.array([found.verdicts[f"x{i}"] == "drop" for i in range(19)])
        row = "x2" in found.names, not dropped[3], (~dropped[4:8]).sum(), dropped[8:].sum()
        report.add(str(seed), row)
    report.summarize()


def questionnaire(tables: Tables) -> None:
    """Eight of 25 items for the five traits' sums: their mean R squared on held-out rows."""
    table = tables.load("office/personality")
    items = table.X[:, :25][~np.isnan(table.X[:, :25]).any(axis=1)]
    traits = np.stack(np.hsplit(items, 5))
    # An item that is worded the other way round counts against its trait.
    signs = [np.sign(np.linalg.eigh(np.corrcoef(trait.T))[1][:, -1]) for trait in traits]
    sums = np.column_stack([trait @ sign for trait, sign in zip(traits, signs, strict=True)])
    report = Report("Seed", dict.fromkeys(("Ours", "By correlation", "Greedy regression"), ".1f"))
    for seed in range(5):
        rows = np.random.default_rng(seed).permutation(len(items))
        test, train = np.split(rows, [int(uncut.HELD_OUT * len(rows))])
        x, y = items[train], sums[train]
        data = Table.from_numpy(None, x, y)
        ours = map(data.domain.index, rs.PredictiveReducer(size=8).find(data).names)
        correlations = np.corrcoef(x.T, y.T)[:25, 25:] ** 2
        by_correlation = np.argsort(-correlations.mean(axis=1))[:8]
        greedy: list[int] = []
        while len(greedy) < 8:
            scores = [_explained(x, y, x, y, [*greedy, item]) for item in range(25)]
            greedy.append(int(np.argmax(scores)))
        sets = list(ours), list(by_correlation), greedy
        report.add(str(seed), [_explained(x, y, items[test], sums[test], own) for own in sets])
    report.summarize()
    report.summarize("Median", np.median)


def _explained(
    x: np.ndarray, y: np.ndarray, new_x: np.ndarray, new_y: np.ndarray, items: list[int]
) -> float:
    return 100 * float(LinearRegression().fit(x[:, items], y).score(new_x[:, items], new_y))


if __name__ == "__main__":
    parts = uncut_tables, scale, planted, questionnaire
    main(__doc__, {part.__name__: part for part in parts})
