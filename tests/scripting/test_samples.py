"""The reference folder's exported files give their right results, with nothing set by hand."""

import numpy as np
import pytest

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.preparation.order import recognised
from orangecontrib.roughsets.preparation.tables import special_codes_in
from orangecontrib.roughsets.storage import recipe
from tests.loans import told


@pytest.fixture
def opened(reference):
    def opened(name, **options):
        file = reference.sample(name if "/" in name else f"exported/{name}")
        return told(lambda: rs.decision_table(rs.read_table(file, **options)))

    return opened


def kept(table):
    return rs.PredictiveReducer().find(table).names


def test_merged_id(opened):
    table, _ = opened("merged-id")
    assert recipe.read(table)[0].groups == "subject"
    assert np.bincount(table.get_column("subject").astype(int)).tolist() == [8] * 60
    assert not rs.PredictiveReducer().find(table).predicts


def test_near_special_codes(opened):
    table, said = opened("near-special-codes")
    codes = special_codes_in(table.domain.attributes)
    assert len(codes) == 5 and "'-9', '-8', '-7'" in said and not np.isnan(table.X).any()
    for name in codes:
        cells = table.get_column(name)
        assert codes[name] == tuple(np.unique(cells[cells < 0]))


def test_distinct_special_codes(opened):
    table, _ = opened("distinct-special-codes")
    chances = rs.ScorecardLearner()(table).predict_proba(table)[:, 1]
    means = [chances[table.X[:, 0] == code].mean() for code in (9997, 9998, 9999)]
    np.testing.assert_allclose(means, [0.05, 0.5, 0.95], atol=0.1)


def test_overflow_marks(opened):
    table, said = opened("overflow-marks")
    assert np.isnan(table.get_column("cargo")).sum() == 12 and "'####' in 12 cells" in said
    assert "cargo" in kept(table)


def test_clipped_thousands(opened):
    table, _ = opened("clipped-thousands", decimal=",")
    assert 14_000 < table.Y.min() < 20_000 and 35_000 < table.Y.max() < 42_000
    assert "'tickets' is read with decimal points. If" in opened("clipped-thousands")[1]


def test_lost_separator(opened):
    table, said = opened("lost-separator")
    assert "Line 238" in said and len(table) == 400
    assert [v.is_continuous for v in table.domain.attributes] == [False, True, False, True, True]
    assert table.domain.class_var.values == ("no", "yes") and not np.isnan(table.Y).any()


def test_durations(opened):
    table, _ = opened("durations")
    assert table.get_column("run time")[:2].tolist() == [160, 975] and "run time" in kept(table)


def test_masked_codes(opened):
    table, _ = opened("masked-codes")
    years = table.domain["member for"].values
    assert len(table.domain["postcode"].values) == 15 and not np.isnan(table.X).any()
    assert (years[0], years[-1]) == ("< 1 year", "10+ years") and years == recognised(years)


def test_null_class(opened):
    table, _ = opened("null-class")
    assert table.domain.class_var.values == ("no", "yes") and np.isfinite(table.Y).sum() == 370


def test_birth_date_first(opened):
    assert recipe.read(opened("birth-date-first")[0])[0].time == "hire date"


def test_boolean_spelling(opened, reference):
    table, _ = opened("boolean-spelling")
    model = rs.ScorecardLearner()(table)
    for ending in ("csv", "xlsx"):
        new = rs.read_table(reference.folder / f"samples/exported/boolean-spelling-new.{ending}")
        np.testing.assert_array_equal(model.predict_proba(new), model.predict_proba(table))


def test_sensor_sentinel(opened):
    table, said = opened("posted/sensor-sentinel")
    assert np.isnan(table.Y).sum() == 74 and "no_guess='special_codes'" in said
    assert special_codes_in(table.domain.attributes) == {"probe b": (-200,)}


@pytest.mark.parametrize(
    "name",
    [
        "clean",
        "comma-space",
        "semicolons-blank-rows",
        "text-ids",
        "integer-codes",
        "row-numbers",
        "decision-1-2-3",
        "unknown-decision",
        "title-row",
    ],
)
def test_the_twelve_loans_read_by_us_have_one_reduct(opened, name):
    table, _ = opened(f"./{name}")
    assert set(rs.RoughReducer().find(table).names) == {"income", "history", "employed"}
