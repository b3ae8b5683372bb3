import pickle
import traceback
from functools import cache, partial

import numpy as np
import pytest
from Orange import modelling
from Orange.classification import KNNLearner, NaiveBayesLearner, TreeLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.evaluation import AUC, CA, CrossValidation

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.orange.entropy_tree import entropy_tree
from orangecontrib.roughsets.orange.learners.blend import BlendLearner
from tests.tables import make

LEARNERS = {
    "reduced": rs.ReducedLearner(NaiveBayesLearner(), rs.RoughReducer()),
    "random": rs.ReductEnsembleLearner(diversity="random", n_members=10),
    "learned": rs.ReductEnsembleLearner(diversity="learned", n_members=12),
    "alpha": rs.ReductEnsembleLearner(diversity="alpha"),
    "neighborhood": rs.NeighborhoodLearner(granulation=rs.Granulation()),
    "rules": rs.RoughRulesLearner(general=False),
    "blend": BlendLearner(),
}
each_learner = pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)


@cache
def fitted_on_heart(learner):
    return learner(Table("heart_disease"))


@pytest.fixture(scope="module")
def heart():
    return Table("heart_disease")


def probabilities(model, table):
    found = model(table, model.Probs)
    np.testing.assert_allclose(found.sum(axis=1), 1)
    return found


@each_learner
def test_cross_validation_beats_guessing(learner, heart):
    results = CrossValidation(k=3)(heart, [learner])
    assert CA(results)[0] > 0.68
    assert AUC(results)[0] > 0.7


@each_learner
def test_a_model_survives_pickling_and_reordered_columns(learner, heart):
    model = fitted_on_heart(learner)
    expected = probabilities(model, heart)
    model = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(probabilities(model, heart), expected)
    reordered = heart.transform(Domain(heart.domain.attributes[::-1]))
    np.testing.assert_allclose(probabilities(model, reordered), expected)
    np.testing.assert_allclose(probabilities(model, heart.to_sparse()), expected)
    assert model(heart[3]) == model(heart)[3]


@each_learner
def test_absent_columns_unseen_categories_and_missing_cells(learner, heart):
    model, attributes = fitted_on_heart(learner), heart.domain.attributes
    with pytest.raises(ValueError, match="lacks 'chest pain'"):
        model(heart.transform(Domain([v for v in attributes if v.name != "chest pain"])))
    gaps = np.c_[np.full((len(heart), 3), np.nan), heart.X[:, 3:]]
    with pytest.raises(ValueError, match="'chest pain' is empty"):
        model(Table.from_numpy(Domain(attributes), gaps))
    gaps[::2] = heart.X[::2]
    assert np.mean(model(Table.from_numpy(Domain(attributes), gaps)) == heart.Y) > 0.5
    probabilities(model, Table.from_numpy(Domain(attributes), gaps))

    pain = heart.domain["chest pain"]
    wider = [DiscreteVariable(v.name, ("new", *v.values)) if v is pain else v for v in attributes]
    values = heart.X + [v is pain for v in attributes]
    values[:5, heart.domain.index(pain)] = 0
    found = probabilities(model, Table.from_numpy(Domain(wider), values))
    np.testing.assert_allclose(found[5:], probabilities(model, heart)[5:])


@each_learner
def test_a_class_without_training_rows_keeps_its_place(learner):
    iris = Table("iris")
    assert set(learner(iris[50:])(iris)) == {1, 2}


@pytest.mark.parametrize("diversity", ["random", "alpha"])
def test_one_seed_gives_one_ensemble(heart, diversity):
    def fit(**settings):
        model = rs.ReductEnsembleLearner(diversity=diversity, n_members=11, **settings)(heart[::3])
        return model.reducts, probabilities(model, heart).tolist()

    alone = fit(n_jobs=1)
    assert alone == fit(n_jobs=2)
    assert diversity == "alpha" or fit(random_state=1) != alone


def test_alpha_members_are_the_hybrids_reducts(heart):
    granulation = rs.Granulation(bins=4)
    learner = rs.ReductEnsembleLearner(
        reducer=rs.RoughReducer(granulation=granulation), diversity="alpha"
    )
    singles = [
        rs.RoughReducer(measure=rs.Hybrid(alpha=i / 20), granulation=granulation).find(heart).names
        for i in range(20)
    ]
    assert sorted(map(sorted, learner(heart).reducts)) == sorted(map(sorted, singles))


