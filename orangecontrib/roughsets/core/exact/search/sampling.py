"""A search on some of the rows, checked against the others."""

from dataclasses import dataclass

import numpy as np

from ....stored import stored
from ...data.system import DecisionSystem
from ...evaluation.splits import sample_rows
from ...runtime.progress import Watch
from ..measures.counting import objective_of
from ..relations.granulation import Granulation
from .settings import Settings

#: The check's most rows, as a multiple of the sample's, since balls take quadratic time.
_CHECKED = 4
#: Pairs of rows times attributes, from which a search of noisy numbers takes about a minute.
_MINUTE = 4e11


@stored("searched sample")
@dataclass(frozen=True)
class Sample:
    """The rows that were searched, and the measure on other rows."""

    n_rows: int
    n_checked: int
    n_all: int
    value: float  #: under the reduct
    full_value: float  #: under all attributes


def sampled(system: DecisionSystem, size: int | None) -> DecisionSystem:
    """Return at most `size` rows, or one of each class if that is more. Rare classes get more."""
    if size is None or size >= len(system.labels):
        return system
    random = np.random.default_rng(0)
    rows = random.permutation(sample_rows(system.labels, size + len(system.classes), random))
    labels = system.labels[rows]
    first_of_class = np.unique(labels, return_index=True)[1]
    crowding = np.bincount(labels)[labels]  # the surplus leaves the largest classes
    crowding[first_of_class] = 0
    kept = crowding.argsort(kind="stable")[: max(size, len(first_of_class))]
    return system.subset(np.sort(rows[kept]))


def checked(
    system: DecisionSystem,
    sample: DecisionSystem,
    settings: Settings,
    columns: list[int],
    watch: Watch,
    n_jobs: int | None,
) -> Sample:
    """Measure the other rows. A class that has none left lends a row of the sample."""
    others = ~np.isin(system.row_ids, sample.row_ids)
    first_of_class = np.unique(system.labels, return_index=True)[1]
    has_none_left = np.bincount(system.labels, others) == 0
    others[first_of_class[has_none_left]] = True
    rest = system.subset(np.flatnonzero(others))
    if _has_balls(system.levels, settings.granulation):
        rest = sampled(rest, _CHECKED * len(sample.labels))
    objective = objective_of(rest, settings.granulation, settings.measure, watch, n_jobs)
    return Sample(
        n_rows=len(sample.labels),
        n_checked=len(rest.labels),
        n_all=len(system.labels),
        value=objective.value(columns),
        full_value=objective.value(range(len(system.names))),
    )


def _has_balls(levels: np.ndarray, granulation: Granulation) -> bool:
    if levels.all() or granulation.bins:
        return False
    return bool(granulation.radius or granulation.radii)


def quick_size(n_rows: int, levels: np.ndarray, settings: Settings) -> int | None:
    """Return a sample that takes seconds, if the search is expected to take over a minute."""
    minute = _MINUTE * settings.measure._speed / len(levels)
    n_rows = min(n_rows, settings.max_rows or n_rows)
    if n_rows**2 < minute or not _has_balls(levels, settings.granulation):
        return None
    five_seconds = minute / 12
    return int(float(f"{five_seconds**0.5:.1g}"))  # with one significant digit
