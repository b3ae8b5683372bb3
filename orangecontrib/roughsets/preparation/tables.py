"""From an Orange Table to the core's arrays, and back."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from ..core.data.cycles import CYCLES
from ..core.data.several import SeveralDecisions
from ..core.data.system import (
    DecisionSystem,
    NeedsClassesError,
    UnfitTargetError,
    decision_system,
    dense,
    require_dense_room,
    require_rows,
)
from ..core.options import checks
from ..results.doubts import RoughSetWarning
from ..results.health import undecided_rows
from ..storage import recipe
from .made.base import Made
from .made.sources import sources_behind, with_made
from .made.texts import name_of_words, own_name, text_conditions
from .ticks import question_of

#: In a variable's attributes, its special codes as text, such as "9997;9998". A .tab file keeps it.
SPECIAL_CODES = "special-codes"
#: In the attributes of a Time, how long after it a row's decision is settled, in its own units.
HORIZON = "horizon"
#: In the attributes of a column that Case History has made, how it is made from the log.
FROM_LOG = "_log"
#: In the attributes of a decision, how Case History has cut durations into periods.
PERIODS = "_periods"
Part = Literal["attributes", "class_vars", "metas"]

_QUIET = ContextVar("quiet", default=False)


@contextmanager
def quiet() -> Iterator[None]:
    """Issue none of our warnings on this thread. Catching them would affect all threads."""
    token = _QUIET.set(True)
    try:
        yield
    finally:
        _QUIET.reset(token)


def warn(sentences: Iterable[str]) -> None:
    """Warn at the line that called a public function."""
    for sentence in () if _QUIET.get() else sentences:
        warnings.warn(sentence, RoughSetWarning, stacklevel=3)


def require_table(data: Table) -> None:
    if not isinstance(data, Table):
        raise ValueError(
            f"The data is a {type(data).__name__}. Give an Orange Table, such as Table('iris'); "
            "for arrays and data frames use orangecontrib.roughsets.estimators."
        )
    require_dense_size(data, len(data.domain))


def require_dense_size(data: Table, columns: int) -> None:
    """Orange makes a sparse table dense in most conversions, so refuse before the first one."""
    if data.is_sparse():
        require_dense_room(len(data), columns)


def decision_of(domain: Domain, numbers: bool = False) -> Variable:
    """Return the target. Here and below, `numbers` lets it be numeric."""
    if not domain.class_vars:
        raise UnfitTargetError(
            "The table has no target column. Choose one in Decision Table or Select Columns."
        )
    if len(domain.class_vars) > 1:
        raise UnfitTargetError(
            f"The table has several targets: {checks.listing(v.name for v in domain.class_vars)}. "
            "Keep one of them, in Decision Table or Select Columns."
        )
    if not (numbers or domain.class_var.is_discrete):
        raise NeedsClassesError(
            f"The target '{domain.class_var.name}' is numeric, but classes are needed. "
            "Turn it into classes or ranges in Decision Table."
        )
    return domain.class_var


def incompatibility(domain: Domain, numbers: bool = False) -> str | None:
    """Return why no reduct or model can be made of a table with these columns."""
    try:
        decision_of(domain, numbers)
    except ValueError as error:
        return str(error.args[0])
    return None if domain.attributes else "The table has no attributes. Make a column a feature."


def levels_of(variables: Iterable[Variable]) -> list[int]:
    return [max(len(v.values), 1) if isinstance(v, DiscreteVariable) else 0 for v in variables]


def system_of(data: Table, numbers: bool = False) -> DecisionSystem:
    require_table(data)
    decision = decision_of(data.domain, numbers)
    return _system(data, dense(data.Y).ravel(), decision.values if decision.is_discrete else None)


def several_of(data: Table) -> tuple[DecisionSystem, SeveralDecisions]:
    """Return the rows that have any decision, and the decisions of all rows."""
    require_table(data)
    require_rows(len(data))
    decisions, values = data.domain.class_vars, dense(data.Y)
    several = SeveralDecisions.of([v.name for v in decisions], values, levels_of(decisions))
    strata = np.where(np.isnan(values).all(axis=1), np.nan, several.strata())
    return _system(data, strata, None), several


def _system(data: Table, decided: np.ndarray, classes: Sequence[str] | None) -> DecisionSystem:
    attributes = data.domain.attributes
    system = decision_system(
        data.X,
        decided,
        levels=levels_of(attributes),
        names=[variable.name for variable in attributes],
        classes=classes,
        weights=data.W.ravel() if data.has_weights() else None,
    )
    cycles = tuple(v.name for v in attributes if v.is_discrete and v.values in CYCLES.values())
    return replace(system, codes_by_name=special_codes_in(attributes), cycles=cycles)


def special_codes_in(variables: Iterable[Variable]) -> dict[str, tuple[float, ...]]:
    """Return by name the special codes of the numeric columns that have some."""
    marked = (v for v in variables if SPECIAL_CODES in v.attributes and v.is_continuous)
    texts = {v.name: str(v.attributes[SPECIAL_CODES]).split(";") for v in marked}
    return {name: tuple(sorted(map(float, own))) for name, own in texts.items()}


def rows_without_decision(data: Table) -> list[str]:
    """Return a sentence about such rows, if there are any."""
    return undecided_rows(int(np.isnan(dense(data.Y)).reshape(len(data), -1).all(axis=1).sum()))


def labelled(data: Table, numbers: bool = False) -> Table:
    """Return the rows that take part, after checking the table."""
    rows = system_of(data, numbers).row_ids
    return data if len(rows) == len(data) else data[rows]


def select(data: Table, names: Iterable[str], metas: bool = True) -> Table:
    """Return the table with only the named attributes, as the variables they were.

    A text goes by its name, and leaves unless it is named. The file's own columns behind the
    attributes stay, as metas.
    """
    domain = data.domain
    attributes = attributes_named(domain, names)
    texts = text_conditions(domain)
    kept = [variable for variable in domain.metas if metas and variable.name not in texts]
    sources = sources_behind(domain, [variable.name for variable in attributes])
    behind = [domain[name] for name in sources if name in domain]
    taken = {variable.name for variable in (*attributes, *kept, *domain.class_vars)}
    kept += [variable for variable in behind if variable.name not in taken]
    return data.transform(Domain(attributes, domain.class_vars, kept))


def in_own_columns(data: Table) -> Table:
    """Return the table with the file's dates and texts in place of what is made from them."""
    domain = data.domain
    made = [
        v for v in domain.attributes if isinstance(v.compute_value, Made) and not question_of(v)
    ]
    time = recipe.read(data)[0].time
    behind = [domain[name] for name in sources_behind(domain, [v.name for v in made])]
    moved = [v for v in behind if v in domain.metas and v.is_primitive() and v.name != time]
    attributes = [variable for variable in domain.attributes if variable not in made]
    metas = [variable for variable in domain.metas if variable not in moved]
    return data.transform(Domain(attributes + moved, domain.class_vars, metas)) if made else data


