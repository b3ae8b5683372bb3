"""A categorical column in SQL, and those that Orange's preprocessors compute."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from .dialects import Sql, any_of, negated
from .numbers import NumberColumn


class CategoryColumn(ABC):
    """Its values are numbered as in the model. A test may be NULL only for a missing cell."""

    @abstractmethod
    def is_missing(self) -> Sql: ...

    @abstractmethod
    def is_among(self, codes: Collection[int]) -> Sql: ...

    def is_none_of(self, codes: Collection[int]) -> Sql:
        """A value that the model has never seen passes, and a missing cell does not."""
        return negated(any_of([self.is_missing(), self.is_among(codes)]))


@dataclass(frozen=True)
class Binned(CategoryColumn):
    """Numbers in ranges. A cut belongs to the range above it."""

    source: NumberColumn
    cuts: Sequence[float]

    def is_missing(self) -> Sql:
        return self.source.is_missing()

    def is_among(self, codes: Collection[int]) -> Sql:
        bounds = [None, *self.cuts, None]
        tests = []
        for is_wanted, run in groupby(range(len(self.cuts) + 1), codes.__contains__):
            if is_wanted:
                ranges = list(run)
                tests.append(self.source.is_within(bounds[ranges[0]], bounds[ranges[-1] + 1]))
        return any_of(tests)


@dataclass(frozen=True)
class Copied(CategoryColumn):
    """Orange's own steps take an unseen value for a missing cell, which they may then fill."""

    source: CategoryColumn
    size: int
    filling: int | None = None

    def is_missing(self) -> Sql:
        if self.filling is None:
            return self._is_outside(range(self.size))
        return any_of([])

    def is_among(self, codes: Collection[int]) -> Sql:
        if self.filling in codes:
            return self._is_outside([code for code in range(self.size) if code not in codes])
        return self.source.is_among(codes)

    def _is_outside(self, codes: Collection[int]) -> Sql:
        return any_of([self.source.is_missing(), negated(self.source.is_among(codes))])
