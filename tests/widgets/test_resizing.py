"""Rough Reducer's size and allowed loss."""

import numpy as np
import pytest

from orangecontrib.roughsets.orange.reducers import predictive
from tests.scripting.test_allowed_loss import find, graded, two_decisions

from .test_controls import click

NAME = "Rough Reducer"


@pytest.fixture
def searches(monkeypatch):
    """The number of rows in each search, of which those of a check have fewer than the table."""
    calls = []
    rank_columns = predictive.rank_columns

    def counted(system, *arguments):
        calls.append(len(system.values))
        return rank_columns(system, *arguments)

    monkeypatch.setattr(predictive, "rank_columns", counted)
    return calls


@pytest.mark.parametrize("table", [graded(300), two_decisions()], ids=["one", "several"])
def test_another_size_or_loss_takes_no_new_search(bench, searches, table):
    reducer = bench.fed(table, NAME)
    bench.change(reducer.reducer_form, size=2)
    assert len(bench.names(NAME)) == 2
    bench.change(reducer.reducer_form, size=0, max_loss=15)
    assert searches.count(len(table)) == 1
    found = find(table, max_loss=15)
    assert reducer.result.reduct == found and len(bench.names(NAME)) == 3
    assert bench.output(NAME, "Preprocessor").max_loss == 15


def test_other_marks_or_rows_are_searched_anew(bench, searches):
    reducer = bench.fed(graded(200), NAME)
    reducer.set_marks([], ["x0"])
    bench.settle()
    assert searches.count(200) == 2 and "x0" not in bench.names(NAME)
    bench.feed(graded(210))
    assert searches.count(210) == 1 and reducer.result.reduct.rows_used == 210


def test_a_click_on_the_curve_replaces_the_allowed_loss(bench):
    reducer = bench.fed(graded(200), NAME)
    bench.change(reducer.reducer_form, max_loss=40)
    click(bench, reducer, reducer.view.plot, np.log(4), 0.6)
    assert len(bench.names(NAME)) == 4
