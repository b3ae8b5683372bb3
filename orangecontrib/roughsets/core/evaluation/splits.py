"""The one splitter: seeded samples, and which rows to hold out.

Held-out rows are what a new case will be like: another row, in a new group, or later.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..data.system import DecisionSystem
from ..data.target import answers_in
from .content import content_order
from .units import units_of

#: A sample's fewest rows of a rare class, if there are that many and it has room.
_AT_LEAST_PER_CLASS = 40
#: Groups that last through time are held out in turns. They get two windows of time only where
#: that leaves each window three turns, or too few groups would be left to learn from.
_TURNS = 3

#: Training rows, and the rows that are held out from them.
Split = tuple[np.ndarray, np.ndarray]
#: From labels, a number of folds and a generator it gives each row's fold, or -1 for none.
Deal = Callable[[np.ndarray, int, np.random.Generator], np.ndarray]


def sample_of(
    system: DecisionSystem,
    size: int,
    random: np.random.Generator,
    at_least: int = _AT_LEAST_PER_CLASS,
) -> np.ndarray:
    """Return rows as `sample_rows` does, but chosen and ordered by their content alone."""
    order = content_order(system)
    return np.asarray(order[sample_rows(system.labels[order], size, random, at_least)])


def sample_rows(
    labels: np.ndarray, size: int, random: np.random.Generator, at_least: int = _AT_LEAST_PER_CLASS
) -> np.ndarray:
    """Return about `size` rows, each class in proportion, and more of a rare one."""
    if size >= len(labels):
        return np.arange(len(labels))
    counts = np.bincount(labels)
    order = _shuffled_classes(labels, random)
    floor = min(at_least, max(1, size // (4 * len(counts))))
    quota = np.maximum(np.round(counts * size / len(labels)), floor)
    rank = np.arange(len(labels)) - np.repeat(counts.cumsum() - counts, counts)
    return np.sort(order[rank < np.repeat(quota, counts)])


def _shuffled_classes(labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    order = random.permutation(len(labels))
    return order[np.argsort(labels[order], kind="stable")]


def assign_folds(labels: np.ndarray, n_folds: int, random: np.random.Generator) -> np.ndarray:
    """Return each row's fold, stratified. The only row of a class gets -1: it is never held out."""
    folds = np.empty(len(labels), int)
    order = _shuffled_classes(labels, random)
    testable = np.bincount(labels)[labels[order]] > 1
    folds[order] = np.where(testable, (testable.cumsum() - 1) % n_folds, -1)
    return folds


def holdouts(
    system: DecisionSystem, n_folds: int, random: np.random.Generator, deal: Deal | None = None
) -> list[Split]:
    """Return up to `n_folds` splits. Copies and groups stay on one side, and time runs forward.

    Every class has training rows in every split. One that would have none gets those of a single
    unit, which are then not tested. `deal` assigns the folds where all rows stand alone.
    """
    units = units_of(system)
    is_present = np.bincount(system.labels) > 0
    splits = []
    for train, test in _sides(system, units, n_folds, random, deal):
        for label in np.flatnonzero(is_present & (np.bincount(system.labels, train) == 0)):
            members = system.labels == label
            lent = members & (units == units[members].min())
            train = train | lent
            test = test & ~lent
        if test.any():
            splits.append((np.flatnonzero(train), np.flatnonzero(test)))
    return splits


def strict_holdouts(
    system: DecisionSystem, n_folds: int, random: np.random.Generator, deal: Deal | None = None
) -> list[Split]:
    """Return the splits of `holdouts` with no row lent, for learners that can do without a class.

    A split is left out if all its training rows have the same decision.
    """
    decision = answers_in(system)
    return [
        (np.flatnonzero(train), np.flatnonzero(test))
        for train, test in _sides(system, units_of(system), n_folds, random, deal)
        if np.ptp(decision[train]) > 0
    ]


