"""Which prefix of a list of attributes predicts held-out rows best, by its nearest rows."""

import numpy as np

from ...data.system import DecisionSystem
from ...runtime.progress import Watch
from ...runtime.threads import Threads
from ..relations.granulation import Granulation
from ..relations.space import fit_scaling

VOTERS = 5
#: A result is about as good as the best within this many standard errors of their difference.
ABOUT = 0.25
#: Few held-out rows cannot show what a weak attribute adds, so a list of n attributes starts
#: this many standard errors / n behind. With many rows that comes to nothing.
DOUBT_OF_SHORT = 6


def choose_prefix(losses: np.ndarray, weights: np.ndarray, shortest: int) -> tuple[int, int, int]:
    """Return the shortest option and length about as good as the best, and the best length."""
    means = losses @ weights
    centered = losses - means[..., None]
    error = np.sqrt((centered**2 @ weights**2).mean())
    means += DOUBT_OF_SHORT * error / np.arange(1, means.shape[1] + 1)
    means[:, : shortest - 1] = np.inf
    best_length, best_option = np.unravel_index(means.T.argmin(), means.T.shape)
    behind = means - means[best_option, best_length]
    differences = centered - centered[best_option, best_length]
    good = behind <= ABOUT * np.sqrt(differences**2 @ weights**2) + 1e-12
    length = int(good.any(axis=0).argmax())
    option = int(np.where(good[:, length], means[:, length], np.inf).argmin())
    return option, length + 1, int(best_length) + 1


def prefix_votes(train: DecisionSystem, values: np.ndarray, watch: Watch) -> np.ndarray:
    """Return the votes of the nearest training rows under each prefix of the attributes."""
    from ..relations.nearest import vote_by_prefix

    categorical, n_rows = train.levels > 0, len(train.labels)
    scale = fit_scaling(train, Granulation()).scale
    cells = np.concatenate([train.values, values]) / np.where(scale > 0, scale, 1)
    missing = np.isnan(cells)
    mean = np.nansum(cells[:n_rows], axis=0) / np.maximum((~missing[:n_rows]).sum(axis=0), 1)
    cells = np.where(missing, np.where(categorical, -1, mean), cells).T
    known, found = np.ascontiguousarray(cells[:, :n_rows]), []
    step = max(1, 20_000_000 // known.size)
    with (threads := Threads(watch)).turn():
        for start in range(n_rows, cells.shape[1], step):
            threads.pause()
            new = cells[:, start : start + step].copy()
            found.append(np.zeros((*new.shape, len(train.classes))))
            scratch = np.empty(n_rows), np.empty((VOTERS, 2))
            vote_by_prefix(
                known, new, categorical, train.labels, train.weights, *scratch, found[-1]
            )
    return np.concatenate(found, axis=1)
