"""Gives the chosen lines round bounds, and fits their points to the rows' own decisions."""

from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from ...additive.backfitting import Backfitting
from ...additive.granules import Granules
from ...data.system import DecisionSystem
from ...data.target import decision_in
from ..ranges import Ranges, with_round_cuts
from .boxes import Box
from .draft import CardDraft, DraftTerm
from .shortening import ChosenLines

#: A box and its two columns trade points for longer than other terms do.
_SWEEPS = 30


class Refitting:
    """The additive model whose granules are a scorecard's lines. A box is a yes/no column."""

    def __init__(
        self, system: DecisionSystem, chosen: ChosenLines, pause: Callable[[], object]
    ) -> None:
        self._ranges = list(chosen.ranges)
        self._boxes = list(chosen.boxes)
        self._directions = chosen.directions
        self._pause = pause
        self._decision, self._origin, self._unit = decision_in(system)
        self._values = np.asfortranarray(system.values)
        self._fit = self._fitted()

    def round_cuts(self, times: Collection[int], fixed: Collection[int]) -> None:
        """Move the cuts, except in the `fixed` columns, and fit the points again."""

        def rounded(side: Ranges, losses: Callable[[np.ndarray, int], np.ndarray]) -> Ranges:
            if side.column in fixed:
                return side
            self._pause()
            cells = self._values[:, side.column]
            return with_round_cuts(side, cells, losses, side.column in times)

        # A number's losses are squared errors, which its curvature turns into nats.
        decision = self._decision
        weights = decision.weights if decision.by_class else decision.slopes(self._fit.scores)[:, 1]
        for term, side in enumerate(self._ranges):
            self._ranges[term] = rounded(side, partial(self._losses, weights, term))
        for place, box in enumerate(self._boxes):
            sides = [
                rounded(side, partial(self._box_losses, weights, place, box, axis))
                for axis, side in enumerate(box.ranges)
            ]
            self._boxes[place] = Box(tuple(sides), box.slots)
        self._boxes = list({box.identity: box for box in self._boxes}.values())
        self._fit = self._fitted()

    def draft(self) -> CardDraft:
        fitted, intercept = self._fit.centered_terms()
        terms = []
        for side, term in zip(self._ranges, fitted, strict=False):
            points = np.vstack([term.points, np.zeros_like(intercept)])
            terms.append(DraftTerm((side,), self._unit * points))
        for box, term in zip(self._boxes, fitted[len(self._ranges) :], strict=True):
            outside, inside, _ = term.points
            points = np.zeros((*(side.n_slots for side in box.ranges), len(intercept)))
            points[box.slots] = self._unit * (inside - outside)
            terms.append(DraftTerm(box.ranges, points))
            intercept = intercept + outside
        return CardDraft(self._origin + self._unit * intercept, terms)

    def _fitted(self) -> Backfitting:
        # A category whose rows weigh next to nothing is in no range, and is fitted as missing.
        codes = [
            side.slots(self._values[:, side.column]).clip(max=side.count) for side in self._ranges
        ]
        codes += [box.holds(self._values) for box in self._boxes]
        levels = np.array([side.count for side in self._ranges] + [2 for _ in self._boxes], int)
        directions = np.array(self._directions + [0 for _ in self._boxes], int)
        no_cuts = tuple(np.empty(0) for _ in levels)
        fit = Backfitting(
            Granules(levels, no_cuts, no_cuts),
            np.array(codes, np.uint16).reshape(len(levels), len(self._values)),
            self._decision,
            directions,
            self._pause,
        )
        fit.add_columns(range(len(levels)))
        fit.run(_SWEEPS)
        return fit

    def _losses(
        self, weights: np.ndarray, term: int, rows: np.ndarray, cells: np.ndarray | int
    ) -> np.ndarray:
        """Return the nats that the rows would lose in other cells of a term."""
        points = self._fit.terms[term,].points
        scores = self._fit.scores[rows] - points[self._fit.codes[term, rows]] + points[cells]
        return np.asarray(weights[rows] * self._decision[rows].losses(scores))

    def _box_losses(
        self, weights: np.ndarray, place: int, box: Box, axis: int, rows: np.ndarray, slot: int
    ) -> np.ndarray:
        is_inside = box.is_on_side(1 - axis, self._values[rows]) & (slot == box.slots[axis])
        return self._losses(weights, len(self._ranges) + place, rows, is_inside.astype(int))
