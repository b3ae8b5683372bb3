"""Where prices are typed, pasted or shown as connected."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from AnyQt.QtCore import QModelIndex, Qt
from AnyQt.QtGui import QKeySequence
from AnyQt.QtWidgets import QApplication, QPushButton, QShortcut, QTableView, QWidget
from Orange.data import Table

from ....core.data.prices import Prices, amount, positions, unpriced
from ....core.options.checks import listing
from ....preparation.pricelist import PriceLine, lines_of_table, lines_of_text, prices_of
from ....results.doubts import unused_prices
from ....results.wording import money
from ..views.style import scaled
from ..views.tables import PlainTableModel, RowsView
from ..views.text import Paragraph, cautions
from .dialogs import Dialog
from .form import Form

#: The lines of a price list, as a workflow stores them.
Typed = list[list[str]]


class _Cells(PlainTableModel):
    rows: Typed

    def flags(self, index: QModelIndex) -> Any:
        flags = super().flags(index)
        return flags | Qt.ItemIsEditable if index.column() else flags

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        return super().data(index, Qt.DisplayRole if role == Qt.EditRole else role)

    def setData(self, index: QModelIndex, value: Any, role: int = Qt.EditRole) -> bool:
        self.rows[index.row()][index.column()] = str(value).strip()
        self.dataChanged.emit(index, index)
        return True


class PriceEditor(Dialog):
    HEADER = ("Column", "Price", "Shares", "Shared price")

    def __init__(self, parent: QWidget, names: Sequence[str], typed: Typed) -> None:
        super().__init__(
            parent,
            "Prices",
            "Type prices, or paste names and prices from a spreadsheet. If several columns need "
            "something that is paid once, such as drawing blood, name it under Shares beside each "
            "of them, and give its price beside one.",
        )
        self._names = names
        self.view = RowsView(right=(1, 3), model=_Cells)
        self.cells = self.view.rows
        self.view.setSelectionMode(QTableView.SingleSelection)
        self.view.setSelectionBehavior(QTableView.SelectItems)
        self.problem = Paragraph()
        self.body.addWidget(self.view, 1)
        self.body.addWidget(self.problem)
        self.add_button("Paste", self.paste)
        self.add_button("Clear", lambda: self._show([]))
        QShortcut(QKeySequence.Paste, self, self.paste)
        self._show(typed)

    @property
    def typed(self) -> Typed:
        return [list(row) for row in self.cells.rows if any(row[1:])]

    def _show(self, typed: Typed) -> None:
        rows = {name: list(PriceLine(name)) for name in self._names}
        rows |= {row[0]: list(row) for row in typed if row[0] in rows}
        self.view.fill(self.HEADER, list(rows.values()))
        for column in (1, 2, 3):
            self.view.setColumnWidth(column, scaled(110))

    def paste(self) -> None:
        """Take a list by its names, or bare prices from the current row down."""
        text = QApplication.clipboard().text()
        rows = self.cells.rows
        cells = [cell.strip() for cell in text.splitlines()]
        try:
            if any(cells) and all(amount(cell) >= 0 for cell in cells if cell):
                below = rows[max(self.view.currentIndex().row(), 0) :]
                pasted = [[row[0], cell, *row[2:]] for row, cell in zip(below, cells, strict=False)]
                unknown: list[str] = []
            else:
                pasted, unknown = self._matched(lines_of_text(text, self._names))
        except ValueError as error:
            self.problem.setText(cautions([str(error)]))
            return
        self._show([*rows, *pasted])
        self.problem.setText(cautions(unknown))

    def _matched(self, lines: list[PriceLine]) -> tuple[Typed, list[str]]:
        """Return the editor's rows for a pasted list, and sentences on names that match none."""
        prices = prices_of(lines)
        place = positions((line.name for line in lines), self._names)
        rows = {name: [self._names[i], "", "", ""] for name, i in place.items()}
        for name in rows.keys() & prices.own.keys():
            rows[name][1] = f"{prices.own[name]:.15g}"
        for shared, (fee, members) in prices.shared.items():
            for name in filter(rows.__contains__, members):
                if rows[name][2]:
                    raise ValueError(f"'{name}' shares two prices. Connect such a list as a table.")
                rows[name][2:] = shared, f"{fee:.15g}"
        return list(rows.values()), list(unused_prices(prices, self._names))

    def accept(self) -> None:
        self.view.setCurrentIndex(QModelIndex())  # takes what is still being typed
        try:
            prices_of(PriceLine(*row) for row in self.typed)
        except ValueError as error:
            self.problem.setText(cautions([str(error)]))
        else:
            super().accept()


def _connected_lines(table: Table, names: Sequence[str]) -> list[PriceLine]:
    try:
        return lines_of_table(table, names)
    except ValueError:
        if len(table) > 1 and sum(name in table.domain for name in names) > 1:
            raise ValueError(
                "The table at the input Prices holds cases, not prices. Double-click its link to "
                "choose another input."
            ) from None
        raise


class PricesForm(Form):
    """`store` gets what the user typed. A connected `table` goes before it."""

    def __init__(self, values: dict[str, Any], store: Callable[[Typed], object]) -> None:
        super().__init__(values, {"other": 1.0})
        self.table: Table | None = None
        self._store = store
        self._names: list[str] = []
        self._typed: Typed = []
        self.button = self.add(QPushButton("Type or paste prices…", autoDefault=False))
        self.button.clicked.connect(self._edit)
        self.number("other", "Columns without a price cost", 0, 1e12, 1.0)
        self.summary = self.note()

    def _edit(self) -> None:
        editor = PriceEditor(self, self._names, self._typed)
        editor.ask(lambda: self._store(editor.typed))
        editor.accepted.connect(self.changed)

    def resolve(
        self, names: Sequence[str], typed: Typed, unused: Collection[str] = ()
    ) -> tuple[Prices | None, list[str]]:
        """Return a price for every column, or None if none was given, and sentences of warning."""
        self._names = list(names)
        self._typed = typed
        self.button.setEnabled(bool(names) and self.table is None)
        self.reveal(other=False)
        self.summary.setText("")
        lines = [PriceLine(*row) for row in typed]
        if self.table is not None and names:
            lines = _connected_lines(self.table, names)
        if not (names and lines):
            return None, []
        given = prices_of(lines)
        other = self.values["other"]
        lacking = unpriced(given, names)
        doubts = list(unused_prices(given, names))
        needed = [name for name in lacking if name not in unused]
        if needed:
            self.reveal(other=True)
            doubts.append(f"There is no price for {listing(needed)}: each costs {money(other)}.")
        prices = Prices({**given.own, **dict.fromkeys(lacking, other)}, given.shared)
        total = money(prices.of(names))
        if self.table is None:
            self.summary.setText(f"All columns cost {total}.")
        else:
            self.summary.setText(f"By the connected table, all columns cost {total}.")
        return prices, doubts
