"""The settings of a search, in a few words."""

from collections.abc import Mapping
from typing import Any

from ..core.exact.search.settings import Settings
from ..core.options.settings import phrases
from ..core.predictive.search import PredictionSettings


def describe_section(section: Mapping[str, Any]) -> str:
    """Describe a reducer's arguments, or those that some sections of a recipe hold."""
    if "never" in section:
        return ", ".join(["Prediction", *phrases(PredictionSettings, section)])
    parts = list(phrases(Settings, section))
    if measure := section.get("measure"):
        own = ", ".join(phrases(type(measure), vars(measure), defaults=True))
        parts.insert(0, f"{measure._title} ({own})" if own else measure._title)
    return ", ".join(parts)
