"""The Reduct Ensemble widget."""

from typing import Any

from AnyQt.QtWidgets import QHeaderView
from Orange.base import Learner
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.counting.workers import Progress
from ..core.ensemble import DEFAULT_MEMBERS
from ..core.settings import Settings
from ..core.wording import counted
from ..scripting.ensemble import ReductEnsembleLearner, ReductEnsembleModel
from ..scripting.reducer import reducer_of
from . import icon_path
from .shared.form import Form, Inheritable, boxed
from .shared.granulation_form import InheritedGranulation
from .shared.grid import Grid, GridView, Mark, membership
from .shared.learner_widget import LearnerWidget
from .shared.recipe import Section
from .shared.reducer_form import InheritedReducer, describe_section, describe_three_way
from .shared.search_widget import ALREADY_REDUCED
from .shared.side_tables import reducts_table, side_table
from .shared.views import BLUE, paragraph

DIVERSITIES = {
    "random": (
        "Random reducts",
        "Each member sees other rows and candidates. The more accurate way.",
    ),
    "alpha": (
        "Weights of Hybrid (Wang and Zheng)",
        "20 members use Hybrid with α from 0 to 0.95, in place of the measure below.",
    ),
}


class EnsembleForm(Form):
    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(
            values, {"diversity": "random", "n_members": DEFAULT_MEMBERS["random"], "seed": 0}
        )
        self.choice("diversity", "", {key: text[0] for key, text in DIVERSITIES.items()})
        self._sentence = self.note()
        self.number("n_members", "Members", 1, 2000, 10)
        self.number("seed", "Random seed", 0, 999_999, 1)

    def adapt(self) -> None:
        self._sentence.setText(DIVERSITIES[self.values["diversity"]][1])
        self.reveal(n_members=self.values["diversity"] == "random")


class OWReductEnsemble(LearnerWidget):
    name = "Reduct Ensemble"
    description = "Fit a model on each of many reducts and let them vote."
    icon = icon_path("ensemble")
    priority = 50
    keywords = "reduct ensemble, forest, vote, classifier"

    class Inputs(LearnerWidget.Inputs):
        learner = Input("Learner", Learner)

    class Outputs(LearnerWidget.Outputs):
        reducts = Output("Reducts", Table, explicit=True, dynamic=False)
        attribute_votes = Output("Attribute Votes", Table, explicit=True, dynamic=False)

    class Information(LearnerWidget.Information):
        reduced = Msg(ALREADY_REDUCED)

    graph_name = "grid"

    ensemble: dict[str, Any] = Setting({})
    granulation: dict[str, Any] = Setting({})
    reducer: dict[str, Any] = Setting({})
    three_way: dict[str, Any] = Setting({})
    own_granulation: bool = Setting(False)
    own_reducer: bool = Setting(False)
    own_three_way: bool = Setting(False)

    def __init__(self) -> None:
        super().__init__()
        self.base_learner: Learner | None = None
        self.form = EnsembleForm(self.ensemble)
        self.base = paragraph(boxed(self, "Members", self.form), quiet=True)
        self.reducer_box = InheritedReducer(self)
        self.granulation_box = InheritedGranulation(self)
        form = Form(self.three_way, {"three_way": False})
        form.tick(
            "three_way", "Skip attributes that gain nothing", "As Three-Way Accelerator does."
        )
        self.three_way_box = Inheritable(self, "Three-way search", form, "own_three_way")
        gui.rubber(self.controlArea)
        self.legend = paragraph(self.mainArea, quiet=True)
        self.grid = GridView()
        self.grid.horizontalHeader().hide()
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.Stretch)
        self.mainArea.layout().addWidget(self.grid, 1)
        self.refresh()

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.base_learner = learner

    def _three_way(self, reducer: Section) -> Section:
        upstream = self.upstream.three_way
        inherited = self.three_way_box.inherits(describe_three_way(upstream) if upstream else None)
        section = upstream if inherited and upstream else self.three_way
        if section["three_way"] and reducer["measure"]._own_search:
            self.Warning.fallback(
                "This measure has no three-way search, so its own search is used."
            )
            return {}
        return section

    def make_learner(self) -> Learner:
        self.Information.reduced(shown=self.upstream.reduced)
        granulation = self.granulation_box.resolve(self.upstream.granulation)
        reducer = self.reducer_box.resolve(self.upstream.reducer, self.data)
        settings = Settings(granulation=granulation, **reducer, **self._three_way(reducer))
        diversity = self.ensemble["diversity"]
        base = "an entropy tree" if self.base_learner is None else self.base_learner.name
        self.base.setText(
            f"Each member is {base}."
            + " Connect a Learner to change that." * (self.base_learner is None)
        )
        self.facts = [
            ("Members", DIVERSITIES[diversity][0]),
            ("Base learner", base),
            ("Measure", describe_section(reducer)),
            ("Granulation", granulation.describe()),
            ("Three-way search", settings.three_way and "yes"),
        ]
        return ReductEnsembleLearner(
            self.base_learner,
            reducer_of(settings),
            diversity=diversity,
            n_members=self.ensemble["n_members"] if diversity == "random" else None,
            random_state=self.ensemble["seed"],
        )

    @staticmethod
    def fit(learner: Learner, data: Table, progress: Progress) -> ReductEnsembleModel:
        return learner(data, progress)

    def clear(self) -> None:
        self.grid.fill()
        self.legend.setText("")

    def present(self, model: ReductEnsembleModel) -> None:
        reducts = model.reducts
        names, cells = membership(reducts, [variable.name for variable in model.domain.attributes])
        votes = cells.sum(axis=1)
        self.headline.setText(
            f"{counted(len(reducts), 'member')} with "
            f"{counted(len(set(map(frozenset, reducts))), 'different reduct')}, "
            f"of {cells.sum() / len(reducts):.1f} attributes on average."
        )
        self.legend.setText(
            "A column for each member. The number says how many reducts hold the attribute."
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

    def send_nothing(self) -> None:
        for output in (self.Outputs.model, self.Outputs.reducts, self.Outputs.attribute_votes):
            output.send(None)

    def send_report(self) -> None:
        super().send_report()
        rows = [label.split("  ", 1)[::-1] for label in self.grid.grid.row_names]
        self.report_rows("Attribute votes", ("Attribute", "Reducts"), rows)
