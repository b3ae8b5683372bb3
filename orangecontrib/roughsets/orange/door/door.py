"""Gives a model the columns of a table, unless it could not read them."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Table, Variable
from Orange.util import dummy_callback

from ...core.inference.readability import (
    Fault,
    leans_on,
    size_ratio,
    unreadable_columns,
)
from ...core.options.checks import listing
from ...preparation.history.origins import Origin
from ...preparation.made.base import Made
from ...preparation.matching import (
    Match,
    UnfitColumnError,
    in_file,
    inputs_of,
    is_read,
    match,
    used_columns,
)
from ...preparation.recode import holds_dates, is_in_percent
from ...preparation.tables import FROM_LOG, warn, with_columns
from ...results import new_rows as say
from ...stored import stored
from .profile import TrainingProfile
from .refusals import refusal

_MOST_NAMED = 3


@stored("column matcher", version=3)
@dataclass(frozen=True, eq=False)
class Door:
    """A model's `data_to_model_domain`."""

    domain: Domain
    original: Domain
    used: tuple[str, ...] | None = None  #: the attributes that a table must have; None for all
    profile: TrainingProfile | None = None  #: without one, columns are only matched by name
    model: Model | None = None  #: with a profile: whom to ask how much a column matters

    def __call__(
        self, data: Table, progress_callback: Callable[..., Any] = dummy_callback
    ) -> Table:
        return self.matched(data).transform(self.domain)

    def matched(self, data: Table) -> Table:
        found = self.admit(data)
        warn(found.notes)
        return found.table

    def admit(self, data: Table) -> Match:
        """Return the table as the model can read it, with notes, or raise `UnfitColumnError`."""
        found = match(data, self.domain, self.original, self.used)
        if self.profile is None or not len(data):
            return found
        values = self.profile.cells_in(found.table)
        mended = dict(_mends(self.profile, values, data))
        table = _with_cells(found.table, self.profile, values) if mended else found.table
        doubts = *self._doubts(self.profile, values, table), *self.profile.on_sources(data)
        return Match(table, (*found.notes, *mended.values(), *doubts))

    def _doubts(self, profile: TrainingProfile, values: np.ndarray, table: Table) -> list[str]:
        """Refuse unreadable columns that the model leans on, and name the others."""
        variables = profile.variables
        suspects = [i for i, v in enumerate(variables) if v.name in profile.suspects]
        faults = {
            column: fault
            for column, fault in unreadable_columns(profile.profiles, values, suspects)
            if self._counts(fault, variables[column], table)
        }
        if not faults:
            return []
        if not leans_on(self._predict, profile.profiles, list(faults)):
            return [say.hardly_matter(variables[column].name for column in faults)]
        sentences = [
            refusal(fault, variables[i], profile.profiles[i], values[:, i], table)
            for i, fault in list(faults.items())[:_MOST_NAMED]
        ]
        if others := [variables[column].name for column in faults][_MOST_NAMED:]:
            sentences.append(f"Check {listing(others)} too.")
        raise UnfitColumnError(" ".join(dict.fromkeys(sentences)))  # a text has several columns

    def _counts(self, fault: Fault, variable: Variable, table: Table) -> bool:
        """Dates move on, and a column that is bought at a later stage may still be empty.

        Counts from a log grow with time, and its means are empty for a key without rows.
        """
        origin = variable.attributes.get(FROM_LOG)
        is_from_log = isinstance(origin, Origin)
        if fault is Fault.RESCALED:
            return origin.has_fixed_scale if is_from_log else _has_a_unit(variable)
        if fault is Fault.EMPTY and is_from_log:
            return False
        if fault is Fault.UNKNOWN:
            return variable.name in table.domain
        return variable in _inputs(self.domain, self.original, self.used)

    def _predict(self, values: np.ndarray) -> np.ndarray:
        assert self.profile and self.model
        rows = Table.from_numpy(Domain(self.profile.variables), values)
        kind = Model.Probs if self.domain.has_discrete_class else Model.Value
        return np.asarray(unguarded(self.model)(rows, kind))

    def backmappers(self, data: Table) -> tuple[Any, list[int]]:
        """Orange refuses a decision that is converted in one table and not in the other.

        Saved models name this method.
        """
        ours = self.domain.class_var
        theirs = data.domain.class_var
        are_read = all(v is not None and is_read(v) for v in (ours, theirs))
        if are_read and ours.name == theirs.name and ours != theirs:
            if ours.is_discrete and theirs.is_discrete:
                return [theirs.get_mapper_from(ours)], [len(theirs.values)]
            return None, []  # the answer is then in the model's own terms
        return Model(self.domain).get_backmappers(data)


