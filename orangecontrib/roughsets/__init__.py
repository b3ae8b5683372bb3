from .core.doubts import RoughSetWarning
from .core.granulation import Granulation
from .core.measures import *
from .core.losses import Losses
from .scripting.reducer import RoughReducer, approximate, ReducedLearner
