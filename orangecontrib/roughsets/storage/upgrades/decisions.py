"""Earlier three-way policies and plans of stages."""

from ...stored import Fields, upgrade


@upgrade("three-way model", 1)
def _deciding_any_cell(saved: Fields) -> Fields:
    return saved | {"labelled_profile": None, "donors": None, "sample": None}


@upgrade("figures of a plan", 1)
def _with_a_z_score(saved: Fields) -> Fields:
    kept = {name: value for name, value in saved.items() if name != "lead"}
    return kept | {"z_score": saved["lead"]}
