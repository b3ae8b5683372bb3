"""Notes on how a model has read new rows, and on the files that the command line writes."""

from collections.abc import Iterable

from ..core.options.checks import listing

FORMULAS_ESCAPED = (
    "Text that a spreadsheet would run as a formula is written with ' before it. "
    "To keep it as it is, write an .xlsx or .tab file."
)


def unseen_values(name: str, texts: Iterable[str]) -> str:
    return f"The model has never seen {listing(texts)} in '{name}'."


def unread_cells(name: str, kind: str, texts: Iterable[str]) -> str:
    return f"The model needs {kind} in '{name}', and takes {listing(texts, 3)} for missing."


def read_as_percent(name: str) -> str:
    return f"'{name}' is read so that 0.5 is the same as 50%."


def codes_as_missing(name: str, codes: Iterable[float]) -> str:
    texts = listing(f"{code:.15g}" for code in codes)
    return f"{texts} in '{name}' is far from all training values, so it is missing."


def hardly_matter(names: Iterable[str]) -> str:
    return f"The cells of {listing(names)} are unlike those of training, but hardly matter."


def lost_times(name: str) -> str:
    return (
        f"The dates in '{name}' had times of day in training, and here they lack them or are at "
        "midnight. That changes the answers. Export them with their times."
    )


def unknown_words(name: str) -> str:
    return (
        f"'{name}' has few of the words that the model reads, far fewer than in training. If it is "
        "in another language or about something else, the answers are unreliable."
    )


def also_read(names: Iterable[str]) -> str:
    return f"The saved model also reads {listing(names)}. Leave that in new files."


def without_reasons(cause: str) -> str:
    return f"The answers have no reasons. {cause}."
