"""The set for a budget, beside trying all affordable sets and Rank's order cut at the budget."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np
from Orange.classification import LogisticRegressionLearner
from Orange.data import Domain, Table
from Orange.preprocess.score import InfoGain, RReliefF
from sklearn.svm import SVC, SVR

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.data.prices import Tariff, tariff
from tests.tables import turney

from . import selectors
from .common import Report, Tables, encoded, folds, main
from .judging import FOLDS, JudgedFold

MOST_ROWS, MOST_COLUMNS = 450, 13
#: As shares of the price of all columns.
BUDGETS = 0.1, 0.2, 0.3
#: For final figures only. Each lends some of its columns, drawn at random.
UNSEEN = (
    "office/doctor-visits",
    "office/math-scores",
    "office/mothers-work",
    "office/pension-plans",
    "satimage",
    "waveform",
    "numeric/skillcraft",
)
UNSEEN_COLUMNS = 11


class Judge:
    """An SVM, scored in points by AUC for two classes, accuracy for more, or R squared."""

    def __init__(self, train: Table, test: Table) -> None:
        self._parts = [encoded(train, test, [v.name]) for v in train.domain.attributes]
        self._model, self._y, self._truth = SVC(), train.Y, test.Y
        if train.domain.has_continuous_class:
            self._model = SVR()
            self._y, self._truth = ((y - train.Y.mean()) / train.Y.std() for y in (train.Y, test.Y))

    def __call__(self, columns: Sequence[int]) -> float:
        known, new = map(np.hstack, zip(*(self._parts[c] for c in sorted(columns)), strict=True))
        return 100 * selectors.score(self._model.fit(known, self._y), new, self._truth)


def made_up_prices(name: str, names: Sequence[str]) -> rs.Prices:
    """Log-normal, with one price that three columns share."""
    random = np.random.default_rng(zlib.crc32(name.encode()))
    own = dict(zip(names, random.lognormal(0, 0.7, len(names)).round(2), strict=True))
    return rs.Prices(own, {"kit": (1.0, random.permutation(names)[:3])})


def all_tried(train: Table, priced: Tariff, most: float) -> dict[tuple[int, ...], float]:
    judges, m = [Judge(*fold) for fold in folds(train, FOLDS)], len(priced.own)
    sets = (
        s for size in range(m) for s in combinations(range(m), size + 1) if priced.of(s) <= most
    )
    return {columns: float(np.mean([judge(columns) for judge in judges])) for columns in sets}


def ranked(train: Table, priced: Tariff, budget: float) -> list[int]:
    """Go down Rank's order, and pass over what the budget no longer allows."""
    scorer = InfoGain() if train.domain.has_discrete_class else RReliefF(random_state=0)
    taken: list[int] = []
    for column in np.argsort(-scorer(train), kind="stable").tolist():
        if priced.of([*taken, column]) <= budget:
            taken.append(column)
    return taken


def tuning(tables: Tables) -> Iterator[tuple[str, Table]]:
    """The constants were chosen on these: all that are narrow enough to try every set."""
    for some in (tables, Tables(tables.folder / "numeric")):
        for name in some.names():
            table = some.load(name, MOST_ROWS)
            if len(table.domain.attributes) <= MOST_COLUMNS:
                yield name, table


def unseen(tables: Tables) -> Iterator[tuple[str, Table]]:
    for name in filter(tables.wants, UNSEEN):
        table = tables.load(name, MOST_ROWS)
        attributes = table.domain.attributes
        drawn = np.sort(np.random.default_rng(0).permutation(len(attributes))[:UNSEEN_COLUMNS])
        yield name, table.transform(Domain([attributes[i] for i in drawn], table.domain.class_var))


def budgets(source: Callable[[Tables], Iterator[tuple[str, Table]]], tables: Tables) -> None:
    ways = dict.fromkeys(("All affordable sets", "Rank", "Ours"), ".1f")
    report = Report("Table", ways | {"Against all sets": "+.1f", "Against Rank": "+.1f"})
    for name, table in source(tables):
        names = [v.name for v in table.domain.attributes]
        every, rank, ours = _compare(table, made_up_prices(name, names), names)
        report.add(name, [every, rank, ours, ours - every, ours - rank])
    report.summarize()
    report.summarize("Median", np.median)


def _compare(table: Table, prices: rs.Prices, names: list[str]) -> np.ndarray:
    priced, total, rows = tariff(prices, names), prices.of(names), []
    for train, test in folds(table, FOLDS):
        work = partial(all_tried, train, priced, max(BUDGETS) * total)
        tried = JudgedFold(train, test).kept("affordable", work)
        judge = Judge(train, test)
        bargains = rs.PredictiveReducer(prices=prices).find(train).bargains
        for budget in (share * total for share in BUDGETS if share * total >= min(bargains)):
            best = max((s for s in tried if priced.of(s) <= budget), key=tried.__getitem__)
            ours = map(names.index, bargains[max(p for p in bargains if p <= budget)])
            rows.append([judge(best), judge(ranked(train, priced, budget)), judge(list(ours))])
    return np.asarray(np.mean(rows, axis=0))


def heart(_tables: Tables) -> None:
    """Points of AUC that logistic regression loses at a budget of 150, over ways to cut folds."""
    reducer = rs.PredictiveReducer(prices=turney(), budget=150)
    report, table = Report("Seed", {"Points lost": ".1f"}), Table("heart_disease")
    for seed in range(10, 20):
        check = rs.check_reduct(
            table, reducer, LogisticRegressionLearner(), folds=5, random_state=seed
        )
        report.add(str(seed), [-100 * (check.difference or 0)])
    report.summarize()
    report.summarize("Median", np.median)


if __name__ == "__main__":
    parts = {"budgets": partial(budgets, tuning), "unseen": partial(budgets, unseen)}
    main(__doc__, {**parts, "heart": heart})
