"""A table as small integers, and conditions on them."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...data.rounding import roundest
from ...data.system import DecisionSystem
from ...runtime.threads import Threads
from .kinds import AT_LEAST, KNOWN, MISSING, ONE_OF
from .rule import Condition

#: Cells read between two chances to cancel.
_CELLS_AT_ONCE = 4_000_000


class Test(NamedTuple):
    """A condition on codes."""

    column: int
    kind: int
    passing: np.ndarray  #: per code; the last is that of a missing cell
    cost: float  #: the logarithm of the number of conditions that it was chosen from
    rows: np.ndarray  #: whether each row passes

    @property
    def key(self) -> tuple[int, bytes]:
        return self.column, self.passing.tobytes()


class Codes:
    """Numbers are ranked, in at most `most` ranges. Categories keep their codes.

    directions: per attribute, 1 if more is better, -1 if less is, and 0 without order. None if
        the classes have no order.
    times: the columns that count seconds.
    """

    def __init__(
        self, system: DecisionSystem, directions: np.ndarray | None, times: Collection[int],
        most: float, threads: Threads,
    ) -> None:  # fmt: skip
        self.system, self.times, self.threads = system, times, threads
        self.ordered, self.sizes = directions is not None, system.levels.copy()
        directions = 0 * system.levels if directions is None else directions
        self._codes = np.empty(system.values.shape[::-1], np.int32)
        for column, x in enumerate(system.values.T):
            threads.pause()
            if not system.levels[column]:
                starts = self._starts(column, x[~np.isnan(x)], most)
                self.sizes[column] = len(starts) + 1
                x = np.where(np.isnan(x), np.nan, starts.searchsorted(x, "right"))
            self._codes[column] = np.fmin(x, self.sizes[column])
        ranked = (system.levels == 0) | (directions != 0)
        self._allowed = {
            sign: np.column_stack(
                [*(ranked & (side * sign * directions >= 0) for side in (1, -1))]
                + [~ranked, directions == 0]
            )
            for sign in (-1, 0, 1)
        }
        room = self.sizes.max() + 1
        self._sums, (self._cells, self._chosen) = np.zeros((room, 2)), np.empty((2, room), np.intp)

    def _starts(self, column: int, known: np.ndarray, most: float) -> np.ndarray:
        """Return where each range but the first starts."""
        if len(distinct := np.unique(known)) <= most:
            return distinct[1:]
        marks = np.unique(np.sort(known)[np.linspace(0, len(known) - 1, int(most)).astype(int)])
        if len(marks) < 2:
            return marks
        return roundest(marks[1:], marks[:-1], column in self.times)

    def best(self, rows: np.ndarray, stakes: np.ndarray, sign: int, caution: float) -> Test | None:
        """Return the test that best keeps the rows with a stake above 0, and excludes the others.

        sign: 1 for a rule of "at least" a class, -1 for "at most", and 0 without order.
        """
        from .choosing import best_condition

        good = np.maximum(stakes, 0).sum()
        bad = good - stakes.sum()
        totals = np.array([good, bad, np.log(good / (good + bad))])
        best, n_columns = np.full(6, -np.inf), len(self.sizes)
        for first in range(0, n_columns, step := _CELLS_AT_ONCE // len(rows) + 1):
            self.threads.pause()
            best_condition(
                self._codes, self.sizes, self._allowed[sign], rows, stakes, caution, first,
                min(first + step, n_columns), self._sums, self._cells, totals, best, self._chosen,
            )  # fmt: skip
        if best[0] == -np.inf:
            return None
        column, kind = int(best[2]), int(best[3])
        passing = np.zeros(self.sizes[column] + 1, bool)
        if kind == ONE_OF:
            taken, count = int(best[4]), int(best[5])
            if 0 < 2 * (count - taken) < taken:  # it reads better as "none of"
                passing[:-1], passing[self._chosen[taken:count]] = True, False
            passing[self._chosen[:taken]] = True
        elif kind in (MISSING, KNOWN):
            passing[:-1], passing[-1] = kind == KNOWN, kind == MISSING
        else:
            start = int(best[4] + best[5] + 1) // 2
            passing[slice(start, -1) if kind == AT_LEAST else slice(start)] = True
        cost = best[1] + np.log(2 * n_columns)
        return Test(column, kind, passing, cost, passing.take(self._codes[column]))

    def conditions(self, tests: Collection[Test], among: np.ndarray) -> tuple[Condition, ...]:
        """Return conditions on values that pass the same rows out of a mask, with round cuts."""
        merged: dict[tuple[int, int], Test] = {}
        for test in tests:
            if other := merged.get(key := (test.column, test.kind)):
                test = test._replace(
                    passing=test.passing & other.passing, rows=test.rows & other.rows
                )
            merged[key] = test
        passed, found = [test.rows for test in merged.values()], []
        for i, test in enumerate(merged.values()):
            others = np.logical_and.reduce([among, *passed[:i], *passed[i + 1 :]])
            found.append(self._condition(test, others))
            passed[i] = found[i].holds(self.system.values)
        return tuple(found)

    def _condition(self, test: Test, among: np.ndarray) -> Condition:
        column, known = test.column, test.passing[:-1]
        if test.kind == MISSING or known.all():
            return Condition(column, "missing" if test.kind == MISSING else "known")
        if self.system.levels[column]:
            members, others = (tuple(np.flatnonzero(part).tolist()) for part in (known, ~known))
            if test.kind == ONE_OF and 2 * len(others) < len(members):
                return Condition(column, "not in", members=others)
            return Condition(column, "in", members=members)
        side = 1 if test.kind == AT_LEAST else -1
        x = side * self.system.values[:, column]
        inside, outside = (
            x[rows & among if (rows & among).any() else rows]
            for rows in (test.rows, ~test.rows & ~np.isnan(x))
        )
        if not len(outside):
            return Condition(column, "known")
        cut = roundest(side * inside.min(keepdims=True), side * outside.max(keepdims=True),
                       column in self.times)  # fmt: skip
        return Condition(column, ">=" if side > 0 else "<=", float(cut[0]))
