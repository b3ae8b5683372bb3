"""How far work has come, and the one way to cancel it: the progress callback raises.

Work wraps its callback in a `Watch`, and hands that on as `pause` to steps that report no share.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

#: Called with the share of the work done. It cancels the work by raising.
Progress = Callable[[float], object]

_CHECK: ContextVar[Progress | None] = ContextVar("check", default=None)


@contextmanager
def cancellable(check: Callable[[], object]) -> Iterator[None]:
    """Give each `Watch` on this thread that has no callback this check.

    Orange's interface has no callback for a model's prediction, so none can be passed there.
    """
    token = _CHECK.set(lambda _: check())
    try:
        yield
    finally:
        _CHECK.reset(token)


class Watch:
    """Reports a share that never falls. Work calls it often, so that it can be cancelled."""

    def __init__(self, progress: Progress | None = None) -> None:
        self._progress = progress or _CHECK.get()
        self._done = 0.0

    def __call__(self, done: float = 0.0) -> None:
        self._done = min(1.0, max(self._done, done))
        if self._progress is not None:
            self._progress(self._done)


def part(progress: Progress | None, start: float, end: float) -> Progress | None:
    """Return the progress of a step that fills the bar from `start` to `end`."""
    if progress is None:
        return None
    return lambda done: progress(start + (end - start) * done)
