"""The Prediction search finds the true columns, and says what the others are."""

import json
import pickle
from concurrent.futures import CancelledError
from threading import Thread

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner, NaiveBayesLearner
from Orange.data import ContinuousVariable, Domain, Table
from Orange.regression import LinearRegressionLearner
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_info

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.__main__ import main
from orangecontrib.roughsets.core.predictive.soft.cases import Cases
from orangecontrib.roughsets.core.predictive.soft.fit import Fit
from orangecontrib.roughsets.core.runtime.threads import CORES, Threads
from orangecontrib.roughsets.preparation.tables import system_of
from tests import made_up

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.roughsets.RoughSetWarning")


def rng(seed=0):
    return np.random.default_rng(seed)


def find(table, **settings):
    return rs.PredictiveReducer(**settings).find(table)


@pytest.fixture(scope="module")
def heart():
    return Table("heart_disease")


@pytest.fixture(scope="module", params=["heart_disease", "housing"])
def fit(request):
    """Random weights on 70 rows, in units of two."""
    system = system_of(Table(request.param)[80:220:2], numbers=True)
    cases = Cases.of(system, np.arange(70) // 2)
    weights = rng().random(cases.cells.shape[1])
    return Fit(cases, range(13), Threads(lambda: None), weights, steps=0)


def literal_left_out(cases, weights):
    cells, decision = cases.cells.astype(float), cases.decision
    distances = np.minimum(abs(cells[:, None] - cells), cases.encoding.caps) @ weights
    closeness = np.exp(-distances) * (cases.units[:, None] != cases.units)
    return decision.judged_part(closeness @ decision.vectors / closeness.sum(axis=1, keepdims=True))


def test_the_kernel_and_its_slopes_follow_the_formula(fit):
    predicted, derivatives = fit.neighbors.left_out(fit.weights, with_derivatives=True)
    expected = literal_left_out(fit.cases, fit.weights)
    np.testing.assert_allclose(predicted, expected, atol=2e-3)
    for part, step in enumerate(1e-6 * np.eye(len(fit.weights))):
        slope = (literal_left_out(fit.cases, fit.weights + step) - expected) / 1e-6
        np.testing.assert_allclose(derivatives[:, part], slope, atol=5e-3)


def test_the_regression_leaves_each_row_out(fit):
    x, y, linear = fit.cases.terms, fit.cases.decision.vectors, fit.ridge
    without = linear.left_out_without(np.array([0, 2]))
    for row in (0, 31):
        others = np.arange(70) != row
        for terms, ours in ((x, linear.left_out), (np.delete(x, [0, 2], axis=1), without)):
            ridge = Ridge(linear._ridge).fit(terms[others], y[others])
            np.testing.assert_allclose(ours[row], ridge.predict(terms[[row]]).ravel(), atol=1e-5)


@pytest.mark.parametrize(
    "make", [made_up.pair, made_up.far_value, made_up.friedman, made_up.skewed_number]
)
def test_it_keeps_exactly_the_true_columns(make):
    table, true = make(rng())
    found = find(table)
    assert set(found.names) == set().union(*true) and found.predicts
    assert {found.verdicts[name] for name in found.order[len(true) :]} == {"drop"}


@pytest.mark.parametrize("make", [made_up.loans, made_up.genes])
def test_it_finds_weak_and_rare_signals(make):
    table, true = make(rng())
    names, true = set(find(table).names), set().union(*true)
    assert len(true - names) <= 1 and len(names - true) <= 1


def test_one_of_each_set_of_twins_is_kept_and_the_others_are_named():
    table, true = made_up.sensors(rng(), n=400)
    found = find(table)
    groups = [{name, *twins} for name, twins in found.twins.items()]
    assert sorted(groups, key=min) == sorted(true, key=min)
    twin = found.twins[found.names[0]][0]
    assert found.verdicts[twin] == "replaceable" and found.names[0] in found.reasons[twin]
    assert found.summary.endswith("12 are replaceable and 25 can be dropped.")


def test_the_reported_pair(reference):
    table = rs.decision_table(
        Table(str(reference.folder / "samples/reported/matter-in-a-pair.csv"))
    )
    assert len(find(table).names) == 2


@pytest.mark.parametrize("copies", [1, 3])
def test_nothing_predicts_shuffled_labels_even_in_repeated_rows(heart, copies):
    table = made_up.shuffled(heart[:150], rng())[np.arange(150).repeat(copies)]
    with pytest.warns(rs.RoughSetWarning, match="better than chance"):
        found = find(table)
    assert not found.predicts and len(found.names) == 1
    assert found.summary.startswith("Nothing predicts")
    assert "replaceable" not in found.verdicts.values()


def test_a_column_that_only_names_the_patient_does_not_predict_new_patients():
    random = rng()
    patients = np.arange(60).repeat(5)
    x = random.normal(size=(60, 6))[patients] + 0.02 * random.normal(size=(300, 6))
    table = made_up.table_of(np.c_[x, patients], (random.random(60) < 0.5)[patients])
    assert find(table).predicts
    found = find(table, groups="x6")
    assert not found.predicts and "x6" not in found.order


def test_being_missing_can_predict():
    random = rng()
    x, y = random.normal(size=(200, 6)), random.random(200) < 0.4
    x[random.random(200) < 0.1 + 0.7 * y, 4] = np.nan
    assert find(made_up.table_of(x, y)).names == ("x4",)


def test_size_keep_and_never(heart):
    free = find(heart)
    assert sorted(free.order) == sorted(v.name for v in heart.domain.attributes)
    assert find(heart, size=3).names == free.order[:3] and find(heart, size=99).names == free.order
    bound = find(heart, keep=["cholesterol"], never=["thal"])
    assert "cholesterol" in bound.names and bound.order[-1] == "thal"
    assert (bound.verdicts["thal"], min(bound.curve), max(bound.curve)) == ("drop", 1, 12)


def test_radii_are_in_the_columns_own_units_and_threads_change_nothing():
    table, _ = made_up.pair(rng(), n=200)
    scaled = made_up.table_of(table.X * 1024, table.Y > 0)
    found, on_two, larger = find(table, n_jobs=1), find(table, n_jobs=2), find(scaled)
    assert (found.order, found.curve) == (on_two.order, on_two.curve)
    assert larger.radii["x0"] == pytest.approx(1024 * found.radii["x0"], rel=1e-3)
    assert 0.05 < found.radii["x0"] < 1 and sum(found.importances.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"size": 0}, "size"),
        ({"keep": ["age"], "never": ["age"]}, "both always and never"),
        ({"keep": ["age", "thal"], "size": 1}, "raise the size"),
        ({"never": ["agee"]}, "no attribute 'agee'"),
        ({"groups": "ward"}, "lacks its group column"),
        ({"learner": LinearRegressionLearner()}, "cannot learn this table"),
    ],
)
def test_bad_settings_name_the_cause(heart, settings, message):
    with pytest.raises(ValueError, match=message):
        find(heart, **settings)


