"""The kinds of decision. `decision_in` tells them apart, so that nothing else has to."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from ...stored import stored
from ..runtime.lazy import lazy
from .system import DecisionSystem

#: No row's curvature falls below this share of the first one. Where the classes are separated it
#: would otherwise vanish, and the evidence for the columns that separate them with it.
_LEAST_CURVATURE = 0.02
#: Newton steps are taken for each class alone, and two classes would each go the whole way.
_SOFTMAX_DAMPING = 1.4
#: The residual variance is taken for at least this share of the whole, so that it never is 0.
_LEAST_VARIANCE = 1e-4
#: The guess gets this share in what neighbors say, so that one surprising row cannot outweigh all.
_GUESS_SHARE = 0.05
#: For the same reason, their squared error counts as at least this share of the variance.
_LEAST_ERROR = 0.01
#: Scores are cut here, since their exponentials must fit into single precision.
_LARGEST_SCORE = 60


@dataclass(frozen=True, eq=False)
class Decision(ABC):
    """What is to be predicted, as a vector per row: `sizes` at the place `slots`, and 0 elsewhere.

    Predictions are such vectors too: the shares of the classes, or one number. Models that add
    points give *scores*, rows x outputs, from which `predictions_of` makes predictions.
    """

    slots: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray  #: with a mean of about 1
    width: int

    by_class = True

    def __getitem__(self, rows: np.ndarray | slice) -> "Decision":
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
        """Each row's class, or its number."""
        return self.sizes

    @property
    def is_rare(self) -> np.ndarray:
        """The rows that evidence hangs on: those outside the largest class. Of a number, all."""
        return np.ones(len(self.slots), bool)

    @lazy
    def outputs(self) -> np.ndarray:
        """What scores are fitted to: the `vectors`, but of two classes the second alone."""
        return self.vectors.astype(np.float32)

    def bounded(self, predictions: np.ndarray) -> np.ndarray:
        """Return predictions within the range of the decision."""
        return predictions.clip(self.vectors.min(), self.vectors.max())

    @abstractmethod
    def judged_part(self, predictions: np.ndarray) -> np.ndarray:
        """Return what `log_loss` reads: the share of a row's own class, or the number."""

    @abstractmethod
    def log_loss(self, predicted: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the mean loss of `judged_part`s in nats, and its derivative by each row's."""

    @abstractmethod
    def first_scores(self) -> np.ndarray:
        """Return the scores of the guess."""

    @abstractmethod
    def losses(self, scores: np.ndarray) -> np.ndarray:
        """Return each row's log loss, or half its squared error."""

    @abstractmethod
    def derivatives(self, scores: np.ndarray) -> np.ndarray:
        """Return rows x 2 * outputs: the log likelihood's gradients, then its curvatures."""

    def dispersion(self, scores: np.ndarray) -> float:
        """Return the loss that one nat of the likelihood stands for."""
        return 1.0

    def loss(self, scores: np.ndarray) -> float:
        return float(self.losses(scores) @ self.weights / self.weights.sum())


@stored("class target")
class Classes(Decision):
    @property
    def answers(self) -> np.ndarray:
        return self.slots

    @property
    def is_rare(self) -> np.ndarray:
        return np.asarray(self.slots != self.guess.argmax())

    def judged_part(self, predictions: np.ndarray) -> np.ndarray:
        shares = predictions.clip(1e-9)
        return np.asarray(shares[np.arange(len(shares)), self.slots] / shares.sum(axis=1))

    def log_loss(self, predicted: np.ndarray) -> tuple[float, np.ndarray]:
        likely = (1 - _GUESS_SHARE) * predicted + _GUESS_SHARE * self.guess[self.slots]
        shares = self.weights / self.weights.sum()
        return float(-np.log(likely) @ shares), -(1 - _GUESS_SHARE) * shares / likely

    def first_scores(self) -> np.ndarray:
        logs = np.log(self.guess.clip(1e-6))
        return np.asarray(np.diff(logs) if self.width == 2 else logs)

    def losses(self, scores: np.ndarray) -> np.ndarray:
        if self.width == 2:
            against = scores[:, 0] * (1 - 2 * self.outputs[:, 0])
            return np.asarray(np.maximum(against, 0) + np.log(1 + np.exp(-abs(against))))
        own = scores[np.arange(len(scores)), self.slots]
        odds = np.exp((scores - own[:, None]).clip(-_LARGEST_SCORE, _LARGEST_SCORE))
        return np.asarray(np.log(odds @ np.ones(self.width, odds.dtype)))

    def derivatives(self, scores: np.ndarray) -> np.ndarray:
        n_outputs = scores.shape[1]
        guess = self.guess[-n_outputs:].astype(np.float32).clip(1e-6, 1 - 1e-6)
        if n_outputs == 1:
            shares = 1 / (1 + np.exp(-scores.clip(-_LARGEST_SCORE, _LARGEST_SCORE)))
        else:
            shares = np.exp(scores.clip(-_LARGEST_SCORE, _LARGEST_SCORE))
            shares /= shares @ np.ones((n_outputs, 1), shares.dtype)
        curvatures = np.maximum(shares * (1 - shares), _LEAST_CURVATURE * guess * (1 - guess))
        if n_outputs > 1:
            curvatures *= _SOFTMAX_DAMPING
        weights = self.weights.astype(np.float32)[:, None]
        derivatives = np.empty((len(scores), 2 * n_outputs), np.float32)
        derivatives[:, :n_outputs] = (self.outputs - shares) * weights
        derivatives[:, n_outputs:] = curvatures * weights
        return derivatives

    @lazy
    def outputs(self) -> np.ndarray:
        classes = np.arange(self.width) if self.width > 2 else np.array([1])
        return np.asarray(self.slots[:, None] == classes, np.float32)


@stored("number target")
class Numbers(Decision):
    by_class = False

    def judged_part(self, predictions: np.ndarray) -> np.ndarray:
        return predictions[:, 0]

    def log_loss(self, predicted: np.ndarray) -> tuple[float, np.ndarray]:
        misses = predicted - self.sizes
        shares = self.weights / self.weights.sum()
        error = _LEAST_ERROR + misses**2 @ shares
        return float(np.log(error) / 2), misses * shares / error

    def first_scores(self) -> np.ndarray:
        return self.guess

    def losses(self, scores: np.ndarray) -> np.ndarray:
        misses = self.outputs - scores
        return np.asarray(np.einsum("ij,ij->i", misses, misses) / 2)

    def derivatives(self, scores: np.ndarray) -> np.ndarray:
        misses = self.outputs - scores
        weights = self.weights.astype(np.float32)
        variances = np.maximum(weights @ misses**2 / weights.sum(), _LEAST_VARIANCE)
        derivatives = np.empty((len(scores), 2 * self.width), np.float32)
        np.divide(weights[:, None], variances, out=derivatives[:, self.width :])
        np.multiply(misses, derivatives[:, self.width :], out=derivatives[:, : self.width])
        return derivatives

    def dispersion(self, scores: np.ndarray) -> float:
        return 2 * self.loss(scores) / self.width


class Several(Numbers):
    """Several decisions, each as standard scores: `sizes` are rows x outputs.

    A decision with classes has an output for each. An unknown value stands at the mean, which is 0.
    """

    @lazy
    def vectors(self) -> np.ndarray:
        return self.sizes

    @lazy
    def guess(self) -> np.ndarray:
        return np.asarray(self.weights @ self.sizes / self.weights.sum())


def predictions_of(scores: np.ndarray, by_class: bool) -> np.ndarray:
    """Return the probabilities of all classes, or the numbers."""
    if not by_class:
        return scores
    if scores.shape[1] == 1:
        return np.asarray(expit(np.hstack([-scores, scores])))
    return np.asarray(softmax(scores, axis=1))


def answers_in(system: DecisionSystem) -> np.ndarray:
    """Return each row's class, or its number in the table's own units."""
    return system.labels if system.numbers is None else system.numbers


def decision_in(system: DecisionSystem) -> tuple[Decision, float, float]:
    """Return a table's decision, and the origin and unit in which a number is then measured.

    Weights say which rows matter, and are no evidence: they add up to the effective rows (Kish).
    """
    weights = system.weights / system.weights.max()
    weights *= weights.sum() / (weights @ weights)
    if system.numbers is None:
        return Classes(system.labels, np.ones(len(weights)), weights, len(system.classes)), 0, 1
    largest = float(abs(system.numbers).max()) or 1.0
    shares = system.numbers / largest  # so that squares cannot overflow
    mean = shares.mean()
    deviation = shares.std() or 1.0
    numbers = Numbers(np.zeros_like(system.labels), (shares - mean) / deviation, weights, 1)
    return numbers, largest * mean, largest * deviation