@pytest.mark.parametrize("base", [KNNLearner(), NaiveBayesLearner(), TreeLearner()], ids=str)
def test_any_classifier_can_be_the_base(base):
    iris = Table("iris")
    model = rs.ReductEnsembleLearner(base, n_members=10)(iris[::2])
    assert np.mean(model(iris[1::2]) == iris.Y[1::2]) > 0.85


def test_the_ensemble_and_the_check_run_on_a_dask_cluster(heart):
    import joblib
    from distributed import Client

    def tasks_done(client):
        return list(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    learner, reducer = rs.ReductEnsembleLearner(diversity="random", n_members=30), rs.RoughReducer()
    with (
        Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client,
        joblib.parallel_config(backend="dask"),
    ):
        model = learner(heart)
        fitted = tasks_done(client)
        before = sum(tasks_done(client))
        learned, checked = LEARNERS["learned"](heart), rs.check_reduct(heart, reducer, folds=3)
        assert sum(tasks_done(client)) >= before + 4 + 6
    assert checked == rs.check_reduct(heart, reducer, folds=3)
    assert learned.reducts == fitted_on_heart(LEARNERS["learned"]).reducts
    here = probabilities(fitted_on_heart(LEARNERS["learned"]), heart)
    np.testing.assert_allclose(probabilities(learned, heart), here, atol=1e-6)
    assert len(fitted) == 2 and min(fitted) > 0
    np.testing.assert_allclose(probabilities(model, heart), probabilities(learner(heart), heart))


@pytest.mark.parametrize(
    "wrap",
    [lambda forest: forest, partial(rs.ReducedLearner, reducer=rs.RoughReducer())],
    ids=["bare", "held"],
)
def test_one_seed_gives_one_ensemble_of_the_canvas_s_forests(heart, wrap):
    forest = modelling.RandomForestLearner(n_estimators=3)
    learner = rs.ReductEnsembleLearner(wrap(forest), n_members=5)
    np.testing.assert_array_equal(*(probabilities(learner(heart), heart) for _ in range(2)))


def test_columns_without_values_give_the_largest_class():
    table = make(np.full((12, 2), np.nan), np.arange(12) > 3)
    for learner in (rs.ReductEnsembleLearner(n_members=5), rs.ReducedLearner(entropy_tree())):
        assert learner(table)(table).tolist() == [1] * 12


@pytest.mark.parametrize("kind", [rs.NeighborhoodLearner, rs.RoughRulesLearner])
def test_a_reducer_as_preprocessor_can_be_cancelled(heart, kind):
    def cancel(_done):
        assert any(frame.name == "reduce" for frame in traceback.extract_stack())
        raise InterruptedError

    learner = kind(preprocessors=rs.RoughReducer())
    assert len(learner(heart).domain.attributes) == 10
    with pytest.raises(InterruptedError):
        learner(heart, cancel)


@pytest.mark.parametrize("factor, shift", [(1e-8, 0), (1e-300, 0), (1e39, 0), (1, 1e9)])
def test_the_default_tree_reads_numbers_of_any_size(factor, shift):
    iris = Table("iris")
    table = Table.from_numpy(iris.domain, iris.X * factor + shift, iris.Y)
    model = pickle.loads(pickle.dumps(rs.ReductEnsembleLearner(n_members=5)(table[::2])))
    assert np.mean(model(table[1::2]) == iris.Y[1::2]) > 0.9
    assert rs.check_reduct(table, rs.RoughReducer(), folds=3).reduct.accuracy > 0.9


@pytest.mark.parametrize("weight", [1e307, 1e-200])
def test_weights_that_cannot_be_multiplied_are_refused(weight):
    with pytest.raises(ValueError, match="greatest row weight is 1e.*Divide all weights"):
        rs.RoughRulesLearner()(make([[0], [1]], [0, 1], weights=np.full(2, weight)))


@pytest.mark.parametrize(
    "work",
    [
        lambda table, granulation: rs.all_reducts(table, granulation=granulation),
        lambda table, granulation: rs.core_attributes(table, granulation=granulation),
        lambda table, granulation: rs.shortest_reduct(table, granulation=granulation),
        lambda table, granulation: rs.NeighborhoodLearner(granulation=granulation)(table),
        lambda table, granulation: rs.ReductEnsembleLearner(
            reducer=rs.RoughReducer(granulation=granulation), n_members=2
        )(table),
    ],
)
def test_a_misspelt_radius_is_named(work):
    with pytest.warns(rs.RoughSetWarning, match="no attribute 'petal'"):
        work(Table("iris"), rs.Granulation(radii={"petal": 2}, metric="chebyshev"))
