"""Which rows count as one case: those of a group, and copies.

Equal rows are either copies, or different cases in a table with few distinct rows. Copies agree in
the decision too, and come in twos and threes. Different cases come by the dozen, disagree, or are
the replicates of a design from which columns were dropped.
"""

from dataclasses import replace

import numpy as np

from ..data.system import DecisionSystem
from ..data.target import answers_in
from .content import case_hashes, cell_hashes, row_hashes, set_hashes

#: From this count on, equal rows are a crowd, and no longer look like a row that was entered again.
CROWD = 12
#: A table has few distinct rows if three quarters of its rows come in sets of this size or more.
#: Sets of a dozen on average pass that, and a table whose rare class was oversampled does not.
COMMON_SIZE = 8
#: Equal rows are different cases if they disagree this often, as a share of how often any two rows
#: do. A decision that follows the columns in 95% of the rows gives twice as much, and copies with
#: a mistyped decision in one of 50 give less.
DISAGREEMENT = 0.1
#: With fewer distinct rows, their counts could all be even by chance.
_ENOUGH_FOR_A_DIVISOR = 6
#: A column with more values is rather a measurement or a name than a factor of a design.
_MOST_FACTOR_LEVELS = 20
#: More counted cases share rows, which keep weights. These rows give a rate to a third of a point.
_MOST_CASE_ROWS = 100_000


def units_of(system: DecisionSystem) -> np.ndarray:
    """Return each row's unit. Rows of a unit must not vouch for each other.

    Units are numbered from 0 in an order that depends only on their content.
    """
    units = _copies(system) if system.groups is None else system.groups
    used = np.flatnonzero(np.bincount(units))
    hashes = set_hashes(row_hashes(system), units)
    numbers = np.zeros(len(hashes), np.intp)
    numbers[used[np.argsort(hashes[used], kind="stable")]] = np.arange(len(used))
    return numbers[units]


def by_case(system: DecisionSystem) -> DecisionSystem:
    """Repeat each row of a table of counts by its weight. Any other table is returned as it is.

    Other weights, such as a survey's, say which rows matter, and are no further evidence.
    """
    if not is_tabulation(system):
        return system
    counts = system.weights
    repeats = np.ceil(counts * min(1, _MOST_CASE_ROWS / counts.sum())).astype(int)
    cases = system.subset(np.arange(len(counts)).repeat(repeats))
    return replace(cases, weights=(counts / repeats).repeat(repeats))


def is_tabulation(system: DecisionSystem) -> bool:
    """Tell whether the weights count cases: they are whole, and each kind of case has one row.

    Distinct measurements would pass that too. So half of the weight must lie in rows that differ
    from another in the decision alone, or the classes must be given for a full design.
    """
    weights = system.weights
    is_whole = weights.max() > 1 and not (weights % 1).any()
    if not is_whole or len(np.unique(case_hashes(system))) < len(weights):
        return False
    _, equals, sizes = np.unique(cell_hashes(system), return_inverse=True, return_counts=True)
    if weights[sizes[equals] > 1].sum() >= weights.sum() / 2:
        return True
    return bool(system.classes) and _is_full_design(system.values, len(sizes))


def _copies(system: DecisionSystem) -> np.ndarray:
    """Give the copies of a row one number, and every other row its own."""
    n_rows = len(system.labels)
    _, equals, sizes = np.unique(cell_hashes(system), return_inverse=True, return_counts=True)
    if len(sizes) == n_rows:
        return equals
    _, first, cases, counts = np.unique(
        case_hashes(system), return_index=True, return_inverse=True, return_counts=True
    )
    entries = _times_entered(counts)
    # Dropping columns from a balanced design leaves even counts, though no row was entered again.
    if entries > 1 and system.is_reduced and _is_full_design(system.values, len(sizes)):
        entries = 1
    sizes = sizes // entries
    agreeing = np.bincount(equals[first], _pairs(counts // entries))
    disagreeing = _pairs(sizes) - agreeing

    # Even different cases have copies if the whole table was entered several times.
    apart = np.empty(n_rows, np.intp)
    apart[np.lexsort((row_hashes(system), cases))] = np.arange(n_rows) // entries
    if _has_few_distinct_rows(system, sizes, disagreeing):
        return apart
    is_crowd = (sizes >= CROWD) & ((disagreeing > 0) | (sizes > sizes.sum() / 10))
    return np.where(is_crowd[equals], len(sizes) + apart, equals)


def _times_entered(counts: np.ndarray) -> int:
    """Return how often the whole table is repeated, given the count of each distinct row."""
    divisor = int(np.gcd.reduce(counts))
    return divisor if divisor < CROWD and len(counts) >= _ENOUGH_FOR_A_DIVISOR else 1


def _is_full_design(values: np.ndarray, n_distinct_rows: int) -> bool:
    """Tell whether each combination of some factors occurs. Equal rows are then its replicates."""
    combinations = 1
    for column in values.T:
        levels = len(np.unique(column))
        combinations *= levels
        if levels > _MOST_FACTOR_LEVELS or combinations > n_distinct_rows:
            return False
    return combinations == n_distinct_rows


def _has_few_distinct_rows(
    system: DecisionSystem, sizes: np.ndarray, disagreeing: np.ndarray
) -> bool:
    """Tell it from the size of each set of equal rows, and its pairs with different decisions."""
    n_rows = sizes.sum()
    if sizes[sizes >= COMMON_SIZE].sum() >= 0.75 * n_rows:
        return True
    pairs = _pairs(sizes)
    by_chance = _pairs(n_rows) * _chance_of_equal_rows(system.values)
    if pairs.sum() <= by_chance + 3 * by_chance**0.5:
        return True
    # One crowd, such as the rows with nothing filled in, says nothing about the other rows.
    is_small = sizes < CROWD
    decision = answers_in(system)
    differ = 1 - _chance_of_equal_rows(decision[:, None])
    allowed = differ * (by_chance + DISAGREEMENT * pairs[is_small].sum())
    return bool(disagreeing[is_small].sum() > allowed + 2 * allowed**0.5)


def _chance_of_equal_rows(values: np.ndarray) -> float:
    """Return the chance that two rows are equal, if the columns were independent."""
    chance = 1.0
    for column in values.T:
        counts = np.unique(column, return_counts=True)[1]
        chance *= float(((counts / len(column)) ** 2).sum())
        if chance * len(column) ** 2 < 1e-3:  # no pair is expected, so spare the other columns
            return 0.0
    return chance


def _pairs(counts: np.ndarray) -> np.ndarray:
    return counts * (counts - 1.0) / 2
