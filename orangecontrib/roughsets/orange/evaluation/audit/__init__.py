"""The audit of an Orange Table: what has changed, what leaks, and what stands in."""

from collections.abc import Iterable
from dataclasses import replace

from Orange.data import Table

from ....core.audit.timeline import UNITS
from ....core.evaluation.scores import Outcome, scores_for
from ....core.options import checks
from ....core.runtime.progress import Progress, Watch, part
from ....preparation.tables import decision_of, require_table
from ....results.audit import Audit
from ....storage import recipe
from ...leaks import leaks_in
from ..folds import Folds
from .history import history_against, history_by_time
from .naming import outcome_name, rarest_output
from .protection import protections_of


def audit(
    data: Table,
    time: str | None = None,
    groups: str | None = None,
    protected: Iterable[str] = (),
    *,
    later: Table | None = None,
    period: str | None = None,
    progress_callback: Progress | None = None,
) -> Audit:
    """Look for what could make a good score wrong or unfair.

    time: a column by which the rows are cut into periods, to see what has changed.
    groups: a column whose rows with one value belong together.
    protected: columns that no model may use. All three may be metas, and by default are those set
        in Decision Table.
    later: a second table to compare this one with, in place of periods. It may lack the decision.
    period: "month", "quarter" or "year", if the time is a date. By default, the shortest that has
        enough rows.

    >>> from Orange.data import Table
    >>> print(audit(Table("titanic")))
    No column looks as if it were recorded after the decision.
    """
    require_table(data)
    carried = recipe.read(data)[0]
    names = checks.names("protected", protected) or carried.protected
    folds = Folds(recipe.attach(data, replace(carried, protected=names)), groups=groups, time=time)
    period = None if period is None else checks.choice("period", period, UNITS)
    return audit_of(folds, later, period=period, progress=progress_callback)


def audit_of(
    folds: Folds,
    later: Table | None = None,
    outcome: Outcome | None = None,
    progress: Progress | None = None,
    period: str | None = None,
) -> Audit:
    """`outcome` is what a learner predicted in these folds, for the rates by a Protected value."""
    decision_of(folds.data.domain, numbers=True)
    watch = Watch(progress)
    suspects = leaks_in(folds.data, progress=part(watch, 0, 0.2))
    watch(0.2)
    if later is None:
        history = history_by_time(folds, period, watch)
    else:
        history = history_against(folds, later, period, watch)
    watch(0.6)
    protections = {one.column: one for one in protections_of(folds, outcome, progress=watch)}
    watch(1)
    system = folds.system
    named = outcome_name(folds, rarest_output(system))
    return Audit(scores_for(system)[0], suspects, history, protections, named, bool(system.classes))
