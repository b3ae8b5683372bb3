"""Numbers that stand for something coarser: the user's ranges, and codes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...additive.granules import set_cuts
from ...data.system import DecisionSystem
from ...exact.relations.granulation import Granulation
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


def in_ranges(system: DecisionSystem, cuts: Mapping[int, np.ndarray]) -> DecisionSystem:
    """Return the table with the number of its range in place of each value that is cut."""
    if not cuts:
        return system
    values = system.values.copy()
    for column, own in cuts.items():
        x = values[:, column]
        values[:, column] = np.where(np.isnan(x), np.nan, own.searchsorted(x, "right"))
    return replace(system, values=values)


def on_cuts(rules: Sequence[Rule], cuts: Mapping[int, np.ndarray]) -> tuple[Rule, ...]:
    """Turn rules on the numbers of ranges into rules on the values."""

    def on_values(condition: Condition) -> Condition:
        if condition.column not in cuts or condition.operator not in (">=", "<="):
            return condition
        own = cuts[condition.column]
        if condition.operator == ">=":
            return replace(condition, value=float(own[math.ceil(condition.value) - 1]))
        return replace(condition, operator="<", value=float(own[math.floor(condition.value)]))

    return tuple(replace(rule, conditions=tuple(map(on_values, rule.conditions))) for rule in rules)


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
