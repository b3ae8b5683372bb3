"""What an audit found, and its sentences."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from ..core.audit.changes import EffectChange, ValueChange
from ..core.audit.proxies import Proxies, Treatment
from ..core.audit.timeline import Partition, PeriodScore, Timeline
from ..core.evaluation.scores import TITLES
from ..core.leaks.finding import Leak
from ..core.options.checks import listing
from ..stored import stored
from .leaks import leak_question
from .verdict import FEW, figure
from .wording import percent

#: An effect that keeps less than this share of its size is gone, and below the second it is weaker.
_GONE = 0.3
_WEAKER = 0.8
#: Two effects that correlate less than this have different shapes.
_SAME_SHAPE = 0.5


@stored("audit history", version=2)
@dataclass(frozen=True)
class History:
    """periods: by name, the score of each, from a model of the periods before it.
    effects, values: by column, a sentence on how it changed.
    stability: by period and then by column, the population stability index against `reference`.
    by_chance: by period, the index that one unshifted column in twenty exceeds.
    beginnings: by period, the columns whose change begins in it.
    """

    axis: str  #: what the names of the periods are
    periods: dict[str, PeriodScore]
    effects: dict[str, str]
    values: dict[str, str]
    has_decisions: bool = True  #: in the later rows. Without them only values are compared
    reference: str = ""
    stability: dict[str, dict[str, float]] = field(default_factory=dict, repr=False)
    by_chance: dict[str, float] = field(default_factory=dict, repr=False)
    beginnings: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def least_stable(self) -> list[str]:
        """All columns, by their greatest index."""
        by_period = list(self.stability.values())
        names = by_period[0] if by_period else ()
        return sorted(names, key=lambda name: -max(indices[name] for indices in by_period))

    def about_stability(self, n_shown: int) -> Iterator[str]:
        yield (
            "The population stability index (PSI) compares a column's values in each period with "
            f"{self.reference}. From 0.1 on a shift is usually called notable, and from 0.25 on "
            "large. Few rows give that much by chance: one column in twenty passes the figure "
            "under 'PSI by chance' without any shift."
        )
        if n_shown < len(self.least_stable):
            yield f"These are the {n_shown} least stable columns."

    @property
    def summary(self) -> str:
        sizes = [period.n_rows for period in self.periods.values()]
        is_small = sum(sizes) - max(sizes, default=0) < FEW
        if is_small and not (self.effects or self.values):
            return "The rows are too few to tell whether anything has changed."
        if not self.has_decisions:
            effects = "The second table has no decisions, so effects cannot be compared."
        elif self.effects:
            effects = f"The effect of {listing(self.effects, 5)} has changed."
        else:
            effects = "No column's effect has changed by more than chance."
        if self.values:
            return f"{effects} The values of {listing(self.values, 5)} have shifted."
        return f"{effects} No column's values have shifted."


@stored("protection", version=2)
@dataclass(frozen=True)
class Protection:
    """score, with_all, without: the decision's score on unseen rows, with and without the proxies.
    margin: half the width of the 95% interval of their difference.
    target: the class whose rates `by_value` gives; None for a numeric decision.
    outcome: that class or that decision, in words.
    """

    column: str
    proxies: Proxies
    score: str
    with_all: float
    without: float
    margin: float
    target: str | None
    by_value: dict[str, Treatment]
    outcome: str

    @property
    def ratios(self) -> dict[str, float]:
        """By value, its predicted rate over the highest one. A value with few rows has none."""
        rates = {value: one.answered for value, one in self.by_value.items() if one.n_rows >= FEW}
        highest = max(rates.values(), default=0)
        if self.target is None or not highest:
            return {}
        return {value: rate / highest for value, rate in rates.items()}

    @property
    def disparity(self) -> str:
        """A sentence on the values with the lowest and the highest rate, if there are two."""
        ratios = self.ratios
        if len(ratios) < 2:
            return ""
        lowest, *_, highest = sorted(ratios, key=ratios.__getitem__)
        low, high = (percent(self.by_value[value].answered) for value in (lowest, highest))
        return (
            f"The model answers '{self.outcome}' for {low} of the rows where '{self.column}' is "
            f"'{lowest}', and for {high} where it is '{highest}': a ratio of {ratios[lowest]:.2f}."
        )

    @property
    def summary(self) -> str:
        names = list(self.proxies.alone)
        left = f"an AUC of {figure('auc', self.proxies.left)}"
        if not names and sum(own.n_rows for own in self.by_value.values()) < FEW:
            return f"The rows are too few to tell whether any column stands in for '{self.column}'."
        if not names and self.proxies.left == 0.5:
            return f"No column stands in for '{self.column}'."
        if not names:
            return f"No one column stands in for '{self.column}'. All together tell it with {left}."
        verb, pronoun = ("stands", "it") if len(names) == 1 else ("stand", "them")
        sentences = [f"{listing(names, len(names))} {verb} in for '{self.column}'."]
        sentences.append(f"Dropping {pronoun} {self._cost}.")
        if self.proxies.left > 0.5:
            sentences.append(f"The other columns together still tell '{self.column}' with {left}.")
        return " ".join(sentences)

    @property
    def about_figures(self) -> str:
        return f"The {'means' if self.target is None else 'rates'} are those of '{self.outcome}'."

    @property
    def _cost(self) -> str:
        title = TITLES[self.score]
        before = figure(self.score, self.with_all)
        after = figure(self.score, self.without)
        if before == after:
            return f"leaves the {title} at {after}"
        if abs(self.with_all - self.without) > self.margin:
            return f"takes the {title} from {before} to {after}"
        return f"costs no more than chance: the {title} goes from {before} to {after}"


@stored("audit", version=2)
@dataclass(frozen=True)
class Audit:
    """changed: the columns whose effect differs between periods, beyond chance.
    shifted: the columns whose values do.
    proxies: for each Protected column, the columns that stand in for it.
    leaks: the columns that may have been recorded after the decision.
    history, protections, suspects: the figures behind those. `history` is None without periods.
    score: the kind of score that the figures are.
    outcome, is_rate: what the periods' means are of, and whether that is a class.
    """

    score: str
    suspects: tuple[Leak, ...] = ()
    history: History | None = None
    protections: dict[str, Protection] = field(default_factory=dict)
    outcome: str = "decision"
    is_rate: bool = False

    @property
    def mean_title(self) -> str:
        return f"{'Rate' if self.is_rate else 'Mean'} of {self.outcome}"

    @property
    def changed(self) -> tuple[str, ...]:
        return tuple(self.history.effects) if self.history else ()

    @property
    def shifted(self) -> tuple[str, ...]:
        return tuple(self.history.values) if self.history else ()

    @property
    def proxies(self) -> dict[str, tuple[str, ...]]:
        return {name: tuple(found.proxies.alone) for name, found in self.protections.items()}

    @property
    def leaks(self) -> tuple[str, ...]:
        return tuple(leak.column for leak in self.suspects)

    def __str__(self) -> str:
        return "\n".join(self.sentences())

    def alarms(self) -> Iterator[str]:
        """Yield those of `sentences` that name something."""
        if self.suspects:
            yield leak_question(self.suspects)
        if self.history and (self.changed or self.shifted):
            yield self.history.summary
        yield from (one.summary for one in self.protections.values() if one.proxies.alone)

    def sentences(self) -> Iterator[str]:
        yield leak_question(self.suspects)
        if self.history:
            yield self.history.summary
        yield from (protection.summary for protection in self.protections.values())


def period_names(partition: Partition, write: Callable[[float], str]) -> list[str]:
    """`write` gives a time as text."""
    names = []
    for place, start in enumerate(partition.starts.tolist()):
        if np.isnan(start):
            names.append("second table" if place else "first table")
        else:
            names.append(
                _calendar_name(int(start), partition.unit) if partition.unit else write(start)
            )
    return names


def since(steps: Partition, step: int, time: str | None, write: Callable[[float], str]) -> str:
    if np.isnan(steps.starts[0]) and step == 1:
        return "in the second table"
    name = period_names(steps, write)[step]
    return f"from {name} on" if steps.unit else f"from {time} {name} on"


def axis_and_reference(
    timeline: Timeline, time: str | None, write: Callable[[float], str]
) -> tuple[str, str]:
    """Say what the periods are, and what their stability is measured against."""
    compared = period_names(timeline.compared, write)
    axis = f"'{time}' at which a period starts"
    reference = f"the rows before {compared[1]}" if len(compared) > 1 else "all rows"
    if np.isnan(timeline.compared.starts[0]):
        axis = ""
        reference = "the first table"
    if timeline.shown.unit:
        axis = f"{timeline.shown.unit.capitalize()} of '{time}'"
    return axis, reference


def _calendar_name(month: int, unit: str) -> str:
    """Name the period that starts in a month, which is counted from 1970."""
    years, month = divmod(month, 12)
    year = 1970 + years
    return {"month": f"{year}-{month + 1:02}", "quarter": f"{year} Q{month // 3 + 1}"}.get(
        unit, str(year)
    )


def effect_sentence(change: EffectChange, when: str) -> str:
    """`when` says when, as in "from 2024-03 on"."""
    if change.after < _GONE * change.before:
        return f"'{change.column}' mattered before, and hardly does {when}."
    if change.before < _GONE * change.after:
        return f"'{change.column}' hardly mattered before, and does {when}."
    if change.agreement < -_SAME_SHAPE:
        return f"'{change.column}' acts the other way {when}."
    if change.agreement > _SAME_SHAPE and change.after < _WEAKER * change.before:
        return f"'{change.column}' matters less {when}."
    if change.agreement > _SAME_SHAPE and change.before < _WEAKER * change.after:
        return f"'{change.column}' matters more {when}."
    return f"'{change.column}' acts differently {when}."


def value_sentence(change: ValueChange, when: str, text: Callable[[float], str]) -> str:
    """`text` writes a value of the column."""
    if change.category is not None:
        what = "missing" if np.isnan(change.category) else f"'{text(change.category)}'"
        return (
            f"'{change.column}' is {what} in {percent(change.after)} of the rows {when}, and was "
            f"in {percent(change.before)} before."
        )
    before, after = text(change.before), text(change.after)
    if before == after:
        return f"'{change.column}' is spread differently {when}, around the same median."
    return f"'{change.column}' has a median of {after} {when}, and had {before} before."
