"""How the numbers or dates of a column are spelt, and which texts mean yes, no or missing."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from numbers import Real
from typing import Any

import numpy as np

from ..core.data.folding import word
from ..core.data.numerals import (
    COMMA,
    POINT,
    Numeral,
    as_number,
    is_currency,
    is_undetected,
    numeral,
)
from ..core.options.checks import listing
from .dates import formats_of, looks_like_date, read_dates, with_century
from .durations import DURATION, MINUTES, is_surely_duration, minutes
from .names import is_place_name

#: What Orange takes for a missing cell in every column but one of text.
BLANKS = frozenset({"", "?", ".", "~", "NA", "nan"})
#: What only programs write, in just this letter case. `Null` and `n/a` may be a person's answer.
PROGRAM_MARKS = frozenset(
    {"NULL", "null", "(null)", r"\N", "NaN", "<NA>", "NaT", "#N/A", "#VALUE!", "#DIV/0!", "#REF!"}
)
MISSING_MARKS = frozenset(
    {"*", "-", "--", "---", "–", "—", "??", "missing", "not available", "(blank)"}
    | {"n/a", "na", "n.a.", "n.a", "n/d", "n.d.", "k.a.", "n.v."}
    # Those of spreadsheets, in several languages
    | {"#n/a", "#na", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!"}
    | {"#nv", "#wert!", "#zahl!", "#bezug!", "#n/d", "#valeur!", "#valor!", "#¡valor!", "#¡div/0!"}
    # Those of databases and programs
    | {"null", "(null)", r"\n", "nan", "<na>", "nat", "0000-00-00", "0000-00-00 00:00:00"}
)
#: As spreadsheets, databases and forms write them.
YES = frozenset(
    {"yes", "y", "true", "t", "1", "1.0", "x", "✓", "✔", "checked", "selected", "ticked", "on"}
    | {"ja", "wahr", "oui", "vrai", "sí", "si", "sì", "verdadero", "vero", "sim", "是"}
)
NO = frozenset(
    {"no", "n", "false", "f", "0", "0.0", "unchecked", "not selected", "unticked", "off"}
    | {"nein", "falsch", "non", "faux", "falso", "não", "nee", "否"}
)
#: Among words these are values, such as North Dakota. Among numbers they are missing cells.
_NO_NUMBERS = frozenset({"unknown", "nd", "inf", "-inf", "+inf", "infinity", "-infinity", "∞"})
#: Among these, NA is North America or Namibia, and no missing cell.
_REGIONS = "EU AS AF SA OC EMEA APAC APJ ANZ LATAM LAC MEA MENA ROW EUW EUNE"
_COUNTRIES = "AO AU BR BW CA CH CN DE ES FR GB IN IT JP KE KR MX MZ NG NL PL RU SE UK US ZA ZM ZW"
_PLACES = frozenset(f"{_REGIONS} {_COUNTRIES}".split())
_CONTINENTS = frozenset({"europe", "asia", "africa", "oceania", "latam", "asia pacific"})
#: Beside fewer different numbers, a word is one more category, as in 2, 3, 4 and `more`. Beside
#: many it is a stray however often it comes, as `none` may.
_FEW_NUMBERS = 5
_MANY_NUMBERS = 12
MOST_STRAYS = 5
#: The share of a column's cells up to which strays are few, and up to which they are slips.
_FEW_STRAYS = 0.1
_SLIPS = 0.01

#: This many texts tell most spellings apart. All are read only if these leave a tie.
_SAMPLE = 200
#: A whole number below 1,000, or one whose separator may be either sign.
_EITHER_SIGN = re.compile(r"\d{1,3}|[1-9]\d{0,2}[.,]\d{3}")
#: Leading zeros, and more digits than a number can hold.
_CODE = re.compile(r"\n(0\d+|\d{16,})\n")
_WHOLE = re.compile(r"(-?)0*(\d+)(?:\.0+)?")
_VERSION = re.compile(r"\d+\.(\d|[1-4]\d)")


@dataclass(frozen=True)
class Spelling:
    form: str = POINT  #: the decimal sign of numbers, DURATION, or the format of dates
    units: tuple[str, ...] = ()  #: the ways in which the column's one unit is written
    limits: bool = False  #: whether there are cells such as `<0.5`
    is_open: bool = False  #: whether the other decimal sign would fit as well

    @property
    def is_date(self) -> bool:
        return self.form not in (POINT, COMMA, DURATION)

    @property
    def noun(self) -> str:
        return "minutes" if self.form == DURATION else "dates" if self.is_date else "numbers"

    def read(self, texts: Sequence[str]) -> np.ndarray:
        """Return numbers, or dates as Orange's seconds; NaN for a text that is spelt otherwise."""
        if self.is_date:
            return read_dates(texts, self.form)
        if self.form == DURATION:
            return np.array(list(map(minutes, texts)), float)
        units = {"", *map(unit_key, self.units)}
        return np.array([self._number(text, units) for text in texts], float)

    def _number(self, text: str, units: Collection[str]) -> float:
        plain = as_number(text) if self.form == POINT else np.nan
        if math.isfinite(plain):
            return plain
        parts = numeral(text)
        if parts is None or (parts.unit and unit_key(parts.unit) not in units):
            return np.nan
        return parts.value(self.form)

    def describe(self, texts: Sequence[str], marks: Sequence[str]) -> str:
        """Show by examples how texts became numbers or dates, and which marks became missing."""
        parts = []
        for example in self._examples(texts):
            value = self.read([example])[0]
            shown = np.datetime64(int(value), "s").astype("M8[D]") if self.is_date else None
            parts.append(f"'{example}' as {shown or number_text(value)}")
        if marks:
            parts.append(f"{listing(marks, 3)} as missing")
        return ", ".join(parts)

    def _examples(self, texts: Sequence[str]) -> list[str]:
        """Return a text that a program would read otherwise, and one of each kind of limit."""
        some = texts[:_SAMPLE]
        values = zip(some, self.read(some), strict=True)
        found = [text for text, x in values if np.isfinite(x) and x != as_number(text)][:1]
        if self.limits:
            for signs in (("<", "≤"), (">", "≥")):
                found += [text for text in texts if text.startswith(signs) and numeral(text)][:1]
            found += [text for text in texts if is_undetected(text)][:1]
        return list(dict.fromkeys(found))


