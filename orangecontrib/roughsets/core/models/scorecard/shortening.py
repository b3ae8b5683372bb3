"""Chooses the few lines that come closest to an additive model, by forward selection.

The lines are fitted to the model's predictions and not to the rows' decisions. So they inherit its
smoothing, and no line is spent on noise.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...data.system import DecisionSystem
from ...data.target import decision_in, predictions_of
from ...predictive.additive.backfitting import monotone
from ...predictive.additive.model import Additive, Term
from ..ranges import Joining, Ranges, joinings, main_axis

#: A line must gain so many nats, which one standard error does. Twice as many cost small tables
#: up to 3 points.
_LEAST_GAIN = 0.5
#: A pair's line has two conditions to read, so it must gain twice as much. At the price of one,
#: pairs took up to two thirds of a card's lines.
_BOX_PRICE = 2.0
#: A column may take so many more ranges at once, since a peak needs two.
_LOOK_AHEAD = 2
#: In log odds, the most that points move at once. Under a rare class a full step overshoots.
_LONGEST_STEP = 3.0
#: The last lines are chosen before the others have made room for them, so all are fitted again.
_LAST_SWEEPS = 3
_TINY = 1e-9


class Box(NamedTuple):
    """One line for a pair: the rows that are on the chosen side of both columns."""

    ranges: tuple[Ranges, ...]
    slots: tuple[int, ...]


@dataclass(eq=False)
class _Block:
    """The lines of one column, or a box."""

    cells: np.ndarray  #: per row its granule, or for a box whether it is inside
    points: np.ndarray  #: cells x outputs
    column: int | None = None
    slots: np.ndarray | None = None  #: per granule, once the column has lines
    box: Box | None = None


class _Step(NamedTuple):
    gain: float  #: in nats a line
    n_lines: int
    block: _Block
    count: int  #: the block's ranges after it


def shortened(
    model: Additive,
    system: DecisionSystem,
    directions: np.ndarray,
    n_lines: int,
    pause: Callable[[], object],
) -> tuple[list[Ranges], list[Box]]:
    """Return the columns' ranges and the pairs' boxes, which take up to `n_lines` lines."""
    return _Selection(model, system, directions, pause).run(n_lines)


class _Selection:
    def __init__(
        self,
        model: Additive,
        system: DecisionSystem,
        directions: np.ndarray,
        pause: Callable[[], object],
    ) -> None:
        self._granules = model.granules
        self._directions = directions
        self._pause = pause
        self._by_class = model.by_class
        decision, origin, unit = decision_in(system)
        self._codes = model.granules.codes(system.values)
        scores = ((model.scores(system.values) - origin) / unit).astype(np.float32)
        self._width = scores.shape[1]
        self._goal = self._predictions(scores)
        # A number's curvature is the same at any scores: the weight over the residual variance.
        weights = decision.weights[:, None] if model.by_class else decision.slopes(scores)[:, 1:]
        self._weights = weights.astype(np.float32)
        self._scores = np.tile(decision.first_scores().astype(np.float32), (len(scores), 1))
        self._slopes = self._find_slopes()
        self._pairs = [term for term in model.terms if term.coarse]
        self._pair_cells = [term.cells(self._codes) for term in self._pairs]
        self._columns = [
            _Block(self._codes[term.columns[0]], np.zeros_like(term.points), term.columns[0])
            for term in model.terms
            if not term.coarse
        ]
        self._chosen: dict[_Block, int] = {}  #: with each one's number of ranges

    def run(self, n_lines: int) -> tuple[list[Ranges], list[Box]]:
        while steps := [step for step in self._steps() if step.n_lines <= n_lines]:
            best = max(steps, key=lambda step: step.gain)
            if best.gain < _LEAST_GAIN:
                break
            n_lines -= best.n_lines
            if best.block.box:
                best.block.cells = self._inside(best.block.box)
            self._chosen[best.block] = best.count
            self._fit(best.block)
            self._sweep()
        for _ in range(_LAST_SWEEPS):
            self._sweep()
        ranges = [
            Ranges.of(self._granules, block.column, block.slots)
            for block in self._chosen
            if block.column is not None and block.slots is not None
        ]
        return ranges, [block.box for block in self._chosen if block.box]

    def _predictions(self, scores: np.ndarray) -> np.ndarray:
        return predictions_of(scores, self._by_class)[:, -self._width :]

    def _find_slopes(self) -> np.ndarray:
        """Return rows x the gradients and then the curvatures, against the model's predictions."""
        predictions = self._predictions(self._scores)
        slopes = np.empty((len(predictions), 2 * self._width), np.float32)
        slopes[:, : self._width] = (self._goal - predictions) * self._weights
        slopes[:, self._width :] = self._weights
        if self._by_class:
            slopes[:, self._width :] *= predictions * (1 - predictions) + 1e-4
        return slopes

    def _sums(self, cells: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        from ...predictive.additive.counting import tally

        self._pause()
        sums = np.zeros((size, 2 * self._width))
        tally(cells, self._slopes, sums)
        return sums[:, : self._width], sums[:, self._width :]

    def _wanted(self, block: _Block) -> tuple[np.ndarray, np.ndarray]:
        """Return the points that each of a block's cells would take by itself, and its weight."""
        gradient, curvature = self._sums(block.cells, len(block.points))
        step = gradient / (curvature + _TINY)
        if self._by_class:
            step = step.clip(-_LONGEST_STEP, _LONGEST_STEP)
        points = block.points + step
        if block.column is not None and (direction := self._directions[block.column]):
            points[:-1] = monotone(points[:-1], curvature[:-1], direction)
        return points, curvature

    def _joinings(
        self, column: int, points: np.ndarray, curvature: np.ndarray, most: int
    ) -> list[Joining]:
        is_ordered = not self._granules.levels[column] or self._directions[column] != 0
        return joinings(points, curvature, most, is_ordered)

    def _sweep(self) -> None:
        for block in self._chosen:
            self._fit(block)

    def _fit(self, block: _Block) -> None:
        """Take a Newton step in one block. A column's cuts may move with it."""
        points, curvature = self._wanted(block)
        if block.column is not None:
            found = self._joinings(block.column, points, curvature, self._chosen[block])
            block.slots = found[-1].slots
            members = block.slots[:, None] == block.slots
            points = members @ (points * curvature) / (members @ curvature + _TINY)
        step = points - block.points
        if self._width > 1:  # each class steps alone, and two rivals would each go the whole way
            step *= 0.7
        self._scores += step.astype(np.float32).take(block.cells, axis=0)
        block.points = block.points + step
        self._slopes = self._find_slopes()

    def _steps(self) -> Iterator[_Step]:
        for block in self._columns:
            yield from self._more_ranges(block)
        for term, cells in zip(self._pairs, self._pair_cells, strict=True):
            yield self._best_box(term, cells)

    def _more_ranges(self, block: _Block) -> Iterator[_Step]:
        assert block.column is not None
        points, curvature = self._wanted(block)
        count = self._chosen.get(block, 0)
        found = self._joinings(block.column, points, curvature, max(count, 1) + _LOOK_AHEAD)
        if count:
            before = found[min(count, len(found)) - 1].gain
            opening_lines = 0
        else:  # a column's first lines include the one for its missing cells
            before = -_gain_of_last(points, curvature)
            opening_lines = int(curvature[-1].any())
        for new_count, joining in enumerate(found[count:], count + 1):
            n_lines = new_count - count + opening_lines
            yield _Step((joining.gain - before) / n_lines, n_lines, block, new_count)

    def _best_box(self, term: Term, cells: np.ndarray) -> _Step:
        gradient, curvature = (
            sums.reshape(*term.shape, -1) for sums in self._sums(cells, len(term.points))
        )
        sides = [
            self._sides(column, np.moveaxis(gradient, axis, 0), np.moveaxis(curvature, axis, 0))
            for axis, column in enumerate(term.columns)
        ]
        inside_gradient, inside = (
            np.tensordot(sides[0], sides[1] @ sums, 1) for sums in (gradient, curvature)
        )
        outside_gradient = gradient.sum(axis=(0, 1)) - inside_gradient
        outside = curvature.sum(axis=(0, 1)) - inside
        gains = inside_gradient**2 / (inside + 1) + outside_gradient**2 / (outside + 1)
        gains = gains.sum(axis=2) / 2
        best = np.unravel_index(gains.argmax(), gains.shape)
        ranges, slots = zip(
            *(
                self._side_ranges(column, options[place][coarse] > 0)
                for column, coarse, options, place in zip(
                    term.columns, term.coarse, sides, best, strict=True
                )
            ),
            strict=True,
        )
        block = _Block(cells, np.zeros((2, self._width)), box=Box(ranges, slots))
        return _Step(float(gains[best]) / _BOX_PRICE, 1, block, 2)

    def _sides(self, column: int, gradient: np.ndarray, curvature: np.ndarray) -> np.ndarray:
        """Return sides x coarse granules: all below a cut, all above it, and the missing cells."""
        size = len(gradient) - 1
        places = np.arange(size)
        if self._granules.levels[column]:
            weights = curvature[:-1].reshape(size, -1)
            points = gradient[:-1].reshape(size, -1) / (weights + 1)
            places = main_axis(points, weights).argsort().argsort()
        below = places < np.arange(1, size)[:, None]
        sides = np.zeros((2 * len(below) + 1, size + 1))
        sides[:-1, :-1] = np.vstack([below, ~below])
        sides[-1, -1] = 1
        return sides

    def _side_ranges(self, column: int, is_inside: np.ndarray) -> tuple[Ranges, int]:
        """Return the ranges that part a column's granules so, and the slot that is inside."""
        slots = (is_inside != is_inside[0]).astype(int)
        slots[-1] = 0
        slots[-1] = slots.max() + 1
        inside = int(slots[is_inside.argmax()])
        if self._granules.levels[column]:
            counts = np.bincount(self._codes[column], minlength=len(slots))
            slots[:-1][counts[:-1] == 0] = slots[-1] + 1
        return Ranges.of(self._granules, column, slots), inside

    def _inside(self, box: Box) -> np.ndarray:
        inside = np.ones(self._codes.shape[1], bool)
        for side, slot in zip(box.ranges, box.slots, strict=True):
            inside &= (side.by_granule(self._granules) == slot)[self._codes[side.column]]
        return inside.astype(np.uint16)


def _gain_of_last(points: np.ndarray, curvature: np.ndarray) -> float:
    """Return the nats gained by setting the last granule apart from the others."""
    rest = curvature[:-1].sum(axis=0)
    difference = points[-1] - (points * curvature)[:-1].sum(axis=0) / (rest + _TINY)
    weight = rest * curvature[-1] / (rest + curvature[-1] + _TINY)
    return float(weight @ difference**2 / 2)
