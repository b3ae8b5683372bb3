"""From durations to periods at risk, and the chance of ending within a horizon."""

import pickle

import numpy as np
import pandas as pd
import pytest
from Orange.classification import LogisticRegressionLearner
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.storage import recipe
from tests.logs import as_table, subscribers

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.roughsets.RoughSetWarning")
NAMED = {"duration": "months with us", "event": "left"}


def test_a_case_has_a_row_for_each_period_that_it_was_at_risk():
    months = [0, 6, 7, 3, 4, 10, np.nan]
    cases = pd.DataFrame({"months with us": months, "left": [1, 1, 1, 0, 0, 0, 1]})
    with pytest.warns(rs.RoughSetWarning) as caught:
        table = rs.from_durations(as_table(cases), **NAMED, period=6)
    rows = np.c_[table.get_column("case"), table.get_column("months with us so far"), table.Y]
    assert rows.tolist() == [
        [1, 0, 1], [2, 0, 1], [3, 0, 0], [3, 6, 1], [5, 0, 0], [6, 0, 0], [6, 6, 0]
    ]  # fmt: skip
    assert table.domain.class_var.name == "left in the next 6 months"
    assert recipe.read(table)[0].groups == "case"
    text = " ".join(str(warning.message) for warning in caught)
    assert "missing for 1 case (row 7)" in text and "from 1 case (row 4)" in text


@pytest.mark.parametrize("learner", [rs.ScorecardLearner(), LogisticRegressionLearner()])
def test_the_new_plan_that_is_left_fastest_is_rated_riskiest(learner):
    cases = subscribers()
    assert list(
        cases.groupby("plan", observed=True)["left"].apply(lambda x: (x == "yes").mean()).round(1)
    ) == [0.4, 0.3]
    table = rs.from_durations(as_table(cases), **NAMED, period=1)
    model = pickle.loads(pickle.dumps(learner(table)))
    new = cases.drop(columns=["months with us", "left"])
    chances = rs.chance_within(as_table(new), model, horizon=6)
    for plan, monthly in (("classic", 0.02), ("flex", 0.08)):
        assert chances[new["plan"] == plan].mean() == pytest.approx(
            1 - (1 - monthly) ** 6, abs=0.04
        )


def test_a_plan_that_has_just_begun_does_not_look_doomed():
    """With periods of six months, only its cases that have left would give rows."""
    cases = subscribers(1500)
    is_flex = cases["plan"] == "flex"
    cases.loc[is_flex & (cases["months with us"] > 2), ["months with us", "left"]] = 2, "no"
    table = rs.from_durations(as_table(cases), **NAMED)
    assert table.Y[table.get_column("plan") == 1].mean() == pytest.approx(0.08, abs=0.025)


def test_the_chance_counts_from_the_duration_so_far():
    table = rs.from_durations(as_table(subscribers(600)), **NAMED, period=6)
    model = LogisticRegressionLearner()(table)
    case = subscribers(1).drop(columns="left")

    def going_on(so_far, horizon):
        rows = as_table(case.assign(**{"months with us": so_far}))
        return 1 - rs.chance_within(rows, model, horizon=horizon)[0]

    assert going_on(0, 14) == pytest.approx(going_on(0, 4) * going_on(4, 10))
    assert going_on(12, 3) ** 2 == pytest.approx(going_on(12, 6)) != going_on(0, 6)
    with pytest.warns(rs.RoughSetWarning, match="the most that the model has seen"):
        assert going_on(66, 120) == pytest.approx(going_on(54, 6) ** 20)


def test_columns_that_give_the_watch_away_are_set_aside_and_others_stay():
    cases = subscribers(600)
    cases["paid so far"] = cases["months with us"] * np.random.default_rng(0).uniform(8, 12, 600)
    cases["reason"] = pd.Categorical(np.where(cases["left"] == "yes", cases["plan"], None))
    stayed = pd.to_timedelta(30 * cases["months with us"], "D")
    cases["last seen"] = cases["signup"] + stayed
    with pytest.warns(rs.RoughSetWarning) as caught:
        table = rs.from_durations(as_table(cases), **NAMED)
    assert [v.name for v in table.domain.attributes] == ["plan", "age", "months with us so far"]
    assert any(
        "'signup', 'paid so far', 'reason' and 'last seen'" in str(w.message) for w in caught
    )


@pytest.mark.parametrize(
    ("column", "values", "event"),
    [
        ("active", {"yes": "no", "no": "yes"}, "active"),
        ("status", {"yes": "cancelled", "no": "active"}, "status"),
        ("status", {"yes": "B", "no": "A"}, {"status": "B"}),
    ],
)
def test_the_status_may_be_spelt_in_other_ways(column, values, event):
    cases = subscribers(200)
    wanted = rs.from_durations(as_table(cases), **NAMED)
    cases[column] = cases.pop("left").map(values)
    table = rs.from_durations(as_table(cases), duration="months with us", event=event)
    np.testing.assert_array_equal(table.Y, wanted.Y)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"duration": "signup"}, "holds dates"),
        ({"duration": "plan"}, "must hold numbers"),
        ({"event": "plan"}, "Say which values of 'plan'"),
        ({"event": {"left": "perhaps"}}, "No case has 'perhaps'"),
        ({"period": 0}, "period is 0"),
        ({"period": 500}, "ends in all of them"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        rs.from_durations(as_table(subscribers(100)), **NAMED | change)


def test_another_model_gives_no_chance():
    iris = Table("iris")
    with pytest.raises(ValueError, match="does not predict periods"):
        rs.chance_within(iris, LogisticRegressionLearner()(iris), horizon=1)
