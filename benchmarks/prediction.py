"""Prediction beside other feature selectors on tables of up to 900 rows, and on made-up ones.

Each selector is a part of its own, since the peers take most of an hour and do not change.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from Orange.data import Table

from orangecontrib import roughsets as rs
from tests import made_up

from . import selectors
from .common import Report, Tables, folds, main
from .judging import FOLDS, MOST_ROWS, SIZES, JudgedFold
from .selectors import Choice

REDUCER = rs.PredictiveReducer(n_jobs=1)
SEEDS = 20
TITLES = [*(f"At {size}" for size in SIZES), "At its size", "Percent kept"]


def ours(fold: JudgedFold) -> Choice:
    found = REDUCER.find(fold.train)
    return list(map(fold.train.domain.index, found.order)), len(found.names)


def all_columns(fold: JudgedFold) -> Choice:
    return [], fold.train.X.shape[1]


def _small_tables(tables: Tables) -> Iterator[tuple[str, Table, set[str]]]:
    """Yield each table with the sets that it counts in. Every other one served for tuning."""
    for i, name in enumerate(Tables(tables.folder).names()):
        if tables.wants(name):
            table = tables.load(name, MOST_ROWS)
            sets = {"classes"}
            if i % 2:
                sets.add("unseen half")
            if len(np.unique(table.Y)) == 2:
                sets.add("two classes")
            yield name, table, sets
    for name in filter(tables.wants, Tables(tables.folder / "numeric").names()):
        yield name, tables.load(f"numeric/{name}", MOST_ROWS), {"numbers"}


def _figures(fold: JudgedFold, choice: Choice) -> list[float]:
    order, size = choice
    n_columns = fold.train.X.shape[1]
    at_sizes = [fold.judge(order[:n]) if order else np.nan for n in SIZES]
    if size is None:
        return [*at_sizes, np.nan, np.nan]
    return [*at_sizes, fold.judge(order[:size] or range(size)), 100 * size / n_columns]


def compare(select: Callable[[JudgedFold], Choice], takes: set[str], tables: Tables) -> None:
    """Report a selector's means over the folds, on the sets of tables that it takes."""
    rows = {}
    for name, table, sets in _small_tables(tables):
        if sets & takes:
            judged = [JudgedFold(*fold) for fold in folds(table, FOLDS)]
            rows[name] = np.mean([_figures(fold, select(fold)) for fold in judged], axis=0)
    report_by_set(rows, takes, tables)


def report_by_set(rows: Mapping[str, Sequence[float]], takes: set[str], tables: Tables) -> None:
    report = Report("Table", dict.fromkeys(TITLES, ".1f"))
    members: dict[str, list[Sequence[float]]] = {title: [] for title in sorted(takes)}
    for name, _, sets in _small_tables(tables):
        if name in rows:
            report.add(name, rows[name])
            for title in sets & takes:
                members[title].append(rows[name])
    for title, own in members.items():
        if own:
            report.add(f"Mean of {title}", np.mean(own, axis=0))
            report.add(f"Median of {title}", np.median(own, axis=0))


def truth(_tables: Tables) -> None:
    makers = (
        made_up.loans,
        made_up.genes,
        made_up.sensors,
        made_up.pair,
        made_up.far_value,
        made_up.friedman,
        made_up.skewed_number,
    )
    titles = "True kept", "Noise kept", "Second twins kept", "Twins named", "Exactly right"
    report = Report("Made-up table", dict.fromkeys(titles, ".2f"))
    for make in makers:
        rows: list[list[Any]] = []
        for table, true in map(make, map(np.random.default_rng, range(SEEDS))):
            found = REDUCER.find(table)
            hits = np.array([len(twins.intersection(found.names)) for twins in true])
            named = {*found.names, *(name for twins in found.twins.values() for name in twins)}
            noise_kept = len(found.names) - hits.sum()
            twins_kept = (hits - 1).clip(0).sum()
            twins_named = np.mean([name in named for twins in true for name in twins])
            is_right = (hits == 1).all() and not noise_kept
            rows.append([(hits > 0).mean(), noise_kept, twins_kept, twins_named, is_right])
        report.add(make.__name__, np.mean(rows, axis=0))


def shuffled(_tables: Tables) -> None:
    report = Report("Shuffled labels", {"Nothing predicts": ".0f", "Runs": ".0f"})
    makers = {"genes": made_up.genes, "pair": made_up.pair, "loans": partial(made_up.loans, n=400)}
    for name, make in makers.items():
        randoms = map(np.random.default_rng, range(SEEDS))
        found = [REDUCER.find(made_up.shuffled(make(random)[0], random)) for random in randoms]
        report.add(name, [sum(not one.predicts for one in found), SEEDS])


def _peer(select: Callable[[Table], Choice], takes: set[str]) -> Callable[[Tables], None]:
    return partial(compare, lambda fold: fold.peer(select), takes)


CLASSES = {"classes", "unseen half", "two classes"}
ALL = CLASSES | {"numbers"}
PARTS: dict[str, Callable[[Tables], None]] = {
    "Prediction": partial(compare, ours, ALL),
    "All columns": partial(compare, all_columns, ALL),
    "Forest elimination": _peer(selectors.forest_elimination, ALL),
    "Lasso": _peer(selectors.lasso, ALL),
    "IPSS": _peer(selectors.ipss, {"two classes", "numbers"}),
    "Boruta": _peer(selectors.boruta, CLASSES),
    "mRMR": _peer(selectors.mrmr, CLASSES),
    "ReliefF": _peer(selectors.relief, CLASSES),
    "Information gain": _peer(selectors.information_gain, CLASSES),
    "truth": truth,
    "shuffled": shuffled,
}

if __name__ == "__main__":
    main(__doc__, PARTS)
