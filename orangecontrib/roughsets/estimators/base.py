"""What our estimators have in common: from X and y to a decision system."""

import warnings
from collections.abc import Iterable, Iterator
from inspect import signature
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ..core.data.directions import contradicted
from ..core.data.system import DecisionSystem, decision_system, dense
from ..core.exact.relations.dominance import Dominance
from ..core.exact.relations.granulation import Granulation
from ..core.options.checks import listing
from ..preparation.order import recognised
from ..results.doubts import RoughSetWarning
from . import frames

try:
    from sklearn.utils.validation import validate_data
except ImportError:  # scikit-learn 1.5, which Orange's installers ship
    validate_data = BaseEstimator._validate_data

#: ensure_all_finite where it exists: in scikit-learn 1.6 and 1.7 force_all_finite warns.
_FINITE = min(name for name in signature(check_array).parameters if name.endswith("_all_finite"))


def warn_caller(sentences: Iterable[str]) -> None:
    """Warn at the line that called `fit`."""
    for sentence in sentences:
        warnings.warn(sentence, RoughSetWarning, stacklevel=3)


def _numbers(y: np.ndarray) -> np.ndarray:
    try:
        return y.astype(float)
    except ValueError:
        raise ValueError("y holds text. Give numbers, or use a classifier.") from None


class RoughEstimator(BaseEstimator):
    """A subclass's `fit` starts with `_system`, and its predictions with `_values`."""

    def _is_number(self, y: np.ndarray) -> bool:
        """Tell whether the decision is a number, and not a class."""
        return False

    def _system(self, X: Any, y: Any, sample_weight: Any) -> tuple[DecisionSystem, np.ndarray]:
        """Return the training rows and the classes, and remember the categories of the columns."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        frames.require_distinct_names(X)
        self._categories = frames.categories_of(X)
        values = self._values(X, reset=True)

        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        is_number = self._is_number(y)
        if not is_number:
            check_classification_targets(y)
        elif len(y) == 1:
            raise ValueError("There is only 1 sample. Give more rows.")
        else:
            y = _numbers(y)
        classes, labels = np.unique(y, return_inverse=True)

        if isinstance(sample_weight, Real):
            sample_weight = np.full(len(labels), sample_weight)
        if sample_weight is not None:
            sample_weight = column_or_1d(sample_weight)
        check_consistent_length(values, labels, sample_weight)

        columns = range(values.shape[1])
        system = decision_system(
            values,
            (y if is_number else labels).astype(float),
            levels=[len(self._categories.get(i, ())) for i in columns],
            names=list(getattr(self, "feature_names_in_", [f"x{i}" for i in columns])),
            classes=None if is_number else list(map(str, classes)),
            weights=sample_weight,
        )
        return system, classes

    def _out_of_order(self, system: DecisionSystem, order: Granulation | None) -> Iterator[str]:
        """Name the columns of an order whose words are a known scale, but not in its order.

        Raise if the data contradict most directions, since y then runs the other way.
        """
        if not isinstance(order, Dominance):
            return
        directions = order._among(system.names)._directions(system)
        directed = np.flatnonzero(directions)
        y = system.labels if system.numbers is None else system.numbers
        against = contradicted(system.values[:, directed], directions[directed].tolist(), y)
        if against:
            raise ValueError(
                f"The data contradict the directions of {listing(system.named(directed[against]))}"
                ", if a higher y is the better one. Number y from its worst to its best value, or "
                "swap gain and cost."
            )
        ordered = [("y", system.classes)] if system.classes else []
        for position, categories in self._categories.items():
            if system.names[position] in (*order.gain, *order.cost):
                ordered.append((system.names[position], tuple(map(str, categories))))
        for name, values in ordered:
            known = recognised(values)
            if known and values != known:
                yield (
                    f"The values of '{name}' are taken in the order {listing(values)}, not "
                    f"{listing(known)}. Replace them by numbers in the right order."
                )

    def _values(self, X: Any, reset: bool) -> np.ndarray:
        is_frame = isinstance(X, pd.DataFrame)
        if self._categories and not is_frame:
            raise ValueError("This was fitted on a data frame with categories. Pass such a frame.")
        if self._categories or not frames.is_numeric(X):
            X = frames.as_numbers(X, self._categories)
        options = {"accept_sparse": "csr", "dtype": np.float64, _FINITE: "allow-nan"}
        return dense(validate_data(self, X, reset=reset, **options))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags

    def _more_tags(self) -> dict[str, Any]:
        """The same tags, for scikit-learn 1.5."""
        return {"allow_nan": True, "requires_y": True}
