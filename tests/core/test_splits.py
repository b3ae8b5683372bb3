from dataclasses import replace

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.roughsets.core.evaluation.splits import holdouts
from orangecontrib.roughsets.core.evaluation.units import units_of
from orangecontrib.roughsets.preparation.tables import system_of

from ..tables import make, noise


def test_groups_and_copies_stay_together_and_time_runs_forward():
    for seed in range(150):
        random = np.random.default_rng(seed)
        n = random.integers(30, 120)
        copied = random.integers(n, size=n) if seed % 2 else np.arange(n)
        labels = random.choice(3, n, p=[0.6, 0.35, 0.05])
        system = system_of(make(random.normal(size=(n, 3))[copied], labels))
        groups = np.sort(random.integers(n // 2, size=n)) if seed % 3 else None
        times = np.sort(random.integers(20, size=n)) * 1.0 if seed % 5 < 2 else None
        system = replace(system, groups=groups, times=times)
        splits, units = holdouts(system, 4, random), units_of(system)
        held_out = np.concatenate([[], *(test for _, test in splits)])
        assert len(set(held_out)) == len(held_out)
        assert len(held_out) > 0.8 * n or times is not None or (groups is not None and seed % 2)
        first = np.isin(units, units[np.unique(system.labels, return_index=True)[1]])
        for train, test in splits:
            assert set(system.labels[train]) == set(system.labels)
            assert not set(copied[train]) & set(copied[test])
            assert groups is None or not set(groups[train]) & set(groups[test])
            assert times is None or (times[train[~first[train]]] < times[test].min()).all()


def test_classes_are_spread_over_the_folds_as_far_as_groups_allow():
    groups = np.arange(300) // 3
    system = replace(system_of(make(noise(300, 2).X, groups < 10)), groups=groups)
    splits = holdouts(system, 5, np.random.default_rng(0))
    assert [np.bincount(system.labels[test]).tolist() for _, test in splits] == [[54, 6]] * 5


@pytest.mark.parametrize("n_columns", [6, 8, 30])
def test_copies_are_told_from_rows_that_meet_by_chance(n_columns):
    random = np.random.default_rng(0)
    table = make(random.integers(2, size=(200, n_columns)), np.arange(200) % 2, 2)
    assert units_of(system_of(table)).max() == 199
    units = units_of(system_of(table[np.tile(np.arange(200), 2)]))
    assert (units[:200] == units[200:]).all()
    assert units_of(system_of(Table("titanic"))).max() == 2200
