"""Which kinds of member a table gets, how many of each, and how long they learn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .kernels import N_KERNELS

BOOSTED = "boosted trees"
ADDITIVE = "additive model"
NETWORKS = "neural networks"
KERNELS = "soft neighborhoods"
TREES = "full-grown trees"

#: Up to this many rows, kernels predict better than networks and take less time.
FEW_ROWS = 1_500
#: Boosting and the additive model fit each class apart, which takes too long for more classes.
MOST_CLASSES = 40
#: A smaller ensemble has no room for one member of each kind, and has trees only.
FEWEST_MIXED = 10
#: Networks are the dearest members, and the mean of three has lost most of their scatter.
N_NETWORKS = 3
#: A fold only weighs the kinds, so it has one network and this many trees.
FOLD_TREES = 16
#: A kind with this share of the prediction gets all its members, and a lighter one fewer.
FULL_SHARE = 0.5

#: In a fold, boosting learns at this rate for this many rounds at most.
RATE = 0.14
MOST_ROUNDS = 400
#: On few rows it has little weight, and at the lower rate would take most of the time.
FEW_ROWS_RATE = 0.4
#: Where no row can be held out, it takes this many rounds, which overfit no table by much.
UNTESTED_ROUNDS = 30
#: On all rows its rate is divided by this, which gained a tenth of a point.
SLOWING = 2
#: A network's steps grow with the root of the rows, at most to 1,200 for 10,000. Twice as many
#: gained nothing.
STEPS_A_ROOT = 12
MOST_STEPS = 10_000
#: On all rows, members learn this many times as long as suited a fold's fewer rows.
MORE_ROUNDS = 1.2
MORE_STEPS = 1.4


@dataclass(frozen=True, kw_only=True)
class Lineup:
    rounds: int = 0  #: of boosting; 0 for no such member
    rate: float = RATE
    has_additive: bool = False
    has_kernels: bool = False
    n_networks: int = 0
    steps: int = 0  #: of each network
    n_trees: int = 0

    @classmethod
    def of(cls, n_members: int, n_rows: int, n_classes: int, is_ordered: bool) -> "Lineup":
        if is_ordered:  # the other kinds cannot promise that more is better
            return cls(rounds=UNTESTED_ROUNDS, has_additive=True)
        if n_members < FEWEST_MIXED:
            return cls(n_trees=n_members)
        lineup = cls()
        n_left = n_members
        if n_classes <= MOST_CLASSES:
            lineup = cls(rounds=UNTESTED_ROUNDS, has_additive=True)
            n_left -= 2
        if n_rows <= FEW_ROWS:
            return replace(lineup, rate=FEW_ROWS_RATE, has_kernels=True, n_trees=n_left - N_KERNELS)
        steps = min(round(STEPS_A_ROOT * n_rows**0.5), MOST_STEPS)
        return replace(lineup, n_networks=N_NETWORKS, steps=steps, n_trees=n_left - N_NETWORKS)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kind behind each weight. The trees have one weight, and so have the networks."""
        counts = {
            BOOSTED: self.rounds > 0,
            ADDITIVE: self.has_additive,
            KERNELS: N_KERNELS if self.has_kernels else 0,
            NETWORKS: self.n_networks > 0,
            TREES: self.n_trees > 0,
        }
        return tuple(kind for kind, count in counts.items() for _ in range(count))

    def in_a_fold(self) -> "Lineup":
        """Return a smaller lineup of the same kinds, whose members stop early."""
        return replace(
            self,
            rounds=MOST_ROUNDS if self.rounds else 0,
            n_networks=min(self.n_networks, 1),
            n_trees=min(self.n_trees, FOLD_TREES),
        )

    def after_folds(self, rounds: float, steps: float, shares: Mapping[str, float]) -> "Lineup":
        """Return the lineup for all rows, given the folds' best lengths and each kind's share."""
        lineup = replace(
            self,
            rounds=round(SLOWING * MORE_ROUNDS * rounds),
            rate=self.rate / SLOWING,
            steps=round(MORE_STEPS * steps),
        )
        if not self.n_networks:  # the table is small or the ensemble is, so members cost little
            return lineup
        return replace(
            lineup,
            n_networks=_earned(self.n_networks, shares[NETWORKS]),
            n_trees=_earned(self.n_trees, shares[TREES]),
        )


def _earned(count: int, share: float) -> int:
    return max(1, math.ceil(count * min(share / FULL_SHARE, 1)))
