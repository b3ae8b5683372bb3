"""Prices in widgets."""

import re
from dataclasses import replace

import numpy as np
import pytest
from AnyQt.QtWidgets import QApplication
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.widgets.shared.forms.prices import PriceEditor
from orangecontrib.roughsets.widgets.shared.views.side_tables import side_table

from .test_controls import click


def edit(widget, pasted):
    widget.prices_form.button.click()
    editor = widget.findChildren(PriceEditor)[-1]
    QApplication.clipboard().setText(pasted)
    editor.paste()
    return editor


def test_explorer_sorts_by_pasted_typed_or_connected_prices(bench):
    widget, zoo = bench.chain("zoo", "Reduct Explorer"), Table("zoo")
    editor = edit(widget, "MILK\t$10\tvet\t$5\nToothed\t$2\tvet\nhorns\t$1")
    assert "no column 'horns'" in editor.problem.text()
    editor.cells.setData(editor.cells.index(0, 1), "-3")
    editor.accept()
    assert "'hair' is negative" in editor.problem.text() and not widget.typed_prices
    editor.cells.setData(editor.cells.index(0, 1), "3")
    editor.accept()
    bench.settle()
    assert "no price for 'feathers'" in bench.messages(2)[widget.name]
    own = {v.name: 1 for v in zoo.domain.attributes} | {"milk": 10, "toothed": 2, "hair": 3}
    prices = rs.Prices(own, {"vet": (5, ("milk", "toothed"))})
    expected = sorted(map(prices.of, rs.all_reducts(zoo).reducts))
    assert bench.output(widget.name, "Reducts").get_column("Price").tolist() == expected
    assert prices.of(bench.names(widget.name)) == expected[0]

    own = dict(zip(own, np.arange(16.0) ** 2, strict=True))
    widget.set_prices(side_table("Prices", "Column", list(own), {"Price": list(own.values())}))
    bench.change(widget.form, limit=2)
    cheapest = rs.cheapest_reduct(zoo, rs.Prices(own))
    assert bench.names(widget.name) == cheapest.names
    assert f"cheapest of all costs {cheapest.price:.0f}." in widget.headline.text()


@pytest.mark.checked
def test_a_click_sets_the_budget_and_every_output_follows(bench):
    widget = bench.chain("iris", "Reduct Budget")
    edit(widget, "1\n2\n30\n50").accept()
    bench.settle()
    scored, bargains = widget.returns, widget.result[0].bargains
    assert widget.result[0].price >= 30 and scored.score(1) < scored.score(max(bargains)) - 0.15
    click(bench, widget, widget.view.plot, 1, scored.score(1))
    assert widget.limit == {"limited": True, "budget": 1} and widget.returns is scored
    assert bench.names(widget.name) == ("sepal length",)
    assert "1 of 4 columns: 'sepal length'. That costs 1 of 83. Another" in widget.headline.text()
    widget.create_report_html()
    assert re.search(r"petal width\W.*?>50<.*?replaceable", widget.report_html, re.S)
    alone = replace(scored, checks={1: scored.checks[1]})
    assert alone.next_step(1).startswith("Buying all columns takes the accuracy from")
    assert "loses something" in widget.verdict.text()
    model = bench.output(widget.name, "Learner")(Table("iris")[::2])
    assert [variable.name for variable in model.domain.attributes] == ["sepal length"]
    widget.set_marks(["petal width"], [])
    bench.settle()
    assert "always kept cost 50" in bench.messages(3)[widget.name]
    assert bench.output(widget.name, "Reduced Data") is None
