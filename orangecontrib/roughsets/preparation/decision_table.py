"""From a table as people bring it to a decision table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from Orange.data import Domain, Table, Variable
from Orange.data.util import get_unique_names
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.transformation import Identity

from ..core.data.system import MAX_CLASSES, dense, require_class_count, require_rows
from ..core.options import checks
from ..core.options.checks import listing
from ..results.health import NOT_CUT
from ..storage import recipe
from ..storage.recipe import Recipe
from .choices import (
    CATEGORICAL,
    CONDITION,
    COST,
    DECISION,
    GAIN,
    GROUP,
    HIGH,
    IGNORED,
    NUMERIC,
    PROTECTED,
    TIME,
    Choices,
    by_column,
    in_recipe,
    merged_roles,
    one_each,
    roles_in_recipe,
)
from .columns import Column, survey
from .guesses.guess import Wording, for_scripts, for_widgets
from .guesses.made import MADE
from .guesses.plan import ColumnPlan
from .guesses.steps import KEY_GUESSES, SPECIAL, TICK_ALL, misreading, plan_of, step_names
from .made.base import Made, namesake
from .order import PREFERENCE
from .recode import as_categories, as_numbers, categories_of, without_byte_order_mark
from .spelling import texts_given
from .tables import SPECIAL_CODES, as_metas, require_table, rows_without_decision, system_of, warn
from .ticks import question_of, with_answers

#: Values that mean a missing cell, or just one.
Marks = Iterable[str | float] | str | float


def inherited(choices: Choices, upstream: Recipe) -> Choices:
    """Return the choices, with the roles and directions that the table already carries."""
    directions = dict.fromkeys(upstream.gain, GAIN) | dict.fromkeys(upstream.cost, COST)
    return replace(
        choices,
        roles=merged_roles(roles_in_recipe(upstream), choices.roles),
        directions={**directions, **choices.directions},
    )


def carry_out(data: Table, plan: ColumnPlan, upstream: Recipe) -> Table:
    """Return the decision table. Columns that take no part become metas."""
    require_rows(len(data))
    if plan.refusal:
        raise ValueError(plan.refusal)
    _require_good_class(plan)
    try:
        conditions = [_condition(column, plan) for column in plan.having(CONDITION)]
        decisions = [_with_good_end(_decision(column, plan), plan) for column in plan.decisions]
        metas = [_carried(column, plan) for column in plan.having(IGNORED, GROUP, TIME, PROTECTED)]
        conditions += plan.made.variables([*conditions, *decisions, *metas])
        table = data.transform(Domain(conditions, decisions, metas))
        _require_usable(table)
        if plan.choices.decision_bins and plan.decision and plan.is_numeric(plan.decision):
            table = in_ranges(table, plan.choices.decision_bins)
    except ValueError as error:  # a wrong guess or a misread file may be the real cause
        on_decision = [guess.text for guess in plan.guesses if guess.step == "decision"]
        doubts = [guess.text for guess in plan.guesses if not guess.did]
        raise ValueError(" ".join([*on_decision, str(error), *doubts])) from None
    return _with_recipe(table, plan, upstream)


def _require_good_class(plan: ColumnPlan) -> None:
    good, decision = plan.choices.good, plan.decision
    if good is None:
        return
    if decision is None:
        raise ValueError("A good class needs exactly one decision. Choose one, or name no class.")
    allowed = (HIGH,) if plan.is_numeric(decision) else plan.values(decision)
    if good not in allowed:
        raise ValueError(
            f"'{good}' cannot be the good end of '{decision.name}'. Choose from {listing(allowed)}."
        )


def _require_usable(table: Table) -> None:
    decisions = table.domain.class_vars
    if not decisions and len(table.domain.attributes) < 2:
        raise ValueError("Without a decision, a table needs two conditions or more. Add some.")
    for decision in decisions:
        try:
            system_of(with_decision(table, decision.name), numbers=True)
        except ValueError as error:
            if len(decisions) == 1:
                raise
            raise ValueError(f"For '{decision.name}': {error}") from None


def _with_recipe(table: Table, plan: ColumnPlan, upstream: Recipe) -> Table:
    made = in_recipe(upstream, plan.roles)
    time = made.time
    was_guessed = upstream.time_guessed and upstream.time == time
    made = replace(
        made,
        time_guessed=time is not None and (was_guessed or time not in plan.choices.roles),
        known_before=tuple(dict.fromkeys((*upstream.known_before, *plan.choices.known_before))),
        gain=tuple(name for name, way in plan.directions.items() if way == GAIN),
        cost=tuple(name for name, way in plan.directions.items() if way == COST),
    )
    return table if made == upstream else recipe.attach(table, made)


def _converted(column: Column, plan: ColumnPlan) -> Variable:
    variable = column.variable
    marks = plan.marks(column)
    if column.is_made and isinstance(variable.compute_value, Made):
        return variable
    if not plan.is_numeric(column):
        if question_of(variable):  # its yes and no are ours, and no mark is among them
            return as_categories(variable, plan.values(column), (), False)
        return as_categories(variable, plan.values(column), marks, plan.choices.merge_case)
    obstacles = list(column.texts) if len(column.spellings) > 1 else column.obstacles(marks)
    if obstacles:
        raise ValueError(
            f"'{column.name}' has values that are not numbers ({listing(obstacles, 3)}). "
            "Make it categorical, or say which values mean a missing cell."
        )
    return as_numbers(variable, column.texts, column.spelling, marks)


def _condition(column: Column, plan: ColumnPlan) -> Variable:
    variable = _converted(column, plan)
    codes = ";".join(plan.special_codes.get(column.name, ()))
    if codes:
        return _annotated(variable, {**variable.attributes, SPECIAL_CODES: codes})
    if SPECIAL_CODES in variable.attributes and SPECIAL in plan.choices.no_guess:
        others = {key: value for key, value in variable.attributes.items() if key != SPECIAL_CODES}
        return _annotated(variable, others)
    return variable


def _with_good_end(decision: Variable, plan: ColumnPlan) -> Variable:
    """Note that the decision rises toward its good end, so that nobody downstream asks again."""
    if not plan.knows_good_class or not plan.is_ordered(plan.decisions[0]):
        return decision
    if decision.is_continuous and not plan.choices.good:  # numbers are never turned round
        return decision
    return _annotated(decision, {**decision.attributes, PREFERENCE: GAIN})


def _annotated(variable: Variable, attributes: dict[str, object]) -> Variable:
    """Return an equal variable with other attributes, since the table upstream shares this one."""
    copy = variable.copy(compute_value=variable.compute_value)
    copy.attributes = attributes
    return copy


def _decision(column: Column, plan: ColumnPlan) -> Variable:
    """Orange compares models by their target, so it stays equal to its source where it can."""
    variable = column.variable
    if not plan.is_numeric(column):
        require_class_count(column.distinct)
        values = plan.values(column)
        if variable.is_discrete and set(values) == set(variable.values):
            return variable if values == variable.values else variable.copy(values=values)
    converted = _converted(column, plan)
    if variable.is_continuous and converted.is_continuous and converted is not variable:
        cells, _ = converted.compute_value.convert(variable, column.cells)
        return variable if np.array_equal(cells, column.cells, equal_nan=True) else converted
    return converted


def _carried(column: Column, plan: ColumnPlan) -> Variable:
    role = plan.roles[column.name]
    if role == TIME and not plan.is_numeric(column):
        raise ValueError(
            f"The Time '{column.name}' holds neither dates nor numbers. Choose another column, or "
            "write its dates as 2024-12-31."
        )
    if role == IGNORED:
        return column.variable
    if plan.is_numeric(column):
        return _converted(column, plan)
    marks = plan.marks(column)
    if role == PROTECTED or marks or plan.choices.merge_case:
        values = categories_of(column.variable, column.cells, marks, plan.choices.merge_case)
        return as_categories(column.variable, values, marks, plan.choices.merge_case)
    return column.variable


def with_decision(data: Table, name: str) -> Table:
    """Return the table with one of its decisions. The others become metas."""
    return as_metas(data, [v for v in data.domain.class_vars if v.name != name])


def standing_in(data: Table) -> Table:
    """Return the table with a copy of each condition as a decision.

    The columns that predict those best stand in for the rest.
    """
    domain = data.domain
    varied = [
        column.variable
        for column in survey(data.transform(Domain(domain.attributes)))
        if column.distinct > 1 and len(column.texts) <= MAX_CLASSES
    ]
    if len(varied) < 2:
        raise ValueError("Fewer than two columns vary, so none can stand in for another.")
    names = get_unique_names(domain, [f"{variable.name} (itself)" for variable in varied])
    copies = [v.copy(Identity(v), name=name) for v, name in zip(varied, names, strict=True)]
    return data.transform(Domain(domain.attributes, copies, (*domain.metas, *domain.class_vars)))


def in_ranges(data: Table, bins: int) -> Table:
    """Cut a numeric decision into ranges with about equally many rows. The number stays a meta."""
    require_table(data)
    bins = _bins(bins)
    domain = data.domain
    if not domain.has_continuous_class:
        raise ValueError("Only a numeric decision can be cut. Choose one in Decision Table.")
    variable = domain.class_var
    cells = dense(data.Y).ravel()
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    if len(values) < 2 or np.isinf(values).any():
        raise ValueError(
            f"The decision '{variable.name}' has infinite values, or fewer than two. Mend it, or "
            "choose another column."
        )
    rows = counts.cumsum()
    wanted = np.arange(1, bins) * counts.sum() / bins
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
    data: Table, choices: Choices, wording: Wording = for_widgets
) -> tuple[Table, list[str]]:
    """Return the decision table and what to tell the user. Names need not match in case."""
    require_table(data)
    if choices.decision_bins is not None:
        _bins(choices.decision_bins)
        if choices.no_decision or list(choices.roles.values()).count(DECISION) > 1:
            raise ValueError("decision_bins cuts one decision. Name one, or leave it out.")
    data = without_byte_order_mark(data)
    if TICK_ALL not in choices.no_guess:
        data = with_answers(data)
    columns = survey(data)
    named = [*choices.roles, *choices.kinds, *choices.missing_in, *choices.known_before]
    names = _as_spelt(named, data.domain, columns)
    roles = one_each((names[name], role) for name, role in choices.roles.items())
    kinds = {names[name]: kind for name, kind in choices.kinds.items()}
    questions = {question_of(variable) for variable in data.domain.attributes}
    for variable in data.domain.metas:  # whoever gives text a kind wants it used
        if variable.name in kinds and (variable.is_string or variable.name in questions):
            roles.setdefault(variable.name, CONDITION)
    upstream = recipe.read(data)[0]
    missing_in = {names[name]: marks for name, marks in choices.missing_in.items()}
    known = tuple(names[name] for name in choices.known_before)
    choices = replace(choices, roles=roles, kinds=kinds, missing_in=missing_in, known_before=known)
    plan = plan_of(data.domain, columns, inherited(choices, upstream))
    answers = [guess for guess in plan.guesses if guess.step == "good_class" and guess.offer]
    if plan.refusal and answers:
        raise ValueError(" ".join([plan.refusal, *map(wording, answers)]))
    table = carry_out(data, plan, upstream)
    notes = list(map(wording, plan.guesses))
    if choices.decision_bins and not (plan.decision and plan.is_numeric(plan.decision)):
        notes.append(NOT_CUT)
    return table, [*notes, *undecided(table)]


def undecided(table: Table) -> list[str]:
    """Return a sentence about the rows that lack the table's one decision, if there are any."""
    return rows_without_decision(table) if len(table.domain.class_vars) == 1 else []


