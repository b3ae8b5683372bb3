"""The Rough Reducer widget."""

from dataclasses import replace
from functools import partial
from typing import Any

from AnyQt.QtWidgets import QComboBox
from Orange.widgets import gui
from Orange.widgets.settings import ContextSetting, Setting

from ..orange.reducers.exact import RoughReducer
from ..reporting.labels import PAPER_TITLES
from ..storage.recipe import Recipe, Section
from . import icon_path
from .shared.base.context import ColumnContextHandler
from .shared.forms.granulation import ALIKE, InheritedGranulation, PredictionGranulation, values_of
from .shared.forms.marks import Marks
from .shared.forms.reducer import PREDICTION, ReducerForm, classes_of, migrate_tuning
from .shared.searching import SearchOutputs, SearchWidget

_PAPERS = {paper.title: key for key, paper in PAPER_TITLES.items()}


class OWRoughReducer(SearchWidget):
    name = "Rough Reducer"
    description = "Find which columns predict, and which can go."
    icon = icon_path("reducer")
    priority = 30
    keywords = "rough reducer, reduct, feature selection, attribute reduction, prediction"

    class Outputs(SearchOutputs):
        pass

    graph_name = "view.picture"

    settings_version = 3
    settingsHandler = ColumnContextHandler()
    keep: list[str] = ContextSetting([])
    never: list[str] = ContextSetting([])
    learns_granules: bool = Setting(False, schema_only=True)
    losses: dict[str, Any] = Setting({}, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.reducer_form = ReducerForm(
            self.reducer, self.losses, predicting=True, measure=PREDICTION
        )
        self.mainArea.layout().addWidget(self.view, 1)
        self.marks = Marks(self.set_marks)
        self.add_box("Measure", self.reducer_form).layout().addWidget(self.marks)
        own = self.switch("own_granulation")
        self.granulation_box = InheritedGranulation(self.granulation, own)
        self.binding = PredictionGranulation(self.switch("learns_granules", "Learn it all instead"))
        self.add_box(ALIKE, self.granulation_box).layout().addWidget(self.binding)
        self.papers = QComboBox(textActivated=self.use_paper)
        self.papers.addItems(["Take the method of a paper…", *_PAPERS])
        self.controlArea.layout().addWidget(self.papers)
        gui.rubber(self.controlArea)
        self.refresh()

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        if (version or 0) < 2:
            settings["reducer"] = {"measure": "hybrid", **settings.get("reducer", {})}
        if (version or 0) < 3:
            if settings.get("reducer", {}).get("measure", PREDICTION) == PREDICTION:
                settings["learns_granules"] = True  # Prediction ignored a granulation then
            migrate_tuning(settings)

    def take_data(self) -> None:
        super().take_data()
        self.recall_choices()
        self.keep = [name for name in self.attribute_names() if name in self.keep]
        self.never = [name for name in self.attribute_names() if name in self.never]
        self.reducer_form.losses.set_classes(classes_of(self.data))

    def use_paper(self, title: str) -> None:
        self.papers.setCurrentIndex(0)
        if title in _PAPERS:
            reducer = RoughReducer.from_paper(_PAPERS[title])
            self.granulation.update(values_of(reducer.granulation))
            self.granulation_box.display()
            self.own_granulation = True
            self.reducer_form.take(vars(reducer))
            self.unused.fill(PAPER_TITLES[_PAPERS[title]].sentence)

    def set_marks(self, keep: list[str], never: list[str]) -> None:
        self.keep = keep
        self.never = never
        self.refresh()

    def make_recipe(self) -> tuple[Recipe, Section]:
        self.marks.fill(self.attribute_names(), self.keep, self.never)
        predicts = self.reducer_form.predicts
        self.granulation_box.setHidden(predicts)
        self.binding.setHidden(not predicts)
        if self.never and not predicts:
            text = "This measure does not heed the columns that are marked as never kept."
            choose = partial(self.reducer_form.set, measure=PREDICTION)
            self.unused.fill(text, "Use Prediction", choose)
        section = self.reducer_form.section(self.keep, self.never)
        if predicts:
            section["granulation"] = self.binding.resolve(self.upstream.granulation)
            return self.upstream.searching(section), {}
        granulation = self.granulation_box.resolve(self.upstream.granulation)
        return replace(self.upstream.searching(section), granulation=granulation), {}
