"""Both errors of the door, and the leak questions on public tables.

A scorecard is fitted on half of each table. The other half is given to it honestly, in parts, and
with each of the three columns that it leans on most emptied, rescaled or recoded.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from Orange.base import Model
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.orange.door.door import admit, unguarded
from orangecontrib.roughsets.orange.leaks import leaks_in
from orangecontrib.roughsets.results.leaks import leak_question

from .common import Report, Tables, main

FOLDERS = (".", "numeric", "office")
MOST_ROWS = 6_000
MOST_COLUMNS = 200
#: Months as days and as years, shares as percents and back, thousands, and kilograms as pounds.
FACTORS = (30, 1 / 12, 100, 0.01, 1000, 0.001, 2.2)


def each_table(tables: Tables) -> Iterator[tuple[str, Table]]:
    for folder in FOLDERS:
        own = Tables(tables.folder / folder)
        yield from ((name, own.load(name, MOST_ROWS)) for name in own.names() if tables.wants(name))


def honest_files(rows: Table, random: np.random.Generator) -> Iterator[tuple[str, Table]]:
    for size in (5, 20, 100, len(rows)):
        for _ in range(5):
            yield "random part", rows[random.permutation(len(rows))[:size]]
    for row in random.permutation(len(rows))[:10]:
        yield "single row", rows[[row]]
    for column in random.permutation(len(rows.domain.attributes))[:10]:
        cells = rows.X[:, column]
        known = cells[~np.isnan(cells)]
        if not len(known):
            continue
        if rows.domain[column].is_discrete:
            segments = [cells == value for value in random.choice(known, 2)]
        else:
            segments = [cells <= np.quantile(known, 0.1), cells >= np.quantile(known, 0.9)]
        yield from (("segment", rows[segment]) for segment in segments)


def damaged_files(rows: Table, name: str) -> Iterator[tuple[str, Table]]:
    column = rows.domain.index(name)
    variable = rows.domain[column]

    def changed(cells: np.ndarray | float, values: list[str] | None = None) -> Table:
        attributes = list(rows.domain.attributes)
        if values:
            attributes[column] = DiscreteVariable(name, values)
        all_cells = rows.X.copy()
        all_cells[:, column] = cells
        return Table.from_numpy(Domain(attributes), all_cells)

    yield "emptied", changed(np.nan)
    if variable.is_discrete:
        codes = [f"code {i}" for i in range(len(variable.values))]
        yield "recoded", changed(rows.X[:, column], codes)
    elif not variable.is_time:
        yield from ((f"times {by:.3g}", changed(by * rows.X[:, column])) for by in FACTORS)


def leaned_on(model: Model, rows: Table) -> list[str]:
    """Return the three columns whose shuffling moves the answers most."""
    kind = Model.Probs if rows.domain.has_discrete_class else Model.Value
    plain = unguarded(model)
    before = plain(rows, kind)
    moves = {}
    for name in model.used_columns():
        values = rows.X.copy()
        column = rows.domain.index(name)
        values[:, column] = np.roll(values[:, column], 1)
        after = plain(Table.from_numpy(Domain(rows.domain.attributes), values), kind)
        moves[name] = abs(after - before).mean()
    return sorted(moves, key=lambda name: -moves[name])[:3]


def errors(tables: Tables) -> None:
    given: Counter[str] = Counter()
    refused: Counter[str] = Counter()

    def tried(model: Model, table: str, kind: str, rows: Table, is_honest: bool) -> None:
        given[kind] += 1
        try:
            notes = admit(model, rows).notes
            if not is_honest:
                print(f"  answered: {table}, {kind}. {' '.join(notes)[-14:]}")
        except ValueError as error:
            refused[kind] += 1
            if is_honest:
                print(f"  refused: {table}, {kind}: {str(error)[:110]}")

    for name, table in each_table(tables):
        if len(table.domain.attributes) > MOST_COLUMNS:
            continue
        random = np.random.default_rng(0)
        first, second = np.array_split(random.permutation(len(table)), 2)
        model = rs.ScorecardLearner()(table[first])
        for kind, rows in honest_files(table[second], random):
            tried(model, name, kind, rows, is_honest=True)
        for column in leaned_on(model, table[second]):
            for kind, rows in damaged_files(table[second], column):
                tried(model, f"{name}, {column}", kind, rows, is_honest=False)
        times = [v for v in (*table.domain.attributes, *table.domain.metas) if v.is_time]
        times += [v for v in table.domain.metas if v.name == "year"]
        if times:
            periods = np.array_split(table.get_column(times[0]).argsort(kind="stable"), 10)
            model = rs.ScorecardLearner()(table[np.concatenate(periods[:5])])
            for period in periods[5:]:
                tried(model, name, "later period", table[period], is_honest=True)
    report = Report("File", {"Files": ".0f", "Refused, %": ".1f"})
    for kind, count in given.items():
        report.add(kind, [count, 100 * refused[kind] / count])


def leaks(tables: Tables) -> None:
    for name, table in each_table(tables):
        if found := leaks_in(table):
            print(f"{name}: {leak_question(found)}")


if __name__ == "__main__":
    main(__doc__, {"errors": errors, "leaks": leaks})
