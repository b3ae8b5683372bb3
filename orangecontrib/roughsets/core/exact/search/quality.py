"""The search of `AttributeQuality` (Li, Jiang and Bao)."""

from dataclasses import dataclass

import numpy as np

from ..measures.counted import AttributeQuality
from ..measures.measure import Measure
from ..measures.objective import Objective
from ..relations.sums import SHARE_SLACK, RowMeans
from .selection import Search, Selection


@dataclass(frozen=True, kw_only=True)
class _Purity(AttributeQuality):
    """The mean purity of the positive region, or 0 if that is empty."""

    def _value(self, means: RowMeans, empty: RowMeans) -> np.ndarray:
        positive = np.maximum(1 - means.outside, 1e-300)
        return np.where(positive > SHARE_SLACK, 1 - means.impurity / positive, 0)


@dataclass(frozen=True)
class QualitySearch(Search):
    """Adds the candidate with the greatest gain times growth in purity, while it gains enough."""

    measure: AttributeQuality

    @staticmethod
    def serves(measure: Measure) -> bool:
        return isinstance(measure, AttributeQuality)

    def extend(self, selection: Selection, objective: Objective) -> None:
        chosen = selection.chosen
        measure = self.measure
        value = objective.value(chosen)
        purity = objective.under(_Purity(beta=measure.beta))
        while len(chosen) < selection.limit:
            candidates = selection.draw(selection.candidates())
            before = purity.value(chosen)
            selection.evaluations += len(candidates)
            gains = objective.with_each(chosen, candidates) - value
            growth = (purity.with_each(chosen, candidates) - before) / (before or 1)
            at = objective.best(candidates, gains * np.maximum(growth, measure.min_growth))
            under_way = chosen and objective.reaches(value, measure.min_gain)
            if under_way and not objective.reaches(gains[at], measure.min_gain):
                selection.stop_reason = "small_gain"
                break
            value = selection.accept(candidates[at])
        selection.goal = value
