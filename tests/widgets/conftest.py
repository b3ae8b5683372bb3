from copy import deepcopy

import pytest

from tools.workflow import Workflow, wait_until

#: Widgets with the settings of the exact half, to stand in `Bench.chain` in place of a name.
BY_HYBRID = "Rough Reducer", {"reducer": {"measure": "hybrid"}}
BY_DEPENDENCY = "Three-Way Accelerator", {"reducer": {"measure": "dependency"}}
BY_RADIUS = "Neighborhood Granulation", {"granulation": {"mode": "neighborhoods"}}
#: By widget, the task that checks its result on unseen rows, which takes many more searches.
CHECKS = {
    "Rough Reducer": "checker",
    "Three-Way Accelerator": "checker",
    "Reduct Ensemble": "checker",
    "Scorecard": "_pricing",
}


class Bench(Workflow):
    """A workflow whose File widget can send any table."""

    #: Checks start as in the canvas. Unless a test awaits them they are cut short at once, as by
    #: the user's next change, so that no assertion races with one.
    awaits_checks = False

    def is_busy(self):
        for node in self.scheme.nodes:
            if node.description.name in CHECKS and not self.awaits_checks:
                getattr(self.scheme.widget_for_node(node), CHECKS[node.description.name]).cancel()
        return super().is_busy()

    def chain(self, source, *widgets):
        """Add widgets in a row after a File widget, and return the last."""
        self.add_file(source)
        return self._follow_file(widgets)

    def fed(self, table, *widgets):
        """As `chain`, with a table in place of a file."""
        send = self.add_file("iris").Outputs.data.send
        wait_until(lambda: self.output("File", "Data"))
        send(table)
        return self._follow_file(widgets)

    def _follow_file(self, widgets):
        before = "File"
        widget = None
        for one in widgets:
            name, settings = (one, {}) if isinstance(one, str) else deepcopy(one)
            widget = self.add(name, **settings)
            self.link(before, "Data", name)
            before = name
        self.settle()
        return widget

    def feed(self, table, wait=True):
        self["File"].Outputs.data.send(table)
        if wait:
            self.settle()

    def change(self, form, **values):
        form.set(**values)
        self.settle()

    def names(self, title, output="Reduced Data"):
        return tuple(variable.name for variable in self.output(title, output).domain.attributes)


@pytest.fixture
def bench():
    with Bench() as workflow:
        yield workflow
