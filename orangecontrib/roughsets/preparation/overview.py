"""A decision table with all that Decision Table shows about it."""

from dataclasses import dataclass, field

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Table, Variable

from ..core.exact.measures.health import examine
from ..core.exact.measures.unions import breaches
from ..core.exact.relations.dominance import Dominance
from ..core.exact.search.sampling import sampled
from ..core.runtime.progress import Progress, Watch, part
from ..results import health as say
from ..results.doubts import misfits
from ..storage import recipe
from ..storage.recipe import Recipe
from .choices import CONDITION, COST, GAIN, IGNORED, Choices
from .columns import Column, survey
from .decision_table import carry_out, inherited, undecided
from .guesses.plan import ColumnPlan
from .guesses.steps import TICK_ALL, plan_of
from .order import suggest_directions
from .tables import require_table, system_of, with_metas
from .ticks import with_answers

HEADER = ("Column", "Role", "Kind", "Distinct values", "Missing cells", "Order")
DIRECTIONS = {GAIN: "more is better", COST: "less is better"}
#: Under an order the time grows with the square of the rows, and so does the number of pairs.
_MOST_ROWS = 100_000
_MOST_PAIRS = 10_000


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
    try:
        table = carry_out(source.data, plan, upstream)
    except ValueError as error:
        return Overview(
            source, plan, [_row(c, plan, c.missing) for c in source.columns], str(error)
        )
    progress(0.5)
    rows = [_row(column, plan, _missing(column, table)) for column in source.columns]
    is_set = {*plan.choices.directions, *plan.directions}
    suggested = suggest_directions(table, plan.orders)
    suggested = {name: way for name, way in suggested.items() if name not in is_set}

    decisions = table.domain.class_vars
    conflicts, n_classes = None, 0
    if len(decisions) != 1:
        lines = [say.in_brief(v.name, table.get_column(v), v.is_discrete) for v in decisions[:8]]
    elif decisions[0].is_continuous:
        show = decisions[0].str_val if decisions[0].is_time else say.figure
        cells = table.get_column(decisions[0])
        lines = [*say.of_number(cells[~np.isnan(cells)], show), *undecided(table)]
    else:
        lines, conflicts, n_classes = _of_classes(table, part(progress, 0.5, 1))
    names = [variable.name for variable in decisions]
    headline = say.headline(len(table), len(table.domain.attributes), names, n_classes)
    health = "\n".join(lines) or say.WITHOUT_DECISION
    return Overview(source, plan, rows, headline, table, health, conflicts, suggested)


def _of_classes(table: Table, progress: Progress | None) -> tuple[list[str], Table | None, int]:
    """Return the lines on the table's health, its conflicts, and the number of its classes."""
    system = system_of(table)
    health = examine(system, Watch(part(progress, 0, 0.6)))
    directions = recipe.read(table)[0]
    if directions.gain or directions.cost:
        order = Dominance(gain=directions.gain, cost=directions.cost)
        sample = sampled(system, _MOST_ROWS)
        found = breaches(sample, order, _MOST_PAIRS, Watch(part(progress, 0.6, 1)))
        n_pairs, n_sampled = len(found.pairs), None if sample is system else _MOST_ROWS
        lines = [say.of_order(found.consistent, n_pairs, found.complete, n_sampled)]
        lines += misfits(system, order)
        side = DiscreteVariable("Side", say.SIDES), np.tile([0.0, 1], n_pairs)
        conflicts = _numbered(table, found.pairs.ravel(), np.arange(n_pairs).repeat(2), side)
    else:
        lines = [say.of_equal_rows(health)]
        conflicts = _numbered(table, health.conflict_rows, health.conflict_groups - 1)
    return say.of_classes(health, [*undecided(table), *lines]), conflicts, len(health.class_sizes)


def _numbered(
    table: Table, rows: np.ndarray, groups: np.ndarray, *further: tuple[Variable, np.ndarray]
) -> Table | None:
    if not len(rows):
        return None
    group = DiscreteVariable("Conflict", list(map(str, range(1, groups.max() + 2))))
    numbers = (group, groups * 1.0), (ContinuousVariable("Row", 0), rows + 1.0)
    return with_metas(table[rows], [*numbers, *further])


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
