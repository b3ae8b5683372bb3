"""Pairs of columns that act together: where the residuals differ over a grid of both (GA2M)."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from .backfitting import Backfitting
from .model import Term

#: A column's coarse granules. It has one more for missing cells.
_SIDE = 8
#: The grids that are tried, by how many coarse granules they join.
_JOINED = (4, 2, 1)
#: The variances that are tried for a cell's points, as in `smoothing` but fewer, for speed.
_VARIANCES: np.ndarray = np.array([0.03, 0.1, 0.3, 1.0], np.float32) ** 2
#: Rows times pairs in one scan, about a tenth of a second. A larger table is scanned in part.
_WORK = 100_000_000
#: With this many columns, a scan still has 500 rows.
_MOST_COLUMNS = 632
#: The pairs whose sums stay in the processor's cache.
_BATCH = 512
#: Of several outputs, the scan reads the directions in which the scores vary most.
_DIRECTIONS = 2
#: Beyond the logarithm of the pairs tried, the evidence that a pair needs: 1 scan in 100 errs.
_MARGIN = 3.0


class Pair(NamedTuple):
    evidence: float  #: the log Bayes factor of its best grid
    columns: tuple[int, int]
    joined: int  #: how many coarse granules that grid joins


def ranked_pairs(fit: Backfitting, columns: Sequence[int]) -> list[Pair]:
    """Return the pairs that the fit lacks and its residuals speak for, the strongest first.

    The rows must be in no meaningful order.
    """
    from .counting import tally_pairs

    n_pairs = len(columns) * (len(columns) - 1) // 2
    if not n_pairs:
        return []
    stride = math.ceil(len(fit.scores) * n_pairs / _WORK)
    rows = slice(None, None, stride)
    coarse = [coarse_granules(fit, column) for column in columns]
    cells = [own[fit.codes[column, rows]] for own, column in zip(coarse, columns, strict=True)]
    codes = np.array(cells, np.uint8)
    directions = _directed_derivatives(fit, rows)

    found = []
    firsts, seconds = np.triu_indices(len(columns), 1)
    for start in range(0, n_pairs, _BATCH):
        fit.pause()
        some = firsts[start : start + _BATCH], seconds[start : start + _BATCH]
        sums = np.zeros((len(directions), len(some[0]), _SIDE + 1, _SIDE + 1, 2), np.float32)
        for derivatives, own_sums in zip(directions, sums, strict=True):
            tally_pairs(codes, *some, derivatives, own_sums)
        evidences = np.array([_evidence(sums, joined) for joined in _JOINED])
        for pair in np.flatnonzero(evidences.max(axis=0) > 0):
            grid = evidences[:, pair].argmax()
            key = columns[some[0][pair]], columns[some[1][pair]]
            if key not in fit.terms and key[::-1] not in fit.terms:
                found.append(Pair(evidences[grid, pair], key, _JOINED[grid]))
    return sorted(found, reverse=True)


def find_pairs(fit: Backfitting, columns: Sequence[int], most: int) -> list[Term]:
    """Return new terms for the strongest pairs that are beyond chance."""
    columns = list(columns)[:_MOST_COLUMNS]
    terms = []
    for evidence, key, joined in ranked_pairs(fit, columns)[:most] if most else ():
        if evidence > np.log(math.comb(len(columns), 2)) + _MARGIN:
            places = (_joining(joined)[coarse_granules(fit, column)] for column in key)
            grids = tuple(np.unique(own, return_inverse=True)[1] for own in places)
            n_cells = (grids[0].max() + 1) * (grids[1].max() + 1)
            terms.append(Term(key, np.zeros((n_cells, fit.scores.shape[1])), grids))
    return terms


def coarse_granules(fit: Backfitting, column: int) -> np.ndarray:
    """Join a column's granules into some of about equal rows. Categories go by their points."""
    n_ordered = fit.granules.n_ordered(column)
    points = fit.terms[column,].points[:n_ordered]
    counts = np.bincount(fit.codes[column], minlength=n_ordered)[:n_ordered]
    order = np.arange(len(counts))
    if n_ordered > _SIDE and not fit.granules.has_neighbors(column):
        order = np.lexsort((-counts, points[:, points.std(axis=0).argmax()]))
    coarse = np.full(len(fit.terms[column,].points), _SIDE)  # special codes join the missing cells
    if len(counts) <= _SIDE:
        coarse[order] = order * _SIDE // len(counts)
    else:
        middles = counts[order].cumsum() - counts[order] / 2
        coarse[order] = np.minimum(_SIDE * middles // max(counts.sum(), 1), _SIDE - 1)
    return coarse


def _joining(joined: int) -> np.ndarray:
    """Return each coarse granule's place in a grid. Missing cells stay apart."""
    return np.arange(_SIDE + 1) // joined


@cache
def _joining_cells(joined: int) -> np.ndarray:
    """Return the cells of the finest grid x those of a coarser one that they lie in."""
    member = np.eye(_SIDE // joined + 1, dtype=np.float32)[_joining(joined)]
    return np.kron(member, member)


def _directed_derivatives(fit: Backfitting, rows: slice) -> list[np.ndarray]:
    """Return rows x (gradient, curvature) along a few directions of the outputs."""
    derivatives = fit.decision.derivatives(fit.scores)[rows]
    gradients, curvatures = np.hsplit(derivatives, 2)
    axes = np.linalg.eigh(gradients.T @ gradients)[1].T[::-1][:_DIRECTIONS]
    return [np.column_stack([gradients @ axis, curvatures @ axis**2]) for axis in axes]


def _evidence(sums: np.ndarray, joined: int) -> np.ndarray:
    """Return per pair the logarithm of how much likelier the residuals are with its grid."""
    cells = sums.reshape(-1, (_SIDE + 1) ** 2, 2)
    shape = *sums.shape[:2], -1
    gradient = (cells[..., 0].copy() @ _joining_cells(joined)).reshape(shape)
    curvature = (cells[..., 1].copy() @ _joining_cells(joined)).reshape(shape)
    best = np.zeros(sums.shape[1])
    for variance in _VARIANCES:
        doubt = 1 + variance * curvature
        evidence = (variance * gradient**2 / doubt - np.log(doubt)).sum(axis=(0, 2)) / 2
        best = np.maximum(best, evidence)
    return best
