"""How much of each column the other columns cannot stand in for."""

import numpy as np

#: Keeps exact copies from making the correlations singular.
_RIDGE = 1e-3


class Overlap:
    """The partial variances of rows x columns x 2 features. Columns can leave one by one."""

    def __init__(self, features: np.ndarray) -> None:
        n_rows, n_columns, _ = features.shape
        flat = features.reshape(n_rows, -1)
        flat = flat - flat.mean(axis=0)
        lengths = np.linalg.norm(flat, axis=0)
        flat /= np.where(lengths > 1e-6, lengths, np.inf)
        self._varies = (lengths > 1e-6).reshape(n_columns, 2)
        # With few rows for their number, columns explain each other by luck.
        ridge = _RIDGE + (flat.shape[1] / n_rows) ** 2
        self._correlations = (flat.T @ flat).astype(float)
        self._precision = np.linalg.inv(self._correlations + ridge * np.eye(flat.shape[1]))

    def likeness(self, place: int) -> np.ndarray:
        """Return per column the greatest squared correlation of its features with this one's."""
        squares = self._correlations[2 * place : 2 * place + 2] ** 2
        return np.asarray(squares.reshape(2, -1, 2).max(axis=(0, 2)))

    def own_shares(self) -> np.ndarray:
        """Return per column the share of its variance that the others leave."""
        diagonal = self._precision.diagonal().reshape(-1, 2)
        between = self._precision.diagonal(1)[::2]
        determinants = np.maximum(diagonal.prod(axis=1) - between**2, 1e-12)
        variances = diagonal[:, ::-1] / determinants[:, None]
        counts = self._varies.sum(axis=1)
        shares = (variances * self._varies).sum(axis=1) / np.maximum(counts, 1)
        return np.asarray(np.where(counts, shares, 1).clip(0, 1))

    def remove(self, place: int) -> None:
        own = slice(2 * place, 2 * place + 2)
        links = self._precision[:, own].copy()
        self._precision -= links @ np.linalg.solve(links[own], links.T)
        self._precision[own, own] = np.eye(2)
