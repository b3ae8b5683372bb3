"""A decision table with all that Decision Table shows about it."""

from dataclasses import dataclass, field, replace

import numpy as np
import scipy.stats
from Orange.data import Table, Variable

from ..core.exact.measures.health import Health, examine
from ..core.exact.relations.dominance import Dominance
from ..core.options.checks import listing
from ..core.runtime.progress import Progress, Watch, part
from ..results.doubts import misfits
from ..results.wording import counted
from ..storage import recipe
from ..storage.recipe import Recipe
from . import conflicts
from .choices import CONDITION, COST, GAIN, IGNORED, Choices
from .columns import Column, survey
from .decision_table import carry_out, inherited, undecided
from .guesses.plan import ColumnPlan
from .guesses.steps import TICK_ALL, plan_of
from .order import suggest_directions
from .tables import require_table, system_of
from .ticks import with_answers

HEADER = ("Column", "Role", "Kind", "Distinct values", "Missing cells", "Order")
DIRECTIONS = {GAIN: "more is better", COST: "less is better"}


@dataclass(frozen=True, eq=False)
class Surveyed:
    """What hardly any choice changes, and so is found once."""

    data: Table
    columns: list[Column]
    splits_answers: bool  #: whether each answer of a tick-all question has a column of its own


@dataclass(frozen=True, eq=False)
class Overview:
    """The columns are listed even if there is no table, so that the user can mend the choices."""

    source: Surveyed
    plan: ColumnPlan
    rows: list[tuple[str, ...]]
    headline: str = ""  #: or why there is no table
    table: Table | None = None
    health: str = ""
    conflicts: Table | None = None
    suggested: dict[str, str] = field(default_factory=dict)  #: directions of unset columns


def overview(
    data: Table, source: Surveyed | None, choices: Choices, upstream: Recipe, progress: Progress
) -> Overview:
    splits_answers = TICK_ALL not in choices.no_guess
    if source is None or source.splits_answers != splits_answers:
        require_table(data)
        data = with_answers(data) if splits_answers else data
        source = Surveyed(data, survey(data, part(progress, 0, 0.3)), splits_answers)
    plan = plan_of(source.data.domain, source.columns, inherited(choices, upstream))
    progress(0.35)
    rows = [_row(column, plan, column.missing) for column in source.columns]
    found = Overview(source, plan, rows)
    progress(0.4)
    try:
        table = carry_out(source.data, plan, upstream)
    except ValueError as error:
        return replace(found, headline=str(error))
    progress(0.5)
    suggested = suggest_directions(table, plan.orders)
    is_set = {*plan.choices.directions, *plan.directions}
    n_conditions = len(table.domain.attributes)
    found = replace(
        found,
        rows=[_row(column, plan, _missing(column, table)) for column in source.columns],
        table=table,
        headline=f"{counted(len(table), 'row')}, {counted(n_conditions, 'condition')}",
        suggested={name: way for name, way in suggested.items() if name not in is_set},
    )
    if plan.decision is None:
        return _of_none_or_several(found, table)
    if table.domain.has_continuous_class:
        return _of_number(found, table)
    return _of_classes(found, table, part(progress, 0.5, 1))


def _of_none_or_several(found: Overview, table: Table) -> Overview:
    decisions = table.domain.class_vars
    if not decisions:
        health = "Rough Reducer can keep the columns that best stand in for the rest."
        return replace(found, headline=f"{found.headline}, and no decision.", health=health)
    names = listing(variable.name for variable in decisions)
    lines = [_in_brief(table, variable) for variable in decisions[:8]]
    headline = f"{found.headline}, and {len(decisions):,} decisions: {names}."
    return replace(found, headline=headline, health="\n".join(lines))


def _in_brief(table: Table, decision: Variable) -> str:
    cells = table.get_column(decision)
    known = cells[~np.isnan(cells)]
    if decision.is_discrete:
        what = f"{len(np.unique(known)):,} classes"
    else:
        what = f"{_figure(known.min())} to {_figure(known.max())}"
    if len(known) < len(cells):
        what += f", unknown in {counted(len(cells) - len(known), 'row')}"
    return f"{decision.name}: {what}"


def _of_number(found: Overview, table: Table) -> Overview:
    return replace(
        found,
        headline=f"{found.headline}, and the decision '{table.domain.class_var.name}', a number.",
        health=_describe_number(table),
    )


def _of_classes(found: Overview, table: Table, progress: Progress | None) -> Overview:
    system = system_of(table)
    health = examine(system, Watch(part(progress, 0, 0.6)))
    listed, line = conflicts.of_equal_rows(table, health)
    if found.plan.directions:
        made = recipe.read(table)[0]
        order = Dominance(gain=made.gain, cost=made.cost)
        listed, line = conflicts.of_order(table, system, order, Watch(part(progress, 0.6, 1)))
        line = "\n".join([line, *misfits(system, order)])
    decision = f"'{table.domain.class_var.name}' with {len(health.class_sizes)} classes"
    return replace(
        found,
        headline=f"{found.headline}, and the decision {decision}.",
        health=_describe_health(table, health, line),
        conflicts=listed,
    )


def _missing(column: Column, table: Table) -> int:
    """Count the marks too, such as * and -999, that have become missing cells."""
    variable = table.domain[column.name]
    if variable is column.variable:
        return column.missing
    return int(np.isnan(table.get_column(variable).astype(float)).sum())


def _row(column: Column, plan: ColumnPlan, missing: int) -> tuple[str, ...]:
    name = column.name
    values = plan.values(column) if plan.is_ordered(column) else ()
    order = " < ".join(values if len(values) <= 5 else (*values[:2], "…", values[-1]))
    order = ": ".join(filter(None, (DIRECTIONS.get(plan.directions.get(name, "")), order)))
    kind = "date" if column.has_dates and plan.is_numeric(column) else plan.kinds[name]
    role = plan.roles[name]
    if name in plan.made.texts and role == IGNORED:
        role, kind = CONDITION, "text"
    return name, role, kind, f"{column.distinct:,}", f"{missing:,}", order


def _describe_health(table: Table, health: Health, on_conflicts: str) -> str:
    sizes = [f"{size:,.0f} “{name}”" for name, size in health.class_sizes.items()]
    if len(sizes) > 10:
        sizes[10:] = ["…"]
    lines = [
        f"Rows: {', '.join(sizes)}",
        *undecided(table),
        on_conflicts,
        f"Duplicate rows: {health.duplicates:,}",
        f"Constant columns: {listing(health.constant, 3) or 'none'}",
    ]
    if health.deciding:
        lines.append(f"Enough for the class by itself: {listing(health.deciding, 3)}")
    return "\n".join(lines)


def _describe_number(table: Table) -> str:
    variable = table.domain.class_var
    cells = table.get_column(variable)
    cells = cells[~np.isnan(cells)]
    show = variable.str_val if variable.is_time else _figure
    skew = scipy.stats.skew((cells - cells.min()) / np.ptp(cells))
    on_skew = f"Skew: {round(skew, 1) + 0:.1f}"
    if abs(skew) > 1:
        on_skew += f". A few values lie far {'above' if skew > 0 else 'below'} the others."
    lines = [
        f"Range: {show(cells.min())} to {show(cells.max())}",
        f"Mean: {show(cells.mean())}, median: {show(np.median(cells))}",
        on_skew,
        *undecided(table),
    ]
    return "\n".join(lines)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
