"""Independent jobs through joblib, so that a script can send them to a cluster."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from .progress import Progress
from .threads import idle, wanted_jobs

Result = TypeVar("Result")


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
                if progress:
                    progress(sum(done) / len(done))

        return watch

    if progress:
        progress(0)
    calls = (
        delayed(work)(*job, watcher(i) if shares_memory else None) for i, job in enumerate(jobs)
    )
    try:
        with idle():
            parallel = Parallel(wanted_jobs(n_jobs), prefer="threads", batch_size=1)
            results: list[Result] = parallel(calls)
    finally:
        ended.set()  # after an error or a cancel, the other jobs stop at their next report
    if progress:
        progress(1)
    return results
