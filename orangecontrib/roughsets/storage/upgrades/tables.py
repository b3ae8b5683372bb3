"""Earlier decision systems."""

from ...stored import Fields, upgrade


@upgrade("decision system", 1)
def _without_special_codes(saved: Fields) -> Fields:
    return saved | {"codes_by_name": {}}
