"""What a selection of made columns means for the file's own."""

from collections.abc import Sequence

from ..core.options.checks import listing


def sources_sentence(needed: Sequence[str], spare: Sequence[str]) -> str:
    going = f"{listing(spare)} can go" if spare else "none can go"
    return f"Of the file's own columns, that takes {listing(needed)}; {going}."
