"""Applies the user's edits to a card's lines. The lines of other columns stay as they are."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..models.ranges import Ranges
from ..options import checks
from .card import Scorecard
from .cases import Cases
from .draft import DraftTerm, distinct
from .edits import DOWN, UP, Edits, slot_of
from .scale import FittedScale

Value = TypeVar("Value")
#: Given a card's terms, some other columns and a number of lines, returns the best such lines.
MoreLines = Callable[[list[DraftTerm], Sequence[int], int], list[DraftTerm]]

#: The most ranges of a column that an edit brings onto the card, which is what the strongest
#: column of a card with 30 lines usually has.
_MOST_RANGES = 6


@dataclass(frozen=True, eq=False)
class Editing:
    """What it takes to edit the cards of one table."""

    cases: Cases
    allowed: Sequence[int]  #: the columns that may take the lines which a dropped one leaves
    ready: Mapping[int, DraftTerm]  #: by column, lines that cannot be cut or grouped otherwise
    categories: Mapping[str, Sequence[str]]  #: by the name of each categorical column, its values

    def directions(self, edits: Edits, ordered: np.ndarray) -> np.ndarray:
        """Return the directions of an order, with those of the edits in their place."""
        system = self.cases.system
        ways = {DOWN: -1, UP: 1}
        if len(system.classes) == 2:
            ways |= zip(system.classes, (-1, 1), strict=True)
        directions = ordered.copy()
        for column, way in self._by_position(edits.directions):
            setting = f"directions['{system.names[column]}']"
            directions[column] = 0 if way is None else ways[checks.choice(setting, way, ways)]
        return directions

    def edited(
        self, terms: list[DraftTerm], edits: Edits, directions: np.ndarray, more_lines: MoreLines
    ) -> list[DraftTerm]:
        """Return the terms with all edits but the typed points."""
        cases = self.cases
        columns = cases.system.columns
        dropped = set(columns(edits.drop))
        n_freed = sum(self._n_lines(term) for term in terms if dropped & set(term.columns))
        terms = [term for term in terms if dropped.isdisjoint(term.columns)]
        own = {term.columns[0]: term for term in terms if len(term.columns) == 1}
        dropped_pairs = [set(columns(pair)) for pair in edits.drop_pairs]
        pairs = [t for t in terms if len(t.columns) == 2 and set(t.columns) not in dropped_pairs]

        for ranges in self._typed_ranges(edits):
            column = ranges.column
            direction = own[column].direction if column in own else directions[column]
            own[column] = DraftTerm((ranges,), direction=direction, is_locked=True)
            pairs = _on_typed_cuts(pairs, ranges)

        wanted = {}  # the columns that need new lines, with the most ranges of each
        for column in columns(edits.directions):
            direction = directions[column]
            if direction:  # a pair would break the order
                pairs = [pair for pair in pairs if column not in pair.columns]
            if term := own.pop(column, None):
                if term.is_locked or direction in (0, term.direction):
                    own[column] = replace(term, direction=direction)
                else:
                    wanted[column] = term.ranges[0].count
        for column in columns(edits.kept):
            if term := self.ready.get(column) or own.get(column):
                own[column] = replace(term, is_locked=True)
            elif column not in wanted:
                wanted[column] = _MOST_RANGES
                n_freed -= _MOST_RANGES

        terms = [*own.values(), *pairs]
        for column, most in wanted.items():
            found = more_lines(terms, [column], most + cases.lines_apart(column))
            term = found[0] if found else DraftTerm((self._one_range(column),))
            terms.append(replace(term, is_locked=True))
        others = [c for c in self.allowed if c not in {*own, *wanted, *dropped}]
        return terms + (more_lines(terms, others, n_freed) if n_freed >= 2 and others else [])

    def with_typed_points(
        self, terms: list[DraftTerm], edits: Edits, card: Scorecard
    ) -> list[DraftTerm]:
        """Give points to the columns that have typed ones. Other lines keep those of `card`."""
        if len(card.start) > 1:
            raise ValueError(
                "Points cannot be typed where each class has its own. Set cuts or directions."
            )
        by_column = dict(self._by_position(edits.points))

        def typed(drafted: DraftTerm) -> DraftTerm:
            (side,) = drafted.ranges
            term = card.term_of(side.column)
            assert term is not None  # a kept column is locked, so the card has its very lines
            points = term.points.copy()
            name = self.cases.system.names[side.column]
            for cell, value in by_column[side.column].items():
                slot = slot_of(cell, name, side, self.categories.get(name, ()))
                if slot != side.unseen:  # a category that these rows lack has no line
                    points[slot] = _whole(name, value, card.scale)
            exact = points * card.scale.signed_unit
            return replace(drafted, points=exact, direction=0, is_typed=True)

        keys = {(column,) for column in by_column}
        return [typed(term) if term.columns in keys else term for term in terms]

    def _by_position(self, by_name: Mapping[str, Value]) -> list[tuple[int, Value]]:
        return list(zip(self.cases.system.columns(by_name), by_name.values(), strict=True))

    def _n_lines(self, term: DraftTerm) -> int:
        """Count the lines that a term takes of the card's number. Ready ones come on top of it."""
        if term.points is not None or term.columns[0] in self.ready:
            return 0
        return 1 if term.only else term.ranges[0].count + self.cases.lines_apart(term.columns[0])

    def _typed_ranges(self, edits: Edits) -> list[Ranges]:
        system = self.cases.system
        found = []
        for column, cuts in self._by_position(edits.cuts):
            if system.levels[column]:
                raise ValueError(
                    f"'{system.names[column]}' holds categories, so it has no cuts. "
                    "Group its categories instead."
                )
            found.append(self._cut(column, cuts))
        for column, groups in self._by_position(edits.categories):
            if not system.levels[column]:
                raise ValueError(
                    f"'{system.names[column]}' holds numbers, so it has no categories. "
                    "Give it cuts instead."
                )
            found.append(self._grouped(column, groups))
        return found

    def _one_range(self, column: int) -> Ranges:
        is_number = not self.cases.system.levels[column]
        return self._cut(column, ()) if is_number else self._grouped(column, ())

    def _cut(self, column: int, cuts: Sequence[float]) -> Ranges:
        codes = self.cases.system.special_codes.get(column, ())
        return Ranges(column, len(cuts) + 1, np.array(cuts, float), codes=codes)

    def _grouped(self, column: int, groups: Sequence[Sequence[str]]) -> Ranges:
        """The categories that no group names share one more line, if they have rows."""
        values = self.categories[self.cases.system.names[column]]
        line_of = {member: line for line, group in enumerate(groups) for member in group}
        lines = np.array([line_of.get(value, len(groups)) for value in values])
        has_line = (lines < len(groups)) | np.isin(range(len(values)), self.cases.cells(column))
        # In the order of their first categories, which is the one that a direction follows.
        slots = {line: slot for slot, line in enumerate(dict.fromkeys(lines[has_line]))}
        count = max(len(slots), 1)
        slot_by_value = np.where(has_line, [slots.get(line, 0) for line in lines], count + 1)
        return Ranges(column, count, np.empty(0), slot_by_value)


def _whole(name: str, points: float, scale: FittedScale) -> int:
    """A number's points are typed in its own units, since a point differs from table to table."""
    if points < 0 and scale.wanted and scale.wanted.nonnegative:
        raise ValueError(
            f"A line of '{name}' is given {points:g} points, but the scale has no negative points. "
            "Type 0 or more."
        )
    return round(points / scale.unit if scale.bounds else points)


def _on_typed_cuts(pairs: list[DraftTerm], typed: Ranges) -> list[DraftTerm]:
    """A number with typed cuts has no others, so the cut of each of its pairs moves to one."""
    if typed.groups is not None:
        return pairs
    if not len(typed.cuts):
        return [pair for pair in pairs if typed.column not in pair.columns]

    def moved(side: Ranges) -> Ranges:
        if side.column != typed.column:
            return side
        return replace(side, cuts=typed.cuts[abs(side.cuts[:, None] - typed.cuts).argmin(axis=1)])

    return distinct([replace(pair, ranges=tuple(map(moved, pair.ranges))) for pair in pairs])
