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
    chosen = next((c for c in columns if choices.roles.get(c.name) == DECISION), None)
    header = looks.misread_header(columns)
    metas = {variable.name for variable in domain.metas}
    targets = [variable.name for variable in domain.class_vars]
    # Orange keeps a column of numbers out as text if it has a mark such as * in it.
    mended = {
        c.name
        for c in columns
        if set(choices.missing).intersection(c.texts) and c.holds_numbers(choices.missing)
        if c.variable.is_string or c.distinct > 3
    }
    usable = [c for c in columns if (c.name not in metas or c.name in mended) and not c.is_padding]
    identifiers = [
        c.name
        for c in usable
        if c.is_identifier and choices.guess_identifiers
        if c.name not in choices.roles and c.name not in mended and c.name not in targets
    ]
    free = [c for c in usable if c.distinct and c.name not in {*choices.roles, *metas}]
    decision = chosen or next(
        (c for c in [*(c for c in free if c.name in targets), *reversed(free)] if not (
            c.is_identifier and c.name not in targets
        )),
        None,
    )  # fmt: skip

    roles = dict.fromkeys((c.name for c in columns), IGNORED)
    roles |= dict.fromkeys((c.name for c in usable), CONDITION)
    roles |= dict.fromkeys([*identifiers, *targets], IGNORED)
    roles |= {name: role for name, role in choices.roles.items() if name in roles}
    kinds = {
        c.name: NUMERIC if c.variable.is_continuous or c.name in mended else CATEGORICAL
        for c in columns
    }
    kinds |= {name: kind for name, kind in choices.kinds.items() if name in kinds}

    guesses, refusal = [], header if header and not chosen and not targets else None
    if decision is None:
        refusal = refusal or "No column can serve as the decision by itself. Choose one."
    else:
        roles[decision.name] = DECISION
        if not chosen and decision.name not in targets:
            last = "the last column" + " that can serve" * (decision is not columns[-1])
            guesses.append(f"No target was set, so {last}, '{decision.name}', is the decision.")
        elif not chosen and len(targets) > 1:
            guesses.append(f"Of the several targets, '{decision.name}' is the decision.")
        if (
            kinds[decision.name] == NUMERIC
            and _has_few_values(decision)
            and not choices.decision_bins
        ):
            kinds[decision.name] = CATEGORICAL
            guesses.append(f"The numbers in '{decision.name}' are taken as classes.")
    if identifiers:
        guesses.append(f"Set aside as an identifier: {listing(identifiers)}.")
    texts = [c for c in columns if c.variable.is_string and roles[c.name] == IGNORED]
    unused = [c for c in texts if c.name not in choices.roles and not (targets and c.is_identifier)]
    if unused:
        guesses.append(
            f"Orange read {listing(c.name for c in unused)} as free text, which takes no part. To "
            "use it, give it a role in Decision Table."
        )

    used = [c for c in columns if roles[c.name] != IGNORED]
    marks = looks.missing_marks([*used, *texts], choices.missing)
    variants = [] if choices.merge_case else list(looks.case_variants(used))
    doubts = [
        *([header] if header and not refusal else []),
        *(
            f"'{mark}' in {listing(names)} looks like a missing cell."
            for mark, names in marks.items()
        ),
        *([f"Some values differ only in case: {'; '.join(variants[:5])}."] if variants else []),
        *looks.read_as_text([*used, *texts], choices.missing),
    ]
    return Plan(roles, kinds, decision, (*guesses,), (*doubts,), (*marks,), bool(variants), refusal)


def _has_few_values(column: Column) -> bool:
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
