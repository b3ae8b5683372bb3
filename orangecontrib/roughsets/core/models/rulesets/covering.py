"""Grows one LEM2 rule. Cells are codes, attributes x rows: ranks if numeric, missing ones last."""

import numpy as np

from ...runtime.compiled.jit import inline, kernel

#: A condition keeps the rows whose code is equal, at most (so known), or at least (and known).
EQUAL, AT_MOST, AT_LEAST = range(3)
OPERATORS = "==", "<=", ">="
#: What a row is to the rule: not covered; to be covered; allowed; to be excluded.
OUT, GOAL, FRIEND, FOE = range(4)


@inline
def _beats(kept: float, size: float, best: np.ndarray) -> bool:
    """LEM2 takes the condition that keeps most of the goal, then the one with fewest rows."""
    return bool(kept > best[0] + 1e-9 or (kept >= best[0] - 1e-9 and size < best[1] - 1e-9))


@inline
def _cut(
    codes: np.ndarray,
    order: np.ndarray,
    state: np.ndarray,
    weights: np.ndarray,
    at: int,
    step: int,
    foe: bool,
    affordable: float,
) -> tuple[float, int]:
    """Come in from one end until a foe is out. Return the goal lost and the next goal row's code.

    `foe` says that one is out already, for having a missing cell.
    """
    lost = tied = 0.0
    code, past_foe = -1, foe
    while 0 <= at < len(order) and lost + tied <= affordable:
        row = order[at]
        if state[row] == GOAL or state[row] == FOE:
            if codes[row] != code:
                lost, tied, code = lost + tied, 0.0, codes[row]
                past_foe = foe
            if state[row] == FOE:
                foe = True
            elif past_foe:
                return lost, code
            else:
                tied += weights[row]
        at += step
    return np.inf, -1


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
    """
    n_attributes, n_rows = codes.shape
    n_conditions = 0
    while left[1] and n_conditions < len(conditions):
        goal, foes = left[0], left[1]
        best[0], best[1] = -1.0, np.inf
        chosen = conditions[n_conditions]
        for a in range(n_attributes):
            first, missing = offsets[a], offsets[a + 1] - 1
            for cell in range(missing if numeric[a] else first, missing + 1):
                size = below[cell + 1] - below[cell]
                if live[cell, 2] and live[cell, 1] < foes and _beats(live[cell, 0], size, best):
                    best[0], best[1] = live[cell, 0], size
                    chosen[0], chosen[1], chosen[2] = a, EQUAL, cell - first
            if not numeric[a]:
                continue
            order, known = orders[a, : n_known[a]], goal - live[missing, 0]
            for side in range(2):
                step = 1 - 2 * side
                while 0 <= ends[a, side] < len(order) and state[order[ends[a, side]]] in (
                    OUT,
                    FRIEND,
                ):
                    ends[a, side] += step
                lost, code = _cut(
                    codes[a], order, state, weights, ends[a, side], step, live[missing, 1] > 0,
                    known - best[0] + 1e-9,
                )  # fmt: skip
                if code >= 0:
                    size = below[first + code + 1] - below[first]
                    if side == 0:
                        size = below[missing] - below[first + code]
                    if _beats(known - lost, size, best):
                        best[0], best[1] = known - lost, size
                        chosen[0], chosen[1], chosen[2] = a, AT_MOST if side else AT_LEAST, code

        a, kind, code = chosen[0], chosen[1], chosen[2]
        n_conditions += 1
        missing = offsets[a + 1] - 1 - offsets[a]
        # A cut with no missing cell left excludes only the rows at one end of the order.
        cell, at, step = offsets[a] + missing, 0, -1 if kind == AT_MOST else 1
        at_one_end = kind != EQUAL and live[cell, 1] + live[cell, 2] == 0
        if at_one_end or kind == AT_MOST:
            at = ends[a, np.intp(kind == AT_MOST)] if at_one_end else n_rows - 1
        while 0 <= at < n_rows:
            row, at = orders[a, at], at + step
            x = codes[a, row]
            if x == code or (kind != EQUAL and x < missing and (x > code) == (kind == AT_LEAST)):
                if at_one_end:
                    break
            elif state[row] != OUT:
                left[0] -= weights[row] * (state[row] == GOAL)
                left[1] -= state[row] == FOE
                _register(codes, offsets, weights, state, live, row, -1.0)
                state[row] = OUT
    return n_conditions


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
        for a in range(len(codes)):
            cell = offsets[a] + codes[a, row]
            if state[row] == FOE:
                live[cell, 1] += sign
            else:
                live[cell, 0] += sign * weights[row]
                live[cell, 2] += sign
