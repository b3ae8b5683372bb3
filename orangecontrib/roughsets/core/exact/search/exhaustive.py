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

#: The seconds past the time limit that are allowed for work without which there is no answer.
_GRACE = 0.6
#: The most seconds between two looks at the clock while counting. A longer silence is compiling.
_SILENCE = 0.5
#: A set must cost less than this share of the best one's price, so that rounding is no saving.
_CHEAPER = 1 - 1e-12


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
    if granulation.bins or granulation.metric == "chebyshev":
        return True
    radii = granulation.radii or {}
    uncut = [name for name in numeric if name not in (granulation.cuts or {})]
    measured = [name for name in uncut if radii.get(name, granulation.radius) > 0]
    return len(measured) < 2


class _Clock:
    """Reports progress, and ends the search at its time limit."""

    def __init__(self, time_limit: float | None, progress: Progress | None) -> None:
        self.done = 0.0  #: the share of the wanted reducts that are found
        self._seconds = np.inf if time_limit is None else checks.number("time_limit", time_limit, 0)
        self._watch = Watch(progress)
        self._began = monotonic()
        self._last_asked = self._began
        self._compiling = 0.0

    def check(self) -> None:
        elapsed = monotonic() - self._began
        self._watch(max(self.done, elapsed / (self._seconds or 1)))
        if elapsed > self._seconds:
            raise StopSearchError

    def check_gently(self, _done: float) -> None:
        """For the work without which there is no answer. Compiling is not held against it."""
        now = monotonic()
        silence = now - self._last_asked
        self._last_asked = now
        if silence > _SILENCE:
            self._compiling += silence
        self._watch()
        if now - self._began - self._compiling > self._seconds + _GRACE:
            raise StopSearchError


class _Enumeration:
    """Reducts are the minimal hitting sets of the discernibility matrix's entries."""

    def __init__(
        self, system: DecisionSystem, granulation: Granulation, tariff: Tariff, clock: _Clock
    ) -> None:
        if not can_enumerate(system.named(np.flatnonzero(system.levels == 0)), granulation):
            raise ValueError(
                f"All reducts cannot be listed under the {granulation.metric.capitalize()} metric, "
                "where numeric attributes act only together. Choose the Chebyshev metric, bins, "
                "or a radius of 0."
            )
        self._system = system
        self._discerner = discerner_of(system, granulation, Watch(clock.check_gently))
        self.search = HittingSets(tariff, self._discerner.missed, clock.check)

    def reducts(self, require: Sequence[str], forbid: Sequence[str]) -> Iterator[list[int]]:
        required = list(self._system.columns(require))
        forbidden = list(self._system.columns(forbid))
        both = sorted(set(require) & set(forbid))
        if both:
            raise ValueError(f"{checks.listing(both)} is required and forbidden. Choose one.")
        allowed = bit_set(~np.isin(self._discerner.columns, required + forbidden))
        for chosen in self.search(required, allowed):
            if all(self._is_needed(column, chosen) for column in required):
                yield sorted(chosen)

    def _is_needed(self, column: int, chosen: list[int]) -> bool:
        others = [other for other in chosen if other != column]
        return not others or not self._discerner.suffice(others)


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
    clock = _Clock(time_limit, progress)
    found: list[list[int]] = []
    complete = False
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
    clock = _Clock(time_limit, progress)
    best = None
    proven = False
    with suppress(StopSearchError, KeyboardInterrupt):
        enumeration = _Enumeration(system, granulation, tariff, clock)
        greedy = []
        if not (require or forbid):
            settings = Settings(measure=Dependency(), granulation=granulation)
            greedy.append(sorted(Run(system, settings, clock.check_gently).search().chosen))
        for best in chain(greedy, enumeration.reducts(require, forbid)):
            enumeration.search.bound = _CHEAPER * tariff.of(best)
        proven = True
    if best is None:
        return None
    return CheapestReduct(system.named(best), tariff.of(best), proven)
