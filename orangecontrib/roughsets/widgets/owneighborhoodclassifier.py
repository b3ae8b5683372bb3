"""The Neighborhood Classifier widget."""

from typing import Any

from AnyQt.QtCore import QSize
from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input

from ..core.progress import Progress
from ..core.report.wording import counted, percent
from ..scripting.neighborhood import NeighborhoodLearner, NeighborhoodModel
from . import icon_path
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.granulation import ALIKE, InheritedGranulation
from .shared.learning import LearnerBox, LearnerOutputs
from .shared.views.text import paragraph


class OWNeighborhoodClassifier(RoughWidget):
    name = "Neighborhood Classifier"
    description = "Give a new row the class of the training rows that are like it."
    icon = icon_path("classifier")
    priority = 70
    keywords = "neighborhood classifier, radius, neighbors"

    class Inputs(RoughWidget.Inputs):
        preprocessor = Input("Preprocessor", Preprocess)

    class Outputs(LearnerOutputs):
        pass

    granulation: dict[str, Any] = Setting({})
    own_granulation: bool = Setting(False)
    learner_name: str = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        edit = gui.lineEdit(
            self.controlArea, self, "learner_name", box="Name", callback=self.refresh
        )
        self.learning = LearnerBox(self, edit)
        self.preprocessor: Preprocess | None = None
        own = self.switch("own_granulation")
        self.granulation_box = InheritedGranulation(self.granulation, own)
        self.add_box(ALIKE, self.granulation_box)
        gui.rubber(self.controlArea)
        paragraph(
            self.mainArea,
            "A new row takes the class of most of its neighbors: the training rows that count as "
            "alike. With no neighbor, it takes the class of the nearest rows.",
        )
        gui.rubber(self.mainArea)
        self.refresh()

    def sizeHint(self) -> QSize:
        return QSize(680, 260)

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    def prepare(self) -> Work | None:
        return self.learning.prepare(self.learner_name, self.make_learner, self.fit)

    def make_learner(self) -> Learner:
        granulation = self.granulation_box.resolve(self.upstream.granulation)
        self.learning.facts = [("Granulation", granulation.describe())]
        return NeighborhoodLearner(granulation=granulation, preprocessors=self.preprocessor)

    @staticmethod
    def fit(learner: Learner, data: Table, progress: Progress) -> tuple[NeighborhoodModel, float]:
        model = learner(data, progress)
        return model, model.lonely_share(progress)

    def present(self, result: tuple[NeighborhoodModel, float]) -> None:
        model, lonely = result
        self.headline.setText(
            f"Under {counted(len(model.domain.attributes), 'attribute')}, {percent(lonely)} of the "
            "training rows have no neighbor but themselves. Expect the same of new rows."
        )
        if lonely > 0.5:
            self.show_doubts(
                [
                    "Most rows have no neighbor, so the nearest rows decide. Try a larger "
                    "radius or fewer attributes."
                ]
            )
        self.Outputs.model.send(model)

    def send_report(self) -> None:
        self.learning.report()
