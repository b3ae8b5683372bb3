"""Finds plans for a table, and measures them on rows that took no part in that."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ....stored import stored
from ...data.prices import Tariff
from ...data.system import DecisionSystem
from ...evaluation.content import content_order
from ...evaluation.folds import cross_validation
from ...evaluation.out_of_fold import out_of_fold
from ...evaluation.splits import Split, sample_of
from ...exact.relations.granulation import Granulation
from ...inference.chance import Chance
from ...inference.dependence import clusterings_of, variance_of_sum
from ...runtime.progress import Progress, Watch, part
from .ordering import Prefix, nested_sets
from .plan import Plan
from .stopping import Outlook, schedules

#: If one class has more than this share, plain accuracy would let every case of the others pass.
DOMINANT = 0.8
#: Margins are found on this many rows. Regrets vary little, so more hardly change a plan's price.
_ROWS = 3_000
#: A table of fewer rows is dealt into folds several times, or luck would pick the plan.
_FEW_ROWS = 500
_DEALS = 3
#: A column that is empty in this share of the training rows is not waited for.
_OFTEN_EMPTY = 0.05
#: Balancing takes a class for at least this many rows, or a stray row would outweigh thousands.
_LEAST_CLASS_ROWS = 10
#: The chance that a plan loses more than is allowed, as in Prediction.
_LOSS_LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Planner:
    """The settings. Columns are positions in the table, which lacks those that are never used."""

    tariff: Tariff
    most_stages: int
    is_balanced: bool  #: whether classes count alike, and not rows
    most_deferred: float = 0.0
    granulation: Granulation | None = None
    keep: tuple[int, ...] = ()
    size: int | None = None  #: the most columns
    #: By the true class, what a wrong answer costs, in the unit of the prices.
    mistake_costs: np.ndarray | None = None


#: Takes a fold's training rows. Returns all rows, with the columns that those make, and settings.
FoldSetup = Callable[[np.ndarray], tuple[DecisionSystem, Planner]]


@stored("figures of a plan", version=2)
class Figures(NamedTuple):
    """Errors are those of held-out rows. A row that goes to a human counts as none."""

    shares: np.ndarray  #: per stage, of all rows, those that it decides
    errors: np.ndarray  #: per stage, of those, the wrong ones; NaN if there are none
    deferred: float
    mean_price: float
    #: Of the answers before any is deferred: the accuracy, or balanced accuracy, or the mean cost
    #: of the mistakes.
    score: float
    n_rows: int
    z_score: float  #: of the answers against chance
    #: The upper confidence bound of what it scores less than the dearest plan, in points from 0 for
    #: guessing to 100 for no mistakes.
    most_lost: float


def has_dominant_class(system: DecisionSystem) -> bool:
    return bool(system.class_weights.max() > DOMINANT * system.class_weights.sum())


def answer_weights(
    system: DecisionSystem, is_balanced: bool, costs: np.ndarray | None = None
) -> np.ndarray:
    """Return what a right answer is worth by class, such that all of them add up to 1 a row."""
    shares = system.class_weights / system.class_weights.sum()
    if costs is not None:
        return np.asarray(costs / (costs @ shares))
    if not is_balanced:
        return np.ones(len(shares))
    weights = 1 / np.maximum(shares, _LEAST_CLASS_ROWS / len(system.labels))
    return np.asarray(weights / (weights @ shares))


def accuracy(
    system: DecisionSystem, rows: np.ndarray, answers: np.ndarray, is_balanced: bool
) -> float:
    labels, weights = system.labels[rows], system.weights[rows]
    if is_balanced:
        weights = weights / np.bincount(labels, weights)[labels]
    return float(np.average(answers == labels, weights=weights))


def find_plans(
    system: DecisionSystem,
    planner: Planner,
    tolerances: Sequence[float],
    progress: Progress | None = None,
) -> list[Plan]:
    """Return the cheapest plan for each tolerance: the accuracy that stopping early may cost.

    After those come some plans of one stage, the dearest last.
    """
    class_weights = answer_weights(system, planner.is_balanced, planner.mistake_costs)
    is_optional = np.isnan(system.values).mean(axis=0) >= _OFTEN_EMPTY
    prefixes = _prefixes(system, planner, part(progress, 0, 0.7))
    rows = sample_of(system, _ROWS, np.random.default_rng(0), at_least=_ROWS // 10)
    values, labels, weights = system.values[rows], system.labels[rows], system.weights[rows]
    # The sample has more of a rare class than its share.
    weights = weights * system.class_weights[labels] / np.bincount(labels, weights)[labels]
    outlook = Outlook(prefixes, values, weights, class_weights)
    found = schedules(outlook, tolerances, planner.most_stages, Watch(part(progress, 0.7, 1)))
    plans = (
        Plan(tuple(prefixes[own] for own in sets), margins, class_weights, is_optional)
        for sets, margins, _, _ in found
    )
    return [_deferring(plan, planner.most_deferred, values, weights) for plan in plans]


def measure_plans(
    system: DecisionSystem,
    planner: Planner,
    plans: Sequence[Plan],
    splits: Sequence[Split],
    set_up: FoldSetup,
    progress: Progress | None = None,
) -> list[Figures]:
    """Each fold orders the columns anew, and takes as stages its sets of the nearest prices.

    It keeps a plan's margins, which were chosen without looking at any answer's truth.
    """
    deals = [splits]
    if len(system.labels) < _FEW_ROWS and system.times is None:
        deals += [cross_validation(system, len(splits), seed) for seed in range(1, _DEALS)]
    work = partial(_walk_fold, set_up, plans)
    found = [
        out_of_fold(deal, work, progress=part(progress, i / len(deals), (i + 1) / len(deals)))
        for i, deal in enumerate(deals)
    ]
    rows = np.concatenate([own.rows for own in found])
    labels = system.labels[rows]
    weights = system.weights[rows] / system.weights[rows].sum()
    walks = np.concatenate([own.predictions for own in found]).transpose(1, 2, 0)
    chance = Chance(system, found[0])
    n_rows = len(found[0].rows)
    losses = _loss_bounds(system, rows, plans[0].class_weights, walks[:, 1] != labels)
    figures = []
    for plan, (stages, answers, is_deferred), most_lost in zip(plans, walks, losses, strict=True):
        is_wrong = answers != labels
        decided = np.bincount(stages, weights * (1 - is_deferred), len(plan.stages))
        wrong = np.bincount(stages, weights * (1 - is_deferred) * is_wrong, len(plan.stages))
        score = accuracy(system, rows, answers, planner.is_balanced)
        if planner.mistake_costs is not None:
            score = float(weights @ (is_wrong * planner.mistake_costs[labels]))
        # Where a case stops does not depend on its label, so the plan itself can tell that.
        own = plan.walk(system.values[rows])
        measured = Figures(
            shares=np.bincount(own.stages, weights * ~own.is_deferred, len(plan.stages)),
            errors=wrong / np.where(decided > 0, decided, np.nan),
            deferred=float(weights @ own.is_deferred),
            # Rounded, so that a plan of one stage fits a budget of exactly its price.
            mean_price=float(f"{weights @ plan.prices[own.stages]:.12g}"),
            score=score,
            n_rows=n_rows,
            z_score=chance.z_score(np.eye(len(system.classes))[answers[:n_rows]]),
            most_lost=most_lost,
        )
        figures.append(measured)
    return figures


def _loss_bounds(
    system: DecisionSystem, rows: np.ndarray, class_weights: np.ndarray, are_wrong: np.ndarray
) -> Iterator[float]:
    """Yield each plan's `most_lost`. `are_wrong` is plans x `rows`, and the last is the dearest.

    The cheapest plan to pass a bound is taken, so they share the chance of error (Bonferroni).
    """
    labels = system.labels[rows]
    worths = system.weights[rows] * class_weights[labels]
    lost_by_guessing = worths.sum() - np.bincount(labels, worths).max()
    distinct, places = np.unique(rows, return_inverse=True)
    clusterings = clusterings_of(system, distinct)
    for is_wrong in are_wrong.astype(int):
        lost = np.bincount(places, worths * (is_wrong - are_wrong[-1]))
        margin = variance_of_sum(lost, clusterings).margin(1 - 2 * _LOSS_LEVEL / len(are_wrong))
        yield 100 * float((max(lost.sum(), 0) + margin) / (lost_by_guessing or 1))


def best_within(
    figures: Sequence[Figures], budget: float, by_cost: bool, max_loss: float | None
) -> int:
    """Return the best plan within a mean price, and within an allowed loss if any is."""
    affordable = [i for i, own in enumerate(figures) if own.mean_price <= budget]
    allowed = [i for i in affordable if max_loss and figures[i].most_lost <= max_loss] or affordable
    sign = 1 if by_cost else -1
    return min(allowed, key=lambda i: (sign * figures[i].score, figures[i].mean_price))


def default_plan(
    figures: Sequence[Figures], aimed_at: int, by_cost: bool, max_loss: float | None
) -> int:
    """Return the cheapest plan within an allowed loss, or else as accurate as the one aimed at.

    If mistakes have a cost, that counts as part of the price.
    """
    allowed: Sequence[int] = range(len(figures))
    if max_loss:
        allowed = [i for i in allowed if figures[i].most_lost <= max_loss]
    elif not by_cost:
        # What stopping early scores above the dearest plan is luck, and not worth paying for.
        enough = min(figures[aimed_at].score, figures[-1].score)
        allowed = [i for i in allowed if figures[i].score >= enough]
    if by_cost:
        return min(allowed, key=lambda i: figures[i].mean_price + figures[i].score)
    return min(allowed, key=lambda i: (figures[i].mean_price, -figures[i].score))


def _prefixes(system: DecisionSystem, planner: Planner, progress: Progress | None) -> list[Prefix]:
    system = system.subset(content_order(system))  # so that the rows' order changes nothing
    return nested_sets(
        system, planner.tariff, planner.granulation, planner.keep, planner.size, progress
    )


def _deferring(plan: Plan, share: float, values: np.ndarray, weights: np.ndarray) -> Plan:
    """Return the plan whose last stage hands at most a share of these rows to a human."""
    if not share:
        return plan
    walk = plan.walk(values)
    is_last = walk.stages == len(plan.stages) - 1
    margins = np.where(is_last, walk.margins, 1.0)
    order = margins.argsort()
    shares = weights[order].cumsum() / weights.sum()
    first_kept = order[min(shares.searchsorted(share), len(order) - 1)]
    return replace(plan, defer_below=float(margins[first_kept]))


def _walk_fold(
    set_up: FoldSetup,
    plans: Sequence[Plan],
    train: np.ndarray,
    test: np.ndarray,
    progress: Progress | None,
) -> np.ndarray:
    """Return held-out rows x plans x (the stage, the answer, whether it is deferred)."""
    system, planner = set_up(train)
    known = system.subset(train)
    prefixes = _prefixes(known, planner, progress)
    prices = np.array([prefix.price for prefix in prefixes])
    walks = []
    for plan in plans:
        nearest = np.abs(prices - plan.prices[:, None]).argmin(axis=1)
        own = replace(plan, stages=tuple(prefixes[index] for index in nearest))
        own = _deferring(own, planner.most_deferred, known.values, known.weights)
        walk = own.walk(system.values[test])
        walks.append([walk.stages, walk.answers, walk.is_deferred])
    return np.array(walks).transpose(2, 0, 1)
