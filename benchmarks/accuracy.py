"""Accuracy of the ensemble and of tuned reducts, all fitted inside the folds."""

import subprocess
import sys
from importlib.util import find_spec
from itertools import compress
from statistics import fmean

import numpy as np
from Orange.classification import RandomForestLearner, SklTreeLearner
from Orange.data import Domain, Table
from Orange.preprocess.score import InfoGain, ReliefF

from orangecontrib import roughsets as rs

from .common import KNN, SVM, TREE, Report, Tables, accuracies, accuracy, folds, main

MOST_ROWS, FOLDS = 1000, 5


def ensemble(tables: Tables) -> None:
    learners = {
        "One tree": SklTreeLearner(criterion="entropy", random_state=0),
        "Random forest": RandomForestLearner(n_estimators=100, random_state=0),
        "Reduct ensemble": rs.ReductEnsembleLearner(),
    }
    report = Report("Table", dict.fromkeys(learners, ".1f") | {"Against the forest": "+.1f"})
    for name in tables.names():
        scores = [
            [accuracy(learner(train), test) for learner in learners.values()]
            for train, test in folds(tables.load(name, MOST_ROWS), FOLDS)
        ]
        tree, forest, ours = np.mean(scores, axis=0)
        report.add(name, [tree, forest, ours, ours - forest])
    report.summarize()


def ranked(table: Table, scores: np.ndarray, size: int) -> list[str]:
    order = np.argsort(-np.nan_to_num(scores, nan=-np.inf), kind="stable")
    return [table.domain[column].name for column in order[:size]]


def relief_scores(table: Table) -> np.ndarray:
    """Orange's ReliefF fails on a column without values, so those come last."""
    filled, scores = ~np.isnan(table.X).all(axis=0), np.full(table.X.shape[1], np.nan)
    domain = Domain(list(compress(table.domain.attributes, filled)), table.domain.class_var)
    scores[filled] = ReliefF(random_state=0).score_data(table.transform(domain), None)
    return scores


def by_mrmr(table: Table, size: int) -> list[str]:
    import mrmr
    import pandas as pd

    variables = table.domain.attributes
    frame = pd.DataFrame(table.X, columns=[variable.name for variable in variables])
    categorical = [variable.name for variable in variables if variable.is_discrete]
    frame = frame.fillna(dict.fromkeys(categorical, -1)).fillna(frame.mean()).fillna(0)
    options = {"cat_encoding": "target", "n_jobs": 1, "show_progress": False}
    return list(mrmr.mrmr_classif(frame, table.Y, size, cat_features=categorical, **options))


def tuning(tables: Tables) -> None:
    if not find_spec("mrmr"):
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "mrmr-selection"], check=True)
    ways = "All attributes", "Exact reduct", "Tuned", "Information gain", "ReliefF", "mRMR"
    report = Report("Table", {"Tuned size": ".1f", "Share": ".0%"} | dict.fromkeys(ways, ".1f"))
    for name in tables.names():
        table, rows = tables.load(name, MOST_ROWS), []
        for train, test in folds(table, FOLDS):
            exact, tuned = (rs.RoughReducer(tune=tune).find(train).names for tune in (False, True))
            size = len(tuned)
            ranks = InfoGain()(train), relief_scores(train)
            sets = (
                None,
                exact,
                tuned,
                *(ranked(train, r, size) for r in ranks),
                by_mrmr(train, size),
            )
            scores = [fmean(accuracies([KNN, SVM, TREE], train, test, names)) for names in sets]
            rows.append([size, size / train.X.shape[1], *scores])
        report.add(name, np.mean(rows, axis=0))
    report.summarize()
    report.summarize("Median", np.median)


if __name__ == "__main__":
    main(__doc__, {"ensemble": ensemble, "tuning": tuning})
