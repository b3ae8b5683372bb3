"""Runs kernel calls on threads, never more at once in a process than it has cores.

numba's own parallel mode aborts the process when two threads enter it, as a reducer beside Test
and Score would. So kernels release the GIL and take turns here.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar

import joblib

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Called with the share of the work done. It cancels the work by raising.
Progress = Callable[[float], object]


class _Cores:
    def __init__(self) -> None:
        self.count = joblib.cpu_count()
        self.free = threading.Semaphore(self.count)
        self.waiting: set[int] = set()
        self.helpers = ThreadPoolExecutor(self.count, thread_name_prefix="roughsets")


_cores = cache(_Cores)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_cores.cache_clear)


class _AbandonedError(Exception):
    """Ends a helper whose caller has failed or was cancelled."""


class Workers:
    """One computation's share of the cores, with its progress and its way to be cancelled."""

    def __init__(self, n_jobs: int | None = None, progress: Progress | None = None) -> None:
        self._cores = cores = _cores()
        wanted = cores.count if n_jobs is None else n_jobs + (cores.count + 1) * (n_jobs < 0)
        self.threads = min(max(wanted, 1), cores.count)
        self._progress = progress
        self._done = 0.0
        self._owner = threading.get_ident()
        self._has_core = self._mapping = self._failed = False

    def advance(self, done: float) -> None:
        self._done = min(1.0, max(self._done, done))
        self.check()

    def check(self) -> None:
        """Give the caller a chance to cancel, and other computations a chance to run."""
        if threading.get_ident() != self._owner:
            if self._failed:
                raise _AbandonedError
            return
        if self._progress is not None:
            self._progress(self._done)
        if self._has_core and self._cores.waiting:
            self._leave()
            time.sleep(0.0005)
            self._enter()

    def turn(self) -> AbstractContextManager[None]:
        """Hold a core."""
        return nullcontext() if self._has_core else self._turn()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        self._enter()
        try:
            yield
        finally:
            self._leave()

    def _enter(self) -> None:
        cores = self._cores
        if not cores.free.acquire(blocking=False):
            cores.waiting.add(self._owner)
            try:
                while not cores.free.acquire(timeout=0.05):
                    self.check()
            finally:
                cores.waiting.discard(self._owner)
        self._has_core = True

    def _leave(self) -> None:
        if self._has_core:
            self._has_core = False
            self._cores.free.release()

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Return `work` of every item, in order. Call it during a turn.

        Callers cut their work the same way for any number of threads, so sums do not depend on it.
        """
        if self._mapping or self.threads == 1 or len(items) < 2:
            results: list[Any] = []
            for item in items:
                self.check()
                results.append(work(item))
            return results

        results = [None] * len(items)
        pending = iter(range(len(items)))
        cores = self._cores

        def assist() -> None:
            while not (self._failed or cores.waiting) and cores.free.acquire(blocking=False):
                try:
                    if (i := next(pending, None)) is None:
                        return
                    results[i] = work(items[i])
                finally:
                    cores.free.release()

        self._mapping, self._failed = True, False
        helpers = [cores.helpers.submit(assist) for _ in range(min(self.threads, len(items)) - 1)]
        try:
            for i in pending:
                self.check()
                results[i] = work(items[i])
        except BaseException:
            self._failed = True
            raise
        finally:
            errors = [helper.exception() for helper in helpers if not helper.cancel()]
            self._mapping = False
        for error in filter(None, errors):
            raise error
        return results


def part(progress: Progress | None, start: float, end: float) -> Progress | None:
    """Return the progress of a step that fills the bar from `start` to `end`."""
    if progress is None:
        return None
    return lambda done: progress(start + (end - start) * done)
