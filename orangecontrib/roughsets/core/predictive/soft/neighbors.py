"""Soft neighbors' leave-one-out predictions, and the radii under which those are best."""

from collections.abc import Callable

import numpy as np

from ...data.target import Decision
from ...runtime.threads import Threads
from .descent import descend

#: The L1 penalty on the weights, in nats over the whole table.
WEIGHT_PRICE = 4.0
#: Pairs times parts in one call of a kernel, and pairs, whose shares of the vote are kept.
_TASK, _MOST_PAIRS = 30_000_000, 2_000_000


def _padded(values: np.ndarray, multiples: tuple[int, ...], kind: type = np.float32) -> np.ndarray:
    """Add zeros until each size is a multiple, so that the kernels run in whole vectors."""
    shape = [-(-n // k) * k for n, k in zip(values.shape, multiples, strict=True)]
    padded: np.ndarray = np.zeros(shape, kind)
    padded[tuple(map(slice, values.shape))] = values
    return padded


class SoftNeighbors:
    """Training rows under some parts. `weights` are per part, and a radius is 1 / weight."""

    def __init__(
        self,
        cells: np.ndarray,
        caps: np.ndarray,
        decision: Decision,
        units: np.ndarray,
        threads: Threads,
    ) -> None:
        from . import closeness

        self.decision = decision
        self._kernels = closeness
        self._threads = threads
        self._seen = closeness.Training(
            _padded(cells.T, (4, 32)),
            _padded(caps, (4,)),
            _padded(decision.weights, (32,)),
            _padded(units, (32,), np.int32),
            _padded(decision.answers, (32,)),
            decision.by_class,
        )
        self.n_rows, self.n_parts = cells.shape
        self._step = max(1, min(_TASK // self._seen.cells.size, _MOST_PAIRS // self.n_rows))

    def _scratch(self) -> np.ndarray:
        return np.empty(2 * self._seen.cells.shape[1] + len(self._seen.cells), np.float32)

    def left_out(
        self, weights: np.ndarray, with_derivatives: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Predict each row from the others. The derivatives are by the weights."""
        weights = _padded(weights, (4,))
        rows = np.arange(self.n_rows)
        predicted = np.empty(self.n_rows)
        derivatives = np.empty((self.n_rows if with_derivatives else 0, len(weights)), np.float32)

        def work(start: int) -> None:
            some = slice(start, start + self._step)
            self._kernels.predict_left_out(
                self._seen, weights, rows[some], self._scratch(), predicted[some], derivatives[some]
            )

        self._threads.map(work, range(0, len(rows), self._step))
        return predicted, derivatives[:, : self.n_parts]

    def learn(self, weights: np.ndarray, steps: int, n_independent: float) -> np.ndarray:
        """Improve the weights by L-BFGS on their square roots, so that none turns negative."""
        price = WEIGHT_PRICE / n_independent

        def objective(roots: np.ndarray) -> tuple[float, np.ndarray]:
            predicted, derivatives = self.left_out(roots**2, with_derivatives=True)
            loss, by_prediction = self.decision.log_loss(predicted)
            by_weight = np.einsum("i,ij->j", by_prediction.astype(np.float32), derivatives)
            return loss + price * roots @ roots, 2 * roots * (by_weight + price)

        return descend(objective, weights**0.5, steps) ** 2

    def consult(
        self, weights: np.ndarray, cells: np.ndarray, use: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Return `use` of the training rows' shares of the vote on new rows, a few at a time."""
        weights = _padded(weights, (4,))

        def work(start: int) -> np.ndarray:
            points = _padded(cells[start : start + self._step], (1, 4))
            shares = np.empty((len(points), self._seen.cells.shape[1]), np.float32)
            self._kernels.weigh(self._seen, weights, points, self._scratch(), shares)
            return use(shares[:, : self.n_rows])

        return np.concatenate(self._threads.map(work, range(0, max(len(cells), 1), self._step)))

    def predict(self, weights: np.ndarray, cells: np.ndarray) -> np.ndarray:
        vectors = self.decision.vectors.astype(np.float32)
        return self.consult(weights, cells, lambda shares: shares @ vectors).astype(float)
