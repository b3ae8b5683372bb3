"""Quick fits of the additive model, which the audit and the test for leaks make by the dozen."""

from collections.abc import Sequence

import numpy as np

from ..additive.fit_gam import fit_additive
from ..additive.model import Additive
from ..data.system import DecisionSystem
from ..data.target import decision_in
from ..evaluation.out_of_fold import out_of_fold
from ..evaluation.scores import Outcome
from ..evaluation.splits import Split, sample_of
from ..runtime.progress import Progress, Watch
from .screening.permutation import strongest

FOLDS = 3
#: The most rows and columns in a fit. More moved no finding, and took longer.
MOST_ROWS = 30_000
MOST_COLUMNS = 100
MOST_PAIRS = 4


def sampled(system: DecisionSystem, size: int = MOST_ROWS) -> DecisionSystem:
    """Return at most about `size` rows, in an order that depends on their content alone."""
    return system.subset(sample_of(system, size, np.random.default_rng(0)))


def quick_fit(
    system: DecisionSystem, watch: Watch, most_pairs: int = MOST_PAIRS
) -> tuple[Additive, list[int]]:
    """Return a model, and the columns that it reads."""
    sample = sampled(system)
    columns = strongest(sample, MOST_COLUMNS, watch)
    model = fit_additive(
        sample.restrict(columns), most_pairs=most_pairs, progress=lambda _: watch()
    )
    return model, columns


def held_out(
    system: DecisionSystem, columns: Sequence[int], splits: Sequence[Split], watch: Watch
) -> Outcome:
    """Predict the held-out rows of the splits by some columns, or by guessing if there are none."""
    own = system.restrict(columns)

    def predict(train: np.ndarray, test: np.ndarray, _progress: Progress | None) -> np.ndarray:
        if not columns:
            decision, origin, unit = decision_in(own.subset(train))
            return np.tile(origin + unit * decision.guess, (len(test), 1))
        model, read = quick_fit(own.subset(train), watch)
        return model.predict(own.values[test][:, read])

    return Outcome.of(out_of_fold(splits, predict).predictions)


def other_columns(system: DecisionSystem, columns: Sequence[int]) -> list[int]:
    return [column for column in range(len(system.names)) if column not in columns]
