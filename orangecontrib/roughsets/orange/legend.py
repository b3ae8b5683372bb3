"""What a table's columns are called, for results that speak in the user's words."""

from functools import partial

from Orange.data import Domain

from ..preparation.made.texts import Mentions
from ..preparation.recode import holds_dates
from ..results.legend import Legend
from ..results.words import mention
from .rules.phrases import threshold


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
