"""The Reduct Explorer widget."""

import threading
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtWidgets import QTableView, QTabWidget
from Orange.data import ContinuousVariable, Table
from Orange.widgets import gui
from Orange.widgets.settings import ContextSetting, Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import AttributeList, Input, Output

from ..core.data.prices import Prices, tariff
from ..core.exact.relations.granulation import Granulation
from ..core.exact.search import exhaustive
from ..core.exact.search.exhaustive import AllReducts, StopSearchError
from ..core.options.checks import listing
from ..core.predictive.learned_granulation import resolved
from ..core.runtime.progress import Progress, Watch, part
from ..preparation.made.sources import own_columns, priced_by_sources
from ..preparation.tables import select, system_of, with_metas
from ..reporting.sections import ReportSection
from ..reporting.textbook import textbook_report
from ..results.all_reducts import about_core, doubts_about, summary
from ..results.wording import money, percent
from ..storage.recipe import attach
from . import icon_path
from .shared.base.context import ColumnContextHandler
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form
from .shared.forms.granulation import ALIKE, InheritedGranulation
from .shared.forms.marks import Marks
from .shared.forms.prices import PricesForm, Typed
from .shared.outputs.side_tables import reducts_table
from .shared.views.grid import Grid, GridView, Mark, membership
from .shared.views.style import BLUE, SKY
from .shared.views.text import paragraph
from .shared.views.textbook import TextbookView

REQUIRED = "required"
FORBIDDEN = "forbidden"


@dataclass(frozen=True, eq=False)
class Explored:
    found: AllReducts
    core: tuple[str, ...]
    names: list[str]  #: the attributes of the reducts, the most frequent first
    cells: np.ndarray  #: those attributes x reducts
    table: Table
    prices: list[float] | None  #: per reduct
    is_cheapest: bool  #: whether the first is known to be the cheapest of all
    textbook: list[ReportSection]


def explore(
    data: Table,
    granulation: Granulation,
    prices: Prices | None,
    options: dict[str, Any],
    stop: threading.Event,
    progress: Progress,
) -> Explored:
    def watch(done: float) -> None:
        progress(0.1 + 0.9 * done)
        if stop.is_set():
            raise StopSearchError

    system = system_of(data)
    granulation = resolved(granulation, system)
    core = exhaustive.core(system, granulation, Watch(part(progress, 0, 0.1)))
    found = exhaustive.all_reducts(system, granulation, progress=watch, **options)
    paid = None
    is_cheapest = found.complete
    if prices:
        priced = tariff(prices, system.names)
        if not found.complete:  # the cheapest may be among those that were not reached
            wishes = {key: value for key, value in options.items() if key != "limit"}
            best = exhaustive.cheapest_reduct(system, granulation, priced, progress=watch, **wishes)
            if best is not None:
                found = replace(found, reducts=(*found.reducts, best.names))
                is_cheapest = best.proven
        price = {reduct: priced.of(system.columns(reduct)) for reduct in found.reducts}
        found = replace(found, reducts=tuple(sorted(price, key=price.__getitem__)))
        paid = sorted(price.values())
    names, cells = membership(found.reducts, system.names)
    table = reducts_table(found.reducts, names, cells)
    if paid:
        table = with_metas(table, [(ContinuousVariable("Price"), np.array(paid))])
    textbook = textbook_report(data, granulation)
    return Explored(found, core, names, cells, table, paid, is_cheapest, textbook)


