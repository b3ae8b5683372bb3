"""Reasons and what-ifs, for models with points and for any other."""

import pickle
from itertools import product

import numpy as np
import pytest
from Orange.base import Model
from Orange.classification import LogisticRegressionLearner, NaiveBayesLearner, SklTreeLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import Discretize, Normalize
from Orange.regression import LinearRegressionLearner

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.orange.explanation.changes import NOT_FOUND, NOT_NEEDED, what_if
from orangecontrib.roughsets.orange.explanation.reasons import explain
from tests.causes import planted
from tests.made_up import table_of


class Summing(Model):
    """Says "yes" once a weighted sum passes a bound."""

    def __init__(self, table, slopes, bound):
        super().__init__(table.domain)
        self.slopes, self.bound = np.array(slopes), bound

    def predict(self, X):
        share = 1 / (1 + np.exp(self.bound - X @ self.slopes))
        return np.column_stack([1 - share, share])


def texts(table, name):
    return list(table.get_column(name))


@pytest.mark.parametrize("learner", [LogisticRegressionLearner(), SklTreeLearner(max_depth=4)])
@pytest.mark.parametrize("seed", range(3))
def test_the_first_reason_is_the_planted_cause(learner, seed):
    train, (new, causes) = planted(seed)[0], planted(seed + 100)
    explained = explain(new[causes >= 0], learner(train), reference=train)
    named = [reason.split(" ")[0] for reason in texts(explained, "Reason 1")]
    assert np.mean(np.array(named) == [f"x{cause}" for cause in causes[causes >= 0]]) >= 0.9


def test_points_give_exact_reasons_even_for_one_row_of_a_saved_model():
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 4))
    table = table_of(x, x @ [1, -3, 2, 0] + random.logistic(size=600) > 0)
    model = pickle.loads(pickle.dumps(rs.ScorecardLearner()(table)))
    model.profile = None  # as in a model of release 3.0
    row = table_of(np.array([[2.0, -1.5, -1.0, 0.0]]), np.array([True]))
    explained = explain(row, model, target="yes")
    assert str(explained[0]["Answer"]) == "yes"
    assert list(explained.metas[0, 3:5]) == ["x1 is -1.5", "x0 is 2"]
    against = explain(row, model, reference=table, target="no", top=1)
    assert explain(row, model, reference=table, target="no").metas[0, -1] == ""
    assert list(against.metas[0, 3:]) == ["x2 is low (-1)"]


@pytest.mark.parametrize("step", [Normalize(), Discretize()])
def test_a_scorecards_totals_and_what_ifs_follow_its_preprocessors(step):
    heart = Table("heart_disease")
    model, rows = rs.ScorecardLearner(preprocessors=step)(heart), heart[:20]
    assert texts(explain(rows, model), "Total") == model.totals(rows).tolist()
    assert (model(what_if(rows, model)) != model(rows)).all()


def test_reasons_are_worded_against_the_training_rows_whatever_the_file():
    random = np.random.default_rng(0)
    x = random.normal(40, 10, (600, 2)).round()
    table = table_of(x, x[:, 0] + random.normal(0, 4, 600) > 50)
    indebted = table_of(np.c_[np.arange(70, 130), np.full(60, 40)], np.ones(60, bool))
    for learner in (rs.ScorecardLearner(), rs.RoughRulesLearner()):
        saved = pickle.loads(pickle.dumps(learner(table)))
        assert texts(explain(indebted[:1], saved), "Reason 1") == ["x0 is high (70)"]
        mixed = Table.concatenate([indebted, table[:40]])
        assert texts(explain(mixed, saved), "Reason 1")[0] == "x0 is high (70)"
        assert saved(what_if(indebted[:1], saved)) == 0
    with pytest.raises(ValueError, match="Give reference rows"):
        explain(indebted, pickle.loads(pickle.dumps(LogisticRegressionLearner()(table))))


def test_a_scorecard_gives_its_total_and_the_users_codes_and_wording():
    x = np.random.default_rng(0).normal(size=(400, 2))
    x[0] = 2
    table = table_of(x, x @ [2, 1] + np.random.default_rng(1).logistic(size=400) > 1)
    model = rs.ScorecardLearner(reasons={"x0": ("R7", "Too much debt")})(table)
    explained = explain(table[:1], model)
    assert explained[0]["Total"] == model.totals(table[:1])[0]
    assert explained[0]["Probability of yes"] == model(table[:1], Model.Probs)[0, 1]
    assert list(explained.metas[0, 3:]) == ["Too much debt", "x1 is high (2)", "", "R7", "x1", ""]


