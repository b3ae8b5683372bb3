"""Joins a column's granules into few ranges with round bounds, for effects and scorecards."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...stored import stored
from ..additive.granules import Granules
from ..data.rounding import round_steps, roundest
from ..data.target import Decision

#: Joining takes the square of the granules, so more categories than this are pooled first.
_MOST_GRANULES = 128
#: That square times the outputs is kept below this, which 128 granules reach with 30 classes.
_MOST_WORK = 500_000
#: A cut on the next finer step (10, 5, 1, 0.5...) must fit this many nats better. There are two to
#: five times as many such cuts, and the best of them is that much luckier.
_FINER_PRICE = 2.0
#: Or by this share of what the cut gains, if that is more, or large tables would have no round cut.
_FINER_SHARE = 0.015
#: This many rows around a cut place it to a fraction of a percent of their span.
_MOST_ROWS_A_CUT = 10_000
#: Rounding moves a granule's cut across at most this share of its rows, so no two cuts meet.
_REACH = 0.45
_TINY = 1e-12


@stored("ranges", version=2)
@dataclass(frozen=True, eq=False)
class Ranges:
    """A column's values in `count` ranges, or its categories in `count` groups.

    A cell's *slot* is its range. After them come the slot of missing cells, the one of categories
    that no training row had, and one for each special code.
    """

    column: int
    count: int
    cuts: np.ndarray  #: of a number: where each range but the first starts
    groups: np.ndarray | None = None  #: of a category: the slot of each
    is_whole: bool = False  #: whether the column holds whole numbers
    codes: tuple[float, ...] = ()  #: of a number: its special codes

    @classmethod
    def of(cls, granules: Granules, column: int, slots: np.ndarray) -> "Ranges":
        """Return the ranges that put each granule into its slot. The last granule is missing."""
        count = int(slots[-1])
        if granules.levels[column]:
            return cls(column, count, np.empty(0), slots[:-1])
        starts_range = np.diff(slots[: granules.n_ordered(column)]) != 0
        cuts = granules.cuts[column][starts_range]
        return cls(column, count, cuts, codes=granules.special[column])

    @property
    def n_slots(self) -> int:
        return self.count + 2 + len(self.codes)

    @property
    def unseen(self) -> int:
        """The slot of categories that no training row had."""
        return self.count + 1

    def code_in(self, slot: int) -> float | None:
        """Return the special code that a slot holds, if it holds one."""
        return self.codes[slot - self.count - 2] if slot >= self.count + 2 else None

    def slots(self, cells: np.ndarray) -> np.ndarray:
        is_missing = np.isnan(cells)
        if self.groups is None:
            slots = self.cuts.searchsorted(cells, side="right")
        else:
            codes = np.fmin(cells, len(self.groups)).astype(np.intp)
            slots = np.append(self.groups, self.count + 1)[codes]
        slots[is_missing] = self.count
        for slot, code in enumerate(self.codes, self.count + 2):
            slots[cells == code] = slot
        return slots

    def labelled_for(self, cells: np.ndarray) -> "Ranges":
        """Return the ranges, which then know whether the column holds whole numbers."""
        return replace(self, is_whole=not (cells % 1 > 0).any())


def slots_of(ranges: Sequence[Ranges], values: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple(side.slots(values[:, side.column]) for side in ranges)


def cells_of(ranges: Sequence[Ranges], values: np.ndarray) -> np.ndarray:
    """Return each row's slot in one column, or its place in the flattened grid of a pair's."""
    first, *second = slots_of(ranges, values)
    return first * ranges[1].n_slots + second[0] if second else first


class Joining(NamedTuple):
    slots: np.ndarray  #: per granule
    gain: float  #: the nats that the ranges explain beyond a single one


def joinings(
    points: np.ndarray,
    curvature: np.ndarray,
    most: int,
    ordered: bool,
    n_codes: int = 0,
    sizes: np.ndarray | None = None,
    is_cycle: bool = False,
) -> list[Joining]:
    """Return the best ways to join a column's granules into one range, two, and up to `most`.

    `points` and `curvature` are granules x outputs. The last granules, those of the special codes
    and of missing cells, stay apart. Granules that are not `ordered` are sorted by their points.
    But those of a cycle stay side by side, from where their points jump most.
    With `sizes`, those of each range's granules must add up to at least 1.
    """
    n_joined = len(points) - 1 - n_codes
    apart = np.r_[2 + np.arange(n_codes), 0]  # their slots, counted from the last range on
    seen = np.flatnonzero(curvature[:n_joined].any(axis=1))
    if not len(seen):
        return [Joining(np.r_[np.zeros(n_joined, int), 1 + apart], 0.0)]
    if is_cycle and not ordered:
        jumps = abs(points[seen] - points[np.roll(seen, 1)]).sum(axis=1)
        seen = np.roll(seen, -jumps.argmax())
    elif not ordered:
        seen = seen[np.argsort(main_axis(points[seen], curvature[seen]), kind="stable")]
    n_pools = min(len(seen), int((_MOST_WORK / points.shape[1]) ** 0.5))
    if not ordered:
        n_pools = min(n_pools, _MOST_GRANULES)
    pools = np.arange(len(seen)) * n_pools // len(seen)
    starts = np.flatnonzero(np.diff(pools, prepend=-1))
    pull = np.add.reduceat((points * curvature)[seen], starts)
    weights = np.add.reduceat(curvature[seen], starts)
    sizes = np.ones(len(starts)) if sizes is None else np.add.reduceat(sizes[seen], starts)
    found = []
    for runs, gain in _best_runs(pull, weights, sizes, most):
        count = runs[-1] + 1
        slots = np.full(len(points), 0 if ordered else count + 1)
        slots[seen] = runs[pools]
        if ordered:  # a granule without rows joins the one before it
            slots = np.maximum.accumulate(slots)
        slots[n_joined:] = count + apart
        found.append(Joining(slots, gain))
    return found


def main_axis(points: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """Return each granule's place along the direction in which the points differ most."""
    if points.shape[1] == 1:
        return points[:, 0]
    mean = (points * curvature).sum(axis=0) / (curvature.sum(axis=0) + _TINY)
    spread = (points - mean) * np.sqrt(curvature)
    axis = np.linalg.svd(spread, full_matrices=False)[2][0]
    return np.asarray(points @ axis * np.sign(axis[abs(axis).argmax()]))


