"""Which kinds of member a table gets, and each one's reduct."""

from dataclasses import dataclass

import numpy as np

from ...predictive.additive.fitting import fit_additive
from ...runtime.progress import Watch
from .boosting import fit_boosting
from .forest import draw_reduct, grow_forest
from .importance import leading, screened, steady_importances
from .inputs import EncodedRows, TrainingTable
from .kernels import N_KERNELS, fit_kernels
from .model import AdditiveMember, Member
from .networks import fit_networks

BOOSTED, ADDITIVE, NETWORKS = "boosted trees", "additive model", "neural networks"
KERNELS, TREES = "soft neighborhoods", "full-grown trees"

#: Up to so many rows, kernels predict better than networks and take less time.
FEW_ROWS = 1_500
N_NETWORKS = 3
#: Boosting and the additive model fit each class apart, which beyond so many takes too long.
MOST_CLASSES = 40
#: A smaller ensemble has trees only.
FEWEST_MIXED = 10
#: A fold only weighs the kinds, so it grows fewer trees.
FOLD_TREES = 16
#: A reduct has the attributes with this share of the importance.
COVERED = 0.99
#: The additive model reads so many attributes at most, and adds so many pairs.
ADDITIVE_ATTRIBUTES, PAIRS = 60, 10


@dataclass(frozen=True)
class Lineup:
    """How many members of each kind there are."""

    has_boosting: bool  #: and with it the additive model
    n_networks: int
    has_kernels: bool
    n_random_trees: int
    n_greedy_trees: int = 0

    @classmethod
    def of(cls, n_members: int, n_rows: int, n_classes: int, is_ordered: bool) -> "Lineup":
        if is_ordered:  # the other kinds cannot promise that more is better
            return cls(True, 0, False, 0)
        if n_members < FEWEST_MIXED:
            return cls(False, 0, False, n_members)
        has_boosting = n_classes <= MOST_CLASSES
        if n_rows <= FEW_ROWS:
            n_trees = n_members - 2 * has_boosting - N_KERNELS
            return cls(has_boosting, 0, True, n_trees - n_trees // 2, n_trees // 2)
        return cls(has_boosting, N_NETWORKS, False, n_members - 2 * has_boosting - N_NETWORKS)


class Members:
    """Fits the members of a lineup on one table.

    length: for boosting. Held-out rows there mean a fold, which gets fewer networks and trees.
    """

    def __init__(
        self,
        table: TrainingTable,
        lineup: Lineup,
        is_kept: np.ndarray,
        length: int | tuple[EncodedRows, np.ndarray],
        random: np.random.Generator,
        watch: Watch,
    ) -> None:
        self.fitted: list[Member] = []
        self.kinds: list[str] = []
        self.reducts: list[np.ndarray] = []
        self.best_rounds = 0
        is_fold = not isinstance(length, int)
        pool = screened(table, is_kept)

        if lineup.has_boosting:
            boosting = fit_boosting(table, pool, length, int(random.integers(2**31)), watch)
            self.best_rounds = boosting.best_rounds
            importances = boosting.gains
            self._add(BOOSTED, boosting.member, [leading(boosting.gains, 1, is_kept)])
        if lineup.has_kernels or not lineup.has_boosting:
            importances = steady_importances(table, pool, random, watch)
        importances[pool] += 1e-6  # so that a table of noise still has a reduct
        reduct = leading(importances, COVERED, is_kept)
        watch(0.3)

        if lineup.has_boosting:
            strongest = reduct[np.argsort(-importances[reduct])[:ADDITIVE_ATTRIBUTES]]
            own = np.union1d(strongest, np.flatnonzero(is_kept))
            self._add(ADDITIVE, _fit_additive(table, own, watch), [own])
        watch(0.4)
        if lineup.has_kernels:
            for member in fit_kernels(table, reduct, importances, watch):
                self._add(KERNELS, member, [reduct])
        if lineup.n_networks:
            count = 1 if is_fold else lineup.n_networks
            networks = fit_networks(table, reduct, importances, count, random, watch)
            self._add(NETWORKS, networks, [reduct] * count)
        watch(0.7)
        for is_greedy, count in ((False, lineup.n_random_trees), (True, lineup.n_greedy_trees)):
            if count:
                chances = importances**2 if is_greedy else importances
                n_trees = min(count, FOLD_TREES) if is_fold else count
                drawn = [draw_reduct(chances, is_kept, random) for _ in range(n_trees)]
                self._add(TREES, grow_forest(table, drawn, is_greedy, random, watch), drawn)
        watch(1)

    def _add(self, kind: str, member: Member, reducts: list[np.ndarray]) -> None:
        self.kinds.append(kind)
        self.fitted.append(member)
        self.reducts += reducts


def _fit_additive(table: TrainingTable, attributes: np.ndarray, watch: Watch) -> AdditiveMember:
    model = fit_additive(
        table.system.restrict(attributes.tolist()),
        table.order,
        granules=table.granules.restrict(attributes.tolist()),
        most_pairs=PAIRS,
        progress=lambda _: watch(),
    )
    return AdditiveMember(attributes, model)
