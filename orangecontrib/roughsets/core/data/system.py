"""A decision table as checked arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import scipy.sparse

from ...stored import stored
from ..options.checks import listing
from ..runtime.lazy import lazy
from .special_codes import SpecialCodes

MAX_CLASSES = 1_000
MAX_DENSE_CELLS = 250_000_000


class UnfitTargetError(ValueError):
    """A fault that widgets offer to mend. They show its sentence without the remedy for scripts."""

    def __str__(self) -> str:
        return f"{self.args[0]} In a script, call decision_table()."


class NeedsClassesError(UnfitTargetError):
    """The decision is a number."""


@stored("decision system", version=2)
@dataclass(frozen=True, eq=False)
class DecisionSystem:
    """The rows that take part: those with a known decision and a positive weight."""

    values: np.ndarray  #: rows x attributes; category numbers or measurements, NaN if missing
    levels: np.ndarray  #: per attribute, its number of categories; 0 for a numeric one
    names: tuple[str, ...]
    labels: np.ndarray  #: per row, an index into `classes`
    weights: np.ndarray
    classes: tuple[str, ...]  #: only those that have rows
    class_ids: np.ndarray  #: per class, its number among the caller's classes
    row_ids: np.ndarray  #: per row, its number among the caller's rows
    #: A numeric decision. There are then no `classes`, and `labels` are its quartiles.
    numbers: np.ndarray | None = None
    groups: np.ndarray | None = None  #: per row, its group, numbered from 0
    times: np.ndarray | None = None  #: per row, its time; NaN if unknown
    is_reduced: bool = False  #: columns were dropped, so equal rows may have differed
    #: By the name of a numeric attribute, its values that are no amounts, such as -999.
    codes_by_name: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    #: A row's decision is settled this long after its time. Until then no model can learn from it.
    horizon: float = 0.0
    #: The categorical attributes whose values follow each other round a circle, as hours do.
    cycles: tuple[str, ...] = ()

    @lazy
    def special_codes(self) -> SpecialCodes:
        known = self.codes_by_name
        return {i: known[name] for i, name in enumerate(self.names) if name in known}

    @lazy
    def class_weights(self) -> np.ndarray:
        return np.bincount(self.labels, self.weights, len(self.classes))

    def require_classes(self, who: str) -> None:
        if self.numbers is not None:
            raise NeedsClassesError(
                f"The target is numeric, but {who} needs classes. Cut it into ranges."
            )

    def columns(self, names: Iterable[str]) -> tuple[int, ...]:
        """Return the positions of the named attributes."""
        names = tuple(names)
        position = {name: i for i, name in enumerate(self.names)} if names else {}
        unknown = [name for name in names if name not in position]
        if unknown:
            raise ValueError(
                f"The table has no attribute {listing(unknown)}. "
                f"Its attributes are {listing(self.names)}."
            )
        return tuple(position[name] for name in names)

    def named(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.names[column] for column in columns)

    def label(self, name: str) -> int:
        """Return the index of the named class."""
        if name not in self.classes:
            raise ValueError(f"No row has the class '{name}'. Choose from {listing(self.classes)}.")
        return self.classes.index(name)

    def subset(self, rows: np.ndarray) -> "DecisionSystem":
        """Return some of the rows, which must include every class."""
        per_row = "values", "labels", "weights", "row_ids", "numbers", "groups", "times"
        arrays = {name: getattr(self, name) for name in per_row}
        taken = {name: array[rows] for name, array in arrays.items() if array is not None}
        return replace(self, **taken)

    def restrict(self, columns: Sequence[int]) -> "DecisionSystem":
        """Return some of the attributes."""
        taken = list(columns)
        return replace(
            self,
            values=self.values[:, taken],
            levels=self.levels[taken],
            names=self.named(taken),
            is_reduced=self.is_reduced or len(taken) < len(self.names),
        )


def dense(values: Any) -> np.ndarray:
    """Return a dense or sparse matrix as dense doubles, unless that takes too much memory."""
    if scipy.sparse.issparse(values):
        require_dense_room(*values.shape)
        values = values.toarray()
    return np.asarray(values, dtype=np.float64)


def require_dense_room(rows: int, columns: int) -> None:
    if rows * columns > MAX_DENSE_CELLS:
        raise ValueError(
            f"This sparse table has {rows:,} rows and {columns:,} columns, more than the limit "
            f"of {MAX_DENSE_CELLS:,} cells. Sample the rows or remove the rarest columns first."
        )


def require_rows(count: int) -> None:
    if count == 0:
        raise ValueError("The table has no rows. Check the file or the filter that it comes from.")


def require_valid(values: np.ndarray, levels: np.ndarray, names: Sequence[str]) -> None:
    """Refuse what kernels could not index by or measure. A code past the last counts as missing."""
    if not levels.all() and np.isinf(values).any():
        infinite = np.flatnonzero(np.isinf(values).any(axis=0))
        raise ValueError(
            f"There are infinite values in {listing(names[i] for i in infinite)}. "
            "Replace them by numbers or by missing cells, or leave those columns out."
        )
    codes = values if levels.all() else values[:, levels > 0]
    if np.fmin.reduce(codes, axis=None, initial=0) < 0:
        negative = np.flatnonzero((values < 0).any(axis=0) & (levels > 0))
        raise ValueError(
            f"There are negative category codes in {listing(names[i] for i in negative)}. "
            "Number the categories from 0, and use NaN for a missing cell."
        )


def decision_system(
    values: Any,
    decision: np.ndarray,
    *,
    levels: Sequence[int],
    names: Sequence[str],
    classes: Sequence[str] | None,
    weights: np.ndarray | None = None,
) -> DecisionSystem:
    """Check a table. `decision` holds numbers, or indices into `classes`; NaN if unknown."""
    require_rows(len(decision))
    if len(names) == 0:
        raise ValueError(
            "The table has no attributes. Make at least one column a feature, "
            "for example in Decision Table or Select Columns."
        )
    weights = np.ones(len(decision)) if weights is None else np.array(weights, dtype=np.float64)
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("Some row weights are negative or missing. Give weights of 0 or more.")
    heaviest = weights.max()
    if heaviest and not 1e-150 < heaviest * len(weights) < 1e150:
        raise ValueError(  # products of two sums of weights must fit into a number
            f"The greatest row weight is {heaviest:g}, which is too far from 1 to compute with. "
            "Divide all weights by it."
        )
    row_ids = np.flatnonzero(~np.isnan(decision) & (weights > 0))
    everyone = len(row_ids) == len(decision)
    decision = decision if everyone else decision[row_ids]
    decided = _numbers(decision) if classes is None else _classes(decision, classes)
    values = dense(values)
    if not everyone:
        values = values[row_ids]
        weights = weights[row_ids]
    sizes = np.array(levels, dtype=np.int64)
    require_valid(values, sizes, names)
    return DecisionSystem(values, sizes, tuple(names), weights=weights, row_ids=row_ids, **decided)


def _classes(decision: np.ndarray, classes: Sequence[str]) -> dict[str, Any]:
    labels = decision.astype(np.int32)
    if len(labels) and not 0 <= labels.min() <= labels.max() < len(classes):
        raise ValueError("The decision has codes that name no class. Number the classes from 0.")
    present = np.bincount(labels) > 0
    class_ids = np.flatnonzero(present)
    names = tuple(classes[i] for i in class_ids)
    _require_classes(names)
    labels = labels if present.all() else (np.cumsum(present, dtype=np.int32) - 1)[labels]
    return {"labels": labels, "classes": names, "class_ids": class_ids}


def _numbers(decision: np.ndarray) -> dict[str, Any]:
    if not len(decision):
        _require_classes(())
    if np.isinf(decision).any():
        raise ValueError("The decision has infinite values. Replace them by missing cells.")
    if not np.ptp(decision):
        raise ValueError(
            f"The decision is {decision[0]:g} in all rows, so there is nothing to predict. "
            "Choose another decision column."
        )
    quarter = np.quantile(decision, [0.25, 0.5, 0.75]).searchsorted(decision)
    if not quarter.any():  # most rows have the greatest value
        quarter += decision == decision.max()
    labels = (np.cumsum(np.bincount(quarter) > 0, dtype=np.int32) - 1)[quarter]
    return {"labels": labels, "classes": (), "class_ids": np.arange(0), "numbers": decision}


def _require_classes(classes: Sequence[str]) -> None:
    if not classes:
        raise ValueError(
            "No row has a known decision and a weight above zero. Choose another decision column."
        )
    if len(classes) == 1:
        raise ValueError(
            f"All rows belong to one class, '{classes[0]}', so there is nothing to tell apart. "
            "Use rows of at least two classes, or choose another decision column."
        )
    require_class_count(len(classes))


def require_class_count(count: int) -> None:
    if count > MAX_CLASSES:
        raise ValueError(
            f"The decision has {count:,} classes, more than the limit of {MAX_CLASSES:,}. "
            "It is probably an identifier or a measurement: choose another decision column, "
            "or cut it into ranges in Decision Table."
        )
