"""The progress bar."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..core.runtime.progress import Progress

_WIDTH = 25


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """Show progress on standard error if that is a terminal, and wipe it afterwards."""
    if not sys.stderr.isatty():
        yield None
        return
    shown = ""

    def show(done: float) -> None:
        nonlocal shown
        if shown != (bar := f"Searching [{'#' * int(_WIDTH * done):{_WIDTH}}] {done:4.0%}"):
            print(f"\r{(shown := bar)}", end="", file=sys.stderr, flush=True)

    try:
        show(0)
        yield show
    finally:
        print(f"\r{' ' * (len(shown) + 2)}\r", end="", file=sys.stderr, flush=True)
