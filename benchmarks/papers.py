"""Reruns the protocols of the four papers, reducing inside the folds. Times are the search's."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
from Orange.classification import NaiveBayesLearner
from Orange.data import Table

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.orange.entropy_tree import entropy_tree
from orangecontrib.roughsets.orange.reducers.base import find_quietly
from orangecontrib.roughsets.preparation.tables import select
from orangecontrib.roughsets.results.reduct import Reduct

from .common import (
    KNN,
    SVM,
    TREE,
    Report,
    Tables,
    accuracies,
    accuracy,
    fastest,
    folds,
    in_turns,
    main,
)

NUMERIC = (
    "diabetic-retinopathy",
    "glass",
    "ionosphere",
    "liver-bupa",
    "musk1",
    "segment",
    "sonar",
    "vehicle",
    "wdbc",
    "wine",
    "colon",
    "leukemia",
)


def trials(
    table: Table, count: int, **settings: Any
) -> Iterator[tuple[Table, Table, Reduct, float]]:
    """Yield each fold's training and test rows, its reduct, and the seconds that took."""
    for train, test in folds(table, count):
        yield train, test, *fastest(find_quietly, rs.RoughReducer(**settings), train, runs=1)


def _paired(ways: Sequence[str], figures: Mapping[str, str]) -> dict[str, str]:
    return {f"{figure}, {way}": form for figure, form in figures.items() for way in ways}


def jiang(tables: Tables) -> None:
    """Algorithms 1 to 4 are the plain, per-class, three-way and three-way per-class searches."""
    found: dict[str, np.ndarray] = {}  # per table, algorithms x figures
    for name in tables.names(NUMERIC):
        table = tables.load(name, 1000)
        rows = []
        for three_way, per_class in np.ndindex(2, 2):
            figures = []
            for radius in np.arange(1, 11) * 0.02:
                granulation = rs.Granulation(radius=radius, scale="range")
                classifier = rs.NeighborhoodLearner(granulation=granulation)
                search = {"three_way": bool(three_way), "per_class": bool(per_class)}
                for train, test, reduct, seconds in trials(
                    table, 5, measure=rs.Dependency(), granulation=granulation, **search
                ):
                    (svm,) = accuracies([SVM], train, test, reduct.names)
                    near = accuracy(classifier(select(train, reduct.names)), test)
                    figures.append(
                        [1000 * seconds, reduct.evaluations, len(reduct.names), svm, near]
                    )
            rows.append(np.mean(figures, axis=0))
        found[name] = np.array(rows)
    report = Report("Table", _paired("1234", {"ms": ".1f", "SVM": ".1f"}))
    for name, means in found.items():
        report.add(name, [*means[:, 0], *means[:, 3]])
    columns = {"ms": ".1f", "Evaluations": ",.0f", "Size": ".1f", "SVM": ".1f", "Neighbors": ".1f"}
    report = Report("Algorithm", columns)
    for number, means in enumerate(np.mean(list(found.values()), axis=0), 1):
        report.add(str(number), means)


def li(tables: Tables) -> None:
    """Growth never exceeds 1, so `min_growth=1` ranks by gain alone and stops the same way."""
    granulation = rs.Granulation(radius=1 / 2.6, metric="chebyshev")
    columns = _paired(["quality", "gain"], {"Size": ".1f", "Tree": ".1f", "SVM": ".1f"})
    report = Report("Beta", columns)
    loaded = [tables.load(n, 1000) for n in tables.names(NUMERIC)]
    for beta in (0.6, 0.7, 0.8, 0.9):
        measures = rs.AttributeQuality(beta=beta), rs.AttributeQuality(beta=beta, min_growth=1)
        figures = [
            [
                [len(reduct.names), *accuracies([TREE, SVM], train, test, reduct.names)]
                for table in loaded
                for train, test, reduct, _ in trials(
                    table, 10, measure=measure, granulation=granulation
                )
            ]
            for measure in measures
        ]
        report.add(str(beta), np.mean(figures, axis=1).T.ravel())
    report.summarize()


