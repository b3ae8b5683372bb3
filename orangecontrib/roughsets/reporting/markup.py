"""A report as HTML. Users' text is escaped wherever it goes."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from .chart import svg
from .sections import ReportSection

MOST_ROWS = 200
_STYLE = """body { font: 15px/1.45 sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse } th, td { padding: 2px 12px 2px 0 }
th { border-bottom: 1px solid #999 } td { vertical-align: top } h2 { font-size: 1.1em }"""


def as_page(title: str, report: Iterable[ReportSection]) -> str:
    """Return a page that needs no other file."""
    title = escape(title)
    return (
        f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title>\n'
        f"<style>{_STYLE}</style>\n<h1>{title}</h1>\n{as_html(report)}\n</html>\n"
    )


def as_html(report: Iterable[ReportSection]) -> str:
    return "\n".join(part for section in report if section for part in _parts(section))


def _parts(section: ReportSection) -> Iterator[str]:
    if section.title:
        yield f"<h2>{escape(section.title)}</h2>"
    frame = {"answer": "<p><b>{}</b></p>", "caution": "<p>⚠ {}</p>"}.get(section.role, "<p>{}</p>")
    for line in section.lines:
        yield frame.format(escape(line))
    if section.chart:
        yield f"<div>{svg(section.chart)}</div>"
    if len(section.rows):
        yield "<table>"
        yield _row("th", section.header)
        for row in section.rows[:MOST_ROWS]:
            yield _row("td", row)
        yield "</table>"
    if len(section.rows) > MOST_ROWS:
        yield f"<p>The first {MOST_ROWS} of {len(section.rows):,} rows.</p>"


def _row(tag: str, cells: Iterable[Any]) -> str:
    # The style is inline because Orange's report window has a style sheet of its own.
    tagged = (f'<{tag} style="text-align: left">{escape(str(cell))}</{tag}>' for cell in cells)
    return f"<tr>{''.join(tagged)}</tr>"
