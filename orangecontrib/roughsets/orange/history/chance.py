"""The chance that a case ends within a horizon, by a model of periods at risk."""

from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import ContinuousVariable, Table

from ...core.history.periods import chance_of_ending, periods_ahead
from ...core.options import checks
from ...preparation.history.durations import Periods, after, durations_in, still_running
from ...preparation.made.base import namesake
from ...preparation.tables import PERIODS, quiet, require_table, warn, with_metas
from ...results import history as say
from ..door.door import admit, by_name, unguarded


def periods_of(model: Any) -> Periods | None:
    """Return the periods that a model predicts for, if it does."""
    decision = model.domain.class_var if isinstance(model, Model) else None
    found = decision and decision.attributes.get(PERIODS)
    return found if isinstance(found, Periods) else None


def chance_within(rows: Table, model: Model, *, horizon: float) -> np.ndarray:
    """Return each row's chance of ending within the horizon, which is in the duration's unit.

    It counts from the row's duration so far, or from the start if the rows have no duration.

    model: any that was fitted on a table from `from_durations`.
    """
    chances, notes = chances_of(rows, model, horizon)
    warn(notes)
    return chances


def chances_of(rows: Table, model: Model, horizon: float) -> tuple[np.ndarray, list[str]]:
    require_table(rows)
    horizon = checks.number("horizon", horizon, 0, exclude=0)
    periods = periods_of(model)
    if periods is None:
        raise ValueError(
            "The model does not predict periods at risk. Fit it on the table that Case History or "
            "from_durations makes of durations."
        )
    if not len(rows):
        return np.empty(0), []
    so_far = _so_far(rows, periods)
    cases, places, exposures = periods_ahead(so_far, horizon, periods.length, periods.count)
    # The rows pass the door as they are. The periods ahead need not be spread as in training.
    admitted = admit(model, after(rows, periods, so_far))
    ahead = after(admitted.table[cases], periods, places * periods.length)
    with quiet():
        hazards = by_name(unguarded(model))(ahead, Model.Probs)[:, say.CLASSES.index("yes")]
    longest = periods.count * periods.length
    n_beyond = int(np.count_nonzero(so_far + horizon > longest + periods.length / 2))
    notes = [say.beyond_training(n_beyond, periods.duration.name, longest)] if n_beyond else []
    return chance_of_ending(cases, hazards, exposures), [*admitted.notes, *notes]


def with_chances(table: Table, model: Model, horizon: float | None) -> tuple[Table, list[str]]:
    """Return the cases that still run, with their chance of ending as the last meta."""
    periods = periods_of(model)
    assert periods is not None
    rows = still_running(table, periods)
    if not len(rows):
        raise ValueError(f"By '{periods.status}', all cases have ended. Give some that still run.")
    horizon = horizon or periods.length
    chances, notes = chances_of(rows, model, horizon)
    name = say.chance_name(periods.event, periods.duration.name, horizon)
    rows = after(rows, periods, _so_far(rows, periods))
    return with_metas(rows, [(ContinuousVariable(name), chances)]), notes


def _so_far(rows: Table, periods: Periods) -> np.ndarray:
    for variable in (ContinuousVariable(periods.so_far), periods.duration):
        if namesake(rows.domain, variable.name):
            return np.nan_to_num(durations_in(rows, variable))
    return np.zeros(len(rows))
