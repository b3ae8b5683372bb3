"""Dear columns only for the doubtful cases."""

import pickle
import re

import numpy as np
import pytest
from Orange.data import Domain, Table
from Orange.preprocess import Impute
from scipy.special import expit

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.preparation.made.sources import own_columns
from tests import kinds
from tests.loans import told
from tests.made_up import table_of
from tests.tables import turney
from tests.tickets import tickets

PRICES = {"x0": 1, "x1": 10, "x2": 100, "x3": 5}


def clinic(seed, n=1500, level=0.0):
    """Three ever dearer columns tell, and the last is noise."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, 4))
    return table_of(x, random.random(n) < expit(level + x @ [4, 2, 1.5, 0]))


@pytest.fixture(scope="module")
def heart_model():
    return rs.StagedLearner(turney())(Table("heart_disease"))


@pytest.fixture(scope="module")
def model():
    return rs.StagedLearner(PRICES)(clinic(0))


def with_only_bought(table, model, stages):
    """Return the table without any cell beyond each row's stage."""
    emptied = table.copy()
    with emptied.unlocked():
        emptied.X[:] = np.nan
        for number, stage in enumerate(model.stages, 1):
            for column in map(table.domain.index, stage.names):
                emptied.X[stages >= number, column] = table.X[stages >= number, column]
    return emptied


def test_cells_that_were_not_bought_change_nothing(heart_model):
    heart = Table("heart_disease")
    heart = heart[~np.isnan(heart.X).any(axis=1)]
    decided = heart_model.decide(heart)
    emptied = with_only_bought(heart, heart_model, decided.get_column("Stage"))
    assert np.isnan(emptied.X).mean() > 0.3 and set(decided.get_column("Next")) == {"decided"}
    np.testing.assert_array_equal(heart_model.decide(emptied).metas, decided.metas)
    np.testing.assert_array_equal(heart_model(emptied), decided.get_column("Decision"))
    np.testing.assert_array_equal(
        heart_model.predict_proba(emptied), heart_model.predict_proba(heart)
    )


def test_shared_prices_are_paid_once(heart_model):
    bought = []
    for stage in heart_model.stages:
        bought += stage.names
        assert stage.price == turney().of(bought)
    assert 2 < len(heart_model.stages) <= 6 and heart_model.stages[0].price < 10
    assert "exercise test (" in str(heart_model) and "Stage 2: add " in str(heart_model)


def test_the_stated_figures_are_those_of_new_cases(model):
    new = clinic(1, 20_000)
    decided = model.decide(new)
    assert [stage.names for stage in model.stages] == [("x0",), ("x1",), ("x2",)]
    stages, is_wrong = decided.get_column("Stage"), decided.get_column("Decision") != new.Y
    for number, stage in enumerate(model.stages, 1):
        assert stage.decided == pytest.approx(np.mean(stages == number), abs=0.04)
        assert stage.error == pytest.approx(is_wrong[stages == number].mean(), abs=0.04)
    assert model.mean_price == pytest.approx(decided.get_column("Price").mean(), rel=0.12)
    best_possible = np.mean((new.X @ [4, 2, 1.5, 0] > 0) == new.Y)
    assert model.mean_price < 0.45 * 111 and 1 - is_wrong.mean() > best_possible - 0.012


def test_a_case_with_empty_cells_is_told_what_comes_next(model):
    new = clinic(1, 300)
    whole = model.decide(new)
    goes_on = whole.get_column("Stage") > 1
    saved = pickle.loads(pickle.dumps(model))
    first, said = told(saved.decide, new.transform(Domain(new.domain.attributes[:1])))
    assert not said
    np.testing.assert_array_equal(first.get_column("Next"), np.where(goes_on, "x1", "decided"))
    np.testing.assert_array_equal(np.isnan(first.get_column("Decision")), goes_on)
    assert set(first.get_column("Price")) == {1}
    nothing = model.decide(with_only_bought(new, model, np.zeros(300)))
    assert {tuple(row[1:]) for row in nothing.metas} == {(0, 0, "x0")}
    with pytest.raises(ValueError, match="x0"):
        model.decide(new.transform(Domain(new.domain.attributes[1:])))


def holds(condition, row):
    """Read a printed line as a person would."""

    def is_met(name, text):
        cell = row[name]
        if np.isnan(cell) or text.startswith("missing"):
            return np.isnan(cell) and text.startswith("missing")
        if row.domain[name].is_discrete:
            return str(cell) == text
        low, high = re.fullmatch(r"(?:(\S+) (?:to|or more) ?)?(?:below (\S+))?", text).groups()
        return float(low or "-inf") <= cell < float(high or "inf")

    parts = (part.split(" is ") for part in condition.split(", and "))
    return all(any(is_met(name, text) for text in texts.split(", or ")) for name, texts in parts)


def by_hand(model, row):
    for number, (instruction, lines) in enumerate(model.rules, 1):
        total = sum(points for condition, points in lines if holds(condition, row))
        for bound, side, answer in re.findall(r"is (\S+) or (\w+), answer “(.*?)”", instruction):
            if total <= int(bound) if side == "less" else total >= int(bound):
                return number, answer
    assert instruction.endswith("ask a human.")
    return number, "defer"


