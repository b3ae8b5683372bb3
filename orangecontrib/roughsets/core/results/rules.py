"""What to say of rules on a table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..models.rulesets.deciding import Verdicts
from ..options.checks import listing
from .wording import counted, percent


class Uncovered(NamedTuple):
    sentence: str
    is_many: bool


def uncovered(
    verdicts: Verdicts, classes: Sequence[str], right: np.ndarray, weights: np.ndarray, kind: str,
    has_default: bool,
) -> Uncovered:  # fmt: skip
    """Say how many rows no rule covers and what they get. `weights` is 0 without a known class.

    A list leaves one class to its default on purpose, so only a default that errs often is a doubt.
    """
    rows = ~verdicts.covered
    if not rows.any():
        return Uncovered(f"Every {kind} row is covered by a rule.", False)
    given = [classes[label] for label in np.unique(verdicts.labels[rows])]
    fate = listing(given) if len(given) == 1 else "the class of the nearest rules"
    sentence = f"No rule covers {counted(rows.sum(), f'{kind} row')} ({percent(rows.mean())}). "
    sentence += f"{'It gets' if rows.sum() == 1 else 'They get'} {fate}"
    is_many = rows.mean() > 0.2 and not has_default
    if weights[rows].any():
        sentence += (
            f", which is right for {percent(np.average(right[rows], weights=weights[rows]))}"
        )
        is_many |= np.average(rows & ~right, weights=weights) > 0.15
    return Uncovered(f"{sentence}.", bool(is_many))
