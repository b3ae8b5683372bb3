"""What columns cost."""

import difflib
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...stored import stored
from ..options import checks
from ..options.checks import listing
from .folding import folded
from .numerals import COMMA, POINT, is_currency, numeral


@stored("prices")
@dataclass(frozen=True)
class Prices:
    """The price of each column, and prices that several columns share.

    own: by column. A price is a number, or text such as "$5.17". Letter case need not match.
    shared: by a name of your choice, a price and the columns for which it is paid once. A column
        that is only listed here has no price of its own.

    >>> prices = Prices({"fat": 5, "sugar": "$3.50"}, shared={"blood": (2, ("fat", "sugar"))})
    >>> prices.of(["Sugar"]), prices.of(["fat", "sugar"])
    (5.5, 10.5)
    """

    own: Mapping[str, Any] = field(default_factory=dict)
    shared: Mapping[str, tuple[Any, Iterable[str]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        checks.instance("own", self.own, Mapping, "{'age': 1, 'sugar': 3.1}")
        checks.instance("shared", self.shared, Mapping, "{'blood': (2.1, ('fat', 'sugar'))}")
        for name, entry in self.shared.items():
            if not isinstance(entry, tuple | list) or len(entry) != 2:
                raise ValueError(
                    f"The shared price '{name}' is {entry!r}. Give a price and its columns, such "
                    "as (2.1, ('fat', 'sugar'))."
                )
        names = checks.names("own", self.own)
        given = [*self.own.values(), *(price for price, _ in self.shared.values())]
        amounts = iter(_amounts([*names, *self.shared], given))
        own = {name: next(amounts) for name in names}
        shared = {}
        for name, (_, columns) in self.shared.items():
            shared[str(name)] = next(amounts), checks.names(f"The columns of '{name}'", columns)
        object.__setattr__(self, "own", own)
        object.__setattr__(self, "shared", shared)

    def __hash__(self) -> int:
        return hash((frozenset(self.own.items()), frozenset(self.shared.items())))

    def of(self, names: Iterable[str]) -> float:
        """Return what a set of columns costs."""
        names = checks.names("names", names)
        return tariff(self, names).of(range(len(names)))


@dataclass(frozen=True, eq=False)
class Tariff:
    """Prices by the positions of a table's attributes."""

    own: np.ndarray
    fees: np.ndarray  #: the shared prices
    users: np.ndarray  #: fees x attributes, whether one needs it

    @classmethod
    def flat(cls, n_attributes: int) -> "Tariff":
        return cls(np.ones(n_attributes), np.empty(0), np.empty((0, n_attributes), bool))

    def of(self, columns: Iterable[int]) -> float:
        taken = list(columns)
        total = math.fsum((*self.own[taken], *self.fees[self.users[:, taken].any(axis=1)]))
        return float(f"{total:.14g}")  # so that 0.1 and 0.2 fit a budget of 0.3

    def further(self, columns: Iterable[int]) -> np.ndarray:
        """Return what each other attribute would add to the price of these."""
        unpaid = ~self.users[:, list(columns)].any(axis=1)
        return np.asarray(self.own + self.fees[unpaid] @ self.users[unpaid])


def as_prices(value: Any) -> Prices:
    value = Prices(value) if isinstance(value, Mapping) else value
    checks.instance("prices", value, Prices, "Prices({'age': 1, 'sugar': 3.1})")
    return value


def _amounts(names: Sequence[str], given: Sequence[Any]) -> list[float]:
    texts = [price for price in given if isinstance(price, str)]
    units = {parts.unit for parts in map(numeral, texts) if parts}
    currencies = sorted(filter(is_currency, units))
    if len(currencies) > 1:
        raise ValueError(f"The prices are in {listing(currencies)}. Convert them to one currency.")
    amounts = [text for text in texts if np.isfinite(amount(text))]
    with_point = any(np.isnan(amount(text, [COMMA])) for text in amounts)
    with_comma = any(np.isnan(amount(text, [POINT])) for text in amounts)
    signs = (COMMA, POINT) if with_comma else (POINT, COMMA)
    found = [amount(price, signs) for price in given]
    for name, price, value in zip(names, given, found, strict=True):
        if not 0 <= value < math.inf:
            fault = "negative" if value < 0 else "not a number"
            raise ValueError(f"The price of '{name}' is {fault}: {price!r}. Give 0 or more.")
        other = amount(price)
        if with_point and with_comma and other != value:
            raise ValueError(
                f"The price of '{name}', {price}, may be {value:g} or {other:g}, as the list has "
                "both decimal points and decimal commas. Use only one of them."
            )
    return found


def amount(price: Any, signs: Sequence[str] = (POINT, COMMA)) -> float:
    """Return a price as a number, read with the first decimal sign that fits; else NaN."""
    if not isinstance(price, str):
        return float(price) if hasattr(price, "__float__") and np.ndim(price) == 0 else math.nan
    if price.strip().casefold() == "free":
        return 0.0
    parts = numeral(price)
    if parts is None or parts.limit or (parts.unit and not is_currency(parts.unit)):
        return math.nan
    values = (parts.value(sign) for sign in signs)
    return next((value for value in values if not math.isnan(value)), math.nan)


def positions(listed: Iterable[str], names: Sequence[str]) -> dict[str, int]:
    """Return where listed names are among `names`: as spelt, or else but for case and spaces."""
    exact = {name: i for i, name in enumerate(names)}
    alike: dict[str, list[int]] = {}
    for i, name in enumerate(names):
        alike.setdefault(folded(name), []).append(i)
    found = {}
    for name in listed:
        places = [exact[name]] if name in exact else alike.get(folded(name), [])
        if len(places) == 1:
            found[name] = places[0]
    return found


def _listed(prices: Prices) -> list[str]:
    members = (name for _, columns in prices.shared.values() for name in columns)
    return list(dict.fromkeys([*prices.own, *members]))


def unpriced(prices: Prices, names: Sequence[str]) -> list[str]:
    priced = set(positions(_listed(prices), names).values())
    return [name for i, name in enumerate(names) if i not in priced]


def strangers(prices: Prices, names: Sequence[str]) -> list[str]:
    """Return the listed names that are none of these."""
    listed = _listed(prices)
    found = positions(listed, names)
    return [name for name in listed if name not in found]


def tariff(prices: Prices, names: Sequence[str], unused: Collection[str] = ()) -> Tariff:
    """Match prices with attributes. Those that are `unused` need none."""
    absent = [name for name in unpriced(prices, names) if name not in unused]
    if absent:
        message = f"There is no price for {listing(absent)}. Give each column one, 0 if it is free."
        close = difflib.get_close_matches(absent[0], strangers(prices, names), n=1, cutoff=0.7)
        if close:
            message += f" Is '{close[0]}' in the list meant to be '{absent[0]}'?"
        raise ValueError(message)
    place = positions(_listed(prices), names)
    own: dict[int, float] = {}
    for name in filter(place.__contains__, prices.own):
        meant = names[place[name]]
        if name != meant and meant in prices.own:
            continue  # where one spelling is exact, the other is that of another column
        price = prices.own[name]
        if own.setdefault(place[name], price) != price:
            raise ValueError(f"'{meant}' has two prices, under two spellings. Keep one.")
    users = np.zeros((len(prices.shared), len(names)), bool)
    for row, (_, columns) in zip(users, prices.shared.values(), strict=True):
        row[[place[name] for name in columns if name in place]] = True
    fees = np.array([price for price, _ in prices.shared.values()], float)
    return Tariff(np.array([own.get(i, 0.0) for i in range(len(names))]), fees, users)
