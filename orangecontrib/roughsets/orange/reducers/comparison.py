"""A three-way search beside the plain one, timed."""

import time
from dataclasses import replace
from typing import Any, NamedTuple

from Orange.data import Table

from ...core.runtime.progress import Progress, part
from ...results.selection import SelectionResult
from .base import find_quietly
from .exact import RoughReducer
from .predictive import PredictiveReducer

#: Below this many seconds, warming up and other widgets' work can outweigh the difference.
_SHORT = 2.0


class TimedSearch(NamedTuple):
    seconds: float
    found: SelectionResult


class SearchComparison(NamedTuple):
    three_way: TimedSearch
    plain: TimedSearch


def _plain(reducer: Any) -> Any:
    if reducer.is_exact:
        reducer = replace(reducer, sampled_rounds=False)
    return replace(reducer, three_way=False)


def compare_with_plain(
    reducer: RoughReducer | PredictiveReducer, data: Table, progress: Progress | None = None
) -> SearchComparison:
    """Run both searches. Short ones run twice, and the faster run counts."""

    def run(three_way: bool, start: float, end: float) -> TimedSearch:
        began = time.perf_counter()
        found = find_quietly(
            reducer if three_way else _plain(reducer), data, part(progress, start, end)
        )
        return TimedSearch(time.perf_counter() - began, found)

    three_way = run(True, 0, 0.3)
    plain = run(False, 0.3, 0.8)
    if plain.seconds < _SHORT:
        three_way = min(three_way, run(True, 0.8, 0.9), key=lambda search: search.seconds)
        plain = min(plain, run(False, 0.9, 1), key=lambda search: search.seconds)
    return SearchComparison(three_way, plain)
