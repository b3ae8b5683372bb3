"""What a short scorecard costs on rows that it has not seen."""

from dataclasses import dataclass

from ..core.evaluation.scores import TITLES
from .verdict import figure


@dataclass(frozen=True)
class Brevity:
    """The dictionaries go by the most lines, with None for the most accurate card."""

    score: str  #: a key of `TITLES`
    scores: dict[int | None, float]
    guessing: float
    beats_guessing: dict[int | None, bool | None]  #: None if the rows are too few to tell
    is_behind: dict[int | None, bool]  #: whether the most accurate card leads beyond chance
    doubts: tuple[str, ...]

    @property
    def title(self) -> str:
        return TITLES[self.score]

    def verdict(self, lines: int | None) -> str:
        ours = figure(self.score, self.scores[lines])
        sentence = f"On unseen rows its {self.title} is {ours}"
        if self.beats_guessing[lines] is None:
            return f"{sentence}, but the rows are too few to tell that from chance."
        if not self.beats_guessing[lines]:
            return f"{sentence}, which does not clearly beat guessing."
        return f"{sentence}, where guessing gets {figure(self.score, self.guessing)}."

    def price(self, lines: int | None) -> str:
        if lines is None:
            return "Fewer lines are easier to read. The plot shows what they cost."
        best = f"With all lines the {self.title} is {figure(self.score, self.scores[None])}"
        if self.is_behind[lines]:
            return f"{best}, against {figure(self.score, self.scores[lines])} with {lines}."
        return f"{best}, so keeping to {lines} costs nothing that these rows can show."
