"""What the widgets that send a Learner and a Model have in common.

Orange's own base class fits on the GUI thread; these fit in the background.
"""

from typing import Any

from Orange.base import Learner, Model
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from .base.widget import RoughWidget
from .forms.form import fit_controls


class LearnerOutputs:
    learner = Output("Learner", Learner, "learner", default=True, dynamic=False)
    model = Output("Model", Model, "model", dynamic=False)


class LearnerWidget(RoughWidget, openclass=True):
    """A subclass fills in `make_learner`, and calls `send_learner` in `prepare`."""

    idle_text = "The learner is ready for Test and Score. Connect a table to get a model too."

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
