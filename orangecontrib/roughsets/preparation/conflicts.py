"""The rows that contradict each other, as Decision Table lists them."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Table

from ..core.data.system import DecisionSystem
from ..core.exact.measures.health import Health
from ..core.exact.measures.unions import breaches
from ..core.exact.relations.dominance import Dominance
from ..core.exact.search.sampling import sampled
from ..core.runtime.progress import Watch
from ..results.wording import counted, percent
from .tables import with_metas

#: Under an order the time grows with the square of the rows, and so does the number of pairs.
_MOST_ROWS = 100_000
_MOST_PAIRS = 10_000
_SIDES = "at least as good, worse class", "no better, better class"


def of_equal_rows(table: Table, health: Health) -> tuple[Table | None, str]:
    """Return the groups of equal rows with unlike classes, and a line about them."""
    rows = health.conflict_rows
    line = f"Consistent rows: {percent(health.consistent)}"
    if not len(rows):
        return None, line
    line += f". {len(rows):,} rows equal another but for the decision; see Conflicts."
    return _numbered(table, rows, health.conflict_groups - 1), line


def of_order(
    table: Table, system: DecisionSystem, order: Dominance, watch: Watch
) -> tuple[Table | None, str]:
    """Return the pairs that break the order, those furthest apart in class first, and a line."""
    sample = sampled(system, _MOST_ROWS)
    found = breaches(sample, order, _MOST_PAIRS, watch)
    among = "" if sample is system else f" of a sample of {_MOST_ROWS:,}"
    line = f"Rows that fit the order: {percent(found.consistent)}{among}"
    count = len(found.pairs)
    if not count:
        return None, line
    pairs = counted(count, "pair") if found.complete else f"over {counted(count, 'pair')}"
    line += f". In {pairs}, a row is at least as good in everything and got a worse class; "
    line += "see Conflicts."
    listed = _numbered(table, found.pairs.ravel(), np.arange(count).repeat(2))
    return with_metas(listed, [(DiscreteVariable("Side", _SIDES), np.tile([0.0, 1], count))]), line


def _numbered(table: Table, rows: np.ndarray, groups: np.ndarray) -> Table:
    group = DiscreteVariable("Conflict", list(map(str, range(1, groups.max() + 2))))
    return with_metas(
        table[rows], [(group, groups * 1.0), (ContinuousVariable("Row", 0), rows + 1.0)]
    )
