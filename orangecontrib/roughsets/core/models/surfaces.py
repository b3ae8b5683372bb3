"""Pairs as smooth surfaces over a fine grid. With the independent cells of `additive/pairs.py`,
the most accurate card lost 1.5 to 14 points of R squared on five numeric tables.

A pair's prior is the product of its columns' priors: a random walk along a number, and independent
points for categories. A few principal components of each describe it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..additive.backfitting import Backfitting
from ..additive.model import Term
from ..additive.pairs import coarse_granules, ranked_pairs
from ..additive.smoothing import Smoothed, centered

#: The ranges of a number in a pair. With ten, a product of two columns lost 3 points of R squared.
_SIDE = 16
#: The components of each column. Eleven took twice as long, for the same scores.
_RANK = 8
#: The priors to choose from: deviations from 0.003 to 3, in log odds or the decision's deviations.
_VARIANCES = np.geomspace(0.003, 3, 13) ** 2
_TINY = 1e-9


class _Side(NamedTuple):
    coarse: np.ndarray  #: per granule, its place in the grid
    #: Places x components. The last place is that of missing cells and special codes.
    components: np.ndarray


class SurfaceFitting(Backfitting):
    """The additive model's fit, with smooth pairs."""

    _sides: dict[int, _Side]
    _squares: np.ndarray  #: rows x outputs: the squared gradients at the start of this sweep

    def allow_pairs(self, columns: Sequence[int]) -> None:
        """Lay out the grids of these columns, which must have been fitted."""
        sides = {column: self._side(column) for column in columns}
        self._sides = {column: side for column, side in sides.items() if side.components.size}

    def add_pairs(self, most: int) -> int:
        """Add up to `most` pairs, those that the residuals speak for most. Return how many.

        A pair needs half the evidence that would prove it, since a false one shrinks away.
        """
        columns = list(self._sides)
        n_pairs = len(columns) * (len(columns) - 1) // 2
        if not n_pairs:
            return 0
        ranked = ranked_pairs(self, columns)[:most]
        keys = [pair.columns for pair in ranked if pair.evidence > np.log(n_pairs) / 2]
        for key in keys:
            first, second = (self._sides[column] for column in key)
            size = len(first.components) * len(second.components)
            points = np.zeros((size, len(self.intercept)))
            self.add(Term(key, points, (first.coarse, second.coarse)))
        return len(keys)

    def _side(self, column: int) -> _Side:
        counts = np.bincount(self.codes[column], minlength=self.granules.sizes[column])
        if not self.granules.has_neighbors(column):
            coarse = np.unique(coarse_granules(self, column), return_inverse=True)[1]
            covariance = np.eye(coarse[-1])
        else:
            coarse = _coarse_ranges(self.granules.n_ordered(column))
            coarse = np.pad(coarse, (0, len(counts) - len(coarse)), "edge")
            places = np.arange(coarse[-1])
            covariance = -abs(places - places[:, None]) / 2
        shares = np.bincount(coarse, counts)[:-1] + _TINY
        shares /= shares.sum()
        centering = np.eye(len(shares)) - shares
        variances, axes = np.linalg.eigh(centering @ covariance @ centering.T)
        kept = np.flatnonzero(variances > _TINY)[-_RANK:]
        components = axes[:, kept] * np.sqrt(variances[kept])
        squares = (components**2).sum(axis=1)
        components /= (shares @ squares * squares.mean() + _TINY) ** 0.25  # about 1 for a row
        components = np.vstack([components, np.zeros(len(kept))])
        if counts[coarse == coarse[-1]].any():
            components = np.column_stack([components, np.arange(len(components)) == len(shares)])
        return _Side(coarse, components)

    def _sweep(self, loss: float) -> float:
        if any(term.coarse for term in self.terms.values()):
            self._squares = self.decision.derivatives(self.scores)[:, : len(self.intercept)] ** 2
        return super()._sweep(loss)

    def _smoothed(self, term: Term, pull: np.ndarray, curvature: np.ndarray) -> Smoothed:
        from ..additive.counting import tally

        if not term.coarse:
            return super()._smoothed(term, pull, curvature)
        basis = np.kron(*(self._sides[column].components for column in term.columns))
        curvatures, axes = np.linalg.eigh((basis.T * curvature.T[:, None, :]) @ basis)
        shapes = basis @ axes  # outputs x cells x directions, which the rows tell independently
        pulls = np.einsum("ck,kcd->kd", centered(pull, curvature), shapes)
        # Where the rows scatter more than on average, as a skewed number's do, they tell less.
        squares = np.zeros_like(pull)
        tally(self._cells[term.columns], self._squares, squares)
        curvatures = curvatures.clip(_TINY)
        scatter = np.maximum(np.einsum("ck,kcd->kd", squares, shapes**2) / curvatures, 1)
        pulls /= scatter
        curvatures /= scatter

        evidences = _evidence(pulls, curvatures, _VARIANCES[:, None, None]).sum(axis=(1, 2))
        if evidences.max() <= 0:
            return Smoothed(np.zeros_like(pull), 0.0)
        weights = pulls / (curvatures + 1 / _VARIANCES[evidences.argmax()])
        return Smoothed(np.einsum("kcd,kd->ck", shapes, weights), float(evidences.max()))


def _coarse_ranges(n_ranges: int) -> np.ndarray:
    """Join a number's granules evenly. The two outer ones and missing cells stay apart."""
    if n_ranges <= _SIDE:
        return np.arange(n_ranges + 1)
    inner = 1 + np.arange(n_ranges - 2) * (_SIDE - 2) // (n_ranges - 2)
    return np.r_[0, inner, _SIDE - 1, _SIDE]


def _evidence(pulls: np.ndarray, curvatures: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Return the logarithm of how much likelier each pull is with a prior of that variance."""
    doubts = 1 + variances * curvatures
    return np.asarray((variances * pulls**2 / doubts - np.log(doubts)) / 2)
