"""Members that are small neural networks. They follow smooth surfaces, where trees take steps."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ....stored import stored
from ...runtime.progress import Watch
from .inputs import EncodedRows, TrainingTable

HIDDEN = (64, 64)
BATCH = 128
#: Adam's rate at its peak, after a tenth of the steps, and the weights' decay per unit of it.
RATE, DECAY = 0.01, 0.1
#: The steps grow with the root of the rows: 1,200 for 5,000. More passes than 40 fitted noise.
STEPS_A_ROOT, MOST_PASSES, MOST_STEPS = 17, 40, 10_000
#: An input is scaled by this power of its importance, so that noise starts with little effect.
SCALING = 0.25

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
        # A far value would otherwise carry the prediction with it, without bound.
        return np.asarray((rows.tamed[:, self.terms] - self.center).clip(-8, 8) * self.scales)

    def predict(self, rows: EncodedRows) -> np.ndarray:
        return np.asarray(_forward(self.layers, self.inputs(rows))[-1].mean(axis=0, dtype=float))


def _forward(layers: Layers, inputs: np.ndarray) -> list[np.ndarray]:
    """Return the inputs, each hidden layer's activations, and the prediction."""
    activations = [inputs]
    for layer in layers:
        sums = activations[-1] @ layer[:, :-1]
        sums += layer[:, -1:]
        activations.append(sums if layer is layers[-1] else np.maximum(sums, 0, out=sums))
    if activations[-1].shape[-1] > 1:
        activations[-1] = softmax(activations[-1], axis=-1)
    return activations


def fit_networks(
    table: TrainingTable,
    attributes: np.ndarray,
    importances: np.ndarray,
    count: int,
    random: np.random.Generator,
    watch: Watch,
) -> Networks:
    """Train by Adam with decoupled weight decay. Each network has its own start and batches."""
    decision = table.decision
    terms = table.terms_of(attributes)
    sizes = len(terms), *HIDDEN, decision.width
    shapes = [
        (count, inputs + 1, outputs) for inputs, outputs in zip(sizes, sizes[1:], strict=False)
    ]
    parameters, layers = _packed(shapes)
    for layer in layers:
        layer[:, :-1] = random.normal(size=layer[:, :-1].shape) / (layer.shape[1] - 1) ** 0.5
    layers[-1][:] *= 0.1
    layers[-1][:, -1] = np.log(decision.guess + 1e-9) if decision.by_class else decision.guess
    scales = ((importances + 1e-9) / (importances.max() + 1e-9))[table.owners[terms]] ** SCALING
    center = table.rows.tamed[:, terms].mean(axis=0)
    networks = Networks(terms, center, scales.astype(np.float32), layers)

    inputs = networks.inputs(table.rows)
    targets = decision.vectors.astype(np.float32)
    weights = (table.weights / BATCH).astype(np.float32)[:, None]
    n_rows = len(inputs)
    n_steps = int(min(STEPS_A_ROOT * n_rows**0.5, MOST_PASSES * n_rows / BATCH + 1, MOST_STEPS))
    order = np.stack([random.permutation(n_rows) for _ in range(count)])
    gradient, gradients = _packed(shapes)
    momentum = np.zeros_like(parameters)
    squares = np.zeros_like(parameters)
    for step in range(n_steps):
        if step % 50 == 0:
            watch()
        if step % (n_rows // BATCH + 1) == 0:
            order = random.permuted(order, axis=1)
        start = step % (n_rows // BATCH + 1) * BATCH
        batch = order.take(np.arange(start, start + BATCH), axis=1, mode="wrap")
        activations = _forward(layers, inputs[batch])
        errors = (activations[-1] - targets[batch]) * weights[batch]
        _backward(layers, activations, errors, gradients)
        # The tiny terms keep a dead unit's numbers from becoming subnormal, which is very slow.
        momentum += 0.1 * (gradient + 1e-20 - momentum)
        squares += 0.01 * (gradient * gradient + 1e-16 - squares)
        rate = RATE * min((step + 1) / (0.1 * n_steps), (n_steps - step) / (0.9 * n_steps), 1)
        parameters *= 1 - rate * DECAY
        parameters -= rate * (1 - 0.99 ** (step + 1)) ** 0.5 * momentum / np.sqrt(squares)
    return networks


def _packed(shapes: list[tuple[int, int, int]]) -> tuple[np.ndarray, Layers]:
    """Return zeros, and layers that are views of them, so that one step updates all layers."""
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    numbers = np.zeros(ends[-1], np.float32)
    parts = zip(np.split(numbers, ends[:-1]), shapes, strict=True)
    return numbers, tuple(part.reshape(shape) for part, shape in parts)


def _backward(
    layers: Layers, activations: list[np.ndarray], errors: np.ndarray, gradients: Layers
) -> None:
    for depth in reversed(range(len(layers))):
        gradients[depth][:, :-1] = activations[depth].swapaxes(1, 2) @ errors
        gradients[depth][:, -1] = errors.sum(axis=1)
        if depth:
            errors = errors @ layers[depth][:, :-1].swapaxes(1, 2)
            errors *= activations[depth] > 0
