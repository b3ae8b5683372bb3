"""A plan of stages in the user's words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..core.additive.granules import Granules
from ..core.additive.model import Additive
from ..core.data.prices import Prices, positions
from ..core.models.ranges import Ranges
from ..core.threeway.stages.plan import Plan
from ..core.threeway.stages.stage_model import POINT, has_whole_points
from .legend import CODE, MISSING, Legend
from .wording import counted, money, percent

NO_SKILL = "On unseen rows, even the dearest plan is not clearly above guessing."
#: What comes next for a case, unless that is a column to measure.
DECIDED, A_HUMAN = "decided", "a human"
_MOST_NEXT_STEPS = 4


class Stage(NamedTuple):
    """One step of a plan. The error is that of held-out rows."""

    names: tuple[str, ...]  #: the columns that it adds
    price: float  #: so far, with shared prices paid once
    decided: float  #: the share of all cases that end here
    error: float  #: of those, the share that are wrong; NaN if there were none


def purchases(stages: Sequence[Stage], prices: Prices) -> list[str]:
    """List what each stage adds. A shared price, such as a test's, is named where it is paid."""
    unpaid = dict(prices.shared)
    lists = []
    for stage in stages:
        names = list(stage.names)
        tests = []
        for shared, (_, members) in list(unpaid.items()):
            sharing = [names[place] for place in sorted(positions(members, names).values())]
            if sharing:
                del unpaid[shared]
                tests.append(f"{shared} ({', '.join(sharing)})")
                names = [name for name in names if name not in sharing]
        lists.append(", ".join([*tests, *names]))
    return lists


def plan_summary(stages: Sequence[Stage], mean_price: float, score_title: str, score: str) -> str:
    outcome = f"On unseen rows the {score_title} is {score}."
    first = stages[0]
    if len(stages) == 1:
        return f"One stage is enough, at a price of {money(first.price)} a case. {outcome}"
    return (
        f"In {counted(len(stages), 'stage')}, the price of a case is {money(mean_price)} on "
        f"average, and {money(stages[-1].price)} at most. {percent(first.decided)} of the cases "
        f"need only the first stage, whose price is {money(first.price)}. {outcome}"
    )


def loss_bound(most_lost: float, allowed: float) -> str:
    against = "of 100 points against buying all useful columns"
    if most_lost <= allowed:
        return f"With 95% confidence it loses at most {allowed:g} {against}."
    return f"Within this budget it may lose {most_lost:.1f} {against}, not just {allowed:g}."


def beside_fixed_sets(
    fixed_sets: Mapping[float, float], price: float, score: float, title: str, by_cost: bool
) -> str:
    """Compare a plan of several stages with the scores of fixed sets, which are by their prices."""
    start = "With the same columns for every case,"
    if by_cost:
        least = min(map(sum, fixed_sets.items()))
        return (
            f"{start} price and mistakes together cost {money(least)} a case at best. In stages "
            f"they cost {money(price + score)}."
        )
    as_good = [p for p, own in fixed_sets.items() if own >= score or percent(own) == percent(score)]
    if as_good:
        return f"{start} that {title} has a price of {money(min(as_good))}."
    best = max(fixed_sets, key=fixed_sets.__getitem__)
    at_most = percent(fixed_sets[best])
    return f"{start} the {title} is {at_most} at most, at a price of {money(best)}."


def how_measured(n_rows: int, is_balanced: bool) -> Iterator[str]:
    yield (
        f"The errors are those of {counted(n_rows, 'held-out row')}. Each fold chose its own "
        "columns for stages of about these prices. The plan was picked by these figures, which "
        "flatters it slightly."
    )
    if is_balanced:
        yield "One class has most of the rows, so each class counts alike, not each row."


def plan_lines(stages: Sequence[Stage], deferred: float, prices: Prices) -> list[str]:
    lines = []
    steps = zip(stages, purchases(stages, prices), strict=True)
    for number, (stage, bought) in enumerate(steps, 1):
        step = bought if number == 1 else f"add {bought}"
        line = f"Stage {number}: {step}. The price so far is {money(stage.price)}."
        if np.isnan(stage.error):
            lines.append(f"{line} Hardly any case ends here.")
        else:
            share, error = percent(stage.decided), percent(stage.error)
            lines.append(f"{line} {share} of the cases end here, {error} of them wrongly decided.")
    if deferred:
        lines.append(f"The other {percent(deferred)} go to a human.")
    return lines


def plan_table(stages: Sequence[Stage], deferred: float, prices: Prices) -> list[tuple[str, ...]]:
    """Return a header, and a row for each stage."""
    rows: list[tuple[str, ...]] = [("Stage", "Total price", "Cases", "Wrong", "Adds")]
    steps = zip(stages, purchases(stages, prices), strict=True)
    for number, (stage, bought) in enumerate(steps, 1):
        wrong = "" if np.isnan(stage.error) else percent(stage.error)
        figures = money(stage.price), percent(stage.decided), wrong
        rows.append((str(number), *figures, bought))
    if deferred:
        rows.append(("A human", "", percent(deferred), "", ""))
    return rows


