"""A decision table with all that Decision Table shows about it."""

from dataclasses import dataclass, field, replace

import numpy as np
import scipy.stats
from Orange.data import Table

from ..core.data.system import DecisionSystem, dense
from ..core.evaluation.leakage import giveaways
from ..core.exact.measures.health import Health, examine
from ..core.exact.relations.dominance import Dominance
from ..core.options.checks import listing
from ..core.results.doubts import misfits
from ..core.results.wording import counted
from ..core.runtime.progress import Progress, Watch, part
from ..storage import recipe
from ..storage.recipe import Recipe
from . import conflicts
from .choices import COST, GAIN, GROUP, IGNORED, TIME, Choices, with_roles
from .columns import Column, survey
from .decision_table import carry_out
from .hints import Hint
from .order import suggest_directions
from .planning import Plan
from .tables import require_table, rows_without_decision, system_of

HEADER = ("Column", "Role", "Kind", "Distinct values", "Missing cells", "Order")
DIRECTIONS = {GAIN: "more is better", COST: "less is better"}


@dataclass(frozen=True, eq=False)
class Overview:
    """The columns are listed even if there is no table, so that the user can mend the choices."""

    plan: Plan
    rows: list[tuple[str, ...]]
    hints: tuple[Hint, ...]
    notes: tuple[str, ...]
    headline: str = ""  #: or why there is no table
    table: Table | None = None
    health: str = ""
    conflicts: Table | None = None
    suggested: dict[str, str] = field(default_factory=dict)  #: directions of unset columns


def overview(
    data: Table,
    columns: list[Column] | None,
    choices: Choices,
    upstream: Recipe,
    progress: Progress,
) -> Overview:
    require_table(data)
    columns = columns or survey(data, part(progress, 0, 0.3))
    plan = Plan(data.domain, columns, _inherited(choices, upstream))
    progress(0.35)
    listed = Overview(plan, [_row(column, plan) for column in columns], plan.hints, plan.guesses)
    progress(0.4)
    try:
        table = _with_recipe(carry_out(data, plan), plan, upstream)
    except ValueError as error:
        return replace(listed, headline=str(error))
    progress(0.5)
    suggested = suggest_directions(table, plan.orders)
    is_set = {*plan.choices.directions, *plan.directions}
    found = replace(
        listed,
        table=table,
        notes=(*plan.guesses, *rows_without_decision(table)),
        suggested={name: way for name, way in suggested.items() if name not in is_set},
    )
    start = (
        f"{counted(len(table), 'row')}, {counted(len(table.domain.attributes), 'condition')}, and "
        f"the decision '{table.domain.class_var.name}'"
    )
    if table.domain.has_continuous_class:
        hints = (*_leak(system_of(table, numbers=True)), *plan.hints)
        health_text = _describe_number(table)
        return replace(found, headline=f"{start}, a number.", health=health_text, hints=hints)
    health = examine(system := system_of(table), Watch(part(progress, 0.5, 0.8)))
    listed_rows, line = conflicts.of_equal_rows(table, health)
    if plan.directions:
        made = recipe.read(table)[0]
        order, watch = Dominance(gain=made.gain, cost=made.cost), Watch(part(progress, 0.8, 1))
        listed_rows, line = conflicts.of_order(table, system, order, watch)
        line = "\n".join([line, *misfits(system, order)])
    return replace(
        found,
        headline=f"{start} with {len(health.class_sizes)} classes.",
        health=_describe_health(table, health, line),
        conflicts=listed_rows,
        hints=(*_leak(system, health.deciding), *plan.hints),
    )


def _inherited(choices: Choices, upstream: Recipe) -> Choices:
    roles = {name: role for name, role in ((upstream.groups, GROUP), (upstream.time, TIME)) if name}
    directions = dict.fromkeys(upstream.gain, GAIN) | dict.fromkeys(upstream.cost, COST)
    return replace(
        choices,
        roles=with_roles(roles, choices.roles),
        directions={**directions, **choices.directions},
    )


def _with_recipe(table: Table, plan: Plan, upstream: Recipe) -> Table:
    groups, time = (next((c.name for c in plan.having(role)), None) for role in (GROUP, TIME))
    gain, cost = (tuple(n for n, w in plan.directions.items() if w == way) for way in DIRECTIONS)
    made = replace(upstream, groups=groups, time=time, gain=gain, cost=cost)
    return table if made == upstream else recipe.attach(table, made)


def _row(column: Column, plan: Plan) -> tuple[str, ...]:
    name, values = column.name, plan.values(column) if plan.is_ordered(column) else ()
    order = " < ".join(values if len(values) <= 5 else (*values[:2], "…", values[-1]))
    order = ": ".join(filter(None, (DIRECTIONS.get(plan.directions.get(name, "")), order)))
    kind = "date" if column.has_dates and plan.is_numeric(column) else plan.kinds[name]
    return name, plan.roles[name], kind, f"{column.distinct:,}", f"{column.missing:,}", order


def _leak(system: DecisionSystem, exactly: tuple[str, ...] = ()) -> list[Hint]:
    nearly = system.named(giveaways(system, range(len(system.names))))
    names = tuple(dict.fromkeys(exactly + nearly))
    does = "decides the class" if names == exactly else "gives the answer away"
    text = (
        f"{listing(names)} alone {does}. If it is only known after the decision is made, it is a "
        "leak: ignore it."
    )
    change = Choices(roles=dict.fromkeys(names, IGNORED))
    return [Hint(text, f"Ignore {listing(names, 2)}", change)] if names else []


def _describe_health(table: Table, health: Health, on_conflicts: str) -> str:
    sizes = [f"{size:,.0f} “{name}”" for name, size in health.class_sizes.items()]
    lines = [
        f"Rows: {', '.join(sizes[:10])}{', …' * (len(sizes) > 10)}",
        *rows_without_decision(table),
        on_conflicts,
        f"Duplicate rows: {health.duplicates:,}",
        f"Constant columns: {listing(health.constant, 3) or 'none'}",
    ]
    return "\n".join(lines)


def _describe_number(table: Table) -> str:
    cells, variable = dense(table.Y).ravel(), table.domain.class_var
    cells = cells[~np.isnan(cells)]
    show = variable.str_val if variable.is_time else _figure
    skew = scipy.stats.skew((cells - cells.min()) / np.ptp(cells))
    tail = f". A few values lie far {'above' if skew > 0 else 'below'} the others." * bool(
        abs(skew) > 1
    )
    lines = [
        f"Range: {show(cells.min())} to {show(cells.max())}",
        f"Mean: {show(cells.mean())}, median: {show(np.median(cells))}",
        f"Skew: {round(skew, 1) + 0:.1f}{tail}",
        *rows_without_decision(table),
    ]
    return "\n".join(lines)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
