"""The core, all reducts, and the shortest or cheapest one, for `Dependency(beta=1)`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from time import monotonic

import numpy as np

from ....stored import stored
from ...data.prices import Tariff
from ...data.system import DecisionSystem
from ...options import checks
from ...runtime.progress import Progress, Watch
from ..measures.counted import Dependency
from ..measures.discerning import discerner_of
from ..relations.granulation import Granulation
from .hitting import HittingSets, bit_set
from .run import Run
from .settings import Settings

#: In seconds.
_GRACE, _SILENCE = 0.6, 0.5


@stored("all reducts")
@dataclass(frozen=True)
class AllReducts:
    """reducts: tuples of names in column order, shortest first. complete: there are no others."""

    reducts: tuple[tuple[str, ...], ...] = field(repr=False)
    complete: bool


@stored("shortest reduct")
@dataclass(frozen=True)
class ShortestReduct:
    """names: the shortest reduct found. proven: no shorter one exists."""

    names: tuple[str, ...]
    proven: bool


@stored("cheapest reduct")
@dataclass(frozen=True)
class CheapestReduct:
    """names: the cheapest reduct found. proven: none has a lower `price`."""

    names: tuple[str, ...]
    price: float
    proven: bool


class StopSearchError(Exception):
    """Raised by a progress callback or the clock to end a search and keep what it found."""


def core(system: DecisionSystem, granulation: Granulation, watch: Watch) -> tuple[str, ...]:
    discerner = discerner_of(system, granulation, watch)
    return system.named(discerner.indispensable([], discerner.columns))


def can_enumerate(numeric: Sequence[str], granulation: Granulation) -> bool:
    """Tell whether rows are neighbors exactly when they are under each attribute alone."""
    radii = granulation.radii or {}
    measured = sum(radii.get(name, granulation.radius) > 0 for name in numeric)
    return bool(granulation.bins or granulation.metric == "chebyshev" or measured < 2)


class _Clock:
    def __init__(self, time_limit: float | None, progress: Progress | None) -> None:
        self._seconds = np.inf if time_limit is None else checks.number("time_limit", time_limit, 0)
        self._began = self._asked = monotonic()
        self._watch, self._loading, self.done = Watch(progress), 0.0, 0.0

    def check(self) -> None:
        elapsed = monotonic() - self._began
        self._watch(max(self.done, elapsed / (self._seconds or 1)))
        if elapsed > self._seconds:
            raise StopSearchError

    def check_gently(self, _done: float) -> None:
        """For the work without which there is no answer. Loading the kernels is not held against
        it: that is what a long silence means."""
        silence, self._asked = (now := monotonic()) - self._asked, now
        self._loading += silence if silence > _SILENCE else 0
        self._watch()
        if now - self._began - self._loading > self._seconds + _GRACE:
            raise StopSearchError


class _Enumeration:
    def __init__(
        self, system: DecisionSystem, granulation: Granulation, tariff: Tariff, clock: _Clock
    ) -> None:
        checks.instance("granulation", granulation, Granulation, "Granulation(radius=0)")
        if not can_enumerate(system.named(np.flatnonzero(system.levels == 0)), granulation):
            raise ValueError(
                f"All reducts cannot be listed under the {granulation.metric.capitalize()} metric, "
                "where numeric attributes act only together. Choose the Chebyshev metric, bins, "
                "or a radius of 0."
            )
        self._system = system
        self.discerner = discerner_of(system, granulation, Watch(clock.check_gently))
        self.search = HittingSets(tariff, self.discerner.missed, clock.check)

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
    complete, clock = False, _Clock(time_limit, progress)
    with suppress(StopSearchError, KeyboardInterrupt):
        enumeration = _Enumeration(system, granulation, Tariff.flat(len(system.names)), clock)
        for reduct in enumeration.reducts(require, forbid):
            if len(found) == limit:
                break
            found.append(reduct)
            clock.done = len(found) / limit
        else:
            complete = True
    found.sort(key=lambda reduct: (len(reduct), reduct))
    return AllReducts(tuple(map(system.named, found)), complete)


def cheapest_reduct(
    system: DecisionSystem,
    granulation: Granulation,
    tariff: Tariff,
    *,
    time_limit: float | None,
    require: Sequence[str] = (),
    forbid: Sequence[str] = (),
    progress: Progress | None = None,
) -> CheapestReduct | None:
    """Start from the greedy reduct, and look only for cheaper ones than the last found.

    Return None if there is no such reduct, or time did not allow for one.
    """
    clock, best, proven = _Clock(time_limit, progress), None, False
    with suppress(StopSearchError, KeyboardInterrupt):
        enumeration = _Enumeration(system, granulation, tariff, clock)
        settings = Settings(measure=Dependency(), granulation=granulation)
        greedy = () if require or forbid else [Run(system, settings, clock.check_gently).search()]
        first = (sorted(selection.chosen) for selection in greedy)
        for best in chain(first, enumeration.reducts(require, forbid)):
            enumeration.search.bound = tariff.of(best) * (1 - 1e-12)
        proven = True
    return None if best is None else CheapestReduct(system.named(best), tariff.of(best), proven)