def xiong(tables: Tables) -> None:
    """Cost is per 100 rows at the default losses: in training, and held out with naive Bayes."""
    names = "horse-colic", "heart-statlog", "german-credit", "anneal", "sick", "abalone"
    granulation = rs.Granulation(radius=0.12, scale="range")
    priced = rs.RoughReducer(measure=rs.DecisionCost(), granulation=granulation)
    figures = dict.fromkeys(["Size", "Training cost", "Held-out cost", "SVM", "Bayes"], ".1f")
    report = Report("Table", _paired(["cost", "entropy"], figures))
    for name in tables.names(names):
        table = tables.load(name)
        rows = []
        for measure in (rs.DecisionCost(), rs.Entropy()):
            for train, test, reduct, _ in trials(
                table, 5, measure=measure, granulation=granulation
            ):
                small = select(train, reduct.names)
                alone = priced.find(small)
                bayes = NaiveBayesLearner()(small)
                training = alone.details.blind_cost * (1 - alone.full_value)
                costs = 100 * training, 100 * _cost(bayes(test, bayes.Probs), test.Y)
                (svm,) = accuracies([SVM], train, test, reduct.names)
                rows.append([len(reduct.names), *costs, svm, accuracy(bayes, test)])
        report.add(name, np.reshape(rows, (2, 5, -1)).mean(axis=1).T.ravel())
    report.summarize()


def _cost(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """Price the decisions about each class. Deferring costs 0.25 and a mistake costs 1."""
    member = labels[:, None] == np.arange(probabilities.shape[1])
    deferred = abs(probabilities - 0.5) < 0.25
    return float(np.where(deferred, 0.25, (probabilities > 0.5) != member).mean())


def wang(tables: Tables) -> None:
    names = "wdbc", "vehicle", "liver-bupa", "waveform", "chess-kr-vs-kp", "mushroom"
    granulation = rs.Granulation(bins=5)
    singles = [
        rs.ReducedLearner(entropy_tree(), rs.RoughReducer(measure=measure, granulation=granulation))
        for measure in (rs.Dependency(), rs.Discernibility(), rs.Entropy())
    ]
    reducer = rs.RoughReducer(granulation=granulation)
    ensemble = rs.ReductEnsembleLearner(entropy_tree(), reducer, diversity="alpha")
    columns = "Dependency", "Discernibility", "Entropy", "Ensemble", "Different reducts", "Size"
    report = Report("Table", dict.fromkeys(columns, ".1f"))
    for name in tables.names(names):
        rows = []
        for train, test in folds(tables.load(name), 10):
            models = [*(learner(train) for learner in singles), ensemble(train)]
            reducts = models[-1].reducts
            sizes = len(set(reducts)), sum(map(len, reducts)) / len(reducts)
            rows.append([*(accuracy(model, test) for model in models), *sizes])
        report.add(name, np.mean(rows, axis=0))
    report.summarize()


def rejecting(tables: Tables) -> None:
    """Evaluations and time are relative to the plain search; accuracy is of kNN, SVM and a tree."""
    columns = {"Evaluations": ".2f", "Time": ".2f", "ms": ".0f", "Size": ".1f", "Accuracy": ".1f"}
    report = Report("Table, reject_below", columns)
    reducers = {"plain": rs.RoughReducer()} | {
        str(share): rs.RoughReducer(three_way=True, reject_below=share) for share in (0, 0.25, 0.5)
    }
    for name in tables.names(["madelon", "musk1", "leukemia", "prostate"]):
        rows = []
        for train, test in folds(tables.load(name), 5):
            searches = [partial(find_quietly, reducer, train) for reducer in reducers.values()]
            for search, seconds in zip(searches, in_turns(searches, 3), strict=True):
                reduct = search()
                names = reduct.names
                evaluations = reduct.evaluations
                score = fmean(accuracies([KNN, SVM, TREE], train, test, names))
                rows.append([evaluations, seconds, 1000 * seconds, len(names), score])
        means = np.reshape(rows, (5, len(reducers), -1)).mean(axis=0)
        means[:, :2] /= means[0, :2].copy()
        for way, row in zip(reducers, means, strict=True):
            report.add(f"{name}, {way}", row)


if __name__ == "__main__":
    main(__doc__, {part.__name__: part for part in (jiang, li, xiong, wang, rejecting)})
