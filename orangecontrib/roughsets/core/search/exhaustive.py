"""The core, all reducts and the shortest one, for `Dependency(beta=1)`."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from .. import checks
from ..measures.counted import Dependency
from ..measures.discerning import Discerner
from ..progress import Progress, Watch, part
from ..relations.granulation import Granulation
from ..system import DecisionSystem
from .hitting import HittingSets, bit_set
from .run import Run
from .settings import Settings


@dataclass(frozen=True)
class AllReducts:
    """reducts: tuples of names in column order, shortest first. complete: there are no others."""

    reducts: tuple[tuple[str, ...], ...] = field(repr=False)
    complete: bool


@dataclass(frozen=True)
class ShortestReduct:
    """names: the shortest reduct found. proven: no shorter one exists."""

    names: tuple[str, ...]
    proven: bool


class StopSearchError(Exception):
    """Raised by a progress callback or the clock to end a search and keep what it found."""


def core(system: DecisionSystem, granulation: Granulation, watch: Watch) -> tuple[str, ...]:
    discerner = Discerner(system, granulation, watch)
    return system.named(discerner.indispensable([], discerner.columns))


def can_enumerate(numeric: Sequence[str], granulation: Granulation) -> bool:
    """Tell whether rows are neighbors exactly when they are under each attribute alone."""
    radii = granulation.radii or {}
    measured = sum(radii.get(name, granulation.radius) > 0 for name in numeric)
    return bool(granulation.bins or granulation.metric == "chebyshev" or measured < 2)


class _Enumeration:
    def __init__(
        self,
        system: DecisionSystem,
        granulation: Granulation,
        time_limit: float | None,
        progress: Progress | None,
    ) -> None:
        self._began = time.monotonic()
        self._seconds = np.inf if time_limit is None else checks.number("time_limit", time_limit, 0)
        self._system, self._watch = system, Watch(progress)
        self.discerner = Discerner(system, granulation, self._watch)
        if not can_enumerate(system.named(np.flatnonzero(system.levels == 0)), granulation):
            raise ValueError(
                f"All reducts cannot be listed under the {granulation.metric.capitalize()} metric, "
                "where numeric attributes act only together. Choose the Chebyshev metric, bins, "
                "or a radius of 0."
            )
        self.done = 0.0
        self.search = HittingSets(len(system.names), self.discerner.missed, self._check)

    def _check(self) -> None:
        elapsed = time.monotonic() - self._began
        self._watch(max(self.done, elapsed / (self._seconds or 1)))
        if elapsed > self._seconds:
            raise StopSearchError

    def reducts(
        self, require: Sequence[str] = (), forbid: Sequence[str] = ()
    ) -> Iterator[list[int]]:
        required, forbidden = (list(self._system.columns(names)) for names in (require, forbid))
        if both := set(require) & set(forbid):
            raise ValueError(
                f"{checks.listing(sorted(both))} is required and forbidden. Choose one."
            )
        allowed = bit_set(~np.isin(self.discerner.columns, required + forbidden))
        for chosen in self.search(required, allowed):
            rests = ([c for c in chosen if c != needed] for needed in required)
            if not any(rest and self.discerner.suffice(rest) for rest in rests):
                yield sorted(chosen)


def all_reducts(
    system: DecisionSystem,
    granulation: Granulation,
    *,
    limit: int,
    time_limit: float | None,
    require: Sequence[str] = (),
    forbid: Sequence[str] = (),
    progress: Progress | None = None,
) -> AllReducts:
    checks.whole("limit", limit, 1)
    found: list[list[int]] = []
    complete = False
    with suppress(StopSearchError, KeyboardInterrupt):
        enumeration = _Enumeration(system, granulation, time_limit, progress)
        for reduct in enumeration.reducts(require, forbid):
            if len(found) == limit:
                break
            found.append(reduct)
            enumeration.done = len(found) / limit
        else:
            complete = True
    found.sort(key=lambda reduct: (len(reduct), reduct))
    return AllReducts(tuple(map(system.named, found)), complete)


def shortest_reduct(
    system: DecisionSystem,
    granulation: Granulation,
    time_limit: float | None,
    progress: Progress | None = None,
) -> ShortestReduct:
    """Start from the greedy reduct, and look only for shorter ones than the last found."""
    enumeration = _Enumeration(system, granulation, time_limit, progress)
    greedy = Run(
        system, Settings(measure=Dependency(), granulation=granulation), part(progress, 0, 0)
    )
    best, proven = sorted(greedy.search().chosen), False
    with suppress(StopSearchError, KeyboardInterrupt):
        enumeration.search.bound = len(best) - 1
        for best in enumeration.reducts():
            enumeration.search.bound = len(best) - 1
        proven = True
    return ShortestReduct(system.named(best), proven)
