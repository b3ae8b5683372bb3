"""Rules on columns with special codes. Induction sees the amounts and the codes as two columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...data.special_codes import SpecialCodes, amounts, code_numbers
from ...data.system import DecisionSystem
from .rule import Condition, Rule


def with_codes_apart(system: DecisionSystem, has_order: bool) -> DecisionSystem:
    """Return the table without its codes, and with a further category for each coded column.

    Its values are the codes, and last "an amount". Under an order a code is just a missing cell.
    """
    special = system.special_codes
    if special and not has_order:
        return _widened(system, special)
    return replace(system, values=amounts(system.values, special), codes_by_name={})


def _widened(system: DecisionSystem, special: SpecialCodes) -> DecisionSystem:
    columns = []
    for column, codes in special.items():
        cells = system.values[:, column]
        numbers = code_numbers(cells, codes) % (len(codes) + 1)
        columns.append(np.where(np.isnan(cells), np.nan, numbers))
    return replace(
        system,
        values=np.column_stack([amounts(system.values, special), *columns]),
        levels=np.r_[system.levels, [len(codes) + 1 for codes in special.values()]],
        names=(*system.names, *(f"the code in {name}" for name in system.named(special))),
        codes_by_name={},
    )


def on_coded_columns(rules: Sequence[Rule], system: DecisionSystem) -> tuple[Rule, ...]:
    """Turn rules of the table `with_codes_apart` into rules on the table's own columns."""
    special = system.special_codes
    coded = dict(enumerate(special, len(system.names)))

    def own(condition: Condition) -> Condition:
        if condition.column in coded:
            column = coded[condition.column]
            return _on_codes(condition, column, special[column])
        return _on_amounts(condition, special.get(condition.column, ()))

    return tuple(replace(rule, conditions=tuple(map(own, rule.conditions))) for rule in rules)


def _on_codes(condition: Condition, column: int, codes: tuple[float, ...]) -> Condition:
    if condition.operator in ("missing", "known"):
        return Condition(column, condition.operator)
    *passes, is_any_amount = replace(condition, column=0).holds(
        np.arange(len(codes) + 1.0)[:, None]
    )
    listed = tuple(code for code, own in zip(codes, passes, strict=True) if own != is_any_amount)
    if not is_any_amount:
        return Condition(column, "in", members=listed)
    return Condition(column, "not in" if listed else "known", members=listed)


def _on_amounts(condition: Condition, codes: tuple[float, ...]) -> Condition:
    if not codes:
        return condition
    if condition.operator == "known":
        return Condition(condition.column, "not in", members=codes)
    if condition.operator == "missing":
        return replace(condition, members=codes)
    would_pass = replace(condition, column=0).holds(np.array(codes)[:, None])
    return replace(condition, members=tuple(np.array(codes)[would_pass].tolist()))