class OWReductExplorer(RoughWidget):
    name = "Reduct Explorer"
    description = "List every reduct: see which columns are indispensable and which can be swapped."
    icon = icon_path("explorer")
    priority = 60
    keywords = "reduct explorer, core, all reducts, shortest, cheapest"

    class Inputs(RoughWidget.Inputs):
        prices = Input("Prices", Table)

    class Outputs:
        reduced_data = Output("Reduced Data", Table, default=True, dynamic=False)
        reducts = Output("Reducts", Table, explicit=True, dynamic=False)
        features = Output("Features", AttributeList, dynamic=False)

    graph_name = "grid"

    settingsHandler = ColumnContextHandler()
    wishes: dict[str, str] = ContextSetting({})
    selection: list[str] = ContextSetting([])
    typed_prices: Typed = ContextSetting([])
    pricing: dict[str, Any] = Setting({}, schema_only=True)
    limits: dict[str, Any] = Setting({})
    granulation: dict[str, Any] = Setting({}, schema_only=True)
    own_granulation: bool = Setting(False, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self._stop = threading.Event()
        self.used = Granulation()
        self.form = Form(self.limits, {"limit": 1000, "time_limit": 30})
        self.form.number("limit", "Most reducts", 1, 100_000, 100)
        self.form.number("time_limit", "Most seconds", 1, 86_400, 10)
        box = self.add_box("Search", self.form)
        self.stop_button = gui.button(
            box, self, "Stop and show what was found", lambda: self._stop.set(), autoDefault=False
        )
        self.marks = Marks(self.set_marks)
        box.layout().addWidget(self.marks)
        self.prices_form = PricesForm(self.pricing, self.type_prices)
        self.add_box("Sort by price", self.prices_form)
        own = self.switch("own_granulation")
        self.granulation_box = InheritedGranulation(self.granulation, own, metric="chebyshev")
        self.add_box(ALIKE, self.granulation_box)
        self.granulation_box.form.note(
            "Each numeric column must be within the radius by itself (Chebyshev)."
        )
        gui.rubber(self.controlArea)

        listed = gui.vBox(None, margin=4)
        self.core = paragraph(listed)
        self.legend = paragraph(listed, quiet=True)
        self.grid = GridView()
        self.grid.setSelectionMode(QTableView.SingleSelection)
        self.grid.setSelectionBehavior(QTableView.SelectColumns)
        self.grid.selectionModel().selectionChanged.connect(self._send_selected)
        listed.layout().addWidget(self.grid, 1)
        self.selected = paragraph(listed)
        self.textbook = TextbookView()
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(listed, "Reducts")
        self.tabs.addTab(self.textbook, "Textbook: classes, matrix, function")
        self.mainArea.layout().addWidget(self.tabs, 1)
        self.refresh()

    def take_data(self) -> None:
        self.recall_choices()
        self.wishes = {n: self.wishes[n] for n in self.attribute_names() if n in self.wishes}

    @Inputs.prices
    @check_sql_input
    def set_prices(self, table: Table | None) -> None:
        self.prices_form.table = table
        if self.result is not None:  # not while a saved workflow opens
            self.selection = []

    def type_prices(self, typed: Typed) -> None:
        self.typed_prices = typed
        self.selection = []

    def set_marks(self, keep: list[str], never: list[str]) -> None:
        self.wishes = dict.fromkeys(keep, REQUIRED) | dict.fromkeys(never, FORBIDDEN)
        self.refresh()

    def _wished(self, wish: str) -> list[str]:
        """What Prediction upstream may never keep is forbidden, unless it is required here."""
        never = (self.upstream.prediction or {}).get("never", ())
        wishes = {name: FORBIDDEN for name in self.attribute_names() if name in never} | self.wishes
        return [name for name, given in wishes.items() if given == wish]

    def clear(self) -> None:
        self.grid.fill()
        self.textbook.fill()
        for label in (self.core, self.legend, self.selected):
            label.setText("")
        self.marks.fill(self.attribute_names(), self._wished(REQUIRED), self._wished(FORBIDDEN))

    def prepare(self) -> Work | None:
        self.Information.reduced(shown=self.upstream.reduced)
        self.used = self.granulation_box.resolve(self.upstream.granulation)
        prices, self._price_doubts = self.prices_form.resolve(
            [] if self.data is None else own_columns(self.data.domain), self.typed_prices
        )
        if self.data is None:
            return None
        prices = prices and priced_by_sources(prices, self.data.domain)
        attributes = self.data.domain.attributes
        numeric = [variable.name for variable in attributes if variable.is_continuous]
        if not exhaustive.can_enumerate(numeric, self.used):
            self.Warning.fallback(
                f"All reducts cannot be listed under the {self.used.metric.capitalize()} distance "
                "from upstream, so Chebyshev is used. Choose it, bins or exact values there."
            )
            self.used = replace(self.used, metric="chebyshev")
        self._stop = threading.Event()
        self.stop_button.setEnabled(True)
        options = {
            **self.limits,
            "require": self._wished(REQUIRED),
            "forbid": self._wished(FORBIDDEN),
        }
        return partial(explore, self.data, self.used, prices, options, self._stop)

    def present(self, result: Explored) -> None:
        self.stop_button.setEnabled(False)
        has_marks = bool(self.marks.label.text())
        self.headline.setText(summary(result.found, has_marks, result.prices, result.is_cheapest))
        self.show_doubts([*doubts_about(result.found), *self._price_doubts])
        self.leaks.ask(self.data, None)
        self.core.setText(about_core(result.core))
        self.textbook.fill(result.textbook)
        self._offer_exact_values()
        reducts = result.found.reducts
        self.Outputs.reducts.send(result.table if reducts else None)
        if not reducts:
            self._send_selected()
            return
        self._fill_grid(result)
        saved = tuple(self.selection)
        self.grid.selectColumn(reducts.index(saved) if saved in reducts else 0)

    def _offer_exact_values(self) -> None:
        """An exercise's codes 1 to 5 look like measurements, and the radius would join some."""
        form = self.granulation_box.form
        for section in self.textbook.sections():
            if section.role == "caution" and not form.isHidden():
                choose = partial(form.set, mode="exact")
                self.offer.fill(section.lines[0], "Use exact values", choose)

    def _fill_grid(self, result: Explored) -> None:
        head = "price" if result.prices else "size"
        self.legend.setText(
            f"A column for each reduct, headed by its {head}; click one to send it. "
            "Beside each attribute is its share of these reducts."
        )
        labels = []
        for name, share in zip(result.names, result.cells.mean(axis=1), strict=True):
            star = "★" if name in result.core else ""
            labels.append(f"{percent(share)} {star} {name}")
        marks = (Mark(), Mark(SKY, "●"), Mark(BLUE, "★", "white"))
        mark_of_attribute = np.where(np.isin(result.names, result.core), 2, 1).astype(np.int8)
        heads = _heads(result)

        def hint(_row: int, column: int) -> str:
            return f"Reduct {column + 1}: {', '.join(result.found.reducts[column])}"

        grid = Grid(result.cells * mark_of_attribute[:, None], marks, labels, heads, hint)
        widest = self.fontMetrics().horizontalAdvance(max(heads, key=len))
        self.grid.fill(grid, max(28, 14 + widest))

    def _send_selected(self) -> None:
        if self.result is None or self.data is None:
            return
        ranges = self.grid.selectionModel().selection()
        names = self.result.found.reducts[ranges[0].left()] if len(ranges) else ()
        self.selected.setText(f"Selected: {listing(names, 12)}" if names else "")
        if not names:
            self.Outputs.reduced_data.send(None)
            self.Outputs.features.send(None)
            return
        self.selection = list(names)
        made = replace(self.upstream, granulation=self.used, reduced=True)
        reduced = attach(select(self.data, names), made)
        self.Outputs.reduced_data.send(reduced)
        self.Outputs.features.send(AttributeList(reduced.domain.attributes))

    def send_nothing(self) -> None:
        self.stop_button.setEnabled(False)
        super().send_nothing()

    def send_report(self) -> None:
        self.report_answer(self.marks.label.text(), self.core.text(), self.selected.text())
        self.report_facts("Settings", [("Granulation", self.used.describe())])
        if self.result is not None:
            header = ("Price" if self.result.prices else "Size", "Attributes")
            listed = map(", ".join, self.result.found.reducts)
            self.report_rows("Reducts", header, list(zip(_heads(self.result), listed, strict=True)))
            self.report_sections(*self.textbook.sections())


def _heads(result: Explored) -> list[str]:
    """Return each reduct's price, or else its size."""
    if result.prices:
        return list(map(money, result.prices))
    return [str(len(reduct)) for reduct in result.found.reducts]
