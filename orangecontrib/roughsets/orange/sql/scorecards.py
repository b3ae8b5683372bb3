"""A scorecard as SQL."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
from Orange.data import Variable

from ...core.models.ranges import Ranges
from ...core.options import checks
from ...core.scorecard.card import N_REASONS, Scorecard
from .cells import Cells
from .dialects import case, double, number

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
        self, card: Scorecard, attributes: Sequence[Variable], classes: Sequence[str], cells: Cells
    ) -> None:
        self._attributes = attributes
        self._card = card
        self._classes = classes
        self._cells = cells
        self._dialect = cells.dialect
        self._tests = cache(self._slot_tests)

    def written(self, output: str, codes: Sequence[str]) -> str:
        """`codes` has each attribute's reason code."""
        if checks.choice("output", output, OUTPUTS) == "reasons":
            return self._reasons(codes)
        totals = [self._total(place) for place in range(len(self._card.start))]
        if len(totals) > 1:
            return self._of_many_classes(totals, output)
        return self._cells.around(self._of_one_total(totals[0], output))

    def _of_one_total(self, total: str, output: str) -> str:
        dialect = self._dialect
        scale = self._card.scale
        if output == "total":
            return total
        if scale.bounds:
            if output == "probability":
                raise ValueError(
                    "A number has no probability. Ask for the prediction or the total."
                )
            low, high = map(double, scale.bounds)
            amount = f"{double(scale.unit)} * {total}"
            return dialect.fill(dialect.clipped, x=amount, low=low, high=high)
        assert scale.target is not None
        if output == "probability":
            distance = f"({total} - ({double(scale.even)}))" if scale.even else total
            sign = "-" if scale.shown == scale.target else ""
            return f"1 / (1 + EXP({sign}({double(scale.unit)} * {distance})))"
        above, below = (dialect.string(self._classes[i]) for i in (scale.target, 1 - scale.target))
        return case([(f"{total} >= {scale.threshold}", above)], below, in_lines=True)

    def _of_many_classes(self, totals: list[str], output: str) -> str:
        dialect = self._dialect
        classes = self._classes
        if output == "total":
            return self._named({f"Total of {c}": t for c, t in zip(classes, totals, strict=True)})
        rows = [[str(label), total] for label, total in enumerate(totals)]
        table = dialect.table_of("totals", ["choice", "total"], rows)
        if output == "prediction":
            query = "(SELECT choice FROM t ORDER BY total DESC, choice LIMIT 1)"
            return self._cells.around(dialect.name_at(dialect.standard(query, t=table), classes))
        odds = f"EXP({double(self._card.scale.unit)} * total)"
        query = f"(SELECT SUM(CASE WHEN choice = n THEN {odds} END) / SUM({odds}) FROM t)"
        shares = {
            f"Probability of {name}": dialect.standard(query, n=str(label), t=table)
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
            share = self._points(term.ranges, card.shares(term, card.scale.bad), double)
            for side in term.ranges:
                shares[side.column].append(share)
        rows = [[str(column), " + ".join(own)] for column, own in shares.items()]
        table = dialect.table_of("reasons", ["place", "lost"], rows)
        query = "(SELECT place FROM t WHERE lost > 0 ORDER BY lost DESC, place LIMIT 1 OFFSET {})"
        branches = [(str(column), dialect.string(codes[column])) for column in shares]
        columns = {}
        for rank in range(N_REASONS):
            place = dialect.standard(query.format(rank), t=table)
            columns[f"Reason code {rank + 1}"] = case(branches, "NULL", place, in_lines=True)
        return self._named(columns)

    def _named(self, columns: Mapping[str, str]) -> str:
        around, quoted = self._cells.around, self._dialect.identifier
        return ",\n".join(f"{around(sql)} AS {quoted(name)}" for name, sql in columns.items())

    def _total(self, place: int) -> str:
        parts = [str(self._card.start[place])]
        for term in self._card.terms:
            points = term.points[..., place]
            if points.any():
                parts.append(self._points(term.ranges, points, number))
        return "(\n    " + "\n    + ".join(parts) + "\n  )"

    def _points(
        self, sides: Sequence[Ranges], points: np.ndarray, literal: Callable[[float], str]
    ) -> str:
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
            slots = [*range(side.count + 2, side.n_slots), *slots]
        else:
            otherwise = points[side.unseen]
            slots = [slot for slot in tests if np.any(points[slot] != otherwise)]
        branches = [(tests[slot], self._points(sides[1:], points[slot], literal)) for slot in slots]
        return case(branches, self._points(sides[1:], otherwise, literal))

    def _slot_tests(self, side: Ranges) -> dict[int, str]:
        column = self._cells.column(self._attributes[side.column])
        if side.groups is None:
            tests = {slot: column.compare("<", cut) for slot, cut in enumerate(side.cuts)}
            for slot, code in enumerate(side.codes, side.count + 2):
                tests[slot] = column.compare("==", code)
        else:
            members = [np.flatnonzero(side.groups == slot).tolist() for slot in range(side.count)]
            tests = {slot: column.is_among(codes) for slot, codes in enumerate(members)}
        return tests | {side.count: column.is_missing()}
