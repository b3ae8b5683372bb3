"""Dialogs for choices about single attributes, of which there may be thousands."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from AnyQt.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from ..views.style import scaled
from ..views.tables import FilteredRows
from ..views.text import paragraph


class Picker(QDialog):
    """Lists attributes. Each button gives the selected ones a value; None takes it away."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        explanation: str,
        names: Sequence[str],
        values: Mapping[str, Any],
        buttons: Mapping[str, Callable[[], Any]],
        editor: QWidget | None = None,
    ) -> None:
        super().__init__(parent, windowTitle=title)
        self.setLayout(QVBoxLayout())
        self.values = dict(values)
        self._names = names
        paragraph(self, explanation)
        self.view = FilteredRows()
        self.view.fill(("Column", title), self._rows())
        row = QHBoxLayout()
        if editor is not None:
            row.addWidget(editor)
        self.buttons = {text: QPushButton(text, autoDefault=False) for text in buttons}
        for text, value in buttons.items():
            self.buttons[text].clicked.connect(lambda _=False, value=value: self._give(value()))
            row.addWidget(self.buttons[text])
        closing = QDialogButtonBox(QDialogButtonBox.Ok | QDialogButtonBox.Cancel)
        closing.accepted.connect(self.accept)
        closing.rejected.connect(self.reject)
        self.layout().addWidget(self.view.filter)
        self.layout().addWidget(self.view)
        self.layout().addLayout(row)
        self.layout().addWidget(closing)
        self.resize(scaled(440), 480)

    def ask(self, use: Callable[[dict[str, Any]], object]) -> None:
        self.accepted.connect(lambda: use(self.values))
        self.finished.connect(self.deleteLater)
        self.open()

    def _rows(self) -> list[tuple[str, Any]]:
        return [(name, self.values.get(name, "")) for name in self._names]

    def _give(self, value: Any) -> None:
        for row in self.view.selected():
            if value is None:
                self.values.pop(self._names[row], None)
            else:
                self.values[self._names[row]] = value
        self.view.update_rows(self._rows())
