"""What cells mean, and the roles that columns get."""

import pickle

import numpy as np
import pytest
from Orange.classification import TreeLearner
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.preparation.decision_table import standing_in, with_decision
from orangecontrib.roughsets.storage import recipe
from tests import loans
from tests.loans import prepared

MEASURED = [round(20 + 1.37 * i % 31, 2) for i in range(60)]


def table_of(tmp_path, **columns):
    n_rows = len(next(iter(columns.values())))
    columns.setdefault("ok", ["ny"[i % 2] for i in range(n_rows)])
    return loans.read(
        tmp_path, list(zip(*columns.values(), strict=True)), list(columns), separator="\t"
    )


def test_a_code_of_the_conditions_is_missing_in_the_decision_also_in_new_rows(tmp_path):
    raw = table_of(tmp_path, x=[*[-999] * 3, *MEASURED[3:]], ok=[*MEASURED[:55], *[-999] * 5])
    table, told = prepared(raw)
    assert (np.isnan(table.X).sum(), np.isnan(table.Y).sum()) == (0, 5)
    assert "The decision 'ok' has the conditions' code '-999'" in told
    assert np.isnan(raw[-1:].transform(table.domain).Y).all()


TRIPS = ["Bus", "Bike, Bus", "Bus, Walk", "Walk", "", "Bike", "Walk, Bike, Bus"]


@pytest.mark.parametrize("separator", [", ", ";", " | ", " / ", "、"])
def test_answers_in_one_cell_become_columns_also_in_new_data(tmp_path, separator):
    trips = [trip.replace(", ", separator) for trip in TRIPS]
    fit = ["yes" if "Bike" in trip else "no" for trip in trips]
    raw = table_of(tmp_path, travel=trips * 6, ok=fit * 6)
    table, told = prepared(raw)
    assert [v.name for v in table.domain.attributes] == ["Bike", "Bus", "Walk"]
    assert table.X[:5].tolist() == [[0, 1, 0], [1, 1, 0], [0, 1, 1], [0, 0, 1], [0, 0, 0]]
    assert "tick-all" in told and prepared(table)[0].domain == table.domain
    model = pickle.loads(pickle.dumps(rs.ReducedLearner(TreeLearner(), rs.RoughReducer())(table)))
    second = table_of(tmp_path, Travel=["Tram", f"Tram{separator}Bike", "Motorbike"])
    assert model(
        second.transform(type(second.domain)([], metas=[second.domain["Travel"]]))
    ).tolist() == [0, 1, 0]
    assert [v.name for v in prepared(raw, categorical="travel")[0].domain.attributes] == ["travel"]


@pytest.mark.parametrize(
    "cells",
    [
        ["Paris, France", "Lyon, France", "Bonn, Germany", "Monaco"],
        ["Yes", "No", "Yes, sometimes", "No, never"],
        ["1,5", "2", "5,2", "2,1"],
    ],
)
def test_other_commas_make_no_answers(tmp_path, cells):
    assert len(prepared(table_of(tmp_path, x=cells * 10))[0].domain.attributes) == 1


def test_boxes_spread_over_columns_are_named_by_their_answers(tmp_path):
    raw = table_of(
        tmp_path, q1=["Pool", ""] * 6, q2=["", "", "Gym"] * 4, Sauna=["x", "", "", "X", "", ""] * 2
    )
    table, _ = prepared(raw)
    assert [v.name for v in table.domain.attributes] == ["Pool", "Gym", "Sauna"]
    assert table.X[:3].tolist() == [[1, 0, 1], [0, 0, 0], [1, 1, 0]]
    np.testing.assert_array_equal(raw.transform(table.domain).X, table.X)


def test_a_whole_number_decision_can_be_a_number(tmp_path):
    raw = table_of(tmp_path, x=MEASURED, ok=[i % 12 for i in range(60)])
    table, told = prepared(raw)
    assert table.domain.has_discrete_class and "numeric='ok'" in told
    assert prepared(raw, numeric="ok")[0].domain.has_continuous_class


def test_a_flag_named_as_an_outcome_is_the_decision_before_amounts(tmp_path):
    flag = ["no", "yes"] * 30
    table, told = prepared(table_of(tmp_path, x=MEASURED, Churn=flag, ok=MEASURED[::-1]))
    assert table.domain.class_var.name == "Churn" and "By its name" in told
    assert prepared(table_of(tmp_path, x=MEASURED, default=flag))[0].domain.class_var.name == "ok"


