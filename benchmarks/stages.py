"""What stages cost, beside the cheapest fixed set that is as accurate, and STreeD's trees."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from Orange.data import Table
from pystreed import STreeDCostSensitiveClassifier
from pystreed.data import CostSpecifier, FeatureCostSpecifier

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.data.prices import Tariff, tariff
from orangecontrib.roughsets.core.data.system import DecisionSystem
from orangecontrib.roughsets.core.evaluation.splits import Split, holdouts
from orangecontrib.roughsets.core.threeway.stages.planning import (
    accuracy,
    answer_weights,
    find_plans,
    fixed_set_answers,
    has_dominant_class,
)
from orangecontrib.roughsets.orange.evaluation.budget import within
from orangecontrib.roughsets.preparation.tables import system_of
from tests.tables import turney

from .budget import made_up_prices
from .common import Report, Tables, main
from .uncut import kept

TUNING = ("adult", "magic", "spambase", "waveform-noise", "wdbc", "german-credit", "segment")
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
#: STreeD's depth, its seconds for each tree, and the cuts of a number.
DEPTH = 3
TIME_LIMIT = 1.0
CUTS = (0.25, 0.5, 0.75)
#: A tree is grown for each of these costs of an error, in prices of all columns.
ERROR_COSTS = (1, 4, 20)

#: Mean prices, and accuracies in points.
Curve = np.ndarray


def splits_of(system: DecisionSystem) -> list[Split]:
    """Half a point is two rows of a small table, so its folds are dealt three times."""
    repeats, n_folds = (3, 5) if len(system.labels) < 400 else (1, 4)
    randoms = map(np.random.default_rng, range(1, 1 + repeats))
    return [split for random in randoms for split in holdouts(system, n_folds, random)]


def staged(prices: rs.Prices, system: DecisionSystem, split: Split) -> list[float]:
    """Find the default learner's plan, without the folds that only give its own figures."""
    train, test = split
    learner = rs.StagedLearner(prices)
    system, planner = learner._planner(system)
    (plan,) = find_plans(system.subset(train), planner, [learner.tolerance])
    walk = plan.walk(system.values[test])
    score = accuracy(system, test, walk.answers, planner.is_balanced)
    return [plan.prices[walk.stages].mean(), 100 * score, len(plan.stages)]


def fixed_sets(
    table: Table, prices: rs.Prices, system: DecisionSystem, splits: list[Split]
) -> Curve:
    """For each budget, the mean over the folds of Prediction's set, under the stages' model."""
    is_balanced = has_dominant_class(system)
    by_fold = []
    for train, test in splits:
        bargains = rs.PredictiveReducer(prices=prices).find(table[system.row_ids[train]]).bargains
        bargains = {**bargains, prices.of(system.names): system.names}
        scores = {}
        for price, names in bargains.items():
            known, columns = system.subset(train), system.columns(names)
            answers = fixed_set_answers(known, system.values[test], columns, is_balanced)
            scores[price] = price, 100 * accuracy(system, test, answers, is_balanced)
        by_fold.append(scores)
    budgets = sorted({price for scores in by_fold for price in scores})
    return np.array(
        [np.mean([within(each, budget) for each in by_fold], axis=0) for budget in budgets]
    )


def _questions(system: DecisionSystem, train: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield STreeD's yes-or-no features, each with its column."""
    for column, x in enumerate(system.values.T):
        if system.levels[column]:
            frequent = np.argsort(-np.bincount(x[train][~np.isnan(x[train])].astype(int)))
            asked = [x == value for value in frequent[: 1 if system.levels[column] == 2 else 6]]
        else:
            asked = [x > cut for cut in np.unique(np.nanquantile(x[train], CUTS))]
        yield from ((column, answers) for answers in asked)


def streed(system: DecisionSystem, priced: Tariff, split: Split) -> Curve:
    train, test = split
    columns, features = map(np.array, zip(*_questions(system, train), strict=True))
    alone = priced.further(())
    specified = []
    for column in np.unique(columns):
        shared = np.flatnonzero(priced.users[:, column])
        own = np.flatnonzero(columns == column)
        group = f"shared {shared[0]}" if len(shared) else f"own {column}"
        specified.append(
            FeatureCostSpecifier(alone[column], priced.own[column], group, own[0], own[-1])
        )
    is_balanced = has_dominant_class(system)
    weights = answer_weights(system.subset(train), is_balanced)
    points = []
    for factor in ERROR_COSTS:
        errors = (
            factor * priced.of(range(len(alone))) * weights[:, None] * (1 - np.eye(len(weights)))
        )
        tree = STreeDCostSensitiveClassifier(max_depth=DEPTH, time_limit=TIME_LIMIT)
        costs = CostSpecifier(errors.tolist(), specified)
        tree.fit(features.T[train].astype(int), system.labels[train], costs)
        walked = [_walk(tree.get_tree(), row) for row in features.T[test]]
        assert [answer for _, answer in walked] == list(tree.predict(features.T[test].astype(int)))
        price = np.mean([priced.of(set(columns[asked])) for asked, _ in walked])
        answers = np.array([answer for _, answer in walked])
        points.append([price, 100 * accuracy(system, test, answers, is_balanced)])
    return np.array(points)


def _walk(node: object, row: np.ndarray) -> tuple[list[int], int]:
    asked = []
    while not node.is_leaf_node():
        asked.append(node.feature)
        node = node.right_child if row[node.feature] else node.left_child
    return asked, node.label


def compare(names: Sequence[str], tables: Tables) -> None:
    """Where no fixed set is as accurate, the stages are compared with the most accurate one."""
    columns = {"Stages": ".1f", "Price": ".2f", "Accuracy": ".1f", "Fixed set's price": ".2f"}
    columns |= {"Ratio": ".2f", "Best fixed accuracy": ".1f", "All columns' price": ".2f"}
    columns |= {"STreeD's best accuracy": ".1f", "STreeD's price": ".2f"}
    report = Report("Table", columns)
    for name in filter(tables.wants, names):
        table = Table(name) if name == "heart_disease" else tables.load(name, MOST_ROWS)
        system = system_of(table)
        prices = turney() if name == "heart_disease" else made_up_prices(name, system.names)
        splits = splits_of(system)
        price, score, n_stages = np.mean([staged(prices, system, s) for s in splits], axis=0)
        short = name.rpartition("/")[2]
        fixed = kept(f"fixed-sets-{short}", partial(fixed_sets, table, prices, system, splits))
        best = fixed[:, 1].max()
        rival = fixed[fixed[:, 1] >= min(score - SLACK, best), 0].min()
        grow = partial(streed, system, tariff(prices, system.names))
        key = f"streed-{short}"
        trees = kept(key, lambda grow=grow, splits=splits: np.mean(list(map(grow, splits)), axis=0))
        tree_price, tree_score = trees[trees[:, 1].argmax()]
        ours = [n_stages, price, score, rival, price / rival, best, prices.of(system.names)]
        report.add(name, [*ours, tree_score, tree_price])
    report.summarize()
    report.summarize("Median", np.median)


if __name__ == "__main__":
    parts = {"tuning": ("heart_disease", *TUNING), "unseen": UNSEEN}
    main(__doc__, {part: partial(compare, names) for part, names in parts.items()})
