"""SQL just within a database's limits runs there, and SQL beyond them is refused."""

import numpy as np
import pytest
from Orange.data import ContinuousVariable

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.orange.sql.cells import Cells
from orangecontrib.roughsets.orange.sql.dialects import DIALECTS
from orangecontrib.roughsets.orange.sql.limits import LIMITS, checked

from ..tables import make


def test_the_longest_sum(database):
    database.load({"x": ["2"]})
    cells = Cells(database.dialect)
    name = cells.column(ContinuousVariable("x")).name
    most = LIMITS[database.name].terms
    terms = [f"CASE WHEN {name} < 5 THEN 1 ELSE 0 END"] * (most + 1)
    table = database.dialect.table_of("totals", ["total"], [[" + ".join(terms[1:])]])
    inside = database.dialect.standard("(SELECT total FROM t)", t=table)
    assert database.select(cells.around(inside)) == [most]
    with pytest.raises(ValueError, match=f"{most + 1:,} terms.*allow fewer lines or rules"):
        cells.around(" + ".join(terms))


def test_the_most_columns(database):
    database.load({"x": ["2"]})
    most = LIMITS[database.name].columns
    names = [f"c{i}" for i in range(most)]
    table = database.dialect.table_of("cells", names, [["place"] * most])
    assert database.select(f"(SELECT {names[-1]} FROM {table})") == [0]
    with pytest.raises(ValueError, match=f"{most + 1:,} columns"):
        checked("1", database.dialect, most + 1)


@pytest.mark.parametrize(
    ("name", "within", "beyond", "said"),
    [
        ("sqlserver", "x IN (" + "'a b'," * 65_533 + "1)", ", 2", "65,536 names and values"),
        ("mysql", f"'{'a' * (15 * 2**20 - 2)}'", " ", "16 megabytes"),
    ],
    ids=["sqlserver", "mysql"],
)
def test_the_size(name, within, beyond, said):
    assert checked(within, DIALECTS[name]) == within
    with pytest.raises(ValueError, match=said):
        checked(within + beyond, DIALECTS[name])


@pytest.mark.parametrize("name", DIALECTS)
def test_a_conversion_is_not_repeated_for_each_line(name):
    x = np.random.default_rng(0).normal(size=(600, 1))
    table = make(x, np.sin(3 * x[:, 0]) > 0, names=["amount"])
    for learner in (rs.ScorecardLearner(), rs.RoughRulesLearner(general=False)):
        sql = learner(table).to_sql(dialect=name)
        cells = Cells(DIALECTS[name])
        column = cells.column(table.domain["amount"])
        quoted = cells.dialect.column("amount")
        assert sql.count(column.name) > 5
        assert sql.count(quoted) == cells.around("1").count(quoted)
