"""The search of `AttributeQuality` (Li, Jiang and Bao)."""

import numpy as np

from .counting.tallies import SHARE_SLACK, Tallies
from .forward import Draw, Path
from .measures import AttributeQuality
from .scorer import Scorer


def search_by_quality(
    scorer: Scorer, measure: AttributeQuality, path: Path, draw: Draw, limit: int
) -> None:
    """Add the candidate with the greatest gain times growth in purity, while it gains enough."""
    value = scorer.value(path.chosen)
    while len(path.chosen) < limit:
        candidates = draw(path.candidates(scorer))
        sums = scorer.try_each(path.chosen, candidates)
        path.evaluations += len(candidates)
        gains = scorer.values(sums) - value
        before = _purity(scorer.means(scorer.sums(path.chosen)))[0]
        growth = (_purity(scorer.means(sums)) - before) / (before or 1)
        at = scorer.best(candidates, gains * np.maximum(growth, measure.min_growth))
        under_way = path.chosen and scorer.reaches(value, measure.min_gain)
        if under_way and not scorer.reaches(gains[at], measure.min_gain):
            path.stop_reason = "small_gain"
            break
        value = path.accept(scorer, candidates, sums, at)
    path.goal = value


def _purity(tallies: Tallies) -> np.ndarray:
    """Return the mean purity of the positive region, or 0 if that is empty."""
    positive = 1 - tallies.outside
    return np.where(positive > SHARE_SLACK, 1 - tallies.impurity / np.maximum(positive, 1e-300), 0)
