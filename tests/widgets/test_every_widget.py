"""What holds for all widgets alike."""

import subprocess
import sys
from html import escape
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QImage
from AnyQt.QtWidgets import QLabel
from Orange.classification import NaiveBayesLearner
from Orange.data import DiscreteVariable, Domain, Table
from orangecanvas.scheme import Scheme
from orangewidget.io import PngFormat, SvgFormat
from orangewidget.utils import filedialogs

from tests.tables import make, refused
from tools.workflow import description, registry

HISTORY = "Case History"
#: Those that take a decision table. test_history.py asks the same of the one that takes a log.
NAMES = [
    "Decision Table",
    "Neighborhood Granulation",
    "Rough Reducer",
    "Three-Way Accelerator",
    "Reduct Ensemble",
    "Scorecard",
    "Reduct Budget",
    "Reduct Explorer",
    "Neighborhood Classifier",
    "Rough Rules",
    "Reduct Check",
    "Three-Way Decisions",
]
#: By the words with which the others refuse a table, the widgets that take it.
TAKERS = {
    "is numeric": set(NAMES) - {"Reduct Explorer", "Rough Rules"},
    "several targets": {*NAMES[1:4], "Reduct Budget"},
}
WITHOUT_PICTURE = {"Decision Table", "Neighborhood Classifier", "Rough Rules"}
#: Settings that only make a widget quicker.
QUICK = {
    "Reduct Ensemble": {"ensemble": {"n_members": 5}},
    "Reduct Check": {"testing": {"folds": 2}},
}
each_widget = pytest.mark.parametrize("name", NAMES)


def few_flowers():
    return Table("iris")[::4]


def start(bench, name, table):
    widget = bench.fed(table, (name, QUICK.get(name, {})))
    if name == "Three-Way Decisions":
        widget.set_model(NaiveBayesLearner()(table))
        bench.feed(table)
    assert not bench.messages(3)
    return widget


def results(bench, name):
    """The outputs that hold something, but for those that need no data."""
    tools = {"Learner", "Preprocessor", "Scorer"}
    outputs = {output.name for output in description(name).outputs} - tools
    return {output for output in outputs if bench.output(name, output) is not None}


def test_the_canvas_finds_the_widgets_and_their_icons():
    found = registry().widgets("Rough Sets")
    assert [widget.name for widget in found] == [HISTORY, *NAMES]
    icons = {part.icon for part in (*found, registry().category("Rough Sets"))}
    assert len(icons) == len(found) + 1
    assert all(Path(icon).is_file() for icon in icons)