def test_a_number_is_explained_toward_its_side():
    x = np.random.default_rng(0).normal(size=(200, 3))
    x[:2] = [[3, 0, 0], [0, 3, 0]]
    table = table_of(x, 5 * x[:, 0] - 4 * x[:, 1])
    model = LinearRegressionLearner()(table)
    assert texts(explain(table[:2], model), "Reason 1") == [
        "x0 is high (3), which raises it",
        "x1 is high (3), which lowers it",
    ]
    changed = what_if(table[:2], model, target=10.0)
    assert 9.5 < model(changed)[0] <= 10 <= model(changed)[1]


@pytest.mark.parametrize(
    "learner", [LogisticRegressionLearner(), SklTreeLearner(random_state=0), NaiveBayesLearner()]
)
def test_every_change_turns_the_answer_with_real_values_and_spares_fixed_columns(learner):
    heart = Table("heart_disease")
    model, rows, fixed = learner(heart), heart[::4], ("age", "gender", "chest pain")
    changed = what_if(rows, model, target="0", fixed=fixed)
    said = np.array(texts(changed, "Change"))
    differs = ~np.isclose(changed.X, rows.X, equal_nan=True)
    assert ((said == NOT_NEEDED) == (model(rows) == 0)).all()
    assert (said != NOT_FOUND).all() and (model(changed) == 0).all()
    assert not differs[said == NOT_NEEDED].any()
    assert not differs[:, [heart.domain.index(name) for name in fixed]].any()
    for row, column in zip(*np.nonzero(differs), strict=True):
        assert changed.X[row, column] in heart.X[:, column]
        assert f"{heart.domain[int(column)].name} from " in said[row]


def test_the_change_is_the_fewest_and_then_the_shortest():
    x = np.array(list(product(range(100), [0, 1], [0, 1, 2])), float)
    table = table_of(x, x[:, 0] > 50)
    model = Summing(table, [0.1, 2, 0.1], 10.55)
    rows = table_of(np.array([[80, 1, 0], [10, 0, 0.0]]), np.zeros(2, bool))
    changed = what_if(rows, model, reference=table)
    assert texts(changed, "Change") == ["x0 from 80 to 86", "x0 from 10 to 86; x1 from 0 to 1"]
    stuck = what_if(rows, model, reference=table, fixed=["x0"])
    assert texts(stuck, "Change") == [NOT_FOUND] * 2 and (stuck.X == rows.X).all()


def test_a_change_is_found_where_no_single_one_moves_the_model():
    x = np.random.default_rng(0).integers(0, 2, (400, 5))
    table = table_of(x, x[:, :3].all(axis=1), range(5))
    row = table[np.flatnonzero(~x.any(axis=1))[:1]]
    changed = what_if(row, SklTreeLearner()(table), target="yes")
    assert texts(changed, "Change") == ["x0 from a to b; x1 from a to b; x2 from a to b"]


def test_a_second_file_with_other_types_and_fewer_categories_is_explained():
    train = planted(0)[0]
    columns = [ContinuousVariable(f"x{i}") for i in (5, 4, 3, 1)]
    columns += [DiscreteVariable("x0", ("0", "1")), DiscreteVariable("x2", ("d",))]
    new = Table.from_numpy(Domain(columns), np.zeros((1, 6)))
    model = LogisticRegressionLearner()(train)
    assert texts(explain(new, model), "Reason 1") == ["x2 is d"]
    changed = what_if(new, model, fixed=["x0", "x1", "x3", "x4", "x5"])
    assert texts(changed, "Change")[0].startswith("x2 from d to ")
    assert str(changed[0]["x2"]) in "abc" and str(explain(changed, model)[0]["Answer"]) == "no"


def test_a_column_that_the_model_does_not_read_may_be_absent():
    x = np.random.default_rng(0).integers(0, 2, (200, 3))
    table = table_of(x, x[:, 1] > 0, range(3))
    model = rs.RoughRulesLearner()(table)
    rows = table[:1].transform(Domain([table.domain["x1"]]))
    assert texts(explain(rows, model), "Reason 1") == [f"x1 is {rows[0]['x1']}"]
    assert model(what_if(rows, model)) != model(rows)


def test_bad_input_names_the_remedy():
    table = planted(0)[0]
    model = LogisticRegressionLearner()(table)
    with pytest.raises(ValueError, match="Give reference rows"):
        explain(table[:1], pickle.loads(pickle.dumps(model)))
    with pytest.raises(ValueError, match="no column 'agee'"):
        what_if(table[:1], model, fixed=["agee"])
    with pytest.raises(ValueError, match="Choose one of 'no', 'yes'"):
        what_if(table[:1], model, target="maybe")
    with pytest.raises(ValueError, match="no rows"):
        explain(table[:0], model)
