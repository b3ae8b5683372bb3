"""Guesses the role, kind and order of each column that the user left open."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from Orange.data import Domain

from ..core.options.checks import listing
from ..core.runtime.lazy import lazy
from . import hints
from .choices import (
    CATEGORICAL,
    CONDITION,
    COST,
    DECISION,
    GAIN,
    GROUP,
    IGNORED,
    NUMERIC,
    TIME,
    Choices,
)
from .columns import Column
from .header import extra_header, misread_header
from .hints import Hint
from .order import arranged, recognised
from .recode import categories_of
from .spelling import as_number, number_text, read

#: A numeric decision is taken for classes up to so many values, or so many repeated whole ones.
FEW_VALUES, FEW_WHOLE_VALUES = 10, 30
#: Text is taken for categories up to so many values.
FEW_WORDS = 20

_DECISION_NAME = re.compile(r"(?i)class|decision|label|target|diagnosis|outcome|kind|species")


class Plan:
    """The role, kind and order of every column, with what the user should be told."""

    def __init__(self, domain: Domain, columns: Sequence[Column], choices: Choices) -> None:
        self.columns, self.choices = columns, choices
        self._targets = [variable.name for variable in domain.class_vars]
        self._metas = {variable.name for variable in domain.metas}
        self._header_rows, self._headings = extra_header(columns)
        self._mended = {c for c in columns if c.is_misread(self.marks(c)) and self._is_open(c)}
        self.kinds = {c.name: choices.kinds.get(c.name) or self._kind(c) for c in columns}
        self.roles = {c.name: choices.roles.get(c.name) or self._role(c) for c in columns}
        self.decision = self._decision()
        self._has_classes_by_guess = self._takes_numbers_as_classes()
        if self.decision:
            self.roles[self.decision.name] = DECISION
            if self._has_classes_by_guess:
                self.kinds[self.decision.name] = CATEGORICAL

    def marks(self, column: Column) -> tuple[str, ...]:
        """Return the texts that mean a missing cell in a column."""
        return (*self.choices.missing, *self._headings.get(column.name, ()))

    def having(self, *roles: str) -> list[Column]:
        return [column for column in self.columns if self.roles[column.name] in roles]

    def is_numeric(self, column: Column) -> bool:
        return self.kinds[column.name] == NUMERIC

    def _is_open(self, column: Column) -> bool:
        """Orange makes text a meta by itself. Any other meta is the user's."""
        is_aside = column.name in self._metas and not column.variable.is_string
        return not is_aside or column.name in self.choices.roles

    def _kind(self, column: Column) -> str:
        return NUMERIC if column.variable.is_continuous or column in self._mended else CATEGORICAL

    def _could_be_condition(self, column: Column) -> bool:
        is_feature = column.name not in self._metas and not column.is_padding
        is_usable = is_feature or column in self._mended or _has_few_words(column)
        return is_usable and column.name not in self._targets

    def _role(self, column: Column) -> str:
        is_identifier = column.is_identifier and self.choices.guess_identifiers
        return CONDITION if self._could_be_condition(column) and not is_identifier else IGNORED

    def _decision(self) -> Column | None:
        """Return the chosen column, or a target, or the last that can serve."""
        free = [c for c in self.columns if c.distinct and c.name not in self.choices.roles]
        features = (c for c in reversed(free) if c.name not in self._metas and not c.is_identifier)
        candidates = (
            self.having(DECISION),
            (c for c in free if c.name in self._targets),
            (c for c in features if not c.has_dates or _has_few_values(c)),
        )
        return next((column for some in candidates for column in some), None)

    def _takes_numbers_as_classes(self) -> bool:
        is_set = self.choices.decision_bins or self.choices.number_decision
        column = self.decision
        return bool(column and self.is_numeric(column) and not is_set and _has_few_values(column))

    @lazy
    def _is_decision_guessed(self) -> bool:
        name = self.decision and self.decision.name
        return name not in self.choices.roles and name not in self._targets

    @lazy
    def _misread_header(self) -> str | None:
        return misread_header(self.columns)

    @lazy
    def refusal(self) -> str | None:
        """Why there can be no table until the user acts."""
        if self._misread_header and self._is_decision_guessed:
            return self._misread_header
        if self.decision is None:
            return "No column can serve as the decision by itself. Choose one."
        if self._is_decision_guessed and (rival := self._rival(self.decision)):
            return (
                f"Either '{rival.name}', with few rows for each of its values, or "
                f"'{self.decision.name}' may be the decision. Choose one."
            )
        return None

    def _rival(self, guess: Column) -> Column | None:
        """A short table may have one row per class, which then looks like an identifier or text."""
        features = [c for c in self.columns if c.distinct and c.name not in self._metas]
        last = [c for c in features[-1:] if c.is_identifier and not c.has_id_name]
        texts = [c for c in self.columns if c.variable.is_string]
        named = [c for c in texts if _DECISION_NAME.fullmatch(c.name)]
        rivals = last if _DECISION_NAME.fullmatch(guess.name) else last + named
        rivals = [c for c in rivals if c.distinct <= FEW_WHOLE_VALUES]
        return next((c for c in rivals if c.name not in self.choices.roles), None)

    @lazy
    def directions(self) -> dict[str, str]:
        """The conditions of which more, or less, is better."""
        given = self.choices.directions
        found = {c.name: given.get(c.name) or _preference(c) for c in self.having(CONDITION)}
        return {name: str(found[name]) for name in found if found[name] in (GAIN, COST)}

    @lazy
    def _categories(self) -> dict[Column, tuple[str, ...]]:
        return {
            c: categories_of(c.variable, c.cells, self.marks(c), self.choices.merge_case)
            for c in self.having(CONDITION, DECISION)
            if not self.is_numeric(c)
        }

    @lazy
    def orders(self) -> dict[str, tuple[str, ...]]:
        """The values, from the worst or least, of the categorical columns whose order is known."""
        found = {}
        for column, values in self._categories.items():
            if column.name in self.choices.orders:
                found[column.name] = arranged(values, self.choices.orders[column.name])
            elif preference := _preference(column):
                found[column.name] = values[
                    :: -1 if column is self.decision and preference == COST else 1
                ]
            elif order := recognised(values):
                found[column.name] = order
        return found

    def is_ordered(self, column: Column) -> bool:
        """A recognised order is applied only where it matters, since models depend on it."""
        matters = column.name in self.directions or (column is self.decision and self.directions)
        return bool(matters) or column.name in self.choices.orders

    def values(self, column: Column) -> tuple[str, ...]:
        """Return the values of a categorical column that takes part, in the table's order."""
        values = self._categories.get(column, ())
        return self.orders.get(column.name, values) if self.is_ordered(column) else values

    @lazy
    def guesses(self) -> tuple[str, ...]:
        return (*self._on_decision(), *self._on_reading(), *self._on_roles())

    def _on_decision(self) -> Iterator[str]:
        if self.decision is None:
            return
        name = self.decision.name
        if self._is_decision_guessed:
            last = "the last column" + " that can serve" * (self.decision is not self.columns[-1])
            yield f"No target was set, so {last}, '{name}', is the decision."
        elif len(self._targets) > 1 and name not in self.choices.roles:
            yield f"Of the several targets, '{name}' is the decision."
        if self._has_classes_by_guess:
            yield f"The numbers in '{name}' are taken as classes."
        elif self.is_numeric(self.decision) and not (
            self.choices.decision_bins or self.choices.number_decision
        ):
            yield f"'{name}' has {self.decision.distinct:,} values, and is taken as a number."

    def _on_reading(self) -> Iterator[str]:
        if self._header_rows:
            texts = listing(dict.fromkeys(texts[0] for texts in self._headings.values()), 3)
            which = "first row" if self._header_rows == 1 else f"first {self._header_rows} rows"
            yield f"A second header stands in the {which} ({texts}), and is left empty."
        used = self.having(CONDITION, DECISION, TIME)
        readings = [
            _reading(c, self.marks(c)) for c in used if c in self._mended and self.is_numeric(c)
        ]
        yield from readings[:5]
        if len(readings) > 5:
            yield f"So are {len(readings) - 5:,} more columns."

    def _on_roles(self) -> Iterator[str]:
        guessed = [c for c in self.columns if c.name not in self.choices.roles]
        aside = [c for c in guessed if self.roles[c.name] == IGNORED]
        if names := [c.name for c in aside if self._could_be_condition(c)]:
            yield f"Set aside as an identifier: {listing(names)}."
        words = [c for c in guessed if self.roles[c.name] == CONDITION and c.variable.is_string]
        if names := [c.name for c in words if c not in self._mended]:
            yield f"Orange read {listing(names)} as text. Its few values are taken as categories."
        texts = [c for c in aside if c.variable.is_string and not self._could_be_condition(c)]
        if names := [c.name for c in texts if not (self._targets and c.is_identifier)]:
            remedy = "To use it, make it a categorical condition."
            yield f"Orange read {listing(names)} as free text, which takes no part. {remedy}"

    @lazy
    def hints(self) -> tuple[Hint, ...]:
        """Doubts, each with the click that mends it if there is one."""
        header = self._misread_header if self._misread_header != self.refusal else None
        found = *self._on_cells(), *self._on_uses(), *self._on_orders()
        return (Hint(header), *found) if header else found

    def _on_cells(self) -> Iterator[Hint]:
        used = [c for c in self.having(CONDITION, DECISION) if c.texts and not self.is_numeric(c)]
        texts = [c for c in self.having(IGNORED) if c.variable.is_string and c not in self._mended]
        headings = {text for texts in self._headings.values() for text in texts}
        yield from hints.missing_marks(used + texts, {*self.choices.missing, *headings})
        yield from () if self.choices.merge_case else hints.case_variants(used)
        unset = (c for c in used + texts if c.name not in self.choices.kinds)
        yield from [hint for c in unset for hint in hints.left_as_text(c, self.marks(c))][:5]
        yield from hints.lost_category(used)
        yield from hints.total_row(self.columns)

    def _on_uses(self) -> Iterator[Hint]:
        conditions = [c for c in self.having(CONDITION) if c.name not in self.choices.roles]
        aside = [c for c in self.having(IGNORED) if c.name not in self._targets]
        numeric = [c for c in conditions if self.is_numeric(c)]
        measured = [c for c in numeric if not c.has_dates and c.name not in self.choices.kinds]
        yield from hints.codes([c for c in measured if c.name not in self.directions])
        yield from hints.serial_numbers(measured if self.choices.guess_identifiers else [])
        yield from hints.time(numeric, [*filter(self.is_numeric, aside)], not self.having(TIME))
        if not self.having(GROUP):
            ignored = [c for c in aside if c.name in self.choices.roles]
            unset = [c for c in aside if c.name not in self.choices.roles]
            yield from hints.group(unset, ignored + conditions)

    def _on_orders(self) -> Iterator[Hint]:
        unknown = [c for c in self._categories if self.is_ordered(c) and c.name not in self.orders]
        for column in unknown[:5]:
            yield Hint(
                f"The order of the values of '{column.name}' is not known, and is taken to be "
                f"{listing(self.values(column))}, from the worst or least. Set it if it is another."
            )


