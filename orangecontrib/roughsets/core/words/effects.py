"""How a text acts: its weightiest words, each with its rows, its plain rate and its points."""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from ..data.system import DecisionSystem
from ..models.effects import rarer
from .choosing import chosen_words
from .fitting import TextFit, largest_classes

_MOST_WORDS = 20
#: Where no single word is beyond chance, this many with the most points are shown.
_FEWEST_WORDS = 5


class WordEffects(NamedTuple):
    """Per word, the weightiest first."""

    label: int | None  #: the class that they are about; None for a number
    words: list[str]
    rows: np.ndarray
    rates: np.ndarray
    points: np.ndarray  #: beside the other words: in log odds, or in the number's units
    errors: np.ndarray


def word_effects(fit: TextFit, system: DecisionSystem) -> WordEffects:
    label, output = None, 0
    if system.numbers is not None:
        answers = system.numbers
    else:
        output = int(fit.sums.var(axis=0).argmax())
        label = rarer(system) if len(system.classes) == 2 else int(largest_classes(system)[output])
        answers = (system.labels == label).astype(float)
    chosen = [word for _, word in chosen_words([fit], answers[:, None], _MOST_WORDS)]
    if not chosen:
        weights = abs(fit.words.points[:, output]) * np.sqrt(fit.matrix.sum(axis=0))
        chosen = np.argsort(-weights, kind="stable")[:_FEWEST_WORDS].tolist()
    has = fit.matrix[:, chosen].toarray().astype(float)
    if label is None:
        model = Ridge().fit(has, answers)
        curvature = np.full(len(answers), 1 / (np.var(answers - model.predict(has)) or 1))
    else:
        model = LogisticRegression(C=4, max_iter=500).fit(has, answers)
        curvature = model.predict_proba(has).prod(axis=1)
    centered = has - np.average(has, axis=0, weights=curvature)
    variances = np.diag(np.linalg.pinv(centered.T @ (centered * curvature[:, None])))
    rows = has.sum(axis=0)
    names = [fit.words.names[word] for word in chosen]
    return WordEffects(
        label, names, rows, answers @ has / rows, model.coef_.ravel(), variances**0.5
    )
