"""The statistics behind the guesses: does a column predict, and are a key's rows alike?"""

from collections.abc import Sequence

import numpy as np
import pandas
from scipy.stats import rankdata

from ...core.data.system import MAX_CLASSES, decision_system
from ...core.evaluation.out_of_fold import out_of_fold
from ...core.evaluation.splits import holdouts
from ...core.inference.chance import Chance, critical_z
from ...core.inference.dependence import intraclass_correlation, renumbered, sums_by
from ...core.runtime.progress import Progress
from ..columns import Column
from .plan import ColumnPlan

#: A column that matters shows it in this many rows.
_MOST_ROWS = 3_000
_FOLDS = 5
#: The share of true identifiers that may be taken to predict.
_LEVEL = 0.001
#: A column is cut into at most this many ranges, of at least this many rows.
_MOST_RANGES = 10
_RANGE_ROWS = 8
#: More rows of one value say little more about how alike they are.
_MOST_PER_VALUE = 10
#: A category is compared by this many of its values.
_MOST_LEVELS = 12
#: Rows are alike in a column from this intraclass correlation on, if it is three standard errors.
_ALIKE = 0.4


def predicts(plan: ColumnPlan, column: Column, rows: np.ndarray | None = None) -> bool:
    """Tell whether the ranges of a numeric column predict held-out rows beyond chance."""
    rows = np.arange(len(column.cells)) if rows is None else rows
    rows = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]
    numbers = column.numbers()[rows]
    decisions = plan.decisions[:_FOLDS]
    return any(_predicts(numbers, plan, decision, rows) for decision in decisions)


def _predicts(numbers: np.ndarray, plan: ColumnPlan, decision: Column, rows: np.ndarray) -> bool:
    is_number = plan.is_numeric(decision)
    decided = plan.cells(decision)[rows]
    known = np.isfinite(numbers) & np.isfinite(decided)
    n_ranges = min(_MOST_RANGES, known.sum() // _RANGE_ROWS)
    labels = renumbered(decided[known])
    if n_ranges < 2 or not labels.any() or (not is_number and labels.max() >= MAX_CLASSES):
        return False
    system = decision_system(
        numbers[known, None],
        rankdata(labels) if is_number else labels.astype(float),
        levels=[0],
        names=["column"],
        classes=None if is_number else list(map(str, range(labels.max() + 1))),
    )
    ranges = (rankdata(numbers[known]) - 1).astype(int) * n_ranges // known.sum()
    truth = np.eye(labels.max() + 1)[labels] if system.numbers is None else system.numbers[:, None]

    def predict(train: np.ndarray, test: np.ndarray, _: Progress | None) -> np.ndarray:
        """Give each range its mean, as if it also had one row of the overall mean."""
        members = np.r_[ranges[train], np.arange(n_ranges)]
        prior = np.tile(truth[train].mean(axis=0), (n_ranges, 1))
        means = sums_by(members, np.r_[truth[train], prior]) / np.bincount(members)[:, None]
        return np.asarray(means[ranges[test]])

    splits = holdouts(system, _FOLDS, np.random.default_rng(0))
    if not splits:
        return False
    held_out = out_of_fold(splits, predict)
    return Chance(system, held_out).z_score(held_out.predictions) > critical_z(_LEVEL)


class Likeness:
    """In which of some columns the rows with one value of a key are alike."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self._cells = [c.numbers() if c.is_spelt_as_numbers else c.codes() for c in columns]

    def shares(self, key: Column, with_copies: bool = True) -> tuple[int, int]:
        """Return the number of other columns in which they are, and the number of all others.

        Copies of a row are alike whatever the key, so they can be left out.
        """
        others = [i for i, column in enumerate(self.columns) if column is not key]
        keys = key.numbers() if key.is_spelt_as_numbers else key.codes()
        rows = _repeating_rows(keys)
        if not with_copies and others:
            frame = pandas.DataFrame({i: self._cells[i][rows] for i in others})
            rows = rows[~frame.duplicated().to_numpy()]
        n_alike = sum(
            are_alike(self._cells[i][rows], self.columns[i].is_spelt_as_numbers, keys[rows])
            for i in others
        )
        return n_alike, len(others)


def _repeating_rows(keys: np.ndarray) -> np.ndarray:
    """Return a few random rows of each of the first values that repeat."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(keys)))
    rows = rows[keys[rows].argsort(kind="stable")]
    _, starts, counts = np.unique(keys[rows], return_index=True, return_counts=True)
    places = np.arange(len(rows)) - np.repeat(starts, counts)
    return rows[(places < _MOST_PER_VALUE) & np.repeat(counts > 1, counts)][:_MOST_ROWS]


def are_alike(cells: np.ndarray, are_numbers: bool, keys: np.ndarray) -> bool:
    """Rows of one height are alike in weight too, but so are those of the next height.

    Joining neighboring values halves the correlation within a key, and keeps that within a
    measurement. Twice the loss is therefore what the key itself accounts for.
    """
    known = np.isfinite(cells)
    cells, clusters = cells[known], renumbered(keys[known])
    freedom = len(cells) - clusters.max(initial=0) - 1
    if freedom < 1 or clusters.max() < 3 or not np.ptp(cells):
        return False
    values = (
        rankdata(cells) if are_numbers else np.eye(_MOST_LEVELS)[renumbered(cells) % _MOST_LEVELS]
    )
    within = intraclass_correlation(values, clusters)
    least = min(max(_ALIKE, 3 / np.sqrt(freedom)), 0.9)
    return (
        within >= least and 2 * (within - intraclass_correlation(values, clusters // 2)) >= _ALIKE
    )


def keeps_decision(plan: ColumnPlan, key: Column) -> bool:
    """Tell whether nearly every value of a key has one decision in all of its rows."""
    decision = plan.decision
    if decision is None:
        return False
    frame = pandas.DataFrame({"key": key.codes(), "decision": decision.codes()}).dropna()
    by_key = frame.groupby("key")["decision"].agg(["size", "min", "max"])
    repeated = by_key[by_key["size"] > 1]
    # A rare class is absent from most keys anyway, so look at those that have an unusual value.
    usual = frame["decision"].mode().min()
    telling = repeated[(repeated["min"] != usual) | (repeated["max"] != usual)]
    return len(telling) >= _FOLDS and bool((telling["min"] == telling["max"]).mean() >= 0.9)
