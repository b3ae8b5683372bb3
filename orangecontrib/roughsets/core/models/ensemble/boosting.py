"""The member of gradient-boosted trees, by xgboost."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....stored import stored
from ...data.target import Decision
from ...runtime.lazy import lazy
from ...runtime.progress import Watch
from .inputs import EncodedRows, TrainingTable, ValidationRows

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
#: A tree is as deep as leaves about so many rows in a leaf, within these bounds.
_LEAF_ROWS = 60
_LEAST_DEPTH = 3
_MOST_DEPTH = 6
#: It stops once so many rounds have gained less than this share of the guess's loss. Without the
#: share, classes that are all but separated would keep it going to the end.
PATIENCE = 12
LEAST_GAIN = 3e-4


@stored("boosted trees")
@dataclass(frozen=True, eq=False)
class BoostedTrees:
    terms: np.ndarray
    booster: bytes  #: in xgboost's own format, which its later versions read
    #: For classes. With two, or with ordered ones, an output is the chance of at least a class.
    is_cumulative: bool

    @lazy
    def _loaded(self) -> Any:
        import xgboost

        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.booster))

    def predict(self, rows: EncodedRows) -> np.ndarray:
        outputs = self._loaded.inplace_predict(rows.tamed[:, self.terms])
        outputs = np.asarray(outputs, float).reshape(len(outputs), -1)
        if not self.is_cumulative:
            return outputs
        at_least = np.minimum.accumulate(outputs, axis=1)
        return np.asarray(-np.diff(at_least, prepend=1, append=0))


@dataclass(frozen=True, eq=False)
class Boosting:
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

    gains = np.zeros(len(table.owners))
    for name, gain in booster.get_score(importance_type="total_gain").items():
        gains[terms[int(name.removeprefix("f"))]] = gain
    member = BoostedTrees(terms, bytes(booster.save_raw()), _is_cumulative(table))
    best_rounds = rounds if validation is None else booster.best_iteration + 1
    return Boosting(member, table.by_attribute(gains), best_rounds)


def _is_cumulative(table: TrainingTable) -> bool:
    return table.decision.by_class and (table.decision.width == 2 or table.order is not None)


def _settings(table: TrainingTable, terms: np.ndarray) -> dict[str, Any]:
    n_rows = len(table.weights)
    n_bins = min(math.ceil(_BINS_A_ROOT * n_rows**0.5), _MOST_BINS)
    depth = min(max(round(math.log2(n_rows / _LEAF_ROWS)), _LEAST_DEPTH), _MOST_DEPTH)
    settings: dict[str, Any] = {**_SETTINGS, "max_bin": n_bins, "max_depth": depth}
    if _is_cumulative(table):
        settings["objective"] = "binary:logistic"
    elif table.decision.by_class:
        settings["objective"] = "multi:softprob"
        settings["num_class"] = table.decision.width
    if table.order is not None:
        settings["monotone_constraints"] = tuple(table.directions[terms].tolist())
    return settings


def _matrix(table: TrainingTable, terms: np.ndarray, rows: EncodedRows, decision: Decision) -> Any:
    import xgboost

    labels = decision.answers
    if _is_cumulative(table):
        labels = labels[:, None] >= np.arange(1, decision.width)
    weights = decision.weights / decision.weights.mean()
    return xgboost.DMatrix(rows.tamed[:, terms], labels, weight=weights, nthread=1)
