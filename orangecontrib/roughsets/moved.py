"""Where releases had the classes that pickles name. Importing this makes those paths open."""

import sys
from types import ModuleType

from .core.measures.approximations import Regions
from .core.measures.counting import Profile
from .core.measures.losses import Losses
from .core.measures.measure import MEASURES
from .core.models.neighborhood import Neighborhoods
from .core.models.rules.rule import Condition, Rule
from .core.relations.granulation import Granulation
from .core.report.doubts import RoughSetWarning
from .core.report.reduct import Details, Reduct, Step, Tuning
from .core.search.exhaustive import AllReducts, ShortestReduct
from .core.search.selection import Round
from .core.search.settings import Settings
from .core.validation.scores import Scores

MOVED: dict[str, tuple[type, ...]] = {
    "core.approximations": (Regions,),
    "core.classifier": (Neighborhoods,),
    "core.doubts": (RoughSetWarning, Profile),
    "core.exhaustive": (AllReducts, ShortestReduct),
    "core.forward": (Round,),
    "core.granulation": (Granulation,),
    "core.losses": (Losses,),
    "core.measures": tuple(MEASURES.values()),
    "core.reduction": (Reduct, Details, Step),
    "core.rules": (Rule, Condition),
    "core.settings": (Settings,),
    "core.tuning": (Tuning,),
    "core.verdict": (Scores,),
}

for _path, _classes in MOVED.items():
    _name = f"{__package__}.{_path}"
    vars(sys.modules.setdefault(_name, ModuleType(_name))).update({c.__name__: c for c in _classes})
