"""The report that works a small table through as a textbook does."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Table, Variable

from ..core.exact.measures.approximations import Regions
from ..core.exact.measures.textbook import RowComparison
from ..core.exact.relations.granulation import Granulation
from ..core.exact.search import exhaustive
from ..core.predictive.learned_granulation import resolved
from ..core.runtime.progress import Watch
from ..orange.reducers.exact import approximate_quietly
from ..preparation.tables import rows_without_decision, system_of
from ..results import textbook
from ..results.wording import counted
from .sections import ReportSection

#: Nobody reads a larger table's matrix. The attributes must not outnumber the letters.
MOST_ROWS = 50
MOST_ATTRIBUTES = 20


def textbook_report(
    data: Table, granulation: Granulation, beta: float = 1.0
) -> list[ReportSection]:
    """Return the sections, or only a caution that says why this table has none."""
    n_attributes = len(data.domain.attributes)
    try:
        if len(data) > MOST_ROWS or n_attributes > MOST_ATTRIBUTES:
            raise ValueError(
                f"The textbook's objects are spelled out for up to {MOST_ROWS} rows and "
                f"{MOST_ATTRIBUTES} attributes. This table has {counted(len(data), 'row')} and "
                f"{counted(n_attributes, 'attribute')}. Take a part of it with Data Sampler or "
                "Select Columns."
            )
        system = system_of(data)
        granulation = resolved(granulation, system)
        comparison = RowComparison.of(system, granulation, Watch())
    except ValueError as error:
        return [ReportSection(lines=[str(error.args[0])], role="caution")]

    regions = approximate_quietly(data, granulation, None, beta)
    assert isinstance(regions, Regions)
    names = row_names(data)
    names_in_system = names[system.row_ids]
    found = None
    if exhaustive.can_enumerate(system.named(np.flatnonzero(system.levels == 0)), granulation):
        limit = textbook.MOST_FACTORS
        found = exhaustive.all_reducts(system, granulation, limit=limit, time_limit=None)
    parts = [
        textbook.classes(comparison, names_in_system, rows_without_decision(data)),
        textbook.approximations(system, regions, names, data.domain.class_var.name, beta),
        textbook.matrix(system, comparison, names_in_system),
        textbook.function(system, granulation, comparison, found),
    ]
    sections = [ReportSection(title, lines, None, head, rows) for title, lines, head, rows in parts]
    exact = RowComparison.of(system, Granulation(radius=0, missing=granulation.missing), Watch())
    caution = ReportSection(lines=[textbook.inexact(system, comparison, exact)], role="caution")
    return [caution, *sections] if caution else sections


def is_refusal(report: Sequence[ReportSection]) -> bool:
    return all(section.role == "caution" for section in report)


def row_names(data: Table) -> np.ndarray:
    """Return the texts of the first meta that names every row, or else x1, x2 and so on."""
    texts_first = sorted(data.domain.metas, key=lambda variable: variable.is_continuous)
    for variable in texts_first:
        names = _texts(data, variable)
        if all(names) and len(set(names)) == len(data):
            return np.array(names)
    return np.array([f"x{number}" for number in range(1, len(data) + 1)])


def _texts(data: Table, variable: Variable) -> list[str]:
    """A missing cell names no row, and neither does a number with a fraction."""
    cells = data.get_column(variable)
    if variable.is_string:
        return [cell if isinstance(cell, str) else "" for cell in cells]
    return [variable.str_val(cell) if float(cell).is_integer() else "" for cell in cells]
