"""Tables in which finding nothing would prove nothing."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from ..data.system import DecisionSystem
from ..exact.measures.counted import Hybrid
from ..exact.search.settings import Settings
from .learned_granulation import holds_codes
from .settings import PredictionSettings
from .table import SearchTable

#: With fewer rows, a fold holds out six at most. A column may pass its test, but no size can be
#: chosen.
FEWEST_ROWS = 20
#: With fewer independent cases, a plain signal would fail the test too often to trust a "no".
FEW_CASES = 30
#: The same for the cases outside the largest class.
FEW_IN_CLASSES = 5


class Shortage(NamedTuple):
    size: int
    of: Literal["rows", "distinct rows", "groups", "rare cases"]


def shortage_of(table: SearchTable, predicts: bool) -> Shortage | None:
    """Return what there are too few of to choose columns by, if anything."""
    if len(table) < (FEWEST_ROWS if predicts else FEW_CASES):
        return Shortage(len(table), "rows")
    if predicts:
        return None
    has_groups = table.system.groups is not None
    varies_in_groups = has_groups and any(design.members is None for design in table.designs)
    if table.n_cases < FEW_CASES and not varies_in_groups:
        return Shortage(table.n_cases, "groups" if has_groups else "distinct rows")
    cases = np.arange(len(table)) if varies_in_groups else table.units
    n_rare = len(np.unique(cases[table.decision.is_rare]))
    return Shortage(n_rare, "rare cases") if n_rare < FEW_IN_CLASSES else None


def textbook_settings(system: DecisionSystem, settings: PredictionSettings) -> Settings | None:
    """Return the exact search that answers for a textbook's table: a few rows of categories.

    There the reduct is a fact about the table. A few rows of measurements are told apart by luck.
    """
    is_limited = settings.prices or settings.size or settings.max_loss
    is_bound = is_limited or set(settings.never) >= set(system.names)
    if len(system.labels) >= FEWEST_ROWS or not system.classes or is_bound:
        return None
    if not all(holds_codes(cells) for cells in system.values.T[system.levels == 0]):
        return None
    exact = Settings(measure=Hybrid(), keep=settings.keep)
    return replace(exact, granulation=settings.granulation) if settings.granulation else exact
