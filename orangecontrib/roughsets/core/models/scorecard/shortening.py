"""Chooses the few lines that come closest to an additive model, by forward selection.

The lines are fitted to the model's predictions and not to the rows' decisions. So they inherit its
smoothing, and no line is spent on noise.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...additive.backfitting import monotone
from ...additive.model import Additive
from ...data.system import DecisionSystem
from ...data.target import decision_in, predictions_of
from ..ranges import Joining, Ranges, joinings
from .accurate import is_proven
from .boxes import Box, best_box

#: A line must gain so many nats, which one standard error does. Twice as many cost small tables
#: up to 3 points.
_LEAST_GAIN = 0.5
#: A pair's line has two conditions to read, so it must gain twice as much.
_BOX_PRICE = 2.0
#: A column may take so many more ranges at once, since a peak needs two.
_LOOK_AHEAD = 2
#: In log odds, the most that points move at once. Under a rare class a full step overshoots.
_LONGEST_STEP = 3.0
#: The last lines are chosen before the others have made room for them, so all are fitted again.
_LAST_SWEEPS = 3
#: A step of less than this share of an effect's height does not count as a turn.
_SLIGHT_TURN = 0.02
#: Each class steps alone, and two rivals would each go the whole way, so they go only this far.
_RIVALS_STEP = 0.7
#: It is added to each row's curvature, so that a range of certain rows still has a weight.
_LEAST_CURVATURE = 1e-4
_TINY = 1e-9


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
    n_ranges: int  #: the block's, after it


class ChosenLines(NamedTuple):
    ranges: list[Ranges]
    directions: list[int]  #: for each of those, 1 if its points must rise, -1 if fall, and else 0
    boxes: list[Box]


def shortened(
    model: Additive,
    system: DecisionSystem,
    directions: np.ndarray,
    n_lines: int,
    pause: Callable[[], object],
) -> ChosenLines:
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
        self._values = system.values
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
        # A pair that is not proven would get a line only for what its columns do by themselves.
        pairs = [term for term in model.terms if term.coarse]
        self._pairs = [pair for pair in pairs if is_proven(pair, len(system.names))]
        self._pair_cells = [term.cells(self._codes) for term in self._pairs]
        self._columns = [
            _Block(self._codes[term.columns[0]], np.zeros_like(term.points), term.columns[0])
            for term in model.terms
            if not term.coarse
        ]
        self._chosen: dict[_Block, int] = {}  #: with each one's number of ranges

    def run(self, n_lines: int) -> ChosenLines:
        while True:
            affordable = [step for step in self._steps() if step.n_lines <= n_lines]
            best = max(affordable, key=lambda step: step.gain, default=None)
            if best is None or best.gain < _LEAST_GAIN:
                break
            n_lines -= best.n_lines
            if best.block.box:
                best.block.cells = best.block.box.holds(self._values).astype(np.uint16)
            self._chosen[best.block] = best.n_ranges
            self._fit(best.block)
            self._sweep()
        for _ in range(_LAST_SWEEPS):
            self._sweep()

        chosen = ChosenLines([], [], [])
        for block in self._chosen:
            if block.box:
                chosen.boxes.append(block.box)
            elif block.column is not None and block.slots is not None:
                chosen.ranges.append(Ranges.of(self._granules, block.column, block.slots))
                chosen.directions.append(self._direction(block.column, block.points))
        return chosen

    def _direction(self, column: int, points: np.ndarray) -> int:
        """A number whose smooth points only rise, or only fall, must not zigzag once refitted."""
        if self._directions[column] or self._granules.levels[column] or self._width > 1:
            return int(self._directions[column])
        steps = np.diff(points[:-1, 0])
        slack = _SLIGHT_TURN * np.ptp(points[:-1, 0])
        never_falls = steps.min(initial=0) >= -slack
        never_rises = steps.max(initial=0) <= slack
        return int(never_falls) - int(never_rises)

    def _predictions(self, scores: np.ndarray) -> np.ndarray:
        return predictions_of(scores, self._by_class)[:, -self._width :]

    def _find_slopes(self) -> np.ndarray:
        """Return rows x the gradients and then the curvatures, against the model's predictions."""
        predictions = self._predictions(self._scores)
        slopes = np.empty((len(predictions), 2 * self._width), np.float32)
        slopes[:, : self._width] = (self._goal - predictions) * self._weights
        slopes[:, self._width :] = self._weights
        if self._by_class:
            slopes[:, self._width :] *= predictions * (1 - predictions) + _LEAST_CURVATURE
        return slopes

    def _sums(self, cells: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        from ...additive.counting import tally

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
        if block.column is not None and self._directions[block.column]:
            points[:-1] = monotone(points[:-1], curvature[:-1], self._directions[block.column])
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
        if self._width > 1:
            step *= _RIVALS_STEP
        self._scores += step.astype(np.float32).take(block.cells, axis=0)
        block.points = block.points + step
        self._slopes = self._find_slopes()

    def _steps(self) -> Iterator[_Step]:
        for block in self._columns:
            yield from self._more_ranges(block)
        for term, cells in zip(self._pairs, self._pair_cells, strict=True):
            sums = self._sums(cells, len(term.points))
            box, gain = best_box(term, *sums, self._granules, self._codes)
            block = _Block(cells, np.zeros((2, self._width)), box=box)
            yield _Step(gain / _BOX_PRICE, 1, block, 2)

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


def _gain_of_last(points: np.ndarray, curvature: np.ndarray) -> float:
    """Return the nats gained by setting the last granule apart from the others."""
    rest = curvature[:-1].sum(axis=0)
    difference = points[-1] - (points * curvature)[:-1].sum(axis=0) / (rest + _TINY)
    weight = rest * curvature[-1] / (rest + curvature[-1] + _TINY)
    return float(weight @ difference**2 / 2)
