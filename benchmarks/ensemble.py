"""The learned ensemble beside a forest and boosting, all fitted inside the folds."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from Orange.data import Table
from sklearn import ensemble

from orangecontrib import roughsets as rs

from .common import Report, Tables, clocked, encoded, folds, main
from .judging import FOLDS, MOST_ROWS, Fold


def _scored(said: np.ndarray, test: Table) -> list[float]:
    """Return accuracy and Brier's score, or R squared and 0, in points."""
    if said.ndim == 1:
        return [100 - 100 * np.mean((said - test.Y) ** 2) / test.Y.var(), 0]
    misses = said - (test.Y[:, None] == np.arange(said.shape[1]))
    return [100 * np.mean(said.argmax(axis=1) == test.Y), 100 * (misses**2).sum(axis=1).mean()]


def _peer(kind: str, train: Table, test: Table) -> list[float]:
    classes = train.domain.has_discrete_class
    model = getattr(ensemble, kind + ("Regressor", "Classifier")[classes])(random_state=0)
    known, new = encoded(train, test, None)
    if kind != "RandomForest":  # boosting fails on a class of one row, and is slow on wide tables
        model.set_params(early_stopping=False, max_features=min(1.0, 500 / known.shape[1]))
    seconds = clocked(lambda _: model.fit(known, train.Y), train)[1]
    if not classes:
        return [*_scored(model.predict(new), test), seconds]
    said = np.zeros((len(test), len(train.domain.class_var.values)))
    said[:, model.classes_.astype(int)] = model.predict_proba(new)
    return [*_scored(said, test), seconds]


def _ours(train: Table, test: Table) -> list[float]:
    model, seconds = clocked(rs.ReductEnsembleLearner(diversity="learned", n_jobs=1), train)
    said = model(test, model.Probs if train.domain.has_discrete_class else model.Value)
    return [*_scored(said, test), seconds]


def compare(tables: Tables, half: slice) -> None:
    scores = dict.fromkeys(("Forest", "Boosting", "Learned"), ".1f") | {"Over the forest": "+.1f"}
    report = Report(
        "Table", scores | {"Brier, less the forest's": "+.1f", "Time, in forests": ".1f"}
    )
    _ours(Table("heart_disease"), Table("heart_disease"))
    for name in tables.names()[half]:
        rows = []
        for train, test in folds(tables.load(name, MOST_ROWS), FOLDS):
            boosting = partial(_peer, "HistGradientBoosting", train, test)
            boosted = Fold(train, test)._kept("boosting", boosting)
            rows.append([_peer("RandomForest", train, test), boosted, _ours(train, test)])
        forest, boosted, ours = np.mean(rows, axis=0)
        gaps = ours[0] - forest[0], ours[1] - forest[1], ours[2] / forest[2]
        report.add(name, [forest[0], boosted[0], ours[0], *gaps])
    report.summarize()
    report.summarize("Median", np.median)


PARTS: dict[str, Callable[[Tables], Any]] = {
    "tuned": partial(compare, half=slice(0, None, 2)),
    "others": partial(compare, half=slice(1, None, 2)),
}

if __name__ == "__main__":
    main(__doc__, PARTS)
