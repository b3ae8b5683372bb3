"""The sentence on a decision that moves with the Time."""

from collections.abc import Sequence

from ..core.inference.drift import Drift
from .legend import amount
from .wording import percent


def drift_sentence(drift: Drift, decision: str, classes: Sequence[str], time: str) -> str:
    means = drift.means.tolist()
    spread = max(means) - min(means)

    def written(mean: float) -> str:
        return amount(mean, spread) if drift.label is None else percent(mean)

    what = "its mean" if drift.label is None else f"the share of '{classes[drift.label]}'"
    how = (
        f"goes from {written(means[0])} in the earliest rows to {written(means[-1])} in the latest"
    )
    if abs(means[-1] - means[0]) < spread / 2:
        how = f"varies between {written(min(means))} and {written(max(means))}"
    return (
        f"'{decision}' moves with '{time}': {what} {how}. As the Time, '{time}' is in no model. "
        "To predict by it, make it a condition in Decision Table."
    )
