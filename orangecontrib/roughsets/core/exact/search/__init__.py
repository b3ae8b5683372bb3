"""Which set of attributes next? One search a file. Importing a search here puts it to use."""

# ruff: noqa: F401
from .cost import CostSearch
from .quality import QualitySearch
