"""`read_table` gives the clean file's table, however the file was saved."""

import gzip
from datetime import UTC, datetime

import numpy as np
import openpyxl
import pytest
from Orange.classification import TreeLearner
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.preparation.reading.table import FileOptions, open_file, read_table
from tests import loans
from tests.loans import prepared, told

HEADER = "town,debt,years,granted"
LINES = [f"{row[3]},{100.5 + 37 * i},{i % 7},{row[4]}" for i, row in enumerate(loans.ROWS)]
DEBT = sum(100.5 + 37 * i for i in range(24))


@pytest.fixture
def read(tmp_path):
    def read(lines, saved_as="utf-8", /, **options):
        (tmp_path / "a.csv").write_bytes("\n".join(lines).encode(saved_as))
        return told(read_table, tmp_path / "a.csv", **options)

    return read


def cells(table):
    variables = (*table.domain.variables, *table.domain.metas)
    return {v.name: (v.is_continuous, [str(row[v]) for row in table]) for v in variables}


def column(name, texts, separator="\t"):
    return [f"{name}{separator}ok", *(f"{t}{separator}{i % 2}" for i, t in enumerate(texts))]


def swapped(line):
    town, debt, *rest = line.split(",")
    return ",".join([debt, town, *rest])


LAYOUTS = {
    "title": (["Loans,,,", ",,,", HEADER, *LINES], "title"),
    "details": (["Exported,2024-01-05", "# by the bank", HEADER, *LINES], "1 more line"),
    "separator line": (["sep=,", HEADER, *LINES], "title"),
    "groups": (["Client,,Loan,", HEADER, *LINES], "'Client'"),
    "units": ([HEADER, ",EUR,years,", *LINES], "second header"),
    "dashes": ([HEADER, ",-,-,", *LINES], "second header"),
    "survey": ([HEADER, "Where?,How much?,How long?,Was it?", "{1},{2},{3},{4}", *LINES], "3 rows"),
    "again": ([HEADER, *LINES[:9], HEADER, *LINES[9:]], "Line 11, 'town', repeats the header"),
    "blocks": (["East", HEADER, *LINES[:9], "", "West", HEADER, *LINES[9:]], "'West'"),
    "reordered": ([HEADER, *LINES[:9], *map(swapped, [HEADER, *LINES[9:]])], "repeats the header"),
    "total": ([HEADER, *LINES, f"Total,{DEBT},66,", "Source: the bank"], "26, 'Total', holds"),
    "subtotal": (
        [HEADER, *LINES[:9], "Subtotal,2236.5,22,", *LINES[9:], "Mean,526,2.75,"],
        "'Subtotal'",
    ),
    "sums": ([HEADER, *LINES, f",{DEBT},,"], "totals"),
    "wide title": (["Loans, east, west", HEADER, *LINES], "title"),
    "padded details": (["From,1,to,", "Bank,A,B,", ",,,", HEADER, *LINES], "1 more line"),
    "comment": (["# a, b, c, d, e", HEADER, *LINES], "title"),
    "joined files": ([HEADER, *LINES[:9], f"\ufeff{HEADER}", *LINES[9:]], "repeats the header"),
    "capitals": ([HEADER, *LINES[:9], HEADER.upper(), *LINES[9:]], "repeats the header"),
    "sections": ([HEADER, "May,,,", *LINES[:9], "June,,,", *LINES[9:]], "1 more line"),
    "signature": ([HEADER, *LINES, "", "Printed by,Ann"], "'Printed by'"),
    "any label": ([HEADER, *LINES, f"All towns,{DEBT},,"], "totals"),
    "statistics": (
        [HEADER, *LINES, "Mean,526,2.75,", "SD,261.6,2.05,", "Min,100.5,0,", "Max,951.5,6,"],
        "3 more",
    ),
    "margin": ([f"{HEADER},,Mean", f"{LINES[0]},,5", *(f"{x},," for x in LINES[1:])], "beside"),
    "single quotes": (["'" + line.replace(",", "','") + "'" for line in (HEADER, *LINES)], ""),
    "padding": ([f",{line}," for line in (HEADER, *LINES)] + [",,,,,"], ""),
    "NUL": ([HEADER, *LINES[:-1], LINES[-1] + "\0"], ""),
    "spaces": ([line.replace(",", " ") for line in (HEADER, *LINES)], ""),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_is_no_data_is_left_out_with_a_note(read, layout):
    lines, note = LAYOUTS[layout]
    table, said = read(lines)
    clean, nothing = read([HEADER, *LINES])
    assert cells(table) == cells(clean) and not nothing
    assert note in said if note else not said


@pytest.mark.parametrize(
    "row",
    ["Cork,n/a,3,yes", "Cork,about 5,3,no", "average,7,3,no", "Total,7,3,no", "Bray,,,", "Cork,,,"],
)
@pytest.mark.parametrize("place", [0, 24])
def test_an_unusual_row_of_data_is_kept(read, row, place):
    table, _ = read([HEADER, *LINES[:place], row, *LINES[place:]])
    assert len(table) == 25 and "granted" in table.domain


def test_a_file_without_a_header_keeps_its_first_row(read):
    for lines in (LINES, [line.partition(",")[2].rpartition(",")[0] for line in LINES]):
        table, said = read(lines)
        assert len(table) == 24 and "Feature 2" in table.domain and "no header" in said
    numbers = [f"{i},{i % 7},{i / 4}" for i in range(20)]
    assert [v.name for v in read(["2021,2022,2023", *numbers])[0].domain] == [
        "2021",
        "2022",
        "2023",
    ]


def test_a_rare_class_in_the_first_row_makes_no_header(read):
    lines = [f"{i * 7 % 11},{i % 5},{i * 3 % 13},{'ab'[i % 2]}" for i in range(30)]
    assert len(read(["5,2,7,rare", *lines])[0]) == 31
    assert len(read(["2,40,80,class", *(f"0.{line}" for line in lines)])[0]) == 30


def test_a_time_without_a_zone_does_not_take_that_of_the_row_before(read):
    table, _ = read(column("at", ["1970-01-01T05:00:00-05:30", "1970-01-01T09:00:00"]))
    assert (table.X[:, 0] / 3600).tolist() == [10.5, 9]


def test_names_that_look_like_a_statistic_or_like_oranges_flags_stay(read):
    table, said = read(["name,C# years,ok", "Ann,3,1", "Bob,4,0", "Eve,5,1", "Jo,9,0", "Max,7,1"])
    assert table.get_column("C# years").tolist() == [3, 4, 5, 9, 7] and not said


def test_prose_over_several_lines_is_no_swallowed_row(read):
    table, _ = read(column("review", ["fine", "bad", '"Good, cheap, quick.\nThanks"'] * 8, ","))
    assert len(prepared(table)[0]) == 24


@pytest.mark.parametrize("name", ["a.csv.gz", "a.data", "a.dat"])
def test_text_under_other_endings_is_read_alike(tmp_path, name):
    content = "\n".join(column("rent", ["950", "1.250", "2.129", "400"] * 3, ";")).encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    assert told(read_table, tmp_path / name)[0].X[:3, 0].tolist() == [950, 1250, 2129]


def test_an_archive_that_is_cut_short_is_named(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress("\n".join(LINES).encode())[:-20])
    with pytest.raises(ValueError, match="cut short"):
        read_table(tmp_path / "a.csv.gz")


def test_a_mark_for_missing_cells_may_be_spelt_as_in_the_file(read):
    table, _ = read(column("x", ["1,5", "55,5", "2,5", "70,1"] * 3))
    np.testing.assert_array_equal(prepared(table, missing="55,5")[0].X[:3, 0], [1.5, np.nan, 2.5])


@pytest.mark.parametrize(
    "values", [["36 months", "60 months"], ["1 year", "2 years", "3 years", "10+ years"]]
)
def test_categories_that_a_short_second_file_has_as_numbers_keep_their_meaning(read, values):
    first, _ = prepared(read(column("term", values * 10))[0])
    second, _ = read(column("term", values[1::-1]))
    assert first.domain["term"].is_discrete and second.domain["term"].is_continuous
    answers, said = told(rs.RoughRulesLearner(general=False)(first), second)
    assert answers.tolist() == [1, 0] and not said


@pytest.mark.parametrize("name", ["review", "customer review"])
@pytest.mark.parametrize("quote", ["", '"'])
def test_a_file_of_one_column_is_not_split_at_its_spaces_or_commas(read, name, quote):
    texts = ["fine", "it's good, cheap", "not at all what I hoped", "late, cold, and wet", "so so"]
    table, _ = read([name, *(f"{quote}{text}{quote}" for text in texts)])
    assert cells(table) == {name: (False, texts)}
    assert read(["age", "31", "45", "27"])[0].get_column("age").tolist() == [31, 45, 27]


def test_row_names_of_r_get_a_column(read):
    table, _ = read([HEADER, *(f"r{i},{line}" for i, line in enumerate(LINES))])
    assert table.get_column("debt")[0] == 100.5 and table.metas[0, 0] == "r0"


@pytest.mark.parametrize(("cell", "text"), [("'Ash, Elm'", "Ash, Elm"), (r'"5\", 6"', '5", 6')])
def test_other_programs_quote_in_other_ways(read, cell, text):
    table, _ = read(column("name", [cell, "Oak"] * 9, ","))
    assert set(table.domain["name"].values) == {text, "Oak"}


def test_quotes_and_apostrophes_stay_text(read):
    names = ['"The ""Gull"" again"', "'90s pop", '5" disk', ' "Ash, Elm"', "d'Arc", '"two\nlines"']
    table, _ = read(column("name", names * 4, ","))
    expected = {'The "Gull" again', "'90s pop", '5" disk', "Ash, Elm", "d'Arc", "two\nlines"}
    assert len(table) == 24 and set(table.domain["name"].values) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_and_a_quotation_mark_may_come_late(read, encoding):
    table, _ = read([HEADER, *LINES * 600, '"Zürich, Süd",1,2,no'], encoding)
    assert table[-1]["town"] == "Zürich, Süd"


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", "颜色 合格 红色 绿色"),
        ("cp932", "商品の色 判定結果 赤いリンゴ 緑のメロン"),
        ("cp1252", "price sold £small £large"),
        ("cp1252", "Preis€ ok Köln München"),
        ("cp1251", "цвет итог красный синий"),
    ],
)
def test_letters_of_other_scripts(read, encoding, words):
    name, decision, *values = words.split()
    table, said = read([f"{name},{decision}", *(f"{v},1" for v in values * 20)], encoding)
    assert set(table.domain[name].values) == set(values) and "choose its encoding" in said


