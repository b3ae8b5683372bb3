"""What a user asks of three-way decisions, in place of costs."""

from dataclasses import dataclass

from ...stored import stored
from ..options import checks


@stored("promise")
@dataclass(frozen=True, kw_only=True)
class Promise:
    """Bounds on the errors of decisions about one class, X. They hold for cases like the rows that
    the thresholds were found on, however wrong the model's probabilities are.

    accept_error: of the rows called "is X", the greatest share that are not.
    reject_error: of the rows called "is not X", the greatest share that are X.
    confidence: how sure it is that all bounds hold together.
    most_deferred: the greatest share of rows that a human can review.

    With one error alone, the other answer is never given. With `most_deferred` alone, the most
    doubtful rows are deferred, and the errors are what follows. With none of the three, the errors
    are chosen to suit the table.

    >>> Promise(reject_error=0.02)
    Promise(accept_error=None, reject_error=0.02, confidence=0.9, most_deferred=None)
    """

    accept_error: float | None = None
    reject_error: float | None = None
    confidence: float = 0.9
    most_deferred: float | None = None

    def __post_init__(self) -> None:
        for name in ("accept_error", "reject_error"):
            if getattr(self, name) is not None:
                checks.number(name, getattr(self, name), 0, 1, exclude=0)
                self._check(name, low=0)
        self._check("confidence", low=0.5)
        if self.most_deferred is not None:
            self._check("most_deferred", low=0)

    def _check(self, name: str, low: float) -> None:
        share = checks.number(name, getattr(self, name), low, 1, exclude=1)
        object.__setattr__(self, name, share)

    @property
    def errors(self) -> tuple[float | None, float | None]:
        """The bounds, by the index of their action: ACCEPT, then REJECT."""
        return self.accept_error, self.reject_error

    @property
    def n_bounds(self) -> int:
        return sum(error is not None for error in self.errors)