def truth(text: str) -> bool | None:
    """Return what a text says, or None if it is neither yes nor no."""
    spelt = word(text, merge_case=True)
    return True if spelt in YES else False if spelt in NO else None


def is_mark(text: str) -> bool:
    return text.casefold() in MISSING_MARKS


def plain_numbers(texts: Sequence[str]) -> np.ndarray | None:
    """Return the numbers, if all are written as programs do."""
    try:
        numbers = np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        return None
    # Python also reads `1_11` and `inf`.
    return None if "_" in "".join(texts) or np.isinf(numbers).any() else numbers


def is_no_number(text: str) -> bool:
    """Tell a text that means a missing cell in a column of numbers or dates."""
    return is_mark(text) or text.casefold() in _NO_NUMBERS


def are_places(name: str, texts: Collection[str]) -> bool:
    """Tell by a column's name and its other texts whether NA would be one of its places."""
    codes = [text for text in texts if re.fullmatch("[A-Z]{2,5}", text)]
    if is_place_name(name) and len(codes) >= max(1, 0.8 * len(texts)):
        return True
    words = {text.casefold() for text in texts}
    if words & {"north america", "america", "americas"}:
        return False
    known = len(_PLACES.intersection(codes)) + len(_CONTINENTS & words)
    # A long list of countries has many that are not named here.
    return known >= max(2, min(10, len(texts) / 2))


def are_strays(strays: Sequence[str], n_stray_cells: int, n_texts: int, n_cells: int) -> bool:
    """Tell a few texts among numbers, such as `####` or `none`, from the values of a category.

    The column has `n_texts` different texts in `n_cells`.
    """
    n_numbers = n_texts - len(strays)
    if len(strays) > MOST_STRAYS or n_numbers < _FEW_NUMBERS:
        return False
    share = n_stray_cells / n_cells
    if not any(map(str.isdigit, "".join(strays))):
        return n_numbers >= _MANY_NUMBERS or share <= _FEW_STRAYS
    # `about 20` and `90+` have a value. Categories keep it, but free text would take no part.
    if n_texts > oranges_most_values(n_cells):
        return share <= _FEW_STRAYS
    return share <= _SLIPS and not any(text.endswith("+") for text in strays)


def oranges_most_values(n_rows: int) -> int:
    """Return up to how many distinct texts Orange takes a column for categories."""
    return min(100, round(n_rows**0.7))


def number_text(value: float) -> str:
    return f"{value + 0:.15g}"


def texts_given(given: Any) -> tuple[str, ...]:
    """Return a script's value, or its several, as they would stand in cells."""
    values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    texts = (
        number_text(float(x)) if isinstance(x, Real) and not isinstance(x, bool) else str(x).strip()
        for x in values
    )
    return tuple(dict.fromkeys(texts))


def plain_text(text: str, merge_case: bool) -> str:
    """Spreadsheets turn the codes 01 and 1.0 into 1. But version 1.10 is not version 1.1."""
    whole = _WHOLE.fullmatch(text)
    return whole[1] + whole[2] if whole else word(text, merge_case)


def unit_key(unit: str) -> str:
    """Return what the spellings of a unit share, such as `Year` and `years`."""
    key = word(unit, merge_case=True)
    return key.removesuffix("s") if len(key) > 2 else key


def are_codes(texts: Sequence[str]) -> bool:
    """Tell digits that would be damaged as numbers: the postcode 01067, or the version 1.10."""
    if _are_versions(texts):
        return True
    if not all(map(is_mark, filterfalse(str.isdigit, texts))):
        return False
    return bool(_CODE.search("\n".join(["", *texts, ""])))


def _are_versions(texts: Sequence[str]) -> bool:
    """Whoever writes 1.10 for an amount would write 1.90 too, and not 1.9."""
    if not all(_VERSION.fullmatch(text) or is_mark(text) for text in texts):
        return False
    minors = {text.partition(".")[2] for text in texts}
    return bool(minors & {"10", "20", "30", "40"}) and bool(minors & set("123456789"))


