"""Numbers, dates and words, as people write them in cells."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas

from ..core.data.numerals import COMMA, POINT, UNIT, as_number, read_number

MISSING_MARKS = frozenset(
    {"*", "-", "--", "–", "—", "??", "n/a", "na", "n.a.", "#n/a", "#na", "null", "nan", "(null)"}
    | {"#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!", "(blank)", "missing", r"\n"}
    | {"0000-00-00", "0000-00-00 00:00:00", "nat"}
)

#: A spelling is the decimal sign of numbers, or the format of dates.
ISO = "ISO8601"

_DATE = re.compile(
    r"\d{4}([/.-]\d\d?){2}|(\d\d?[/.-]){2}\d\d|\d\d?[ -]\w{3,9}[ -]\d\d|\w+ \d\d?, \d"
)
_DAYS = (
    *(
        f"{a}{gap}{b}{gap}{y}"
        for y in ("%Y", "%y")
        for gap in "/-"
        for a, b in (("%d", "%m"), ("%m", "%d"))
    ),
    *(
        "%d.%m.%Y",
        "%d.%m.%y",
        "%d %b %Y",
        "%d %B %Y",
        "%d-%b-%Y",
        "%d-%b-%y",
        "%b %d, %Y",
        "%B %d, %Y",
    ),
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def word(text: str, merge_case: bool) -> str:
    """Return what two values share if they look the same, or differ only in how they were typed."""
    if merge_case:
        text = unicodedata.normalize("NFKC", text).casefold()
        text = re.sub(r"(?<=[^\W\d])\.$", "", text)
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


def is_mark(text: str) -> bool:
    return text.casefold() in MISSING_MARKS


def is_date(spelling: str) -> bool:
    return spelling not in (POINT, COMMA)


def number_text(value: float) -> str:
    return f"{value + 0:.15g}"


def read(texts: Sequence[str], spelling: str) -> np.ndarray:
    """Return numbers, or dates as Orange's seconds; NaN for a text that is spelt otherwise."""
    if not is_date(spelling):
        return np.array([read_number(text, spelling) for text in texts], float)
    cells, seconds = np.array(texts, object), np.full(len(texts), np.nan)
    dated = np.array([bool(_DATE.match(text)) for text in texts], bool)
    for form in [ISO] if spelling == ISO else [spelling + time for time in _TIMES]:
        if (left := dated & np.isnan(seconds)).any():
            dates = pandas.to_datetime(cells[left], format=form, errors="coerce", utc=True)
            micro = dates.tz_localize(None).to_numpy().astype("M8[us]")
            seconds[left] = (micro - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    return seconds


def spellings_of(texts: Sequence[str]) -> list[str]:
    """Return the spellings that read the most texts, if that is half of them or more.

    Two formats of dates come back when nothing tells the day from the month.
    """
    texts = [text for text in texts if not is_mark(text)]
    sample = texts[:: 1 + len(texts) // 200]
    if not sample or 2 * sum(any(map(str.isdigit, text)) for text in sample) < len(sample):
        return []
    if np.isfinite(list(map(as_number, texts))).all():
        return [POINT]
    if len({unit.strip() for text in sample for unit in UNIT.findall(text)}) > 1:
        return []
    dated = 2 * sum(bool(_DATE.match(text)) for text in sample) >= len(sample)
    best = [ISO, *_DAYS] if dated else [POINT, COMMA]
    for some in (sample, texts):
        counts = [np.isfinite(read(some, spelling)).sum() for spelling in best]
        best = [s for s, n in zip(best, counts, strict=True) if n == max(counts) >= len(some) / 2]
        if len(best) < 2:
            return best
    first, second = (read(texts, spelling) for spelling in best[:2])
    is_open = dated and not np.array_equal(first, second, equal_nan=True)
    return best[: 1 + is_open]
