"""The spellings of yes and no, as spreadsheets, databases and forms write them."""

from ..core.data.folding import word

YES = frozenset(
    {"yes", "y", "true", "t", "1", "1.0", "x", "✓", "✔", "checked", "selected", "ticked", "on"}
    | {"ja", "wahr", "oui", "vrai", "sí", "si", "sì", "verdadero", "vero", "sim", "是"}
)
NO = frozenset(
    {"no", "n", "false", "f", "0", "0.0", "unchecked", "not selected", "unticked", "off"}
    | {"nein", "falsch", "non", "faux", "falso", "não", "nee", "否"}
)


def truth(text: str) -> bool | None:
    """Return what a text says, or None if it is neither yes nor no."""
    spelt = word(text, merge_case=True)
    return True if spelt in YES else False if spelt in NO else None
