"""The robust scale, and the warning that leads to it."""

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.exact.relations.space import fit_scaling
from orangecontrib.roughsets.preparation.tables import system_of

from ..tables import make

ROBUST = rs.Granulation(scale="robust")


def decided_by_a2(n_rows=300, far=None):
    values = np.random.default_rng(0).normal(size=(n_rows, 5))
    labels = values[:, 2] > 0
    values[:, 2] += 4 * labels
    if far:
        values[np.argmax(labels == (far > 0)), 2] = far
    return make(values, labels)


def test_the_robust_scale_is_that_of_numpys_quartiles_over_copies():
    random = np.random.default_rng(0)
    values, weights = random.lognormal(size=(41, 4)), random.integers(1, 5, 41)
    values[:9, 1], values[3:, 2], values[:, 3] = np.nan, 7, np.nan
    copies = np.repeat(values[:, :3], weights, axis=0)
    expected = np.ptp(np.nanquantile(copies, [0.25, 0.75], axis=0), axis=0) / 1.349
    system = system_of(make(values, np.arange(41) % 2, weights=weights * 1.0))
    assert fit_scaling(system, ROBUST).scale == pytest.approx(
        [*expected[:2], copies[:, 2].std(), 0]
    )


@pytest.mark.parametrize("far", [9999, -1e30])
def test_one_far_value_does_not_hide_the_deciding_column(far):
    table = decided_by_a2(far=far)
    reduct = rs.RoughReducer(granulation=ROBUST).find(table)
    assert (reduct.names, reduct.value) == (("a2",), 1)
    assert [warning[:22] for warning in reduct.warnings] == ["When is 'a2' recorded?"]
    assert rs.RoughReducer().find(table).value < 0.5


@pytest.mark.parametrize("n_rows", [30, 3000])
@pytest.mark.parametrize("settings", [{}, {"scale": "range", "radius": 0.1}, {"bins": 5}], ids=str)
def test_a_squeezed_column_is_named(n_rows, settings):
    granulation = rs.Granulation(**settings)
    with pytest.warns(rs.RoughSetWarning, match="far values squeeze 'a2', so"):
        rs.approximate(decided_by_a2(n_rows, 9999), granulation=granulation)
    assert not rs.approximate(decided_by_a2(n_rows), granulation=granulation).warnings


def test_no_warning_where_the_robust_scale_would_not_help():
    for settings in ({"radius": 0}, {"scale": "none"}, {"radii": {"a2": 0.001}}):
        granulation = rs.Granulation(**settings)
        assert not rs.approximate(decided_by_a2(far=9999), granulation=granulation).warnings
    mostly_zero = make(np.r_[np.zeros(98), 5, 9999][:, None], np.arange(100) % 2)
    for table in (mostly_zero, Table("heart_disease")):
        assert not rs.approximate(table).warnings
