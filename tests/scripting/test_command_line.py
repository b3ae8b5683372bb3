import csv
import io
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets import __main__ as command_line
from orangecontrib.roughsets.cli import output, searching
from orangecontrib.roughsets.results.reduct import summary
from tests import loans


def main(arguments):
    """Most tests are about files, for which the exact answer on a small table is the plainest."""
    is_set = {"--measure", "--size", "--apply"}.intersection(arguments)
    return command_line.main(arguments if is_set else [*arguments, "--measure", "hybrid"])


def test_prints_the_reduct_and_writes_the_reduced_table(tmp_path):
    file, output = loans.save(tmp_path / "loans.csv"), tmp_path / "small.tab"
    command = [sys.executable, "-m", "orangecontrib.roughsets", file, "--output", output]
    command += ["--measure", "hybrid"]
    file.write_text(file.read_text().replace("job", "služba č"), "utf-8")
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, capture_output=True, encoding="cp1252", check=True, env=windows)
    assert "služba \\u010d" in done.stdout
    assert done.stdout.startswith("On the training rows: 3 of 4 attributes keep 100%")
    assert "the last column, 'granted'" in done.stderr
    small = Table(str(output))
    assert {variable.name for variable in small.domain.attributes} == {
        "salary",
        "record",
        "služba č",
    }
    assert [str(row.get_class()) for row in small] == [row[-1] for row in loans.ROWS]


def test_flags_reach_the_search(capsys):
    assert main(["iris", "--measure", "Dependency", "--radius", "0"]) == 0
    exact = capsys.readouterr().out
    assert main(["iris"]) == 0
    assert exact.startswith("On the training rows: 3 of 4")
    assert capsys.readouterr().out != exact


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "Cannot read absent.csv"),
        (["loans.csv", "--decision", "colour"], "no column 'colour'"),
        (["loans.csv", "--radius", "-1"], "radius"),
        (["loans.csv", "--output", "loans.csv"], "replace the input"),
        (["loans", "--output", "loans.csv"], "replace the input"),
        (["loans.csv", "--ignore", "colour"], "no column 'colour'"),
        (["loans.csv", "--ignore", "job", "--decision", "JOB"], "two roles"),
        (["loans.csv", "--categorical", "colour"], "no column 'colour'"),
        (["."], "Cannot read"),
        (["loans.csv", "--output", "nowhere/small.csv"], "Cannot write"),
        (["loans.csv", "--output", "small.docx"], "Cannot write"),
    ],
)
def test_bad_input_gets_a_message_and_loses_nothing(
    tmp_path, monkeypatch, capsys, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    file = loans.save(tmp_path / "loans.csv")
    before = file.read_bytes()
    assert main(arguments) == 1
    assert cause in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_bytes() == before


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command in a folder of its own, and return its JSON."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out)

    return run


def lines(file):
    return list(csv.reader(Path(file).read_text("utf-8").splitlines()))


def test_json_holds_what_a_script_gets(run):
    found, reduct = run("zoo"), rs.RoughReducer().find(Table("zoo"))
    assert (found["names"], found["decision"]) == (list(reduct.names), "type")
    assert [step["value"] for step in found["steps"]] == [step.value for step in reduct.steps]
    assert found["certain"]["fish"] == 1


PLACES = {"high": "51.5073318", "middle": "0.50", "low": "-1234567.125"}
CODED = [[f"{i + 1:06}", PLACES[row[0]], *row[1:]] for i, row in enumerate(loans.ROWS)]


def test_kept_columns_keep_their_cells(run):
    loans.save(Path("in.csv"), CODED, ["id", *loans.HEADER], separator=";")
    flags = ["in.csv", "--radius", 0, "--output"]
    expected = [[*row[:4], row[5]] for row in [["id", *loans.HEADER], *CODED]]
    run(*flags, "out.csv")
    assert lines("out.csv")[:1] + lines("out.csv")[3:] == expected
    run(*flags, "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [list(row) for row in sheet.values][1:] == [
        [row[0], float(row[1]), *row[2:]] for row in expected[1:]
    ]
    for name in ("out.tab.gz", "out.pkl"):
        run(*flags, name)
        table = Table(name)
        assert (table.domain.class_var.name, table.domain.metas[0].name) == ("granted", "id")
        assert table.get_column("salary")[0] == 51.5073318
    run("out.pkl", "--radius", 0, "--output", "again.csv")
    assert "51.5073318" in lines("again.csv")[3]


def test_numbers_that_orange_would_take_for_text_keep_their_roles(run):
    rows = [[f"{i},5", f"R$ {1 + i}.250,00"] for i in range(40)]
    loans.save(Path("in.csv"), rows, ["area", "price"], separator=";")
    run("in.csv", "--measure", "fuzzy", "--output", "out.csv")
    for table in (Table("out.csv"), rs.read_table("out.csv")):
        assert (table.X[1].tolist(), table.Y[1]) == ([1.5], 2250)


def test_a_point_in_the_decisions_name_does_not_cut_the_message(tmp_path, capsys):
    rows = [[i % 3, i**1.5] for i in range(20)]
    assert main([str(loans.save(tmp_path / "in.csv", rows, ["a", "Avg. sum"]))]) == 1
    assert "Error: The target 'Avg. sum' is numeric" in capsys.readouterr().err


def test_weights_ranges_and_a_file_without_names_are_written(run):
    rows = [[i % 2, i % 3, i + 0.5, 10 * (i % 3) - 15 + i / 100] for i in range(24)]
    loans.save(Path("in.csv"), rows, ["i#skipped", "a", "w#weight", "y"])
    run("in.csv", "--decision-bins", 3, "--output", "out.csv")
    table = Table("out.csv")
    assert table.W.ravel().tolist() == [row[2] for row in rows]
    assert table.Y.tolist() == table.X.ravel().tolist() == [row[1] for row in rows]
    loans.save(Path("in.csv"), [[0, f"{row[1]}.50", row[1]] for row in rows], None)
    run("in.csv", "--decision", "Feature 3", "--output", "out.csv")
    assert lines("out.csv")[4] == ["1.50", "1"]


def test_ignoring_a_column_still_sets_identifiers_aside(run):
    loans.save(Path("in.csv"), CODED, ["id", *loans.HEADER])
    found = run("in.csv", "--ignore", "Job ", "--radius", 0, "--output", "out.csv")
    assert set(found["names"]) == {"salary", "record"}
    assert any("identifier" in note and "'id'" in note for note in found["warnings"])
    assert {variable.name for variable in Table("out.csv").domain.metas} == {"id", "job"}
    assert run("in.csv", "--use-identifiers", "--radius", 0)["names"] == ["id"]


def test_a_wrong_guess_is_told_before_the_error_that_it_causes(tmp_path, capsys):
    rows = [[*row, i**1.5] for i, row in enumerate(loans.ROWS)]
    assert main([str(loans.save(tmp_path / "in.csv", rows, [*loans.HEADER, "sum"]))]) == 1
    assert re.search("last column, 'sum'.*Error: .*--decision,", capsys.readouterr().err, re.S)


def test_codes_can_be_made_categories(run):
    loans.save(Path("in.csv"), [[i % 12 * 3, "ab"[i % 2]] for i in range(60)], ["code", "class"])
    assert run("in.csv")["value"] < 0.1
    assert run("in.csv", "--categorical", "code", "--output", "out.tab")["value"] == 1
    assert Table("out.tab").domain["code"].is_discrete


def test_text_never_becomes_a_formula(run):
    texts = {"high": "=1+1", "middle": "@SUM(1)", "low": "-2+3"}
    rows = [[texts[r[0]], *r[1:4], {"yes": "+", "no": "-"}[r[4]]] for r in loans.ROWS]
    loans.save(Path("in.csv"), rows, ["+A1", *loans.HEADER[1:]])
    assert "formula" in run("in.csv", "--output", "out.csv")["warnings"][-1]
    cells = {cell for line in lines("out.csv") for cell in line}
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} <= {"+", "-", "+ -"}
    assert {"'+A1", "'=1+1"} <= cells and not np.isnan(Table("out.csv").X).any()
    run("in.csv", "--output", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} == {"s"}
    assert {cell.value for cell in sheet["A"]} == {"+A1", *texts.values()}


