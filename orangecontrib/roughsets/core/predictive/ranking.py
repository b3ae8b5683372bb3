"""The long part of Prediction: test the columns, and put them in order.

Neither a size nor an allowed loss has a say in it, so one ranking answers for any of them.
"""

from copy import copy
from dataclasses import dataclass, replace

from ..runtime.progress import Progress
from ..runtime.threads import Threads
from .boosted.eliminator import BoostedEliminator
from .elimination import Elimination, Eliminator
from .scoring import beats_chance
from .settings import PredictionSettings
from .shortage import Shortage, shortage_of
from .soft.eliminator import SoftEliminator
from .table import SearchTable


@dataclass(frozen=True, eq=False)
class Ranking:
    eliminator: Eliminator
    found: Elimination
    predicts: bool
    shortage: Shortage | None

    def resumed(self, settings: PredictionSettings, threads: Threads) -> "Ranking":
        """Return a copy to choose from. What one choice fits then never sways the next.

        The settings may differ from those of the ranking in the size and the allowed loss.
        """
        eliminator = copy(self.eliminator)
        eliminator.table = copy(eliminator.table)
        eliminator.table.settings = settings
        eliminator.table.threads = threads
        return replace(self, eliminator=eliminator)


def rank(table: SearchTable, progress: Progress) -> Ranking:
    eliminator = SoftEliminator(table) if table.is_small else BoostedEliminator(table)
    found = eliminator.eliminate(table.pool, progress)
    predicts = bool(table.evidence.proves.any()) or beats_chance(table, found.blind)
    shortage = shortage_of(table, predicts)
    return Ranking(eliminator, found, predicts and not shortage, shortage)
