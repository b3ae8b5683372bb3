"""The Neighborhood Classifier widget."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from AnyQt.QtCore import QModelIndex
from AnyQt.QtWidgets import QGridLayout, QTableView, QWidget
from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Output

from ..core.exact.relations.dominance import Dominance
from ..core.runtime.progress import Progress
from ..orange.door.door import mismatches
from ..orange.explanation.deciding_rows import DecidingRows
from ..orange.learners.neighborhood import NeighborhoodLearner
from ..orange.reducers.from_recipe import reducer_in
from ..preparation.tables import quiet
from ..reporting.labels import describe_section
from ..results.neighborhoods import about_learned_radii, about_one_radius
from . import icon_path
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form
from .shared.forms.granulation import ALIKE, InheritedGranulation
from .shared.learning import LearnerOutputs, LearnerWidget
from .shared.views.tables import RowsView
from .shared.views.text import Paragraph, paragraph

#: Per kind of neighborhood: its name and what it means.
MODES = {
    "upstream": ("Follow the widgets upstream", ""),
    "fixed": (
        "One radius",
        "A new row takes the class of most of its neighbors: the training rows that count as "
        "alike. With no neighbor, it takes the class of the nearest rows.",
    ),
    "learned": (
        "Learned from the table",
        "The training rows vote on a new row, and the more alike they are, the more they count. "
        "Which columns matter, and how much, is learned from the table.",
    ),
}
#: The most rows of Test Data for which the deciding rows are listed.
EXPLAINED = 10_000


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Any
    headline: str
    doubts: tuple[str, ...]
    deciding: DecidingRows | None = None


def fit_fixed(learner: Learner, data: Table, progress: Progress) -> Fitted:
    model = learner(data, progress)
    n_attributes = len(model.domain.attributes)
    return Fitted(model, *about_one_radius(n_attributes, model.lonely_share(progress)))


def fit_learned(test: Table | None, learner: Learner, data: Table, progress: Progress) -> Fitted:
    with quiet():
        model = learner(data, progress)
        found = model.found
        headline = about_learned_radii(found)
        if not test:
            return Fitted(model, headline, found.warnings)
        doubts = [*found.warnings, *mismatches(model, test)]
        if len(test) > EXPLAINED:
            doubts.append(f"Only the first {EXPLAINED:,} rows of Test Data are explained.")
        deciding = DecidingRows.of(model, data, test[:EXPLAINED])
        return Fitted(model, headline, tuple(doubts), deciding)


class OWNeighborhoodClassifier(LearnerWidget):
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

    settings_version = 2

    neighborhoods: dict[str, Any] = Setting({}, schema_only=True)
    granulation: dict[str, Any] = Setting({}, schema_only=True)
    own_granulation: bool = Setting(False, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.preprocessor: Preprocess | None = None
        self.test_data: Table | None = None
        self.form = Form(self.neighborhoods, {"mode": "upstream"})
        self.form.choice("mode", "", {mode: text[0] for mode, text in MODES.items()})
        self.add_box("Neighborhoods", self.form)
        own = self.switch("own_granulation")
        self.granulation_box = InheritedGranulation(self.granulation, own)
        self.alike_box = self.add_box(ALIKE, self.granulation_box)
        gui.rubber(self.controlArea)
        self.explanation = paragraph(self.mainArea)
        self.table = RowsView(right=(0,))
        self.table.setSelectionMode(QTableView.SingleSelection)
        self.table.selectionModel().currentRowChanged.connect(self._compare)
        self.caption = Paragraph()
        self.comparison = RowsView(right=())
        self.deciding = QWidget()
        grid = QGridLayout(self.deciding)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.table, 0, 0, 2, 1)
        grid.addWidget(self.caption, 0, 1)
        grid.addWidget(self.comparison, 1, 1)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 3)
        self.mainArea.layout().addWidget(self.deciding, 1)
        self.mainArea.layout().addStretch()
        self.refresh()

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int) -> None:
        if version < 2:
            settings["neighborhoods"] = {"mode": "fixed", **settings.get("neighborhoods", {})}

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    @Inputs.test_data
    @check_sql_input
    def set_test_data(self, data: Table | None) -> None:
        self.test_data = data

    def clear(self) -> None:
        self.deciding.hide()
        self.table.fill()
        self.comparison.fill()

    def prepare(self) -> Work | None:
        learned = self._is_learned()
        self.explanation.setText(MODES["learned" if learned else "fixed"][1])
        self.alike_box.setHidden(learned)
        self._advise(learned)
        fit = partial(fit_learned, self.test_data) if learned else fit_fixed
        learner = self.send_learner()
        return None if self.data is None else partial(fit, learner, self.data)

    def _is_learned(self) -> bool:
        if self.neighborhoods["mode"] != "upstream":
            return bool(self.neighborhoods["mode"] == "learned")
        granulation = self.upstream.granulation
        return granulation is None or granulation.learned or self._predicts_a_number()

    def _predicts_a_number(self) -> bool:
        return self.data is not None and self.data.domain.has_continuous_class

    def _advise(self, learned: bool) -> None:
        """Say what these neighborhoods cannot do, and offer those that can."""
        follow = partial(self.form.set, mode="upstream")
        is_dominance = isinstance(self.upstream.granulation, Dominance)
        has_reducer = self.upstream.prediction or self.upstream.reducer
        if learned and is_dominance and not self._predicts_a_number():
            self.unused.fill("Learned neighborhoods cannot obey an order.", "Obey it", follow)
        elif self.upstream.order() and (learned or not is_dominance):
            self.unused.fill(
                "These neighborhoods do not obey “more is better”. For classes, choose Dominance "
                "in Neighborhood Granulation."
            )
        elif learned and not self.test_data:
            self.unused.fill(
                "Connect Test Data to see which training rows decide each of its rows."
            )
        elif not learned and (self.test_data or self._predicts_a_number()):
            text = "Learned neighborhoods can predict a number, and explain Test Data."
            self.unused.fill(text, "Learn them", partial(self.form.set, mode="learned"))
        elif has_reducer and self.neighborhoods["mode"] == "fixed" and not self.preprocessor:
            self.unused.fill(
                "All columns are used, whatever the reducer upstream keeps.", "Follow it", follow
            )

    def make_learner(self) -> Learner:
        learned = self._is_learned()
        upstream = self.upstream
        granulation = upstream.granulation
        if not learned:
            granulation = self.granulation_box.resolve(granulation)
        elif isinstance(granulation, Dominance):
            granulation = None
        reducer = None
        # A connected preprocessor, or a reduced table, has made the choice already.
        is_chosen = self.preprocessor is not None or upstream.reduced
        if self.neighborhoods["mode"] != "fixed" and not is_chosen:
            reducer = reducer_in(upstream)
        search = upstream.prediction or upstream.reducer or {}
        self.facts = [
            ("Granulation", granulation.describe() if granulation else "learned"),
            ("Columns", reducer and describe_section(search)),
        ]
        return NeighborhoodLearner(
            granulation=granulation,
            learned=learned,
            reducer=reducer,
            preprocessors=self.preprocessor,
        )

    def present(self, fitted: Fitted) -> None:
        self.headline.setText(fitted.headline)
        self.show_doubts(fitted.doubts)
        self.leaks.ask(self.data, fitted.model.used_columns())
        if fitted.deciding is not None:
            self.table.fill(("Test row", "Prediction"), fitted.deciding.predictions())
            self.table.narrow()
            self.deciding.show()
            self.table.selectRow(0)
        self.Outputs.model.send(fitted.model)
        self.Outputs.deciding.send(fitted.deciding and fitted.deciding.table())

    def _compare(self, current: QModelIndex) -> None:
        if current.isValid() and self.result is not None:
            sentence, header, lines = self.result.deciding.comparison(current.row())
            self.caption.setText(sentence)
            self.comparison.fill(header, lines)

    def send_report(self) -> None:
        super().send_report()
        if self.result is not None and self.result.deciding is not None:
            shown = self.comparison.rows
            self.report_text(self.caption.text())
            self.report_rows("Deciding rows", shown.header, shown.rows)
