"""The core, all reducts and the shortest one, for `Dependency(beta=1)`."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from . import checks
from .counting.workers import Progress, Workers, part
from .granulation import REACH, Granulation
from .hitting import HittingSets, bit_set
from .measures import Dependency
from .scorer import Scorer
from .search import search
from .settings import Settings
from .system import DecisionSystem

_PAIRS_COMPARED, _PAIRS_LEARNT = 256, 8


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


class _Discerner:
    """Tells whether attributes keep the positive region, and which pairs of rows they confuse."""

    def __init__(self, system: DecisionSystem, granulation: Granulation, workers: Workers) -> None:
        checks.instance("granulation", granulation, Granulation, "Granulation(radius=0)")
        self.engine = Scorer(system, granulation, Dependency(), workers).engine
        self.columns = list(range(len(system.names)))
        self.positive = self.engine.own_and_foes(self.columns)[1] == 0

    def suffice(self, columns: Sequence[int]) -> bool:
        return not len(self.engine.clashes(columns, self.positive)[0])

    def missed(self, columns: list[int]) -> np.ndarray:
        """Return the smallest sets of discerning attributes among some confused pairs."""
        if not columns:  # a reduct is not empty
            return np.ones((1, len(self.columns)), bool)
        rows, foes = self.engine.clashes(columns, self.positive)
        step, space = len(rows) // _PAIRS_COMPARED + 1, self.engine.space
        rows, foes = rows[::step], foes[::step]
        if space.exact.all():
            discerning = (space.codes[rows] != space.codes[foes])[:, : len(self.columns)]
        else:
            discerning = (np.abs(space.coords[:, rows] - space.coords[:, foes]) > REACH).T
        return np.asarray(discerning[discerning.sum(axis=1).argsort(kind="stable")[:_PAIRS_LEARNT]])

    def indispensable(self, others: list[int], tried: list[int]) -> list[int]:
        """Return those of `tried` that cannot be left out of `others + tried` alone."""
        if self.suffice(others):
            return []
        if len(tried) == 1:
            return tried
        early, late = tried[: len(tried) // 2], tried[len(tried) // 2 :]
        return self.indispensable(others + late, early) + self.indispensable(others + early, late)


def core(system: DecisionSystem, granulation: Granulation, workers: Workers) -> tuple[str, ...]:
    discerner = _Discerner(system, granulation, workers)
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
        self._system, self._workers = system, Workers(progress=progress)
        self.discerner = _Discerner(system, granulation, self._workers)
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
        self._workers.advance(max(self.done, elapsed / (self._seconds or 1)))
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
    scorer = Scorer(system, granulation, Dependency(), Workers(progress=part(progress, 0, 0)))
    best, proven = sorted(search(scorer, Settings()).chosen), False
    with suppress(StopSearchError, KeyboardInterrupt):
        enumeration.search.bound = len(best) - 1
        for best in enumeration.reducts():
            enumeration.search.bound = len(best) - 1
        proven = True
    return ShortestReduct(system.named(best), proven)
