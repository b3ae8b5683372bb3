"""Which labelled rows may vouch for a model: none that it has learned from, or as good as."""

import numpy as np
from Orange.base import Model
from Orange.data import Table

from ...preparation.roles import group_codes
from ...storage import recipe
from ...storage.recipe import Recipe
from ..training_record import (
    TrainingRecord,
    cells_with_decision,
    group_names,
    known_times,
    record_of,
)

#: If a saved model can check only a sample of the rows, the faulty ones cannot be left out. The
#: whole table is then refused from this share of them on.
_MOST_UNREMOVABLE = 0.01


class CannotVouchError(ValueError):
    """Labelled rows cannot show how a model does on new cases."""


class UnknownTrainingError(CannotVouchError):
    def __init__(self) -> None:
        super().__init__(
            "This saved model does not say which rows it learned from, and those would flatter it. "
            "If it has seen none of the labelled rows, say so (in a script, assume_unseen=True). "
            "Otherwise give its learner in place of the model."
        )


def group_numbers(data: Table, name: str | None) -> np.ndarray | None:
    """New rows need not have the Group, nor the Time."""
    return group_codes(data, name) if name and name in data.domain else None


def training_rows(rows: Table, model: Model, record: TrainingRecord) -> np.ndarray:
    """Return 1 for the rows that the model learned from, and NaN where a saved one cannot tell.

    A file that was opened twice has other ids, so rows are also known by their cells.
    """
    training = getattr(model, "original_data", None)
    is_same = np.zeros(len(rows), bool) if training is None else np.isin(rows.ids, training.ids)
    cells = cells_with_decision(rows, model)
    is_there = ~np.isnan(cells).all(axis=0)
    # The more columns are compared, the fewer rows are equal by chance.
    *preferred, fewest = record.rows
    columns = next((each for each in preferred if is_there[list(each)].all()), fewest)
    known = record.rows[columns]
    cells = cells[:, [*columns, -1]]
    is_equal = known.membership(cells)
    share = _known_share(is_equal)
    # In a table of few distinct rows, a new case equals an old one as often as the old ones do.
    if share > 2 * known.repeated or known.is_of(cells):
        return np.where(is_same, 1, is_equal)
    return is_same.astype(float)


def _known_share(flags: np.ndarray) -> float:
    return float(np.nansum(flags) / max(np.count_nonzero(~np.isnan(flags)), 1))


def was_trained_on(rows: Table, model: Model) -> bool:
    """Tell whether the model is known to have learned from most of these rows."""
    record = record_of(model)
    return record is not None and _known_share(training_rows(rows, model, record)) > 0.5


def unseen_rows(
    rows: Table, model: Model, assume_unseen: bool
) -> tuple[np.ndarray, Recipe, list[str]]:
    """Tell which rows are like new cases to the model. If most are not, they are refused.

    Also return their Group and Time, and a sentence on the rows that are left out.
    """
    carried = recipe.read(rows)[0]
    record = record_of(model)
    if record is None:
        if not assume_unseen:
            raise UnknownTrainingError
        return np.ones(len(rows), bool), Recipe(groups=carried.groups, time=carried.time), []
    roles = Recipe(
        groups=carried.groups or record.group_name, time=carried.time or record.time_name
    )
    training = getattr(model, "original_data", None)
    if training is not None and (roles.groups, roles.time) != (record.group_name, record.time_name):
        record = TrainingRecord(recipe.attach(training, roles), model)
    notes = []
    faults = {"are the model's own training rows": training_rows(rows, model, record)}
    groups, times = group_names(rows, roles.groups), known_times(rows, roles.time)
    if groups is not None and record.groups is not None and roles.groups == record.group_name:
        fault = f"are in groups of '{roles.groups}' that the model was trained on"
        faults[fault] = record.groups.membership(groups)
    elif roles.groups:
        notes.append(_unchecked(roles.groups, "other groups than"))
    if times is not None and record.last_time is not None and roles.time == record.time_name:
        fault = f"are earlier by '{roles.time}' than the model's last training row"
        faults[fault] = (times < record.last_time).astype(float)
    elif roles.time:
        notes.append(_unchecked(roles.time, "a later time than"))

    is_unseen = np.ones(len(rows), bool)
    for fault, flags in faults.items():
        count = int(np.nansum(flags[is_unseen]))
        is_unseen &= flags != 1
        found = f"{count:,} of the {len(rows):,} labelled rows {fault}"
        are_more = np.isnan(flags).any() and _known_share(flags) > _MOST_UNREMOVABLE
        if are_more:
            found = f"About {_known_share(flags):.0%} of the labelled rows {fault}"
        if are_more or is_unseen.mean() < 0.5:
            raise CannotVouchError(
                f"{found}, so they would flatter it. Give rows that it has not seen as calibration "
                "data, or give its learner in place of the model."
            )
        if count:
            notes.append(f"{found}, and are left out.")
    return is_unseen, roles, notes


def _unchecked(column: str, wanted: str) -> str:
    return (
        f"'{column}' is not in both tables, so it is not known whether the labelled rows are of "
        f"{wanted} the training rows. Keep that column as a meta."
    )
