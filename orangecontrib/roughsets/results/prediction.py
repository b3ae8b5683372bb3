"""Runs Prediction on a table, and puts together what it found."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np

from ..core.additive.fitting import fit_additive
from ..core.data.several import SeveralDecisions
from ..core.data.system import DecisionSystem
from ..core.exact.measures.counted import Hybrid
from ..core.exact.measures.fuzzy import FuzzyDependency
from ..core.exact.relations.dominance import Dominance
from ..core.exact.search.selection import Round
from ..core.exact.search.settings import Settings
from ..core.options.checks import listing
from ..core.predictive import constants as c
from ..core.predictive.radii import radii_in
from ..core.predictive.search import ColumnChoice, choose, importances
from ..core.predictive.serving import losses_by_decision, served_decisions
from ..core.predictive.settings import PredictionSettings
from ..core.predictive.table import Learn, SearchTable
from ..core.runtime.progress import Progress, Watch, cancellable
from ..core.runtime.threads import Threads
from ..stored import stored
from .column_verdicts import summary, too_few, verdicts_of
from .effects import Effects, effects_of
from .legend import Legend
from .reduct import reduce
from .selection import SelectionResult


@stored("size point")
class Point(NamedTuple):
    """The share of guessing's squared error that is removed on held-out rows, and its error."""

    score: float
    error: float


@stored("predictive reduct")
@dataclass(frozen=True, kw_only=True)
class PredictiveReduct(SelectionResult):
    """The columns that predict, and what becomes of the others.

    predicts: False when nothing beats chance. `names` then holds one, since learners need one.
        None when the rows are too few to test; of a tiny table, `names` is then the exact reduct.
    price: of `names`, if there were prices.
    bargains: then, by price, the sets that no other beats on both price and prediction.
    """

    curve: dict[int, Point] = field(default_factory=dict, repr=False)
    price: float | None = field(default=None, repr=False)
    bargains: dict[float, tuple[str, ...]] = field(default_factory=dict, repr=False)


