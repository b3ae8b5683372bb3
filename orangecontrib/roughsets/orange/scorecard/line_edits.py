"""Turns what a user does to one line of a card into the edits that say so."""

from collections.abc import Callable, Sequence

import numpy as np

from ...core.data.rounding import roundest
from ...core.scorecard.card import CardTerm
from ...core.scorecard.edits import Cell, Edits, slot_of
from ...results.scorecard.lines import CardText

#: A line is split at the roundest number between these quantiles of its rows.
_MIDDLE = 0.35, 0.65


class LineEdits:
    """The edits of one column's lines. Each names all of them, and so locks them.

    current: the edits that the card has already.
    cells: the column's training values.
    """

    def __init__(self, text: CardText, term: CardTerm, current: Edits, cells: np.ndarray) -> None:
        (self.ranges,) = term.ranges
        (self.name,) = text.names_in(term)
        self._text = text
        self._cells = cells
        self._values = text.legend.categories.get(self.name, ())
        self._cuts: list[float] = self.ranges.cuts.tolist()
        self._groups = [self.members(slot) for slot in range(self.ranges.count)]
        self._typed = dict(current.points.get(self.name, {}))
        self.is_locked = self.name in (*current.cuts, *current.categories)

    @property
    def is_number(self) -> bool:
        return self.ranges.groups is None

    def members(self, slot: int) -> list[str]:
        return self._text.legend.members(self.name, self.ranges, slot)

    def locked(self) -> Edits:
        if self.is_number:
            return Edits.of(cuts={self.name: self._cuts})
        return Edits.of(categories={self.name: self._groups})

    def moved(self, slot: int, start: float) -> Edits:
        """Let a range start at another number. If that passes a cut, the lines are new ones."""
        cuts = [*self._cuts[: slot - 1], start, *self._cuts[slot:]]
        is_in_order = cuts == sorted(set(cuts))
        return self._with_cuts(cuts, lambda old: old if is_in_order else None)

    def middle(self, slot: int) -> float | None:
        """Return the cut that splits a range, or None if its rows all have one value."""
        inside = self._cells[self.ranges.slots(self._cells) == slot]
        distinct = np.unique(inside)
        if len(distinct) < 2:
            return None
        low, high = distinct.searchsorted(np.quantile(inside, _MIDDLE, method="nearest"))
        high = max(high, 1)
        low = min(low, high - 1)
        is_time = self.name in self._text.legend.dates
        return float(roundest(distinct[[high]], distinct[[low]], is_time)[0])

    def split(self, slot: int) -> Edits:
        cut = self.middle(slot)
        assert cut is not None
        cuts = sorted([*self._cuts, cut])
        return self._with_cuts(cuts, lambda old: None if old == slot else old + (old > slot))

    def merged(self, slot: int) -> Edits:
        """Join a line with the one above it."""
        if self.is_number:
            cuts = [*self._cuts[: slot - 1], *self._cuts[slot:]]
            gone = slot - 1, slot
            return self._with_cuts(cuts, lambda old: None if old in gone else old - (old > slot))
        return self.regrouped(self._groups[slot], slot - 1)

    def regrouped(self, members: Sequence[str], slot: int | None) -> Edits:
        """Move categories to a line, or to a new one. Lines that change lose their typed points."""
        groups = [[m for m in group if m not in members] for group in [*self._groups, []]]
        groups[-1 if slot is None else slot] += members
        same = [m for group in groups if group in self._groups for m in group]
        kept: list[Cell] = [None, *same]
        typed = {cell: points for cell, points in self._typed.items() if cell in kept}
        return Edits.of(categories={self.name: groups}, points=self._points(typed))

    def with_points(self, slot: int, points: int) -> Edits:
        scale = self._text.card.scale
        typed = {cell: x for cell, x in self._typed.items() if self._slot_of(cell) != slot}
        value = float(f"{points * scale.unit:.15g}") if scale.bounds else points
        typed[self._cell_in(slot, self._cuts)] = value
        return self.locked().then(Edits.of(points={self.name: typed}))

    def _slot_of(self, cell: Cell) -> int:
        return slot_of(cell, self.name, self.ranges, self._values)

    def _cell_in(self, slot: int, cuts: Sequence[float]) -> Cell:
        if slot >= self.ranges.count:
            return self.ranges.code_in(slot)
        return self._amount_in(slot, cuts) if self.is_number else self._groups[slot][0]

    def _amount_in(self, slot: int, cuts: Sequence[float]) -> float:
        """Return a number that lies in a range, and is no special code."""
        amount = cuts[slot - 1] if slot else (cuts[0] - 1 if cuts else 0.0)
        if amount in self.ranges.codes:
            amount = float(np.nextafter(amount, np.inf))
        return amount

    def _with_cuts(self, cuts: Sequence[float], new_slot: Callable[[int], int | None]) -> Edits:
        """`new_slot` says where a range's typed points go, if anywhere."""
        typed: dict[Cell, float] = {}
        for cell, points in self._typed.items():
            slot = self._slot_of(cell)
            if slot >= self.ranges.count:
                typed[cell] = points
            elif (new := new_slot(slot)) is not None:
                typed[self._amount_in(new, cuts)] = points
        return Edits.of(cuts={self.name: cuts}, points=self._points(typed))

    def _points(self, typed: dict[Cell, float]) -> dict[str, dict[Cell, float]] | None:
        return None if typed == self._typed else {self.name: typed}
