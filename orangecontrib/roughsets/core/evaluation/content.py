"""Numbers and an order for rows that come from their content, not from their place in the table.

Whatever is drawn at random in this order is the same for any order of the rows and the columns.
"""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from ..data.system import DecisionSystem
from ..data.target import answers_in

#: The cells that are worked on at a time. They stay in the processor's cache.
_SLAB_CELLS = 1 << 16
_CELL_HASHES = WeakKeyDictionary[DecisionSystem, np.ndarray]()


def content_order(system: DecisionSystem) -> np.ndarray:
    """Return the rows in an order that looks random, and depends only on what they hold.

    Rows that are equal in everything are next to each other, so do not sample by taking a part of
    this order. Draw places in it at random.
    """
    return np.argsort(row_hashes(system), kind="stable")


def cell_hashes(system: DecisionSystem) -> np.ndarray:
    """Return a number per row that is the same for rows with equal attributes."""
    if system not in _CELL_HASHES:
        factors = _column_factors(system)
        sums = [slab @ factors for slab in _slabs(system.values)]
        _CELL_HASHES[system] = _mixed(np.concatenate(sums))
    return _CELL_HASHES[system]


def case_hashes(system: DecisionSystem) -> np.ndarray:
    """Return a number per row that is the same for rows with equal attributes and decision."""
    decision = answers_in(system)
    return _mixed(cell_hashes(system) + _bits(decision))


def row_hashes(system: DecisionSystem) -> np.ndarray:
    """Return a number per row that also depends on its weight, its time and its group's rows."""
    hashes = _mixed(case_hashes(system) + _bits(system.weights))
    if system.times is not None:
        hashes = _mixed(hashes + _bits(system.times))
    if system.groups is not None:
        hashes = _mixed(hashes + _mixed(set_hashes(hashes, system.groups))[system.groups])
    return hashes


def set_hashes(hashes: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """Return a number for each set of rows, given each row's hash and its set."""
    sums = np.zeros(sets.max() + 1, np.uint64)
    np.add.at(sums, sets, hashes)
    return sums


def _column_factors(system: DecisionSystem) -> np.ndarray:
    """Give each column a random odd factor, by its content. Names only break ties."""
    sums = np.sum([slab.sum(axis=0) for slab in _slabs(system.values)], axis=0, dtype=np.uint64)
    places = np.lexsort((np.array(system.names), sums)).argsort()
    return _mixed(places.astype(np.uint64) + np.uint64(1)) | np.uint64(1)


def _slabs(values: np.ndarray) -> Iterator[np.ndarray]:
    rows = max(1, _SLAB_CELLS // max(1, values.shape[1]))
    for start in range(0, len(values), rows):
        yield _bits(values[start : start + rows])


def _bits(values: np.ndarray) -> np.ndarray:
    """Return equal bits for equal numbers, also for the two zeros and for all kinds of NaN."""
    numbers = np.add(values, 0.0, dtype=np.float64)
    numbers[np.isnan(numbers)] = np.nan
    bits = numbers.view(np.uint64)
    # Whole numbers differ only in their high bits, which a product would push out.
    bits ^= bits >> np.uint64(46)
    return bits


def _mixed(state: np.ndarray) -> np.ndarray:
    """SplitMix64's finalizer."""
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)
