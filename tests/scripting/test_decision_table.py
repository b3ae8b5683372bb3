import numpy as np
import pytest
from Orange.classification import NaiveBayesLearner
from Orange.data import Table

from orangecontrib.roughsets import (
    NeighborhoodLearner,
    RoughReducer,
    RoughRulesLearner,
    approximate,
    decision_table,
)
from orangecontrib.roughsets.preparation.decision_table import guessed, in_ranges
from tests import loans
from tests.loans import prepared
from tests.tables import make


def reduct(table):
    return set(RoughReducer().find(table).names)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"separator": ";", "newline": "\r\n"},
        {"separator": ", "},
        {"separator": "\t"},
        {"encoding": "utf-8-sig"},
        {"encoding": "utf-16"},
    ],
)
def test_ways_of_saving_give_the_same_reduct(tmp_path, options):
    table, told = prepared(loans.read(tmp_path, **options))
    assert reduct(table) == loans.REDUCT
    assert "the last column, 'granted', is the decision" in told


@pytest.mark.parametrize("place", [0, 5])
@pytest.mark.parametrize("identify", [lambda i: i + 1, lambda i: f"L-{i}"])
def test_an_identifier_becomes_a_meta(tmp_path, identify, place):
    rows = [[*row[:place], identify(i), *row[place:]] for i, row in enumerate(loans.ROWS)]
    header = [*loans.HEADER[:place], "ref", *loans.HEADER[place:]]
    table, _ = prepared(loans.read(tmp_path, rows, header))
    assert [v.name for v in table.domain.metas] == ["ref"]
    assert table.domain.class_var.name == "granted"
    assert reduct(table) == loans.REDUCT


def test_measurements_that_all_differ_are_not_identifiers():
    random = np.random.default_rng(0)
    values = np.c_[random.normal(size=60), random.choice(90_000, 60, replace=False), range(60)]
    table, told = prepared(make(values, np.arange(60) % 2, names=["weight", "income", "line"]))
    assert [v.name for v in table.domain.attributes] == ["weight", "income"]
    assert "'line'. It is set aside as an identifier" in told
    assert len(prepared(make(values, np.arange(60) % 2), ignore=())[0].domain.attributes) == 3


def test_a_few_numbers_become_classes_also_in_new_data(tmp_path):
    rows = loans.changed("granted", lambda i, cell: 1 if cell == "yes" else 2 + (i < 12))
    raw = loans.read(tmp_path, rows)
    table, told = prepared(raw)
    assert table.domain.class_var.values == ("1", "2", "3")
    assert "taken as classes" in told
    np.testing.assert_array_equal(raw[::-1].transform(table.domain).Y, table.Y[::-1])


def test_a_measured_decision_is_cut_only_on_request():
    housing = Table("housing")
    table, told = prepared(housing)
    assert table.domain == housing.domain
    assert told == "'MEDV' has 229 values. It stays a number."
    table = decision_table(housing, decision_bins=4)
    assert np.ptp(np.bincount(table.Y.astype(int))) < 10
    np.testing.assert_array_equal(table.get_column("MEDV"), housing.Y)
    np.testing.assert_array_equal(in_ranges(housing, 4).Y, table.Y)
    assert "not cut into ranges" in prepared(Table("iris"), decision_bins=4)[1]
    with pytest.raises(ValueError, match="at most 1,000 ranges"):
        decision_table(housing, decision_bins=10**9)


def test_guessing_issues_no_warning(tmp_path):
    raw = loans.read(tmp_path)
    (table, _), told = loans.told(guessed, raw)
    assert (table.domain.class_var.name, told) == ("granted", "")


def test_a_mark_for_missing_cells_is_noticed_and_can_be_taken(tmp_path):
    raw = loans.read(tmp_path, loans.changed("town", lambda i, cell: "*" if i < 2 else cell))
    assert "'*' in 'town' looks like a missing cell" in prepared(raw)[1]
    table, told = prepared(raw, missing=["*"])
    assert np.isnan(table.get_column("town")).sum() == 2
    assert "looks like" not in told


def test_a_mark_among_numbers_leaves_a_numeric_column(tmp_path):
    raw = loans.read(tmp_path, loans.changed("town", lambda i, _: i * 1.5 if i else "*"))
    table, _ = prepared(raw, missing=["*"])
    assert table.domain["town"].is_continuous
    np.testing.assert_array_equal(table.get_column("town")[:3], [np.nan, 1.5, 3])


def test_letter_case_is_noticed_and_merged_also_in_new_data(tmp_path):
    raw = loans.read(tmp_path, loans.changed("record", lambda i, c: c if i % 5 else c.upper()))
    assert "differ only in case" in prepared(raw)[1]
    table, _ = prepared(raw, merge_case=True)
    assert table.domain["record"].values == ("clean", "late")
    model = NaiveBayesLearner()(table)
    np.testing.assert_array_equal(model(raw, model.Probs), model(table, model.Probs))


