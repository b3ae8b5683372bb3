"""The objective of a measure over the counting engine."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....stored import stored
from ...data.system import DecisionSystem
from ...evaluation.content import content_order
from ...runtime.lazy import lazy
from ...runtime.progress import Watch
from ..relations.engine import BatchScorer
from ..relations.granulation import Granulation
from ..relations.space import Space, granulate
from ..relations.start import start_any_engine
from ..relations.sums import IMPURITY, OUTSIDE, Request, RowMeans
from .counted import Entropy
from .measure import Measure
from .objective import BATCHES, Columns, Objective, SampledValues


@stored("profile")
@dataclass(frozen=True)
class Profile:
    """The training rows under a reduct. All are shares of weight."""

    positive: dict[str, float]  #: per class, its rows in the positive region
    alone: float  #: rows that are their own only neighbor


class _RoundSums(NamedTuple):
    """The sums under one set with each further attribute, as far as they were asked for."""

    is_known: np.ndarray
    sums: np.ndarray


class Counts:
    """An engine's sums, kept: for whole sets, and for the candidates of the first and last round.

    With `all_rounds`, it keeps those of every round, for searches that go the same way again.
    """

    def __init__(
        self,
        system: DecisionSystem,
        space: Space,
        request: Request,
        watch: Watch,
        n_jobs: int | None,
        all_rounds: bool = False,
    ) -> None:
        self.system = system
        self.request = request
        self.watch = watch
        self.engine = start_any_engine(space, watch, request, n_jobs)
        self.total = float(system.class_weights.sum())
        self._all_rounds = all_rounds
        empty = self.engine.sums(())
        empty[:, 0, OUTSIDE] = system.class_weights if request.by_class else self.total
        empty[:, 0, IMPURITY] = 0  # no row is positive yet
        self._sets = {frozenset[int](): empty[:, 0]}
        self._rounds: dict[frozenset[int], _RoundSums] = {}
        self.empty = self.means(())

    def sums(self, columns: Columns) -> np.ndarray:
        key = frozenset(columns)
        if key not in self._sets:
            last = columns[-1]
            earlier = self._rounds.get(key - {last})
            if earlier is not None and earlier.is_known[last]:
                self._sets[key] = earlier.sums[:, last].copy()
            else:
                self._sets[key] = self.engine.sums(columns)[:, 0]
        return self._sets[key]

    def sums_with(self, columns: Columns, candidates: np.ndarray) -> np.ndarray:
        is_known, sums = self._round(frozenset(columns))
        new = candidates[~is_known.take(candidates)]
        if len(new):
            sums[:, new] = self.engine.try_each(columns, new)
            is_known[new] = True
        return sums.take(candidates, axis=1)

    def means(self, columns: Columns) -> RowMeans:
        return RowMeans(*(_overall(self.sums(columns)) / self.total).tolist())

    def means_with(self, columns: Columns, candidates: np.ndarray) -> RowMeans:
        return RowMeans(*_overall(self.sums_with(columns, candidates)).T / self.total)

    @lazy
    def shuffled_rows(self) -> np.ndarray:
        """Samples are the first of these. They depend on the rows' content, not on their order."""
        return np.random.default_rng(0).permutation(content_order(self.system))

    def _round(self, key: frozenset[int]) -> _RoundSums:
        if key not in self._rounds:
            if not self._all_rounds:  # the first round stays, since it settles ties
                self._rounds = {chosen: kept for chosen, kept in self._rounds.items() if not chosen}
            n_groups, n_fields = self._sets[frozenset()].shape
            n_attributes = len(self.system.names)
            sums = np.empty((n_groups, n_attributes, n_fields))
            self._rounds[key] = _RoundSums(np.zeros(n_attributes, bool), sums)
        return self._rounds[key]


class _BatchSums:
    """The sums under one set with each further attribute, over a sample that grows on demand."""

    def __init__(self, scorer: BatchScorer, rows: np.ndarray, n_attributes: int) -> None:
        self._scorer = scorer
        self._rows = rows
        self._n_attributes = n_attributes
        #: By the size of a sample, which candidates are known in the rows that it added, and sums.
        self._parts: dict[int, _RoundSums] = {}

    def estimates(self, candidates: np.ndarray, size: int) -> np.ndarray:
        """Return each batch's estimate of the sums of all rows: batches x groups x candidates."""
        ends = sorted({size, *(end for end in self._parts if end < size)})
        sums = sum(self._part(candidates, start, end) for start, end in pairwise([0, *ends]))
        return np.asarray(sums * (len(self._rows) * BATCHES / size))

    def _part(self, candidates: np.ndarray, start: int, end: int) -> np.ndarray:
        kept = self._parts.get(end)
        new = candidates if kept is None else candidates[~kept.is_known[candidates]]
        if len(new):
            sums = self._scorer(new, list(self._rows[start:end].reshape(-1, BATCHES).T))
            if kept is None:
                shape = *sums.shape[:2], self._n_attributes, sums.shape[3]
                kept = _RoundSums(np.zeros(self._n_attributes, bool), np.empty(shape))
                self._parts[end] = kept
            kept.sums[:, :, new] = sums
            kept.is_known[new] = True
        return self._parts[end].sums[:, :, candidates]


