"""A model meets another file, whose columns Orange has typed in another way."""

import pickle

import numpy as np
import pytest
from Orange.classification import (
    CalibratedLearner,
    LogisticRegressionLearner,
    NaiveBayesLearner,
    TreeLearner,
)
from Orange.data import Domain, Table
from Orange.data.table import DomainTransformationError
from Orange.preprocess import Normalize, ProjectPCA

import orangecontrib.roughsets as rs
from tests import loans
from tests.loans import prepared, told

HEADER = ["heating", "garages", "rate", "sold"]
ALL = rs.RoughReducer(keep=HEADER[:3])
LEARNERS = {
    "neighborhood": rs.NeighborhoodLearner(granulation=rs.Granulation(radius=0.1)),
    "rules": rs.RoughRulesLearner(general=False),
    "ensemble": rs.ReductEnsembleLearner(n_members=3, reducer=ALL, diversity="alpha", n_jobs=1),
    "tree": rs.ReducedLearner(TreeLearner(), ALL),
    "logistic": rs.ReducedLearner(LogisticRegressionLearner(), ALL),
    "calibrated": rs.ReducedLearner(CalibratedLearner(NaiveBayesLearner()), ALL),
}
each_learner = pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
HEATINGS = ["gas", "oil", "wood", "coal", "solar", "none"]
FIRST = [
    [heating, garages, rate, "yes" if (heating < "o") + (garages > 0) + (rate > 2) > 1 else "no"]
    for heating in HEATINGS
    for garages in (0, 1, 4)
    for rate in (0.5, 1.5, 2.5, 3.5)
]
#: Rows for which Orange takes the heating for free text and the garages for categories.
ROWS = [0, 17, 26, 43, 52, 67]


def month(tmp_path, rows, header=HEADER, **options):
    return loans.read(tmp_path, rows, header, **options)


def shares(model, table):
    return model(table, model.Probs)


@each_learner
def test_columns_are_matched_whatever_their_type(tmp_path, learner):
    first, _ = prepared(month(tmp_path, FIRST))
    model = learner(first)
    expected = shares(model, first)[ROWS]
    assert len(np.unique(expected.argmax(axis=1))) == 2
    second = month(tmp_path, [FIRST[i] for i in ROWS])
    assert second.domain["heating"].is_string and second.domain["garages"].is_discrete
    rows = [[str(cell).replace(".", ",") for cell in FIRST[i]] for i in ROWS]
    respelt = month(tmp_path, rows, [f"{name.upper()} " for name in HEADER], separator=";")
    for table in (second, prepared(second)[0], prepared(second, missing="*")[0], respelt):
        for predictor in (model, pickle.loads(pickle.dumps(model))):
            found, said = told(shares, predictor, table)
            np.testing.assert_allclose(found, expected)
            assert not said
    if learner is not LEARNERS["calibrated"]:  # which takes no single row
        np.testing.assert_allclose(shares(model, second[1]), expected[1])


@each_learner
def test_absent_columns_are_refused_and_unseen_values_are_named(tmp_path, learner):
    model = learner(prepared(month(tmp_path, FIRST))[0])
    rows = [["steam", "two", 0.5], ["gas", 1, 3.5]] * 2
    said = told(model, month(tmp_path, rows, HEADER[:3]))[1]
    assert "never seen 'steam' in 'heating'" in said
    assert "needs numbers in 'garages', and takes 'two' for missing" in said
    with pytest.raises(ValueError, match="lacks 'rate'.*rename 'interest'"):
        model(month(tmp_path, rows, [*HEADER[:2], "interest"]))
    with pytest.raises(ValueError, match="'rate' must hold numbers, and has mostly cells such as"):
        model(month(tmp_path, [["gas", 1, "low"]] * 4, HEADER[:3]))
    with pytest.raises(DomainTransformationError, match="lacks 'heating'"):
        model(Table("iris").transform(Domain(Table("iris").domain.attributes)))


def test_a_column_that_the_model_never_reads_may_be_absent(tmp_path):
    rows = [[heating, 4, rate, "yes" if rate > 2 else "no"] for heating, _, rate, _ in FIRST]
    first, _ = prepared(month(tmp_path, rows))
    second = month(tmp_path, [[0.5, "a"], [3.5, "b"], [1.5, "c"]], ["rate", "note"])
    assert LEARNERS["tree"](first)(second).tolist() == [0, 1, 0]


def test_an_unseen_code_is_not_taken_for_a_like_number(tmp_path):
    rows = [["1_11", "yes"], ["1.1", "yes"], ["x", "no"]] * 6
    model = LEARNERS["rules"](prepared(month(tmp_path, rows, ["code", "ok"]))[0])
    second = month(tmp_path, [["x", "no"], ["11_1", "no"], ["1.10", "no"]] * 3, ["code", "ok"])
    assert "never seen '1.10' and '11_1'" in told(model, second[:3])[1]
    with pytest.raises(ValueError, match="never seen: '1.10' and '11_1'"):
        model(second)


@pytest.mark.parametrize("learner", [TreeLearner(), LEARNERS["rules"], LEARNERS["logistic"]])
@pytest.mark.parametrize("marked", ["first", "second"])
def test_a_missing_mark_may_occur_in_one_file_only(tmp_path, learner, marked):
    def both(mark):
        gaps = [[h, g, mark if i % 7 == 0 else r, s] for i, (h, g, r, s) in enumerate(FIRST)]
        files = month(tmp_path, gaps), month(tmp_path, FIRST)
        return files if marked == "first" else files[::-1]

    (first, second), (clean_first, clean_second) = both(-999), both("?")
    expected = shares(learner(prepared(clean_first)[0]), clean_second)
    model = learner(prepared(first, missing=-999)[0])
    for table in (second, prepared(second, missing=-999)[0]):
        np.testing.assert_allclose(shares(model, table), expected)


