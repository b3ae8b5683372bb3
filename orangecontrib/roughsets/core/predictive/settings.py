"""Everything that decides what Prediction returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from ..data.prices import Prices, as_prices
from ..exact.relations.granulation import Granulation
from ..options import checks
from ..options.settings import Checked, Count, Flag, Names, Number, Points, Setting


@dataclass(kw_only=True, eq=False, repr=False)
class PredictionSettings(Checked):
    size: Annotated[int | None, Count()] = None
    max_loss: Annotated[float | None, Points()] = None
    keep: Annotated[Iterable[str], Names()] = ()
    never: Annotated[Iterable[str], Names()] = ()
    prices: Annotated[Prices | None, Setting()] = None
    budget: Annotated[float | None, Setting()] = None
    granulation: Granulation | None = None
    three_way: Annotated[bool, Flag()] = True
    confidence: Annotated[float, Number(low=0.5, high=1, exclude=1)] = 0.95
    random_state: int | None = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.random_state = checks.seed(self.random_state)
        self.prices = None if self.prices is None else as_prices(self.prices)
        if self.granulation is not None:
            checks.instance("granulation", self.granulation, Granulation, "Granulation(bins=5)")
        if self.budget is not None:
            self.budget = checks.number("budget", self.budget, 0)
            if self.prices is None:
                raise ValueError("There is a budget, but there are no prices. Give them too.")
        checks.marks(self.keep, self.never, self.size)
