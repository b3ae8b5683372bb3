"""Each conversion of a file's cells gives the same in a database, whatever the column's type."""

import numpy as np
import pytest
from Orange.data import Domain
from sqlglot import parse_one

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.orange.sql.columns import category_column, number_column
from orangecontrib.roughsets.orange.sql.dialects import DIALECTS, case, number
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
#: Likewise, and last the cells of a later file.
CATEGORIES = {
    "letter case counts": (["a", "A", "é", "e", "b", None], {}, "TEXT", ["B", "a ", "É", "?", ""]),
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
        ["Bus stop", "bus", "Car;"],
    ),
}


def file_of(cells):
    return {"x": [*cells] * 8, "y": ["p", "q"] * (4 * len(cells))}


def passes(database, tests):
    columns = (database.dialect.write(case([(test, number(1))], number(0))) for test in tests)
    return np.array(database.rows(", ".join(columns)), bool).T


@pytest.mark.parametrize("name", NUMBERS)
def test_numbers_and_dates(database, read, name):
    cells, settings, kind, typed = NUMBERS[name]
    table = rs.decision_table(read(file_of(cells)), decision="y", ignore=(), **settings)
    variable = table.domain["x"]
    x = table.get_column(variable)[: len(cells)]
    known = np.unique(x[~np.isnan(x)])
    assert variable.is_continuous and len(known) > 2
    if name == "day first" and not database.dialect.parses_dates:
        with pytest.raises(ValueError, match="'x', whose dates SQLite cannot read"):
            number_column(variable, database.dialect)
        return
    column = number_column(variable, database.dialect)
    tests = [column.compare(operator, value) for value in known for operator in ("<=", ">=")]
    expected = [side for value in known for side in (x <= value, x >= value)]
    for own_kind, own_cells in {"TEXT": cells, kind: typed or cells}.items():
        database.load({"x": own_cells}, {"x": own_kind})
        found = passes(database, [column.is_missing(), *tests])
        assert found.tolist() == np.array([np.isnan(x), *expected]).tolist(), own_kind


@pytest.mark.parametrize("name", CATEGORIES)
def test_categories(database, read, name):
    cells, settings, kind, later = CATEGORIES[name]
    table = rs.decision_table(read(file_of(cells)), decision="y", ignore=(), **settings)
    variables = table.domain.attributes
    assert all(v.is_discrete and bool(question_of(v)) == ("ticks" in name) for v in variables)
    model = rs.RoughRulesLearner(general=False)(table)
    values = model.data_to_model_domain(read(file_of(cells + later))).X[: len(cells + later)]
    database.load({"x": cells + later}, {"x": kind})
    for variable, x in zip(variables, values.T, strict=True):
        column = category_column(variable, database.dialect)
        codes = range(len(variable.values))
        tests = [column.is_missing(), column.is_none_of([0]), column.is_among(codes[1:])]
        tests += [column.is_among([code]) for code in codes]
        expected = [np.isnan(x), x > 0, np.isin(x, codes[1:]), *(x == code for code in codes)]
        assert passes(database, tests).tolist() == np.array(expected).tolist()


@pytest.mark.parametrize("words", [("no", "yes"), ("FALSE", "TRUE"), ("0", "1")])
def test_yes_and_no_may_be_stored_as_booleans(database, read, words):
    column = category_column(read(file_of(words)).domain["x"], database.dialect)
    database.load({"x": [False, True, None]}, {"x": "BOOLEAN"})
    tests = [column.is_among([0]), column.is_among([1]), column.is_missing()]
    assert passes(database, tests).tolist() == np.eye(3, dtype=bool).tolist()


def test_a_renamed_column_is_read_under_its_name_in_the_file(database, read):
    table = read(file_of(["1", "5", "9"]))
    renamed = table.transform(Domain([table.domain["x"].renamed("z")])).domain["z"]
    database.load({"x": ["1", "5", "9"]})
    test = number_column(renamed, database.dialect).compare(">=", 5)
    assert passes(database, [test]).tolist() == [[False, True, True]]


def test_each_conversion_parses_as_sql_server(read):
    """No such server is at hand, so this shows the syntax and not the result."""
    dialect = DIALECTS["sqlserver"]
    for name, (cells, settings, *_) in [*NUMBERS.items(), *CATEGORIES.items()]:
        table = rs.decision_table(read(file_of(cells)), decision="y", ignore=(), **settings)
        variable = table.domain.attributes[0]
        if variable.is_discrete:
            test = category_column(variable, dialect).is_none_of([0])
        elif name != "day first":
            test = number_column(variable, dialect).compare("<=", 0)
        sql = dialect.write(test)
        assert "[x]" in sql and "||" not in sql
        assert name != "single precision" or "AS FLOAT(24)" in sql
        parse_one(f"SELECT 1 FROM t WHERE {sql}", read="tsql")
