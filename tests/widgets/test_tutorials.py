"""Each example workflow runs, and shows what its notes say."""

from contextlib import contextmanager

import pytest
from Orange.evaluation import AUC, CA

from tools import first_run
from tools.make_tutorials import FOLDER, LESSONS
from tools.workflow import Workflow


@contextmanager
def lesson(number):
    (file,) = FOLDER.glob(f"roughsets-{number}-*.ows")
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
    assert len(ours) == len(LESSONS) == 9


def test_first_reduct():
    with lesson(1) as workflow:
        reducer = workflow["Rough Reducer"]
        exact, before = reducer.result.reduct, reducer.searching.check.reduct.accuracy
        assert len(workflow.output("Rough Reducer", "Reduced Data").domain.attributes) == 10
        full, reduced = scores(workflow).values()
        assert full - 0.05 < reduced < full
        reducer.reducer_form.set(tune=True)
        workflow.settle()
        assert len(reducer.result.reduct.names) < len(exact.names)
        assert reducer.searching.check.reduct.accuracy > before


def test_without_a_screen_the_first_run_prints_the_reduct_and_the_scores(capsys):
    assert not first_run.has_screen()
    first_run.print_results()
    printed = capsys.readouterr().out
    assert "10 of 13 attributes" in printed and "thal" in printed
    assert printed.count("AUC") == 2


def test_whole_chain():
    with lesson(2) as workflow:
        accuracy = scores(workflow)
        assert accuracy["Reduct Ensemble"] > accuracy["Tree"] + 0.02
        assert len(workflow.output("Reduct Ensemble", "Model").reducts) == 100


def test_measures():
    with lesson(3) as workflow:
        names = "Dependency", "Entropy", "Discernibility"
        reducts = {frozenset(workflow[name].result.reduct.names) for name in names}
        assert len(reducts) > 1 and set(map(len, reducts)) == {4}
        accuracy = scores(workflow)
        assert set(accuracy) == {f"entropy tree on a reduct ({name})" for name in names}
        assert min(accuracy.values()) > 0.7


def test_evaluation():
    with lesson(4) as workflow:
        (wrong,), (right,) = (scores(workflow, AUC, title).values() for title in ("Wrong", "Right"))
        assert wrong > 0.6 and right == pytest.approx(0.5, abs=0.08)
        assert "no better than guessing" in workflow["Rough Reducer"].searching.check.verdict


def test_boundary():
    with lesson(5) as workflow:
        assert workflow["Scatter Plot"].attr_color.name == "Region"
        rows = workflow.output("Neighborhood Granulation", "Selected Data")
        assert {str(row.get_class()) for row in rows} == {"Iris-versicolor", "Iris-virginica"}
        assert {str(row["Region"]) for row in rows} == {"boundary"}


def test_core_and_rules():
    with lesson(6) as workflow:
        explored = workflow["Reduct Explorer"].result
        assert (len(explored.found.reducts), explored.core) == (33, ("aquatic", "legs"))
        rules = workflow.output("Rough Rules", "Rules")
        assert workflow["CN2 Rule Viewer"].model.rowCount() == len(rules) >= 7


def test_cases_for_a_human():
    with lesson(7) as workflow:
        bill = workflow["Three-Way Decisions"].result[1].bill
        assert bill.three_way < min(bill.usual, *bill.trivial)
        assert len(workflow.output("Three-Way Decisions", "Data")) == 90
        assert 10 < len(workflow.output("Three-Way Decisions", "Deferred")) < 45


def test_wide_data():
    with lesson(8) as workflow:
        assert len(workflow["Three-Way Accelerator"].result.reduct.names) <= 6
        assert len(workflow.output("Reduct Ensemble", "Attribute Votes")) > 20
        assert min(scores(workflow).values()) > 0.9


def test_order():
    with lesson(9) as workflow:
        assert len(workflow.output("Decision Table", "Conflicts")) > 2
        rules = workflow.output("Rough Rules", "Rules").metas[:, 0]
        assert len(rules) < 15 and "RM is at least" in rules[0]
        accuracy = scores(workflow)
        assert accuracy["Rough Rules"] > accuracy["Tree"] - 0.05
