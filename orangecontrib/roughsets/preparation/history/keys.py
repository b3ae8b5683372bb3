"""Finds the keys of the cases in the log, and says what is odd about them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ...results import history as say
from ..spelling import plain_text
from .cells import Distinct


def _plain(key: str) -> str:
    """Return what `007`, `7` and `7.0` share, or `AB1` and `ab1`."""
    if key.isascii() and key.isalnum():  # the usual key, of which there may be a million
        return (key.lstrip("0") or "0") if key.isdigit() else key.lower()
    return plain_text(key, merge_case=True)


def _by_plain(keys: Sequence[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for key in keys:
        found[_plain(key)].append(key)
    return found


def spelt_twice(keys: Distinct, table: str) -> Iterator[str]:
    """Keys that one table spells differently stay apart, since merging could not be undone."""
    if not keys.variable.is_continuous:
        pairs = [(alike[0], alike[1]) for alike in _by_plain(keys.texts).values() if alike[1:]]
        if pairs:
            yield say.spelt_twice(table, pairs)


def matched(cases: Distinct, log: Distinct) -> tuple[np.ndarray, list[str]]:
    """Return each case's key among the log's, or -1, and notes.

    A spreadsheet drops the zeros of 007, so keys that match nothing else match in another spelling.
    """
    place = {text: i for i, text in enumerate(log.texts)}
    wanted = set(cases.texts)
    lacking = _by_plain([text for text in cases.texts if text not in place])
    spare = _by_plain([text for text in log.texts if text not in wanted]) if lacking else {}
    pairs = [
        (texts[0], spare[plain][0])
        for plain, texts in lacking.items()
        if len(texts) == 1 == len(spare.get(plain, ()))
    ]
    place |= {ours: place[theirs] for ours, theirs in pairs}
    found = np.array([place.get(text, -1) for text in cases.texts], int)

    notes = []
    if pairs:
        notes.append(say.matched_by_spelling(pairs))
    if (found < 0).any():
        notes.append(say.keys_without_rows([cases.texts[i] for i in np.flatnonzero(found < 0)]))
    return np.append(found, -1)[cases.codes], notes


def unclaimed(found: np.ndarray, log: Distinct) -> Iterator[str]:
    keys = np.setdiff1d(np.arange(len(log.texts)), found)
    if len(keys):
        yield say.keys_without_cases([log.texts[i] for i in keys])
