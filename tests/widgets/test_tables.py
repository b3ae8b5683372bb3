"""Roles, orders and kinds of decision in Decision Table; other tables in Three-Way Decisions."""

from types import SimpleNamespace

import pytest
from Orange.classification import NaiveBayesLearner
from Orange.data import Domain, Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.preparation.choices import Choices
from orangecontrib.roughsets.preparation.order import recognised
from orangecontrib.roughsets.storage import recipe
from orangecontrib.roughsets.widgets.decision_table.order import OrderDialog
from tests import loans
from tests.scripting.test_guesses import OK, TWINS, X, csv, saved, yes_no

NAME = "Decision Table"


def press(bench, button, column=None):
    if column:
        bench[NAME].view.filter.setText(column)
        bench[NAME].view.selectAll()
    assert button.isEnabled()
    button.click()
    bench.settle()


def mend(bench, label):
    press(bench, bench[NAME].guesses.buttons[label])


def sent(bench):
    table = bench.output(NAME, "Data")
    return table.domain, recipe.read(table)[0]


def test_a_decision_is_classes_a_number_or_ranges(bench):
    widget = bench.chain("housing", NAME)
    assert sent(bench)[0].has_continuous_class and widget.taken_as.currentText() == "a number"
    assert widget.health.text().startswith("Range: 5 to 50\nMean: 22.53, median: 21.2\nSkew: 1.1")
    widget.taken_as.textActivated.emit("ranges")
    bench.settle()
    assert len(sent(bench)[0].class_var.values) == 3
    press(bench, widget.buttons["decision"], "RAD")
    for text, values in (("classes", 9), ("a number", 0)):
        widget.taken_as.textActivated.emit(text)
        bench.settle()
        assert len(getattr(sent(bench)[0].class_var, "values", ())) == values
        assert widget.taken_as.currentText() == text


def test_group_time_and_codes_take_one_click_each(bench, tmp_path):
    rows = [[f"P{i // 2}", f"{i + 1}/3/2024", i % 6 + 1, *row] for i, row in enumerate(loans.ROWS)]
    header = ["batch", "asked", "branch", *loans.HEADER]
    widget = bench.chain(loans.save(tmp_path / "loans.csv", rows, header), NAME)
    assert sent(bench)[1] == recipe.Recipe(time="asked", time_guessed=True)
    mend(bench, "Use it as a condition")
    assert sent(bench)[1].time is None and sent(bench)[0].attributes[-1].name == "asked"
    press(bench, widget.forget_button)
    for label in ("Make 'batch' the Group", "Make them categorical"):
        mend(bench, label)
    assert "Test and Score ignores the Group" in str(widget.Information.guessed)
    domain, made = sent(bench)
    assert (made.groups, made.time) == ("batch", "asked")
    assert {v.name for v in domain.metas} == {"batch", "asked"}
    assert domain["asked"].is_time and domain["branch"].is_discrete
    assert not bench.messages(2)

    bench.add(NAME, "again")
    bench.link(NAME, "Data", "again")
    bench.settle()
    assert recipe.read(bench.output("again", "Data"))[0] == made

    press(bench, widget.buttons["group"], "town")
    assert sent(bench)[1].groups == "town"
    assert widget.buttons["time"].isHidden() and widget.buttons["numeric"].isHidden()
    widget.take(Choices(roles={"job": "time"}))
    bench.settle()
    assert "The Time 'job' holds neither dates nor numbers" in bench.messages(3)[NAME]


def test_directions_are_suggested_and_values_are_ordered(bench, tmp_path):
    rows = [
        [*row[:4], 9 - 3 * (row[4] == "yes") + i % 4 / 3, row[4]]
        for i, row in enumerate(loans.ROWS * 4)
    ]
    file = loans.save(tmp_path / "loans.csv", rows, [*loans.HEADER[:4], "debt", "granted"])
    widget, raw = bench.chain(file, NAME), Table(str(file))
    assert sent(bench)[0]["salary"].values == ("high", "low", "middle")
    assert not widget.suggest_button.isEnabled() and widget.good_class.currentIndex() == -1
    for good, way in (("no", "gain"), ("yes", "cost")):
        widget.good_class.setCurrentText(f"The good class is “{good}”")
        widget.good_class.activated.emit(widget.good_class.currentIndex())
        bench.settle()
        assert widget.result.suggested["debt"] == way
    press(bench, widget.suggest_button)
    domain, made = sent(bench)
    assert (made.gain, made.cost) == (("salary", "job"), ("record", "debt"))
    assert domain["salary"].values == ("low", "middle", "high")
    assert widget.view.rows.rows[0][-1] == "more is better: low < middle < high"

    press(bench, widget.buttons["none"], "debt")
    assert sent(bench)[1].cost == ("record",) and not widget.suggest_button.isEnabled()
    for column, button in (("granted", "Reverse"), ("salary", "Down")):
        press(bench, widget.order_button, column)
        dialog = widget.findChildren(OrderDialog)[-1]
        dialog.buttons[button].click()
        dialog.accept()
        bench.settle()
    table = bench.output(NAME, "Data")
    assert table.domain.class_var.values == ("yes", "no")
    assert table.domain["salary"].values == ("middle", "low", "high")
    for converted in (table, raw.transform(table.domain)):
        for name in ("salary", "granted"):
            assert [str(row[name]) for row in converted] == [str(row[name]) for row in raw]


