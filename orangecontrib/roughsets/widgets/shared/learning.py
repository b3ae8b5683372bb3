"""What the widgets that send a Learner and a Model have in common.

Orange's own base class fits on the GUI thread; these fit in the background.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from Orange.base import Learner, Model
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from .base.tasks import Work
from .base.widget import RoughWidget
from .forms.form import fit_controls

IDLE = "The learner is ready for Test and Score. Connect a table to get a model too."


class LearnerOutputs:
    learner = Output("Learner", Learner, "learner", default=True, dynamic=False)
    model = Output("Model", Model, "model", dynamic=False)


class LearnerWidget(RoughWidget, openclass=True):
    """A subclass fills in `make_learner`, and calls `send_learner` in `prepare`."""

    idle_text = IDLE

    learner_name: str = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        box = gui.vBox(self.controlArea, "Name")
        fit_controls(box)
        gui.lineEdit(box, self, "learner_name", callback=self.refresh, placeholderText=self.name)
        self.facts: list[tuple[str, Any]] = []  #: for the report; `make_learner` sets them

    def make_learner(self) -> Learner:
        raise NotImplementedError

    def send_learner(self) -> Any:
        self.Outputs.learner.send(None)  # stays so if the settings are refused
        learner = self.make_learner()
        learner.name = self.learner_name or self.name
        self.Outputs.learner.send(learner)
        return learner

    def send_report(self) -> None:
        self.report_answer()
        self.report_facts("Settings", [("Name", self.learner_name or self.name), *self.facts])


class LearnerBox:
    """Names and sends a widget's learner. `edit` is the widget's line edit for the name."""

    def __init__(self, widget: RoughWidget, edit: Any) -> None:
        self._widget = widget
        edit.setPlaceholderText(widget.name)
        fit_controls(edit.box)
        widget.idle_text = IDLE
        self.facts: list[tuple[str, Any]] = []  #: the settings, for the report

    def prepare(
        self, name: str, make: Callable[[], Learner], fit: Callable[..., Any]
    ) -> Work | None:
        """Send the learner, and return the work of `fit(learner, data, progress)`."""
        widget = self._widget
        widget.Outputs.learner.send(None)  # stays so if the settings are refused
        learner = make()
        learner.name = name or widget.name
        self.facts.insert(0, ("Name", learner.name))
        widget.Outputs.learner.send(learner)
        return None if widget.data is None else partial(fit, learner, widget.data)

    def report(self) -> None:
        self._widget.report_answer()
        self._widget.report_facts("Settings", self.facts)
