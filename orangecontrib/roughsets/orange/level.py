"""Lets a model follow a decision whose level drifts with the Time."""

import numpy as np
from Orange.data import Domain, Table
from Orange.data.util import get_unique_names

from ..core.inference.drift import decision_drift
from ..preparation.made.calendar import Level
from ..preparation.roles import times_in, with_roles
from ..preparation.tables import system_of
from ..storage import recipe

#: The latest level rests on this share of the rows. That of the last few, such as one night's
#: rentals, would pass to all later rows.
_LATEST_SHARE = 0.05


def with_level(data: Table) -> Table:
    """Return a training table with the Time as an attribute, if the decision moves with it."""
    name = recipe.read(data)[0].time
    domain = data.domain
    if not name or name not in domain or levels_in(domain):
        return data
    if not decision_drift(with_roles(system_of(data, numbers=True), data)):
        return data
    time, times = domain[name], times_in(data, name)
    last = np.nanquantile(times, 1 - _LATEST_SHARE, method="higher")
    level = Level(time, float(np.nanmin(times)), float(last))
    variable = time.copy(level, name=get_unique_names(domain, f"{name}: level"))
    variable.attributes = {}
    return data.transform(Domain((*domain.attributes, variable), domain.class_vars, domain.metas))


def levels_in(domain: Domain) -> tuple[str, ...]:
    """Name the level. It is no cause, so no reducer gives it a verdict, and every model gets it."""
    return tuple(v.name for v in domain.attributes if isinstance(v.compute_value, Level))
