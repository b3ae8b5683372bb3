"""Price lists as people type, paste or connect them."""

import csv
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from Orange.data import Table

from ..core.data.folding import folded
from ..core.data.prices import Prices, amount, positions
from ..core.options.checks import listing
from .recode import texts_of

_SHARED = re.compile(r"(?i)shar|group|once|panel|bundle|common|fee")
_PRICE = re.compile(r"(?i)price|cost")
_BULLET = re.compile(r"^[-*•]\s+")
_GAP = re.compile(r"\s*[:=]\s*|\s+[-–—]\s+|\s+")


class PriceLine(NamedTuple):
    """A row of a price list, as it was written."""

    name: str
    price: str = ""
    shared: str = ""  #: the name of a price that it shares
    shared_price: str = ""


def prices_of(lines: Iterable[PriceLine]) -> Prices:
    """A shared price stands beside any of its columns, or in a row of its own."""
    own: dict[str, str] = {}
    fees: dict[str, str] = {}
    members: dict[str, list[str]] = {}
    spelt: dict[str, str] = {}
    for name, price, shared, fee in lines:
        if fee and not shared:
            raise ValueError(f"'{name}' has a shared price without a name. Name it, as 'blood'.")
        if shared:
            shared = spelt.setdefault(folded(shared), shared)
            members.setdefault(shared, []).append(name)
        for known, key, text in ((own, name, price), (fees, shared, fee)):
            if text and known.setdefault(key, text) != text and amount(known[key]) != amount(text):
                raise ValueError(f"'{key}' has two prices, {known[key]} and {text}. Keep one.")
    for name in list(own):
        shared = spelt.get(folded(name), "")
        if shared and shared not in fees:
            fees[shared] = own.pop(name)
    lacking = [shared for shared in members if shared not in fees]
    if lacking:
        raise ValueError(
            f"The shared price {listing(lacking)} has no amount. Give it beside one of its columns."
        )
    return Prices(own, {shared: (fees[shared], names) for shared, names in members.items()})


def lines_of_text(text: str, names: Sequence[str]) -> list[PriceLine]:
    """Read cells from a spreadsheet, CSV, or lines such as `age: $1`. `names` are the columns."""
    texts = [line for line in text.lstrip("\ufeff").splitlines() if line.strip()]
    cuts = list(map(_cuts, texts))
    known = positions((name for ways in cuts for name, _ in ways), names)
    split_at_gaps = [_name_and_price(ways, known) for ways in cuts]
    separator = next((sign for sign in "\t;" if sign in text), ",")
    split_as_csv = list(csv.reader(texts, delimiter=separator, skipinitialspace=True))

    def count_names(rows: list[list[str]]) -> int:
        return len(positions((row[0] for row in rows if row), names))

    below_titles = split_at_gaps[1:] or split_at_gaps
    is_csv = count_names(split_as_csv) > count_names(split_at_gaps) or not all(below_titles)
    return _lines_of_rows(split_as_csv if is_csv or separator == "\t" else split_at_gaps, names)


def _lines_of_rows(rows: list[list[str]], names: Sequence[str]) -> list[PriceLine]:
    rows = [[cell.strip() for cell in row] for row in rows if any(row)]
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows]
    if len(rows) == 2 and len(positions(rows[0], names)) > 1 and not positions(rows[1], names):
        return list(map(PriceLine, *rows))  # the prices stand under the names
    has_titles = len(rows) > 1 and not (positions(rows[0], names) or _amounts(rows[0]))
    titles = rows.pop(0) if has_titles else [""] * width
    return _lines(titles, list(zip(*rows, strict=True)), names)


def _cuts(line: str) -> list[list[str]]:
    """Return the ways to read a line as a name and a price, the longest name first."""
    line = _BULLET.sub("", line.strip())
    return [[line[: gap.start()], line[gap.end() :]] for gap in _GAP.finditer(line)][::-1]


def _name_and_price(cuts: list[list[str]], known: Collection[str]) -> list[str]:
    """Cut before an amount, or else after a column's name, so that the rest can be faulted."""
    priced = [cut for cut in cuts[:2] if np.isfinite(amount(cut[1]))]
    priced = [cut for cut in priced if not cut[0].endswith(tuple(",;$€£"))]
    priced.sort(key=lambda cut: cut[0] not in known)  # `scan USD 40` may be cut in two places
    named = [cut for cut in cuts if cut[0] in known]
    return next(iter(priced + named), [])


def lines_of_table(table: Table, names: Sequence[str]) -> list[PriceLine]:
    """Read a table with a row for each column, or with one row under the columns' names."""
    variables = (*table.domain.metas, *table.domain.variables)
    titles = [variable.name for variable in variables]
    columns = [texts_of(variable, table.get_column(variable)).cells() for variable in variables]
    if len(table) == 1 and positions(titles, names):
        return [PriceLine(title, cells[0]) for title, cells in zip(titles, columns, strict=True)]
    return _lines(titles, columns, names)


def _amounts(cells: Iterable[str]) -> int:
    return sum(bool(np.isfinite(amount(cell))) for cell in cells)


def _lines(
    titles: Sequence[str], columns: Sequence[Sequence[str]], names: Sequence[str]
) -> list[PriceLine]:
    """Tell what each column of a list holds: by its cells, its title and its place."""
    matches = [len(positions(cells, names)) for cells in columns]
    if not any(matches):
        raise ValueError(
            f"The price list names no column of the table, such as {listing(names, 2)}. "
            "Give a row for each column: its name, then its price."
        )
    named = int(np.argmax(matches))
    others = [i for i, cells in enumerate(columns) if i != named and any(cells)]
    numeric = [i for i in others if 2 * _amounts(columns[i]) >= sum(map(bool, columns[i]))]
    if not numeric:
        raise ValueError(
            "The price list has no prices. Give a number beside each column's name, with no unit "
            "other than a currency."
        )
    marked = [i for i in others if _SHARED.search(titles[i])]
    price = min(numeric, key=lambda i: (i in marked, not _PRICE.search(titles[i])))
    if not any(titles):
        marked = others
    marked = [i for i in marked if i != price]
    # Of two columns about sharing, the one that names the shared price may hold numbers too.
    marked.sort(key=lambda i: (i in numeric, bool(_PRICE.search(titles[i]))))
    is_named = len(marked) == 1 and marked[0] not in numeric
    if is_named and not positions(columns[marked[0]], columns[named]):
        marked = []  # a mere label, as no row gives it a price
    cells = (columns[i] for i in (named, price, *marked[:2]))
    return [PriceLine(*row) for row in zip(*cells, strict=True) if row[0]]
