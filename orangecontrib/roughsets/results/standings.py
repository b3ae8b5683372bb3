"""How several learners did on the same held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.evaluation.scores import LOSSES, TITLES, Outcome, Scores, scores_for
from ..core.inference.evaluator import Evaluator
from ..core.options.checks import listing
from .verdict import beats_guessing, figure, gap, guess, too_few


@dataclass(frozen=True)
class Standing:
    name: str
    scores: Scores
    margin: float  #: half the width of the 95% interval of the main score
    predicts: bool | None  #: whether it beats guessing; None if the rows are too few to tell
    is_behind: bool  #: whether the best learner beats it beyond chance
    remark: str


@dataclass(frozen=True)
class Standings:
    sentence: str
    shown: tuple[str, ...]  #: the scores that apply, the main one first
    learners: tuple[Standing, ...]  #: the best first
    guessing: Scores


def standings(evaluator: Evaluator, outcomes: Sequence[tuple[str, Outcome]]) -> Standings:
    """Rank named predictions by the score that suits the table."""
    shown = scores_for(evaluator.system)
    score = shown[0]
    sign = 1 if score in LOSSES else -1
    ranked = sorted(outcomes, key=lambda named: sign * evaluator.read(named[1])[score].value)
    learners = []
    for place, (name, outcome) in enumerate(ranked):
        difference, reach = evaluator.difference(outcome, ranked[0][1], score)
        predicts = beats_guessing(evaluator, score, outcome)
        is_behind = abs(difference) > reach
        remark = _remark(predicts, gap(score, difference) if is_behind else "", place, len(ranked))
        margin = evaluator.margin(outcome, score)
        learners.append(
            Standing(name, evaluator.scores(outcome), margin, predicts, is_behind, remark)
        )
    guessing = evaluator.scores(evaluator.guessing)
    return Standings(
        _sentence(evaluator, score, learners, guessing), shown, tuple(learners), guessing
    )


def _remark(predicts: bool | None, behind_by: str, place: int, count: int) -> str:
    if predicts is None:
        return "too few rows to tell"
    if not predicts:
        return "no better than guessing"
    if count == 1:
        return "beats guessing"
    if place == 0:
        return "best"
    return f"behind the best by {behind_by}" if behind_by else "as good, within chance"


def _sentence(
    evaluator: Evaluator, score: str, learners: Sequence[Standing], guessing: Scores
) -> str:
    best = next((one for one in learners if one.predicts), learners[0])
    figures = (
        f"{TITLES[score]} is {figure(score, getattr(best.scores, score))}, against "
        f"{figure(score, getattr(guessing, score))} by {guess(score, guessing)}"
    )
    if not best.predicts:
        if any(one.predicts is None for one in learners):
            start = f"{too_few(evaluator)} whether anything beats guessing by more than luck"
        else:
            start = "On unseen rows, nothing here predicts better than guessing"
        return f"{start}. The best {figures}."
    if len(learners) == 1:
        return f"On unseen rows, '{best.name}' predicts: its {figures}."
    sentence = f"On unseen rows, '{best.name}' predicts best: its {figures}."
    close = [one.name for one in learners if one.predicts and not one.is_behind and one is not best]
    if not close:
        return sentence
    return f"{sentence} Its lead over {listing(close, 3)} could be chance."
