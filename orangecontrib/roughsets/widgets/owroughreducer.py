"""The Rough Reducer widget."""

from dataclasses import replace
from typing import Any

from Orange.widgets import gui
from Orange.widgets.settings import ContextSetting, Setting

from ..core.checks import listing
from . import icon_path
from .shared.context import ColumnContextHandler
from .shared.form import boxed
from .shared.granulation_form import InheritedGranulation
from .shared.picker import Picker
from .shared.recipe import Recipe
from .shared.reducer_form import ReducerForm, classes_of
from .shared.search_widget import SearchWidget
from .shared.views import paragraph


class OWRoughReducer(SearchWidget):
    name = "Rough Reducer"
    description = "Find a few columns that tell the classes apart as well as all of them do."
    icon = icon_path("reducer")
    priority = 30
    keywords = "rough reducer, reduct, feature selection, attribute reduction"

    settingsHandler = ColumnContextHandler()
    keep: list[str] = ContextSetting([])
    losses: dict[str, Any] = Setting({}, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.mainArea.layout().addWidget(self.view, 1)
        self.reducer_form = ReducerForm(self.reducer, self.losses)
        box = boxed(self, "Measure", self.reducer_form)
        self.keep_button = gui.button(box, self, "Always keep…", self.pick_kept, autoDefault=False)
        self.kept = paragraph(box, quiet=True)
        self.granulation_box = InheritedGranulation(self)
        gui.rubber(self.controlArea)
        self.refresh()

    def take_data(self) -> None:
        self.keep = []
        if self.data is not None:
            self.openContext(self.data.domain)
            self.keep = [name for name in self._names() if name in self.keep]
        self.reducer_form.losses.set_classes(classes_of(self.data))

    def _names(self) -> list[str]:
        return [] if self.data is None else [v.name for v in self.data.domain.attributes]

    def pick_kept(self) -> None:
        Picker(
            self,
            "Always keep",
            "Select the attributes that the search should start from and never drop.",
            self._names(),
            dict.fromkeys(self.keep, "kept"),
            {"Keep": lambda: "kept", "Leave to the search": lambda: None},
        ).ask(self.set_kept)

    def set_kept(self, names: Any) -> None:
        self.keep = [name for name in self._names() if name in names]
        self.refresh()

    def make_recipe(self) -> Recipe:
        self.keep_button.setEnabled(self.data is not None)
        self.kept.setText(f"Kept: {listing(self.keep, 3)}" if self.keep else "")
        return replace(
            self.upstream,
            granulation=self.granulation_box.resolve(self.upstream.granulation),
            reducer=self.reducer_form.section(self.keep),
        )
