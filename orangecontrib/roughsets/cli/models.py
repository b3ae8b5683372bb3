"""The flags that fit and save a model, and that apply a saved one."""

import argparse
import pickle
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table
from Orange.data.table import DomainTransformationError

from ..core.runtime.progress import Progress
from ..core.threeway.promise import Promise
from ..orange.decisions.three_way import three_way_policy
from ..orange.explanation.reasons import explain
from ..orange.learners.ensemble import ReductEnsembleLearner
from ..orange.rules.learner import RoughRulesLearner
from ..orange.scorecard.learner import ScorecardLearner
from ..preparation.matching import by_name
from ..preparation.tables import decision_of, with_metas
from ..results.doubts import RoughSetWarning
from .output import replacing
from .terminal import Notes, progress_bar

ENDINGS = (".pkcls",)

#: Each takes the reducer, so that a promise rests on folds that chose their own columns.
_LEARNERS: dict[str, Callable[[Any], Learner]] = {
    "scorecard": lambda reducer: ScorecardLearner(reducer),
    "rules": lambda reducer: RoughRulesLearner(preprocessors=[reducer]),
    "ensemble": lambda reducer: ReductEnsembleLearner(reducer=reducer),
}
_BOUNDS = {
    "reject_error": "of the rows that pass, the greatest share that are of the target class",
    "accept_error": "of the rows that are flagged, the greatest share of false alarms",
    "most_deferred": "the greatest share of rows that a human can review",
    "confidence": "how sure the promise is; default: 0.9",
}


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("a model").add_argument
    add("--save", metavar="FILE", type=Path, help="fit a model, and save it as a .pkcls file")
    add("--model", choices=list(_LEARNERS), help="default: scorecard")
    add("--promise", action="store_true", help="defer the doubtful rows, with a stated error rate")
    add("--target", metavar="CLASS", help="what the promise is about; default: the rarest class")
    for name, meaning in _BOUNDS.items():
        add(_flag(name), metavar="SHARE", type=float, help=meaning)
    add("--apply", metavar="FILE", type=Path, help="add a saved model's answers and reasons")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def promise_of(options: argparse.Namespace) -> Promise | None:
    """Return the promise that the flags ask for. Any of its flags asks for one."""
    bounds = {name: getattr(options, name) for name in _BOUNDS}
    bounds = {name: bound for name, bound in bounds.items() if bound is not None}
    given = [*bounds, *(name for name in ("promise", "target") if getattr(options, name))]
    if not options.save and (given or options.model):
        flag = _flag(given[0] if given else "model")
        raise ValueError(f"{flag} is about a model. Add --save and a file for it.")
    return Promise(**bounds) if given else None


def require_fit(data: Table, promise: Promise | None) -> None:
    """Refuse before the search, which may be long."""
    decision = decision_of(data.domain, numbers=True)
    if promise and decision.is_continuous:
        raise ValueError(
            f"A promise is about classes, and '{decision.name}' is a number. Add "
            "--decision-bins 2, or leave the promise out."
        )


def fit_and_save(
    data: Table, reducer: Any, promise: Promise | None, options: argparse.Namespace, notes: Notes
) -> Model:
    learner = _LEARNERS[options.model or "scorecard"](reducer)
    with _noted(notes), progress_bar("Fitting") as progress:
        if promise is None:
            model = learner(data, progress)
        else:
            model = three_way_policy(
                learner, data, target=options.target, promise=promise, progress_callback=progress
            )
    with replacing(options.save) as draft:
        draft.write_bytes(pickle.dumps(model))
    return model


def load(file: Path) -> Model:
    remedy = "Give a file from --save, or from Orange's Save Model."
    try:
        model = pickle.loads(file.read_bytes())
    except OSError as error:
        raise ValueError(f"Cannot read the model {file}: {error.strerror}. {remedy}") from None
    except Exception as error:  # unpickling raises all kinds
        cause = str(error).rstrip(".")
        raise ValueError(f"Cannot read the model {file}: {cause}. {remedy}") from None
    if not isinstance(model, Model):
        raise ValueError(f"{file} holds no model. {remedy}")
    return model


def answered(rows: Table, model: Model, notes: Notes) -> Table:
    """Return the rows with the model's answers and reasons as their last metas."""
    try:
        with _noted(notes), progress_bar("Deciding") as progress:
            if hasattr(model, "decide"):
                return model.decide(rows)
            return _explained(rows, model, notes, progress)
    except DomainTransformationError as error:
        raise ValueError(str(error)) from None


def _explained(rows: Table, model: Model, notes: Notes, progress: Progress | None) -> Table:
    """Too few rows to compare, or a model that uses no column, leave answers without reasons."""
    try:
        return explain(rows, model, progress_callback=progress)
    except ValueError as error:
        if model.domain.class_var is None:
            raise
        answers = _answers(rows, model)  # which refuses a table that does not fit the model
        cause = str(error).partition(". ")[0].rstrip(".")
        notes.tell([f"The answers have no reasons. {cause}."])
    answer = model.domain.class_var.copy(compute_value=None, name="Answer")
    return with_metas(rows, [(answer, answers)])


def _answers(rows: Table, model: Model) -> np.ndarray:
    """Orange would number the answers by the classes of the rows' own target."""
    domain = rows.domain
    without_target = Domain(domain.attributes, None, (*domain.metas, *domain.class_vars))
    return np.asarray(by_name(model)(rows.transform(without_target)), float)


@contextmanager
def _noted(notes: Notes) -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RoughSetWarning)
        yield
    notes.tell(str(each.message) for each in caught if each.category is RoughSetWarning)
