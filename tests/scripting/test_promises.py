"""Three-way decisions with a stated rate of errors."""

import pickle
import re

import numpy as np
import pytest
from Orange.classification import (
    KNNLearner,
    LogisticRegressionLearner,
    MajorityLearner,
    NaiveBayesLearner,
)
from Orange.data import DiscreteVariable, Domain, Table
from scipy.special import expit

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.threeway.calibration import on_model_levels
from orangecontrib.roughsets.core.threeway.policy import policy_by_costs, policy_by_promise
from orangecontrib.roughsets.core.threeway.sample import CalibrationSample
from tests import kinds
from tests.loans import told
from tests.made_up import table_of
from tests.promised import Future, World, sample_of

BOTH = rs.Promise(accept_error=0.15, reject_error=0.15)
RARE = World(level=-3.8, slope=1.6, n_rows=2000)


def loans(seed, n=2000, shift=0.0, level=-4.0):
    """6% are bad, which is the class "yes". The first two of four columns tell."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, 4)) + [shift, 0, 0, 0]
    return table_of(x, random.random(n) < expit(level + 1.6 * x[:, 0] + 0.9 * x[:, 1]))


@pytest.fixture(scope="module")
def model():
    return LogisticRegressionLearner()(loans(0))


@pytest.mark.parametrize(
    ("world", "promise", "least_decided"),
    [
        (World(), BOTH, 0.6),
        (World(slope=1.8, boldness=4), BOTH, 0.25),
        (RARE, rs.Promise(reject_error=0.02), 0.4),
        (RARE, rs.Promise(), 0.5),
        (RARE, rs.Promise(most_deferred=0.1), 0.9),
        (World(n_rows=3000, n_groups=300, one_class_a_group=True), BOTH, 0.3),
        (World(n_rows=2000, n_groups=100, group_spread=1.2), BOTH, 0.3),
    ],
)
def test_a_promise_holds_nine_times_in_ten(world, promise, least_decided):
    future = Future(world, 50_000)
    samples = (sample_of(world, np.random.default_rng(seed)) for seed in range(120))
    policies = [policy_by_promise(promise, sample) for sample in samples]
    assert sum(map(future.breaks, policies)) <= 12
    assert np.mean([future.outcome(p.thresholds)[0] for p in policies]) >= least_decided


def test_a_useless_model_seldom_proves_a_bound_just_below_the_rate_of_the_class():
    world, promise = RARE._replace(is_useless=True), rs.Promise(reject_error=0.05)
    future = Future(world, 50_000)
    samples = (sample_of(world, np.random.default_rng(seed)) for seed in range(120))
    policies = [policy_by_promise(promise, sample) for sample in samples]
    assert sum(map(future.breaks, policies)) <= 12
    assert sum(policy.promise.n_bounds for policy in policies) <= 12


def test_45_flawless_cases_are_the_least_that_promise_5_percent():
    def proven(n_cases, copies=1):
        groups = np.arange(n_cases + 20).repeat(copies)
        scores = np.where(groups < n_cases, 0.1, 0.9)
        sample = CalibrationSample(scores, scores > 0.5, np.ones(len(scores)), (groups,))
        return policy_by_promise(rs.Promise(reject_error=0.05), sample)

    assert proven(45).promise.reject_error == 0.05
    for policy in (proven(44), proven(44, copies=10)):
        assert policy.promise.reject_error is None and policy.shortfalls[0].more_rows


def test_bounds_that_both_reach_the_middle_leave_one_threshold():
    sample = sample_of(World(slope=8), np.random.default_rng(0))
    accept_from, reject_up_to = policy_by_promise(BOTH, sample).thresholds
    assert accept_from == reject_up_to and 0.2 < accept_from < 0.8


def test_costs_act_on_calibrated_probabilities():
    world, losses = (
        World(slope=1.8, boldness=4, n_rows=4000),
        rs.Losses(defer_member=0.1, defer_other=0.1),
    )
    future, sample = Future(world, 50_000), sample_of(world, np.random.default_rng(0))
    assert min(future.outcome(policy_by_costs(losses, None).thresholds)[1]) > 0.13
    decided, errors = future.outcome(policy_by_costs(losses, sample).thresholds)
    assert max(errors) < 0.08 and decided > 0.15


def test_the_default_is_a_promise_about_the_rarer_class(model):
    new = loans(2, 5000)
    decided = rs.three_way_decisions(new, model, calibration=loans(1))
    assert decided.domain["Decision"].values == ("is yes", "is not yes", "defer")
    policy = rs.three_way_policy(model, loans(1))
    passed = decided.get_column("Decision") == 1
    assert passed.mean() > 0.6 and new.Y[passed].mean() <= policy.promise.reject_error <= 0.03
    assert policy.summary.startswith("Passing ") and "% “yes” among them" in policy.summary
    flagged = decided[~passed & (new.X[:, 0] > 2)]
    assert np.mean([str(row["Reason 1"]).startswith("x0 is high") for row in flagged]) > 0.9
    safe = decided[new.X[:, 0] < -2]
    assert np.mean([str(row["Reason 1"]).startswith("x0 is low") for row in safe]) > 0.9


def test_passing_every_bad_loan_is_not_silent():
    majority = MajorityLearner()(loans(0))
    assert "every “yes” case passes" in told(rs.three_way_decisions, loans(1), majority)[1]


def test_what_cannot_be_promised_is_said_with_what_can(model):
    promise = rs.Promise(reject_error=0.01)
    policy, said = told(rs.three_way_policy, model, loans(1, 250), promise=promise)
    assert policy.summary == "The promise cannot be made, so all cases go to a human."
    assert "% can." in said and "more labelled rows" in said
    assert set(policy(loans(2, 50))) == {2}
    (shortfall,) = policy.policy.shortfalls
    laxer = rs.Promise(reject_error=shortfall.possible)
    assert rs.three_way_policy(model, loans(1, 250), promise=laxer).promise == laxer
    assert rs.three_way_policy(model, loans(1, 5000), promise=promise).promise == promise

    useless = MajorityLearner()(loans(0))
    assert "would not help" in told(rs.three_way_policy, useless, loans(1), promise=promise)[1]
    tight = rs.Promise(reject_error=0.01, most_deferred=0.05)
    said = told(rs.three_way_policy, model, loans(1, 5000), promise=tight)[1]
    assert "more than 5% of the cases to review" in said


def test_training_rows_are_refused_also_from_a_second_copy(model):
    for rows in (model.original_data[:500], loans(0), loans(0)[::3]):
        with pytest.raises(ValueError, match="own training rows"):
            rs.three_way_policy(model, rows)
    mixed = Table.concatenate([loans(0)[:100], loans(1)])
    assert "100 of the 2,100 labelled rows" in told(rs.three_way_policy, model, mixed)[1]
    titanic = Table("titanic")
    bayes = NaiveBayesLearner()(titanic[::2])
    assert "training rows" not in told(rs.three_way_policy, bayes, titanic[1::2])[1]


def test_a_saved_model_of_orange_is_vouched_for_only_on_the_users_word(model):
    saved = pickle.loads(pickle.dumps(model))
    with pytest.raises(ValueError, match="does not say which rows"):
        rs.three_way_policy(saved, loans(0))
    assert rs.three_way_policy(saved, loans(1), assume_unseen=True).promise.n_bounds


@pytest.mark.parametrize("n_rows", [1500, 8000])
def test_a_saved_model_knows_its_training_rows(n_rows):
    """Of 8,000 rows it remembers a sample. The model inside a policy does so too."""
    training = loans(0, n_rows)
    policy = rs.three_way_policy(LogisticRegressionLearner()(training), loans(1))
    card = rs.ScorecardLearner(lines=8)(training)
    for fitted, columns in ((policy, 4), (card, 2)):
        saved = pickle.loads(pickle.dumps(fitted))
        domain = Domain(training.domain.attributes[:columns], training.domain.class_var)
        with pytest.raises(ValueError, match="own training rows"):
            rs.three_way_policy(saved, loans(0, n_rows)[::-2].transform(domain))
        renewed, said = told(rs.three_way_policy, saved, loans(2).transform(domain))
        assert renewed.promise.n_bounds and "training rows" not in said


@pytest.mark.parametrize(
    ("kind", "cause"), [("200 patients", "groups of"), ("drifting", "earlier")]
)
def test_rows_of_known_groups_or_earlier_times_are_refused(kind, cause):
    table = kinds.table(kind, "balanced", signal=True)
    with pytest.raises(ValueError, match=cause):
        rs.three_way_policy(NaiveBayesLearner()(table[::2]), table[1::2])
    saved = pickle.loads(pickle.dumps(rs.RoughRulesLearner()(table[::2])))
    with pytest.raises(ValueError, match=cause):
        rs.three_way_policy(saved, table[1::2])


def test_rows_that_chose_the_columns_are_refused():
    reduced = rs.RoughReducer(max_attributes=2)(loans(0, 300))
    for source in NaiveBayesLearner(), NaiveBayesLearner()(reduced[:150]):
        with pytest.raises(ValueError, match="reduced already"):
            rs.three_way_policy(source, reduced[150:])


def test_a_learner_is_tested_on_whole_groups():
    noise, signal = (kinds.table("200 patients", "balanced", signal=s) for s in (False, True))
    promise = rs.Promise(accept_error=0.25, reject_error=0.25)
    assert not rs.three_way_policy(KNNLearner(), noise, promise=promise).promise.n_bounds
    assert rs.three_way_policy(
        LogisticRegressionLearner(), signal, promise=promise
    ).promise.n_bounds


def test_a_saved_policy_decides_alike_and_notices_other_rows():
    policy = rs.three_way_policy(LogisticRegressionLearner(), loans(0))
    saved, new = pickle.loads(pickle.dumps(policy)), loans(3, 400)
    unlabelled = new.transform(Domain(new.domain.attributes[::-1]))
    decided, said = told(saved.decide, unlabelled)
    assert not said
    np.testing.assert_array_equal(decided.metas, policy.decide(new).metas)
    np.testing.assert_array_equal(decided.metas, rs.three_way_decisions(new, saved).metas)
    np.testing.assert_array_equal(saved(new), decided.get_column("Decision"))
    assert str(saved.decide(new[:1])[0]["Reason 1"]) == str(decided[0]["Reason 1"])
    assert "unlike the labelled rows, in 'x0'." in told(saved.decide, loans(3, 400, shift=0.6))[1]


@pytest.fixture(scope="module")
def branch_policy():
    """x0 tells much and x2 nothing. x4 is a branch, and branch "c" is risky."""
    random = np.random.default_rng(0)
    x = np.c_[random.normal(size=(4000, 4)), random.integers(3, size=4000)]
    x[random.random(4000) < 0.1, 1] = np.nan
    risks = expit(-4 + 2 * x[:, 0] + np.nan_to_num(x[:, 1]) + 2 * (x[:, 4] == 2))
    table = table_of(x, random.random(4000) < risks, [4])
    promise = rs.Promise(reject_error=0.04)
    policy = rs.three_way_policy(LogisticRegressionLearner(), table[:3000], promise=promise)
    return pickle.loads(pickle.dumps(policy)), table[3000:]


def with_gaps(table, column):
    gappy = table.copy()
    with gappy.unlocked():
        gappy.X[:200, column] = np.nan
    return gappy


def test_a_row_is_deferred_whose_telling_cell_is_missing_as_it_never_was(branch_policy):
    policy, new = branch_policy
    decided, said = told(policy.decide, with_gaps(new, 0))
    actions = decided.get_column("Decision")
    assert (policy(new)[:200] == 1).mean() > 0.6 and (actions[:200] == 1).mean() < 0.1
    np.testing.assert_array_equal(actions[200:], policy(new)[200:])
    assert "missing or unknown cell in 'x0'" in said
    assert np.mean(decided.get_column("Reason 1")[:200] == "x0 is missing or unknown") > 0.6
    np.testing.assert_array_equal(told(policy, with_gaps(new, 0))[0], actions)


def test_a_usual_gap_and_one_in_an_idle_column_defer_next_to_nothing(branch_policy):
    policy, new = branch_policy
    assert "missing or unknown" not in told(policy.decide, with_gaps(new, 1))[1]
    assert np.mean(told(policy, with_gaps(new, 2))[0][:200] != policy(new)[:200]) < 0.05


def test_a_new_category_passes_only_where_every_known_one_would(branch_policy):
    policy, new = branch_policy
    *numbers, branch = new.domain.attributes
    domain = Domain([*numbers, DiscreteVariable("x4", (*branch.values, "new"))])
    first = np.arange(len(new)) < 200
    unknown, risky = (
        told(
            policy, Table.from_numpy(domain, np.c_[new.X[:, :4], np.where(first, own, new.X[:, 4])])
        )[0]
        for own in (3, 2)
    )
    np.testing.assert_array_equal(unknown, risky)
    assert 0.3 < (unknown[:200] == 1).mean() < 0.8


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"promise": BOTH}, "needs labelled rows"),
        ({"promise": BOTH, "losses": rs.Losses()}, "Give one of them"),
        ({"promise": 0.05}, "promise is 0.05"),
        ({"calibration": loans(1)[loans(1).Y == 0]}, "None of the"),
        ({"calibration": Table("iris")}, "known class in 'y'"),
    ],
)
def test_bad_settings_name_their_cause(model, settings, cause):
    with pytest.raises(ValueError, match=cause):
        rs.three_way_decisions(loans(2, 20), model, **settings)


@pytest.mark.parametrize("bad", [{"accept_error": 5}, {"reject_error": 0}, {"confidence": 1}])
def test_a_promise_takes_shares(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        rs.Promise(**bad)


@pytest.mark.parametrize("seed", [0, 5])
def test_rules_pass_as_many_new_cases_as_their_promise_says(seed):
    """Each fold's rules give their largest group a slightly different probability."""
    promise = rs.Promise(reject_error=0.2 if seed else 0.15)
    learner, new = rs.RoughRulesLearner(), loans(99, 3000, level=-2)
    policy = rs.three_way_policy(learner, loans(seed, 1500, level=-2), promise=promise)
    stated = int(re.match(r"Passing (\d+)%", policy.summary)[1]) / 100
    is_passed = policy(new) == 1
    assert is_passed.mean() == pytest.approx(stated, abs=0.08)
    assert new.Y[is_passed].mean() <= promise.reject_error


def test_only_the_scores_of_a_model_with_few_levels_are_rounded():
    folds = np.array([0.11, 0.13, 0.16, 0.55, 0.7])
    leaves, smooth = np.repeat([0.14, 0.6], 100), np.linspace(0, 1, 200)
    assert on_model_levels(folds, leaves).tolist() == [0.14, 0.14, 0.14, 0.6, 0.6]
    assert on_model_levels(folds, smooth) is folds
    votes = np.array([0, 0, 0.5, 1, 1])
    assert on_model_levels(votes, np.repeat([0.0, 1.0], 100)) is votes