@pytest.mark.parametrize(
    "options",
    [{"header": None}, {"header": ["Loans 2020", *[""] * 4], "rows": [loans.HEADER, *loans.ROWS]}],
)
def test_a_misread_header_is_an_error(tmp_path, options):
    with pytest.raises(ValueError, match="misread the header.*CSV File Import"):
        decision_table(loans.read(tmp_path, **options))


def test_an_unknown_column_is_named():
    with pytest.raises(ValueError, match="no column 'colour'.*'sepal length'"):
        decision_table(Table("iris"), ignore=["colour"])


@pytest.mark.parametrize(
    ("name", "settings", "note"),
    [
        ("clean", {}, ""),
        ("comma-space", {}, ""),
        ("semicolons-blank-rows", {}, ""),
        ("text-ids", {}, "'case' has too many different texts"),
        ("integer-codes", {}, ""),
        ("row-numbers", {}, "'No'. It is set aside as an identifier"),
        ("chinese-bom", {}, "'编号'. It is set aside as an identifier"),
        ("decision-1-2-3", {}, "'approved'. They are taken as classes"),
        ("unknown-decision", {}, "2 rows have no decision"),
        ("star-for-missing", {}, "'*' in 'region' looks like a missing cell"),
        ("letter-case", {"merge_case": True}, ""),
    ],
)
def test_samples(reference, name, settings, note):
    table, told = prepared(Table(str(reference.sample(name))), **settings)
    names = (
        "收入 信用 就业 地区 批准"
        if "chinese" in name
        else "income history employed region approved"
    )
    assert [variable.name for variable in table.domain.variables] == names.split()
    assert reduct(table) == set(names.split()[:3])
    assert len(table.domain.class_var.values) == 2 + (name == "decision-1-2-3")
    guess, _, rest = told.partition(", is the decision. [No decision: no_guess='decision']")
    assert guess.endswith(f"'{names.split()[-1]}'")
    assert note in rest if note else not rest


def test_samples_with_a_fault(reference):
    table = decision_table(Table(str(reference.sample("conflicts"))))
    assert np.flatnonzero(~approximate(table).positive).tolist() == [0, 12]
    for name in ("title-row", "no-header"):
        with pytest.raises(ValueError, match="CSV File Import"):
            decision_table(Table(str(reference.sample(name))))


def test_a_separator_at_the_end_of_each_line_adds_no_condition(tmp_path):
    table, _ = prepared(loans.read(tmp_path, newline=",\n"))
    assert [v.name for v in table.domain.variables] == loans.HEADER


def test_a_refusal_says_that_the_decision_was_guessed(tmp_path):
    raw = loans.read(tmp_path, [[*row, "seen"] for row in loans.ROWS], [*loans.HEADER, "state"])
    with pytest.raises(ValueError, match="last column, 'state'.*one class"):
        decision_table(raw)


def test_a_text_column_is_named_and_can_be_used(tmp_path):
    raw = loans.read(tmp_path, loans.changed("town", lambda i, _: f"town {i}"))
    assert "'town' has too many different texts" in prepared(raw)[1]
    assert "the last suitable column, 'granted'" in prepared(raw)[1]
    table, _ = prepared(raw, categorical=["town"])
    assert len(table.domain.attributes[-1].values) == 24
    assert table.domain.class_var.name == "granted"


@pytest.mark.parametrize("mark", [-999, [-999], ["-999"], ["-999.0"]])
def test_a_number_as_a_missing_mark_may_be_written_in_any_way(tmp_path, mark):
    rows = [[-999 if i < 3 else i % 7 + 0.5, -999 if i > 17 else i % 2] for i in range(20)]
    table, _ = prepared(loans.read(tmp_path, rows, ["rate", "ok"]), missing=mark)
    assert table.domain.class_var.values == ("0", "1")
    assert (np.isnan(table.X).sum(), np.isnan(table.Y).sum()) == (3, 2)


@pytest.mark.parametrize("learner", [NeighborhoodLearner(), RoughRulesLearner()])
def test_a_new_category_of_a_converted_column_is_no_missing_cell(tmp_path, learner):
    new = loans.read(tmp_path, [["z", "no"], ["a", "no"]] * 3, ["code", "ok"])
    found = []
    for mark in "*?":
        rows = [["a", "no"], ["b", "no"]] * 8 + [[mark, "yes"]] * 4
        model = learner(prepared(loans.read(tmp_path, rows, ["code", "ok"]), missing="*")[0])
        found.append(model(new, model.Probs))
    np.testing.assert_allclose(*found)
    assert found[0][0, 1] < 0.5
