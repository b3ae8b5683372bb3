"""The settings of the four papers. docs/methods.md says how each was read."""

from typing import Any

from ..measures.counted import AttributeQuality, DecisionCost, Dependency, Hybrid
from ..relations.granulation import Granulation

#: By the first author, arguments of `Settings`.
PAPERS: dict[str, dict[str, Any]] = {
    "wang": {"measure": Hybrid(), "granulation": Granulation(bins=5)},
    "li": {
        "measure": AttributeQuality(),
        "granulation": Granulation(metric="chebyshev", radius=1 / 2.6),
    },
    "xiong": {"measure": DecisionCost(), "granulation": Granulation(scale="range", radius=0.12)},
    "jiang": {
        "measure": Dependency(),
        "granulation": Granulation(scale="range", radius=0.1),
        "per_class": True,
        "three_way": True,
    },
}
