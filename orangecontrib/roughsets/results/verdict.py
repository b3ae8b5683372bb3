"""Whether a reduct holds, in words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..core.evaluation.scores import FEW_IN_CLASS, LOSSES, TITLES, Outcome, Scores
from ..core.inference.chance import critical_z
from ..core.inference.evaluator import Evaluator
from ..stored import stored
from .wording import counted, percent

#: A reduct holds if it loses no more than the first, and its interval ends within the second.
NEGLIGIBLE = 0.02
MARGIN = 0.05
SURE = critical_z()
#: From this z score, or from this gain over guessing, "no better than guessing" would say too much.
LIKELY = 2.0
VISIBLE_GAIN = 0.15
#: Fewer units say little about whether guessing is beaten.
FEW = 30
#: With fewer groups, the verdict says that it rests on them alone.
FEW_GROUPS = 10
CLASSES_NAMED = 8


class Verdict(NamedTuple):
    holds: bool | None
    sentence: str
    difference: float
    interval: tuple[float, float]
    predicts: bool | None


@stored("check")
@dataclass(frozen=True)
class Check:
    """Cross-validation with the reduction rerun inside each fold.

    verdict: in words. `holds` is True or False, or None if the rows are too few to tell.
    reduct, all_attributes: the learner's scores with each fold's reduct, and without reduction.
    guessing: the scores of always naming the largest class or the mean, and the cost of the best
        policy that treats all rows alike.
    score: the field of those scores that the verdict rests on.
    difference, interval: that score with the reduct less with all attributes, and its 95% interval.
    curve: scores by the number of leading attributes of each fold's reduct. Under Prediction,
        which has a curve of its own, only the whole reducts.
    stability: in how many of the `folds` each attribute was chosen, the most frequent first.
    held_out: which rows were held out, in words.
    warnings: sentences on how the scores could still flatter.
    predicts: whether the reduct beats guessing beyond chance; None if the rows are too few to tell.
    decisions: with several decisions, the check of each. The scores are then those of the one that
        the reduct serves worst.
    """

    verdict: str
    reduct: Scores
    all_attributes: Scores
    guessing: Scores
    curve: dict[int, Scores] = field(repr=False)
    stability: dict[str, int] = field(repr=False)
    folds: int
    holds: bool | None = None
    score: str = "accuracy"
    difference: float | None = None
    interval: tuple[float, float] | None = None
    held_out: str = ""
    warnings: tuple[str, ...] = ()
    predicts: bool | None = None
    decisions: dict[str, "Check"] = field(default_factory=dict, repr=False)


def figure(score: str, value: float) -> str:
    """Format a value of a score."""
    if score in LOSSES:
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.3g}"
    return percent(value) if score.endswith("accuracy") else f"{round(value, 2) + 0:.2f}"


def title(score: str) -> str:
    """Return a score's name as a heading."""
    return TITLES[score][0].upper() + TITLES[score][1:]


def gap(score: str, size: float) -> str:
    """Format the size of a difference between two values of a score."""
    if score in LOSSES:
        return figure(score, abs(size))
    return f"{100 * abs(size):.1f} points" if score.endswith("accuracy") else f"{abs(size):.3f}"


def _loss_interval(score: str, loss: float, reach: float) -> str:
    """Say what the interval of a reduct's loss allows."""
    least, most = (gap(score, max(end, 0)) for end in (loss - reach, loss + reach))
    if most == gap(score, 0):
        return "with 95% confidence it is no worse"
    if least == gap(score, 0):
        return f"with 95% confidence it is at most {most} worse"
    return f"with 95% confidence it is {least.removesuffix(' points')} to {most} worse"


def beats_guessing(evaluator: Evaluator, score: str, outcome: Outcome) -> bool | None:
    """Tell whether predictions beat guessing beyond chance. None means too few rows to tell."""
    z = evaluator.z_score(outcome)
    gain = evaluator.read(outcome)[score].value - evaluator.read(evaluator.guessing)[score].value
    gain = -gain if score in LOSSES else gain
    if z > SURE:
        return gain > 0
    looks_good = gain > VISIBLE_GAIN * evaluator.scale(score) or (z > LIKELY and gain > 0)
    return None if looks_good or evaluator.n_informative < FEW else False


def verdict(
    evaluator: Evaluator, score: str, reduct: Outcome, full: Outcome, is_whole: bool
) -> Verdict:
    """`is_whole` says that every fold kept all columns, so that nothing can be lost."""
    difference, reach = (0.0, 0.0) if is_whole else evaluator.difference(reduct, full, score)
    low = difference - reach
    high = difference + reach
    ours, theirs, blind = map(evaluator.scores, (reduct, full, evaluator.guessing))
    its, with_all, guessed = (figure(score, getattr(s, score)) for s in (ours, theirs, blind))
    loss = difference if score in LOSSES else -difference
    scale = evaluator.scale(score)
    loses = loss > max(NEGLIGIBLE * scale, reach)
    predicts = beats_guessing(evaluator, score, reduct)

    holds: bool | None
    if predicts is False:
        verb = "decides" if score == "cost" else "predicts"
        holds = False
        start = f"On unseen rows the reduct {verb} no better than guessing"
    elif loses:
        holds = False
        start = "The reduct loses something on unseen rows"
    elif predicts is None:
        holds = None
        start = f"{too_few(evaluator)} whether the reduct beats guessing by more than luck"
    elif loss <= NEGLIGIBLE * scale and loss + reach <= MARGIN * scale:
        holds = True
        start = "The reduct holds on unseen rows"
    else:
        holds = None
        start = f"The reduct beats guessing. {too_few(evaluator)} whether it loses something"

    figures = f"its {TITLES[score]} is {its}, against "
    if not predicts:
        figures += f"{guessed} by {guess(score, blind)} and "
    figures += f"{with_all} with all columns"
    if not is_whole and (predicts or loses):
        figures += f" ({_loss_interval(score, loss, reach)})"
    if np.ptp(evaluator.weights):
        figures += "; each row is held out with its whole weight"
    sentences = [f"{start}: {figures}.", *(_caveats(evaluator, ours, blind) if predicts else ())]
    return Verdict(holds, " ".join(sentences), difference, (low, high), predicts)


