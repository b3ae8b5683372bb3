"""Which summaries to make of a log: many, so that Prediction can keep the few that matter."""

from collections.abc import Iterator, Mapping, Sequence

from . import summaries as s
from .log import Conditions
from .summaries import Summary

#: Of each category, the commonest values get columns of their own: one for this many keys. With
#: 800 keys, more than 12 only added noise; with 27,000, 30 gained 0.7 points of AUC.
_KEYS_A_VALUE = 500
_FEWEST_VALUES = 12
_MOST_VALUES = 30


def n_values_for(n_keys: int) -> int:
    return min(max(n_keys // _KEYS_A_VALUE, _FEWEST_VALUES), _MOST_VALUES)


def proposals(
    numbers: Sequence[str],
    categories: Mapping[str, Sequence[str]],
    windows: Sequence[float] | None,
    event: Conditions,
) -> list[Summary]:
    """Return the summaries, the most promising first.

    numbers: the main amount first. Only that one is summed by category.
    categories: by column, its commonest values. windows: None for a table without times.
    event: the rows that are to be predicted. Their own past tells most about them.
    """
    found = list(_of_rows((), windows))
    if event:
        found += _of_rows(event, windows)
        for number in numbers[:1]:
            found += _of_number(number, event, windows)
    for number in numbers:
        found += _of_number(number, (), windows)
    found += [Summary(s.DIFFERENT, name) for name in categories]
    for rank in range(_MOST_VALUES):
        for name, values in categories.items():
            if rank < len(values):
                found += _of_value(((name, (values[rank],)),), numbers[:1], windows)
    return list(dict.fromkeys(found))


def _of_rows(where: Conditions, windows: Sequence[float] | None) -> Iterator[Summary]:
    if windows is not None:
        for statistic in (s.SINCE_LAST, s.ACTIVE_SHARE):
            yield Summary(statistic, where=where)
        for statistic in (s.ACTIVE_DAYS, s.COUNT):
            yield from (Summary(statistic, None, where, window) for window in windows)
        for statistic in (s.SINCE_FIRST, s.ACTIVE_DAYS):
            yield Summary(statistic, where=where)
    yield Summary(s.COUNT, where=where)
    if where:
        yield Summary(s.SHARE, where=where)


def _of_number(name: str, where: Conditions, windows: Sequence[float] | None) -> Iterator[Summary]:
    for window in windows or ():
        yield Summary(s.TOTAL, name, where, window)
        yield Summary(s.MEAN, name, where, window)
    for statistic in (s.TOTAL, s.MEAN, s.HIGHEST, s.LOWEST):
        yield Summary(statistic, name, where)
    if windows is not None:
        yield Summary(s.LAST, name, where)


def _of_value(
    where: Conditions, numbers: Sequence[str], windows: Sequence[float] | None
) -> Iterator[Summary]:
    yield Summary(s.COUNT, where=where)
    if windows is not None:
        yield Summary(s.SINCE_LAST, where=where)
        yield Summary(s.SHARE, where=where)
        yield from (Summary(s.COUNT, None, where, window) for window in windows[-2:-1])
    yield from (Summary(s.TOTAL, name, where) for name in numbers)
