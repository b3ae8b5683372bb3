"""A learned granulation, as the exact measures read it."""

from dataclasses import replace

import numpy as np

from ..additive.fit_gam import fit_additive
from ..data.system import DecisionSystem
from ..evaluation.splits import sample_of
from ..evaluation.units import units_of
from ..exact.relations.granulation import Granulation
from ..exact.relations.space import fit_scaling
from ..inference.chance import critical_evidence
from ..inference.screening.permutation import strongest
from ..runtime.progress import Progress, Watch, part
from ..runtime.threads import Threads
from .constants import SMALL_TABLE
from .soft.fit import Fit

#: Up to this size, as in a textbook's table, learned radii would be mostly chance.
_TOO_FEW_ROWS = 50
#: In such a table, a column of whole numbers with no more values than this holds codes.
_MOST_CODES = 7
#: Of a wider table, the columns with the most evidence by themselves are weighed together.
_MOST_WEIGHED = 100
#: Columns are added to an approximation until more than this share of the rows would stand alone.
_MOST_ALONE = 0.25
#: In radii. In three or four columns, a cube with this side holds about what a neighborhood does.
_CELL_WIDTH = 1.5


def resolved(
    granulation: Granulation, system: DecisionSystem, progress: Progress | None = None
) -> Granulation:
    """Return the granulation with the radii that these rows give. Only a learned one changes.

    The radii are fitted, so call this inside each fit, on its training rows.
    """
    if not granulation.learned:
        return granulation
    if system.levels.all():
        return replace(granulation, learned=False)
    given = fit_scaling(system, replace(granulation, learned=False))
    if len(system.values) <= _TOO_FEW_ROWS:
        learned = _textbook_radii(system)
    else:
        learned = _learned_radii(system, part(progress, 0, 0.5))
        # Those come from a sample, which can miss a weak column that all rows prove.
        evidence = _evidence(system, part(progress, 0.5, 1))
        is_proven = evidence > critical_evidence(len(evidence))
        deviations = fit_scaling(system, Granulation()).unit
        learned[is_proven] = np.minimum(learned, deviations)[is_proven]
    own_radii = granulation.radii or {}
    radii = dict(own_radii)  # a name that the table lacks stays, so that it is warned of
    for column, name in enumerate(system.names):
        if name in own_radii:
            radii[name] = given.unit[column]
        elif not system.levels[column] and column not in given.cuts:
            radii[name] = granulation.radius * learned[column]
    return replace(granulation, learned=False, radius=1.0, scale="none", radii=radii)


def _learned_radii(system: DecisionSystem, progress: Progress | None) -> np.ndarray:
    """Return each number's radius in its own units, and 0 for a category."""
    rows = sample_of(system, SMALL_TABLE, np.random.default_rng(0))
    threads = Threads(Watch(progress))
    with threads.turn():
        radii = Fit.of(system.subset(rows), units_of(system)[rows], threads).radii
    return np.where(system.levels > 0, 0, radii)


def _evidence(system: DecisionSystem, progress: Progress | None) -> np.ndarray:
    """Return each column's evidence in the additive model, beside the other columns."""
    columns = strongest(system, _MOST_WEIGHED, Watch(progress))
    terms = fit_additive(system.restrict(columns), progress=progress).terms
    evidence = np.zeros(len(system.names))
    evidence[columns] = [term.evidence for term in terms]
    return evidence


def _textbook_radii(system: DecisionSystem) -> np.ndarray:
    """Codes must be equal, and measurements within one standard deviation."""
    radii = fit_scaling(system, Granulation()).unit
    radii[[holds_codes(cells) for cells in system.values.T]] = 0
    return radii


def holds_codes(cells: np.ndarray) -> bool:
    """Tell whether a textbook's column of numbers is a few whole ones."""
    distinct = np.unique(cells[~np.isnan(cells)])
    return len(distinct) <= _MOST_CODES and not (distinct % 1).any()


def telling_columns(
    system: DecisionSystem, granulation: Granulation, progress: Progress | None = None
) -> list[int]:
    """Return the columns that tell most, as many as leave most rows a neighbor.

    With all columns of a real table nearly every row stands alone, and so is certain by default.
    `granulation` is a resolved one.
    """
    if len(system.values) <= _TOO_FEW_ROWS:
        return list(range(len(system.names)))
    evidence = _evidence(system, progress)
    n_telling = max(np.sum(evidence > critical_evidence()), 1)
    candidates = np.argsort(-evidence, kind="stable")[:n_telling]
    scaling = fit_scaling(system, granulation)
    blocks = np.zeros(len(system.values), np.int64)
    chosen: list[int] = []
    for column in candidates:
        values = system.values[:, column]
        radius = scaling.unit[column]
        if radius:
            values = np.floor((values - scaling.low[column]) / (_CELL_WIDTH * radius))
        else:
            values = scaling.categories(column, values)
        cells = np.unique(values, return_inverse=True)[1]
        _, blocks, sizes = np.unique(
            blocks * len(cells) + cells, return_inverse=True, return_counts=True
        )
        if chosen and np.mean(sizes[blocks] == 1) > _MOST_ALONE:
            break
        chosen.append(int(column))
    return chosen
