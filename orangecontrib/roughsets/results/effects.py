"""How each column acts, as ranges with their figures and as a sentence."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.additive.model import Additive
from ..core.data.system import DecisionSystem
from ..core.models.effects import CLEAR, EffectProfile, Profiler, direction_of
from ..core.scorecard.scale import DOUBLING
from ..stored import stored
from .legend import CODE, MISSING, Legend, amount, signed
from .wording import percent

_MOST_CATEGORIES = 3  #: named in one range's label
_VERBS = {
    "rises": "rises with",
    "falls": "falls with",
    "peaks": "peaks in the middle of",
    "dips": "dips in the middle of",
    "varies": "varies with",
}


@stored("effect range")
class EffectRange(NamedTuple):
    """Some of a column's values, or in a pair some of each column's."""

    labels: tuple[str, ...]  #: one for each column, such as "below 10"
    rows: int
    rate: float  #: the plain share of the class in these rows, or their mean number
    points: float  #: what the model adds here, beside the other columns
    margin: float  #: the 95% band reaches so far to either side of the points

    @property
    def label(self) -> str:
        return " and ".join(self.labels)


def effect_range(labels: tuple[str, ...], *figures: float, by_class: bool) -> EffectRange:
    """`figures` are its rows, its rate, and its log odds or amount with their standard error."""
    rows, rate, points, error = map(float, figures)
    factor = DOUBLING / math.log(2) if by_class else 1
    return EffectRange(labels, int(rows), rate, factor * points, factor * CLEAR * error)


@stored("effect")
@dataclass(frozen=True)
class Effect:
    """How a column acts beside the others, or what a pair adds to its two columns.

    direction: "rises", "falls", "peaks", "dips" or "varies"; None if it is within chance.
        Categories and pairs vary.
    sentence: the same in words, with the plain rates.
    outcome: what the rates are of: the rarer of two classes, the class that the column moves most,
        or the numeric decision.
    ranges: those that have rows. For a class, 20 points double its odds; for a number, points are
        in its own units. The average row has 0.
    cuts: by column, where each range but the first starts.
    disagrees: whether the plain rate runs against the points, as other columns can make it.
    """

    names: tuple[str, ...]
    direction: str | None
    sentence: str
    outcome: str = field(repr=False)
    by_class: bool = field(repr=False)
    ranges: tuple[EffectRange, ...] = field(repr=False)
    cuts: dict[str, tuple[float, ...]] = field(repr=False)
    disagrees: bool = field(repr=False)

    @property
    def words(self) -> dict[str, float]:
        """Of a text, the points of its words and pairs of words, the weightiest first."""
        return {}

    @property
    def scale(self) -> str:
        """Say what the points mean."""
        own = "what the pair adds to its two columns"
        if len(self.names) == 1:
            own = "the column's own part, other things equal"
        return f"Points are {own}, {self._band}. The average row has 0."

    @property
    def _band(self) -> str:
        if self.by_class:
            return f"with a 95% band: {DOUBLING} double the odds of '{self.outcome}'"
        return f"with a 95% band: they are in the units of '{self.outcome}'"

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Return a header, and a row of texts for each range."""
        plain = "Plain rate" if self.by_class else "Plain mean"
        header = [*self.names, "Rows", plain, "Points", "±"]
        rates = written_rates(self.ranges, self.by_class)
        spread = 10 if self.by_class else max(abs(part.points) for part in self.ranges)
        rows = [
            [
                *part.labels,
                f"{part.rows:,}",
                rates[part],
                signed(amount(part.points, spread)),
                amount(part.margin, spread),
            ]
            for part in self.ranges
        ]
        return header, rows


class Effects(NamedTuple):
    columns: dict[str, Effect]
    pairs: dict[tuple[str, ...], Effect]  #: only those beyond chance, the strongest first


def effects_of(
    model: Additive,
    system: DecisionSystem,
    legend: Legend | None = None,
    fixed: Collection[int] = (),
) -> Effects:
    """Return the effects of a model on the table that it was fitted on.

    fixed: the columns whose cuts the user has set. They are not rounded.
    """
    legend = legend or Legend()
    profiler = Profiler(model, system, legend.times(system), fixed)
    pairs = {}
    for term in sorted(model.terms, key=lambda term: -term.evidence):
        if len(term.columns) == 2:
            profile = profiler.profile(term)
            if profile.is_clear:
                pairs[system.named(term.columns)] = _effect(profile, system, legend, ())
    columns = {}
    for term in model.terms:
        if len(term.columns) == 1:
            name = system.names[term.columns[0]]
            partners = [other for pair in pairs if name in pair for other in pair if other != name]
            columns[name] = _effect(profiler.profile(term), system, legend, partners)
    return Effects(columns, pairs)


