"""Case History's controls: what to predict, and which columns say who and when."""

from collections.abc import Iterable, Mapping
from typing import Any

from AnyQt.QtCore import QSignalBlocker, Qt
from AnyQt.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QToolButton,
    QWidget,
)
from Orange.data import Table

from ...preparation.history import answering as a
from ...preparation.history.answering import Answer
from ...preparation.recode import holds_dates
from ...results.history import noun_in
from ...results.wording import counted
from ..shared.forms.dialogs import Picker
from ..shared.forms.form import Form
from ..shared.forms.sql import SqlExport
from ..shared.views.style import scaled

QUESTIONS = {
    a.ANY_ROW: "Will there be another {}?",
    a.NO_ROW: "Will there be no more {}s?",
    a.TOTAL: "What will the total be?",
    a.COLUMN: "A column of a table of cases",
    a.ENDING: "When will a case end?",
}
HORIZONS = {"Week": 7, "Month": 30, "Quarter": 90, "Half year": 180, "Year": 365}
_LEFT_OUT = "left out"
_ON_LEAVING_OUT = (
    "Leave out the columns that are filled in after their row's date, such as whether a purchase "
    "was returned. They would bring in the future."
)


class LogSqlExport(SqlExport):
    tip = "Copy a SELECT that makes these columns from the log in a database."
    advice = "It reads tables that are named like the ones here."


