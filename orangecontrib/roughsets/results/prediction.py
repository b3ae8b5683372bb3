"""What Prediction found, as the result that users get."""

from dataclasses import dataclass, field, fields
from typing import NamedTuple

import numpy as np

from ..core.data.system import DecisionSystem
from ..core.exact.search.selection import Round
from ..core.options.checks import listing
from ..core.predictive.findings import PredictionFindings
from ..stored import stored
from .column_verdicts import summary, verdicts_of
from .effects import Effects, effects_of
from .legend import Legend
from .reduct import Reduct
from .selection import SelectionResult


@stored("size point")
class Point(NamedTuple):
    """The share of guessing's squared error that is removed on held-out rows, and its error."""

    score: float
    error: float


@stored("predictive reduct", version=2)
@dataclass(frozen=True, kw_only=True)
class PredictiveReduct(SelectionResult):
    """The columns that predict, and what becomes of the others.

    predicts: False when nothing beats chance. `names` then holds one, since learners need one.
        None when the rows are too few to test. `names` then holds all columns or, of a textbook's
        table, the exact reduct.
    price: of `names`, if there were prices.
    bargains: then, by price, the sets that no other beats on both price and prediction.
    """

    curve: dict[int, Point] = field(default_factory=dict, repr=False)
    price: float | None = field(default=None, repr=False)
    bargains: dict[float, tuple[str, ...]] = field(default_factory=dict, repr=False)


def predictive_reduct(found: PredictionFindings, legend: Legend | None = None) -> PredictiveReduct:
    effects = Effects({}, {})
    if found.fitted:
        effects = effects_of(found.fitted.model, found.fitted.system, legend, found.fitted.fixed)
    sentences = {name: effect.sentence for name, effect in effects.columns.items()}
    sentences |= {name: f"Serves {listing(own)}." for name, own in found.serves.items() if own}
    verdicts = dict(verdicts_of(found, sentences))
    twins: dict[str, list[str]] = {name: [] for name in found.names}
    for name, verdict in verdicts.items():
        if verdict.twin:
            twins[verdict.twin].append(name)
    # Which of some twins is kept hangs on chance too, but the twins say so already.
    toss_ups = tuple(name for name in found.toss_ups if not twins[name])
    rounds, round_rows = zip(*found.rounds, strict=True)
    return PredictiveReduct(
        names=found.names,
        predicts=None if found.shortage else found.predicts,
        summary=summary(found, verdicts, toss_ups),
        warnings=_warnings(found),
        order=tuple(verdicts),
        verdicts={name: verdict.verdict for name, verdict in verdicts.items()},
        reasons={name: verdict.reason for name, verdict in verdicts.items()},
        twins={name: tuple(others) for name, others in twins.items()},
        importances=found.importances,
        radii=found.radii,
        curve={size: Point(*point) for size, point in found.curve.items()},
        toss_ups=toss_ups,
        losses=found.losses,
        serves=found.serves,
        effects=effects.columns,
        pairs=effects.pairs,
        rows_used=len(found.system.labels),
        rounds=rounds,
        round_rows=round_rows,
        price=found.price,
        bargains=found.bargains,
    )


def _warnings(found: PredictionFindings) -> tuple[str, ...]:
    if found.predicts or found.shortage:
        return ()
    is_unaffordable = any(column.tells for column in found.columns.values())
    remedy = "Raise the budget." if is_unaffordable else "Get more rows, or other columns."
    return (f"No kept column predicts better than chance. {remedy}",)


def textbook_reduct(system: DecisionSystem, exact: Reduct) -> PredictiveReduct:
    """Return an exact reduct as Prediction's answer. It lacks the columns that are never kept."""
    never = [name for name in system.names if name not in exact.order]
    places = np.flatnonzero(np.isin(system.names, exact.order))
    shared = {one.name: getattr(exact, one.name) for one in fields(SelectionResult)}
    shared |= {
        "predicts": None,
        "summary": (
            f"{len(system.labels)} rows are too few to test what predicts new ones, so this is the "
            f"exact answer for these rows. {exact.summary}"
        ),
        "warnings": (),
        "curve": {},
        "order": (*exact.order, *never),
        "verdicts": {**exact.verdicts, **dict.fromkeys(never, "drop")},
        "reasons": {**exact.reasons, **dict.fromkeys(never, "Marked as never kept.")},
        "rounds": tuple(_renumbered(played, places) for played in exact.rounds),
    }
    return PredictiveReduct(**shared)


def _renumbered(played: Round, places: np.ndarray) -> Round:
    decided = played.accepted, played.rejected, played.readmitted
    return Round(places[played.evaluated], played.gains, *(places[own] for own in decided))
