"""What has changed in an Orange Table over its Time, or against a second table."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from ....core.audit.changes import Changes, EffectChange, ValueChange
from ....core.audit.timeline import (
    PeriodScore,
    Timeline,
    scores_by_period,
    timeline_of,
    two_tables,
)
from ....core.data.system import DecisionSystem, dense
from ....core.evaluation.scores import scores_for
from ....core.inference.dependence import renumbered
from ....core.runtime.progress import Watch
from ....preparation.matching import match
from ....preparation.roles import role_column, times_in
from ....preparation.tables import require_table, system_of
from ....results import audit as words
from ....results.audit import History
from ...drift import follows_calendar
from ...training_record import group_names
from ..folds import Folds
from .naming import rarest_output, spread_of, written


def history_by_time(folds: Folds, unit: str | None, watch: Watch) -> History | None:
    times = folds.system.times
    if times is None or np.isnan(times).all():
        return None
    dated = np.flatnonzero(~np.isnan(times))
    system = folds.system.subset(dated)
    timeline = timeline_of(times[dated], _holds_dates(folds), unit)
    return _history(
        folds, system, timeline, system, np.arange(len(dated)), watch, folds.data.domain
    )


def _holds_dates(folds: Folds) -> bool:
    variable = folds.data.domain[folds.time] if folds.time else None
    return bool(variable is not None and variable.is_time and variable.have_date)


def history_against(folds: Folds, later: Table, unit: str | None, watch: Watch) -> History:
    require_table(later)
    if not len(later):
        raise ValueError("The second table has no rows. Check the file or the filter for it.")
    second = _in_terms_of(folds.data.domain, later)
    domain = second.domain
    values = np.vstack([folds.system.values, dense(second.X)])
    later_weights = later.W if later.has_weights() else np.ones(len(later))
    weights = np.r_[folds.system.weights, later_weights]

    def joined(decision: Variable, cells: np.ndarray) -> DecisionSystem:
        table = Table.from_numpy(Domain(domain.attributes, decision), values, cells, W=weights)
        return _with_joint_roles(system_of(table, numbers=True), folds, later)

    # Values are compared in rows without a decision too, so the table's number stands in for it.
    n_first = len(folds.data)
    which = DiscreteVariable(get_unique_names(domain, "table"), ("1", "2"))
    everyone = joined(which, np.repeat([0, 1], [n_first, len(second)]))
    decided = joined(domain.class_var, np.r_[dense(folds.data.Y).ravel(), dense(second.Y).ravel()])
    times = np.zeros(len(everyone.labels)) if everyone.times is None else everyone.times
    timeline = two_tables(n_first, times[n_first:], _holds_dates(folds), unit)
    rows = everyone.row_ids.searchsorted(decided.row_ids)
    return _history(folds, everyone, timeline, decided, rows, watch, domain)


def _history(
    folds: Folds,
    everyone: DecisionSystem,
    timeline: Timeline,
    decided: DecisionSystem,
    decided_rows: np.ndarray,
    watch: Watch,
    domain: Domain,
) -> History:
    """`decided` has the rows of `everyone` whose decision is known. `domain` has all categories."""
    write_time = partial(written, folds.data.domain[folds.time] if folds.time else None)
    shown = words.period_names(timeline.shown, write_time)
    beginnings: dict[str, tuple[str, ...]] = {}

    def since(change: EffectChange | ValueChange, own: Timeline) -> str:
        first_row = (own.steps.periods == change.since).argmax()
        period = words.period_names(own.shown, write_time)[own.shown.periods[first_row]]
        beginnings[period] = tuple(dict.fromkeys((*beginnings.get(period, ()), change.column)))
        return words.since(own.steps, change.since, folds.time, write_time)

    periods_compared = timeline.compared.periods
    first, last = (everyone.values[periods_compared == i] for i in (0, periods_compared.max()))
    is_watched = [
        not follows_calendar(domain[name], first[:, column], last[:, column])
        for column, name in enumerate(everyone.names)
    ]
    watched = everyone.restrict(np.flatnonzero(is_watched).tolist())
    changes = Changes(watched, timeline, watch)
    values = {}
    for shift in changes.changed_values():
        cells = everyone.values[:, everyone.names.index(shift.column)]
        write = partial(written, domain[shift.column], spread=spread_of(cells))
        values[shift.column] = words.value_sentence(shift, since(shift, timeline), write)
    sizes = np.bincount(timeline.shown.periods).tolist()
    periods = {name: PeriodScore(size) for name, size in zip(shown, sizes, strict=True)}

    known = timeline[decided_rows]
    has_decisions = len(known.compared.starts) > 1 or len(timeline.compared.starts) == 1
    effects = {}
    if has_decisions:
        score = scores_for(folds.system)[0]
        classes = folds.system.classes
        target = decided.label(classes[rarest_output(folds.system)]) if classes else 0
        scores = scores_by_period(decided, known.shown.periods, score, target, watch)
        periods |= zip(words.period_names(known.shown, write_time), scores, strict=True)
        for change in Changes(decided, known, watch).changed_effects():
            effects[change.column] = words.effect_sentence(change, since(change, known))

    stability = {
        period: dict(zip(watched.names, indices, strict=True))
        for period, indices in zip(shown, changes.stability().tolist(), strict=True)
    }
    by_chance = dict(zip(shown, changes.stability_by_chance().tolist(), strict=True))
    axis, reference = words.axis_and_reference(timeline, folds.time, write_time)
    return History(
        axis, periods, effects, values, has_decisions, reference, stability, by_chance, beginnings
    )


def _in_terms_of(domain: Domain, later: Table) -> Table:
    """Return the second table with the first's columns. New categories follow the known ones."""
    matched = match(later, Domain(domain.attributes, domain.class_vars), domain).table
    attributes = []
    for variable in domain.attributes:
        if variable.is_discrete and variable in matched.domain:
            own = matched.domain[variable]
            is_wider = own.values[: len(variable.values)] == variable.values
            attributes.append(own if is_wider else variable)
        else:
            attributes.append(variable)
    return matched.transform(Domain(attributes, domain.class_vars))


def _with_joint_roles(system: DecisionSystem, folds: Folds, later: Table) -> DecisionSystem:
    """Add the groups and the times of both tables to the rows of both."""
    tables = folds.data, later
    if folds.groups:
        for table in tables:
            role_column(table, folds.groups, "group")  # refuses a table without it
        names = np.concatenate([group_names(table, folds.groups) for table in tables])
        alone = len(names) + np.arange(len(names))
        groups = np.where(names == "", alone, pd.factorize(names)[0])
        system = replace(system, groups=renumbered(groups[system.row_ids]))
    if folds.time:
        times = np.concatenate([times_in(table, folds.time) for table in tables])
        system = replace(system, times=times[system.row_ids])
    return system
