"""Dates as people write them. Their formats come from pandas.

They are kept in UTC, but the hour of a case is the one that was written, hence their offsets.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import compress

import numpy as np
import pandas
from pandas.tseries.api import guess_datetime_format

ISO = "ISO8601"
#: After this, a format with two-digit years has the first year of their century: `%d/%m/%y|1930`.
_WINDOW = "|"
#: The most years by which a column's first date, and its last one, may lie ahead.
_FIRST_AHEAD = 2
_LAST_AHEAD = 40

#: A day has three parts. pandas by itself would also take `2024` or `12.5` for one.
_DAYS = (
    r"\d{4}[/.年-] ?\d\d?[/.月-] ?\d",  # 2024-12-31, 2024年12月31日
    r"(?:\d\d?(?:[/-]|\. ?)){2}\d\d",  # 31.12.2024, 12/31/24
    r"\d\d?[ -][^\W\d]{3,9}[ -]\d\d",  # 31-Dec-24, but not the number 1 250 000
    r"\w+ \d\d?, \d",  # December 31, 2024
)
_DATE = re.compile(rf"(?:[A-Za-z]+, )?(?:{'|'.join(_DAYS)})")
#: Whole lines such as 2024-12-31 23:59:00, in the years that pandas reads too.
_PLAIN_LINES = re.compile(r"(?a)(?:(?:19|20)\d\d-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?\n)++")
_CLOCK = re.compile(r",? (?=\d\d?:\d\d)")
_ZONE = re.compile(r":[\d.]+ ?(?:[AP]M )?(?:[-+Z]|UTC|GMT)")
_OFFSET = re.compile(r":[\d.]+ ?(?:[AP]M )?(?:UTC|GMT)?([-+])(\d\d?):?(\d\d)?\s*$")


def looks_like_date(text: str) -> bool:
    return bool(_DATE.match(text))


def formats_of(texts: Iterable[str]) -> list[str]:
    """Return the formats that the days in these texts may have, in either order of their parts."""
    dates = list(filter(looks_like_date, texts))
    others = compress(dates, np.isnan(_seconds(dates, ISO)))
    shapes = {_shape(_CLOCK.split(text)[0]) for text in others}
    return [ISO, *sorted({form for shape in shapes for form in _formats_of_shape(shape)})]


def _shape(day: str) -> str:
    """With 11 for both the day and the month, pandas finds either order."""
    day = re.sub(r"(?<!\d)\d\d?(?!\d)", "11", day)
    return re.sub(r"\d{4}", "2011", day).title()


def _formats_of_shape(shape: str) -> Iterator[str]:
    if shape.startswith("2011"):  # after the year, the month always comes first
        yield shape.replace("2011", "%Y").replace("11", "%m", 1).replace("11", "%d", 1)
        return
    has_century = "2011" in shape
    whole = shape if has_century else f"{shape[:-2]}2011"
    # Nobody who writes dates with points puts the month first.
    for day_first in (True,) if "." in shape else (True, False):
        form = guess_datetime_format(whole, dayfirst=day_first)
        if form:
            yield form if has_century else form.replace("%Y", "%y")


def with_century(form: str, texts: Sequence[str]) -> str:
    """Choose the 100 years in which two-digit years lie, so that 55 may be 1955 and 05 be 2005.

    They are cut where the column has its widest gap, which keeps its dates in their order.
    """
    if "%y" not in form:
        return form
    seconds = read_dates(texts, form)
    years = np.unique(_years(seconds[np.isfinite(seconds)]) % 100)
    if not len(years):
        return form
    gaps = np.diff(years, prepend=years[-1] - 100)
    span = 100 - gaps.max()
    latest_start = date.today().year + min(_FIRST_AHEAD, _LAST_AHEAD - span)
    start = latest_start - (latest_start - years[gaps.argmax()]) % 100
    return f"{form}{_WINDOW}{start - (gaps.max() - 1) // 2}"


def _years(seconds: np.ndarray) -> np.ndarray:
    return np.asarray(seconds.astype("M8[s]").astype("M8[Y]").astype(int) + 1970)


def read_dates(texts: Sequence[str], form: str) -> np.ndarray:
    """Return Orange's seconds, or NaN. `form` is that of the day, which a time may follow."""
    if form == ISO and (seconds := _plain_seconds(texts)) is not None:
        return seconds
    dates = [text if looks_like_date(text) else "" for text in texts]
    if form == ISO:
        return _seconds(dates, ISO)
    form, _, first_year = form.partition(_WINDOW)
    # Forms write GMT+2 for two hours ahead, and pandas would take that for two hours behind.
    parts = [_CLOCK.split(re.sub("GMT(?=[-+])", "", text), maxsplit=1) for text in dates]
    days = [part[0] for part in parts]
    if first_year:  # two digits of a year always come last
        days = [_in_century(day, int(first_year)) for day in days]
        form = form.replace("%y", "%Y")
    clocks = [f"1970-01-01 {part[1]}" if part[1:] else "1970-01-01" for part in parts]
    return _seconds(days, form) + _seconds(clocks, "mixed")


def _plain_seconds(texts: Sequence[str]) -> np.ndarray | None:
    """Read a log's millions of timestamps at once, if all are as databases write them."""
    if not _PLAIN_LINES.fullmatch("\n".join([*texts, ""])):
        return None
    try:
        return np.array(texts, "M8[s]").astype(float)
    except ValueError:  # such as 30 February
        return None


def _in_century(day: str, first_year: int) -> str:
    def whole(year: re.Match[str]) -> str:
        return str(first_year + (int(year[0]) - first_year) % 100)

    return re.sub(r"(?<!\d)\d\d$", whole, day)


def _seconds(texts: list[str], form: str) -> np.ndarray:
    rows, distinct = pandas.factorize(np.array(texts, object))
    has_zone = np.array([bool(_ZONE.search(text)) for text in distinct], bool)
    seconds = np.empty(len(distinct))
    for some in (has_zone, ~has_zone):  # pandas would give a time without a zone the one before it
        dates = pandas.to_datetime(distinct[some], format=form, errors="coerce", utc=True)
        microseconds = dates.tz_localize(None).to_numpy().astype("M8[us]")
        seconds[some] = (microseconds - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    return np.asarray(seconds[rows])


def utc_offsets(texts: Sequence[str]) -> np.ndarray:
    """Return the seconds by which each date's zone is ahead of UTC.

    >>> utc_offsets(["2024-03-01T22:15+02:00", "2024-03-01 22:15Z", "2024-03-01"]).tolist()
    [7200.0, 0.0, 0.0]
    """
    offsets = np.zeros(len(texts))
    for i, found in enumerate(map(_OFFSET.search, texts)):
        if found:
            sign, hours, minutes = found.groups()
            offsets[i] = float(f"{sign}1") * (3600 * int(hours) + 60 * int(minutes or 0))
    return offsets


def offsets_name(name: str) -> str:
    """Name the meta in which a file's reader keeps the zones of a column that has several."""
    return f"{name}: hours ahead of UTC"
