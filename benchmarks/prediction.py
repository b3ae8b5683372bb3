"""Prediction beside other feature selectors, on made-up tables, and on large ones."""

import tracemalloc
from functools import partial
from typing import Any

import numpy as np
from Orange.data import Table
from scipy.stats import gmean

from orangecontrib import roughsets as rs
from tests import made_up

from . import selectors
from .common import Report, Tables, clocked, folds, main, noisy
from .judging import FOLDS, MOST_ROWS, SIZES, Fold

REDUCER = rs.PredictiveReducer(n_jobs=1)
SEEDS = 20


def compared(table: Table) -> dict[str, float]:
    """Return the mean over the folds. A peer that only ranks gets our size as its own."""
    rows, m = [], table.X.shape[1]
    for train, test in folds(table, FOLDS):
        fold, found = Fold(train, test), REDUCER.find(train)
        ours = list(map(table.domain.index, found.order)), len(found.names)
        rows.append(row := {"All columns": fold.judge(range(m))})
        for name, (order, size) in {"Prediction": ours, **fold.peers()}.items():
            row |= {f"{name} at {n}": fold.judge(order[:n]) for n in SIZES}
            row[f"{name} at its size"] = fold.judge(order[: size or ours[1]])
            row[f"{name}: percent kept"] = 100 * (size or ours[1]) / m
    return {title: float(np.mean([row[title] for row in rows])) for title in rows[0]}


def classes(tables: Tables) -> None:
    """The constants were chosen on every other table, from the first."""
    results = {name: compared(tables.load(name, MOST_ROWS)) for name in tables.names()}
    report = Report("Table", dict.fromkeys(next(iter(results.values()), {}), ".1f"))
    for name, row in results.items():
        report.add(name, list(row.values()))
    for name, over in (("Mean", np.mean), ("Median", np.median)):
        report.summarize(name, over)
        report.summarize(f"{name} of the other half", lambda a, axis, f=over: f(a[1::2], axis))


def numbers(tables: Tables) -> None:
    classes(Tables(tables.folder / "numeric"))


def truth(_tables: Tables) -> None:
    makers = (
        made_up.loans, made_up.genes, made_up.sensors, made_up.pair, made_up.far_value,
        made_up.friedman, made_up.skewed_number,
    )  # fmt: skip
    titles = "True kept", "Noise kept", "Second twins kept", "Twins named", "Exactly right"
    report = Report("Made-up table", dict.fromkeys(titles, ".2f"))
    for make in makers:
        rows: list[list[Any]] = []
        for table, true in map(make, map(np.random.default_rng, range(SEEDS))):
            found = REDUCER.find(table)
            hits = np.array([len(twins.intersection(found.names)) for twins in true])
            named = {*found.names, *(name for twins in found.twins.values() for name in twins)}
            rows.append([
                (hits > 0).mean(), len(found.names) - hits.sum(), (hits - 1).clip(0).sum(),
                np.mean([name in named for twins in true for name in twins]),
                (hits == 1).all() and len(found.names) == len(true),
            ])  # fmt: skip
        report.add(make.__name__, np.mean(rows, axis=0))


def shuffled(_tables: Tables) -> None:
    report = Report("Shuffled labels", {"Nothing predicts": ".0f", "Runs": ".0f"})
    makers = {"genes": made_up.genes, "pair": made_up.pair, "loans": partial(made_up.loans, n=400)}
    for name, make in makers.items():
        randoms = map(np.random.default_rng, range(SEEDS))
        found = [REDUCER.find(made_up.shuffled(make(random)[0], random)) for random in randoms]
        report.add(name, [sum(not one.predicts for one in found), SEEDS])


def time(tables: Tables) -> None:
    """Our time includes the choice of size. The peer's is that of its ordering alone."""
    report = Report("Table", {"Forest elimination, s": ".2f", "Ours, s": ".2f", "Ratio": ".2f"})
    for name in tables.names()[1::2]:
        train = folds(tables.load(name, MOST_ROWS), FOLDS)[0][0]
        theirs, ours = (clocked(f, train)[1] for f in (selectors.elimination_order, REDUCER.find))
        report.add(name, [theirs, ours, ours / theirs])
    report.summarize("Geometric mean", gmean)


def scale(_tables: Tables) -> None:
    table = noisy(100_000)
    forest = clocked(lambda t: selectors.forest(t).fit(t.X, t.Y), table)[1]
    titles = "Seconds", "Of the forest's on 100,000", "Peak / table", "Rows used", "Kept", "Noise"
    report = Report("Rows", dict.fromkeys(titles, ".2f"))
    for table in map(noisy, (100_000, 1_000_000)):
        found, seconds = clocked(REDUCER.find, table)
        tracemalloc.start()
        REDUCER.find(table)
        peak = tracemalloc.get_traced_memory()[1] / table.X.nbytes
        tracemalloc.stop()
        noise = sum(table.domain.index(name) >= 12 for name in found.names)
        row = seconds, seconds / forest, peak, found.rows_used, len(found.names), noise
        report.add(f"{len(table):,}", row)


if __name__ == "__main__":
    parts = classes, numbers, truth, shuffled, time, scale
    main(__doc__, {part.__name__: part for part in parts})
