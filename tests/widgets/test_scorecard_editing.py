"""A committee's work on a scorecard, done with the mouse."""

import numpy as np
import pytest
from AnyQt.QtCore import QDate, QPoint, QPointF, Qt
from AnyQt.QtPrintSupport import QPrintDialog
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QFileDialog, QStyle, QStyleOptionSpinBox
from Orange.data import Domain, Table, TimeVariable
from orangecanvas.scheme.readwrite import PickleFallback, scheme_to_ows_stream

import orangecontrib.roughsets as rs
from tests.scripting.test_scorecard_edits import lines_of, loans
from tools.workflow import wait_until


class Mouse:
    """Clicks in the Scorecard widget of a workflow, and waits for what follows."""

    def __init__(self, workflow):
        self.workflow = workflow
        self.widget = workflow["Scorecard"]
        self.widget.show()
        workflow.settle()

    @property
    def model(self):
        return self.workflow.output("Scorecard", "Model")

    def click(self, control, at=None):
        assert control.isVisible() and control.isEnabled()
        QTest.mouseClick(control, Qt.LeftButton, pos=at or control.rect().center())
        wait_until(lambda: not self.workflow.is_busy())

    def tick(self, box):
        self.click(box, QPoint(8, box.height() // 2))

    def tab(self, place):
        bar = self.widget.tabs.tabBar()
        self.click(bar, bar.tabRect(place).center())

    def row(self, view, row):
        index = view.model().index(row, 0)
        view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).center())

    def line(self, column, place=0):
        rows = [i for i, line in enumerate(self.model.text().lines) if line.column == column]
        self.row(self.widget.card_view.lines, rows[place])

    def choose(self, combo, text):
        self.click(combo)
        view = combo.view()
        index = view.model().index(combo.findText(text, Qt.MatchContains), 0)
        view.scrollTo(index)
        QTest.mouseMove(view.viewport(), view.visualRect(index).center())
        self.click(view.viewport(), view.visualRect(index).center())

    def step_up(self, spin):
        option = QStyleOptionSpinBox()
        spin.initStyleOption(option)
        arrow = spin.style().subControlRect(QStyle.CC_SpinBox, option, QStyle.SC_SpinBoxUp, spin)
        self.click(spin, arrow.center())

    def accept(self, share):
        plot = self.widget.cutoff_view.plot
        box = plot.getViewBox()
        point = box.mapViewToScene(QPointF(share, np.mean(box.viewRange()[1])))
        self.click(plot.viewport(), plot.mapFromScene(point))


def cuts_of(model, name):
    text = model.text()
    return text.card.term_of(text.names.index(name)).ranges[0].cuts.tolist()


def committees_job(mouse, number, speaks_for, look=lambda _step: None):
    """Scale the card, give a number cuts and a direction, and set a cut-off."""
    widget = mouse.widget
    editor = widget.editor
    look("new")
    mouse.tick(widget.scale_form.controls["use"])
    mouse.tick(widget.scale_form.controls["nonnegative"])
    assert mouse.model.card.scale.wanted == rs.Scale(nonnegative=True)
    mouse.click(widget.card_view.edit)
    before = cuts_of(mouse.model, number)
    mouse.line(number, 0)
    mouse.click(editor.split)
    new, *others = cuts_of(mouse.model, number)
    assert others == before
    mouse.line(number, 1)
    mouse.step_up(editor.start)
    mouse.step_up(editor.start)
    assert cuts_of(mouse.model, number) == pytest.approx(
        [new + 2 * editor.start.singleStep(), *before]
    )
    mouse.choose(editor.direction, f"= {speaks_for}")
    assert len(widget.check.costs) == 3  # both steps of the spin box are one edit
    assert widget.learner.directions == {number: speaks_for}
    assert all("on unseen rows" in row[0] for row in widget.card_view.edit_list.rows.rows.rows)
    look("edited")
    mouse.tab(2)
    mouse.accept(0.7)
    scale = mouse.model.card.scale
    assert widget.check.tally.at(scale.cutoff).share == pytest.approx(0.7, abs=0.03)
    assert (mouse.model(widget.data) == scale.target).mean() == pytest.approx(0.7, abs=0.06)
    look("cut-off")
    mouse.tab(0)


def printed(mouse, file, monkeypatch):
    """The system's dialog is the one thing that is not clicked."""
    monkeypatch.setattr(
        QPrintDialog, "exec", lambda self: self.printer().setOutputFileName(str(file)) or 1
    )
    mouse.click(mouse.widget.print_button)
    return file.read_bytes()


def save(workflow, file):
    """As the canvas saves, with nothing that would need a security question when it is opened."""
    workflow.scheme.sync_node_properties()
    node = workflow.node("File")
    node.properties = {key: node.properties[key] for key in ("recent_paths", "__version__")}
    with file.open("wb") as stream:
        scheme_to_ows_stream(workflow.scheme, stream, True, PickleFallback.RESTRICTED)