def test_options_override_what_is_detected(read, tmp_path):
    table, _ = read(["a;b,c", "é;1,5", "ü;2,5", "ö;3,5"], "cp850", separator=";")
    assert table.get_column("b,c").tolist() == [1.5, 2.5, 3.5]
    assert told(read_table, tmp_path / "a.csv", encoding="cp850")[0][0][0] != "é"
    table = read_table(tmp_path / "a.csv", separator=";", encoding="cp850")
    assert table[0]["a"] == "é"


@pytest.mark.parametrize(
    ("lines", "options", "cause"),
    [
        ([""], {}, "is empty"),
        ([HEADER, *LINES, "Ash, Elm,1,2,no"], {}, "Line 26 has 5 cells.*put quotes"),
        ([HEADER], {"sheet": "x"}, "has no sheets"),
        ([HEADER], {"encoding": "klingon"}, "encoding is"),
        ([HEADER], {"encoding": "hex"}, "encoding is"),
        ([HEADER], {"separator": ";;"}, "one character"),
        ([HEADER], {"separator": '"'}, "one character"),
        ([HEADER, *LINES[:9], '"Cork,1,2,no', *LINES[9:]], {}, "line 11 of a.csv is not closed"),
        ([x.replace(",", ", ") for x in (HEADER, *LINES, '"Cork', *LINES)], {}, "not closed"),
        ([HEADER], {"decimal": ";"}, "decimal is"),
    ],
)
def test_a_bad_file_or_option_is_named(read, lines, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(lines, **options)


def test_a_workbook_gives_its_sheet_of_data(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["column", "meaning"])
    book.active.append(["left", "whether they left"])
    for name, decision in (("This year", "left"), ("Last year", "stayed")):
        sheet = book.create_sheet(name)
        sheet.append(["A title"])
        sheet.append(["day", "rate", "code", decision])
        for i in range(20):
            sheet.append([datetime(2024, 1, 1 + i), 1.125 + i, f"0{i % 4}", "ny"[i % 2]])
    book.save(file := tmp_path / "a.xlsx")
    table, said = told(read_table, file)
    assert "The sheet 'This year' is read" in said and table.domain["day"].is_time
    assert [str(cell) for cell in table[0].values()] == ["2024-01-01", "1.125", "00", "n"]
    assert "stayed" in read_table(file, sheet="last year").domain
    assert open_file(file, FileOptions(), ["Stayed"]).sheet == "Last year"
    with pytest.raises(ValueError, match="no sheet 'Next'.*'This year'"):
        read_table(file, sheet="Next")
    file.write_text("no workbook")
    with pytest.raises(ValueError, match="is no workbook"):
        read_table(file)


@pytest.mark.parametrize("ending", [".tab", ".csv", ".pkl"])
def test_oranges_own_files_keep_their_kinds_and_roles(tmp_path, ending):
    zoo = Table("zoo")
    zoo.save(file := str(tmp_path / f"zoo{ending}"))
    table = read_table(file)
    assert table.domain == zoo.domain and cells(table) == cells(zoo)


def test_codes_keep_their_zeros_and_na_stays_a_place(read):
    assert read(column("zip", ["01067", "10115", "04109"] * 8))[0].domain[0].values[0] == "01067"
    for name, values, is_place in [
        ("area", ["EU", "NA", "APAC"], True),
        ("origin", ["DE", "NA", "ZA"], True),
        ("region", ["Europe", "NA", "Asia"], True),
        ("country", ["France", "NA", "Peru"], False),
        ("gene", ["CC", "NA", "CT"], False),
    ]:
        table, said = prepared(read(column(name, values * 8))[0])
        assert ("NA" in table.domain[name].values) == is_place and "'NA'" not in said


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        ("950|1.250|2.129|400", [950, 1250, 2129, 400]),
        ("950|1,250|2,129|400", [950, 1250, 2129, 400]),
        ("7.125|6.950|8.001|7.000", [7.125, 6.95, 8.001, 7]),
        ("0.125|1.250|950|3", [0.125, 1.25, 950, 3]),
        ("R$ 1.250.000|R$ 986.000|R$ 950|R$ 1,5", [1250000, 986000, 950, 1.5]),
        ("€1.250|€2.300|€4.999|€7.000", [1250, 2300, 4999, 7000]),
        ("USD 5|7.5 USD|USD 1,000|9", [5, 7.5, 1000, 9]),
        ("12 kr|1 300 kr|14,5 kr|3- kr", [12, 1300, 14.5, -3]),
        ("1 250 000|2 300 000|950 000|12 400 000", [1250000, 2300000, 950000, 12400000]),
        ("170 cm|165cm|181.5 CM|190", [170, 165, 181.5, 190]),
        ("1 year|2 years|3 years|10 years", [1, 2, 3, 10]),
        ("54 m²|70 m²|81 m²|100 m²", [54, 70, 81, 100]),
        ("<0.5|0.7|150|199|> 200", [0.25, 0.7, 150, 199, 300]),
        ("1.250,- €|950,- €|12,50 €|3,- €", [1250, 950, 12.5, 3]),
        ("Rs. 1,25,000/-|Rs. 950/-|Rs. 12|Rs. 7.5", [125000, 950, 12, 7.5]),
        ("$ (1,200.00)|$ -|$  950.00|$ 3.50", [-1200, 0, 950, 3.5]),
        ("5.5 l/100km|6 l/100km|7 l/100km|9 l/100km", [5.5, 6, 7, 9]),
        ("<LOD|0.7|1.5|BDL|20", [0, 0.7, 1.5, 0, 20]),
        ("170 cm|1.8 m|165 cm|1.6 m", None),
        ("12k|950|15k|30k", None),
        ("12a|14|16|18", None),
        ("<=50K|>50K", None),
        ("P1|P2|P3|P4", None),
        ("1_11|11_1|2_2|3_1", None),
    ],
)
def test_numbers_as_people_write_them(read, texts, numbers):
    table, _ = read(column("x", texts.split("|") * 3))
    assert table.domain["x"].is_continuous == bool(numbers)
    assert not numbers or table.get_column("x").tolist() == numbers * 3


