"""From a table as people bring it to a decision table."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from Orange.data import Domain, Table, Variable
from Orange.data.util import get_unique_names
from Orange.preprocess.discretize import Discretizer

from ..core.data.system import MAX_CLASSES, dense, require_class_count, require_rows
from ..core.options import checks
from ..core.options.checks import listing
from .choices import CATEGORICAL, CONDITION, DECISION, GROUP, IGNORED, TIME, Choices
from .columns import Column, survey
from .header import misread_header
from .matching import names_alike
from .planning import Plan
from .recode import as_categories, as_numbers, categories_of, without_byte_order_mark
from .spelling import word
from .tables import require_table, rows_without_decision, system_of, warn


def carry_out(data: Table, plan: Plan) -> Table:
    """Return the decision table. Columns that take no part become metas."""
    require_rows(len(data))
    if plan.refusal or plan.decision is None:
        raise ValueError(plan.refusal)
    try:
        conditions = [_converted(column, plan) for column in plan.having(CONDITION)]
        metas = [_carried(column, plan) for column in plan.having(IGNORED, GROUP, TIME)]
        table = data.transform(Domain(conditions, _decision(plan.decision, plan), metas))
        is_numeric, bins = plan.is_numeric(plan.decision), plan.choices.decision_bins
        classes = in_ranges(table, bins or 2) if is_numeric else table
        system_of(classes)
    except ValueError as error:  # a wrong guess or a misread file may be the real cause
        doubts = [hint.text for hint in plan.hints]
        raise ValueError(" ".join([*plan.guesses[:1], str(error), *doubts])) from None
    return classes if bins else table


def _converted(column: Column, plan: Plan) -> Variable:
    marks = plan.marks(column)
    if not plan.is_numeric(column):
        return as_categories(column.variable, plan.values(column), marks, plan.choices.merge_case)
    if obstacles := column.obstacles(marks) or list(column.texts) * (len(column.spellings) > 1):
        raise ValueError(
            f"'{column.name}' has values that are not numbers ({listing(obstacles, 3)}). "
            "Make it categorical, or say which values mean a missing cell."
        )
    return as_numbers(column.variable, column.texts, column.spelling, marks)


def _decision(column: Column, plan: Plan) -> Variable:
    """Orange compares models by their target, so it stays equal to its source where it can."""
    variable = column.variable
    if not plan.is_numeric(column):
        require_class_count(column.distinct)
        if variable.is_discrete and set(values := plan.values(column)) == set(variable.values):
            return variable if values == variable.values else variable.copy(values=values)
    converted = _converted(column, plan)
    if variable.is_continuous and converted.is_continuous and converted is not variable:
        cells, _ = converted.compute_value.convert(variable, column.cells)
        return variable if np.array_equal(cells, column.cells, equal_nan=True) else converted
    return converted


def _carried(column: Column, plan: Plan) -> Variable:
    role, marks = plan.roles[column.name], plan.marks(column)
    if role == TIME and not plan.is_numeric(column):
        raise ValueError(
            f"The Time '{column.name}' holds neither dates nor numbers. Choose another column, or "
            "write its dates as 2024-12-31."
        )
    if role == TIME or (role == GROUP and plan.is_numeric(column)):
        return _converted(column, plan)
    if role == GROUP and (marks or plan.choices.merge_case):
        values = categories_of(column.variable, column.cells, marks, plan.choices.merge_case)
        return as_categories(column.variable, values, marks, plan.choices.merge_case)
    return column.variable


def in_ranges(data: Table, bins: int) -> Table:
    """Cut a numeric decision into ranges with about equally many rows. The number stays a meta."""
    require_table(data)
    bins, domain = _bins(bins), data.domain
    if not domain.has_continuous_class:
        raise ValueError("Only a numeric decision can be cut. Choose one in Decision Table.")
    variable, cells = domain.class_var, dense(data.Y).ravel()
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    if len(values) < 2 or np.isinf(values).any():
        fault = (
            "infinite values"
            if np.isinf(values).any()
            else "one value"
            if len(values)
            else "no values"
        )
        raise ValueError(
            f"The decision '{variable.name}' has {fault}. Mend it, or choose another column."
        )
    rows, wanted = counts.cumsum(), np.arange(1, bins) * counts.sum() / bins
    cuts = ((rows[:-1] + rows[1:]) / 2).searchsorted(wanted).clip(max=len(values) - 2)
    points = [(values[i] + values[i + 1]) / 2 for i in np.unique(cuts)]
    name = get_unique_names(domain, f"{variable.name} (range)")
    ranges = Discretizer.create_discretized_var(variable, points).copy(name=name)
    return data.transform(Domain(domain.attributes, ranges, (*domain.metas, variable)))


def _bins(bins: int) -> int:
    if checks.whole("decision_bins", bins, 2) > MAX_CLASSES:
        raise ValueError(f"decision_bins is {bins:,}. Give at most {MAX_CLASSES:,} ranges.")
    return int(bins)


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
    marks = missing if isinstance(missing, Iterable) and not isinstance(missing, str) else [missing]
    choices = Choices(
        missing=tuple(map(str, marks)),
        merge_case=checks.flag("merge_case", merge_case),
        decision_bins=None if decision_bins is None else _bins(decision_bins),
        guess_identifiers=ignore is None,
    )
    data = without_byte_order_mark(data)
    roles = dict.fromkeys(named("ignore", ignore or (), data), IGNORED)
    for name in named("decision", [] if decision is None else [decision], data):
        if name in roles:
            raise ValueError(f"'{name}' is the decision and is also ignored. Choose one.")
        roles[name] = DECISION
    kinds = dict.fromkeys(named("categorical", categorical, data), CATEGORICAL)
    texts = {name: CONDITION for name in kinds if data.domain[name].is_string}
    plan = Plan(data.domain, survey(data), replace(choices, roles=texts | roles, kinds=kinds))
    table = carry_out(data, plan)
    return table, [
        *plan.guesses,
        *(hint.text for hint in plan.hints),
        *rows_without_decision(table),
    ]


def named(setting: str, names: Iterable[str], data: Table) -> list[str]:
    """Return the names as the table spells them."""
    names, domain = checks.names(setting, names), data.domain
    alike = names_alike(domain) if names else {}
    found = {name: [name] if name in domain else alike[word(name, True)] for name in names}
    if unknown := [name for name in names if len(found[name]) != 1]:
        columns = survey(data)
        raise ValueError(
            f"The table has no column {listing(unknown)}. "
            + (misread_header(columns) or f"It has {listing((c.name for c in columns), 12)}.")
        )
    return [found[name][0] for name in names]


def guessed(data: Table) -> tuple[Table, list[str]]:
    """Return the decision table by the guesses alone, and what to tell the user."""
    return prepare(data, None, None, (), (), False, None)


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
    """Return the table with one decision. Every guess is a `RoughSetWarning`.

    decision: by default the target, or else the last column. Few numbers become classes.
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
