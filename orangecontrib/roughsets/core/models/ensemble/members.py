"""Fits the members of each kind on one table, each on its reduct."""

from dataclasses import dataclass, field

import numpy as np

from ...additive.granules import directions_of
from ...runtime.progress import Watch
from ..accurate_additive import accurate_model
from .boosting import fit_boosting
from .forest import draw_reduct, grow_forest
from .importance import leading, neighbor_importances, screened
from .inputs import TrainingTable, ValidationRows
from .kernels import fit_kernels
from .lineup import Lineup
from .model import AdditiveMember, Member
from .networks import fit_networks

#: A reduct has the attributes with this share of the importance. The rest are mostly noise.
COVERED = 0.99
#: The additive model reads this many attributes at most, as its search for pairs is quadratic.
ADDITIVE_ATTRIBUTES = 60
#: Every attribute has this much importance, so that a table of noise still has a reduct.
_LEAST_IMPORTANCE = 1e-6


@dataclass(eq=False)
class Members:
    fitted: list[Member] = field(default_factory=list)  #: a forest counts as one here
    reducts: list[np.ndarray] = field(default_factory=list)  #: per single member
    best_rounds: int = 0  #: of boosting, by the validation rows
    best_steps: int = 0  #: of the networks, likewise

    def add(self, member: Member, reducts: list[np.ndarray]) -> None:
        self.fitted.append(member)
        self.reducts += reducts


def fit_members(
    table: TrainingTable,
    lineup: Lineup,
    validation: ValidationRows | None,
    random: np.random.Generator,
    watch: Watch,
) -> Members:
    """Return members in the order of the lineup's kinds. They stop early by `validation` rows."""
    members = Members()
    is_kept = table.is_kept
    pool = screened(table, watch)

    if lineup.rounds:
        seed = int(random.integers(2**31))
        boosting = fit_boosting(table, pool, lineup.rounds, lineup.rate, validation, seed, watch)
        members.add(boosting.member, [np.flatnonzero((boosting.gains > 0) | is_kept)])
        members.best_rounds = boosting.best_rounds
        importances = boosting.gains
    if lineup.has_kernels or not lineup.rounds:
        importances = neighbor_importances(table, pool, random, watch)
    importances[pool] += _LEAST_IMPORTANCE
    reduct = leading(importances, COVERED, is_kept)
    watch(0.3)

    if lineup.has_additive:
        strongest = reduct[np.argsort(-importances[reduct])[:ADDITIVE_ATTRIBUTES]]
        attributes = np.union1d(strongest, np.flatnonzero(is_kept))
        members.add(_fit_additive(table, attributes, watch), [attributes])
    watch(0.5)

    if lineup.has_kernels:
        for member in fit_kernels(table, reduct, importances, watch):
            members.add(member, [reduct])
    if lineup.n_networks:
        networks, members.best_steps = fit_networks(
            table, reduct, importances, lineup.n_networks, lineup.steps, validation, random, watch
        )
        members.add(networks, [reduct] * lineup.n_networks)
    watch(0.8)

    if lineup.n_trees:
        reducts = [draw_reduct(importances, is_kept, random) for _ in range(lineup.n_trees)]
        members.add(grow_forest(table, reducts, random, watch), reducts)
    watch(1)
    return members


def _fit_additive(table: TrainingTable, attributes: np.ndarray, watch: Watch) -> AdditiveMember:
    """It is the most accurate scorecard, before its points are rounded."""
    system = table.system.restrict(attributes.tolist())
    directions = directions_of(system, table.order)
    model = accurate_model(system, directions, Watch(lambda _done: watch()))
    return AdditiveMember(attributes, model)
