"""Gives a model the columns of another table, by their names and the text of their values.

Orange guesses each file's types anew, and by itself takes a column of another type for absent.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.table import DomainTransformationError
from Orange.tree import TreeModel

from ..core.data.folding import folded
from ..core.options.checks import listing
from ..results import new_rows as say
from .made.base import Made
from .recode import NA, Recode, is_as_written, reading_of, texts_of
from .tables import FROM_LOG, require_dense_size, with_columns
from .ticks import Ticked


class UnfitColumnError(ValueError, DomainTransformationError):
    """A table lacks a column that a model uses. Predictions shows this, and no warning."""


@dataclass(frozen=True, eq=False)
class Match:
    table: Table  #: Orange can compute the model's columns from it; it keeps unseen categories
    notes: tuple[str, ...]  #: the unseen values


def match(
    data: Table, domain: Domain, original: Domain, used: Collection[str] | None = None
) -> Match:
    """Find what a model needs. It predicts from `domain`, and was given a table in `original`.

    `used` names the attributes that the model reads, by default all. Without one it is refused.
    """
    require_dense_size(data, len(domain.attributes))
    if data.domain is domain or data.domain is original:
        return Match(data, ())
    inputs = inputs_of(domain.attributes, data.domain, original)
    decisions = inputs_of(domain.class_vars, data.domain, original)
    wanted = list({variable.name: variable for variable in (*decisions, *inputs)}.values())
    require_dense_size(data, len(wanted))
    others = [variable for variable in wanted if not _is_there(variable, data.domain)]
    if not others:
        return Match(data, ())
    if used is not None:
        read = set(used)
        inputs = inputs_of([v for v in domain.attributes if v.name in read], data.domain, original)
    needed = {variable.name for variable in inputs}
    sources = _namesakes(filter(is_read, others), data.domain, original)
    table, odd = _converted(data, wanted, sources, needed)
    unmatched = [v for v in others if v.name in needed and v.name not in sources]
    absent = [name for variable in unmatched for name in _lacking(variable, data, table)]
    if absent and len(data):
        raise UnfitColumnError(" ".join(_on_absent(absent, data.domain, original)))
    return Match(table, tuple(_on_unseen(v, odd[v.name]) for v in inputs if odd.get(v.name)))


def used_columns(model: Model) -> tuple[str, ...] | None:
    """Return the attributes that a model reads, if it can tell. Ours do by this method."""
    if hasattr(model, "used_columns"):
        return tuple(model.used_columns())
    if isinstance(model, TreeModel):
        return tuple(dict.fromkeys(_split_by(model.root)))
    return None


def _split_by(root: Any) -> Iterator[str]:
    nodes = [root]
    while nodes:
        node = nodes.pop()
        if node is not None and node.children:
            yield node.attr.name
            nodes += node.children


def in_file(variable: Variable) -> Variable:
    """Return the column as it stood in the file, before it was converted."""
    compute = variable.compute_value
    return compute.variable if isinstance(compute, Recode | Ticked) else variable


def is_read(variable: Variable) -> bool:
    """Tell a column that was read from a file from one that is computed from others."""
    return in_file(variable).compute_value is None


def _has_sources(variable: Variable) -> bool:
    """Tell a column that finds what it needs in any table by name."""
    return is_read(variable) or isinstance(variable.compute_value, Made)


def _is_there(variable: Variable, domain: Domain) -> bool:
    if variable not in domain or not variable.is_discrete:
        return variable in domain
    known = set(variable.values)
    given = set(domain[variable].values)
    return given <= known and (NA in known) == (NA in given)


def inputs_of(variables: Iterable[Variable], given: Domain, original: Domain) -> list[Variable]:
    """Follow computed columns, such as a learner's indicators, back to those they come from."""
    found = {}
    is_traced = True
    for variable in variables:
        while not (variable in given or _has_sources(variable)):
            inner = getattr(variable.compute_value, "variable", None)
            if not (isinstance(inner, Variable) and inner.is_primitive()):
                break
            variable = inner
        if variable in given or _has_sources(variable) or variable in original:
            found[variable.name] = variable
        else:  # such as a principal component, which may need any column
            is_traced = False
    if not is_traced:
        found |= {v.name: v for v in inputs_of(original.attributes, given, Domain([]))}
    return list(found.values())


