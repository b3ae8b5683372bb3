"""Chooses the few lines that come closest to an additive model, by forward selection.

The lines are fitted to the model's predictions and not to the rows' decisions. So they inherit its
smoothing, and no line is spent on noise.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...additive.backfitting import monotone
from ...additive.model import Additive
from ...data.target import decision_in, predictions_of
from ..ranges import Joining, Ranges, joinings
from .accurate import is_proven
from .boxes import Box, best_box
from .cases import Cases
from .layout import ColumnLines, Layout, word_line

#: The nats that a line must gain, which one standard error does, from 2,000 rows on. Up to 1,000
#: rows half of that will do: eleven such tables gained 0.8 points of AUC, and on 300 rows 7% of the
#: useless columns got lines in place of 2%.
_LEAST_GAIN = 0.5
_ROWS_FOR_LEAST_GAIN = 2_000
#: A pair's line has two conditions to read, so it must gain twice as much.
_BOX_PRICE = 2.0
#: A column may take two more ranges at once, since a peak needs two.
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
    """The lines of one column, a box or a word."""

    cells: np.ndarray  #: per row its granule, or else whether it meets the line
    points: np.ndarray  #: cells x outputs
    column: int | None = None
    sizes: np.ndarray | None = None  #: per granule, its rows over the fewest that a line needs
    lines_apart: int = 0  #: for special codes and missing cells
    slots: np.ndarray | None = None  #: per granule, once the column has lines
    box: Box | None = None


class _Step(NamedTuple):
    gain: float  #: in nats a line
    n_lines: int
    block: _Block
    n_ranges: int  #: the block's, after it


def least_gain(cases: Cases) -> float:
    """Return the nats that a line must gain."""
    return _LEAST_GAIN * float(np.clip(len(cases.sizes) / _ROWS_FOR_LEAST_GAIN, 0.5, 1))


def select_lines(
    model: Additive,
    cases: Cases,
    directions: np.ndarray,
    n_lines: int,
    typed: Collection[int],
    allowed: Collection[int],
    pause: Callable[[], object],
) -> Layout:
    """Return the columns' ranges and the pairs' boxes, which take up to `n_lines` lines.

    typed: the columns that have all of their cuts or no lines, even beyond `n_lines`.
    allowed: the columns that may get lines. Each word among them has one, beside `n_lines`.
    """
    return _Selection(model, cases, directions, typed, allowed, pause).run(n_lines)


class _Selection:
    def __init__(
        self,
        model: Additive,
        cases: Cases,
        directions: np.ndarray,
        typed: Collection[int],
        allowed: Collection[int],
        pause: Callable[[], object],
    ) -> None:
        system = cases.system
        self._granules = model.granules
        self._directions = directions
        self._typed = typed
        self._cases = cases
        self._pause = pause
        self._by_class = model.by_class
        decision, origin, unit = decision_in(system)
        self._codes = model.granules.codes(system.values)
        scores = ((model.scores(system.values) - origin) / unit).astype(np.float32)
        self._width = scores.shape[1]
        self._goal = self._predictions(scores)
        # A number's curvature is the same at any scores: the weight over the residual variance.
        weights = (
            decision.weights[:, None] if model.by_class else decision.derivatives(scores)[:, 1:]
        )
        self._weights = weights.astype(np.float32)
        self._scores = np.tile(decision.first_scores().astype(np.float32), (len(scores), 1))
        self._derivatives = self._find_derivatives()
        self._columns = []
        self._pairs = []
        self._words = {
            column: _Block((cases.cells(column) == 1).astype(np.uint16), np.zeros((2, self._width)))
            for column in allowed
            if column in cases.words
        }
        for term in model.terms:
            if not all(column in allowed for column in term.columns):
                continue
            cells = term.cells(self._codes)
            sizes = cases.rows_in(cells, len(term.points)) / cases.fewest
            if not term.coarse:
                (column,) = term.columns
                apart = cases.lines_apart(column)
                self._columns.append(
                    _Block(cells, np.zeros_like(term.points), column, sizes, apart)
                )
            # A pair that is not proven would get a line only for what its columns do by themselves.
            elif is_proven(term.evidence, 2, len(system.names)):
                self._pairs.append((term, cells, sizes))
        self._chosen: dict[_Block, int] = {}  #: with each one's number of ranges

    def run(self, n_lines: int) -> Layout:
        self._sweep()
        while n_lines > 0:
            affordable = [
                step
                for step in self._steps()
                if step.n_lines <= n_lines or step.block.column in self._typed
            ]
            best = max(affordable, key=lambda step: step.gain, default=None)
            if best is None or best.gain < least_gain(self._cases):
                break
            n_lines -= best.n_lines
            if best.block.box:
                best.block.cells = best.block.box.holds(self._cases.system.values).astype(np.uint16)
            self._chosen[best.block] = best.n_ranges
            self._fit(best.block)
            self._sweep()
        for _ in range(_LAST_SWEEPS):
            self._sweep()
        columns = [self._lines(block) for block in self._chosen if not block.box]
        columns += map(word_line, self._words)
        return Layout(tuple(columns), tuple(block.box for block in self._chosen if block.box))

    def _lines(self, block: _Block) -> ColumnLines:
        assert block.column is not None and block.slots is not None
        column = block.column
        ranges = Ranges.of(self._granules, column, block.slots)
        if column in self._typed:
            cuts = self._granules.cuts[column]
            ranges = replace(ranges, count=len(cuts) + 1, cuts=cuts)
        return ColumnLines(ranges, self._direction(column, block.points), column in self._typed)

    def _direction(self, column: int, points: np.ndarray) -> int:
        """A number whose smooth points only rise, or only fall, must not zigzag once refitted."""
        if self._directions[column] or self._granules.levels[column] or self._width > 1:
            return int(self._directions[column])
        ordered = points[: self._granules.n_ordered(column), 0]
        steps = np.diff(ordered)
        slack = _SLIGHT_TURN * np.ptp(ordered)
        never_falls = steps.min(initial=0) >= -slack
        never_rises = steps.max(initial=0) <= slack
        return int(never_falls) - int(never_rises)

    def _predictions(self, scores: np.ndarray) -> np.ndarray:
        return predictions_of(scores, self._by_class)[:, -self._width :]

    def _find_derivatives(self) -> np.ndarray:
        """Return rows x the gradients and then the curvatures, against the model's predictions."""
        predictions = self._predictions(self._scores)
        derivatives = np.empty((len(predictions), 2 * self._width), np.float32)
        derivatives[:, : self._width] = (self._goal - predictions) * self._weights
        derivatives[:, self._width :] = self._weights
        if self._by_class:
            derivatives[:, self._width :] *= predictions * (1 - predictions) + _LEAST_CURVATURE
        return derivatives

    def _sums(self, cells: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        from ...additive.counting import tally

        self._pause()
        sums = np.zeros((size, 2 * self._width))
        tally(cells, self._derivatives, sums)
        return sums[:, : self._width], sums[:, self._width :]

    def _wanted(self, block: _Block) -> tuple[np.ndarray, np.ndarray]:
        """Return the points that each of a block's cells would take by itself, and its weight."""
        gradient, curvature = self._sums(block.cells, len(block.points))
        step = gradient / (curvature + _TINY)
        if self._by_class:
            step = step.clip(-_LONGEST_STEP, _LONGEST_STEP)
        points = block.points + step
        if block.column is not None and self._directions[block.column]:
            ordered = slice(self._granules.n_ordered(block.column))
            direction = self._directions[block.column]
            points[ordered] = monotone(points[ordered], curvature[ordered], direction)
        return points, curvature

    def _joinings(
        self, block: _Block, points: np.ndarray, curvature: np.ndarray, most: int
    ) -> list[Joining]:
        assert block.column is not None
        column = block.column
        is_ordered = not self._granules.levels[column] or self._directions[column] != 0
        n_codes = len(self._granules.special[column])
        is_cycle = column in self._granules.cycles
        return joinings(points, curvature, most, is_ordered, n_codes, block.sizes, is_cycle)

    def _sweep(self) -> None:
        for block in (*self._words.values(), *self._chosen):
            self._fit(block)

    def _fit(self, block: _Block) -> None:
        """Take a Newton step in one block. A column's cuts may move with it."""
        points, curvature = self._wanted(block)
        if block.column is not None:
            found = self._joinings(block, points, curvature, self._chosen[block])
            block.slots = found[-1].slots
            points = _pooled(points, curvature, block.slots)
        step = points - block.points
        if self._width > 1:
            step *= _RIVALS_STEP
        self._scores += step.astype(np.float32).take(block.cells, axis=0)
        block.points = block.points + step
        self._derivatives = self._find_derivatives()

    def _steps(self) -> Iterator[_Step]:
        for block in self._columns:
            yield from self._more_ranges(block)
        for term, cells, sizes in self._pairs:
            gradient, curvature = self._sums(cells, len(term.points))
            box, gain = best_box(term, gradient, curvature, sizes, self._granules, self._codes)
            block = _Block(cells, np.zeros((2, self._width)), box=box)
            yield _Step(gain / _BOX_PRICE, 1, block, 2)

    def _more_ranges(self, block: _Block) -> Iterator[_Step]:
        assert block.column is not None
        count = self._chosen.get(block, 0)
        is_typed = block.column in self._typed
        if count and is_typed:
            return
        points, curvature = self._wanted(block)
        n_ordered = self._granules.n_ordered(block.column)
        found = self._joinings(block, points, curvature, max(count, 1) + _LOOK_AHEAD)
        if count:
            before = found[min(count, len(found)) - 1].gain
            opening_lines = 0
        else:  # a column's first lines include those of its special codes and missing cells
            before = -_gain_apart(block, points, curvature, n_ordered)
            opening_lines = block.lines_apart
        for new_count, joining in enumerate(found[count:], count + 1):
            n_lines = new_count - count + opening_lines
            gain = (joining.gain - before) / n_lines
            if is_typed:
                yield _Step(gain, n_ordered + opening_lines, block, n_ordered)
            else:
                yield _Step(gain, n_lines, block, new_count)


def _gain_apart(block: _Block, points: np.ndarray, curvature: np.ndarray, n_ordered: int) -> float:
    """Return the nats gained by setting the granules without an order apart from the others."""
    assert block.sizes is not None
    slots = np.maximum(np.arange(len(points)) - n_ordered + 1, 0)
    slots[block.sizes < 1] = 0  # too few rows for points of their own
    apart = _pooled(points, curvature, slots) - _pooled(points, curvature, np.zeros_like(slots))
    return float((curvature * apart**2).sum() / 2)


def _pooled(points: np.ndarray, curvature: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """Return for each granule the mean points of those in its slot."""
    pulls = np.zeros((slots.max() + 1, points.shape[1]))
    weights = np.zeros_like(pulls)
    np.add.at(pulls, slots, points * curvature)
    np.add.at(weights, slots, curvature)
    return np.asarray((pulls / (weights + _TINY))[slots])
