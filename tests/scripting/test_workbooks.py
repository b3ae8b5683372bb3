"""What a workbook hides, merges or leaves to be worked out."""

from datetime import timedelta
from functools import partial

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from orangecontrib.roughsets import read_table
from tests.loans import told

ROWS = [["who", "x", "y", "ok"], *([f"P{i // 3}", i * 1.5, i % 5, "ny"[i % 2]] for i in range(12))]


def write(file, change=None, rows=ROWS):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if change:
        change(book.active)
    book.save(file)
    return file


def merge(sheet):
    for row in range(2, 14, 3):
        sheet.merge_cells(f"A{row}:A{row + 2}")


def hide(sheet):
    sheet.row_dimensions[3].hidden = True
    sheet.column_dimensions["C"].hidden = True


def formulas(file, value=None):
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for i, row in enumerate(ROWS):
            sheet.write_row(i, 0, row)
            if i:
                sheet.write_formula(i, 2, f"=B{i + 1}*2", value=value(i) if value else 0)
    return file


WORKBOOK_TWINS = {
    "merged_cells": (
        partial(write, change=merge),
        partial(write, change=lambda sheet: sheet.merge_cells("A1:D1"), rows=[["Title"], *ROWS]),
    ),
    "formulas": (formulas, partial(formulas, value=lambda i: i % 3)),
    "hidden_cells": (partial(write, change=hide), write),
}


def test_merged_cells_hold_for_each_of_their_rows(tmp_path):
    table, _ = told(read_table, write(tmp_path / "a.xlsx", merge))
    assert [str(row["who"]) for row in table] == [row[0] for row in ROWS[1:]]


@pytest.mark.parametrize("kind", ["steady", "noise", "drift"])
def test_a_key_that_an_export_left_in_first_rows_is_filled_in_if_they_are_alike(tmp_path, kind):
    random = np.random.default_rng(0)
    cells = {
        "steady": random.normal(size=(40, 3)).repeat(5, axis=0) + random.normal(0, 0.1, (200, 3)),
        "noise": random.normal(size=(200, 3)),
        "drift": random.normal(size=(200, 3)).cumsum(axis=0),
    }[kind].round(2)
    lines = [f"{'' if i % 5 else f'S{i}'},{a},{b},{c}" for i, (a, b, c) in enumerate(cells)]
    (tmp_path / "a.csv").write_text("\n".join(["who,a,b,c", *lines]))
    table, _ = told(read_table, tmp_path / "a.csv")
    assert np.isnan(table.get_column("who")).sum() == (0 if kind == "steady" else 160)


def test_names_that_are_merged_over_two_header_rows_are_no_data(tmp_path):
    def change(sheet):
        for cells in ("A1:A2", "B1:C1", "D1:D2"):
            sheet.merge_cells(cells)

    rows = [["who", "size", None, "ok"], [None, "x", "y", None], *ROWS[1:]]
    table, _ = told(read_table, write(tmp_path / "a.xlsx", change, rows))
    assert len(table) == 12 and [v.name for v in table.domain.attributes] == ROWS[0]


def test_a_hidden_sheet_is_read_only_by_its_name(tmp_path):
    def change(sheet):
        sheet.sheet_state = "hidden"
        shown = sheet.parent.create_sheet("Shown")
        for row in ROWS[:5]:
            shown.append(row)
        sheet.parent.active = 1

    table, said = told(read_table, file := write(tmp_path / "a.xlsx", change))
    assert len(table) == 4 and "'Shown' is read. The file also has 'Sheet'" in said
    assert len(read_table(file, sheet="Sheet")) == 12


def test_hidden_rows_and_columns_are_read_and_named(tmp_path):
    table, said = told(read_table, write(tmp_path / "a.xlsx", hide))
    assert table.X.shape == (12, 4)
    assert "1 hidden row: '3'" in said and "1 hidden column: 'C'" in said


@pytest.mark.parametrize("stores_zeros", [False, True])
def test_formulas_without_values_are_missing_and_named(tmp_path, stores_zeros):
    rows = [ROWS[0], *([who, x, "=1+1", ok] for who, x, _, ok in ROWS[1:])]
    file = formulas(tmp_path / "a.xlsx") if stores_zeros else write(tmp_path / "a.xlsx", rows=rows)
    table, said = told(read_table, file)
    assert (
        np.isnan(table.get_column("y")).all() and "no values for 12 formulas, such as in C2" in said
    )


@pytest.mark.parametrize("longest", [5, 50])
def test_durations_are_minutes_below_a_day_and_above(tmp_path, longest):
    minutes = np.linspace(0, 60 * longest, 11)
    rows = [["took", "ok"], *([timedelta(minutes=m), "y"] for m in minutes)]
    table, _ = told(read_table, write(tmp_path / "a.xlsx", rows=rows))
    np.testing.assert_allclose(table.get_column("took"), minutes)


@pytest.mark.parametrize("content", [b"", b"PK\x05\x06" + bytes(18)])
def test_an_empty_file_or_archive_is_no_workbook(tmp_path, content):
    (tmp_path / "a.xlsx").write_bytes(content)
    with pytest.raises(ValueError, match="is no workbook"):
        read_table(tmp_path / "a.xlsx")
