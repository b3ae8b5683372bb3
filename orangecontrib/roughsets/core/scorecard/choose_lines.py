"""Chooses the few lines that come closest to an additive model, by forward selection.

The lines are fitted to the model's predictions and not to the rows' decisions (distillation). So
they inherit its smoothing, and few are spent on noise.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..additive.backfitting import monotone
from ..additive.granules import Granules
from ..additive.model import Term
from ..data.target import decision_in, predictions_of
from ..models.ranges import Joining, Ranges, joinings, weights_in_nats
from .cases import Cases
from .draft import DraftTerm
from .pair_lines import best_pair_line

#: The nats that a line must gain, which one standard error does, from 2,000 rows on. Up to 1,000
#: rows half of that will do: eleven such tables gained 0.8 points of AUC, and on 300 rows 7% of the
#: useless columns got lines in place of 2%.
_LEAST_GAIN = 0.5
_ROWS_FOR_LEAST_GAIN = 2_000
#: A column's further line must also gain this share of what its last one did, or else this many
#: nats, as the best of some fifty cuts does by chance. Along a trend the gains fall slowly, but
#: after a plain step only the noise is left that the model passes on. A day and a night took
#: five to seven lines without this, and 45 real tables score alike with it.
_FURTHER_SHARE = 0.08
_BEYOND_CHANCE = 4.0
#: A pair's line has two conditions to read, so it must gain twice as much.
_PAIR_PRICE = 2.0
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


class Teacher(NamedTuple):
    """The additive model that the lines imitate."""

    granules: Granules
    terms: Sequence[Term]  #: those that may get lines
    scores: np.ndarray  #: cases x outputs, as `Backfitting` has them


@dataclass(eq=False)
class _Block:
    """Points that are fitted together. For a single line, `cells` tell which rows meet it."""

    cells: np.ndarray
    points: np.ndarray  #: cells x outputs


@dataclass(eq=False)
class _Column(_Block):
    """The ranges of one column. Its cells are the granules."""

    column: int
    sizes: np.ndarray  #: per granule, its rows over the fewest that a line needs
    lines_apart: int  #: for special codes and missing cells
    n_ranges: int = 0
    slots: np.ndarray = field(init=False)  #: per granule, once it has ranges


class _Step(NamedTuple):
    gain: float  #: in nats a line
    n_lines: int
    grown: _Column | DraftTerm  #: a column that gets more ranges, or a pair's new line
    n_ranges: int = 0  #: the column's, after it


class LineChoice:
    """One run of the selection, which adds lines to the `start` scores."""

    def __init__(
        self,
        teacher: Teacher,
        cases: Cases,
        directions: np.ndarray,
        start: np.ndarray,
        pause: Callable[[], object],
    ) -> None:
        self._granules = teacher.granules
        self._directions = directions
        self._cases = cases
        self._pause = pause
        decision = decision_in(cases.system)[0]
        self._by_class = decision.by_class
        self._codes = teacher.granules.codes(cases.system.values)
        scores = teacher.scores.astype(np.float32)
        self._width = scores.shape[1]
        self._goal = self._predictions(scores)
        self._weights = weights_in_nats(decision, scores).astype(np.float32)[:, None]
        self._scores = np.broadcast_to(start, scores.shape).astype(np.float32, order="C")
        self._derivatives = self._find_derivatives()
        self._columns = []
        self._pairs = []
        for term in teacher.terms:
            cells = term.cells(self._codes)
            sizes = cases.rows_in(cells, len(term.points)) / cases.fewest
            if term.coarse:
                self._pairs.append((term, cells, sizes))
            else:
                (column,) = term.columns
                points = np.zeros_like(term.points)
                apart = cases.lines_apart(column)
                self._columns.append(_Column(cells, points, column, sizes, apart))

    def run(self, n_lines: int, given: Sequence[DraftTerm] = ()) -> list[DraftTerm]:
        """Return terms that take up to `n_lines` lines, beside the `given` single lines."""
        least_gain = _LEAST_GAIN * np.clip(len(self._goal) / _ROWS_FOR_LEAST_GAIN, 0.5, 1)
        singles = list(given)
        blocks = list(map(self._single, singles))
        self._sweep(blocks)
        while True:
            affordable = (step for step in self._steps() if step.n_lines <= n_lines)
            best = max(affordable, key=lambda step: step.gain, default=None)
            if best is None or best.gain < least_gain:
                break
            n_lines -= best.n_lines
            if isinstance(best.grown, DraftTerm):
                singles.append(best.grown)
                block = self._single(best.grown)
            else:
                block = best.grown
                block.n_ranges = best.n_ranges
            if block not in blocks:
                blocks.append(block)
            self._sweep([block, *blocks])
        self._sweep(blocks * _LAST_SWEEPS)
        return [self._term(block) for block in blocks if isinstance(block, _Column)] + singles

    def _single(self, line: DraftTerm) -> _Block:
        return _Block(line.meets(self._cases).astype(np.uint16), np.zeros((2, self._width)))

    def _term(self, block: _Column) -> DraftTerm:
        """A number whose smooth points only rise, or only fall, must not zigzag once refitted."""
        column = block.column
        direction = int(self._directions[column])
        if not (direction or self._granules.levels[column] or self._width > 1):
            ordered = block.points[: self._granules.n_ordered(column), 0]
            steps = np.diff(ordered)
            slack = _SLIGHT_TURN * np.ptp(ordered)
            never_falls = steps.min(initial=0) >= -slack
            never_rises = steps.max(initial=0) <= slack
            direction = int(never_falls) - int(never_rises)
        return DraftTerm((Ranges.of(self._granules, column, block.slots),), direction=direction)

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
        from ..additive.counting import tally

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
        if isinstance(block, _Column) and (direction := self._directions[block.column]):
            ordered = slice(self._granules.n_ordered(block.column))
            points[ordered] = monotone(points[ordered], curvature[ordered], direction)
        return points, curvature

    def _joinings(
        self, block: _Column, points: np.ndarray, curvature: np.ndarray, most: int
    ) -> list[Joining]:
        column = block.column
        is_ordered = not self._granules.levels[column] or self._directions[column] != 0
        n_codes = len(self._granules.special[column])
        is_cycle = column in self._granules.cycles
        return joinings(points, curvature, most, is_ordered, n_codes, block.sizes, is_cycle)

    def _sweep(self, blocks: Sequence[_Block]) -> None:
        """Take a Newton step in each block. A column's cuts may move with it."""
        for block in blocks:
            points, curvature = self._wanted(block)
            if isinstance(block, _Column):
                block.slots = self._joinings(block, points, curvature, block.n_ranges)[-1].slots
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
            line, gain = best_pair_line(
                term, gradient, curvature, sizes, self._granules, self._codes
            )
            yield _Step(gain / _PAIR_PRICE, 1, line)

    def _more_ranges(self, block: _Column) -> Iterator[_Step]:
        count = block.n_ranges
        points, curvature = self._wanted(block)
        found = self._joinings(block, points, curvature, max(count, 1) + _LOOK_AHEAD)
        gains = [joining.gain for joining in found]
        least = 0.0
        if count:
            before = gains[:count][-1]
            opening_lines = 0
            least = min(_FURTHER_SHARE * np.ptp(gains[:count][-2:]), _BEYOND_CHANCE)
        else:  # a column's first lines include those of its special codes and missing cells
            before = -_gain_apart(block, points, curvature, self._granules.n_ordered(block.column))
            opening_lines = block.lines_apart
        for new_count, gain in enumerate(gains[count:], count + 1):
            n_lines = new_count - count + opening_lines
            if gain - before >= least * n_lines:
                yield _Step((gain - before) / n_lines, n_lines, block, new_count)


def _gain_apart(block: _Column, points: np.ndarray, curvature: np.ndarray, n_ordered: int) -> float:
    """Return the nats gained by setting the granules without an order apart from the others."""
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
