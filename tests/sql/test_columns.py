"""Each conversion of a file's cells gives the same in a database, whatever the column's type."""

import numpy as np
import pytest
from Orange.data import ContinuousVariable, Domain
from sqlglot import parse_one

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.orange.door.door import unguarded
from orangecontrib.roughsets.orange.sql.cells import Cells
from orangecontrib.roughsets.orange.sql.dialects import DIALECTS, case, number
from orangecontrib.roughsets.preparation.durations import minutes
from orangecontrib.roughsets.preparation.ticks import question_of

#: The file's cells, settings of `decision_table`, and a type with the cells as it holds them.
NUMBERS = {
    "plain": (["0.3", "1e-3", "-2", "0.1", "7.25", None], {}, "DOUBLE", None),
    "single precision": (["0.3", "0.1", "2.7", "-0.7", None], {}, "FLOAT", None),
    "marks": (["1", "n/a", "3", " 40 ", "5", "-", "6", "nan"], {}, "TEXT", None),
    "marks on whole numbers": (
        ["1", "-999", "3", "40", None],
        {"missing": ["-999", "n/a", "0.5"]},
        "INTEGER",
        None,
    ),
    "spelt marks": (["1,5", "55,5", "2,5", "70,1"], {"missing": ["55,5"]}, "TEXT", None),
    "money": (
        ["$1,200.50", "$950.00", "($20.25)", "-$3.00", "$1,000,000.00", "n/a", "$7.50-"],
        {},
        "DECIMAL(12, 2)",
        ["1200.5", "950", "-20.25", "-3", "1000000", None, "-7.5"],
    ),
    "decimal commas": (
        ["5.300,25 €", "5.300 €", "0,125 €", "1 200,5 €", "−4,5 €", None],
        {},
        "DOUBLE",
        ["5300.25", "5300", "0.125", "1200.5", "-4.5", None],
    ),
    "letters": (["R$ 1.200,50", "R$ 950,00", "R$ 3,10", "R$ 12,00"], {}, "TEXT", None),
    "no cents": (["1.250,- €", "950,- €", "12,50 €", "3- €"], {}, "TEXT", None),
    "accounting": (["$ (1,200.00)", "$ -", "$  950.00", "$ 3.50", "-"], {}, "TEXT", None),
    "undetected": (["<LOD", "0.7", "1.5", "Not detected", "20", "ND"], {}, "TEXT", None),
    "two words": (["5 sq ft", "6.5 sq ft", "70 sq ft", "9"], {}, "TEXT", None),
    "units": (["1 year", "12 years", "3 Years", "4.5 years", "7"], {}, "TEXT", None),
    "percent": (["5%", "12.5 %", "100%", "-3%"], {}, "TEXT", None),
    "limits": (["<0.5", "1.5", "20", "> 200", "≤ 2", ">=9", "<-4", "3.25"], {}, "TEXT", None),
    "days": (["2024-03-01", "1965-12-31", "2024-03-02", "2025-01-01", None], {}, "DATE", None),
    "short days": (["2024/3/1", "2024/12/5", "2024/1/15", "2024/10/11"], {}, "TEXT", None),
    "months": (["2024-03", "2024-12", "2023-01", "2022-07"], {}, "TEXT", None),
    "times with T": (
        [
            "2024-03-01T09:30:00",
            "2024-03-01T10:00:00",
            "2024-03-01 09:45:10",
            "2024-03-02T00:00:00",
        ],
        {},
        "TIMESTAMP",
        None,
    ),
    "zones": (
        [
            "2024-03-01T09:00:00",
            "2024-03-01T09:30:00Z",
            "2024-03-01T10:00:00+02:00",
            "2024-03-01T05:00:00.250-05:30",
            "2024-03-01 11:00:00+0130",
            "1965-03-01 11:00:00-03",
            "n/a",
            "0000-00-00",
        ],
        {},
        "TEXT",
        None,
    ),
    "times of day": (["09:30:00", "10:00:00", "23:59:59", "00:00:01"], {}, "TIME", None),
    "day first": (
        ["31.12.2024", "1.2.2024", "05.11.1965", "13.1.2025", "n/a"],
        {},
        "DATE",
        ["2024-12-31", "2024-02-01", "1965-11-05", "2025-01-13", None],
    ),
}
BAD_CELLS = {
    "plain": ["1e999", "-1e999", "Infinity", "NaN", "1.2.3", "0x1F", "1e", "--1"],
    "money": ["$1e999", "$", "$1.2.3"],
    "days": ["2024-02-30", "2023-02-29", "2024-13-01", "2024-00-10", "2024-03-01x", "infinity"],
    "times with T": ["2024-03-01 25:00:00", "2024-03-01 10:61", "2024-03-01 10:00:00+99:00"],
    "times of day": ["25:00:00", "10:61:00"],
    "day first": ["30.02.2024", "1.13.2024", "a.b.cdef", "..2024"],
}
#: Likewise, and last the cells of a later file.
CATEGORIES = {
    "letter case counts": (
        ["a", "A", "é", "e", "b", None],
        {},
        "VARCHAR(9)",
        ["B", "a ", "É", "?", ""],
    ),
    "merged case": (
        ["Yes", "yes", "YES", "No", "no.", "Zürich", "ZÜRICH", "Москва", "Straße", "STRASSE"],
        {"merge_case": True},
        "TEXT",
        ["yEs", "МОСКВА", "zürich", "Zu\u0308rich", "nope"],
    ),
    "padding": (
        [" New York", "New York ", "New  York", "Rome\xa0", "Rome", "NewYork"],
        {},
        "VARCHAR(20)",
        ["\tRome", "New \xa0 York", "Old York"],
    ),
    "codes": (["01", "02", "10", "007"], {}, "TEXT", ["1", "2.0", "7", "70", "x"]),
    "codes in whole numbers": (["01", "02", "10", None], {}, "INTEGER", ["1", "3"]),
    "codes that differ in zeros": (["01", "1", "001", "2"], {}, "TEXT", ["02", "0001"]),
    "long codes": (["90071992547409930", "90071992547409931"], {}, "TEXT", ["90071992547409932"]),
    "versions": (["1.1", "1.10", "beta"], {"categorical": ["x"]}, "TEXT", ["1.100"]),
    "numbers as classes": (["1.5", "2", "7.25"], {"categorical": ["x"]}, "DOUBLE", ["2.0", "3"]),
    "marks": (["a", "b", "unknown", "n/a"], {"missing": ["unknown", "n/a"]}, "TEXT", ["NA", "c"]),
    "quotes": (["it's", 'a "b"', "back\\slash", "100%", "a_b"], {}, "TEXT", ["axb", "back\\"]),
    "any case of one value": (["Basic", "Pro Plus", "Max"], {}, "TEXT", ["BASIC", "pro  plus."]),
    "yes and no": (["yes", "no"], {}, "TEXT", ["TRUE", "N", "0", "Oui", "maybe", "2"]),
    "ticks in lines": (
        ["Bus\nBike", "Bike", "Car\nBus", "Bike\nCar", "Bus"],
        {},
        "TEXT",
        ["Bus Bike"],
    ),
    "ticks": (
        ["Bus; Bike", "Bike", "Car;Bus ; Bike", "Bike; Car", "Bus", "Car; Bus", None],
        {},
        "TEXT",
        ["Bus stop", "bus", "Car;", "Car, Bus", "Bike/Car; Bus", "Car|BIKE"],
    ),
}


