from dataclasses import replace

import numpy as np
import pytest
from Orange.data import Domain, Table

from orangecontrib.roughsets.core.evaluation.splits import holdouts, sample_of, strict_holdouts
from orangecontrib.roughsets.core.evaluation.units import units_of
from orangecontrib.roughsets.preparation.roles import with_roles
from orangecontrib.roughsets.preparation.tables import system_of

from .. import kinds
from ..tables import make, noise


def test_groups_and_copies_stay_together_and_time_runs_forward():
    for seed in range(150):
        random = np.random.default_rng(seed)
        n = random.integers(30, 120)
        copied = random.integers(n, size=n) if seed % 2 else np.arange(n)
        labels = random.choice(3, n, p=[0.6, 0.35, 0.05])[copied]
        system = system_of(make(random.normal(size=(n, 3))[copied], labels))
        groups = np.sort(random.integers(n // 2, size=n)) if seed % 3 else None
        times = np.sort(random.integers(20, size=n)) * 1.0 if seed % 5 < 2 else None
        system = replace(system, groups=groups, times=times)
        splits = strict_holdouts(system, 4, np.random.default_rng(seed))
        held_out = np.concatenate([test for _, test in splits])
        assert len(set(held_out)) == len(held_out)
        assert len(held_out) > 0.8 * n or times is not None
        together = copied if groups is None else groups
        for train, test in splits:
            assert not set(together[train]) & set(together[test])
            assert times is None or times[train].max() < times[test].min()
        for train, test in holdouts(system, 4, np.random.default_rng(seed)):
            assert set(system.labels[train]) == set(system.labels)
            cases = together * 3 + labels
            assert not set(cases[train]) & set(cases[test])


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
    assert (np.bincount(units) == 2).all()
    assert (table.X[units.argsort()[::2] % 200] == table.X[units.argsort()[1::2] % 200]).all()
    assert units_of(system_of(Table("titanic"))).max() == 2200


def count_units(x, y):
    return units_of(system_of(make(x, y))).max() + 1


@pytest.mark.parametrize(("n_tariffs", "errors"), [(20, 0), (20, 0.05), (80, 0), (250, 0.1)])
def test_customers_on_one_tariff_are_different_cases(n_tariffs, errors):
    random = np.random.default_rng(0)
    tariffs = random.integers(n_tariffs, size=1000)
    churn = (tariffs % 2 == 0) ^ (random.random(1000) < errors)
    assert count_units(random.normal(size=(n_tariffs, 3))[tariffs], churn) == 1000


def test_copies_are_found_in_part_of_a_table_and_beside_a_crowd():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(300, 3)), np.arange(300) < 15
    some_twice = np.r_[:300, :90]
    oversampled = np.r_[15:300, np.arange(15).repeat(19)]
    for rows in some_twice, oversampled, np.arange(300).repeat(10):
        assert count_units(x[rows], y[rows]) == 300
    with_blanks = np.vstack([x[some_twice], np.zeros((100, 3))])
    assert count_units(with_blanks, np.r_[y[some_twice], np.arange(100) % 2]) == 400


def count_reduced_units(x, y):
    wider = system_of(make(np.c_[x, np.arange(len(x))], y))
    return units_of(wider.restrict(range(x.shape[1]))).max() + 1


@pytest.mark.parametrize("levels", [(6, 4), (8,), (2, 2, 3)])
def test_the_replicates_of_a_full_design_are_different_cases(levels):
    x = np.indices(levels).reshape(len(levels), -1).T.repeat(3, axis=0)
    y = x.sum(axis=1) % 2
    assert count_reduced_units(x, y) == len(x)
    assert count_units(x, y) == len(x) // 3  # with no column dropped, it was entered thrice


def test_a_table_without_some_combinations_can_be_entered_thrice():
    x = np.indices((6, 4)).reshape(2, -1).T[:22].repeat(3, axis=0)
    assert count_units(x, x.sum(axis=1) % 2) == 22
    assert count_reduced_units(x, x.sum(axis=1) % 2) == 22


def test_equal_rows_never_join_two_groups():
    answers = np.random.default_rng(0).integers(2, size=(500, 1)).repeat(4, axis=1)
    system = replace(system_of(make(answers, answers[:, 0])), groups=np.arange(500) // 5)
    assert units_of(system).max() + 1 == 100


@pytest.mark.parametrize("kind", kinds.KINDS)
def test_folds_and_samples_depend_on_no_order(kind):
    def drawn(data):
        system = with_roles(system_of(data, numbers=True), data)
        cells = np.column_stack([system.values[:, np.argsort(system.names)], system.labels])
        splits = holdouts(system, 5, np.random.default_rng(0))
        assert len(splits) >= (2 if kind == "2 groups" else 4)
        sample = sample_of(system, 100, np.random.default_rng(0))
        folds = [sorted(cells[rows].tolist()) for split in splits for rows in split]
        return folds, cells[sample].tolist()

    for decision in "rare", "many":
        data = kinds.table(kind, decision, signal=True, n=400)
        domain = Domain(data.domain.attributes[::-1], data.domain.class_var, data.domain.metas)
        assert drawn(data) == drawn(
            data[np.random.default_rng(0).permutation(400)].transform(domain)
        )
