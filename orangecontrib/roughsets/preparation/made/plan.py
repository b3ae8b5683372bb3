"""The columns that a decision table gains."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from Orange.data import ContinuousVariable, DiscreteVariable, Variable
from Orange.data.util import get_unique_names

from ...core.data.cycles import CYCLES
from .base import Made
from .calendar import DatePart, DaysBetween
from .texts import TextLength


@dataclass(frozen=True)
class MadePlan:
    parts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  #: by a date's name
    #: Starts and ends, each a date and its clock.
    gaps: tuple[tuple[tuple[str, ...], ...], ...] = ()
    texts: tuple[str, ...] = ()

    @property
    def sources(self) -> set[str]:
        ends = (name for gap in self.gaps for end in gap for name in end)
        return {*self.parts, *ends, *self.texts}

    def variables(self, converted: Sequence[Variable]) -> list[Variable]:
        """Return the made columns, given all of the table's own."""
        own = {variable.name: variable for variable in converted}
        made: dict[str, Made] = {}
        for name, parts in self.parts.items():
            made |= {f"{name}: {part}": DatePart(own[name], part) for part in parts}
        for start, end in self.gaps:
            between = DaysBetween(*(tuple(own[name] for name in names) for names in (start, end)))
            made[f"days from {start[0]} to {end[0]}"] = between
        made |= {f"{name}: length": TextLength(name) for name in self.texts}
        return [_variable(get_unique_names(list(own), name), how) for name, how in made.items()]


def _variable(name: str, made: Made) -> Variable:
    if isinstance(made, DatePart) and made.part in CYCLES:
        return DiscreteVariable(name, CYCLES[made.part], compute_value=made)
    decimals = 2 if isinstance(made, DaysBetween) else 0
    return ContinuousVariable(name, number_of_decimals=decimals, compute_value=made)
