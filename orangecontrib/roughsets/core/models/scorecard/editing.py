"""Applies the user's edits to a card's lines. The lines of other columns stay as they are."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...additive.backfitting import Backfitting
from ...additive.granules import Granules, granules_of
from ...data.system import DecisionSystem
from ...data.target import decision_in
from ...exact.relations.granulation import Granulation
from ...options import checks
from ...runtime.lazy import lazy
from ..ranges import Ranges, joinings
from .accurate import is_proven, with_round_bounds
from .boxes import Box
from .card import Scorecard
from .cases import Cases
from .edits import DOWN, UP, Edits, slot_of
from .layout import ColumnLines, DraftTerm, Layout, word_line
from .refitting import Refitting
from .scale import FittedScale
from .selection import least_gain

Value = TypeVar("Value")

#: The most ranges of a column that an edit brings onto the card, which is what the strongest
#: column of a card with 30 lines usually has.
_MOST_RANGES = 6
#: A column that is fitted alone settles in two or three sweeps.
_SWEEPS = 3


class Editing:
    """What it takes to edit the cards of one table.

    allowed: the columns that may take the lines which a dropped one leaves.
    fixed: the columns whose cuts the granulation sets.
    categories: by the name of each categorical column, its values.
    """

    def __init__(
        self,
        cases: Cases,
        granulation: Granulation | None,
        allowed: Sequence[int],
        fixed: Collection[int],
        times: Collection[int],
        categories: Mapping[str, Sequence[str]],
    ) -> None:
        self._cases = cases
        self._system = cases.system
        self._granulation = granulation
        self._allowed = allowed
        self._fixed = fixed
        self._times = times
        self._categories = categories

    def directions(self, edits: Edits, ordered: np.ndarray) -> np.ndarray:
        """Return the directions of an order, with those of the edits in their place."""
        directions = ordered.copy()
        for column, way in self._by_position(edits.directions):
            directions[column] = _direction(self._system, column, way)
        return directions

    def edited(
        self, layout: Layout, edits: Edits, directions: np.ndarray, pause: Callable[[], object]
    ) -> Layout:
        """Return the layout with all edits but the typed points."""
        system = self._system
        dropped = system.columns(edits.drop)
        n_lines = self._n_lines(layout)
        for column in dropped:
            layout = layout.without_lines(column).without_pairs(column)
        n_freed = n_lines - self._n_lines(layout)
        for pair in edits.drop_pairs:
            layout = layout.without_pairs(*system.columns(pair))

        for ranges in self._typed_ranges(edits):
            before = layout.lines_of(ranges.column)
            direction = before.direction if before else directions[ranges.column]
            layout = _with_typed_lines(layout, ColumnLines(ranges, direction, is_locked=True))

        wanted = {}  # the columns that need new lines, with the most ranges of each
        for column in system.columns(edits.directions):
            direction = directions[column]
            if direction:  # a pair would break the order
                layout = layout.without_pairs(column)
            lines = layout.lines_of(column)
            if lines and (lines.is_locked or direction in (0, lines.direction)):
                layout = layout.with_lines(lines._replace(direction=direction))
            elif lines:
                wanted[column] = lines.ranges.count
                layout = layout.without_lines(column)
        for column in system.columns(edits.kept):
            if column in layout.used:
                layout = layout.locked(column)
            elif column in self._cases.words:
                layout = layout.with_lines(word_line(column)).locked(column)
            elif column not in wanted:
                wanted[column] = _MOST_RANGES
                n_freed -= _MOST_RANGES
        if not wanted and n_freed < 2:
            return layout
        return self._with_new_lines(layout, wanted, n_freed, dropped, directions, pause)

    def with_typed_points(self, layout: Layout, edits: Edits, card: Scorecard) -> Layout:
        """Settle the columns that have typed points. Their other lines keep those of `card`."""
        if len(card.start) > 1:
            raise ValueError(
                "Points cannot be typed where each class has its own. Set cuts or directions."
            )
        for column, typed in self._by_position(edits.points):
            term = card.term_of(column)
            assert term is not None  # a kept column is locked, so it has lines
            points = term.points.copy()
            name = self._system.names[column]
            (side,) = term.ranges
            for cell, value in typed.items():
                slot = slot_of(cell, name, side, self._categories.get(name, ()))
                if slot != side.unseen:  # a category that these rows lack has no line
                    points[slot] = _whole(name, value, card.scale)
            exact = points * card.scale.signed_unit
            settled = DraftTerm(term.ranges, exact, is_locked=True, is_typed=True)
            layout = layout.without_lines(column)
            layout = replace(layout, settled=(*layout.settled, settled))
        return layout

    def _by_position(self, by_name: Mapping[str, Value]) -> list[tuple[int, Value]]:
        return list(zip(self._system.columns(by_name), by_name.values(), strict=True))

    def _n_lines(self, layout: Layout) -> int:
        sides = [lines.ranges for lines in layout.columns]
        sides = [side for side in sides if side.column not in self._cases.words]
        return len(layout.boxes) + sum(s.count + self._cases.lines_apart(s.column) for s in sides)

    def _typed_ranges(self, edits: Edits) -> list[Ranges]:
        system = self._system
        found = []
        for column, cuts in self._by_position(edits.cuts):
            if system.levels[column]:
                raise ValueError(
                    f"'{system.names[column]}' holds categories, so it has no cuts. "
                    "Group its categories instead."
                )
            codes = system.special_codes.get(column, ())
            found.append(Ranges(column, len(cuts) + 1, np.array(cuts, float), codes=codes))
        for column, groups in self._by_position(edits.categories):
            if not system.levels[column]:
                raise ValueError(
                    f"'{system.names[column]}' holds numbers, so it has no categories. "
                    "Give it cuts instead."
                )
            found.append(self._grouped(column, groups))
        return found

    def _grouped(self, column: int, groups: Sequence[Sequence[str]]) -> Ranges:
        """The categories that no group names share one more line, if they have rows."""
        if column in self._cases.words:
            return word_line(column).ranges
        values = self._categories[self._system.names[column]]
        line_of = {member: line for line, group in enumerate(groups) for member in group}
        lines = np.array([line_of.get(value, len(groups)) for value in values])
        has_line = (lines < len(groups)) | np.isin(range(len(values)), self._cases.cells(column))
        # In the order of their first categories, which is the one that a direction follows.
        slots = {line: slot for slot, line in enumerate(dict.fromkeys(lines[has_line]))}
        count = max(len(slots), 1)
        slot_by_value = np.where(has_line, [slots.get(line, 0) for line in lines], count + 1)
        return Ranges(column, count, np.empty(0), slot_by_value)

    @lazy
    def _granules(self) -> Granules:
        return granules_of(self._system, self._granulation)

    def _with_new_lines(
        self,
        layout: Layout,
        wanted: Mapping[int, int],
        n_freed: int,
        dropped: Collection[int],
        directions: np.ndarray,
        pause: Callable[[], object],
    ) -> Layout:
        """Give lines to the wanted columns, and the freed ones to the best of the other columns."""
        scores = Refitting(self._cases, layout, pause).scores
        for column, most in wanted.items():
            lines, scores = self._lines_for(column, most, scores, directions, pause)
            layout = layout.with_lines(lines._replace(is_locked=True))
        taken = {*layout.used, *dropped, *self._cases.words}
        candidates = [column for column in self._allowed if column not in taken]
        if n_freed < 2 or not candidates:
            return layout
        granules = self._granules.restrict(candidates)
        codes = granules.codes(self._system.values[:, candidates])
        is_left = np.ones(len(candidates), bool)
        while n_freed >= 2 and is_left.any():
            fit = self._residual_fit(granules, codes, scores, None, pause)
            left = np.flatnonzero(is_left)
            evidences = fit.evidence_of(left)
            if not is_proven(evidences.max(), 1, len(candidates)):
                break
            best = left[evidences.argmax()]
            is_left[best] = False
            column = candidates[best]
            apart = self._cases.lines_apart(column)
            most = min(n_freed - apart, _MOST_RANGES)
            if most >= 1:
                lines, scores = self._lines_for(column, most, scores, directions, pause)
                layout = layout.with_lines(lines)
                n_freed -= lines.ranges.count + apart
        return layout

    def _lines_for(
        self,
        column: int,
        most: int,
        scores: np.ndarray,
        directions: np.ndarray,
        pause: Callable[[], object],
    ) -> tuple[ColumnLines, np.ndarray]:
        """Return a column's best lines for what the scores leave, and the scores with it."""
        values = self._system.values[:, [column]]
        granules = self._granules.restrict([column])
        if column not in self._fixed:
            times = [0] if column in self._times else []
            granules = with_round_bounds(granules, values, [0], times, pause)
        codes = granules.codes(values)
        fit = self._residual_fit(granules, codes, scores, directions[[column]], pause)
        fit.add_columns([0])
        fit.run(_SWEEPS)
        points = fit.terms[0,].points
        curvature = fit.sums_of(0)[1]
        is_ordered = not granules.levels[0] or directions[column] != 0
        sizes = self._cases.rows_in(codes[0], len(points)) / self._cases.fewest
        n_codes = len(granules.special[0])
        found = joinings(points, curvature, most, is_ordered, n_codes, sizes, 0 in granules.cycles)
        price = least_gain(self._cases)
        gains = [joining.gain - price * count for count, joining in enumerate(found)]
        ranges = Ranges.of(granules, 0, found[int(np.argmax(gains))].slots)
        return ColumnLines(replace(ranges, column=column), directions[column]), fit.scores

    def _residual_fit(
        self,
        granules: Granules,
        codes: np.ndarray,
        scores: np.ndarray,
        directions: np.ndarray | None,
        pause: Callable[[], object],
    ) -> Backfitting:
        fit = Backfitting(granules, codes, decision_in(self._system)[0], directions, pause)
        fit.scores = scores.copy()
        return fit


