"""The Case History widget."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Output

from ..core.data.system import require_rows
from ..core.runtime.progress import Progress, part
from ..orange.history.applying import apply_model, question_of_model
from ..orange.sql.logs import log_sql
from ..preparation.history.answering import COLUMN, UNSET, Answer, fill_in, fitting
from ..preparation.history.origins import from_logs
from ..preparation.reading.table import Opened
from ..preparation.tables import quiet
from . import icon_path
from .history.form import HistoryForm, LogSqlExport
from .history.timeline import TimelinePlot
from .shared.base.opening import FileWidget
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.file import FileForm
from .shared.views.tables import FilteredRows
from .shared.views.text import paragraph

HEADER = "Column", "Median", "Empty"
_SHOWN_ROWS = 2_000
_NEXT = "Connect Data to Scorecard, and Today's Cases to its input New Rows."
_NEW_CASES = "If the cases have columns of their own, connect those to decide to New Cases."

#: A table that is connected or was read before, or the work of reading a file.
Source = Opened | Callable[[Progress | None], Opened] | None


@dataclass(frozen=True, eq=False)
class Made:
    log: Opened
    cases: Opened | None
    answer: Answer
    failure: str = ""


def _opened(source: Source, progress: Progress | None) -> Opened | None:
    return source(progress) if callable(source) else source


def make(
    log_source: Source,
    cases_source: Source,
    new: Table | None,
    model: Model | None,
    settings: dict[str, Any],
    progress: Progress,
) -> Made:
    """A failure is part of the result, so that the files need not be read again."""
    read_at = 0.6 if callable(log_source) else 0
    log = _opened(log_source, part(progress, 0, 0.9 * read_at))
    assert log is not None
    cases = _opened(cases_source, part(progress, 0.9 * read_at, read_at))
    given = None if cases is None else cases.table
    answer = Answer(fitting(settings, log.table, given))
    try:
        require_rows(len(log.table))
        with quiet():
            rest = part(progress, read_at, 1)
            if model is None:
                fill_in(answer, log.table, given, new, rest)
            else:
                apply_model(answer, log.table, given if new is None else new, model, rest)
    except ValueError as error:
        return Made(log, cases, answer, str(error))
    return Made(log, cases, answer)


def _described(table: Table) -> list[tuple[str, str, str]]:
    """Return each column's line, by some of the rows."""
    some = table[:: 1 + len(table) // _SHOWN_ROWS]
    lines = []
    for variable in table.domain.attributes:
        cells = some.get_column(variable)
        known = cells[~np.isnan(cells)]
        is_number = len(known) and variable.is_continuous and not variable.is_time
        median = f"{np.median(known):,.2f}".removesuffix(".00") if is_number else ""
        empty = f"{1 - len(known) / len(cells):.0%}" if len(known) < len(cells) else ""
        lines.append((variable.name, median, empty))
    return lines


class OWCaseHistory(FileWidget):
    name = "Case History"
    description = "Turn a log of purchases or visits, or durations, into a table to learn from."
    icon = icon_path("case-history")
    priority = 5
    keywords = "log, transactions, history, churn, aggregate, roll up, duration, survival, horizon"

    class Inputs(RoughWidget.Inputs):
        cases = Input("Cases", Table)
        new_cases = Input("New Cases", Table)
        model = Input("Model", Model)

    class Outputs:
        data = Output("Data", Table, default=True, dynamic=False)
        today = Output("Today's Cases", Table, dynamic=False)

    graph_name = "timeline"
    idle_text = "Open a log, drop one here, or connect a table."

    cases_file: dict[str, Any] = Setting({}, schema_only=True)
    question: dict[str, Any] = Setting({}, schema_only=True)
    sql: dict[str, Any] = Setting({})

    def __init__(self) -> None:
        super().__init__()
        self.cases: Table | None = None
        self.new_cases: Table | None = None
        self.model: Model | None = None
        self.form = HistoryForm(self.question)
        self.add_box("What to predict", self.form)
        self.export = LogSqlExport(self.controlArea, self.sql)
        gui.rubber(self.controlArea)

        self.cases_form = FileForm(self.cases_file, self.workflowEnv().get("basedir"))
        self.cases_form.browse.setText("Open the cases…")
        #: By form, what it has read.
        self._read: dict[FileForm, Opened] = {}
        for form in (self.file_form, self.cases_form):
            form.changed.connect(partial(self._reload, form))
        self.mainArea.layout().insertWidget(1, self.cases_form)
        self.guesses = paragraph(self.mainArea)
        self.timeline = TimelinePlot()
        self.view = FilteredRows(right=(1, 2))
        self.mainArea.layout().addWidget(self.timeline)
        self.mainArea.layout().addWidget(self.view.filter)
        self.mainArea.layout().addWidget(self.view, 1)
        self.next_step = paragraph(self.mainArea, quiet=True)
        self.refresh()

    @Inputs.cases
    @check_sql_input
    def set_cases(self, cases: Table | None) -> None:
        self.cases = cases

    @Inputs.new_cases
    @check_sql_input
    def set_new_cases(self, cases: Table | None) -> None:
        self.new_cases = cases

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    def _reload(self, form: FileForm) -> None:
        self._read.pop(form, None)
        self.commit.now()

    def _source(self, connected: Table | None, form: FileForm) -> Source:
        if connected is not None:
            return Opened(connected)
        return self._read.get(form) or form.reader()

    def clear(self) -> None:
        self.guesses.setText("")
        self.next_step.setText("")
        self.timeline.fill(None)
        self.view.fill()
        self.export.offer_model(None)

    def prepare(self) -> Work | None:
        self.form.model_question = None if self.model is None else question_of_model(self.model)
        takes_file = self.cases is None and self.question["predict"] == COLUMN
        self.file_form.setVisible(self.data is None)
        self.cases_form.setVisible(takes_file)
        log = self._source(self.data, self.file_form)
        if log is None:
            self.form.take(Answer(dict(UNSET)), None, None)
            return None
        has_cases = takes_file or self.cases is not None
        cases = self._source(self.cases, self.cases_form) if has_cases else None
        return partial(make, log, cases, self.new_cases, self.model, dict(self.question))

    def present(self, made: Made) -> None:
        answer = made.answer
        cases = None if made.cases is None else made.cases.table
        notes = []
        for form, opened, connected in (
            (self.file_form, made.log, self.data),
            (self.cases_form, made.cases, self.cases),
        ):
            if opened is not None and connected is None:
                self._read[form] = opened
                form.show_sheets(opened.sheets, opened.sheet)
                notes += opened.notes
        self.form.take(answer, made.log.table, cases)
        self.guesses.setText(" ".join([*notes, *answer.guesses]))
        if made.failure:
            self.on_exception(ValueError(made.failure))
            return
        self.headline.setText(answer.headline)
        self.show_doubts(answer.doubts)
        self.timeline.fill(answer.timeline)
        shown = answer.today if answer.table is None else answer.table
        assert shown is not None
        self.view.fill(HEADER, _described(shown))
        lacks_new_cases = cases is not None and self.new_cases is None
        if self.model is None:
            self.next_step.setText(f"{_NEXT} {_NEW_CASES}" if lacks_new_cases else _NEXT)
        has_sql = bool(from_logs(shown.domain.attributes))
        self.export.parentWidget().setVisible(has_sql)
        if has_sql:
            like = shown if self.model is None else self.model
            # A first widget's cases are in no database, so a second log is summed by its keys.
            is_own = cases is not None and not from_logs(cases.domain.attributes)
            named = cases.name if cases is not None and is_own else None
            self.export.offer_model(partial(log_sql, like, log=made.log.table.name, cases=named))
        self.Outputs.data.send(answer.table)
        self.Outputs.today.send(answer.today)

    def send_report(self) -> None:
        warnings = [str(warning) for warning in self.Warning.active]
        self.report_text(self.headline.text(), self.guesses.text(), *warnings)
        if not self.timeline.isHidden():
            self.report_plot()
        self.report_rows("Columns", HEADER, self.view.rows.rows)
