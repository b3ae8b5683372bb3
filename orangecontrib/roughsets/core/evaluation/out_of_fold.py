"""Out-of-fold predictions: each held-out row is predicted by a fit that has not seen it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..runtime.jobs import run_jobs
from ..runtime.lazy import lazy
from ..runtime.progress import Progress
from .splits import Split

#: Fits on training rows, and returns an array with an entry for each held-out row. The entries may
#: have any shape: a number, the shares of the classes, or those for each of several models.
Predict = Callable[[np.ndarray, np.ndarray, Progress | None], np.ndarray]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The held-out rows of some splits, fold after fold."""

    splits: Sequence[Split]

    @lazy
    def rows(self) -> np.ndarray:
        return np.concatenate([test for _, test in self.splits])

    @lazy
    def folds(self) -> np.ndarray:
        """The fold of each of `rows`."""
        return np.repeat(np.arange(len(self.splits)), [len(test) for _, test in self.splits])


@dataclass(frozen=True, eq=False)
class OutOfFold(HeldOut):
    predictions: np.ndarray  #: an entry for each of `rows`


def out_of_fold(
    splits: Sequence[Split],
    predict: Predict,
    n_jobs: int | None = 1,
    progress: Progress | None = None,
) -> OutOfFold:
    """Call `predict(train, test, progress)` for each split, and keep what it returns."""
    return OutOfFold(splits, np.concatenate(run_jobs(predict, splits, n_jobs, progress)))
