"""Saves every kind of model with its predictions, or opens such files in another environment."""

import pickle
import sys
import warnings
from pathlib import Path

import tools.headless  # noqa: F401

# isort: split
import numpy as np
from Orange.base import Model
from Orange.data import Table
from sklearn.base import BaseEstimator

import orangecontrib.roughsets as rs

from ..releases import objects, rarities

#: Single precision rounds differently under another NumPy. xgboost's faults were 0.1 and more.
ROUNDING = 1e-4


def models():
    """Yield each model's name, the model, and rows for it. A rarity makes its own rows."""
    heart = Table("heart_disease")
    for name, item in objects.build().items():
        if isinstance(item, Model):
            yield name, item, heart[150:].transform(item.original_domain)
        elif isinstance(item, BaseEstimator):
            yield name, item, objects.frame()[0]
    for name, model in rarities.models().items():
        yield name, model, None
    for name in ("iris", "housing"):
        table = Table(name)
        learners = {
            "ensemble": rs.ReductEnsembleLearner(n_members=10),
            "ordered ensemble": rs.ReductEnsembleLearner(
                order=rs.Dominance(gain="RM" if name == "housing" else "petal length")
            ),
            "default model": rs.ReducedLearner(),
            "scorecard": rs.ScorecardLearner(),
        }
        if table.domain.has_discrete_class:
            learners["tree on an exact reduct"] = rs.ReducedLearner(reducer=rs.RoughReducer())
        for kind, learner in learners.items():
            yield f"{kind} of {name}", learner(table[::2]), table[1::2]


def predictions(model, rows):
    if rows is None:
        return np.array(rarities.predictions(model))
    if isinstance(model, BaseEstimator):
        uses = ("predict_proba", "predict", "transform")
        return next(getattr(model, use) for use in uses if hasattr(model, use))(rows)
    return model(rows, Model.Probs if model.domain.has_discrete_class else Model.Value)


def save(file):
    """Each is pickled apart, so that one that fails to open does not hide the others."""
    saved = {name: (model, rows, predictions(model, rows)) for name, model, rows in models()}
    file.write_bytes(pickle.dumps({name: pickle.dumps(item) for name, item in saved.items()}))


def difference(pickled):
    model, rows, expected = pickle.loads(pickled)
    return float(np.max(abs(predictions(model, rows) - expected) / np.maximum(abs(expected), 1)))


def is_alike(file):
    differences = {}
    for name, pickled in pickle.loads(file.read_bytes()).items():
        try:
            differences[name] = difference(pickled)
        except Exception as error:
            print(f"  {name}: {error!r}")
            differences[name] = np.inf
    unlike = [name for name, found in differences.items() if not found <= ROUNDING]
    largest = max(differences.values())
    print(f"  {len(differences)} models from {file.stem} differ by at most {largest:.1g}", *unlike)
    return not unlike


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    action, *names = sys.argv[1:]
    if action == "save":
        save(Path(names[0]))
    else:
        sys.exit([is_alike(Path(name)) for name in names].count(False))
