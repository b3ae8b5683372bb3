"""From the columns of a data frame to numbers."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from ..core.options import checks

#: What pandas calls the contents of columns that hold moments, and lengths of time.
_MOMENTS = {"datetime64", "datetime", "date", "period"}
_DURATIONS = {"timedelta64", "timedelta"}
#: And of those whose objects are numbers that need not be whole.
_REALS = {"floating", "mixed-integer-float", "decimal"}


def require_distinct_names(X: Any) -> None:
    counts = Counter(getattr(X, "columns", ()))
    repeated = [name for name, count in counts.items() if count > 1]
    if repeated:
        raise ValueError(
            f"Several columns are called {checks.listing(repeated)}. Give each its own name."
        )


def is_numeric(X: Any) -> bool:
    """Tell whether scikit-learn can read this as it is."""
    return not isinstance(X, pd.DataFrame) or all(dtype.kind in "iuf" for dtype in X.dtypes)


def categories_of(X: Any) -> dict[int, pd.Index]:
    """Return, by position, the values of each column that holds neither numbers nor times."""
    if is_numeric(X):
        return {}
    return {
        position: column.astype("category").cat.categories
        for position, (_, column) in enumerate(X.items())
        if column.dtype.kind not in "iuf" and not (_holds_times(column) or _holds_fractions(column))
    }


def moments_in(X: Any) -> list[int]:
    """Return the positions of the columns that hold dates."""
    if is_numeric(X):
        return []
    contents = [pd.api.types.infer_dtype(column) for _, column in X.items()]
    return [position for position, content in enumerate(contents) if content in _MOMENTS]


def as_numbers(frame: pd.DataFrame, categories: dict[int, pd.Index]) -> pd.DataFrame:
    """Return a copy with codes for categories and seconds for times. A missing cell is NaN."""
    numbers = frame.copy()
    for position, (_, column) in enumerate(frame.items()):
        if position in categories:
            numbers.isetitem(position, _codes(column, categories[position]))
        elif _holds_times(column):
            numbers.isetitem(position, _seconds(column))
        elif pd.api.types.infer_dtype(column) in _REALS:
            numbers.isetitem(position, _reals(column))
    return numbers


def group_numbers(groups: np.ndarray) -> np.ndarray:
    """Number the groups from 0. A row without a group is on its own, as in Orange's tables."""
    codes, names = pd.factorize(groups, sort=True)
    missing = codes < 0
    codes[missing] = len(names) + np.arange(missing.sum())
    if codes.max() == 0:
        raise ValueError(
            f"All rows are in one group, '{names[0]}', so none can be held out. "
            "Give at least two groups, or leave groups out."
        )
    return np.asarray(codes)


def _codes(column: pd.Series, categories: pd.Index) -> np.ndarray:
    """A value that training did not have gets the next number."""
    codes = categories.get_indexer(column.astype(object))
    codes[codes < 0] = len(categories)
    return np.where(column.isna(), np.nan, codes)


def _holds_times(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in _MOMENTS | _DURATIONS


def _holds_fractions(column: pd.Series) -> bool:
    """A database's decimals come as objects. Whole ones may be codes, and stay categories."""
    return pd.api.types.infer_dtype(column) in _REALS and bool((_reals(column) % 1 > 0).any())


def _reals(column: pd.Series) -> np.ndarray:
    return np.asarray(column.to_numpy(float, na_value=np.nan))


def _seconds(column: pd.Series) -> np.ndarray:
    contents = pd.api.types.infer_dtype(column)
    if contents == "period":
        column = pd.Series(pd.PeriodIndex(column).to_timestamp())
    if contents in _MOMENTS:
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    return np.asarray(pd.to_timedelta(column).dt.total_seconds())
