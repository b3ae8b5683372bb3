"""Whether a reduct holds, in one sentence."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..evaluation.scores import FEW_IN_CLASS, LOSSES, TITLES, Judge, Outcome, Scores
from .wording import counted, percent

#: A reduct holds if it loses no more than the first, and its interval ends within the second.
NEGLIGIBLE, MARGIN = 0.02, 0.05
#: A lead counts from this many standard errors. It is above the usual 2 because folds share rows.
SURE, LIKELY = 2.5, 2.0
#: Fewer units say little about whether guessing is beaten.
FEW = 30
CLASSES_NAMED = 8


class Verdict(NamedTuple):
    holds: bool | None
    sentence: str
    difference: float
    interval: tuple[float, float]


def figure(score: str, value: float) -> str:
    """Format a value of a score."""
    if score in LOSSES:
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.3g}"
    return percent(value) if score.endswith("accuracy") else f"{round(value, 2) + 0:.2f}"


def gap(score: str, value: float) -> str:
    """Format a difference between two values of a score."""
    if score in LOSSES:
        return "+" * (value >= 0) + figure(score, value)
    return f"{value:+.1%}" if score.endswith("accuracy") else f"{value:+.3f}"


def verdict(judge: Judge, score: str, reduct: Outcome, full: Outcome, is_whole: bool) -> Verdict:
    """`is_whole` says that every fold kept all attributes, so that nothing can be lost."""
    difference, reach = (0.0, 0.0) if is_whole else judge.difference(reduct, full, score)
    low, high = difference - reach, difference + reach
    ours, theirs, blind = map(judge.scores, (reduct, full, judge.guessing))
    its, with_all, guessed = (figure(score, getattr(s, score)) for s in (ours, theirs, blind))
    figures = f"its {TITLES[score]} is {its}"
    too_few = f"{_units(judge)} too few to tell"
    loss, scale = difference if score in LOSSES else -difference, judge.scale(score)
    loses, lead = loss > max(NEGLIGIBLE * scale, reach), judge.lead(reduct, score)
    is_open = lead > LIKELY or judge.witnesses < FEW
    holds: bool | None

    if lead <= SURE and not (is_open and loses):
        start = f"On unseen rows the reduct {('predicts', 'decides')[score == 'cost']} no better"
        figures += (
            f", against {guessed} by {guess(score, blind)} and {with_all} with all attributes"
        )
        if is_open:
            holds, start = None, f"{start} than guessing could by luck, but {too_few}"
        else:
            holds, start = False, f"{start} than guessing"
    else:
        figures += (
            f", against {with_all} with all attributes"
            + f" (a difference of {gap(score, low)} to {gap(score, high)})" * (not is_whole)
            + "".join(_caveats(judge, ours, blind))
        )
        if loss <= NEGLIGIBLE * scale and loss + reach <= MARGIN * scale:
            holds, start = True, "The reduct holds on unseen rows"
        elif loses:
            holds, start = False, "The reduct loses something on unseen rows"
        else:
            holds, start = None, f"The reduct beats guessing and may lose something, but {too_few}"
    weighted = " (a weighted row is held out whole, not copy by copy)" * bool(np.ptp(judge.weights))
    return Verdict(holds, f"{start}: {figures}{weighted}.", difference, (low, high))


def guess(score: str, scores: Scores) -> str:
    """Say what guessing is."""
    if score == "cost":
        return "treating all rows alike"
    return "always saying the mean" if scores.recall is None else "guessing"


def score_lines(ours: Scores, theirs: Scores, blind: Scores, learner: str) -> Iterator[str]:
    """Yield every score that applies, and the recall of the classes that are recognized least."""
    shown = [
        f"{title} {' / '.join(figure(key, getattr(s, key)) for s in (ours, theirs, blind))}"
        for key, title in TITLES.items()
        if getattr(ours, key) is not None
    ]
    yield f"By {learner}, with a reduct / all attributes / {guess('', blind)}: {', '.join(shown)}."
    if ours.recall and theirs.recall:
        names = sorted(ours.recall, key=ours.recall.__getitem__)[:CLASSES_NAMED]
        shown = [f"'{n}' {percent(ours.recall[n])} / {percent(theirs.recall[n])}" for n in names]
        more = ", and more of the other classes" * (len(names) < len(ours.recall))
        yield f"Recognized (recall), with a reduct / all attributes: {', '.join(shown)}{more}."


def _units(judge: Judge) -> str:
    noun = "distinct row" if judge.n_units < len(judge.rows) else "row"
    noun = noun if judge.system.groups is None else "group"
    if judge.witnesses < FEW <= judge.n_units:
        return f"the {noun}s outside the largest class are"
    return counted(judge.n_units, noun) + (" is" if judge.n_units == 1 else " are")


def _caveats(judge: Judge, ours: Scores, blind: Scores) -> Iterator[str]:
    """Yield what a good score could hide."""
    if ours.recall is None or ours.cost is not None:
        return
    sizes = dict(zip(judge.system.classes, np.bincount(judge.system.labels), strict=True))
    recalls = [(share, name) for name, share in ours.recall.items() if sizes[name] >= FEW_IN_CLASS]
    if (worst := min(recalls, default=(1, "")))[0] < 0.5:
        yield f"; it recognizes {'only ' * (worst[0] > 0)}{percent(worst[0])} of '{worst[1]}'"
    assert ours.accuracy is not None and blind.accuracy is not None
    if ours.accuracy < blind.accuracy + NEGLIGIBLE:
        yield (
            f"; it is right for {percent(ours.accuracy)} of the rows, and always guessing the "
            f"largest class for {percent(blind.accuracy)}"
        )
