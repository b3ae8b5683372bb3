"""Grows one LEM2 rule.

A rule on noisy numbers takes thousands of steps, each of which excludes a few rows. So nothing is
counted twice: each candidate keeps its counts, and an excluded row is taken out of them.
"""

from typing import NamedTuple

import numpy as np

from ...runtime.compiled.jit import inline, kernel

#: What a row is to the rule: to be covered; to be excluded; neither, or excluded already.
GOAL, FOE, OUT = range(3)
#: Counts have the goal's weight at `GOAL` and the number of foes at `FOE`. Then follows, for an
#: equality, the number of goal rows, and for a cut the weight of all rows, covered or not.
_GOAL_ROWS = _ALL_ROWS = 2
_SLACK = 1e-9


class Equalities(NamedTuple):
    """The conditions that a cell has one category, or is missing."""

    met: np.ndarray  #: rows x attributes: the condition that a row meets, or the one after the last
    places: np.ndarray  #: per condition, its attribute's place in `met`
    columns: np.ndarray  #: and in the table
    sizes: np.ndarray  #: and the weight of all rows that meet it


class Sides(NamedTuple):
    """Each numeric attribute's rows from its low end, and from its high end, missing cells first.

    A cut is a place in such an order, and excludes the rows before it.
    """

    orders: np.ndarray  #: sides x places: the row there
    is_cut: np.ndarray  #: sides x places: whether a new value starts there
    places: np.ndarray  #: rows x sides: the inverse of `orders`
    columns: np.ndarray  #: per side, its attribute


class Growth(NamedTuple):
    """The state of a growing rule. Per side, only the best cut counts, and it only moves inward."""

    states: np.ndarray  #: per row
    covered: np.ndarray  #: the goal's weight and the number of foes
    meeting: np.ndarray  #: 3 x equalities: the counts of the covered rows that meet each
    outside: np.ndarray  #: 3 x sides: the counts of the covered rows before the cut
    cuts: np.ndarray
    next_goals: np.ndarray  #: per side, the place of a goal row with the first value that is kept
    taken: np.ndarray  #: per side, the last cut that the rule has taken


def growth_of(states: np.ndarray, equalities: Equalities, sides: Sides) -> Growth:
    n_sides = len(sides.columns)
    meeting = np.zeros((3, len(equalities.sizes) + 1))
    places = np.zeros((3, n_sides), np.int32)
    return Growth(states, np.zeros(2), meeting, np.zeros((3, n_sides)), *places)


@inline
def _count(
    growth: Growth, equalities: Equalities, weights: np.ndarray, row: int, sign: float
) -> float:
    """Count a row in or out of the rule and of its equalities, and return by how much."""
    state = growth.states[row]
    amount = sign * weights[row] if state == GOAL else sign
    growth.covered[state] += amount
    for place in range(equalities.met.shape[1]):
        condition = np.uintp(equalities.met[row, place])
        growth.meeting[state, condition] += amount
        growth.meeting[_GOAL_ROWS, condition] += sign * (state == GOAL)
    return float(amount)


@inline
def _exclude(
    growth: Growth, equalities: Equalities, sides: Sides, weights: np.ndarray, row: int
) -> None:
    if growth.states[row] == OUT:
        return
    amount = _count(growth, equalities, weights, row, -1.0)
    outside = growth.outside[growth.states[row]]
    places = sides.places[row]
    for side in range(len(places)):
        outside[side] += amount * (places[side] < growth.cuts[side])
    growth.states[row] = OUT


@inline
def _move_cut(growth: Growth, sides: Sides, weights: np.ndarray, side: int) -> bool:
    """Move in past a foe, and on to a goal row's value. Tell whether there is such a cut."""
    order = sides.orders[side]
    cut = growth.cuts[side]
    at = growth.next_goals[side]
    outside = growth.outside[:, side]
    lost, foes, size = outside[GOAL], outside[FOE], outside[_ALL_ROWS]
    while at < len(order) and not (foes > 0 and growth.states[order[at]] == GOAL):
        at += 1
        if at < len(order) and sides.is_cut[side, at]:
            for place in range(cut, at):
                row = np.uintp(order[place])
                lost += weights[row] * (growth.states[row] == GOAL)
                foes += growth.states[row] == FOE
                size += weights[row]
            cut = at
    outside[GOAL], outside[FOE], outside[_ALL_ROWS] = lost, foes, size
    growth.cuts[side] = cut
    growth.next_goals[side] = at
    return bool(at < len(order))


@inline
def _is_better(one: tuple[float, float, int], other: tuple[float, float, int]) -> bool:
    """LEM2 takes the condition that keeps most of the goal, then the one with fewest rows.

    Each is that goal, the weight of those rows, and the attribute, of which the first wins a tie.
    """
    if abs(one[0] - other[0]) > _SLACK:
        return one[0] > other[0]
    if abs(one[1] - other[1]) > _SLACK:
        return one[1] < other[1]
    return one[2] < other[2]


@kernel
def start_rule(growth: Growth, equalities: Equalities, weights: np.ndarray) -> None:
    for row in range(len(weights)):
        if growth.states[row] != OUT:
            _count(growth, equalities, weights, row, 1.0)


@kernel
def grow_rule(
    growth: Growth, equalities: Equalities, sides: Sides, weights: np.ndarray, steps: np.ndarray
) -> int:
    """Add conditions until no foe is covered or `steps` is full, and return their number.

    Only conditions that exclude a foe are tried, as LEM2 would drop any other again.
    weights: with a mean of 1.
    steps: gets each condition: an equality, or after those a side.
    """
    n_rows = len(weights)
    n_equalities = len(equalities.sizes)
    for step in range(len(steps)):
        if not growth.covered[FOE]:
            return step
        best = -1.0, np.inf, 0
        chosen = 0
        for i in range(n_equalities):
            if growth.meeting[_GOAL_ROWS, i] and growth.meeting[FOE, i] < growth.covered[FOE]:
                merit = growth.meeting[GOAL, i], equalities.sizes[i], equalities.columns[i]
                if _is_better(merit, best):
                    best, chosen = merit, i
        for side in range(len(sides.columns)):
            # Moving a cut in keeps no more, so one that is behind need not move yet.
            if growth.covered[GOAL] - growth.outside[GOAL, side] < best[0] - _SLACK:
                continue
            if _move_cut(growth, sides, weights, side):
                kept = growth.covered[GOAL] - growth.outside[GOAL, side]
                merit = kept, n_rows - growth.outside[_ALL_ROWS, side], sides.columns[side]
                if _is_better(merit, best):
                    best, chosen = merit, n_equalities + side

        steps[step] = chosen
        if chosen < n_equalities:
            for row in range(n_rows):
                if equalities.met[row, equalities.places[chosen]] != chosen:
                    _exclude(growth, equalities, sides, weights, row)
        else:
            side = chosen - n_equalities
            for place in range(growth.taken[side], growth.cuts[side]):
                _exclude(growth, equalities, sides, weights, sides.orders[side, place])
            growth.taken[side] = growth.cuts[side]
    return len(steps)
