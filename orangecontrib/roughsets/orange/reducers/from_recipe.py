"""The reducer that the widgets upstream have set."""

from Orange.base import Learner

from ...core.exact.relations.granulation import Granulation
from ...storage.recipe import Recipe
from .exact import RoughReducer
from .predictive import PredictiveReducer


def reducer_in(
    recipe: Recipe, learner: Learner | None = None
) -> PredictiveReducer | RoughReducer | None:
    """Return a recipe's reducer, or None if it has none. Prediction's sizes go by `learner`."""
    if recipe.prediction:
        return PredictiveReducer(**recipe.prediction, learner=learner)
    if recipe.reducer:
        granulation = recipe.granulation or Granulation()
        return RoughReducer(granulation=granulation, **recipe.reducer, **(recipe.three_way or {}))
    return None