def find_predictive(
    system: DecisionSystem,
    settings: PredictionSettings,
    *,
    several: SeveralDecisions | None = None,
    learn: Learn | None = None,
    legend: Legend | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> PredictiveReduct:
    watch = Watch(progress)
    threads = Threads(watch, n_jobs)
    with threads.turn():
        table = SearchTable(system, settings, threads, several, learn)
        choice = choose(table, watch)
        found = _result(table, choice, legend)
    is_bound = settings.prices or settings.size or several
    needed_rows = c.FEW_CASES if found.predicts is None else c.TEXTBOOK_ROWS
    if len(table) < needed_rows and not is_bound:
        found = _exact(table, found)
    watch(1)
    return found


def _result(table: SearchTable, choice: ColumnChoice, legend: Legend | None) -> PredictiveReduct:
    def named(columns: Any) -> tuple[str, ...]:
        return table.system.named(table.columns[list(columns)])

    kept, shares = importances(choice)
    choice = replace(choice, order=np.r_[kept, choice.order[len(kept) :]])
    names = named(kept)
    effects = _effects(choice, legend)
    serves = dict(zip(names, served_decisions(table, kept), strict=False))
    acts = {name: effect.sentence for name, effect in effects.columns.items()}
    acts |= {name: f"Serves {listing(own)}." for name, own in serves.items() if own}
    verdicts = dict(verdicts_of(choice, acts))
    twins: dict[str, list[str]] = {name: [] for name in names}
    for name, verdict in verdicts.items():
        if verdict.twin:
            twins[verdict.twin].append(name)
    sample = slice(c.FEWEST_SOFT_ROWS)
    radii = radii_in(table.part(sample, kept), table.units[sample], table.threads)
    # Which of some twins is kept hangs on chance too, but the twins say so already.
    toss_ups = tuple(name for name in named(_toss_ups(choice)) if not twins[name])
    rounds, round_rows = zip(*_rounds(choice), strict=True)
    return PredictiveReduct(
        names=names,
        predicts=None if too_few(choice) else choice.predicts,
        summary=summary(choice, verdicts, toss_ups),
        warnings=tuple(_doubts(choice)),
        order=tuple(verdicts),
        verdicts={name: verdict.verdict for name, verdict in verdicts.items()},
        reasons={name: verdict.reason for name, verdict in verdicts.items()},
        twins={name: tuple(others) for name, others in twins.items()},
        importances=dict(zip(names, shares.tolist(), strict=True)),
        radii=dict(zip(names, radii.tolist(), strict=True)),
        curve={size: Point(one.score, one.error) for size, one in choice.found.curve.items()},
        toss_ups=toss_ups,
        losses=losses_by_decision(choice),
        serves=serves,
        effects=effects.columns,
        pairs=effects.pairs,
        rows_used=len(table),
        rounds=rounds,
        round_rows=round_rows,
        price=choice.price,
        bargains={
            one.price: named(column for column in choice.order if column in one.columns)
            for one in choice.front
        },
    )


def _effects(choice: ColumnChoice, legend: Legend | None) -> Effects:
    """Return how the chosen columns act, by the additive model of all rows."""
    table = choice.eliminator.table
    kept = choice.columns[: c.MOST_FITTED]
    if not choice.predicts or table.several:
        return Effects({}, {})
    system = table.part(slice(None), kept)
    granulation = table.settings.granulation
    granules = table.granules.restrict(kept.tolist())
    with cancellable(table.pause):
        model = fit_additive(system, granulation, granules=granules, most_pairs=c.MOST_PAIRS)
    fixed = np.flatnonzero(np.isin(table.columns[kept], table.set_columns))
    return effects_of(model, system, legend, set(fixed.tolist()))


def _exact(table: SearchTable, untested: PredictiveReduct) -> PredictiveReduct:
    """Return the textbook's answer, for rows that are too few to test."""
    system = table.system.restrict(np.sort(table.columns[table.pool]).tolist())
    measure = Hybrid() if system.numbers is None else FuzzyDependency()
    settings = Settings(measure=measure, keep=table.settings.keep)
    granulation = table.settings.granulation
    # An order has approximations of classes only.
    if granulation and (system.numbers is None or not isinstance(granulation, Dominance)):
        settings = replace(settings, granulation=granulation)
    exact = reduce(system, settings)
    never = [name for name in untested.order if name not in exact.order]
    shared = {one.name: getattr(exact, one.name) for one in fields(SelectionResult)}
    places = np.array(table.system.columns(system.names))
    shared |= {
        "predicts": None,
        "summary": (
            f"{len(table)} rows are too few to test what predicts new ones, so this is the exact "
            f"answer for these rows. {exact.summary}"
        ),
        "warnings": untested.warnings,
        "curve": {},
        "order": (*exact.order, *never),
        "verdicts": {**exact.verdicts, **{name: untested.verdicts[name] for name in never}},
        "reasons": {**exact.reasons, **{name: untested.reasons[name] for name in never}},
        "rounds": tuple(_renumbered(played, places) for played in exact.rounds),
    }
    return PredictiveReduct(**shared)


def _renumbered(played: Round, places: np.ndarray) -> Round:
    decided = played.accepted, played.rejected, played.readmitted
    return Round(places[played.evaluated], played.gains, *(places[own] for own in decided))


def _toss_ups(choice: ColumnChoice) -> np.ndarray:
    steady = choice.found.steady
    sizes = [size for size in steady if size >= choice.size]
    if not choice.predicts or choice.front or not sizes:
        return choice.columns[:0]
    is_sure = np.isin(choice.columns, [*steady[min(sizes)], *choice.eliminator.table.keep])
    return choice.columns[~is_sure]


def _doubts(choice: ColumnChoice) -> Iterator[str]:
    if not choice.predicts and not too_few(choice):
        remedy = "Raise the budget." if choice.tells.any() else "Get more rows, or other columns."
        yield f"No kept column predicts better than chance. {remedy}"


def _rounds(choice: ColumnChoice) -> Iterator[tuple[Round, int]]:
    """Yield the rounds up to the chosen set, and their rows. The last accepts what is left."""
    table, kept = choice.eliminator.table, choice.columns
    own = table.columns
    left = choice.found.order
    needs = np.zeros(len(own))
    for one in choice.found.passes:
        rejected = one.rejected[~np.isin(one.rejected, kept)]
        if len(left) == len(kept) and not len(one.readmitted):
            break
        needs[one.columns] = one.needs.clip(0) / (one.needs.clip(0).sum() or 1)
        evaluated = one.columns[own[one.columns].argsort()]
        decided = own[one.accepted], own[rejected], own[one.readmitted]
        yield Round(own[evaluated], needs[evaluated], *decided), one.n_rows
        left = np.union1d(np.setdiff1d(left, rejected), one.readmitted).astype(int)
    evaluated = np.union1d(left, kept)
    evaluated = evaluated[own[evaluated].argsort()]
    rest = np.setdiff1d(evaluated, kept)
    yield Round(own[evaluated], needs[evaluated], own[kept], own[rest], own[:0]), len(table)
