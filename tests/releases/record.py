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

from . import objects, observe, rarities

LOSSES = {
    "target": "1",
    "false_accept": 2.0,
    "false_reject": 5.0,
    "defer_member": 0.5,
    "defer_other": 0.4,
}
SEARCH = {"alpha": 0.3, "power": 97.0, "max_attributes": 7, "prune": False, "per_class": True}
TABLE = "Decision Table"
GRANULATION = "Neighborhood Granulation"


def own(**sections):
    """Return the settings by which a widget uses these sections, and not those from upstream."""
    return sections | {f"own_{name}": True for name in sections}


def balls(radius, **others):
    return {"mode": "neighborhoods", "radius": radius, **others}


#: Per widget: where its data comes from, and its settings. See `observe.is_learned` for the titles.
WIDGETS = {
    TABLE: ("File", {}),
    GRANULATION: (
        TABLE,
        {
            "granulation": balls(0.2, scale="range", metric="chebyshev", missing="any"),
            "precision": {"beta": 0.8},
            "selection": ["1", "boundary"],
        },
    ),
    "Rough Reducer": (GRANULATION, {"reducer": {"measure": "hybrid", **SEARCH}}),
    "Rough Reducer, by losses": (
        GRANULATION,
        {"reducer": {"measure": "cost"}, "losses": LOSSES, **own(granulation=balls(0.7))},
    ),
    "Three-Way Accelerator": ("Rough Reducer", {"three_way": {"reject_below": 0.25}}),
    "Three-Way Accelerator, own": (
        "Rough Reducer",
        own(
            reducer={"measure": "dependency", "beta": 0.9}, granulation={"mode": "bins", "bins": 4}
        ),
    ),
    "Reduct Ensemble": (
        "Three-Way Accelerator",
        {
            "ensemble": {"diversity": "alpha", "n_members": 30, "seed": 3},
            **own(
                reducer={"measure": "entropy", "power": 90.0},
                granulation=balls(1.5),
                three_way={"three_way": True},
            ),
        },
    ),
    "Reduct Explorer": (
        GRANULATION,
        {
            "limits": {"limit": 500, "time_limit": 90},
            **own(granulation={"mode": "bins", "bins": 8}),
        },
    ),
    "Neighborhood Classifier": (
        GRANULATION,
        {"neighborhoods": {"mode": "fixed"}, **own(granulation=balls(2.0))},
    ),
    "Rough Rules": (TABLE, {"rules": {"mode": "exact", "possible": True}}),
    "Three-Way Decisions": (TABLE, {"losses": LOSSES | {"way": "costs"}}),
    "Neighborhood Granulation, learned": (TABLE, {}),
    "Rough Reducer, learned": (
        "Neighborhood Granulation, learned",
        {"reducer": {"size": 4}, "checking": {"score": "accuracy"}},
    ),
    "Three-Way Accelerator, learned": ("Rough Reducer, learned", {}),
    "Neighborhood Classifier, learned": (TABLE, {"neighborhoods": {"mode": "learned"}}),
    "Reduct Ensemble, learned": (TABLE, {"ensemble": {"n_members": 10}}),
    "Reduct Budget, learned": (TABLE, {"limit": {"limited": True, "budget": 4.0}}),
    "Reduct Budget, in stages, learned": (TABLE, {"limit": {"way": "stages", "most_stages": 3}}),
    "Rough Rules, general": (TABLE, {"sql": {"dialect": "postgresql"}}),
    "Scorecard, learned": ("Rough Reducer, learned", {"card": {"target": "0"}, "fixed": ["age"]}),
    "Reduct Check, learned": (TABLE, {"roles": {"protected": "gender"}, "testing": {"folds": 3}}),
    "Three-Way Decisions, learned": (TABLE, {"losses": {"way": "review", "most_deferred": 40.0}}),
    "Three-Way Decisions, top cases, learned": (TABLE, {"losses": {"way": "top", "n_cases": 30}}),
    "Scorecard, edited, learned": (
        TABLE,
        {
            "scale": {"use": True, "good": "0", "points": 500, "nonnegative": True},
            "edits": [{"cuts": {"age": [50.0, 60.0]}}, {"drop": ["cholesterol"]}],
            "reasons": {"age": ["A1", "Age"]},
        },
    ),
}


