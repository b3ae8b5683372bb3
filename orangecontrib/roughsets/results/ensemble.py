"""An ensemble in sentences: how well it predicts unseen rows, and what it is made of."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..core.data.far_values import WIDE
from ..core.evaluation.scores import Outcome, scores_for
from ..core.inference.evaluator import Evaluator
from .verdict import beats_guessing, figure, too_few
from .wording import counted, percent

UNTESTED = "There are too few rows to hold some out, so it is not known how well it predicts."


def held_out_sentence(evaluator: Evaluator, outcome: Outcome) -> str:
    ours = evaluator.scores(outcome)
    guessed = evaluator.scores(evaluator.guessing)
    if ours.accuracy is not None and guessed.accuracy is not None:
        figures = (
            f"it is right for {percent(ours.accuracy)}, against {percent(guessed.accuracy)} by "
            "guessing"
        )
        if ours.auc is not None:
            figures += f", and its AUC is {figure('auc', ours.auc)}"
    else:
        assert ours.mean_error is not None and guessed.mean_error is not None
        figures = (
            f"it is off by {figure('mean_error', ours.mean_error)} on average, against "
            f"{figure('mean_error', guessed.mean_error)} by always saying the mean"
        )
        if ours.r2 is not None:
            figures += f", and its R² is {figure('r2', ours.r2)}"
    predicts = beats_guessing(evaluator, scores_for(evaluator.system)[0], outcome)
    if predicts:
        return f"On unseen rows {figures}."
    if predicts is None:
        return f"{too_few(evaluator)} whether it beats guessing. On unseen rows {figures}."
    return f"On unseen rows it predicts no better than guessing: {figures}."


def far_value_notes(name: str, numbers: np.ndarray) -> list[str]:
    """Name the values of a numeric decision that members do not learn as they are."""
    drawn_in = WIDE.drawn_in(numbers)
    is_far = numbers != drawn_in
    return [
        f"'{name}' has the value {far:g}, which is far from all others and may be a typing error. "
        f"The members learn from {near:g} in its place."
        for far, near in dict(zip(numbers[is_far], drawn_in[is_far], strict=True)).items()
    ]


def members_sentence(reducts: Sequence[Sequence[str]], weights: Mapping[str, float]) -> str:
    """`weights` has each kind of member's share of the prediction, or is empty for equal votes."""
    n_different = len(set(map(frozenset, reducts)))
    mean_size = sum(map(len, reducts)) / len(reducts)
    sentence = (
        f"It has {counted(len(reducts), 'member')} with "
        f"{counted(n_different, 'different reduct')}, of {mean_size:.1f} attributes on average."
    )
    kinds = sorted(weights, key=lambda kind: -weights[kind])
    shares = ", ".join(f"{kind} {weights[kind]:.0%}" for kind in kinds)
    return f"{sentence} Shares of the prediction: {shares}." if any(weights.values()) else sentence
