"""The user's changes to a scorecard. They are settings, and name columns and values."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date
from typing import Any, ClassVar

import numpy as np

from ...stored import stored
from ..models.ranges import Ranges
from ..options import checks

#: A value that meets a line: a number, a category, or None for a missing cell.
Cell = float | str | None
UP = "up"
DOWN = "down"
_BY_COLUMN = "cuts", "categories", "directions", "points"


@stored("scorecard edits")
@dataclass(frozen=True, kw_only=True)
class Edits:
    """The fields are the arguments of `ScorecardLearner` that have their names."""

    ARGUMENTS: ClassVar = (*_BY_COLUMN, "keep", "drop")

    cuts: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    categories: Mapping[str, tuple[tuple[str, ...], ...]] = field(default_factory=dict)
    directions: Mapping[str, str | None] = field(default_factory=dict)
    points: Mapping[str, Mapping[Cell, float]] = field(default_factory=dict)
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    drop_pairs: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def of(cls, **given: Any) -> "Edits":
        """Check the arguments and bring them into plain form. None stands for no such edit."""
        given = {name: value for name, value in given.items() if value is not None}
        dropped = given.get("drop", ())
        dropped = _items("drop", [dropped] if isinstance(dropped, str) else dropped, "['age']")
        edits = cls(
            cuts={name: _cuts(name, own) for name, own in _by_column("cuts", given)},
            categories={name: _groups(name, own) for name, own in _by_column("categories", given)},
            directions={
                name: None if way is None else str(way)
                for name, way in _by_column("directions", given)
            },
            points={name: _points(name, own) for name, own in _by_column("points", given)},
            keep=checks.names("keep", given.get("keep", ())),
            drop=checks.names("drop", [x for x in dropped if not isinstance(x, tuple | list)]),
            drop_pairs=tuple(_pair(x) for x in dropped if isinstance(x, tuple | list)),
        )
        if both := [name for name in edits.drop if name in edits.kept]:
            raise ValueError(
                f"{checks.listing(both)} is both dropped and given lines. Remove one of the edits."
            )
        return edits

    def arguments(self) -> dict[str, Any]:
        """Return what `of` and `ScorecardLearner` take, for the edits that there are."""
        found = {name: getattr(self, name) for name in (*_BY_COLUMN, "keep")}
        found["drop"] = self.drop + self.drop_pairs
        return {name: value for name, value in found.items() if value}

    def __bool__(self) -> bool:
        return any(getattr(self, own.name) for own in fields(self))

    @property
    def kept(self) -> tuple[str, ...]:
        """The columns that are on the card whatever the rows say."""
        return tuple(dict.fromkeys([*self.keep, *self.cuts, *self.categories, *self.points]))

    @property
    def names(self) -> tuple[str, ...]:
        """The columns that any edit names."""
        in_pairs = [name for pair in self.drop_pairs for name in pair]
        return tuple(dict.fromkeys([*self.drop, *self.kept, *self.directions, *in_pairs]))

    def among(self, names: Collection[str]) -> "Edits":
        """Return the edits of these columns only."""
        names = set(names)
        by_column = {
            kind: {name: own for name, own in getattr(self, kind).items() if name in names}
            for kind in _BY_COLUMN
        }
        return Edits(
            **by_column,
            keep=tuple(name for name in self.keep if name in names),
            drop=tuple(name for name in self.drop if name in names),
            drop_pairs=tuple(pair for pair in self.drop_pairs if set(pair) <= names),
        )

    def then(self, later: "Edits") -> "Edits":
        """Return both sets of edits. Where they differ, the later holds."""
        by_column = {}
        for kind in _BY_COLUMN:
            own = {**getattr(self, kind), **getattr(later, kind)}
            by_column[kind] = {name: own[name] for name in own if name not in later.drop}
        by_column["points"] = {name: own for name, own in by_column["points"].items() if own}
        keep = dict.fromkeys(self.keep + later.keep)
        drop = dict.fromkeys(self.drop + later.drop)
        return Edits(
            **by_column,
            keep=tuple(name for name in keep if name not in later.drop),
            drop=tuple(name for name in drop if name not in later.kept),
            drop_pairs=tuple(dict.fromkeys(self.drop_pairs + later.drop_pairs)),
        )

    def continued(self, later: "Edits") -> "Edits":
        """Return two edits of one column's lines as one, which may clear earlier typed points."""
        return replace(self.then(later), points={**self.points, **later.points})

    def steps(self) -> list["Edits"]:
        """Return the edits one column or pair at a time."""
        by_column = [self.among([name]) for name in self.names]
        return [*filter(None, by_column), *(Edits(drop_pairs=(pair,)) for pair in self.drop_pairs)]


def _by_column(kind: str, given: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    edits = given.get(kind, {})
    checks.instance(kind, edits, Mapping, "{'income': ...}, a dictionary by the names of columns")
    for name, own in edits.items():
        yield checks.names(kind, [name])[0], own


def _items(setting: str, value: Any, example: str) -> list[Any]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise ValueError(f"{setting} is {value!r}. Give a list such as {example}.")
    return list(value)


def _cuts(name: str, cuts: Any) -> tuple[float, ...]:
    items = _items(f"cuts['{name}']", cuts, "[75, 100, 150]")
    return tuple(sorted({as_amount(name, cut) for cut in items}))


def as_amount(name: str, value: Any) -> float:
    """Return a number, or the seconds of a date, which may be a text such as '2024-12-31'."""
    if isinstance(value, date | np.datetime64) or (isinstance(value, str) and "-" in value[4:5]):
        return float(np.datetime64(str(value), "s").astype(np.int64))
    if isinstance(value, int | float | np.integer | np.floating) and np.isfinite(value):
        return float(value)
    raise ValueError(f"{value!r} is no value of '{name}'. Give a number, or a date.")


def slot_of(cell: Cell, name: str, ranges: Ranges, categories: Sequence[str]) -> int:
    """Return the slot of the line that a value meets. `categories` are the column's, if any."""
    if cell is None:
        return ranges.count
    if ranges.groups is None:
        return int(ranges.slots(np.array([as_amount(name, cell)]))[0])
    if str(cell) in categories:
        return int(ranges.groups[categories.index(str(cell))])
    return ranges.unseen


def _groups(name: str, groups: Any) -> tuple[tuple[str, ...], ...]:
    setting = f"categories['{name}']"
    lines = [
        [line] if isinstance(line, str) or not isinstance(line, Iterable) else line
        for line in _items(setting, groups, "[['car', 'repairs'], ['education']]")
    ]
    found = tuple(filter(None, (tuple(map(str, line)) for line in lines)))
    members = [member for line in found for member in line]
    if len(set(members)) < len(members):
        raise ValueError(f"{setting} names a category twice. Put each into one line.")
    return found


def _points(name: str, typed: Any) -> dict[Cell, float]:
    setting = f"points['{name}']"
    checks.instance(setting, typed, Mapping, "{80: 25}, which gives the line of 80 its points")
    return {cell: checks.number(setting, points, -1e15, 1e15) for cell, points in typed.items()}


def _pair(names: Any) -> tuple[str, ...]:
    pair = checks.names("drop", names)
    if len(pair) != 2:
        raise ValueError(f"drop has {names!r}. Give the name of a column, or the two of a pair.")
    return pair
