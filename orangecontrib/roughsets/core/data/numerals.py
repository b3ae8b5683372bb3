"""Numbers as people write them, in cells and in price lists."""

import math
import re
from typing import NamedTuple

#: The decimal signs.
POINT = "."
COMMA = ","

_CURRENCY_CODES = (
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP GHS HKD HUF IDR ILS INR IRR "
    "ISK JPY KES KRW KWD KZT LKR MAD MXN MYR NGN NOK NPR NZD PEN PHP PKR PLN QAR RMB RON RSD RUB "
    "SAR SEK SGD THB TRY TWD TZS UAH UGX USD UYU VND XAF XOF ZAR"
)
#: Only a currency may stand before a number, since `MRI 3` and `P12` are names.
_CURRENCY = "|".join(
    [
        r"[A-Z]{0,3} ?[$€£¥￥₹₩₽₺₪₫₴₦₱฿₸₡₲₵৳]",
        *_CURRENCY_CODES.split(),
        r"(?i:usd|eur|gbp|chf|inr|rmb|euros?)",
        r"(?:[Kk]r|Rs|RS|Rp|Fr|Ft|RM|KSh|Ksh|Php|Tk|Bs|Gs|Dhs?|TL|zł|Kč|lei|лв|руб|грн)\.?",
        r"R(?= )|S/\.?|元|円|원",
    ]
)
_LETTER = r"[^\W\d_]"
#: Such as `cm`, `°C`, `µg/m3`, `l/100km`, `sq ft` and `per day`.
_MEASURE = (
    rf'(?:sq\.? |per )?(?:{_LETTER}|[%‰°℃℉㎡"])'
    rf"(?:{_LETTER}|/10+ ?(?={_LETTER})|[/°.%]|[23]$){{0,11}}"
)
#: Whole amounts end so in some countries, as in `1.250,-`. These are no minus signs.
NO_CENTS = (",-", ".-", "/-")
_NUMERAL = re.compile(
    rf"""
    (?P<limit>[<>]=?|[≤≥])?[ ]?
    (?P<bracket>\()?
    (?P<sign>[-+])?
    (?P<before>(?-x:{_CURRENCY})|%)?[ ]*
    (?P<inner_bracket>\()?
    (?P<inner_sign>[-+])?
    (?P<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d+)?)
    (?:[,./]-|(?P<last_sign>-))?[ ]?
    (?P<after>(?-x:{_CURRENCY}|{_MEASURE}))?
    (?(bracket)\))(?(inner_bracket)\))
    """,
    re.VERBOSE,
)
_BARE = re.compile(r"\d+(?:[.,]\d+)*")
#: Spreadsheets show a zero in their format for accounting as `$ -` or `- €`.
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
#: What labs write for an amount below the limit of detection, in small letters and without spaces.
UNDETECTED = ("<lod", "<loq", "<dl", "<mdl", "<rl", "bdl", "blq", "notdetected")
#: By decimal sign. Groups of two digits are the Indian way.
_DIGITS = {
    sign: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}({gap}\d\d\d?)*{gap}\d{{3}})([{sign}]\d+)?([eE][-+]?\d+)?"
    )
    for sign, gap in ((POINT, "[, ']"), (COMMA, "[. ']"))
}
_GROUPING = {POINT: COMMA, COMMA: POINT}
_PLAIN_SIGNS = str.maketrans("\xa0\u202f\u2009−–’．，－＋％＜＞", "   --'.,-+%<>")


class Numeral(NamedTuple):
    """The parts of a number as it was written."""

    digits: str  #: with their separators
    is_negative: bool
    unit: str
    limit: int  #: -1 for `<0.5`, 1 for `>200`, and 0 for a measured number

    def value(self, sign: str) -> float:
        """Return the number, or NaN if its digits do not fit this decimal sign.

        A number below a limit is half of the limit, as is usual for lab results. One above a limit
        lies as far on the other side.
        """
        if not _DIGITS[sign].fullmatch(self.digits):
            return math.nan
        digits = self.digits.replace(" ", "").replace("'", "")
        size = float(digits.replace(_GROUPING[sign], "").replace(COMMA, POINT))
        number = -size if self.is_negative else size
        return number + self.limit * size / 2 if self.limit else number


def numeral(text: str) -> Numeral | None:
    """Return the parts of a text such as `(1,200.50)`, `R$ 950`, `170 cm` or `<0.5`."""
    if _BARE.fullmatch(text):  # as most cells are, so they take a short way
        return Numeral(text, False, "", 0)
    text = text.translate(_PLAIN_SIGNS).strip()
    found = _NUMERAL.fullmatch(text)
    if found is None:
        return _zero_without_digits(text)
    if found["before"] and found["after"]:
        return None
    signs = found.group("sign", "inner_sign", "last_sign")
    limit = 0
    if found["limit"]:
        limit = -1 if found["limit"][0] in "<≤" else 1
    return Numeral(
        digits=found["digits"],
        is_negative="-" in signs or any(found.group("bracket", "inner_bracket")),
        unit=found["before"] or found["after"] or "",
        limit=limit,
    )


def _zero_without_digits(text: str) -> Numeral | None:
    if is_undetected(text):
        return Numeral("0", is_negative=False, unit="", limit=-1)
    found = _ACCOUNTING_ZERO.fullmatch(text)
    if found is None:
        return None
    return Numeral("0", is_negative=False, unit=found[1] or found[2], limit=0)


def is_undetected(text: str) -> bool:
    return text.replace(" ", "").lower() in UNDETECTED


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def as_number(text: str) -> float:
    """Return a number as programs write it, or NaN. Python by itself reads `1_11` as 111."""
    try:
        return math.nan if "_" in text else float(text)
    except ValueError:
        return math.nan
