"""A text's themes: the directions in which its words vary most (latent semantic analysis).

They see no decision. With them, trees can tell kinds of text apart that have the same sum.
"""

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import TruncatedSVD

from .vocabulary import WordPoints

#: Eight scored up to a point and a half less. Thirty gained little, and took twice as long.
_MOST_THEMES = 16
#: A small table has fewer, since each is one more column to learn from.
_ROWS_A_THEME = 100


def themes_of(names: tuple[str, ...], matrix: csr_array) -> WordPoints:
    """Return the words' loadings on each theme, given rows x words."""
    count = min(_MOST_THEMES, matrix.shape[0] // _ROWS_A_THEME, len(names) - 1)
    if count < 1:
        return WordPoints(names, np.zeros((len(names), 0), np.float32))
    svd = TruncatedSVD(count, algorithm="arpack", random_state=0).fit(matrix.astype(float))
    # Few distinct texts leave directions in which the rows differ only by rounding.
    varies = svd.explained_variance_ratio_ > 1e-9
    return WordPoints(names, svd.components_[varies].T.astype(np.float32))


def leading_words(themes: WordPoints, theme: int, count: int = 2) -> list[str]:
    """Return the words that raise a theme most. Of those that tie, the shortest come first."""
    loadings = themes.points[:, theme].round(4)
    order = np.lexsort((np.char.str_len(themes.names), -loadings))
    return [themes.names[word] for word in order[:count]]
