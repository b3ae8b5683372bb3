"""Until orange/evaluation/folds.py calls `ungrouped_keys`."""

from collections.abc import Iterator, Sequence

from .columns import Column
from .guesses.entry import Guess
from .guesses.groups import _offer


def group(_aside: Sequence[Column], others: Sequence[Column]) -> Iterator[Guess]:
    return _offer(others)
