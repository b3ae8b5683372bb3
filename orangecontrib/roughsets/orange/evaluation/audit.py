"""The audit of an Orange Table: what has changed, what leaks, and what stands in."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from ...core.audit.changes import Periods
from ...core.audit.periods import periods_of, scores_by_period
from ...core.audit.proxies import find_proxies, treatments
from ...core.data.system import DecisionSystem, dense
from ...core.evaluation.scores import Outcome, scores_for
from ...core.inference.dependence import renumbered
from ...core.inference.quick_fits import held_out, other_columns
from ...core.options import checks
from ...core.runtime.progress import Progress, Watch, part
from ...preparation.matching import match
from ...preparation.recode import texts_of
from ...preparation.roles import role_column, times_in
from ...preparation.tables import decision_of, require_table, system_of
from ...results.audit import Audit, History, Protection, effect_sentence, value_sentence
from ...results.legend import amount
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
    progress_callback: Progress | None = None,
) -> Audit:
    """Look for what could make a good score wrong or unfair.

    time: a column by which the rows are cut into periods, to see what has changed.
    groups: a column whose rows with one value belong together.
    protected: columns that no model may use. All three may be metas, and by default are those set
        in Decision Table.
    later: a second table to compare this one with, in place of periods. It may lack the decision.

    >>> from Orange.data import Table
    >>> print(audit(Table("titanic")))
    No column looks as if it were recorded after the decision.
    """
    require_table(data)
    carried = recipe.read(data)[0]
    names = checks.names("protected", protected) or carried.protected
    folds = Folds(recipe.attach(data, replace(carried, protected=names)), groups=groups, time=time)
    return audit_of(folds, later, progress=progress_callback)


def leaks_in(data: Table, progress: Progress | None = None) -> tuple[leaks.Leak, ...]:
    return leaks.leaks_in(data, None, progress)


def audit_of(
    folds: Folds,
    later: Table | None = None,
    outcome: Outcome | None = None,
    progress: Progress | None = None,
) -> Audit:
    """`outcome` is what a learner said in these folds, for the rates by a Protected value."""
    decision_of(folds.data.domain, numbers=True)
    variables = [role_column(folds.data, name, "protected") for name in folds.protected]
    score = scores_for(folds.system)[0]
    watch = Watch(progress)
    suspects = leaks.leaks_in(folds.data, progress=part(watch, 0, 0.2))
    watch(0.2)
    if later is None:
        history = _by_time(folds, score, watch)
    else:
        history = _against(folds, later, score, watch)
    watch(0.6)
    protections = {v.name: _protection(folds, v, score, outcome, watch) for v in variables}
    watch(1)
    return Audit(score, suspects, history, protections)


def _by_time(folds: Folds, score: str, watch: Watch) -> History | None:
    if folds.system.times is None:
        return None
    dated = np.flatnonzero(~np.isnan(folds.system.times))
    system = folds.system.subset(dated)
    periods, starts = periods_of(folds.system.times[dated])
    texts = [_written(folds.data.domain[folds.time], start) for start in starts]
    since = [f"from {folds.time} {text} on" for text in texts]
    scores = dict(zip(texts, scores_by_period(system, periods, score, watch), strict=True))
    compared = Periods(system, periods, watch)
    effects = {c.column: effect_sentence(c, since[c.since]) for c in compared.changed_effects()}
    return History(
        f"Periods, by the '{folds.time}' at which they start",
        scores,
        effects,
        _shifts(compared, system, folds.data.domain, since),
    )


def _against(folds: Folds, later: Table, score: str, watch: Watch) -> History:
    require_table(later)
    if not len(later):
        raise ValueError("The second table has no rows. Check the file or the filter for it.")
    second = _in_terms_of(folds.data.domain, later)
    domain = second.domain
    values = np.vstack([folds.system.values, dense(second.X)])
    periods = np.repeat([0, 1], [len(folds.data), len(second)])
    since = ["", "in the second table"]
    later_weights = later.W if later.has_weights() else np.ones(len(later))
    weights = np.r_[folds.system.weights, later_weights]

    def joined(decision: Variable, cells: np.ndarray) -> DecisionSystem:
        table = Table.from_numpy(Domain(domain.attributes, decision), values, cells, W=weights)
        return _with_joint_roles(system_of(table, numbers=True), folds, later)

    # Values are compared in rows without a decision too, so the period stands in for it.
    everyone = joined(DiscreteVariable(get_unique_names(domain, "table"), ("1", "2")), periods)
    shifts = _shifts(Periods(everyone, everyone.labels, watch), everyone, domain, since)
    both = joined(domain.class_var, np.r_[dense(folds.data.Y).ravel(), dense(second.Y).ravel()])
    periods = periods[both.row_ids]
    if not periods.any():
        return History("", {}, {}, shifts, has_decisions=False)
    scores = scores_by_period(both, periods, score, watch)
    changes = Periods(both, periods, watch).changed_effects()
    effects = {change.column: effect_sentence(change, since[1]) for change in changes}
    by_table = dict(zip(("first table", "second table"), scores, strict=True))
    return History("", by_table, effects, shifts)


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


def _shifts(
    compared: Periods, system: DecisionSystem, domain: Domain, since: list[str]
) -> dict[str, str]:
    sentences = {}
    for change in compared.changed_values():
        cells = system.values[:, system.names.index(change.column)]
        write = partial(_written, domain[change.column], spread=_spread(cells))
        sentences[change.column] = value_sentence(change, since[change.since], write)
    return sentences


def _spread(cells: np.ndarray) -> float:
    """Return the distance between the quartiles, or the whole range if those are equal."""
    least, low, high, greatest = np.nanquantile(cells, [0, 0.25, 0.75, 1])
    return float(high - low or greatest - least)


def _written(variable: Variable, value: float, spread: float = 0) -> str:
    """A number gets two digits of the `spread` that it is compared within, or else all."""
    if variable.is_discrete or variable.is_time:
        return str(variable.str_val(value))
    return amount(value, spread) if spread else f"{value:.12g}"


def _protection(
    folds: Folds, variable: Variable, score: str, outcome: Outcome | None, watch: Watch
) -> Protection:
    system = folds.system
    texts, values = _values_of(variable, folds.data.get_column(variable))
    proxies = find_proxies(system, values, watch)
    evaluator = folds.evaluator()
    with_all = held_out(system, other_columns(system, ()), folds.splits, watch)
    without = with_all
    if proxies.alone:
        others = other_columns(system, system.columns(proxies.alone))
        without = held_out(system, others, folds.splits, watch)
    target = int(system.class_weights.argmin())
    by_value = treatments(system, folds.splits, outcome or with_all, values, score, target)
    return Protection(
        column=variable.name,
        proxies=proxies,
        score=score,
        with_all=evaluator.read(with_all)[score].value,
        without=evaluator.read(without)[score].value,
        margin=evaluator.difference(with_all, without, score)[1],
        target=system.classes[target] if system.classes else None,
        by_value={texts[v] if v >= 0 else MISSING: found for v, found in by_value.items()},
    )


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