def spellings_of(texts: Sequence[str], decimal: str | None = None) -> list[Spelling]:
    """Return the spelling that reads the most texts, if that is half of them or more.

    Two formats of dates come back when nothing tells the day from the month. `decimal` is the sign
    to take when the numbers themselves leave it open.
    """
    sample = list(filterfalse(is_no_number, _sample(texts)))
    if not sample or 2 * sum(any(map(str.isdigit, text)) for text in sample) < len(sample):
        return []
    if 2 * sum(map(looks_like_date, sample)) >= len(sample):
        return _date_spellings(list(filterfalse(is_no_number, texts)), sample)
    if any(map(is_surely_duration, sample)):
        return _fittest([Spelling(DURATION, MINUTES)], sample)
    if 2 * sum(numeral(text) is not None for text in sample) < len(sample):
        return []
    return _number_spellings(list(filterfalse(is_no_number, texts)), decimal)


def _sample(texts: Sequence[str]) -> Sequence[str]:
    return texts[:: 1 + len(texts) // _SAMPLE]


def _date_spellings(texts: Sequence[str], sample: Sequence[str]) -> list[Spelling]:
    best = _fittest([Spelling(form) for form in formats_of(sample)], texts)
    best = [Spelling(with_century(spelling.form, texts)) for spelling in best]
    if len(best) < 2:
        return best
    is_open = not np.array_equal(best[0].read(texts), best[1].read(texts), equal_nan=True)
    return best[:2] if is_open else best[:1]


def _number_spellings(texts: Sequence[str], decimal: str | None) -> list[Spelling]:
    numerals = [parts for parts in map(numeral, texts) if parts]
    units = _units(numerals)
    measured = sum(not parts.limit for parts in numerals)
    limits = measured < len(numerals)
    if units is None or (limits and measured < 3):  # `<=50K` and `>50K` are classes
        return []
    digits = [parts.digits for parts in numerals]
    if not may_be_thousands(digits):
        both = [Spelling(sign, units, limits) for sign in (POINT, COMMA)]
        return sorted(_fittest(both, texts), key=lambda spelling: spelling.form != decimal)[:1]
    if decimal in (POINT, COMMA):
        return _fittest([Spelling(str(decimal), units, limits)], texts)
    are_thousands = _has_hundreds_beside_thousands(numerals)
    is_money = any(map(is_currency, units))  # which seldom has three decimals
    has_points = any(POINT in text for text in digits)
    sign = COMMA if has_points and (are_thousands or is_money) else POINT
    return _fittest([Spelling(sign, units, limits, is_open=not are_thousands)], texts)


def _fittest(spellings: list[Spelling], texts: Sequence[str]) -> list[Spelling]:
    for some in (_sample(texts), texts):
        counts = [np.isfinite(spelling.read(some)).sum() for spelling in spellings]
        least = max(*counts, len(some) / 2)
        spellings = [s for s, count in zip(spellings, counts, strict=True) if count >= least]
        if len(spellings) < 2:
            break
    return spellings


def _units(numerals: Sequence[Numeral]) -> tuple[str, ...] | None:
    """Return the spellings of a column's unit, or None if its numbers have several units.

    A word beside a few numbers only is no unit: `12a` is not the house number 12.
    """
    written = [parts.unit for parts in numerals if parts.unit]
    is_throughout = 2 * len(written) >= len(numerals)
    units = sorted(u for u in set(written) if is_throughout or u == "%" or is_currency(u))
    keys = set(map(unit_key, units))
    has_bare = any(not parts.unit and parts.digits != "0" for parts in numerals)
    is_masked = any(re.fullmatch("xx+", key) for key in keys)  # the postcode `860xx`
    if len(keys) > 1 or is_masked or (has_bare and keys & {"k", "m", "b"}):  # `12k` beside `950`
        return None
    return tuple(units)


def may_be_thousands(texts: Sequence[str]) -> bool:
    """Tell numbers such as 1.250, whose one separator may be either decimal or for thousands."""
    if not all(_EITHER_SIGN.fullmatch(text.lstrip("+-")) for text in texts):
        return False
    return any(POINT in text for text in texts) != any(COMMA in text for text in texts)


def _has_hundreds_beside_thousands(numerals: Sequence[Numeral]) -> bool:
    """Whoever writes 1.250 for one and a quarter would write 950.000, and not 950.

    -200 and 999 are no proof, since they may stand for a missing cell.
    """
    grouped = [parts.digits for parts in numerals if not parts.digits.isdigit()]
    measured = [parts.digits for parts in numerals if not (parts.is_negative or parts.limit)]
    has_hundreds = any(digits.isdigit() and 100 <= int(digits) < 999 for digits in measured)
    # Without fixed decimals, one number in ten would have fewer than three.
    has_fixed_decimals = len(grouped) >= 10 or any(digits.endswith("0") for digits in grouped)
    return has_hundreds and has_fixed_decimals
