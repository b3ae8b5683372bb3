"""Runs kernel calls on threads, never more at once in a process than it has cores.

numba's own parallel mode aborts the process when two threads enter it, as a reducer beside Test
and Score would. So kernels release the GIL and take turns here. A core belongs to a thread, so
work that starts inside other work goes on with the core that it finds.

This is not left to joblib, one of whose calls takes 11 ms where `Threads.map` takes 0.02 ms. That
made searches 2 to 10 times as slow. joblib runs the long jobs of jobs.py, which a cluster can take.

BLAS's threads are left alone. Their limit holds for the whole process, and one that overlaps
scikit-learn's own stays for good.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

import joblib

Item = TypeVar("Item")
Result = TypeVar("Result")

#: The seconds after which a thread that waits gives its caller a chance to cancel.
_WAIT = 0.05


class _ThisThread(threading.local):
    has_core = False


class _Cores:
    """The processor's cores, which all computations of a process share."""

    def __init__(self) -> None:
        self.count = joblib.cpu_count()
        self.free = threading.Semaphore(self.count)
        self.this_thread = _ThisThread()
        self.waiting: set[int] = set()
        self.helpers = ThreadPoolExecutor(self.count, thread_name_prefix="roughsets")

    def take(self, check: Callable[[], object]) -> None:
        if not self.free.acquire(blocking=False):
            self.waiting.add(threading.get_ident())
            try:
                while not self.free.acquire(timeout=_WAIT):
                    check()
            finally:
                self.waiting.discard(threading.get_ident())
        self.this_thread.has_core = True

    def give(self) -> None:
        if self.this_thread.has_core:
            self.this_thread.has_core = False
            self.free.release()


CORES = _Cores()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _Cores.__init__(CORES))


@contextmanager
def idle() -> Iterator[None]:
    """Give up this thread's core, if it has one, while it waits for other threads."""
    had = CORES.this_thread.has_core
    CORES.give()
    yield
    if had:
        CORES.take(lambda: None)


def wanted_jobs(n_jobs: int | None) -> int:
    """Return the jobs asked for, here or else by `joblib.parallel_config`. -1 is all cores."""
    return n_jobs or joblib.parallel.get_active_backend()[1] or -1


class _AbandonedError(Exception):
    """Ends a helper whose caller has failed or was cancelled."""


class Threads:
    """One computation's share of the cores. Only the thread that made it calls `check`."""

    def __init__(self, check: Callable[[], object], n_jobs: int | None = None) -> None:
        wanted = wanted_jobs(n_jobs)
        if wanted < 0:  # as in joblib, -1 is all cores and -2 all but one
            wanted += CORES.count + 1
        self.count = min(max(wanted, 1), CORES.count)
        self._check = check
        self._owner = threading.get_ident()
        self._mapping = False
        self._failed = False

    def pause(self) -> None:
        """Give the caller a chance to cancel, and other computations a chance to run."""
        if threading.get_ident() != self._owner:
            if self._failed:
                raise _AbandonedError
            return
        self._check()
        if CORES.waiting and CORES.this_thread.has_core:
            CORES.give()
            time.sleep(0.0005)  # or this thread would take the core back at once
            CORES.take(self._check)

    def turn(self) -> AbstractContextManager[None]:
        """Hold a core."""
        return nullcontext() if CORES.this_thread.has_core else self._turn()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        CORES.take(self._check)
        try:
            yield
        finally:
            CORES.give()

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Return `work` of every item, in order.

        Callers cut their work the same way for any number of threads, so sums do not depend on it.
        """
        results: list[Any] = [None] * len(items)
        pending = iter(range(len(items)))

        def assist() -> None:
            """Work on spare cores only, and leave when another computation waits for one."""
            while not (self._failed or CORES.waiting) and CORES.free.acquire(blocking=False):
                CORES.this_thread.has_core = True
                try:
                    i = next(pending, None)
                    if i is None:
                        return
                    results[i] = work(items[i])
                finally:
                    CORES.give()

        nested = self._mapping
        self._mapping = True
        n_helpers = 0 if nested else min(self.count, len(items)) - 1
        helpers = []
        try:
            with self.turn():
                helpers = [CORES.helpers.submit(assist) for _ in range(n_helpers)]
                for i in pending:
                    self.pause()
                    results[i] = work(items[i])
            self._wait_for(helpers)
        except BaseException:
            self._failed = True
            raise
        finally:
            errors = [helper.exception() for helper in helpers if not helper.cancel()]
            if not nested:
                self._mapping = False
                self._failed = False
        failures = [error for error in errors if error]
        if failures:  # a helper that was abandoned is not the cause
            raise min(failures, key=lambda error: isinstance(error, _AbandonedError))
        return results

    def _wait_for(self, helpers: Sequence[Future[None]]) -> None:
        """A helper's item may be a whole fit, and only this thread can notice a cancel."""
        for helper in helpers:
            while not helper.cancel() and wait([helper], _WAIT).not_done:
                self.pause()
