"""Tables as people post them give the clean table's result, or a message that names the cause."""

import tracemalloc
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import scipy.sparse
from Orange.classification import MajorityLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

import orangecontrib.roughsets as rs
from tests import loans
from tests.loans import prepared, with_column

AMOUNTS = [1037.25 * i - 2000 for i in range(24)]
DAYS = [datetime(2024, 1, 2, tzinfo=UTC) + timedelta(days=5 * i) for i in range(24)]
CODES = ["machine", "shift", "operator", "supplier"]
SECONDS = [day.timestamp() for day in DAYS]


@pytest.mark.parametrize(
    "spell",
    [
        lambda x: f"{x:,.2f}",
        lambda x: f"{x:.2f}".replace(".", ","),
        lambda x: f"{x:_.2f}".replace(".", ",").replace("_", "."),
        lambda x: f"{x:_.2f}".replace(".", ",").replace("_", "\xa0") + " €",
        lambda x: f"${x:,.2f}" if x >= 0 else f"(${-x:,.2f})",
        lambda x: f"{x}%".replace("-", "−"),
    ],
)
def test_numbers_are_read_in_any_spelling(tmp_path, spell):
    table, told = prepared(with_column(tmp_path, "debt", map(spell, AMOUNTS), separator="\t"))
    assert table.domain["debt"] in table.domain.attributes
    np.testing.assert_array_equal(table.get_column("debt"), AMOUNTS)
    assert "'debt' is read as numbers" in told


@pytest.mark.parametrize("row", [0, 9])
@pytest.mark.parametrize("mark", ["n/a", "#DIV/0!", "-"])
def test_a_known_mark_among_numbers_is_a_missing_cell(tmp_path, mark, row):
    cells = [mark if i == row else x for i, x in enumerate(AMOUNTS)]
    table, told = prepared(with_column(tmp_path, "debt", cells))
    np.testing.assert_array_equal(table.X[:, -1], [np.nan if x == mark else x for x in cells])
    assert f"'{mark}' as missing" in told


def test_a_cell_that_is_no_number_is_named(tmp_path):
    raw = with_column(tmp_path, "debt", [*AMOUNTS[:6], "about 20", *AMOUNTS[7:]])
    table, told = prepared(raw)
    assert "'about 20' in 1 cell, first in row 7" in told and table.X[7, -1] == AMOUNTS[7]
    told = prepared(raw, no_guess="stray_texts")[1]
    assert "'debt' were read as text because of 'about 20' in row 7" in told
    assert prepared(raw, no_guess="stray_texts", missing="about 20")[0].X[7, -1] == AMOUNTS[7]


def test_amounts_in_two_currencies_are_not_mixed(tmp_path):
    cells = [f"{'$€'[i % 2]}{x}" for i, x in enumerate(AMOUNTS)]
    assert (
        prepared(with_column(tmp_path, "debt", cells, separator="\t"))[0].domain["debt"].is_string
    )


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]
    + ["%m/%d/%Y %I:%M %p"],
)
def test_dates_are_read_in_any_spelling_and_named(tmp_path, form):
    cells = [*(day.strftime(form) for day in DAYS[:-1]), "n/a"]
    table, told = prepared(with_column(tmp_path, "asked", cells, separator="\t"))
    assert table.domain["asked"].is_time
    np.testing.assert_array_equal(table.get_column("asked"), [*SECONDS[:-1], np.nan])
    assert "'asked' seems to be the date on which each case arose" in told


