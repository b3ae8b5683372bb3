import pytest

from tools.workflow import Workflow


class Bench(Workflow):
    """A workflow whose File widget can send any table."""

    def add(self, name, title="", /, **settings):
        """Rough Reducer starts with an exact measure here. `reducer={}` gives its own default."""
        if name == "Rough Reducer":
            settings.setdefault("reducer", {"measure": "hybrid"})
        return super().add(name, title, **settings)

    def chain(self, source, *names):
        """Add widgets in a row after a File widget, and return the last."""
        self.add_file(source)
        for before, name in zip(("File", *names), names, strict=False):
            widget = self.add(name)
            self.link(before, "Data", name)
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
