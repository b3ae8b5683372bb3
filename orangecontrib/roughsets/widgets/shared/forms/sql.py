"""The control that copies a model as SQL."""

from collections.abc import Callable, Mapping
from typing import Any

from AnyQt.QtWidgets import QApplication, QPushButton, QWidget
from Orange.widgets import gui

from ....orange.sql.dialects import DIALECTS
from .form import Form, fit_controls


class SqlExport(Form):
    """A choice of database and a button, in a box of their own at the end of `area`.

    outputs: the titles of what the model's `to_sql` takes as its `output`, if it has a choice.
    """

    tip = "Copy an expression that predicts as the model does."
    advice = "Paste it between SELECT and FROM."

    def __init__(
        self, area: QWidget, values: dict[str, Any], outputs: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(values, {"dialect": "sqlite"})
        self._to_sql: Callable[..., str] | None = None
        self.choice("dialect", "Database", {name: d.title for name, d in DIALECTS.items()})
        if outputs:
            values.setdefault("output", next(iter(outputs)))
            self.choice("output", "Gives", outputs)
        self.button = self.add(QPushButton("Copy as SQL", autoDefault=False, enabled=False))
        self.button.setToolTip(self.tip)
        self.button.clicked.connect(self._copy)
        self.outcome = self.note()
        box = gui.vBox(area, "SQL")
        fit_controls(box)
        box.layout().addWidget(self)
        self.display()

    def offer_model(self, to_sql: Callable[..., str] | None) -> None:
        """Take a model's `to_sql`, or None while there is no model."""
        self._to_sql = to_sql
        self.button.setEnabled(to_sql is not None)
        self.outcome.setText("")

    def adapt(self) -> None:
        self.outcome.setText("")

    def _copy(self) -> None:
        assert self._to_sql is not None
        try:
            sql = self._to_sql(**{name: self.values[name] for name in self.controls})
        except ValueError as error:
            self.outcome.setText(f"⚠ Nothing was copied. {error}")
        else:
            QApplication.clipboard().setText(sql)
            self.outcome.setText(f"Copied. {self.advice}")
