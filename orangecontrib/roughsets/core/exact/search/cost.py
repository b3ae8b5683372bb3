"""The search of `DecisionCost` (Xiong, Wu and Wang)."""

import math
from dataclasses import dataclass

import numpy as np

from ..measures.counted import DecisionCost, Entropy
from ..measures.measure import Measure
from ..measures.objective import Objective
from ..relations.sums import RowMeans
from .selection import Search, Selection


class _Information(Entropy):
    """H(D) - H(D|B), in bits."""

    def _value(self, means: RowMeans, empty: RowMeans) -> np.ndarray:
        return (empty.log_loss - means.log_loss) / math.log(2)


@dataclass(frozen=True)
class CostSearch(Search):
    """Adds the most relevant and independent candidate for as long as the cost does not rise.

    eta(B) = mean I(a) + mean I(a|b), with I(a) = H(D) - H(D|a) and I(a|b) = H(D|b) - H(D|a,b).
    The terms among the chosen attributes are the same for every candidate, so they are left out.

    It has no sampled rounds. Close values of eta are the rule, and settling them on all rows takes
    nearly every pair of attributes. Settled on samples, reducts were up to a third longer.
    """

    @staticmethod
    def serves(measure: Measure) -> bool:
        return isinstance(measure, DecisionCost)

    def extend(self, selection: Selection, objective: Objective) -> None:
        chosen = selection.chosen
        information = objective.under(_Information())
        relevance = information.with_each((), np.arange(objective.n_attributes))
        independence = np.zeros(len(relevance))  # the sum of I(a|b) + I(b|a) over the chosen b
        paired = 0  # how many of the chosen that sum has so far
        shortest = max(len(chosen), 1)
        values = {len(chosen): objective.value(chosen)} if chosen else {}

        while len(chosen) < selection.limit:
            size = len(chosen)
            if size and objective.reaches(values[size], 1):
                selection.stop_reason = "goal"
                break
            candidates = selection.candidates()
            for column in chosen[paired:]:
                joint = information.with_each([column], candidates)
                independence[candidates] += 2 * joint - relevance[column] - relevance[candidates]
            paired = size
            candidates = selection.draw(candidates)
            selection.evaluations += len(candidates)
            eta = (relevance[candidates] + independence[candidates] / max(size, 1)) / (size + 1)
            best = candidates[[objective.best(candidates, eta)]]
            if size and not objective.reaches(objective.with_each(chosen, best)[0], values[size]):
                selection.stop_reason = "cost_rises"
                break
            values[size + 1] = selection.accept(best[0])

        # Keep the shortest start of the list that costs as little as any.
        selection.goal = max(values.values())
        while not objective.reaches(values[shortest], selection.goal):
            shortest += 1
        del chosen[shortest:]
