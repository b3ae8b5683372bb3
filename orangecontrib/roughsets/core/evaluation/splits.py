"""The one splitter: seeded samples, and which rows to hold out."""

from collections.abc import Callable, Iterator

import numpy as np

from ..data.system import DecisionSystem
from .units import units_of

_AT_LEAST_PER_CLASS = 40

#: Training rows, and the rows that are held out from them.
Split = tuple[np.ndarray, np.ndarray]


def _shuffled_classes(labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    order = random.permutation(len(labels))
    return order[np.argsort(labels[order], kind="stable")]


def sample_rows(
    labels: np.ndarray, size: int, random: np.random.Generator, at_least: int = _AT_LEAST_PER_CLASS
) -> np.ndarray:
    """Return about `size` rows, each class in proportion, and more of a rare one."""
    if size >= len(labels):
        return np.arange(len(labels))
    counts, order = np.bincount(labels), _shuffled_classes(labels, random)
    floor = min(at_least, max(1, size // (4 * len(counts))))
    quota = np.maximum(np.round(counts * size / len(labels)), floor)
    rank = np.arange(len(labels)) - np.repeat(counts.cumsum() - counts, counts)
    return np.sort(order[rank < np.repeat(quota, counts)])


def assign_folds(labels: np.ndarray, n_folds: int, random: np.random.Generator) -> np.ndarray:
    """Return each row's fold, stratified. The only row of a class gets -1: it is never held out."""
    folds = np.empty(len(labels), int)
    order = _shuffled_classes(labels, random)
    testable = np.bincount(labels)[labels[order]] > 1
    folds[order] = np.where(testable, (testable.cumsum() - 1) % n_folds, -1)
    return folds


def holdouts(
    system: DecisionSystem,
    n_folds: int,
    random: np.random.Generator,
    deal: Callable[[np.ndarray, int, np.random.Generator], np.ndarray] = assign_folds,
) -> list[Split]:
    """Return up to `n_folds` splits. Copies and groups stay on one side, and time runs forward.

    Every class has training rows in every split. `deal` assigns folds where all rows stand alone.
    """
    units, labels = units_of(system), system.labels
    if system.times is not None:
        masks = _later_rows(system.times, units, n_folds, random)
    else:
        alone = units.max() + 1 == len(units)
        folds = (
            deal(labels, n_folds, random) if alone else _deal_units(labels, units, n_folds, random)
        )
        masks = ((folds != fold, folds == fold) for fold in range(n_folds))
    splits = []
    for train, test in masks:
        for label in np.flatnonzero(np.bincount(labels, train) == 0):
            spared = units == units[np.argmax(labels == label)]
            train, test = train | spared, test & ~spared
        if test.any():
            splits.append((np.flatnonzero(train), np.flatnonzero(test)))
    return splits


def _deal_units(
    labels: np.ndarray, units: np.ndarray, n_folds: int, random: np.random.Generator
) -> np.ndarray:
    """Deal whole units in turn: by the rarest class that they hold, and the large ones first."""
    rarity, sizes = np.bincount(labels).argsort().argsort(), np.bincount(units)
    rarest = np.full(len(sizes), len(rarity))
    np.minimum.at(rarest, units, rarity[labels])
    order = np.lexsort((random.random(len(sizes)), -np.log2(sizes).round(), rarest))
    return np.asarray(order.argsort()[units] % n_folds)


def _later_rows(
    times: np.ndarray, units: np.ndarray, n_folds: int, random: np.random.Generator
) -> Iterator[Split]:
    """Cut the later half into windows, each predicted from all before it. Ties stay together."""
    known = np.sort(times[~np.isnan(times)])
    starts = known[np.linspace(len(known) / 2, len(known), n_folds, endpoint=False).astype(int)]
    starts = np.unique(starts.clip(known[known > known[0]][0]))
    for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
        earlier, test = ~(times >= start), (times >= start) & (times < end)
        if np.isin(units[earlier], units[test]).mean() > 0.5:  # groups that last: test a third
            test &= (random.permutation(units.max() + 1) % 3 == 0)[units]
        yield earlier & ~np.isin(units, units[test]), test
