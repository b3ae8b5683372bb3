"""A ridge regression that gives each row's prediction from the others without a second fit."""

import numpy as np

from ...data.target import Decision

#: The ridges to choose from, per row, for terms with a deviation of about 1. A smaller one would
#: rely on differences too fine for any learner but a linear one.
_RIDGES = 0.015 * 3.0 ** np.arange(9)


class LeftOutRidge:
    """Takes the ridge that best predicts each row from the others.

    left_out: those predictions.
    """

    def __init__(self, terms: np.ndarray, decision: Decision) -> None:
        weights, self._guess = decision.weights, decision.guess
        self._center, self._roots = weights @ terms / weights.sum(), weights[:, None] ** 0.5
        x, y = (terms - self._center) * self._roots, (decision.vectors - self._guess) * self._roots
        squares, basis = np.linalg.eigh(x @ x.T if (wide := x.shape[1] > len(x)) else x.T @ x)
        real = squares > 1e-9 * squares.max(initial=0)
        squares, basis = squares[real], basis[:, real]
        other = (x.T if wide else x) @ basis / squares**0.5
        by_rows, by_terms = (basis, other) if wide else (other, basis)

        ridges = _RIDGES * len(x)
        along, kept = by_rows.T @ y, squares / (squares + ridges[:, None])
        free = (1 - weights / weights.sum() - kept @ by_rows.T**2).clip(1e-9)
        misses = (y - by_rows @ (kept[..., None] * along)) / free[..., None]
        best = np.argmin((misses**2).sum(axis=(1, 2)))
        self._misses, self._free = misses[best], free[best]
        self._axes, self._kept, self._ridge = by_terms, kept[best], ridges[best]
        self._solver = by_rows * (kept[best] / squares**0.5)  # times axes.T: from y to coefficients
        self.coefficients = by_terms @ (self._solver.T @ y)
        self._vectors = decision.vectors
        self.left_out = self._vectors - self._misses / self._roots

    def predict(self, terms: np.ndarray) -> np.ndarray:
        return np.asarray(self._guess + (terms - self._center) @ self.coefficients)

    def needs(self) -> np.ndarray:
        """Return per term by how much the sum of squared errors would grow without it."""
        doubt = (1 - self._axes**2 @ self._kept).clip(1e-12) / self._ridge
        return np.asarray((self.coefficients**2).sum(axis=1) / doubt)

    def left_out_without(self, terms: np.ndarray) -> np.ndarray:
        """Return `left_out` as it would be without some terms, at the same ridge."""
        axes = self._axes[terms]
        doubt = (np.eye(len(axes)) - (axes * self._kept) @ axes.T) / self._ridge
        reach = self._solver @ axes.T
        pull = reach @ np.linalg.inv(doubt)
        misses = self._misses * self._free[:, None] + pull @ self.coefficients[terms]
        return np.asarray(
            self._vectors
            - misses / (self._free + (pull * reach).sum(axis=1))[:, None] / self._roots
        )