@pytest.mark.parametrize("n_rows", [2, 3, 5, 12])
@pytest.mark.parametrize("numeric", [False, True])
def test_tiny_and_odd_tables_get_an_answer(n_rows, numeric):
    x = np.c_[np.zeros(n_rows), np.full(n_rows, np.nan), 1e300 * rng().random(n_rows)]
    y = np.arange(n_rows) % 2
    for columns in (x, x[:, :1], x[:, 1:2]):
        table = made_up.table_of(columns, y + 0.5 if numeric else y > 0)
        found = find(table)
        assert found.predicts is None
        assert len(found.names) == (1 if "exact answer" in found.summary else columns.shape[1])
        assert np.isfinite(rs.NeighborhoodLearner(learned=True)(table)(table)).all()


def test_a_connected_learner_judges_the_sizes():
    table, _ = made_up.pair(rng(), n=200)
    blind = find(table, learner=LogisticRegressionLearner())
    assert set(blind.order[:2]) == {"x0", "x1"} and blind.curve[2].score < 0.1
    assert find(table).curve[2].score > 0.4


def test_the_column_that_alone_finds_a_rare_class_is_kept():
    x = rng().normal(size=(20_000, 8))
    y = np.where(x[:, 5] > 2.88, 2, x[:, 0] > 0)
    table = rs.decision_table(Table.from_numpy(None, x, y))
    found = find(table)
    assert (y == 2).mean() < 0.0025 and found.rows_used == 20_000
    assert set(found.names) == {table.domain[i].name for i in (0, 5)}


