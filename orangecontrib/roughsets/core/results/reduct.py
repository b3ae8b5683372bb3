"""A reduction with everything that is reported about it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ...stored import stored
from ..data.system import DecisionSystem
from ..exact.measures.counting import Profile, taken_by
from ..exact.search.run import Run
from ..exact.search.sampling import Sample, checked
from ..exact.search.selection import Round
from ..exact.search.settings import Settings
from ..predictive.learned_granulation import resolved
from ..runtime.progress import Progress
from .doubts import doubts
from .wording import counted, percent

_STOPS = {
    "goal": "the search stopped at its goal",
    "max_attributes": "the list was cut at the most attributes allowed",
    "small_gain": "the search stopped because no other attribute gains enough",
    "cost_rises": "the search stopped because the next attribute would raise the cost",
    "exhausted": "the search stopped when no attribute was left",
}


@stored("reduct step")
class Step(NamedTuple):
    """An attribute of a reduct, the value of the attributes up to it, and what it added."""

    name: str
    value: float
    gain: float


@stored("reduct details")
@dataclass(frozen=True, eq=False)
class Details:
    """How the search went."""

    settings: Settings  #: as searched, so with the radii that were learned
    all_steps: tuple[Step, ...]  #: before `max_attributes` cut them
    rounds: tuple[Round, ...]
    profile: Profile
    blind_cost: float  #: the cost per row with no attributes, under `DecisionCost`
    is_numeric: bool = False  #: whether the decision is


@stored("reduct")
@dataclass(frozen=True)
class Reduct:
    """The result of a reduction. Its figures describe the training rows.

    names: the attributes, in the order chosen.
    value, full_value: the measure under them, and under all attributes.
    evaluations: the candidates evaluated, summed over the forward rounds.
    stop_reason: "goal", "max_attributes", "no_goal", "small_gain", "cost_rises" or "exhausted".
    warnings: sentences on how the result could mislead.
    details: the `settings` as searched, the `rounds`, and `all_steps` before the cut.
    sample: with `max_rows`, the rows searched (`n_rows`), which the figures above then describe,
        and `value` and `full_value` on `n_checked` others. Else None.
    """

    names: tuple[str, ...]
    value: float
    full_value: float
    steps: tuple[Step, ...] = field(repr=False)
    evaluations: int
    stop_reason: str
    warnings: tuple[str, ...]
    details: Details = field(repr=False, compare=False)
    sample: Sample | None = field(default=None, repr=False)


def reduce(
    system: DecisionSystem,
    settings: Settings,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Reduct:
    system = taken_by(settings.measure, system)
    sample = None
    settings = replace(settings, granulation=resolved(settings.granulation, system))
    run = Run(system, settings, progress, n_jobs)
    selection = run.search()
    objective, blind_cost = run.objective, run.objective.counts.empty.cost
    run.watch(0.9)

    steps: list[Step] = []
    for size, name in enumerate(system.named(selection.chosen), start=1):
        value = objective.value(selection.chosen[:size])
        steps.append(Step(name, value, value - (steps[-1].value if steps else 0)))
    columns = selection.chosen[: settings.max_attributes]
    stop_reason = selection.stop_reason
    if len(columns) < len(steps):
        stop_reason = "max_attributes"
    full, seen = objective.value(range(len(system.names))), objective.profile(columns)
    warnings = tuple(doubts(run, columns, seen, full))
    if run.system is not system:
        sample = checked(system, run.system, settings, columns, run.watch, n_jobs)
        warnings += tuple(_lost(sample, _share(steps[len(columns) - 1].value, full)))
    run.watch(1)
    return Reduct(
        names=system.named(columns),
        value=steps[len(columns) - 1].value,
        full_value=full,
        steps=tuple(steps[: len(columns)]),
        evaluations=selection.evaluations,
        stop_reason=stop_reason,
        warnings=warnings,
        details=Details(
            settings,
            tuple(steps),
            tuple(selection.rounds),
            seen,
            blind_cost,
            system.numbers is not None,
        ),
        sample=sample,
    )


def _share(value: float, full_value: float) -> float:
    return min(max(value / full_value, 0), 1) if full_value > 0 else 1  # fewer can score higher


def _lost(sample: Sample, expected: float) -> Iterator[str]:
    if (share := _share(sample.value, sample.full_value)) < expected - 0.02:
        yield (
            f"The reduct of a sample keeps {percent(expected)} of the power there, but only "
            f"{percent(share)} on {sample.n_checked:,} other rows. Search more rows."
        )


def summary(reduct: Reduct, n_attributes: int) -> str:
    """Say what the reduct keeps and why the search stopped."""
    size, what = len(reduct.names), "decisions" if reduct.details.is_numeric else "classes"
    if reduct.stop_reason == "no_goal" or reduct.full_value <= 1e-9:
        return f"No reduct: even all {counted(n_attributes, 'attribute')} tell no {what} apart."
    share, on_others = _share(reduct.value, reduct.full_value), ""
    if sample := reduct.sample:
        on_others = (
            f" That is in a sample of {sample.n_rows:,} of the {sample.n_all:,} rows; on "
            f"{sample.n_checked:,} others it is {percent(_share(sample.value, sample.full_value))}."
        )
    return (
        f"{size} of {counted(n_attributes, 'attribute')} keep{'s' * (size == 1)} "
        f"{percent(share)} of the full table's power to tell "
        f"the {what} apart; {_STOPS[reduct.stop_reason]}.{on_others}"
        + f" That power is only {percent(reduct.full_value)}."
        * (reduct.full_value < 0.5)
    )
