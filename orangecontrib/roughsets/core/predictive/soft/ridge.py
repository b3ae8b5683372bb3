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
        weights = decision.weights
        self._guess = decision.guess
        self._vectors = decision.vectors
        self._center = weights @ terms / weights.sum()
        self._roots = weights[:, None] ** 0.5
        x = (terms - self._center) * self._roots
        y = (self._vectors - self._guess) * self._roots
        by_rows, squares, self._axes = _decomposed(x)

        # All ridges at once. A row's leave-one-out error is its residual over 1 less its leverage.
        ridges = _RIDGES * len(x)
        kept = squares / (squares + ridges[:, None])
        residuals = y - by_rows @ (kept[..., None] * (by_rows.T @ y))
        free = (1 - weights / weights.sum() - kept @ by_rows.T**2).clip(1e-9)
        misses = residuals / free[..., None]

        best = np.argmin((misses**2).sum(axis=(1, 2)))
        self._ridge = ridges[best]
        self._kept = kept[best]
        self._free = free[best]
        self._misses = misses[best]
        self._solver = by_rows * (self._kept / squares**0.5)  # times axes.T: from y to coefficients
        self.coefficients = self._axes @ (self._solver.T @ y)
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
        free = self._free + (pull * reach).sum(axis=1)
        return np.asarray(self._vectors - misses / free[:, None] / self._roots)


def _decomposed(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the left singular vectors, the squared singular values and the right vectors.

    The eigenvectors of the smaller Gram matrix give them with less work than an SVD takes.
    """
    is_wide = x.shape[1] > len(x)
    tall = x.T if is_wide else x
    squares, short_side = np.linalg.eigh(tall.T @ tall)
    is_real = squares > 1e-9 * squares.max(initial=0)
    squares = squares[is_real]
    short_side = short_side[:, is_real]
    long_side = tall @ short_side / squares**0.5
    if is_wide:
        return short_side, squares, long_side
    return long_side, squares, short_side