@pytest.mark.parametrize("mark", ["ND", "inf", "#NV", "unknown"])
def test_a_word_for_no_number_is_missing_among_numbers_only(read, mark):
    table, said = read(column("x", [mark, "1.5", "2", "7", "9"]))
    assert np.isnan(table.X[0, 0]) and f"'{mark}' as missing" in said
    assert mark in read(column("x", [mark, "CA", "TX"] * 3))[0].domain["x"].values


@pytest.mark.parametrize(
    ("form", "hour"),
    [
        ("2024年3月{}日", 0),
        ("{}. 3. 2024", 0),
        ("2024/03/{} 3:00:00 PM GMT+2", 13),
        ("2024-03-{} 09:00:00 UTC", 9),
    ],
)
def test_dates_as_forms_and_offices_write_them(read, form, hour):
    table, _ = read(column("at", [form.format(day) for day in (11, 12, 25, 31)]))
    assert table.X[0, 0] == datetime(2024, 3, 11, hour, tzinfo=UTC).timestamp()


def test_an_open_decimal_sign_is_named_and_the_user_has_the_last_word(read):
    assert "If '1.251' has a point for thousands" in read(column("x", ["1.251", "2.129"] * 2))[1]
    table, _ = read(column("x", ["950", "1.250", "2.129", "400"]), decimal=".")
    assert table.get_column("x")[1] == 1.25