def test_directions_against_the_data_stop_until_the_good_class_is_named(bench, tmp_path):
    widget = bench.chain(saved(tmp_path, csv(income=X, ok=yes_no(OK == "no"))), NAME)
    assert widget.order_box.isHidden() and widget.buttons["gain"].isHidden()
    press(bench, widget.buttons["gain"], "income")
    assert "Which class is the good one?" in widget.headline.text()
    assert bench.output(NAME, "Data") is None
    mend(bench, "'no' is the good class")
    table = bench.output(NAME, "Data")
    assert table.domain.class_var.values == ("yes", "no")
    assert rs.ScorecardLearner()(table).used_columns() == ("income",)


@pytest.mark.parametrize("step", ["log", "open_durations"])
def test_the_answer_sends_a_log_or_open_durations_to_case_history(bench, tmp_path, step):
    widget = bench.chain(saved(tmp_path, TWINS[step][0]), NAME)
    assert "cannot be taken as it is: use Case History" in widget.headline.text()
    mend(bench, "Each row is a case" if step == "log" else "Take it as it is")
    assert "Case History" not in widget.headline.text()


def test_a_workflow_of_release_3_keeps_its_dates_and_its_far_values(bench):
    context = SimpleNamespace(values={"keep_sentinels": True})
    type(bench.add(NAME)).migrate_context(context, 2)
    assert context.values == {"no_guess": ["time", "made", "special_codes"]}


def test_a_file_gives_its_own_directions_and_orders(bench, tmp_path):
    bench.chain("iris", NAME)
    table = rs.decision_table(loans.read(tmp_path))
    for name, way in (("salary", "gain"), ("record", "cost"), ("granted", "cost")):
        table.domain[name].attributes["preference"] = way
    bench.feed(table)
    domain, made = sent(bench)
    assert (made.gain, made.cost) == (("salary",), ("record",))
    assert (domain["salary"].values, domain.class_var.values) == (
        ("high", "low", "middle"),
        ("yes", "no"),
    )
    press(bench, bench[NAME].buttons["gain"], "town")
    assert "order of the values of 'town' is not known" in bench.messages(2)[NAME]


@pytest.mark.parametrize(
    "scale",
    [
        "very_low, Low, MEDIUM, high",
        "Strongly disagree, Disagree, Neither agree nor disagree, Agree, Strongly agree",
        "very dissatisfied, somewhat dissatisfied, neutral, very satisfied",
        "never, rarely, sometimes, often, always",
        "-1, 2, 10",
    ],
)
def test_usual_scales_are_recognised(scale):
    values = tuple(scale.split(", "))
    assert recognised(sorted(values)[::-1]) == recognised(sorted(values)) == values
    assert recognised([*values, "blue"]) is None


def give(bench, widget, table, model):
    widget.set_model(model)
    bench.feed(table)


def test_costs_stay_with_their_class(bench):
    heart, zoo, widget = (
        Table("heart_disease"),
        Table("zoo"),
        bench.chain("iris", "Three-Way Decisions"),
    )
    milk = zoo.transform(Domain(zoo.domain.attributes[:3], zoo.domain["milk"]))
    give(bench, widget, heart, NaiveBayesLearner()(heart))
    bench.change(widget.form, target="1", false_reject=5)
    for other in (milk, zoo):  # the first has a class "1" too
        give(bench, widget, other, NaiveBayesLearner()(other))
        assert widget.form.losses == rs.Losses()
        assert widget.Information.other_class.is_shown() == (other is milk)
    give(bench, widget, heart, NaiveBayesLearner()(heart))
    assert (widget.form.target, widget.form.losses) == ("1", rs.Losses(false_reject=5))


def test_decisions_name_an_absent_column(bench):
    heart, widget = Table("heart_disease"), bench.chain("iris", "Three-Way Decisions")
    give(
        bench,
        widget,
        heart.transform(Domain(heart.domain.attributes[1:])),
        NaiveBayesLearner()(heart),
    )
    assert "The table lacks 'age'" in bench.messages(3)[widget.name]


@pytest.mark.parametrize("is_number", [False, True])
def test_a_decision_saved_by_release_2_stays_classes_or_a_number(bench, is_number):
    kinds = {"grade": "numeric", "age": "numeric"}
    values = {"roles": {"grade": "decision"}, "kinds": kinds, "number_decision": is_number}
    context = SimpleNamespace(values=values)
    type(bench.add(NAME)).migrate_context(context, 1)
    assert set(context.values["kinds"]) == ({"grade", "age"} if is_number else {"age"})
