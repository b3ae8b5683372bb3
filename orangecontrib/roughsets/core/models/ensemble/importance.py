"""Which attributes members read, and how much each matters."""

import numpy as np

from ...evaluation.splits import sample_rows
from ...evaluation.units import units_of
from ...inference.screening.permutation import strongest
from ...predictive.soft.cases import Cases, affordable
from ...predictive.soft.fit import Fit
from ...runtime.progress import Watch
from ...runtime.threads import Threads
from .inputs import TrainingTable

#: Of a wider table, only as many attributes as there are rows take part, within these bounds.
FEWEST_SCREENED = 300
MOST_SCREENED = 1_000
#: Soft neighbors compare every two rows, so they see a sample of this size.
SAMPLE = 2_000


def screened(table: TrainingTable, watch: Watch) -> np.ndarray:
    """Return the attributes that take part: of very many, those that tell most by themselves."""
    most = int(np.clip(len(table.weights), FEWEST_SCREENED, MOST_SCREENED))
    return np.union1d(strongest(table.system, most, watch), np.flatnonzero(table.is_kept))


def neighbor_importances(
    table: TrainingTable, attributes: np.ndarray, random: np.random.Generator, watch: Watch
) -> np.ndarray:
    """Return shares by soft neighbors. On few rows they beat the gains of any trees."""
    system = table.system.restrict(attributes.tolist())
    sample = sample_rows(system.labels, SAMPLE, random)
    cases = Cases.of(system.subset(sample), units_of(system)[sample])
    size = len(attributes)
    neighbors = Fit(affordable(cases, size), range(size), Threads(watch, 1))
    importances = np.zeros(len(table.system.names))
    importances[attributes] = neighbors.needs()
    return importances


def leading(importances: np.ndarray, share: float, is_kept: np.ndarray) -> np.ndarray:
    """Return the kept attributes, and the fewest that have a share of all importance."""
    order = np.argsort(-importances, kind="stable")
    count = importances[order].cumsum().searchsorted(share * importances.sum()) + 1
    return np.union1d(order[:count], np.flatnonzero(is_kept))
