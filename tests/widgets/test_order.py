"""An order, and cuts, from Decision Table down the chain."""

import numpy as np
from Orange.data import Table

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.preparation.choices import Choices
from orangecontrib.roughsets.storage import recipe
from tests.tables import applicants, noise

GRANULATION = "Neighborhood Granulation"


def test_directions_reach_conflicts_unions_reducts_and_rules(bench):
    bench.chain("iris", "Decision Table", GRANULATION, "Reduct Explorer")
    rules = bench.add("Rough Rules", rules={"mode": "exact"})
    bench.link(GRANULATION, "Data", "Rough Rules")
    table, order = applicants(80, 4)
    bench.feed(table)
    widget = bench[GRANULATION]
    bench.change(widget.form, mode="order")
    assert "No column has a direction" in bench.messages(3)[GRANULATION]
    directions = dict.fromkeys(order.gain, "gain") | dict.fromkeys(order.cost, "cost")
    bench["Decision Table"].take(Choices(directions=directions))
    bench.change(widget.form, mode="neighborhoods")
    widget.unused.button.click()
    bench.settle()
    assert not bench.messages(3)

    conflicts = bench.output("Decision Table", "Conflicts")
    first, second = conflicts[::2], conflicts[1::2]
    assert ((first.X - second.X) * [1, -1, 1, 1] >= 0).all() and (first.Y < second.Y).all()
    assert f"In {len(first)} pairs" in bench["Decision Table"].health.text()
    unions = rs.approximate(table, granulation=order)
    assert set(conflicts.get_column("Row") - 1) == set(np.flatnonzero(~unions.positive))

    assert recipe.read(bench.output(GRANULATION, "Data"))[0].granulation == order
    widget.select(["at most c1", "lower"])
    assert np.array_equal(
        bench.output(GRANULATION, "Selected Data").X, table.X[unions.lower_at_most("c1")]
    )
    assert bench["Reduct Explorer"].result.found == rs.all_reducts(table, granulation=order)
    assert "THEN class is at least c3" in bench.output("Rough Rules", "Rules").metas[0, 0]
    bench.change(rules.form, ordered=False)
    assert "THEN class = " in bench.output("Rough Rules", "Rules").metas[0, 0]


def test_cuts_are_listed_and_sent_and_lone_rows_are_named(bench):
    widget = bench.chain("iris", GRANULATION)
    assert bench.output(GRANULATION, "Preprocessor") is None and not bench.messages(2)
    bench.change(widget.form, mode="cuts", separated=95)
    assert widget.remark.text().startswith("2 cuts: petal length at")
    sent, expected = (
        bench.output(GRANULATION, "Discretized Data"),
        bench.output(GRANULATION, "Preprocessor")(Table("iris")),
    )
    assert sent.domain == expected.domain and recipe.read(sent)[0].reduced
    assert recipe.read(bench.output(GRANULATION, "Data"))[0].granulation.cut_tolerance == 0.05
    widget.form.set(mode="neighborhoods")
    bench.feed(noise(60, 20))
    assert "100% of the rows are like no other row" in widget.headline.text()
    assert bench.output(GRANULATION, "Discretized Data") is None
