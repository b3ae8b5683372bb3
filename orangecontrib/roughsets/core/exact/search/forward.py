"""The greedy forward search: plain, per class (Jiang and Liu) and three-way (the same)."""

from dataclasses import dataclass

import numpy as np

from ..measures.objective import Objective
from .selection import Round, Search, Selection


@dataclass(frozen=True)
class ForwardSearch(Search):
    """Adds the candidate of greatest gain until the goal is reached."""

    tolerance: float
    per_class: bool
    three_way: bool
    reject_below: float

    def extend(self, selection: Selection, objective: Objective) -> None:
        chosen, slack = selection.chosen, objective.slack
        full_value = objective.value(range(objective.n_attributes))
        selection.goal, selection.stop_reason = (1 - self.tolerance) * full_value, "goal"
        if full_value <= slack:
            selection.goal, selection.stop_reason = -np.inf, "no_goal"
        value, nobody = objective.value(chosen), np.empty(0, np.intp)
        deferred, rejected = (
            np.ones(objective.n_attributes, bool),
            np.zeros(objective.n_attributes, bool),
        )
        deferred[chosen] = False

        while len(chosen) < selection.limit and not (
            chosen and objective.reaches(value, selection.goal)
        ):
            candidates, readmitted = selection.draw(deferred.nonzero()[0]), nobody
            gains = objective.with_each(chosen, candidates) - value
            if gains.max(initial=0) <= slack and rejected.any():
                readmitted = selection.draw(rejected.nonzero()[0])
                deferred[readmitted], rejected[readmitted] = True, False
                candidates = np.union1d(candidates, readmitted)
                gains = objective.with_each(chosen, candidates) - value
            merits = _elected(objective, chosen, candidates, gains) if self.per_class else gains
            best, dropped = int(candidates[objective.best(candidates, merits)]), nobody
            deferred[best] = False
            if self.three_way:
                weak = gains <= self.reject_below * gains.max(initial=0) + slack
                dropped = candidates[weak & deferred[candidates]]
                deferred[dropped], rejected[dropped] = False, True
            selection.evaluations += len(candidates)
            selection.rounds.append(Round(candidates, gains, best, dropped, readmitted))
            value = selection.accept(best)


def _elected(
    objective: Objective, chosen: list[int], candidates: np.ndarray, gains: np.ndarray
) -> np.ndarray:
    """Let each class that can still gain nominate a candidate. Keep the gains of the winners."""
    votes = np.zeros(len(candidates), int)
    for class_gains in objective.gains_by_class(chosen, candidates):
        if class_gains.max() > objective.slack:
            votes[objective.best(candidates, class_gains)] += 1
    return np.where(votes == votes.max(), gains, -np.inf)
