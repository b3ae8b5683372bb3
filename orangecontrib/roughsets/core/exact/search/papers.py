"""The settings of the four papers. docs/methods.md says how each was read."""

from typing import Any, NamedTuple

from ..measures.counted import AttributeQuality, DecisionCost, Dependency, Hybrid
from ..relations.granulation import Granulation


class Paper(NamedTuple):
    title: str
    settings: dict[str, Any]
    rest: str = ""  #: the part of its method that another widget has


PAPERS = {
    "wang": Paper(
        "Wang and Zheng", {"measure": Hybrid(), "granulation": Granulation(bins=5)},
        "For their ensemble, connect Data to Reduct Ensemble and let its members differ by α.",
    ),
    "li": Paper("Li, Jiang and Bao", {
        "measure": AttributeQuality(),
        "granulation": Granulation(metric="chebyshev", radius=1 / 2.6),
    }),
    "xiong": Paper("Xiong, Wu and Wang", {
        "measure": DecisionCost(), "granulation": Granulation(scale="range", radius=0.12),
    }),
    "jiang": Paper("Jiang and Liu", {
        "measure": Dependency(), "granulation": Granulation(scale="range", radius=0.1),
        "per_class": True, "three_way": True,
    }, "For their three-way search, connect Data to Three-Way Accelerator."),
}  # fmt: skip
