"""Scorecards from before edits, scales and cut-offs."""

from ...stored import Fields, upgrade

_NO_EDITS = dict.fromkeys(
    ("scale", "cutoff", "cuts", "categories", "directions", "points", "keep", "drop")
)


@upgrade("scorecard scale", 1)
def _without_cutoff(saved: Fields) -> Fields:
    return saved | {"bad": saved["target"], "wanted": None, "cutoff": None}


@upgrade("scorecard term", 1)
def _without_rates(saved: Fields) -> Fields:
    return saved | {"tallies": None}


@upgrade("scorecard model", 1)
def _unedited_model(saved: Fields) -> Fields:
    return saved | {"reason_codes": {}, "edits": (), "notes": ()}


@upgrade("scorecard learner", 1)
def _unedited_learner(saved: Fields) -> Fields:
    return saved | _NO_EDITS | {"reasons": None}


@upgrade("scorecard classifier", 1)
def _unedited_classifier(saved: Fields) -> Fields:
    return saved | _NO_EDITS | {"target": None}


@upgrade("scorecard regressor", 1)
def _unedited_regressor(saved: Fields) -> Fields:
    return saved | {name: None for name in _NO_EDITS if name not in ("scale", "cutoff")}