def test_following_the_printed_rule_gives_the_models_decisions(heart_model):
    random = np.random.default_rng(0)
    x = random.normal(size=(900, 4))
    paired = table_of(x, 3 * x[:, 0] * x[:, 1] + x[:, 2] > random.logistic(size=900))
    careful = rs.StagedLearner(
        PRICES, most_deferred=0.1, losses=rs.Losses(false_reject=3000, false_accept=1000)
    )(paired)
    assert ", and " in str(careful) and "add the points" in str(heart_model)
    for model, table in ((heart_model, Table("heart_disease")), (careful, paired[:150])):
        decided = model.decide(table[~np.isnan(table.X).any(axis=1)])
        expected = [(row["Stage"], str(row["Decision"])) for row in decided]
        assert [by_hand(model, row) for row in decided] == expected


def test_the_default_is_beaten_by_no_plan_on_its_plot(heart_model, model):
    for own in (heart_model, model):
        others = [*own.alternatives.items(), *own.fixed_sets.items()]
        assert len(others) > 6
        assert all(score < own.score for price, score in others if price < own.mean_price)
        with_all = own.fixed_sets[max(own.fixed_sets)]
        assert all(score < with_all for price, score in others if price < own.mean_price)


def test_a_dear_mistake_is_made_less_often_and_buys_more_tests(model):
    new = clinic(1, 10_000)

    def outcome(model):
        decided = model.decide(new)
        is_wrong = decided.get_column("Decision") != new.Y
        mistakes = np.mean(is_wrong * np.where(new.Y == 1, 2000, 200))
        return decided.get_column("Price").mean(), mistakes

    losses = rs.Losses(false_reject=2000, false_accept=200)
    wary = rs.StagedLearner(PRICES, losses=losses, target="yes")(clinic(0))
    assert sum(outcome(wary)) < 0.7 * sum(outcome(model))
    assert wary.score == pytest.approx(outcome(wary)[1], rel=0.25) and "mistakes" in wary.summary
    trifles = rs.Losses(false_reject=20, false_accept=2)
    assert rs.StagedLearner(PRICES, losses=trifles, target="yes")(clinic(0)).mean_price < 2


def test_no_case_waits_for_a_cell_that_was_often_missing_in_training():
    def with_gaps(table):
        with table.unlocked():
            table.X[::3, 1] = np.nan
        return table

    model, new = rs.StagedLearner(PRICES)(with_gaps(clinic(0))), with_gaps(clinic(1, 300))
    assert ("x1",) in [stage.names for stage in model.stages]
    assert set(model.decide(new).get_column("Next")) == {"decided"}
    x0, x1, *_ = new.domain.attributes
    second = model.decide(new.transform(Domain([x0, x1])))[::3]
    assert set(second.get_column("Next")) <= {
        "decided",
        *(f"x1 if available; else {step}" for step in ("x2", "decided")),
    }
    assert "x1 if available; else x2" in second.get_column("Next")
    assert set(model.decide(new.transform(Domain([x0]))).get_column("Next")) == {"decided", "x1"}


def test_a_budget_bounds_the_mean_price(model):
    cheap = rs.StagedLearner(PRICES, budget=8)(clinic(0))
    assert 1 < cheap.mean_price <= 8 and cheap.stages == model.within(8).stages
    with pytest.raises(ValueError, match="cheapest plan costs 1 a case"):
        model.within(0.5)


def test_the_last_stage_may_ask_a_human(model):
    careful, new = rs.StagedLearner(PRICES, most_deferred=0.1)(clinic(0)), clinic(1, 4000)
    decided = careful.decide(new)
    deferred = decided[decided.get_column("Next") == "a human"]
    assert len(deferred) == pytest.approx(400, rel=0.2) and careful.deferred < 0.12
    assert {(str(row["Decision"]), float(row["Stage"])) for row in deferred} == {("defer", 3)}
    assert careful.stages[-1].error < model.stages[-1].error - 0.03


def test_a_useless_plan_defers_no_more_than_is_allowed():
    learner = rs.StagedLearner(PRICES, most_deferred=0.1, never=["x0", "x1", "x2"])
    assert told(learner, clinic(0, 200))[0].deferred < 0.15


def test_a_rare_class_is_not_passed_wholesale():
    rare, new = rs.StagedLearner(PRICES)(clinic(0, level=-8)), clinic(1, 5000, level=-8)
    assert rare.score_title == "balanced accuracy" and rare(new)[new.Y == 1].mean() > 0.85


def test_cheap_columns_that_decide_together_beat_their_dear_product():
    x = np.random.default_rng(0).normal(size=(600, 4))
    x[:, 2] = x[:, 0] * x[:, 1]
    found = rs.StagedLearner({"x0": 1, "x1": 1, "x2": 100, "x3": 1})(table_of(x, x[:, 2] > 0))
    assert found.stages[0].price <= 3 and found.within(3).score > 0.85
    assert found.score > 0.97


