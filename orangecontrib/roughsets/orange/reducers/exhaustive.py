"""The core and all reducts of an Orange Table."""

from collections.abc import Iterable

from Orange.data import Table

from ...core.data.prices import Prices, Tariff, as_prices, tariff
from ...core.data.system import DecisionSystem
from ...core.exact.relations.granulation import Granulation
from ...core.exact.search import exhaustive
from ...core.exact.search.exhaustive import AllReducts, CheapestReduct, ShortestReduct
from ...core.options import checks
from ...core.predictive.learned_granulation import resolved
from ...core.runtime.progress import Progress, Watch
from ...preparation.made.sources import priced_by_sources
from ...preparation.order import out_of_order
from ...preparation.roles import roles_aside
from ...preparation.tables import require_table, system_of, warn
from ...results.doubts import misfits, unused_prices


def _checked(data: Table, granulation: Granulation) -> tuple[DecisionSystem, Granulation]:
    """Return the table's rows, and the granulation with all that it learns from them."""
    require_table(data)
    system = system_of(roles_aside(data))
    checks.instance("granulation", granulation, Granulation, "Granulation(radius=0)")
    warn([*out_of_order(data, granulation), *misfits(system, granulation)])
    return system, resolved(granulation, system)


def core_attributes(data: Table, *, granulation: Granulation = Granulation()) -> tuple[str, ...]:
    """Return the attributes whose removal from the whole table shrinks the positive region.

    >>> from Orange.data import Table
    >>> core_attributes(Table("zoo"))
    ('aquatic', 'legs')
    """
    system, granulation = _checked(data, granulation)
    return exhaustive.core(system, granulation, Watch())


def all_reducts(
    data: Table,
    *,
    granulation: Granulation = Granulation(),
    limit: int = 10_000,
    time_limit: float | None = None,
    require: Iterable[str] = (),
    forbid: Iterable[str] = (),
    progress_callback: Progress | None = None,
) -> AllReducts:
    """Return the minimal sets of attributes that keep the positive region.

    Numeric attributes need bins, the Chebyshev metric or a radius of 0. At `limit` reducts, after
    `time_limit` seconds or at Ctrl+C, the result holds those found and is not `complete`.
    Only reducts with all of `require` and none of `forbid` are looked for.

    >>> from Orange.data import Table
    >>> len(all_reducts(Table("zoo")).reducts)
    33
    """
    system, granulation = _checked(data, granulation)
    return exhaustive.all_reducts(
        system,
        granulation,
        limit=limit,
        time_limit=time_limit,
        require=checks.names("require", require),
        forbid=checks.names("forbid", forbid),
        progress=progress_callback,
    )


def shortest_reduct(
    data: Table, *, granulation: Granulation = Granulation(), time_limit: float | None = 60
) -> ShortestReduct:
    """Return a reduct with the fewest attributes, or the best found in `time_limit` seconds.

    >>> from Orange.data import Table
    >>> found = shortest_reduct(Table("zoo"))
    >>> len(found.names), found.proven
    (5, True)
    """
    system, granulation = _checked(data, granulation)
    found = _cheapest(system, granulation, Tariff.flat(len(system.names)), time_limit)
    return ShortestReduct(found.names, found.proven)


def cheapest_reduct(
    data: Table,
    prices: Prices,
    *,
    granulation: Granulation = Granulation(),
    time_limit: float | None = 60,
) -> CheapestReduct:
    """Return a reduct of the least price, or the best found in `time_limit` seconds.

    >>> from Orange.data import Table
    >>> zoo = Table("zoo")
    >>> prices = {variable.name: 1 for variable in zoo.domain.attributes} | {"milk": 10}
    >>> found = cheapest_reduct(zoo, Prices(prices))
    >>> "milk" in found.names, found.price, found.proven
    (False, 5.0, True)
    """
    system, granulation = _checked(data, granulation)
    prices = priced_by_sources(as_prices(prices), data.domain)
    priced = tariff(prices, system.names)
    warn(unused_prices(prices, system.names))
    return _cheapest(system, granulation, priced, time_limit)


def _cheapest(
    system: DecisionSystem, granulation: Granulation, priced: Tariff, time_limit: float | None
) -> CheapestReduct:
    found = exhaustive.cheapest_reduct(system, granulation, priced, time_limit=time_limit)
    if found is not None:
        return found
    warn(["No reduct was found in time, so these are all the attributes. Allow more seconds."])
    return CheapestReduct(system.names, priced.of(range(len(system.names))), False)
