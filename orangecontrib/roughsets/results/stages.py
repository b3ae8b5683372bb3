"""A plan of stages in the user's words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.data.prices import Prices, positions
from .wording import counted, money, percent

NO_SKILL = "On unseen rows, even the dearest plan is not clearly above guessing."


class Stage(NamedTuple):
    """One step of a plan. The shares are of held-out rows."""

    names: tuple[str, ...]  #: the columns that it adds
    price: float  #: so far, with shared prices paid once
    decided: float  #: the share of all cases that end here
    error: float  #: of those, the share that are wrong; NaN if there were none


def purchases(stages: Sequence[Stage], prices: Prices) -> list[str]:
    """List what each stage adds. A shared price, such as a test's, is named where it is paid."""
    unpaid = dict(prices.shared)
    lists = []
    for stage in stages:
        names = list(stage.names)
        tests = []
        for shared, (_, members) in list(unpaid.items()):
            sharing = [names[place] for place in sorted(positions(members, names).values())]
            if sharing:
                del unpaid[shared]
                tests.append(f"{shared} ({', '.join(sharing)})")
                names = [name for name in names if name not in sharing]
        lists.append(", ".join([*tests, *names]))
    return lists


def plan_summary(stages: Sequence[Stage], mean_price: float, score_title: str, score: float) -> str:
    outcome = f"On unseen rows the {score_title} is {percent(score)}."
    if len(stages) == 1:
        return f"One stage is enough: every case costs {money(stages[0].price)}. {outcome}"
    return (
        f"In {counted(len(stages), 'stage')}, a case costs {money(mean_price)} on average, and "
        f"{money(stages[-1].price)} at most. The first stage decides {percent(stages[0].decided)} "
        f"of the cases for {money(stages[0].price)}. {outcome}"
    )


def plan_lines(stages: Sequence[Stage], deferred: float, prices: Prices) -> list[str]:
    lines = []
    steps = zip(stages, purchases(stages, prices), strict=True)
    for number, (stage, bought) in enumerate(steps, 1):
        step = bought if number == 1 else f"add {bought}"
        line = f"Stage {number}: {step}. At {money(stage.price)} so far, it decides "
        if np.isnan(stage.error):
            lines.append(f"{line}hardly any case.")
        else:
            share, error = percent(stage.decided), percent(stage.error)
            lines.append(f"{line}{share} of the cases, and errs on {error} of those.")
    if deferred:
        lines.append(f"The other {percent(deferred)} go to a human.")
    return lines


def plan_table(stages: Sequence[Stage], deferred: float, prices: Prices) -> list[tuple[str, ...]]:
    """Return a header, and a row for each stage."""
    rows: list[tuple[str, ...]] = [("Stage", "Price so far", "Decides", "Wrong", "Adds")]
    steps = zip(stages, purchases(stages, prices), strict=True)
    for number, (stage, bought) in enumerate(steps, 1):
        wrong = "" if np.isnan(stage.error) else percent(stage.error)
        figures = money(stage.price), percent(stage.decided), wrong
        rows.append((str(number), *figures, bought))
    if deferred:
        rows.append(("A human", "", percent(deferred), "", ""))
    return rows
