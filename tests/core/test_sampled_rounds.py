"""Sampled rounds choose as the plain search does, and report the values of all rows."""

import numpy as np
import pytest
from Orange.base import Model
from sklearn.datasets import make_classification

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.exact.measures.counting import objective_of
from orangecontrib.roughsets.core.exact.measures.objective import BATCHES
from orangecontrib.roughsets.core.exact.relations import neighbors
from orangecontrib.roughsets.core.exact.search.pruning import prune
from orangecontrib.roughsets.core.exact.search.racing import race
from orangecontrib.roughsets.core.models.neighbors import radius
from orangecontrib.roughsets.core.runtime.progress import Watch
from orangecontrib.roughsets.preparation.tables import system_of
from tests.made_up import table_of


def noisy(n_rows=2048, n_columns=24):
    cells, labels = make_classification(
        n_rows, n_columns, n_informative=5, n_redundant=2, flip_y=0.05, random_state=0
    )
    return table_of(cells, labels > 0)


@pytest.mark.parametrize(
    "settings",
    [
        {"measure": rs.Hybrid()},
        {"measure": rs.Entropy(), "per_class": True},
        {"measure": rs.Discernibility(), "three_way": True},
        {"measure": rs.Dependency(beta=0.8)},
        {"measure": rs.FuzzyDependency(), "tolerance": 0.5},
    ],
    ids=lambda settings: type(settings["measure"]).__name__,
)
def test_the_reduct_and_its_values_are_the_plain_searchs(settings):
    table = noisy()
    plain = rs.RoughReducer(**settings).find(table)
    found = rs.RoughReducer(**settings, sampled_rounds=True).find(table)
    assert found.names == plain.names
    assert [step.value for step in found.steps] == pytest.approx([s.value for s in plain.steps])
    assert min(one.rows.min() for one in found.rounds if one.rows is not None) == 256


@pytest.mark.parametrize("measure", [rs.Hybrid(), rs.Dependency(), rs.FuzzyDependency()])
@pytest.mark.parametrize("keeps_pairs", [False, True])
def test_a_sample_of_all_rows_gives_the_exact_values(measure, keeps_pairs):
    table = noisy()
    table.set_weights()
    with table.unlocked():
        table.W[::3] = 2.5
    objective = objective_of(system_of(table), rs.Granulation(), measure, Watch(None))
    candidates = np.arange(2, 24)
    if keeps_pairs:
        objective.expect([0, 1])
    sampled = objective.sampled([0, 1], 10_000)
    sampled(candidates[:5], 256)
    estimates = sampled(candidates, len(table)).mean(axis=0)[0]
    np.testing.assert_allclose(estimates, objective.with_each([0, 1], candidates), atol=1e-12)


def test_samples_spare_the_pruning_of_needed_attributes_and_drop_none(monkeypatch):
    monkeypatch.setattr(neighbors, "_FEWEST_SAMPLED", 0)
    table = noisy(4096, 8)
    objective = objective_of(system_of(table), rs.Granulation(), rs.Entropy(), Watch(None))
    goal = 0.8 * objective.value(range(8))
    asked = {False: [], True: []}
    kept = {False: list(range(8)), True: list(range(8))}
    value = objective.value
    for on_samples, sets in asked.items():
        monkeypatch.setattr(objective, "value", lambda some, s=sets: s.append(some) or value(some))
        prune(objective, kept[on_samples], 0, goal, on_samples)
    assert kept[True] == kept[False] != list(range(8))
    assert len(asked[True]) < len(asked[False])


def test_a_candidate_that_few_rows_move_is_not_rejected_on_them():
    def merits(candidates, size):
        values = np.zeros((BATCHES, 1, 3))
        values[:4, 0, 0] = 1  # the leader gains in four batches, the next in none
        values[:, 0, 2] = -np.linspace(1, 2, BATCHES)
        return values[:, :, candidates]

    assert race(np.arange(3), merits, 100_000).is_left.tolist() == [True, True, False]


@pytest.mark.parametrize("measure", [rs.AttributeQuality(), rs.DecisionCost()])
def test_a_search_without_sampled_rounds_says_so(measure):
    with pytest.raises(ValueError, match="sampled_rounds does not apply"):
        rs.RoughReducer(measure=measure, sampled_rounds=True)


def test_a_shortlist_of_near_rows_changes_no_prediction(monkeypatch):
    table = noisy(2600, 12)
    with table.unlocked():
        table.X[:] = table.X.round()  # many distances are tied
    model = rs.NeighborhoodLearner(granulation=rs.Granulation(radius=0.5))(table[:2300])
    shortlisted = model(table[2300:], Model.Probs)
    monkeypatch.setattr(radius, "_FEWEST_SHORTLISTED", np.inf)
    np.testing.assert_array_equal(shortlisted, model(table[2300:], Model.Probs))
