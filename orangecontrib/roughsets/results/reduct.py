"""A reduction with everything that is reported about it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..core.data.system import DecisionSystem
from ..core.exact.measures.counting import Profile, taken_by
from ..core.exact.search.run import Run
from ..core.exact.search.sampling import Sample, checked
from ..core.exact.search.selection import Round
from ..core.exact.search.settings import Settings
from ..core.predictive.learned_granulation import resolved
from ..core.runtime.progress import Progress, part
from ..stored import stored
from .doubts import doubts
from .selection import Curve, SelectionResult
from .wording import counted, percent

_STOPS = {
    "goal": "the search stopped at its goal",
    "max_attributes": "the list was cut at the most attributes allowed",
    "small_gain": "the search stopped because no other attribute gains enough",
    "cost_rises": "the search stopped because the next attribute would raise the cost",
    "exhausted": "the search stopped when no attribute was left",
}
_CLASSES_NAMED = 8
#: A sample's reduct that loses more of its power than this on other rows gets a warning.
_NOTABLE_LOSS = 0.02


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


@stored("reduct", version=2)
@dataclass(frozen=True, kw_only=True)
class Reduct(SelectionResult):
    """The result of an exact reduction. Its figures describe the training rows.

    names: the attributes, in the order chosen.
    value, full_value: the measure under them, and under all attributes.
    evaluations: the candidates evaluated, summed over the forward rounds.
    stop_reason: "goal", "max_attributes", "no_goal", "small_gain", "cost_rises" or "exhausted".
    details: the `settings` as searched, the `rounds`, and `all_steps` before the cut.
    sample: with `max_rows`, the rows searched (`n_rows`), which the figures above then describe,
        and `value` and `full_value` on `n_checked` others. Else None.
    """

    summary: str = field(repr=False)
    predicts: bool | None = field(default=None, repr=False)
    value: float
    full_value: float
    steps: tuple[Step, ...] = field(repr=False)
    evaluations: int
    stop_reason: str
    details: Details = field(repr=False, compare=False)
    sample: Sample | None = field(default=None, repr=False)

    def headline(self) -> str:
        return f"On the training rows: {self.summary}"

    def curves(self) -> list[Curve]:
        values = [step.value for step in self.details.all_steps]
        return [
            Curve("Training: power to tell apart", "training", range(1, len(values) + 1), values),
            Curve("The same of all columns", "level", [1, len(values)], [self.full_value] * 2),
        ]

    def basis(self) -> list[str]:
        sentences = []
        shares = sorted(self.details.profile.positive.items(), key=lambda item: item[1])
        if shares:
            named = [f"{percent(share)} of '{name}'" for name, share in shares[:_CLASSES_NAMED]]
            if len(shares) > _CLASSES_NAMED:
                named.append("and more of the other classes")
            sentences.append(f"Training rows told apart (the positive region): {', '.join(named)}.")
        blind_cost = self.details.blind_cost
        if blind_cost:
            ours = blind_cost * max(1 - self.value, 0)
            full = blind_cost * max(1 - self.full_value, 0)
            sentences.append(
                f"Training cost per row: {ours:.3g} with these attributes, {full:.3g} with all, "
                f"{blind_cost:.3g} with none."
            )
        return sentences

    def shares(self) -> dict[str, Mapping[str, float]]:
        return {
            "Gain": {step.name: step.gain for step in self.steps},
            "Value": {step.name: step.value for step in self.steps},
        }

    def by_step(self) -> dict[str, Sequence[float]]:
        return {
            "Step": range(1, len(self.steps) + 1),
            "Value": [step.value for step in self.steps],
            "Gain": [step.gain for step in self.steps],
        }

    def facts(self) -> dict[str, Any]:
        return {
            **super().facts(),
            "value": self.value,
            "full_value": self.full_value,
            "stop_reason": self.stop_reason,
            "steps": [step._asdict() for step in self.steps],
            "certain": dict(self.details.profile.positive),
        }


def reduce(
    system: DecisionSystem,
    settings: Settings,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Reduct:
    """Search for a reduct, and gather what is reported about it."""
    system = taken_by(settings.measure, system)
    granulation = resolved(settings.granulation, system, part(progress, 0, 0))
    settings = replace(settings, granulation=granulation)
    run = Run(system, settings, progress, n_jobs)
    selection = run.search()
    objective = run.objective
    blind_cost = objective.counts.empty.cost
    run.watch(0.9)

    all_steps: list[Step] = []
    for size, name in enumerate(system.named(selection.chosen), start=1):
        value = objective.value(selection.chosen[:size])
        before = all_steps[-1].value if all_steps else 0
        all_steps.append(Step(name, value, value - before))
    columns = selection.chosen[: settings.max_attributes]
    steps = all_steps[: len(columns)]
    full_value = objective.value(range(len(system.names)))
    profile = objective.profile(columns)
    warnings = tuple(doubts(run, columns, profile, full_value))
    sample = None
    if run.system is not system:
        sample = checked(system, run.system, settings, columns, run.watch, n_jobs)
        warnings += tuple(_lost(sample, _share(steps[-1].value, full_value)))
    run.watch(1)

    names = system.named(columns)
    reasons = _reasons(system.names, all_steps, settings)
    rounds = tuple(selection.rounds)
    n_rows = len(run.system.values)
    is_numeric = system.numbers is not None
    reduct = Reduct(
        names=names,
        summary="",
        warnings=warnings,
        order=tuple(reasons),
        verdicts=dict.fromkeys(reasons, "drop") | dict.fromkeys(names, "keep"),
        reasons=reasons,
        curve={size: (step.value, 0.0) for size, step in enumerate(all_steps, start=1)},
        rows_used=n_rows,
        rounds=rounds,
        round_rows=tuple(n_rows if one.rows is None else int(one.rows.max()) for one in rounds),
        value=steps[-1].value,
        full_value=full_value,
        steps=tuple(steps),
        evaluations=selection.evaluations,
        stop_reason="max_attributes" if len(steps) < len(all_steps) else selection.stop_reason,
        details=Details(settings, tuple(all_steps), rounds, profile, blind_cost, is_numeric),
        sample=sample,
    )
    return replace(reduct, summary=summary(reduct, len(system.names)))


def _reasons(names: Sequence[str], all_steps: Sequence[Step], settings: Settings) -> dict[str, str]:
    """Return why each attribute is kept or not, the chosen ones first."""
    reasons = {}
    for size, step in enumerate(all_steps, start=1):
        if step.name in settings.keep:
            reasons[step.name] = "Marked as always kept."
        elif settings.max_attributes is not None and size > settings.max_attributes:
            reasons[step.name] = "It lies beyond the most attributes allowed."
        elif step.gain > 0:
            reasons[step.name] = "Tells more training rows apart."
        else:
            reasons[step.name] = "Gains nothing at its own step."
    for name in names:
        reasons.setdefault(name, "The search ended without it.")
    return reasons


def _share(value: float, full_value: float) -> float:
    return min(max(value / full_value, 0), 1) if full_value > 0 else 1  # fewer can score higher


def _lost(sample: Sample, expected: float) -> Iterator[str]:
    share = _share(sample.value, sample.full_value)
    if share < expected - _NOTABLE_LOSS:
        yield (
            f"The reduct of a sample keeps {percent(expected)} of the power there, but only "
            f"{percent(share)} on {sample.n_checked:,} other rows. Search more rows."
        )


def summary(reduct: Reduct, n_attributes: int) -> str:
    """Say what the reduct keeps and why the search stopped."""
    what = "decisions" if reduct.details.is_numeric else "classes"
    total = counted(n_attributes, "attribute")
    if reduct.stop_reason == "no_goal" or reduct.full_value <= 1e-9:
        return f"No reduct: even all {total} tell no {what} apart."
    keep = "keeps" if len(reduct.names) == 1 else "keep"
    share = percent(_share(reduct.value, reduct.full_value))
    sentences = [
        f"{len(reduct.names)} of {total} {keep} {share} of the full table's power to tell the "
        f"{what} apart; {_STOPS[reduct.stop_reason]}."
    ]
    sample = reduct.sample
    if sample:
        sentences.append(
            f"That is in a sample of {sample.n_rows:,} of the {sample.n_all:,} rows; on "
            f"{sample.n_checked:,} others it is {percent(_share(sample.value, sample.full_value))}."
        )
    if reduct.full_value < 0.5:
        sentences.append(f"That power is only {percent(reduct.full_value)}.")
    return " ".join(sentences)
