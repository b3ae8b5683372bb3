"""The settings of a search, in a few words."""

from collections.abc import Mapping
from typing import Any

from ..core.exact.search.settings import Settings
from ..core.predictive.settings import PredictionSettings
from .labels import phrases, title_of


def describe_section(section: Mapping[str, Any]) -> str:
    """Describe a reducer's arguments, or those that some sections of a recipe hold."""
    if "never" in section:
        return ", ".join(["Prediction", *phrases(PredictionSettings, section)])
    parts = list(phrases(Settings, section))
    measure = section.get("measure")
    if measure:
        own = ", ".join(phrases(type(measure), vars(measure), defaults=True))
        parts.insert(0, f"{title_of(measure)} ({own})" if own else title_of(measure))
    return ", ".join(parts)
