"""What a table's columns are called, for results that speak in the user's words."""

from datetime import UTC, datetime, timedelta
from functools import partial

from Orange.data import Domain, Variable

from ..preparation.made.texts import Mentions
from ..preparation.recode import holds_dates
from ..results.legend import Legend
from ..results.rule_phrases import exact_number
from ..results.words import mention


def threshold(variable: Variable, value: float) -> str:
    """Write a number or a moment in full."""
    if not holds_dates(variable):
        return exact_number(value)
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=value)
    text = moment.astimezone(variable.timezone).replace(tzinfo=None).isoformat(" ")
    if not variable.have_date:
        return text.partition(" ")[2]
    return text if variable.have_time else text.removesuffix(" 00:00:00")


def legend_of(domain: Domain, decision: str | None = None) -> Legend:
    """`decision` names one of several."""
    return Legend(
        decision=decision or domain.class_vars[0].name,
        categories={v.name: v.values for v in domain.attributes if v.is_discrete},
        dates={v.name: partial(threshold, v) for v in domain.attributes if holds_dates(v)},
        words={
            v.name: (made.text, mention(made.word))
            for v in domain.attributes
            if isinstance(made := v.compute_value, Mentions)
        },
    )
