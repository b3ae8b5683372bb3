"""Chooses the radius and the length of a reduct by validation on the training rows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from .counting.workers import Progress, Workers
from .forward import Path
from .granulation import Granulation, widened
from .measures import DecisionCost
from .parallel import run_jobs
from .sampling import assign_folds, sample_rows
from .scorer import Scorer
from .search import finish, search
from .settings import Settings
from .space import fit_ruler
from .system import DecisionSystem
from .verdict import row_costs

#: Multiples of the given radius. Smaller ones were seldom best, and then by little.
RADIUS_FACTORS = (1.0, 2.0, 3.0)
#: Searches that validate: radii times folds.
SEARCHES = 9
#: Larger tables are sampled. Counting blocks is cheap, and blocks need more rows to fill them.
SAMPLE, SAMPLE_OF_BLOCKS = 3_000, 24_000
#: The held-out rows of all folds are cut to make so many pairs with the training rows...
PAIRS = 3_000_000
#: ...but to no fewer than this.
HELD_OUT = 1_200
VOTERS = 5
LONGEST = 60
#: Few attributes may separate the training rows while more predict better, so a list may grow to
#: this many times the length at which its search ended, up to half of all attributes.
OVERSHOOT = 1.25
#: A result is about as good as the best within this many standard errors of their difference.
ABOUT = 0.25
#: Few held-out rows cannot show what a weak attribute adds, so a list of n attributes starts
#: this many standard errors / n behind. With many rows that comes to nothing.
DOUBT_OF_SHORT = 6


@dataclass(frozen=True)
class Tuning:
    """What `tune=True` chose. `reason` says why, in plain words."""

    radius: float
    length: int
    reason: str


def tune(
    system: DecisionSystem, settings: Settings, n_jobs: int | None, progress: Progress | None
) -> tuple[Settings, Tuning]:
    """Return the settings with the chosen radius, and the choice."""
    random, given = np.random.default_rng(0), settings.granulation
    has_radius = bool(given.radius and not given.bins and not system.levels.all())
    rows = sample_rows(system.labels, SAMPLE if has_radius else SAMPLE_OF_BLOCKS, random)
    sample = system.subset(rows)
    options = [widened(given, factor) for factor in RADIUS_FACTORS] if has_radius else [given]
    folds = assign_folds(
        sample.labels, SEARCHES // len(options) if len(rows) <= SAMPLE else 3, random
    )
    if (n_folds := folds.max() + 1) < 3:
        raise ValueError(
            "There are too few rows in each class to hold some out for tuning. "
            "Switch tuning off, or add rows."
        )
    trial = replace(settings, prune=False, tune=False)
    scored = max(PAIRS // len(rows), HELD_OUT) // n_folds
    jobs = [
        (sample, replace(trial, granulation=granulation), folds == fold, scored)
        for granulation in options
        for fold in range(n_folds)
    ]
    results = run_jobs(_validate, jobs, n_jobs, progress)

    # options x lengths x held-out rows; a search that ended early stands for all greater lengths
    longest = max(len(losses) for losses, _ in results)
    padded = [np.pad(losses, ((0, longest - len(losses)), (0, 0)), "edge") for losses, _ in results]
    losses = np.array([np.hstack(padded[i : i + n_folds]) for i in range(0, len(jobs), n_folds)])
    losses = (losses + losses.mean(axis=0)) / 2  # radii share what they saw, which tames luck
    held_out = np.concatenate([rows for _, rows in results[:n_folds]])
    weights = _importance(system, sample, held_out, settings)
    option, length, why = _choose(losses, weights, max(len(settings.keep), 1))

    radii = ", ".join(f"{granulation.radius:.3g}" for granulation in options)
    reason = (
        f"Tried up to {longest} attributes{f' at the radii {radii}' if has_radius else ''} on "
        f"{len(held_out):,} held-out training rows. "
        + (f"Radius {options[option].radius:.3g} with " if has_radius else "The length of ")
        + f"{length} attribute{'s' * (length > 1)} {why}"
    )
    tuning = Tuning(options[option].radius, length, reason)
    return replace(settings, granulation=options[option]), tuning


def tuned_search(scorer: Scorer, settings: Settings, tuning: Tuning) -> tuple[Path, Tuning]:
    """Search up to the tuned length. Return the path, and the choice with how it was met."""
    path = search(scorer, replace(settings, prune=False), limit=tuning.length)
    if added := _best_alone(scorer, path, tuning.length):
        path.chosen += added
        why = f" The search ended earlier, so the last {len(added)} came in for their worth alone."
        return path, replace(tuning, reason=tuning.reason + why)
    finish(scorer, settings, path)
    return path, tuning


def _best_alone(scorer: Scorer, path: Path, length: int) -> list[int]:
    """Return the attributes that bring a path to a length, by their `Entropy` as sets of one."""
    if path.stop_reason == "no_goal" or length <= len(path.chosen):
        return []
    candidates = path.candidates(scorer)
    surprise = scorer.single_surprise(candidates)
    order = surprise.round(9).argsort(kind="stable")
    telling = order[surprise[order] < scorer.empty.surprise - 1e-9]
    return list(map(int, candidates[telling[: length - len(path.chosen)]]))


def _importance(
    system: DecisionSystem, sample: DecisionSystem, held_out: np.ndarray, settings: Settings
) -> np.ndarray:
    """Weigh the held-out rows. Half of the weight is spread evenly over the classes, so that a
    rare one is not given up; with costs, the losses already say what each class is worth."""
    labels, weights = sample.labels[held_out], sample.weights[held_out]
    in_class = weights / np.bincount(labels, weights)[labels]
    natural = in_class * system.class_weights[labels]
    if isinstance(settings.measure, DecisionCost):
        return np.asarray(natural / natural.sum())
    return np.asarray(natural / natural.sum() + in_class / in_class.sum()) / 2


def _choose(losses: np.ndarray, weights: np.ndarray, shortest: int) -> tuple[int, int, str]:
    """Return the shortest option and length that is about as good as the best, and why."""
    means = losses @ weights
    centered = losses - means[..., None]
    error = np.sqrt((centered**2 @ weights**2).mean())
    means += DOUBT_OF_SHORT * error / np.arange(1, means.shape[1] + 1)
    means[:, : shortest - 1] = np.inf
    best_length, best_option = np.unravel_index(means.T.argmin(), means.T.shape)
    behind = means - means[best_option, best_length]
    differences = centered - centered[best_option, best_length]
    good = behind <= ABOUT * np.sqrt(differences**2 @ weights**2) + 1e-12
    length = int(good.any(axis=0).argmax())
    option = int(np.where(good[:, length], means[:, length], np.inf).argmin())
    why = "predicted them best."
    if length < best_length:
        why = f"is the shortest that did about as well as the best, which had {best_length + 1}."
    return option, length + 1, why


def _validate(
    system: DecisionSystem,
    settings: Settings,
    held_out: np.ndarray,
    size: int,
    progress: Progress | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Search without some rows. Return about `size` of them, after their losses by prefix."""
    train, workers = system.subset(np.flatnonzero(~held_out)), Workers(1, progress)
    scorer = Scorer(
        train, settings.granulation, settings.measure, workers, by_class=settings.per_class
    )
    limit = max(min(settings.max_attributes or LONGEST, LONGEST), len(settings.keep))
    path = search(scorer, settings, limit=limit)
    length = min(math.ceil(OVERSHOOT * len(path.chosen)), limit, len(system.names) // 2)
    columns = path.chosen + _best_alone(scorer, path, length)
    rows = np.flatnonzero(held_out)
    rows = rows[sample_rows(system.labels[rows], size, np.random.default_rng(0))]
    votes = _votes(train.restrict(columns), system.values[np.ix_(rows, columns)], workers)
    truth = system.labels[rows]
    shares = votes / votes.sum(axis=2, keepdims=True)
    if isinstance(measure := settings.measure, DecisionCost):
        return row_costs(measure, system, truth, shares), rows
    right = shares[:, np.arange(len(rows)), truth]
    brier = (shares**2).sum(axis=2) - 2 * right + 1
    return brier, rows


def _votes(train: DecisionSystem, values: np.ndarray, workers: Workers) -> np.ndarray:
    """Return the votes of the nearest training rows under each prefix of the attributes."""
    from .counting.nearest import vote_by_prefix

    categorical, n_rows = train.levels > 0, len(train.labels)
    scale = fit_ruler(train, Granulation()).scale
    cells = np.concatenate([train.values, values]) / np.where(scale > 0, scale, 1)
    missing = np.isnan(cells)
    mean = np.nansum(cells[:n_rows], axis=0) / np.maximum((~missing[:n_rows]).sum(axis=0), 1)
    cells = np.where(missing, np.where(categorical, -1, mean), cells).T
    known, found = np.ascontiguousarray(cells[:, :n_rows]), []
    step = max(1, 20_000_000 // known.size)
    with workers.turn():
        for start in range(n_rows, cells.shape[1], step):
            workers.check()
            new = cells[:, start : start + step].copy()
            found.append(np.zeros((*new.shape, len(train.classes))))
            scratch = np.empty(n_rows), np.empty((VOTERS, 2))
            vote_by_prefix(
                known, new, categorical, train.labels, train.weights, *scratch, found[-1]
            )
    return np.concatenate(found, axis=1)
