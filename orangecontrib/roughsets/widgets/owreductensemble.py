"""The Reduct Ensemble widget."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtWidgets import QHeaderView
from Orange.base import Learner
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.exact.relations.dominance import Dominance
from ..core.exact.search.settings import Settings, unread
from ..core.models.ensemble.reducts import DEFAULT_MEMBERS
from ..orange.learners.ensemble import ReductEnsembleLearner
from ..orange.learners.ensemble_models import LearnedEnsembleModel, ReductEnsembleModel
from ..orange.learners.held_out import held_out_summary
from ..orange.reducers.exact import RoughReducer, reducer_of
from ..orange.reducers.from_recipe import reducer_in
from ..orange.reducers.predictive import PredictiveReducer
from ..reporting.labels import describe_section, described
from ..results.ensemble import far_value_notes, members_sentence
from ..storage.recipe import Section
from . import icon_path
from .shared.base.tasks import SideTask, Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form, Inheritable
from .shared.forms.granulation import ALIKE, InheritedGranulation
from .shared.forms.reducer import InheritedReducer, migrate_tuning
from .shared.learning import LearnerOutputs, LearnerWidget
from .shared.outputs.side_tables import reducts_table, side_table
from .shared.views.grid import Grid, GridView, Mark, membership
from .shared.views.style import BLUE
from .shared.views.text import paragraph

#: Members that vote are tested unasked on this many rows at most, since that takes three more fits.
TESTED_ROWS = 5_000
REDUCED = (
    "How well it predicts unseen rows cannot be told here: the columns were chosen on these rows."
)
DIVERSITIES = {
    "upstream": (
        "Follow the reducer upstream",
        "As “Random reducts” if an exact measure is set upstream, and otherwise as “Learned”.",
    ),
    "learned": (
        "Learned (most accurate)",
        "Several kinds of member, weighed on held-out rows. The decision may be a number.",
    ),
    "random": (
        "Random reducts",
        "Each member sees other rows and candidates, and searches by the measure below.",
    ),
    "alpha": (
        "Weights of Hybrid (Wang and Zheng)",
        "20 members use Hybrid with α from 0 to 0.95, in place of the measure below.",
    ),
}


class EnsembleForm(Form):
    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(
            values, {"diversity": "upstream", "n_members": DEFAULT_MEMBERS["learned"], "seed": 0}
        )
        self.choice("diversity", "", {key: text[0] for key, text in DIVERSITIES.items()})
        self._sentence = self.note()
        self.number("n_members", "Members", 1, 2000, 10)
        self.number("seed", "Random seed", 0, 999_999, 1)

    def adapt(self) -> None:
        self._sentence.setText(DIVERSITIES[self.values["diversity"]][1])
        self.reveal(n_members=self.values["diversity"] != "alpha")


class OWReductEnsemble(LearnerWidget):
    name = "Reduct Ensemble"
    description = "Predict with many models, each on a reduct of its own."
    icon = icon_path("ensemble")
    priority = 50
    keywords = "reduct ensemble, forest, vote, classifier, regression"

    class Inputs(RoughWidget.Inputs):
        learner = Input("Learner", Learner)

    class Outputs(LearnerOutputs):
        reducts = Output("Reducts", Table, explicit=True, dynamic=False)
        attribute_votes = Output("Attribute Votes", Table, explicit=True, dynamic=False)

    graph_name = "grid"
    settings_version = 3

    ensemble: dict[str, Any] = Setting({}, schema_only=True)
    granulation: dict[str, Any] = Setting({}, schema_only=True)
    reducer: dict[str, Any] = Setting({}, schema_only=True)
    three_way: dict[str, Any] = Setting({}, schema_only=True)
    own_granulation: bool = Setting(False, schema_only=True)
    own_reducer: bool = Setting(False, schema_only=True)
    own_three_way: bool = Setting(False, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.base_learner: Learner | None = None
        self.form = EnsembleForm(self.ensemble)
        self.base = paragraph(self.add_box("Members", self.form), quiet=True)
        self.reducer_box = InheritedReducer(self.reducer, self.switch("own_reducer"))
        self._search_boxes = [self.add_box("Measure", self.reducer_box)]
        own = self.switch("own_granulation")
        self.granulation_box = InheritedGranulation(self.granulation, own)
        self._search_boxes.append(self.add_box(ALIKE, self.granulation_box))
        self.three_way_box = Inheritable(Form(self.three_way), self.switch("own_three_way"))
        self.three_way_box.form.declare({"three_way": described(Settings)["three_way"]})
        self._search_boxes.append(self.add_box("Three-way search", self.three_way_box))
        gui.rubber(self.controlArea)
        self.checker = SideTask(self, self.headline.setText, self.headline.setText)
        self.side_tasks.append(self.checker)
        self._learner: Learner | None = None
        self.members = paragraph(self.mainArea)
        self.legend = paragraph(self.mainArea, quiet=True)
        self.grid = GridView()
        self.grid.horizontalHeader().hide()
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.Stretch)
        self.mainArea.layout().addWidget(self.grid, 1)
        self.refresh()

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int) -> None:
        if version < 3:
            default = "random" if version < 2 else "learned"
            settings["ensemble"] = {"diversity": default, **settings.get("ensemble", {})}
            if migrate_tuning(settings):
                settings["ensemble"]["diversity"] = "learned"
                del settings["reducer"]["measure"], settings["reducer"]["size"]

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.base_learner = learner

    def _three_way(self, reducer: Section) -> Section:
        upstream = self.upstream.three_way
        inherited = self.three_way_box.inherits(describe_section(upstream) if upstream else None)
        section = upstream if inherited and upstream else self.three_way
        if section["three_way"] and "three_way" in unread(reducer["measure"]):
            self.Warning.fallback(
                "This measure has no three-way search, so its own search is used."
            )
            return {}
        return section

    def prepare(self) -> Work | None:
        self._learner = learner = self.send_learner()
        return None if self.data is None else partial(learner, self.data)

    def make_learner(self) -> Learner:
        self.Information.reduced(shown=self.upstream.reduced)
        diversity = self._diversity()
        is_learned = diversity == "learned"
        for box in self._search_boxes:
            box.setVisible(not is_learned)
        self.facts = [("Members", DIVERSITIES[diversity][0])]
        if self.base_learner is not None:
            self.facts.append(("Base learner", self.base_learner.name))
            self.base.setText(f"Each member is {self.base_learner.name}.")
        else:
            self.base.setText("Connect a Learner to choose what each member is.")
        return ReductEnsembleLearner(
            self.base_learner,
            self._selection() if is_learned else self._search(),
            diversity=diversity,
            n_members=None if diversity == "alpha" else self.ensemble["n_members"],
            random_state=self.ensemble["seed"],
            **self._bindings(is_learned),
        )

    def _diversity(self) -> str:
        diversity: str = self.ensemble["diversity"]
        if diversity == "upstream":
            diversity = "random" if self.upstream.reducer else "learned"
        if diversity == "random" and self.data and self.data.domain.has_continuous_class:
            self.Warning.fallback("Random reducts need classes, so the members are learned.")
            return "learned"
        return diversity

    def _selection(self) -> PredictiveReducer | RoughReducer | None:
        """Return the reducer from upstream, without its marks on columns that this table lacks."""
        reducer: Any = reducer_in(self.upstream)
        if reducer is None:
            return None
        names = self.attribute_names()
        reducer = replace(reducer, keep=[name for name in reducer.keep if name in names])
        if not reducer.is_exact:
            self.facts.append(("Columns", describe_section(vars(reducer))))
            return replace(reducer, never=[name for name in reducer.never if name in names])
        if self.ensemble["diversity"] == "learned":
            self._offer_to_follow("Learned members do not use the exact measure from upstream.")
        return reducer

    def _bindings(self, is_learned: bool) -> dict[str, Any]:
        """Return the granulation and the order from upstream, or say that they cannot be obeyed."""
        order = self.upstream.order()
        granulation = self.upstream.granulation
        if is_learned and self.base_learner is None:
            self.facts += [
                ("Granulation", granulation and granulation.describe()),
                ("Order", order and order.describe()),
            ]
            return {
                "granulation": None if isinstance(granulation, Dominance) else granulation,
                "order": order,
            }
        if self.base_learner is not None and (order or (granulation and is_learned)):
            self.unused.fill(
                f"{self.base_learner.name} cannot obey the ranges or the order from upstream. "
                "Disconnect it to have members that do."
            )
        elif order:
            self.unused.fill(
                "Trees on exact reducts cannot promise that more is better. Learned members can.",
                "Use learned members",
                partial(self.form.set, diversity="learned"),
            )
        return {}

    def _offer_to_follow(self, text: str) -> None:
        self.unused.fill(text, "Follow it", partial(self.form.set, diversity="upstream"))

    def _search(self) -> RoughReducer:
        granulation = self.granulation_box.resolve(self.upstream.granulation)
        reducer, warning = self.reducer_box.resolve(self.upstream.reducer, self.data)
        if self.upstream.prediction and not self.own_reducer:
            self._offer_to_follow("Exact reducts do not use Prediction from upstream.")
        self.Warning.fallback(warning, shown=bool(warning))
        settings = Settings(granulation=granulation, **reducer, **self._three_way(reducer))
        self.facts += [
            ("Measure", describe_section(reducer)),
            ("Granulation", granulation.describe()),
            ("Three-way search", settings.three_way and "yes"),
        ]
        return reducer_of(settings)

    def clear(self) -> None:
        self.grid.fill()
        self.legend.setText("")
        self.members.setText("")

    def present(self, model: ReductEnsembleModel) -> None:
        reducts = model.reducts
        names, cells = membership(reducts, [variable.name for variable in model.domain.attributes])
        votes = cells.sum(axis=1)
        self._show_test(model)
        self._show_far_values()
        self.leaks.ask(self.data, model.used_columns())
        weights = model.weights if isinstance(model, LearnedEnsembleModel) else {}
        self.members.setText(members_sentence(reducts, weights))
        self.legend.setText(
            "A column for each member. The number says how many members use the attribute."
        )
        grid = Grid(
            cells.astype(int),
            (Mark(), Mark(BLUE)),
            [f"{count}  {name}" for count, name in zip(votes, names, strict=True)],
            [""] * len(reducts),
            lambda row, column: (
                f"Member {column + 1} {'uses' if cells[row, column] else 'lacks'} {names[row]}"
            ),
        )
        self.grid.fill(grid)
        self.Outputs.model.send(model)
        self.Outputs.reducts.send(reducts_table(reducts, names, cells))
        numbers = {"Reducts": votes, "Share": votes / len(reducts)}
        self.Outputs.attribute_votes.send(
            side_table("Attribute Votes", "Attribute", names, numbers)
        )

    def _show_far_values(self) -> None:
        if self.data and self.data.domain.has_continuous_class:
            decision = self.data.domain.class_var
            numbers = self.data.get_column(decision)
            self.show_doubts(far_value_notes(decision.name, numbers[~np.isnan(numbers)]))

    def _show_test(self, model: ReductEnsembleModel) -> None:
        if self.upstream.reduced:
            self.headline.setText(REDUCED)
        elif isinstance(model, LearnedEnsembleModel):
            self.headline.setText(model.summary)
        elif self.data and len(self.data) <= TESTED_ROWS:
            self._begin_test()
        else:
            self.headline.setText("The model is ready. It has not been tested on unseen rows.")
            self.offer.fill("A test takes three more fits.", "Test it", self._begin_test)

    def _begin_test(self) -> None:
        self.offer.fill()
        self.headline.setText("The model is ready. Testing it on unseen rows…")
        self.checker.begin(partial(held_out_summary, self._learner, self.data))

    def send_report(self) -> None:
        super().send_report()
        self.report_text(self.members.text())
        rows = [label.split("  ", 1)[::-1] for label in self.grid.grid.row_names]
        self.report_rows("Attribute votes", ("Attribute", "Reducts"), rows)