def _overall(sums: np.ndarray) -> np.ndarray:
    return sums[0] if len(sums) == 1 else sums.sum(axis=0)


class Counted(Objective):
    """A measure, computed from counts."""

    def __init__(self, counts: Counts, measure: Measure) -> None:
        self.counts = counts
        self.measure = measure
        self.n_attributes = len(counts.system.names)
        self.n_rows = len(counts.system.labels)
        self.slack = measure._slack_in(counts.system)
        on_blocks = measure._monotone_on_blocks and bool(counts.engine.space.exact.all())
        self.monotone = counts.request.any_foe or on_blocks

    def value(self, columns: Columns) -> float:
        return float(self.measure._value(self.counts.means(columns), self.counts.empty))

    def with_each(self, columns: Columns, candidates: np.ndarray) -> np.ndarray:
        return self.measure._value(self.counts.means_with(columns, candidates), self.counts.empty)

    def sampled(self, columns: Columns, n_candidates: int) -> SampledValues | None:
        counts = self.counts
        scorer = counts.engine.batch_scorer(columns, n_candidates)
        if scorer is None:
            return None
        batches = _BatchSums(scorer, counts.shuffled_rows, self.n_attributes)

        def values(candidates: np.ndarray, size: int) -> np.ndarray:
            sums = batches.estimates(candidates, size)
            means = sums.sum(axis=1, keepdims=True) / counts.total
            if counts.request.by_class:
                by_class = sums / counts.system.class_weights[:, None, None]
                means = np.concatenate([means, by_class], axis=1)
            return np.asarray(
                self.measure._value(RowMeans(*np.moveaxis(means, 3, 0)), counts.empty)
            )

        return values

    def expect(self, columns: Columns) -> None:
        if columns:
            self.counts.engine.prepare(columns)

    def gains_by_class(self, columns: Columns, candidates: np.ndarray) -> np.ndarray:
        counts = self.counts
        sizes = self.counts.system.class_weights[:, None]

        def values(sums: np.ndarray) -> np.ndarray:
            means = RowMeans(*sums.transpose(2, 0, 1) / sizes)
            return np.asarray(self.measure._value(means, counts.empty))

        after = values(counts.sums_with(columns, candidates))
        before = values(counts.sums(columns)[:, None])
        return after - before

    def alone(self, candidates: np.ndarray) -> np.ndarray:
        return Entropy()._value(self.counts.means_with((), candidates), self.counts.empty)

    def under(self, measure: Measure) -> "Counted":
        """It shares these counts if it needs the same ones."""
        counts = self.counts
        request = measure._request(self.counts.system)
        if counts.engine.space.directions is not None:  # an order has but one measure
            return self
        if request != replace(counts.request, by_class=False):
            space = counts.engine.space
            n_jobs = counts.engine.threads.count
            counts = Counts(counts.system, space, request, counts.watch, n_jobs)
        return Counted(counts, measure)

    def profile(self, columns: Columns) -> Profile:
        system = self.counts.system
        own, foes = self.counts.engine.own_and_foes(columns)
        positive = own >= self.counts.request.terms()[0] * (own + foes)
        shares = np.bincount(system.labels, system.weights * positive) / system.class_weights
        alone = np.average(own + foes <= system.weights, weights=system.weights)
        return Profile(dict(zip(system.classes, shares.tolist(), strict=True)), float(alone))

    def isolates(self, column: int) -> bool:
        """Tell whether an attribute by itself leaves most rows without a neighbor."""
        space = self.counts.engine.space
        if space.exact[column]:
            most_alone = space.sizes[space.slot[column]]
        else:
            # Rows that are alone lie more than a radius apart.
            most_alone = np.fmax.reduce(space.coords[column]) + 2
        return bool(most_alone > len(space.labels) / 2 and self.profile([column]).alone > 0.5)


def taken_by(measure: Measure, system: DecisionSystem) -> DecisionSystem:
    """Refuse a numeric decision, or let its quartiles stand in wherever classes are counted."""
    if not measure._takes_numbers:
        system.require_classes("this measure")
    if system.numbers is None or system.classes:
        return system
    ranges = [system.numbers[system.labels == label] for label in range(system.labels.max() + 1)]
    names = tuple(f"{numbers.min():.6g} to {numbers.max():.6g}" for numbers in ranges)
    return replace(system, classes=names, class_ids=np.arange(len(names)))


def objective_of(
    system: DecisionSystem,
    granulation: Granulation,
    measure: Measure,
    watch: Watch,
    n_jobs: int | None = None,
    *,
    by_class: bool = False,
    all_rounds: bool = False,
) -> Counted:
    system = taken_by(measure, system)
    request = replace(measure._request(system), by_class=by_class)
    space = granulate(system, granulation, watch)
    return Counted(Counts(system, space, request, watch, n_jobs, all_rounds), measure)
