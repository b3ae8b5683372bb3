"""LightGBM, as the judge of a set of columns and as the selector to beat."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from Orange.data import Table

from . import uncut
from .common import folds


def fit(table: Table, columns: Sequence[int]) -> Any:
    """Fit LightGBM with its defaults, on one core.

    Its defaults diverge under a class of a few rows, so many classes get a ridge of 1.
    """
    import lightgbm

    model = lightgbm.LGBMRegressor()
    if table.domain.has_discrete_class:
        model = lightgbm.LGBMClassifier(reg_lambda=float(len(np.unique(table.Y)) > 2))
    model.set_params(n_jobs=1, verbose=-1, importance_type="gain")
    categorical = [i for i, column in enumerate(columns) if table.domain[int(column)].is_discrete]
    return model.fit(table.X[:, columns], table.Y, categorical_feature=categorical)


def score(model: Any, test: Table, columns: Sequence[int]) -> float:
    if not test.domain.has_discrete_class:
        return uncut.score(test, model.predict(test.X[:, columns]))
    probabilities = np.zeros((len(test), len(test.domain.class_var.values)))
    probabilities[:, model.classes_.astype(int)] = model.predict_proba(test.X[:, columns])
    return uncut.score(test, probabilities)


def judge(case: uncut.Case, columns: Sequence[int]) -> float:
    """Return the points of LightGBM on some columns."""
    columns = sorted(map(int, columns))
    key = f"judged-{case.name}-{sum(1 << column for column in columns):x}"
    return float(uncut.kept(key, lambda: score(fit(case.train, columns), case.test, columns)))


def _eliminate(table: Table) -> Iterator[tuple[list[int], Any]]:
    """Yield the columns left and their model. Each round drops the fifth of least gain."""
    left = list(range(table.X.shape[1]))
    while left:
        model = fit(table, left)
        yield left, model
        by_gain = np.argsort(-model.feature_importances_, kind="stable")
        left = [left[i] for i in by_gain[: int(0.8 * len(left))]]


def elimination_order(table: Table) -> list[int]:
    order: list[int] = []
    for left, model in _eliminate(table):
        order[: len(left)] = [left[i] for i in np.argsort(-model.feature_importances_)]
    return order


def elimination_fold(table: Table) -> list[float]:
    """Return one of the three folds' scores by size. The others would take as long."""
    train, test = folds(table, 3)[0]
    return [score(model, test, left) for left, model in _eliminate(train)]
