"""The mean of the additive model and a small forest: a quick judge of a set of columns.

The points are smooth and find weak columns, so a short set is not punished for being short. The
trees find what matters only together.
"""

from dataclasses import dataclass

import numpy as np

from ...stored import stored
from ..additive.fit_gam import fit_additive
from ..additive.granules import Granules
from ..additive.model import Additive
from ..data.system import DecisionSystem
from ..data.target import decision_in
from ..evaluation.content import content_order
from ..runtime.progress import Progress, Watch, part
from .trees import Trees, extra_tree

N_TREES = 24
N_PAIRS = 4
#: The trees read each number as this many ranges, which makes them blind to its size and its skew.
#: Under many classes there are four for each, or one column could not tell them all apart.
TREE_RANGES = 64
#: Each tree grows on this many rows at most, which bounds the time on a large table.
TREE_ROWS = 8_000
#: Of a wider table, only this many columns get points: those that the trees gained most from.
MOST_COLUMNS = 100


@stored("blend", version=2)
@dataclass(frozen=True, eq=False)
class Blend:
    granules: Granules  #: of all columns, for the trees
    trees: Trees
    origin: float  #: the trees predict a number in these units, from this origin
    unit: float
    columns: np.ndarray  #: those of the additive model
    additive: Additive

    def predict(self, values: np.ndarray) -> np.ndarray:
        """Return rows x the probabilities of the classes, or rows x one number."""
        codes = _codes(self.granules, values)
        by_trees = self.trees.means(codes)
        by_points = self.additive.predict(values[:, self.columns])
        return np.asarray((self.origin + self.unit * by_trees + by_points) / 2)


def fit_blend(system: DecisionSystem, progress: Progress | None = None) -> Blend:
    system = system.subset(content_order(system))
    decision, origin, unit = decision_in(system)
    n_ranges = max(TREE_RANGES, 4 * len(system.classes))
    granules = Granules.of(system.values, system.levels, n_ranges, special=system.special_codes)
    by_name = np.argsort(system.names)
    codes = _codes(granules, system.values)[:, by_name]
    random = np.random.default_rng(0)
    watch = Watch(part(progress, 0, 0.5))
    n_rows = min(len(codes), TREE_ROWS)
    trees = []
    gains = np.zeros(len(by_name))
    for seed in range(N_TREES):
        watch(seed / N_TREES)
        rows = random.choice(len(codes), n_rows, replace=False)
        tree = extra_tree(
            codes[rows],
            decision[rows],
            max_features=min(len(by_name), round(2 * len(by_name) ** 0.5)),
            min_samples_leaf=_leaf_size(n_rows, len(system.classes)),
            random_state=seed,
        )
        gains += tree.tree_.compute_feature_importances()
        trees.append(Trees.of(tree, by_name, decision.width))
    columns = by_name[np.argsort(-gains, kind="stable")[:MOST_COLUMNS]]
    additive = fit_additive(
        system.restrict(columns.tolist()), most_pairs=N_PAIRS, progress=part(progress, 0.5, 1)
    )
    return Blend(granules, Trees.joined(trees), origin, unit, columns, additive)


def _leaf_size(n_rows: int, n_classes: int) -> int:
    """Leaves grow with the rows, but stay small enough for each of many classes to have some."""
    return max(1, round((n_rows / max(n_classes, 2)) ** 0.5 / 8))


def _codes(granules: Granules, values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(granules.codes(values).T, np.float32)
