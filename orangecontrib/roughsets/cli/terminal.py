"""What goes to standard error: the progress bar, and notes."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ..core.runtime.progress import Progress

_WIDTH = 25


class Notes(list[str]):
    """Each is printed at once, since a wrong guess may be why the next step fails."""

    def tell(self, notes: Iterable[str]) -> None:
        for note in notes:
            if note not in self:
                self.append(note)
                print(f"Note: {note}", file=sys.stderr)


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress | None]:
    """Show progress on standard error if that is a terminal, and wipe it afterwards."""
    if not sys.stderr.isatty():
        yield None
        return
    shown = ""

    def show(done: float) -> None:
        nonlocal shown
        bar = f"{doing} [{'#' * int(_WIDTH * done):{_WIDTH}}] {done:4.0%}"
        if bar != shown:
            shown = bar
            print(f"\r{bar}", end="", file=sys.stderr, flush=True)

    try:
        show(0)
        yield show
        show(1)
    finally:
        print(f"\r{' ' * (len(shown) + 2)}\r", end="", file=sys.stderr, flush=True)
