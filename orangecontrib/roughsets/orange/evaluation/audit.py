"""The audit of an Orange Table: what has changed, what leaks, and what stands in."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from ...core.audit.changes import Changes, EffectChange, ValueChange
from ...core.audit.periods import PeriodScore, scores_by_period
from ...core.audit.proxies import find_proxies, treatments
from ...core.audit.timeline import UNITS, Partition, Timeline, timeline_of, two_tables
from ...core.data.system import DecisionSystem, dense
from ...core.data.target import decision_in
from ...core.evaluation.scores import Outcome, scores_for
from ...core.inference.dependence import renumbered
from ...core.inference.quick_fits import held_out, other_columns
from ...core.options import checks
from ...core.runtime.progress import Progress, Watch, part
from ...preparation.matching import match
from ...preparation.recode import texts_of
from ...preparation.roles import role_column, times_in
from ...preparation.tables import decision_of, require_table, system_of
from ...results.audit import (
    Audit,
    History,
    Protection,
    calendar_name,
    effect_sentence,
    value_sentence,
)
from ...results.legend import Legend, amount
from ...storage import recipe
from .. import leaks
from .folds import Folds

#: A Protected number with more values is cut into its quartiles. Of more categories, the rarest
#: are taken together.
MOST_VALUES = 8
MISSING = "(missing)"
OTHERS = "(all others)"


def audit(
    data: Table,
    time: str | None = None,
    groups: str | None = None,
    protected: Iterable[str] = (),
    *,
    later: Table | None = None,
    period: str | None = None,
    progress_callback: Progress | None = None,
) -> Audit:
    """Look for what could make a good score wrong or unfair.

    time: a column by which the rows are cut into periods, to see what has changed.
    groups: a column whose rows with one value belong together.
    protected: columns that no model may use. All three may be metas, and by default are those set
        in Decision Table.
    later: a second table to compare this one with, in place of periods. It may lack the decision.
    period: "month", "quarter" or "year", if the time is a date. By default, the shortest that has
        enough rows.

    >>> from Orange.data import Table
    >>> print(audit(Table("titanic")))
    No column looks as if it were recorded after the decision.
    """
    require_table(data)
    carried = recipe.read(data)[0]
    names = checks.names("protected", protected) or carried.protected
    folds = Folds(recipe.attach(data, replace(carried, protected=names)), groups=groups, time=time)
    period = None if period is None else checks.choice("period", period, UNITS)
    return audit_of(folds, later, period=period, progress=progress_callback)


def leaks_in(data: Table, progress: Progress | None = None) -> tuple[leaks.Leak, ...]:
    return leaks.leaks_in(data, None, progress)


def audit_of(
    folds: Folds,
    later: Table | None = None,
    outcome: Outcome | None = None,
    period: str | None = None,
    progress: Progress | None = None,
) -> Audit:
    """`outcome` is what a learner predicted in these folds, for the rates by a Protected value."""
    decision_of(folds.data.domain, numbers=True)
    watch = Watch(progress)
    suspects = leaks.leaks_in(folds.data, progress=part(watch, 0, 0.2))
    watch(0.2)
    if later is None:
        history = _by_time(folds, period, watch)
    else:
        history = _against(folds, later, period, watch)
    watch(0.6)
    protections = {one.column: one for one in protections_of(folds, outcome, progress=watch)}
    watch(1)
    system = folds.system
    named = _outcome_name(folds, _rarest(system))
    return Audit(scores_for(system)[0], suspects, history, protections, named, bool(system.classes))


def _rarest(system: DecisionSystem) -> int:
    """Return the output whose rates are given: the rarest class, or the number."""
    return int(decision_in(system)[0].guess.argmin())


def _outcome_name(folds: Folds, output: int) -> str:
    classes = folds.system.classes
    return Legend(folds.data.domain.class_var.name).outcome(classes, output if classes else None)


def _by_time(folds: Folds, unit: str | None, watch: Watch) -> History | None:
    times = folds.system.times
    if times is None or np.isnan(times).all():
        return None
    dated = np.flatnonzero(~np.isnan(times))
    system = folds.system.subset(dated)
    timeline = timeline_of(times[dated], _holds_dates(folds), unit)
    return _history(folds, system, timeline, system, np.arange(len(dated)), watch)


def _holds_dates(folds: Folds) -> bool:
    variable = folds.data.domain[folds.time] if folds.time else None
    return bool(variable is not None and variable.is_time and variable.have_date)


def _against(folds: Folds, later: Table, unit: str | None, watch: Watch) -> History:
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
    domain: Domain | None = None,
) -> History:
    """`decided` has the rows of `everyone` whose decision is known. `domain` has all categories."""
    domain = domain or folds.data.domain
    time = folds.data.domain[folds.time] if folds.time else None
    shown = _names(timeline.shown, time)
    beginnings: dict[str, tuple[str, ...]] = {}

    def since(change: EffectChange | ValueChange, own: Timeline) -> str:
        first_row = (own.steps.periods == change.since).argmax()
        period = _names(own.shown, time)[own.shown.periods[first_row]]
        beginnings[period] = tuple(dict.fromkeys((*beginnings.get(period, ()), change.column)))
        if np.isnan(own.steps.starts[0]) and change.since == 1:
            return "in the second table"
        step = _names(own.steps, time)[change.since]
        return f"from {step} on" if own.steps.unit else f"from {folds.time} {step} on"

    changes = Changes(everyone, timeline, watch)
    values = {}
    for shift in changes.changed_values():
        cells = everyone.values[:, everyone.names.index(shift.column)]
        write = partial(_written, domain[shift.column], spread=_spread(cells))
        values[shift.column] = value_sentence(shift, since(shift, timeline), write)
    sizes = np.bincount(timeline.shown.periods).tolist()
    periods = {name: PeriodScore(size) for name, size in zip(shown, sizes, strict=True)}

    known = timeline[decided_rows]
    has_decisions = len(known.compared.starts) > 1 or len(timeline.compared.starts) == 1
    effects = {}
    if has_decisions:
        score = scores_for(folds.system)[0]
        classes = folds.system.classes
        target = decided.label(classes[_rarest(folds.system)]) if classes else 0
        scores = scores_by_period(decided, known.shown.periods, score, target, watch)
        periods |= zip(_names(known.shown, time), scores, strict=True)
        for change in Changes(decided, known, watch).changed_effects():
            effects[change.column] = effect_sentence(change, since(change, known))

    stability = {
        period: dict(zip(everyone.names, indices, strict=True))
        for period, indices in zip(shown, changes.stability().tolist(), strict=True)
    }
    compared = _names(timeline.compared, time)
    reference = f"the rows before {compared[1]}" if len(compared) > 1 else "all rows"
    axis = f"'{folds.time}' at which a period starts"
    if np.isnan(timeline.compared.starts[0]):
        reference = "the first table"
        axis = ""
    if timeline.shown.unit:
        axis = f"{timeline.shown.unit.capitalize()} of '{folds.time}'"
    return History(axis, periods, effects, values, has_decisions, reference, stability, beginnings)


def _names(partition: Partition, time: Variable | None) -> list[str]:
    names = []
    for place, start in enumerate(partition.starts.tolist()):
        if np.isnan(start):
            names.append("second table" if place else "first table")
        elif partition.unit:
            names.append(calendar_name(int(start), partition.unit))
        else:
            names.append(_written(time, start))
    return names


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
        groups = _joint_groups(tables, folds.groups)[system.row_ids]
        system = replace(system, groups=renumbered(groups))
    if folds.time:
        times = np.concatenate([times_in(table, folds.time) for table in tables])
        system = replace(system, times=times[system.row_ids])
    return system


def _joint_groups(tables: Iterable[Table], name: str) -> np.ndarray:
    """Number the groups of several tables by their texts. A row without one is on its own."""
    keys: list[str | int] = []
    for table in tables:
        texts, codes = texts_of(role_column(table, name, "group"), table.get_column(name))
        first = len(keys)
        keys += [texts[code] if code >= 0 else first + row for row, code in enumerate(codes)]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return np.array([numbers[key] for key in keys])


def _spread(cells: np.ndarray) -> float:
    """Return the distance between the quartiles, or the whole range if those are equal."""
    least, low, high, greatest = np.nanquantile(cells, [0, 0.25, 0.75, 1])
    return float(high - low or greatest - least)


def _written(variable: Variable, value: float, spread: float = 0) -> str:
    """A number gets two digits of the `spread` that it is compared within, or else all."""
    if variable.is_discrete or variable.is_time:
        return str(variable.str_val(value))
    return amount(value, spread) if spread else f"{value:.12g}"


def protections_of(
    folds: Folds,
    outcome: Outcome | None = None,
    target: str | None = None,
    progress: Progress | None = None,
) -> list[Protection]:
    """Return, for each Protected column, its proxies and how its values are treated.

    outcome: a model's answers in these folds. By default, those of an additive model.
    target: the class whose rates are compared. By default, the rarest.
    """
    if not folds.protected:
        return []
    system = folds.system
    watch = Watch(progress)
    evaluator = folds.evaluator()
    score = scores_for(system)[0]
    output = _rarest(system) if target is None else system.label(target)
    with_all = held_out(system, other_columns(system, ()), folds.splits, watch)
    found = []
    for name in folds.protected:
        variable = role_column(folds.data, name, "protected")
        texts, values = _values_of(variable, folds.data.get_column(variable))
        proxies = find_proxies(system, values, watch)
        without = with_all
        if proxies.alone:
            others = other_columns(system, system.columns(proxies.alone))
            without = held_out(system, others, folds.splits, watch)
        by_value = treatments(system, folds.splits, outcome or with_all, values, score, output)
        protection = Protection(
            column=name,
            proxies=proxies,
            score=score,
            with_all=evaluator.read(with_all)[score].value,
            without=evaluator.read(without)[score].value,
            margin=evaluator.difference(with_all, without, score)[1],
            target=system.classes[output] if system.classes else None,
            by_value={texts[v] if v >= 0 else MISSING: own for v, own in by_value.items()},
            outcome=_outcome_name(folds, output),
        )
        found.append(protection)
    return found


def _values_of(variable: Variable, cells: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return the names of a Protected column's values or ranges, and each row's; -1 if missing."""
    texts, codes = texts_of(variable, cells)
    counts = np.bincount(codes[codes >= 0], minlength=len(texts))
    if np.count_nonzero(counts) <= MOST_VALUES:
        return list(texts), codes
    if variable.is_continuous:
        numbers = cells.astype(float)
        cuts = np.unique(np.nanquantile(numbers, [0.25, 0.5, 0.75], method="lower"))
        narrowest = np.diff(cuts).min(initial=_spread(numbers))
        bounds = [_written(variable, cut, narrowest) for cut in cuts]
        middle = [f"over {low}, up to {high}" for low, high in pairwise(bounds)]
        names = [f"up to {bounds[0]}", *middle, f"over {bounds[-1]}"]
        return names, np.where(codes < 0, -1, cuts.searchsorted(numbers))
    commonest = np.argsort(-counts, kind="stable")
    places = commonest.argsort().clip(max=MOST_VALUES - 1)
    names = [*(texts[code] for code in commonest[: MOST_VALUES - 1]), OTHERS]
    return names, np.where(codes < 0, -1, places[codes])
