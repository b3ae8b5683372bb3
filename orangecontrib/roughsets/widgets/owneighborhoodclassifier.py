"""The Neighborhood Classifier widget."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize
from Orange.base import Learner
from Orange.data import ContinuousVariable, Table
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.options.checks import listing
from ..core.results.wording import counted, percent
from ..core.runtime.progress import Progress
from ..orange.learners.neighborhood import NeighborhoodLearner
from ..preparation.matching import mismatches
from ..preparation.tables import quiet, with_metas
from . import icon_path
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form
from .shared.forms.granulation import ALIKE, InheritedGranulation
from .shared.learning import LearnerBox, LearnerOutputs
from .shared.views.offer import Offer
from .shared.views.text import RowsView, paragraph

#: Per kind of neighborhood: its name and what it means.
MODES = {
    "fixed": (
        "One radius",
        "A new row takes the class of most of its neighbors: the training rows that count as "
        "alike. With no neighbor, it takes the class of the nearest rows.",
    ),
    "learned": (
        "Learned from the table",
        "The columns that predict are chosen, and each gets its own radius. Nearer training rows "
        "have more say. The target may be a number.",
    ),
}
#: The deciding rows are listed for so many rows of Test Data.
EXPLAINED = 10_000


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Any
    headline: str
    doubts: tuple[str, ...]
    deciding: Table | None = None
    rows: tuple[tuple[str, str, str], ...] = ()


def fit_fixed(learner: Learner, data: Table, progress: Progress) -> Fitted:
    model = learner(data, progress)
    lonely = model.lonely_share(progress)
    headline = (
        f"Under {counted(len(model.domain.attributes), 'attribute')}, {percent(lonely)} of the "
        "training rows have no neighbor but themselves. Expect the same of new rows."
    )
    doubt = (
        "Most rows have no neighbor, so the nearest rows decide. Try a larger radius, fewer "
        "attributes, or learned neighborhoods."
    )
    return Fitted(model, headline, (doubt,) * (lonely > 0.5))


def fit_learned(test: Table | None, learner: Learner, data: Table, progress: Progress) -> Fitted:
    with quiet():
        model = learner(data, progress)
        found = model.found
        headline = f"Rows are compared by {listing(found.names, 6)}."
        headline = headline if found.predicts else found.summary
        if not test:
            return Fitted(model, headline, found.warnings)
        cut = (f"Only the first {EXPLAINED:,} rows of Test Data are explained.",)
        doubts = (*found.warnings, *mismatches(model, test), *cut * (len(test) > EXPLAINED))
        (rows, says), predicted = model.witnesses(test[:EXPLAINED]), model(test[:EXPLAINED])
    asked = np.repeat(np.arange(len(rows)) + 1, rows.shape[1])
    added = {"Decides test row": asked, "Training row": rows.ravel() + 1, "Say": says.ravel()}
    metas = [(ContinuousVariable(n, 3 * (n == "Say")), 1.0 * v) for n, v in added.items()]
    listed = (
        ", ".join(f"{row + 1} ({say:.0%})" for row, say in zip(*both, strict=True))
        for both in zip(rows, says, strict=True)
    )
    answers = map(model.domain.class_var.str_val, predicted)
    shown = zip(map(str, range(1, len(rows) + 1)), answers, listed, strict=True)
    return Fitted(model, headline, doubts, with_metas(data[rows.ravel()], metas), tuple(shown))


class OWNeighborhoodClassifier(RoughWidget):
    name = "Neighborhood Classifier"
    description = "Give a new row the decision of the training rows that are like it."
    icon = icon_path("classifier")
    priority = 70
    keywords = "neighborhood classifier, radius, neighbors, regression"

    class Inputs(RoughWidget.Inputs):
        preprocessor = Input("Preprocessor", Preprocess)
        test_data = Input("Test Data", Table)

    class Outputs(LearnerOutputs):
        deciding = Output("Deciding Rows", Table, "deciding", explicit=True, dynamic=False)

    neighborhoods: dict[str, Any] = Setting({})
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
        self.test_data: Table | None = None
        self.form = Form(self.neighborhoods, {"mode": "fixed"})
        self.form.choice("mode", "", {mode: text[0] for mode, text in MODES.items()})
        self.add_box("Neighborhoods", self.form)
        own = self.switch("own_granulation")
        self.granulation_box = InheritedGranulation(self.granulation, own)
        self.alike_box = self.add_box(ALIKE, self.granulation_box)
        gui.rubber(self.controlArea)
        self.explanation, self.unused = paragraph(self.mainArea), Offer(quiet=True)
        self.table = RowsView(right=())
        self.mainArea.layout().addWidget(self.unused)
        self.mainArea.layout().addWidget(self.table, 1)
        self.mainArea.layout().addStretch()
        self.refresh()

    def sizeHint(self) -> QSize:
        return QSize(860, 400)

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    @Inputs.test_data
    def set_test_data(self, data: Table | None) -> None:
        self.test_data = data

    def clear(self) -> None:
        self.table.hide()

    def prepare(self) -> Work | None:
        learned = self.neighborhoods["mode"] == "learned"
        more = " Connect Test Data to see which training rows decide each of its rows."
        self.explanation.setText(
            MODES[self.neighborhoods["mode"]][1] + more * (learned and not self.test_data)
        )
        self.alike_box.setHidden(learned)
        if learned and self.upstream.granulation:
            text = "The radii are learned, so the granulation from upstream is not used."
            self.unused.fill(text, "Use it", partial(self.form.set, mode="fixed"))
        elif not learned and (
            self.test_data or (self.data and self.data.domain.has_continuous_class)
        ):
            text = "Learned neighborhoods can predict a number, and explain Test Data."
            self.unused.fill(text, "Learn them", partial(self.form.set, mode="learned"))
        else:
            self.unused.fill()
        fit = partial(fit_learned, self.test_data) if learned else fit_fixed
        return self.learning.prepare(self.learner_name, partial(self.make_learner, learned), fit)

    def make_learner(self, learned: bool) -> Learner:
        granulation = self.granulation_box.resolve(self.upstream.granulation)
        self.learning.facts = [("Granulation", "learned" if learned else granulation.describe())]
        return NeighborhoodLearner(
            granulation=granulation, learned=learned, preprocessors=self.preprocessor
        )

    def present(self, fitted: Fitted) -> None:
        self.headline.setText(fitted.headline)
        self.show_doubts(fitted.doubts)
        self.table.fill(("Test row", "Prediction", "Training rows with the most say"), fitted.rows)
        self.table.setVisible(bool(fitted.rows))
        self.Outputs.model.send(fitted.model)
        self.Outputs.deciding.send(fitted.deciding)

    def send_report(self) -> None:
        self.learning.report()
        if self.result is not None and self.result.rows:
            self.report_rows("Test Data", self.table.rows.header, self.result.rows)
