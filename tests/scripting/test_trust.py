"""The check on unseen rows, tuning, and three-way decisions."""

from collections import Counter

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner, NaiveBayesLearner
from Orange.data import Domain, Table
from Orange.evaluation import CA, CrossValidation

import orangecontrib.roughsets as rs
from tests.tables import five_of_fifty, make, noise, shuffled, wdbc

GUESSING = "no better than guessing"


def test_the_reduct_of_wdbc_holds_and_that_of_noise_does_not():
    assert "The reduct holds" in rs.check_reduct(wdbc()).verdict
    assert GUESSING in rs.check_reduct(noise(80, 500)).verdict
    assert GUESSING in rs.check_reduct(shuffled(Table("heart_disease"))).verdict


def test_scores_are_those_of_cross_validation():
    heart, learner = Table("heart_disease"), NaiveBayesLearner()
    reducer = rs.RoughReducer(max_attributes=3)
    checked = rs.check_reduct(heart, reducer, learner, folds=5)
    results = CrossValidation(k=5)(heart, [rs.ReducedLearner(learner, reducer), learner])
    assert [checked.reduct.accuracy, checked.all_attributes.accuracy] == pytest.approx(CA(results))
    assert checked.guessing.accuracy == pytest.approx(164 / 303)
    assert checked.guessing.balanced_accuracy == pytest.approx(0.5)
    assert list(checked.curve) == [1, 2, 3]
    assert sum(checked.stability.values()) == 15


def test_under_costs_the_check_compares_with_the_best_trivial_policy():
    losses = rs.Losses(false_accept=1, false_reject=5, defer_member=0.5, defer_other=0.5)
    reducer = rs.RoughReducer(measure=rs.DecisionCost(losses=losses, target="c0"))
    checked = rs.check_reduct(wdbc(), reducer, LogisticRegressionLearner(), folds=3)
    assert checked.guessing.cost == pytest.approx(0.5)
    assert checked.reduct.cost < 0.25


@pytest.mark.parametrize("name", ["german-credit", "colon"])
def test_shuffled_labels_are_found_out(reference, name):
    assert GUESSING in rs.check_reduct(shuffled(reference.table(name))).verdict


def test_stability_counts_the_folds_that_chose_an_attribute(monkeypatch):
    """One gene decides. The others that a fold needs are there by luck, and do not recur."""
    table, chosen = noise(60, 300), []
    with table.unlocked():
        table.X[:, 7] += 2.5 * table.Y
    find = rs.RoughReducer.find
    monkeypatch.setattr(
        rs.RoughReducer, "find", lambda *given: chosen.append(found := find(*given)) or found
    )
    stability = rs.check_reduct(table).stability
    assert stability == Counter(name for reduct in chosen for name in reduct.names)
    assert list(stability.values()) == sorted(stability.values(), reverse=True)
    assert stability["a7"] == len(chosen) == 10
    assert np.median(list(stability.values())) <= 2


def test_tuning_leaves_out_the_columns_that_explain_noise():
    table = five_of_fifty(100_000, flipped=0.05)
    assert len(rs.RoughReducer().find(table).names) > 10
    tuned = rs.RoughReducer(tune=True).find(table)
    assert sorted(tuned.names) == ["a0", "a1", "a2", "a3", "a4"]
    assert "5 attributes" in tuned.tuning.reason


def test_tuning_keeps_the_column_of_a_rare_class():
    random = np.random.default_rng(0)
    values = random.integers(2, size=(1500, 12))
    labels = values[:, 0] ^ (random.random(1500) < 0.15)
    labels[:15], values[:, 7] = 2, np.arange(1500) < 15
    assert set(rs.RoughReducer(tune=True).find(make(values, labels, 2)).names) == {"a0", "a7"}


def test_tuning_follows_the_costs():
    """a1 only lifts the chance of c1 from 2% to 30%, which pays if missing a c1 is dear."""
    random = np.random.default_rng(0)
    values = random.integers(2, size=(3000, 6))
    chance = np.where(values[:, 0], 0.97, np.where(values[:, 1], 0.3, 0.02))
    table = make(values, random.random(3000) < chance, 2)
    losses = rs.Losses(false_accept=1, false_reject=10, defer_member=9, defer_other=0.9)
    reducer = rs.RoughReducer(measure=rs.DecisionCost(losses=losses, target="c1"), tune=True)
    assert {"a0", "a1"} <= set(reducer.find(table).names)


def test_tuning_is_seeded():
    first, second = (rs.RoughReducer(tune=True, n_jobs=n).find(wdbc()) for n in (1, 2))
    assert (first.names, first.tuning) == (second.names, second.tuning)


def test_each_decision_is_the_cheapest_action():
    heart = Table("heart_disease")
    model = LogisticRegressionLearner()(heart)
    losses = rs.Losses(false_accept=2, false_reject=5, defer_member=0.5, defer_other=0.5)
    unlabelled = heart.transform(Domain(heart.domain.attributes))
    decided = rs.three_way_decisions(unlabelled, model, losses=losses, target="1")
    chance = model(heart, model.Probs)[:, 1]
    expected = np.where(chance >= 0.75, "is 1", np.where(chance <= 0.1, "is not 1", "defer"))
    assert [str(row["Decision"]) for row in decided] == expected.tolist()
    assert len(set(expected)) == 3
    with pytest.raises(ValueError, match="target"):
        rs.three_way_decisions(heart, model, target="ill")


def test_two_stray_rows_of_a_third_class_do_not_hide_a_lead():
    table = wdbc()
    labels = np.r_[2, 2, table.Y[2:]].astype(int)
    assert GUESSING not in rs.check_reduct(make(table.X[:, [0, 1, 4]], labels)).verdict
    assert GUESSING in rs.check_reduct(shuffled(make(table.X[:, :3], labels))).verdict


def test_the_verdict_names_what_limits_it():
    assert "12 rows are too few to tell" in rs.check_reduct(noise(12, 3)).verdict
    iris = Table("iris")
    assert "weighted" not in rs.check_reduct(iris).verdict
    weighted = Table.from_numpy(iris.domain, iris.X, iris.Y, W=np.arange(150) % 3 + 1.0)
    assert "a weighted row is held out whole" in rs.check_reduct(weighted).verdict


def test_a_cut_is_not_credited_to_tuning():
    reducer = rs.RoughReducer(tune=True, max_attributes=3)
    assert reducer.find(Table("heart_disease")).stop_reason == "max_attributes"


def test_tuning_goes_past_a_reduct_that_is_too_short_to_predict():
    """Twenty noisy copies of the class: a few separate 100 rows, but each further one helps."""
    random = np.random.default_rng(0)
    labels = np.arange(100) % 5
    values = np.where(random.random((100, 20)) < 0.5, labels[:, None], random.choice(5, (100, 20)))
    table = make(np.c_[values, np.zeros((100, 4))], labels, 5)
    exact, tuned = (rs.RoughReducer(tune=t, prune=False).find(table) for t in (False, True))
    assert tuned.names[: len(exact.names)] == exact.names
    assert len(exact.names) < len(tuned.names) <= 12
    assert "The search ended earlier" in tuned.tuning.reason
