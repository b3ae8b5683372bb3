"""The decision as the search sees it: with few enough classes, no far values and fair weights."""

from dataclasses import replace

import numpy as np

from ..additive.backfitting import Backfitting
from ..data.far_values import NARROW
from ..data.target import Decision
from . import constants as c

#: Boosting keeps as many classes apart as fill these rows times classes, which bounds its memory.
CLASS_CELLS = 2_000_000
#: The greatest ratio between the weights of two decisions. One that nothing predicts would
#: otherwise be magnified until its noise chose the columns.
MOST_DECISION_WEIGHT = 5


def with_fewer_classes(decision: Decision) -> Decision:
    """Deal too many classes into fewer. What tells the classes apart also tells those apart."""
    affordable = max(c.MOST_CLASSES, CLASS_CELLS // len(decision.slots))
    width = min(decision.width, affordable)
    return replace(decision, slots=decision.slots % width, width=width)


def winsorized(numbers: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Return given values of a numeric decision as standard scores, with the far ones drawn in."""
    ordered = np.sort(numbers) / 2  # halved, so that no difference overflows
    low, high = NARROW.of(ordered)
    known_shares = (ordered.clip(low, high) - low) / (high - low)
    given_shares = ((given / 2).clip(low, high) - low) / (high - low)
    return np.asarray((given_shares - known_shares.mean()) / known_shares.std())


def evenly_weighed(fit: Backfitting) -> Decision:
    """Scale each of several decisions so that what the fit gains for it is about the same."""
    several = fit.decision
    unexplained = ((several.vectors - fit.scores) ** 2).mean(axis=0)
    gains = 1 - unexplained / np.maximum(several.vectors.var(axis=0), 1e-12)
    gains = np.maximum(gains, max(gains.max(), 1e-3) / MOST_DECISION_WEIGHT)
    return replace(several, sizes=several.vectors * (gains.max() / gains) ** 0.5)
