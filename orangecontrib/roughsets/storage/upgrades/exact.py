"""Earlier exact searches, which scored every candidate on all rows."""

from ...stored import Fields, upgrade


@upgrade("exact settings", 1)
@upgrade("rough reducer", 1)
@upgrade("rough set selector", 1)
def _on_all_rows(saved: Fields) -> Fields:
    return saved | {"sampled_rounds": False}


@upgrade("round", 1)
def _without_samples(saved: Fields) -> Fields:
    return saved | {"rows": None}
