"""One fold's model, refitted as columns leave, and what its held-out rows lose without each."""

from typing import NamedTuple

import numpy as np

from ...data.target import predictions_of
from ...evaluation.splits import Split
from .. import constants as c
from ..additive.backfitting import Backfitting
from ..additive.pairs import find_pairs
from ..soft.nominating import nominated
from ..table import SearchTable
from .trees import Rows, add_swap_changes, boost

#: Trees read a column in so many bins at most.
_MOST_BINS = 64
#: The most numbers in the changes of all columns' swaps, which is 80 MB.
_MOST_CHANGES = 20_000_000


class Outcome(NamedTuple):
    predictions: np.ndarray  #: of the held-out rows
    #: Per column, by how much a held-out row's loss grows without it if nothing stands in for it.
    reliance: np.ndarray
    variance: np.ndarray  #: of that figure


class Fold:
    def __init__(self, table: SearchTable, split: Split) -> None:
        self._table = table
        self._train, self._test = split
        self._held_codes = table.codes.take(self._test, axis=1)
        self._held_decision = table.decision[self._test]
        codes, decision = table.codes.take(self._train, axis=1), table.decision[self._train]
        self.additive = Backfitting(table.granules, codes, decision, table.directions, table.pause)
        self._nominated: list[int] = []
        self._searched_at = np.inf  #: the number of columns at which pairs were last sought
        self._units = np.unique(table.blocks[self._test], return_inverse=True)[1]

    def fit(self, columns: np.ndarray, weighs: bool = True) -> Outcome:
        """Fit some columns, starting from the last fit. They are given the most needed first."""
        table, additive = self._table, self.additive
        columns = table.screened(columns, self._train, c.MOST_FITTED)
        self._fit_additive(columns)
        scores = additive.scores_of(self._held_codes)
        free = columns[table.directions[columns] == 0]  # trees would not keep to an order
        trees, held_bins = [], np.empty((len(scores), 0), np.uint8)
        if len(free):
            rows = slice(c.MOST_TREE_ROWS)
            bins = [self._bins(column) for column in free]
            train_bins = _binned(bins, additive.codes[free, rows])
            held_bins = _binned(bins, self._held_codes[free])
            train = Rows(train_bins, additive.decision[rows], additive.scores[rows].copy())
            places = {column: place for place, column in enumerate(free)}
            nominees = np.array([places[one] for one in self._nominated if one in places], int)
            starts = nominees, np.arange(len(free))
            trees = boost(train, Rows(held_bins, self._held_decision, scores), starts, table.pause)

        reliance, variance = np.zeros((2, len(table.codes)))
        if weighs:
            n_rows = min(len(scores), max(_MOST_CHANGES // scores.shape[1] // len(columns), 100))
            partners = np.roll(np.arange(n_rows), 1)  # the rows are in no meaningful order
            changes = np.zeros((len(free), n_rows, scores.shape[1]), np.float32)
            add_swap_changes(trees, held_bins[:n_rows], held_bins[partners], changes)
            by_trees = dict(zip(free, changes, strict=True))
            decision = self._held_decision[slice(n_rows)]
            losses = decision.losses(scores[:n_rows])
            for column in columns:
                table.pause()
                change = by_trees.get(column, 0) + self._swap_change(column, partners)
                if np.any(change):
                    # A wrong value costs twice what no value would.
                    lost = (decision.losses(scores[:n_rows] + change) - losses) / 2
                    lost *= decision.weights / decision.weights.sum()
                    reliance[column] = lost.sum()
                    by_row = lost - lost.mean()
                    by_unit = np.bincount(self._units[:n_rows], by_row)
                    variance[column] = max(by_unit @ by_unit, by_row @ by_row)  # for a few groups
        return Outcome(predictions_of(scores, table.decision.by_class), reliance, variance)

    def _fit_additive(self, columns: np.ndarray) -> None:
        additive = self.additive
        fitted = [key[0] for key in additive.terms if len(key) == 1]
        additive.drop(np.setdiff1d(fitted, columns))
        new = columns[~np.isin(columns, fitted)]
        additive.add_columns(new)
        additive.run(c.FIRST_SWEEPS if len(new) else c.LATER_SWEEPS)

        # A pair may show only once the columns that stood in for it have gone.
        free = columns[self._table.directions[columns] == 0].tolist()
        if len(new) or len(columns) <= self._searched_at / 2:
            pairs = find_pairs(additive, free, c.MOST_PAIRS)
            for pair in pairs:
                additive.add(pair)
            additive.run(c.LATER_SWEEPS if pairs else 0)
            if not np.isfinite(self._searched_at):
                self._nominated = nominated(self._table, self._train, free, additive)
            self._searched_at = len(columns)

    def _bins(self, column: int) -> np.ndarray:
        """Return each granule's bin. Categories are in the order of their points."""
        points = self.additive.terms[column,].points
        places = np.arange(len(points))
        if self._table.granules.levels[column]:
            leading = points[:, points.std(axis=0).argmax()]
            if len(points) > _MOST_BINS and not leading.any():
                return np.zeros(len(points), np.uint8)
            places = leading.argsort(kind="stable").argsort()
        return np.asarray(places * min(len(points), _MOST_BINS) // len(points), np.uint8)

    def _swap_change(self, column: int, partners: np.ndarray) -> np.ndarray | float:
        """Return how the first held-out rows' points change with their partners' cells."""
        change: np.ndarray | float = 0.0
        for key, term in self.additive.terms.items():
            if column in key and term.evidence:
                own = {other: self._held_codes[other, : len(partners)] for other in key}
                swapped = own | {column: self._held_codes[column, partners]}
                points = term.points.astype(np.float32)
                change += points.take(term.cells(swapped), 0) - points.take(term.cells(own), 0)
        return change

    def features(self, columns: np.ndarray) -> np.ndarray:
        """Return rows x columns x 2: each column's place among its bins, and its points."""
        codes = self.additive.codes[:, : c.OVERLAP_ROWS]
        features = np.zeros((codes.shape[1], len(columns), 2), np.float32)
        for i, column in enumerate(columns):
            if term := self.additive.terms.get((column,)):
                features[:, i, 0] = self._bins(column)[codes[column]]
                features[:, i, 1] = term.points[codes[column], term.points.std(axis=0).argmax()]
        return features


def _binned(bins: list[np.ndarray], codes: np.ndarray) -> np.ndarray:
    return np.column_stack([own.take(cells) for own, cells in zip(bins, codes, strict=True)])
