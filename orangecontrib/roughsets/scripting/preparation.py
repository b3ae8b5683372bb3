"""From a table as people bring it to a decision table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from Orange.data import Domain, Table, Variable
from Orange.data.util import get_unique_names
from Orange.preprocess.discretize import Discretizer

from ..core import checks
from ..core.checks import listing
from ..core.system import require_class_count, require_rows
from . import columns as looks
from .columns import Column
from .recode import as_number, number_text, recoded, without_byte_order_mark
from .tables import require_table, rows_without_decision, system_of, warn

CONDITION, DECISION, IGNORED = "condition", "decision", "ignored"
NUMERIC, CATEGORICAL = "numeric", "categorical"

#: A numeric decision is taken for classes up to so many values, or so many repeated whole ones.
FEW_VALUES, FEW_WHOLE_VALUES = 10, 30


@dataclass(frozen=True)
class Choices:
    """What the user has set. Everything else is guessed."""

    roles: Mapping[str, str] = field(default_factory=dict)
    kinds: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    merge_case: bool = False
    decision_bins: int | None = None
    guess_identifiers: bool = True

    def __post_init__(self) -> None:
        """Cells are compared as text, so "-999.0" must also stand for "-999"."""
        numbers = filter(np.isfinite, map(as_number, self.missing))
        marks = dict.fromkeys([*self.missing, *map(number_text, numbers)])
        object.__setattr__(self, "missing", tuple(marks))


@dataclass(frozen=True)
class Plan:
    """The role and kind of every column, with what the user should be told."""

    roles: dict[str, str]
    kinds: dict[str, str]
    decision: Column | None
    guesses: tuple[str, ...]
    doubts: tuple[str, ...]
    marks: tuple[str, ...]  #: values that look like a missing cell
    has_case_variants: bool
    refusal: str | None  #: why there can be no table until the user acts


def plan(domain: Domain, columns: Sequence[Column], choices: Choices) -> Plan:
    """Fill in what the user left open."""
    roles, aside = _roles(domain, columns, choices)
    kinds = {c.name: choices.kinds.get(c.name) or _kind(c, choices) for c in columns}
    decision, guesses = _decision(domain, columns, choices)
    header, refusal = looks.misread_header(columns), None
    if not domain.class_vars and DECISION not in map(choices.roles.get, roles):
        header, refusal = None, header
    if decision is None:
        refusal = refusal or "No column can serve as the decision by itself. Choose one."
    else:
        roles[decision.name] = DECISION
        if kinds[decision.name] == NUMERIC and not choices.decision_bins and _is_few(decision):
            kinds[decision.name] = CATEGORICAL
            guesses.append(f"The numbers in '{decision.name}' are taken as classes.")
    used = [c for c in columns if roles[c.name] != IGNORED]
    texts = [c for c in columns if c.variable.is_string and roles[c.name] == IGNORED]
    marks = looks.missing_marks(used + texts, choices.missing)
    variants = [] if choices.merge_case else list(looks.case_variants(used))
    guesses += [*aside, *_free_text(domain, texts, choices)]
    doubts = *_doubts(header, marks, variants), *looks.read_as_text(used + texts, choices.missing)
    return Plan(roles, kinds, decision, (*guesses,), doubts, (*marks,), bool(variants), refusal)


def _is_mended(column: Column, choices: Choices) -> bool:
    """Orange keeps a column of numbers out as text if it has a mark such as * in it."""
    marked = set(choices.missing).intersection(column.texts)
    numbers = bool(marked) and column.holds_numbers(choices.missing)
    return numbers and (column.variable.is_string or column.distinct > 3)


def _kind(column: Column, choices: Choices) -> str:
    return NUMERIC if column.variable.is_continuous or _is_mended(column, choices) else CATEGORICAL


def _roles(domain: Domain, columns: Sequence[Column], choices: Choices) -> tuple[dict, list[str]]:
    """Return the roles before the decision is guessed, and a sentence on any identifiers."""
    roles, aside, features = {}, [], {variable.name for variable in domain.attributes}
    for c in columns:
        mended = _is_mended(c, choices) and c.variable not in domain.class_vars
        role = CONDITION if mended or (c.name in features and not c.is_padding) else IGNORED
        is_guessed = choices.guess_identifiers and not mended and c.name not in choices.roles
        if role == CONDITION and c.is_identifier and is_guessed:
            role = IGNORED
            aside.append(c.name)
        roles[c.name] = choices.roles.get(c.name, role)
    return roles, [f"Set aside as an identifier: {listing(aside)}."] * bool(aside)


def _decision(
    domain: Domain, columns: Sequence[Column], choices: Choices
) -> tuple[Column | None, list[str]]:
    """Return the chosen column, or a target, or the last that can serve; and say which."""
    if chosen := [c for c in columns if choices.roles.get(c.name) == DECISION]:
        return chosen[0], []
    taken = {*choices.roles, *(variable.name for variable in domain.metas)}
    free = [c for c in columns if c.distinct and c.name not in taken]
    for c in (c for c in free if c.variable in domain.class_vars):
        return c, [f"Of the several targets, '{c.name}' is the decision."] * (not domain.class_var)
    for c in (c for c in reversed(free) if not c.is_identifier):
        last = "the last column" + " that can serve" * (c is not columns[-1])
        return c, [f"No target was set, so {last}, '{c.name}', is the decision."]
    return None, []


def _free_text(domain: Domain, texts: Sequence[Column], choices: Choices) -> Iterator[str]:
    unused = [c.name for c in texts if not (domain.class_vars and c.is_identifier)]
    if unused := [name for name in unused if name not in choices.roles]:
        remedy = "To use it, give it a role in Decision Table."
        yield f"Orange read {listing(unused)} as free text, which takes no part. {remedy}"


def _doubts(header: str | None, marks: dict[str, list[str]], variants: list[str]) -> Iterator[str]:
    yield from filter(None, [header])
    for mark, names in marks.items():
        yield f"'{mark}' in {listing(names)} looks like a missing cell."
    if variants:
        yield f"Some values differ only in case: {'; '.join(variants[:5])}."


def _is_few(column: Column) -> bool:
    known = len(column.cells) - column.missing
    if column.distinct <= FEW_VALUES:
        return column.distinct < max(known, 4)
    whole = column.variable.is_continuous and not np.nansum(column.cells % 1)
    return bool(whole and column.distinct <= min(FEW_WHOLE_VALUES, known / 4))


def carry_out(data: Table, columns: Sequence[Column], planned: Plan, choices: Choices) -> Table:
    """Return the decision table. Columns that take no part become metas."""
    require_rows(len(data))
    if planned.refusal or planned.decision is None:
        raise ValueError(planned.refusal)
    try:
        table = _converted(data, columns, planned, choices)
        system_of(table)
    except ValueError as error:  # a wrong guess or a misread file may be the real cause
        raise ValueError(" ".join([*planned.guesses[:1], str(error), *planned.doubts])) from None
    return table


def _converted(data: Table, columns: Sequence[Column], planned: Plan, choices: Choices) -> Table:
    assert planned.decision

    def converted(column: Column) -> Variable:
        numeric = planned.kinds[column.name] == NUMERIC
        if numeric and not column.holds_numbers(choices.missing):
            raise ValueError(
                f"'{column.name}' has values that are not numbers ({listing(column.texts, 3)}). "
                "Make it categorical, or say which values mean a missing cell."
            )
        return recoded(column.variable, column.cells, numeric, choices.missing, choices.merge_case)

    def with_role(role: str) -> Iterator[Column]:
        return (column for column in columns if planned.roles[column.name] == role)

    metas = [column.variable for column in with_role(IGNORED)]
    if planned.kinds[planned.decision.name] == CATEGORICAL:
        require_class_count(planned.decision.distinct)
    decision = converted(planned.decision)
    if decision.is_continuous:
        metas.append(decision)
        decision = _ranges(data, decision, planned.decision.distinct, choices.decision_bins)
    return data.transform(Domain([converted(c) for c in with_role(CONDITION)], decision, metas))


def _ranges(data: Table, variable: Variable, distinct: int, bins: int | None) -> Variable:
    """Cut a numeric decision into ranges with about equally many rows."""
    if not bins:
        raise ValueError(
            f"The decision '{variable.name}' is a measurement with {distinct:,} different values. "
            "Choose another column, or cut it into ranges: in Decision Table, with decision_bins "
            "in a script, or with --decision-bins."
        )
    cells = data.transform(Domain([variable])).get_column(0)
    values, counts = np.unique(cells[np.isfinite(cells)], return_counts=True)
    if not len(values):
        raise ValueError(f"The decision '{variable.name}' has no values. Choose another column.")
    wanted = np.arange(1, bins)[:, None] * counts.sum() / bins
    cuts = abs(counts.cumsum() - wanted).argmin(axis=1).clip(max=len(values) - 2)
    points = [(values[i] + values[i + 1]) / 2 for i in np.unique(cuts) if i >= 0]
    name = get_unique_names(data.domain, f"{variable.name} (range)")
    return Discretizer.create_discretized_var(variable, points).copy(name=name)


def prepare(
    data: Table,
    decision: str | None,
    ignore: Iterable[str] | None,
    categorical: Iterable[str],
    missing: Iterable[str | float],
    merge_case: bool,
    decision_bins: int | None,
) -> tuple[Table, list[str]]:
    """Return the decision table and what to tell the user."""
    require_table(data)
    data = without_byte_order_mark(data)
    columns = looks.survey(data)
    roles = dict.fromkeys(checks.names("ignore", ignore or ()), IGNORED)
    if decision is not None:
        (name,) = checks.names("decision", [decision])
        if name in roles:
            raise ValueError(f"'{name}' is the decision and is also ignored. Choose one.")
        roles[name] = DECISION
    kinds = dict.fromkeys(checks.names("categorical", categorical), CATEGORICAL)
    texts = [c.name for c in columns if c.variable.is_string and c.name in kinds]
    marks = missing if isinstance(missing, Iterable) and not isinstance(missing, str) else [missing]
    choices = Choices(
        roles=dict.fromkeys(texts, CONDITION) | roles,
        kinds=kinds,
        missing=tuple(map(str, marks)),
        merge_case=checks.flag("merge_case", merge_case),
        decision_bins=None
        if decision_bins is None
        else checks.whole("decision_bins", decision_bins, 2),
        guess_identifiers=ignore is None,
    )
    if unknown := [name for name in (*roles, *choices.kinds) if name not in data.domain]:
        raise ValueError(
            f"The table has no column {listing(unknown)}. "
            + (looks.misread_header(columns) or f"It has {listing((c.name for c in columns), 12)}.")
        )
    planned = plan(data.domain, columns, choices)
    table = carry_out(data, columns, planned, choices)
    return table, [*planned.guesses, *planned.doubts, *rows_without_decision(table)]


def decision_table(
    data: Table,
    *,
    decision: str | None = None,
    ignore: Iterable[str] | None = None,
    categorical: Iterable[str] = (),
    missing: Iterable[str | float] = (),
    merge_case: bool = False,
    decision_bins: int | None = None,
) -> Table:
    """Return the table with one categorical decision. Every guess is a `RoughSetWarning`.

    decision: by default the target, or else the last column.
    ignore: columns to carry along as metas. By default, those that look like identifiers.
    categorical: numeric columns whose numbers are codes, and text columns to use as conditions.
    missing: values that mean a missing cell, such as "*" or -999.
    merge_case: take values that differ only in letter case as one.
    decision_bins: cut a numeric decision into so many ranges with about equally many rows.

    >>> from Orange.data import Table
    >>> len(decision_table(Table("housing"), decision_bins=3).domain.class_var.values)
    3
    """
    table, notes = prepare(data, decision, ignore, categorical, missing, merge_case, decision_bins)
    warn(notes)
    return table
