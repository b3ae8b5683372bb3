"""Scores held-out predictions by the share of guessing's squared error that they remove."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls

from ..evaluation.out_of_fold import HeldOut
from ..evaluation.splits import Split
from ..inference.chance import Chance, critical_z
from ..inference.dependence import cluster_variance, sums_by
from .table import SearchTable

#: Held-out predictions are tested as the best of twelve tries, since sizes are many and trees stop
#: where the same rows are predicted best. That makes a z score of 4.05.
TRIES = 12
#: In the score, a class counts as if it had at least this share of the rows, so that the column
#: which alone finds it is kept. With fewer rows than the second it cannot be told from noise.
RARE_SHARE, RARE_ROWS = 0.02, 20


@dataclass(frozen=True, eq=False)
class Gains:
    gains: np.ndarray  #: per held-out case. They add up to the score
    predictions: np.ndarray  #: per held-out row, less the guess
    by_decision: np.ndarray  #: the same for each of several decisions, or else with no columns
    splits: Sequence[Split]

    @property
    def score(self) -> float:
        return float(self.gains.sum())

    @property
    def error(self) -> float:
        return cluster_variance(self.gains).error

    def behind(self, other: "Gains") -> float:
        """Return the z score by which the other is better on the same rows."""
        return deviations(other.gains - self.gains)

    def most_lost(self, other: "Gains", confidence: float) -> float:
        """Return the upper confidence bound of what the other scores more on the same rows.

        A seeming gain counts as no loss, since the same rows may have chosen the columns. Of
        several decisions, the one with the highest bound counts. Each must pass by itself, so their
        number needs no correction (an intersection-union test).
        """
        losses = (other.by_decision - self.by_decision).T.astype(float)
        return max(
            max(float(lost.sum()), 0) + cluster_variance(lost).margin(2 * confidence - 1)
            for lost in (other.gains - self.gains, *losses)
        )

    def at_least(self, score: float) -> "Gains":
        """Raise all cases alike to reach a score. Their spread, and so the error, stays."""
        lack = max(score - self.score, 0)
        return replace(self, gains=self.gains + lack / len(self.gains))


def deviations(terms: np.ndarray) -> float:
    """Return the z score of a sum of independent terms."""
    return cluster_variance(terms).z_score(terms.sum())


class Scorer:
    """Several judges' predictions are mixed in the shares that fit the held-out rows best. The rest
    goes to the guess, so that a weak signal is not lost in bold errors."""

    def __init__(self, table: SearchTable, splits: Sequence[Split]) -> None:
        decision = table.decision
        self._held = HeldOut(splits)
        rows = self._held.rows
        self._several = table.several
        self._drifts = table.system.times is not None
        self._guesses = np.array([decision[train].guess for train, _ in splits])[self._held.folds]
        self._scales = decision.weights[rows, None] ** 0.5 * _lifts(table)
        self._truth = self._beyond_guess(decision[rows].vectors) * self._scales
        self._cases = np.unique(table.blocks[rows], return_inverse=True)[1]

    def _beyond_guess(self, predictions: np.ndarray) -> np.ndarray:
        """Under a time, knowing that a later window differs as a whole is no skill."""
        beyond = predictions - self._guesses
        return self._centered(beyond) if self._drifts else beyond

    def _centered(self, beyond: np.ndarray) -> np.ndarray:
        folds = self._held.folds
        means = [beyond[folds == fold].mean(axis=0) for fold in range(folds.max() + 1)]
        return np.asarray(beyond - np.array(means)[folds])

    def gains(self, predictions: np.ndarray) -> Gains:
        """Score held-out rows x judges x the decision's width."""
        beyond = np.array([self._beyond_guess(own) for own in predictions.swapaxes(0, 1)])
        scaled = (beyond * self._scales).reshape(len(beyond), -1)
        truth = self._truth
        if len(scaled) == 1:
            shares = np.maximum(scaled @ truth.ravel(), 0) / (scaled[0] @ scaled[0] or 1)
        else:
            shares = nnls(scaled.T, truth.ravel(), maxiter=100)[0]
        mixed = (shares / max(shares.sum(), 1) @ scaled).reshape(truth.shape)
        before = truth**2
        after = (truth - mixed) ** 2
        gains = np.bincount(self._cases, (before - after).sum(axis=1)) / (before.sum() or 1)
        by_decision = self._by_decision(before, after)
        return Gains(gains, beyond.mean(axis=0).astype(np.float32), by_decision, self._held.splits)

    def _by_decision(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return cases x decisions: the share of each decision's squared error that is removed."""
        if self._several is None:
            return np.empty((self._cases.max() + 1, 0), np.float32)
        owners = self._several.owners
        removed = sums_by(self._cases, sums_by(owners, (before - after).T).T)
        errors = np.bincount(owners, before.sum(axis=0))
        return np.asarray(removed / np.where(errors > 0, errors, np.inf), np.float32)


def _lifts(table: SearchTable) -> np.ndarray | float:
    """Return by how much each class's errors are magnified."""
    decision = table.decision
    if not decision.by_class or decision.width == 2:
        return 1.0
    counts = np.bincount(decision.slots, minlength=decision.width)
    lifts = np.maximum(RARE_SHARE * len(table) / np.maximum(counts, 1), 1) ** 0.5
    return np.where(counts >= RARE_ROWS, lifts, 1)


def beats_chance(table: SearchTable, scored: Sequence[Gains]) -> bool:
    """Tell whether one of some predictions of the same held-out rows is beyond chance."""
    if not scored:
        return False
    splits = scored[0].splits
    truth = table.decision[HeldOut(splits).rows].outputs
    in_system = HeldOut([(table.rows[train], table.rows[test]) for train, test in splits])
    chance = Chance(table.system, in_system, truth)
    bar = critical_z((1 - table.settings.confidence) / 2, TRIES)
    # Rounding errors differ between rows with equal predictions, and would be ranked.
    return any(chance.z_score(gains.predictions.round(5)) > bar for gains in scored)
