"""What the base class gives every widget: Apply, offers, and no hoard of results."""

import gc
import weakref

import numpy as np
import pytest
from AnyQt.QtCore import QEvent
from Orange.data import Domain, Table
from Orange.widgets.utils.concurrent import TaskState

from tests.tables import noise
from tools.workflow import APPLICATION, wait_until

from .conftest import BY_HYBRID, BY_RADIUS
from .test_every_widget import NAMES, QUICK, results, start


def without_target(table):
    return table.transform(Domain(table.domain.variables))


def outputs(bench, name):
    return [bench.output(name, output.name) for output in vars(bench[name].Outputs).values()]


def same(first, second):
    return all(a is b for a, b in zip(first, second, strict=True))


def has_no_task(widget):
    """Work that was cut short may still be on its way out, so this is waited for."""
    APPLICATION.sendPostedEvents(None, QEvent.DeferredDelete)
    return not widget.findChildren(TaskState)


@pytest.mark.parametrize("name", NAMES)
def test_a_change_waits_for_apply_and_old_results_are_freed(bench, name):
    widget = start(bench, name, Table("iris")[::4])
    widget.apply_box.checkbox.click()
    before = outputs(bench, name)
    widget.refresh()
    assert (widget.task is not None) == (name == "Decision Table")
    bench.settle()
    assert same(outputs(bench, name), before)
    assert "click Apply" in bench.messages(1)[name]

    widget.apply_box.button.click()
    bench.settle()
    assert results(bench, name) and not same(outputs(bench, name), before)
    assert not widget.Information.waiting.is_shown()
    wait_until(lambda: has_no_task(widget), 30)


def test_apply_uses_the_last_change_and_a_new_table_does_not_wait(bench):
    name = "Neighborhood Granulation"
    widget = bench.chain("iris", BY_RADIUS)
    widget.apply_box.checkbox.click()
    bench.change(widget.form, radius=0.0)
    assert bench.output(name, "Data").get_column("Neighbors").max() > 3
    widget.apply_box.checkbox.click()
    bench.settle()
    assert bench.output(name, "Data").get_column("Neighbors").max() == 3

    widget.apply_box.checkbox.click()
    bench.feed(Table("zoo"))
    assert len(bench.output(name, "Data")) == 101


def test_a_change_that_cuts_work_short_leaves_no_output_of_the_table_before(bench):
    name = "Neighborhood Granulation"
    widget = bench.chain("iris", BY_RADIUS)
    widget.apply_box.checkbox.click()
    bench.feed(noise(100_000, 50), wait=False)
    wait_until(lambda: widget.task)
    task = weakref.ref(widget.task)
    bench.change(widget.form, radius=2.0)
    assert not results(bench, name)
    wait_until(lambda: has_no_task(widget))
    gc.collect()
    assert task() is None


@pytest.mark.parametrize("name", [n for n in NAMES[1:] if n != "Three-Way Decisions"])
def test_a_table_without_a_target_needs_one_click(bench, name):
    widget = bench.fed(without_target(Table("iris")[::4]), (name, QUICK.get(name, {})))
    assert "script" not in bench.messages(3)[name]
    assert widget.offer.button.text() == "Use “iris”"
    widget.offer.button.click()
    bench.settle()
    assert results(bench, name) and not bench.messages(3)
    assert widget.data.domain.class_var.name == "iris"


def test_offers_follow_each_other_are_saved_and_can_be_undone(bench):
    name, housing = "Neighborhood Granulation", without_target(Table("housing"))
    by_class = {"mode": "cuts"}  # which needs classes
    widget = bench.fed(housing, (name, {"granulation": by_class}))
    for click in ("Use “MEDV”", "Cut “MEDV” into ranges"):
        assert widget.offer.button.text() == click
        widget.offer.button.click()
        bench.settle()
    sizes = np.bincount(bench.output(name, "Data").Y.astype(int))
    assert len(sizes) == 3 and np.ptp(sizes) < 5
    assert "“MEDV” is cut into ranges" in widget.mending.undo.label.text()

    saved = widget.settingsHandler.pack_data(widget)["mended"]
    reopened = bench.add(name, "Reopened", mended=saved)
    bench.link("File", "Data", "Reopened")
    bench.feed(housing[::2])
    assert len(bench.output("Reopened", "Data")) == 253 and not bench.messages(3)

    reopened.mending.undo.button.click()
    bench.settle()
    assert "no target" in bench.messages(3)["Reopened"] and not reopened.mended
    bench.feed(without_target(Table("zoo")))
    assert widget.offer.button.text() == "Use “type”"
    assert widget.mending.undo.isHidden() and not results(bench, name)


def test_a_long_search_offers_a_sample(bench):
    widget = bench.chain("iris", ("Rough Reducer", {"reducer": {"measure": "fuzzy"}}))
    assert widget.offer.isHidden()
    bench.feed(noise(40_000, 50), wait=False)
    wait_until(lambda: widget.task)
    assert widget.offer.button.text() == "Search 9,000 rows"
    widget.offer.button.click()
    assert widget.reducer["max_rows"] == 9000 and widget.offer.isHidden()
    bench.change(widget.reducer_form, max_rows=200)
    assert "sample of 200 of the 40,000 rows; on 800 others" in widget.headline.text()


def test_the_fuzzy_measure_takes_a_number_and_the_others_offer_ranges(bench):
    widget = bench.fed(Table("housing")[::8], BY_HYBRID)
    assert widget.offer.button.text() == "Cut “MEDV” into ranges"
    bench.change(widget.reducer_form, measure="fuzzy")
    assert bench.output(widget.name, "Reduced Data").domain.class_var.name == "MEDV"
    assert widget.offer.isHidden() and not bench.messages(3)


def test_a_result_goes_without_the_garbage_collector(bench):
    widget = bench.chain("zoo", BY_RADIUS)
    result = weakref.ref(widget.result)
    gc.disable()
    try:
        bench.change(widget.form, radius=2.0)
        assert result() is None
    finally:
        gc.enable()
