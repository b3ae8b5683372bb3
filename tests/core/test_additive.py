"""The additive model and the boosted trees, beside their formulas written out."""

import numpy as np
import pytest

from orangecontrib.roughsets.core.additive import smoothing
from orangecontrib.roughsets.core.additive.counting import tally, tally_pairs
from orangecontrib.roughsets.core.additive.fit_gam import fit_additive
from orangecontrib.roughsets.core.additive.granules import Granules
from orangecontrib.roughsets.core.predictive.boosted.growing import route, swap_changes
from orangecontrib.roughsets.core.predictive.boosted.overlap import Overlap
from orangecontrib.roughsets.preparation.tables import system_of
from tests.made_up import table_of


def rng(seed=0):
    return np.random.default_rng(seed)


def fitted(x, y, **options):
    return fit_additive(system_of(table_of(x, y), numbers=True), **options)


def test_a_cells_granule_is_the_range_that_holds_it():
    random = rng()
    mostly_zero = np.where(random.random(2000) < 0.9, 0, random.lognormal(size=2000))
    values = np.c_[random.normal(size=2000), mostly_zero, random.integers(3, size=2000)]
    values[random.random(values.shape) < 0.05] = np.nan
    granules = Granules.of(values, np.array([0, 0, 3]))
    codes = granules.codes(values)
    for column in 0, 1:
        expected = granules.cuts[column].searchsorted(values[:, column], side="right")
        expected[np.isnan(values[:, column])] = granules.sizes[column] - 1
        assert (codes[column] == expected).all()
    assert (codes[2] == np.nan_to_num(values[:, 2], nan=3)).all()
    assert len(granules.cuts[1]) >= 10, "the zeros must not use up the ranges"


@pytest.mark.parametrize("width", [2, 6])
def test_the_sums_of_granules_and_of_pairs(width):
    codes = rng().integers(9, size=(2, 500)).astype(np.uint8)
    slopes = rng().normal(size=(500, width)).astype(np.float32)
    sums, expected = np.zeros((2, 9, width))
    tally(codes[0].astype(np.uint16), slopes, sums)
    np.add.at(expected, codes[0], slopes)
    assert sums == pytest.approx(expected, abs=1e-4)

    grid, expected = np.zeros((2, 1, 9, 9, 2), np.float32)
    tally_pairs(codes, np.array([0]), np.array([1]), slopes[:, :2].copy(), grid)
    np.add.at(expected[0], tuple(codes), slopes[:, :2])
    assert grid == pytest.approx(expected, abs=1e-4)


def test_points_of_categories_are_the_posterior_under_the_likeliest_prior():
    counts = rng().integers(1, 200, size=12).astype(float)
    means = rng(1).normal(size=12) / 3
    found = smoothing.smooth_categories((counts * means)[:, None], counts[:, None])

    def posterior(variance):
        inverse = np.diag(1 / (variance + 1 / counts))
        residuals = means - inverse.sum(axis=0) @ means / inverse.sum()
        log_determinant = np.log(inverse.diagonal()).sum() - np.log(inverse.sum())
        likelihood = (log_determinant - residuals @ inverse @ residuals) / 2
        return likelihood, variance * inverse @ residuals

    likelihood, points = max(map(posterior, 1 / smoothing._PRECISIONS), key=lambda one: one[0])
    assert found.points[:, 0] == pytest.approx(points, abs=1e-6)
    assert found.evidence == pytest.approx(likelihood - posterior(0)[0], abs=1e-4)


def test_a_line_a_step_and_a_missing_cell_get_their_points_and_noise_gets_none():
    random = rng()
    x = random.uniform(-1, 1, size=(20_000, 4))
    is_missing = random.random(20_000) < 0.1
    truth = x[:, 0] + (x[:, 1] > 0) + 2 * is_missing
    x[is_missing, 2] = np.nan
    model = fitted(x, truth + random.normal(size=20_000))
    assert np.std(model.predict(x)[:, 0] - truth) < 0.1
    assert abs(model.terms[3].points).max() < 0.03
    assert model.terms[2].points[-1, 0] == pytest.approx(1.8, abs=0.1)


def test_log_odds_add_up_and_a_pair_is_found_only_where_there_is_one():
    random = rng()
    x = random.normal(size=(5000, 6))
    noise = random.logistic(size=5000)
    plain = fitted(x, noise < x[:, 0] - x[:, 1], most_pairs=4)
    assert len(plain.terms) == 6
    assert np.std(plain.scores(x)[:, 0] - (x[:, 0] - x[:, 1])) < 0.25
    crossed = fitted(x, noise < 2 * np.sign(x[:, 2] * x[:, 4]), most_pairs=4)
    assert [set(term.columns) for term in crossed.terms[6:]] == [{2, 4}]


def test_a_swapped_cell_changes_a_tree_as_routing_the_changed_row_does():
    random = rng()
    bins, others = random.integers(8, size=(2, 200, 3)).astype(np.uint8)
    tested = random.integers(3, size=15).astype(np.uint16)
    cuts = random.integers(7, size=15).astype(np.uint8)
    values = random.normal(size=(16, 2)).astype(np.float32)

    def leaves_of(rows):
        leaves = np.empty(len(rows), np.uint16)
        route(rows, tested, cuts, leaves)
        return leaves

    changes = np.zeros((3, 200, 2), np.float32)
    swap_changes(bins, others, tested, cuts, values, leaves_of(bins), np.full(3, -1), changes)
    for column in range(3):
        swapped = np.where(np.arange(3) == column, others, bins)
        expected = values[leaves_of(swapped)] - values[leaves_of(bins)]
        assert changes[column] == pytest.approx(expected, abs=1e-6)


def test_a_copy_has_nothing_of_its_own_until_its_twin_has_left():
    features = rng().normal(size=(1000, 3, 2))
    features[:, 1] = features[:, 0]
    overlap = Overlap(features)
    assert overlap.own_shares() == pytest.approx([0, 0, 1], abs=0.02)
    overlap.remove(0)
    assert overlap.own_shares()[1:] == pytest.approx([1, 1], abs=0.02)
