"""One fold's model, refitted as columns leave, and what its held-out rows lose without each."""

from typing import NamedTuple

import numpy as np

from ...additive.backfitting import Backfitting
from ...additive.pairs import find_pairs
from ...data.target import predictions_of
from ...evaluation.splits import Split
from ...inference.dependence import variance_of_sum
from .. import constants as c
from ..table import SearchTable
from .nominating import nominated
from .trees import BinnedRows, BoostedTree, add_swap_changes, boost

#: The most bins in which trees read a column. They must fit into a byte.
_MOST_BINS = 64
#: The most numbers in the changes of all columns' swaps, which is 80 MB, and the rows even so.
_MOST_CHANGES, _FEWEST_SWAPPED = 20_000_000, 100


class FoldOutcome(NamedTuple):
    predictions: np.ndarray  #: of the held-out rows
    #: Per column, by how much a held-out row's loss grows without it if nothing stands in for it.
    reliance: np.ndarray
    variance: np.ndarray  #: of that figure


class FoldModel:
    """The additive model of a fold's training rows, with boosted trees on what it leaves."""

    def __init__(self, table: SearchTable, split: Split) -> None:
        self._table = table
        self._train, self._test = split
        self._held_codes = table.codes.take(self._test, axis=1)
        self._held_decision = table.decision[self._test]
        codes = table.codes.take(self._train, axis=1)
        decision = table.decision[self._train]
        self.additive = Backfitting(table.granules, codes, decision, table.directions, table.pause)
        self._nominated: list[int] = []
        self._searched_at = np.inf  #: the number of columns at which pairs were last sought
        self._units = np.unique(table.blocks[self._test], return_inverse=True)[1]

    def fit(self, columns: np.ndarray, weighs: bool) -> FoldOutcome:
        """Fit some columns, starting from the last fit. They are given the most needed first."""
        table = self._table
        columns = table.screened(columns, self._train, c.MOST_FITTED)
        self._fit_additive(columns)
        scores = self.additive.scores_of(self._held_codes)
        free = columns[table.directions[columns] == 0]  # trees would not keep to an order
        trees, held_bins = self._boost(free, scores)
        predictions = predictions_of(scores, table.decision.by_class)

        reliance, variance = np.zeros((2, len(table.codes)))
        if not weighs:
            return FoldOutcome(predictions, reliance, variance)

        # Permutation importance: each row takes one cell from the row before it.
        n_outputs = scores.shape[1]
        affordable = max(_MOST_CHANGES // n_outputs // len(columns), _FEWEST_SWAPPED)
        scores = scores[:affordable]
        partners = np.roll(np.arange(len(scores)), 1)  # the rows are in no meaningful order
        changes = np.zeros((len(free), *scores.shape), np.float32)
        add_swap_changes(trees, held_bins[: len(scores)], held_bins[partners], changes)
        by_trees = dict(zip(free, changes, strict=True))
        decision = self._held_decision[slice(len(scores))]
        losses = decision.losses(scores)
        clusterings = [self._units[: len(scores)]]
        for column in columns:
            table.pause()
            change = by_trees.get(column, 0) + self._swap_change(column, partners)
            if np.any(change):
                # A wrong value costs twice what no value would.
                lost = (decision.losses(scores + change) - losses) / 2
                lost *= decision.weights / decision.weights.sum()
                reliance[column] = lost.sum()
                variance[column] = variance_of_sum(lost, clusterings).value
        return FoldOutcome(predictions, reliance, variance)

    def _boost(
        self, columns: np.ndarray, held_scores: np.ndarray
    ) -> tuple[list[BoostedTree], np.ndarray]:
        """Add trees to the held-out scores in place. Return them, and the held-out rows' bins."""
        if not len(columns):
            return [], np.empty((len(held_scores), 0), np.uint8)
        additive = self.additive
        rows = slice(c.MOST_TREE_ROWS)
        bins = [self._bins(column) for column in columns]
        train_bins = _binned(bins, additive.codes[columns, rows])
        train = BinnedRows(train_bins, additive.decision[rows], additive.scores[rows].copy())
        held_bins = _binned(bins, self._held_codes[columns])
        held = BinnedRows(held_bins, self._held_decision, held_scores)
        places = {column: place for place, column in enumerate(columns)}
        nominees = np.array([places[one] for one in self._nominated if one in places], int)
        starts = nominees, np.arange(len(columns))
        return boost(train, held, starts, self._table.pause), held_bins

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
            term = self.additive.terms.get((column,))
            if term:
                features[:, i, 0] = self._bins(column)[codes[column]]
                features[:, i, 1] = term.points[codes[column], term.points.std(axis=0).argmax()]
        return features


def _binned(bins: list[np.ndarray], codes: np.ndarray) -> np.ndarray:
    return np.column_stack([own.take(cells) for own, cells in zip(bins, codes, strict=True)])
