"""The Prediction search: which attributes predict rows that they have not seen."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from ..data.prices import Prices, Tariff, as_prices, tariff
from ..data.system import DecisionSystem
from ..options import checks
from ..options.checks import listing
from ..options.settings import Checked, Count, Names, Setting
from ..runtime.progress import Progress, Watch, part
from ..runtime.threads import ONE_BLAS_THREAD, Threads
from .budget import Bargain, Market, bargains, best_for, cheapest
from .sizing import COPY, Point, choose_size, order_and_curve, predicts
from .soft.elimination import Elimination, affordable
from .soft.fit import Fit
from .study import Learn, Study, samples


@dataclass(kw_only=True, eq=False, repr=False)
class PredictionSettings(Checked):
    size: Annotated[int | None, Count(
        "Columns to keep", unset="automatic", says="{} columns", flag="--size",
        hint="Automatic takes the fewest that predict held-out rows about as well as any number.",
    )] = None  # fmt: skip
    keep: Annotated[Iterable[str], Names(says=lambda keep: f"always with {listing(keep, 3)}")] = ()
    never: Annotated[Iterable[str], Names(says=lambda no: f"never with {listing(no, 3)}")] = ()
    prices: Annotated[Prices | None, Setting(says=lambda _: "with prices")] = None
    budget: Annotated[float | None, Setting(says="within a budget of {:,.10g}")] = None
    random_state: int | None = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.random_state = checks.seed(self.random_state)
        self.prices = None if self.prices is None else as_prices(self.prices)
        if self.budget is not None:
            self.budget = checks.number("budget", self.budget, 0)
            if self.prices is None:
                raise ValueError("There is a budget, but there are no prices. Give them too.")
        if both := [name for name in self.keep if name in self.never]:
            raise ValueError(f"{listing(both)} is both always and never kept. Choose one.")
        if self.size is not None and self.size < (n_kept := len({*self.keep})):
            raise ValueError(
                f"{n_kept} columns are always kept, but the size is {self.size}. "
                "Keep fewer, or raise the size."
            )


@dataclass(frozen=True, eq=False)
class Choice:
    """What a search chose in one study."""

    study: Study
    found: Elimination
    size: int
    advised: int  #: the size that it would have chosen by itself
    predicts: bool
    curve: dict[int, Point]
    order: np.ndarray  #: the chosen first
    bargains: tuple[Bargain, ...] = ()  #: with prices, the sets that it chose from
    price: float | None = None

    @property
    def columns(self) -> np.ndarray:
        return self.order[: self.size]

    @property
    def helpful(self) -> np.ndarray:
        return self.found.order[: self.advised]

    def fit(self) -> Fit:
        start = self.found.weights[min(n for n in self.found.weights if n >= self.size)]
        return Fit(affordable(self.study.cases, self.size), self.columns, self.study.threads, start)


def choose(
    system: DecisionSystem, settings: PredictionSettings, learn: Learn | None = None,
    n_jobs: int | None = None, progress: Progress | None = None,
) -> tuple[Choice, bool]:  # fmt: skip
    """Search in growing samples until two agree. Return the choice, and whether it settled."""
    keep = tuple(dict.fromkeys(system.columns(settings.keep)))
    pool = np.delete(np.arange(len(system.names)), list(system.columns(settings.never)))
    if not len(pool):
        raise ValueError("Every column is marked as never kept. Allow at least one.")
    if settings.prices is None:
        return _settle(system, settings, pool, keep, learn, n_jobs, progress)
    priced = tariff(settings.prices, system.names, tuple(settings.never))
    least = priced.of(keep) if keep else float(priced.of([pool[priced.further(())[pool].argmin()]]))
    if settings.budget is not None and settings.budget < least:
        what = "The columns that are always kept cost" if keep else "The cheapest column costs"
        raise ValueError(f"{what} {least:,.10g}, more than the budget. Raise it to that at least.")
    choice, settled = _settle(system, settings, pool, keep, learn, n_jobs, part(progress, 0, 0.4))
    with ONE_BLAS_THREAD, choice.study.threads.turn():
        return _buy(choice, priced, settings, Watch(part(progress, 0.4, 1))), settled


def _buy(choice: Choice, priced: Tariff, settings: PredictionSettings, watch: Watch) -> Choice:
    study, order = choice.study, choice.found.order
    alone, chance = study.evidence
    proven = alone > chance
    proven[order] |= study.cases.likeness(order, choice.helpful).max(axis=1) > 0.5
    proven[choice.helpful] = True
    if choice.predicts:
        front = bargains(Market(study, priced, order, proven, settings.size or len(order)), watch)
    else:
        front = [Bargain(priced.of(least := cheapest(study, priced)), least, 0)]
    best = best_for(front, settings.budget)
    order = order[np.argsort(~np.isin(order, list(best.columns)), kind="stable")]
    size = len(best.columns)
    return replace(choice, size=size, order=order, bargains=tuple(front), price=best.price)


def _settle(
    system: DecisionSystem, settings: PredictionSettings, pool: np.ndarray, keep: tuple[int, ...],
    learn: Learn | None, n_jobs: int | None, progress: Progress | None,
) -> tuple[Choice, bool]:  # fmt: skip
    watch, random = Watch(progress), np.random.default_rng(settings.random_state)
    threads, earlier = Threads(watch, n_jobs), None
    for i, sample in enumerate(samples(system, random)):
        whole = sample is system
        step = Watch(part(watch, i / 3, 1 if whole else (i + 1) / 3))
        with ONE_BLAS_THREAD, threads.turn():
            choice = _choose(Study(sample, pool, keep, learn, random, threads), settings.size, step)
        if whole or (earlier and _agree(choice, earlier)):
            return choice, True
        earlier = choice
    return choice, False


def _choose(study: Study, size: int | None, watch: Watch) -> Choice:
    found, curve = order_and_curve(study, watch)
    beats_chance = predicts(study, curve)
    advised = choose_size(study, found, curve) if beats_chance else max(len(study.keep), 1)
    points = {n: Point(gains.score, gains.error) for n, gains in curve.items()}
    size = min(size or advised, len(study.pool))
    return Choice(study, found, size, advised, beats_chance, points, found.order)


def _agree(later: Choice, earlier: Choice) -> bool:
    """Whether the earlier choice has each of the later one's attributes, or a near copy of it."""
    these, those = (choice.found.order[: choice.advised] for choice in (later, earlier))
    return later.predicts and bool(
        (later.study.cases.likeness(these, those).max(axis=1) > COPY).all()
    )
