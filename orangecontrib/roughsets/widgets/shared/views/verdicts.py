"""A reduction's result as Tables."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ....core.results.prediction import PredictiveReduct
from ....core.results.reduct import Reduct
from ....reporting.account import missing_shares
from .side_tables import side_table

VERDICTS = ("keep", "replaceable", "drop")


def result_tables(found: Reduct | PredictiveReduct, data: Table) -> tuple[Table, Table | None]:
    """Return the steps and, where the search gives any, the verdicts."""
    if isinstance(found, PredictiveReduct):
        points = found.curve.values()
        numbers = {
            "Step": list(found.curve),
            "Held-out score": [point.score for point in points],
            "Standard error": [point.error for point in points],
        }
        last = [found.order[size - 1] for size in found.curve]
        return side_table("Steps", "Attribute", last, numbers), _verdicts(found)
    names, values, gains = zip(*found.steps, strict=True)
    steps = {"Step": range(1, len(names) + 1), "Value": values, "Gain": gains}
    missing = {"Missing share": missing_shares(data, names)}
    return side_table("Steps", "Attribute", names, steps | missing), None


def _verdicts(found: PredictiveReduct) -> Table:
    twin = {other: name for name, others in found.twins.items() for other in others}
    numbers = ContinuousVariable("Rank", 0), *map(ContinuousVariable, ("Importance", "Radius"))
    texts = [StringVariable(name) for name in ("Attribute", "Twin", "Reason")]
    values = [
        (VERDICTS.index(found.verdicts[name]), rank, found.importances.get(name, 0))
        + (found.radii.get(name, np.nan),)
        for rank, name in enumerate(found.order, 1)
    ]
    metas = [(name, twin.get(name, ""), found.reasons[name]) for name in found.order]
    domain = Domain([DiscreteVariable("Verdict", VERDICTS), *numbers], metas=texts)
    table = Table.from_numpy(domain, np.array(values), metas=np.array(metas, object))
    table.name = "Verdicts"
    return table
