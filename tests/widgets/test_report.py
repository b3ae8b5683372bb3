"""One result of a selection, and one report of it in every form."""

import json
from xml.dom.minidom import parseString

import pytest
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.reporting import selection
from orangecontrib.roughsets.reporting.chart import svg
from orangecontrib.roughsets.reporting.markup import as_page
from orangecontrib.roughsets.reporting.sections import Chart, ReportSection
from orangecontrib.roughsets.reporting.text import as_text
from orangecontrib.roughsets.results.selection import Curve


@pytest.mark.parametrize(
    "reducer", [rs.RoughReducer(max_attributes=2), rs.PredictiveReducer(size=2)]
)
def test_both_searches_give_the_same_kind_of_result(reducer):
    iris = Table("iris")
    found = reducer.find(iris)
    assert sorted(found.order) == sorted(variable.name for variable in iris.domain.attributes)
    assert found.order[:2] == found.names
    assert [found.verdicts[name] == "keep" for name in found.order] == [True, True, False, False]
    assert len(found.rounds) == len(found.round_rows) > 0
    assert json.loads(json.dumps(found.facts()))["names"] == list(found.names)
    text = as_text(selection.report_of(selection.Findings(found, iris, reducer)))
    assert found.summary in text
    assert all(reason in text for reason in found.reasons.values())


def test_a_new_section_reaches_every_form(bench, monkeypatch):
    def longest_name(findings):
        name = max(findings.found.names, key=len)
        yield ReportSection("Names", [f"The longest kept name has {len(name)} letters."])

    monkeypatch.setattr(selection, "SECTIONS", [*selection.SECTIONS, longest_name])

    widget = bench.chain("iris", "Rough Reducer")
    report = widget.sections
    assert "The longest kept name" in widget.view.remarks.text()
    assert "The longest kept name" in as_page("Iris", report)
    assert "The longest kept name" in as_text(report)


def test_users_text_stays_text_in_a_chart():
    name = "<b>$x^2$ & 甲"
    drawn = svg(Chart([Curve(name, "unseen", [1, 2], [0, 1], [0.1, 0.1])], name, ticks={1: name}))
    texts = [node.firstChild.data for node in parseString(drawn).getElementsByTagName("text")]
    assert texts.count(name) == 3
