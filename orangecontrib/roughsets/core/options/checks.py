"""Checks of settings. Each returns the value in its plain form or says what is allowed."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np


def number(
    name: str, value: Any, low: float, high: float = math.inf, *, exclude: float | None = None
) -> float:
    """Return a finite number from `low` to `high`; `exclude` names an end that is not allowed."""
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if is_number and low <= value <= high and value != exclude:
        return float(value)
    allowed = f"above {low:g}" if exclude == low else f"at least {low:g}"
    if high < math.inf:
        allowed += f" and below {high:g}" if exclude == high else f" and at most {high:g}"
    raise ValueError(f"{name} is {value!r}. Give a number that is {allowed}.")


def whole(name: str, value: Any, low: int) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= low:
        return int(value)
    raise ValueError(f"{name} is {value!r}. Give a whole number of at least {low}.")


def flag(name: str, value: Any) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise ValueError(f"{name} is {value!r}. Give True or False.")


def choice(name: str, value: Any, allowed: Collection[str]) -> str:
    if isinstance(value, str) and value in allowed:
        return value
    raise ValueError(f"{name} is {value!r}. Choose one of {', '.join(map(repr, allowed))}.")


def instance(name: str, value: Any, kind: type, example: str) -> None:
    if not isinstance(value, kind):
        raise ValueError(f"{name} is {value!r}. Give one such as {example}.")


def names(name: str, value: Any) -> tuple[str, ...]:
    """Return distinct names, given one or several as text or as things that have a name."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    found = [getattr(item, "name", item) for item in (value if several else [value])]
    if not all(isinstance(item, str) for item in found):
        raise ValueError(f"{name} is {value!r}. Give a list of names.")
    return tuple(dict.fromkeys(map(str, found)))


def name(setting: str, value: Any) -> str | None:
    """Return the name of one column, or None."""
    value = getattr(value, "name", value)
    if value is not None:
        instance(setting, value, str, "'patient', the name of a column")
    return value


def seed(value: Any) -> int | None:
    return None if value is None else whole("random_state", value, 0)


def jobs(value: Any) -> int | None:
    if value is None:
        return None
    if isinstance(value, Integral) and value != 0:
        return int(value)
    raise ValueError(f"n_jobs is {value!r}. Give a number of cores, or None for all of them.")


def listing(items: Iterable[str], most: int = 5) -> str:
    """Quote the first few items for a message."""
    quoted = [f"'{item}'" for item in items]
    if len(quoted) > most + 1:  # "1 more" would be no shorter than the item
        quoted[most:] = [f"{len(quoted) - most:,} more"]
    *others, last = quoted or [""]
    return f"{', '.join(others)} and {last}" if others else last


def marks(keep: Iterable[str], never: Iterable[str], size: int | None) -> None:
    """Refuse columns that are always and never kept, and more kept ones than the size allows."""
    kept = dict.fromkeys(keep)
    both = [name for name in never if name in kept]
    if both:
        raise ValueError(f"{listing(both)} is both always and never kept. Choose one.")
    if size is not None and size < len(kept):
        raise ValueError(
            f"{len(kept)} columns are always kept, but the size is {size}. "
            "Keep fewer, or raise the size."
        )
