"""Fits some columns in every fold, and weighs each by what the held-out rows lose without it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...evaluation.splits import Split
from .. import constants as c
from ..scoring import Gains, Scorer
from ..table import SearchTable
from .fold import FoldModel, FoldOutcome
from .overlap import Overlap

#: The standard errors taken off a column's reliance, so that a steady one ranks before a lucky one.
DOUBT = 0.5


class Weighing(NamedTuple):
    """Some columns fitted in every fold. The arrays follow `columns`."""

    columns: np.ndarray
    gains: Gains
    reliance: np.ndarray
    error: np.ndarray  #: the standard error of `reliance`
    overlap: Overlap

    @property
    def needs(self) -> np.ndarray:
        """What a row's loss grows by without a column, once the others have stood in for it."""
        return np.asarray((self.reliance - DOUBT * self.error) * self.overlap.own_shares())

    @property
    def z_scores(self) -> np.ndarray:
        return np.asarray(self.reliance / np.maximum(self.error, 1e-300))

    @property
    def own_z_scores(self) -> np.ndarray:
        """The same for the part of a column that no other one shares."""
        return np.asarray(self.z_scores * self.overlap.own_shares() ** 0.5)


class CrossFit:
    """The folds of some rows.

    `out_of_fold` fits anew at each call. These folds keep their models from round to round, so that
    a fit which has only lost columns takes two sweeps, and they weigh columns as well as predict.
    """

    def __init__(self, table: SearchTable, splits: Sequence[Split]) -> None:
        self._table = table
        self.folds = [FoldModel(table, split) for split in splits]
        self.scorer = Scorer(table, splits)

    def gains(self, columns: np.ndarray) -> Gains:
        return self._fit(columns, weighs=False)[0]

    def _fit(self, columns: np.ndarray, weighs: bool) -> tuple[Gains, list[FoldOutcome]]:
        outcomes = self._table.threads.map(lambda fold: fold.fit(columns, weighs), self.folds)
        predictions = np.concatenate([outcome.predictions for outcome in outcomes])
        return self.scorer.gains(predictions[:, None]), outcomes

    def weigh(self, columns: np.ndarray) -> Weighing:
        gains, outcomes = self._fit(columns, weighs=True)
        reliance = np.mean([outcome.reliance[columns] for outcome in outcomes], axis=0)
        variance = np.mean([outcome.variance[columns] for outcome in outcomes], axis=0)
        fitted = np.argsort(-reliance, kind="stable")[: c.MOST_FITTED]
        fitted = np.union1d(fitted, np.flatnonzero(np.isin(columns, self._table.keep)))
        overlap = Overlap(self.folds[-1].features(columns[fitted]))
        error = np.sqrt(variance / len(outcomes))
        return Weighing(columns[fitted], gains, reliance[fitted], error[fitted], overlap)