def _best_runs(
    pull: np.ndarray, curvature: np.ndarray, sizes: np.ndarray, most: int
) -> list[tuple[np.ndarray, float]]:
    """Segment by least squares, with Fisher's dynamic program. Return each item's run."""
    size = len(pull)
    pull = pull - curvature * pull.sum(axis=0) / (curvature.sum(axis=0) + _TINY)
    pulls = np.vstack([np.zeros_like(pull[0]), pull]).cumsum(axis=0)
    weights = np.vstack([np.zeros_like(pull[0]), curvature]).cumsum(axis=0)
    # The gain of one run, by where it starts and where it ends.
    gains = (pulls - pulls[:, None]) ** 2 / (abs(weights - weights[:, None]) + _TINY)
    passed = np.append(0, sizes).cumsum()
    gains = np.where(passed - passed[:, None] >= 1 - 1e-9, gains.sum(axis=2) / 2, -np.inf)

    found = [(np.zeros(size, int), 0.0)]
    best = gains[0]
    last_starts = []
    for _ in range(1, min(most, size)):
        totals = best[:, None] + gains
        last_starts.append(totals.argmax(axis=0))
        best = totals.max(axis=0)
        if best[size] == -np.inf:
            break
        runs = np.zeros(size, int)
        end = size
        for starts in reversed(last_starts):
            end = starts[end]
            runs[end:] += 1
        found.append((runs, float(best[size])))
    return found


def weights_in_nats(decision: Decision, scores: np.ndarray) -> np.ndarray:
    """Return what turns each row's loss into nats. For a number that is its curvature."""
    return decision.weights if decision.by_class else decision.derivatives(scores)[:, 1]


