"""One click for a table that has no target, several, or numbers where classes are needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from AnyQt.QtWidgets import QComboBox, QWidget
from Orange.data import Table

from ....core.data.system import NeedsClassesError, UnfitTargetError
from ....core.runtime.progress import Progress
from ....preparation.choices import Choices
from ....preparation.decision_table import guessed, in_ranges, prepare, standing_in, with_decision
from ..views.offer import Offer
from ..views.style import scaled
from .tasks import SideTask

RANGES = 3
_STAND_IN = "stand in"


@dataclass(frozen=True, eq=False)
class Remedy:
    make: Callable[[Progress], tuple[Table, str]]  #: returns the table, and says what was done
    key: str  #: what a workflow stores of it
    click: str
    question: str


def remedies(data: Table, needs_classes: bool, takes_several: bool, _: Progress) -> list[Remedy]:
    """Return the ways to give a widget the decision that it needs, the likeliest first."""
    names = [variable.name for variable in data.domain.class_vars]
    if len(names) > 1:
        question = "This needs one decision. Which is the column to explain?"
        return [Remedy(partial(_one_of, data, n), f"decision {n}", n, question) for n in names]
    if names:
        return [_ranges(data)] if needs_classes and data.domain.has_continuous_class else []
    if not takes_several:
        return [_guess(data)]
    question = "With no decision, the search keeps the columns that best stand in for the rest."
    stand_in = Remedy(partial(_standing_in, data), _STAND_IN, "Find those columns", question)
    try:
        return [_guess(data), stand_in]
    except ValueError:
        _standing_in(data, _)  # raises too if the table itself is at fault
        return [stand_in]


def _one_of(data: Table, name: str, _: Progress) -> tuple[Table, str]:
    return with_decision(data, name), f"Of the several decisions, “{name}” is used."


def _ranges(data: Table) -> Remedy:
    name = data.domain.class_var.name
    table = in_ranges(data, RANGES)
    ranges = "; ".join(table.domain.class_var.values)
    return Remedy(
        lambda _: (table, f"“{name}” is cut into ranges: {ranges}."),
        f"ranges of {name}",
        f"Cut “{name}” into ranges",
        f"The ranges would have about equally many rows each: {ranges}.",
    )


def _guess(data: Table) -> Remedy:
    table, notes = guessed(data)
    name = table.domain.class_var.name
    return Remedy(
        lambda _: (table, " ".join(notes[:4])),
        f"decision {name}",
        f"Use “{name}”",
        f"Is “{name}” the column to explain?",
    )


def _standing_in(data: Table, _: Progress) -> tuple[Table, str]:
    table, notes = prepare(data, Choices(no_decision=True))
    told = "Each column is also a decision, so those that are kept stand in for the rest."
    return standing_in(table), " ".join([told, *notes[:3]])


class Mending:
    """Looks for remedies in the background, and offers them.

    `taken` is the widget's setting, so that an offer once taken holds for the next such table.
    `use` gets the table to work on.
    """

    def __init__(
        self,
        area: QWidget,
        taken: list[str],
        use: Callable[[Table | None], object],
        takes_several: bool,
    ) -> None:
        self._taken = taken
        self._use = use
        self._takes_several = takes_several
        self._source: Table | None = None
        self._told: list[str] = []
        self.offer = Offer(area)
        self.undo = Offer(area, quiet=True)
        self.task = SideTask(area, lambda proceed: proceed(), self.offer.fill)

    def reset(self, source: Table | None) -> None:
        self._source = source
        self._told = []
        self.undo.fill()

    def consider(self, error: BaseException, data: Table | None) -> None:
        if isinstance(error, UnfitTargetError) and data is not None:
            self.task.begin(partial(self._look, data, isinstance(error, NeedsClassesError)))

    # These two run in the background. Each returns what is then to be done in the window.

    def _look(self, data: Table, needs_classes: bool, progress: Progress) -> Callable[[], None]:
        found = remedies(data, needs_classes, self._takes_several, progress)
        for remedy in found:
            if remedy.key in self._taken:
                return self._make(remedy, progress)
        return partial(self._propose, found, len(data.domain.class_vars) > 1)

    def _make(self, remedy: Remedy, progress: Progress) -> Callable[[], None]:
        return partial(self._apply, remedy.key, *remedy.make(progress))

    def _propose(self, found: Sequence[Remedy], is_choice: bool) -> None:
        self.offer.fill(" ".join(dict.fromkeys(remedy.question for remedy in found)))
        if is_choice:
            combo = QComboBox(placeholderText="Choose the decision…")
            combo.setFixedWidth(scaled(260))
            combo.addItems([remedy.click for remedy in found])
            combo.activated.connect(lambda index: self._take(found[index]))
            self.offer.add(combo)
        else:
            for remedy in found:
                self.offer.add_button(remedy.click, partial(self._take, remedy))

    def _take(self, remedy: Remedy) -> None:
        self.task.begin(partial(self._make, remedy))

    def _apply(self, key: str, table: Table, told: str) -> None:
        self._told.append(told)
        self._taken[:] = dict.fromkeys([*self._taken, key])
        text = f"{' '.join(self._told)} For other choices, use Decision Table."
        self.undo.fill(text, "Undo", self._undo)
        self._use(table)

    def _undo(self) -> None:
        self._taken.clear()
        self.reset(self._source)
        self._use(self._source)
