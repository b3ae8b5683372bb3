"""A setting is declared once, as the annotation of a dataclass's field.

Its check, its control, its place in the recipe, its words in reports and its flag follow from that.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cache
from typing import Any

from . import checks


@dataclass(frozen=True, eq=False)
class Setting:
    label: str = ""  #: beside its control. Without one, no control is made for it
    _: KW_ONLY
    hint: str = ""
    says: str | Callable[[Any], str] = ""  #: for reports, with {} for the value
    flag: str = ""  #: on the command line
    stored: str = ""  #: its key in saved workflows, if that is not its name
    section: str = "reducer"  #: of the recipe
    needs: str = ""  #: the setting without which it has no effect
    default: Any = None  #: `declared` fills it in

    def check(self, name: str, value: Any) -> Any:
        """Return the value in its plain form, or say what is allowed."""
        return value

    def shown(self, value: Any) -> Any:
        """Return the value as its control shows it and a workflow stores it."""
        return value

    def meant(self, shown: Any) -> Any:
        return shown


@dataclass(frozen=True, eq=False)
class Number(Setting):
    low: float = 0
    high: float = math.inf
    step: float = 0.05
    exclude: float | None = None  #: an end that is not allowed

    def check(self, name: str, value: Any) -> float:
        return checks.number(name, value, self.low, self.high, exclude=self.exclude)


class Loss(Number):
    """A share that may be given up. Users see the percentage that is kept."""

    def shown(self, value: float) -> float:
        return 100 * (1 - value)

    def meant(self, shown: float) -> float:
        return round(1 - shown / 100, 12)


@dataclass(frozen=True, eq=False)
class Count(Setting):
    low: int = 1
    unset: str = "any"  #: what its control shows for None

    def check(self, name: str, value: Any) -> int | None:
        return None if value is None else checks.whole(name, value, self.low)

    def shown(self, value: int | None) -> int:
        return value or 0

    def meant(self, shown: int) -> int | None:
        return shown or None


class Share(Setting):
    """A share, or None for one that is chosen automatically. Users see a percentage."""

    def check(self, name: str, value: Any) -> float | None:
        return None if value is None else checks.number(name, value, 0, 1)

    def shown(self, value: float | None) -> int:
        return round(100 * (value or 0))

    def meant(self, shown: int) -> float | None:
        return shown / 100 or None


class Flag(Setting):
    def check(self, name: str, value: Any) -> bool:
        return checks.flag(name, value)


class Names(Setting):
    def check(self, name: str, value: Any) -> tuple[str, ...]:
        return checks.names(name, value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice(Setting):
    options: Mapping[str, tuple[str, str]]  #: per key, its title and what it means

    def check(self, name: str, value: Any) -> str:
        return checks.choice(name, value, self.options)


@dataclass(frozen=True, eq=False, kw_only=True)
class Instance(Setting):
    kind: type
    example: str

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


def phrases(kind: type, values: Mapping[str, Any], defaults: bool = False) -> Iterable[str]:
    """Yield words for the values that have any: by default, for those that were changed."""
    for name, setting in declared(kind).items():
        if setting.says and name in values and (defaults or values[name] != setting.default):
            says = setting.says
            yield says.format(values[name]) if isinstance(says, str) else says(values[name])
