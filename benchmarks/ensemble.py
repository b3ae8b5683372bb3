"""The ensemble beside default CatBoost, and the reasons and what-ifs of any model."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from Orange.classification import LogisticRegressionLearner, RandomForestLearner
from Orange.data import Table
from sklearn.ensemble import RandomForestClassifier

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.orange.door.door import unguarded
from tests.causes import planted
from tests.made_up import loans

from . import uncut
from .catboost_peer import catboost
from .common import Report, Tables, clocked, encoded, folds, main
from .halves import summarize

#: The most rows of a small table, and its folds.
MOST_ROWS, FOLDS = 900, 3
#: On these, default CatBoost takes from two to ten minutes a fit.
TOO_SLOW = ("connect-4", "splice")
#: The most columns and classes of a small table that it gets, for the same reason.
FEW_COLUMNS, FEW_CLASSES = 40, 4
SEEDS = 20


def _ours(train: Table, test: Table) -> tuple[np.ndarray, float]:
    model, seconds = clocked(rs.ReductEnsembleLearner(n_jobs=1), train)
    return model(test, model.Probs if train.domain.has_discrete_class else model.Value), seconds


def _log_loss(test: Table, probabilities: np.ndarray) -> float:
    if not test.domain.has_discrete_class:
        return np.nan
    own = probabilities[np.arange(len(test)), test.Y.astype(int)]
    return float(-np.log(own.clip(1e-9)).mean())


def _warm_up() -> None:
    _ours(Table("heart_disease"), Table("heart_disease"))


def large(tables: Tables) -> None:
    """Points are AUC, accuracy or R squared. Times are seconds of processor time."""
    columns = {"CatBoost": ".2f", "Ensemble": ".2f", "Lead": "+.2f", "Log loss, less": "+.4f"}
    columns |= {"CatBoost's time": ".1f", "Ensemble's time": ".1f", "Ratio of times": ".2f"}
    report = Report("Table", columns)
    halves = []
    _warm_up()
    for name, half, train, test in uncut.cases(tables):
        if name in TOO_SLOW:
            continue
        theirs, their_time = uncut.kept(f"catboost-{name}", partial(catboost, train, test))
        ours, our_time = _ours(train, test)
        scores = [uncut.score(test, theirs), uncut.score(test, ours)]
        gaps = [scores[1] - scores[0], _log_loss(test, ours) - _log_loss(test, theirs)]
        report.add(name, [*scores, *gaps, their_time, our_time, our_time / their_time])
        halves.append(half)
    summarize(report, halves)


def _forest(train: Table, test: Table) -> np.ndarray:
    known, new = encoded(train, test, None)
    model = RandomForestClassifier(random_state=0).fit(known, train.Y)
    probabilities = np.zeros((len(test), len(train.domain.class_var.values)))
    probabilities[:, model.classes_.astype(int)] = model.predict_proba(new)
    return probabilities


def _small_scores(test: Table, probabilities: np.ndarray) -> list[float]:
    """Return accuracy and Brier's score, in points."""
    misses = probabilities - (test.Y[:, None] == np.arange(probabilities.shape[1]))
    accuracy = np.mean(probabilities.argmax(axis=1) == test.Y)
    return [100 * accuracy, 100 * (misses**2).sum(axis=1).mean()]


def _suits_catboost(table: Table) -> bool:
    domain = table.domain
    return len(domain.attributes) <= FEW_COLUMNS and len(domain.class_var.values) <= FEW_CLASSES


def small(half: slice, tables: Tables) -> None:
    columns = dict.fromkeys(("Forest", "CatBoost", "Learned"), ".1f")
    columns |= dict.fromkeys(
        ("Over the forest", "Over CatBoost", "Brier, less the forest's"), "+.1f"
    )
    report = Report("Table", columns | {"Time": ".1f"})
    _warm_up()
    for name in tables.names(Tables(tables.folder).names()[half]):
        table = tables.load(name, MOST_ROWS)
        by_fold = []
        for fold, (train, test) in enumerate(folds(table, FOLDS)):
            trees = uncut.kept(f"forest-{name}-small-{fold}", partial(_forest, train, test))
            boosted = [np.nan, np.nan]
            if _suits_catboost(table):
                kept = uncut.kept(f"catboost-{name}-small-{fold}", partial(catboost, train, test))
                boosted = _small_scores(test, kept[0])
            ours, seconds = _ours(train, test)
            by_fold.append(
                [*_small_scores(test, trees), boosted[0], *_small_scores(test, ours), seconds]
            )
        forest, forest_brier, peer, own, own_brier, seconds = np.mean(by_fold, axis=0)
        gaps = own - forest, own - peer, own_brier - forest_brier
        report.add(name, [forest, peer, own, *gaps, seconds])
    report.summarize("Mean", np.nanmean)
    report.summarize("Median", np.nanmedian)


def reasons(_: Tables) -> None:
    """On made-up tables in which each positive row has one cause. `x0` is fixed."""
    shares = ("First reason is the cause, %", "Lowest seed, %", "Turned, %", "None found, %")
    report = Report("Model", dict.fromkeys(shares, ".1f") | {"Faulty changes": ".0f"})
    learners = {
        "Scorecard": rs.ScorecardLearner(),
        "Logistic regression": LogisticRegressionLearner(),
        "Random forest": RandomForestLearner(random_state=0),
    }
    for name, learner in learners.items():
        found = np.array([_explained(learner, seed) for seed in range(SEEDS)])
        right, turned, none, _ = 100 * found.mean(axis=0)
        report.add(name, [right, 100 * found[:, 0].min(), turned, none, found[:, 3].sum()])


def _explained(learner: Any, seed: int) -> list[float]:
    model = learner(planted(seed)[0])
    new, causes = planted(seed + SEEDS, 300)
    rows = new[causes >= 0]
    named = [reason.split(" ")[0] for reason in rs.explain(rows, model).get_column("Reason 1")]
    is_right = np.array(named) == [f"x{cause}" for cause in causes[causes >= 0]]
    changed = rs.what_if(rows, model, fixed=["x0"])
    is_none = np.array([text.startswith("None") for text in changed.get_column("Change")])
    # Rows from which every telling value was changed away would not pass the door.
    is_turned = unguarded(model)(changed) != model(rows)
    is_faulty = (is_none == is_turned) | (changed.X[:, 0] != rows.X[:, 0])
    return [is_right.mean(), is_turned.mean(), is_none.mean(), is_faulty.sum()]


def speed(_: Tables) -> None:
    """Seconds of processor time for 100,000 rows of 30 columns."""
    train = loans(np.random.default_rng(0), 5_000)[0]
    new = loans(np.random.default_rng(1), 100_000)[0]
    scorecard = rs.ScorecardLearner()(train)
    rs.explain(train, scorecard)
    report = Report("Work", {"Seconds": ".2f"})
    report.add("Reasons of a scorecard", [clocked(rs.explain, new, scorecard)[1]])
    for n_trees in (10, 100):
        forest = RandomForestLearner(n_trees, random_state=0)(train)
        report.add(f"Predictions of a forest of {n_trees} trees", [clocked(forest, new)[1]])


PARTS: dict[str, Callable[[Tables], Any]] = {
    "large": large,
    "others": partial(small, slice(1, None, 2)),
    "tuned": partial(small, slice(0, None, 2)),
    "reasons": reasons,
    "speed": speed,
}

if __name__ == "__main__":
    main(__doc__, PARTS)