def test_day_and_month_are_not_guessed(tmp_path):
    cells = [f"{1 + i % 12}/{1 + i // 12}/2024" for i in range(24)]
    table, told = prepared(with_column(tmp_path, "asked", cells))
    assert table.domain["asked"].is_string
    assert "'1/1/2024' either the day or the month may come first" in told


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d.%m.%Y"])
@pytest.mark.parametrize("mark", ["1900-01-01", "01.01.1900"])
def test_a_date_can_mean_a_missing_cell(tmp_path, form, mark):
    cells = [day.strftime(form) for day in (datetime(1900, 1, 1), *DAYS[1:])]
    table, _ = prepared(with_column(tmp_path, "asked", cells), missing=[mark, SECONDS[1]])
    np.testing.assert_array_equal(table.get_column("asked"), [np.nan, *SECONDS[1:]])
    assert str(table[1]["asked"]) == "2024-01-07"


def test_a_last_column_of_dates_is_not_the_decision(tmp_path):
    rows = [[*row, day.date()] for row, day in zip(loans.ROWS, DAYS, strict=True)]
    table, _ = prepared(loans.read(tmp_path, rows, [*loans.HEADER, "asked"]))
    assert table.domain.class_var.name == "granted"


@pytest.mark.parametrize(
    "second",
    [["numeric", "numeric", *["condition"] * 4, "decision"], ["EUR", "years", "", "", "", "", ""]],
)
def test_a_second_header_row_takes_no_part(tmp_path, second):
    rows = [[AMOUNTS[i], i % 9 + 0.5, *row] for i, row in enumerate(loans.ROWS)]
    header = ["debt", "term", *loans.HEADER]
    clean, _ = prepared(loans.read(tmp_path, rows, header))
    table, told = prepared(loans.read(tmp_path, [second, *rows], header))
    assert "A second header stands in the first row" in told
    assert table.domain.class_var.values == ("no", "yes") and np.isnan(table.Y[0])
    for name in header:
        np.testing.assert_array_equal(table.get_column(name)[1:], clean.get_column(name))


@pytest.mark.parametrize("first", [["?", "?", 0.5, "yes"], ["?", 7, 0.5, 1], ["", 7, 0.5, 1]])
def test_a_first_row_with_a_missing_cell_is_no_header(tmp_path, first):
    rows = [[i % 5, i % 7, i / 4, first[-1] if i % 2 else 0] for i in range(20)]
    with pytest.raises(ValueError, match="first row was taken for one"):
        rs.decision_table(loans.read(tmp_path, rows, first))


def test_years_may_be_the_header(tmp_path):
    rows = [[i, i % 7, i / 4, i % 2] for i in range(20)]
    table, _ = prepared(loans.read(tmp_path, rows, ["", 2021, 2022, 2023]))
    assert table.domain.class_var.name == "2023"


