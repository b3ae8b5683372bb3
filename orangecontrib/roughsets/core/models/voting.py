"""From votes to a class."""

import numpy as np

from ..exact.relations.sums import SHARE_SLACK


def winners(votes: np.ndarray, class_weights: np.ndarray) -> np.ndarray:
    """Return each row's class. Ties go to the one more frequent in training, then the earlier."""
    tied = votes >= votes.max(axis=-1, keepdims=True) * (1 - SHARE_SLACK)
    return np.argmax(np.where(tied, class_weights, -1), axis=-1)


def led_by(probabilities: np.ndarray, leaders: np.ndarray) -> np.ndarray:
    """Move each row toward its leader just until that class has the greatest probability."""
    rows = np.arange(len(leaders))
    others = probabilities.copy()
    others[rows, leaders] = 0
    lag = np.maximum(others.max(axis=1) - probabilities[rows, leaders] + 1e-9, 0)
    lifted = probabilities.copy()
    lifted[rows, leaders] += lag
    return np.asarray(lifted / (1 + lag[:, None]))
