"""The leak question for an Orange Table, and its two answers."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import pandas as pd
from Orange.data import Domain, Table, Variable
from Orange.preprocess.transformation import Identity

from ..core.leaks.finding import Leak, find_leaks
from ..core.runtime.progress import Progress
from ..preparation.made.sources import with_made
from ..preparation.made.texts import own_name, text_conditions
from ..preparation.roles import roles_aside, with_roles
from ..preparation.tables import set_aside, system_of
from ..storage import recipe
from .words import Reads, with_words

_WORD_ROWS = 6_000


def leaks_in(
    data: Table,
    used: Collection[str] | None = None,
    progress: Progress | None = None,
    *,
    keep: Iterable[str] = (),
    never: Iterable[str] = (),
) -> tuple[Leak, ...]:
    """Return the columns to ask about, for any of the table's decisions.

    used: the attributes that a result rests on; by default all.
    keep, never: attributes that the user has marked, and so answered for, as in the recipe.
    """
    carried = recipe.read(data)[0]
    marked = carried.prediction or carried.reducer or {}
    known = {*carried.known_before, *marked.get("keep", ()), *keep}
    data = set_aside(roles_aside(data), {*marked.get("never", ()), *never})
    given = data.domain
    data = _with_weightiest_words(data, known)
    domain = data.domain
    known.update(with_made(domain, known))
    if used is not None:  # a text that predicts is used, under whatever name
        used = {*used, *(v.name for v in domain.attributes if v.name not in given)}
    if any(_copies_a_column(decision, domain) for decision in domain.class_vars):
        return ()
    varied = [v for v in domain.class_vars if pd.Series(data.get_column(v)).nunique() > 1]
    for decision in varied if domain.attributes else ():
        own = data
        if len(domain.class_vars) > 1:
            own = data.transform(Domain(domain.attributes, decision, domain.metas))
        system = with_roles(system_of(own, numbers=True), own)
        asked = {*(system.names if used is None else used)} - known
        columns = [column for column, name in enumerate(system.names) if name in asked]
        leaks = [leak for leak in find_leaks(system, columns, progress) if leak.column not in known]
        if leaks:
            return tuple(leaks)
    return ()


def _with_weightiest_words(data: Table, known: Collection[str]) -> Table:
    """A word that gives the decision away shows in some of the rows as well as in all."""
    if not text_conditions(data.domain) or data.domain.class_var is None:
        return data
    return with_words(data[:: 1 + len(data) // _WORD_ROWS], Reads.WORDS, known)


def _copies_a_column(decision: Variable, domain: Domain) -> bool:
    """Where columns are to stand in for the rest, each one gives a decision away by design."""
    source = decision.compute_value
    return isinstance(source, Identity) and source.variable in domain.attributes


def answered(data: Table, aside: Collection[str], known_before: Collection[str]) -> Table:
    """Return the table with some columns among the metas, and others declared to be no leaks."""
    known_before = [own_name(data.domain, name) for name in known_before]
    data = set_aside(data, aside)
    carried = recipe.read(data)[0]
    known = [name for name in known_before if name in data.domain]
    if not known:
        return data
    known_before = tuple(dict.fromkeys((*carried.known_before, *known)))
    return recipe.attach(data, replace(carried, known_before=known_before))
