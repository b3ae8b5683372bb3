"""Gives a model the columns of another table, by their names and the text of their values.

Orange guesses each file's types anew, and by itself takes a column of another type for absent.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.table import DomainTransformationError
from Orange.util import dummy_callback

from ..core.data.system import dense
from ..core.options.checks import listing
from ..stored import stored
from .recode import Recode, is_as_written
from .spelling import word
from .tables import require_dense_size, warn


@dataclass(frozen=True, eq=False)
class Match:
    table: Table  #: Orange can compute the model's columns from it; it keeps unseen categories
    notes: tuple[str, ...]  #: the absent columns and the unseen values


def match(data: Table, domain: Domain, original: Domain) -> Match:
    """Find what a model needs. It predicts from `domain`, and was given a table in `original`."""
    require_dense_size(data, len(domain.attributes))
    if data.domain is domain or data.domain is original:
        return Match(data, ())
    inputs = _inputs(domain.attributes, data.domain, original)
    wanted = list(
        {v.name: v for v in (*_inputs(domain.class_vars, data.domain, original), *inputs)}.values()
    )
    require_dense_size(data, len(wanted))
    others = [variable for variable in wanted if not _is_there(variable, data.domain)]
    if not others:
        return Match(data, ())
    sources = _namesakes(filter(_is_read, others), data.domain, original)
    table, odd = _converted(data, wanted, sources)
    needed = {variable.name for variable in inputs}
    absent = [
        v.name for v in others if v.name in needed and v.name not in sources
        if _is_read(v) or _is_empty(table, v)
    ]  # fmt: skip
    if len(absent) == len(needed) > 0 and len(data):
        raise DomainTransformationError(
            f"The table has none of the columns that the model was fitted on ({listing(absent)}). "
            "Use a table with the same columns."
        )
    unseen = [_unseen(v, odd[v.name]) for v in inputs if odd.get(v.name)]
    return Match(table, (*_absent(absent, data.domain), *unseen))


def _is_read(variable: Variable) -> bool:
    """Tell a column that was read from a file from one that is computed from others."""
    compute = variable.compute_value
    return compute is None or (isinstance(compute, Recode) and not compute.variable.compute_value)


def _is_there(variable: Variable, domain: Domain) -> bool:
    return variable in domain and (
        not variable.is_discrete or set(domain[variable].values) <= set(variable.values)
    )


def _inputs(variables: Iterable[Variable], given: Domain, original: Domain) -> list[Variable]:
    """Follow computed columns, such as a learner's indicators, back to those they come from."""
    found, is_traced = {}, True
    for variable in variables:
        while not (variable in given or _is_read(variable)):
            inner = getattr(variable.compute_value, "variable", None)
            if not (isinstance(inner, Variable) and inner.is_primitive()):
                break
            variable = inner
        if variable in given or _is_read(variable) or variable in original:
            found[variable.name] = variable
        else:  # such as a principal component, which may need any column
            is_traced = False
    if not is_traced:
        found |= {v.name: v for v in _inputs(original.attributes, given, Domain([]))}
    return list(found.values())


def _namesakes(wanted: Iterable[Variable], given: Domain, original: Domain) -> dict[str, Variable]:
    """Letter case and spaces in a name are ignored where that leaves no doubt."""
    known, offered = names_alike(original), names_alike(given)
    found = {}
    for variable in wanted:
        key = word(variable.name, True)
        alike = offered[key] if len(known[key]) < 2 else []
        names = [variable.name] if variable.name in given else alike
        if len(names) == 1 and is_as_written(given[names[0]]):
            found[variable.name] = given[names[0]]
    return found


def names_alike(domain: Domain) -> dict[str, list[str]]:
    found = defaultdict(list)
    for variable in (*domain.variables, *domain.metas):
        found[word(variable.name, True)].append(variable.name)
    return found


def _converted(
    data: Table, wanted: Sequence[Variable], sources: dict[str, Variable]
) -> tuple[Table, dict[str, list[str]]]:
    """Return a table of the wanted columns, and the texts in each that were not understood."""
    variables, columns, odd = list(wanted), {}, {}
    for i, variable in enumerate(wanted):
        if (source := sources.get(variable.name)) is not None:
            values = variable.values if variable.is_discrete else None
            recode = variable.compute_value or Recode(variable, values, (), False)
            columns[i], odd[variable.name] = recode.convert(source, data.get_column(source))
            if values is not None:
                wider = (*values, *odd[variable.name])
                variables[i] = DiscreteVariable(variable.name, wider, variable.compute_value)
    table = data.transform(Domain(variables))
    if columns:
        cells = dense(table.X).copy()
        for i, column in columns.items():
            cells[:, i] = column
        with table.unlocked_reference():
            table.X = cells
    return table, odd


def _is_empty(table: Table, variable: Variable) -> bool:
    return not variable.sparse and bool(np.isnan(table.get_column(variable)).all())


def _absent(names: Sequence[str], given: Domain) -> Iterable[str]:
    if lacking := [name for name in names if name not in given]:
        yield (
            f"The table lacks {listing(lacking, 10)}, which the model uses. It predicts as if "
            "those cells were missing. Add or rename the columns."
        )
    if changed := [name for name in names if name in given]:
        yield (
            f"The table has {listing(changed, 10)} computed in another way than for training, so "
            "the model takes those cells for missing. Give it the table before it is preprocessed."
        )


def _unseen(variable: Variable, texts: Sequence[str]) -> str:
    if variable.is_discrete:
        return f"The model has never seen {listing(texts)} in '{variable.name}'."
    kind = "dates" if variable.is_time else "numbers"
    return (
        f"The model needs {kind} in '{variable.name}', and takes {listing(texts, 3)} for missing."
    )


@stored("column matcher")
@dataclass(frozen=True, eq=False)
class ByName:
    """A model's `data_to_model_domain`. Saved models hold this, so its fields are fixed."""

    domain: Domain
    original: Domain

    def __call__(
        self, data: Table, progress_callback: Callable[..., Any] = dummy_callback
    ) -> Table:
        return self.matched(data).transform(self.domain)

    def matched(self, data: Table) -> Table:
        found = match(data, self.domain, self.original)
        warn(found.notes)
        return found.table

    def backmappers(self, data: Table) -> tuple[Any, list[int]]:
        """Orange refuses a decision that is converted in one table and not in the other."""
        ours, theirs = self.domain.class_var, data.domain.class_var
        is_text = all(v is not None and v.is_discrete and _is_read(v) for v in (ours, theirs))
        if is_text and ours.name == theirs.name and ours != theirs:
            return [theirs.get_mapper_from(ours)], [len(theirs.values)]
        return Model(self.domain).get_backmappers(data)


def mismatches(model: Model, data: Table) -> tuple[str, ...]:
    """Return what predicting will warn of, for a widget to show."""
    return match(data, model.domain, model.original_domain).notes


def by_name(model: Model) -> Model:
    """Return a copy of any learner's model that matches columns as ours do."""
    if type(model).data_to_model_domain is not Model.data_to_model_domain:
        return model
    model = copy(model)
    if "data_to_model_domain" not in vars(model):
        matcher = ByName(model.domain, model.original_domain)
        model.data_to_model_domain, model.get_backmappers = matcher, matcher.backmappers
    if isinstance(vars(model).get("base_model"), Model):  # a calibrated one passes the table on
        model.base_model = by_name(model.base_model)
    return model
