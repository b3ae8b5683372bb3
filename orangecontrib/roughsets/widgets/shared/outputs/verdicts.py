"""A selection's result as Tables."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ....reporting.selection import missing_shares
from ....results.selection import VERDICTS, SelectionResult
from .side_tables import side_table


def result_tables(found: SelectionResult, data: Table) -> tuple[Table, Table]:
    """Return the steps and the verdicts."""
    return _steps(found, data), _verdicts(found)


def _steps(found: SelectionResult, data: Table) -> Table:
    figures = found.by_step()
    names = [found.order[int(size) - 1] for size in figures["Step"]]
    figures["Missing share"] = missing_shares(data, names)
    return side_table("Steps", "Attribute", names, figures)


def _verdicts(found: SelectionResult) -> Table:
    attributes = [
        DiscreteVariable("Verdict", VERDICTS),
        ContinuousVariable("Rank", 0),
        ContinuousVariable("Importance"),
        ContinuousVariable("Radius"),
    ]
    unimportant = 0 if found.importances else np.nan
    values = [
        (
            VERDICTS.index(found.verdicts[name]),
            rank,
            found.importances.get(name, unimportant),
            found.radii.get(name, np.nan),
        )
        for rank, name in enumerate(found.order, start=1)
    ]
    twin_of = found.twin_of()
    texts = [(name, twin_of.get(name, ""), found.reasons[name]) for name in found.order]
    metas = [StringVariable(name) for name in ("Attribute", "Twin", "Reason")]
    domain = Domain(attributes, metas=metas)
    table = Table.from_numpy(domain, np.array(values), metas=np.array(texts, object))
    table.name = "Verdicts"
    return table
