"""Drops the attributes that later ones made unnecessary."""

import numpy as np

from ..measures.objective import Objective
from .racing import has_samples, mean_and_margin, sample_sizes

#: The engine tries eight candidates in the time of one, so one set is worth a sample if eight are.
_AS_MANY_AS = 8


def prune(
    objective: Objective, chosen: list[int], n_kept: int, goal: float, on_samples: bool = False
) -> None:
    """From last to first, drop each attribute without which the goal is still reached.

    The first `n_kept` stay, and so does the only one left. Passes repeat until none drops anything.
    A sample can show that an attribute is needed, but only all rows can drop one.
    """
    while True:
        before = len(chosen)
        members = chosen[n_kept:]
        if on_samples and before > 2 and has_samples(objective.n_rows):
            members = _in_doubt(objective, chosen, members, goal)
        for column, value in objective.without_each(chosen, members):
            if len(chosen) > 1 and objective.reaches(value, goal):
                chosen.remove(column)
        if len(chosen) == before or objective.monotone:
            return


def _in_doubt(
    objective: Objective, chosen: list[int], members: list[int], goal: float
) -> list[int]:
    """Return the members that no sample shows to be needed."""
    with_all = objective.sampled(chosen[:-1], _AS_MANY_AS)
    if with_all is None:
        return members
    to_spare = objective.value(chosen) - goal + objective.slack

    def is_needed(column: int) -> bool:
        *others, last = (other for other in chosen if other != column)
        without = objective.sampled(others, _AS_MANY_AS)
        if without is None:
            return False
        for size in sample_sizes(objective.n_rows):
            losses = with_all(np.array(chosen[-1:]), size) - without(np.array([last]), size)
            loss, margin = mean_and_margin(losses[:, 0, 0], size / objective.n_rows)
            if loss - margin > to_spare:
                return True
        return False

    return [column for column in members if not is_needed(column)]
