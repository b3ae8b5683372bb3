"""The scorecard against EBM, Orange's Scoring Sheet and logistic regression, on uncut tables."""

import signal
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor
from Orange.base import Model
from Orange.classification import ScoringSheetLearner
from Orange.data import Table
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.preparation.tables import select
from tests.known_effects import DECISIONS, DIRECTIONS, NOISE, PAIR
from tests.known_effects import planted as planted_table

from .common import Report, Tables, clocked, encoded, main
from .halves import summarize
from .uncut import Case, cases, kept, score

#: The seconds of processor time that a peer gets for a table.
EBM_LIMIT = 40
SHEET_LIMIT = 15
#: EBM is not tried on these. They have more cells times classes than any that it finished in time.
TOO_LARGE = "abalone", "musk2", "satimage", "shuttle", "letter", "connect-4"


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

    return Outcome(*kept(f"ebm/{case.name}", lambda: in_time(predict, case.test, EBM_LIMIT)))


def scoring_sheet(case: Case, names: Sequence[str]) -> float:
    """Orange's Scoring Sheet with twice its default lines. It takes two classes only."""
    domain = case.train.domain
    if not domain.has_discrete_class or len(domain.class_var.values) != 2:
        return np.nan

    def predict() -> np.ndarray:
        model = ScoringSheetLearner(num_decision_params=10)(select(case.train, names))
        return model(case.test, Model.Probs)

    key = f"scoring-sheet/{case.name}-{zlib.crc32(repr(names).encode())}"
    return kept(key, lambda: in_time(predict, case.test, SHEET_LIMIT))[0]


def regression(case: Case, names: Sequence[str]) -> float:
    """Logistic regression, or for a number linear regression, on standardized columns."""
    known, new = encoded(case.train, case.test, names)
    if not case.train.domain.has_discrete_class:
        return score(case.test, Ridge().fit(known, case.train.Y).predict(new))
    model = LogisticRegression(max_iter=300).fit(known, case.train.Y.astype(int))
    shares = np.zeros((len(new), len(case.train.domain.class_var.values)))
    shares[:, model.classes_] = model.predict_proba(new)
    return score(case.test, shares)


def scorecard(case: Case, lines: int | None) -> tuple[Any, Outcome]:
    """The time includes the predictions, as the peers' does."""
    wanted = Model.Probs if case.train.domain.has_discrete_class else Model.Value
    model, fitting = clocked(rs.ScorecardLearner(lines=lines), case.train)
    predictions, predicting = clocked(model, case.test, wanted)
    return model, Outcome(score(case.test, predictions), fitting + predicting)


def accurate(tables: Tables) -> None:
    titles = {"Scorecard": ".1f", "EBM": ".1f", "Lead": "+.2f", "Lines": ",.0f", "s": ".2f"}
    report = Report("Table", titles | {"EBM s": ".1f", "Share of its time": ".3f"})
    halves = []
    for case in cases(tables):
        model, ours = scorecard(case, None)
        theirs = Outcome(np.nan, np.nan) if case.name in TOO_LARGE else ebm(case)
        points = [ours.points, theirs.points, ours.points - theirs.points]
        times = [ours.seconds, theirs.seconds, ours.seconds / theirs.seconds]
        report.add(case.name, [*points, model.card.n_lines, *times])
        halves.append(case.half)
    summarize(report, halves)


def short(tables: Tables) -> None:
    titles = {"Scorecard": ".1f", "Lines": ".0f", "Columns": ".0f", "s": ".2f"}
    leads = ("Lead on Scoring Sheet", "Lead on logistic regression", "Lead on linear regression")
    report = Report("Table", titles | dict.fromkeys(leads, "+.2f"))
    halves = []
    for case in cases(tables):
        model, ours = scorecard(case, 30)
        names = model.used_columns()
        on_sheet = ours.points - scoring_sheet(case, names)
        lead = ours.points - regression(case, names)
        on_regressions = (lead, np.nan) if case.train.domain.has_discrete_class else (np.nan, lead)
        size = model.card.n_lines, len(names)
        report.add(case.name, [ours.points, *size, ours.seconds, on_sheet, *on_regressions])
        halves.append(case.half)
    summarize(report, halves)


def planted(_: Tables) -> None:
    """Percentages over 20 seeds. Noise is forced into the model, which would else drop it."""
    titles = "Directions", "Threshold", "Threshold on the card", "Pair", "Noise with a direction"
    report = Report("Decision", dict.fromkeys((*titles, "Noise on the card"), ".1f"))
    reducer = rs.PredictiveReducer(keep=(*DIRECTIONS, *PAIR, *NOISE))
    for decision in DECISIONS:
        runs: list[list[Any]] = []
        for seed in range(100, 120):
            table, threshold = planted_table(seed, decision)
            found = reducer.find(table)
            model = rs.ScorecardLearner()(table)
            rate = [v.name for v in model.domain.attributes].index("rate")
            cuts = [
                c for t in model.card.terms for r in t.ranges if r.column == rate for c in r.cuts
            ]
            runs.append(
                [
                    np.mean([found.effects[n].direction == way for n, way in DIRECTIONS.items()]),
                    _is_near(found.effects["rate"].cuts["rate"], threshold),
                    _is_near(cuts, threshold),
                    PAIR in map(set, found.pairs),
                    np.mean([found.effects[name].direction is not None for name in NOISE]),
                    np.isin(NOISE, model.used_columns()).mean(),
                ]
            )
        report.add(decision, 100 * np.mean(runs, axis=0))


def _is_near(cuts: Sequence[float], threshold: float) -> bool:
    """Half a unit of the rate is one row in 44."""
    return any(abs(cut - threshold) <= 0.5 for cut in cuts)


def reasons(_: Tables) -> None:
    """Seconds for 100,000 new rows."""
    train, new = planted_table(0).table, planted_table(1, n=100_000).table
    report = Report("Lines", {"Reasons": ".2f", "A forest's predictions": ".2f"})
    forest = RandomForestClassifier(random_state=0).fit(train.X, train.Y)
    predicting = clocked(forest.predict_proba, new.X)[1]
    for lines in (30, None):
        model = rs.ScorecardLearner(lines=lines)(train)
        report.add(str(lines or "all"), [clocked(rs.explain, new, model)[1], predicting])


if __name__ == "__main__":
    main(__doc__, {part.__name__: part for part in (accurate, short, planted, reasons)})