def whole_job(bench, file, number, speaks_for, folder, monkeypatch, look=lambda _step: None):
    bench.chain(file, "Scorecard")
    mouse = Mouse(bench)
    committees_job(mouse, number, speaks_for, look)
    assert printed(mouse, folder / "card.pdf", monkeypatch).startswith(b"%PDF")
    assert "or more gives the answer" in mouse.widget.page().toPlainText()
    save(bench, folder / "card.ows")
    with type(bench)(folder / "card.ows") as reopened:
        wait_until(lambda: reopened["Scorecard"].check or reopened.messages(3), 60)
        again = reopened.output("Scorecard", "Model")
        assert again.text().table() == mouse.model.text().table()
        assert again.card.scale == mouse.model.card.scale
        assert reopened["Scorecard"].check.costs == mouse.widget.check.costs
    return mouse


def test_a_card_is_scaled_edited_cut_off_printed_and_reopened(bench, tmp_path, monkeypatch):
    loans(n=500).save(str(tmp_path / "loans.tab"))
    mouse = whole_job(bench, tmp_path / "loans.tab", "debt", "yes", tmp_path, monkeypatch)
    widget = mouse.widget
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "c.pmml"), ""))
    mouse.click(widget.pmml_button)
    assert (tmp_path / "c.pmml").read_text("utf-8") == mouse.model.to_pmml()
    widget.create_report_html()
    assert all(part in widget.report_html for part in ("is cut at", "Score bands", "Accepting"))

    answers = mouse.model(widget.data)
    mouse.tick(widget.scale_form.controls["use"])  # the cut-off stays at the same odds
    assert (mouse.model(widget.data) == answers).mean() > 0.98
    mouse.tab(2)
    mouse.click(widget.cutoff_view.reset)
    assert mouse.model.card.scale.cutoff is None


@pytest.mark.parametrize(
    ("name", "number", "speaks_for"),
    [("office/mortgages", "obrat", "0"), ("german-credit", "duration", "bad")],
)
def test_the_same_job_on_credit_tables(
    bench, reference, tmp_path, monkeypatch, name, number, speaks_for
):
    file = reference.folder / "data" / f"{name}.tab.gz"
    whole_job(bench, file, number, speaks_for, tmp_path, monkeypatch)


def test_the_other_edits_and_undoing_them(bench):
    widget = bench.fed(loans(n=900), ("Scorecard", {"card": {"lines": "15"}}))
    mouse = Mouse(bench)
    editor = widget.editor
    plain = mouse.model.text().table()
    assert not (editor.isVisible() or widget.card_view.edit_list.isVisible())
    mouse.click(widget.card_view.edit)

    mouse.line("income")
    mouse.choose(editor.swap, "salary")
    assert {"income", "salary"} & set(mouse.model.used_columns()) == {"salary"}
    mouse.choose(editor.add, "shoe")
    mouse.line("shoe")
    mouse.click(editor.drop)
    assert "shoe" not in mouse.model.used_columns()
    mouse.line("purpose")
    moved = editor.category.currentText()
    mouse.choose(editor.move_to, "of its own")
    assert moved in lines_of(mouse.model, "purpose")
    before = cuts_of(mouse.model, "debt")
    mouse.line("debt", 1)
    mouse.click(editor.merge)
    assert cuts_of(mouse.model, "debt") == before[1:]
    mouse.line("salary")
    mouse.click(editor.lock)
    points = editor.points.value()
    mouse.step_up(editor.points)
    assert next(iter(lines_of(mouse.model, "salary").values())) == points + 1
    assert not widget.scale_form.controls["use"].isEnabled()

    QTest.keyClicks(editor.code, "R1\r")
    bench.settle()
    mouse.line("debt")
    QTest.keyClicks(editor.code, "R1\r")
    assert "its own" in editor.hint.text() and mouse.model.reason_codes == {"salary": ("R1", "")}

    domain = loans().domain
    bench.feed(loans(1, 300).transform(Domain(domain.attributes[:2], domain.class_var)))
    assert next(iter(lines_of(mouse.model, "salary").values())) == points + 1
    assert "'debt' do not apply" in str(widget.card_view.edit_list.rows.rows.rows)
    bench.feed(loans(n=900))

    undo = widget.card_view.edit_list.undo
    mouse.row(widget.card_view.edit_list.rows, 2)
    mouse.click(undo)
    assert cuts_of(mouse.model, "debt") == before
    while widget.edits:
        mouse.click(undo)
    assert mouse.model.text().table() == plain


def test_an_edit_that_fails_can_be_undone(bench):
    edits = [{"cuts": {"sex": (1.0,)}}]
    widget = bench.fed(Table("titanic"), ("Scorecard", {"edits": edits}))
    assert "holds categories" in bench.messages(3)["Scorecard"]
    Mouse(bench).click(widget.card_view.edit_list.undo)
    assert not bench.messages(3) and bench.output("Scorecard", "Model")


def test_a_dates_cut_is_moved_by_its_calendar(bench):
    days = np.arange(200.0)[:, None] + 18_262
    domain = Domain([TimeVariable("opened", have_date=1)], loans().domain.class_var)
    table = Table.from_numpy(domain, 86_400 * days, 1.0 * (np.arange(200) >= 120))
    widget = bench.fed(table, "Scorecard")
    mouse = Mouse(bench)
    mouse.click(widget.card_view.edit)
    mouse.line("opened", 1)
    assert f"before {widget.editor.start_date.text()}" in lines_of(mouse.model, "opened")
    widget.editor.start_date.setDate(QDate(2020, 2, 1))
    bench.settle()
    assert "before 2020-02-01" in lines_of(mouse.model, "opened")
