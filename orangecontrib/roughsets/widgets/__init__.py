"""The Rough Sets category of the canvas."""

from importlib.resources import files


def icon_path(name: str) -> str:
    """Return an absolute path: a relative one fails silently in an editable install."""
    return str(files("orangecontrib.roughsets.icons") / f"{name}.svg")


NAME = "Rough Sets"
DESCRIPTION = "Find the columns you need, check that they hold, and build models on them."
ICON = icon_path("category")
BACKGROUND = "#D6E9F5"
PRIORITY = 100

WIDGET_HELP_PATH = ((str(files("orangecontrib.roughsets") / "help" / "index.html"), None),)
