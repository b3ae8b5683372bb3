"""What a report says of a selection of columns, beside its summary and the check's verdict."""

from collections.abc import Mapping, Sequence

from ..core.options.checks import listing
from .selection import SelectionResult
from .wording import counted, percent

OF_THE_WORST = "The scores below are those of the decision that loses most."
#: A column that is not kept is worth naming if this share of the check's folds chose it.
_OFTEN = 0.4
_GAPS_NAMED = 5


def how_many_kept(found: SelectionResult) -> str:
    kept = f"{len(found.names)} of {counted(len(found.order), 'attribute')} kept"
    return f"{kept}: none can go." if len(found.names) == len(found.order) else f"{kept}."


def greatest_loss(found: SelectionResult) -> str:
    """Name the one of several decisions that loses most, if any column is dropped."""
    if len(found.names) == len(found.order):
        return ""
    name, loss = max(found.losses.items(), key=lambda item: item[1])
    return (
        f"Of the decisions, '{name}' loses most beside all columns: {100 * loss:.1f} points of its "
        "held-out score."
    )


def often_chosen(found: SelectionResult, n_chosen: Mapping[str, int], n_folds: int) -> str:
    often = [name for name, count in n_chosen.items() if count >= max(2, _OFTEN * n_folds)]
    lacking = [name for name in often if name not in found.names]
    return f"Often chosen in the folds, but not here: {listing(lacking)}." if lacking else ""


def missing_cells(names: Sequence[str], shares: Sequence[float]) -> str:
    gaps = sorted(zip(shares, names, strict=True), reverse=True)[:_GAPS_NAMED]
    named = ", ".join(f"{percent(share)} of '{name}'" for share, name in gaps if share)
    return named and f"Missing cells, where they are commonest: {named}."


def limits(is_checked: bool) -> list[str]:
    always = "A column that predicts need not be a cause, and new rows may differ from these."
    return [always] if is_checked else ["The choice has not been checked on unseen rows.", always]
