"""Which labelled rows may vouch for a model: none that it has learned from, or as good as."""

import numpy as np
import pandas as pd
from Orange.base import Model
from Orange.data import Domain, Table

from ...preparation.recode import texts_of
from ...preparation.roles import group_codes
from ...storage import recipe
from ...storage.recipe import Recipe
from .probabilities import cells_in, classes_in


class CannotVouchError(ValueError):
    """Labelled rows cannot show how a model does on new cases."""


def roles_of(*tables: Table | None) -> Recipe:
    """Return the Group and the Time that the first of these tables names."""
    carried = [recipe.read(table)[0] for table in tables]
    groups = next((each.groups for each in carried if each.groups), None)
    time = next((each.time for each in carried if each.time), None)
    return Recipe(groups=groups, time=time)


def group_names(data: Table, name: str | None) -> np.ndarray | None:
    """Return each row's group as text, which is empty if missing; None without such a column."""
    if name is None or name not in data.domain:
        return None
    texts, codes = texts_of(data.domain[name], data.get_column(name))
    return np.array([*texts, ""], object)[codes]


def group_numbers(data: Table, name: str | None) -> np.ndarray | None:
    """New rows need not have the Group, nor the Time."""
    return group_codes(data, name) if name and name in data.domain else None


def known_times(data: Table, name: str | None) -> np.ndarray | None:
    if name is None or name not in data.domain or not data.domain[name].is_continuous:
        return None
    times = data.get_column(name).astype(float)
    return None if np.isnan(times).all() else times


def training_rows(rows: Table, model: Model) -> np.ndarray:
    """Tell for each row whether the model learned from it, also if the file was opened twice."""
    training = getattr(model, "original_data", None)
    if training is None:
        return np.zeros(len(rows), bool)
    is_same = np.isin(rows.ids, training.ids)
    if is_same.all():
        return is_same
    old_cells, new_cells = _cells(training, model), _cells(rows, model)
    in_both = ~np.isnan(new_cells).all(axis=0)
    old, new = _hashes(old_cells[:, in_both]), _hashes(new_cells[:, in_both])
    is_equal = np.isin(new, old)
    # In a table of few distinct rows, a new case equals an old one as often as the old ones do.
    by_chance = pd.Series(old).duplicated(keep=False).mean()
    if is_equal.mean() > 2 * by_chance or np.array_equal(old, new):
        return np.asarray(is_same | is_equal)
    return is_same


def _cells(data: Table, model: Model) -> np.ndarray:
    columns = Domain(model.original_domain.attributes)
    cells = cells_in(data, columns, model)
    return np.column_stack([cells, classes_in(data, model.domain.class_var)])


def _hashes(cells: np.ndarray) -> np.ndarray:
    return np.asarray(pd.util.hash_pandas_object(pd.DataFrame(cells), index=False))


def unseen_rows(rows: Table, model: Model, roles: Recipe) -> tuple[np.ndarray, list[str]]:
    """Tell which rows are like new cases to the model, with a sentence on those that are not.

    If most are not, they are refused.
    """
    training = getattr(model, "original_data", None)
    if training is None:
        return np.ones(len(rows), bool), [
            "A saved model does not say which rows it learned from. If the labelled rows are "
            "among them, the errors will be greater than stated."
        ]
    notes = []
    faults = {"are the model's own training rows": training_rows(rows, model)}
    old_groups, groups = group_names(training, roles.groups), group_names(rows, roles.groups)
    if old_groups is not None and groups is not None:
        is_known = pd.Series(groups).isin(set(old_groups) - {""}).to_numpy()
        faults[f"are in groups of '{roles.groups}' that the model was trained on"] = is_known
    elif roles.groups:
        notes.append(_unchecked(roles.groups, "other groups than"))
    old_times, times = known_times(training, roles.time), known_times(rows, roles.time)
    if old_times is not None and times is not None:
        is_earlier = times < np.nanmax(old_times)
        faults[f"are earlier by '{roles.time}' than the model's last training row"] = is_earlier
    elif roles.time:
        notes.append(_unchecked(roles.time, "a later time than"))

    is_unseen = np.ones(len(rows), bool)
    for fault, is_faulty in faults.items():
        count = int((is_faulty & is_unseen).sum())
        is_unseen &= ~is_faulty
        found = f"{count:,} of the {len(rows):,} labelled rows {fault}"
        if is_unseen.mean() < 0.5:
            raise CannotVouchError(
                f"{found}, so they would flatter it. Give rows that it has not seen as calibration "
                "data, or give its learner in place of the model."
            )
        if count:
            notes.append(f"{found}, and are left out.")
    return is_unseen, notes


def _unchecked(column: str, wanted: str) -> str:
    return (
        f"'{column}' is not in both tables, so it is not known whether the labelled rows are of "
        f"{wanted} the training rows. Keep that column as a meta."
    )
