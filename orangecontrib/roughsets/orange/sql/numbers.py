"""Reads numbers in SQL as `Recode` reads them."""

from typing import cast

from sqlglot import exp

from ...core.data.numerals import COMMA, NO_CENTS, POINT, UNDETECTED, is_currency
from ...preparation.recode import Recode
from ...preparation.spelling import unit_key
from .dialects import Dialect, Sql, case, number

_SPACES = " \xa0\u202f"
#: By the decimal sign, what else may stand between groups of digits.
_GAPS = {POINT: ",'’", COMMA: ".'"}
#: What may stand around the digits. The minus comes first, where a pattern takes it as it is.
_SIGNS = "-−()/"
_LIMITS = "<>≤≥="


def read_numbers(recode: Recode, dialect: Dialect) -> Sql:
    cell = dialect.column(recode.variable.name)
    plain = dialect.fill(dialect.number, x=cell)
    if recode.variable.is_continuous:
        return plain
    is_text = dialect.fill(dialect.is_text, x=cell)
    return case([(is_text, _spelt_number(recode, cell, dialect))], plain)


def _spelt_number(recode: Recode, cell: Sql, dialect: Dialect) -> Sql:
    """Read a text such as `(1,200.50)`, `5.300,25 €`, `170 cm` or `<0.5`."""
    text = exp.Lower(this=dialect.fill(dialect.text, x=cell))
    size = _size(recode, text, dialect)
    value = cast(Sql, exp.Mul(this=size, expression=_factor(recode, text, dialect)))
    zeros = _zeros_without_digits(recode)
    if not zeros:
        return value
    without_spaces = dialect.replaced(text, dict.fromkeys(_SPACES, ""))
    return case([(dialect.is_in(without_spaces, zeros), number(0))], value)


def _size(recode: Recode, text: Sql, dialect: Dialect) -> Sql:
    """Signs are trimmed in one call, since SQLite parses only some twenty nested ones."""
    removed = [*_SPACES, *_spellings_of_unit(recode.units), *_GAPS[recode.spelling]]
    replacements = dict.fromkeys(removed, "")
    if recode.spelling == COMMA:
        replacements[COMMA] = POINT
    signs = dialect.string(_SIGNS + _LIMITS if recode.limits else _SIGNS)
    digits = dialect.fill(dialect.stripped, x=dialect.replaced(text, replacements), signs=signs)
    return dialect.fill(dialect.number, x=digits)


def _factor(recode: Recode, text: Sql, dialect: Dialect) -> Sql:
    """Return the sign. A number beyond a limit also lies half of the limit's size further on."""
    other_dashes = dict.fromkeys([*NO_CENTS, "e-"], "")
    signed = dialect.replaced(text, other_dashes | {"(": "-", "−": "-"})
    is_negative = dialect.is_like(signed, "%-%")

    def by_sign(if_negative: float, otherwise: float) -> Sql:
        return case([(is_negative, number(if_negative))], number(otherwise))

    if not recode.limits:
        return by_sign(-1, 1)
    first = exp.Substring(this=text.copy(), start=number(1), length=number(1))
    below = dialect.is_in(first, "<≤"), by_sign(-1.5, 0.5)
    above = dialect.is_in(first, ">≥"), by_sign(-0.5, 1.5)
    return case([below, above], by_sign(-1, 1))


def _zeros_without_digits(recode: Recode) -> list[str]:
    """Return texts such as `$-` and `<lod`, in small letters and without spaces."""
    currencies = _spellings_of_unit(tuple(filter(is_currency, recode.units)))
    zeros = [zero for unit in currencies for zero in (f"{unit}-", f"-{unit}")]
    return [*zeros, *UNDETECTED] if recode.limits else zeros


def _spellings_of_unit(units: tuple[str, ...]) -> list[str]:
    """Return them in small letters and without spaces, and `years` before `year`.

    Some databases leave capitals beyond ASCII as they are.
    """
    spellings = {form for unit in units for form in (unit.lower(), unit.encode().lower().decode())}
    spellings |= {unit_key(unit) for unit in units}
    spellings |= {f"{key}s" for key in map(unit_key, units) if key.isalpha() and len(key) > 3}
    spellings = {spelling.replace(" ", "") for spelling in spellings}
    return sorted(spellings, key=lambda unit: (-len(unit), unit))
