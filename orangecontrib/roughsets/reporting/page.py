"""An account as a page that can be handed on. Users' text is escaped wherever it goes."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

import numpy as np
from Orange.data import Table

from ..core.options.checks import listing
from ..core.results.wording import counted
from .account import Account, axes

#: By the rows that a curve was measured on. From Okabe and Ito's palette.
COLORS = {"training": "#0072B2", "level": "#999999", "unseen": "#D55E00"}
MOST_ROWS = 200
_STYLE = """body { font: 15px/1.45 sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse } th, td { padding: 2px 12px 2px 0; text-align: left }
th { border-bottom: 1px solid #999 } td { vertical-align: top } h2 { font-size: 1.1em }"""


def page(account: Account, data: Table, settings: Sequence[tuple[str, str]]) -> str:
    title = escape(f"Which columns are needed for {data.domain.class_var.name}?")
    return (
        f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title>\n'
        f"<style>{_STYLE}</style>\n<h1>{title}</h1>\n{body(account, data, settings)}\n</html>\n"
    )


def about(data: Table) -> str:
    size = f"{counted(len(data), 'row')} and {counted(len(data.domain.attributes), 'column')}"
    decisions = (f"The decision is '{variable.name}'. " for variable in data.domain.class_vars)
    return f"{''.join(decisions)}The table has {size}."


def body(account: Account, data: Table, settings: Sequence[tuple[str, str]]) -> str:
    unchecked = "The choice has not been checked on unseen rows." * (not account.evidence)
    rows = list(zip(*account.columns.values(), strict=True))
    shown = max(MOST_ROWS, len(account.names))
    unlisted = [*account.dropped, *(row[0] for row in rows[shown:])]
    parts = [
        f"<p><b>{escape(account.headline)}</b></p>",
        *_lines([about(data)]),
        *_plot(account),
        "<h2>Evidence</h2>",
        *_lines([account.checked, *account.evidence, *account.basis.splitlines()]),
        "<h2>Limits</h2>",
        *_lines([*account.doubts, unchecked]),
        *_lines(
            ["A column that predicts need not be a cause, and new rows may differ from these."]
        ),
        "<h2>Columns</h2><table>",
        _row("th", account.columns),
        *(_row("td", row) for row in rows[:shown]),
        "</table>",
        *_lines([f"Not kept: {listing(unlisted, MOST_ROWS)}."] if unlisted else []),
        "<h2>Settings</h2>",
        *_lines(f"{name}: {value}" for name, value in settings if value),
    ]
    return "\n".join(parts)


def _lines(texts: Iterable[str]) -> Iterator[str]:
    return (f"<p>{escape(text)}</p>" for text in texts if text)


def _row(tag: str, cells: Iterable[str]) -> str:
    style = 'style="text-align: left"'
    return f"<tr>{''.join(f'<{tag} {style}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


def _plot(account: Account) -> Iterator[str]:
    if not account.curves:
        return
    ticks, (low, high) = axes(account)
    top = 18 * len(account.curves) + 12
    bottom = top + 180

    def x(size: float) -> float:
        return round(float(60 + 500 * np.log(size) / np.log(ticks[-1])), 1)

    def y(value: float) -> float:
        return round(float(np.interp(value, (low, high), (bottom, top))), 1)

    def points(sizes: Iterable[int], values: Iterable[float]) -> str:
        return " ".join(f"{x(n)},{y(value)}" for n, value in zip(sizes, values, strict=True))

    yield f'<svg width="590" height="{bottom + 45}" font-size="12" font-family="sans-serif">'
    for value in np.linspace(low, high, 3):
        yield f'<path d="M60 {y(value)}H560" stroke="#DDD"/>'
        yield f'<text x="52" y="{y(value) + 4}" text-anchor="end">{value:z.0%}</text>'
    for size in ticks:
        yield f'<text x="{x(size)}" y="{bottom + 18}" text-anchor="middle">{size:,}</text>'
    yield f'<text x="310" y="{bottom + 38}" text-anchor="middle">Number of columns</text>'
    for i, curve in enumerate(account.curves):
        color, sizes = COLORS[curve.rows], list(curve.sizes)
        if curve.errors:
            upper, lower = (
                np.add(curve.values, curve.errors),
                np.subtract(curve.values, curve.errors),
            )
            outline = points(sizes + sizes[::-1], [*upper, *lower[::-1]])
            yield f'<polygon points="{outline}" fill="{color}" opacity="0.2"/>'
        line = f'fill="none" stroke="{color}" stroke-width="2"'
        yield f'<polyline points="{points(sizes, curve.values)}" {line}/>'
        yield f'<text x="60" y="{18 * i + 14}" fill="{color}">{escape(curve.name)}</text>'
    yield f'<path d="M{x(len(account.names))} {top}V{bottom}" stroke="black"/></svg>'
