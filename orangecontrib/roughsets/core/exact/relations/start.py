"""Which engine answers. For blocks and balls, that depends on the table alone.

Engines with kernels are imported where they are started, so that this module loads without numba.
"""

from ...runtime.progress import Watch
from ...runtime.threads import Threads
from .cones.engine import Cones
from .engine import Engine, NeighborEngine
from .fuzzy.request import FuzzyRequest
from .pairwise import PairwiseEngine, distinct_rows
from .space import Space
from .sums import Request

#: The most pairs of distinct rows times attributes in a small table. NumPy then searches it
#: within some hundredths of a second, where compiling the kernels would take twenty seconds.
SMALL_CELLS = 2_000_000
#: A table of more cells is not small, however few of its rows are distinct: finding those would
#: take about as long as the kernels' whole search.
_MOST_TABLE_CELLS = 50_000


def start_engine(
    space: Space, watch: Watch, request: Request = Request(), n_jobs: int | None = None
) -> NeighborEngine:
    """Return the engine for blocks and balls."""
    threads = Threads(watch, n_jobs)
    n_attributes = len(space.exact)
    if len(space.labels) * n_attributes <= _MOST_TABLE_CELLS:
        rows = distinct_rows(space)
        n_rows = len(rows.originals)
        # Each row has a count for each class too, which costs as much as several pairs.
        if n_rows * max(n_rows / 2, 4 * space.n_classes) * n_attributes <= SMALL_CELLS:
            return PairwiseEngine(space, rows, request, threads)

    from .compiled import CompiledEngine

    return CompiledEngine(space, request, threads)


def start_any_engine(space: Space, watch: Watch, request: Request, n_jobs: int | None) -> Engine:
    """Return the engine for a measure, which may be fuzzy or run under an order."""
    if space.directions is not None:
        return Cones(space, request, Threads(watch, n_jobs))
    crisp = start_engine(space, watch, request, n_jobs)
    if not isinstance(request, FuzzyRequest):
        return crisp
    if space.exact.all() and request.numbers is None:  # a row's degree in its class is 0 or 1
        return crisp

    from .fuzzy.engine import FuzzyEngine

    return FuzzyEngine(crisp, request)