def enough_of(splits: list[Split], units: np.ndarray, n_units: int, fewest: int = 1) -> list[Split]:
    """Return the last few splits: as many as hold out `n_units` units, and at least `fewest`."""
    for count in range(fewest, len(splits)):
        rows = np.concatenate([test for _, test in splits[-count:]])
        if len(np.unique(units[rows])) >= n_units:
            return splits[-count:]
    return splits


def _sides(
    system: DecisionSystem,
    units: np.ndarray,
    n_folds: int,
    random: np.random.Generator,
    deal: Deal | None,
) -> list[Split]:
    """Return, for each split, a mask of its training rows and one of its held-out rows."""
    labels, times, horizon = system.labels, system.times, system.horizon
    if times is not None and _is_settled(np.fmin.reduce(times), horizon, np.fmax.reduce(times)):
        sides = list(_later_rows(times, horizon, units, n_folds, random))
    else:
        if units.max() + 1 < len(units):
            folds = _deal_units(labels, units, n_folds, random)
        elif deal is None:
            by_unit = np.empty_like(labels)
            by_unit[units] = labels
            folds = assign_folds(by_unit, n_folds, random)[units]
        else:
            folds = deal(labels, n_folds, random)
        sides = [(folds != fold, folds == fold) for fold in range(n_folds)]
    return [(train, test) for train, test in sides if train.any() and test.any()]


def _deal_units(
    labels: np.ndarray, units: np.ndarray, n_folds: int, random: np.random.Generator
) -> np.ndarray:
    """Deal whole units in turn: by the rarest class that they hold, and the large ones first."""
    sizes = np.bincount(units)
    rarity = np.bincount(labels).argsort(kind="stable").argsort()
    rarest = np.full(len(sizes), len(rarity))
    np.minimum.at(rarest, units, rarity[labels])
    if len(rarity) == 2:
        # A fold with one class has no AUC, so make no more folds than can get the rarer class.
        n_folds = min(n_folds, max(2, int(np.count_nonzero(rarest == 0))))
    order = np.lexsort((random.random(len(sizes)), -np.log2(sizes).round(), rarest))
    return np.asarray(order.argsort()[units] % n_folds)


def _later_rows(
    times: np.ndarray, horizon: float, units: np.ndarray, n_folds: int, random: np.random.Generator
) -> Iterator[Split]:
    """Cut the later half into windows, each predicted from all before it."""
    n_units = units.max() + 1

    def shares_unit_with(rows: np.ndarray) -> np.ndarray:
        return np.asarray((np.bincount(units[rows], minlength=n_units) > 0)[units])

    windows = _windows(times, horizon, n_folds)
    earlier, first = windows[0]
    turns = np.zeros_like(units)
    if shares_unit_with(first)[earlier].mean() > 0.5:  # the groups last
        windows = _windows(times, horizon, 2 if n_folds >= 2 * _TURNS else 1)
        turns = (random.permutation(n_units) % (n_folds // len(windows)))[units]
    for earlier, window in windows:
        for turn in range(turns.max() + 1):
            test = window & (turns == turn)
            yield earlier & ~shares_unit_with(test), test


def _windows(times: np.ndarray, horizon: float, count: int) -> list[Split]:
    """Return masks of the rows before each window and in it. Rows of one time stay together."""
    known = np.sort(times[~np.isnan(times)])
    places = np.linspace(len(known) / 2, len(known), count, endpoint=False).astype(int)
    first_testable = known[_is_settled(known[0], horizon, known)][0]
    starts = np.unique(known[places].clip(first_testable))
    ends = [*starts[1:], np.inf]
    return [
        (np.isnan(times) | _is_settled(times, horizon, start), (times >= start) & (times < end))
        for start, end in zip(starts, ends, strict=True)
    ]


def _is_settled(times: Any, horizon: float, moment: Any) -> Any:
    """Tell whether rows' decisions were known at a moment. The others are purged from training."""
    return (times < moment) & (times + horizon <= moment)