def test_codes_keep_their_meaning_when_orange_reads_them_as_numbers(tmp_path):
    rows = [[code, "yes" if code in ("02", "X") else "no"] for code in ("X", "01", "02", "03")] * 5
    model = rs.RoughRulesLearner(general=False)(prepared(month(tmp_path, rows, ["code", "ok"]))[0])
    second = month(tmp_path, rows[1:4] * 2, ["code", "ok"])
    assert second.domain["code"].is_continuous
    assert model(second).tolist() == [0, 1, 0] * 2


@pytest.mark.parametrize("learner", [LEARNERS["rules"], LEARNERS["tree"]])
def test_classes_are_matched_by_their_text(tmp_path, learner):
    rows = [[*row[:3], 3 + (row[3] == "yes") + (row[0] == "oil") * 2] for row in FIRST]
    model = learner(prepared(month(tmp_path, rows))[0])
    second, _ = prepared(month(tmp_path, [row for row in rows if row[3] != 3]))
    assert (model(second) == second.Y).mean() > 0.9


def test_a_rescaled_column_is_not_taken_for_the_original():
    iris = Table("iris")
    model, scaled = LEARNERS["neighborhood"](iris), Normalize()(iris).domain
    mixed = iris.transform(Domain([scaled[0], *iris.domain.attributes[1:]]))
    with pytest.raises(ValueError, match="'sepal length' computed in another way"):
        model(mixed)


def test_columns_are_matched_before_a_preprocessor(tmp_path):
    first, _ = prepared(month(tmp_path, FIRST))
    model = rs.NeighborhoodLearner(preprocessors=[ProjectPCA(n_components=4)])(first)
    second = month(tmp_path, [FIRST[i] for i in ROWS])
    np.testing.assert_allclose(shares(model, second), shares(model, first)[ROWS])


def test_three_way_decisions_match_columns_for_any_model(tmp_path):
    first, _ = prepared(month(tmp_path, FIRST))
    model, second = TreeLearner()(first), month(tmp_path, [FIRST[i] for i in ROWS])
    decided = rs.three_way_decisions(second, model, target="yes")
    np.testing.assert_allclose(decided.get_column("P(yes)"), shares(model, first)[ROWS, 1])
    fewer = first.transform(Domain(first.domain.attributes[:2]))
    with pytest.raises(ValueError, match="lacks 'rate'"):
        rs.three_way_decisions(fewer, model, target="yes")


def test_a_converted_column_is_computed_for_one_row(tmp_path):
    raw = month(tmp_path, FIRST)
    table, _ = prepared(raw, categorical="garages", missing="*")
    assert [v.compute_value(raw[-1]) for v in table.domain.attributes] == table.X[-1].tolist()
    np.testing.assert_array_equal(table.domain.convert(raw[-1])[0], table.X[-1])


def test_a_subclass_of_table_is_kept(tmp_path):
    class Special(Table):
        pass

    raw = month(tmp_path, FIRST)
    table, _ = prepared(Special.from_table(raw.domain, raw), missing="*")
    model = rs.RoughRulesLearner(general=False)(table)
    new = month(tmp_path, [["steam", 0, 0.5, "no"], *FIRST])
    results = table, rs.RoughReducer()(table), rs.three_way_decisions(table, model, target="no")
    results += (model.data_to_model_domain(Special.from_table(new.domain, new)),)
    assert {type(result) for result in results} == {Special}


@each_learner
def test_learners_say_what_they_cannot_do(learner):
    domain = Table("iris").domain
    assert learner.incompatibility_reason(domain) is None
    assert "no target" in learner.incompatibility_reason(Domain(domain.attributes))
    assert not learner.supports_weights  # or AdaBoost hands it to scikit-learn


@pytest.mark.parametrize("name", ["neighborhood", "rules", "ensemble", "tree"])
def test_the_reported_months(reference, name):
    first, second = (
        Table(str(reference.sample(f"reported/{m}-month"))) for m in ("first", "second")
    )
    learner = {
        "neighborhood": rs.NeighborhoodLearner(granulation=rs.Granulation()),
        "rules": rs.RoughRulesLearner(general=False),
        "ensemble": rs.ReductEnsembleLearner(n_jobs=1),
        "tree": rs.ReducedLearner(TreeLearner()),
    }[name]
    model = learner(rs.decision_table(first))
    typed = [[str(row[v.name]) for v in model.original_domain.variables] for row in second]
    typed = Table.from_list(model.original_domain, typed)
    np.testing.assert_array_equal(model(second), model(typed))
    # The first month has no row like the fifth, and the rows nearest to it were sold.
    assert np.flatnonzero(model(second) != typed.Y).tolist() == [4] * (name == "neighborhood")


@pytest.mark.parametrize(
    "learner",
    [rs.ScorecardLearner, rs.NeighborhoodLearner, rs.RoughRulesLearner, rs.ReductEnsembleLearner],
)
def test_default_models_of_the_reduced_first_month_give_the_second(reference, learner):
    first, second = (
        rs.read_table(reference.sample(f"reported/{m}-month")) for m in ("first", "second")
    )
    model = learner()(rs.PredictiveReducer()(rs.decision_table(first)))
    answers = [model.domain.class_var.values[int(answer)] for answer in model(second)]
    assert answers == [str(row["sold"]) for row in second]
