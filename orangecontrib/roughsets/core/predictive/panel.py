"""Scores sets of attributes on held-out rows, by the share of guessing's error that they remove."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from ..evaluation.splits import Split
from .soft.cases import Cases
from .soft.fit import Fit

#: A user's learner. From training rows, held-out rows and attributes it returns the predictions,
#: in the form of `Decision.vectors`.
Outsider = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Gains:
    """Per held-out unit. They add up to a share of guessing's squared error."""

    gains: np.ndarray
    agreement: float  #: of the predictions with the decision, in standard errors

    @property
    def score(self) -> float:
        return float(self.gains.sum())

    @property
    def error(self) -> float:
        return _error(self.gains)

    def behind(self, other: "Gains") -> float:
        """Return by how many standard errors the other is better on the same rows."""
        return (other.score - self.score) / (_error(other.gains - self.gains) or 1)


def _error(terms: np.ndarray) -> float:
    return float(terms.std() * len(terms) ** 0.5)


class Panel:
    """Without an `outsider`, trees, soft neighbors and a regression predict.

    Trees alone reward padding and copies. The three are mixed in the shares that fit the held-out
    rows best, with the rest going to the guess, so that a weak signal is not lost in bold errors.
    """

    def __init__(self, cases: Cases, splits: Sequence[Split], outsider: Outsider | None) -> None:
        self.splits, self._outsider = splits, outsider
        self.folds = [(cases[train], cases[test]) for train, test in splits]
        held = cases[np.concatenate([test for _, test in splits])]
        self._guesses = np.vstack([[a.decision.guess] * len(b) for a, b in self.folds])
        self._roots = held.decision.weights[:, None] ** 0.5
        self._truth = (held.decision.vectors - self._guesses) * self._roots
        self._units = np.unique(held.units, return_inverse=True)[1]

    def predict(self, fold: int, fit: Fit) -> np.ndarray:
        """Return judges x held-out rows x classes, from a fit on that fold's training rows."""
        from ..evaluation.trees import forest_predict

        if self._outsider:
            return self._outsider(*self.splits[fold], fit.columns)[None]
        known, parts, new = fit.cases, fit.parts, self.folds[fold][1]
        cells, caps = new.cells[:, parts], known.encoding.caps[parts]
        return np.stack([
            forest_predict(known.cells[:, parts], cells, caps, known.decision, fit.threads),
            fit.soft.predict(fit.weights[parts], cells),
            known.decision.bounded(fit.linear.predict(new.terms[:, fit.terms])),
        ])  # fmt: skip

    def gains(self, predictions: Sequence[np.ndarray]) -> Gains:
        """Score what `predict` gave in each fold."""
        said, truth = (np.hstack(predictions) - self._guesses) * self._roots, self._truth
        shares = nnls(said.reshape(len(said), -1).T, truth.ravel(), maxiter=100)[0]
        mixed = np.tensordot(shares / max(shares.sum(), 1), said, 1)
        gains = (truth**2 - (truth - mixed) ** 2).sum(axis=1) / ((truth**2).sum() or 1)
        along = np.bincount(self._units, (said.mean(axis=0) * truth).sum(axis=1))
        return Gains(np.bincount(self._units, gains), along.sum() / (np.linalg.norm(along) or 1))
