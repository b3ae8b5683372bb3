import subprocess
import sys

import pytest
from Orange.data import Table

from orangecontrib.roughsets.__main__ import main
from tests import loans


def test_prints_the_reduct_and_writes_the_reduced_table(tmp_path):
    file, output = loans.save(tmp_path / "loans.csv"), tmp_path / "small.tab"
    command = [sys.executable, "-m", "orangecontrib.roughsets", file, "--output", output]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("3 of 4 attributes keep 100%")
    assert "the last column, 'granted'" in done.stderr
    small = Table(str(output))
    assert {variable.name for variable in small.domain.attributes} == loans.REDUCT
    assert [str(row.get_class()) for row in small] == [row[-1] for row in loans.ROWS]


def test_flags_reach_the_search(capsys):
    assert main(["iris", "--measure", "Dependency", "--radius", "0"]) == 0
    exact = capsys.readouterr().out
    assert main(["iris"]) == 0
    assert exact.startswith("3 of 4")
    assert capsys.readouterr().out != exact


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "cannot read absent.csv"),
        (["loans.csv", "--decision", "colour"], "no column 'colour'"),
        (["loans.csv", "--radius", "-1"], "radius"),
        (["loans.csv", "--output", "loans.csv"], "replace the input"),
        (["loans.csv", "--output", "nowhere/small.csv"], "cannot write"),
        (["loans.csv", "--output", "small.docx"], "cannot write"),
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
