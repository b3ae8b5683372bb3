"""The choice of the score that a check rests on."""

from collections.abc import Sequence
from typing import Any

from ....core.evaluation.scores import TITLES
from .form import Form

_AUTOMATIC = {"": "automatic"}


class ScoreForm(Form):
    def __init__(self, values: dict[str, Any], label: str) -> None:
        super().__init__(values, {"score": ""})
        self._scores: Sequence[str] = ()
        self.choice("score", label, _AUTOMATIC)

    def offer_scores(self, scores: Sequence[str]) -> None:
        self._scores = scores
        self.offer("score", _AUTOMATIC | {key: TITLES[key] for key in scores})
        self.display()

    @property
    def score(self) -> str | None:
        """The saved score if it applies to this table. None leaves the choice to the check."""
        saved: str = self.values["score"]
        return saved if saved in self._scores else None