def build(workflow):
    workflow.add_file("heart_disease")
    for title, (source, settings) in WIDGETS.items():
        workflow.add(title.split(",")[0], title, **settings)
        workflow.link(source, "Data", title)
    ending = {"predict": "ending", "duration": "age", "status": "diameter narrowing"}
    workflow.add("Case History", question=ending | {"period": 10.0})
    workflow.link("File", "Data", "Case History")
    workflow.link("Neighborhood Classifier", "Learner", "Three-Way Decisions, top cases, learned")
    workflow.link("Neighborhood Classifier", "Model", "Three-Way Decisions")
    workflow.link("Neighborhood Classifier", "Learner", "Three-Way Decisions, learned")
    workflow.link("Neighborhood Classifier", "Learner", "Reduct Check, learned")
    workflow.settle()
    table = workflow[TABLE]
    table.roles = {"rest SBP": "ignored"}
    table.kinds = {"major vessels colored": "categorical"}
    table.missing = "fixed defect"
    table.merge_case = True
    table.decision_bins = 4
    table.refresh()
    workflow.settle()
    workflow["Neighborhood Granulation"].override(["age"], cuts=[], radius=0.1)
    workflow["Neighborhood Granulation, learned"].override(["age"], cuts=[45, 60], radius=None)
    workflow["Rough Reducer"].set_marks(["gender"], [])
    workflow["Rough Reducer, learned"].set_marks(["age"], ["cholesterol"])
    workflow["Reduct Budget, learned"].typed_prices = [["age", "2", "kit", "1"]]
    workflow["Reduct Budget, learned"].set_marks(["age"], ["thal"])
    workflow["Reduct Explorer"].set_marks(["age"], ["thal"])
    workflow.settle()
    workflow["Reduct Explorer"].grid.selectColumn(1)
    workflow.settle()


def record_objects(folder):
    built = objects.build()
    (folder / "objects.pickle").write_bytes(pickle.dumps(built))
    found = {name: objects.behavior(name, item) for name, item in built.items()}
    (folder / "objects.json").write_text(json.dumps(found) + "\n")
    models = rarities.models()
    (folder / "rarities.pickle").write_bytes(pickle.dumps(models))
    found = {name: rarities.predictions(model) for name, model in models.items()}
    (folder / "rarities.json").write_text(json.dumps(found) + "\n")


def record(folder):
    folder.mkdir()
    expected = {"surface": observe.surface(), "layouts": observe.layouts(), "models": {}}
    with Workflow() as workflow:
        build(workflow)
        if workflow.messages(3):
            raise SystemExit(f"These widgets show an error: {workflow.messages(3)}")
        workflow.save(folder / "workflow.ows")
        expected["widgets"] = observe.widgets(workflow)
        text = workflow.output("Three-Way Accelerator", "Data").attributes[recipe.KEY]
    (folder / "recipe.json").write_text(text + "\n")
    expected["recipe"] = observe.reduct_by_recipe(text)
    # Orange's own naive Bayes, since scikit-learn's models need not open in another version.
    bayes = NaiveBayesLearner()
    for name, learner in {
        "reduced": rs.ReducedLearner(bayes),
        "ensemble": rs.ReductEnsembleLearner(bayes, rs.RoughReducer(), n_members=5),
        "neighborhood": rs.NeighborhoodLearner(granulation=rs.Granulation(radii={"age": 2})),
        "rules": rs.RoughRulesLearner(possible=True),
    }.items():
        model = learner(Table("heart_disease")[:60])
        (folder / f"{name}.pkcls").write_bytes(pickle.dumps(model))
        expected["models"][name] = observe.predictions(model)
    record_objects(folder)
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
