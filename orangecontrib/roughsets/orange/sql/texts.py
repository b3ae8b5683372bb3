"""A text's length, and whether it has a word, as `words_of` finds it.

Every database has patterns with classes of characters, though SQLite and SQL Server have no regular
expressions. A letter is the class of its two cases, since SQLite's LOWER knows only ASCII.
"""

from ...core.words.vocabulary import LONGEST_GAP, SEPARATORS, WHOLE, is_unspaced
from ...preparation.spelling import BLANKS
from .dialects import Dialect, case

#: The separators that no class can name in every database. They are replaced by spaces.
_BREAKS = "\t\n\r[]"
#: A hyphen is itself only at the start of a class.
_PRINTED = "- " + "".join(sign for sign in SEPARATORS if sign not in f"-{_BREAKS}")
#: The operator, and the pattern for any characters, of the dialects without regular expressions.
_WILDCARDS = {"sqlite": ("GLOB", "*"), "sqlserver": ("LIKE", "%")}


def read_length(name: str, dialect: Dialect) -> str:
    text = dialect.text_in(name)
    return _unless_blank(text, dialect.standard("LENGTH(x)", x=text), dialect)


def read_mention(name: str, word: str, dialect: Dialect) -> str:
    text = dialect.text_in(name)
    if word.startswith(WHOLE):
        found = _matches(text, _letters(word.removeprefix(WHOLE)), dialect, is_whole=True)
    elif is_unspaced(word):
        found = _matches(text, _letters(word), dialect)
    else:
        unbroken = dialect.replaced(text, dict.fromkeys(_BREAKS, " "))
        padded = dialect.standard("(' ' || x || ' ')", x=unbroken)
        gap = f"[{_PRINTED}]"
        runs = list(map(_letters, word.split(" ")))
        patterns = {gap + (gap * width).join(runs) + gap for width in range(1, LONGEST_GAP + 1)}
        found = " OR ".join(_matches(padded, pattern, dialect) for pattern in sorted(patterns))
    return _unless_blank(text, case([(found, "1")], "0"), dialect)


def _unless_blank(text: str, value: str, dialect: Dialect) -> str:
    return case([(f"NOT ({dialect.is_in(text, sorted(BLANKS))})", value)])


def _letters(word: str) -> str:
    def own(letter: str) -> str:
        capital = letter.upper()
        if capital != letter and capital.lower() == letter:
            return f"[{letter}{capital}]"
        return letter if letter.isalnum() else f"[{letter}]"

    return "".join(map(own, word))


def _matches(text: str, pattern: str, dialect: Dialect, is_whole: bool = False) -> str:
    if dialect.found:
        regular = dialect.string(f"^{pattern}$" if is_whole else pattern)
        return dialect.fill(f"({dialect.found} IS NOT NULL)", x=text, pattern=regular)
    operator, anything = _WILDCARDS[dialect.name]
    wild = dialect.string(pattern if is_whole else f"{anything}{pattern}{anything}")
    return f"({text} {operator} {wild})"
