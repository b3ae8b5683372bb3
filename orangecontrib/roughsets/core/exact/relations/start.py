"""The way to the engine for modules that must load without numba."""

from typing import TYPE_CHECKING, Any, cast

from ...runtime.progress import Watch
from ...runtime.threads import Threads
from .cones.engine import Cones
from .fuzzy.request import FuzzyRequest
from .matrices import Matrices
from .space import Space
from .sums import Request

if TYPE_CHECKING:
    from .engine import Engine


class _Unhurried:
    """Answers from matrices, until they have taken so long that compiling pays."""

    def __init__(self, matrices: Matrices, engine: "Engine") -> None:
        self._matrices, self._engine = matrices, engine

    def __getattr__(self, name: str) -> Any:
        return getattr(self._matrices if Matrices.allowance > 0 else self._engine, name)


def start_engine(
    space: Space, watch: Watch, request: Request = Request(), n_jobs: int | None = None
) -> "Engine":
    """A small table does not wait for the kernels to be compiled."""
    if space.directions is not None:
        return cast("Engine", Cones(space, request, Threads(watch, n_jobs)))
    from .engine import Engine
    from .fuzzy.engine import FuzzyEngine

    engine: Any = Engine(space, request, Threads(watch, n_jobs))
    if Matrices.suit(space) and not engine.is_compiled():
        engine = _Unhurried(Matrices(space, request, engine.threads), engine)
    # Among categories alone, a row's degree in its class is 0 or 1.
    if isinstance(request, FuzzyRequest) and not (space.exact.all() and request.numbers is None):
        engine = FuzzyEngine(engine, request)
    return cast(Engine, engine)