def next_step(optional: Sequence[str], otherwise: str) -> str:
    return f"{', '.join(optional)} if available; else {otherwise}"


def about_cases(steps: Sequence[str]) -> str:
    """Sum up what comes next for each of some new cases."""
    n_decided = sum(step.rpartition("; else ")[2] == DECIDED for step in steps)
    counts = Counter(step for step in steps if step != DECIDED)
    sentences = [f"New cases decided: {n_decided:,} of {len(steps):,}."]
    if counts:
        listed = (f"{step} ({count:,})" for step, count in counts.most_common(_MOST_NEXT_STEPS))
        more = "; …" if len(counts) > _MOST_NEXT_STEPS else "."
        sentences.append(f"Next: {'; '.join(listed)}{more}")
    return " ".join([*sentences, "The output Decided Cases lists them."])


class StageRule(NamedTuple):
    """What to do at one stage."""

    instruction: str
    lines: list[tuple[str, int]]  #: conditions with their points; none with more than two classes

    def __str__(self) -> str:
        return "\n".join([self.instruction, *(f"{n:+6d}  {text}" for text, n in self.lines)])


def stage_rules(
    plan: Plan,
    stages: Sequence[Stage],
    names: Sequence[str],
    classes: Sequence[str],
    legend: Legend,
) -> list[StageRule]:
    rules = []
    for number, stage in enumerate(plan.stages):
        is_last = number == len(plan.stages) - 1
        lines = []
        if has_whole_points(stage.model):
            lines = list(_point_lines(stage.model, [names[c] for c in stage.columns], legend))
            how = "Starting from 0, add the points of each line of this stage that holds."
            stops = list(_stops_by_total(*plan.totals_that_stop(number), classes))
        else:
            how = "Ask the model for its answer."
            least = np.full(len(classes), plan.defer_below) if is_last else plan.margins[number]
            stops = _stops_by_margin(least, classes)
        bought = ", ".join(stages[number].names)
        sentences = [f"Stage {number + 1}: get {bought}.", how, *stops]
        if not is_last:
            sentences.append(f"Otherwise go on to stage {number + 2}.")
        elif plan.defer_below:
            sentences.append("Otherwise ask a human.")
        rules.append(StageRule(" ".join(sentences), lines))
    return rules


def _stops_by_total(up_to: float, at_least: float, classes: Sequence[str]) -> Iterator[str]:
    for total, side, name in zip((up_to, at_least), ("less", "more"), classes, strict=False):
        if np.isfinite(total):
            yield f"If the total is {total:.0f} or {side}, answer “{name}” and stop."


def _stops_by_margin(margins: np.ndarray, classes: Sequence[str]) -> list[str]:
    if (margins <= 0).all():
        return ["Take that answer."]
    leads = [
        f"“{name}” by {100 * max(margin, 0):.0f}"
        for name, margin in zip(classes, margins, strict=True)
        if margin <= 1
    ]
    return [f"Stop if it leads the next by these percentage points or more: {', '.join(leads)}."]


def _point_lines(
    model: Additive, names: Sequence[str], legend: Legend
) -> Iterator[tuple[str, int]]:
    """Yield the lines that have points. A case meets at most one of a column, or of a pair."""
    granules = model.granules
    for term in model.terms:
        points = np.round(term.points[:, 0] / POINT).astype(int).reshape(term.shape)
        first, *second = term.columns
        # A pair has the lines of its second column once for each range of its first.
        for part, own in enumerate(points.reshape(-1, term.shape[-1])):
            start = ""
            column = first
            if second:
                start = (
                    f"{_condition(granules, first, term.coarse[0] == part, names, legend)}, and "
                )
                column = second[0]
                own = own[term.coarse[1]]
            for amount in dict.fromkeys(own[own != 0].tolist()):
                yield start + _condition(granules, column, own == amount, names, legend), amount


def _condition(
    granules: Granules, column: int, holds: np.ndarray, names: Sequence[str], legend: Legend
) -> str:
    """Word a set of a column's granules."""
    name = names[column]
    ordered, apart = np.split(holds, [granules.n_ordered(column)])
    if granules.levels[column]:
        texts = [legend.categories[name][value] for value in np.flatnonzero(ordered)]
        others = [f"{MISSING} or unknown"]
    else:
        changes = np.flatnonzero(np.diff(ordered))
        ranges = Ranges(column, len(changes) + 1, granules.cuts[column][changes])
        slots = np.flatnonzero(ordered[np.r_[0, changes + 1]])
        texts = [legend.label(name, ranges, slot) for slot in slots.tolist()]
        others = [*(f"{CODE} {code:.15g}" for code in granules.special[column]), MISSING]
    texts += [text for text, is_in in zip(others, apart, strict=True) if is_in]
    return f"{name}{':' if name in legend.words else ' is'} {', or '.join(texts)}"
