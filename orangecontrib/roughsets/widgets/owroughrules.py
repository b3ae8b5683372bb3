"""The Rough Rules widget."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Table
from Orange.data.table import DomainTransformationError
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Output

from ..core.exact.relations.dominance import Dominance
from ..core.exact.relations.granulation import Granulation
from ..core.models.rulesets.general import Strictness
from ..core.runtime.progress import Progress, part
from ..orange.reducers.base import Reducer
from ..orange.reducers.from_recipe import reducer_in
from ..orange.rules.learner import RoughRulesLearner
from ..orange.rules.model import AppliedRules, RoughRulesModel
from ..preparation.tables import quiet
from ..reporting.labels import phrases
from ..results.rules import RuleOutcomes, RulesSummary, summarize_rules
from . import icon_path
from .rules.form import MODES, RulesForm
from .rules.view import RuleCell, RulesView, figures
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.sql import SqlExport
from .shared.learning import LearnerWidget
from .shared.views.text import paragraph

NO_RADIUS = (
    "Rules have sharp thresholds, so they cannot follow a radius. They follow cuts and bins."
)


@dataclass(frozen=True, eq=False)
class FittedRules:
    model: RoughRulesModel
    summary: RulesSummary
    table: Table
    values: np.ndarray  #: of the test rows, or else of the training rows, as the rules read them
    explained: Table  #: the same rows
    header: list[str]
    rows: list[list[RuleCell]]
    notes: tuple[str, ...]


def fit(test: Table | None, learner: Learner, data: Table, progress: Progress) -> FittedRules:
    with quiet():
        model = learner(data, part(progress, 0, 0.9))
    applied = {"training": model._apply(data)}
    notes = model._notes
    progress(0.95)
    if test is not None:
        try:
            applied["test"] = model._apply(test)
            notes += applied["test"].notes
        except (ValueError, DomainTransformationError) as error:
            notes += (f"The test data is not used. {error}",)
    outcomes = {
        kind: RuleOutcomes(on.rulings.covered, on.right, on.weights) for kind, on in applied.items()
    }
    scored = {kind: on for kind, on in applied.items() if on.weights.any()}
    last = applied.get("test", applied["training"])
    header, rows = _cells(model, scored)
    return FittedRules(
        model=model,
        summary=summarize_rules(model._rules, model._classes, outcomes, model._is_general),
        table=model._table(scored.get("test")),
        values=last.values,
        explained=model._explained(last),
        header=header,
        rows=rows,
        notes=notes,
    )


def _cells(
    model: RoughRulesModel, scored: dict[str, AppliedRules]
) -> tuple[list[str], list[list[RuleCell]]]:
    phrasing = model._phrasing
    header = ["", "If", "Then"]
    rows = []
    for number, rule in enumerate(model._rules, 1):
        when = phrasing.premise(rule)
        then = phrasing.conclusion(rule)
        rows.append([RuleCell(str(number), number), RuleCell(when, when), RuleCell(then, then)])
    for kind, on in scored.items():
        header += [f"{kind.capitalize()}\nrows", f"{kind.capitalize()}\nconfidence"]
        rows = [row + more for row, more in zip(rows, figures(on.rules), strict=True)]
    return header, rows


class OWRoughRules(LearnerWidget):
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

    settings_version = 3
    rules: dict[str, Any] = Setting({}, schema_only=True)
    sql: dict[str, Any] = Setting({})
    selection: list[str] = Setting([], schema_only=True)  #: the premises and conclusions

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        """A saved workflow keeps its rules, which followed neither a reducer nor cuts."""
        if (version or 0) < 2:
            settings["rules"] = {"mode": "exact", **settings.get("rules", {})}
        if (version or 0) < 3:
            settings["rules"] = {"reduced": False, "cut": False, **settings.get("rules", {})}

    def __init__(self) -> None:
        super().__init__()
        self.preprocessor: Preprocess | None = None
        self.test_data: Table | None = None
        self.form = RulesForm(self.rules)
        self.add_box("Rules", self.form)
        self.export = SqlExport(self.controlArea, self.sql)
        gui.rubber(self.controlArea)
        self.view = RulesView()
        self.view.selectionModel().selectionChanged.connect(self.send_selection)
        self.mainArea.layout().addWidget(self.view, 1)
        self.others = paragraph(self.mainArea)
        self.legend = paragraph(self.mainArea, quiet=True)
        self.refresh()

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    @Inputs.test_data
    @check_sql_input
    def set_test_data(self, data: Table | None) -> None:
        self.test_data = data

    def prepare(self) -> Work | None:
        learner = self.send_learner()
        return None if self.data is None else partial(fit, self.test_data, learner, self.data)

    def make_learner(self) -> Learner:
        settings = self.form.settings()
        words = [MODES[self.rules["mode"]].title, *phrases(Strictness, settings)]
        if settings.get("possible"):
            words.append("with exceptions")
        followed = self._followed()
        order, granulation, reducer = map(followed.get, ("ordered", "cut", "reduced"))
        self.facts = [
            ("Rules", ", ".join(words)),
            ("Columns", reducer and "those that the reducer upstream keeps"),
            ("Thresholds", granulation and granulation.describe()),
            ("Order", order and order.describe()),
        ]
        steps = [step for step in (reducer, self.preprocessor) if step is not None]
        return RoughRulesLearner(
            **settings, order=order, granulation=granulation, preprocessors=steps or None
        )

    def _followed(self) -> dict[str, Any]:
        """Show a check box for each choice that was made upstream, and return the ticked ones."""
        granulation = self.upstream.granulation
        has_ranges = granulation is not None and bool(granulation.bins or granulation.cuts)
        is_reduced = self.upstream.reduced or isinstance(self.preprocessor, Reducer)
        offered = {
            "ordered": self.upstream.order(),
            "cut": granulation if has_ranges else None,
            "reduced": None if is_reduced else reducer_in(self.upstream),
        }
        self.form.reveal(**{key: choice is not None for key, choice in offered.items()})
        self.unused.fill(NO_RADIUS if _sets_radius(granulation) else "")
        return {key: choice for key, choice in offered.items() if self.rules[key]}

    def clear(self) -> None:
        self.view.fill()
        self.others.setText("")
        self.legend.setText("")
        self.export.offer_model(None)

    def present(self, result: FittedRules) -> None:
        summary = result.summary
        self.headline.setText(summary.headline)
        self.others.setText(summary.others)
        self.legend.setText(summary.legend)
        self.show_doubts([*result.notes, *summary.doubts])
        self.leaks.ask(self.data, result.model.used_columns())
        self.export.offer_model(result.model.to_sql)
        self.Outputs.model.send(result.model)
        self.Outputs.rules.send(result.table)
        self.Outputs.explained_data.send(result.explained)
        wanted = set(self.selection)
        self.view.fill(result.header, result.rows)
        self.view.select([i for i, row in enumerate(result.rows) if _key(row) in wanted])
        self.send_selection()

    def send_selection(self, *_: Any) -> None:
        result = self.result
        if result is None:
            return
        chosen = self.view.selected()
        self.selection = [_key(result.rows[i]) for i in chosen]
        rows = result.model._rows(chosen, result.values) if chosen else []
        self.Outputs.selected_data.send(result.explained[rows] if np.any(rows) else None)

    def send_report(self) -> None:
        super().send_report()
        if self.result is not None:
            self.report_rows("Rules", self.result.header, self.result.rows)
            self.report_text(self.others.text())


def _sets_radius(granulation: Granulation | None) -> bool:
    """Tell whether the user has set a radius. Exact values and an order are what rules use."""
    if granulation is None or granulation.bins or isinstance(granulation, Dominance):
        return False
    untouched = 1 if granulation.learned else 0
    return bool(granulation.radii) or granulation.radius != untouched


def _key(row: list[RuleCell]) -> str:
    return f"{row[1]} → {row[2]}"
