"""The Prediction search: which attributes predict rows that they have not seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from .. import checks
from ..checks import listing
from ..measures.predictive import Fit
from ..progress import Progress, Watch, part
from ..settings import Checked, Count, Names
from ..system import DecisionSystem
from ..threads import Threads
from .backward import Elimination, affordable, eliminate
from .sizing import COPY, Point, choose_size, held_out_curve, predicts
from .study import Learn, Study, samples


@dataclass(kw_only=True, eq=False, repr=False)
class PredictionSettings(Checked):
    size: Annotated[int | None, Count(
        "Columns to keep", unset="automatic", says="{} columns", flag="--size",
        hint="Automatic takes the fewest that predict held-out rows about as well as any number.",
    )] = None  # fmt: skip
    keep: Annotated[Iterable[str], Names(says=lambda keep: f"always with {listing(keep, 3)}")] = ()
    never: Annotated[Iterable[str], Names(says=lambda no: f"never with {listing(no, 3)}")] = ()
    random_state: int | None = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.random_state = checks.seed(self.random_state)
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

    @property
    def columns(self) -> np.ndarray:
        return self.found.order[: self.size]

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
    watch, random = Watch(progress), np.random.default_rng(settings.random_state)
    threads, earlier = Threads(watch, n_jobs), None
    for i, sample in enumerate(samples(system, random)):
        whole = sample is system
        step = Watch(part(watch, i / 3, 1 if whole else (i + 1) / 3))
        with threads.turn():
            choice = _choose(Study(sample, pool, keep, learn, random, threads), settings.size, step)
        if whole or (earlier and _agree(choice, earlier)):
            return choice, True
        earlier = choice
    return choice, False


def _choose(study: Study, size: int | None, watch: Watch) -> Choice:
    found = eliminate(
        study.cases, study.pool, study.keep, study.threads, Watch(part(watch, 0, 0.3))
    )
    curve = held_out_curve(study, Watch(part(watch, 0.3, 1)))
    beats_chance = predicts(study, curve)
    advised = choose_size(study, found, curve) if beats_chance else max(len(study.keep), 1)
    points = {n: Point(gains.score, gains.error) for n, gains in curve.items()}
    size = min(size or advised, len(study.pool))
    return Choice(study, found, size, advised, beats_chance, points)


def _agree(later: Choice, earlier: Choice) -> bool:
    """Whether the earlier choice has each of the later one's attributes, or a near copy of it."""
    these, those = (choice.found.order[: choice.advised] for choice in (later, earlier))
    return later.predicts and bool(
        (later.study.cases.likeness(these, those).max(axis=1) > COPY).all()
    )
