"""Fits the members, and weighs each kind by how it predicts rows that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import nnls

from ....stored import stored
from ...runtime.jobs import run_jobs
from ...runtime.progress import Progress, Watch
from .growing import ROWS_AT_ONCE, Ground, Grown, grow_team
from .near import KINDS, Near, fit_near
from .terms import Rating, Terms
from .tree import Tree

#: Trees in one job.
TEAM = 6
#: A smaller ensemble has trees only.
FEW_MEMBERS = 10
#: Equal weights count for about so many rows.
DOUBT = 15


@stored("ensemble members")
@dataclass(frozen=True, eq=False)
class Committee:
    """Saved models hold this, so its fields are fixed."""

    rating: Rating
    pool: np.ndarray
    terms: Terms
    forests: tuple[tuple[Tree, ...], ...]
    nears: tuple[Near, ...]
    weights: np.ndarray  #: per forest, then per member of the `nears`
    guess: np.ndarray
    origin: tuple[float, float]
    reducts: tuple[tuple[int, ...], ...]  #: per member, its attributes

    def predict(self, values: np.ndarray) -> np.ndarray:
        """Return rows x the shares of the classes, or x one number."""
        slabs = np.array_split(values, 4 * len(values) // ROWS_AT_ONCE + 1)
        return self.origin[0] + self.origin[1] * np.vstack(list(map(self._predict, slabs)))

    def _predict(self, values: np.ndarray) -> np.ndarray:
        Watch()()
        columns = self.rating.columns(values)[:, self.pool]
        views = {1: self.terms.tamed(columns), 2: self.terms.straight(columns)}
        said = [sum(tree.say(views[1]) for tree in trees) / len(trees) for trees in self.forests]
        said += [self.guess + x for near in self.nears for x in near.predict(views[near.power])]
        leads = np.array([_possible(x) - self.guess for x in said])
        return _possible(self.guess + np.tensordot(self.weights, leads, 1))


def _possible(said: Any) -> np.ndarray:
    """Return the nearest shares that sum to 1 with none negative. One number stays as it is."""
    if said.shape[1] == 1:
        return np.asarray(said)
    excess = (np.sort(said)[:, ::-1].cumsum(axis=1) - 1) / np.arange(1, said.shape[1] + 1)
    return np.asarray(said - excess.max(axis=1, keepdims=True)).clip(0, 1)


def convene(
    ground: Ground, n_members: int, seed: np.random.SeedSequence, n_jobs: int | None,
    progress: Progress | None,
) -> Committee:  # fmt: skip
    sample, powers = ground.sample, list(KINDS) * (n_members >= FEW_MEMBERS)
    decided, weights = ground.decided(sample), ground.system.weights[sample]
    weights = weights / weights.mean()
    guess, tamed = weights @ decided / len(sample), ground.tamed[sample]
    n_near = sum(len(KINDS[power]) for power in powers)
    seeds, by_term = seed.spawn(n_members - n_near), ground.importances[ground.terms.owners]
    witnessed = by_term, decided - guess, weights, ground.units[sample]
    jobs: list[tuple[Any, ...]] = [
        (fit_near, power, tamed if power == 1 else ground.straight, *witnessed) for power in powers
    ]
    teams = [
        (is_greedy, own[start : start + TEAM])
        for is_greedy, own in ((False, seeds[::2]), (True, seeds[1::2]))
        for start in range(0, len(own), TEAM)
    ]
    done = run_jobs(_call, jobs + [(grow_team, ground, *team) for team in teams], n_jobs, progress)
    nears, forests = done[: len(powers)], dict[bool, list[Grown]]()
    for (is_greedy, _), grown in zip(teams, done[len(powers) :], strict=True):
        forests.setdefault(is_greedy, []).extend(grown)

    said = [_out_of_bag(forest, tamed, guess) for forest in forests.values()]
    said += [guess + x for _, left_out in nears for x in left_out]
    is_judged = bool(powers) and np.ptp(ground.units[sample]) > 0
    everything = ground.attributes(np.argsort(-ground.importances, kind="stable"))
    return Committee(
        ground.rating, ground.pool, ground.terms,
        tuple(tuple(tree for _, tree, _ in forest) for forest in forests.values()),
        tuple(near for near, _ in nears),
        _weigh(said, decided, guess, weights) if is_judged else np.full(len(said), 1 / len(said)),
        guess, ground.origin,
        (*(drawn for forest in forests.values() for drawn, _, _ in forest), *[everything] * n_near),
    )  # fmt: skip


def _call(work: Callable[..., Any], *arguments: Any) -> Any:
    return work(*arguments)


def _out_of_bag(forest: list[Grown], terms: np.ndarray, guess: np.ndarray) -> np.ndarray:
    sums, counts = np.tile(1e-3 * guess, (len(terms), 1)), np.full((len(terms), 1), 1e-3)
    for _, tree, unseen in forest:
        sums[unseen] += tree.say(terms[unseen])
        counts[unseen] += 1
    return np.asarray(sums / counts)


def _weigh(
    said: list[np.ndarray], decided: np.ndarray, guess: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Least squares with no negative weight, drawn toward equal ones. What they lack of 1 goes to
    the guess, and what they have beyond it makes the prediction bolder."""
    roots, even = weights[:, None] ** 0.5, np.full(len(said), 1 / len(said))
    leads = np.column_stack([((_possible(x) - guess) * roots).ravel() for x in said])
    truth = ((decided - guess) * roots).ravel()
    pull = (DOUBT * ((leads @ even - truth) ** 2).sum() / len(decided)) ** 0.5 + 1e-6
    stacked = np.vstack([leads, pull * np.eye(len(said))]), np.r_[truth, pull * even]
    return np.asarray(nnls(*stacked, maxiter=200)[0])
