"""Grows one LEM2 rule. Cells are codes, attributes x rows: ranks if numeric, missing ones last."""

import numpy as np

from ...runtime.compiled.jit import inline, kernel

#: A condition keeps the rows whose code is equal, at most (so known), or at least (and known).
EQUAL, AT_MOST, AT_LEAST = range(3)
OPERATORS = "==", "<=", ">="
#: What a row is to the rule: not covered; to be covered; allowed; to be excluded.
OUT, GOAL, FRIEND, FOE = range(4)
#: The columns of `live` and the places in `left`: what the rule still covers.
GOAL_WEIGHT, FOES, GOAL_ROWS = range(3)
#: The places in `best`: the goal that a condition keeps, and the weight of all rows that meet it.
_KEPT, _SIZE = range(2)
#: The ends of an attribute's order.
_LOW, _HIGH = range(2)
_SLACK = 1e-9


@inline
def _offer(
    best: np.ndarray,
    chosen: np.ndarray,
    kept: float,
    size: float,
    column: int,
    kind: int,
    code: int,
) -> None:
    """LEM2 takes the condition that keeps most of the goal, then the one with fewest rows."""
    keeps_more = kept > best[_KEPT] + _SLACK
    is_narrower = kept >= best[_KEPT] - _SLACK and size < best[_SIZE] - _SLACK
    if keeps_more or is_narrower:
        best[_KEPT] = kept
        best[_SIZE] = size
        chosen[0] = column
        chosen[1] = kind
        chosen[2] = code


@inline
def _cut(
    codes: np.ndarray,
    order: np.ndarray,
    state: np.ndarray,
    weights: np.ndarray,
    at: int,
    step: int,
    met_foe: bool,
    affordable: float,
) -> tuple[float, int]:
    """Come in from one end until a foe is out. Return the goal lost and the next goal row's code.

    `met_foe` says that one is out already, for having a missing cell.
    """
    lost = 0.0
    tied = 0.0  # the goal at the present code
    code = -1
    is_past_foe = met_foe
    while 0 <= at < len(order) and lost + tied <= affordable:
        row = order[at]
        if state[row] == GOAL or state[row] == FOE:
            if codes[row] != code:
                lost += tied
                tied = 0.0
                code = codes[row]
                is_past_foe = met_foe
            if state[row] == FOE:
                met_foe = True
            elif is_past_foe:
                return lost, code
            else:
                tied += weights[row]
        at += step
    return np.inf, -1


@inline
def _register(
    codes: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    state: np.ndarray,
    live: np.ndarray,
    row: int,
    sign: float,
) -> None:
    """Count a row in or out of its codes' goal weight, foes and goal rows."""
    if state[row] == GOAL or state[row] == FOE:
        for column in range(len(codes)):
            cell = offsets[column] + codes[column, row]
            if state[row] == FOE:
                live[cell, FOES] += sign
            else:
                live[cell, GOAL_WEIGHT] += sign * weights[row]
                live[cell, GOAL_ROWS] += sign


@inline
def _exclude(
    codes: np.ndarray,
    orders: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    state: np.ndarray,
    live: np.ndarray,
    ends: np.ndarray,
    left: np.ndarray,
    condition: np.ndarray,
) -> None:
    """Put out the rows that fail a condition."""
    column, kind, code = condition[0], condition[1], condition[2]
    missing_cell = offsets[column + 1] - 1
    missing = missing_cell - offsets[column]
    n_rows = codes.shape[1]
    # A cut with no missing cell left excludes only the rows at one end of the order.
    at_one_end = kind != EQUAL and live[missing_cell, FOES] + live[missing_cell, GOAL_ROWS] == 0
    if kind == AT_MOST:
        at = ends[column, _HIGH] if at_one_end else n_rows - 1
        step = -1
    else:
        at = ends[column, _LOW] if at_one_end else 0
        step = 1
    while 0 <= at < n_rows:
        row = orders[column, at]
        at += step
        x = codes[column, row]
        if x == code or (kind != EQUAL and x < missing and (x > code) == (kind == AT_LEAST)):
            if at_one_end:
                break
        elif state[row] != OUT:
            if state[row] == GOAL:
                left[GOAL_WEIGHT] -= weights[row]
            elif state[row] == FOE:
                left[FOES] -= 1
            _register(codes, offsets, weights, state, live, row, -1.0)
            state[row] = OUT


@kernel
def start_rule(
    codes: np.ndarray, offsets: np.ndarray, weights: np.ndarray, state: np.ndarray, live: np.ndarray
) -> None:
    """Count all rows into `live`, which is zeros: per code, goal weight, foes and goal rows."""
    for row in range(len(state)):
        _register(codes, offsets, weights, state, live, row, 1.0)


@kernel
def grow_rule(
    codes: np.ndarray,
    orders: np.ndarray,
    n_known: np.ndarray,
    numeric: np.ndarray,
    offsets: np.ndarray,
    below: np.ndarray,
    weights: np.ndarray,
    state: np.ndarray,
    live: np.ndarray,
    ends: np.ndarray,
    left: np.ndarray,
    conditions: np.ndarray,
    best: np.ndarray,
) -> int:
    """Add conditions until no foe is covered or `conditions` is full. Return how many there are.

    Only conditions that exclude a foe are tried, as LEM2 would drop any other again.
    offsets: where each attribute's codes start in `below` and `live`.
    below: per code, the weight of all rows before it.
    ends: per attribute, the part of its order outside which no known goal row or foe is covered.
    left: the goal's weight and the number of foes that are still covered.
    conditions: gets the attribute, the kind and the code of each.
    """
    n_conditions = 0
    while left[FOES] and n_conditions < len(conditions):
        best[_KEPT] = -1.0
        best[_SIZE] = np.inf
        chosen = conditions[n_conditions]
        for column in range(len(codes)):
            first = offsets[column]
            missing = offsets[column + 1] - 1
            for cell in range(missing if numeric[column] else first, missing + 1):
                if live[cell, GOAL_ROWS] and live[cell, FOES] < left[FOES]:
                    size = below[cell + 1] - below[cell]
                    _offer(best, chosen, live[cell, GOAL_WEIGHT], size, column, EQUAL, cell - first)
            if not numeric[column]:
                continue

            order = orders[column, : n_known[column]]
            known = left[GOAL_WEIGHT] - live[missing, GOAL_WEIGHT]
            met_foe = live[missing, FOES] > 0
            for end in range(2):
                step = 1 if end == _LOW else -1
                at = ends[column, end]
                while 0 <= at < len(order) and state[order[at]] in (OUT, FRIEND):
                    at += step
                ends[column, end] = at
                affordable = known - best[_KEPT] + _SLACK
                lost, code = _cut(
                    codes[column], order, state, weights, at, step, met_foe, affordable
                )
                if code >= 0 and end == _LOW:
                    size = below[missing] - below[first + code]
                    _offer(best, chosen, known - lost, size, column, AT_LEAST, code)
                elif code >= 0:
                    size = below[first + code + 1] - below[first]
                    _offer(best, chosen, known - lost, size, column, AT_MOST, code)
        _exclude(codes, orders, offsets, weights, state, live, ends, left, chosen)
        n_conditions += 1
    return n_conditions
