"""From a log as a Table to the core's sorted arrays, and from those to made columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from Orange.data import Table, Variable

from ...core.data.system import require_rows
from ...core.history.log import Cases, Conditions, Log, log_order
from ...core.history.summaries import outcomes, summarize
from ...core.history.timeline import extent_of
from ...core.options.checks import listing
from ...core.runtime.progress import Progress, Watch
from ...results import history as say
from .cells import Distinct, column_named, numbers_in
from .keys import spelt_twice
from .origins import LogForm, Origin


class SortedLog:
    """A log's keys and times. Its other columns are read when they are needed."""

    def __init__(self, table: Table, form: LogForm, progress: Progress | None) -> None:
        require_rows(len(table))
        watch = Watch(progress)
        self.table = table
        self.form = form
        self.keys = Distinct.of(table, column_named(table, form.key, "log"))
        watch(0.4)
        times = np.zeros(len(table)) if form.when is None else numbers_in(table, form.when, "log")
        self._order = log_order(self.keys.codes, times)
        if not len(self._order):
            raise ValueError("No row of the log has both a key and a date. Choose other columns.")
        watch(0.8)
        self._numbers: dict[str, np.ndarray] = {}
        self._read_as: dict[str, Variable] = {}
        self._categories: dict[str, np.ndarray] = {}
        self._distinct: dict[str, Distinct] = {}
        #: By category, the values that were known in training, and which each distinct one spells.
        self._known: dict[str, tuple[Sequence[str], np.ndarray]] = {}
        keys = self.keys.codes[self._order]
        self.log = Log(keys, times[self._order], form.day, self._numbers, self._categories)
        self.extent = extent_of(self.log.times, form.day)
        self.doubts = list(self._doubts(times))
        watch(1)

    def _doubts(self, times: np.ndarray) -> Iterator[str]:
        if (self.keys.codes < 0).any():
            yield say.log_rows_without(self.form.key, np.flatnonzero(self.keys.codes < 0))
        if self.form.when is not None and np.isnan(times).any():
            yield say.log_rows_without(self.form.when.name, np.flatnonzero(np.isnan(times)))
        first = self.extent.first
        last = self.extent.last
        strays = self.log.times[(self.log.times < first) | (self.log.times > last)]
        if len(strays):
            yield self.form.words.strays(strays, first, last)
        yield from spelt_twice(self.keys, "log")

    def cells(self, variable: Variable) -> np.ndarray:
        """Return a column in the log's order, as the table has it."""
        return np.asarray(self.table.get_column(variable)[self._order])

    def numbers(self, known: Variable) -> np.ndarray:
        """Return a column in the log's order, read as the known variable's cells were."""
        if self._read_as.get(known.name) != known:
            self._read_as[known.name] = known
            self._numbers[known.name] = numbers_in(self.table, known, "log")[self._order]
        return self._numbers[known.name]

    def distinct(self, name: str) -> Distinct:
        """Return a column in the log's order."""
        if name not in self._distinct:
            column = Distinct.of(self.table, column_named(self.table, name, "log"))
            self._categories[name] = column.codes[self._order]
            self._distinct[name] = replace(column, codes=self._categories[name])
        return self._distinct[name]

    def _read(self, origins: Sequence[Origin]) -> None:
        tested = {name for origin in origins for name, _ in origin.summary.where}
        for name, known in {v.name: v for origin in origins for v in origin.variables}.items():
            if known.is_continuous:
                is_empty = np.isnan(self.numbers(known)).all()
            else:
                is_empty = not len(self.distinct(name).cells)
            if is_empty:
                raise ValueError(f"'{name}' is empty in the log, and is needed. Export it again.")
            if name in tested:
                self._known[name] = known.values, self.distinct(name).as_values_of(known)

    def lacking(self, origins: Sequence[Origin]) -> Iterator[str]:
        """Name the values that some columns count and that no row has, as after a renaming."""
        for name, (values, spelt) in self._known.items():
            wanted = [v for origin in origins for v in dict(origin.summary.where).get(name, ())]
            absent = [value for value in dict.fromkeys(wanted) if values.index(value) not in spelt]
            if absent and not (spelt < len(values)).any():
                raise ValueError(
                    f"The log has none of the values that '{name}' had in training, such as "
                    f"{listing(absent, 3)}. Write them as they were written then."
                )
            if absent:
                yield say.values_lacking(name, absent)

    def _matches(self, where: Conditions) -> np.ndarray:
        found = np.ones(len(self._order), bool)
        for name, wanted in where:
            values, spelt = self._known[name]
            is_wanted = np.isin(spelt, [values.index(value) for value in wanted])
            found &= np.append(is_wanted, False)[self._categories[name]]
        return found

    def columns(
        self, origins: Sequence[Origin], cases: Cases, progress: Progress | None
    ) -> np.ndarray:
        """Return cases x the made columns."""
        self._read(origins)
        summaries = [origin.summary for origin in origins]
        return summarize(self.log, self._matches, summaries, cases, Watch(progress))

    def outcomes(self, origin: Origin, cases: Cases) -> np.ndarray:
        """Return what the cases did in the horizon, which is the origin's window."""
        self._read([origin])
        return outcomes(self.log, self._matches, origin.summary, cases)
