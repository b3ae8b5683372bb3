"""Drops the attributes that later ones made unnecessary."""

from ..measures.objective import Objective


def prune(objective: Objective, chosen: list[int], n_kept: int, goal: float) -> None:
    """From last to first, drop each attribute without which the goal is still reached.

    The first `n_kept` stay, and so does the only one left. Passes repeat until none drops anything.
    """
    while True:
        before = len(chosen)
        for column, value in objective.without_each(chosen, chosen[n_kept:]):
            if len(chosen) > 1 and objective.reaches(value, goal):
                chosen.remove(column)
        if len(chosen) == before or objective.monotone:
            return