def file_of(cells):
    return {"x": [*cells] * 8, "y": ["p", "q"] * (4 * len(cells))}


def converted(database, variable):
    """Return the numbers that a model's SQL gets for a column."""
    cells = Cells(database.dialect)
    column = cells.column(variable)
    column.is_among(range(len(getattr(variable, "values", ()))))
    return np.array(database.select(cells.around(column.name)), float)


def as_the_model_reads(table, later):
    model = rs.RoughRulesLearner(general=False)(table)
    values = unguarded(model).data_to_model_domain(later).X
    unseen = [len(v.values) if v.is_discrete else np.inf for v in table.domain.attributes]
    return np.minimum(values, unseen)


@pytest.mark.parametrize("name", NUMBERS)
def test_numbers_and_dates(database, read, name):
    cells, settings, kind, typed = NUMBERS[name]
    table = rs.decision_table(read(file_of(cells)), decision="y", ignore=(), **settings)
    variable = table.domain["x"]
    x = table.get_column(variable)[: len(cells)]
    assert variable.is_continuous and len(np.unique(x[~np.isnan(x)])) > 2
    for own_kind, own_cells in {"TEXT": cells, kind: typed or cells}.items():
        database.load({"x": own_cells}, {"x": own_kind})
        np.testing.assert_array_equal(converted(database, variable), x, own_kind)


@pytest.mark.parametrize("name", BAD_CELLS)
def test_a_bad_cell_is_missing_and_stops_nothing(database, read, name):
    cells = NUMBERS[name][0]
    table = rs.decision_table(read(file_of(cells)), decision="y", ignore=())
    bad = [*BAD_CELLS[name], "", "####", "none", "now", "1" * 400]
    database.load({"x": [cells[0], *bad]})
    first, *others = converted(database, table.domain["x"])
    assert first == table.get_column("x")[0]
    assert [cell for cell, x in zip(bad, others, strict=True) if not np.isnan(x)] == []


