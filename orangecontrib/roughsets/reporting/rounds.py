"""The report of a three-way search: its rounds, and what it saves."""

import numpy as np

from ..core.options.checks import listing
from ..orange.reducers.comparison import SearchComparison
from ..results.rounds import STATES, RoundHistory, evaluations_of, uses_samples
from ..results.wording import percent
from .sections import ReportSection

#: Two timings of the same work differ by about this share.
_NOISE = 0.1


def rounds_section(history: RoundHistory) -> ReportSection:
    """Count the columns in each state after each round."""
    rows = []
    for i, played in enumerate(history.found.rounds):
        by_state = np.bincount(history.states[:, i], minlength=len(STATES))
        counts = i + 1, history.found.round_rows[i], len(played.evaluated), *by_state
        rows.append([f"{count:,}" for count in counts])
    header = "Round", "Rows", "Tried", *map(str.capitalize, STATES)
    return ReportSection("Rounds", header=header, rows=rows)


def comparison_section(comparison: SearchComparison) -> ReportSection:
    rows = []
    for name, (seconds, found) in zip(("Three-way", "Plain"), comparison, strict=True):
        point = found.curve.get(len(found.names))
        score = f"{point[0]:z.1%}" if point else ""
        rows.append((name, f"{seconds:.3f}", f"{evaluations_of(found):,}", len(found.names), score))
    header = "Search", "Seconds", "Evaluations", "Columns kept", "Score"
    line = f"{_time_saved(comparison)} {_difference(comparison)}"
    return ReportSection("Beside the plain search", [line], header=header, rows=rows)


def _time_saved(comparison: SearchComparison) -> str:
    saved = 1 - comparison.three_way.seconds / comparison.plain.seconds
    fewer = evaluations_of(comparison.three_way.found) < evaluations_of(comparison.plain.found)
    sampled = uses_samples(comparison.three_way.found)
    if saved < _NOISE or not (fewer or sampled):
        return "On this table it saves no time beside the plain search."
    return f"It saves {percent(saved)} of the plain search's time."


def _difference(comparison: SearchComparison) -> str:
    ours, theirs = (search.found.names for search in comparison)
    only_ours = [name for name in ours if name not in theirs]
    only_theirs = [name for name in theirs if name not in ours]
    sentences = []
    if only_ours:
        sentences.append(f"Only the three-way search keeps {listing(only_ours)}.")
    if only_theirs:
        sentences.append(f"Only the plain search keeps {listing(only_theirs)}.")
    return " ".join(sentences) or "Both keep the same columns."
