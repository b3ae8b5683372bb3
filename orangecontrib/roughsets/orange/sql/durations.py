"""Reads lengths of time in SQL as `Recode` reads them, as minutes."""

from sqlglot import exp

from ...preparation.durations import PARTS
from ...preparation.recode import Recode
from .dialects import Dialect, Sql, all_of, case, double, first_known, number, written

_AMOUNT = "[0-9]+(?:[.][0-9]+)?"
_IN_WORDS = "^-?" + "".join(f"(?:{_AMOUNT} ?(?:{unit}),? ?)?" for unit in PARTS) + "$"
_AS_CLOCK = "^-?[0-9]+:[0-5][0-9](?::[0-5][0-9])?$"


def read_durations(recode: Recode, dialect: Dialect) -> Sql:
    template = dialect.found
    if template is None:
        raise ValueError(
            f"The model uses '{recode.variable.name}', whose lengths of time, such as 2h 50m, "
            f"{dialect.title} cannot read. Write them as a number of minutes, and fit the model "
            "again."
        )
    text = exp.Lower(this=dialect.fill(dialect.text, x=dialect.column(recode.variable.name)))

    def found(whole: Sql, pattern: str) -> Sql:
        return dialect.fill(template, x=whole, pattern=dialect.string(pattern))

    def matches(pattern: str) -> Sql:
        return found(text, pattern).is_(exp.null()).not_()

    def amount(around: str, inside: str) -> Sql:
        digits = found(found(text, around), inside)
        return first_known(dialect.fill(dialect.number, x=digits), number(0))

    # A unit's first letter tells it from the others.
    parts = [amount(f"{_AMOUNT} ?{unit[0]}", _AMOUNT) * double(n) for unit, n in PARTS.items()]
    by_words = written(" + ".join(map(dialect.write, parts)))
    by_clock = dialect.fill(
        "60 * hours + minutes + seconds / 60",
        hours=amount("[0-9]+:", "[0-9]+"),
        minutes=amount(":[0-9]+", "[0-9]+"),
        seconds=amount(":[0-9]+:[0-9]+", "[0-9]+$"),
    )
    is_in_words = all_of([matches(_IN_WORDS), matches("[0-9]")])
    size = case([(matches(_AS_CLOCK), by_clock), (is_in_words, by_words)])
    return size * case([(dialect.is_like(text, "-%"), number(-1))], number(1))
