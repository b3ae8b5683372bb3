"""Members that are small neural networks. They follow smooth surfaces, where trees take steps.

They are trained here, and not by scikit-learn, whose networks take no row weights before version
1.7. Those gain about a tenth of a point, but make the whole ensemble take about twice as long:
`benchmarks.members` measures it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from ....stored import stored
from ...data.target import Decision
from ...runtime.progress import Watch
from .inputs import EncodedRows, TrainingTable, ValidationRows

#: Narrower layers scored less on the tuning tables, and a third layer no more.
HIDDEN = (64, 64)
#: Half as many rows a step scored the same, in more time.
BATCH = 256
#: Adam's rate, and the weights' decay per unit of it. Much more of either lost the sharp shapes.
RATE = 0.015
DECAY = 0.05
#: The share of a step in Adam's means of the gradient and of its square.
_MOMENTUM_SHARE = 0.1
_SQUARES_SHARE = 0.01
#: The weights are averaged over about this last share of the steps (Polyak). Unlike a falling
#: rate, that gives a finished network at every step, so training can stop early.
AVERAGED = 0.1
#: An input is scaled by this power of its importance, so that noise starts with little effect.
SCALING = 0.5
#: Inputs are kept within this many deviations, or a far value would carry the prediction with it.
FURTHEST = 8
#: The validation rows are first predicted after this many steps, and then at this ratio of steps.
FIRST_CHECK = 16
CHECK_RATIO = 1.3
#: Training ends at twice the best step and this many more, since the first steps are erratic.
PATIENCE = 30

#: Per layer, networks x (inputs + 1) x outputs. The last row is the bias.
Layers = tuple[np.ndarray, ...]


@stored("neural networks")
@dataclass(frozen=True, eq=False)
class Networks:
    """Several networks of one shape, whose predictions are averaged."""

    terms: np.ndarray
    center: np.ndarray
    scales: np.ndarray
    layers: Layers

    def inputs(self, rows: EncodedRows) -> np.ndarray:
        centered = rows.tamed[:, self.terms] - self.center
        return np.asarray(centered.clip(-FURTHEST, FURTHEST) * self.scales)

    def predict(self, rows: EncodedRows) -> np.ndarray:
        predictions = _forward(self.layers, self.inputs(rows))[-1]
        return np.asarray(predictions.mean(axis=0, dtype=float))


def fit_networks(
    table: TrainingTable,
    attributes: np.ndarray,
    importances: np.ndarray,
    count: int,
    n_steps: int,
    validation: ValidationRows | None,
    random: np.random.Generator,
    watch: Watch,
) -> tuple[Networks, int]:
    """Return the networks and their steps: all, or as many as suited the `validation` rows."""
    terms = table.terms_of(attributes)
    center = table.rows.tamed[:, terms].mean(axis=0)
    scales = (importances / importances.max())[table.owners[terms]] ** SCALING
    training = _Training(len(terms), table.decision, count, random)
    networks = Networks(terms, center, scales.astype(np.float32), training.averaged_layers)

    inputs = networks.inputs(table.rows)
    targets = table.decision.vectors.astype(np.float32)
    weights = (table.weights / BATCH).astype(np.float32)[:, None]
    batches = _batches(len(inputs), count, random)

    def train_until(step: int) -> None:
        while training.step < step:
            watch()
            batch = next(batches)
            training.learn(inputs[batch], targets[batch], weights[batch])

    if validation is None:
        train_until(n_steps)
        return networks, n_steps

    best_step = 0
    best_average = training.average.copy()
    least_error = np.inf
    while training.step < min(n_steps, 2 * best_step + PATIENCE):
        train_until(min(max(round(CHECK_RATIO * training.step), FIRST_CHECK), n_steps))
        error = validation.squared_error(networks.predict(validation.rows))
        if error < least_error:
            best_step = training.step
            best_average = training.average.copy()
            least_error = error
    training.average[:] = best_average
    return networks, best_step


def _batches(n_rows: int, count: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield networks x rows without end. Each network passes over the rows in its own order."""
    while True:
        orders = np.stack([random.permutation(n_rows) for _ in range(count)])
        for start in range(0, n_rows, BATCH):
            yield orders.take(np.arange(start, start + BATCH), axis=1, mode="wrap")


class _Training:
    """Adam with decoupled weight decay. Layers are views of one array, which a step updates."""

    def __init__(
        self, n_inputs: int, decision: Decision, count: int, random: np.random.Generator
    ) -> None:
        sizes = n_inputs, *HIDDEN, decision.width
        shapes = [(count, inputs + 1, outputs) for inputs, outputs in pairwise(sizes)]
        self.step = 0
        self.average, self.averaged_layers = _packed(shapes)
        self._parameters, self._layers = _packed(shapes)
        self._gradient, self._gradient_layers = _packed(shapes)
        self._momentum = np.zeros_like(self._parameters)
        self._squares = np.zeros_like(self._parameters)

        for layer in self._layers:
            weights = layer[:, :-1]
            weights[:] = random.normal(size=weights.shape) / weights.shape[1] ** 0.5
        last = self._layers[-1]
        last *= 0.1  # with the bias below, a network starts near the guess
        last[:, -1] = np.log(decision.guess + 1e-9) if decision.by_class else decision.guess

    def learn(self, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> None:
        activations = _forward(self._layers, inputs)
        errors = (activations[-1] - targets) * weights
        _backward(self._layers, activations, errors, self._gradient_layers)
        # The tiny terms keep a dead unit's numbers from becoming subnormal, which is very slow.
        self._momentum += _MOMENTUM_SHARE * (self._gradient + 1e-20 - self._momentum)
        self._squares += _SQUARES_SHARE * (self._gradient**2 + 1e-16 - self._squares)
        bias_correction = (1 - (1 - _SQUARES_SHARE) ** (self.step + 1)) ** 0.5
        self._parameters *= 1 - RATE * DECAY
        self._parameters -= RATE * bias_correction * self._momentum / np.sqrt(self._squares)
        self.average += (self._parameters - self.average) / (1 + AVERAGED * self.step)
        self.step += 1


def _packed(shapes: list[tuple[int, int, int]]) -> tuple[np.ndarray, Layers]:
    """Return zeros, and layers that are views of them."""
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    numbers = np.zeros(ends[-1], np.float32)
    parts = zip(np.split(numbers, ends[:-1]), shapes, strict=True)
    return numbers, tuple(part.reshape(shape) for part, shape in parts)


def _forward(layers: Layers, inputs: np.ndarray) -> list[np.ndarray]:
    """Return the inputs, each hidden layer's activations, and the prediction."""
    activations = [inputs]
    for layer in layers:
        sums = activations[-1] @ layer[:, :-1]
        sums += layer[:, -1:]
        if layer is not layers[-1]:
            np.maximum(sums, 0, out=sums)
        elif sums.shape[-1] > 1:
            sums = softmax(sums, axis=-1)
        activations.append(sums)
    return activations


def _backward(
    layers: Layers, activations: list[np.ndarray], errors: np.ndarray, gradients: Layers
) -> None:
    ones = np.ones(errors.shape[1], np.float32)
    for depth in reversed(range(len(layers))):
        gradients[depth][:, :-1] = activations[depth].swapaxes(1, 2) @ errors
        gradients[depth][:, -1] = ones @ errors  # several times as quick as a sum over the rows
        if depth:
            errors = errors @ layers[depth][:, :-1].swapaxes(1, 2)
            errors *= activations[depth] > 0