def test_a_workbooks_own_numbers_never_have_points_for_thousands(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["number", "text"])
    for value in [950, 400, *(round(1.011 + i / 100, 3) for i in range(12))]:
        book.active.append([value, f"{value + 1:.4g}"])
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", decimal=",").X[2].tolist() == [1.011, 2011]


def test_other_columns_or_the_user_settle_the_decimal_sign(read):
    rents = ["1.251", "2.129", "3.004", "5.300"]
    for area, options, first in [
        ("58,5", {}, 1251),
        ("58.5", {}, 1.251),
        ("58", {"decimal": ","}, 1251),
    ]:
        table, _ = read(["area;rent", *(f"{area};{rent}" for rent in rents)], **options)
        assert table.get_column("rent")[0] == first


def test_a_second_file_with_points_for_thousands_keeps_its_meaning(read, tmp_path):
    def lines(texts):
        return ["debt;ok", *(f"{text};{'yes' if text > '5' else 'no'}" for text in texts)]

    first = [f"{1 + i % 9}.{100 + 7 * i},25" for i in range(90)]
    model = rs.ReducedLearner(TreeLearner(), rs.RoughReducer())(prepared(read(lines(first))[0])[0])
    for texts in (["5.300", "2.450", "8.001", "1.999"], ["5.300", "2.450", "8.000", "1.999"]):
        assert model(read(lines(texts))[0]).tolist() == [1, 0, 1, 0]
        through_file = Table(str(tmp_path / "a.csv"))
        if "8.000" in texts:
            with pytest.raises(ValueError, match="8 may be 8 or 8000. Open the file in Decision"):
                model(through_file)
        else:
            assert model(through_file).tolist() == [1, 0, 1, 0]
    assert model(read(lines(["5300.125", "2450.5"]))[0]).tolist() == [1, 0]


