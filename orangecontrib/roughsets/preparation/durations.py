"""Lengths of time as people write them, such as `2h 50m` or `26:30`. They are read as minutes."""

import math
import re

#: The form of such a column's `Spelling`, and the ways in which its unit is written.
DURATION = "duration"
MINUTES = ("min", "m", "mins", "minutes")

PARTS = {"d|days?": 1440, "h|hrs?|hours?": 60, "m|mins?|minutes?": 1, "s|secs?|seconds?": 1 / 60}
_WORDS = re.compile("".join(rf"(?:(\d+(?:\.\d+)?) ?(?:{unit}),? ?)?" for unit in PARTS), re.I)
_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?")


def minutes(text: str) -> float:
    """Return NaN for a text that is no duration."""
    sign = -1 if text.startswith("-") else 1
    text = text.removeprefix("-")
    clock = _CLOCK.fullmatch(text)
    if clock:
        return sign * (60 * int(clock[1]) + int(clock[2]) + int(clock[3] or 0) / 60)
    found = _WORDS.fullmatch(text)
    if not found or not text:
        return math.nan
    parts = zip(found.groups(), PARTS.values(), strict=True)
    return sign * sum(float(part) * size for part, size in parts if part)


def is_surely_duration(text: str) -> bool:
    """Tell two units in one cell, or more hours than a day has. `5m` alone may be metres."""
    clock = _CLOCK.fullmatch(text)
    if clock:
        return int(clock[1]) > 24
    found = _WORDS.fullmatch(text)
    return found is not None and sum(map(bool, found.groups())) > 1


def duration_text(seconds: float) -> str:
    whole_minutes, rest = divmod(round(abs(seconds), 3), 60)
    text = f"{'-' if seconds < 0 else ''}{whole_minutes // 60:.0f}h {whole_minutes % 60:.0f}m"
    return f"{text} {rest:g}s" if rest else text
