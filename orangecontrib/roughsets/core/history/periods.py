"""The discrete-time hazard model (Allison, 1982): a row for each case and period at risk."""

import numpy as np

#: Most durations are cut into about this many periods. Finer ones have too few endings each.
_USUAL_PERIODS = 6
_USUAL_QUANTILE = 0.9
#: They are shortened until only this share of the cases is too young for a row, within two limits.
_FEW_TOO_YOUNG = 0.02
_MOST_SHORTENED = 6
_MOST_ROWS = 1_000_000
#: A case counts as still running after this many periods, so that one stray makes no million rows.
MOST_PERIODS = 120
_ROUND_DIGITS = 1, 2, 3, 5, 6, 10
#: Lets 0.3 be three periods of 0.1.
_SLACK = 1e-9


def usual_period(durations: np.ndarray, has_ended: np.ndarray) -> float:
    """Return a round length of a period, which is whole if the durations are.

    Of the cases that began within the last half period, only those that ended give a row. A column
    that tells such cases would make them look doomed, so periods are shortened until they are few.
    """
    positive = durations[durations > 0]
    wanted = np.quantile(positive, _USUAL_QUANTILE) / _USUAL_PERIODS
    power = int(np.floor(np.log10(wanted)))
    lengths = np.array([float(f"{d}e{p}") for p in (power - 1, power) for d in _ROUND_DIGITS])
    lengths = np.unique(lengths if (positive % 1).any() else np.ceil(lengths))
    usual = lengths[abs(np.log(lengths / wanted)).argmin()]
    shortest = min(usual, max(usual / _MOST_SHORTENED, positive.sum() / _MOST_ROWS))
    lengths = lengths[(shortest <= lengths) & (lengths <= usual)]
    running = np.sort(durations[~has_ended & (durations > 0)])
    are_few = running.searchsorted(lengths / 2, "right") <= _FEW_TOO_YOUNG * len(durations)
    return float(lengths[are_few].max(initial=lengths[0]))


def periods_at_risk(
    durations: np.ndarray, has_ended: np.ndarray, length: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return for each row its case, the number of periods before it, and whether it ends the case.

    A period includes its end. A case that still runs keeps its last period only if it has
    outlasted half of it, as in the actuarial life table.
    """
    lived = durations / length - _SLACK
    counts = np.where(has_ended, np.ceil(lived).clip(1), np.ceil(lived - 0.5))
    ends_in_sight = has_ended & (counts <= MOST_PERIODS)
    counts = counts.clip(0, MOST_PERIODS).astype(int)
    cases = np.repeat(np.arange(len(counts)), counts)
    places = _places(counts)
    return cases, places, ends_in_sight[cases] & (places == counts[cases] - 1)


def periods_ahead(
    so_far: np.ndarray, horizon: float, length: float, n_known: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each pair of a case and a period that its horizon touches, and how much of it.

    The last of the `n_known` periods stands for all later ones too, so it may count many times.
    """
    start = so_far / length
    end = start + horizon / length
    first = np.floor(start + _SLACK).clip(0, n_known - 1).astype(int)
    last = np.floor(end - _SLACK).clip(first, n_known - 1).astype(int)
    counts = last - first + 1
    cases = np.repeat(np.arange(len(counts)), counts)
    places = first[cases] + _places(counts)
    period_ends = np.where(places == n_known - 1, np.inf, places + 1)
    exposures = np.minimum(end[cases], period_ends) - np.maximum(start[cases], places)
    return cases, places, exposures


def chance_of_ending(cases: np.ndarray, hazards: np.ndarray, exposures: np.ndarray) -> np.ndarray:
    """Return by case one less the product of its periods' chances of going on."""
    with np.errstate(divide="ignore"):
        return np.asarray(-np.expm1(np.bincount(cases, exposures * np.log1p(-hazards))))


def _places(counts: np.ndarray) -> np.ndarray:
    """Return 0, 1, ... up to each count in turn."""
    return np.asarray(np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts))
