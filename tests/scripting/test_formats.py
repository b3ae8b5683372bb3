"""The readers of the field's files, on one made-up table in each format."""

import gzip
import random
import re
import subprocess
import sys

import numpy as np
import pytest
from Orange.data import Table
from Orange.data.io import CSVReader, FileFormat, TabReader

from orangecontrib.roughsets import read_table
from orangecontrib.roughsets.preparation.formats import READERS, RsesReader
from orangecontrib.roughsets.preparation.formats.declared import FormatError

HEADER = """\
price conditional, numeric
size nom {"small", "large"}
missing_value none
grade d, nominal
"""
FILES = {
    "flats.arff": """\
% flats
@RELATION 'flats for rent'
@attribute price\tinteger [0, 99]
@attribute 'size'{small, large}
@attribute grade {poor, 'good'} % the decision
@data
51.5073318, large, 'good'
?,small,poor
{0 -7, 1 ?}
""",
    "flats.isf": """\
# flats
**ATTRIBUTES
+ price: (continuous)
size : [small, large]
+ grade: [poor, good]
decision: grade

**PREFERENCES
price: cost
size: none
grade: gain
**EXAMPLES
51.5073318\tlarge\tgood
?, small, poor
-7 ? poor
**END
""",
    "flats.rses": """\
% flats
TABLE "flats for rent"
ATTRIBUTES 3
 "price" numeric 7
 size symbolic
 grade symbolic
OBJECTS 3
51.5073318 "large" good
MISSING,small,poor
-7 NULL poor
""",
    "flats.dat": f"""\
\\beginheader
# flats
{HEADER}\\endheader
51.5073318,large,good.
none, small, poor.
-7,?,poor.
""",
    "flats.lers": """\
! flats
< a a d >
[ price size
  grade ]
51.5073318 large good ! the best
* small poor
-7 -
poor
""",
}
ROWS = [[51.5073318, "large", "good"], [None, "small", "poor"], [-7, None, "poor"]]