def joined(checks: Mapping[str, Check]) -> Check:
    """Return the check of the decision that a reduct serves worst, with a verdict on all."""
    worst = max(checks, key=lambda name: _badness(checks[name]))
    if len(checks) == 1:
        return checks[worst]
    doubts = dict.fromkeys(doubt for check in checks.values() for doubt in check.warnings)
    sentence = _joint_verdict(checks, worst)
    return replace(checks[worst], verdict=sentence, warnings=tuple(doubts), decisions=dict(checks))


def _badness(check: Check) -> tuple[int, float]:
    """Order checks by their verdict, and then by their loss, on one scale for all scores."""
    assert check.difference is not None
    loss = -check.difference
    if check.score in LOSSES:
        loss = check.difference / (getattr(check.guessing, check.score) or 1)
    return [True, None, False].index(check.holds), loss


def _joint_verdict(verdicts: Mapping[str, Check], worst: str) -> str:
    total = len(verdicts)
    n_holding = sum(one.holds is True for one in verdicts.values())
    if n_holding == total:
        return f"The reduct holds on unseen rows for all {total} decisions."
    n_predicted = sum(one.predicts is True for one in verdicts.values())
    count = f"all {total}" if n_predicted == total else f"{n_predicted or 'none'} of the {total}"
    start = f"On unseen rows the reduct predicts {count} decisions"
    if 0 < n_holding < n_predicted:
        start += f", {n_holding} of them as well as all columns do"
    elif n_holding < n_predicted:
        start += ", though all columns may do better"
    sentence = verdicts[worst].verdict
    return f"{start}. It serves '{worst}' least: {sentence[0].lower()}{sentence[1:]}"


def guess(score: str, scores: Scores) -> str:
    """Say what guessing is."""
    if score == "cost":
        return "treating all rows alike"
    return "always saying the mean" if scores.recall is None else "guessing"


def score_lines(ours: Scores, theirs: Scores, blind: Scores, learner: str) -> Iterator[str]:
    """Yield every score that applies, and the recall of the classes that are recognized least."""
    shown = [
        f"{name} {' / '.join(figure(key, getattr(s, key)) for s in (ours, theirs, blind))}"
        for key, name in TITLES.items()
        if getattr(ours, key) is not None
    ]
    yield f"By {learner}, with a reduct / all columns / {guess('', blind)}: {', '.join(shown)}."
    if ours.recall and theirs.recall:
        names = sorted(ours.recall, key=ours.recall.__getitem__)[:CLASSES_NAMED]
        shown = [f"'{n}' {percent(ours.recall[n])} / {percent(theirs.recall[n])}" for n in names]
        if len(names) < len(ours.recall):
            shown.append("and more of the other classes")
        yield f"Recognized (recall), with a reduct / all columns: {', '.join(shown)}."


def too_few(evaluator: Evaluator) -> str:
    """Return the start of a sentence, such as "12 rows are too few to tell"."""
    if evaluator.system.groups is not None:
        noun = "group"
    elif evaluator.n_units < len(evaluator.rows):
        noun = "distinct row"
    else:
        noun = "row" if evaluator.system.times is None else "later row"
    if evaluator.n_informative < FEW <= evaluator.n_units:
        return f"The {noun}s outside the largest class are too few to tell"
    verb = "is" if evaluator.n_units == 1 else "are"
    return f"{counted(evaluator.n_units, noun)} {verb} too few to tell"


def held_out_rows(evaluator: Evaluator, groups: str | None, time: str | None) -> str:
    """Say which rows were held out. `groups` and `time` are the names of those columns."""
    n_folds = counted(evaluator.folds.max() + 1, "fold")
    clauses = [f"{len(evaluator.rows):,} rows were held out in {n_folds}"]
    if time:
        clauses.append(f"each later by '{time}' than the rows that were learned from")
    if groups:
        clauses.append(f"as {counted(evaluator.n_units, 'whole group')} of '{groups}'")
    elif evaluator.n_units < len(evaluator.rows):
        clauses.append(f"each with its copies: {evaluator.n_units:,} are distinct")
    return f"{', '.join(clauses)}."


def _caveats(evaluator: Evaluator, ours: Scores, blind: Scores) -> Iterator[str]:
    """Yield what a good score could hide."""
    if evaluator.system.groups is not None and evaluator.n_units < FEW_GROUPS:
        yield f"That is in {counted(evaluator.n_units, 'group')}, and other groups may differ."
    if ours.recall is None or ours.cost is not None:
        return
    sizes = dict(zip(evaluator.system.classes, np.bincount(evaluator.system.labels), strict=True))
    recalls = [(share, name) for name, share in ours.recall.items() if sizes[name] >= FEW_IN_CLASS]
    share, name = min(recalls, default=(1, ""))
    if share < 0.5:
        found = f"only {percent(share)}" if share else "none"
        yield f"By naming the likeliest class, the model finds {found} of the '{name}' rows."
    assert ours.accuracy is not None and blind.accuracy is not None
    if ours.accuracy < blind.accuracy + NEGLIGIBLE:
        yield (
            f"It is right for {percent(ours.accuracy)} of the rows, and always guessing the "
            f"largest class for {percent(blind.accuracy)}."
        )
