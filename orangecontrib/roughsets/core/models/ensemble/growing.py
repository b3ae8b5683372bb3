"""Which attributes matter, and the trees that are grown on draws of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import tree as trees

from ...data.encoding import fences
from ...data.rates import rated_parts
from ...data.system import DecisionSystem
from ...evaluation.splits import sample_rows
from ...evaluation.units import units_of
from ...predictive.soft.cases import Cases
from ...predictive.soft.elimination import affordable
from ...predictive.soft.evidence import evidence
from ...predictive.soft.fit import Fit
from ...runtime.progress import Progress, Watch, part
from ...runtime.threads import Threads
from .terms import Rating, Terms
from .tree import Tree

#: The neighborhoods, the first importances and the members' weights come from so many rows.
SAMPLE = 2_000
#: A tree sees this share of the units, and at most so many rows, so that it ends within a second.
SHARE, TREE_ROWS = 0.85, 40_000
#: Trees that see all attributes, and only serve to weigh them.
SCOUTS = 16
#: Of a wider table, only as many columns as there are rows take part, within these bounds.
POOL = 300, 1_000
#: With a time column, rows are left out in so many stretches of time.
STRETCHES = 10
ROWS_AT_ONCE = 4_096


@dataclass(frozen=True, eq=False)
class Ground:
    """A table made ready for members. Its columns are those of `rating`, cut to the `pool`."""

    system: DecisionSystem
    units: np.ndarray
    sample: np.ndarray
    rating: Rating
    pool: np.ndarray
    terms: Terms
    tamed: np.ndarray  #: all rows x terms
    straight: np.ndarray  #: the sample's rows x terms
    answers: np.ndarray  #: per row, its class, or its number as a standard score
    origin: tuple[float, float]  #: the mean and the unit of those scores
    keep: np.ndarray  #: per column, whether every member has it
    importances: np.ndarray

    @property
    def width(self) -> int:
        return len(self.system.classes) or 1

    def decided(self, rows: np.ndarray) -> np.ndarray:
        answers = self.answers[rows, None]
        return (answers == np.arange(self.width)) * 1.0 if self.system.classes else answers

    def attributes(self, columns: np.ndarray) -> tuple[int, ...]:
        return tuple(dict.fromkeys(self.rating.owners[self.pool[columns]].tolist()))

    def draw(self, power: float, random: np.random.Generator) -> np.ndarray:
        """Return some columns, each with a chance that grows as a power of its importance."""
        m = len(self.pool)
        size = max(3, round(min(0.75 * m, 4 * m**0.5)), self.keep.sum() + 1)
        lots = random.exponential(size=m) / (self.importances**power + 1e-12)
        return np.argsort(np.where(self.keep, -1, lots))[:size]


def prepare(
    system: DecisionSystem, keep: Sequence[int], random: np.random.Generator,
    n_jobs: int | None, watch: Watch,
) -> Ground:  # fmt: skip
    units, sample = _units(system), sample_rows(system.labels, SAMPLE, random)
    answers, origin = _answers(system)
    rated = rated_parts(answers, bool(system.classes))
    rating, values = Rating.of(system.values, system.levels, rated, units)
    levels = system.levels[rating.owners]
    levels, kept = levels * np.isin(rating.owners, rating.plain), np.isin(rating.owners, keep)
    watch(0.1)

    names = system.named(rating.owners)
    seen = replace(system, values=values, levels=levels, names=names).subset(sample)
    cases, pool = Cases.of(seen, units[sample]), np.arange(len(levels))
    if len(pool) > (most := np.clip(len(sample), *POOL)):
        alone = np.where(kept, np.inf, evidence(cases, shuffles=0)[0])
        pool = np.sort(np.argsort(-alone, kind="stable")[: max(most, kept.sum())])
    with (threads := Threads(watch, n_jobs)).turn():
        needs = Fit(affordable(cases, len(pool)), pool, threads).needs()

    terms, tamed = Terms.of(seen.values[:, pool], levels[pool]), []
    for start in range(0, len(values), ROWS_AT_ONCE):
        watch(0.4 + 0.2 * start / len(values))
        tamed.append(terms.tamed(values[start : start + ROWS_AT_ONCE, pool]))
    ground = Ground(
        system, units, sample, rating, pool, terms, np.vstack(tamed),
        terms.straight(seen.values[:, pool]), answers, origin, kept[pool], needs,
    )  # fmt: skip
    by_trees, scouting = np.zeros(len(pool)), Watch(part(watch, 0.6, 1))
    for i in range(SCOUTS):
        scouting(i / SCOUTS)
        fitted = _grow(ground, np.arange(len(terms.owners)), False, 1.5, random)[0]
        by_trees += np.bincount(terms.owners, fitted.feature_importances_, len(pool))
    return replace(ground, importances=(needs + by_trees / (by_trees.sum() or 1)) / 2)


def _units(system: DecisionSystem) -> np.ndarray:
    if system.times is None or system.groups is not None:
        return units_of(system)
    cuts = np.nanquantile(system.times, np.arange(1, STRETCHES) / STRETCHES)
    return units_of(replace(system, groups=cuts.searchsorted(system.times)))


def _answers(system: DecisionSystem) -> tuple[np.ndarray, tuple[float, float]]:
    """A far value of a numeric decision is drawn in, or every member would bend toward it."""
    if system.numbers is None:
        return system.labels, (0.0, 1.0)
    numbers = system.numbers
    numbers = numbers.clip(*fences(np.sort(numbers)[:, None], np.array([len(numbers)])))
    mean, unit = float(numbers.mean()), float(numbers.std()) or 1.0
    return (numbers - mean) / unit, (mean, unit)


def _grow(
    ground: Ground, terms: np.ndarray, is_greedy: bool, breadth: float, random: np.random.Generator
) -> tuple[Any, np.ndarray]:
    """Return a tree, and per unit whether it may have seen it."""
    system, n_units = ground.system, ground.units.max() + 1
    is_seen = random.permutation(n_units) < max(int(SHARE * n_units), 1)
    rows = np.flatnonzero(is_seen[ground.units])
    rows = rows[sample_rows(system.labels[rows], TREE_ROWS, random)]
    tried = breadth * len(terms) ** 0.5
    if system.classes:
        kind, leaf = (trees.ExtraTreeClassifier, trees.DecisionTreeClassifier)[is_greedy], 1
    else:
        kind, leaf = (trees.ExtraTreeRegressor, trees.DecisionTreeRegressor)[is_greedy], 2
        tried *= 1.5
    tree = kind(
        max_features=min(math.ceil(tried - 0.5), len(terms)),
        min_samples_leaf=leaf,
        random_state=int(random.integers(2**31)),
    )
    cells, weights = np.asfortranarray(ground.tamed[np.ix_(rows, terms)]), system.weights[rows]
    return tree.fit(
        cells, ground.answers[rows], weights / weights.max(), check_input=False
    ), is_seen


#: A member's attributes and tree, and the sample's rows that it has not seen.
Grown = tuple[tuple[int, ...], Tree, np.ndarray]


def grow_team(
    ground: Ground,
    is_greedy: bool,
    seeds: Sequence[np.random.SeedSequence],
    progress: Progress | None,
) -> list[Grown]:
    """Greedy trees take the best cut of few, important attributes; the others cut at random."""
    watch, grown = Watch(progress), list[Grown]()
    for random in map(np.random.default_rng, seeds):
        watch(len(grown) / len(seeds))
        columns = ground.draw(1 + is_greedy, random)
        terms = np.flatnonzero(np.isin(ground.terms.owners, columns))
        fitted, is_seen = _grow(ground, terms, is_greedy, 2 - is_greedy, random)
        unseen = ~is_seen[ground.units[ground.sample]]
        grown.append((ground.attributes(columns), Tree.of(fitted, terms, ground.width), unseen))
    return grown
