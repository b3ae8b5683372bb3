"""Gives a text's words points under one prior, which is ridge regression on the 0/1 matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import Ridge

from ..data.system import DecisionSystem
from ..data.target import decision_in
from ..evaluation.out_of_fold import HeldOut
from ..evaluation.splits import Split, holdouts
from ..evaluation.units import units_of
from ..inference.chance import Chance, critical_z
from ..inference.dependence import across_periods
from ..runtime.progress import Watch
from .vocabulary import WordPoints, common_words

#: With fewer folds, the training rows' sums are so much weaker than new rows' that models trust
#: them too little.
_FOLDS = 5
#: The ridge penalties, from the one that suits long texts to the one that suits names.
_PENALTIES = (1000.0, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0)
#: A keyword has at most this penalty. A lower one slowed the fit, and names lost by it.
_KEYWORD_PENALTY = 10.0
#: Conjugate gradients stop at this share of the first residual. Further steps changed no score.
_TOLERANCE = 0.01
#: A text that fails this test is left out. It is stricter than that of the columns together, which
#: the text's sum meets afterwards, so that it lets no more noise through.
_LEVEL = 0.005
#: A keyword has this many rows. With ten, the early folds of a small table had none.
_KEYWORD_ROWS = 5
#: The largest classes have an output each, up to this many.
_MOST_OUTPUTS = 12


@dataclass(frozen=True, eq=False)
class TextFit:
    """A text that predicts. The points are in the units of the outputs that it was fitted to."""

    words: WordPoints
    matrix: csr_array  #: training rows x words
    sums: np.ndarray  #: training rows x outputs, each from a fit that has not seen the row
    ranks: np.ndarray  #: per training row, its text's place in the alphabet
    has_keywords: bool  #: whether it predicts only if its keywords have a wider prior

    @property
    def main_sums(self) -> np.ndarray:
        """Per row, the first principal component of the sums."""
        if self.sums.shape[1] == 1:
            return self.sums[:, 0]
        return np.asarray(self.sums @ np.linalg.eigh(np.cov(self.sums.T))[1][:, -1])


def largest_classes(system: DecisionSystem) -> np.ndarray:
    """Return the labels that have an output. Of two classes that is the second."""
    if len(system.classes) == 2:
        return np.array([1])
    return np.sort(np.argsort(-system.class_weights, kind="stable")[:_MOST_OUTPUTS])


def outputs_of(system: DecisionSystem) -> np.ndarray:
    """Return rows x the indicators of classes, or x the number in standard scores."""
    if system.classes:
        return np.asarray(system.labels[:, None] == largest_classes(system), float)
    return decision_in(system)[0].outputs.astype(float)


def fit_text(
    system: DecisionSystem,
    outputs: np.ndarray,
    texts: Sequence[str],
    places: np.ndarray,
    watch: Watch,
    n_texts: int = 1,
) -> TextFit | None:
    """Return the fit, or None if the words do not predict held-out rows beyond chance.

    outputs: rows x what is to be predicted.
    places: per row, an index into `texts`, or -1.
    """
    ranks = np.append(np.argsort(np.argsort(np.array(texts, object))), -1)[places]
    system = with_numbers(system, [ranks])  # rows with different texts are no copies
    units = units_of(system)
    pairs = np.unique(np.column_stack([places, units])[places >= 0], axis=0)
    # The last text is that of missing cells.
    n_units = np.bincount(pairs[:, 0], minlength=len(texts) + 1)
    names, matrix = common_words([*texts, ""], n_units, watch)
    matrix = matrix[places]
    splits = holdouts(system, _FOLDS, np.random.default_rng(0))
    if not names or not splits:
        return None
    chance = Chance(system, HeldOut(splits), outputs[HeldOut(splits).rows])
    # Keywords are the second try. They leave a few distinct sums that differ from fold to fold, and
    # neighbors or trees would learn those differences.
    for has_keywords in (False, True):
        ridge = _Ridge(matrix, outputs, system.weights, has_keywords, watch)
        penalty = ridge.best_penalty(splits[-1])
        held_out = np.vstack([ridge.sums(split, penalty) for split in splits])
        if chance.z_score(_coarse(held_out)) > critical_z(_LEVEL, 2 * n_texts):
            break
    else:
        return None

    if system.times is not None:  # only later rows were held out, but every row needs its sum
        splits = holdouts(across_periods(system), _FOLDS, np.random.default_rng(0))
        held_out = np.vstack([ridge.sums(split, penalty) for split in splits])
    points, level = ridge.fit(np.arange(len(outputs)), penalty)
    sums = np.asarray(matrix @ points)
    sums[HeldOut(splits).rows] = held_out - level
    fitted = WordPoints(names, points.astype(np.float32))
    return TextFit(fitted, matrix, sums, ranks, has_keywords)


def _coarse(sums: np.ndarray) -> np.ndarray:
    """Let sums tie that hardly differ. As ranks, idle words' would count as much as a keyword's."""
    return np.asarray(np.round((sums - np.median(sums, axis=0)) / (sums.std() or 1)))


def fit_together(
    system: DecisionSystem, misses: np.ndarray, fits: Sequence[TextFit], watch: Watch
) -> list[TextFit]:
    """Fit the texts again, in one regression, to what the other columns leave of the decision."""
    system = across_periods(with_numbers(system, [fit.ranks for fit in fits]))
    splits = holdouts(system, _FOLDS, np.random.default_rng(0))
    if not splits:
        return list(fits)
    matrix = hstack([fit.matrix for fit in fits], "csr")
    ridge = _Ridge(matrix, misses, system.weights, any(fit.has_keywords for fit in fits), watch)
    penalty = ridge.best_penalty(splits[-1])
    ends = np.cumsum([fit.matrix.shape[1] for fit in fits])[:-1]

    def points_by(rows: np.ndarray) -> list[np.ndarray]:
        return np.split(ridge.fit(rows, penalty)[0].astype(np.float32), ends)

    refitted = [
        replace(fit, words=WordPoints(fit.words.names, points), sums=fit.matrix @ points)
        for fit, points in zip(fits, points_by(np.arange(len(misses))), strict=True)
    ]
    means = [fit.sums.mean(axis=0) for fit in refitted]
    for train, test in splits:
        for fit, mean, points in zip(refitted, means, points_by(train), strict=True):
            sums = fit.matrix @ points
            fit.sums[test] = sums[test] - sums.mean(axis=0) + mean  # each fit has its own origin
    return refitted


def with_numbers(system: DecisionSystem, columns: Sequence[np.ndarray]) -> DecisionSystem:
    """Return the table with further numeric columns, which have no names."""
    return replace(
        system,
        values=np.column_stack([system.values, *columns]),
        levels=np.pad(system.levels, (0, len(columns))),
        names=(*system.names, *[""] * len(columns)),
    )


def _prior_widths(matrix: csr_array, outputs: np.ndarray, penalty: float) -> np.ndarray:
    """Return per word how many times wider its prior is than the shared one (adaptive ridge).

    The shared prior alone would drown one keyword among a thousand idle words. So a word that is
    beyond chance by itself, by the risk inflation criterion, is a keyword with a wider prior.
    """
    n_rows, n_words = matrix.shape
    counts = np.bincount(matrix.indices, minlength=n_words)
    own_rows = (counts * (1 - counts / n_rows)).clip(1)
    scores = (outputs - outputs.mean(axis=0)) / outputs.std(axis=0).clip(1e-9)
    evidence = ((matrix.T @ scores) ** 2).max(axis=1) / own_rows
    is_key = (evidence > 2 * np.log(n_words * outputs.shape[1])) & (counts >= _KEYWORD_ROWS)
    return np.where(is_key, max(penalty / _KEYWORD_PENALTY, 1) ** 0.5, 1).astype(np.float32)


class _Ridge:
    def __init__(
        self,
        matrix: csr_array,
        outputs: np.ndarray,
        weights: np.ndarray,
        has_keywords: bool,
        watch: Watch,
    ) -> None:
        self._has_keywords = has_keywords
        self._matrix = matrix
        self._outputs = outputs.astype(np.float32)
        self._weights = (weights / weights.mean()).astype(np.float32)
        self._watch = watch

    def fit(self, rows: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        """Return words x outputs, and what a text without words gets beside the mean row."""
        self._watch()
        model = Ridge(penalty, solver="sparse_cg", tol=_TOLERANCE)
        matrix = self._matrix[rows]
        widths = np.ones(matrix.shape[1], np.float32)
        if self._has_keywords:
            widths = _prior_widths(matrix, self._outputs[rows], penalty)
        matrix.data *= widths[matrix.indices]
        model.fit(matrix, self._outputs[rows], self._weights[rows])
        points = (model.coef_.reshape(self._outputs.shape[1], -1) * widths).T
        mean = np.average(self._outputs[rows], axis=0, weights=self._weights[rows])
        return points, model.intercept_ - mean

    def sums(self, split: Split, penalty: float) -> np.ndarray:
        """Leave out the training rows' mean, which is lower where the held-out ones' is higher."""
        points, level = self.fit(split[0], penalty)
        return np.asarray(self._matrix[split[1]] @ points + level)

    def best_penalty(self, split: Split) -> float:
        """Lower the penalty for as long as the held-out rows gain."""
        test = split[1]
        best, least = _PENALTIES[0], np.inf
        for penalty in _PENALTIES:
            misses = self._outputs[test] - self.sums(split, penalty)
            error = float(self._weights[test] @ ((misses - misses.mean(axis=0)) ** 2).sum(axis=1))
            if error >= least:
                break
            best, least = penalty, error
        return best
