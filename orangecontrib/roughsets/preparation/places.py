"""Columns in which NA is North America or Namibia, and no missing cell."""

import re
from collections.abc import Collection

from .names import is_place_name

_REGIONS = "EU AS AF SA OC EMEA APAC APJ ANZ LATAM LAC MEA MENA ROW EUW EUNE"
_COUNTRIES = "AO AU BR BW CA CH CN DE ES FR GB IN IT JP KE KR MX MZ NG NL PL RU SE UK US ZA ZM ZW"
_CODES = frozenset(f"{_REGIONS} {_COUNTRIES}".split())
_CONTINENTS = frozenset({"europe", "asia", "africa", "oceania", "latam", "asia pacific"})


def are_places(name: str, texts: Collection[str]) -> bool:
    """Tell by a column's name and its other texts whether NA would be one of its places."""
    codes = [text for text in texts if re.fullmatch("[A-Z]{2,5}", text)]
    if is_place_name(name) and len(codes) >= max(1, 0.8 * len(texts)):
        return True
    words = {text.casefold() for text in texts}
    if words & {"north america", "america", "americas"}:
        return False
    known = len(_CODES.intersection(codes)) + len(_CONTINENTS & words)
    # A long list of countries has many that are not named here.
    return known >= max(2, min(10, len(texts) / 2))
