"""Members that are small neural networks. They follow smooth surfaces, where trees take steps.

scikit-learn trains them, and only their weights are kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.special import softmax
from sklearn import config_context
from sklearn.neural_network import MLPClassifier, MLPRegressor

from ....stored import stored
from ...runtime.progress import Watch
from .inputs import EncodedRows, TrainingTable, ValidationRows

#: Half as many rows a step scored the same, in more time.
BATCH = 256
#: Narrower layers scored less on the tuning tables, and a third layer no more. A weaker penalty
#: with decoupled weight decay, or a rate of 0.008, scored the same.
_SETTINGS = {
    "hidden_layer_sizes": (64, 64),
    "batch_size": BATCH,
    "learning_rate_init": 0.012,
    "alpha": 0.03,
    "beta_2": 0.99,
    "shuffle": False,
}
#: The steps in one call of `partial_fit`, whose checks take as long as a few steps.
STEPS_A_ROUND = 16
#: The weights are averaged over about this last share of the rounds (Polyak). Unlike a falling
#: rate, that gives a finished network after every round, so training can stop early.
AVERAGED = 0.15
#: An input is scaled by this power of its importance, so that noise starts with little effect.
SCALING = 0.5
#: Inputs are kept within this many deviations, or a far value would carry the prediction with it.
FURTHEST = 8
#: The validation rows are predicted whenever the rounds have grown by this ratio.
CHECK_RATIO = 1.3
#: Training ends at twice the best round and this many more, since the first rounds are erratic.
PATIENCE = 2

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
        activations = self.inputs(rows)
        for layer in self.layers:
            sums = activations @ layer[:, :-1] + layer[:, -1:]
            activations = np.maximum(sums, 0)
        predictions = softmax(sums, axis=-1) if sums.shape[-1] > 1 else sums
        return np.asarray(predictions.mean(axis=0, dtype=float))


def fit_networks(
    table: TrainingTable,
    attributes: np.ndarray,
    importances: np.ndarray,
    n_networks: int,
    n_steps: int,
    validation: ValidationRows | None,
    random: np.random.Generator,
    watch: Watch,
) -> tuple[Networks, int]:
    """Return the networks and their steps: all, or as many as suited the `validation` rows."""
    terms = table.terms_of(attributes)
    center = table.rows.tamed[:, terms].mean(axis=0)
    scales = (importances / importances.max())[table.owners[terms]] ** SCALING
    best = Networks(terms, center, scales.astype(np.float32), ())
    inputs = best.inputs(table.rows)
    trainings = [_training(table, inputs, random) for _ in range(n_networks)]
    rounds = islice(zip(*trainings, strict=True), n_steps // STEPS_A_ROUND + 1)

    best_round = checked_round = 0
    least_error = np.inf
    for done, each in enumerate(rounds, start=1):
        watch()
        networks = replace(best, layers=tuple(map(np.stack, zip(*each, strict=True))))
        if validation is None:
            best, best_round = networks, done
        elif done >= CHECK_RATIO * checked_round:
            checked_round = done
            error = validation.squared_error(networks.predict(validation.rows))
            if error < least_error:
                best, best_round, least_error = networks, done, error
        if done >= 2 * best_round + PATIENCE:
            break
    return best, best_round * STEPS_A_ROUND


def _training(
    table: TrainingTable, inputs: np.ndarray, random: np.random.Generator
) -> Iterator[list[np.ndarray]]:
    """Train one network without end, and yield its averaged layers after each round."""
    decision = table.decision
    kind = MLPClassifier if decision.by_class else MLPRegressor
    network = kind(**_SETTINGS, random_state=int(random.integers(2**31)))
    classes = {"classes": np.arange(decision.width)} if decision.by_class else {}
    answers = decision.answers if decision.by_class else decision.answers.astype(np.float32)
    averages = [np.zeros(1, np.float32)] * (len(network.hidden_layer_sizes) + 1)
    for done, rows in enumerate(_drawn_rows(table.weights, random)):
        with config_context(assume_finite=True, skip_parameter_validation=True):
            network.partial_fit(inputs[rows], answers[rows], **classes)
        if len(network.loss_curve_) <= done:  # it has caught Ctrl+C, and only warned
            raise KeyboardInterrupt
        layers = list(map(np.vstack, zip(network.coefs_, network.intercepts_, strict=True)))
        if decision.width == 2:  # its one output is the log odds, which `softmax` takes beside 0
            layers[-1] = np.pad(layers[-1], [(0, 0), (1, 0)])
        pairs = zip(averages, layers, strict=True)
        averages = [old + (new - old) / (1 + AVERAGED * done) for old, new in pairs]
        yield averages


def _drawn_rows(weights: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield each round's rows. scikit-learn 1.5 takes no weights, so rows are drawn by them.

    This is systematic resampling, so equally heavy rows come about equally often.
    """
    size = BATCH * STEPS_A_ROUND
    n_rounds = -(-len(weights) // size)
    shares = weights.cumsum()[:-1] / weights.sum()
    while True:
        marks = (random.permutation(n_rounds * size) + random.random()) / (n_rounds * size)
        yield from shares.searchsorted(marks, "right").reshape(n_rounds, size)
