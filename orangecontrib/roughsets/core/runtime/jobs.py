"""Independent jobs through joblib, so that a script can send them to a cluster."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from .progress import Progress, Watch, cancellable
from .threads import idle, wanted_jobs

Result = TypeVar("Result")


def _watched(work: Callable[..., Result], job: tuple[Any, ...], progress: Progress) -> Result:
    """Let a cancel reach the parts of a job that take no callback, too."""
    watch = Watch(progress)
    with cancellable(watch):
        return work(*job, watch)


def run_jobs(
    work: Callable[..., Result],
    jobs: Sequence[tuple[Any, ...]],
    n_jobs: int | None,
    progress: Progress | None,
) -> list[Result]:
    """Return `work(*job, watch)` for each job, in order. `watch` is the job's progress callback.

    Jobs run on threads unless `joblib.parallel_config` says otherwise. On threads a job can be
    cancelled midway; elsewhere it gets no callback, and progress is reported before and after.
    """
    report = Watch(progress)
    backend, _ = get_active_backend(prefer="threads")
    shares_memory = getattr(backend, "supports_sharedmem", False)
    lock = threading.Lock()
    done = [0.0] * len(jobs)
    ended = threading.Event()

    def watcher(i: int) -> Progress:
        def watch(share: float) -> None:
            if ended.is_set():
                raise CancelledError
            with lock:
                done[i] = share
                report(sum(done) / len(done))

        return watch

    report(0)
    if shares_memory:
        calls = [delayed(_watched)(work, job, watcher(i)) for i, job in enumerate(jobs)]
    else:
        calls = [delayed(work)(*job, None) for job in jobs]
    try:
        with idle():
            parallel = Parallel(wanted_jobs(n_jobs), prefer="threads", batch_size=1)
            results: list[Result] = parallel(calls)
    finally:
        ended.set()  # after an error or a cancel, the other jobs stop at their next report
    report(1)
    return results
