"""A scorecard as SQL."""

from collections.abc import Sequence
from functools import cache
from typing import cast

import numpy as np
from Orange.data import Variable
from sqlglot import exp

from ...core.models.ranges import Ranges
from ...core.models.scorecard.card import Scorecard
from ...core.options import checks
from ..door.profile import TrainingProfile
from ..sql.cells import Cells
from ..sql.dialects import Dialect, Sql, case, dialect_named, double, number, written

#: What the SQL can give, each with its title.
OUTPUTS = {"prediction": "The prediction", "total": "The total", "probability": "The probability"}


def scorecard_sql(
    card: Scorecard,
    attributes: Sequence[Variable],
    classes: Sequence[str],
    dialect_name: str,
    output: str,
    profile: TrainingProfile | None = None,
) -> str:
    """`classes` are empty if the card predicts a number."""
    dialect = dialect_named(dialect_name)
    checks.choice("output", output, OUTPUTS)
    cells = Cells(dialect, profile)
    totals = _Totals(card, attributes, cells).written()
    if len(totals) > 1:
        return _of_many_classes(card, totals, classes, cells, output)
    return cells.around(_of_one_total(card, totals[0], classes, dialect, output))


def _of_one_total(
    card: Scorecard, total: Sql, classes: Sequence[str], dialect: Dialect, output: str
) -> str:
    if output == "total":
        return dialect.write(total)
    score = double(card.scale.unit) * total
    if card.scale.bounds:
        if output == "probability":
            raise ValueError("A number has no probability. Ask for the prediction or the total.")
        low, high = map(double, card.scale.bounds)
        return dialect.write(dialect.fill(dialect.clipped, x=score, low=low, high=high))
    if output == "probability":
        return dialect.write(dialect.fill("1 / (1 + EXP(-(x)))", x=score))
    # At a total of 0, the first class wins.
    is_second = total > 0 if card.scale.target == 1 else total < 0
    return dialect.write_case([(is_second, dialect.string(classes[1]))], dialect.string(classes[0]))


def _of_many_classes(
    card: Scorecard, totals: list[Sql], classes: Sequence[str], cells: Cells, output: str
) -> str:
    dialect = cells.dialect
    rows = [[number(label), total] for label, total in enumerate(totals)]
    table = dialect.write_table("totals", ["choice", "total"], rows)
    if output == "prediction":
        query = "SELECT choice FROM totals ORDER BY total DESC, choice LIMIT 1"
        branches = [(number(label), dialect.string(name)) for label, name in enumerate(classes)]
        winner = dialect.write_query(query, table)
        return cells.around(dialect.write_case(branches[1:], branches[0][1], winner))
    columns = totals
    if output == "probability":
        odds = f"EXP({double(card.scale.unit).sql()} * total)"
        query = f"SELECT SUM(CASE WHEN choice = {{}} THEN {odds} END) / SUM({odds}) FROM totals"
        queries = [query.format(label) for label in range(len(classes))]
        columns = [written(dialect.write_query(own, table)) for own in queries]
    columns = [written(cells.around(dialect.write(column))) for column in columns]
    named = [
        exp.alias_(column, f"{output.capitalize()} of {name}", quoted=True)
        for column, name in zip(columns, classes, strict=True)
    ]
    return ",\n".join(dialect.write(cast(Sql, column)) for column in named)


class _Totals:
    """Writes each total as the start plus one CASE for each column or pair."""

    def __init__(self, card: Scorecard, attributes: Sequence[Variable], cells: Cells) -> None:
        self._card = card
        self._attributes = attributes
        self._cells = cells
        self._dialect = cells.dialect
        self._tests = cache(self._slot_tests)

    def written(self) -> list[Sql]:
        totals = []
        for place, start in enumerate(self._card.start):
            parts = [str(start)]
            for term in self._card.terms:
                points = term.points[..., place]
                if points.any():
                    parts.append(self._dialect.write(self._points(term.ranges, points)))
            totals.append(written("(\n    " + "\n    + ".join(parts) + "\n  )"))
        return totals

    def _points(self, sides: Sequence[Ranges], points: np.ndarray) -> Sql:
        """Return the points by the first side's slot, and for a pair then by the second's."""
        if not sides:
            return number(float(points))
        side = sides[0]
        tests = self._tests(side)
        if side.groups is None:
            # Special codes and missing cells, then upper bounds. The top range takes the rest.
            otherwise = points[side.count - 1]
            ends = [s for s in range(side.count - 1) if np.any(points[s] != points[s + 1])]
            slots = [side.count, *ends] if np.any(points[side.count] != otherwise) else ends
            slots = [*range(side.count + 2, side.count + 2 + len(side.codes)), *slots]
        else:
            otherwise = points[side.count + 1]
            slots = [slot for slot in tests if np.any(points[slot] != otherwise)]
        branches = [(tests[slot], self._points(sides[1:], points[slot])) for slot in slots]
        rest = self._points(sides[1:], otherwise)
        return written(self._dialect.write(case(branches, rest))) if branches else rest

    def _slot_tests(self, side: Ranges) -> dict[int, Sql]:
        column = self._cells.column(self._attributes[side.column])
        if side.groups is None:
            tests = {slot: column.compare("<", cut) for slot, cut in enumerate(side.cuts)}
            for slot, code in enumerate(side.codes, side.count + 2):
                tests[slot] = column.compare("==", code)
        else:
            members = [np.flatnonzero(side.groups == slot).tolist() for slot in range(side.count)]
            tests = {slot: column.is_among(codes) for slot, codes in enumerate(members)}
        tests[side.count] = column.is_missing()
        return {slot: written(self._dialect.write(test)) for slot, test in tests.items()}
