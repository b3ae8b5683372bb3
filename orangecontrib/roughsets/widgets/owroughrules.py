"""The Rough Rules widget."""

from typing import Any

from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.progress import Progress
from ..core.report.wording import counted, percent
from ..scripting.rules import RoughRulesLearner, RoughRulesModel
from . import icon_path
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form
from .shared.learning import LearnerBox
from .shared.views.text import RowsView, paragraph

_HEADER = ("If", "Then", "Support", "Confidence", "Coverage")


class OWRoughRules(RoughWidget):
    name = "Rough Rules"
    description = "Turn a table into short if-then rules that people can read."
    icon = icon_path("rules")
    priority = 80
    keywords = "rough rules, lem2, mlem2, rule induction"

    class Inputs(RoughWidget.Inputs):
        preprocessor = Input("Preprocessor", Preprocess)

    class Outputs:
        learner = Output("Learner", Learner, default=True, dynamic=False)
        model = Output("Model", RoughRulesModel, dynamic=False)  # CN2 Rule Viewer asks for the type
        rules = Output("Rules", Table, explicit=True, dynamic=False)

    rules: dict[str, Any] = Setting({})
    learner_name: str = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        edit = gui.lineEdit(
            self.controlArea, self, "learner_name", box="Name", callback=self.refresh
        )
        self.learning = LearnerBox(self, edit)
        self.preprocessor: Preprocess | None = None
        self.form = Form(self.rules, {"possible": False})
        self.form.tick("possible", "Allow rules with exceptions", "Cover the upper approximations.")
        self.form.note(
            "Certain rules have no exception in the table, so they leave out rows that equal "
            "another but for the class. Possible rules cover those too."
        )
        self.add_box("Rules", self.form)
        gui.rubber(self.controlArea)
        self.view = RowsView(right=(2, 3, 4))
        self.mainArea.layout().addWidget(self.view, 1)
        paragraph(
            self.mainArea,
            "Support: the rows that a rule gets right. Confidence: their share of the rows it "
            "matches. Coverage: their share of the class. All are of the training rows.",
            quiet=True,
        )
        self.refresh()

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    def prepare(self) -> Work | None:
        return self.learning.prepare(self.learner_name, self.make_learner, self.fit)

    def make_learner(self) -> Learner:
        self.learning.facts = [("Rules", "possible" if self.rules["possible"] else "certain")]
        return RoughRulesLearner(possible=self.rules["possible"], preprocessors=self.preprocessor)

    @staticmethod
    def fit(learner: Learner, data: Table, progress: Progress) -> tuple[RoughRulesModel, Table]:
        model = learner(data, progress)
        return model, model.rules_table()

    def clear(self) -> None:
        self.view.fill()

    def present(self, result: tuple[RoughRulesModel, Table]) -> None:
        model, table = result
        classes = model.domain.class_var.values
        rows = [
            (model._premise(rule), classes[int(label)], f"{support:g}", *map(percent, shares))
            for rule, label, (support, *shares, _) in zip(
                model._rules, table.metas[:, 1], table.X, strict=True
            )
        ]
        self.view.fill(_HEADER, rows)
        kind = "possible rule" if self.rules["possible"] else "certain rule"
        lengths = f", of {table.X[:, 3].mean():.1f} conditions on average" if rows else ""
        self.headline.setText(f"{counted(len(rows), kind)}{lengths}.")
        if not rows:
            self.show_doubts(
                ["Every row is contradicted by an equal one. Allow rules with exceptions."]
            )
        self.Outputs.model.send(model)
        self.Outputs.rules.send(table)

    def send_report(self) -> None:
        self.learning.report()
        self.report_rows("Rules", _HEADER, self.view.rows.rows)
