"""An audit's periods as a Table."""

import numpy as np
from Orange.data import StringVariable, Table

from ...preparation.tables import with_metas
from ...results.audit import Audit
from ...results.verdict import title
from ..shared.outputs.side_tables import side_table


def stability_table(found: Audit) -> Table | None:
    """Return a row for each period, with its score, every column's PSI and what changes in it."""
    history = found.history
    if history is None:
        return None
    periods = history.periods.values()
    numbers = {
        "Rows": [period.n_rows for period in periods],
        found.mean_title: [period.mean for period in periods],
        title(found.score): [period.value for period in periods],
        "Margin (95%)": [period.margin for period in periods],
        "Chance level of PSI": list(history.by_chance.values()),
    }
    for column in history.least_stable:
        numbers[f"PSI {column}"] = [indices[column] for indices in history.stability.values()]
    table = side_table("Stability", "Period", list(history.periods), numbers)
    beginning = [", ".join(history.beginnings.get(name, ())) for name in history.periods]
    return with_metas(table, [(StringVariable("Change begins in"), np.array(beginning, object))])
