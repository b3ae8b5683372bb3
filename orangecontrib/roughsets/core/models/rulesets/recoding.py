"""Recodes a table for induction, and turns the rules back into rules on its own columns.

A value in one of the user's ranges becomes that range's number. A column with special codes
becomes two: its amounts, and a category.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...additive.granules import set_cuts
from ...data.special_codes import amounts, code_numbers
from ...data.system import DecisionSystem
from ...exact.relations.granulation import Granulation
from ..coarsening import coarsened
from .rule import Condition, Rule

#: Whole numbers that are no further apart, such as 0 to 2 or the grades 1 to 6, are codes.
_WIDEST_CODES = 5
#: A table this small is read as complete, like an exercise: no code lies beyond its ends.
_SMALL_TABLE = 100


def cuts_of(system: DecisionSystem, granulation: Granulation | None) -> dict[int, np.ndarray]:
    """Return by column the cuts that a granulation sets. A radius sets none, for it has no ends."""
    if granulation is None or not (granulation.bins or granulation.cuts):
        return {}
    ranges = Granulation(
        radius=0,
        bins=granulation.bins,
        cut_tolerance=granulation.cut_tolerance,
        cuts=granulation.cuts,
    )
    # A bin's bound is computed, and would read 5.500000000000001.
    return {
        column: np.unique([float(f"{cut:.15g}") for cut in cuts])
        for column, cuts in set_cuts(system, ranges).items()
    }


def recoded(
    system: DecisionSystem, cuts: Mapping[int, np.ndarray], has_order: bool
) -> DecisionSystem:
    """Return the table for induction. Under an order a special code is just a missing cell.

    The categories come last. Their values are a column's codes, and then "an amount".
    """
    ranges = {column: (own, np.arange(len(own) + 1)) for column, own in cuts.items()}
    columns = [coarsened(amounts(system.values, system.special_codes), ranges, {})]
    special = {} if has_order else system.special_codes
    for column, codes in special.items():
        cells = system.values[:, column]
        numbers = code_numbers(cells, codes) % (len(codes) + 1)
        columns.append(np.where(np.isnan(cells), np.nan, numbers))
    return replace(
        system,
        values=np.column_stack(columns),
        levels=np.array([*system.levels, *(len(codes) + 1 for codes in special.values())]),
        names=(*system.names, *(f"the code in {name}" for name in system.named(special))),
        codes_by_name={},
    )


def on_own_columns(
    rules: Sequence[Rule], system: DecisionSystem, cuts: Mapping[int, np.ndarray]
) -> tuple[Rule, ...]:
    """Turn rules on the `recoded` table into rules on this one."""
    special = system.special_codes
    coded = dict(enumerate(special, len(system.names)))

    def own(condition: Condition) -> Condition:
        if condition.column in coded:
            column = coded[condition.column]
            return _on_codes(condition, column, special[column])
        if condition.column in cuts:
            condition = _on_cuts(condition, cuts[condition.column])
        return _on_amounts(condition, special.get(condition.column, ()))

    return tuple(replace(rule, conditions=tuple(map(own, rule.conditions))) for rule in rules)


def _on_cuts(condition: Condition, cuts: np.ndarray) -> Condition:
    if condition.operator == ">=":
        return replace(condition, value=float(cuts[math.ceil(condition.value) - 1]))
    if condition.operator == "<=":
        return replace(condition, operator="<", value=float(cuts[math.floor(condition.value)]))
    return condition


def _on_codes(condition: Condition, column: int, codes: tuple[float, ...]) -> Condition:
    if condition.operator in ("missing", "known"):
        return Condition(column, condition.operator)
    *passes, is_any_amount = replace(condition, column=0).holds(
        np.arange(len(codes) + 1.0)[:, None]
    )
    listed = tuple(code for code, own in zip(codes, passes, strict=True) if own != is_any_amount)
    if not is_any_amount:
        return Condition(column, "in", members=listed)
    return Condition(column, "not in" if listed else "known", members=listed)


def _on_amounts(condition: Condition, codes: tuple[float, ...]) -> Condition:
    if not codes:
        return condition
    if condition.operator == "known":
        return Condition(condition.column, "not in", members=codes)
    if condition.operator == "missing":
        return replace(condition, members=codes)
    would_pass = replace(condition, column=0).holds(np.array(codes)[:, None])
    return replace(condition, members=tuple(np.array(codes)[would_pass].tolist()))


def code_spans(system: DecisionSystem) -> dict[int, tuple[float, float]]:
    """Return, for each numeric column that holds codes, the least and the greatest possible one."""
    spans = {}
    for column in np.flatnonzero(system.levels == 0).tolist():
        x = system.values[:, column]
        low = np.fmin.reduce(x)
        high = np.fmax.reduce(x)
        if high - low <= _WIDEST_CODES and not np.any(x % 1 > 0):
            is_small = len(x) <= _SMALL_TABLE
            spans[column] = (float(low), float(high)) if is_small else (-math.inf, math.inf)
    return spans