def test_a_second_file_in_another_unit_is_refused(read, tmp_path):
    first, _ = prepared(
        read(column("height", [f"{160 + i % 2 * 20 + i % 7} cm" for i in range(40)]))[0]
    )
    model = rs.ReducedLearner(TreeLearner(), rs.RoughReducer())(first)
    assert model(read(column("height", ["161", "185"]))[0]).tolist() == [0, 1]
    second, _ = read(column("height", ["1.61 m", "1.85 m"]))
    for table in (second, Table(str(tmp_path / "a.csv"))):
        with pytest.raises(ValueError, match="is in m here, but was in cm"):
            model(table)


def test_na_is_still_a_place_in_a_second_file_through_orange(read, tmp_path):
    lines = ["region,ok", *["EU,no", "NA,yes", "APAC,no"] * 8]
    model = rs.ReducedLearner(TreeLearner(), rs.RoughReducer())(prepared(read(lines)[0])[0])
    assert model(Table(str(tmp_path / "a.csv")))[:3].tolist() == [0, 1, 0]


def test_thousands_that_orange_has_lost_are_refused(read, tmp_path):
    read(column("rent", ["950", "1.250", "2.129", "400"] * 4))
    with pytest.raises(ValueError, match="points for thousands.*Decision Table itself"):
        rs.decision_table(Table(str(tmp_path / "a.csv")), decision="ok")


POSTED = {
    "quoted-nickname": (200, "lap time"),
    "apostrophes": (200, "tempo"),
    "gbk": (120, "颜色"),
    "title-and-two-blocks": (120, "dryness"),
    "data-on-second-sheet": (150, "months"),
    "survey-tick-boxes": (200, "Sauna"),
    "tick-all-in-one-cell": (300, "Bike"),
    "points-for-thousands": (200, "rent"),
    "lettered-currency": (200, "area"),
    "detection-limit": (300, "nickel"),
    "sensor-sentinel": (400, "probe a"),
    "hours-as-decision": (300, "distance"),
}


@pytest.mark.parametrize("name", POSTED)
def test_posted_samples(reference, name):
    file = reference.sample(f"posted/{name}")
    numeric = ["hours"] if name == "hours-as-decision" else []
    table = rs.decision_table(read_table(file), numeric=numeric)
    assert (len(table), *rs.PredictiveReducer().find(table).names) == POSTED[name]
    try:
        through_file = rs.decision_table(Table(str(file)), numeric=numeric)
    except ValueError as error:
        assert "Decision Table itself" in str(error) or "Choose one" in str(error)
    else:
        assert through_file.domain.class_var.name == table.domain.class_var.name
        assert np.array_equal(through_file.Y[-len(table) :], table.Y, equal_nan=True)
