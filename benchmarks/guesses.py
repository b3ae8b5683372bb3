"""Every reference table as a CSV file: is a row or a value lost, and which guesses fire?"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas
from Orange.data import Table, Variable

from orangecontrib.roughsets.orange.leaks import leaks_in
from orangecontrib.roughsets.preparation.choices import CONDITION, DECISION, Choices
from orangecontrib.roughsets.preparation.columns import survey
from orangecontrib.roughsets.preparation.decision_table import carry_out
from orangecontrib.roughsets.preparation.guesses.guess import Guess
from orangecontrib.roughsets.preparation.guesses.steps import plan_of
from orangecontrib.roughsets.preparation.reading.table import FileOptions, open_file
from orangecontrib.roughsets.preparation.recode import texts_of, without_byte_order_mark
from orangecontrib.roughsets.preparation.ticks import question_of, with_answers
from orangecontrib.roughsets.storage.recipe import Recipe

from .common import Report, Tables, main

#: These folders hold tables whose last column is no decision.
_WITHOUT_DECISION = ("logs",)


def _files(tables: Tables) -> Iterator[tuple[str, Path]]:
    for file in sorted(tables.folder.rglob("*.gz")):
        name = file.relative_to(tables.folder).as_posix().partition(".")[0]
        if tables.wants(name):
            yield name, file


def _cells_of(file: Path) -> pandas.DataFrame:
    """Return a table as text, with its decision last and nothing in its missing cells."""
    if file.name.endswith(".csv.gz"):
        return pandas.read_csv(file, dtype=str, keep_default_na=False)
    table = Table(str(file))
    variables = (*table.domain.metas, *table.domain.variables)
    return pandas.DataFrame({variable.name: _texts(table, variable) for variable in variables})


def _texts(table: Table, variable: Variable) -> np.ndarray:
    texts, rows = texts_of(variable, table.get_column(variable))
    return np.array([*texts, ""], object)[rows]


def _lost(written: pandas.Series, table: Table) -> int:
    """Count the filled cells that are missing now, or that hold another number or text."""
    variable = table.domain[written.name]
    written = written.str.strip()
    is_filled = ~written.isin(["", "?", "NA", "nan"]).to_numpy()
    if question_of(variable):  # a box with one text, which is now a yes
        return int((is_filled != table.get_column(variable).astype(bool)).sum())
    if variable.is_time:
        dates = pandas.to_datetime(written, errors="coerce", utc=True)
        expected = (dates - pandas.Timestamp(0, tz="UTC")).dt.total_seconds()
    elif variable.is_continuous:
        expected = pandas.to_numeric(written, errors="coerce")
    else:
        found = pandas.Series(_texts(table, variable))
        as_numbers = (pandas.to_numeric(one, errors="coerce") for one in (found, written))
        is_same = (found.str.split() == written.str.split()) | np.equal(*as_numbers)
        return int((is_filled & ~is_same).sum())
    return int((is_filled & ~np.isclose(table.get_column(variable), expected, 1e-12, 0)).sum())


def _read_back(file: Path, decision: str | None) -> tuple[Table, list[Guess]]:
    """Make every guess. Only if that takes another column for the decision, name the true one."""
    opened = open_file(file, FileOptions())
    data = with_answers(without_byte_order_mark(opened.table))
    columns = survey(data)
    plan = plan_of(data.domain, columns, Choices())
    guesses = list(opened.guesses)
    if decision and (plan.refusal or [c.name for c in plan.decisions] != [decision]):
        wrong = plan.refusal or f"'{plan.decisions[0].name}' is taken for the decision."
        guesses.append(Guess(wrong, step="WRONG decision"))
        plan = plan_of(data.domain, columns, Choices(roles={decision: DECISION}))
    # A table of keys and outcomes, which goes with a log, has no condition to make a table of.
    table = carry_out(data, plan, Recipe()) if plan.having(CONDITION) else data
    return table, [*guesses, *plan.guesses]


def round_trip(tables: Tables) -> None:
    report = Report("Table", dict.fromkeys(["Rows", "Rows lost", "Cells lost", "Guesses"], ",.0f"))
    fired = []
    with tempfile.TemporaryDirectory() as folder:
        for name, source in _files(tables):
            cells = _cells_of(source)
            cells.to_csv(file := Path(folder, "table.csv"), index=False)
            has_decision = not name.startswith(_WITHOUT_DECISION)
            table, guesses = _read_back(file, cells.columns[-1] if has_decision else None)
            rows_lost = len(cells) - len(table)
            cells_lost = np.nan if rows_lost else sum(_lost(cells[c], table) for c in cells)
            guesses = [guess for guess in guesses if guess.step not in ("decision", "classes")]
            report.add(name, [len(cells), rows_lost, cells_lost, len(guesses)])
            fired += [f"| {name} | {guess.step} | {guess.text} |" for guess in guesses]
            leaks = leaks_in(table) if has_decision else ()
            fired += [f"| {name} | leak question | '{leak.column}' |" for leak in leaks]
    report.summarize("All", np.sum)
    print("\n| Table | Step | Entry |\n|---|---|---|", *fired, sep="\n")


if __name__ == "__main__":
    main(__doc__, {"round-trip": round_trip})
