"""The flags that choose a model and its promise, and the fit that --save asks for."""

import argparse
import pickle
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from Orange.base import Learner, Model
from Orange.data import Table

from ..core.threeway.promise import Promise
from ..orange.decisions.policy_model import ThreeWayModel
from ..orange.decisions.three_way import three_way_policy
from ..orange.door.door import inputs_in
from ..orange.learners.ensemble import ReductEnsembleLearner
from ..orange.rules.learner import RoughRulesLearner
from ..orange.scorecard.learner import ScorecardLearner
from ..preparation.made.sources import sources_of
from ..preparation.tables import decision_of
from ..results.new_rows import also_read
from ..storage import recipe
from .output import replacing
from .terminal import Notes, flag_of, flags_given, progress_bar

#: Each takes the reducer, so that columns are chosen inside each fold that tests a promise.
_LEARNERS: dict[str, Callable[[Any], Learner]] = {
    "scorecard": lambda reducer: ScorecardLearner(reducer),
    "rules": lambda reducer: RoughRulesLearner(preprocessors=[reducer]),
    "ensemble": lambda reducer: ReductEnsembleLearner(reducer=reducer),
}
_BOUNDS = {
    "reject_error": "at most this share of the rows that pass are of the target class",
    "accept_error": "at most this share of the flagged rows are false alarms",
    "most_deferred": "at most this share of the rows go to a human",
    "confidence": "the chance that the promised error rates hold; default: 0.9",
}


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("a model").add_argument
    add("--save", metavar="FILE", type=Path, help="fit a model, and save it as a .pkcls file")
    add("--model", choices=list(_LEARNERS), help="default: scorecard")
    add("--promise", action="store_true", help="defer the doubtful rows, with a stated error rate")
    add("--target", metavar="CLASS", help="what the promise is about; default: the rarest class")
    for name, meaning in _BOUNDS.items():
        add(flag_of(name), metavar="SHARE", type=float, help=meaning)
    add("--apply", metavar="FILE", type=Path, help="add a saved model's answers and reasons")


def promise_of(options: argparse.Namespace) -> Promise | None:
    """Return the promise that the flags ask for. Any of its flags asks for one."""
    given = list(flags_given(options, [*_BOUNDS, "promise", "target", "model"]))
    if given and not options.save:
        raise ValueError(f"{flag_of(given[0])} is about a model. Add --save and a file for it.")
    return Promise(**flags_given(options, _BOUNDS)) if set(given) - {"model"} else None


def require_fit(data: Table, promise: Promise | None) -> None:
    """Refuse before the search, which may be long."""
    decision = decision_of(data.domain, numbers=True)
    if promise and decision.is_continuous:
        raise ValueError(
            f"A promise is about classes, and '{decision.name}' is a number. Add "
            "--decision-bins 2, or leave the promise out."
        )


def further_columns(model: Model, data: Table, sources: Collection[str]) -> Iterator[str]:
    """Name what a new file needs beyond the kept columns, since a model searches by itself."""
    if isinstance(model, ThreeWayModel):
        model = model.model
    read = dict.fromkeys(name for v in inputs_in(model, data.domain) for name in sources_of(v))
    needed = {*sources, recipe.read(data)[0].time}
    if further := [name for name in read if name not in needed]:
        yield also_read(further)


def fit_and_save(
    data: Table, reducer: Any, promise: Promise | None, options: argparse.Namespace, notes: Notes
) -> Model:
    learner = _LEARNERS[options.model or "scorecard"](reducer)
    with notes.catching(), progress_bar("Fitting") as progress:
        if promise is None:
            model = learner(data, progress)
        else:
            model = three_way_policy(
                learner, data, target=options.target, promise=promise, progress_callback=progress
            )
    with replacing(options.save) as draft:
        draft.write_bytes(pickle.dumps(model))
    return model
