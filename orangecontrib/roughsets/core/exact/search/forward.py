"""The greedy forward search: plain, per class (Jiang and Liu) and three-way (the same)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..measures.objective import Objective
from .racing import has_samples, race
from .selection import Round, Search, Selection

_NOBODY = np.empty(0, np.intp)


class _Gains(NamedTuple):
    """Per candidate."""

    gains: np.ndarray
    is_exact: np.ndarray
    margins: np.ndarray | float = 0.0  #: by how much an estimated gain may be too low
    rows: np.ndarray | None = None  #: the rows that settled it, if there were samples


@dataclass(frozen=True)
class ForwardSearch(Search):
    """Adds the candidate of greatest gain until the goal is reached.

    In the three-way search a weak candidate is rejected, and returns only if no deferred one gains.
    """

    tolerance: float
    per_class: bool
    three_way: bool
    reject_below: float
    sampled_rounds: bool

    def extend(self, selection: Selection, objective: Objective) -> None:
        self._set_goal(selection, objective)
        chosen = selection.chosen
        value = objective.value(chosen)
        is_deferred = np.ones(objective.n_attributes, bool)
        is_deferred[chosen] = False
        is_rejected = np.zeros(objective.n_attributes, bool)

        while len(chosen) < selection.limit:
            if chosen and objective.reaches(value, selection.goal):
                break
            candidates = selection.draw(np.flatnonzero(is_deferred))
            gains, is_exact, margins, rows = self._gains(objective, chosen, candidates, value)
            readmitted = _NOBODY
            if gains.max(initial=0) <= objective.slack and is_rejected.any():
                readmitted = selection.draw(np.flatnonzero(is_rejected))
                is_deferred[readmitted] = True
                is_rejected[readmitted] = False
                candidates = np.union1d(candidates, readmitted)
                gains, is_exact, margins, rows = self._gains(objective, chosen, candidates, value)

            left, merits = candidates[is_exact], gains[is_exact]
            if self.per_class and len(left) > 1:
                merits = _elected(objective, chosen, left, merits)
            best = int(left[objective.best(left, merits)])
            is_deferred[best] = False
            rejected = _NOBODY
            if self.three_way:
                bar = self.reject_below * gains.max(initial=0) + objective.slack
                is_weak = gains + margins <= bar
                rejected = candidates[is_weak & is_deferred[candidates]]
                is_deferred[rejected] = False
                is_rejected[rejected] = True
            selection.evaluations += len(candidates)
            selection.rounds.append(Round(candidates, gains, best, rejected, readmitted, rows))
            value = selection.accept(best)

    def _gains(
        self, objective: Objective, chosen: list[int], candidates: np.ndarray, value: float
    ) -> _Gains:
        """With sampled rounds, only the candidates that a race leaves get their exact gains."""
        sampled = None
        if self.sampled_rounds and len(candidates) > 1 and has_samples(objective.n_rows):
            sampled = objective.sampled(chosen, len(candidates))
        if sampled is None:
            gains = objective.with_each(chosen, candidates) - value
            return _Gains(gains, np.ones(len(candidates), bool))
        is_left, leads, margins, rows = race(candidates, sampled, objective.n_rows)
        left = candidates[is_left]
        if len(left) == 1:  # its neighbors then serve the next round too
            exact = np.array([objective.value([*chosen, int(left[0])])]) - value
        else:
            exact = objective.with_each(chosen, left) - value
            rows[is_left] = objective.n_rows
        gains = exact.max() + leads
        gains[is_left] = exact
        return _Gains(gains, is_left, np.where(is_left, 0, margins), rows)

    def _set_goal(self, selection: Selection, objective: Objective) -> None:
        full_value = objective.value(range(objective.n_attributes))
        if full_value > objective.slack:
            selection.goal = (1 - self.tolerance) * full_value
            selection.stop_reason = "goal"
        else:  # any one attribute is as good as all
            selection.goal = -np.inf
            selection.stop_reason = "no_goal"


def _elected(
    objective: Objective, chosen: list[int], candidates: np.ndarray, gains: np.ndarray
) -> np.ndarray:
    """Let each class that can still gain nominate a candidate. Keep the gains of the winners."""
    votes = np.zeros(len(candidates), int)
    for class_gains in objective.gains_by_class(chosen, candidates):
        if class_gains.max() > objective.slack:
            votes[objective.best(candidates, class_gains)] += 1
    return np.where(votes == votes.max(), gains, -np.inf)
