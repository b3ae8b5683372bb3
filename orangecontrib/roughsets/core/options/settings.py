"""A setting is declared once, as the annotation of a dataclass's field.

Its check, its place in the recipe, and the kind of its control and of its flag follow from that.
The words that users read are in reporting/labels.py.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any

from . import checks


@dataclass(frozen=True, eq=False, kw_only=True)
class Setting:
    section: str = "reducer"  #: of the recipe
    needs: str = ""  #: the setting without which it has no effect
    default: Any = None  #: `declared` fills it in

    def check(self, name: str, value: Any) -> Any:
        """Return the value in its plain form, or say what is allowed."""
        return value


@dataclass(frozen=True, eq=False, kw_only=True)
class Number(Setting):
    low: float = 0
    high: float = math.inf
    exclude: float | None = None  #: an end that is not allowed

    def check(self, name: str, value: Any) -> float:
        return checks.number(name, value, self.low, self.high, exclude=self.exclude)


@dataclass(frozen=True, eq=False, kw_only=True)
class Count(Setting):
    """A whole number, or None."""

    low: int = 1

    def check(self, name: str, value: Any) -> int | None:
        return None if value is None else checks.whole(name, value, self.low)


class Share(Setting):
    """A share, or None for one that is chosen automatically."""

    def check(self, name: str, value: Any) -> float | None:
        return None if value is None else checks.number(name, value, 0, 1)


class Points(Setting):
    """Points of a score that runs to 100, or None for a number that is chosen automatically."""

    def check(self, name: str, value: Any) -> float | None:
        return None if value is None else checks.number(name, value, 0, 100, exclude=0)


class Flag(Setting):
    def check(self, name: str, value: Any) -> bool:
        return checks.flag(name, value)


class Names(Setting):
    def check(self, name: str, value: Any) -> tuple[str, ...]:
        return checks.names(name, value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice(Setting):
    options: Collection[str]

    def check(self, name: str, value: Any) -> str:
        return checks.choice(name, value, self.options)


@dataclass(frozen=True, eq=False, kw_only=True)
class Instance(Setting):
    kind: type
    example: str  #: for the error message

    def check(self, name: str, value: Any) -> Any:
        checks.instance(name, value, self.kind, self.example)
        return value


@cache
def declared(kind: type) -> dict[str, Setting]:
    """Return the settings of a dataclass by name."""
    return {
        field.name: replace(setting, default=field.default)
        for field in fields(kind)
        for setting in getattr(field.type, "__metadata__", ())
    }


class Checked:
    """A dataclass that checks its settings when it is made."""

    def __post_init__(self) -> None:
        kind: type = type(self)
        for name, setting in declared(kind).items():
            object.__setattr__(self, name, setting.check(name, getattr(self, name)))
