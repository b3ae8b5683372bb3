"""Seeded samples and folds that keep every class."""

import numpy as np

_AT_LEAST_PER_CLASS = 40


def _shuffled_classes(labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    order = random.permutation(len(labels))
    return order[np.argsort(labels[order], kind="stable")]


def sample_rows(labels: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """Return about `size` rows, each class in proportion, and more of a rare one."""
    if size >= len(labels):
        return np.arange(len(labels))
    counts, order = np.bincount(labels), _shuffled_classes(labels, random)
    floor = min(_AT_LEAST_PER_CLASS, max(1, size // (4 * len(counts))))
    quota = np.maximum(np.round(counts * size / len(labels)), floor)
    rank = np.arange(len(labels)) - np.repeat(counts.cumsum() - counts, counts)
    return np.sort(order[rank < np.repeat(quota, counts)])


def assign_folds(labels: np.ndarray, n_folds: int, random: np.random.Generator) -> np.ndarray:
    """Return each row's fold, stratified. The only row of a class gets -1: it is never held out."""
    folds = np.empty(len(labels), int)
    order = _shuffled_classes(labels, random)
    testable = np.bincount(labels)[labels[order]] > 1
    folds[order] = np.where(testable, (testable.cumsum() - 1) % n_folds, -1)
    return folds