@dataclass(frozen=True, eq=False)
class CutRounding:
    """Moves each cut to the roundest number nearby that fits the rows about as well as any.

    A sharp threshold is thus found inside its granule, and a smooth trend gets round bounds.
    """

    values: np.ndarray
    decision: Decision
    scores: np.ndarray  #: rows x outputs, of the whole model
    times: Collection[int]  #: the columns that hold dates, whose round numbers are days
    fixed: Collection[int]  #: the columns whose cuts stay
    fewest: int = 1  #: no range shrinks to fewer rows

    def rounded(
        self, sides: Sequence[Ranges], points: np.ndarray, own: np.ndarray | None = None
    ) -> tuple[Ranges, ...]:
        """`points` are slots (x slots) x outputs. `own` is the term's part in the rows' scores, if
        that is not those points."""
        slots = slots_of(sides, self.values)
        without = self.scores - (points[slots] if own is None else own)
        weights = weights_in_nats(self.decision, self.scores)

        def losses(axis: int, rows: np.ndarray, slot: int) -> np.ndarray:
            cells = tuple(slot if i == axis else side[rows] for i, side in enumerate(slots))
            return weights[rows] * self.decision[rows].losses(without[rows] + points[cells])

        return tuple(self._moved(side, partial(losses, axis)) for axis, side in enumerate(sides))

    def _moved(self, side: Ranges, losses: Callable[[np.ndarray, int], np.ndarray]) -> Ranges:
        """`losses(rows, slot)` returns the nats that each row loses with that slot's points."""
        if side.column in self.fixed:
            return side
        cuts = side.cuts.copy()
        cells = self.values[:, side.column]
        cells = np.where(np.isin(cells, side.codes), np.nan, cells)
        for i, cut in enumerate(side.cuts):
            before = cuts[i - 1] if i else -np.inf
            after = cuts[i + 1] if i + 1 < len(cuts) else np.inf
            rows = np.flatnonzero((before <= cells) & (cells < after))
            stride = len(rows) // _MOST_ROWS_A_CUT + 1
            rows = rows[::stride]
            x = cells[rows]
            is_above = x >= cut
            if is_above.all() or not is_above.any():
                continue
            gains = stride * (losses(rows, i) - losses(rows, i + 1))
            gain = min(gains[is_above].sum(), -gains[~is_above].sum())
            # Each of the two ranges keeps at least half of its rows.
            low, high = _middle(x[~is_above], self.fewest), -_middle(-x[is_above], self.fewest)
            is_near = (low <= x) & (x <= high)
            price = max(_FINER_PRICE, _FINER_SHARE * gain)
            is_time = side.column in self.times
            cuts[i] = _best_round_cut(x[is_near], gains[is_near], price, cut, is_time)
        return replace(side, cuts=cuts)


def _middle(x: np.ndarray, fewest: int) -> float:
    """Return the median, or the value that the `fewest` lowest reach if that is greater."""
    place = min(max(len(x) // 2, fewest - 1), len(x) - 1)
    return float(np.partition(x, place)[place])


def _best_round_cut(
    x: np.ndarray, gains: np.ndarray, price: float, cut: float, is_time: bool
) -> float:
    """`gains` are what each row gains by lying above the cut. Each finer step has a `price`."""
    values, places = np.unique(x, return_inverse=True)
    if len(values) < 2:
        return cut
    costs = np.bincount(places, gains).cumsum()[:-1]  # of a cut in the gap after each value
    gap = int(costs.argmin())
    least = np.inf
    for fineness, (above, below) in enumerate(round_steps(abs(values[[0, -1]]).max(), is_time)):
        if fineness * price + costs.min() >= least:
            break
        multiples = np.floor(values[1:] / above * below + 1e-9) * above / below
        priced = np.where(multiples > values[:-1], costs + fineness * price, np.inf)
        if priced.min() < least:
            gap = int(priced.argmin())
            least = priced.min()
    return float(roundest(values[[gap + 1]], values[[gap]], is_time)[0])


def round_cuts(ordered: np.ndarray, cuts: np.ndarray, is_time: bool) -> np.ndarray:
    """Move each cut to the roundest number nearby, given the column's known values in order."""
    if not len(cuts):
        return cuts
    places = ordered.searchsorted(cuts)
    sizes = np.diff(places, prepend=0, append=len(ordered))
    reach = (_REACH * np.minimum(sizes[:-1], sizes[1:])).astype(int)
    # A cut beside a value that many rows share, such as 0, stays beside it.
    is_tied_below = ordered[places - 1 - reach] == ordered[places - 1]
    is_tied_above = ordered[places + reach] == ordered[places]
    reach[is_tied_below | is_tied_above] = 0
    return roundest(ordered[places + reach], ordered[places - 1 - reach], is_time)
