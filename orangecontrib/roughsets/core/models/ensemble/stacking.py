"""How the members' predictions are weighed and calibrated, as held-out rows say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar, nnls
from scipy.special import softmax

from ....stored import stored
from ...data.target import Decision

#: Equal weights count for about this many rows. On small tables, 15 and 100 both predicted worse.
PRIOR_ROWS = 40
#: In nats, what it costs to move the logarithm of the power by 1. It steadies small tables,
#: on which 8 and 30 gave worse probabilities.
POWER_PENALTY = 2
#: It keeps the weights unique where members predict alike.
_LEAST_PENALTY = 1e-6


@stored("stacking")
@dataclass(frozen=True, eq=False)
class Stacking:
    guess: np.ndarray  #: the prediction that knows no attribute
    weights: np.ndarray  #: per member. What they lack of 1 goes to the guess
    power: float = 1.0  #: of probabilities over the guess. Above 1 it makes them bolder

    @classmethod
    def equal(cls, guess: np.ndarray, n_members: int) -> "Stacking":
        return cls(guess, np.full(n_members, 1 / n_members))

    def shares(self, kinds: Sequence[str]) -> dict[str, float]:
        """Return each kind's share of the weights, given the kind of each member."""
        total = self.weights.sum() or 1
        found = dict.fromkeys(kinds, 0.0)
        for kind, weight in zip(kinds, self.weights, strict=True):
            found[kind] += float(weight / total)
        return found

    def __call__(self, predictions: np.ndarray) -> np.ndarray:
        """Turn rows x members x outputs into rows x outputs."""
        deviations = _on_simplex(predictions) - self.guess
        pooled = _on_simplex(self.guess + np.einsum("rmo,m->ro", deviations, self.weights))
        return pooled if self.power == 1 else _sharpened(pooled, self.guess, self.power)


def fit_stacking(
    predictions: np.ndarray, decision: Decision, guess: np.ndarray, is_ordered: bool
) -> Stacking:
    """Weigh by least squares with no negative weight (stacking), and then scale by temperature.

    `decision` has the held-out rows. Ordered classes are not scaled, as that could break the order.
    """
    n_rows, n_members, _ = predictions.shape
    weights = decision.weights / decision.weights.mean()
    roots = weights[:, None] ** 0.5
    deviations = (_on_simplex(predictions) - guess) * roots[..., None]
    deviations = deviations.transpose(0, 2, 1).reshape(-1, n_members)
    truth = ((decision.vectors - guess) * roots).ravel()

    def weighed(penalty: float) -> np.ndarray:
        """Non-negative ridge regression toward equal weights."""
        design = np.vstack([deviations, penalty * np.eye(n_members)])
        wanted = np.r_[truth, np.full(n_members, penalty / n_members)]
        return np.asarray(nnls(design, wanted, maxiter=200)[0])

    residuals = deviations @ weighed(_LEAST_PENALTY) - truth
    variance = residuals @ residuals / n_rows
    shares = weighed((PRIOR_ROWS * variance) ** 0.5 + _LEAST_PENALTY)
    if not decision.by_class:
        return Stacking(guess, shares)
    # The guess keeps one row's share, so that no class is ever impossible.
    stacking = Stacking(guess, shares / max(shares.sum(), 1) * n_rows / (n_rows + 1))
    if is_ordered and decision.width > 2:
        return stacking
    pooled = stacking(predictions)

    def loss(power: float) -> float:
        likelihoods = decision.judged_part(_sharpened(pooled, guess, power))
        return float(-np.log(likelihoods) @ weights + POWER_PENALTY * np.log(power) ** 2)

    best = minimize_scalar(loss, bounds=(0.5, 3), method="bounded", options={"xatol": 0.01})
    return replace(stacking, power=float(best.x))


def _sharpened(shares: np.ndarray, guess: np.ndarray, power: float) -> np.ndarray:
    logs = np.log(shares.clip(1e-12))
    return np.asarray(softmax(power * logs + (1 - power) * np.log(guess.clip(1e-12)), axis=1))


def _on_simplex(outputs: np.ndarray) -> np.ndarray:
    """Return the nearest shares that sum to 1 with none negative. One number stays as it is."""
    width = outputs.shape[-1]
    if width == 1:
        return outputs
    descending = np.sort(outputs)[..., ::-1]
    excess = (descending.cumsum(axis=-1) - 1) / np.arange(1, width + 1)
    return np.asarray(outputs - excess.max(axis=-1, keepdims=True)).clip(0, 1)