def _as_spelt(names: list[str], domain: Domain, columns: list[Column]) -> dict[str, str]:
    found = {name: variable.name for name in names if (variable := namesake(domain, name))}
    if unknown := [name for name in dict.fromkeys(names) if name not in found]:
        cause = misreading(domain, columns) or f"It has {listing((v.name for v in domain), 12)}."
        raise ValueError(f"The table has no column {listing(unknown)}. {cause}")
    return found


def guessed(data: Table) -> tuple[Table, list[str]]:
    """Return the decision table by the guesses alone, and what to tell the user."""
    return prepare(data, Choices())


def decision_table(
    data: Table,
    *,
    decision: str | Iterable[str] | None = None,
    ignore: Iterable[str] | None = None,
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    groups: str | None = None,
    time: str | None = None,
    protected: Iterable[str] = (),
    known_before: Iterable[str] = (),
    missing: Marks | Mapping[str, Marks] = (),
    good: str | None = None,
    made: bool = True,
    no_guess: str | Iterable[str] = (),
    keep_sentinels: bool = False,
    merge_case: bool = False,
    decision_bins: int | None = None,
) -> Table:
    """Return the table with its roles settled. Every guess is a `RoughSetWarning`.

    decision: a column, several, or () for none. By default the targets, or else the last column.
    ignore: columns to carry along as metas. By default, those that look like identifiers.
    categorical: numeric columns whose numbers are codes, and text columns to use as conditions.
    numeric: columns to take as numbers. A decision with few values otherwise becomes classes.
    groups: the column whose rows, such as a patient's visits, are held out together. By default
        a key whose rows are alike in the other columns, unless `ignore` is given.
    time: the column by which the later rows are held out. By default the date on which cases arose.
    protected: columns that no model may use, and that `audit` looks at.
    known_before: columns that are recorded before the decision, and so are no leaks.
    missing: values that mean a missing cell, such as "*"; or by column, as in {"age": 999}.
    good: the class that "more is better" points to, or "high" for a number.
    made: make columns from dates, and let the words of texts take part.
    no_guess: guesses to switch off, such as "time". Each warning gives its name.
    keep_sentinels: take far, repeated values such as -999 as amounts, and not as special codes.
    merge_case: take values that differ only in letter case as one.
    decision_bins: cut a numeric decision into this many ranges with about equally many rows.

    >>> from Orange.data import Table
    >>> len(decision_table(Table("housing"), decision_bins=3).domain.class_var.values)
    3
    """
    roles = {
        DECISION: checks.names("decision", () if decision is None else decision),
        IGNORED: checks.names("ignore", ignore or ()),
        GROUP: (checks.name("groups", groups),),
        TIME: (checks.name("time", time),),
        PROTECTED: checks.names("protected", protected),
    }
    kinds = {
        CATEGORICAL: checks.names("categorical", categorical),
        NUMERIC: checks.names("numeric", numeric),
    }
    unwanted = step_names(no_guess) + (() if ignore is None else KEY_GUESSES)
    unwanted += () if checks.flag("made", made) else (MADE,)
    unwanted += (SPECIAL,) if checks.flag("keep_sentinels", keep_sentinels) else ()
    missing_in = missing if isinstance(missing, Mapping) else {}
    choices = Choices(
        roles=by_column(roles),
        kinds=by_column(kinds, "kind"),
        known_before=checks.names("known_before", known_before),
        missing=() if isinstance(missing, Mapping) else texts_given(missing),
        missing_in={name: texts_given(marks) for name, marks in missing_in.items()},
        good=None if good is None else str(good),
        merge_case=checks.flag("merge_case", merge_case),
        decision_bins=decision_bins,
        no_guess=unwanted,
        no_decision=decision is not None and not roles[DECISION],
    )
    table, notes = prepare(data, choices, for_scripts)
    warn(notes)
    return table
