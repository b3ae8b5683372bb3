"""Scores held-out predictions by the share of guessing's squared error that they remove."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls
from scipy.special import ndtri, stdtr

from ..evaluation.out_of_fold import HeldOut
from ..evaluation.splits import Split
from . import constants as c
from .evidence.chance import contrast_axes
from .evidence.testing import agreement
from .table import SearchTable


@dataclass(frozen=True, eq=False)
class Gains:
    gains: np.ndarray  #: per held-out case. They add up to the score
    leads: np.ndarray  #: per held-out row, its prediction less the guess
    by_output: np.ndarray  #: per part of the decision, the squared error before and after
    rows: np.ndarray

    @property
    def score(self) -> float:
        return float(self.gains.sum())

    @property
    def error(self) -> float:
        return standard_error(self.gains)

    def behind(self, other: "Gains") -> float:
        """Return by how many deviations the other is better on the same rows."""
        return deviations(other.gains - self.gains)

    def at_least(self, score: float) -> "Gains":
        """Raise all cases alike to reach a score. Their spread, and so the error, stays."""
        lack = max(score - self.score, 0)
        return replace(self, gains=self.gains + lack / len(self.gains))


def standard_error(terms: np.ndarray) -> float:
    """Of a sum."""
    return float(terms.std() * len(terms) ** 0.5)


def deviations(terms: np.ndarray) -> float:
    """Return how far a sum is above 0, on the normal scale. A few terms prove less (Student)."""
    freedom = len(terms) - 1
    error = standard_error(terms) * (len(terms) / max(freedom, 1)) ** 0.5
    if not error:
        return 0.0
    ratio = terms.sum() / error
    tail = max(stdtr(freedom, -abs(ratio)), 1e-300)
    return float(-np.sign(ratio) * ndtri(tail))


class Scorer:
    """Several judges' predictions are mixed in the shares that fit the held-out rows best. The rest
    goes to the guess, so that a weak signal is not lost in bold errors."""

    def __init__(self, table: SearchTable, splits: Sequence[Split]) -> None:
        decision = table.decision
        self._held = HeldOut(splits)
        rows = self._held.rows
        self._drifts = table.system.times is not None
        self._guesses = np.array([decision[train].guess for train, _ in splits])[self._held.folds]
        self._scales = decision.weights[rows, None] ** 0.5 * _lifts(table)
        self._truth = self._leads(decision[rows].vectors) * self._scales
        self._cases = np.unique(table.blocks[rows], return_inverse=True)[1]

    def _leads(self, predictions: np.ndarray) -> np.ndarray:
        """Under a time, knowing that a later window differs as a whole is no skill."""
        leads = predictions - self._guesses
        return self._centered(leads) if self._drifts else leads

    def _centered(self, leads: np.ndarray) -> np.ndarray:
        folds = self._held.folds
        means = [leads[folds == fold].mean(axis=0) for fold in range(folds.max() + 1)]
        return np.asarray(leads - np.array(means)[folds])

    def gains(self, predictions: np.ndarray) -> Gains:
        """Score held-out rows x judges x the decision's width."""
        leads = np.array([self._leads(own) for own in predictions.swapaxes(0, 1)])
        said = (leads * self._scales).reshape(len(leads), -1)
        truth = self._truth
        if len(said) == 1:
            shares = np.maximum(said @ truth.ravel(), 0) / (said[0] @ said[0] or 1)
        else:
            shares = nnls(said.T, truth.ravel(), maxiter=100)[0]
        mixed = (shares / max(shares.sum(), 1) @ said).reshape(truth.shape)
        before = truth**2
        after = (truth - mixed) ** 2
        gains = np.bincount(self._cases, (before - after).sum(axis=1)) / (before.sum() or 1)
        by_output = np.array([before.sum(axis=0), after.sum(axis=0)])
        plain = self._centered(leads.mean(axis=0)).astype(np.float32)
        return Gains(gains, plain, by_output, self._held.rows)


def _lifts(table: SearchTable) -> np.ndarray | float:
    """Return by how much each class's errors are magnified."""
    decision = table.decision
    if not decision.by_class or decision.width == 2:
        return 1.0
    counts = np.bincount(decision.slots, minlength=decision.width)
    lifts = np.maximum(c.RARE_SHARE * len(table) / np.maximum(counts, 1), 1) ** 0.5
    return np.where(counts >= c.RARE_ROWS, lifts, 1)


def agrees(table: SearchTable, scored: Sequence[Gains]) -> bool:
    """Tell whether one of some predictions agrees with the held-out rows beyond chance."""
    if not scored:
        return False
    axes = contrast_axes(table.decision)
    said = np.zeros((len(table), len(scored), axes.shape[1]), np.float32)
    for i, gains in enumerate(scored):
        leads = gains.leads @ axes
        reach = c.BOLDEST * leads.std(axis=0)
        said[gains.rows, i] = leads.clip(-reach, reach)
    stricter = ndtri(table.settings.confidence) - ndtri(c.AGREEMENT_CONFIDENCE)
    return bool(agreement(said, table.designs) > c.AGREEMENT + stricter)
