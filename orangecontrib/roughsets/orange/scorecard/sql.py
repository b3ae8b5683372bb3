"""A scorecard as SQL."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import cast

import numpy as np
from Orange.data import Variable
from sqlglot import exp

from ...core.models.ranges import Ranges
from ...core.options import checks
from ...core.scorecard.card import N_REASONS, Scorecard
from ..door.profile import TrainingProfile
from ..sql.cells import Cells
from ..sql.dialects import Sql, case, dialect_named, double, number, written

#: What the SQL can give, each with its title.
OUTPUTS = {
    "prediction": "The prediction",
    "total": "The total",
    "probability": "The probability",
    "reasons": "The reason codes",
}


class CardSql:
    """Writes each total as the start plus one CASE for each column or pair.

    `classes` are empty if the card predicts a number.
    """

    def __init__(
        self,
        card: Scorecard,
        attributes: Sequence[Variable],
        classes: Sequence[str],
        dialect: str,
        profile: TrainingProfile | None,
    ) -> None:
        self._card = card
        self._attributes = attributes
        self._classes = classes
        self._dialect = dialect_named(dialect)
        self._cells = Cells(self._dialect, profile)
        self._tests = cache(self._slot_tests)

    def written(self, output: str, codes: Sequence[str]) -> str:
        """`codes` has each attribute's reason code."""
        if checks.choice("output", output, OUTPUTS) == "reasons":
            return self._reasons(codes)
        totals = [self._total(place) for place in range(len(self._card.start))]
        if len(totals) > 1:
            return self._of_many_classes(totals, output)
        return self._cells.around(self._of_one_total(totals[0], output))

    def _of_one_total(self, total: Sql, output: str) -> str:
        dialect = self._dialect
        scale = self._card.scale
        if output == "total":
            return dialect.write(total)
        if scale.bounds:
            if output == "probability":
                raise ValueError(
                    "A number has no probability. Ask for the prediction or the total."
                )
            low, high = map(double, scale.bounds)
            amount = double(scale.unit) * total
            return dialect.write(dialect.fill(dialect.clipped, x=amount, low=low, high=high))
        assert scale.target is not None
        if output == "probability":
            distance = exp.paren(total - exp.paren(double(scale.even))) if scale.even else total
            sign = "-" if scale.shown == scale.target else ""
            log_odds = double(scale.unit) * distance
            return dialect.write(dialect.fill(f"1 / (1 + EXP({sign}(x)))", x=log_odds))
        above, below = (dialect.string(self._classes[i]) for i in (scale.target, 1 - scale.target))
        return dialect.write_case([(total >= scale.threshold, above)], below)

    def _of_many_classes(self, totals: list[Sql], output: str) -> str:
        dialect = self._dialect
        classes = self._classes
        rows = [[number(label), total] for label, total in enumerate(totals)]
        table = dialect.write_table("totals", ["choice", "total"], rows)
        if output == "prediction":
            query = "SELECT choice FROM totals ORDER BY total DESC, choice LIMIT 1"
            branches = [(number(label), dialect.string(name)) for label, name in enumerate(classes)]
            winner = dialect.write_query(query, table)
            return self._cells.around(dialect.write_case(branches[1:], branches[0][1], winner))
        if output == "total":
            return self._named(
                {f"Total of {c}": dialect.write(t) for c, t in zip(classes, totals, strict=True)}
            )
        odds = f"EXP({double(self._card.scale.unit).sql()} * total)"
        query = f"SELECT SUM(CASE WHEN choice = {{}} THEN {odds} END) / SUM({odds}) FROM totals"
        shares = {
            f"Probability of {name}": dialect.write_query(query.format(label), table)
            for label, name in enumerate(classes)
        }
        return self._named(shares)

    def _reasons(self, codes: Sequence[str]) -> str:
        """Rank the columns by their points toward the bad class, less their mean."""
        card = self._card
        dialect = self._dialect
        if card.scale.bad is None:
            raise ValueError(
                "Reason codes need a decision with two classes. Ask for the total instead."
            )
        if not card.terms:
            raise ValueError("The card uses no column, so there are no reasons.")
        shares: dict[int, list[str]] = {column: [] for column in card.columns}
        for term in card.terms:
            share = dialect.write(
                self._points(term.ranges, card.shares(term, card.scale.bad), double)
            )
            for side in term.ranges:
                shares[side.column].append(share)
        rows = [[number(column), written(" + ".join(own))] for column, own in shares.items()]
        table = dialect.write_table("reasons", ["place", "lost"], rows)
        query = "SELECT place FROM reasons WHERE lost > 0 ORDER BY lost DESC, place LIMIT 1 OFFSET "
        branches = [(number(column), dialect.string(codes[column])) for column in shares]
        columns = {}
        for rank in range(N_REASONS):
            place = dialect.write_query(f"{query}{rank}", table)
            columns[f"Reason code {rank + 1}"] = dialect.write_case(branches, exp.null(), place)
        return self._named(columns)

    def _named(self, columns: Mapping[str, str]) -> str:
        named = [
            exp.alias_(written(self._cells.around(sql)), name, quoted=True)
            for name, sql in columns.items()
        ]
        return ",\n".join(self._dialect.write(cast(Sql, column)) for column in named)

    def _total(self, place: int) -> Sql:
        parts = [str(self._card.start[place])]
        for term in self._card.terms:
            points = term.points[..., place]
            if points.any():
                parts.append(self._dialect.write(self._points(term.ranges, points, number)))
        return written("(\n    " + "\n    + ".join(parts) + "\n  )")

    def _points(
        self, sides: Sequence[Ranges], points: np.ndarray, literal: Callable[[float], Sql]
    ) -> Sql:
        """Return the points by the first side's slot, and for a pair then by the second's."""
        if not sides:
            return literal(float(points))
        side = sides[0]
        tests = self._tests(side)
        if side.groups is None:
            # Special codes and missing cells, then upper bounds. The top range takes the rest.
            otherwise = points[side.count - 1]
            ends = [s for s in range(side.count - 1) if np.any(points[s] != points[s + 1])]
            slots = [side.count, *ends] if np.any(points[side.count] != otherwise) else ends
            slots = [*range(side.count + 2, side.count + 2 + len(side.codes)), *slots]
        else:
            otherwise = points[side.unseen]
            slots = [slot for slot in tests if np.any(points[slot] != otherwise)]
        branches = [(tests[slot], self._points(sides[1:], points[slot], literal)) for slot in slots]
        rest = self._points(sides[1:], otherwise, literal)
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
