"""What is said about a choice by prices: of one set for every case, or of a plan of stages."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from Orange.data import Table

from ..core.data.prices import Prices, tariff
from ..core.options.checks import listing
from ..orange.evaluation.budget import Returns
from ..orange.stages import StagedModel
from ..results.prediction import PredictiveReduct
from ..results.stages import plan_lines
from ..results.verdict import score_lines
from ..results.wording import counted, money, percent
from .sections import ReportSection

_MOST_NEXT_STEPS = 4


class BudgetWords(NamedTuple):
    headline: str
    doubts: Sequence[str]
    verdict: str = ""
    details: Sequence[str] = ()


def about_set(
    found: PredictiveReduct, prices: Prices, returns: Returns | None, learner_name: str
) -> BudgetWords:
    """Every figure is that of the chosen set's own price, as in its row of the table."""
    price = found.price or 0
    columns = counted(len(found.order), "column")
    headline = (
        f"Keep {len(found.names):,} of {columns}: {listing(found.names, 6)}. That costs "
        f"{money(price)}, against {money(prices.of(found.order))} for all."
    )
    if len(found.names) == len(found.order) > 1:
        headline = f"Keep all {columns}, for {money(price)}."
    if returns is None:
        return BudgetWords(headline if found.predicts else found.summary, found.warnings)
    check = returns.checks[price]
    how = "Each fold chose its own set for each price, so no score has seen its rows."
    details = [check.held_out, how]
    if check.decisions:
        details += [f"{name}: {each.verdict}" for name, each in check.decisions.items()]
    else:
        details += score_lines(check.reduct, check.all_attributes, check.guessing, learner_name)
    headline = f"{headline} {returns.next_step(price)}" if found.predicts else found.summary
    return BudgetWords(headline, [*found.warnings, *check.warnings], check.verdict, details)


def sets_in_brief(bargains: Mapping[float, Sequence[str]], chosen: float) -> list[str]:
    """Name each set, or how it differs from the one before if that is shorter and not chosen."""
    texts = []
    before: Sequence[str] = ()
    for price, names in bargains.items():
        whole = ", ".join(names)
        added = ", ".join(name for name in names if name not in before)
        removed = ", ".join(name for name in before if name not in names)
        change = f"as above, with {added}"
        if removed:
            change = f"{change} in place of {removed}"
        is_brief = bool(added) and len(change) < len(whole) and price != chosen
        texts.append(change if is_brief else whole)
        before = names
    return texts


def about_stages(model: StagedModel) -> BudgetWords:
    details = [
        f"The errors are those of {counted(model.figures.n_rows, 'held-out row')}. Each fold chose "
        "its own columns for stages of about these prices. The plan was picked by these figures, "
        "which flatters it slightly."
    ]
    if model.is_balanced:
        details.append("One class has most of the rows, so each class counts alike, not each row.")
    return BudgetWords(model.summary, model.warnings, _beside_sets(model), details)


def _beside_sets(model: StagedModel) -> str:
    fixed_sets = model.fixed_sets
    if len(model.stages) == 1 or not fixed_sets:
        return ""
    start = "With the same columns for every case,"
    if model.by_cost:
        least = min(price + score for price, score in fixed_sets.items())
        return (
            f"{start} price and mistakes together cost {money(least)} a case at best. In stages "
            f"they cost {money(model.mean_price + model.score)}."
        )
    as_good = [price for price, score in fixed_sets.items() if score >= model.score]
    if as_good:
        return f"{start} that {model.score_title} has a price of {money(min(as_good))}."
    best = max(fixed_sets, key=fixed_sets.__getitem__)
    return (
        f"{start} the {model.score_title} is {percent(fixed_sets[best])} at most, at a price of "
        f"{money(best)}."
    )


def about_cases(decided: Table) -> str:
    """Sum up what `StagedModel.decide` returned. Its last meta says what comes next."""
    steps = decided.get_column(decided.domain.metas[-1])
    n_decided = sum(step == "decided" or step.endswith("; else decided") for step in steps)
    counts = Counter(step for step in steps if step != "decided")
    sentences = [f"New cases decided: {n_decided:,} of {len(decided):,}."]
    if counts:
        listed = (f"{step} ({count:,})" for step, count in counts.most_common(_MOST_NEXT_STEPS))
        more = "; …" if len(counts) > _MOST_NEXT_STEPS else "."
        sentences.append(f"Next: {'; '.join(listed)}{more}")
    return " ".join([*sentences, "The output Decided Cases lists them."])


def plan_sections(model: StagedModel) -> list[ReportSection]:
    """Return the plan, and then a page to work from: each stage's rule with its points."""
    sections = [ReportSection("The plan", plan_lines(model.stages, model.deferred, model.prices))]
    for number, (instruction, lines) in enumerate(model.rules, 1):
        rows = [(condition, f"{points:+d}") for condition, points in lines]
        header = ("If", "Points") if rows else ()
        sections.append(ReportSection(f"Stage {number}", [instruction], header=header, rows=rows))
    return sections


def columns_section(found: PredictiveReduct, prices: Prices) -> ReportSection:
    alone = tariff(prices, found.order).further(())
    rows = [
        (name, money(price), found.verdicts[name], found.reasons[name])
        for name, price in zip(found.order, alone, strict=True)
    ]
    return ReportSection("Columns", header=("Column", "Price alone", "Verdict", "Why"), rows=rows)
