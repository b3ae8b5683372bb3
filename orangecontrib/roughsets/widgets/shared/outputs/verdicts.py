"""A selection's result as Tables."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, StringVariable, Table

from ....reporting.selection import missing_shares
from ....results.selection import VERDICTS, SelectionResult
from .side_tables import side_table, table_of


def result_tables(found: SelectionResult, data: Table) -> tuple[Table, Table]:
    """Return the steps and the verdicts."""
    return _steps(found, data), _verdicts(found)


def _steps(found: SelectionResult, data: Table) -> Table:
    figures = found.by_step()
    names = [found.order[int(size) - 1] for size in figures["Step"]]
    figures["Missing share"] = missing_shares(data, names)
    return side_table("Steps", "Attribute", names, figures)


def _verdicts(found: SelectionResult) -> Table:
    names = found.order
    unimportant = 0 if found.importances else np.nan
    twin_of = found.twin_of()
    attributes = {
        DiscreteVariable("Verdict", VERDICTS): [VERDICTS.index(found.verdicts[n]) for n in names],
        ContinuousVariable("Rank", 0): np.arange(len(names)) + 1,
        ContinuousVariable("Importance"): [found.importances.get(n, unimportant) for n in names],
        ContinuousVariable("Radius"): [found.radii.get(name, np.nan) for name in names],
    }
    metas = {
        StringVariable("Attribute"): names,
        StringVariable("Twin"): [twin_of.get(name, "") for name in names],
        StringVariable("Reason"): [found.reasons[name] for name in names],
    }
    return table_of("Verdicts", attributes, metas)
