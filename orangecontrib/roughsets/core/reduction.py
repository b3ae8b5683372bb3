"""A reduction with everything that is reported about it."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .counting.workers import Progress, Workers, part
from .doubts import Profile, doubts, profile
from .forward import Round
from .scorer import Scorer
from .search import full_value, search
from .settings import Settings
from .system import DecisionSystem
from .tuning import Tuning, tune, tuned_search


class Step(NamedTuple):
    """An attribute of a reduct, the value of the attributes up to it, and what it added."""

    name: str
    value: float
    gain: float


@dataclass(frozen=True, eq=False)
class Details:
    """What the widgets show beyond the public result."""

    settings: Settings  #: as searched, so with the radius that tuning chose
    all_steps: tuple[Step, ...]  #: before `max_attributes` cut them
    rounds: tuple[Round, ...]
    profile: Profile
    blind_cost: float  #: the cost per row with no attributes, under `DecisionCost`


@dataclass(frozen=True)
class Reduct:
    """The result of a reduction. Its figures describe the training rows.

    names: the attributes, in the order chosen.
    value, full_value: the measure under them, and under all attributes.
    evaluations: the candidates evaluated, summed over the forward rounds.
    stop_reason: "goal", "max_attributes", "no_goal", "small_gain", "cost_rises", "exhausted"
        or "tuned".
    warnings: sentences on how the result could mislead.
    tuning: what `tune=True` chose and why, else None.
    """

    names: tuple[str, ...]
    value: float
    full_value: float
    steps: tuple[Step, ...] = field(repr=False)
    evaluations: int
    stop_reason: str
    warnings: tuple[str, ...]
    tuning: Tuning | None = field(repr=False)
    _details: Details = field(repr=False, compare=False)


def reduce(
    system: DecisionSystem,
    settings: Settings,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Reduct:
    tuning = None
    if settings.tune:
        settings, tuning = tune(system, settings, n_jobs, part(progress, 0, 0.8))
        progress = part(progress, 0.8, 1)
    workers = Workers(n_jobs, progress)
    scorer = Scorer(
        system, settings.granulation, settings.measure, workers, by_class=settings.per_class
    )
    if tuning:
        path, tuning = tuned_search(scorer, settings, tuning)
    else:
        path = search(scorer, settings)
    workers.advance(0.9)

    steps: list[Step] = []
    for size, name in enumerate(system.named(path.chosen), start=1):
        value = scorer.value(path.chosen[:size])
        steps.append(Step(name, value, value - (steps[-1].value if steps else 0)))
    columns = path.chosen[: settings.max_attributes]
    stop_reason = path.stop_reason
    if len(columns) < len(steps) or (tuning and tuning.length == settings.max_attributes):
        stop_reason = "max_attributes"
    elif tuning and stop_reason != "no_goal":
        stop_reason = "tuned"
    full, seen = full_value(scorer), profile(scorer, columns)
    # Tuning has chosen prediction over certainty, so a class without certain rows is no surprise.
    judged = replace(seen, positive={}) if tuning else seen
    warnings = tuple(doubts(scorer, settings.granulation, columns, judged, full))
    workers.advance(1)
    return Reduct(
        names=system.named(columns),
        value=steps[len(columns) - 1].value,
        full_value=full,
        steps=tuple(steps[: len(columns)]),
        evaluations=path.evaluations,
        stop_reason=stop_reason,
        warnings=warnings,
        tuning=tuning,
        _details=Details(settings, tuple(steps), tuple(path.rounds), seen, scorer.empty.cost),
    )
