"""From a user's `fixed` and `limits` to a `Limit` for each column."""

import math
from collections.abc import Collection, Mapping, Sequence
from numbers import Real
from typing import Any

from Orange.data import Variable

from ...core.explanation.moves import FIXED, Limit
from ...core.options import checks
from ...preparation.made.calendar import Level
from ...preparation.made.sources import sources_of
from ...preparation.made.texts import FromText
from ...preparation.ticks import question_of

#: By column: "up", "down", (low, high), (low, high, "up"), or a list of categories.
Limits = Mapping[str, Any]
DIRECTIONS = {"up": 1, "down": -1}


def names_of(variable: Variable) -> list[str]:
    """Return a column's name, and those of the columns that it was made from."""
    return list(dict.fromkeys([variable.name, *sources_of(variable)]))


def limit_of(variable: Variable, fixed: Collection[str], limits: Limits) -> Limit:
    """What is said of a column holds for all that is made from it."""
    own, *sources = names_of(variable)
    if any(name in fixed for name in (own, *sources)):
        return FIXED
    if own in limits:
        return _parsed(variable, limits[own])
    if isinstance(variable.compute_value, FromText | Level):
        return FIXED  # another word or another year is no change that anyone could make
    for source in filter(limits.__contains__, sources):
        # A question's ticks may be only added or only removed. Other limits are in the source's
        # units, so only leaving the made column alone is sure to respect them.
        is_direction = isinstance(limits[source], str) and question_of(variable) == source
        return _parsed(variable, limits[source]) if is_direction else FIXED
    return Limit()


def _parsed(variable: Variable, given: Any) -> Limit:
    if isinstance(given, str) and given in DIRECTIONS:
        return Limit(direction=DIRECTIONS[given])
    if isinstance(given, Collection) and not isinstance(given, str):
        if variable.is_discrete:
            setting = f"A limit of '{variable.name}'"
            allowed = (checks.choice(setting, value, variable.values) for value in given)
            return Limit(only=tuple(map(variable.values.index, allowed)))
        if isinstance(given, Sequence) and len(given) >= 2 and all(map(_is_bound, given[:2])):
            low, high, *rest = given
            if rest in ([], ["up"], ["down"]):
                return _range(variable.name, low, high, DIRECTIONS[rest[0]] if rest else 0)
    other = "a list of its values" if variable.is_discrete else "(low, high), with None for no end"
    raise ValueError(f"The limit of '{variable.name}' is {given!r}. Give 'up', 'down' or {other}.")


def _is_bound(value: Any) -> bool:
    return value is None or (isinstance(value, Real) and not math.isnan(value))


def _range(name: str, low: float | None, high: float | None, direction: int) -> Limit:
    limit = Limit(-math.inf if low is None else low, math.inf if high is None else high, direction)
    if limit.low > limit.high:
        raise ValueError(f"The limits of '{name}' go from {low:g} down to {high:g}. Swap them.")
    return limit
