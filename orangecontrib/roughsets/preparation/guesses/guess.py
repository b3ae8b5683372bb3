"""An entry in the list of guesses, and its words for a widget, a script and the command line."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..choices import CATEGORICAL, DECISION, GROUP, IGNORED, NUMERIC, TIME, Choices

#: By the role or the kind that it gives a column, a keyword of `decision_table` and its flag.
_COLUMN_SETTINGS = {
    DECISION: ("decision", "--decision"),
    IGNORED: ("ignore", "--ignore"),
    GROUP: ("groups", "--group"),
    TIME: ("time", "--time"),
    NUMERIC: ("numeric", "--numeric"),
    CATEGORICAL: ("categorical", "--categorical"),
}


@dataclass(frozen=True)
class Offer:
    """A button, and what it adds to the user's choices."""

    click: str
    change: Choices


@dataclass(frozen=True)
class Guess:
    """What a step saw and what it did. One that did nothing is a doubt, for the user to settle."""

    saw: str
    did: str = ""
    undo: str = ""  #: the label of the button that switches the step off
    offer: Offer | None = None  #: another way to take what was seen
    step: str = ""  #: the name by which `no_guess` knows the step

    @property
    def text(self) -> str:
        return f"{self.saw} {self.did}".strip()

    @property
    def offers(self) -> list[Offer]:
        undoing = Offer(self.undo, Choices(no_guess=(self.step,))) if self.undo else None
        return [offer for offer in (self.offer, undoing) if offer]


#: Turns an entry into a note, in which each button has become something to type.
Wording = Callable[[Guess], str]


def for_widgets(guess: Guess) -> str:
    return guess.text


def for_scripts(guess: Guess) -> str:
    return _with_offers(guess, _keywords)


def for_command_line(guess: Guess) -> str:
    return _with_offers(guess, _flags)


def _with_offers(guess: Guess, spell: Callable[[Choices], Iterator[str]]) -> str:
    typed = {offer.click: " ".join(spell(offer.change)) for offer in guess.offers}
    ways = [f"{click}: {settings}" for click, settings in typed.items() if settings]
    return f"{guess.text} [{'; '.join(ways)}]" if ways else guess.text


def _named(change: Choices) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each keyword with its flag and its names."""
    given = [*change.roles.items(), *change.kinds.items()]
    for wanted, (keyword, flag) in _COLUMN_SETTINGS.items():
        yield keyword, flag, [name for name, value in given if value == wanted]
    yield "missing", "--missing", list(change.missing)
    yield "no_guess", "--no-guess", list(change.no_guess)
    yield "good", "--good", [change.good] if change.good else []


def _keywords(change: Choices) -> Iterator[str]:
    for keyword, _, names in _named(change):
        if names:
            yield f"{keyword}={names[0] if len(names) == 1 else names!r}"
    if change.missing_in:
        by_column = {name: list(marks) for name, marks in change.missing_in.items()}
        yield f"missing={by_column!r}"
    if change.merge_case:
        yield "merge_case=True"


def _flags(change: Choices) -> Iterator[str]:
    """`--flag=value` also works for a value that starts with a dash."""
    for _, flag, names in _named(change):
        yield from (f"{flag}={shlex.quote(name)}" for name in names)
    for name, marks in change.missing_in.items():
        yield from (f"--missing-in={shlex.quote(f'{name}={mark}')}" for mark in marks)
    if change.merge_case:
        yield "--merge-case"
