"""One click for a table that has no target, or numbers where classes are needed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from AnyQt.QtWidgets import QVBoxLayout, QWidget
from Orange.data import Table

from ....core.data.system import NeedsClassesError, UnfitTargetError
from ....core.runtime.progress import Progress
from ....preparation.decision_table import guessed, in_ranges
from ..views.offer import Offer
from .tasks import SideTask

RANGES = 3


@dataclass(frozen=True, eq=False)
class Mended:
    table: Table
    key: str  #: what a workflow stores of it
    click: str
    before: str
    after: str


def mend(data: Table, cuts: bool, _: Progress) -> Mended:
    if cuts:
        name, table = data.domain.class_var.name, in_ranges(data, RANGES)
        ranges = "; ".join(table.domain.class_var.values)
        return Mended(
            table, f"ranges of {name}", f"Cut “{name}” into ranges",
            f"The ranges would have about equally many rows each: {ranges}.",
            f"“{name}” is cut into ranges: {ranges}.",
        )  # fmt: skip
    table, notes = guessed(data)
    name = table.domain.class_var.name
    return Mended(
        table, f"decision {name}", f"Use “{name}”", f"Is “{name}” the column to explain?",
        " ".join(notes[:4]),
    )  # fmt: skip


class Mending(QWidget):
    """Prepares the mended table in the background, and offers it.

    `taken` is the widget's setting, so that an offer once taken holds for the next such table.
    `use` gets the table to work on.
    """

    def __init__(self, taken: list[str], use: Callable[[Table | None], object]) -> None:
        super().__init__()
        self._taken, self._use = taken, use
        self._source: Table | None = None
        self._done: list[Mended] = []
        self.offer, self.undo = Offer(), Offer(quiet=True)
        self.task = SideTask(self, self._propose, self.offer.fill)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for part in (self.offer, self.undo):
            layout.addWidget(part)
            part.filled.connect(self._fit)
        self.hide()

    def _fit(self) -> None:
        self.setHidden(self.offer.isHidden() and self.undo.isHidden())

    def reset(self, source: Table | None) -> None:
        self._source, self._done = source, []
        self.undo.fill()

    def consider(self, error: BaseException, data: Table | None) -> None:
        if isinstance(error, UnfitTargetError) and data is not None:
            cuts = isinstance(error, NeedsClassesError)
            if data.domain.has_continuous_class if cuts else not data.domain.class_vars:
                self.task.begin(partial(mend, data, cuts))

    def _propose(self, mended: Mended) -> None:
        if mended.key in self._taken:
            self._take(mended)
        else:
            self.offer.fill(mended.before, mended.click, partial(self._take, mended))

    def _take(self, mended: Mended) -> None:
        self._done.append(mended)
        self._taken[:] = dict.fromkeys([*self._taken, mended.key])
        told = " ".join(done.after for done in self._done)
        self.undo.fill(f"{told} For other choices, use Decision Table.", "Undo", self._undo)
        self._use(mended.table)

    def _undo(self) -> None:
        self._taken.clear()
        self.reset(self._source)
        self._use(self._source)
