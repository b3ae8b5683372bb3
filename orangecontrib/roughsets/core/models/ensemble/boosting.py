"""The member of gradient-boosted trees, by xgboost."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ....stored import stored
from ...runtime.lazy import lazy
from ...runtime.progress import Watch
from .inputs import EncodedRows, TrainingTable

#: Of five settings tried on the tuning tables, these came nearest to CatBoost in the least time.
_SETTINGS = {
    "max_depth": 6,
    "max_bin": 255,
    "subsample": 0.8,
    "colsample_bynode": 0.35,
    "min_child_weight": 1,
    "reg_lambda": 10,
}
#: In a fold it learns at this rate, until so many rounds have not helped the held-out rows.
RATE, PATIENCE, MOST_ROUNDS = 0.14, 12, 400
#: The final member takes steps so many times smaller, which gained a tenth of a point.
CARE = 2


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
        return np.asarray(-np.diff(np.minimum.accumulate(outputs, axis=1), prepend=1, append=0))


@dataclass(frozen=True, eq=False)
class Boosting:
    member: BoostedTrees
    gains: np.ndarray  #: per attribute, its share of what all splits gained
    best_rounds: int


def fit_boosting(
    table: TrainingTable,
    attributes: np.ndarray,
    length: int | tuple[EncodedRows, np.ndarray],
    seed: int,
    watch: Watch,
) -> Boosting:
    """`length` is the best number of rounds in the folds, or held-out rows with their answers.

    The rounds after the best one are kept, so that those rows hardly flatter the member.
    """
    import xgboost

    decision = table.decision
    terms = table.terms_of(attributes)
    is_cumulative = decision.by_class and (decision.width == 2 or table.order is not None)

    def matrix(rows: EncodedRows, answers: np.ndarray, weights: np.ndarray | None) -> Any:
        labels = answers[:, None] >= np.arange(1, decision.width) if is_cumulative else answers
        return xgboost.DMatrix(rows.tamed[:, terms], labels, weight=weights, nthread=1)

    class Watching(xgboost.callback.TrainingCallback):
        def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
            watch()
            return False

    settings: dict[str, Any] = {**_SETTINGS, "nthread": 1, "seed": seed, "verbosity": 0}
    if is_cumulative:
        settings["objective"] = "binary:logistic"
    elif decision.by_class:
        settings |= {"objective": "multi:softprob", "num_class": decision.width}
    if table.order is not None:
        settings["monotone_constraints"] = tuple(table.directions[terms].tolist())
    known = matrix(table.rows, decision.answers, table.weights)
    if isinstance(length, int):
        best_rounds = length
        settings["eta"] = RATE / CARE
        booster = xgboost.train(settings, known, round(CARE * 1.2 * length), callbacks=[Watching()])
    else:
        booster = xgboost.train(
            settings | {"eta": RATE},
            known,
            MOST_ROUNDS,
            evals=[(matrix(*length, None), "fold")],
            early_stopping_rounds=PATIENCE,
            verbose_eval=False,
            callbacks=[Watching()],
        )
        best_rounds = booster.best_iteration + 1
    gains = np.zeros(len(table.owners))
    for name, gain in booster.get_score(importance_type="total_gain").items():
        gains[terms[int(name.removeprefix("f"))]] = gain
    member = BoostedTrees(terms, bytes(booster.save_raw()), is_cumulative)
    return Boosting(member, table.by_attribute(gains), best_rounds)
