"""Asks whether a column was recorded after the decision, with a click for each answer."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from ....core.leaks.finding import Leak
from ....core.options.checks import listing
from ....orange.leaks import answered, leaks_in
from ....orange.reducers.base import Reducer
from ....preparation.made.texts import name_of_words, own_name, text_conditions
from ....results.leaks import leak_question
from ..views.offer import Offer
from .tasks import SideTask

ASIDE = "aside"
KNOWN = "known"


class LeakQuestion:
    """`answers` is the widget's setting: by a column's name, `ASIDE` or `KNOWN`."""

    def __init__(
        self,
        area: QWidget,
        answers: dict[str, str],
        asked: Callable[[], object],
        changed: Callable[[], object],
    ) -> None:
        self._answers = answers
        self._asked = asked
        self._changed = changed
        self.text = ""
        self.question = Offer(area, bold=True)
        self.undo = Offer(area, quiet=True)
        self.task = SideTask(area, self._show, self._failed)

    def with_answer(self, answer: str) -> tuple[str, ...]:
        return tuple(name for name, given in self._answers.items() if given == answer)

    def applied_to(self, data: Table | None) -> Table | None:
        """Return the table as the answers so far have it, and say what they were."""
        if data is None:
            self.undo.fill()
            return None
        domain = data.domain
        texts = (name_of_words(domain, text) for text in text_conditions(domain))
        names = {*(v.name for v in domain.attributes), *texts}
        own = (
            dict.fromkeys(own_name(domain, n) for n in self.with_answer(a)) for a in (ASIDE, KNOWN)
        )
        aside, known = ([name for name in answers if name in names] for answers in own)
        told = [f"Set aside: {listing(aside)}."] * bool(aside)
        told += [f"Known before the decision: {listing(known)}."] * bool(known)
        self.undo.fill(" ".join(told), "Undo", self._undo)
        return answered(data, aside, known) if told else data

    def ask(
        self, data: Table, used: Collection[str] | None, reducer: Reducer[Any] | None = None
    ) -> None:
        """Look in the background at the columns that a result rests on; by default at all."""
        self.task.begin(partial(reducer.leaks if reducer else leaks_in, data, used))

    def withdraw(self) -> None:
        self._show(())

    def _show(self, leaks: tuple[Leak, ...]) -> None:
        self.text = leak_question(leaks) if leaks else ""
        self.question.fill(self.text)
        if names := [leak.column for leak in leaks]:
            answer = partial(self._answer, names)
            self.question.add_button(f"Set {listing(names, 1)} aside", partial(answer, ASIDE))
            self.question.add_button("Known beforehand", partial(answer, KNOWN))
        self._asked()

    def _failed(self, reason: str) -> None:
        self.question.fill(f"The search for leaks could not run. {reason}")

    def _answer(self, names: list[str], answer: str) -> None:
        self._answers.update(dict.fromkeys(names, answer))
        self._changed()

    def _undo(self) -> None:
        self._answers.clear()
        self._changed()
