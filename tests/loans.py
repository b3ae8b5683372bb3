"""A made-up table of loan decisions, and the ways in which people save such a table."""

import warnings
from itertools import product

from Orange.data import Table

from orangecontrib.roughsets import RoughSetWarning, decision_table

HEADER = ["salary", "record", "job", "town", "granted"]
REDUCT = {"salary", "record", "job"}
_CASES = list(product(["high", "low", "middle"], ["clean", "late"], ["steady", "none"]))


def _granted(salary, record, job):
    points = {"high": 2, "middle": 1, "low": 0}[salary] + (record == "clean") + (job == "steady")
    return "yes" if points >= 3 else "no"


ROWS = [[*case, town, _granted(*case)] for case in _CASES for town in ("Aston", "Bray")]


def save(path, rows=None, header=HEADER, separator=",", newline="\n", encoding="utf-8"):
    lines = [*([header] if header else []), *(rows or ROWS)]
    text = "".join(separator.join(map(str, line)) + newline for line in lines)
    path.write_bytes(text.encode(encoding))
    return path


def read(path, *arguments, **options):
    return Table(str(save(path / "loans.csv", *arguments, **options)))


def changed(column, change):
    """The rows with `change(row number, cell)` applied to a column."""
    index = HEADER.index(column)
    return [[*r[:index], change(i, r[index]), *r[index + 1 :]] for i, r in enumerate(ROWS)]


def told(function, *arguments, **settings):
    """Return the result, and all that the user is told."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RoughSetWarning)
        result = function(*arguments, **settings)
    return result, " ".join(str(w.message) for w in caught if w.category is RoughSetWarning)


def prepared(table, **settings):
    return told(decision_table, table, **settings)


def with_column(path, name, cells, **options):
    """The table with one more column in front."""
    rows = [[cell, *row] for cell, row in zip(cells, ROWS, strict=True)]
    return read(path, rows, [name, *HEADER], **options)
