"""Refuses SQL that is too large for a database with its default settings."""

import math
import re
from typing import NamedTuple

from .dialects import Dialect


class Limits(NamedTuple):
    columns: int  #: of a table
    terms: float = math.inf  #: of one sum or other chain of operators, which is as deep as long
    items: float = math.inf  #: the identifiers and constants of an expression
    megabytes: float = math.inf  #: of a statement


#: The terms leave room for the depth of what is around them, and the bytes for the user's query.
LIMITS = {
    "sqlite": Limits(columns=2000, terms=450),
    "duckdb": Limits(columns=2000, terms=900),
    "postgresql": Limits(columns=1600, terms=2000),
    "mysql": Limits(columns=1000, terms=450, megabytes=15),
    "sqlserver": Limits(columns=1024, items=65_535),
}

_QUOTED = r"""N?(?:'[^']*')+|"[^"]*"|`[^`]*`|\[[^\]]*\]"""
_TOKEN = re.compile(rf"{_QUOTED}|\d[\d.]*(?:e[-+]\d+)?|\w+|[(),+]")
#: These count as no identifier.
_KEYWORDS = {"CASE", "WHEN", "THEN", "ELSE", "END", "AND", "OR", "NOT", "IN", "IS", *"(),+"}


def checked(sql: str, dialect: Dialect, n_columns: int = 0) -> str:
    """Return the SQL if the database can take it."""
    tokens = _TOKEN.findall(sql)
    limits = LIMITS[dialect.name]
    sizes = (
        ("columns", n_columns, limits.columns),
        ("terms in one sum or condition", _longest_chain(tokens), limits.terms),
        ("names and values", sum(token not in _KEYWORDS for token in tokens), limits.items),
        ("megabytes", math.ceil(len(sql.encode()) / 2**20), limits.megabytes),
    )
    for what, size, limit in sizes:
        if size > limit:
            raise ValueError(
                f"This model's SQL has {size:,} {what}, and {dialect.title} takes at most "
                f"{limit:,}. Make the model smaller: allow fewer lines or rules, or choose its "
                "columns with Rough Reducer first."
            )
    return sql


def _longest_chain(tokens: list[str]) -> int:
    lengths = [1]  # of the chains that have begun, the innermost last
    longest = 1
    for token in tokens:
        if token in ("(", "CASE"):
            lengths.append(1)
        elif token in (")", "END") and len(lengths) > 1:
            lengths.pop()
        elif token in (",", "WHEN", "THEN", "ELSE"):
            lengths[-1] = 1
        elif token in ("+", "AND", "OR"):
            lengths[-1] += 1
            longest = max(longest, lengths[-1])
    return longest
