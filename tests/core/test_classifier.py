import numpy as np
import pytest
from Orange.base import Model
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib import roughsets as rs

from ..literal import Literal
from ..tables import make, random_granulation, random_table

pytestmark = pytest.mark.usefixtures("either_engine")


def test_training_rows_take_the_class_of_most_neighbors():
    for seed in range(150):
        random = np.random.default_rng(seed)
        table = random_table(random, 60)
        granulation = random_granulation(random, table)
        literal = Literal(table, granulation)
        shares = literal.shares(literal.all)
        sizes = literal.w @ (literal.y[:, None] == literal.classes)
        tied = shares >= shares.max(axis=1, keepdims=True) - 1e-12
        model = rs.NeighborhoodLearner(granulation=granulation)(table)
        classes, probabilities = model(table[literal.rows], Model.ValueProbs)
        assert np.array_equal(classes, literal.classes[(tied * sizes).argmax(axis=1)]), seed
        assert np.array_equal(probabilities.argmax(axis=1), classes)
        assert probabilities.sum(axis=1) == pytest.approx(1)


def test_without_a_neighbor_fewest_mismatches_come_before_distance():
    table = make([[0, 0], [0, 1], [1, 50], [1, 90], [1, 70]], [0, 0, 1, 2, 2], [2, 0])
    model = rs.NeighborhoodLearner(granulation=rs.Granulation(scale="none"))(table)
    new = make([[1, 2], [0, 89], [1, 60], [1, 50.5]], [0] * 4, [2, 0])
    assert model(Table.from_numpy(table.domain, new.X, new.Y)).tolist() == [1, 0, 2, 1]
    assert model.without_neighbors(new).tolist() == [True, True, True, False]


def test_an_unseen_category_matches_nothing_not_even_a_missing_cell():
    table = make([[0], [0], [np.nan]], [0, 0, 1], 1)
    model = rs.NeighborhoodLearner(granulation=rs.Granulation())(table)
    domain = Domain([DiscreteVariable("a0", ["new", "v0"])])
    new = Table.from_numpy(domain, np.array([[0], [1], [np.nan]]))
    assert model.without_neighbors(new).tolist() == [True, False, False]
    assert model(new).tolist() == [0, 0, 1]


def test_probabilities_rank_rows_that_have_no_neighbor():
    from sklearn.metrics import roc_auc_score

    heart = Table("heart_disease")
    model = rs.NeighborhoodLearner(granulation=rs.Granulation(radius=0.3))(heart[::2])
    test = heart[1::2]
    assert model.without_neighbors(test).mean() > 0.95
    assert (
        roc_auc_score(test.Y, model(test, Model.Probs)[:, 1])
        > roc_auc_score(test.Y, model(test)) + 0.03
    )
