"""Default CatBoost on one thread, with the categories declared."""

from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from Orange.data import Table

from .common import clocked


def frame(table: Table) -> pd.DataFrame:
    columns = {}
    for index, variable in enumerate(table.domain.attributes):
        cells = table.X[:, index]
        if variable.is_discrete:
            cells = np.nan_to_num(cells, nan=-1).astype(int)
        columns[index] = cells
    return pd.DataFrame(columns)


def catboost(train: Table, test: Table, **fitting: Any) -> tuple[np.ndarray, float]:
    """Return the predictions, and the seconds of processor time that fitting took."""
    domain = train.domain
    kind = CatBoostClassifier if domain.has_discrete_class else CatBoostRegressor
    categories = [index for index, column in enumerate(domain.attributes) if column.is_discrete]
    model = kind(thread_count=1, verbose=False, allow_writing_files=False, cat_features=categories)
    known = frame(train)
    seconds = clocked(lambda: model.fit(known, train.Y, **fitting))[1]
    if not domain.has_discrete_class:
        return model.predict(frame(test), thread_count=1), seconds
    probabilities = np.zeros((len(test), len(domain.class_var.values)))
    seen = np.asarray(model.classes_).astype(int)
    probabilities[:, seen] = model.predict_proba(frame(test), thread_count=1)
    return probabilities, seconds