def _has_a_unit(variable: Variable) -> bool:
    """Tell a number of the file's own, which another export may write in another way."""
    is_made = isinstance(variable.compute_value, Made)
    return bool(variable.is_continuous and not holds_dates(variable) and not is_made)


def _mends(profile: TrainingProfile, values: np.ndarray, data: Table) -> Iterator[tuple[int, str]]:
    """Mend in place what is certain about numbers, and yield each such column with a note."""
    for column, (variable, own) in enumerate(zip(profile.variables, profile.profiles, strict=True)):
        if not _has_a_unit(variable):
            continue
        cells = values[:, column]
        name = in_file(variable).name
        was_in_percent = is_in_percent(variable, data)
        if name in data.domain and was_in_percent != is_in_percent(data.domain[name], data):
            factor = 100 if was_in_percent else 0.01
            ratio = size_ratio(own, cells)
            if abs(np.log(ratio * factor)) < abs(np.log(ratio)):
                cells[:] = np.round(cells * factor, 10)
                yield column, say.read_as_percent(name)
        is_code = np.isin(cells, own.later_codes)
        if is_code.any():
            yield column, say.codes_as_missing(name, np.unique(cells[is_code]))
            cells[is_code] = np.nan


def _with_cells(data: Table, profile: TrainingProfile, values: np.ndarray) -> Table:
    """Return the table with these cells in the profile's numeric columns."""
    numeric = {v: column for column, v in enumerate(profile.variables) if v.is_continuous}
    return with_columns(data, "attributes", list(numeric), values[:, list(numeric.values())])


def _inputs(domain: Domain, original: Domain, used: tuple[str, ...] | None) -> list[Variable]:
    """Return the training table's columns from which a model computes these attributes."""
    read = set(used or ())
    attributes = [v for v in domain.attributes if used is None or v.name in read]
    inputs = inputs_of(attributes, original, original)
    return [v for v in inputs if v in original or isinstance(v.compute_value, Made)]


def inputs_in(model: Model, training: Domain) -> list[Variable]:
    """Return the training table's columns that a model reads."""
    return _inputs(model.domain, training, used_columns(model))


def door_of(model: Model) -> Door:
    """Return the door of any Orange model."""
    attached = vars(model).get("data_to_model_domain")
    if isinstance(attached, Door):
        return attached
    profile = vars(model).get("profile")
    required = getattr(model, "required_columns", partial(used_columns, model))()
    return Door(model.domain, model.original_domain, required, profile, model)


def profile_of(model: Model) -> TrainingProfile | None:
    return door_of(model).profile


def admit(model: Model, data: Table) -> Match:
    """Pass a table through the door of any Orange model that has a profile or its training rows."""
    training = getattr(model, "original_data", None)
    if profile_of(model) is None and training is not None:
        model = guarded(copy(model), training)
    return door_of(model).admit(data)


def mismatches(model: Model, data: Table) -> tuple[str, ...]:
    """Return what predicting will warn of, for a widget to show."""
    return admit(model, data).notes


def by_name(model: Model) -> Model:
    """Return a copy of any learner's model that matches columns as ours do."""
    if type(model).data_to_model_domain is not Model.data_to_model_domain:
        return model
    model = copy(model)
    if "data_to_model_domain" not in vars(model):
        _attach(model, Door(model.domain, model.original_domain, used_columns(model)))
    if isinstance(vars(model).get("base_model"), Model):  # a calibrated one passes the table on
        model.base_model = by_name(model.base_model)
    return model


def guarded(model: Model, data: Table, suspects: tuple[str, ...] = ()) -> Model:
    """Give a model the profile of its training table. Another learner's model is copied."""
    model = by_name(model)
    profile = TrainingProfile.of(data, inputs_in(model, data.domain), suspects)
    if "data_to_model_domain" in vars(model):
        _attach(model, replace(door_of(model), profile=profile, model=copy(model)))
    model.profile = profile
    return model


def unguarded(model: Model) -> Model:
    """Return a model that answers any rows, as trials and held-out folds need."""
    if profile_of(model) is None:
        return model
    plain = copy(model)
    plain.original_data = model.original_data  # which a copy leaves behind
    plain.profile = None
    if "data_to_model_domain" in vars(model):
        _attach(plain, replace(door_of(model), profile=None, model=None))
    return plain


def _attach(model: Model, door: Door) -> None:
    model.data_to_model_domain = door
    model.get_backmappers = door.backmappers
