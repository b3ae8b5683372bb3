"""Dependent rows, the test against chance, screening and shifts, each against a known answer."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from orangecontrib.roughsets.core.data.system import decision_system
from orangecontrib.roughsets.core.evaluation.out_of_fold import HeldOut
from orangecontrib.roughsets.core.evaluation.scores import Outcome
from orangecontrib.roughsets.core.evaluation.splits import enough_of
from orangecontrib.roughsets.core.inference import dependence, shifts
from orangecontrib.roughsets.core.inference.chance import Chance
from orangecontrib.roughsets.core.inference.evaluator import evaluator_of
from orangecontrib.roughsets.core.inference.screening.permutation import strongest
from orangecontrib.roughsets.core.runtime.progress import Watch


def system_of(x, y, levels=None, **roles):
    x = np.reshape(x, (len(y), -1))
    names = [f"x{i}" for i in range(x.shape[1])]
    classes = ("no", "yes") if y.dtype == bool else None
    levels = levels or [0] * len(names)
    return replace(
        decision_system(x, y.astype(float), levels=levels, names=names, classes=classes), **roles
    )


def all_rows(n):
    return [(np.arange(n), np.arange(n))]


def test_equal_clusters_give_the_t_interval_of_their_sums():
    terms = np.random.default_rng(0).normal(size=60)
    sums = terms.reshape(6, 10).sum(axis=1)
    variance = dependence.cluster_variance(terms, np.arange(60) // 10)
    expected = stats.ttest_1samp(sums, 0)
    low, high = expected.confidence_interval()
    assert variance.freedom == pytest.approx(5)
    assert variance.margin() == pytest.approx(6 * (high - low) / 2)
    assert 2 * stats.norm.sf(abs(variance.z_score(terms.sum()))) == pytest.approx(expected.pvalue)


def test_copies_count_once_and_independent_rows_in_full():
    values = np.random.default_rng(0).normal(size=400)
    clusters = np.arange(2000) // 5
    assert dependence.design_effect(values[clusters], clusters) == pytest.approx(5, rel=0.01)
    assert dependence.intraclass_correlation(values[clusters], clusters) == pytest.approx(1)
    assert dependence.effective_sizes(np.ones(2000), clusters, 1)[-1] == pytest.approx(400)
    assert dependence.effective_sizes(np.ones(2000), clusters, 0)[-1] == pytest.approx(2000)
    worths = dependence.effective_weights(values[clusters], np.ones(2000), clusters)
    assert worths.sum() == pytest.approx(400)
    assert dependence.effective_weights(values, np.ones(400), clusters[:400]).sum() > 350


@pytest.mark.parametrize("n_groups", [3, 5, 8])
def test_the_interval_covers_with_few_groups(n_groups):
    """A prediction's error has a size of its own in each group, and a mean of 1."""
    groups = np.arange(240) % n_groups
    covered = []
    for random in map(np.random.default_rng, range(300)):
        y = random.normal(size=240) * 2
        misses = random.normal(1, 0.3, n_groups)[groups] * random.uniform(0.5, 1.5, 240)
        evaluator = evaluator_of(system_of(y, y, groups=groups), all_rows(240))
        outcome = Outcome(y + misses, None)
        error = evaluator.scores(outcome).mean_error
        covered.append(abs(error - 1) <= evaluator.margin(outcome, "mean_error"))
    assert 0.92 <= np.mean(covered) <= 0.98


def unrelated(kind, random, n=300):
    """Return predictions, a decision that has nothing to do with them, and its roles."""
    series = random.normal(size=(2, n))
    if kind == "groups":
        groups = np.arange(n) % 30
        return *(series + 2 * random.normal(size=(2, 30))[:, groups]), {"groups": groups}
    if kind == "walks":
        return *series.cumsum(axis=1), {"times": np.arange(n) * 1.0}
    return series[0], series[1] > 1.5, {}


@pytest.mark.parametrize("kind", ["rare", "groups", "walks"])
def test_unrelated_predictions_seldom_beat_chance_and_related_ones_do(kind):
    scores = []
    for random in map(np.random.default_rng, range(100)):
        predicted, y, roles = unrelated(kind, random)
        chance = Chance(system_of(predicted, y, **roles), HeldOut(all_rows(300)))
        scores.append(chance.z_score(predicted[:, None]))
    assert np.mean(np.array(scores) > 2) <= 0.06 and np.std(scores) > 0.6
    assert chance.z_score((y + 0.2 * random.normal(size=300))[:, None]) > 4


def test_a_level_that_differs_between_folds_or_is_constant_is_no_skill():
    groups = np.arange(600) % 2
    is_rare = (groups == 0) & (np.random.default_rng(0).random(600) < 0.3)
    folds = HeldOut([(np.flatnonzero(groups != g), np.flatnonzero(groups == g)) for g in (0, 1)])
    chance = Chance(system_of(np.arange(600), is_rare, groups=groups), folds)
    assert chance.z_score(0.5 - groups[folds.rows, None]) == 0
    assert chance.z_score(1.0 * is_rare[folds.rows, None]) > 5


def test_the_screen_puts_a_near_copy_of_the_decision_before_good_measurements():
    random = np.random.default_rng(0)
    y = random.random(4000) < 0.3
    x = random.normal(size=(4000, 30))
    x[:, :5] += 2.5 * y[:, None]
    x[:, 5] = y ^ (random.random(4000) < 0.03)
    x[:, 6] = random.permutation(4000) // 4  # many categories, which tell nothing
    system = system_of(x, y, [0] * 5 + [2, 1000] + [0] * 23)
    assert strongest(system, 1, Watch()) == [5]
    assert strongest(system, 6, Watch()) == [0, 1, 2, 3, 4, 5]


def test_only_as_many_folds_are_run_as_hold_out_enough():
    splits = [(np.arange(0), np.arange(100) + 100 * fold) for fold in range(5)]
    assert len(enough_of(splits, np.arange(500), 150)) == 2
    assert len(enough_of(splits, np.arange(500) // 2, 150)) == 3
    assert len(enough_of(splits, np.arange(500), 10, fewest=4)) == 4
    assert len(enough_of(splits, np.arange(500), 501)) == 5


def test_a_fifth_of_a_deviation_is_a_shift_unless_the_rows_are_few_groups():
    for random in map(np.random.default_rng, range(5)):
        old, new = random.normal(size=(2, 2000, 8))
        new[:, 3] += 0.2
        assert shifts.shifted_columns(old, new, [0] * 8, 2000, 2000)[0] == 3
        assert shifts.shifted_columns(old, new, [0] * 8, 40, 40) == []


@pytest.mark.parametrize("n_new", [1, 10, 300])
def test_a_shift_is_seldom_seen_where_there_is_none(n_new):
    def rows(random, n):
        x = random.normal(size=(n, 6))
        x[:, 0] = random.geometric(0.3, n)
        x[random.random(n) < 0.01, 1] = np.nan
        return x

    alarms = 0
    for random in map(np.random.default_rng, range(60)):
        old, new = rows(random, 1000), rows(random, n_new)
        alarms += bool(shifts.shifted_columns(old, new, [50, 0, 0, 0, 0, 0], 1000, n_new))
    assert alarms <= 2


def test_the_stability_index_is_the_textbook_one():
    expected = 0.1 * np.log(0.6 / 0.5) - 0.1 * np.log(0.4 / 0.5)
    found = shifts.stability_index(np.array([5000, 5000, 0]), np.array([6000, 4000, 0]))
    assert found == pytest.approx(expected, rel=1e-3)
