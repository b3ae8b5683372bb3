"""What moves with time in an Orange Table: its decision, and its columns of dates."""

from collections.abc import Iterator

import numpy as np
from Orange.data import Table, Variable

from ..core.data.cycles import DAY_OF_MONTH, TIME_OF_YEAR
from ..core.data.system import DecisionSystem
from ..core.inference.drift import decision_drift
from ..preparation.made.calendar import DatePart
from ..preparation.recode import holds_dates
from ..results.drift import drift_sentence
from ..storage import recipe


def drift_in(system: DecisionSystem, data: Table, time: str | None = None) -> Iterator[str]:
    """Yield a sentence if the table's one decision does. `time` is by default the recipe's."""
    time = time or recipe.read(data)[0].time
    drift = decision_drift(system) if data.domain.class_var is not None else None
    if time and drift:
        yield drift_sentence(drift, data.domain.class_var.name, system.classes, time)


def follows_calendar(variable: Variable, earlier: np.ndarray, later: np.ndarray) -> bool:
    """Tell whether a column differs in later rows merely because time has passed.

    A date does if most later rows lie beyond nearly all earlier ones. A date of birth does not.
    """
    if isinstance(variable.compute_value, DatePart):
        return variable.compute_value.part in (TIME_OF_YEAR, DAY_OF_MONTH)
    if not holds_dates(variable) or np.isnan(earlier).all() or np.isnan(later).all():
        return False
    return bool(np.nanmedian(later) > np.nanquantile(earlier, 0.9))
