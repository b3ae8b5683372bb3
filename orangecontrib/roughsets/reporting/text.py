"""A report as plain text, for a terminal."""

from collections.abc import Iterable, Iterator

from .sections import ReportSection

MOST_ROWS = 100


def as_text(report: Iterable[ReportSection]) -> str:
    """Charts are left out. So are cautions, which a command prints to its error stream."""
    shown = [section for section in report if section.role not in ("caution", "page")]
    blocks = ("\n".join(_lines(section)) for section in shown)
    return "\n\n".join(filter(None, blocks))


def _lines(section: ReportSection) -> Iterator[str]:
    if section.title and section.lines:
        yield f"{section.title}:"
    yield from section.lines
    if len(section.rows):
        table = [[str(cell) for cell in row] for row in (section.header, *section.rows[:MOST_ROWS])]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for row in table:
            yield "  ".join(map(str.ljust, row, widths)).rstrip()
    if len(section.rows) > MOST_ROWS:
        yield f"and {len(section.rows) - MOST_ROWS:,} more"
