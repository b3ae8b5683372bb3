"""The controls of Rough Rules."""

from typing import Any

from ....core.models.rulesets.general import Strictness
from ....core.options.settings import declared
from .form import Form

LIMITS = declared(Strictness)
MODES = {
    "general": (
        "Few and general",
        "Rules that bear noise, read from the top: the first that a row meets decides. What is "
        "left on auto is chosen on held-out rows.",
    ),
    "exact": (
        "Exact",
        "Rules without an exception in the table, so every odd row gets one of its own.",
    ),
}


class RulesForm(Form):
    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values, {"mode": "general", "possible": False, "ordered": True})
        self.choice("mode", "", {mode: text[0] for mode, text in MODES.items()})
        self._note = self.note()
        self.declare(LIMITS)
        self.tick(
            "possible", "Allow rules with exceptions",
            "Also cover the rows that another row contradicts (the upper approximations).",
        )  # fmt: skip
        self.tick(
            "ordered", "A better row never gets a worse class",
            "Follow Decision Table's directions. Rules then say at least, or at most, a class.",
        )  # fmt: skip

    def adapt(self) -> None:
        is_general = self.values["mode"] == "general"
        self.reveal(possible=not is_general, **dict.fromkeys(LIMITS, is_general))
        self._note.setText(MODES[self.values["mode"]][1])

    def settings(self) -> dict[str, Any]:
        """Return the learner's arguments."""
        if self.values["mode"] == "general":
            return {"general": True, **self.arguments(LIMITS)}
        return {"possible": self.values["possible"]}
