"""What is said of a column holds for all that is made from it."""

from collections.abc import Collection, Iterable

from Orange.data import Domain, Variable

from ...core.data.prices import Prices, positions
from .base import Made
from .texts import answer_names


def sources_of(variable: Variable) -> tuple[str, ...]:
    """Return the names of the file's own columns behind a column: its own, unless it is made."""
    compute = variable.compute_value
    while not isinstance(compute, Made) and getattr(compute, "variable", None) is not None:
        compute = compute.variable.compute_value  # it was converted after it was made
    return compute.sources if isinstance(compute, Made) else (variable.name,)


def with_made(domain: Domain, names: Iterable[str]) -> tuple[str, ...]:
    """Return the names, and those of the attributes that are made from any of them."""
    names = tuple(names)
    given = set(names)
    attributes = domain.attributes if names else ()
    made = (v.name for v in attributes if not given.isdisjoint(sources_of(v)))
    return tuple(dict.fromkeys((*names, *made)))


def as_attributes(domain: Domain, names: Iterable[str]) -> tuple[str, ...]:
    """Return the names, with what is made from a column in place of one that is no attribute."""
    attributes = {variable.name for variable in domain.attributes}
    found: list[str] = []
    for name in names:
        made = () if name in attributes else with_made(domain, [name])[1:]
        found += made or [name]
    return tuple(dict.fromkeys(found))


def sources_behind(domain: Domain, names: Collection[str]) -> tuple[str, ...]:
    own = (sources_of(domain[name]) if name in domain else (name,) for name in names)
    return tuple(dict.fromkeys(source for sources in own for source in sources))


def own_columns(domain: Domain) -> list[str]:
    """Return the file's columns behind all attributes. Those are what has a price."""
    return list(sources_behind(domain, [variable.name for variable in domain.attributes]))


def priced_by_sources(prices: Prices, domain: Domain, in_answer: bool = False) -> Prices:
    """Return prices in which a column's own is paid once for all that is made from it.

    in_answer: name the attributes as Prediction's answer does.
    """
    called = answer_names(domain) if in_answer else {}
    users: dict[str, list[str]] = {}
    for variable in domain.attributes:
        for source in sources_of(variable):
            users.setdefault(source, []).append(called.get(variable.name, variable.name))
    users = {source: names for source, names in users.items() if names != [source]}
    if not users:
        return prices
    sources = list(users)

    def using(listed: Iterable[str]) -> dict[str, list[str]]:
        return {name: users[sources[i]] for name, i in positions(listed, sources).items()}

    moved = using(prices.own)
    shared = {name: (prices.own[name], names) for name, names in moved.items()}
    for fee, (price, listed) in prices.shared.items():
        made = using(listed)
        names = [name for one in listed for name in made.get(one, [one])]
        shared[f"{fee} (shared)" if fee in shared else fee] = price, list(dict.fromkeys(names))
    return Prices({name: own for name, own in prices.own.items() if name not in moved}, shared)
