"""Stores what users can keep with this version: python -m tests.releases.record FOLDER

Run it once for a release that changes a format or adds a public name. Earlier folders stay as
they are.
"""

import tools.headless  # noqa: F401

# isort: split
import json
import pickle
import sys
from pathlib import Path

from Orange.classification import NaiveBayesLearner
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.storage import recipe
from tools.workflow import Workflow

from . import objects, observe

LOSSES = {
    "target": "1", "false_accept": 2.0, "false_reject": 5.0, "defer_member": 0.5,
    "defer_other": 0.4,
}  # fmt: skip
SEARCH = {"alpha": 0.3, "power": 97.0, "max_attributes": 7, "prune": False, "per_class": True}
#: Per widget: where its data comes from, and its settings.
WIDGETS = {
    "Decision Table": ("File", {}),
    "Neighborhood Granulation": ("Decision Table", {
        "granulation": {"radius": 0.2, "scale": "range", "metric": "chebyshev", "missing": "any"},
        "precision": {"beta": 0.8}, "selection": ["1", "boundary"],
    }),
    "Rough Reducer": ("Neighborhood Granulation", {"reducer": {"measure": "hybrid", **SEARCH}}),
    "Rough Reducer, by cost": ("Neighborhood Granulation", {
        "reducer": {"measure": "cost", "tune": True}, "losses": LOSSES,
        "own_granulation": True, "granulation": {"radius": 0.7},
    }),
    "Three-Way Accelerator": ("Rough Reducer", {"three_way": {"reject_below": 0.25}}),
    "Three-Way Accelerator, own": ("Rough Reducer", {
        "own_reducer": True, "reducer": {"measure": "dependency", "beta": 0.9},
        "own_granulation": True, "granulation": {"mode": "bins", "bins": 4},
    }),
    "Reduct Ensemble": ("Three-Way Accelerator", {
        "ensemble": {"diversity": "alpha", "n_members": 30, "seed": 3},
        "own_reducer": True, "reducer": {"measure": "entropy", "power": 90.0},
        "own_granulation": True, "granulation": {"radius": 1.5},
        "own_three_way": True, "three_way": {"three_way": True},
    }),
    "Reduct Explorer": ("Neighborhood Granulation", {
        "limits": {"limit": 500, "time_limit": 90},
        "own_granulation": True, "granulation": {"mode": "bins", "bins": 8},
    }),
    "Neighborhood Classifier": ("Neighborhood Granulation", {
        "neighborhoods": {"mode": "fixed"},
        "own_granulation": True, "granulation": {"radius": 2.0},
    }),
    "Rough Rules": ("Decision Table", {"rules": {"mode": "exact", "possible": True}}),
    "Rough Reducer, learned": ("Decision Table", {
        "reducer": {"size": 4}, "checking": {"score": "accuracy"},
    }),
    "Neighborhood Classifier, learned": ("Decision Table", {"neighborhoods": {"mode": "learned"}}),
    "Reduct Ensemble, learned": ("Decision Table", {"ensemble": {"n_members": 10}}),
    "Reduct Budget, learned": ("Decision Table", {"limit": {"limited": True, "budget": 4.0}}),
    "Rough Rules, general": ("Decision Table", {}),
    "Three-Way Decisions": ("Decision Table", {"losses": LOSSES}),
}  # fmt: skip


def build(workflow):
    workflow.add_file("heart_disease")
    for title, (source, settings) in WIDGETS.items():
        workflow.add(title.split(",")[0], title, **settings)
        workflow.link(source, "Data", title)
    workflow.link("Neighborhood Classifier", "Model", "Three-Way Decisions")
    workflow.settle()
    table = workflow["Decision Table"]
    table.roles, table.kinds = {"rest SBP": "ignored"}, {"major vessels colored": "categorical"}
    table.missing, table.merge_case, table.decision_bins = "fixed defect", True, 4
    table.refresh()
    workflow.settle()
    workflow["Neighborhood Granulation"].set_radii({"age": 0.1})
    workflow["Rough Reducer"].set_marks(["gender"], [])
    workflow["Rough Reducer, learned"].set_marks(["age"], ["cholesterol"])
    workflow["Reduct Budget, learned"].typed_prices = [["age", "2", "kit", "1"]]
    workflow["Reduct Budget, learned"].set_marks(["age"], ["thal"])
    workflow["Reduct Explorer"].set_wishes({"age": "required", "thal": "forbidden"})
    workflow.settle()
    workflow["Reduct Explorer"].grid.selectColumn(1)
    workflow.settle()


def record_objects(folder):
    built = objects.build()
    (folder / "objects.pickle").write_bytes(pickle.dumps(built))
    found = {name: objects.behavior(name, item) for name, item in built.items()}
    (folder / "objects.json").write_text(json.dumps(found) + "\n")


def record(folder):
    folder.mkdir()
    record_objects(folder)
    expected = {"surface": observe.surface(), "models": {}}
    with Workflow() as workflow:
        build(workflow)
        workflow.save(folder / "workflow.ows")
        expected["widgets"] = observe.widgets(workflow)
        text = workflow.output("Three-Way Accelerator", "Data").attributes[recipe.KEY]
    (folder / "recipe.json").write_text(text + "\n")
    expected["recipe"] = observe.reduct_by_recipe(text)
    # Orange's own naive Bayes, since scikit-learn's models need not open in another version.
    bayes = NaiveBayesLearner()
    for name, learner in {
        "reduced": rs.ReducedLearner(bayes),
        "ensemble": rs.ReductEnsembleLearner(bayes, n_members=5),
        "neighborhood": rs.NeighborhoodLearner(granulation=rs.Granulation(radii={"age": 2})),
        "rules": rs.RoughRulesLearner(possible=True),
    }.items():
        model = learner(Table("heart_disease")[:60])
        (folder / f"{name}.pkcls").write_bytes(pickle.dumps(model))
        expected["models"][name] = observe.predictions(model)
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
