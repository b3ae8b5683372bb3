"""The optimizer and the trees that Prediction has of its own, against libraries and by hand."""

import numpy as np
from scipy.optimize import minimize
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.tree import DecisionTreeRegressor

from orangecontrib.roughsets.core.data.target import Numbers
from orangecontrib.roughsets.core.predictive.boosted import growing, trees
from orangecontrib.roughsets.core.predictive.soft.descent import descend
from orangecontrib.roughsets.core.predictive.soft.extra_trees import forest_predict
from orangecontrib.roughsets.core.runtime.progress import Watch
from orangecontrib.roughsets.core.runtime.threads import Threads


def test_l_bfgs_finds_the_minimum_that_scipy_does():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 6)) * [1, 1, 1, 3, 3, 10]
    y = np.sign(x[:, 0] + x[:, 3] / 3 + random.normal(size=200))

    def objective(weights):
        margins = y * (x @ weights)
        return np.logaddexp(0, -margins).sum(), -x.T @ (y / (1 + np.exp(margins)))

    best = minimize(objective, np.zeros(6), jac=True, method="L-BFGS-B")
    np.testing.assert_allclose(descend(objective, np.zeros(6), 50), best.x, atol=0.01)
    assert objective(descend(objective, np.zeros(6), 3))[0] < objective(np.zeros(6))[0]


def binned(n_rows, seed):
    random = np.random.default_rng(seed)
    bins = random.integers(8, size=(n_rows, 4), dtype=np.uint8)
    y = 2.0 * (bins[:, 0] > 2) * (bins[:, 1] > 4) + (bins[:, 2] > 3) + random.normal(size=n_rows)
    decision = Numbers(np.zeros(n_rows, int), y, np.ones(n_rows), 1)
    return trees.BinnedRows(bins, decision, np.zeros((n_rows, 1), np.float32))


def test_a_tree_has_the_leaves_of_scikit_learn_s():
    bins, decision, _ = binned(1000, 0)
    derivatives = np.column_stack([np.ones(1000), decision.sizes]).astype(np.float32)
    tested, cuts, leaves = np.zeros(7, np.uint16), np.zeros(7, np.uint8), np.zeros(1000, np.uint16)
    scratch = np.zeros(1000, np.int32), np.zeros(7, bool), np.zeros((7, 4, 8, 2), np.float32)
    growing.grow(bins, np.full(4, 8), derivatives, 1e-6, 0.0, 0, *scratch, tested, cuts)
    growing.route(bins, tested, cuts, leaves)
    theirs = DecisionTreeRegressor(max_depth=3).fit(bins, decision.sizes).apply(bins)
    assert len(set(zip(leaves, theirs, strict=True))) == len(set(leaves)) == len(set(theirs)) == 8


def test_a_swapped_cell_changes_what_routing_the_row_anew_would():
    held = binned(500, 1)
    grown = trees.boost(binned(2000, 0), held, [np.arange(4)], lambda: None)
    assert np.mean((held.scores[:, 0] - held.decision.sizes) ** 2) < 1.15
    others = np.roll(held.bins, 1, axis=0)
    changes = np.zeros((4, 500, 1), np.float32)
    trees.add_swap_changes(grown, held.bins, others, changes)
    for column in range(4):
        swapped = np.where(np.arange(4) == column, others, held.bins)
        scores, leaves = np.zeros((500, 1)), np.zeros(500, np.uint16)
        for tree in grown:
            growing.route(swapped, tree.tested, tree.cuts, leaves)
            scores += tree.values[leaves]
        np.testing.assert_allclose(changes[column], scores - held.scores, atol=1e-4)


def test_extra_trees_predict_about_what_scikit_learns_do():
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 3)).astype(np.float32)
    y = x[:, 0] * (x[:, 1] > 0) + random.normal(0, 0.2, 600)
    decision = Numbers(np.zeros(400, int), y[:400], np.ones(400), 1)
    ours = forest_predict(x[:400], x[400:], np.full(3, 1e9), decision, Threads(Watch()))[:, 0]
    forest = ExtraTreesRegressor(40, min_samples_split=4, random_state=0).fit(x[:400], y[:400])
    theirs = forest.predict(x[400:])
    assert np.corrcoef(ours, theirs)[0, 1] > 0.98
    assert np.var(y[400:] - ours) < 1.15 * np.var(y[400:] - theirs)
