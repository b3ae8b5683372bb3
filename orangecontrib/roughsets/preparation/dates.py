"""Dates as people write them. Their formats come from pandas."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas
from pandas.tseries.api import guess_datetime_format

ISO = "ISO8601"

#: A day has three parts. pandas by itself would also take `2024` or `12.5` for one.
_DAY = r"\d{4}(?:[/.-]\d\d?){2}|(?:\d\d?[/.-]){2}\d\d|\d\d?[ -]\w{3,9}[ -]\d\d|\w+ \d\d?, \d"
_DATE = re.compile(rf"(?:[A-Za-z]+, )?(?:{_DAY})")
_CLOCK = re.compile(r",? (?=\d\d?:\d\d)")
_ZONE = re.compile(r":[\d.]+ ?[-+Z]")


def looks_like_date(text: str) -> bool:
    return bool(_DATE.match(text))


def formats_of(texts: Iterable[str]) -> list[str]:
    """Return the formats that the days in these texts may have, in either order of their parts."""
    days = (_CLOCK.split(text)[0] for text in texts if looks_like_date(text))
    # With 11 for both the day and the month, pandas finds either order.
    shapes = {re.sub(r"\d{4}", "2011", re.sub(r"\b\d\d?\b", "11", day)).title() for day in days}
    found = set()
    for shape in shapes:
        if shape.startswith("2011"):
            continue  # ISO reads these
        has_century = "2011" in shape
        whole = shape if has_century else f"{shape[:-2]}2011"
        # Nobody who writes dates with points puts the month first.
        for day_first in (True,) if "." in shape else (True, False):
            form = guess_datetime_format(whole, dayfirst=day_first)
            if form:
                found.add(form if has_century else form.replace("%Y", "%y"))
    return [ISO, *sorted(found)]


def read_dates(texts: Sequence[str], form: str) -> np.ndarray:
    """Return Orange's seconds, or NaN. `form` is that of the day, which a time may follow."""
    dates = [text if looks_like_date(text) else "" for text in texts]
    if form == ISO:
        return _seconds(dates, ISO)
    parts = [_CLOCK.split(date, maxsplit=1) for date in dates]
    clocks = [f"1970-01-01 {part[1]}" if part[1:] else "1970-01-01" for part in parts]
    return _seconds([part[0] for part in parts], form) + _seconds(clocks, "mixed")


def _seconds(texts: list[str], form: str) -> np.ndarray:
    rows, distinct = pandas.factorize(np.array(texts, object))
    has_zone = np.array([bool(_ZONE.search(text)) for text in distinct], bool)
    seconds = np.empty(len(distinct))
    for some in (has_zone, ~has_zone):  # pandas would give a time without a zone the one before it
        dates = pandas.to_datetime(distinct[some], format=form, errors="coerce", utc=True)
        microseconds = dates.tz_localize(None).to_numpy().astype("M8[us]")
        seconds[some] = (microseconds - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    return np.asarray(seconds[rows])
