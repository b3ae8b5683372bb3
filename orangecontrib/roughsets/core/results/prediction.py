"""What the Prediction search found, with a verdict and a reason for every column."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...stored import stored
from ..data.system import DecisionSystem
from ..exact.search.selection import Round
from ..options.checks import listing
from ..predictive.search import Choice
from ..predictive.sizing import COPY, Point
from .doubts import giveaway_warnings
from .selection import SelectionResult
from .wording import counted, money, percent

#: From this share of shared variation on, a column needs no evidence of its own to stand in.
_STANDS_IN = 0.5
_FEW_ROWS = 30
_BEYOND = "lies beyond the size that was set"


@stored("predictive reduct")
@dataclass(frozen=True, kw_only=True)
class PredictiveReduct(SelectionResult):
    """The columns that predict, and what becomes of the others.

    names: the kept attributes, most needed first.
    order: every attribute, most needed first.
    predicts: False when nothing beats chance. `names` then holds one, since learners need one.
    verdicts, reasons: by name, "keep", "replaceable" or "drop", and why.
    twins: by kept name, the replaceable attributes that overlap with it most.
    importances: by kept name, its share of what the prediction relies on.
    radii: by kept name, the difference at which a row's say falls to 37%, in the column's units.
        Two categories differ by 1.
    curve: by size, the `score` on held-out rows and its standard `error`. The score is the share
        of guessing's squared error that is removed.
    price: of `names`, if there were prices.
    bargains: then, by price, the sets that no other beats on both price and prediction.
    rows_used: fewer than the table has, if the search settled on a sample.
    """

    curve: dict[int, Point] = field(default_factory=dict, repr=False)
    price: float | None = field(default=None, repr=False)
    bargains: dict[float, tuple[str, ...]] = field(default_factory=dict, repr=False)


def conclude(system: DecisionSystem, choice: Choice, settled: bool = True) -> PredictiveReduct:
    fit, names = choice.fit(), system.named(choice.columns)
    place = fit.columns.searchsorted(choice.columns)
    unit = np.where(system.levels > 0, 1, fit.cases.encoding.unit)
    radii = (unit / np.maximum(fit.weights[: len(unit)], 1e-3))[choice.columns]
    judged = {system.names[column]: rest for column, *rest in _verdicts(choice)}
    verdicts = {name: verdict for name, (verdict, _, _) in judged.items()}
    twins: dict[str, list[str]] = {name: [] for name in names}
    for name, (_, _, twin) in judged.items():
        twins.get(twin, []).append(name)
    return PredictiveReduct(
        names=names,
        predicts=choice.predicts,
        summary=_summary(choice, names, Counter(verdicts.values())),
        warnings=tuple(_doubts(system, choice, settled)),
        order=tuple(judged),
        verdicts=verdicts,
        reasons={name: reason for name, (_, reason, _) in judged.items()},
        twins={name: tuple(others) for name, others in twins.items()},
        importances=dict(zip(names, fit.needs()[place].tolist(), strict=True)),
        radii=dict(zip(names, radii.tolist(), strict=True)),
        curve=choice.curve,
        rows_used=len(choice.study.cases),
        rounds=tuple(_rounds(choice)),
        price=choice.price,
        bargains={
            found.price: system.named(c for c in choice.found.order if c in found.columns)
            for found in choice.bargains
        },
    )


def _verdicts(choice: Choice) -> Iterator[tuple[int, str, str, str]]:
    """Yield each attribute in order, with its verdict, the reason, and its twin or nothing."""
    study, kept, order = choice.study, choice.columns, choice.order
    alone, chance = study.evidence
    likeness = study.cases.likeness(order, kept)
    by_chance = 2 * (np.log(len(kept)) + 4) / study.cases.n_independent
    for place, (column, alike) in enumerate(zip(order, likeness, strict=True)):
        twin, shared = study.system.names[kept[alike.argmax()]], alike.max()
        helps, tells = column in choice.helpful, alone[column] > chance
        if place < len(kept):
            why = _why_kept(choice, column, helps, tells)
            if place and alike[:place].max() >= COPY:
                earlier = study.system.names[kept[alike[:place].argmax()]]
                why += f" It is much like '{earlier}'."
            yield column, "keep", why, ""
        elif not choice.predicts or not (helps or tells or shared >= _STANDS_IN):
            yield column, "drop", "No better than chance.", ""
        elif shared >= COPY:
            yield column, "replaceable", f"Nearly a copy of '{twin}'.", twin
        elif helps:
            limit = "is not worth its price here" if choice.bargains else _BEYOND
            yield column, "replaceable", f"It helps, but {limit}.", ""
        elif shared >= min(by_chance, _STANDS_IN):
            why = f"Overlaps with '{twin}' ({percent(shared)}), and adds too little."
            yield column, "replaceable", why, twin
        else:
            yield column, "replaceable", "It tells something, but adds too little to the kept.", ""
    for column in np.setdiff1d(np.arange(len(alone)), order):
        yield column, "drop", "Marked as never kept.", ""


def _why_kept(choice: Choice, column: int, helps: bool, tells: bool) -> str:
    if column in choice.study.keep:
        return "Marked as always kept."
    if not choice.predicts:
        return "No better than chance, and kept only because a learner needs a column."
    if not helps and choice.bargains:
        return "Adds to the others for its price."
    if not helps:
        return "Not needed, but within the size that was set."
    return "Predicts by itself." if tells else "Helps the others."


def _summary(choice: Choice, names: tuple[str, ...], counts: Counter[str]) -> str:
    total = counts.total()
    if not choice.predicts:
        return (
            f"Nothing predicts: on these {counted(len(choice.study.cases), 'row')}, no column and "
            "no set of columns does better than chance."
        )
    price = "" if choice.price is None else f" for {money(choice.price)}"
    if len(names) == total:
        return f"Keep {f'all {total} columns' if total > 1 else 'the only column'}{price}."
    others = [
        f"{counts[verdict]:,} {words[counts[verdict] > 1]}"
        for verdict, words in (
            ("replaceable", ("is replaceable", "are replaceable")),
            ("drop", ("can be dropped",) * 2),
        )
        if counts[verdict]
    ]
    kept = f"Keep {len(names):,} of {counted(total, 'column')}{price}: {listing(names, 5)}."
    return f"{kept} Of the rest, {' and '.join(others)}."


def _doubts(system: DecisionSystem, choice: Choice, settled: bool) -> Iterator[str]:
    cases, n_rows = choice.study.cases, len(system.labels)
    yield from giveaway_warnings(system, choice.columns)
    if not choice.predicts:
        yield "No column predicts better than chance. Get more rows, or other columns."
    elif not settled:
        yield (
            f"The choice still changed between samples, the last of {len(cases):,} of the "
            f"{n_rows:,} rows. Several sets predict about equally well."
        )
    if system.weights.mean() >= 2 and not (system.weights % 1).any():
        yield "A row is one case, whatever its weight. If the weights are counts, repeat the rows."
    if (n_units := len(np.unique(cases.units))) < _FEW_ROWS:
        cases_or_rows = "independent case" if n_units < len(cases) else "row"
        yield f"With only {counted(n_units, cases_or_rows)}, other rows may give other columns."


def _rounds(choice: Choice) -> Iterator[Round]:
    """Each round rejects some and defers the rest. The last accepts what is left."""
    order, needs = choice.found.order, choice.found.needs
    if choice.bargains:  # these were not chosen round by round
        gains = needs[len(order)][order.argsort()]
        yield Round(np.sort(order), gains, choice.columns, choice.order[choice.size :], order[:0])
        return
    sizes = [n for n in needs if n > choice.size]
    for size, fewer in zip([*sizes, choice.size], [*sizes[1:], choice.size, 0], strict=False):
        gains, by_column = needs[min(n for n in needs if n >= size)][:size], order[:size].argsort()
        last, nobody = size == choice.size, order[:0]
        yield Round(
            order[by_column], gains[by_column], order[:size] if last else nobody,
            nobody if last else order[fewer:size], nobody,
        )  # fmt: skip
