"""What stages cost, beside the cheapest fixed set that is as accurate, and STreeD's trees."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from Orange.data import Table

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.additive.fit_gam import fit_additive
from orangecontrib.roughsets.core.data.prices import tariff
from orangecontrib.roughsets.core.data.system import DecisionSystem
from orangecontrib.roughsets.core.evaluation.splits import Split, holdouts
from orangecontrib.roughsets.core.models.blend import fit_blend
from orangecontrib.roughsets.core.threeway.stages.ordering import MOST_PAIRS
from orangecontrib.roughsets.core.threeway.stages.planning import (
    accuracy,
    answer_weights,
    has_dominant_class,
)
from orangecontrib.roughsets.core.threeway.stages.stage_model import sharp_granules
from orangecontrib.roughsets.preparation.tables import system_of
from tests.tables import turney

from .budget import made_up_prices
from .common import Report, Tables, main
from .streed_peer import streed
from .uncut import kept

#: Constants may be chosen on these tables, and the others are for final figures only.
TUNING = (
    "heart_disease",
    "adult",
    "magic",
    "spambase",
    "waveform-noise",
    "wdbc",
    "german-credit",
    "segment",
)
UNSEEN = (
    "satimage",
    "sick",
    "splice",
    "chess-kr-vs-kp",
    "ionosphere",
    "diabetic-retinopathy",
    "vehicle",
    "office/pension-plans",
)
MOST_ROWS = 3000
#: In points, how much less accurate a fixed set may be.
SLACK = 0.5

#: For one fold, Prediction's sets by their prices.
Bargains = dict[float, tuple[str, ...]]


class Case:
    """A table with its prices and its folds. Accuracies are in points."""

    def __init__(self, name: str, tables: Tables) -> None:
        is_heart = name == "heart_disease"
        self.name = name.rpartition("/")[2]
        self.table = Table(name) if is_heart else tables.load(name, MOST_ROWS)
        self.system = system_of(self.table)
        self.prices = turney() if is_heart else made_up_prices(name, self.system.names)
        self.splits = splits_of(self.system)
        self.is_balanced = has_dominant_class(self.system)

    def staged(self, split: Split) -> list[float]:
        """Return the default plan's stages, price and accuracy, and the accuracy that it states."""
        train, test = (self.table[self.system.row_ids[rows]] for rows in split)
        model = rs.StagedLearner(self.prices).bare_model(train)
        walk = model._plan.walk(test.transform(model.domain).X)
        price = model._plan.prices[walk.stages].mean()
        answers = self.system.class_ids.searchsorted(model._class_ids[walk.answers])
        return [len(model.stages), price, self._points(split[1], answers), 100 * model.score]

    def bargains(self) -> list[Bargains]:
        reducer = rs.PredictiveReducer(prices=self.prices)
        everything = {self.prices.of(self.system.names): self.system.names}
        tables = (self.table[self.system.row_ids[train]] for train, _ in self.splits)
        return [{**reducer.find(table).bargains, **everything} for table in tables]

    def fixed_sets(self, with_trees: bool) -> np.ndarray:
        """Return for each budget the mean price and accuracy of the folds' sets within it."""
        by_fold = kept(f"bargains-{self.name}", self.bargains)
        budgets = np.unique([price for bargains in by_fold for price in bargains])
        curves = []
        for split, bargains in zip(self.splits, by_fold, strict=True):
            prices = sorted(bargains)
            scores = [self._fixed_set(split, bargains[price], with_trees) for price in prices]
            chosen = (np.searchsorted(prices, budgets, "right") - 1).clip(0)
            curves.append(np.column_stack([prices, scores])[chosen])
        return np.asarray(np.mean(curves, axis=0))

    def _fixed_set(self, split: Split, names: Sequence[str], with_trees: bool) -> float:
        train, test = split
        known = self.system.subset(train)
        columns = list(known.columns(names))
        values = self.system.values[test]
        own = known.restrict(columns)
        if with_trees:
            shares = fit_blend(own).predict(values[:, columns])
        else:
            model = fit_additive(own, granules=sharp_granules(own, None), most_pairs=MOST_PAIRS)
            shares = model.predict(values[:, columns])
        answers = (shares * answer_weights(known, self.is_balanced)).argmax(axis=1)
        return self._points(test, answers)

    def trees(self) -> np.ndarray:
        priced = tariff(self.prices, self.system.names)
        return np.asarray(np.mean([streed(self.system, priced, s) for s in self.splits], axis=0))

    def _points(self, test: np.ndarray, answers: np.ndarray) -> float:
        return 100 * accuracy(self.system, test, answers, self.is_balanced)


def splits_of(system: DecisionSystem) -> list[Split]:
    """Half a point is two rows of a small table, so its folds are dealt three times."""
    repeats, n_folds = (3, 5) if len(system.labels) < 400 else (1, 4)
    randoms = map(np.random.default_rng, range(1, 1 + repeats))
    return [split for random in randoms for split in holdouts(system, n_folds, random)]


def price_of_equal(curve: np.ndarray, score: float) -> float:
    """Return the least price that is as accurate. If none is, that of the most accurate set."""
    prices, scores = curve.T
    return float(prices[scores >= min(score, scores.max())].min())


def compare(names: Sequence[str], tables: Tables) -> None:
    """Fixed sets get the stages' kind of model, and then the check's points and trees."""
    columns = {
        "Stages": ".1f",
        "Price": ".2f",
        "Accuracy": ".1f",
        "Stated accuracy, less that": "+.1f",
        "Share of a fixed set's price": ".2f",
        "Without the half point": ".2f",
        "Best fixed accuracy": ".1f",
        "With trees: share of the price": ".2f",
        "With trees: best accuracy": ".1f",
        "Share of all columns' price": ".2f",
        "STreeD's best accuracy": ".1f",
        "Lead over STreeD": "+.1f",
        "Times STreeD's price": ".2f",
    }
    report = Report("Table", columns)
    for name in filter(tables.wants, names):
        case = Case(name, tables)
        n_stages, price, score, stated = np.mean(list(map(case.staged, case.splits)), axis=0)
        by_points = kept(f"fixed-sets-points-{case.name}", partial(case.fixed_sets, False))
        by_trees = kept(f"fixed-sets-trees-{case.name}", partial(case.fixed_sets, True))
        row = [n_stages, price, score, stated - score]
        row.append(price / price_of_equal(by_points, score - SLACK))
        row.append(price / price_of_equal(by_points, score))
        row.append(by_points[:, 1].max())
        row.append(price / price_of_equal(by_trees, score - SLACK))
        row.append(by_trees[:, 1].max())
        row.append(price / case.prices.of(case.system.names))
        trees = kept(f"streed-{case.name}", case.trees)
        tree_price, tree_score = trees[trees[:, 1].argmax()]
        report.add(name, [*row, tree_score, score - tree_score, price / tree_price])
    report.summarize()
    report.summarize("Median", np.median)


if __name__ == "__main__":
    main(__doc__, {"tuning": partial(compare, TUNING), "unseen": partial(compare, UNSEEN)})
