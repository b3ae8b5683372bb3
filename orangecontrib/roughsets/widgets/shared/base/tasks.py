"""Work in the background."""

import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import partial
from typing import Any

from AnyQt.QtCore import QObject
from Orange.widgets.utils.concurrent import ConcurrentMixin, TaskState

from ....core.data.system import UnfitTargetError
from ....core.runtime.progress import Progress, cancellable

#: Takes a progress callback and touches no widget.
Work = Callable[[Progress], Any]


def run(work: Work, state: TaskState) -> list[Any]:
    """Return the result in a list, which is emptied once it has been delivered."""

    def progress(done: float, _status: str = "") -> None:
        if state.is_interruption_requested():
            raise CancelledError
        state.set_progress_value(100 * done)

    try:
        with cancellable(partial(progress, 0)):
            return [work(progress)]
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)  # or the error would hold all that work held
        raise


def begin(owner: ConcurrentMixin, work: Work) -> None:
    """Start work. Its task would stay a child of the owner for ever, and the result with it."""
    owner.start(run, work)
    owner.task.watcher.done.connect(_empty)
    owner.task.watcher.done.connect(owner.task.deleteLater)


def _empty(future: Future[list[Any]]) -> None:
    """Orange ties a future into a cycle, which may wait long for the garbage collector."""
    if not future.cancelled() and future.exception() is None:
        future.result().clear()


def explain(error: BaseException) -> str:
    """Our own errors are sentences already. Others come from the connected learner or model."""
    if isinstance(error, MemoryError):
        return "There is not enough memory. Use a sample of the rows, or fewer columns."
    if isinstance(error, UnfitTargetError):
        return str(error.args[0])
    return str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"


class SideTask(QObject, ConcurrentMixin):
    """Work that follows a widget's result without holding its outputs back."""

    def __init__(
        self,
        parent: QObject,
        done: Callable[[Any], object],
        failed: Callable[[str], object],
        progressed: Callable[[float], object] | None = None,
    ) -> None:
        QObject.__init__(self, parent)
        ConcurrentMixin.__init__(self)
        self._done = done
        self._failed = failed
        self._progressed = progressed

    def begin(self, work: Work) -> None:
        begin(self, work)
        self.task.progress_changed.connect(self._on_progress)

    def _on_progress(self, percent: float) -> None:
        if self._progressed and self.sender() is self.task:
            self._progressed(percent)

    def on_done(self, delivered: list[Any]) -> None:
        self._done(*delivered)

    def on_exception(self, ex: Exception) -> None:
        self._failed(explain(ex))