def _direction(system: DecisionSystem, column: int, way: str | None) -> int:
    if way is None:
        return 0
    ways = {DOWN: -1, UP: 1}
    if len(system.classes) == 2:
        ways |= zip(system.classes, (-1, 1), strict=True)
    return ways[checks.choice(f"directions['{system.names[column]}']", way, ways)]


def _whole(name: str, points: float, scale: FittedScale) -> int:
    """A number's points are typed in its own units, since a point differs from table to table."""
    if points < 0 and scale.wanted and scale.wanted.nonnegative:
        raise ValueError(
            f"A line of '{name}' is given {points:g} points, but the scale has no negative points. "
            "Type 0 or more."
        )
    return round(points / scale.unit if scale.bounds else points)


def _with_typed_lines(layout: Layout, lines: ColumnLines) -> Layout:
    """A number with typed cuts has no others, so the cut of each of its boxes moves to one."""
    typed = lines.ranges
    layout = layout.with_lines(lines)
    if typed.groups is not None:
        return layout
    if not len(typed.cuts):
        return layout.without_pairs(typed.column)

    def moved(side: Ranges) -> Ranges:
        if side.column != typed.column:
            return side
        return replace(side, cuts=typed.cuts[abs(side.cuts[:, None] - typed.cuts).argmin(axis=1)])

    boxes = [Box(tuple(map(moved, box.ranges)), box.slots) for box in layout.boxes]
    return replace(layout, boxes=tuple({box.identity: box for box in boxes}.values()))
