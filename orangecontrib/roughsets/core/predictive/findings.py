"""Runs Prediction, and gathers what is reported about its choice, by the table's own names."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..additive.fit_gam import fit_additive
from ..additive.model import Additive
from ..data.several import SeveralDecisions
from ..data.system import DecisionSystem
from ..exact.search.selection import Round
from ..runtime.progress import Progress, Watch, part
from ..runtime.threads import Threads
from . import constants as c
from .ranking import Ranking, rank
from .search import ColumnChoice, choose, importances, tariff_of
from .settings import PredictionSettings
from .shortage import Shortage
from .soft.fit import Fit
from .table import Learn, SearchTable
from .twins import likeness_to

Names = tuple[str, ...]
#: A column serves the decisions on which it acts at least this share as much as on any.
_SERVES = 0.3


class ColumnFinding(NamedTuple):
    is_needed: bool  #: whether it would be kept with no size and no prices
    tells: bool  #: whether it beats chance, alone or beside others
    twin: str  #: the kept column that it can stand in for, if any. For a kept one, an earlier one
    share: float  #: of that column, what it explains
    is_copy: bool


class KeptModel(NamedTuple):
    """The additive model of the kept columns, on all rows."""

    model: Additive
    system: DecisionSystem
    fixed: set[int]  #: the columns whose cuts the user has set


@dataclass(frozen=True, eq=False)
class PredictionFindings:
    system: DecisionSystem
    settings: PredictionSettings
    names: Names  #: the kept columns, the most important first
    columns: dict[str, ColumnFinding]  #: all that may be kept, in the order of their need
    predicts: bool
    shortage: Shortage | None  #: why the table cannot be tested
    importances: dict[str, float]
    radii: dict[str, float]
    curve: dict[int, tuple[float, float]]
    toss_ups: Names
    losses: dict[str, float]
    serves: dict[str, Names]
    fitted: KeptModel | None
    rounds: list[tuple[Round, int]]  #: each with its rows
    price: float | None
    bargains: dict[float, Names]
    is_within_loss: bool | None  #: whether the rows rule out more than the allowed loss


def rank_columns(
    system: DecisionSystem,
    settings: PredictionSettings,
    several: SeveralDecisions | None = None,
    learn: Learn | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Ranking:
    watch = Watch(progress)
    threads = Threads(watch, n_jobs)
    with threads.turn():
        table = SearchTable(system, settings, threads, several, learn)
        tariff_of(table)  # refuses a budget that buys nothing, before the long work
        return rank(table, Watch(part(watch, 0.05, 1)))


def findings_from(
    ranking: Ranking,
    settings: PredictionSettings,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> PredictionFindings:
    """The settings are those of the ranking, but for the size and the allowed loss."""
    watch = Watch(progress)
    threads = Threads(watch, n_jobs)
    with threads.turn():
        ranking = ranking.resumed(settings, threads)
        choice = choose(ranking, Watch(part(watch, 0, 0.9)))
        found = _findings(ranking.eliminator.table, choice)
    watch(1)
    return found


def _findings(table: SearchTable, choice: ColumnChoice) -> PredictionFindings:
    def named(columns: Iterable[int]) -> Names:
        return table.system.named(table.columns[list(columns)])

    kept, shares = importances(choice)
    choice = replace(choice, order=np.r_[kept, choice.order[len(kept) :]])
    names = named(kept)
    sample = slice(c.FEWEST_SOFT_ROWS)
    radii = Fit.of(table.part(sample, kept), table.units[sample], table.threads).radii
    return PredictionFindings(
        system=table.system,
        settings=table.settings,
        names=names,
        columns=dict(zip(named(choice.order), _column_findings(choice, names), strict=True)),
        predicts=choice.predicts,
        shortage=choice.shortage,
        importances=dict(zip(names, shares.tolist(), strict=True)),
        radii=dict(zip(names, radii.tolist(), strict=True)),
        curve={size: (gains.score, gains.error) for size, gains in choice.found.curve.items()},
        toss_ups=named(_toss_ups(choice)),
        losses=_losses_by_decision(choice),
        serves=dict(zip(names, _served_decisions(table, kept), strict=False)),
        fitted=_fitted(table, kept) if choice.predicts and not table.several else None,
        rounds=list(_rounds(choice)),
        price=choice.price,
        bargains={
            one.price: named(column for column in choice.order if column in one.columns)
            for one in choice.front
        },
        is_within_loss=choice.is_within_loss,
    )


def _column_findings(choice: ColumnChoice, names: Names) -> Iterator[ColumnFinding]:
    shares, is_copy = likeness_to(choice.eliminator.table, choice.columns[: c.MOST_COMPARED])
    for place, column in enumerate(choice.order):
        earlier = shares[column, :place]
        likest = int((earlier + is_copy[column, :place]).argmax()) if place else 0
        is_twin = choice.tells[column] and place > 0 and earlier[likest] >= c.STANDS_IN
        yield ColumnFinding(
            is_needed=column in choice.helpful,
            tells=bool(choice.tells[column]),
            twin=names[likest] if is_twin else "",
            share=float(shares[column, likest]),
            is_copy=bool(is_twin and is_copy[column, likest]),
        )


def _fitted(table: SearchTable, kept: np.ndarray) -> KeptModel:
    kept = kept[: c.MOST_FITTED]
    system = table.part(slice(None), kept)
    model = fit_additive(
        system,
        table.settings.granulation,
        granules=table.granules.restrict(kept.tolist()),
        most_pairs=c.MOST_PAIRS,
        progress=lambda _: table.pause(),
    )
    fixed = np.flatnonzero(np.isin(table.columns[kept], table.set_columns))
    return KeptModel(model, system, set(fixed.tolist()))


def _toss_ups(choice: ColumnChoice) -> np.ndarray:
    steady = choice.found.steady
    sizes = [size for size in steady if size >= choice.size]
    if not choice.predicts or choice.front or not sizes:
        return choice.columns[:0]
    is_sure = np.isin(choice.columns, [*steady[min(sizes)], *choice.eliminator.table.keep])
    return choice.columns[~is_sure]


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


def _losses_by_decision(choice: ColumnChoice) -> dict[str, float]:
    """Return by name how much of a decision's held-out R squared the chosen columns give up."""
    several = choice.eliminator.table.several
    curve = choice.found.curve
    if several is None or not curve:
        return {}
    kept = choice.found.on_curve(choice.columns) or choice.eliminator.gains(choice.columns)
    losses = (curve[max(curve)].by_decision - kept.by_decision).sum(axis=0, dtype=float)
    return dict(zip(several.names, losses.clip(0).tolist(), strict=True))


def _served_decisions(table: SearchTable, columns: np.ndarray) -> list[tuple[str, ...]]:
    """Return for each column the decisions that its points move, the most moved first."""
    if table.several is None:
        return []
    fit = table.additive(columns, c.FIRST_SWEEPS)
    served = []
    for term in fit.centered_terms()[0]:
        shares = np.bincount(term.cells(table.codes), minlength=len(term.points)) / len(table)
        moved = np.bincount(table.several.owners, shares @ term.points**2)
        by_size = np.argsort(-moved, kind="stable")
        most = by_size[moved[by_size] > _SERVES * moved.max()]
        served.append(tuple(table.several.names[i] for i in most))
    return served
