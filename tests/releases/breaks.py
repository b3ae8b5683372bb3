"""What a later release has changed on purpose. CHANGELOG.md gives the upgrade step for each."""

#: Public names that are gone.
REMOVED_NAMES = {
    "Reduct.tuning",
    "RoughReducer.tune",
    "RoughSetSelector.tune",
    "ScorecardLearner.models",
    "ThreeWayModel.actions",
    "Tuning.length",
    "Tuning.radius",
    "Tuning.reason",
}
#: By public name, the arguments that are gone...
REMOVED_ARGUMENTS = {"RoughReducer": {"tune"}, "RoughSetSelector": {"tune"}}
#: ...the steps that no doc showed, and that take other arguments...
CHANGED_STEPS = {
    "ThreeWayModel.annotated",
    "ThreeWayModel.doubts",
    "ThreeWayModel.explained_classes",
}
#: ...and those whose default has become what a newly placed widget does.
CHANGED_DEFAULTS = {
    "NeighborhoodLearner": {"granulation", "learned"},
    "ReductEnsembleLearner": {"diversity"},
    "RoughRulesLearner": {"general"},
    "check_reduct": {"folds"},
    "ReducedLearner": {"learner"},
    "three_way_decisions": {"losses", "target"},
}
#: Fields of results, and widgets' settings, that are gone. A decision's kind says "a number" now.
REMOVED_KEYS = {"tune", "tuning", "number_decision", "keep_sentinels"}
#: What was stored with `tune=True`, and opens as Prediction.
TUNED = {"tuned reducer", "Rough Reducer, by cost"}
