"""The uncut tables: all of `office`, and the others above 3,000 rows. Half serve for tuning."""

import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from Orange.data import Table
from sklearn.metrics import r2_score, roc_auc_score

from .common import Tables

#: Constants may be chosen on these tables.
TUNING = (
    "office/check-times",
    "office/flight-delays",
    "office/mortgages",
    "office/out-of-work",
    "office/personality",
    "office/youth-survey",
    "adult",
    "connect-4",
    "magic",
    "musk2",
    "shuttle",
    "spambase",
    "waveform-noise",
    "abalone",
    "numeric/compactiv",
    "numeric/puma32h",
    "numeric/wine-quality",
)
#: These are for final figures only.
UNSEEN = (
    "office/doctor-visits",
    "office/math-scores",
    "office/mothers-work",
    "office/pension-plans",
    "office/remote-work",
    "office/ridership",
    "chess-kr-vs-kp",
    "letter",
    "mushroom",
    "satimage",
    "sick",
    "splice",
    "waveform",
    "numeric/casp",
    "numeric/electrical-grid",
    "numeric/skillcraft",
)
HALVES = {"tuning half": TUNING, "unseen half": UNSEEN}
#: The share of a table's rows that is held out.
HELD_OUT = 0.3
_KEPT = Path(__file__).parent.parent / ".peers"


class Case(NamedTuple):
    name: str
    half: str
    train: Table
    test: Table


def cases(tables: Tables) -> Iterator[Case]:
    """Yield each table in one seeded split. `--tables` may name tables, or "tuning"."""
    for half, names in HALVES.items():
        for name in names:
            short = name.rpartition("/")[2]
            if tables.wants(short) or (names is TUNING and tables.wants("tuning")):
                table = tables.load(name)
                rows = np.random.default_rng(0).permutation(len(table))
                test, train = np.split(rows, [int(HELD_OUT * len(table))])
                yield Case(short, half, table[np.sort(train)], table[np.sort(test)])


def score(test: Table, predictions: np.ndarray) -> float:
    """Return points: AUC for two classes, accuracy for more, and R squared for a number.

    `predictions` are the numbers, or rows x the probabilities of all the domain's classes.
    """
    if not test.domain.has_discrete_class:
        return 100 * float(r2_score(test.Y, predictions))
    if predictions.shape[1] == 2:
        return 100 * float(roc_auc_score(test.Y, predictions[:, 1]))
    return 100 * float(np.mean(predictions.argmax(axis=1) == test.Y))


def kept(key: str, work: Callable[[], Any]) -> Any:
    """Return a peer's result, which is computed once. Delete `.peers` to measure all anew."""
    file = _KEPT / "uncut" / key
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(work()))
    return pickle.loads(file.read_bytes())
