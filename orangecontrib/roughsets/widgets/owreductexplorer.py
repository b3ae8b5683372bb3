"""The Reduct Explorer widget."""

import threading
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtWidgets import QTableView
from Orange.data import ContinuousVariable, Table
from Orange.widgets import gui
from Orange.widgets.settings import ContextSetting, Setting
from Orange.widgets.widget import AttributeList, Input, Output

from ..core.data.prices import Prices, tariff
from ..core.exact.relations.granulation import Granulation
from ..core.exact.search import exhaustive
from ..core.exact.search.exhaustive import AllReducts, StopSearchError
from ..core.options.checks import listing
from ..core.results.wording import counted, money, percent
from ..core.runtime.progress import Progress, Watch, part
from ..preparation.tables import select, system_of, with_metas
from ..storage.recipe import attach
from . import icon_path
from .shared.base.context import ColumnContextHandler
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import Form
from .shared.forms.granulation import ALIKE, InheritedGranulation
from .shared.forms.picker import Picker
from .shared.forms.prices import PricesForm, Typed
from .shared.views.grid import Grid, GridView, Mark, membership
from .shared.views.side_tables import reducts_table
from .shared.views.text import BLUE, SKY, paragraph

REQUIRED, FORBIDDEN = "required", "forbidden"


@dataclass(frozen=True, eq=False)
class Explored:
    found: AllReducts
    core: tuple[str, ...]
    names: list[str]
    cells: np.ndarray
    table: Table
    prices: list[float] | None  #: per reduct
    is_cheapest: bool  #: whether the first is known to be the cheapest of all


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
    core = exhaustive.core(system, granulation, Watch(part(progress, 0, 0.1)))
    found = exhaustive.all_reducts(system, granulation, progress=watch, **options)
    paid, is_cheapest = None, found.complete
    if prices:
        priced, reducts = tariff(prices, system.names), found.reducts
        if not found.complete:  # the cheapest may be among those that were not reached
            wishes = {key: value for key, value in options.items() if key != "limit"}
            if best := exhaustive.cheapest_reduct(
                system, granulation, priced, progress=watch, **wishes
            ):
                reducts, is_cheapest = (*reducts, best.names), best.proven
        price = {reduct: priced.of(system.columns(reduct)) for reduct in reducts}
        found = replace(found, reducts=tuple(sorted(price, key=price.__getitem__)))
        paid = sorted(price.values())
    names, cells = membership(found.reducts, system.names)
    table = reducts_table(found.reducts, names, cells)
    if paid:
        table = with_metas(table, [(ContinuousVariable("Price"), np.array(paid))])
    return Explored(found, core, names, cells, table, paid, is_cheapest)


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
    pricing: dict[str, Any] = Setting({})
    limits: dict[str, Any] = Setting({})
    granulation: dict[str, Any] = Setting({})
    own_granulation: bool = Setting(False)

    def __init__(self) -> None:
        super().__init__()
        self._stop = threading.Event()
        self.used = Granulation()
        self.form = Form(self.limits, {"limit": 1000, "time_limit": 30})
        self.form.number("limit", "Most reducts", 1, 100_000, 100)
        self.form.number("time_limit", "Most seconds", 1, 86_400, 10)
        box = self.add_box("Search", self.form)
        button = partial(gui.button, box, self, autoDefault=False)
        self.stop_button = button("Stop and show what was found", lambda: self._stop.set())
        self.wish_button = button("Require or forbid attributes…", self.pick_wishes)
        self.wished = paragraph(box, quiet=True)
        self.prices_form = PricesForm(self.pricing, self.type_prices)
        self.add_box("Sort by price", self.prices_form)
        own = self.switch("own_granulation")
        self.granulation_box = InheritedGranulation(self.granulation, own, metric="chebyshev")
        self.add_box(ALIKE, self.granulation_box)
        self.granulation_box.form.note(
            "Each numeric column must be within the radius by itself (Chebyshev)."
        )
        gui.rubber(self.controlArea)

        self.core, self.legend = paragraph(self.mainArea), paragraph(self.mainArea, quiet=True)
        self.grid = GridView()
        self.grid.setSelectionMode(QTableView.SingleSelection)
        self.grid.setSelectionBehavior(QTableView.SelectColumns)
        self.grid.selectionModel().selectionChanged.connect(self._send_selected)
        self.mainArea.layout().addWidget(self.grid, 1)
        self.selected = paragraph(self.mainArea)
        self.refresh()

    def take_data(self) -> None:
        self.wishes, self.selection, self.typed_prices = {}, [], []
        if self.data is not None:
            self.openContext(self.data.domain)
            self.wishes = {
                name: self.wishes[name] for name in self.attribute_names() if name in self.wishes
            }

    @Inputs.prices
    def set_prices(self, table: Table | None) -> None:
        self.prices_form.table = table
        if self.result is not None:  # not while a saved workflow opens
            self.selection = []

    def type_prices(self, typed: Typed) -> None:
        self.typed_prices, self.selection = typed, []

    def pick_wishes(self) -> None:
        Picker(
            self,
            "Required or forbidden",
            "Only reducts with all required attributes and no forbidden one are listed.",
            self.attribute_names(),
            self.wishes,
            {"Require": lambda: REQUIRED, "Forbid": lambda: FORBIDDEN, "Neither": lambda: None},
        ).ask(self.set_wishes)

    def set_wishes(self, wishes: dict[str, str]) -> None:
        self.wishes = wishes
        self.refresh()

    def _wished(self, wish: str) -> list[str]:
        return [name for name, given in self.wishes.items() if given == wish]

    def clear(self) -> None:
        self.grid.fill()
        for label in (self.core, self.legend, self.selected):
            label.setText("")
        wishes = [(wish, self._wished(wish)) for wish in (REQUIRED, FORBIDDEN)]
        self.wished.setText(
            "\n".join(
                f"{wish.capitalize()}: {listing(names, 3)}" for wish, names in wishes if names
            )
        )
        self.wish_button.setEnabled(self.data is not None)

    def prepare(self) -> Work | None:
        self.Information.reduced(shown=self.upstream.reduced)
        self.used = self.granulation_box.resolve(self.upstream.granulation)
        prices, self._on_prices = self.prices_form.resolve(
            self.attribute_names(), self.typed_prices
        )
        if self.data is None:
            return None
        numeric = [
            variable.name for variable in self.data.domain.attributes if variable.is_continuous
        ]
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
        reducts, names, cells = result.found.reducts, result.names, result.cells
        self.headline.setText(self._summary(result.found) + _cheapest(result))
        cut = "The list is incomplete: there may be more reducts, and shorter ones."
        self.show_doubts([cut] * (not result.found.complete) + self._on_prices)
        self.core.setText(
            f"★ The core, which every reduct needs: {listing(result.core, 8)}.\n"
            "One training row that needs a column puts it there, even by noise. Rough Reducer may "
            "keep fewer: it can give up some rows, and lets numeric columns act together."
            if result.core
            else "The core is empty: any one attribute can be done without."
        )
        self.Outputs.reducts.send(result.table if reducts else None)
        if not reducts:
            self._send_selected()
            return
        self.legend.setText(
            f"A column for each reduct, headed by its {'price' if result.prices else 'size'}; "
            "click one to send it. "
            "Beside each attribute is its share of these reducts."
        )
        in_core = np.isin(names, result.core)
        labels = [
            f"{percent(share)} {'★' * int(star)} {name}"
            for share, star, name in zip(cells.mean(axis=1), in_core, names, strict=True)
        ]
        heads = list(map(money, result.prices or map(len, reducts)))
        self.grid.fill(
            Grid(
                cells * (1 + in_core[:, None]).astype(np.int8),
                (Mark(), Mark(SKY, "●"), Mark(BLUE, "★", "white")),
                labels,
                heads,
                lambda _row, column: f"Reduct {column + 1}: {', '.join(reducts[column])}",
            ),
            max(28, 14 + self.fontMetrics().horizontalAdvance(max(heads, key=len))),
        )
        saved = tuple(self.selection)
        self.grid.selectColumn(reducts.index(saved) if saved in reducts else 0)

    def _summary(self, found: AllReducts) -> str:
        meeting = " that meets your choices" * bool(self.wishes)
        if not found.reducts:
            if found.complete:
                return "No reduct meets your choices. Require or forbid fewer attributes."
            return "No reduct was found in time. Allow more seconds, or use Rough Reducer."
        shortest, longest = min(map(len, found.reducts)), max(map(len, found.reducts))
        sizes = f"{shortest} to " * (shortest < longest) + counted(longest, "attribute")
        ending = f"There is no other{meeting}." if found.complete else "The search was cut short."
        return f"{counted(len(found.reducts), 'reduct')} of {sizes}. {ending}"

    def _send_selected(self) -> None:
        if self.result is None or self.data is None:
            return
        ranges, reduced = self.grid.selectionModel().selection(), None
        names = self.result.found.reducts[ranges[0].left()] if len(ranges) else ()
        self.selected.setText(f"Selected: {listing(names, 12)}" if names else "")
        if names:
            self.selection = list(names)
            made = replace(self.upstream, granulation=self.used, reduced=True)
            reduced = attach(select(self.data, names), made)
        self.Outputs.reduced_data.send(reduced)
        self.Outputs.features.send(
            None if reduced is None else AttributeList(reduced.domain.attributes)
        )

    def send_nothing(self) -> None:
        self.stop_button.setEnabled(False)
        super().send_nothing()

    def send_report(self) -> None:
        self.report_answer(self.wished.text(), self.core.text(), self.selected.text())
        self.report_facts("Settings", [("Granulation", self.used.describe())])
        if self.result is not None:
            reducts, prices = self.result.found.reducts, self.result.prices
            heads = map(money, prices or map(len, reducts))
            rows = list(zip(heads, map(", ".join, reducts), strict=True))
            self.report_rows("Reducts", ("Price" if prices else "Size", "Attributes"), rows)


def _cheapest(result: Explored) -> str:
    if not result.prices:
        return ""
    which = "of all" if result.is_cheapest else "found"
    return f" The cheapest {which} costs {money(result.prices[0])}."
