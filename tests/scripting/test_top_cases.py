"""The cases to act on, and the hits to expect among them."""

import pickle

import numpy as np
import pytest
from Orange.classification import (
    KNNLearner,
    LogisticRegressionLearner,
    MajorityLearner,
    NaiveBayesLearner,
    TreeLearner,
)
from Orange.data import Domain

import orangecontrib.roughsets as rs
from tests import kinds
from tests.loans import told
from tests.promised import World, covers
from tests.scripting.test_promises import RARE, loans


def unlabelled(table):
    return table.transform(Domain(table.domain.attributes))


@pytest.mark.parametrize(
    "world",
    [
        World(level=-1.5, slope=1.5, n_rows=2000),
        RARE,
        World(level=-1.5, slope=1.5, n_rows=2000, n_groups=100, group_spread=1.2),
        World(level=-1.5, slope=1.5, n_rows=3000, n_groups=300, one_class_a_group=True),
    ],
)
def test_the_interval_covers_about_nine_times_in_ten(world):
    random = np.random.default_rng(0)
    assert 0.85 <= np.mean([covers(world, 2000, 200, random) for _ in range(400)]) <= 0.95


def test_the_list_is_the_likeliest_with_reasons():
    model, new = LogisticRegressionLearner()(loans(0)), loans(1)
    top = rs.top_cases(unlabelled(new), model, n=200)
    likeliest = np.argsort(-model(new, model.Probs)[:, 1])[:200]
    np.testing.assert_array_equal(top.rows.ids, new.ids[likeliest])
    np.testing.assert_array_equal(top.ranked.get_column("Rank")[likeliest], np.arange(1, 201))
    assert top.interval[0] <= new.Y[likeliest].sum() <= top.interval[1] < 1.4 * top.expected
    assert top.by_chance == pytest.approx(200 * new.Y.mean(), rel=0.25)
    assert str(top.rows[0]["Reason 1"]).startswith("x0 is high") and "by their risk" in str(top)
    shares, found = top.gains
    assert np.interp(0.1, shares, found) == pytest.approx(
        new.Y[likeliest].sum() / new.Y.sum(), abs=0.1
    )


@pytest.mark.parametrize(
    "learner", [KNNLearner(n_neighbors=1), NaiveBayesLearner(), rs.ScorecardLearner(lines=10)]
)
def test_a_model_is_not_taken_at_its_word(learner):
    """One neighbor is sure of every case, and right about each of its training rows."""
    new = loans(1, 4000)
    top = told(rs.top_cases, unlabelled(new), learner(loans(0, 3000)), n=150, reasons=0)[0]
    hits = new.Y[top.ranked.get_column("Top case") == 1].sum()
    assert top.expected == pytest.approx(hits, abs=22)


def test_columns_that_only_recognize_patients_promise_no_hits():
    noise = kinds.table("200 patients", "balanced", signal=False)
    top = told(rs.top_cases, noise, KNNLearner(), n=len(noise) // 5, reasons=0)[0]
    assert top.interval[0] <= top.by_chance <= top.interval[1]


def test_without_held_out_rows_no_hits_are_foretold():
    tree, new = TreeLearner()(loans(0, 500)), loans(1, 500)
    for rows in (unlabelled(new), tree.original_data):
        top, said = told(rs.top_cases, rows, tree, n=20)
        assert (len(top.rows), top.expected, top.gains) == (20, None, None)
        assert "cannot be told" in said
    assert told(rs.top_cases, new, tree, n=20)[0].expected < 15


def test_a_value_and_a_cost_propose_the_number_that_pays_best():
    model, new = LogisticRegressionLearner()(loans(0)), loans(1, 8000)
    top = rs.top_cases(unlabelled(new), model, value=100, cost=20, reasons=0)
    profits = np.cumsum(100 * new.Y[top.ranked.get_column("Rank").argsort()] - 20)
    assert len(top.rows) == top.proposed and profits[top.proposed - 1] > 0.93 * profits.max()
    none = rs.top_cases(new, model, value=10, cost=20)
    assert not len(none.rows) and "would pay" in none.summary


def test_a_saved_result_foretells_next_months_hits():
    top = rs.top_cases(loans(0), LogisticRegressionLearner(), n=100)
    new = unlabelled(loans(1))
    later = rs.top_cases(new, pickle.loads(pickle.dumps(top.model)), n=300)
    direct = rs.top_cases(new, LogisticRegressionLearner(), n=300, calibration=loans(0))
    assert later.summary == direct.summary
    np.testing.assert_array_equal(later.rows.metas, direct.rows.metas)


def test_ties_go_by_lot_and_not_by_the_order_of_the_file():
    new = loans(1)
    top = rs.top_cases(new[np.argsort(-new.Y)], MajorityLearner()(loans(0)), n=100)
    assert top.rows.Y.sum() < 20 and "100 were drawn by lot" in str(top)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({}, "Give n"), ({"n": 5, "value": 3}, "both the value"), ({"n": 0}, "n is 0")],
)
def test_bad_settings_name_their_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        rs.top_cases(loans(0, 50), LogisticRegressionLearner(), **settings)
