"""The feature selectors that Prediction is compared with. Each gives an order and its size."""

from collections.abc import Callable, Iterator
from itertools import compress
from typing import Any

import numpy as np
from Orange.data import Domain, Table
from Orange.preprocess.score import InfoGain, ReliefF
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import MultiTaskLassoCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold

from .common import encoded, folds

#: Columns, best first, and how many of them the selector keeps; None if it only ranks.
Choice = tuple[list[int], int | None]


def forest(table: Table, trees: int = 100, **options: Any) -> Any:
    if table.domain.has_discrete_class:
        return RandomForestClassifier(trees, random_state=0, **options)
    return RandomForestRegressor(trees, max_features=1 / 3, random_state=0, **options)


def score(model: Any, x: np.ndarray, y: np.ndarray) -> float:
    """Return AUC for two classes, accuracy for more, and R squared for numbers."""
    if len(getattr(model, "classes_", ())) != 2:
        return float(model.score(x, y))
    sure = model.predict_proba(x)[:, 1] if hasattr(model, "predict_proba") else None
    return float(roc_auc_score(y, model.decision_function(x) if sure is None else sure))


def _filled(table: Table) -> np.ndarray:
    """A missing cell lies below all others, where a tree can split it off."""
    return np.where(np.isnan(table.X), np.nan_to_num(np.nanmin(table.X, axis=0)) - 1, table.X)


def _eliminate(table: Table, trees: int) -> Iterator[tuple[np.ndarray, Any]]:
    """Yield the columns left and their forest. Drop half above 100, 15% above 12, then 1."""
    x, left = _filled(table), np.arange(table.X.shape[1])
    while size := len(left):
        yield left, (model := forest(table, trees).fit(x[:, left], table.Y))
        size = size // 2 if size > 100 else max(int(0.85 * size), 12) if size > 12 else size - 1
        left = left[np.argsort(-model.feature_importances_, kind="stable")[:size]]


def elimination_order(table: Table) -> Choice:
    rounds = [left[np.argsort(-m.feature_importances_)] for left, m in _eliminate(table, 100)]
    return list(dict.fromkeys(np.concatenate(rounds[::-1]).tolist())), None


def elimination_size(table: Table) -> Choice:
    """The size that does best in three folds, as RFECV chooses it."""
    scores: dict[int, float] = {}
    for train, test in folds(table, 3):
        for left, model in _eliminate(train, 50):
            found = score(model, _filled(test)[:, left], test.Y)
            scores[len(left)] = scores.get(len(left), 0) + found
    return [], max(sorted(scores), key=scores.__getitem__)


def forest_elimination(table: Table) -> Choice:
    return elimination_order(table)[0], elimination_size(table)[1]


def lasso(table: Table) -> Choice:
    """The Lasso of the number or of all classes' indicators at once, at the penalty of three folds.

    Columns go by when they enter its path, and it keeps those that the chosen penalty leaves.
    """
    parts = [encoded(table, table[:0], [column.name])[0] for column in table.domain.attributes]
    owners = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    x = np.hstack(parts)
    y = table.Y[:, None]
    if table.domain.has_discrete_class:
        y = 1.0 * (y == np.unique(y))
    splitter = KFold(3, shuffle=True, random_state=0)
    model = MultiTaskLassoCV(alphas=30, eps=0.005, cv=splitter, tol=1e-3, max_iter=200).fit(x, y)
    centered = x - x.mean(axis=0), y - y.mean(axis=0)
    path = model.path(*centered, alphas=model.alphas_, tol=1e-3, max_iter=200)[1]
    sizes = np.array([np.bincount(owners, step) for step in np.linalg.norm(path, axis=0).T])
    order = np.lexsort((-sizes.sum(axis=0), -(sizes > 0).sum(axis=0)))
    is_kept = np.isin(order, owners[model.coef_.any(axis=0)])
    # The kept ones need not be the first to enter, so they are put first, in their order.
    return order[np.argsort(~is_kept, kind="stable")].tolist(), max(int(is_kept.sum()), 1)


def ipss(table: Table) -> Choice:
    """Integrated path stability selection by boosting, at a false discovery rate of 10%."""
    import ipss

    np.random.seed(0)  # it draws from NumPy's global state
    found = ipss.ipss(_filled(table), table.Y, target_fdr=0.1)
    false_positives = [found["efp_scores"][column] for column in range(table.X.shape[1])]
    stability = found["stability_paths"].sum(axis=0)  # many columns tie in the first figure
    return np.lexsort((-stability, false_positives)).tolist(), max(
        len(found["selected_features"]), 1
    )


def boruta(table: Table) -> Choice:
    from boruta import BorutaPy

    found = BorutaPy(forest(table, max_depth=7), n_estimators=100, max_iter=40, random_state=0)
    found.fit(_filled(table), table.Y.astype(int))
    importance = np.nan_to_num(np.nanmean(found.importance_history_, axis=0))
    kept = found.support_ | found.support_weak_
    return np.lexsort((-importance, found.ranking_)).tolist(), max(int(kept.sum()), 1)


def mrmr(table: Table) -> Choice:
    """Peng, Long and Ding's difference of mutual informations, with numbers cut into quartiles."""
    codes = _filled(table)
    for x, variable in zip(codes.T, table.domain.attributes, strict=True):
        cells = np.quantile(x, [0.25, 0.5, 0.75]).searchsorted(x) if variable.is_continuous else x
        x[:] = np.unique(cells, return_inverse=True)[1]
    codes, m = codes.astype(int), codes.shape[1]

    def information(y: np.ndarray) -> np.ndarray:
        shape = m, codes.max() + 1, y.max() + 1
        cells = np.ravel_multi_index((np.arange(m), codes, y[:, None]), shape)
        joint = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape) / len(y)
        apart = joint.sum(1, keepdims=True) * joint.sum(2, keepdims=True)
        return np.asarray(np.nansum(joint * np.log(joint / apart), axis=(1, 2)))

    relevance, redundancy, order = information(table.Y.astype(int)), np.zeros(m), list[int]()
    while len(order) < min(m, 200):
        order.append(int(np.argmax(relevance - redundancy / max(len(order), 1))))
        redundancy += information(codes[:, order[-1]])
        relevance[order[-1]] = -np.inf
    return order, None


def _ranked(scorer: Callable[[Table], np.ndarray], table: Table) -> Choice:
    """Orange's scorers fail on a column without values, so those come last."""
    filled, scores = ~np.isnan(table.X).all(axis=0), np.full(table.X.shape[1], np.nan)
    domain = Domain(list(compress(table.domain.attributes, filled)), table.domain.class_var)
    scores[filled] = scorer(table.transform(domain))
    return np.argsort(-np.nan_to_num(scores, nan=-np.inf), kind="stable").tolist(), None


def relief(table: Table) -> Choice:
    return _ranked(lambda t: ReliefF(n_iterations=200, random_state=0).score_data(t, None), table)


def information_gain(table: Table) -> Choice:
    return _ranked(InfoGain(), table)
