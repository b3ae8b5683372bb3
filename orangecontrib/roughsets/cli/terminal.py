"""What a command prints: its result, and on standard error notes and a progress bar."""

import argparse
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ..core.runtime.progress import Progress
from ..reporting.sections import ReportSection
from ..results.doubts import RoughSetWarning

_WIDTH = 25


@dataclass(frozen=True)
class Printed:
    report: list[ReportSection]
    facts: dict[str, Any]  #: the same for --json


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def flags_given(options: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return by name the values of those flags that were typed."""
    values = {name: getattr(options, name) for name in names}
    return {n: v for n, v in values.items() if v is not None and v is not False and v != []}


class Notes(list[str]):
    """Each is printed at once, since a wrong guess may be why the next step fails."""

    def tell(self, notes: Iterable[str]) -> None:
        for note in notes:
            if note not in self:
                self.append(note)
                print(f"Note: {note}", file=sys.stderr)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Tell the add-on's warnings as notes."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", RoughSetWarning)
            yield
        self.tell(str(each.message) for each in caught if each.category is RoughSetWarning)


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
