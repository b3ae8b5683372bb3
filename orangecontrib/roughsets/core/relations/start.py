"""The way to the engine for modules that must load without numba."""

from typing import TYPE_CHECKING

from ..progress import Watch
from ..threads import Threads
from .space import Space
from .sums import Request

if TYPE_CHECKING:
    from .engine import Engine


def start_engine(
    space: Space, watch: Watch, request: Request = Request(), n_jobs: int | None = None
) -> "Engine":
    from .engine import Engine

    return Engine(space, request, Threads(watch, n_jobs))
