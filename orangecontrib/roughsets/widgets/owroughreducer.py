"""The Rough Reducer widget."""

from dataclasses import replace
from typing import Any

from Orange.base import Learner
from Orange.widgets import gui
from Orange.widgets.settings import ContextSetting, Setting
from Orange.widgets.widget import Input

from ..core.checks import listing
from ..scripting.recipe import Recipe, Section
from . import icon_path
from .shared.base.context import ColumnContextHandler
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.granulation import ALIKE, InheritedGranulation
from .shared.forms.picker import Picker
from .shared.forms.reducer import ReducerForm, classes_of
from .shared.searching import Searching, SearchOutputs
from .shared.views.reduct import Found
from .shared.views.text import paragraph


class OWRoughReducer(RoughWidget):
    name = "Rough Reducer"
    description = "Find a few columns that tell the classes apart as well as all of them do."
    icon = icon_path("reducer")
    priority = 30
    keywords = "rough reducer, reduct, feature selection, attribute reduction"

    class Inputs(RoughWidget.Inputs):
        learner = Input("Learner", Learner)

    class Outputs(SearchOutputs):
        pass

    graph_name = "searching.view.plot"

    settingsHandler = ColumnContextHandler()
    keep: list[str] = ContextSetting([])
    granulation: dict[str, Any] = Setting({})
    own_granulation: bool = Setting(False)
    reducer: dict[str, Any] = Setting({})
    losses: dict[str, Any] = Setting({}, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.reducer_form = ReducerForm(self.reducer, self.losses)
        self.searching = Searching(self, self.reducer_form)
        self.mainArea.layout().addWidget(self.searching.view, 1)
        box = self.add_box("Measure", self.reducer_form)
        self.keep_button = gui.button(box, self, "Always keep…", self.pick_kept, autoDefault=False)
        self.kept = paragraph(box, quiet=True)
        own = self.switch("own_granulation")
        self.granulation_box = InheritedGranulation(self.granulation, own)
        self.add_box(ALIKE, self.granulation_box)
        gui.rubber(self.controlArea)
        self.refresh()

    def take_data(self) -> None:
        self.keep = []
        if self.data is not None:
            self.openContext(self.data.domain)
            self.keep = [name for name in self.attribute_names() if name in self.keep]
        self.reducer_form.losses.set_classes(classes_of(self.data))

    def pick_kept(self) -> None:
        Picker(
            self,
            "Always keep",
            "Select the attributes that the search should start from and never drop.",
            self.attribute_names(),
            dict.fromkeys(self.keep, "kept"),
            {"Keep": lambda: "kept", "Leave to the search": lambda: None},
        ).ask(self.set_kept)

    def set_kept(self, names: Any) -> None:
        self.keep = [name for name in self.attribute_names() if name in names]
        self.refresh()

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.searching.learner = learner

    def handleNewSignals(self) -> None:
        self.searching.handle_signals()

    def prepare(self) -> Work | None:
        return self.searching.prepare(self.make_recipe)

    def make_recipe(self) -> tuple[Recipe, Section]:
        self.keep_button.setEnabled(self.data is not None)
        self.kept.setText(f"Kept: {listing(self.keep, 3)}" if self.keep else "")
        made = replace(
            self.upstream,
            granulation=self.granulation_box.resolve(self.upstream.granulation),
            reducer=self.reducer_form.section(self.keep),
        )
        return made, {}

    def present(self, found: Found) -> None:
        self.searching.present(found)

    def send_report(self) -> None:
        self.searching.report()
