"""Runs selectors inside folds and judges their columns. What does not depend on us is kept."""

import pickle
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from Orange.data import Table
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC, SVR

from . import selectors
from .common import encoded
from .selectors import Choice

MOST_ROWS, FOLDS, SIZES = 900, 3, (3, 6, 10)
KEPT = Path(__file__).parent.parent / ".peers" / "selection"


class JudgedFold:
    def __init__(self, train: Table, test: Table) -> None:
        self.train = train
        self.test = test
        self._folder = KEPT / f"{zlib.crc32(train.X.tobytes() + train.Y.tobytes()):08x}"
        self._folder.mkdir(parents=True, exist_ok=True)

    def kept(self, key: str, work: Callable[[], Any]) -> Any:
        file = self._folder / key
        if not file.exists():
            file.write_bytes(pickle.dumps(work()))
        return pickle.loads(file.read_bytes())

    def peer(self, select: Callable[[Table], Choice]) -> Choice:
        choice: Choice = self.kept(select.__name__, lambda: select(self.train))
        return choice

    def judge(self, columns: Sequence[int]) -> float:
        """Return the mean score of a forest, an SVM and kNN, in points."""
        key = f"{len(columns)}-{zlib.crc32(repr(sorted(map(int, columns))).encode()):08x}"
        return float(self.kept(key, lambda: self._judge(columns)))

    def _judge(self, columns: Sequence[int]) -> float:
        train, test = self.train, self.test
        known, new = encoded(train, test, [train.domain[int(column)].name for column in columns])
        judges, y, truth = [SVC(), KNeighborsClassifier()], train.Y, test.Y
        if not train.domain.has_discrete_class:
            judges = [SVR(), KNeighborsRegressor()]
            y, truth = ((values - train.Y.mean()) / train.Y.std() for values in (y, truth))
        models = (judge.fit(known, y) for judge in (selectors.forest(train), *judges))
        return 100 * float(np.mean([selectors.score(model, new, truth) for model in models]))
