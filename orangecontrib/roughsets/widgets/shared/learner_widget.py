"""What the widgets that send a Learner and a Model have in common."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from Orange.base import Learner, Model
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ...core.counting.workers import Progress
from .base import RoughWidget
from .form import CONTROLS_WIDTH
from .tasks import Work


class LearnerWidget(RoughWidget, openclass=True):
    """Orange's own base class fits on the GUI thread; this one fits in the background."""

    class Outputs:
        learner = Output("Learner", Learner, default=True, dynamic=False)
        model = Output("Model", Model, dynamic=False)

    learner_name: str = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        edit = gui.lineEdit(
            self.controlArea, self, "learner_name", box="Name", callback=self.refresh,
            placeholderText=self.name,
        )  # fmt: skip
        edit.box.setFixedWidth(CONTROLS_WIDTH)
        self.facts: Iterable[tuple[str, Any]] = ()

    def make_learner(self) -> Learner:
        """Return the learner, and set `facts` to its settings for the report."""
        raise NotImplementedError

    @staticmethod
    def fit(learner: Learner, data: Table, progress: Progress) -> Any:
        """Return the model and whatever else `present` needs."""
        raise NotImplementedError

    def idle_text(self) -> str:
        return "The learner is ready for Test and Score. Connect a table to get a model too."

    def prepare(self) -> Work | None:
        self.Outputs.learner.send(None)  # stays so if the settings are refused
        learner = self.make_learner()
        learner.name = self.learner_name or self.name
        self.Outputs.learner.send(learner)
        return None if self.data is None else partial(self.fit, learner, self.data)

    def send_nothing(self) -> None:
        self.Outputs.model.send(None)

    def send_report(self) -> None:
        self.report_facts("Settings", [("Name", self.learner_name or self.name), *self.facts])
        self.report_text(self.headline.text())


class PreprocessedLearnerWidget(LearnerWidget, openclass=True):
    class Inputs(LearnerWidget.Inputs):
        preprocessor = Input("Preprocessor", Preprocess)

    preprocessor: Preprocess | None = None

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor
