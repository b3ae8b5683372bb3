"""Earlier settings of Prediction, which had no allowed loss."""

from ...stored import Fields, upgrade


@upgrade("predictive reducer", 1)
@upgrade("predictive selector", 1)
def _without_allowed_loss(saved: Fields) -> Fields:
    return saved | {"max_loss": None}