@pytest.mark.skipif(os.name == "nt", reason="needs modes and links")
def test_an_existing_output_keeps_its_mode_and_its_link(run, monkeypatch, capsys):
    real, link = Path("real.csv"), Path("link.csv")
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)

    def full(file, *_):
        file.write_text("half")
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(output, "_write_text", full)
        assert main(["zoo", "--output", "link.csv"]) == 1
    assert "No space left" in capsys.readouterr().err
    assert real.read_text() == "old" and len(os.listdir()) == 2
    run("zoo", "--output", link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert len(Table("real.csv")) == 101


def test_files_are_known_by_content_or_by_an_extension_in_any_case(run, capsys):
    assert set(run(loans.save(Path("LOANS.CSV")))["names"]) == loans.REDUCT
    rows = "\n".join(map(" ".join, loans.ROWS))
    kinds = "\n".join(f"{name} symbolic" for name in loans.HEADER)
    Path("rses.tab").write_text(f"TABLE t\nATTRIBUTES 5\n{kinds}\nOBJECTS 24\n{rows}")
    Path("lers.txt").write_text(f"< a a a a d >\n[ {' '.join(loans.HEADER)} ]\n{rows}")
    assert set(run("rses.tab")["names"]) == set(run("lers.txt")["names"]) == loans.REDUCT
    assert set(run(loans.save(Path("loans.txt")))["names"]) == loans.REDUCT


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_another_encoding_gives_the_reduct(run, encoding):
    assert set(run(loans.save(Path("a.csv"), encoding=encoding))["names"]) == loans.REDUCT


def test_a_terminal_shows_progress_and_ctrl_c_stops_quietly(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    assert main(["zoo"]) == 0
    shown = [int(share) for share in re.findall(r"Searching .*?\] +(\d+)%", terminal.getvalue())]
    assert shown == sorted(shown) and (shown[0], shown[-1]) == (0, 100) and len(shown) > 3

    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(searching, "find_quietly", interrupted)
    assert main(["zoo"]) == 130
    assert terminal.getvalue().endswith(" \rStopped.\n")


def test_no_minus_zero_and_no_more_than_all(monkeypatch, capsys):
    reduct = rs.RoughReducer().find(Table("zoo"))
    assert " keep 100% " in summary(replace(reduct, value=0.91, full_value=0.9), 16)
    steps = (reduct.steps[0]._replace(value=-1e-17),)
    monkeypatch.setattr(searching, "find_quietly", lambda *_: replace(reduct, steps=steps))
    assert main(["zoo"]) == 0
    assert re.search(r"\nmilk .* 0\.0% ", capsys.readouterr().out)
