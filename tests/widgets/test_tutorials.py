"""Each example workflow runs, and shows what its notes say."""

import re
from contextlib import contextmanager

import pytest
from Orange.data import Table
from Orange.evaluation import AUC, CA, R2

from tools import first_run
from tools.make_tutorials import FOLDER, LESSONS
from tools.workflow import Workflow


@contextmanager
def lesson(name):
    (file,) = FOLDER.glob(f"roughsets-*-{name}.ows")
    with Workflow(file) as workflow:
        assert workflow.scheme.annotations
        yield workflow
        assert not workflow.messages(3)


def scores(workflow, score=CA, title="Test and Score"):
    results = workflow.output(title, "Evaluation Results")
    return dict(zip(results.learner_names, score(results), strict=True))


def test_the_canvas_lists_them_all():
    from Orange.canvas.config import Config
    from orangecanvas.application.examples import workflows

    ours = [example for example in workflows(Config()) if "roughsets" in example.resource]
    assert len(ours) == len(LESSONS) == 10


@pytest.mark.checked
def test_predicting_and_the_first_run_without_a_screen(capsys):
    assert not first_run.has_screen()
    first_run.print_results()
    printed = capsys.readouterr().out
    assert re.search(r"keep +thal", printed) and re.search(r"drop +fasting blood", printed)
    full, reduced = map(float, re.findall(r"  AUC (\S+)", printed))
    assert reduced > full - 0.04 > 0.8


def test_number():
    with lesson("number") as workflow:
        assert {"RM", "LSTAT"} <= set(workflow["Rough Reducer"].result.reduct.names)
        full, reduced = scores(workflow, R2).values()
        assert reduced > full - 0.04 > 0.75
        workflow["File"].Outputs.data.send(Table("iris"))  # classes in place of a number
        workflow.settle()
        assert min(scores(workflow).values()) > 0.9


def test_whole_chain():
    with lesson("whole-chain") as workflow:
        accuracy = scores(workflow)
        assert accuracy["Reduct Ensemble"] > accuracy["Tree"] + 0.02
        assert len(workflow.output("Reduct Ensemble", "Model").reducts) == 50


@pytest.mark.checked
def test_evaluation():
    with lesson("evaluation") as workflow:
        (wrong,), (right,) = (scores(workflow, AUC, title).values() for title in ("Wrong", "Right"))
        assert wrong > 0.6 and right == pytest.approx(0.5, abs=0.08)
        assert "no better than guessing" in workflow["Rough Reducer"].searching.check.verdict


def test_boundary():
    with lesson("boundary") as workflow:
        assert workflow["Scatter Plot"].attr_color.name == "Region"
        rows = workflow.output("Neighborhood Granulation", "Selected Data")
        assert {str(row.get_class()) for row in rows} == {"Iris-versicolor", "Iris-virginica"}
        assert {str(row["Region"]) for row in rows} == {"boundary"}


def test_core_and_rules():
    with lesson("core-and-rules") as workflow:
        explored = workflow["Reduct Explorer"].result
        assert (len(explored.found.reducts), explored.core) == (33, ("aquatic", "legs"))
        rules = workflow.output("Rough Rules", "Rules")
        assert workflow["CN2 Rule Viewer"].model.rowCount() == len(rules) >= 7


def test_cases_for_a_human():
    with lesson("cases-for-a-human") as workflow:
        bill = workflow["Three-Way Decisions"].result[1].bill
        assert bill.three_way < min(bill.usual, *bill.trivial)
        assert len(workflow.output("Three-Way Decisions", "Data")) == 90
        assert 10 < len(workflow.output("Three-Way Decisions", "Deferred")) < 45


def test_wide_data():
    with lesson("wide-data") as workflow:
        assert len(workflow["Three-Way Accelerator"].result.reduct.names) <= 6
        assert len(workflow.output("Reduct Ensemble", "Attribute Votes")) > 20
        assert min(scores(workflow).values()) > 0.9


def test_order():
    with lesson("order") as workflow:
        assert len(workflow.output("Decision Table", "Conflicts")) > 2
        rules = workflow.output("Rough Rules", "Rules").metas[:, 0]
        assert len(rules) < 15 and "RM is at least" in rules[0]
        accuracy = scores(workflow)
        assert accuracy["Rough Rules"] > accuracy["Tree"] - 0.05


@pytest.mark.checked
def test_budget():
    with lesson("budget") as workflow:
        widget = workflow["Reduct Budget"]
        assert "of 323.97" in widget.headline.text() and widget.result[0].price <= 150
        assert widget.returns.score(3) > 0.78 and not workflow.messages(2)
        full, cheap = scores(workflow, AUC).values()
        assert full - 0.07 < cheap < full
