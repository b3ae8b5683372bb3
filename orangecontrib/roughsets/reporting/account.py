"""What is told about a reduction, the same in a widget, in a report and on the command line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from Orange.data import Table

from ..core.data.system import dense
from ..core.evaluation.scores import LOSSES, TITLES
from ..core.exact.search.settings import Settings
from ..core.options.checks import listing
from ..core.options.settings import phrases
from ..core.predictive.settings import PredictionSettings
from ..core.results.prediction import PredictiveReduct
from ..core.results.reduct import Reduct, summary
from ..core.results.verdict import score_lines
from ..core.results.wording import counted, percent
from ..orange.evaluation.check import Check
from ..preparation.tables import select
from ..storage.recipe import Section, read

_CLASSES_NAMED = 8


@dataclass(frozen=True)
class Curve:
    """Shares from 0 to 1, by the number of columns."""

    name: str
    rows: str  #: that it was measured on: "training" or "unseen"; "level" for a line to compare to
    sizes: Sequence[int]
    values: Sequence[float]
    errors: Sequence[float] = ()


@dataclass(frozen=True)
class Account:
    headline: str
    names: tuple[str, ...]
    columns: dict[str, list[str]]  #: of a table, by their titles
    curves: list[Curve]
    basis: str  #: what the curves and the table rest on
    doubts: tuple[str, ...]
    dropped: tuple[str, ...] = ()  #: those that the table does not list
    checked: str = ""  #: the check's verdict, if the headline does not have all of it
    evidence: list[str] = field(default_factory=list)  #: the check's figures


def describe_section(section: Section) -> str:
    """Say in a few words what some sections of a recipe hold."""
    if "never" in section:
        return ", ".join(["Prediction", *phrases(PredictionSettings, section)])
    parts = list(phrases(Settings, section))
    if measure := section.get("measure"):
        own = ", ".join(phrases(type(measure), vars(measure), defaults=True))
        parts.insert(0, measure._title + f" ({own})" * bool(own))
    return ", ".join(parts)


def described(reducer: Any, found: Reduct | PredictiveReduct, data: Table) -> list[tuple[str, str]]:
    """Return the settings as they were used."""
    roles = read(data)[0]
    facts = [("Measure", describe_section(vars(reducer)))]
    if isinstance(found, Reduct):
        facts.append(("Granulation", found.details.settings.granulation.describe()))
    elif reducer.learner is not None:
        facts.append(("Size judged by", reducer.learner.name))
    return [*facts, ("Group", roles.groups or ""), ("Time", roles.time or "")]


def account_of(found: Reduct | PredictiveReduct, data: Table) -> Account:
    return _exact(found, data) if isinstance(found, Reduct) else _predicted(found, data)


def _predicted(found: PredictiveReduct, data: Table) -> Account:
    twin = {other: name for name, others in found.twins.items() for other in others}
    radii = {n: _radius(data, n, radius) for n, radius in found.radii.items()}
    importances = {name: f"{share:.0%}" for name, share in found.importances.items()}
    columns = {
        "Column": list(found.order),
        "Verdict": [found.verdicts[name] for name in found.order],
        "Rank": [str(rank) for rank in range(1, len(found.order) + 1)],
        **{
            title: [cells.get(name, "") for name in found.order]
            for title, cells in (("Importance", importances), ("Radius", radii))
        },
        "Why": [found.reasons[name] for name in found.order],
        "Twin": [twin.get(name, "") for name in found.order],
    }
    name = "Held-out rows: share of guessing's error removed"
    curves = [Curve(name, "unseen", list(found.curve), *zip(*found.curve.values(), strict=True))]
    sampled = found.rows_used < (n_rows := int((~np.isnan(dense(data.Y))).sum()))
    basis = (
        f"The search used {f'a sample of {found.rows_used:,} of the' if sampled else 'all'} "
        f"{n_rows:,} rows. The curve scores rows that were held out from the ordering, with a band "
        "of one standard error. It chose the size, so only the check is free of that choice. Rows "
        "count as alike within about a column's radius."
    )
    curves = curves if found.curve else []
    return Account(found.summary, found.names, columns, curves, basis, found.warnings)


def _radius(data: Table, name: str, radius: float) -> str:
    variable, cells = data.domain[name], data.get_column(name)
    if variable.is_discrete:
        return "same value" if radius < 4 else "any"
    if not radius / 2 < np.fmax.reduce(cells) / 2 - np.fmin.reduce(cells) / 2:
        return "any"
    radius, unit = (radius / 86400, " days") if variable.is_time else (radius, "")
    return f"± {float(f'{radius:.2g}'):,.10g}{unit}"


def missing_shares(data: Table, names: Sequence[str]) -> list[float]:
    return list(np.isnan(dense(select(data, names, metas=False).X)).mean(axis=0))


def _exact(reduct: Reduct, data: Table) -> Account:
    columns = {
        "Column": list(reduct.names),
        "Gain": [f"{step.gain:+.1%}" for step in reduct.steps],
        "Value": [f"{step.value:.1%}" for step in reduct.steps],
    }
    if any(missing := missing_shares(data, reduct.names)):
        columns["Missing"] = list(map(percent, missing))
    values = [step.value for step in reduct.details.all_steps]
    curves = [
        Curve("Training: power to tell apart", "training", range(1, len(values) + 1), values),
        Curve("The same of all columns", "level", [1, len(values)], [reduct.full_value] * 2),
    ]
    names = [variable.name for variable in data.domain.attributes]
    headline = f"On the training rows: {summary(reduct, len(names))}"
    dropped = tuple(name for name in names if name not in reduct.names)
    basis = "\n".join(_training(reduct))
    return Account(headline, reduct.names, columns, curves, basis, reduct.warnings, dropped)


def _training(reduct: Reduct) -> Iterator[str]:
    details = reduct.details
    shares = sorted(details.profile.positive.items(), key=lambda item: item[1])
    named = ", ".join(f"{percent(share)} of “{name}”" for name, share in shares[:_CLASSES_NAMED])
    more = ", and more of the other classes" if len(shares) > _CLASSES_NAMED else ""
    if shares:
        yield f"Training rows told apart (the positive region): {named}{more}."
    if details.blind_cost:
        ours, full = (details.blind_cost * max(1 - v, 0) for v in (reduct.value, reduct.full_value))
        yield (
            f"Training cost per row: {ours:.3g} with these attributes, {full:.3g} with all, "
            f"{details.blind_cost:.3g} with none."
        )


def with_check(account: Account, check: Check, learner: str) -> Account:
    """Add a check. Its verdict displaces a headline that rests on the training rows alone."""
    counts = (check.stability.get(name, 0) for name in account.columns["Column"])
    columns = account.columns | {"Chosen in": [f"{n} of {check.folds} folds" for n in counts]}
    scores = score_lines(check.reduct, check.all_attributes, check.guessing, learner)
    evidence = [check.held_out, *scores]
    often = max(2, 0.4 * check.folds)
    if lacking := [n for n, k in check.stability.items() if k >= often and n not in account.names]:
        evidence.append(f"Often chosen in the folds, but not here: {listing(lacking, 5)}.")
    doubts = tuple(dict.fromkeys((*account.doubts, *check.warnings)))
    account = replace(account, columns=columns, evidence=evidence, doubts=doubts)
    if all(curve.rows == "unseen" for curve in account.curves):
        return replace(account, checked=check.verdict)

    held_out = [getattr(scores, check.score) for scores in check.curve.values()]
    name = f"Unseen rows: {TITLES[check.score]}"
    if check.score in LOSSES:
        blind = getattr(check.guessing, check.score) or 1
        held_out, name = [1 - loss / blind for loss in held_out], "Unseen rows: saving"
    total = counted(len(account.names) + len(account.dropped), "attribute")
    kept = f"{len(account.names)} of {total} kept{': none can go' * (not account.dropped)}."
    return replace(
        account,
        headline=f"{kept} {check.verdict}",
        basis=f"{account.headline}\n{account.basis}",
        curves=[*account.curves, Curve(name, "unseen", list(check.curve), held_out)],
    )


def axes(account: Account) -> tuple[np.ndarray, tuple[float, float]]:
    """Return the sizes to mark on a logarithmic axis, and a range of values that shows a bend."""
    longest = max(len(account.names), *(max(curve.sizes) for curve in account.curves), 2)
    ticks = np.r_[1:8, np.outer(10 ** np.arange(1, 6), [1, 2, 5]).ravel()]
    ticks = ticks if longest < 100 else ticks[~np.isin(ticks, (4, 6, 7))]
    ticks = np.r_[ticks[ticks < 0.85 * longest], longest]
    bounds = [
        np.add(curve.values, side * np.array(curve.errors or 0))
        for curve in account.curves
        for side in (-1, 1)
    ]
    low, high = max(min(map(min, bounds)), -1), min(max(map(max, bounds)), 1)
    margin = max(0.1 - (high - low), 0) / 2  # so that noise does not look like a slope
    return ticks, (low - margin, high + margin)
