"""Reads numbers in SQL as `Recode` reads them."""

from ...core.data.numerals import COMMA, NO_CENTS, POINT, UNDETECTED, is_currency
from ...preparation.recode import Recode
from ...preparation.spelling import unit_key
from .dialects import Dialect, case, number

_SPACES = " \xa0\u202f"
#: By the decimal sign, what else may stand between groups of digits.
_GAPS = {POINT: ",'’", COMMA: ".'"}
#: What may stand around the digits. The minus comes first, where a pattern takes it as it is.
_SIGNS = "-−()/"
_LIMITS = "<>≤≥="


def read_numbers(recode: Recode, dialect: Dialect) -> str:
    name = recode.variable.name
    if recode.variable.is_continuous:
        return dialect.number_in(name)
    is_text = dialect.fill(dialect.is_text, x=dialect.column(name))
    return case([(is_text, _spelt_number(recode, dialect))], dialect.number_in(name))


def _spelt_number(recode: Recode, dialect: Dialect) -> str:
    """Read a text such as `(1,200.50)`, `5.300,25 €`, `170 cm` or `<0.5`."""
    text = f"LOWER({dialect.text_in(recode.variable.name)})"
    value = f"{_size(recode, text, dialect)} * {_factor(recode, text, dialect)}"
    zeros = _zeros_without_digits(recode)
    if not zeros:
        return value
    without_spaces = dialect.replaced(text, dict.fromkeys(_SPACES, ""))
    return case([(dialect.is_in(without_spaces, zeros), "0")], value)


def _size(recode: Recode, text: str, dialect: Dialect) -> str:
    """Signs are trimmed in one call, since SQLite parses only some twenty nested ones."""
    removed = [*_SPACES, *_spellings_of_unit(recode.units), *_GAPS[recode.spelling]]
    replacements = dict.fromkeys(removed, "")
    if recode.spelling == COMMA:
        replacements[COMMA] = POINT
    signs = dialect.string(_SIGNS + _LIMITS if recode.limits else _SIGNS)
    digits = dialect.fill(dialect.stripped, x=dialect.replaced(text, replacements), signs=signs)
    return dialect.fill(dialect.number, x=digits)


def _factor(recode: Recode, text: str, dialect: Dialect) -> str:
    """Return the sign. A number beyond a limit also lies half of the limit's size further on."""
    other_dashes = dict.fromkeys([*NO_CENTS, "e-"], "")
    signed = dialect.replaced(text, other_dashes | {"(": "-", "−": "-"})
    is_negative = dialect.is_like(signed, "%-%")

    def by_sign(if_negative: float, otherwise: float) -> str:
        return case([(is_negative, number(if_negative))], number(otherwise))

    if not recode.limits:
        return by_sign(-1, 1)
    first = dialect.standard("SUBSTRING(x, 1, 1)", x=text)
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
