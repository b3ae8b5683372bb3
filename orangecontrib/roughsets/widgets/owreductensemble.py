"""The Reduct Ensemble widget."""

from typing import Any

from AnyQt.QtWidgets import QHeaderView
from Orange.base import Learner
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.exact.search.settings import Settings, unread
from ..core.models.ensemble.reducts import DEFAULT_MEMBERS
from ..core.options.checks import listing
from ..core.options.settings import declared
from ..core.results.wording import counted
from ..core.runtime.progress import Progress
from ..orange.learners.ensemble import ReductEnsembleLearner, ReductEnsembleModel
from ..orange.reducers.exact import RoughReducer, reducer_of
from ..orange.reducers.predictive import PredictiveReducer
from ..reporting.settings import describe_section
from ..storage.recipe import Section
from . import icon_path
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form, Inheritable
from .shared.forms.granulation import ALIKE, InheritedGranulation
from .shared.forms.reducer import InheritedReducer
from .shared.learning import LearnerBox, LearnerOutputs
from .shared.views.grid import Grid, GridView, Mark, membership
from .shared.views.side_tables import reducts_table, side_table
from .shared.views.text import BLUE, paragraph

DIVERSITIES = {
    "learned": (
        "Learned (most accurate)",
        "Members draw attributes by how much they predict. The decision may be a number.",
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
            values, {"diversity": "learned", "n_members": DEFAULT_MEMBERS["learned"], "seed": 0}
        )
        self.choice("diversity", "", {key: text[0] for key, text in DIVERSITIES.items()})
        self._sentence = self.note()
        self.number("n_members", "Members", 1, 2000, 10)
        self.number("seed", "Random seed", 0, 999_999, 1)

    def adapt(self) -> None:
        self._sentence.setText(DIVERSITIES[self.values["diversity"]][1])
        self.reveal(n_members=self.values["diversity"] != "alpha")


class OWReductEnsemble(RoughWidget):
    name = "Reduct Ensemble"
    description = "Fit a model on each of many reducts and let them vote."
    icon = icon_path("ensemble")
    priority = 50
    keywords = "reduct ensemble, forest, vote, classifier, regression"

    class Inputs(RoughWidget.Inputs):
        learner = Input("Learner", Learner)

    class Outputs(LearnerOutputs):
        reducts = Output("Reducts", Table, explicit=True, dynamic=False)
        attribute_votes = Output("Attribute Votes", Table, explicit=True, dynamic=False)

    graph_name = "grid"
    settings_version = 2

    ensemble: dict[str, Any] = Setting({})
    granulation: dict[str, Any] = Setting({})
    reducer: dict[str, Any] = Setting({})
    three_way: dict[str, Any] = Setting({})
    own_granulation: bool = Setting(False)
    own_reducer: bool = Setting(False)
    own_three_way: bool = Setting(False)
    learner_name: str = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        edit = gui.lineEdit(
            self.controlArea, self, "learner_name", box="Name", callback=self.refresh
        )
        self.learning = LearnerBox(self, edit)
        self.base_learner: Learner | None = None
        self.form = EnsembleForm(self.ensemble)
        self.base = paragraph(self.add_box("Members", self.form), quiet=True)
        self.reducer_box = InheritedReducer(self.reducer, self.switch("own_reducer"))
        self._search_boxes = [self.add_box("Measure", self.reducer_box)]
        own = self.switch("own_granulation")
        self.granulation_box = InheritedGranulation(self.granulation, own)
        self._search_boxes.append(self.add_box(ALIKE, self.granulation_box))
        self.three_way_box = Inheritable(Form(self.three_way), self.switch("own_three_way"))
        self.three_way_box.form.declare({"three_way": declared(Settings)["three_way"]})
        self._search_boxes.append(self.add_box("Three-way search", self.three_way_box))
        gui.rubber(self.controlArea)
        self.legend = paragraph(self.mainArea, quiet=True)
        self.grid = GridView()
        self.grid.horizontalHeader().hide()
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.Stretch)
        self.mainArea.layout().addWidget(self.grid, 1)
        self.refresh()

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int) -> None:
        if version < 2:
            settings["ensemble"] = {"diversity": "random", **settings.get("ensemble", {})}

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
        return self.learning.prepare(self.learner_name, self.make_learner, self.fit)

    def make_learner(self) -> Learner:
        self.Information.reduced(shown=self.upstream.reduced)
        diversity = self.ensemble["diversity"]
        is_numeric = self.data is not None and self.data.domain.has_continuous_class
        if diversity == "random" and is_numeric:
            diversity = "learned"
            self.Warning.fallback("Random reducts need classes, so the members are learned.")
        for box in self._search_boxes:
            box.setVisible(diversity != "learned")
        base = "a tree or a neighborhood" if diversity == "learned" else "an entropy tree"
        base = base if self.base_learner is None else self.base_learner.name
        self.base.setText(
            f"Each member is {base}."
            + " Connect a Learner to change that." * (self.base_learner is None)
        )
        self.learning.facts = [("Members", DIVERSITIES[diversity][0]), ("Base learner", base)]
        return ReductEnsembleLearner(
            self.base_learner,
            self._marks() if diversity == "learned" else self._search(),
            diversity=diversity,
            n_members=None if diversity == "alpha" else self.ensemble["n_members"],
            random_state=self.ensemble["seed"],
        )

    def _marks(self) -> PredictiveReducer:
        """Of what is set upstream, learned members follow only Always and Never."""
        upstream = self.upstream
        section, names = upstream.prediction or upstream.reducer or {}, set(self.attribute_names())
        keep, never = ([n for n in section.get(k, ()) if n in names] for k in ("keep", "never"))
        if upstream.reducer or upstream.granulation:
            self.base.setText(
                f"{self.base.text()}\nThe measure and the radius from upstream do not apply here. "
                "Random reducts use them."
            )
        if section.get("prices"):
            self.Warning.fallback(
                "The members use all columns, whatever the budget upstream. To stay within it, "
                "connect this Learner to Reduct Budget."
            )
        self.learning.facts += [("Always", listing(keep)), ("Never", listing(never))]
        return PredictiveReducer(keep=keep, never=never)

    def _search(self) -> RoughReducer:
        granulation = self.granulation_box.resolve(self.upstream.granulation)
        reducer, warning = self.reducer_box.resolve(self.upstream.reducer, self.data)
        if self.upstream.prediction and not self.own_reducer:
            warning = "Prediction from upstream applies to learned members. Choose those to use it."
        self.Warning.fallback(warning, shown=bool(warning))
        settings = Settings(granulation=granulation, **reducer, **self._three_way(reducer))
        self.learning.facts += [
            ("Measure", describe_section(reducer)),
            ("Granulation", granulation.describe()),
            ("Three-way search", settings.three_way and "yes"),
        ]
        return reducer_of(settings)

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

    def send_report(self) -> None:
        self.learning.report()
        rows = [label.split("  ", 1)[::-1] for label in self.grid.grid.row_names]
        self.report_rows("Attribute votes", ("Attribute", "Reducts"), rows)