def test_a_test_that_settles_the_class_at_one_value_leaves_no_errors():
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 2))
    assert rs.StagedLearner({"x0": 1, "x1": 1})(table_of(x, x[:, 0] > 0.33)).score > 0.99


def test_columns_that_go_together_and_whose_differences_tell_are_all_bought():
    def measured(seed, n):
        random = np.random.default_rng(seed)
        own = random.normal(size=(n, 6))
        x = random.normal(size=(n, 1)) + 0.1 * own
        return table_of(x, random.random(n) < expit(own @ [1.5, -1.5, 1, -1, 0, 0] + x[:, 4]))

    new = measured(99, 3000)
    learner = rs.StagedLearner({f"x{column}": 1 for column in range(6)})
    assert np.mean(learner(measured(0, 800))(new) == new.Y) > 0.67


def test_a_patients_visits_do_not_prove_columns_of_noise():
    for seed in range(3):
        visits = kinds.table_from(kinds.patients(60, np.random.default_rng(seed), 900, 2.5))
        learner = rs.StagedLearner({variable.name: 1 for variable in visits.domain.attributes})
        assert learner(visits).mean_price < 1.7


def test_a_class_may_lie_in_one_group():
    table = kinds.table("5 groups", "many", signal=True, n=300)
    table = table[(table.Y < 7) | (table.get_column("group") == 0)]
    model = rs.StagedLearner({variable.name: 1 for variable in table.domain.attributes})(table)
    assert "x0" in model.stages[0].names and model.score > 0.25


def test_marks_hold_and_the_order_of_the_table_does_not_matter(model):
    table = clinic(0)
    marked = rs.StagedLearner(PRICES, keep=["x3"], never=["x2"])(table)
    assert "x3" in marked.stages[0].names and marked.stages[-1].price == 16
    turned = table[::-1].transform(Domain(table.domain.attributes[::-1], table.domain.class_var))
    assert rs.StagedLearner(PRICES)(turned).stages == model.stages


def test_columns_that_only_recognize_patients_are_not_taken_for_skill():
    noise = kinds.table("200 patients", "balanced", signal=False)
    learner = rs.StagedLearner({variable.name: 1 for variable in noise.domain.attributes})
    found, said = told(learner, noise)
    assert found.score < 0.62 and "not clearly above guessing" in said


def test_bad_tables_name_their_cause():
    with pytest.raises(ValueError, match="2 columns are always kept, but the size is 1"):
        rs.StagedLearner(PRICES, keep=("x0", "x1"), size=1)
    with pytest.raises(ValueError, match="no price for 'x3'"):
        rs.StagedLearner({"x0": 1, "x1": 1, "x2": 1})(clinic(0, 50))
    with pytest.raises(ValueError, match="numeric"):
        rs.StagedLearner(PRICES)(Table("housing"))


def test_an_allowed_loss_is_kept_to_on_new_cases_and_a_larger_one_is_cheaper():
    new = clinic(1, 20_000)
    tight, loose = (rs.StagedLearner(PRICES, max_loss=loss)(clinic(0)) for loss in (3, 15))
    with_all = np.mean(rs.StagedLearner(PRICES, most_stages=1)(clinic(0))(new) == new.Y)
    for own in tight, loose:
        assert 100 * (with_all - np.mean(own(new) == new.Y)) / 0.5 <= own.max_loss
    assert loose.mean_price < 0.5 * tight.mean_price < 0.5 * 111
    assert "loses at most 3 of 100 points" in tight.summary
    assert "Within this budget it may lose" in tight.within(1).summary


@pytest.mark.parametrize("step", [None, Impute()])
def test_a_text_is_read_word_by_word(tmp_path, step):
    tickets(600).to_csv(tmp_path / "tickets.csv", index=False)
    table = rs.decision_table(rs.read_table(tmp_path / "tickets.csv"), decision="escalated")
    prices = dict.fromkeys(own_columns(table.domain), 1)
    model = rs.StagedLearner(prices, preprocessors=step)(table)
    bought = [name for stage in model.stages for name in stage.names]
    assert "message" in bought and len(set(bought)) == len(bought)
    assert set(bought) <= set(own_columns(table.domain))
    assert re.search(r"message mentions '\w+'(:| is) yes", str(model)) and ": words" not in str(
        model
    )


def test_no_fold_is_measured_with_words_that_its_rows_helped_to_choose(tmp_path):
    def read(n_rows, seed):
        tickets(n_rows, seed).to_csv(tmp_path / "tickets.csv", index=False)
        return rs.read_table(tmp_path / "tickets.csv")

    flattery = []
    for seed in range(4):
        table = rs.decision_table(read(400, seed), decision="escalated")
        model = rs.StagedLearner(dict.fromkeys(own_columns(table.domain), 1))(table)
        new = read(2000, 99)
        answers = np.array(model.domain.class_var.values)[model(new).astype(int)]
        flattery.append(model.score - np.mean(answers == tickets(2000, 99)["escalated"]))
    assert abs(np.mean(flattery)) < 0.02
