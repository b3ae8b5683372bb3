"""The life cycle of every widget: clear, work in the background, show and send."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

from AnyQt.QtCore import QSize, QTimer
from AnyQt.QtWidgets import QCheckBox
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import ContextHandler, ContextSetting, Setting
from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, OWWidget

from ....orange.learners.base import RoughLearner
from ....orange.reducers.base import Reducer
from ....reporting.markup import as_html
from ....reporting.sections import ReportSection, about, facts_section
from ....storage import recipe
from ....storage.recipe import Recipe
from ..forms.form import fit_controls
from ..views.offer import Offer
from ..views.style import scaled
from ..views.text import cautions, paragraph
from .leak_question import ASIDE, LeakQuestion
from .mending import Mending
from .tasks import SideTask, Work, begin, explain

WAITING = "The settings have changed. Until you click Apply, the outputs stay as they were."


class RoughWidget(OWWidget, ConcurrentWidgetMixin, openclass=True):
    """A subclass fills in `prepare`, `clear` and `present`, and composes the rest.

    Settings that change an answer are `schema_only`. Orange would otherwise give the last ones, or
    an older release's, to every newly placed widget.
    """

    settings_version = 1
    idle_text = "Connect a table."
    #: Whether a change is worked out and shown even while the outputs wait for Apply.
    previews = False
    #: Whether a table may have several decisions. With none, its columns may then serve as such.
    takes_several_decisions = False

    auto_apply: bool = Setting(True)
    mended: list[str] = Setting([], schema_only=True)
    leak_answers: dict[str, str] = Setting({}, schema_only=True)
    #: What a migration changed in an older workflow. It is shown once.
    migrated: str = Setting("", schema_only=True)

    class Inputs:
        data = Input("Data", Table, default=True)

    class Error(OWWidget.Error):
        failed = Msg("{}")

    class Information(OWWidget.Information):
        reduced = Msg(
            "This table is reduced already. To search the whole table, connect the Data output of "
            "the widget upstream, not its Reduced Data."
        )
        waiting = Msg(WAITING)
        migrated = Msg("{}")

    class Warning(OWWidget.Warning):
        recipe = Msg("{}")
        fallback = Msg("{}")
        doubts = Msg("{}")
        leak = Msg("{}")

    def __init__(self) -> None:
        OWWidget.__init__(self)
        ConcurrentWidgetMixin.__init__(self)
        self.Information.migrated(self.migrated, shown=bool(self.migrated))
        self.migrated = ""
        self.data: Table | None = None
        self.upstream = Recipe()
        self.result: Any = None
        self._given: Table | None = None  #: `data` before the answers about leaks
        area = self.mainArea
        self.leaks = LeakQuestion(area, self.leak_answers, self._show_leak, self._use_answers)
        self.headline = paragraph(area, bold=True)
        self.doubts = Offer(area)  #: the warnings in full, since the status bar cuts them off
        self._remedy: tuple[str, Callable[[], object] | None] = "", None
        self.messageActivated.connect(self.spell_out_warnings)
        self.messageDeactivated.connect(self.spell_out_warnings)
        self.mending = Mending(area, self.mended, self._use_mended, self.takes_several_decisions)
        self.offer = self.mending.offer  #: emptied when work starts, and when it ends
        self.unused = Offer(area, quiet=True)  #: for what is set, but cannot be obeyed here
        self.side_tasks: list[SideTask] = [self.mending.task, self.leaks.task]
        self._is_due = True  #: whether there is a new table, which never waits for Apply
        self._holds_outputs = False
        self._patience = QTimer(self, singleShot=True, interval=3000, timeout=self._explain_wait)
        for output in vars(self.Outputs).values():
            output.send = partial(self._send, output.send)
        self.apply_box = gui.auto_apply(self.buttonsArea, self)
        area.layout().setSpacing(6)
        # Left to itself, Qt opens a window at two thirds of the screen, too small on a laptop.
        self.resize(self.sizeHint().boundedTo(self.screen().availableSize() * 0.92))

    def sizeHint(self) -> QSize:
        return QSize(scaled(1100), scaled(650))

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.mending.reset(data)
        self._use(data)

    def _use_mended(self, data: Table | None) -> None:
        self._use(data)
        self.refresh()

    def _use_answers(self) -> None:
        self._use_mended(self._given)

    def _show_leak(self) -> None:
        self.Warning.leak(self.leaks.text, shown=bool(self.leaks.text))

    def _use(self, data: Table | None) -> None:
        self._given = data
        data = self.leaks.applied_to(data)
        self._is_due = True
        if isinstance(self.settingsHandler, ContextHandler):
            self.closeContext()
        self.data = data
        self.upstream, problem = recipe.read(data)
        self.Warning.recipe(problem, shown=bool(problem))
        self.take_data()

    def handleNewSignals(self) -> None:
        self.commit.now()

    def refresh(self) -> None:
        """Follow a change. One of a setting may have to wait for Apply; a new table never does."""
        if self.auto_apply or self._is_due:
            self.commit.now()
            return
        if self.task is not None:  # the outputs are those from before it began
            self.send_nothing()
        self.commit.deferred()
        self._restart(hold=True)

    @gui.deferred
    def commit(self) -> None:
        self._restart(hold=False)

    def _send(self, send: Callable[..., None], *value: Any) -> None:
        aside = self.leaks.with_answer(ASIDE)
        if aside and isinstance(value[0], RoughLearner | Reducer):  # they get tables elsewhere
            value[0].set_aside = aside
        if not self._holds_outputs:
            send(*value)

    def _restart(self, hold: bool) -> None:
        """Drop the result and start anew. Until the new one is sent, the outputs are invalid."""
        self._is_due = False
        self._holds_outputs = hold
        self.Information.waiting(shown=hold)
        for task in self.side_tasks:
            task.cancel()
        self.offer.fill()
        self.unused.fill()
        self.result = None
        self.Error.failed.clear()
        self.Warning.fallback.clear()
        self.leaks.withdraw()
        self.show_doubts([])
        self.clear()
        try:
            work = self.prepare()
        except ValueError as error:
            self.on_exception(error)
            work = None
        if work is not None and (self.previews or not hold):
            self.headline.setText("Working…")
            self._patience.start()
            begin(self, work)
            return
        if not self.Error.failed.is_shown():
            self.headline.setText(WAITING if hold else self.idle_text)
            self.send_nothing()
        self.cancel()

    def _explain_wait(self) -> None:
        if self.task is not None:
            self.headline.setText(
                "Working… The first search after installing takes up to a minute longer."
            )

    def on_done(self, delivered: list[Any]) -> None:
        (self.result,) = delivered
        self.offer.fill()
        self.present(self.result)

    def on_exception(self, ex: Exception) -> None:
        self.offer.fill()
        self.Error.failed(explain(ex))
        self.headline.setText(explain(ex))
        self.send_nothing()
        self.mending.consider(ex, self.data)

    def onDeleteWidget(self) -> None:
        # `shutdown` would hold the window until a connected learner's fit ends. The threads end
        # by themselves once the widget is gone.
        for task in self.side_tasks:
            task.cancel()
        self.cancel()
        super().onDeleteWidget()

    def take_data(self) -> None:
        """Adapt the controls to a new table."""

    def prepare(self) -> Work | None:
        """Return the work to do, or None if an input is missing."""
        raise NotImplementedError

    def clear(self) -> None:
        """Empty the main area."""

    def present(self, result: Any) -> None:
        """Show the result and send the outputs."""
        raise NotImplementedError

    def send_nothing(self) -> None:
        """Empty the outputs that depend on a result. Learners and preprocessors do not."""
        for output in vars(self.Outputs).values():
            if output.name not in ("Learner", "Preprocessor", "Scorer"):
                output.send(None)

    def add_box(self, title: str, form: Any) -> Any:
        """Put a form into the control area. Its changes refresh the widget."""
        box = gui.vBox(self.controlArea, title)
        fit_controls(box)
        box.layout().addWidget(form)
        form.display()
        form.changed.connect(self.refresh)
        return box

    def switch(self, setting: str, label: str = "Use my own settings instead") -> QCheckBox:
        """Return the check box by which an `Inheritable` form is used despite a recipe."""
        return gui.checkBox(None, self, setting, label, callback=self.refresh)

    def forget_choices(self) -> None:
        """Give the settings that are saved for each table their defaults."""
        for name, setting in self.settingsHandler.provider.settings.items():
            if isinstance(setting, ContextSetting):
                setattr(self, name, deepcopy(setting.default))

    def recall_choices(self) -> None:
        """Take the choices that were saved for this table, or for a similar one."""
        self.forget_choices()
        if self.data is not None:
            self.openContext(self.data.domain)

    def attribute_names(self) -> list[str]:
        return [] if self.data is None else [v.name for v in self.data.domain.attributes]

    def show_doubts(
        self, sentences: Sequence[str], click: str = "", act: Callable[[], object] | None = None
    ) -> None:
        """`click` names a button beside them, and `act` is what it does."""
        self._remedy = click, act
        self.Warning.doubts("\n".join(sentences), shown=bool(sentences))

    def spell_out_warnings(self) -> None:
        lines = [line for warning in self.Warning.active for line in str(warning).splitlines()]
        lines = [line for line in lines if line != self.leaks.text]  # it stands above the answer
        self.doubts.fill(cautions(lines), *self._remedy)

    def report_sections(self, *sections: ReportSection) -> None:
        """Add to Orange's report. It takes HTML, so all of users' text goes through here."""
        self.report_raw("", as_html(sections))

    def report_answer(self, *texts: str) -> None:
        """Open a report with the answer, the table that it is about, and every warning."""
        table = "" if self.result is None or self.data is None else about(self.data)
        cautioned = [line for shown in self.Warning.active for line in str(shown).splitlines()]
        self.report_sections(
            ReportSection(lines=[self.headline.text()], role="answer"),
            ReportSection(lines=[table, *texts]),
            ReportSection(lines=list(dict.fromkeys(cautioned)), role="caution"),
        )

    def report_facts(self, title: str, facts: Iterable[tuple[str, Any]]) -> None:
        self.report_sections(facts_section(title, facts))

    def report_text(self, *texts: str) -> None:
        self.report_sections(ReportSection(lines=texts))

    def report_rows(self, title: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        self.report_sections(ReportSection(title, header=header, rows=rows))
