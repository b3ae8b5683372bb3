"""What a log's other columns are, and so which columns are made from them.

Only the rows before the last as-of date have a say here, so that the future chooses no column.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas
from Orange.data import Variable

from ...core.history.log import Conditions
from ...core.history.proposals import n_values_for
from ...core.history.summaries import Summary
from ...core.runtime.progress import Progress, Watch
from ...results import history as say
from ...storage import recipe
from ..guesses.special_codes import sure_codes
from ..names import is_code_name, is_id_name
from ..recode import as_numbers, holds_dates
from ..spelling import Spelling, number_text
from ..tables import special_codes_in
from .cells import Distinct, column_named, places_among, with_values
from .origins import LogForm, Origin
from .question import Notes
from .sorted_log import SortedLog

#: A value gets columns of its own if it has this many rows, and this part of an equal share.
_LEAST_ROWS = 5
_LEAST_PART = 0.1
#: Text or a code in which this share of the rows differ only names the rows.
_DISTINCT_SHARE = 0.9


@dataclass
class Sources:
    numbers: dict[str, Variable] = field(default_factory=dict)  #: the main amount first
    #: Their values are the commonest ones first, then those of the event.
    categories: dict[str, Variable] = field(default_factory=dict)
    common: dict[str, list[str]] = field(default_factory=dict)  #: the values that get columns
    guessed_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)

    def amounts(self, variable: Variable) -> Variable:
        return amounts_of(variable, self.guessed_codes.get(variable.name, ()))

    def origin(self, form: LogForm, summary: Summary) -> Origin:
        known = self.categories | self.numbers
        return Origin(form, summary, tuple(known[name] for name in summary.sources))


def sources_of(
    log: SortedLog,
    before: float,
    event: Conditions,
    ignored: Collection[str],
    notes: Notes,
    progress: Progress | None,
) -> Sources:
    watch = Watch(progress)
    is_past = log.log.times < before
    n_values = n_values_for(int(np.count_nonzero(log.log.first_times < before)))
    wanted = dict(event)
    own = log.form.key, log.form.when and log.form.when.name
    variables = [v for v in log.table.domain if v.name not in own or v.name in wanted]
    found = Sources(guessed_codes=_guessed_codes(log, variables, is_past))
    unused = []
    for place, variable in enumerate(variables):
        watch(place / len(variables))
        name = variable.name
        if name in ignored and name not in wanted:
            continue
        if holds_dates(variable):
            unused.append(name)
        elif name not in wanted and _is_amount(log, found, variable, is_past):
            found.numbers[name] = found.amounts(variable)
        else:
            column = log.distinct(name)
            counts = column.counts(is_past)
            ranked = _by_frequency(column, counts, n_values)
            values = dict.fromkeys([*ranked, *wanted.get(name, ())])
            found.categories[name] = with_values(variable, tuple(values))
            if not _is_category(counts, has_gaps=counts.sum() < is_past.sum()):
                unused += [] if name in wanted else [name]
            elif name not in (*ignored, *own):
                least = _least_rows(counts, n_values)
                common = [text for text, count in ranked.items() if count >= least]
                found.common[name] = common[:n_values]
    notes.guesses += [say.codes_left_out(*codes) for codes in found.guessed_codes.items()]
    notes.doubts += [say.unused_columns(unused)] if unused else []
    # A price has more values than a quantity or a discount has.
    variety = {n: len(pandas.unique(log.numbers(v)[is_past])) for n, v in found.numbers.items()}
    found.numbers = dict(sorted(found.numbers.items(), key=lambda item: -variety[item[0]]))
    return found


def amounts_of(variable: Variable, guessed: tuple[float, ...] = ()) -> Variable:
    """Return a number in which a code, such as -999, is missing and so adds to no total."""
    codes = special_codes_in([variable]).get(variable.name, guessed)
    return as_numbers(variable, (), Spelling(), tuple(map(number_text, codes)))


def _guessed_codes(
    log: SortedLog, variables: list[Variable], is_past: np.ndarray
) -> dict[str, tuple[float, ...]]:
    """A log that has come through Decision Table has its codes marked, as the user wants them."""
    if recipe.KEY in log.table.attributes:
        return {}
    numeric = [v for v in variables if v.is_continuous and not holds_dates(v)]
    numeric = [v for v in numeric if not _is_named_as_code(v)]
    return sure_codes({v.name: log.cells(v)[is_past] for v in numeric})


def _is_named_as_code(variable: Variable) -> bool:
    return is_id_name(variable.name) or is_code_name(variable.name)


def _is_amount(log: SortedLog, found: Sources, variable: Variable, is_past: np.ndarray) -> bool:
    """Whole numbers under a name such as `store id` are codes."""
    if not variable.is_continuous:
        return False
    cells = log.numbers(found.amounts(variable))[is_past]
    cells = cells[~np.isnan(cells)]
    is_code = _is_named_as_code(variable) and (cells == np.floor(cells)).all()
    return bool(len(cells) and np.ptp(cells) and not is_code)


def _by_frequency(column: Distinct, counts: np.ndarray, n_values: int) -> dict[str, int]:
    """Return more values than get columns, so that a rarer one is not taken for a misspelling."""
    most = 2 * n_values
    if counts.max(initial=0) < _least_rows(counts, n_values):
        return {}
    codes = np.flatnonzero(counts >= max(np.sort(counts)[-most:][0], 2))
    ranked = sorted(zip(-counts[codes], column.texts_at(codes), strict=True))
    return {text: -int(count) for count, text in ranked[:most]}


def _least_rows(counts: np.ndarray, n_values: int) -> float:
    return float(max(_LEAST_ROWS, _LEAST_PART * counts.sum() / n_values))


def _is_category(counts: np.ndarray, has_gaps: bool) -> bool:
    """Tell a category from a constant and from a row's name."""
    n_values = np.count_nonzero(counts)
    return bool(n_values + has_gaps > 1 and n_values <= _DISTINCT_SHARE * max(counts.sum(), 10))


def event_in(log: SortedLog, event: Conditions) -> Conditions:
    """Return the event as the log spells it."""
    found = []
    for given, values in event:
        variable = column_named(log.table, given, "log")
        if holds_dates(variable):
            raise ValueError(f"'{variable.name}' holds dates. For the event, choose a category.")
        column = log.distinct(variable.name)
        spelt = places_among(column, values, "row of the log")
        alike = (column.texts_at(np.flatnonzero(spelt == place)) for place in range(len(values)))
        own = (v if v in texts else texts[0] for v, texts in zip(values, alike, strict=True))
        found.append((variable.name, tuple(own)))
    return tuple(found)
