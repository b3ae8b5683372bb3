"""Prediction's choice in words: a verdict and a reason for every column, and a summary."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..core.options.checks import listing
from ..core.predictive.findings import ColumnFinding, PredictionFindings
from ..core.predictive.shortage import Shortage
from .wording import counted, money, percent


class ColumnVerdict(NamedTuple):
    verdict: str
    reason: str
    twin: str = ""  #: the kept column that it can stand in for


def verdicts_of(
    found: PredictionFindings, effects: Mapping[str, str]
) -> Iterator[tuple[str, ColumnVerdict]]:
    """Yield every column's name in order, with its verdict. `effects` says how some of them act."""
    kept = set(found.names)
    for name, column in found.columns.items():
        if name in kept:
            likeness = f" It is much like '{column.twin}'." if column.is_copy else ""
            reason = _why_kept(found, name, effects.get(name, ""))
            yield name, ColumnVerdict("keep", reason + likeness)
        elif found.shortage:
            limit = "the size that was set" if found.price is None else "the size or the budget"
            yield name, ColumnVerdict("drop", f"Too few rows to tell. It lies beyond {limit}.")
        elif column.tells:
            yield name, ColumnVerdict("replaceable", _why_replaceable(found, column), column.twin)
        elif found.system.times is None:
            yield name, ColumnVerdict("drop", "No better than chance.")
        else:
            yield (
                name,
                ColumnVerdict("drop", "No better than chance in the later half of the rows."),
            )
    for name in found.system.names:
        if name not in found.columns:
            yield name, ColumnVerdict("drop", "Marked as never kept.")


def _why_replaceable(found: PredictionFindings, column: ColumnFinding) -> str:
    if column.is_copy:
        return f"Nearly a copy of '{column.twin}'."
    if column.twin:
        share = percent(column.share)
        return f"Can stand in for '{column.twin}': it holds {share} of what that column tells."
    if not column.is_needed:
        return "It tells something, but adds too little to the kept columns."
    if found.price is None:
        if found.is_within_loss:
            return "It helps, but by less than the allowed loss."
        return "It helps, but lies beyond the size that was set."
    return "It helps, but is not worth its price here."


def _why_kept(found: PredictionFindings, name: str, effect: str) -> str:
    if name in found.settings.keep:
        return f"Marked as always kept. {effect}".rstrip()
    if found.shortage:
        return "Too few rows to tell whether it helps, so it is kept."
    if not found.predicts:
        return "No better than chance, and kept only because a learner needs a column."
    if found.columns[name].is_needed:
        return effect or "Helps the others."
    if found.price is None and found.is_within_loss:
        return f"Without it, more than the allowed loss is not ruled out. {effect}".rstrip()
    if found.price is None:
        return f"Not needed, but within the size that was set. {effect}".rstrip()
    return effect or "Adds to the others for its price."


def summary(
    found: PredictionFindings, verdicts: Mapping[str, ColumnVerdict], toss_ups: Sequence[str]
) -> str:
    if found.shortage:
        is_whole = len(found.names) == len(found.columns)
        kept = "No column is dropped." if is_whole else "Only your limit has left columns out."
        return f"Too few rows to tell what predicts: {_few(found.shortage)} cannot show it. {kept}"
    if not found.predicts and any(column.tells for column in found.columns.values()):
        return "Nothing within the budget predicts better than chance. Dearer columns do."
    if not found.predicts:
        rows = f"these {counted(len(found.system.labels), 'row')}"
        rows = rows if found.system.times is None else f"the later half of {rows}"
        return (
            f"Nothing predicts: on {rows}, no column and no set of columns does better than chance."
        )

    names, total = found.names, len(verdicts)
    price = "" if found.price is None else f" at a price of {money(found.price)}"
    if total == 1:
        return f"Keep the only column{price}."
    sentences = [f"Keep all {total} columns{price}."]
    if len(names) < total:
        sentences = [f"Keep {len(names):,} of {total:,} columns{price}: {listing(names, 5)}."]
        sentences.append(f"Of the rest, {_rest(found, verdicts)}.")
    if found.is_within_loss is not None:
        sentences.append(_about_the_loss(found))
    if len(toss_ups) == 1:
        sentences.append(f"{listing(toss_ups)} is a toss-up: other rows might not choose it.")
    elif toss_ups:
        sentences.append(f"{listing(toss_ups, 3)} are toss-ups: other rows might not choose them.")
    return " ".join(sentences)


def _about_the_loss(found: PredictionFindings) -> str:
    allowed = found.settings.max_loss
    points = f"{allowed:g} point{'' if allowed == 1 else 's'}"
    score = "any decision's held-out score" if found.losses else "the held-out score"
    if not found.is_within_loss:
        return f"Within your other limits, a loss of over {points} of {score} is not ruled out."
    if len(found.names) == len(found.columns):
        return f"With fewer, a loss of over {points} of {score} is not ruled out."
    return f"The rows rule out a loss of over {points} of {score}."


def _few(shortage: Shortage) -> str:
    if shortage.of == "rare cases":
        return f"{counted(shortage.size, 'case')} outside the largest class"
    return counted(shortage.size, shortage.of.removesuffix("s"))


def _rest(found: PredictionFindings, verdicts: Mapping[str, ColumnVerdict]) -> str:
    """Columns that only a set size or a price left out are not called replaceable."""
    left_out = list(found.columns.values())[len(found.names) :]
    n_helping = sum(column.is_needed and not column.twin for column in left_out)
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
