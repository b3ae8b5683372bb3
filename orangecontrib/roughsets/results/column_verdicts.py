"""Prediction's choice in words: a verdict and a reason for every column, and a summary."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..core.options.checks import listing
from ..core.predictive import constants as c
from ..core.predictive.search import ColumnChoice
from ..core.predictive.twins import stand_in_shares
from .wording import counted, money, percent


class ColumnVerdict(NamedTuple):
    verdict: str
    reason: str
    twin: str = ""  #: the kept column that it can stand in for


def too_few(choice: ColumnChoice) -> str:
    """Return what there are too few of, if that may be why nothing was found. Else nothing."""
    table = choice.eliminator.table
    system = table.system
    if choice.tells.any():
        return ""
    if len(table) < c.FEW_CASES:
        return counted(len(table), "row")
    varies_inside = any(design.members is None for design in table.designs)
    if table.n_cases < c.FEW_CASES and (system.groups is None or not varies_inside):
        return counted(table.n_cases, "distinct row" if system.groups is None else "group")
    if table.decision.by_class:
        is_other = table.decision.slots != table.decision.guess.argmax()
        units = table.units if system.groups is None or not varies_inside else np.arange(len(table))
        n_others = len(np.unique(units[is_other]))
        if n_others < c.FEW_IN_CLASSES:
            return f"{counted(n_others, 'case')} outside the largest class"
    return ""


def verdicts_of(
    choice: ColumnChoice, acts: Mapping[str, str]
) -> Iterator[tuple[str, ColumnVerdict]]:
    """Yield every column's name in order, with its verdict. `acts` says how some of them act."""
    table, kept = choice.eliminator.table, choice.columns
    names = table.system.named(table.columns)
    compared = kept[: c.HEIRS]
    shares = stand_in_shares(table, compared)
    for place, column in enumerate(kept):
        reason = _why_kept(choice, column, acts.get(names[column], ""))
        earlier = shares[kept[:place], place] if place < len(compared) else np.empty(0)
        if earlier.max(initial=0) >= c.COPY:
            reason += f" It is much like '{names[kept[earlier.argmax()]]}'."
        yield names[column], ColumnVerdict("keep", reason)

    chance = "No better than chance."
    if too_few(choice):
        chance = "Too few rows to tell."
    elif table.system.times is not None:
        chance = "No better than chance in the later half of the rows."
    for column in choice.order[len(kept) :]:
        if choice.tells[column]:
            twin = names[compared[shares[column].argmax()]]
            yield names[column], _replaceable(choice, column, twin, shares[column].max())
        else:
            yield names[column], ColumnVerdict("drop", chance)
    for column in np.setdiff1d(np.arange(len(names)), choice.order):
        yield names[column], ColumnVerdict("drop", "Marked as never kept.")


def _replaceable(choice: ColumnChoice, column: int, kept: str, share: float) -> ColumnVerdict:
    if share >= c.COPY:
        return ColumnVerdict("replaceable", f"Nearly a copy of '{kept}'.", kept)
    if share >= c.STANDS_IN:
        reason = f"Can stand in for '{kept}': it tells {percent(share)} of what that does."
        return ColumnVerdict("replaceable", reason, kept)
    if column in choice.helpful and choice.front:
        return ColumnVerdict("replaceable", "It helps, but is not worth its price here.")
    if column in choice.helpful:
        return ColumnVerdict("replaceable", "It helps, but lies beyond the size that was set.")
    return ColumnVerdict(
        "replaceable", "It tells something, but adds too little to the kept columns."
    )


def _why_kept(choice: ColumnChoice, column: int, acts: str) -> str:
    table = choice.eliminator.table
    if column in table.keep:
        return f"Marked as always kept. {acts}".rstrip()
    if too_few(choice):
        return "Too few rows to tell. It is kept because a learner needs a column."
    if not choice.predicts:
        return "No better than chance, and kept only because a learner needs a column."
    if column not in choice.helpful:
        if choice.front:
            return acts or "Adds to the others for its price."
        return f"Not needed, but within the size that was set. {acts}".rstrip()
    return acts or "Helps the others."


def summary(
    choice: ColumnChoice, verdicts: Mapping[str, ColumnVerdict], toss_ups: Sequence[str]
) -> str:
    table = choice.eliminator.table
    few = too_few(choice)
    if few:
        return f"Too few rows to tell what predicts: {few} cannot show it."
    if not choice.predicts and choice.tells.any():
        return "Nothing within the budget predicts better than chance. Dearer columns do."
    if not choice.predicts:
        rows = counted(len(table), "row")
        if table.system.times is not None:
            rows = f"the later half of these {rows}"
        else:
            rows = f"these {rows}"
        return (
            f"Nothing predicts: on {rows}, no column and no set of columns does better than chance."
        )

    names, total = list(verdicts)[: choice.size], len(verdicts)
    price = "" if choice.price is None else f" for {money(choice.price)}"
    if total == 1:
        return f"Keep the only column{price}."
    sentences = [f"Keep all {total} columns{price}."]
    if len(names) < total:
        sentences = [f"Keep {len(names):,} of {total:,} columns{price}: {listing(names, 5)}."]
        sentences.append(f"Of the rest, {_rest(choice, verdicts)}.")
    if len(toss_ups) == 1:
        sentences.append(f"{listing(toss_ups)} is a toss-up: other rows might not choose it.")
    elif toss_ups:
        sentences.append(f"{listing(toss_ups, 3)} are toss-ups: other rows might not choose them.")
    return " ".join(sentences)


def _rest(choice: ColumnChoice, verdicts: Mapping[str, ColumnVerdict]) -> str:
    """Columns that only a set size or a price left out are not called replaceable."""
    table = choice.eliminator.table
    left_out = table.system.named(table.columns[np.setdiff1d(choice.helpful, choice.columns)])
    n_helping = sum(not verdicts[name].twin for name in left_out)
    counts = Counter(one.verdict for one in verdicts.values())
    n_replaceable = counts["replaceable"] - n_helping
    parts = []
    if n_helping:
        parts.append(f"{n_helping:,} would help too")
    if n_replaceable:
        parts.append(f"{n_replaceable:,} {'is' if n_replaceable == 1 else 'are'} replaceable")
    if counts["drop"]:
        parts.append(f"{counts['drop']:,} can be dropped")
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last