def test_it_can_be_cancelled(heart):
    def progress(done):
        if done > 0.4:
            raise CancelledError

    with pytest.raises(CancelledError):
        rs.PredictiveReducer().find(heart, progress)


@pytest.mark.parametrize(
    ("name", "learner"), [("iris", NaiveBayesLearner()), ("housing", LinearRegressionLearner())]
)
def test_it_works_wherever_a_reducer_does(name, learner):
    table = Table(name)[::2]
    reducer = pickle.loads(pickle.dumps(rs.PredictiveReducer(size=2)))
    found = reducer.find(table)
    assert tuple(v.name for v in reducer(table).domain.attributes) == found.names
    model = rs.ReducedLearner(learner, reducer)(table)
    assert tuple(v.name for v in model.domain.attributes) == found.names
    scores = rs.check_reduct(table, reducer, learner, folds=2).reduct
    assert (scores.r2 or scores.accuracy) > 0.5
    ranked = np.argsort(-rs.PredictionScorer()(table))
    assert tuple(table.domain[i].name for i in ranked) == found.order


def test_learned_neighborhoods_predict_and_name_the_deciding_rows():
    table, _ = made_up.pair(rng())
    train, test = table[:300], table[300:]
    model = pickle.loads(pickle.dumps(rs.NeighborhoodLearner(learned=True)(train)))
    assert np.mean(model(test) == test.Y) > 0.83
    rows, says = model.witnesses(test, count=300)
    np.testing.assert_allclose(
        (train.Y[rows] * says).sum(1), model(test, model.Probs)[:, 1], atol=1e-5
    )
    assert (np.diff(says) <= 0).all()


def test_learned_neighborhoods_predict_a_number_in_its_units():
    housing = Table("housing")
    train, test = housing[::2], housing[1::2]
    predicted = rs.NeighborhoodLearner(learned=True)(train)(test)
    assert np.mean((predicted - test.Y) ** 2) < 0.3 * test.Y.var()
    assert rs.NeighborhoodLearner(learned=False).incompatibility_reason(housing.domain)


def test_the_command_line_gives_verdicts_and_a_page(tmp_path, capsys):
    table, _ = made_up.skewed_number(rng())
    names = ["<b>size</b>", *(f"x{i}" for i in range(1, 6))]
    domain = Domain(list(map(ContinuousVariable, names)), table.domain.class_var)
    Table.from_numpy(domain, table.X[1:150, :6], table.Y[1:150]).save(str(tmp_path / "in.tab"))
    command = [str(tmp_path / "in.tab"), "--measure", "prediction"]
    assert main([*command, "--json", "--report", str(tmp_path / "page.html")]) == 0
    result = json.loads(capsys.readouterr().out)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert set(result["names"]) == set(names[:3]) and result["verdicts"]["x4"] == "drop"
    assert "&lt;b&gt;size" in page and "<b>size" not in page
    for part in ("Keep 3 of 6 columns", "149 rows", "R²", "<svg", "No better than chance"):
        assert part in page
    assert (
        main([*command, "--radius", "2"])
        == main([command[0], "--measure", "fuzzy", "--size", "2"])
        == 1
    )
    assert main([*command, "--report", command[0]]) == 1


def test_more_searches_than_cores_do_not_wait_for_each_other_for_ever():
    table, found, blas = Table("iris"), [], threadpool_info()
    threads = [
        Thread(target=lambda: found.append(rs.PredictiveReducer().find(table).names), daemon=True)
        for _ in range(min(CORES.count + 2, 8))
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(60)
    assert found == [rs.PredictiveReducer().find(table).names] * len(threads)
    assert all(pool in threadpool_info() for pool in blas)
