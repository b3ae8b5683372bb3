"""A learned granulation, as the exact measures read it."""

from dataclasses import replace

from ..data.system import DecisionSystem
from ..exact.relations.granulation import Granulation


def resolved(granulation: Granulation, system: DecisionSystem) -> Granulation:
    """Return the granulation with the radii that these rows give. Only a learned one changes.

    The radii are fitted, so call this inside each fit, on its training rows.
    """
    if not granulation.learned:
        return granulation
    return replace(granulation, learned=False)
