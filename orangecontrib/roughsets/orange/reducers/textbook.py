"""The indiscernibility classes and the discernibility matrix of an Orange Table."""

from collections.abc import Iterable
from itertools import compress

import numpy as np
from Orange.data import Table

from ...core.data.system import dense
from ...core.exact.measures.textbook import RowComparison, equivalence_classes
from ...core.exact.relations.granulation import Granulation
from ...core.options import checks
from ...core.predictive.learned_granulation import resolved
from ...core.runtime.progress import Watch
from ...preparation.tables import require_table, system_of

#: A matrix's most rows, and its most entries times attributes. At these it takes seconds.
MOST_ROWS = 1_000
MOST_CELLS = 20_000_000


def indiscernibility_classes(
    data: Table, attributes: Iterable[str] | None = None
) -> tuple[tuple[int, ...], ...]:
    """Return the sets of rows that are equal in the attributes, as row numbers from 0.

    By default these are all attributes. The decision may be named too, and the table needs none.
    A missing cell equals other missing cells only.

    >>> classes = indiscernibility_classes(Table("zoo"), ["milk", "feathers"])
    >>> [len(rows) for rows in classes]
    [41, 40, 20]
    """
    require_table(data)
    names = [variable.name for variable in data.domain.attributes]
    if attributes is not None:
        names = list(checks.names("attributes", attributes))
    known = [variable.name for variable in data.domain.variables]
    unknown = [name for name in names if name not in known]
    if unknown:
        raise ValueError(
            f"The table has no attribute {checks.listing(unknown)}. "
            f"Choose from {checks.listing(known)}."
        )
    values = np.empty((len(data), len(names)))
    for column, name in enumerate(names):
        values[:, column] = dense(data.get_column(name)).ravel()
    return equivalence_classes(values)


def discernibility_matrix(
    data: Table, *, granulation: Granulation = Granulation(radius=0)
) -> np.ndarray:
    """Return rows x rows: the attributes that tell two rows of different classes apart.

    Each entry is a tuple of names. It is empty for rows of one class, and for undecided rows.
    granulation: which values count as alike. By default, only equal ones.

    >>> discernibility_matrix(Table("zoo"))[0, 2][:3]
    ('hair', 'eggs', 'milk')
    """
    require_table(data)
    n_rows = len(data)
    n_attributes = len(data.domain.attributes)
    if n_rows > MOST_ROWS or n_rows**2 * n_attributes > MOST_CELLS:
        most = min(MOST_ROWS, int((MOST_CELLS / max(n_attributes, 1)) ** 0.5))
        raise ValueError(
            f"A discernibility matrix of {n_rows:,} rows and {n_attributes:,} attributes is too "
            f"large. Give at most {most:,} rows, or call all_reducts or core_attributes, which "
            "need no matrix."
        )
    checks.instance("granulation", granulation, Granulation, "Granulation(radius=0)")
    system = system_of(data)
    comparison = RowComparison.of(system, resolved(granulation, system), Watch())

    matrix = np.empty((n_rows, n_rows), dtype=object)
    matrix.fill(())
    pairs = np.triu(comparison.differ_in_class)
    rows, others = (system.row_ids[side] for side in pairs.nonzero())
    entries = (tuple(compress(system.names, flags)) for flags in comparison.discerning[pairs])
    matrix[rows, others] = np.fromiter(entries, dtype=object, count=len(rows))
    matrix[others, rows] = matrix[rows, others]
    return matrix