def read(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return Table(str(folder / name))


def rows(table):
    return [[None if np.isnan(cell) else cell.value for cell in row.values()] for row in table]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", " \r\n\r\n"), ("", "\r")])
def test_types_decision_and_cells(tmp_path, name, start, newline):
    table = read(tmp_path, name, start + FILES[name].replace("\n", newline).replace("oo", "öö"))
    kinds = [(v.name, v.is_discrete) for v in table.domain.attributes]
    assert kinds == [("price", False), ("size", True)]
    assert (table.domain.class_var.name, table.name) == ("grade", "flats")
    assert rows(table) == [[*row[:2], row[2].replace("oo", "öö")] for row in ROWS]
    assert sum(reader.recognizes(tmp_path / name) for reader in READERS) == 1


@pytest.mark.parametrize("name", ["flats.arff", "flats.isf", "flats.dat"])
def test_values_keep_their_declared_order(tmp_path, name):
    assert read(tmp_path, name, FILES[name]).domain["size"].values == ("small", "large")


def test_isf_gives_directions_and_inactive_columns(tmp_path):
    domain = read(tmp_path, "a.isf", FILES["flats.isf"]).domain
    assert [v.attributes.get("preference") for v in domain.variables] == ["cost", None, "gain"]
    text = (
        "**ATTRIBUTES\n+ id: (nominal), description\n- old: (integer)\n+ n: (nominal), cost\n"
        "+ town: (nominal), gain\n+ d: [2, 1], gain, decision\n"
        "**EXAMPLES\nx 1 -1 Bray 1.0\ny 2 -10 Aston 2\n**END"
    )
    with pytest.warns(UserWarning, match="line 5: 'town' has no order"):
        table = read(tmp_path, "b.isf", text)
    assert [v.name for v in table.domain.metas] == ["id", "old"]
    assert [v.attributes.get("preference") for v in table.domain.variables] == [
        "cost",
        None,
        "gain",
    ]
    assert table.domain["n"].values == ("-10", "-1") and list(table.Y) == [1, 0]


def test_arff_dates_text_and_a_class_that_is_not_last(tmp_path):
    text = (
        "@relation r\n@attribute Class {a,b}\n@attribute note string\n@attribute at date\n"
        "@attribute day date \"dd/MM/yyyy\"\n@data\nb,'it\\'s, so',1970-01-01T00:01:00,02/01/1970\n"
    )
    (tmp_path / "a.arff.gz").write_bytes(gzip.compress(text.encode()))
    table = Table(str(tmp_path / "a.arff.gz"))
    assert table.domain.class_var.name == "Class" and table.domain["day"].is_time
    assert table.X.tolist() == [[60, 86400]] and table.metas.tolist() == [["it's, so"]]


def test_arff_is_read_as_weka_reads_it(tmp_path):
    text = (
        "@relation r\n@attribute a real {2}\n@attribute b {'?' x}\n@attribute c {n,y,}\n@data\n"
        "1\t'?'\ty,{2.5}\n2 x n % a remark\nNaN,?,y,\n{0 4, 2 y}, {0.5}\n"
    )
    table = read(tmp_path, "a.arff", text)
    assert table.domain["b"].values == ("?", "x")
    np.testing.assert_array_equal(table.X, [[1, 0], [2, 1], [np.nan, np.nan], [4, 0]])
    assert (table.Y.tolist(), table.W.tolist()) == ([1, 0, 1, 1], [2.5, 1, 1, 0.5])


def test_rseslibs_header_may_be_a_file_of_its_own(tmp_path):
    text = "51.5073318 large good\nnone small poor\n-7 ? poor\n"
    with pytest.raises(FormatError, match="flats.hdr beside it.* choose its type"):
        read(tmp_path, "flats.data", text)
    (tmp_path / "flats.hdr").write_text(HEADER)
    assert rows(read(tmp_path, "flats.data", text)) == ROWS
    assert rows(read_table(tmp_path / "flats.data")) == ROWS


def test_oranges_formats_keep_their_readers(tmp_path):
    assert (FileFormat.readers[".tab"], FileFormat.readers[".csv"]) == (TabReader, CSVReader)
    assert not set(READERS) & set(FileFormat.writers.values())
    (tmp_path / "flats.tab").write_text(FILES["flats.rses"])
    assert rows(RsesReader(str(tmp_path / "flats.tab")).read()) == ROWS
    (tmp_path / "seats.tab").write_text("table\tattributes\n1\t2\n")
    assert not any(reader.recognizes(tmp_path / "seats.tab") for reader in READERS)


def test_importing_the_add_on_registers_them_even_after_a_file_was_read(tmp_path):
    (tmp_path / "a.isf").write_text(FILES["flats.isf"])
    script = (
        "import sys; from Orange.data import Table; Table('iris'); import orangecontrib.roughsets;"
        "print(len(Table(sys.argv[1])))"
    )
    command = [sys.executable, "-c", script, tmp_path / "a.isf"]
    assert subprocess.check_output(command, text=True).strip() == "3"


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("old", "new"),
    [("51.5073318", "51.5073318, 1"), ("51.5073318", "51.5O"), ("51.5073318", "1e999")],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, name, old, new):
    if name.endswith("lers") and " " not in new:  # declares no types
        assert read(tmp_path, name, FILES[name].replace(old, new)).domain["price"].is_discrete
        return
    number = FILES[name].partition(old)[0].count("\n") + 1
    with pytest.raises(FormatError, match=f"{name}, line {number}: "):
        read(tmp_path, name, FILES[name].replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("flats.isf", "-7 ? poor\n**END\n", "", r"line 14: .* without \*\*END"),
        ("flats.isf", "?, small", "?, tiny", "line 14: 'tiny' is not among the values of 'size'"),
        ("flats.isf", "price: cost", "prize: cost", "line 9: no attribute is called 'prize'"),
        ("flats.rses", "-7 NULL poor\n", "", "line 7: 3 rows are announced, but 2 follow"),
        ("flats.rses", " size ", " price ", "line 5: 'price' is empty or used twice"),
        ("flats.lers", "* small poor", "* small", "line 6: 3 columns .* has 2"),
        ("flats.arff", "?,small", "?,tiny", "line 8: 'tiny' is not among the values of 'size'"),
        ("flats.arff", "?,small", "?,'small", "line 8: a ' is not closed"),
        ("flats.arff", "{0 -7,", "{3 -7,", "line 9: .* a place below 3"),
        ("flats.arff", "small,poor", "small,poor,{-1}", "line 8: the weight -1"),
        ("flats.arff", "{small,", "{" + "v," * 60 + "small,", "line 4: .* a value twice"),
        ("flats.dat", "size nom", "size n", "line 4: .* numeric or nominal"),
    ],
)
def test_messages_name_the_line_and_the_cause(tmp_path, name, old, new, message):
    with pytest.raises(FormatError, match=message):
        read(tmp_path, name, FILES[name].replace(old, new))


@pytest.mark.parametrize("name", FILES)
def test_another_encoding_gets_the_remedy(tmp_path, name):
    with pytest.raises(FormatError, match="line 1: .* Save the file as UTF-8"):
        read(tmp_path, name, FILES[name], "utf-16")


def mutated(text, rng):
    pieces = re.split(rng.choice([r"(?<=\n)", r"\b", ""]), text)
    i, j = rng.randrange(len(pieces)), rng.randrange(len(pieces))
    junk = rng.choice([*"\n\t\0 ,:?*'\"\\%#!{}[]<>()-.0é²", "nan", "9" * 5000, "date", "**"])
    pieces[i : i + 1] = rng.choice([[], [pieces[i]] * 2, [pieces[j]], [junk], [junk, pieces[i]]])
    return "".join(pieces[: j if rng.random() < 0.1 else None])


@pytest.mark.filterwarnings("ignore:.*has no order")
@pytest.mark.parametrize("name", FILES)
def test_a_mutated_file_gives_a_sound_table_or_a_line(tmp_path, name):
    rng, refused = random.Random(0), 0
    reader = FileFormat.get_reader(str(tmp_path / name))
    for _ in range(400):
        text = FILES[name]
        for _ in range(rng.randint(1, 3)):
            text = mutated(text, rng) or "\n"
        try:
            (tmp_path / name).write_bytes(text.encode())
            table = reader.read()
        except FormatError as error:
            refused += 1
            assert (
                1 <= int(re.match(rf"{name}, line (\d+): ", str(error))[1]) <= text.count("\n") + 1
            )
            continue
        assert not np.isinf(table.X).any()
        for variable in table.domain.variables:
            assert variable.name in text
            assert all(value in text or "\\" in text for value in getattr(variable, "values", ()))
    assert 100 < refused < 390
