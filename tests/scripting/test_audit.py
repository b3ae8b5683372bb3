"""The audit names what was planted, and nothing else."""

import numpy as np
import pandas as pd
import pytest
from Orange.classification import NaiveBayesLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable

import orangecontrib.roughsets as rs
from orangecontrib.roughsets import audit
from orangecontrib.roughsets.orange.leaks import leaks_in
from orangecontrib.roughsets.storage import recipe
from tests import kinds, made_up
from tests.loans import told
from tests.planted import loans


@pytest.mark.parametrize("numeric", [False, True])
def test_a_table_with_nothing_planted_raises_no_alarm(numeric):
    found = audit(loans(0, numeric=numeric), time="day", protected=["sex"])
    assert (found.changed, found.shifted, found.leaks) == ((), (), ())
    assert found.proxies == {"sex": ()}
    assert "No column stands in for 'sex'." in str(found)


@pytest.mark.parametrize("numeric", [False, True])
def test_a_changed_effect_is_named_and_the_column_that_goes_with_it_is_not(numeric):
    found = audit(loans(0, change=True, shift=True, numeric=numeric), time="day")
    assert (found.changed, found.shifted) == (("debt",), ("tenure",))
    said = found.history.effects["debt"]
    assert said == "'debt' mattered before, and hardly does from day 750 on."
    scores = [period.value for period in found.history.periods.values()]
    assert len(scores) == 6 and scores[2] > scores[3] + 0.1


def test_a_second_table_is_compared_also_without_its_decision():
    table = loans(1, change=True, shift=True)
    found = audit(table[:750], later=table[750:])
    assert (found.changed, found.shifted) == (("debt",), ("tenure",))
    assert list(found.history.periods) == ["first table", "second table"]
    undecided = table[750:].transform(Domain(table.domain.attributes[::-1]))
    found = audit(table[:750], later=undecided)
    assert (found.changed, found.shifted) == ((), ("tenure",))
    assert "has no decisions" in found.history.summary


@pytest.mark.parametrize("kind", ["drifting", "walks", "groups in time"])
def test_a_drifting_level_is_no_changed_effect(kind):
    for decision in "balanced", "numeric":
        assert audit(kinds.table(kind, decision, signal=False)).changed == ()


@pytest.mark.parametrize("numeric", [False, True])
def test_a_leak_with_a_little_noise_is_asked_about(numeric):
    found = audit(loans(0, leak=True, numeric=numeric))
    (leak,) = found.suspects
    assert found.leaks == ("calls",) and leak.alone > leak.others + 0.1
    assert str(found).startswith("When is 'calls' recorded?")


def test_honest_strong_columns_are_no_leaks():
    for name in "iris", "zoo", "heart_disease", "housing", "titanic":
        assert leaks_in(Table(name)) == ()
    assert leaks_in(Table("iris")[::30]) == ()


def test_a_proxy_is_named_with_its_cost_and_the_rates_by_value():
    table = loans(0).copy()
    with table.unlocked():
        table.metas[:, 1] = (
            table.get_column("debt") + np.random.default_rng(9).normal(size=1500) > 0
        )
    found = audit(recipe.attach(table, recipe.Recipe(protected=("sex",))))
    assert found.proxies == {"sex": ("debt", "rate")}
    protection = found.protections["sex"]
    assert protection.without < protection.with_all - protection.margin
    is_male = table.get_column("sex") == 1
    male, female = protection.by_value["male"], protection.by_value["female"]
    assert (male.n_rows, protection.target) == (is_male.sum(), "bad")
    assert male.actual == pytest.approx(table.Y[is_male].mean())
    assert male.answered > 2 * female.answered and 0.65 < male.score < 0.9


def test_a_protected_number_among_the_attributes_is_cut_and_not_used():
    found = audit(loans(0), protected=["debt"])
    assert found.proxies == {"debt": ("rate",)}
    assert [one.n_rows for one in found.protections["debt"].by_value.values()] == [375] * 4
    with pytest.raises(ValueError, match="lacks its protected column 'race'"):
        audit(loans(0), protected=["race"])


def test_a_handful_of_rows_is_too_few_to_clear_a_table():
    said = str(audit(loans(0, n=24), time="day", protected=["sex"]))
    assert said.count("The rows are too few to tell") == 2 and "No column stands in" not in said


def test_a_proxy_that_the_decision_does_not_need_is_free_to_drop():
    said = audit(loans(0, proxy=True), protected=["sex"]).protections["sex"].summary
    assert said.startswith("'height' stands in for 'sex'. Dropping it leaves the AUC at 0.")


def test_a_commoner_category_and_a_broken_sensor_are_told_in_words():
    table = loans(0)
    later = table[750:].copy()
    with later.unlocked():
        later.X[::2, table.domain.index("region")] = 1
        later.X[:, table.domain.index("cards")] = np.nan
    said = audit(table[:750], later=later).history.values
    assert said["cards"].startswith("'cards' is missing in 100% of the rows in the second table")
    assert said["region"].startswith("'region' is 'E' in 6")


def test_a_category_that_only_the_second_table_has_is_not_called_missing():
    table = loans(0, n=800)
    later = table[400:]
    *numbers, _ = table.domain.attributes
    region = DiscreteVariable("region", ("abroad", *"NESW"))
    codes = np.where(np.arange(400) % 2, 0, later.X[:, -1] + 1)
    domain = Domain([*numbers, region], table.domain.class_var)
    later = Table.from_numpy(domain, np.c_[later.X[:, :-1], codes], later.Y)
    said = audit(table[:400], later=later).history.values
    assert said["region"].startswith("'region' is 'abroad' in 50% of the rows")