@pytest.mark.parametrize(
    "cells",
    [
        [f"{letter}{digit}" for letter in "ABCDEFG" for digit in range(1, 6)] * 4,
        [f"{feet}-{inches}" for feet in (4, 5, 6) for inches in range(12)] * 2,
        [f"{feet}ft {inches}in" for feet in (4, 5, 6) for inches in range(12)] * 2,
    ],
)
def test_grades_and_heights_are_not_offered_as_the_group(tmp_path, cells):
    assert (
        "Group"
        not in prepared(table_of(tmp_path, x=[*range(2), *[0.5] * (len(cells) - 2)], y=cells))[1]
    )


def test_a_persons_repeated_key_is_the_group_unless_it_has_another_role(tmp_path):
    raw = table_of(tmp_path, PatientID=[i // 3 for i in range(60)], x=MEASURED)
    table, _ = prepared(raw)
    assert recipe.read(table)[0].groups == "PatientID" and len(table.domain.attributes) == 1
    for settings in ({"ignore": ()}, {"ignore": "PatientID"}, {"categorical": "PatientID"}):
        assert recipe.read(prepared(raw, **settings)[0])[0].groups is None


@pytest.mark.parametrize(("n_names", "group"), [(120, "molecule"), (30, None)])
def test_names_with_one_decision_each_are_the_group_unless_they_are_categories(
    tmp_path, n_names, group
):
    names = [f"{'ab'[i % 2]}-{i % n_names}-ol" for i in range(360)]
    raw = table_of(tmp_path, molecule=names, x=np.random.default_rng(0).random(360))
    assert recipe.read(prepared(raw)[0])[0].groups == group


def test_cuts_that_have_seen_the_classes_mark_the_table():
    assert recipe.read(rs.DiscernibilityDiscretizer()(Table("iris")))[0].reduced


def test_an_amount_is_no_code_and_no_group(tmp_path):
    years = {"years as customer": [i * 7 % 25 for i in range(300)]}
    told = prepared(table_of(tmp_path, **years))[1]
    assert "codes" not in told and "Group" not in told


def test_a_last_column_of_a_few_remarks_is_not_the_decision(tmp_path):
    remarks = ["call back", "moved", *[""] * 58]
    table, _ = prepared(table_of(tmp_path, x=MEASURED, ok=["n", "y"] * 30, Remarks=remarks))
    assert table.domain.class_var.name == "ok"


def test_a_last_column_with_one_remark_throughout_is_not_the_decision(tmp_path):
    table, _ = prepared(table_of(tmp_path, x=MEASURED, ok=["n", "y"] * 30, Notes=["seen"] * 60))
    assert table.domain.class_var.name == "ok"


@pytest.mark.parametrize(("stray", "is_numeric"), [("about 8", True), ("##", True), ("9+", False)])
def test_one_slip_among_a_few_whole_numbers_leaves_them_numbers(tmp_path, stray, is_numeric):
    table, _ = prepared(table_of(tmp_path, x=[*[i % 9 for i in range(199)], stray]))
    assert table.domain["x"].is_continuous == is_numeric


def test_items_on_one_scale_are_no_codes(tmp_path):
    answers = np.random.default_rng(0).integers(1, 7, (8, 120))
    items = {f"q{i}": row for i, row in enumerate(answers)}
    told = prepared(table_of(tmp_path, **items, machine=[1 + i % 9 for i in range(120)]))[1]
    assert "numbers in 'machine' look like codes" in told


def test_roles_reach_the_recipe_and_stay():
    heart = Table("heart_disease")
    table = rs.decision_table(heart, groups="Chest pain", time="age", protected=["gender"])
    for result in (table, rs.decision_table(table)):
        made = recipe.read(result)[0]
        assert (made.groups, made.time, made.protected) == ("chest pain", "age", ("gender",))
        assert {v.name for v in result.domain.metas} == {"chest pain", "age", "gender"}
    with pytest.raises(ValueError, match="'age' has two roles"):
        rs.decision_table(heart, time="age", protected="Age")


def test_several_decisions_or_none():
    heart = Table("heart_disease")
    table = rs.decision_table(heart, decision=["cholesterol", "thal"])
    assert [v.is_continuous for v in table.domain.class_vars] == [True, False]
    assert rs.decision_table(table).domain.class_vars == table.domain.class_vars
    assert with_decision(table, "thal").domain.metas[-1].name == "cholesterol"
    free = rs.decision_table(Table("iris"), decision=())
    assert not free.domain.class_vars
    copied = standing_in(free)
    np.testing.assert_array_equal(copied.Y, free.X)
    assert copied.domain.class_vars[0].name == "sepal length (itself)"