def _effect(
    profile: EffectProfile, system: DecisionSystem, legend: Legend, partners: Sequence[str]
) -> Effect:
    names = system.named(side.column for side in profile.ranges)
    by_class = profile.label is not None
    outcome = legend.outcome(system.classes, profile.label)
    by_slot = profile.rows, profile.rates, profile.points, profile.errors
    ranges = tuple(
        effect_range(
            tuple(map(partial(legend.label, most=_MOST_CATEGORIES), names, profile.ranges, slots)),
            *(figure[slots] for figure in by_slot),
            by_class=by_class,
        )
        for slots in map(tuple, np.argwhere(profile.rows))
    )
    rates = written_rates(ranges, by_class)
    direction = "varies" if len(names) == 2 else direction_of(profile)
    disagrees = False
    if len(names) == 2:
        sentence = _pair_sentence(names, outcome, ranges, rates)
    elif direction:
        quoted = _quoted(ranges, direction)
        disagrees = _disagrees(quoted, direction, rates)
        if profile.ranges[0].groups is not None and not disagrees:
            by_rate = sorted(ranges, key=lambda part: part.rate)
            quoted = [by_rate[0], by_rate[-1]]
        figures = ", ".join(f"{rates[part]} ({part.label})" for part in quoted)
        claim = f"'{outcome}' {_VERBS[direction]} '{names[0]}'"
        sentence = f"{claim}: {figures}."
        if disagrees:
            plain = "rate" if by_class else "mean"
            sentence = f"Other things equal, {claim}, but its plain {plain} does not: {figures}."
    elif partners:
        sentence = f"It acts only together with '{partners[0]}'."
    else:
        sentence = "Beside the other columns, its effect is too weak to give it a direction."
    cuts = {
        name: tuple(side.cuts.tolist()) for name, side in zip(names, profile.ranges, strict=True)
    }
    return Effect(names, direction, sentence, outcome, by_class, ranges, cuts, disagrees)


def _quoted(ranges: Sequence[EffectRange], direction: str) -> list[EffectRange]:
    """Return the few ranges that show a direction, and missing cells or codes beyond those."""
    known = [part for part in ranges if _has_order(part)] or list(ranges)
    points = [part.points for part in known]
    lowest = int(np.argmin(points))
    highest = int(np.argmax(points))
    places = {lowest, highest}
    if direction in ("peaks", "dips"):
        places = {0, highest if direction == "peaks" else lowest, len(known) - 1}
    quoted = [known[place] for place in sorted(places)]
    for missing in (part for part in ranges if part not in known):
        is_between = min(points) - missing.margin < missing.points < max(points) + missing.margin
        if len(known) == 1 or not is_between:
            quoted.append(missing)
    return quoted


def _has_order(part: EffectRange) -> bool:
    return part.label != MISSING and not part.label.startswith(f"{CODE} ")


def _disagrees(
    quoted: Sequence[EffectRange], direction: str, rates: dict[EffectRange, str]
) -> bool:
    """Tell whether the quoted rates would read as flat, or against the direction."""
    if direction != "varies":
        quoted = [part for part in quoted if _has_order(part)]
    steps = np.diff([(part.points, part.rate) for part in quoted], axis=0)
    is_flat = len({rates[part] for part in quoted}) == 1
    return is_flat or bool((steps.prod(axis=1) < 0).any())


def _pair_sentence(
    names: Sequence[str], outcome: str, ranges: Sequence[EffectRange], rates: dict[EffectRange, str]
) -> str:
    """Name the cell in which the pair does most to carry the rate away from the usual one."""
    usual = np.average([part.rate for part in ranges], weights=[part.rows for part in ranges])
    cell = max(ranges, key=lambda part: part.rows * part.points * (part.rate - usual))
    way = "more" if cell.points > 0 else "less"
    first, second = (f"'{n}' is {label}" for n, label in zip(names, cell.labels, strict=True))
    return (
        f"'{names[0]}' and '{names[1]}' act together: where {first} and {second}, "
        f"'{outcome}' is {rates[cell]}, {way} than the two explain apart."
    )


def written_rates(ranges: Sequence[EffectRange], by_class: bool) -> dict[EffectRange, str]:
    if by_class:
        return {part: percent(part.rate) for part in ranges}
    spread = float(np.ptp([part.rate for part in ranges]))
    return {part: amount(part.rate, spread) for part in ranges}