def test_opening_the_widgets_does_not_load_numba():
    script = f"""
import sys, tools.headless
from tools.workflow import Workflow
with Workflow() as workflow:
    for name in {[HISTORY, *NAMES]}:
        workflow.add(name)
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])


@pytest.mark.parametrize("name", [HISTORY, *NAMES])
def test_a_newly_placed_widget_takes_no_method_from_an_earlier_one(bench, name):
    settings = bench.add(name).settingsHandler.provider.settings
    remembered = {key for key, one in settings.items() if one.packable and not one.schema_only}
    of_orange = {"controlAreaVisible", "savedWidgetGeometry"}
    assert remembered - of_orange <= {"auto_apply", "sql", "limits"}


@each_widget
def test_without_data_nothing_is_left_and_the_report_works(bench, name):
    widget = start(bench, name, Table("heart_disease")[::3])
    assert results(bench, name)
    widget.create_report_html()
    for warning in "\n".join(map(str, widget.Warning.active)).splitlines():
        assert escape(warning) in widget.report_html
        assert name == "Decision Table" or warning in widget.doubts.label.text()
    bench.feed(None)
    assert not results(bench, name)
    assert not bench.messages(2) | bench.messages(3)
    assert widget.doubts.isHidden()
    widget.create_report_html()
    assert "connect a table" in widget.report_html.lower()


@pytest.mark.parametrize("name", NAMES[1:-1])
def test_a_bad_table_gets_a_message_and_leaves_nothing_stale(bench, name):
    start(bench, name, few_flowers())
    housing = Table("housing")[::12]
    attributes = housing.domain.attributes
    several = housing.transform(Domain(attributes[:4], attributes[4:6]))
    for cause, table in (refused() | {"is numeric": housing, "several targets": several}).items():
        bench.feed(table)
        if name in TAKERS.get(cause, ()):
            assert results(bench, name) and not bench.messages(3)
            continue
        assert cause in bench.messages(3)[name]
        assert not results(bench, name)
    bench.feed(few_flowers())
    assert results(bench, name)
    assert not bench.messages(3)


@each_widget
def test_odd_tables_just_work(bench, name):
    values = np.c_[np.arange(12) % 3 / 2, np.ones(12), np.full(12, np.nan), np.arange(12) % 2]
    table = make(values, [0, 1, 1] * 3 + [0, np.nan, 3], weights=np.arange(12.0))
    widget = start(bench, name, table)
    for odd in (table.to_sparse(), make([[0], [1]], [0, 1]), make([[0], [0]], [0, 1])):
        if name == "Three-Way Decisions":
            widget.set_model(NaiveBayesLearner()(odd))
        bench.feed(odd)
        if name == "Reduct Check" and len(odd) == 2:
            assert "Too few rows to hold some out" in bench.messages(3)[name]
            continue
        assert not bench.messages(3)
        assert results(bench, name)


@each_widget
def test_users_names_stay_text(bench, name):
    iris = few_flowers()
    attributes = [v.copy(name=f"<b>x{i}") for i, v in enumerate(iris.domain.attributes)]
    decision = DiscreteVariable("<b>x", ["<b>x 甲", "<b>x 乙", "<b>x & y"])
    widget = start(bench, name, Table.from_numpy(Domain(attributes, decision), iris.X, iris.Y))
    widget.create_report_html()
    assert "<b>x" not in widget.report_html
    assert "decision &#x27;&lt;b&gt;x" in widget.report_html.replace("decision is", "decision")
    assert "38 rows" in widget.report_html
    for label in widget.findChildren(QLabel):
        assert "<b>x" not in label.text() or label.textFormat() == Qt.PlainText


@pytest.mark.parametrize("name", [name for name in NAMES if name not in WITHOUT_PICTURE])
def test_the_picture_can_be_saved(bench, name, tmp_path, monkeypatch):
    widget = start(bench, name, few_flowers())
    widget.show()
    bench.settle()
    for writer in (PngFormat, SvgFormat):
        file = tmp_path / f"picture{writer.EXTENSIONS[0]}"
        chosen = str(file), writer, ""
        monkeypatch.setattr(filedialogs, "open_filename_dialog_save", lambda *_, c=chosen, **__: c)
        widget.save_graph()
    assert (tmp_path / "picture.svg").stat().st_size > 2000
    image = QImage(str(tmp_path / "picture.png"))  # its bytes differ between versions of Qt
    pixels = product(range(0, image.width(), 2), range(0, image.height(), 2))
    assert min(image.width(), image.height()) > 50 and len({image.pixel(*p) for p in pixels}) > 10


@pytest.mark.parametrize(
    ("source", "sink", "link"),
    [
        ("File", "Rough Reducer", ("Data", "Data")),
        ("Decision Table", "Neighborhood Granulation", ("Data", "Data")),
        ("File", HISTORY, ("Data", "Data")),
        (HISTORY, "Scorecard", ("Data", "Data")),
        (HISTORY, "Rough Reducer", ("Data", "Data")),
        ("File", "Reduct Budget", ("Data", "Data")),
        ("File + Reduct Budget", "Test and Score", ("Learner", "Learner")),
        ("Decision Table", "Test and Score", ("Data", "Data")),
        ("Neighborhood Granulation", "Rough Reducer", ("Data", "Data")),
        ("Rough Reducer", "Test and Score", None),
        ("File + Rough Reducer", "Test and Score", ("Learner", "Learner")),
        ("File + Three-Way Accelerator", "Test and Score", ("Learner", "Learner")),
        ("Reduct Ensemble", "Test and Score", ("Learner", "Learner")),
        ("Reduct Ensemble", "Predictions", ("Model", "Predictors")),
        ("Rough Rules", "CN2 Rule Viewer", ("Model", "Classifier")),
        ("Tree", "Rough Reducer", ("Learner", "Learner")),
        ("Decision Table", "Scorecard", ("Data", "Data")),
        ("File + Decision Table", "Scorecard", ("Data", "New Rows")),
        ("Scorecard", "Data Table", ("Reasons", "Data")),
        ("File + Scorecard", "Three-Way Decisions", ("Learner", "Learner")),
        ("Decision Table", "Reduct Check", ("Data", "Data")),
        ("File + Scorecard", "Reduct Check", ("Learner", "Learner")),
        ("Rough Reducer", "Three-Way Accelerator", None),
        ("Three-Way Accelerator", "Reduct Ensemble", None),
    ],
)
def test_a_drag_makes_the_right_link_or_opens_the_chooser(source, sink, link):
    scheme = Scheme()
    nodes = [scheme.new_node(description(name)) for name in (*source.split(" + "), sink)]
    if len(nodes) == 3:
        file = nodes.pop(0)
        scheme.new_link(file, file.output_channel("Data"), nodes[1], nodes[1].input_channel("Data"))
    proposed = scheme.propose_links(*nodes)
    best = [(a.name, b.name) for a, b, weight in proposed if weight == proposed[0][2]]
    assert best == [link] if link else len(best) > 1
