"""Earlier three-way policies and plans of stages."""

import numpy as np

from ...stored import Fields, upgrade


@upgrade("three-way model", 1)
def _deciding_any_cell(saved: Fields) -> Fields:
    return saved | {"labelled_profile": None, "donors": None, "sample": None}


@upgrade("figures of a plan", 1)
def _with_a_z_score(saved: Fields) -> Fields:
    kept = {name: value for name, value in saved.items() if name != "lead"}
    return kept | {"z_score": saved["lead"], "most_lost": np.nan}


@upgrade("staged plan", 1)
def _with_a_margin_for_each_answer(saved: Fields) -> Fields:
    return saved | {"margins": np.tile(np.c_[list(saved["margins"])], len(saved["class_weights"]))}


@upgrade("staged model", 1)
def _scored_by_accuracy(saved: Fields) -> Fields:
    return saved | {"by_cost": False, "max_loss": None}


@upgrade("staged learner", 1)
def _without_losses(saved: Fields) -> Fields:
    return saved | {"losses": None, "target": None, "max_loss": None}
