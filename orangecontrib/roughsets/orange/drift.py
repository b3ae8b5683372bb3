"""Whether an Orange Table's decision moves with its Time."""

from collections.abc import Iterator

from Orange.data import Table

from ..core.data.system import DecisionSystem
from ..core.inference.drift import decision_drift
from ..results.drift import drift_sentence
from ..storage import recipe


def drift_in(system: DecisionSystem, data: Table, time: str | None = None) -> Iterator[str]:
    """Yield a sentence if the table's one decision does. `time` is by default the recipe's."""
    time = time or recipe.read(data)[0].time
    drift = decision_drift(system) if data.domain.class_var is not None else None
    if time and drift:
        yield drift_sentence(drift, data.domain.class_var.name, system.classes, time)
