"""Numbers as people write them."""

import re
import unicodedata

import numpy as np

#: The decimal signs.
POINT, COMMA = ".", ","

UNIT = re.compile(r" ?[$€£¥₹%] ?")
_NUMBERS = {
    sign: re.compile(rf"[-+]?(\d+|[1-9]\d{{0,2}}({gap}\d\d\d?)*{gap}\d{{3}})([{sign}]\d+)?")
    for sign, gap in ((POINT, "[, '’]"), (COMMA, "[. '’]"))
}


def as_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def read_number(text: str, sign: str) -> float:
    """Return NaN for a text that is no number with this decimal sign."""
    if sign == POINT and np.isfinite(value := as_number(text)):
        return value
    text = UNIT.sub("", unicodedata.normalize("NFKC", text).replace("−", "-"), count=1)
    text = re.sub(r"^\((.+)\)$", r"-\1", text)  # an accountant's minus
    if not _NUMBERS[sign].fullmatch(text):
        return np.nan
    return float(re.sub(rf"[^\d{sign}-]", "", text).replace(sign, "."))
