"""The two kinds of decision. `Cases.of` tells them apart, so that nothing else has to."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ...stored import stored
from ..runtime.lazy import lazy


@dataclass(frozen=True, eq=False)
class Decision(ABC):
    """What is to be predicted, as a vector per row: `sizes` at the place `slots`, and 0 elsewhere.

    Predictions are such vectors too: the shares of the classes, or one number.
    """

    slots: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray  #: with a mean of 1
    width: int

    by_class = True

    def __getitem__(self, rows: np.ndarray) -> "Decision":
        return type(self)(self.slots[rows], self.sizes[rows], self.weights[rows], self.width)

    @lazy
    def vectors(self) -> np.ndarray:
        return (self.slots[:, None] == np.arange(self.width)) * self.sizes[:, None]

    @lazy
    def guess(self) -> np.ndarray:
        """The prediction that knows no attribute."""
        return np.bincount(self.slots, self.sizes * self.weights, self.width) / self.weights.sum()

    @property
    def answers(self) -> np.ndarray:
        return self.slots if self.by_class else self.sizes

    def errors(self, predictions: np.ndarray) -> np.ndarray:
        """Return squared errors, which for classes are Brier's."""
        return np.asarray(((predictions - self.vectors) ** 2).sum(axis=-1))

    @abstractmethod
    def surprise(self, said: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the loss of what neighbors said of each row, in nats a row, and its slopes."""

    @abstractmethod
    def said(self, predictions: np.ndarray) -> np.ndarray:
        """Return the part of predictions that `surprise` judges."""

    def bounded(self, predictions: np.ndarray) -> np.ndarray:
        """Return predictions within the range of the decision."""
        return predictions.clip(self.vectors.min(), self.vectors.max())


@stored("class target")
class Classes(Decision):
    def surprise(self, said: np.ndarray) -> tuple[float, np.ndarray]:
        likely, shares = (
            0.95 * said + 0.05 * self.guess[self.slots],
            self.weights / self.weights.sum(),
        )
        return float(-np.log(likely) @ shares), -0.95 * shares / likely

    def said(self, predictions: np.ndarray) -> np.ndarray:
        shares = predictions.clip(1e-9)
        return np.asarray(shares[np.arange(len(shares)), self.slots] / shares.sum(axis=1))


@stored("number target")
class Numbers(Decision):
    by_class = False

    def surprise(self, said: np.ndarray) -> tuple[float, np.ndarray]:
        misses, shares = said - self.sizes, self.weights / self.weights.sum()
        error = 0.01 + misses**2 @ shares
        return float(np.log(error) / 2), misses * shares / error

    def said(self, predictions: np.ndarray) -> np.ndarray:
        return predictions[:, 0]
