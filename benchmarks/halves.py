"""Sums up a report of the uncut tables, for each half and for both."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .common import Report
from .uncut import HALVES


def summarize(report: Report, halves: Sequence[str]) -> None:
    """Print the mean and the median of the cells that there are, for each half and for both."""
    for half in (*HALVES, "all"):
        chosen = [half in (own, "all") for own in halves]
        if any(chosen):
            for name, over in (("Mean", np.nanmean), ("Median", np.nanmedian)):
                report.summarize(f"{name}, {half}", partial(_over_some, over, chosen))


def _over_some(over: Callable[..., Any], chosen: list[bool], rows: np.ndarray, axis: int) -> Any:
    return over(rows[chosen], axis=axis)
