"""The few words that get a line, a condition or a mention of their own."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import hstack
from scipy.special import chdtri

from ..data.system import DecisionSystem
from ..inference.quick_fits import quick_fit
from ..runtime.progress import Watch
from .fitting import TextFit, largest_classes, with_numbers

#: Such a word has this many rows, and is chosen among this many that tell most by themselves.
_FEWEST_ROWS = 10
_CANDIDATES = 1_500
#: About this share of the chosen words may be chance.
_FALSE_SHARE = 0.1


def unexplained(system: DecisionSystem, outputs: np.ndarray) -> np.ndarray:
    """Return what the table's columns and its Time leave of the `outputs_of` its decision."""
    if system.times is not None:
        system = with_numbers(system, [system.times])
    if not system.names:
        return outputs
    model, read = quick_fit(system, Watch(), most_pairs=0)
    predicted = model.predict(system.values[:, read])
    if system.numbers is None:
        return np.asarray(outputs - predicted[:, largest_classes(system)])
    slope, level = np.polyfit(system.numbers, outputs[:, 0], 1)
    return np.asarray(outputs - level - slope * predicted)


def chosen_words(fits: Sequence[TextFit], misses: np.ndarray, most: int) -> list[tuple[int, int]]:
    """Return the words that explain most of rows x `misses`, each as its text and its number.

    This is forward stepwise regression. It ends at the first word that chance could have given, by
    Benjamini and Hochberg's bar, which falls as more words have passed it.
    """
    words = [(text, i) for text, fit in enumerate(fits) for i in range(fit.matrix.shape[1])]
    matrix = hstack([fit.matrix for fit in fits], "csr")
    n_rows = matrix.shape[0]
    counts = np.asarray(matrix.sum(axis=0, dtype=float)).ravel()
    is_common = np.minimum(counts, n_rows - counts) >= _FEWEST_ROWS
    misses = misses - misses.mean(axis=0)
    products = np.asarray(matrix.T @ misses)
    alone = is_common * (products**2).sum(axis=1) / (counts * (1 - counts / n_rows)).clip(1)
    # Of words that have the same rows, the shortest is taken.
    lengths = [len(name) for fit in fits for name in fit.words.names]
    candidates = np.lexsort((lengths, -alone.round(9)))[: min(_CANDIDATES, is_common.sum())]

    columns = matrix[:, candidates].astype(float)
    gram = (columns.T @ columns).toarray() - np.outer(
        counts[candidates], counts[candidates]
    ) / n_rows
    products = products[candidates]
    left = float((misses**2).sum())
    chosen: list[tuple[int, int]] = []
    while len(chosen) < min(most, len(candidates)):
        own_rows = np.diag(gram)  # about the rows that the chosen words do not account for
        gains = (own_rows > _FEWEST_ROWS / 2) * (products**2).sum(axis=1) / own_rows.clip(1)
        best = int(gains.round(9).argmax())
        bar = chdtri(1, _FALSE_SHARE * (len(chosen) + 1) / max(is_common.sum(), 1))
        if gains[best] <= bar * left / n_rows:
            break
        chosen.append(words[candidates[best]])
        left -= gains[best]
        shares = gram[best] / gram[best, best]
        products = products - np.outer(shares, products[best])
        gram = gram - np.outer(shares, gram[best])
    return chosen
