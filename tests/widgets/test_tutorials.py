"""Each example workflow runs, and shows what its notes say."""

import re
from contextlib import contextmanager

import numpy as np
from Orange.evaluation import AUC
from orangecanvas.scheme import Scheme
from orangecanvas.scheme.readwrite import PickleFallback
from orangecanvas.utils import name_lookup

from tools import first_run
from tools.make_tutorials import FOLDER, LESSONS
from tools.workflow import registry

from .conftest import Bench


@contextmanager
def lesson(name):
    (file,) = FOLDER.glob(f"roughsets-*-{name}.ows")
    with Bench(file) as workflow:
        assert workflow.scheme.annotations
        yield workflow
        assert not workflow.messages(3)


def test_the_canvas_lists_them_all_and_the_docs_lead_to_each():
    from Orange.canvas.config import Config
    from orangecanvas.application.examples import workflows

    ours = [example for example in workflows(Config()) if "roughsets" in example.resource]
    assert len(ours) == len(LESSONS) == 12
    questions = (FOLDER.parent / "docs" / "questions.md").read_text("utf-8")
    for build in LESSONS:
        assert build.__doc__.splitlines()[0] in questions


def test_none_was_saved_by_an_earlier_release():
    """A migration keeps that release's methods, which an example should not show."""
    for file in FOLDER.glob("*.ows"):
        scheme = Scheme()
        with file.open("rb") as stream:
            scheme.load_from(stream, registry=registry(), pickle_fallback=PickleFallback.RESTRICTED)
        for node in scheme.nodes:
            if node.description.category == "Rough Sets":
                version = name_lookup(node.description.qualified_name).settings_version
                assert node.properties["__version__"] == version, "run make tutorials"


def test_predicting_and_the_first_run_without_a_screen(capsys):
    assert not first_run.has_screen()
    first_run.print_results()
    printed = capsys.readouterr().out
    kept = set(re.findall(r"^  keep +(.+?)  ", printed, re.M))
    assert {"debt ratio", "late payments", "years in job", "purpose"} <= kept and len(kept) <= 6
    assert "The reduct holds on unseen rows" in printed


def test_scorecard():
    with lesson("scorecard") as workflow:
        assert len(workflow.output("Scorecard", "Reasons")) == 60 and not workflow.messages(2)
        cases = workflow["Scorecard"].cases
        cases.rows.selectRow([line[2] for line in cases.listed.lines].index("bad"))
        workflow.settle()
        assert cases.account.advice.endswith("the model predicts good.")
        assert "late payments" not in cases.account.advice
        workflow["Scorecard"].create_report_html()
        assert cases.account.advice in workflow["Scorecard"].report_html


def test_cases_for_a_human():
    with lesson("cases-for-a-human") as workflow:
        assert "at most 8% “bad”" in workflow["Three-Way Decisions"].headline.text()
        assert len(workflow.output("Three-Way Decisions", "Data")) == 60
        assert 5 < len(workflow.output("Three-Way Decisions", "Deferred")) < 30


def test_budget():
    with lesson("budget") as workflow:
        model = workflow.output("Reduct Budget", "Model")
        assert "323.97" in workflow["Reduct Budget"].prices_form.summary.text()
        assert model.stages[0].price < 10 and len(model.stages) > 1 and not workflow.messages(2)


def test_questionnaire():
    with lesson("questionnaire") as workflow:
        found = workflow["Rough Reducer"].result.reduct
        assert len(found.names) == 8 and len(found.losses) == 4
        assert max(found.losses.values()) < 0.2 and not workflow.messages(2)


def test_changes():
    with lesson("changes") as workflow:
        found = workflow["Reduct Check"].audit
        assert (set(found.changed), found.shifted) == ({"humidity", "pressure"}, ("belt speed",))


def test_audit():
    with lesson("audit") as workflow:
        flattered = AUC(workflow.output("Reduct Check", "Evaluation Results"))
        assert "When is 'reminders' recorded?" in workflow.messages(2)["Reduct Check"]
        workflow["Rough Reducer"].leaks.question.button.click()
        workflow.settle()
        assert np.all(AUC(workflow.output("Reduct Check", "Evaluation Results")) < flattered - 0.1)
        found = workflow["Reduct Check"].audit
        assert found.proxies == {"sex": ("part time",)} and not found.leaks


def test_textbook():
    with lesson("textbook") as workflow:
        assert "{p1, p3, p6}" in workflow["Neighborhood Granulation"].textbook.page.toPlainText()
        explored = workflow["Reduct Explorer"].result
        assert (len(explored.found.reducts), explored.core) == (2, ("Temperature",))
        assert workflow.output("Rough Rules", "Rules").get_column("Confidence").min() < 1


def test_order():
    with lesson("order") as workflow:
        assert len(workflow.output("Decision Table", "Conflicts")) > 2
        rules = workflow.output("Rough Rules", "Rules").metas[:, 0]
        assert len(rules) < 15 and any("RM is at most" in rule for rule in rules)


def test_whole_chain():
    with lesson("whole-chain") as workflow:
        assert {"RM", "LSTAT"} <= set(workflow["Three-Way Accelerator"].result.reduct.names)
        r2 = re.search(r"R² is (0.\d+)", workflow["Reduct Ensemble"].headline.text())
        assert float(r2[1]) > 0.8


def test_log():
    with lesson("log") as workflow:
        listed = workflow.output("Scorecard", "Reasons")
        assert len(listed) == 1200 and not workflow.messages(2)
        assert 0.2 < listed.get_column("Answer").mean() < 0.7
        assert any("days since the last purchase" in text for text in listed.get_column("Reason 1"))


def test_dates_and_text():
    with lesson("dates-and-text") as workflow:
        assert "message" in workflow["Rough Reducer"].result.reduct.names
        assert "refund" in str(workflow.output("Scorecard", "Points").metas)
