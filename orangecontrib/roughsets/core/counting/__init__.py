"""Counts the classes of each row's neighbors. The only place that uses numba.

This module, `tallies` and `workers` are safe to import at start-up. The others load numba, so the
rest of the core imports them inside the functions that count.
"""

import sys
from typing import TYPE_CHECKING

from ..space import Space
from .tallies import Request
from .workers import Workers

if TYPE_CHECKING:
    from .engine import Engine


def start_engine(space: Space, request: Request, workers: Workers) -> "Engine":
    from .engine import Engine

    return Engine(space, request, workers)


def is_loaded() -> bool:
    """Tell whether this process has begun to load the kernels, which may mean compiling them."""
    return f"{__name__}.engine" in sys.modules
