"""A table as small integers, and conditions on them."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...data.cycles import best_arc
from ...data.rounding import roundest
from ...data.system import DecisionSystem
from ...runtime.threads import Threads
from .rule import Condition


class Test(NamedTuple):
    """A condition on codes."""

    column: int
    operator: str  #: ">=", "<=", "in", "missing" or "known"
    passing: np.ndarray  #: per code; the last is that of a missing cell
    cost: float  #: the logarithm of the number of conditions that it was chosen from
    rows: np.ndarray  #: whether each row passes

    @property
    def key(self) -> tuple[int, bytes]:
        return self.column, self.passing.tobytes()


Premise = list[Test]


def passing(premise: Premise, among: np.ndarray) -> np.ndarray:
    """Return the rows of a mask that pass all tests."""
    for test in premise:
        among = among & test.rows
    return among


class CodedTable:
    """Numbers are ranked, in at most `most_ranges` ranges. Categories keep their codes.

    directions: per attribute, 1 if more is better, -1 if less is, and 0 without order. None if
        the classes have no order.
    times: the columns that count seconds.
    """

    def __init__(
        self,
        system: DecisionSystem,
        directions: np.ndarray | None,
        times: Collection[int],
        most_ranges: float,
        threads: Threads,
    ) -> None:
        self.system = system
        self.threads = threads
        self.ordered = directions is not None
        self._times = times
        self._sizes = system.levels.copy()
        self._codes = np.empty(system.values.shape[::-1], np.int32)
        for column, x in enumerate(system.values.T):
            threads.pause()
            if not system.levels[column]:
                starts = self._starts(column, x[~np.isnan(x)], most_ranges)
                self._sizes[column] = len(starts) + 1
                x = np.where(np.isnan(x), np.nan, starts.searchsorted(x, "right"))
            self._codes[column] = np.fmin(x, self._sizes[column])
        #: Of choosing an attribute and a side. Every condition costs that much.
        self.least_cost = float(np.log(2 * len(system.names)))
        if directions is None:
            directions = np.zeros_like(system.levels)
        self._allowed = {sign: _allowed(system.levels, directions, sign) for sign in (-1, 0, 1)}

    def _starts(self, column: int, known: np.ndarray, most_ranges: float) -> np.ndarray:
        """Return where each range but the first starts."""
        distinct = np.unique(known)
        if len(distinct) <= most_ranges:
            return distinct[1:]
        places = np.linspace(0, len(known) - 1, int(most_ranges)).astype(int)
        marks = np.unique(np.sort(known)[places])
        if len(marks) < 2:
            return marks
        return roundest(marks[1:], marks[:-1], column in self._times)

    def best(self, rows: np.ndarray, stakes: np.ndarray, sign: int, caution: float) -> Test | None:
        """Return the test that best keeps the rows with a stake above 0, and excludes the others.

        sign: 1 for a rule of "at least" a class, -1 for "at most", and 0 without order.
        """
        from .condition_kernel import best_condition

        table = self._codes, self._sizes, self._allowed[sign]
        found = best_condition(*table, rows, stakes, caution, self.threads.pause)
        if found is None:
            return None
        column, operator, passes, cost = found
        test = Test(
            column, operator, passes, cost + self.least_cost, passes.take(self._codes[column])
        )
        is_cyclic = operator == "in" and self.system.names[column] in self.system.cycles
        return self._as_arc(test, rows, stakes) if is_cyclic else test

    def _as_arc(self, test: Test, rows: np.ndarray, stakes: np.ndarray) -> Test:
        """Hours are chosen as one run, since a free choice among them follows the noise."""
        codes = self._codes[test.column]
        size = len(test.passing)
        good, bad = (np.bincount(codes[rows], own.clip(0), size)[:-1] for own in (stakes, -stakes))
        inside = test.passing[:-1]
        shares = [good[own].sum() / max((good + bad)[own].sum(), 1e-9) for own in (inside, ~inside)]
        passes = np.append(best_arc(good - np.mean(shares) * (good + bad)), False)
        is_kept = passes[codes[rows]]
        if is_kept.all() or not (stakes[is_kept] > 0).any():  # such a condition would be no step
            return test
        return test._replace(passing=passes, rows=passes.take(codes))

    def conditions(self, premise: Premise, among: np.ndarray) -> tuple[Condition, ...]:
        """Return conditions on values that pass the same rows out of a mask, with round cuts."""
        merged: dict[tuple[int, str], Test] = {}
        for test in premise:
            other = merged.get((test.column, test.operator), test)
            merged[test.column, test.operator] = test._replace(
                passing=test.passing & other.passing, rows=test.rows & other.rows
            )
        passed = [test.rows for test in merged.values()]
        found = []
        for i, test in enumerate(merged.values()):
            by_the_others = np.logical_and.reduce([among, *passed[:i], *passed[i + 1 :]])
            found.append(self._condition(test, by_the_others))
            passed[i] = found[i].holds(self.system.values)
        return tuple(found)

    def _condition(self, test: Test, among: np.ndarray) -> Condition:
        known = test.passing[:-1]
        if test.operator == "missing":
            return Condition(test.column, "missing")
        if known.all():
            return Condition(test.column, "known")
        if not self.system.levels[test.column]:
            return self._threshold(test, among)
        members = tuple(np.flatnonzero(known).tolist())
        others = tuple(np.flatnonzero(~known).tolist())
        if test.operator == "in" and 2 * len(others) < len(members):
            return Condition(test.column, "not in", members=others)
        return Condition(test.column, "in", members=members)

    def _threshold(self, test: Test, among: np.ndarray) -> Condition:
        side = 1 if test.operator == ">=" else -1
        x = side * self.system.values[:, test.column]

        def values_of(rows: np.ndarray) -> np.ndarray:
            return np.asarray(x[rows & among] if (rows & among).any() else x[rows])

        inside = values_of(test.rows)
        outside = values_of(~test.rows & ~np.isnan(x))
        if not len(outside):
            return Condition(test.column, "known")
        cut = roundest(
            side * inside.min(keepdims=True),
            side * outside.max(keepdims=True),
            test.column in self._times,
        )
        return Condition(test.column, test.operator, float(cut[0]))


def _allowed(levels: np.ndarray, directions: np.ndarray, sign: int) -> np.ndarray:
    """Return attributes x kinds: the conditions that a rule with this sign may have."""
    is_ranked = (levels == 0) | (directions != 0)
    at_least = is_ranked & (sign * directions >= 0)
    at_most = is_ranked & (sign * directions <= 0)
    one_of = ~is_ranked
    missing_or_known = directions == 0
    return np.column_stack([at_least, at_most, one_of, missing_or_known])
