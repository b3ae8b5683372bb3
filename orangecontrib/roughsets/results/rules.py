"""What to say of rules on a table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..core.models.rulesets.rule import Rule, is_list
from .wording import counted, percent

#: Rules that vote are doubted if they leave this share of the rows to the nearest ones.
_MANY_UNCOVERED = 0.2
#: Any rules are doubted if the errors on rows that meet none are this share of all rows.
_MANY_ERRORS = 0.15


class RuleOutcomes(NamedTuple):
    """What rules made of each row of a table."""

    covered: np.ndarray  #: whether it meets a rule other than the default
    right: np.ndarray
    weights: np.ndarray  #: 0 without a known class


class RulesSummary(NamedTuple):
    headline: str
    others: str  #: about the rows that meet no rule
    legend: str
    doubts: tuple[str, ...]


def too_few_rows(n_rows: int) -> str:
    return (
        f"{n_rows} rows are too few to test a rule on unseen ones. These are the exact rules of "
        "the table, and they may not hold for other rows."
    )


def summarize_rules(
    rules: Sequence[Rule],
    classes: Sequence[str],
    outcomes: Mapping[str, RuleOutcomes],
    is_general: bool,
) -> RulesSummary:
    """`outcomes` has those of the "training" rows, and those of "test" rows if there are any."""
    default = classes[rules[-1].label] if is_list(rules) else None
    scores = {
        kind: float(np.average(own.right, weights=own.weights))
        for kind, own in outcomes.items()
        if own.weights.any()
    }
    n_rules = sum(not rule.is_default for rule in rules)
    sentences = [_how_often_right(n_rules, default, scores), _strongest_pocket(rules, classes)]
    others = " ".join(_others(kind, own, default) for kind, own in outcomes.items())
    doubts = _doubts(n_rules, default, outcomes, is_general)
    legend = _legend(rules, is_general, is_tested="test" in scores)
    return RulesSummary(" ".join(filter(None, sentences)), others, legend, doubts)


def _how_often_right(n_rules: int, default: str | None, scores: Mapping[str, float]) -> str:
    shares = " and ".join(f"{percent(score)} of the {kind} rows" for kind, score in scores.items())
    if default is not None and not n_rules:
        return f"No rule was found. Always saying '{default}' gets {shares} right."
    if default is not None:
        return f"{counted(n_rules, 'rule')} and a default get {shares} right."
    if n_rules == 1:
        return f"1 rule gets {shares} right."
    return f"{n_rules:,} rules get {shares} right."


def _strongest_pocket(rules: Sequence[Rule], classes: Sequence[str]) -> str:
    pockets = [rule for rule in rules if rule.likelier is not None]
    if not pockets:
        return ""
    pocket = max(pockets, key=lambda rule: rule.confidence)
    sizes = np.sum([rule.covered for rule in rules], axis=0)
    usual = sizes @ pocket.agrees(np.arange(len(sizes))) / sizes.sum()
    return (
        f"'{classes[pocket.label]}' gathers under rule {rules.index(pocket) + 1}: "
        f"{percent(pocket.confidence)} of the training rows there, against {percent(usual)} of all."
    )


def _others(kind: str, outcomes: RuleOutcomes, default: str | None) -> str:
    rows = ~outcomes.covered
    if not rows.any():
        return f"Every {kind} row meets a rule."
    some = f"{counted(rows.sum(), f'{kind} row')} ({percent(rows.mean())})"
    if default is None:
        sentence = f"The nearest rules decide {some} that no rule fits exactly"
    else:
        sentence = f"The last line gives '{default}' to the remaining {some}"
    if not outcomes.weights[rows].any():
        return f"{sentence}."
    share = np.average(outcomes.right[rows], weights=outcomes.weights[rows])
    return f"{sentence}, which is right for {percent(share)} of them."


def _doubts(
    n_rules: int, default: str | None, outcomes: Mapping[str, RuleOutcomes], is_general: bool
) -> tuple[str, ...]:
    """A list leaves a class to its default on purpose, so only one that errs often is a doubt."""
    if not n_rules and is_general:
        return (
            "No rule does better than chance within the limits. Loosen any that you have set, or "
            "add rows, or columns that tell the classes apart.",
        )
    if not n_rules:
        return ("Every row is contradicted by another. Choose Exact, and allow exceptions.",)
    for kind, own in reversed(list(outcomes.items())):
        remedy = _remedy(kind, is_general)
        errors = own.weights @ (~own.covered & ~own.right) / (own.weights.sum() or 1)
        if errors > _MANY_ERRORS:
            return (f"{percent(errors)} of the {kind} rows meet no rule and are wrong. {remedy}",)
        uncovered = np.mean(~own.covered) if len(own.covered) else 0
        if default is None and uncovered > _MANY_UNCOVERED:
            return (f"{percent(uncovered)} of the {kind} rows meet no rule. {remedy}",)
    return ()


def _remedy(kind: str, is_general: bool) -> str:
    if is_general:
        return "Loosen any limits that you have set, or add columns that tell the classes apart."
    if kind == "training":  # exact rules cover all others
        return "Other rows contradict them. Choose Exact and allow exceptions, or add columns."
    return "Few and general rules cover new rows better."


def _legend(rules: Sequence[Rule], is_general: bool, is_tested: bool) -> str:
    verb = "decides" if is_general else "matches"
    sentences = [
        f"Rows: those that a rule {verb}, blue if they have its class and orange if not.",
        "Confidence: the blue share, with its 95% interval.",
    ]
    if any(rule.likelier is not None for rule in rules):
        sentences.append("Rows with a raised chance are still predicted as the likelier class.")
    if is_tested:
        sentences.append("Training rows flatter the rules.")
    else:
        sentences.append("Training rows flatter the rules; connect Test Data to check them.")
    return " ".join(sentences)
