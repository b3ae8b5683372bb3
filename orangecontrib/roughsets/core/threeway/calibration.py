"""From a model's scores to the shares that labelled rows bear out, by isotonic regression."""

from dataclasses import dataclass

import numpy as np
from sklearn.isotonic import isotonic_regression

from ...stored import stored
from .sample import CalibrationSample

#: A model has few scores if at most this share of its rows have one of their own. That is about the
#: chance that a new row gets another (Good and Turing).
_NEW_LEVELS = 0.01


@stored("isotonic calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    """A rising line through the centers of the isotonic steps, so that rows keep their order."""

    scores: np.ndarray
    probabilities: np.ndarray

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return np.asarray(np.interp(scores, self.scores, self.probabilities))

    def score_of(self, probability: float) -> float:
        """Return the score that has a probability: infinite, if all lie to one side of it."""
        return float(np.interp(probability, self.probabilities, self.scores, -np.inf, np.inf))


#: Takes a model at its word.
UNCALIBRATED = Calibration(np.array([0.0, 1.0]), np.array([0.0, 1.0]))


def calibration_of(sample: CalibrationSample) -> Calibration:
    scores, position = np.unique(sample.scores, return_inverse=True)
    weights = sample.weights / sample.weights.mean()
    totals = np.bincount(position, weights)
    members = np.bincount(position, weights * sample.is_member)
    # Half a row of the other class at each end: a few rows never prove a probability of 0 or 1.
    members[0] += 0.5
    totals[0] += 0.5
    totals[-1] += 0.5
    fitted = isotonic_regression(members / totals, sample_weight=totals)
    probabilities, step = np.unique(fitted, return_inverse=True)
    centers = np.bincount(step, totals * scores) / np.bincount(step, totals)
    return Calibration(centers, probabilities)


def on_model_levels(out_of_fold: np.ndarray, final: np.ndarray) -> np.ndarray:
    """Round the folds' scores to the nearest that the final model gives, if it gives only a few.

    Rules or a tree give all cases of a leaf one score, which is slightly different in each fold.
    A threshold between those would part the folds, while the final model decides the whole leaf
    alike. Votes, as of a forest, are the same few numbers in every fold, and stay as they are.
    """
    levels, counts = np.unique(final, return_counts=True)
    if np.count_nonzero(counts == 1) > _NEW_LEVELS * len(final):
        return out_of_fold
    if np.isin(out_of_fold, levels).mean() > 0.5:
        return out_of_fold
    angles = np.arcsin(np.sqrt(levels.clip(0, 1)))  # on which a share's error is the same anywhere
    borders = np.sin((angles[:-1] + angles[1:]) / 2) ** 2
    return np.asarray(levels[borders.searchsorted(out_of_fold)])
