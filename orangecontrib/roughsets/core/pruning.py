"""Drops the attributes that later ones made unnecessary."""

from .scorer import Scorer


def prune(scorer: Scorer, chosen: list[int], n_kept: int, goal: float) -> list[int]:
    """From last to first, drop each attribute without which the goal is still reached.

    The first `n_kept` stay, and so does the only one left. Passes repeat until none drops anything.
    """
    while True:
        kept, free = chosen[:n_kept], chosen[n_kept:]
        remaining = kept + _needed(scorer, kept, free, goal)
        # Where one foe settles a row the value never rises as attributes go, so one pass is enough.
        if len(remaining) == len(chosen) or scorer.request.any_foe:
            return remaining
        chosen = remaining


def _needed(scorer: Scorer, others: list[int], tried: list[int], goal: float) -> list[int]:
    """Return those of `tried` that must stay beside `others`.

    Halving lets the engine share the work on `others`: k log k refinements in place of k * k.
    """
    if len(tried) <= 1:
        return [] if others and scorer.reaches(scorer.value(others), goal) else tried
    if others:
        scorer.engine.prepare(others)
    early, late = tried[: len(tried) // 2], tried[len(tried) // 2 :]
    late = _needed(scorer, others + early, late, goal)
    return _needed(scorer, others + late, early, goal) + late
