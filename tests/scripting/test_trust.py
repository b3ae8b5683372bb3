"""The check on unseen rows and three-way decisions."""

from collections import Counter
from functools import partial

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner, NaiveBayesLearner
from Orange.data import Domain, Table
from Orange.evaluation import CA, CrossValidation

import orangecontrib.roughsets as rs
from tests.tables import make, noise, shuffled, wdbc

GUESSING = "no better than guessing"
check_exact = partial(rs.check_reduct, reducer=rs.RoughReducer())


def test_the_reduct_of_wdbc_holds_and_that_of_noise_does_not():
    assert "The reduct holds" in check_exact(wdbc()).verdict
    assert GUESSING in check_exact(noise(80, 500), folds=3).verdict
    assert GUESSING in check_exact(shuffled(Table("heart_disease"))).verdict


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
    assert GUESSING in check_exact(shuffled(reference.table(name)), folds=3).verdict


def test_stability_counts_the_folds_that_chose_an_attribute(monkeypatch):
    """One gene decides. The others that a fold needs are there by luck, and do not recur."""
    table, chosen = noise(60, 300), []
    with table.unlocked():
        table.X[:, 7] += 2.5 * table.Y
    find = rs.RoughReducer._search
    monkeypatch.setattr(
        rs.RoughReducer, "_search", lambda *given: chosen.append(found := find(*given)) or found
    )
    stability = check_exact(table).stability
    assert stability == Counter(name for reduct in chosen for name in reduct.names)
    assert list(stability.values()) == sorted(stability.values(), reverse=True)
    assert stability["a7"] == len(chosen) == 10
    assert np.median(list(stability.values())) <= 2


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
    assert GUESSING not in check_exact(make(table.X[:, [0, 1, 4]], labels)).verdict
    assert GUESSING in check_exact(shuffled(make(table.X[:, :3], labels))).verdict


def test_the_verdict_names_what_limits_it():
    assert "12 rows are too few to tell" in check_exact(noise(12, 3)).verdict
    iris = Table("iris")
    assert "weighted" not in check_exact(iris).verdict
    weighted = Table.from_numpy(iris.domain, iris.X, iris.Y, W=np.arange(150) % 3 + 1.0)
    assert "each row is held out with its whole weight" in check_exact(weighted).verdict
