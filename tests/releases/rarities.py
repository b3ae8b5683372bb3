"""Objects that only unusual tables or settings give. It uses public names alone, so that any
release can record it."""

import numpy as np
from Orange.classification import NaiveBayesLearner, TreeLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

import orangecontrib.roughsets as rs


def table(numeric=False, seed=0, n_rows=400):
    """A column too fine for a tree, one of many values, one with gaps, and two that interact."""
    random = np.random.default_rng(seed)
    size, first, second, gappy = random.normal(size=(4, n_rows))
    shop = random.integers(60, size=n_rows)
    score = size + np.sin(shop) + first * second + (gappy > 0)
    gappy[::7] = np.nan
    attributes = [
        DiscreteVariable("shop", [f"s{i}" for i in range(60)]),
        *map(ContinuousVariable, ["size", "first", "second", "gappy"]),
    ]
    decision = ContinuousVariable("y") if numeric else DiscreteVariable("y", ["no", "yes"])
    values = np.column_stack([shop, size * 1e-12, first, second, gappy])
    return Table.from_numpy(Domain(attributes, decision), values, score if numeric else score > 0.5)


def models():
    classes = table()
    numbers = table(numeric=True)
    exact = rs.RoughReducer(keep=["size"])
    learned = rs.ReductEnsembleLearner(diversity="learned", n_members=10)
    cuts = rs.Granulation(bins="discernibility", cut_tolerance=0.01)
    return {
        "trees on ranks": rs.ReductEnsembleLearner(None, exact, diversity="alpha", n_members=2)(
            classes
        ),
        "learned ensemble of classes": learned(classes),
        "learned ensemble of numbers": learned(numbers),
        "learned ensemble with networks": learned(table(n_rows=1600)),
        "learned ensemble of Orange's trees": rs.ReductEnsembleLearner(
            TreeLearner(max_depth=3), diversity="learned", n_members=2
        )(classes[:80]),
        "learned neighborhoods of classes": rs.NeighborhoodLearner(learned=True)(classes),
        "learned neighborhoods of numbers": rs.NeighborhoodLearner(learned=True)(numbers),
        "neighborhoods on cuts": rs.NeighborhoodLearner(granulation=cuts)(classes),
        "general rules": rs.RoughRulesLearner(general=True)(classes),
        "reduced by prediction": rs.ReducedLearner(NaiveBayesLearner(), rs.PredictiveReducer())(
            classes
        ),
    }


def predictions(model):
    numeric = model.domain.has_continuous_class
    new = table(numeric, seed=1)[:12]
    return model(new, model.Value if numeric else model.Probs).round(6).tolist()
