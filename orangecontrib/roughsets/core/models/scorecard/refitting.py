"""Fits the points of a card's lines to the rows' own decisions, and gives them round bounds."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import numpy as np

from ...additive.backfitting import Backfitting
from ...additive.granules import Granules
from ...data.target import decision_in
from ..ranges import Ranges, with_round_cuts
from .boxes import Box
from .cases import Cases
from .layout import CardDraft, ColumnLines, DraftTerm, Layout

#: A box and its two columns trade points for longer than other terms do.
_SWEEPS = 30


class Refitting:
    """The additive model whose granules are a scorecard's lines. A box is a yes/no column."""

    def __init__(self, cases: Cases, layout: Layout, pause: Callable[[], object]) -> None:
        self._cases = cases
        self._layout = layout
        self._pause = pause
        self._decision, self._origin, self._unit = decision_in(cases.system)
        self._fit = self._fitted()

    @property
    def scores(self) -> np.ndarray:
        """Cases x outputs, as `Backfitting` has them."""
        return self._fit.scores

    def with_round_cuts(self, times: Collection[int], fixed: Collection[int]) -> Layout:
        """Return the layout with its cuts moved, except in the `fixed` columns."""
        cases = self._cases

        def rounded(side: Ranges, losses: Callable[[np.ndarray, int], np.ndarray]) -> Ranges:
            if side.column in fixed:
                return side
            self._pause()
            cells = cases.cells(side.column)
            return with_round_cuts(side, cells, losses, side.column in times, cases.fewest)

        # A number's losses are squared errors, which its curvature turns into nats.
        decision = self._decision
        weights = decision.weights if decision.by_class else decision.derivatives(self.scores)[:, 1]
        columns = [
            lines._replace(ranges=rounded(lines.ranges, partial(self._losses, weights, term)))
            for term, lines in enumerate(self._layout.columns)
        ]
        boxes = {}
        for place, box in enumerate(self._layout.boxes):
            sides = [
                rounded(side, partial(self._box_losses, weights, place, axis))
                for axis, side in enumerate(box.ranges)
            ]
            moved = Box(tuple(sides), box.slots)
            is_large = cases.sizes @ moved.holds(cases.system.values) >= cases.fewest
            kept = moved if is_large else box
            boxes[kept.identity] = kept
        return replace(self._layout, columns=tuple(columns), boxes=tuple(boxes.values()))

    def draft(self) -> CardDraft:
        fitted, intercept = self._fit.centered_terms()
        n_columns = len(self._layout.columns)
        terms = list(self._layout.settled)
        for lines, term in zip(self._layout.columns, fitted[:n_columns], strict=True):
            by_granule = term.points
            if lines.ranges.column in self._cases.words:
                intercept = intercept + by_granule[-1]
                by_granule = by_granule - by_granule[-1]
            points = self._unit * self._by_slot(lines, by_granule)
            terms.append(DraftTerm((lines.ranges,), points, lines.direction, lines.is_locked))
        for box, term in zip(self._layout.boxes, fitted[n_columns:], strict=True):
            outside, inside, _ = term.points
            points = np.zeros((*(side.n_slots for side in box.ranges), len(intercept)))
            points[box.slots] = self._unit * (inside - outside)
            terms.append(DraftTerm(box.ranges, points))
            intercept = intercept + outside
        return CardDraft(self._origin + self._unit * intercept, terms)

    def _by_slot(self, lines: ColumnLines, by_granule: np.ndarray) -> np.ndarray:
        """Return a column's points. What has too few rows to speak for itself gets the average."""
        side = lines.ranges
        points = by_granule[_granules_by_slot(side)]
        rows = self._cases.rows_in(side.slots(self._cases.cells(side.column)), side.n_slots)
        is_apart = np.arange(side.n_slots) >= side.count
        points[is_apart & (rows < self._cases.fewest)] = 0
        points[side.unseen] = 0
        filled = np.flatnonzero(rows[: side.count])
        if side.groups is None and len(filled):  # a typed range without rows follows its neighbor
            nearest = abs(np.arange(side.count)[:, None] - filled).argmin(axis=1)
            points[: side.count] = points[filled[nearest]]
        return np.asarray(points)

    def _fitted(self) -> Backfitting:
        cases = self._cases
        sides = [lines.ranges for lines in self._layout.columns]
        boxes = self._layout.boxes
        codes = [_granules_by_slot(side)[side.slots(cases.cells(side.column))] for side in sides]
        codes += [box.holds(cases.system.values) for box in boxes]
        levels = np.array([side.count for side in sides] + [2 for _ in boxes], int)
        special = (*(side.codes for side in sides), *(() for _ in boxes))
        directions = [lines.direction for lines in self._layout.columns] + [0 for _ in boxes]
        no_cuts = tuple(np.empty(0) for _ in levels)
        fit = Backfitting(
            Granules(levels, no_cuts, no_cuts, special),
            np.array(codes, np.uint16).reshape(len(levels), len(cases.sizes)),
            self._decision,
            np.array(directions, int),
            self._pause,
        )
        if self._layout.settled:
            fit.add_offset(self._settled_points() / self._unit)
        fit.add_columns(range(len(levels)))
        fit.run(_SWEEPS)
        return fit

    def _settled_points(self) -> np.ndarray:
        points = np.zeros((len(self._cases.sizes), self._layout.settled[0].points.shape[-1]))
        for term in self._layout.settled:
            self._pause()
            points += term.points.reshape(-1, points.shape[1])[term.cells(self._cases)]
        return points

    def _losses(
        self, weights: np.ndarray, term: int, rows: np.ndarray, cells: np.ndarray | int
    ) -> np.ndarray:
        """Return the nats that the rows would lose in other cells of a term."""
        points = self._fit.terms[term,].points
        scores = self.scores[rows] - points[self._fit.codes[term, rows]] + points[cells]
        return np.asarray(weights[rows] * self._decision[rows].losses(scores))

    def _box_losses(
        self, weights: np.ndarray, place: int, axis: int, rows: np.ndarray, slot: int
    ) -> np.ndarray:
        box = self._layout.boxes[place]
        is_inside = box.is_on_side(1 - axis, self._cases.system.values)[rows]
        is_inside &= slot == box.slots[axis]
        return self._losses(weights, len(self._layout.columns) + place, rows, is_inside.astype(int))


def _granules_by_slot(side: Ranges) -> np.ndarray:
    """A category whose rows weigh next to nothing is in no range, and is fitted as missing."""
    missing = side.count + len(side.codes)
    return np.r_[np.arange(side.count), missing, missing, np.arange(side.count, missing)]
