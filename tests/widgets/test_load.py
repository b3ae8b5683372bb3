"""Long work must end when it is no longer wanted. Run to its end, each would take long."""

import threading
from concurrent.futures import CancelledError

import pytest
from AnyQt.QtCore import QEvent
from Orange.classification import MajorityLearner
from Orange.data import Table

import orangecontrib.roughsets as rs
from tests.tables import noise
from tools.workflow import APPLICATION, is_working, wait_until

from .conftest import BY_HYBRID


@pytest.fixture(scope="module")
def large():
    return noise(100_000, 50)


@pytest.mark.parametrize("ending", ["new input", "deleted", "closed"])
@pytest.mark.parametrize("placed", ["Rough Reducer", BY_HYBRID, "Reduct Ensemble", "Rough Rules"])
def test_a_long_search_ends(bench, large, placed, ending):
    widget = bench.fed(Table("iris")[::10], placed)
    name = widget.name
    bench.feed(large, wait=False)
    wait_until(lambda: widget.task and widget.task.future.running() and is_working())
    future = widget.task.future
    if ending == "new input":
        bench.feed(None)
    elif ending == "deleted":
        bench.scheme.remove_node(bench.node(name))
    else:
        bench.close()
    wait_until(lambda: future.done() and not is_working(), 30)
    assert isinstance(future.exception(), CancelledError)


def test_fifty_rapid_changes_leave_the_last(bench):
    widget = bench.chain("brown-selected", BY_HYBRID)
    for step in range(50):
        widget.granulation_box.form.set(radius=0.05 * (step + 1))
        APPLICATION.processEvents()
    bench.settle()
    reducer = rs.RoughReducer(granulation=rs.Granulation(radius=2.5))
    assert bench.names("Rough Reducer") == reducer.find(Table("brown-selected")).names


@pytest.mark.parametrize("name", ["Rough Reducer", "Reduct Ensemble"])
def test_deleting_does_not_wait_for_a_connected_learner(bench, name):
    fitting, deleted, waited_in_vain = threading.Event(), threading.Event(), []

    class Slow(MajorityLearner):
        def fit_storage(self, data):
            fitting.set()
            waited_in_vain.append(not deleted.wait(20))
            return super().fit_storage(data)

    widget = bench.chain("iris", name)
    widget.set_learner(Slow())
    widget.handleNewSignals()
    wait_until(fitting.is_set)
    bench.scheme.remove_node(bench.node(name))
    APPLICATION.sendPostedEvents(None, QEvent.DeferredDelete)
    deleted.set()
    wait_until(lambda: waited_in_vain and not is_working())
    assert not any(waited_in_vain)
