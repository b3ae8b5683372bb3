"""Whether a reduct holds, in one sentence."""

import numpy as np

from ..validation.scores import Judge, Outcome, mean_and_error
from .wording import percent

#: A loss of accuracy, or of that share of the trivial cost, that is too small to matter.
NEGLIGIBLE = 0.02
#: Fewer rows say little about whether guessing is beaten.
FEW_ROWS = 30


def verdict(judge: Judge, reduct: Outcome, full: Outcome) -> str:
    """Say in one sentence whether the reduct holds."""
    verdict = _compare(judge, reduct, full)
    if np.ptp(judge.natural):
        verdict = verdict[:-1] + " (a weighted row is held out whole, not copy by copy)."
    return verdict


def _compare(judge: Judge, reduct: Outcome, full: Outcome) -> str:
    beats_guessing = judge.beats_guessing(reduct)
    if not beats_guessing and len(judge.natural) < FEW_ROWS:
        return (
            f"On unseen rows the reduct predicts no better than guessing could by luck, but "
            f"{len(judge.natural)} rows are too few to tell."
        )
    ours, theirs, blind = map(judge.scores, (reduct, full, judge.guessing))
    if judge.priced:
        if not beats_guessing:
            return (
                "On unseen rows the reduct decides no better than guessing: it costs "
                f"{ours.cost:.3g} a row, and treating all rows alike costs {blind.cost:.3g}."
            )
        drop, error = mean_and_error(reduct.cost - full.cost, judge.natural)
        negligible = NEGLIGIBLE * (blind.cost or 0)
        figures = f"it costs {ours.cost:.3g} a row, against {theirs.cost:.3g} with all attributes"
    else:
        if not beats_guessing:
            return (
                "On unseen rows the reduct predicts no better than guessing: its balanced "
                f"accuracy of {percent(ours.balanced_accuracy)} is within the reach of chance "
                f"({percent(blind.balanced_accuracy)})."
            )
        drop, error, weights = max(
            (*mean_and_error(full.right - reduct.right, weights), i)
            for i, weights in enumerate((judge.natural, judge.balanced))
        )
        name = ("accuracy", "balanced_accuracy")[weights and drop > NEGLIGIBLE]
        negligible = NEGLIGIBLE
        figures = (
            f"its {name.replace('_', ' ')} is {percent(getattr(ours, name))}, "
            f"against {percent(getattr(theirs, name))} with all attributes"
        )
        if ours.accuracy < blind.accuracy:
            guessed = percent(blind.accuracy)
            figures += f", though always guessing the largest class is right for {guessed}"
    if drop <= max(negligible, min(error, 2 * negligible)):
        return f"The reduct holds on unseen rows: {figures}."
    if drop <= 2 * error:
        return f"The reduct may lose something, but the rows are too few to be sure: {figures}."
    return f"The reduct loses something on unseen rows: {figures}."
