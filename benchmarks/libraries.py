"""Prediction with a library in place of each part that is written here, and with other judges.

Each table is split once. The kept columns are scored on the held-out rows by scikit-learn's models.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import xgboost
from scipy.optimize import minimize
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.predictive.boosted import fold, trees
from orangecontrib.roughsets.core.predictive.soft import judges, neighbors
from tests.made_up import table_of

from .common import Report, Tables, folds, main

RUNS = 4
SMALL = "dermatology ionosphere libras-movement musk1 sonar soybean-large vehicle wdbc colon"
LARGE = "madelon chess-kr-vs-kp spambase satimage magic splice letter"


def scipy_descent(objective: Callable[..., Any], point: np.ndarray, steps: int) -> np.ndarray:
    options = {"maxiter": steps, "ftol": 1e-4}
    return np.asarray(minimize(objective, point, jac=True, method="L-BFGS-B", options=options).x)


def library_forest(fit: Any, new: Any) -> np.ndarray:
    known = fit.cases
    tries = min(len(fit.parts), int(2 * len(fit.parts) ** 0.5))
    forest = ExtraTreesRegressor(40, max_features=tries, min_samples_split=4, random_state=0)
    forest.fit(known.cells[:, fit.parts], known.decision.vectors, known.decision.weights)
    return np.asarray(forest.predict(new.cells[:, fit.parts]).reshape(len(new), -1))


def library_boost(train: trees.BinnedRows, held: trees.BinnedRows, *_: Any) -> list[Any]:
    """xgboost from the additive model's scores, with the same rate, depth and early stopping."""
    known, new = (
        xgboost.DMatrix(rows.bins, rows.decision.slots, base_margin=rows.scores, nthread=1)
        for rows in (train, held)
    )
    width = train.scores.shape[1]
    settings = {"eta": 0.3, "max_depth": 6, "subsample": 0.5, "nthread": 1, "tree_method": "hist"}
    if width == 1:
        settings |= {"objective": "binary:logistic"}
    else:
        settings |= {"objective": "multi:softprob", "num_class": width}
    booster = xgboost.train(
        settings, known, 50, evals=[(new, "held")], early_stopping_rounds=6, verbose_eval=False
    )
    booster = booster[: booster.best_iteration + 1]
    held.scores[:] = booster.predict(new, output_margin=True).reshape(held.scores.shape)
    return [booster]


def library_swaps(
    boosters: list[Any], bins: np.ndarray, others: np.ndarray, changes: np.ndarray
) -> None:
    for booster in boosters:
        predict = partial(booster.inplace_predict, predict_type="margin")
        before = predict(bins)
        for column in (int(name[1:]) for name in booster.get_score()):
            swapped = bins.copy()
            swapped[:, column] = others[:, column]
            changes[column] += (predict(swapped) - before).reshape(len(bins), -1)


Variant = Callable[[], AbstractContextManager[Any]]
_JUDGES = "orangecontrib.roughsets.core.predictive.soft.eliminator.JUDGES"
SOFT_VARIANTS: dict[str, Variant] = {
    "ours": nullcontext,
    "no extra trees": partial(patch, _JUDGES, judges.JUDGES[1:]),
    "scikit-learn's trees": partial(patch, _JUDGES, [library_forest, *judges.JUDGES[1:]]),
    "SciPy's L-BFGS": partial(patch.object, neighbors, "descend", scipy_descent),
}
BOOSTED_VARIANTS: dict[str, Variant] = {
    "ours": nullcontext,
    "xgboost": partial(patch.multiple, fold, boost=library_boost, add_swap_changes=library_swaps),
    "no nominees": partial(patch.object, fold, "nominated", lambda *_: []),
}


def accuracy(train: Any, test: Any, names: Sequence[str]) -> float:
    columns = [train.domain.index(name) for name in names]
    models = [ExtraTreesClassifier(60, random_state=0), *[SVC()] * (len(train) < 1_000)]
    fitted = (
        make_pipeline(SimpleImputer(), StandardScaler(), model).fit(train.X[:, columns], train.Y)
        for model in models
    )
    return 100 * float(np.mean([model.score(test.X[:, columns], test.Y) for model in fitted]))


def compare(names: str, variants: Mapping[str, Variant], tables: Tables) -> None:
    titles = [f"{variant}: {what}" for variant in variants for what in ("%", "kept", "CPU s")]
    report = Report("Table", dict.fromkeys(titles, ".1f"))
    reducer = rs.PredictiveReducer(n_jobs=1)
    for warm_up in "sonar", "segment":
        reducer.find(tables.load(warm_up))
    for name in filter(tables.wants, names.split()):
        train, test = next(iter(folds(tables.load(name), 3)))
        figures = []
        for variant in variants.values():
            began = time.process_time()
            with variant():
                kept = reducer.find(train).names
            seconds = time.process_time() - began
            figures += [accuracy(train, test, kept), len(kept), seconds]
        report.add(name, figures)
    report.summarize()
    report.summarize("Median", np.median)


def triples(_tables: Tables) -> None:
    """Count the runs that find three columns of 30 which decide only together."""
    report = Report("Trees", {"Found": "g", "Runs": "g"})
    for name, variant in BOOSTED_VARIANTS.items():
        found = 0
        for random in map(np.random.default_rng, range(RUNS)):
            x = random.normal(size=(3000, 30))
            table = table_of(x, (x[:, :3].prod(axis=1) > 0) ^ (random.random(3000) < 0.05))
            with variant():
                found += set(rs.PredictiveReducer().find(table).names) == {"x0", "x1", "x2"}
        report.add(name, [found, RUNS])


PARTS: dict[str, Callable[[Tables], None]] = {
    "small": partial(compare, SMALL, SOFT_VARIANTS),
    "large": partial(compare, LARGE, BOOSTED_VARIANTS),
    "triples": triples,
}

if __name__ == "__main__":
    main(__doc__, PARTS)