@pytest.mark.parametrize("name", [int, "abcdefgh".__getitem__])
def test_one_row_per_class_is_asked_about(tmp_path, name):
    rows = [[i % 2, i // 2 % 2, i // 4, name(i)] for i in range(8)]
    raw = loans.read(tmp_path, rows, ["wings", "fur", "swims", "kind"])
    with pytest.raises(ValueError, match="Either 'kind' or 'swims' may be the decision"):
        rs.decision_table(raw)
    assert len(rs.decision_table(raw, decision="Kind ").domain.class_var.values) == 8


@pytest.mark.parametrize("values", [list("abcdefghijkl"), ["2", "3", "4", "5 or more"]])
def test_few_values_that_orange_took_for_text_are_a_condition(tmp_path, values):
    raw = with_column(tmp_path, "grade", values * (24 // len(values)))
    assert raw.domain["grade"].is_string
    assert prepared(raw)[0].domain.attributes[-1].values == tuple(values)


def test_values_that_look_the_same_are_one(tmp_path):
    raw = with_column(tmp_path, "city", ["Zu\u0308rich", "Le\xa0Mans", *["Zürich", "Le Mans"] * 11])
    assert prepared(raw)[0].get_column("city").tolist() == [1, 0] * 12


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        ("machine", [1, 2, 3, 4, 5, 6] * 4, "'machine' look like codes"),
        ("zip", [10115, 80331, 50667, 20095] * 6, "'zip' look like codes"),
        ("children", [0] * 12 + [1] * 6 + [2] * 4 + [3] * 2, ""),
        (
            "ticket no",
            [100 + i * 37 % 900 for i in range(24)][::-1],
            "'ticket no'. It is set aside",
        ),
        ("ticket", [10000 + i * 7919 % 90000 for i in range(24)], "looks like an identifier"),
        ("area", ["EU", "NA", "SA"] * 8, "'area' stand for North America"),
        ("order date", [45292 + i * i // 9 for i in range(24)], "spreadsheet's day numbers"),
        ("gene", ["CC", "NA", "CT"] * 8, ""),
        ("patient", [f"P{i // 2}" for i in range(24)], "is taken as the Group"),
        ("subject_id", [i // 2 for i in range(24)], "is taken as the Group"),
        ("ID", [i // 2 for i in range(24)], "is taken as the Group"),
        ("batch", [f"B{i // 2}" for i in range(24)], "make it the Group"),
        ("note", [*"abc" * 7, "a", "b", "Total"], "Row 24 has 'Total'"),
    ],
)
def test_what_a_column_looks_like_is_told(tmp_path, name, cells, words):
    told = prepared(with_column(tmp_path, name, cells))[1].partition("no_guess='decision']")[2]
    assert words in told if words else not told


@pytest.mark.parametrize(
    ("name", "settings", "reduct", "words"),
    [
        ("many-codes", {"categorical": CODES}, "machine shift", ""),
        ("two-header-rows", {}, "size wrap", "second header"),
        ("few-rows-many-words", {}, "weight", "taken as categories"),
        ("serial-numbers", {}, "cold weekend wet", "'ticket no'. It is set aside"),
    ],
)
def test_reported_samples(reference, name, settings, reduct, words):
    raw = Table(str(reference.sample(f"reported/{name}")))
    table, told = prepared(raw, **settings)
    assert sorted(rs.RoughReducer().find(table).names) == reduct.split()
    assert len(table.domain.class_var.values) == 2
    codes = "'machine', 'shift', 'operator' and 'supplier' look like codes"
    assert words in told if words else codes in prepared(raw)[1] and codes not in told


@pytest.mark.parametrize(
    ("name", "words"), [("no-header-question-mark", "first row"), ("one-row-per-class", "'kind'")]
)
def test_reported_samples_that_need_the_user(reference, name, words):
    with pytest.raises(ValueError, match=words):
        rs.decision_table(Table(str(reference.sample(f"reported/{name}"))))


@pytest.mark.parametrize("part", ["X", "metas"])
def test_a_huge_sparse_table_is_refused_before_memory_is_taken(part):
    wide, narrow = [ContinuousVariable(f"w{i}") for i in range(2600)], [ContinuousVariable("n")]
    cells, column = scipy.sparse.eye(100_000, 2600, format="csr"), np.zeros((100_000, 1))
    decision, labels = DiscreteVariable("y", ("a", "b")), np.arange(100_000) % 2.0
    if part == "X":
        table = Table.from_numpy(Domain(wide, decision), cells, labels)
    else:
        table = Table.from_numpy(Domain(narrow, decision, wide), column, labels, cells)
    model = MajorityLearner()(table[:10])
    ways = [rs.decision_table, rs.RoughReducer(), rs.approximate, rs.all_reducts, rs.check_reduct]
    ways += [rs.NeighborhoodLearner(), rs.RoughRulesLearner(), rs.ReductEnsembleLearner()]
    ways += [rs.ReducedLearner(MajorityLearner()), rs.core_attributes, rs.shortest_reduct]
    ways += [lambda data: rs.three_way_decisions(data, model, target="a")]
    if part == "X":
        ways += [rs.NeighborhoodLearner(granulation=rs.Granulation())(table[:10])]  # all columns
    tracemalloc.start()
    try:
        for way in ways:
            with pytest.raises(ValueError, match="sparse table has 100,000 rows"):
                way(table)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
