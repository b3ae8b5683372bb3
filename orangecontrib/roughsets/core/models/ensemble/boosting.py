"""The member of gradient-boosted trees, by xgboost."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from ....stored import stored
from ...data.target import Decision
from ...runtime.progress import Watch
from ..trees import Trees, just_below
from .inputs import EncodedRows, TrainingTable, ValidationRows

NUMBER = "reg:squarederror"
CLASSES = "multi:softprob"
#: For two classes, or ordered ones: each output is the chance of at least a class.
AT_LEAST = "binary:logistic"

#: The ensemble scored within 0.15 points under each of seven settings on the tuning tables.
_SETTINGS = {
    "subsample": 0.8,
    "colsample_bynode": 0.4,
    "reg_lambda": 15,
    "nthread": 1,
    "verbosity": 0,
}
#: A term's bins grow with the root of the rows. 255 on all tables took twice as long, for no gain.
_BINS_A_ROOT = 1.2
_MOST_BINS = 255
#: A tree is as deep as leaves about this many rows in a leaf, within these bounds.
_LEAF_ROWS = 60
_LEAST_DEPTH = 3
_MOST_DEPTH = 6
#: It stops once this many rounds have gained less than this share of the guess's loss. Without the
#: share, classes that are all but separated would keep it going to the end.
PATIENCE = 12
LEAST_GAIN = 3e-4
#: Parsing holds Python's lock, so the trees are read in parts, and the window does not freeze.
_ROUNDS_AT_ONCE = 32


@stored("boosted trees", version=2)
@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """It keeps nothing of xgboost's own, which other versions of xgboost misread."""

    trees: Trees
    intercept: np.ndarray
    objective: str  #: by xgboost's name

    def predict(self, rows: EncodedRows) -> np.ndarray:
        scores = self.intercept + self.trees.sums(rows.tamed)
        if self.objective == CLASSES:
            return np.asarray(softmax(scores, axis=1))
        if self.objective == AT_LEAST:
            at_least = np.minimum.accumulate(expit(scores), axis=1)
            return np.asarray(-np.diff(at_least, prepend=1, append=0))
        return np.asarray(scores)


def trees_in(model: Mapping[str, Any], terms: np.ndarray) -> Trees:
    """Return the trees of xgboost's JSON, whose features are these terms."""
    width = int(max(model["tree_info"])) + 1
    parts = []
    for tree, output in zip(model["trees"], model["tree_info"], strict=True):
        left = np.asarray(tree["left_children"])
        is_leaf = left < 0
        conditions = np.asarray(tree["split_conditions"], np.float32)  # of a leaf, its value
        values = np.zeros((is_leaf.sum(), width), np.float32)
        values[:, output] = conditions[is_leaf]
        right = np.asarray(tree["right_children"])
        tested = terms[np.where(is_leaf, 0, tree["split_indices"])]
        cuts = just_below(conditions)  # there a row goes left only below the condition
        parts.append(Trees.of_nodes(left, right, tested, cuts, is_leaf.cumsum() - 1, values))
    return Trees.joined(parts)


class Boosting(NamedTuple):
    member: BoostedTrees
    gains: np.ndarray  #: per attribute, its share of what all splits gained
    best_rounds: int


def fit_boosting(
    table: TrainingTable,
    attributes: np.ndarray,
    rounds: int,
    rate: float,
    validation: ValidationRows | None,
    seed: int,
    watch: Watch,
) -> Boosting:
    """Take all `rounds`, or stop early by the `validation` rows.

    The rounds after the best one are kept, so that those rows hardly flatter the member.
    """
    import xgboost

    class Watching(xgboost.callback.TrainingCallback):
        def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
            watch()
            return False

    terms = table.terms_of(attributes)
    known = _matrix(table, terms, table.rows, table.decision)
    watch()
    callbacks: list[Any] = [Watching()]
    watched = []
    if validation is not None:
        guessed = np.tile(table.decision.first_scores(), (len(table.weights), 1))
        least_gain = LEAST_GAIN * table.decision.loss(guessed)
        callbacks.append(xgboost.callback.EarlyStopping(rounds=PATIENCE, min_delta=least_gain))
        watched.append((_matrix(table, terms, validation.rows, validation.decision), "validation"))
    settings = _settings(table, terms) | {"eta": rate, "seed": seed}
    watch()
    booster = xgboost.train(
        settings, known, rounds, evals=watched, verbose_eval=False, callbacks=callbacks
    )

    gains = np.zeros(len(table.system.names))
    for name, gain in booster.get_score(importance_type="total_gain").items():
        gains[table.owners[terms[int(name.removeprefix("f"))]]] += gain
    trees = _trees_of(booster, terms, watch)
    # Each version stores the intercept in another way, so it is read off one row's score.
    row = table.rows.tamed[:1]
    score = booster.inplace_predict(row[:, terms], predict_type="margin")
    member = BoostedTrees(trees, score.ravel() - trees.sums(row)[0], _objective(table))
    best_rounds = rounds if validation is None else booster.best_iteration + 1
    return Boosting(member, gains / (gains.sum() or 1), best_rounds)


def _trees_of(booster: Any, terms: np.ndarray, watch: Watch) -> Trees:
    n_rounds = booster.num_boosted_rounds()
    parts = []
    for start in range(0, n_rounds, _ROUNDS_AT_ONCE):
        watch()
        text = booster[start : min(start + _ROUNDS_AT_ONCE, n_rounds)].save_raw("json")
        parts.append(trees_in(json.loads(text)["learner"]["gradient_booster"]["model"], terms))
    return Trees.joined(parts)


def _objective(table: TrainingTable) -> str:
    if not table.decision.by_class:
        return NUMBER
    return AT_LEAST if table.decision.width == 2 or table.order is not None else CLASSES


def _settings(table: TrainingTable, terms: np.ndarray) -> dict[str, Any]:
    n_rows = len(table.weights)
    n_bins = min(math.ceil(_BINS_A_ROOT * n_rows**0.5), _MOST_BINS)
    depth = min(max(round(math.log2(n_rows / _LEAF_ROWS)), _LEAST_DEPTH), _MOST_DEPTH)
    settings: dict[str, Any] = {**_SETTINGS, "max_bin": n_bins, "max_depth": depth}
    settings["objective"] = _objective(table)
    if _objective(table) == CLASSES:
        settings["num_class"] = table.decision.width
    if table.order is not None:
        settings["monotone_constraints"] = tuple(table.directions[terms].tolist())
    return settings


def _matrix(table: TrainingTable, terms: np.ndarray, rows: EncodedRows, decision: Decision) -> Any:
    import xgboost

    labels = decision.answers
    if _objective(table) == AT_LEAST:
        labels = labels[:, None] >= np.arange(1, decision.width)
    weights = decision.weights / decision.weights.mean()
    return xgboost.DMatrix(rows.tamed[:, terms], labels, weight=weights, nthread=1)
