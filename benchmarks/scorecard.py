"""The scorecard against EBM, Orange's Scoring Sheet and logistic regression, on uncut tables."""

import signal
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor
from Orange.data import Table

from .common import Report, Tables, clocked, main
from .uncut import Case, cases, kept, score

#: A peer gets so many seconds of processor time for a table.
TIME_LIMIT = 40


class Outcome(NamedTuple):
    """Both are NaN if the time ran out."""

    points: float
    seconds: float


class OutOfTime(BaseException):
    """No `Exception`, which a peer might catch."""


def _stop(*_: Any) -> None:
    raise OutOfTime


def in_time(predict: Callable[[], np.ndarray], test: Table, limit: float) -> tuple[float, float]:
    """Return the points and the seconds of a peer, or NaN twice if it takes longer."""
    signal.signal(signal.SIGPROF, _stop)
    signal.setitimer(signal.ITIMER_PROF, limit)
    try:
        predictions, seconds = clocked(predict)
    except OutOfTime:
        return np.nan, np.nan
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return score(test, predictions), seconds


def ebm(case: Case) -> Outcome:
    """InterpretML's explainable boosting machine, with its defaults but two bags and one core."""
    domain = case.train.domain
    types = ["nominal" if column.is_discrete else "continuous" for column in domain.attributes]
    settings = {"feature_types": types, "outer_bags": 2, "n_jobs": 1, "random_state": 0}

    def predict() -> np.ndarray:
        if not domain.has_discrete_class:
            model = ExplainableBoostingRegressor(**settings).fit(case.train.X, case.train.Y)
            return model.predict(case.test.X)
        model = ExplainableBoostingClassifier(**settings)
        model.fit(case.train.X, case.train.Y.astype(int))
        shares = np.zeros((len(case.test), len(domain.class_var.values)))
        shares[:, model.classes_] = model.predict_proba(case.test.X)
        return shares

    return Outcome(*kept(f"ebm/{case.name}", lambda: in_time(predict, case.test, TIME_LIMIT)))


def peers(tables: Tables) -> None:
    report = Report("Table", {"EBM": ".1f", "s": ".1f"})
    for case in cases(tables):
        report.add(case.name, ebm(case))


if __name__ == "__main__":
    main(__doc__, {"peers": peers})
