"""Tables with their dates and text, through files, against skrub with LightGBM.

Of at most 9,000 rows a random third is held out, and scored by AUC or R². Constants were chosen on
`TUNING` only.
"""

import gzip
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from Orange.base import Model
from Orange.data import Table
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import train_test_split

from orangecontrib import roughsets as rs
from tests.tickets import comments, tickets

from .common import Report, Tables, clocked, main

TUNING = ("artworks", "bike-rentals", "food-reviews", "polls", "salaries")
MOST_ROWS = 9_000
LEARNERS = {
    "Ensemble": rs.ReductEnsembleLearner(),
    "Most accurate card": rs.ScorecardLearner(lines=None),
    "Default card": rs.ScorecardLearner(),
}


def frames(tables: Tables) -> Iterator[tuple[str, pd.DataFrame]]:
    for file in sorted((tables.folder / "raw").glob("*.csv.gz")):
        name = file.name.removesuffix(".csv.gz")
        if tables.wants(name):
            with gzip.open(file) as stream:
                yield name, pd.read_csv(stream, dtype=str, keep_default_na=False)


def through_file(frame: pd.DataFrame, read: Callable[[Path], Any]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder) / "rows.csv", index=False)
        return read(file)


def score(truth: pd.Series, predicted: np.ndarray) -> float:
    """`predicted` is the number, or the chance of the class that sorts last."""
    if truth.nunique() == 2:
        return float(100 * roc_auc_score(truth == truth.max(), predicted))
    return float(100 * r2_score(truth.astype(float), predicted))


def peer(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    import lightgbm
    from skrub import DatetimeEncoder, TableVectorizer

    known, new = (through_file(frame, pd.read_csv) for frame in (train, test))
    truth = known.pop(known.columns[-1])
    has_classes = truth.nunique() == 2
    dates = DatetimeEncoder(add_weekday=True, add_day_of_year=True)
    vectorizer = TableVectorizer(datetime=dates)
    x = vectorizer.fit_transform(known).to_numpy()
    y = truth == truth.max() if has_classes else truth
    x, x_stop, y, y_stop = train_test_split(x, y, test_size=0.15, random_state=0)
    kind = lightgbm.LGBMClassifier if has_classes else lightgbm.LGBMRegressor
    model = kind(n_estimators=2000, learning_rate=0.05, verbose=-1, random_state=0)
    stopping = lightgbm.early_stopping(50, verbose=False)
    model.fit(x, y, eval_set=[(x_stop, y_stop)], callbacks=[stopping])
    x_new = vectorizer.transform(new[known.columns]).to_numpy()
    return np.asarray(model.predict_proba(x_new)[:, 1] if has_classes else model.predict(x_new))


def predicted_by(model: Model, rows: Table) -> np.ndarray:
    decision = model.domain.class_var
    if decision.is_continuous:
        return np.asarray(model(rows))
    return np.asarray(model(rows, Model.Probs)[:, decision.values.index(max(decision.values))])


def compared(report: Report, name: str, train: pd.DataFrame, test: pd.DataFrame) -> None:
    truth = test[test.columns[-1]]
    theirs, their_seconds = clocked(peer, train, test)
    numeric = [truth.name] if truth.nunique() > 2 else []
    data = rs.decision_table(through_file(train, rs.read_table), numeric=numeric)
    rows = through_file(test.assign(**{truth.name: ""}), rs.read_table)
    ours = [score(truth, predicted_by(learner(data), rows)) for learner in LEARNERS.values()]
    seconds = clocked(rs.PredictiveReducer().find, data)[1]
    base = score(truth, theirs)
    report.add(name, [base, *(own - base for own in ours), seconds / their_seconds])


def _report() -> Report:
    leads = {f"{name}, lead": "+.1f" for name in LEARNERS}
    return Report("Table", {"skrub": ".1f", **leads, "Prediction's time over skrub's": ".2f"})


def accuracy(tables: Tables) -> None:
    report = _report()
    is_tuning = []
    for name, frame in frames(tables):
        is_tuning.append(name in TUNING)
        frame = frame[frame[frame.columns[-1]] != ""]
        frame = frame.sample(min(len(frame), MOST_ROWS), random_state=0)
        train, test = train_test_split(frame, test_size=1 / 3, random_state=0)
        compared(report, name + " (tuning)" * (name in TUNING), train, test)
    report.summarize()
    report.summarize("Median", np.median)
    for half, rows in (("tuning", np.array(is_tuning)), ("unseen", ~np.array(is_tuning))):
        if rows.any():
            report.summarize(f"Mean, {half} half", partial(_over, np.mean, rows))
            report.summarize(f"Median, {half} half", partial(_over, np.median, rows))


def _over(summary: Callable[..., Any], rows: np.ndarray, figures: np.ndarray, axis: int) -> Any:
    return summary(figures[rows], axis=axis)


def later(tables: Tables) -> None:
    """The last third of the rows is held out."""
    for name, frame in frames(tables):
        if name == "bike-rentals":
            frame = frame.sample(MOST_ROWS, random_state=0).sort_index()
            compared(_report(), name, frame[: 2 * MOST_ROWS // 3], frame[2 * MOST_ROWS // 3 :])


def large(_tables: Tables) -> None:
    """Prediction on comments of 50 words."""
    report = Report("Comments", {"Seconds": ".1f", "MB": ".0f"})
    for n_rows in (10_000, 100_000):
        data = rs.decision_table(through_file(comments(n_rows), rs.read_table))
        seconds = clocked(rs.PredictiveReducer().find, data)[1]
        tracemalloc.start()
        rs.PredictiveReducer().find(data)
        report.add(f"{n_rows:,}", [seconds, tracemalloc.get_traced_memory()[1] / 1e6])
        tracemalloc.stop()


def noise(_tables: Tables) -> None:
    """Tickets whose decision is shuffled, with and without their dates and text."""
    report = Report("Columns", {"Prediction passes, %": ".1f", "The check passes, %": ".1f"})
    for made in (False, True):
        passed = []
        for seed in range(60):
            frame = tickets(600, seed)
            frame["escalated"] = frame["escalated"].sample(frac=1, random_state=seed).to_numpy()
            data = rs.decision_table(through_file(frame, rs.read_table), made=made)
            holds = rs.check_reduct(data).predicts if seed < 20 else np.nan
            passed.append([bool(rs.PredictiveReducer().find(data).predicts), holds or 0])
        report.add("With made ones" if made else "Without", 100 * np.nanmean(passed, axis=0))


if __name__ == "__main__":
    main(__doc__, {"accuracy": accuracy, "later": later, "large": large, "noise": noise})