def _namesakes(wanted: Iterable[Variable], given: Domain, original: Domain) -> dict[str, Variable]:
    """Letter case and spaces in a name are ignored where that leaves no doubt."""
    known = _names_alike(original)
    offered = _names_alike(given)
    found = {}
    for variable in wanted:
        name = in_file(variable).name
        alike = offered[folded(name)] if len(known[folded(name)]) < 2 else []
        names = [name] if name in given else alike
        if len(names) == 1 and is_as_written(given[names[0]]):
            found[variable.name] = given[names[0]]
    return found


def _names_alike(domain: Domain) -> dict[str, list[str]]:
    found = defaultdict(list)
    for variable in domain:
        found[folded(variable.name)].append(variable.name)
    return found


def _converted(
    data: Table, wanted: Sequence[Variable], sources: dict[str, Variable], needed: Collection[str]
) -> tuple[Table, dict[str, list[str]]]:
    """Return a table of the wanted columns, and the texts in each that were not understood."""
    variables, columns, odd = [], [], {}
    for variable in (v for v in wanted if v.name in sources):
        source = sources[variable.name]
        try:
            cells, odd[variable.name] = read_as(variable, source, data.get_column(source))
        except ValueError:
            if variable.name in needed:
                raise
            cells, odd[variable.name] = np.full(len(data), np.nan), []
        if variable.is_discrete:
            wider = (*variable.values, *odd[variable.name])
            variable = DiscreteVariable(variable.name, wider, variable.compute_value)
        variables.append(variable)
        columns.append(cells)
    table = data.transform(Domain([v for v in wanted if v.name not in sources]))
    if not columns:
        return table, odd
    return with_columns(table, "attributes", variables, np.column_stack(columns)), odd


def read_as(
    variable: Variable, source: Variable, cells: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """Return another table's cells as a variable's own were read, and the texts not understood."""
    step = variable.compute_value
    reading = step if isinstance(step, Ticked) else reading_of(variable)
    converted, odd = reading.convert(source, cells)
    n_unread = len(texts_of(source, cells).having(odd)) if odd and variable.is_continuous else 0
    if n_unread > np.isfinite(converted).sum():
        raise UnfitColumnError(
            f"'{source.name}' must hold {_kind(variable)}, and has mostly cells such as "
            f"{listing(odd, 3)}. Mend them; for a model, write them as they were for training."
        )
    return converted, odd


def _lacking(variable: Variable, data: Table, converted: Table) -> list[str]:
    """Name the columns for want of which a model's column cannot be had from a table."""
    compute = variable.compute_value
    if is_read(variable):
        return [in_file(variable).name]
    if isinstance(compute, Made):
        return [] if compute.is_optional else compute.lacking(data.domain)
    is_empty = not variable.sparse and np.isnan(converted.get_column(variable)).all()
    return [variable.name] if is_empty else []


def _on_absent(names: Sequence[str], given: Domain, original: Domain) -> Iterator[str]:
    names = list(dict.fromkeys(names))
    lacking = [name for name in names if name not in given]
    if lacking:
        yield f"The table lacks {listing(lacking, 10)}, which the model uses."
        new = [v.name for v in given if v.name not in original]
        if any(name in original and FROM_LOG in original[name].attributes for name in lacking):
            yield "Give the log and the model to Case History, or to from_log(log, like=model)."
            return
        yield f"Add it, or rename {listing(new, 3)} if that is the same." if new else "Add it."
    changed = [name for name in names if name in given]
    if changed:
        yield (
            f"The table has {listing(changed, 10)} computed in another way than for training. "
            "Give the model the table before it is preprocessed."
        )


def _kind(variable: Variable) -> str:
    return "dates" if variable.is_time else "numbers"


def _on_unseen(variable: Variable, texts: Sequence[str]) -> str:
    if variable.is_discrete:
        return say.unseen_values(variable.name, texts)
    return say.unread_cells(variable.name, _kind(variable), texts)
