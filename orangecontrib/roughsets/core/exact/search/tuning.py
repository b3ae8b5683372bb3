"""Chooses the radius and the length of a reduct by validation on the training rows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...data.system import DecisionSystem
from ...evaluation.splits import Split, holdouts, sample_rows
from ...runtime.jobs import run_jobs
from ...runtime.progress import Progress
from ..relations.granulation import widened
from .prefixes import choose_prefix, prefix_votes
from .run import Run
from .selection import Selection
from .settings import Settings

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
LONGEST = 60
#: Few attributes may separate the training rows while more predict better, so a list may grow to
#: this many times the length at which its search ended, up to half of all attributes.
OVERSHOOT = 1.25


@dataclass(frozen=True)
class Trial:
    """What validation tried and chose."""

    radius: float
    length: int
    best_length: int  #: the length that predicted best; `length` did about as well
    radii: tuple[float, ...]  #: none if no radius applies
    longest: int
    n_rows: int


def tune(
    system: DecisionSystem, settings: Settings, n_jobs: int | None, progress: Progress | None
) -> tuple[Settings, Trial]:
    """Return the settings with the chosen radius, and the choice."""
    random, given = np.random.default_rng(0), settings.granulation
    has_radius = bool(given.radius and not given.bins and not system.levels.all())
    rows = sample_rows(system.labels, SAMPLE if has_radius else SAMPLE_OF_BLOCKS, random)
    sample = system.subset(rows)
    options = [widened(given, factor) for factor in RADIUS_FACTORS] if has_radius else [given]
    splits = holdouts(sample, SEARCHES // len(options) if len(rows) <= SAMPLE else 3, random)
    if sum(len(test) for _, test in splits) < 3:
        raise ValueError(
            "There are too few rows in each class to hold some out for tuning. "
            "Switch tuning off, or add rows."
        )
    trial, n_folds = replace(settings, tune=False), len(splits)
    scored = max(PAIRS // len(rows), HELD_OUT) // n_folds
    jobs = [
        (sample, replace(trial, granulation=granulation), split, scored)
        for granulation in options
        for split in splits
    ]
    results = run_jobs(_validate, jobs, n_jobs, progress)

    # options x lengths x held-out rows; a search that ended early stands for all greater lengths
    longest = max(len(losses) for losses, _ in results)
    padded = [np.pad(losses, ((0, longest - len(losses)), (0, 0)), "edge") for losses, _ in results]
    losses = np.array([np.hstack(padded[i : i + n_folds]) for i in range(0, len(jobs), n_folds)])
    losses = (losses + losses.mean(axis=0)) / 2  # radii share what they saw, which tames luck
    held_out = np.concatenate([rows for _, rows in results[:n_folds]])
    weights = _importance(system, sample, held_out, settings)
    option, length, best = choose_prefix(losses, weights, max(settings._n_kept, 1))
    radii = tuple(granulation.radius for granulation in options if has_radius)
    chosen = Trial(options[option].radius, length, best, radii, longest, len(held_out))
    return replace(settings, granulation=options[option]), chosen


def tuned_search(run: Run, length: int) -> tuple[Selection, int]:
    """Search up to a length. Also return how many attributes had to be added after its end."""
    selection = run.forward(length)
    selection.chosen += (added := _best_alone(selection, length))
    return selection if added else run.pruned(selection), len(added)


def _best_alone(selection: Selection, length: int) -> list[int]:
    """Return the attributes that bring a selection to a length, by their worth as sets of one."""
    if selection.stop_reason == "no_goal" or length <= len(selection.chosen):
        return []
    candidates = selection.candidates()
    worth = selection.objective.alone(candidates)
    order = (-worth).round(9).argsort(kind="stable")
    return list(map(int, candidates[order[worth[order] > 1e-9][: length - len(selection.chosen)]]))


def _importance(
    system: DecisionSystem, sample: DecisionSystem, held_out: np.ndarray, settings: Settings
) -> np.ndarray:
    """Weigh the held-out rows. Half of the weight is spread evenly over the classes, so that a
    rare one is not given up; with costs, the losses already say what each class is worth."""
    labels, weights = sample.labels[held_out], sample.weights[held_out]
    in_class = weights / np.bincount(labels, weights)[labels]
    natural = in_class * system.class_weights[labels]
    if settings.measure._request(system).losses:
        return np.asarray(natural / natural.sum())
    return np.asarray(natural / natural.sum() + in_class / in_class.sum()) / 2


def _validate(
    system: DecisionSystem,
    settings: Settings,
    split: Split,
    size: int,
    progress: Progress | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Search without some rows. Return about `size` of them, after their losses by prefix."""
    train, rows = system.subset(split[0]), split[1]
    limit = max(min(settings.max_attributes or LONGEST, LONGEST), settings._n_kept)
    selection = Run(train, settings, progress, n_jobs=1).forward(limit)
    length = min(math.ceil(OVERSHOOT * len(selection.chosen)), limit, len(system.names) // 2)
    columns = selection.chosen + _best_alone(selection, length)
    rows = rows[sample_rows(system.labels[rows], size, np.random.default_rng(0))]
    votes = prefix_votes(
        train.restrict(columns), system.values[np.ix_(rows, columns)], selection.watch
    )
    truth = system.labels[rows]
    shares = votes / votes.sum(axis=2, keepdims=True)
    if (costs := settings.measure._paid(system, truth, shares)) is not None:
        return costs, rows
    right = shares[:, np.arange(len(rows)), truth]
    brier = (shares**2).sum(axis=2) - 2 * right + 1
    return brier, rows
