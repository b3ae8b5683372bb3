"""One search of one table, from start to end: forward, then pruning."""

from dataclasses import fields

from ...data.system import DecisionSystem
from ...runtime.progress import Progress, Watch
from ...runtime.threads import Threads
from ..measures.counting import objective_of, taken_by
from .pruning import prune
from .sampling import sampled
from .selection import Draw, Selection
from .settings import Settings, search_for


class Run:
    """`objective` may be swapped for another one `under` it, between searches."""

    def __init__(
        self,
        system: DecisionSystem,
        settings: Settings,
        progress: Progress | None,
        n_jobs: int | None = None,
        all_rounds: bool = False,
    ) -> None:
        system = sampled(taken_by(settings.measure, system), settings.max_rows)
        self.system = system
        self.settings = settings
        self.watch = Watch(progress)
        self.objective = objective_of(
            system,
            settings.granulation,
            settings.measure,
            self.watch,
            n_jobs,
            by_class=settings.per_class,
            all_rounds=all_rounds,
        )

    def search(self, draw: Draw = lambda candidates: candidates) -> Selection:
        """Return a selection whose `chosen` is the reduct, not yet cut to `max_attributes`."""
        settings = self.settings
        objective = self.objective
        kind = search_for(settings.measure)
        search = kind(*(getattr(settings, field.name) for field in fields(kind)))
        kept = self.system.columns(settings.keep)
        limit = len(self.system.names)
        selection = Selection(objective, list(kept), limit, draw, self.watch)
        with Threads(self.watch).turn():  # once, not for each question
            search.extend(selection, objective)
            chosen = selection.chosen
            if settings.prune and objective.reaches(objective.value(chosen), selection.goal):
                prune(objective, chosen, len(kept), selection.goal, settings.sampled_rounds)
        return selection
