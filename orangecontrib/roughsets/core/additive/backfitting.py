"""Fits the additive model term by term, each on what the others leave (local scoring)."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from sklearn.isotonic import isotonic_regression

from ..data.target import Decision
from .granules import Granules
from .model import Term
from .smoothing import Smoothed, smooth_categories, smooth_ranges

#: In log odds, the most that points move in one sweep. Under a rare class a full step overshoots.
_LONGEST_STEP = 3.0
#: A sweep that changes the loss by less than this share of it is the last.
_SETTLED = 3e-4
#: A sweep may raise the loss by this share, as shrinking does. One that does more is cut back.
_RISE = 0.05
#: It is halved at most this often, which leaves less than 2% of it.
_HALVINGS = 6
#: Newton's method settles the intercept in about five steps, and in more if the classes separate.
_INTERCEPT_STEPS = 20


class Backfitting:
    """The state of a fit, to which terms can be added and from which they can be dropped.

    codes: columns x rows.
    directions: per column 1 or -1 if its points must rise or fall, and else 0.
    """

    def __init__(
        self,
        granules: Granules,
        codes: np.ndarray,
        decision: Decision,
        directions: np.ndarray | None = None,
        pause: Callable[[], object] = lambda: None,
    ) -> None:
        self.granules = granules
        self.codes = codes
        self.decision = decision
        self.directions = np.zeros(len(codes), int) if directions is None else directions
        self.pause = pause
        self.intercept = decision.first_scores()
        self.scores = np.tile(self.intercept.astype(np.float32), (codes.shape[1], 1))
        self.terms: dict[tuple[int, ...], Term] = {}
        self._cells: dict[tuple[int, ...], np.ndarray] = {}
        self._sizes = granules.sizes

    def add_columns(self, columns: Iterable[int]) -> None:
        for column in map(int, columns):
            self.add(Term((column,), np.zeros((self._sizes[column], len(self.intercept)))))

    def add(self, term: Term) -> None:
        """Add a term whose points are 0."""
        self.terms[term.columns] = term
        self._cells[term.columns] = term.cells(self.codes)

    def add_offset(self, offset: np.ndarray) -> None:
        """Add rows x outputs of points that are not fitted, and fit the intercept to them."""
        mean = self.decision.weights @ offset / self.decision.weights.sum()
        self.scores += (offset - mean).astype(np.float32)
        self.intercept = self.intercept - mean
        for _ in range(_INTERCEPT_STEPS):
            self.pause()
            sums = self.decision.derivatives(self.scores).sum(axis=0, dtype=np.float64)
            gradient, curvature = np.split(sums, 2)
            step = (gradient / curvature).clip(-1, 1)  # a full step may overshoot back and forth
            self.scores += step.astype(np.float32)
            self.intercept = self.intercept + step
            if abs(step).max() < _SETTLED:
                break

    def drop(self, columns: Iterable[int]) -> None:
        """Drop every term that reads one of the columns."""
        dropped = set(columns)
        for key in [key for key in self.terms if not dropped.isdisjoint(key)]:
            self.scores -= self.terms.pop(key).points.take(self._cells.pop(key), axis=0)

    def scores_of(self, codes: np.ndarray) -> np.ndarray:
        """Return the scores of other rows."""
        scores = np.tile(self.intercept.astype(np.float32), (codes.shape[1], 1))
        for term in self.terms.values():
            if term.evidence:
                scores += term.points.astype(np.float32).take(term.cells(codes), axis=0)
        return scores

    def run(self, most_sweeps: int) -> None:
        loss = self.decision.loss(self.scores)
        for _ in range(most_sweeps):
            before = loss
            loss = self._sweep(before)
            if abs(before - loss) < _SETTLED * before:
                break

    def _sweep(self, loss: float) -> float:
        """Take one Newton step in every term, and return the new loss."""
        from .counting import advance, tally

        width = len(self.intercept)
        old_terms = dict(self.terms)
        old_intercept = self.intercept
        old_scores = self.scores.copy()
        derivatives = self.decision.derivatives(self.scores)
        for key, term in old_terms.items():
            self.pause()
            sums = np.zeros((len(term.points), 2 * width))
            tally(self._cells[key], derivatives, sums)
            gradient, curvature = sums[:, :width], sums[:, width:]
            points, evidence = self._smoothed(term, gradient + curvature * term.points, curvature)
            step = points - term.points
            if self.decision.by_class:
                step = step.clip(-_LONGEST_STEP, _LONGEST_STEP)
            if not step.any():
                continue
            level = (gradient - curvature * step).sum(axis=0) / curvature.sum(axis=0)
            advance(self._cells[key], (step + level).astype(np.float32), self.scores, derivatives)
            self.intercept = self.intercept + level
            self.terms[key] = Term(key, term.points + step, term.coarse, max(evidence, 1e-9))

        new_loss = self.decision.loss(self.scores)
        for _ in range(_HALVINGS):
            if new_loss <= (1 + _RISE) * loss:
                break
            self.scores = (self.scores + old_scores) / 2
            self.intercept = (self.intercept + old_intercept) / 2
            for key, term in self.terms.items():
                self.terms[key] = replace(term, points=(term.points + old_terms[key].points) / 2)
            new_loss = self.decision.loss(self.scores)
        return new_loss

    def sums_of(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a column's granules x outputs: the summed gradients, and the curvatures."""
        return self._sums(column, self.decision.derivatives(self.scores))

    def _sums(self, column: int, derivatives: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from .counting import tally

        self.pause()
        sums = np.zeros((self._sizes[column], derivatives.shape[1]))
        tally(self.codes[column], derivatives, sums)
        gradient, curvature = np.hsplit(sums, 2)
        return gradient, curvature

    def evidence_of(self, columns: Iterable[int]) -> np.ndarray:
        """Return the evidence that each of some further columns has in the residuals."""
        derivatives = self.decision.derivatives(self.scores)
        found = [
            self.smoothed(column, *self._sums(column, derivatives)) for column in map(int, columns)
        ]
        return np.array([smoothed.evidence for smoothed in found])

    def _smoothed(self, term: Term, pull: np.ndarray, curvature: np.ndarray) -> Smoothed:
        if term.coarse:
            return smooth_categories(pull, curvature)
        return self.smoothed(term.columns[0], pull, curvature)

    def smoothed(self, column: int, pull: np.ndarray, curvature: np.ndarray) -> Smoothed:
        """Return a column's points for the sums of its granules."""
        if column in self.granules.cycles:
            found = smooth_ranges(pull, curvature, np.linspace(0, 2, self.granules.levels[column]))
        elif self.granules.levels[column]:
            found = smooth_categories(pull, curvature)
        else:
            found = smooth_ranges(pull, curvature, _positions(self.granules.centers[column]))
        direction = self.directions[column]
        if direction:
            ordered = slice(self.granules.n_ordered(column))
            found.points[ordered] = monotone(found.points[ordered], curvature[ordered], direction)
        return found

    def centered_terms(self) -> tuple[list[Term], np.ndarray]:
        """Return the terms with a mean of 0 over the rows, and the intercept for them."""
        weights = self.decision.weights / self.decision.weights.sum()
        terms = []
        intercept = self.intercept
        for key, term in self.terms.items():
            shares = np.bincount(self._cells[key], weights, len(term.points))
            mean = shares @ term.points
            points = term.points - mean
            # What no row has shown gets the average, unless it has neighbors in an order.
            is_unseen = shares == 0
            is_unordered = self.granules.levels[key[0]] and not self.directions[key[0]]
            if not (term.coarse or is_unordered):
                is_unseen[: self.granules.n_ordered(key[0])] = False
            points[is_unseen] = 0
            terms.append(replace(term, points=points))
            intercept = intercept + mean
        return terms, intercept


def _positions(centers: np.ndarray) -> np.ndarray:
    """Return where the ranges lie along the trend. Those beyond three interquartile ranges from
    the quartiles are drawn in, as in Tukey's outer fences."""
    last = len(centers) - 1
    low, high = centers[last // 4] / 2, centers[last - last // 4] / 2
    if high == low:
        return np.arange(last + 1.0)
    return np.asarray(((centers / 2 - low) / (high - low)).clip(-3, 4))


def monotone(points: np.ndarray, curvature: np.ndarray, direction: int) -> np.ndarray:
    """Return the nearest points under which each class gains on the one before it."""
    weights = curvature.sum(axis=1) + 1e-9
    leads = points if points.shape[1] == 1 else np.diff(points, axis=1)
    ordered = [
        isotonic_regression(x, sample_weight=weights, increasing=direction > 0) for x in leads.T
    ]
    if points.shape[1] == 1:
        return np.column_stack(ordered)
    totals = np.column_stack([np.zeros(len(points)), *ordered]).cumsum(axis=1)
    return np.asarray(totals - totals.mean(axis=1, keepdims=True))
