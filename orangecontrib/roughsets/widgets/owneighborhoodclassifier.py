"""The Neighborhood Classifier widget."""

from typing import Any

from AnyQt.QtCore import QSize
from Orange.base import Learner
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting

from ..core.classifier import lonely_share
from ..core.counting.workers import Progress, Workers
from ..core.wording import counted, percent
from ..scripting.neighborhood import NeighborhoodLearner, NeighborhoodModel
from . import icon_path
from .shared.granulation_form import InheritedGranulation
from .shared.learner_widget import PreprocessedLearnerWidget
from .shared.views import paragraph


class OWNeighborhoodClassifier(PreprocessedLearnerWidget):
    name = "Neighborhood Classifier"
    description = "Give a new row the class of the training rows that are like it."
    icon = icon_path("classifier")
    priority = 70
    keywords = "neighborhood classifier, radius, neighbors"

    granulation: dict[str, Any] = Setting({})
    own_granulation: bool = Setting(False)

    def __init__(self) -> None:
        super().__init__()
        self.granulation_box = InheritedGranulation(self)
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

    def make_learner(self) -> Learner:
        granulation = self.granulation_box.resolve(self.upstream.granulation)
        self.facts = [("Granulation", granulation.describe())]
        return NeighborhoodLearner(granulation=granulation, preprocessors=self.preprocessor)

    @staticmethod
    def fit(learner: Learner, data: Table, progress: Progress) -> tuple[NeighborhoodModel, float]:
        model = learner(data, progress)
        fitted = model._neighborhoods
        return model, lonely_share(fitted.system, fitted.granulation, Workers(progress=progress))

    def clear(self) -> None:
        pass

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