def _preference(column: Column) -> str | None:
    found = column.variable.attributes.get("preference")
    return found if found in (GAIN, COST) else None


def _has_few_values(column: Column) -> bool:
    if column.distinct <= FEW_VALUES:
        return column.distinct < max(column.known, 4) or column.is_identifier
    whole = column.distinct <= FEW_WHOLE_VALUES and not np.nansum(column.numbers() % 1)
    return bool(whole and (column.distinct <= column.known / 4 or column.is_identifier))


def _has_few_words(column: Column) -> bool:
    """Orange takes words for free text if the table is short, or if its first rows are numbers."""
    if not column.variable.is_string or not 1 < column.distinct <= min(
        FEW_WORDS, 0.8 * column.known
    ):
        return False
    if column.spellings:  # such as 2, 3, 4 and "5 or more"
        return (
            len(column.odd) > 0
            and np.isnan(column.numbers()).sum() - column.missing > column.known / 10
        )
    is_short = column.distinct + bool(column.missing) > round(len(column.cells) ** 0.7)
    are_words = all(len(text.split()) <= 3 and not text[-1].isdigit() for text in column.texts)
    return is_short and are_words and not column.has_id_name and column.missing < column.known


def _reading(column: Column, marks: Sequence[str]) -> str:
    """Say how a column of text became numbers or dates."""
    parts = [f"'{column.name}' is read as {'dates' if column.has_dates else 'numbers'}"]
    spelt = (t for t in column.texts if t not in column.odd and np.isnan(as_number(t)))
    if example := next(spelt, None):
        value = read([example], column.spelling)[0]
        day = str(np.datetime64(int(value), "s").astype("M8[D]")) if column.has_dates else ""
        parts.append(f"'{example}' as {day or number_text(value)}")
    if odd := [text for text in column.odd if text not in marks]:
        parts.append(f"{listing(odd, 3)} as missing")
    return f"{', '.join(parts)}."
