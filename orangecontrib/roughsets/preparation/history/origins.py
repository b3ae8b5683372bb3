"""How a column was made from a log, so that a saved model can make it from the next one.

A made column is a plain number that models find by its name, also in a database's answer. Its
origin lies in its attributes, under a name that Orange's Data Table does not show.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from Orange.data import Variable

from ...core.history.summaries import TOTAL, Summary
from ...results.history import LogWords
from ...stored import stored
from ..tables import FROM_LOG

DAY = 86_400.0


@stored("log form")
@dataclass(frozen=True)
class LogForm:
    """What the columns of one log share."""

    name: str
    key: str
    when: Variable | None  #: None in a detail table
    words: LogWords
    #: Whether the log has no times of day. No row of a case's own day is then before it.
    has_whole_days: bool = False
    first: float = 0.0  #: the time at which the log of training began
    history: float = 0.0  #: in days, how far back most cases of training could look
    cases_key: str | None = None  #: in a table of cases
    cases_when: Variable | None = None

    @property
    def day(self) -> float:
        return DAY if self.words.has_dates else 1.0


@stored("log column")
@dataclass(frozen=True)
class Origin:
    log: LogForm
    summary: Summary
    variables: tuple[Variable, ...]  #: the summary's sources, which know how their cells are spelt

    def __str__(self) -> str:
        """This is what a text file keeps of it."""
        return "made"

    @property
    def sources(self) -> tuple[str, ...]:
        """The log's columns that it is made from, apart from the key and the date."""
        return self.summary.sources

    @property
    def has_fixed_scale(self) -> bool:
        """Whether a change of scale means another unit. Counts and the like grow with time."""
        summary = self.summary
        is_amount = summary.column is not None and self.variable(summary.column).is_continuous
        return is_amount and (summary.statistic != TOTAL or summary.window is not None)

    def variable(self, name: str) -> Variable:
        return self.variables[self.sources.index(name)]


def from_logs(variables: Iterable[Variable]) -> dict[str, Origin]:
    """Return by name the made columns among the variables, or behind them, as after Discretize."""
    found = {}
    for variable in variables:
        while isinstance(getattr(variable.compute_value, "variable", None), Variable):
            variable = variable.compute_value.variable
        if isinstance(variable.attributes.get(FROM_LOG), Origin):
            found[variable.name] = variable.attributes[FROM_LOG]
    return found
