"""The Rough Rules widget."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtWidgets import QApplication
from Orange.base import Learner
from Orange.data import Table
from Orange.data.table import DomainTransformationError
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.models.rulesets.general import Strictness
from ..core.options.settings import phrases
from ..core.results.rules import Uncovered, uncovered
from ..core.results.wording import counted, percent
from ..core.runtime.progress import Progress, part
from ..orange.rules.learner import Applied, RoughRulesLearner, RoughRulesModel
from . import icon_path
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.rules import MODES, RulesForm
from .shared.learning import LearnerBox
from .shared.views.rules import Cell, RulesView, figures
from .shared.views.text import paragraph


@dataclass(frozen=True, eq=False)
class Fitted:
    model: RoughRulesModel
    applied: dict[str, Applied]  #: to the "training" rows, and to "test" rows if there are any
    table: Table
    explained: Table  #: the test rows, or else the training rows
    header: list[str]
    rows: list[list[Cell]]
    notes: tuple[str, ...]

    def left(self, kind: str) -> Uncovered:
        on, decision = self.applied[kind], self.model.domain.class_var
        classes = [decision.values[i] for i in self.model._class_ids]
        has_default = any(rule.is_default for rule in on.rules)
        return uncovered(on.verdicts, classes, on.right, on.weights, kind, has_default)


def fit(test: Table | None, learner: Learner, data: Table, progress: Progress) -> Fitted:
    model = learner(data, part(progress, 0, 0.9))
    applied, notes = {"training": model._apply(data)}, tuple[str, ...]()
    progress(0.95)
    if test is not None:
        try:
            applied["test"] = model._apply(test)
            notes = applied["test"].notes
        except (ValueError, DomainTransformationError) as error:
            notes = (f"The test data is not used. {error}",)
    scored = {kind: on for kind, on in applied.items() if on.weights.any()}
    header = ["", "If", "Then"]
    rows = [
        [Cell(str(i), i), Cell(when, when), Cell(then.removeprefix("= ").removeprefix("is "), then)]
        for i, (when, then) in enumerate(map(model._words, model._rules), 1)
    ]
    for kind, on in scored.items():
        header += [f"{kind.capitalize()}\nrows", f"{kind.capitalize()}\nconfidence"]
        rows = [row + more for row, more in zip(rows, figures(on.rules), strict=True)]
    explained = model._explained(list(applied.values())[-1])
    return Fitted(model, applied, model._table(scored.get("test")), explained, header, rows, notes)


class OWRoughRules(RoughWidget):
    name = "Rough Rules"
    description = "Turn a table into short if-then rules that people can read."
    icon = icon_path("rules")
    priority = 80
    keywords = "rough rules, lem2, mlem2, domlem, rule induction, explain, sql"

    class Inputs(RoughWidget.Inputs):
        preprocessor = Input("Preprocessor", Preprocess)
        test_data = Input("Test Data", Table)

    class Outputs:
        learner = Output("Learner", Learner, default=True, dynamic=False)
        model = Output("Model", RoughRulesModel, dynamic=False)  # CN2 Rule Viewer asks for the type
        rules = Output("Rules", Table, explicit=True, dynamic=False)
        explained_data = Output("Explained Data", Table, explicit=True, dynamic=False)
        selected_data = Output("Selected Data", Table, explicit=True, dynamic=False)

    class Warning(RoughWidget.Warning):
        sql = Msg("{}")

    settings_version = 2
    rules: dict[str, Any] = Setting({})
    learner_name: str = Setting("", schema_only=True)
    selection: list[str] = Setting([], schema_only=True)  #: the premises and conclusions

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        if (version or 0) < 2:
            settings["rules"] = {"mode": "exact", **settings.get("rules", {})}

    def __init__(self) -> None:
        super().__init__()
        edit = gui.lineEdit(
            self.controlArea, self, "learner_name", box="Name", callback=self.refresh
        )
        self.learning = LearnerBox(self, edit)
        self.preprocessor: Preprocess | None = None
        self.test_data: Table | None = None
        self.form = RulesForm(self.rules)
        box = self.add_box("Rules", self.form)
        self.chosen = paragraph(box, quiet=True)
        self.sql_button = gui.button(
            self.controlArea, self, "Copy as SQL", self.copy_sql, autoDefault=False,
            tooltip="Copy a CASE expression that predicts as these rules do.",
        )  # fmt: skip
        gui.rubber(self.controlArea)
        self.view = RulesView()
        self.view.selectionModel().selectionChanged.connect(self.send_selection)
        self.mainArea.layout().addWidget(self.view, 1)
        self.left = paragraph(self.mainArea)
        self.legend = paragraph(self.mainArea, quiet=True)
        self.refresh()

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    @Inputs.test_data
    def set_test_data(self, data: Table | None) -> None:
        self.test_data = data

    def prepare(self) -> Work | None:
        work = partial(fit, self.test_data)
        return self.learning.prepare(self.learner_name, self.make_learner, work)

    def make_learner(self) -> Learner:
        settings, order = self.form.settings(), self.upstream.order()
        self.form.reveal(ordered=bool(order))
        order = order if self.rules["ordered"] else None
        words = [MODES[self.rules["mode"]][0], *phrases(Strictness, settings)]
        self.learning.facts = [
            ("Rules", ", ".join(words + ["with exceptions"] * settings.get("possible", 0)))
        ]
        self.learning.facts.append(("Order", order and order.describe()))
        return RoughRulesLearner(**settings, order=order, preprocessors=self.preprocessor)

    def clear(self) -> None:
        self.view.fill()
        for label in (self.left, self.legend, self.chosen):
            label.setText("")
        self.sql_button.setEnabled(False)
        self.Warning.sql.clear()

    def present(self, result: Fitted) -> None:
        model, left = result.model, [result.left(kind) for kind in result.applied]
        count = sum(not rule.is_default for rule in model._rules)
        scores = [
            f"{percent(np.average(on.right, weights=on.weights))} of the {kind} rows"
            for kind, on in result.applied.items()
            if on.weights.any()
        ]
        subject = counted(count, "rule") + " and a default" * (count < len(model._rules))
        verb = "gets" if subject == "1 rule" else "get"
        self.headline.setText(f"{subject} {verb} {' and '.join(scores)} right.")
        self.left.setText(" ".join(found.sentence for found in left))
        self.legend.setText(
            f"Rows: those that a rule {'decides' if model._limits else 'matches'}, blue if right "
            "and orange if wrong. Confidence: the right share, with its 95% interval. Training "
            "rows flatter the rules" + "; connect Test Data to check them" * (len(scores) < 2) + "."
        )
        self.chosen.setText(self._chosen(model._limits))
        self.show_doubts([*self._doubts(count, left), *result.notes])
        self.sql_button.setEnabled(True)
        self.Outputs.model.send(model)
        self.Outputs.rules.send(result.table)
        self.Outputs.explained_data.send(result.explained)
        wanted = set(self.selection)
        self.view.fill(result.header, result.rows)
        self.view.select([i for i, row in enumerate(result.rows) if _key(row) in wanted])
        self.send_selection()

    def _chosen(self, limits: Strictness | None) -> str:
        asked = self.form.settings()
        if limits is None or None not in asked.values():
            return ""
        words = ", ".join(
            phrases(Strictness, {k: v for k, v in asdict(limits).items() if asked[k] is None})
        )
        return (
            f"Held-out rows chose {words}."
            if words
            else "On held-out rows, no further limit helped."
        )

    def _doubts(self, count: int, left: list[Uncovered]) -> list[str]:
        if self.rules["mode"] == "general":
            remedy = "Loosen the limits on the rules, or add columns that tell the classes apart."
            if not count:
                return [
                    "No rule does better than chance within the limits. For rows with a raised "
                    "chance of a rare class, set a least confidence below 50%."
                ]
        else:
            remedy = "Choose Few and general, or keep more columns."
            if not count:
                return ["Every row is contradicted by another. Allow rules with exceptions."]
        return [f"{found.sentence} {remedy}" for found in left if found.is_many][-1:]

    def send_selection(self, *_: Any) -> None:
        if (result := self.result) is None:
            return
        chosen = self.view.selected()
        self.selection = [_key(result.rows[i]) for i in chosen]
        values = list(result.applied.values())[-1].values
        rows = bool(chosen) and result.model._rows(chosen, values)
        self.Outputs.selected_data.send(result.explained[rows] if np.any(rows) else None)

    def copy_sql(self) -> None:
        try:
            QApplication.clipboard().setText(self.result.model.to_sql())
        except ValueError as error:
            self.Warning.sql(str(error))

    def send_report(self) -> None:
        self.learning.report()
        if self.result is not None:
            self.report_rows("Rules", self.result.header, self.result.rows)
            self.report_text(self.left.text(), self.chosen.text())


def _key(row: list[Cell]) -> str:
    return f"{row[1]} → {row[2]}"
