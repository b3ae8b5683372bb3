"""Turns the users' pages in docs/ into the offline pages that F1 opens."""

import re
from pathlib import Path

from markdown import markdown

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "orangecontrib" / "roughsets" / "help"
_GUIDE_NAMES = (
    *("questions", "five-minutes", "files", "dates-and-text", "new-rows"),
    *("measures", "models", "validation", "sql", "command-line"),
)
GUIDES = [ROOT / "docs" / f"{name}.md" for name in _GUIDE_NAMES]
WIDGETS = sorted((ROOT / "docs" / "widgets").glob("*.md"))

_PAGE = """<!DOCTYPE html>
<!-- Written by `make docs`. Edit the pages in docs/. -->
<html lang="en">
<head>
<meta charset="utf-8"/>
<title>{title}</title>
<link rel="stylesheet" href="style.css"/>
</head>
<body>
<nav><a href="index.html">Rough Sets</a></nav>
{body}
</body>
</html>
"""


def _title(source: Path) -> str:
    return source.read_text("utf-8").partition("\n")[0].removeprefix("# ")


def _body(source: Path) -> str:
    html = markdown(source.read_text("utf-8"), extensions=["tables", "toc"])
    html = re.sub(r'src="[^"]*/help/', 'src="', html)
    return re.sub(r'<a href="(?:[^":]*/)?([\w-]+)\.md([^"]*)">(.*?)</a>', _link, html, flags=re.S)


def _link(found: re.Match[str]) -> str:
    """A link to a page that the help lacks, such as the benchmarks, becomes plain text."""
    page, place, text = found.groups()
    is_in_help = any(source.stem == page for source in (*GUIDES, *WIDGETS))
    return f'<a href="{page}.html{place}">{text}</a>' if is_in_help else text


def _section(name: str, sources: list[Path]) -> str:
    """Orange finds a widget's page by its name in the section "widgets"."""
    links = "".join(f'<li><a href="{page.stem}.html">{_title(page)}</a></li>\n' for page in sources)
    return f'<section id="{name.lower()}">\n<h2>{name}</h2>\n<ul>\n{links}</ul>\n</section>'


def pages() -> dict[str, str]:
    """Return the HTML of each page by its file name."""
    index = ["<h1>Rough Sets</h1>", _section("Guides", GUIDES), _section("Widgets", WIDGETS)]
    return {"index.html": _PAGE.format(title="Rough Sets", body="\n".join(index))} | {
        f"{source.stem}.html": _PAGE.format(title=_title(source), body=_body(source))
        for source in (*GUIDES, *WIDGETS)
    }


if __name__ == "__main__":
    for name, html in pages().items():
        (FOLDER / name).write_text(html, "utf-8")
