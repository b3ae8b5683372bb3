"""Earlier neighborhood models."""

from ...core.models.neighbors.radius import Neighborhoods
from ...stored import Fields, fields_of, upgrade


@upgrade("neighborhoods", 1)
def _with_fitted_scaling(saved: Fields) -> Fields:
    return fields_of(Neighborhoods.of(saved["system"], saved["granulation"]))