def attributes_named(domain: Domain, names: Iterable[str]) -> list[Variable]:
    """Return the attributes behind the names of an answer."""
    texts = {name_of_words(domain, text): own for text, own in text_conditions(domain).items()}
    return [texts[name] if name in texts else domain[name] for name in names]


def set_aside(data: Table, names: Collection[str]) -> Table:
    """Return the table with these attributes, and all that is made from them, among the metas."""
    domain = data.domain
    names = [own_name(domain, name) for name in names]
    texts = text_conditions(domain) if names else {}
    lengths = (own.name for text, own in texts.items() if name_of_words(domain, text) in names)
    names = {*with_made(domain, names), *lengths}
    return as_metas(data, [variable for variable in domain.attributes if variable.name in names])


def as_metas(data: Table, variables: Iterable[Variable]) -> Table:
    """Return the table with some of its columns as the last metas."""
    moved = {variable.name: variable for variable in variables}
    if not moved:
        return data
    parts = _parts_without(data.domain, moved)
    parts["metas"] += moved.values()
    return data.transform(Domain(**parts))


def _parts_without(domain: Domain, names: Collection[str]) -> dict[str, list[Variable]]:
    return {p: [v for v in getattr(domain, p) if v.name not in names] for p in get_args(Part)}


def with_columns(
    data: Table, part: Part, variables: Sequence[Variable], cells: np.ndarray
) -> Table:
    """Return the table with new columns at the end of a part, in place of any namesakes."""
    parts = _parts_without(data.domain, {variable.name for variable in variables})
    old = data.transform(Domain(**parts))
    arrays = dict(zip(parts, (old.X, old.Y, old.metas), strict=True))
    if parts[part]:
        cells = np.column_stack([_as_array(arrays[part]), cells])
    arrays[part] = cells.reshape(len(data), len(parts[part]) + len(variables))
    parts[part] += variables
    result = type(old).from_numpy(Domain(**parts), *arrays.values(), old.W, old.attributes, old.ids)
    result.name = data.name
    return result


def with_metas(data: Table, columns: Sequence[tuple[Variable, np.ndarray]]) -> Table:
    """Return the table with more meta columns, renamed if their names are taken."""
    domain = data.domain
    names = get_unique_names(domain, [variable.name for variable, _ in columns])
    added = [variable.copy(name=name) for (variable, _), name in zip(columns, names, strict=True)]
    result = data.transform(Domain(domain.attributes, domain.class_vars, (*domain.metas, *added)))
    old = _as_array(data.metas)
    with result.unlocked_reference():
        result.metas = np.column_stack([old.astype(object), *(values for _, values in columns)])
    return result


def _as_array(part: Any) -> np.ndarray:
    return part if isinstance(part, np.ndarray) else dense(part)
