"""A text's length, and whether it has a word, as `words_of` finds it.

Every database has patterns with classes of characters, though SQLite and SQL Server have no regular
expressions. A letter is the class of its two cases, since SQLite's LOWER knows only ASCII.
"""

from sqlglot import exp

from ...core.words.vocabulary import LONGEST_GAP, SEPARATORS, WHOLE, is_unspaced
from ...preparation.spelling import BLANKS
from .dialects import Dialect, Sql, any_of, case, number

#: The separators that no class can name in every database. They are replaced by spaces.
_BREAKS = "\t\n\r[]"
#: A hyphen is itself only at the start of a class.
_PRINTED = "- " + "".join(sign for sign in SEPARATORS if sign not in f"-{_BREAKS}")
#: The operator, and the pattern for any characters, of the dialects without regular expressions.
_WILDCARDS = {"sqlite": ("GLOB", "*"), "sqlserver": ("LIKE", "%")}


def read_length(name: str, dialect: Dialect) -> Sql:
    text = _text(name, dialect)
    return _unless_blank(text, exp.Length(this=text.copy()), dialect)


def read_mention(name: str, word: str, dialect: Dialect) -> Sql:
    text = _text(name, dialect)
    if word.startswith(WHOLE):
        found = _matches(text, _letters(word.removeprefix(WHOLE)), dialect, is_whole=True)
    elif is_unspaced(word):
        found = _matches(text, _letters(word), dialect)
    else:
        padded = exp.paren(
            dialect.joined(" ", dialect.replaced(text, dict.fromkeys(_BREAKS, " ")), " ")
        )
        gap = f"[{_PRINTED}]"
        runs = list(map(_letters, word.split(" ")))
        patterns = {gap + (gap * width).join(runs) + gap for width in range(1, LONGEST_GAP + 1)}
        found = any_of([_matches(padded, pattern, dialect) for pattern in sorted(patterns)])
    return _unless_blank(text, case([(found, number(1))], number(0)), dialect)


def _text(name: str, dialect: Dialect) -> Sql:
    return dialect.fill(dialect.text, x=dialect.column(name))


def _unless_blank(text: Sql, value: Sql, dialect: Dialect) -> Sql:
    return case([(exp.not_(exp.paren(dialect.is_in(text, sorted(BLANKS)))), value)])


def _letters(word: str) -> str:
    def own(letter: str) -> str:
        capital = letter.upper()
        if capital != letter and capital.lower() == letter:
            return f"[{letter}{capital}]"
        return letter if letter.isalnum() else f"[{letter}]"

    return "".join(map(own, word))


def _matches(text: Sql, pattern: str, dialect: Dialect, is_whole: bool = False) -> Sql:
    if dialect.found:
        regular = dialect.string(f"^{pattern}$" if is_whole else pattern)
        return dialect.fill(f"({dialect.found} IS NOT NULL)", x=text, pattern=regular)
    operator, anything = _WILDCARDS[dialect.name]
    wild = dialect.string(pattern if is_whole else f"{anything}{pattern}{anything}")
    return dialect.fill(f"(x {operator} pattern)", x=text, pattern=wild)
