"""Tables, granules and scales from before there were special codes."""

from ...stored import Fields, upgrade


@upgrade("decision system", 1)
def _without_special_codes(saved: Fields) -> Fields:
    return saved | {"codes_by_name": {}, "horizon": 0.0, "cycles": ()}


@upgrade("granules", 1)
def _granules_without_special_codes(saved: Fields) -> Fields:
    return saved | {"special": ((),) * len(saved["levels"]), "cycles": ()}


@upgrade("ranges", 1)
def _ranges_without_special_codes(saved: Fields) -> Fields:
    return saved | {"codes": ()}


@upgrade("scaling", 1)
def _scaling_without_special_codes(saved: Fields) -> Fields:
    return saved | {"special": {}}