class HistoryForm(Form):
    """Its controls show the settings in force, guessed ones too. Only an edit sets one."""

    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values, a.UNSET)
        self.answer = Answer(dict(a.UNSET))
        self.has_cases = False
        self.model_question: str | None = None  #: with a model: ENDING, or any other for a log
        self._names: list[str] = []
        self.choice("predict", "", {})
        self.choice("total", "Total of", {})
        self.choice("decision", "Column", {})
        self.choice("duration", "Duration", {})
        self.choice("status", "Status", {})
        self.choice("event", "Which rows", {})
        self.ticks = self.add(QListWidget(maximumHeight=scaled(110)))
        self.ticks.itemChanged.connect(self._take_ticks)
        self.ticks_note = self.note("Tick the values that mean that a case has ended.")
        self.number("period", "Length of a period", 0, 1e12, 1.0, specialValueText="auto")
        self.number("horizon", "Within", 0, 1e12, 1.0, specialValueText="auto")
        self._add_horizons()
        self.choice("key", "Who", {})
        self.choice("when", "When", {})
        self.choice("cases_key", "Who, in the cases", {})
        self.choice("cases_when", "When, in the cases", {})
        self.dates = QLineEdit(placeholderText="automatic")
        self.dates.setToolTip("Dates such as 2024-06-30, with semicolons between them.")
        edited = self.dates.editingFinished
        self._bind("as_of", "As of", self.dates, edited, self.dates.text, self.dates.setText)
        self.leave_out = self.add(QPushButton(autoDefault=False, clicked=self._ask_columns))
        self.forget = self.add(QPushButton("Back to the guesses", autoDefault=False))
        self.forget.clicked.connect(lambda: self.set(**a.UNSET))

    def _add_horizons(self) -> None:
        self.horizons = self.add(QWidget())
        row = QHBoxLayout(self.horizons)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(2)
        self.horizon_buttons = {text: QToolButton(text=text) for text in HORIZONS}
        for text, button in self.horizon_buttons.items():
            button.clicked.connect(lambda _=False, days=HORIZONS[text]: self.set(horizon=days))
            row.addWidget(button, 1)

    def _edited(self, key: str, read: Any, *_: Any) -> None:
        """Ticks belong to their column, and the cases have one date or their own."""
        value = read()
        if value == self.values[key]:
            return
        undone: Mapping[str, Any] = {
            "event": {"values": []},
            "status": {"ended": []},
            "as_of": {"cases_when": ""},
            "cases_when": {"as_of": ""},
        }
        self.set(**{key: value}, **undone.get(key, {}))

    def take(self, answer: Answer, log: Table | None, cases: Table | None) -> None:
        """Offer the tables' columns, and show what was settled."""
        self.answer = answer
        self.has_cases = cases is not None
        columns = () if log is None else tuple(log.domain)
        self._names = [variable.name for variable in columns]
        undated = [variable for variable in columns if not holds_dates(variable)]
        numbers = [variable.name for variable in undated if variable.is_continuous]
        others = [v.name for v in undated if v.name != answer.settled["key"]]
        of_cases = [] if cases is None else [variable.name for variable in cases.domain]
        for key in ("total", "duration"):
            self._offer_columns(key, numbers)
        for key in ("cases_key", "cases_when", "decision"):
            self._offer_columns(key, of_cases)
        noun = noun_in("" if log is None else log.name)
        self.offer("predict", {key: text.format(noun) for key, text in QUESTIONS.items()})
        self._offer_columns("status", others)
        self._offer_columns("key", self._names)
        self._offer_columns("when", [*self._names, a.NO_DATE])
        self.offer("event", {"": "All"} | {name: f"By {name}" for name in others})
        self.ticks.clear()
        self.ticks.addItems(answer.offered)
        self.display()

    def _offer_columns(self, key: str, names: Iterable[str]) -> None:
        self.offer(key, {"": ""} | {name: name for name in names})

    def shown(self, key: str) -> Any:
        return self.values[key] or self.answer.settled[key]

    def _ticked_key(self) -> str:
        return "ended" if self.shown("predict") == a.ENDING else "values"

    def _items(self) -> list[QListWidgetItem]:
        return list(map(self.ticks.item, range(self.ticks.count())))

    def _take_ticks(self) -> None:
        ticked = [item.text() for item in self._items() if item.checkState() == Qt.Checked]
        self.set(**{self._ticked_key(): ticked})

    def _ask_columns(self) -> None:
        marks = dict.fromkeys(self.values["ignore"], _LEFT_OUT)
        buttons = {"Leave out": _LEFT_OUT, "Use": ""}
        picker = Picker(self, "Columns", _ON_LEAVING_OUT, self._names, marks, buttons)
        picker.ask(lambda: self.set(ignore=sorted(picker.marked(_LEFT_OUT))))

    def adapt(self) -> None:
        ticked = self.shown(self._ticked_key())
        with QSignalBlocker(self.ticks):
            for item in self._items():
                item.setCheckState(Qt.Checked if item.text() in ticked else Qt.Unchecked)
        for key in ("horizon", "period"):
            self.controls[key].setSuffix(f" {self.answer.unit}s")
            self.controls[key].setMinimumWidth(scaled(130))
        n_left_out = len(self.values["ignore"])
        left_out = f"{counted(n_left_out, 'column')} left out…"
        self.leave_out.setText(left_out if n_left_out else "Leave out columns…")
        self._reveal_what_applies()

    def _reveal_what_applies(self) -> None:
        asks = self.model_question is None
        question = self.model_question or self.shown("predict") or a.ANY_ROW
        is_log = question != a.ENDING
        is_dated = is_log and self.shown("when") != a.NO_DATE
        looks_ahead = asks and is_log and question != a.COLUMN
        has_cases = asks and is_log and self.has_cases
        self.reveal(
            predict=asks,
            total=asks and question == a.TOTAL,
            decision=has_cases and question == a.COLUMN,
            event=looks_ahead,
            horizon=looks_ahead or not (asks or is_log),
            key=asks and is_log,
            when=asks and is_log,
            cases_key=has_cases,
            cases_when=has_cases and is_dated,
            as_of=is_dated,
            **dict.fromkeys(("duration", "status", "period"), asks and not is_log),
        )
        self.ticks.setVisible(self.ticks.count() > 0 and (looks_ahead or not is_log))
        self.ticks_note.setVisible(self.ticks.count() > 0 and not is_log)
        self.horizons.setVisible(looks_ahead and self.answer.unit == "day")
        self.leave_out.setVisible(asks and is_log)