def test_numbers_far_from_zero_are_written_with_the_digits_that_differ():
    table = loans(0, shift=True).copy()
    with table.unlocked():
        table.X[:, table.domain.index("tenure")] += 1000
        table.X[:, table.domain.index("age")] = 2000 + np.arange(1500) % 12
    found = audit(table, time="day", protected=["age"])
    assert "has a median of 1000.5" in found.history.values["tenure"]
    assert list(found.protections["age"].by_value) == [
        "up to 2002",
        "over 2002, up to 2005",
        "over 2005, up to 2008",
        "over 2008",
    ]


def dated_loans(seed=0):
    """'income' shifts in May 2024, and 'debt' stops mattering in August 2023."""
    random = np.random.default_rng(seed)
    days = np.sort(random.integers(731, size=7200)).astype("timedelta64[D]") + np.datetime64("2023")
    x = random.normal(size=(7200, 3))
    x[:, 0] += 0.6 * (days >= np.datetime64("2024-05"))
    risk = 2 * x[:, 1] * (days < np.datetime64("2023-08")) + x[:, 2] + random.normal(size=7200)
    attributes = [ContinuousVariable(name) for name in ("income", "debt", "age")]
    domain = Domain(
        attributes, DiscreteVariable("default", ("no", "yes")), [TimeVariable("day", have_date=1)]
    )
    return Table.from_numpy(
        domain, x, risk > 1.2, days.astype("datetime64[s]").astype(float)[:, None]
    )


def test_dates_are_cut_by_the_calendar_and_a_change_is_dated_to_its_month():
    table = dated_loans()
    history = audit(table, time="day").history
    assert list(history.periods)[::23] == ["2023-01", "2024-12"]
    assert history.effects == {"debt": "'debt' mattered before, and hardly does from 2023-08 on."}
    assert list(history.values) == ["income"] and "from 2024-05 on" in history.values["income"]
    assert history.beginnings == {"2023-08": ("debt",), "2024-05": ("income",)}
    indices = [own["income"] for own in history.stability.values()]
    assert max(indices[:16]) < 0.1 < min(indices[16:])
    assert np.mean(indices[16:]) == pytest.approx(0.6**2, abs=0.06)
    unshifted = [history.stability[month]["age"] > by for month, by in history.by_chance.items()]
    assert sum(unshifted) <= 3 and max(history.by_chance.values()) < 0.07
    first = history.periods["2023-01"]
    assert first.mean == pytest.approx(table.Y[: first.n_rows].mean())
    by_quarter = audit(table, time="day", period="quarter").history
    assert list(by_quarter.periods)[:2] == ["2023 Q1", "2023 Q2"]
    assert by_quarter.values == history.values and by_quarter.beginnings["2024 Q2"] == ("income",)
    with pytest.raises(ValueError, match="period"):
        audit(table, time="day", period="week")


def test_the_months_of_a_second_table_are_compared_with_the_first_table():
    table = dated_loans()
    undecided = table[3600:].transform(Domain(table.domain.attributes, metas=table.domain.metas))
    history = audit(table[:3600], time="day", later=undecided).history
    assert next(iter(history.periods)) == "first table" and history.reference == "the first table"
    assert "from 2024-05 on" in history.values["income"]
    assert history.stability["2024-03"]["income"] < 0.1 < history.stability["2024-06"]["income"]


def test_a_shift_in_the_last_month_alone_is_found():
    table = dated_loans()[:5150]  # to the first days of June 2024
    assert "from 2024-05 on" in audit(table, time="day", period="year").history.values["income"]


def test_every_proxy_is_named_and_the_rates_have_their_ratio():
    random = np.random.default_rng(0)
    is_male = random.random(1500) < 0.5
    x = random.normal(size=(1500, 20)) + is_male[:, None]
    table = made_up.table_of(np.c_[x, is_male], x[:, 0] + random.normal(size=1500) > 1.2, [20])
    protection = audit(table, protected=["x20"]).protections["x20"]
    assert all(f"'x{column}'" in protection.summary for column in range(20))
    female, male = protection.by_value.values()
    assert list(protection.ratios.values()) == [female.answered / male.answered, 1]
    assert protection.disparity.endswith(f"a ratio of {female.answered / male.answered:.2f}.")


def test_dates_that_follow_the_calendar_have_not_shifted_but_younger_customers_have(tmp_path):
    random = np.random.default_rng(0)
    days = np.sort(random.integers(1200, size=900))
    opened = np.datetime64("2023-01-01") + days
    born = np.datetime64("1980-01-01") + (random.normal(np.arange(900) >= 450) * 2500).astype(int)
    x = random.normal(size=900)
    left = np.where(x + days / 600 + random.normal(size=900) > 1, "yes", "no")
    cells = {"opened": opened, "born": born, "x": x, "left": left}
    pd.DataFrame(cells).to_csv(tmp_path / "cases.csv", index=False)
    table = rs.decision_table(rs.read_table(tmp_path / "cases.csv"), decision="left")
    table = recipe.attach(table, recipe.Recipe())
    made = [v for v in table.domain.attributes if v.name.startswith("opened: ")]
    columns = [*made, *(table.domain[name] for name in ("opened", "born", "x"))]
    table = table.transform(Domain(columns, table.domain.class_var))
    assert "opened: time of year" in table.domain
    found = audit(table[:450], later=table[450:520])
    assert found.shifted == ("born",) and found.history.least_stable[0] == "born"
    assert audit(table, time="opened").shifted == ("born",)
    only_dates = table.transform(Domain([table.domain["opened"]], table.domain.class_var))
    assert audit(only_dates[:450], later=only_dates[450:]).shifted == ()
    policy = told(rs.three_way_policy, NaiveBayesLearner(), table[:450])[0]
    assert "unlike the labelled rows, in 'born'." in told(policy, table[450:520])[1]
