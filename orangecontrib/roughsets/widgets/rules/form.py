"""The controls of Rough Rules."""

from typing import Any

from ...core.models.rulesets.general import Strictness
from ...reporting.labels import Title, described
from ..shared.forms.form import Form

LIMITS = described(Strictness)
MODES = {
    "general": Title(
        "Few and general",
        "Rules that allow exceptions. Read them from the top: the first that fits a row decides. "
        "Held-out rows choose how long the list is.",
    ),
    "exact": Title(
        "Exact",
        "Rules without an exception in the table, so every odd row gets one of its own.",
    ),
}


class RulesForm(Form):
    def __init__(self, values: dict[str, Any]) -> None:
        defaults = {
            "mode": "general",
            "possible": False,
            "ordered": True,
            "reduced": True,
            "cut": True,
        }
        super().__init__(values, defaults)
        self.choice("mode", "", {key: mode.title for key, mode in MODES.items()})
        self._note = self.note()
        self.declare(LIMITS)
        self.tick(
            "possible",
            "Allow rules with exceptions",
            "Also cover the rows that another row contradicts (the upper approximations).",
        )
        self.tick(
            "reduced",
            "Only the reducer's columns",
            "Use the columns that the reducer upstream keeps. It runs again in each fit, so Test "
            "and Score stays honest.",
        )
        self.tick(
            "cut",
            "Only my ranges as thresholds",
            "Follow the cuts or bins that are set in Neighborhood Granulation.",
        )
        self.tick(
            "ordered",
            "A better row never gets a worse class",
            "Follow Decision Table's directions. Rules then say at least, or at most, a class.",
        )

    def adapt(self) -> None:
        is_general = self.values["mode"] == "general"
        self.reveal(possible=not is_general, **dict.fromkeys(LIMITS, is_general))
        self._note.setText(MODES[self.values["mode"]].sentence)

    def settings(self) -> dict[str, Any]:
        """Return the learner's arguments."""
        if self.values["mode"] == "general":
            return {"general": True, **self.arguments(LIMITS)}
        return {"general": False, "possible": self.values["possible"]}