def test_lengths_of_time(database, read):
    cells = ["2h 50m", "19h", "1 Day, 2 hrs", "1h 2m 3s", "1.5 hours", "26:30", "-26:30:15", "45m"]
    variable = rs.decision_table(read(file_of(cells)), decision="y", ignore=()).domain["x"]
    if database.dialect.found is None:
        with pytest.raises(ValueError, match="'x'.*SQLite cannot read.*number of minutes"):
            converted(database, variable)
        return
    cells += ["-", "170", "2m 5h", "26:61", "soon"]
    database.load({"x": cells})
    np.testing.assert_array_equal(converted(database, variable), list(map(minutes, cells)))


def test_the_calendar_is_that_of_numpy(database, read):
    years = 1900, 1996, 2000, 2023, 2024, 2100
    texts = [f"{y}-{m:02}-{d:02}" for y in years for m in range(14) for d in (0, 1, *range(28, 33))]
    days = np.arange("1900", "2101", dtype="M8[D]")
    seconds = dict(zip(days.astype(str), days.astype("M8[s]").astype(float), strict=True))
    database.load({"x": texts})
    variable = read(file_of(NUMBERS["days"][0])).domain["x"]
    expected = [seconds.get(text, np.nan) for text in texts]
    np.testing.assert_array_equal(converted(database, variable), expected)


def test_a_double_is_compared_to_its_last_digit(database):
    x = np.random.default_rng(0).normal(size=40) * 10.0 ** np.arange(-20, 20)
    database.load({"x": x.tolist()}, {"x": "DOUBLE"})
    cells = Cells(database.dialect)
    column = cells.column(ContinuousVariable("x"))
    places = case((column.compare("==", value), number(i)) for i, value in enumerate(x))
    assert database.select(cells.around(places)) == list(range(40))


@pytest.mark.parametrize("name", CATEGORIES)
def test_categories(database, read, name):
    cells, settings, kind, later = CATEGORIES[name]
    table = rs.decision_table(read(file_of(cells)), decision="y", ignore=(), **settings)
    variables = table.domain.attributes
    assert all(v.is_discrete and bool(question_of(v)) == ("ticks" in name) for v in variables)
    values = as_the_model_reads(table, read(file_of(cells + later)))[: len(cells + later)]
    database.load({"x": cells + later}, {"x": kind})
    for variable, x in zip(variables, values.T, strict=True):
        np.testing.assert_array_equal(converted(database, variable), x)
        for code in range(len(variable.values)):  # asked alone, the other values are left out
            own = Cells(database.dialect)
            column = own.column(variable)
            tests = column.is_missing(), column.is_none_of([code]), column.is_among([code])
            which = case((test, number(i)) for i, test in enumerate(tests))
            expected = np.where(np.isnan(x), 0, 1 + (x == code)).tolist()
            assert database.select(own.around(which)) == expected


def test_a_tick_box(database, read):
    boxes = {"x": ["Bus", None, None] * 8, "z": [None, "Car", "Car"] * 8, "y": ["p", "q"] * 12}
    variable = rs.decision_table(read(boxes), decision="y", ignore=()).domain.attributes[0]
    meanings = {"Bus": 1, "BUS": 1, "x": 1, "TRUE": 1, None: 0, "N": 0, "-": 0, "Tram": np.nan}
    database.load({"x": list(meanings)})
    np.testing.assert_array_equal(converted(database, variable), list(meanings.values()))


@pytest.mark.parametrize("words", [("no", "yes"), ("FALSE", "TRUE"), ("0", "1")])
def test_yes_and_no_may_be_stored_as_booleans(database, read, words):
    database.load({"x": [False, True, None]}, {"x": "BOOLEAN"})
    found = converted(database, read(file_of(words)).domain["x"])
    np.testing.assert_array_equal(found, [0, 1, np.nan])


def test_a_renamed_column_is_read_under_its_name_in_the_file(database, read):
    table = read(file_of(["1", "5", "9"]))
    renamed = table.transform(Domain([table.domain["x"].renamed("z")])).domain["z"]
    database.load({"x": ["1", "5", "9"]})
    assert converted(database, renamed).tolist() == [1, 5, 9]


def test_each_conversion_parses_as_sql_server(read):
    """No such server is at hand, so this shows the syntax and not the result."""
    for text, settings, *_ in [*NUMBERS.values(), *CATEGORIES.values()]:
        table = rs.decision_table(read(file_of(text)), decision="y", ignore=(), **settings)
        cells = Cells(DIALECTS["sqlserver"])
        test = cells.column(table.domain.attributes[0]).is_none_of([0])
        sql = cells.around(case([(test, "1")]))
        assert "[x]" in sql and "||" not in sql and "SQL_VARIANT" not in sql
        parse_one(f"SELECT {sql} FROM t", read="tsql")
