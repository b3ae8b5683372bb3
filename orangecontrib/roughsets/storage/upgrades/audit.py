"""Earlier audits, which had no stability by period and did not name the decision."""

from ...stored import Fields, upgrade


@upgrade("audit history", 1)
def _without_stability(saved: Fields) -> Fields:
    return saved | {"reference": "", "stability": {}, "by_chance": {}, "beginnings": {}}


@upgrade("period score", 1)
def _without_mean(saved: Fields) -> Fields:
    return saved | {"mean": None}


@upgrade("protection", 1)
def _named_by_its_class(saved: Fields) -> Fields:
    return saved | {"outcome": saved["target"] or "decision"}


@upgrade("audit", 1)
def _without_outcome(saved: Fields) -> Fields:
    return saved | {"outcome": "decision", "is_rate": False}
