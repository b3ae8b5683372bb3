"""One search from start to end: forward, then pruning."""

from .cost_search import search_by_cost
from .forward import Draw, Path, search_to_goal
from .measures import AttributeQuality, DecisionCost
from .pruning import prune
from .quality_search import search_by_quality
from .scorer import Scorer
from .settings import Settings


def full_value(scorer: Scorer) -> float:
    return scorer.value(range(len(scorer.system.names)))


def search(
    scorer: Scorer, settings: Settings, draw: Draw = lambda all_: all_, limit: int | None = None
) -> Path:
    """Return a path whose `chosen` is the reduct, not yet cut to `max_attributes`.

    `limit` ends the forward search early; the result is then not pruned.
    """
    n_columns = len(scorer.system.names)
    limit = min(limit or n_columns, n_columns)
    path = Path(list(scorer.system.columns(settings.keep)))
    with scorer.workers.turn():
        if isinstance(scorer.measure, AttributeQuality):
            search_by_quality(scorer, scorer.measure, path, draw, limit)
        elif isinstance(scorer.measure, DecisionCost):
            search_by_cost(scorer, path, draw, limit)
        else:
            search_to_goal(scorer, settings, path, full_value(scorer), draw, limit)
        finish(scorer, settings, path)
    return path


def finish(scorer: Scorer, settings: Settings, path: Path) -> None:
    """Prune a path that has reached its goal."""
    if settings.prune and scorer.reaches(scorer.value(path.chosen), path.goal):
        path.chosen = prune(scorer, path.chosen, len(settings.keep), path.goal)
